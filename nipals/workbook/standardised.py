"""The sheet "Standardised": each column's statistics, E_0 and F_0, and the status of the data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nipals.base.arrays import TINY
from nipals.base.matrix import Matrix
from nipals.core.data import Data
from nipals.core.rules import UNEVEN, constant_range, largest_whole
from nipals.core.scaling import Scaling
from nipals.core.settings import Settings
from nipals.workbook import styles
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.checks import check_table
from nipals.workbook.data_sheets import table_conditions
from nipals.workbook.formula import Expr, call, first_of, length, lift, sum_of_squares

_MAIN = {"mean": "Mean", "sd": "Standard deviation", "scale": "Scale"}
_ROUNDING = {
    "rest": "Rounding in the mean",
    "spread": "Range ÷ magnitude",
    "least": "Least that varies",
    "exact": "Close but exact (1 = yes)",
    "varies": "Varies (1 = yes)",
    "sizes": "Length, not centred",
}
_MOST_UNEQUAL = 1e10  # beyond this, deflating one unscaled column leaves error that swamps another
_SETTINGS = "SETTINGS: a setting was edited, which formulas cannot follow; give this file to nipals {}"
_UNITS = "UNITS: the data are too large, small or unequal for a spreadsheet's arithmetic; change their units"
_MOVED = "FAILED: the centring or scaling is wrong, as after moving columns by cutting, or with a huge offset"


@dataclass(frozen=True)
class Standardised:
    """One table's blocks. `values` is E_0 or F_0; `sizes` and `size` are as in `core.scaling.Scaling`."""

    raw: Block
    mean: Block
    sd: Block
    scale: Block
    varies: Block
    values: Block
    sizes: Block
    size: Block
    scaled: bool
    divisor: int

    @property
    def sd_or_one(self) -> Expr:
        """A row by which one can divide."""
        return _or_one(self.sd, self.varies)


Sides = tuple[Standardised, ...]  # X, and Y if the method has one


def within_range(scaling: Scaling, values: Any, scaled: bool) -> bool:
    """Whether a spreadsheet can work in these units without overflow, underflow or swamping."""
    spread, lengths = np.ptp(values, axis=0)[~scaling.constant], scaling.lengths[~scaling.constant]
    alike = (lengths * _MOST_UNEQUAL >= lengths.max(initial=0)).all()
    return bool(
        abs(values).max(initial=0) <= _limit(scaled) and (spread > 1 / _limit(scaled)).all() and alike
    )


def standardised_sheet(
    book: Book, data: Data, settings: Settings, scalings: tuple[Scaling, Scaling]
) -> Sides:
    """Means, scales, `E_0` and `F_0`. Call `data_sheet` first."""
    sheet = book.sheet("Standardised", "Centring and scaling")
    sheet.frozen = (6, 1)
    x = _Side(sheet, 1, data.x, scalings[0], settings.x_power > 0, settings.ddof)
    if not data.y_names:
        return (x.place("E_0", data.row_names),)
    y = _Side(sheet, data.shape[1] + 3, data.y, scalings[1], settings.y_power > 0, settings.ddof)
    return x.place("E_0", data.row_names), y.place("F_0", data.row_names)


class _Side:
    """Places one table's part of the sheet: its statistics, its values, then the allowances for rounding."""

    def __init__(
        self, sheet: Sheet, left: int, table: Matrix, scaling: Scaling, scaled: bool, ddof: int
    ) -> None:
        self.sheet, self.left, self.table, self.scaling, self.scaled = sheet, left, table, scaling, scaled
        self.raw = sheet.book.blocks[f"data_{table.symbol}"]
        self.n, p = self.raw.shape
        self.divisor = self.n - ddof
        self.columns = [self.raw.col(j) for j in range(p)]
        symbol, names, lower = table.symbol, table.column_names, self.n + 15
        legend = f"sd = √(Σ(x − mean)² ÷ {'(n − 1)' if ddof else 'n'}){'' if scaled else '; not scaled'}"
        sheet.frame(4, left, f"Columns of {symbol}", legend, "", list(_MAIN.values()), names)
        legend = "Constant but for rounding: E_0 or F_0 is 0."
        sheet.frame(lower, left, f"Rounding in {symbol}", legend, "", list(_ROUNDING.values()), names)
        self.rows = {name: row for row, name in (*enumerate(_MAIN, 7), *enumerate(_ROUNDING, lower + 3))}

    def place(self, name: str, row_names: Sequence[str]) -> Standardised:
        raw, scaling = self.raw, self.scaling
        mean = self._each("mean", [call("AVERAGE", column) for column in self.columns], scaling.origin)
        deviations = [column - mean.col(j) for j, column in enumerate(self.columns)]
        rest = self._each("rest", [call("AVERAGE", d) for d in deviations], scaling.remainder, styles.ERROR)
        exact, varies = self._constancy()
        squares = [sum_of_squares(d - rest.col(j)) for j, d in enumerate(deviations)]
        sds = [call("SQRT", total / self.divisor) * varies.col(j) for j, total in enumerate(squares)]
        stored = scaling.lengths * scaling.unit * scaling.scale / self.divisor**0.5
        sd = self._each("sd", sds, scaling.scale * ~scaling.constant if self.scaled else stored)
        ones = np.ones(sd.shape)
        scale = self._row("scale", _or_one(sd, varies) if self.scaled else ones, scaling.scale)
        z = ((raw - mean - rest) / scale * varies).storing(scaling.apply(raw.value))
        legend, names = f"({raw.legend} − mean) ÷ scale", self.table.column_names
        values = self.sheet.table(
            name, z, row_names, names, name=name, corner="Row", legend=legend, at=(11, self.left)
        )
        sizes = call("SQRT", self.divisor * sd**2 + self.n * (mean * (varies - exact)) ** 2) / scale
        sizes = self._row("sizes", sizes, scaling.sizes(self.n) * scaling.unit)
        return Standardised(
            raw, mean, sd, scale, varies, values, sizes, self._size(sizes, varies), self.scaled, self.divisor
        )

    def _constancy(self) -> tuple[Block, Block]:
        """`rules.constant_and_exact`, as the rows `exact` and `varies`."""
        epsilon = np.broadcast_to(self.table.epsilon, len(self.columns))
        least = self._row("least", constant_range(epsilon)[None, :], constant_range(epsilon), styles.ERROR)
        peaks = [call("MAX", call("ABS", column), TINY) for column in self.columns]
        ranges = [call("MAX", column) - call("MIN", column) for column in self.columns]
        spreads = [whole / peak for whole, peak in zip(ranges, peaks, strict=True)]
        spread = self._each("spread", spreads, [cell.item for cell in spreads], styles.ERROR)
        tests = []
        for j, column in enumerate(self.columns):
            close = spread.col(j).exceeds() * (1 - spread.col(j).exceeds(least.col(j)))
            fractions = call("SIGN", sum_of_squares(column - call("INT", column)))
            tests.append(
                call("IF", close.equals(1), (1 - fractions) * (peaks[j] <= largest_whole(epsilon[j])), 0)
            )
        stored = np.broadcast_to(self.scaling.exact, len(tests))
        exact = self._each("exact", tests, 1.0 * stored, styles.INTEGER)
        return exact, self._row(
            "varies", exact + spread.exceeds(least), 1.0 - self.scaling.constant, styles.INTEGER
        )

    def _size(self, sizes: Block, varies: Block) -> Block:
        """`rules.table_size`."""
        cap = UNEVEN * call("MIN", sizes + (1 - varies) * call("MAX", sizes))
        over = sizes.exceeds(cap)
        size = length(sizes * (1 - over) + cap * over).storing(self.scaling.size * self.scaling.unit)
        symbol = self.table.symbol
        return self.sheet.table(
            f"Size of {symbol}",
            size,
            [f"‖{symbol}‖"],
            ["Value"],
            name=f"size_{symbol}",
            legend="Sets the rounding error.",
            at=(self.rows["sizes"] + 2, self.left),
        )

    def _each(self, name: str, formulas: list[Expr], values: Any, number: str = "") -> Block:
        """A row with a formula for each column."""
        cells = [formula.storing(value) for formula, value in zip(formulas, values, strict=True)]
        return self._row(name, [cells], np.asarray(values), number)

    def _row(self, name: str, content: Any, values: Any, number: str = "") -> Block:
        style = styles.Style(number or styles.number_format(values, every_value=True))
        content = content.storing(values) if isinstance(content, Expr) else content
        return self.sheet.put(self.rows[name], self.left + 1, content, style, f"{name}_{self.table.symbol}")


def data_status(
    sheet: Sheet, sides: Sides, settings: Sequence[Block], command: str, *more: tuple[Expr, str]
) -> Block:
    """Place `status_data`. `settings` are cells that must not change; `more` are further cases."""
    in_range = []
    for side in sides:
        limit = _limit(side.scaled)
        least = call("MIN", side.scale) if side.scaled else call("MAX", side.sd, 1 - call("MAX", side.varies))
        in_range += [call("MAX", call("ABS", side.raw)) <= limit, least * limit > 1e-5]
        if not side.scaled:
            shares = side.sd / (call("MAX", side.sd) + TINY) + (1 - side.varies)
            in_range.append(call("MIN", shares) * _MOST_UNEQUAL > 0.99)
    cases = [
        *table_conditions(sheet.book),
        *more,
        (call("AND", *in_range), _UNITS),
        (call("AND", *(cell.equals(cell.item) for cell in settings)), _SETTINGS.format(command)),
    ]
    return sheet.verdict("The data", first_of(cases, "OK: every cell is a number"), "status_data")


def preprocessing_case(sheet: Sheet, sides: Sides) -> tuple[Expr, str]:
    """Place the checks of the centring and scaling, and return their case for `first_of`."""
    means, sds = [], []
    for side in sides:
        ones = (side.raw.col(0) * 0 + 1).T
        z = side.values * side.scale / side.sd_or_one
        means.append(call("ABS", ones @ z / side.raw.shape[0]))
        squares = ones @ (side.values if side.scaled else z) ** 2
        sds.append(call("ABS", squares / side.divisor - side.varies))
    errors = {
        "E_0 and F_0 have mean 0": call("MAX", *means),
        "E_0 and F_0 have the stated scale": call("MAX", *sds),
    }
    return check_table(sheet, "Checks of the preprocessing", errors, lift(1e-10)), _MOVED


def _or_one(sd: Block, varies: Block) -> Expr:
    return call("IF", varies.equals(1), sd, 1)


def _limit(scaled: bool) -> float:
    """Scaled data are squared, and unscaled data reach the fourth power in F′E·E′F."""
    return 1e140 if scaled else 1e60
