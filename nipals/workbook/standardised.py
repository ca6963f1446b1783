"""The sheet "Standardised": each column's statistics, and E_0 and F_0."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from nipals.base.arrays import TINY
from nipals.base.matrix import Matrix
from nipals.core.data import Data
from nipals.core.rules import UNEVEN, constant_range, largest_whole
from nipals.core.scaling import Scaling
from nipals.core.settings import Settings
from nipals.workbook import styles
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.formula import Expr, call, is_filled, length, lift, sum_of_squares

_MAIN = {"mean": "Mean", "squares": "Sum of squares", "sd": "Standard deviation", "scale": "Scale"}
_ROUNDING = {
    "rest": "Rounding in the mean",
    "peak": "Largest magnitude",
    "spread": "Range ÷ magnitude",
    "least": "Least that varies",
    "exact": "Close but exact (1 = yes)",
    "varies": "Varies (1 = yes)",
    "rounding": "Rounding in the squares",
    "sizes": "Length, not centred",
}
_PRESENT = {"count": "Values present", "divisor": "Divisor"}
MASKS = {"E": "M", "F": "N"}  # the letters by which the equations call each residual's mask
_TABLES_AT = 12  # the row of the z-scores' title


@dataclass(frozen=True)
class Basis:
    """Which rows make the model, and how they are scaled. All but `weights` are single cells."""

    weights: Block  # a column, with 1 for each row of the fit and 0 for any other
    count: Block  # of those rows, and at least 1
    divisor: Block
    powers: tuple[Expr, ...]  # of the standard deviation, for X and for Y
    skips_blanks: bool = False


def basis_of(
    sheet: Sheet, weights: Block, ddof: Expr | int, powers: Sequence[Expr], skips_blanks: bool = False
) -> Basis:
    count = sheet.scalar("Rows in the fit", call("MAX", call("SUM", weights), 1), "n_rows", styles.INTEGER)
    divisor = sheet.scalar("Divisor", call("MAX", count - ddof, 1), "divisor", styles.INTEGER)
    return Basis(weights, count, divisor, tuple(powers), skips_blanks)


def fixed_basis(book: Book, data: Data, settings: Settings) -> Basis:
    """For a book that takes every row, and whose settings are only a record."""
    sheet, ones = book.safeguards, np.ones((len(data.X), 1))
    weights = sheet.table("Rows", ones, data.row_names, ["Weight"], name="in_fit", number=styles.INTEGER)
    return basis_of(sheet, weights, settings.ddof, [lift(settings.x_power), lift(settings.y_power)])


@dataclass(frozen=True)
class Standardised:
    """One table's blocks. `values` is E_0 or F_0; `sizes` and `size` are as in `core.scaling.Scaling`.

    `raw` is the table after any steps of `preprocess`. `every_row` is on the same scale as `values`, but
    keeps the rows that are left out of the fit. If blanks are skipped, `mask` has 1 for each cell of the fit,
    and `count` and `divisor` have an entry for each column.
    """

    raw: Block
    mean: Block
    sd: Block
    scale: Block
    varies: Block
    values: Block
    every_row: Expr
    sizes: Block
    size: Block
    power: Expr
    basis: Basis
    mask: Block | None
    count: Block
    divisor: Block

    @property
    def in_fit(self) -> Block:
        """What to multiply a table by, to keep the cells of the fit."""
        return self.mask or self.basis.weights

    @property
    def sd_or_one(self) -> Expr:
        """A row by which one can divide."""
        return _or_one(self.sd, self.varies)


Sides = tuple[Standardised, ...]  # X, and Y if the method has one


type Tables = Literal["plain", "guarded", "none"]


def standardised_sheet(
    sheet: Sheet, data: Data, scalings: tuple[Scaling, Scaling], basis: Basis, tables: Tables = "plain"
) -> Sides:
    """Means, scales, `E_0` and `F_0` of `data_X`, or `prepared_X`, and `data_Y`, over the rows of `basis`.

    "plain" `tables` are z-scores as on paper, from which the appendix makes E_0 and F_0. "guarded" saves
    half the cells by making those at once. A book of values may have "none".
    """
    sheet.frozen, sides, left = (6, 1), [], 1
    for table, scaling, power, name in zip(
        (data.x, data.y), scalings, basis.powers, ("E_0", "F_0"), strict=False
    ):
        if table.column_names:
            sides.append(_Side(sheet, left, table, scaling, basis, power).place(name, data.row_names, tables))
            left += len(table.column_names) + 2
    return tuple(sides)


class _Side:
    """Places one table's statistics and values, and on the appendix its allowances for rounding."""

    def __init__(
        self, sheet: Sheet, left: int, table: Matrix, scaling: Scaling, basis: Basis, power: Expr
    ) -> None:
        self.sheet, self.left, self.table, self.scaling = sheet, left, table, scaling
        self.basis, self.power, self.appendix = basis, power, sheet.book.safeguards
        self.typed = sheet.book.named(f"data_{table.symbol}")
        prepared = f"prepared_{table.symbol}"
        self.raw = sheet.book.named(prepared) if prepared in sheet.book.blocks else self.typed
        self.mask: Block | None = None
        self.weights, self.count, self.divisor = (
            [basis.weights] * self.raw.shape[1],
            basis.count,
            basis.divisor,
        )
        self.columns = [self.raw.col(j) for j in range(self.raw.shape[1])]
        symbol, names, lower = table.symbol, table.column_names, self.appendix.row
        legend = "sd = √(Σ(x − mean)² ÷ divisor). The scale is sd, √sd or 1."
        sheet.frame(4, left, f"Columns of {symbol}", legend, "", list(_MAIN.values()), names)
        legend = "A column that is constant but for rounding is 0 in E_0 or F_0."
        others = _ROUNDING | _PRESENT if basis.skips_blanks else _ROUNDING
        self.appendix.frame(lower, 1, f"Rounding in {symbol}", legend, "", list(others.values()), names)
        self.places = {name: (sheet, row, left + 1) for row, name in enumerate(_MAIN, 7)}
        self.places |= {name: (self.appendix, row, 2) for row, name in enumerate(others, lower + 3)}

    def place(self, name: str, row_names: Sequence[str], tables: Tables) -> Standardised:
        raw, scaling, n = self.raw, self.scaling, self.basis.count
        if self.basis.skips_blanks:
            self._skip_blanks(row_names, tables)
        means = [self._mean(x * self.weights[j], j) for j, x in enumerate(self.columns)]
        mean = self._each("mean", means, scaling.origin)
        deviations = [(x - mean.col(j)) * self.weights[j] for j, x in enumerate(self.columns)]
        rests = [self._mean(column, j) for j, column in enumerate(deviations)]
        rest = self._each("rest", rests, scaling.remainder, styles.ERROR)
        exact, varies = self._constancy()
        sd = self._sd(deviations, rest, varies)
        scale = self._row("scale", _or_one(sd, varies) ** self.power, scaling.scale)
        every_row = (raw - mean - rest) / scale
        if tables == "plain":
            legend = f"(x − mean) ÷ scale. {name} is this, with 0 in rows left out."
            z = (raw - mean) / scale * is_filled(self.typed) if self.mask else (raw - mean) / scale
            every_row = self._table(f"z_{self.table.symbol}", z, row_names, legend) - rest / scale
        values = self._values(name, every_row * varies * (self.mask or self.basis.weights), row_names, tables)
        sizes = call("SQRT", self.divisor * sd**2 + n * (mean * (varies - exact)) ** 2) / scale
        sizes = self._row("sizes", sizes, scaling.sizes(len(row_names)) * scaling.unit)
        size = self._size(sizes, varies)
        counts = self.basis, self.mask, self.count, self.divisor
        return Standardised(raw, mean, sd, scale, varies, values, every_row, sizes, size, self.power, *counts)

    def _skip_blanks(self, row_names: Sequence[str], tables: Tables) -> None:
        """Give each column its own weights, count and divisor."""
        basis, symbol = self.basis, self.table.symbol
        present, name = is_filled(self.typed) * basis.weights, f"mask_{symbol}"
        at = _TABLES_AT + (self.raw.shape[0] + 4) * (tables != "none"), self.left
        legend, frame = "1 for a number in a row of the fit.", (row_names, self.table.column_names)
        self.mask = self.sheet.table(
            f"Cells of {symbol} in the fit",
            present,
            *frame,
            name=name,
            corner="Row",
            legend=legend,
            number="0",
            at=at,
        )
        self.weights = [self.mask.col(j) for j in range(self.raw.shape[1])]
        counts = [call("MAX", call("SUM", column), 1) for column in self.weights]
        self.count = self._each("count", counts, number=styles.INTEGER)
        divisor = self.count - (basis.count - basis.divisor)
        self.divisor = self._row("divisor", call("IF", divisor > 0, divisor, 1), number=styles.INTEGER)

    def _mean(self, weighted: Expr, j: int) -> Expr:
        return call("SUM", weighted) / (self.count.col(j) if self.mask else self.count)

    def _sd(self, deviations: list[Expr], rest: Block, varies: Block) -> Block:
        scaling, divisor = self.scaling, self.divisor
        squares = self._each("squares", list(map(sum_of_squares, deviations)))
        rounding = call("IF", varies > 0, self.count * rest**2, squares)
        rounding = self._row("rounding", rounding, number=styles.ERROR)
        stored = scaling.lengths * scaling.unit * scaling.scale / divisor.value**0.5
        stored = scaling.scale * ~scaling.constant if self.power.item == 1 else stored
        return self._row("sd", call("SQRT", (squares - rounding) / divisor), stored)

    def _values(self, name: str, formula: Expr, row_names: Sequence[str], tables: Tables) -> Block:
        if self.raw.shape == self.table.values.shape:  # the sheet has no other rows
            formula = formula.storing(
                self.scaling.apply(self.raw.value) * (self.mask.value if self.mask else 1)
            )
        if tables == "none":
            return Block(self.sheet, 1, 1, formula.value, name)
        if tables == "guarded":
            return self._table(name, formula, row_names, "(x − mean) ÷ scale, with 0 in rows left out.")
        legend = (
            "The z-scores without their rounding error, and with 0 in constant columns and rows left out."
        )
        frame = row_names, self.table.column_names
        return self.appendix.table(name, formula, *frame, name=name, corner="Row", legend=legend)

    def _table(self, name: str, formula: Expr, rows: Sequence[str], legend: str) -> Block:
        title, at = f"Standardised {self.table.symbol}", (_TABLES_AT, self.left)
        frame = rows, self.table.column_names
        return self.sheet.table(title, formula, *frame, name=name, corner="Row", legend=legend, at=at)

    def _constancy(self) -> tuple[Block, Block]:
        """`rules.constant_and_exact`, as the rows `exact` and `varies`."""
        weights, epsilon = self.weights, np.broadcast_to(self.table.epsilon, len(self.columns))
        least = self._row("least", constant_range(epsilon)[None, :], number=styles.ERROR)
        columns = [column * weights[j] for j, column in enumerate(self.columns)]
        peaks = self._each("peak", [call("MAX", call("ABS", x)) for x in columns])
        spreads, tests = [], []
        for j, x in enumerate(columns):
            aside = (1 - weights[j]) * peaks.col(
                j
            )  # keeps the other rows from being the highest or the lowest
            spreads.append(
                (call("MAX", x - aside) - call("MIN", x + aside)) / call("MAX", peaks.col(j), TINY)
            )
        spread = self._each("spread", spreads, number=styles.ERROR)
        for j, x in enumerate(columns):
            close = spread.col(j).exceeds() * (1 - spread.col(j).exceeds(least.col(j)))
            whole = 1 - call("SIGN", sum_of_squares(x - call("INT", x)))
            tests.append(call("IF", close.equals(1), whole * (peaks.col(j) <= largest_whole(epsilon[j])), 0))
        stored = np.broadcast_to(self.scaling.exact, len(tests))
        exact = self._each("exact", tests, 1.0 * stored, styles.INTEGER)
        varies = self._row(
            "varies", exact + spread.exceeds(least), 1.0 - self.scaling.constant, styles.INTEGER
        )
        return exact, varies

    def _size(self, sizes: Block, varies: Block) -> Block:
        """`rules.table_size`."""
        cap = UNEVEN * call("MIN", sizes + (1 - varies) * call("MAX", sizes))
        over = sizes.exceeds(cap)
        size = length(sizes * (1 - over) + cap * over).storing(self.scaling.size * self.scaling.unit)
        symbol = self.table.symbol
        return self.appendix.scalar(
            f"Size of {symbol}, which sets the rounding error", size, f"size_{symbol}"
        )

    def _each(self, name: str, formulas: list[Expr], values: Any = None, number: str = "") -> Block:
        """A row with a formula for each column. `values` are the core's, to be stored."""
        if values is not None:
            formulas = [formula.storing(value) for formula, value in zip(formulas, values, strict=True)]
        return self._row(name, [formulas], number=number)

    def _row(self, name: str, content: Any, values: Any = None, number: str = "") -> Block:
        sheet, row, column = self.places[name]
        first, content = len(sheet.patches), content if values is None else content.storing(values)
        block = sheet.put(row, column, content, styles.PLAIN, f"{name}_{self.table.symbol}")
        sheet.restyle(first, styles.Style(number or styles.number_format(block.value, every_value=True)))
        return block


def _or_one(sd: Block, varies: Block) -> Expr:
    return call("IF", varies.equals(1), sd, 1)
