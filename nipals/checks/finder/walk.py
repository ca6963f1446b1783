"""One way through a calculation, in one convention: each equation is evaluated, and its value looked for."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import count

import numpy as np

from nipals.base.arrays import TINY
from nipals.checks.finder import working
from nipals.checks.finder.placement import Known, Placement, Slips
from nipals.checks.finder.search import EXACT, Search
from nipals.checks.hand.formulas import Worked
from nipals.checks.hand.guesses import Guess
from nipals.checks.hand.names import MOST_COMPONENTS, MOST_PASSES, Name
from nipals.core.algebra import Number, Symbol, Term
from nipals.core.data import Data
from nipals.core.methods import FITTED_FROM_SCORES, REGRESSION, SLOPES
from nipals.core.quantities import E, F, f, t, u, w
from nipals.core.scaling import Scaling

ROTATIONS = Name("r")  # all of R, which has a name for each column
_UNSETTLED = 5e-3  # how far from the singular vector a w may be, and still be recognised
_UNWRITTEN = 4  # components that may stand behind a model although none is written
_GIVEN = (Symbol("given"),)  # the equation of a value that the walk supplies
_MODEL = {
    ROTATIONS: (REGRESSION["R"],),
    Name("std_coef"): (SLOPES,),
    Name("coef"): (REGRESSION["coef"].replacing(SLOPES, Symbol("std_coef", str(SLOPES))),),
    Name("intercept"): (REGRESSION["intercept"],),
    Name("fitted"): (REGRESSION["fitted"], FITTED_FROM_SCORES),
}


@cache
def _terms(guess: Guess, name: Name) -> tuple[Term, ...]:
    return tuple(formula.term for formula in guess.formulas(name) if isinstance(formula, Worked))


@cache
def _weights(guess: Guess) -> tuple[Term, ...]:
    """The equations of w without passes, before any stretch."""
    method = guess.method
    if method.has_loop(guess.responses):
        return (working.Leading(method.driver),)
    return _terms(guess, Name("w", 1)) or (method.loop["w"].replacing(u, f),)


@cache
def _stretched(stretch: Term) -> tuple[Term, ...]:
    return (w * stretch,)


@cache
def _rotation(k: int) -> tuple[Term, ...]:
    return (working.Column(REGRESSION["R"], k),)


@cache
def _first_passes(guess: Guess, columns: int) -> tuple[Term, ...]:
    """w after one pass from each column."""
    method = guess.method
    fed, table = (u, F) if method.follows_y else (t, E)
    return tuple(method.loop["w"].replacing(fed, working.Column(table, j + 1)) for j in range(columns))


class Walk(Placement):
    """`scalings` has the means and standard deviations (divisor n−1) of X and Y."""

    def __init__(
        self,
        search: Search,
        slips: Slips,
        data: Data,
        scalings: Mapping[str, Scaling],
        guess: Guess,
    ) -> None:
        super().__init__(search, slips)
        self.data, self.scalings, self.guess, self.method = data, scalings, guess, guess.method
        self.known: Known = {"X": data.X, "spent": TINY**0.25, "V": None}
        self.score = 0  # the cells that the steps so far explain
        self.components: list[Known] = []
        self.count: int | None = None  # the components behind the model, if it is on the sheet

    def standardise(self) -> None:
        settings, n = self.guess.settings, len(self.data.X)
        tables = {"E": ("X", settings.x_power), "F": ("Y", settings.y_power)}
        for letter in self.method.residuals:
            self.note_data(tables[letter][0], getattr(self.data, tables[letter][0]))
        for letter in self.method.residuals:
            table, power = tables[letter]
            scaling = self.scalings[table]
            known: Known = {"x": getattr(self.data, table), "given": scaling.mean[None]}
            self.take(Name(f"mean_{table}"), _GIVEN, known, "mean")
            self.note_working(Name(f"sd_{table}"), working.of_moments(known["x"], known["mean"]))
            known["given"] = scaling.scale[None] * ((n - 1) / (n - settings.ddof)) ** 0.5
            if self.take(Name(f"sd_{table}"), _GIVEN, known, "sd"):
                other = scaling.scale[None] * ((n - 1) / (n - 1 + settings.ddof)) ** 0.5
                self.note(
                    "standard deviations, with the other divisor",
                    Name(f"sd_{table}"),
                    self.search.find(other),
                )
            if 0 < power < 1:
                known["sd"], power = known["sd"] ** power, 1
            self.take(Name(letter), _terms(self.guess, Name(letter)), known)
            self.note_working(Name(letter), working.of_residual(letter, known[letter]))
            self.known[letter] = self.known[f"{letter}0"] = known[letter]
            self.known[f"mean_{table}"], self.known[f"sd_{table}"] = known["mean"], known["sd"] ** power
        self.note_working(Name("E"), working.of_correlations(self.data.X, self.data.Y))
        self.score = int(self.explained.sum())

    def go_on(self, rank: int, n_components: int | None) -> Iterator[int]:
        """Components until one has left no trace, and then the model. It pauses after each component."""
        last = 0
        for k in range(1, min(rank, MOST_COMPONENTS) + 1):
            self._component(k)
            last = k if any(name.k == k and block.size > 1 for name, block in self.placed.items()) else last
            if k > last and k >= (n_components or (0 if last else _UNWRITTEN)):
                break
            self.score = int(self.explained.sum())
            yield k
        if self.method.predicts and self.components:
            counts = range(1, len(self.components) + 1)
            usual = min(n_components or last or 1, counts[-1])
            self._model([usual] if n_components else sorted(counts, key=lambda number: number != usual))
        self.settle_lone_numbers()
        self.score = int(self.explained.sum())

    def _component(self, k: int) -> None:
        known, method = self.known, self.method
        if method.has_y:
            known["f"], known["y"] = known["F"][:, :1], known["F0"][:, :1]
        if method.follows_y and self.guess.responses > 1:
            self.take(Name("EF", k), (method.driver,), known)
            squares = (known["EF"] @ known["EF"].T, known["EF"].T @ known["EF"])
            self.note_working(Name("EF", k), (("E′F times its transpose", one) for one in squares))
        self.leave_trail(Name("w", k), _first_passes(self.guess, known[method.start].shape[1]), known)
        last = self._passes(k) if method.has_loop(self.guess.responses) else 0
        self._settled_weights(k, last)
        for letter in list(method.equations)[1:]:
            name, terms = Name(letter, k), _terms(self.guess, Name(letter, k))
            if isinstance(terms[0], Number):
                known[letter] = np.ones((1, 1))
                self.note_working(
                    name, (pair for term in terms[1:] for pair in working.of_equation(term, known))
                )
            elif letter in method.residuals:
                self.take(name, terms, known, floor=EXACT * float(abs(known[f"{letter}0"]).max()))
                self.note_working(name, working.of_residual(letter, known[letter]))
            else:
                self._take_again(name, terms, last)
        self.components.append({letter: known[letter] for letter in method.vectors})
        known |= {letter.upper(): self._side_by_side(letter, k) for letter in method.gathered}

    def _passes(self, k: int) -> int:
        """Returns the number of the last pass that is written out."""
        fed, known = self.method.fed, self.known
        self._start(k)
        for turn in count(1):
            before, opened = dict(known), len(self.steps)
            names = [Name(letter, k, turn) for letter in self.method.loop]
            found = [self.take(name, _terms(self.guess, name), known) for name in names]
            if not any(found):
                # Its w stays open, in case that is there with a slip.
                self.steps[opened + 1 :] = [replace(step, is_open=False) for step in self.steps[opened + 1 :]]
                known |= before
                break
            for letter in self.method.loop if turn > 1 else (fed,):
                self.note_working(Name(letter, k), working.of_change(letter, known[letter], before[letter]))
            if turn == MOST_PASSES:
                return turn
        return turn - 1

    def _start(self, k: int) -> None:
        """The column whose first pass has left a trace, or a start of the person's own."""
        known, fed, first = self.known, self.method.fed, Name("w", k, 1)
        terms, name = _terms(self.guess, first), Name(fed, k, 0)
        columns = list(known[self.method.start].T[:, :, None])
        traces = [
            sum(
                len(self.search.find(part.value(known | {fed: column})))
                for _, part in working.parts(terms[0])
            )
            for column in columns
        ]
        copies = [self.search.find(column) for column in columns]
        chosen = max(range(len(columns)), key=lambda j: (traces[j] > 0, len(copies[j])))
        for blocks in copies:
            self.note("the start of the loop", name, self.plain(blocks))
        known["given"] = columns[chosen]
        if name in self.assumed:
            self.take(name, _GIVEN, known)
        else:
            known[fed] = columns[chosen]
            self.leave_open(name, known)

    def _settled_weights(self, k: int, last: int) -> None:
        """w is that of the last pass, unless a better one stands apart from the passes."""
        name, known, terms = Name("w", k), self.known, _weights(self.guess)
        floor = _UNSETTLED * isinstance(terms[0], working.Leading)
        stretch, in_pass = self.guess.convention.stretch, self.placed.get(Name("w", k, last))
        if last and not self._stands_apart(terms[0]):
            if stretch is None:
                self.placed |= {} if in_pass is None else {name: in_pass}
                return
        elif stretch is None:
            self.take(name, terms, known, floor=floor)
            self._note_last_pass(k)
            return
        else:
            known["w"] = terms[0].value(known)
            for letter in self.method.loop:
                term = terms[0] if letter == "w" else self.method.loop[letter]
                self.note_working(name, working.of_equation(term, known))
                known[letter] = term.value(known)
        self.take(name, _stretched(stretch), known, floor=0.0 if last else floor)

    def _stands_apart(self, settled: Term) -> bool:
        blocks = self.search.find(settled.value(self.known), _UNSETTLED)
        return any(not self.explained[block].any() and self.cells.typed[block].all() for block in blocks)

    def _note_last_pass(self, k: int) -> None:
        """E′u, which may be shown as a check of a w that was found otherwise."""
        known = dict(self.known)
        self.method.work_out(self.method.after_weights, known)
        self.note_working(Name("w", k), working.of_equation(self.method.loop["w"], known))

    def _take_again(self, name: Name, terms: tuple[Term, ...], last: int) -> None:
        """A vector of the last pass serves as the settled one, if it has a slip or still has that value."""
        in_pass = name._replace(turn=last)
        block = self.placed.get(in_pass)
        if block is not None and in_pass in self.assumed and self.guess.convention.stretch is None:
            self.placed[name] = block
        else:
            self.take(name, terms, self.known, earlier=block)

    def _side_by_side(self, letter: str, number: int) -> np.ndarray:
        return np.hstack([component[letter] for component in self.components[:number]])

    def _model(self, counts: list[int]) -> None:
        """The first count that shows on the sheet is marked. Models of other sizes are working."""
        models = {number: self._model_of(number) for number in counts}
        values = {number: self._worked_out(model) for number, model in models.items()}
        shown = [
            number
            for number in counts
            if any(self.search.find(values[number][letter]) for letter in ("std_coef", "coef", "fitted"))
        ]
        self.count = shown[0] if shown else counts[0]
        known = models[self.count]
        for name, terms in _MODEL.items():
            if name.letter == "std_coef" and not self.guess.settings.scale:  # which are then coef
                known["std_coef"] = terms[0].value(known)
            elif name != ROTATIONS:
                self.take(name, terms, known, floor=self._unseen_digits())
            elif self.count == 1 or not self.take(name, terms, known, "R"):
                self._rotations_apart(known)
        self.note_working(Name("coef"), working.of_model(known, self.data.Y))
        for number in shown[1:]:
            for terms in _MODEL.values():
                self.note_working(Name("coef"), working.of_equation(terms[0], values[number]))

    def _unseen_digits(self) -> float:
        """What the digits that typed coefficients leave out can do to a prediction."""
        coef = self.placed.get(Name("coef"))
        if coef is None or not self.cells.typed[coef].all():
            return 0.0
        return float(self.cells.units[coef].min() * abs(self.data.X).sum(axis=1).max())

    def _rotations_apart(self, known: Known) -> None:
        """Where t = Ew the first is w itself, which is seldom written again."""
        columns = list(REGRESSION["R"].value(known).T[:, :, None])
        for k, column in enumerate(columns, 1):
            if k > 1 or not np.allclose(column, known["W"][:, :1], rtol=1e-2):
                self.take(Name("r", k), _rotation(k), known)
                columns[k - 1] = known["r"]
        if "R" not in known or any(name.letter == "r" for name in self.placed):
            known["R"] = np.hstack(columns)

    def _model_of(self, number: int) -> Known:
        known = self.known | {letter.upper(): self._side_by_side(letter, number) for letter in "wtcpb"}
        has_slope = "b" in self.method.close["F"].symbols
        return known | {"B": known["B"].T if has_slope else np.ones((number, 1))}

    @staticmethod
    def _worked_out(model: Known) -> Known:
        known = dict(model)
        for name, terms in _MODEL.items():
            known["R" if name == ROTATIONS else name.letter] = terms[0].value(known)
        return known
