"""The student's calculation followed by formulas: each step from their own earlier cells.

Where a cell is blank or was not asked for, the step goes on from its expected value.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from nipals.checks.hand.formulas import Formula, Worked
from nipals.checks.hand.guesses import Guess
from nipals.checks.hand.names import Name
from nipals.checks.hand.rounding import MATERIAL
from nipals.checks.hand.weights import LOOSEST_STOP, Stretched
from nipals.core.algebra import Unit
from nipals.workbook.book import Block
from nipals.workbook.formula import Expr, call, row_sums
from nipals.workbook.spectral import leading_triple
from nipals.workbook.worksheet.estimates import Estimate, Propagation, Scratch, exact, rounding_variance
from nipals.workbook.worksheet.typed import LEAST_DECIMALS, Typed, typed_in, usual_unit

_SPREADS = 4  # the tolerance beyond the last place and the drift, in standard deviations


class Judged(NamedTuple):
    """Each is 1 or 0 in every cell of a quantity."""

    typed: Typed
    wrong: Block
    right: Block


class Following:
    def __init__(self, scratch: Scratch, guess: Guess, components: int, asked: Mapping[Name, Block]) -> None:
        self.scratch, self.guess, self.method, self.components = scratch, guess, guess.method, components
        self.typed = {name: typed_in(block, scratch) for name, block in asked.items()}
        self.unit = usual_unit(list(self.typed.values()), scratch, 10.0**-LEAST_DECIMALS)
        counts = scratch.tiled([[call("SUM", typed.filled)] for typed in self.typed.values()])
        self.started = scratch.cells(call("SIGN", call("SUM", counts)))  # so a blank sheet holds no answer
        self._unseen_unit = scratch.cells(1.5 * self.unit)  # steps that are not shown may be truncated
        self.known: dict[Name, Estimate] = {}
        self._tables: dict[str, dict[str, Estimate]] = {}

    def judge(self, name: Name) -> Judged:
        """Compare a quantity with its equation. Call it in the order of the calculation."""
        typed, cells = self.typed[name], self.scratch.cells
        expected = self._with_sign(name, self._expected(name, usual_unit([typed], self.scratch, self.unit)))
        size = cells(self._size(name, expected.value))
        unit = cells(1 / (0 * size + 10) ** typed.decimals + 1e-6 * size)
        difference = typed.numbers - expected.value
        drift = expected.drift * call("SIGN", difference)
        tolerance = unit + drift * (drift > 0) + _SPREADS * call("SQRT", expected.variance)
        miss = call("ABS", difference)
        within = cells(typed.given * (miss <= tolerance))
        wrong = cells(typed.filled - within)
        self.known[name] = self._going_on(name, expected, unit, wrong)
        return Judged(typed, wrong, cells(within * (miss <= MATERIAL * size + 2 * unit)))

    def _going_on(self, name: Name, expected: Estimate, unit: Block, wrong: Block) -> Estimate:
        """The student's numbers, unless they are wrong and all alike: zeros must not follow from zeros."""
        typed = self.typed[name]
        mean = call("SUM", typed.numbers) / call("MAX", typed.how_many, 1)
        spread = call("MAX", typed.given * call("ABS", typed.numbers - mean * (typed.how_many > 2)))
        own = self.scratch.cells(typed.given * (1 - (spread <= 1e-12) * (call("SUM", wrong) > 0)))
        blur = 0 * unit if self._is_one(name) else unit
        written = Estimate(typed.numbers, blur / 2 * call("SIGN", typed.numbers), rounding_variance(blur))
        mixed = (own * theirs + (1 - own) * ours for theirs, ours in zip(written, expected, strict=True))
        return self.scratch.kept(Estimate(*mixed))

    def _is_one(self, name: Name) -> bool:
        return name.letter == "c" and self.guess.responses == 1 and isinstance(self.method.loop["c"], Unit)

    def _size(self, name: Name, expected: Expr) -> Expr:
        """What a miss is measured against. A residual may be mere rounding, and a mean says nothing."""
        if name.letter in self.method.residuals and name.k:
            expected = self._value(Name(name.letter)).value
        if name.letter in ("intercept", "fitted"):
            spread = call("MAX", call("ABS", self._table("Y")["deviation"].value))
            return 2 * spread if name.letter == "fitted" else call("MAX", spread, call("ABS", expected))
        return call("MAX", call("ABS", expected))

    def _with_sign(self, name: Name, expected: Estimate) -> Estimate:
        """The first vector that is typed chooses the sign of its component. c may then point against t."""
        if name.letter not in self.method.vectors or name.letter == "b":
            return expected
        earlier = [
            other
            for other in self.known
            if other.k == name.k and other.letter in self.method.vectors and other.letter != "b"
            if (other.turn is None) == (name.turn is None)
        ]
        counts = [self.typed[other].how_many for other in earlier if other in self.typed]
        is_first = self.scratch.cells(1 * call("SUM", *counts[-20:], 0).equals(0))
        sign = self.scratch.cells(1 - 2 * is_first * (self._vote(name, expected.value) <= -1e-9))
        for other in earlier:
            if (other.turn or 0) >= (name.turn or 0) - 1:
                self.known[other] = self.known[other].signed(sign)
        if name == Name("c", name.k) and isinstance(self.method.loop["c"], Unit):
            sign = self.scratch.cells(sign * self._side_of_y(name.k, sign * expected.value))
        return expected.signed(sign)

    def _side_of_y(self, k: int, c: Expr) -> Expr:
        """−1 if most of c, u and b say that they point against t."""
        u = self._value(Name("F", k - 1)).value @ c
        votes = (self._vote(Name(letter, k), vector) for letter, vector in (("c", c), ("u", u), ("b", None)))
        return 1 - 2 * (call("SUM", *(call("SIGN", vote) for vote in votes)) <= -1)

    def _vote(self, name: Name, expected: Expr | None) -> Expr:
        """Positive if the typed signs agree. Cells count almost alike, so one lost sign cannot win."""
        if name not in self.typed:
            return 0 * self.started
        signs = call("SIGN", self.typed[name].numbers)
        if expected is None:
            return signs
        sizes = call("ABS", expected)
        return self.scratch.cells(call("SUM", signs * expected / (sizes + call("MAX", sizes) / 20)))

    def _value(self, name: Name) -> Estimate:
        if name.turn == 0:
            return self._symbol(name._replace(turn=None), {}, self.method.start).each(_first_column)  # type: ignore[no-any-return]
        if name not in self.known:
            for turn in range(1, name.turn or 0):  # in order, or a long loop would recurse too deeply
                self._value(Name(self.method.fed, name.k, turn))
            self.known[name] = self._expected(name, self._unseen_unit)
        return self.known[name]

    def _expected(self, name: Name, unit: Expr) -> Estimate:
        return self._by(self.guess.formulas(name)[0], name, unit)

    def _by(self, formula: Formula, name: Name, unit: Expr) -> Estimate:
        if isinstance(formula, Worked):
            return self._working(name, unit)(formula.term)  # type: ignore[no-any-return]
        if isinstance(formula, Stretched):
            w = self._by(formula.direction, name, unit)
            working = self._working(name, unit, w=w, t=self._working(name, unit, w=w)(self.method.loop["t"]))
            return working.cellwise(w, "×", working(formula.stretch))
        return self._settled(name, unit)

    def _settled(self, name: Name, unit: Expr) -> Estimate:
        """The leading singular vector. Along the next, the errors of a pass grow by ρ ÷ (1 − ρ)."""
        sheet, cells = self.scratch.sheet, self.scratch.cells
        S = self._working(name, unit)(self.method.driver).value
        first = leading_triple(sheet, S, "")
        second = leading_triple(sheet, cells(S - first.value * first.left @ first.right.T), "")
        w, vectors = cells(first.left), {}
        vectors["w"] = self.scratch.kept(exact(w), rounding_variance(unit))
        for letter in self.method.after_weights:
            vectors[letter] = self._working(name, unit, **vectors)(self.method.loop[letter])
        _, drift, variance = self._working(name, unit, **vectors)(self.method.loop["w"])
        rho = (second.value / first.value) ** 2
        stop = rounding_variance(call("MAX", 1.5 * unit, LOOSEST_STOP))
        along = cells((call("AVERAGE", variance) + stop) * (rho / (1 + 1e-9 - rho)) ** 2)
        return self.scratch.kept(Estimate(w, drift, variance + along * (cells(second.left) ** 2 + 0.1)))

    def _working(self, name: Name, unit: Expr, **vectors: Estimate) -> Propagation:
        return Propagation(self.scratch, partial(self._symbol, name, vectors), unit)

    def _symbol(self, name: Name, vectors: Mapping[str, Estimate], symbol: str) -> Any:
        """What a symbol stands for in the equation of `name`."""
        letter, k, turn = name
        if symbol in vectors:
            return vectors[symbol]
        if symbol in self.method.loop and turn is not None:  # a pass starts from the one before
            return self._value(Name(symbol, k, turn - (letter == "w")))
        if symbol in self.method.residuals:
            return self._value(Name(symbol, k - 1))
        if symbol in (*self.method.vectors, "coef", "intercept"):
            return self._value(Name(symbol, k))
        if symbol in ("f", "y"):
            return self._value(Name("F", k - 1 if symbol == "f" else 0)).each(_first_column)
        if symbol.lower() in self.method.vectors:
            return self._side_by_side(symbol.lower(), k - 1 if k else self.components)
        part, _, table = ("x_X" if symbol == "X" else symbol).partition("_")
        return self._table(table or ("X" if letter == "E" else "Y"))[part]

    def _side_by_side(self, letter: str, count: int) -> Estimate | None:
        """The slopes make one column."""
        vectors = [self._value(Name(letter, k + 1)) for k in range(count)]
        if not vectors:
            return None
        parts = ([1 * cells for cells in part] for part in zip(*vectors, strict=True))
        return Estimate(
            *(self.scratch.tiled([[b] for b in part] if letter == "b" else [part]) for part in parts)
        )

    def _table(self, table: str) -> dict[str, Estimate]:
        """X or Y, with its means and divisors as rows."""
        if table not in self._tables:
            cells, settings = self.scratch.cells, self.guess.settings
            x = cells(self.scratch.sheet.book.blocks[f"data_{table}"] * self.started)
            n, ones = x.shape[0], self.scratch.tiled(np.ones((x.shape[0], 1)))
            mean = cells(ones.T @ x / n)
            sd = cells(call("SQRT", row_sums(((x - mean) ** 2).T, ones).T / (n - settings.ddof)))
            power, rounding = (
                settings.x_power if table == "X" else settings.y_power,
                rounding_variance(self.unit),
            )
            self._tables[table] = {
                "x": exact(x),
                "deviation": exact(x - mean),
                "mean": self.scratch.kept(exact(mean), rounding),
                "sd": self.scratch.kept(exact(sd), rounding) if power else exact(0 * sd + 1),
            }
        return self._tables[table]


def _first_column(cells: Expr) -> Expr:
    assert isinstance(cells, Block)
    return cells.col(0)
