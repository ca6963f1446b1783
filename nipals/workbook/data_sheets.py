"""The sheets that books share: the data with the settings, and their standardisation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nipals.base.arrays import EPS
from nipals.base.errors import InputError
from nipals.base.version import __version__
from nipals.core.data import Data
from nipals.core.rules import constant_range
from nipals.core.scaling import Scaling
from nipals.core.settings import Settings
from nipals.reading.options import SCALES
from nipals.reading.saved import FORMAT
from nipals.workbook import styles
from nipals.workbook.book import MOST_COLUMNS, MOST_ROWS, Block, Book, Sheet, cell_range
from nipals.workbook.formula import Expr, call, first_of, length

_STATISTICS = ("Mean", "Rounding in it", "Varies (1 = yes)", "Scale")
_LONGEST_NOTE = 32_000  # about what a cell holds; the summary has the whole text
_SPARE_ROWS = 20  # below the data, watched for rows that someone adds


def require_grid(data: Data, rows_needed: int = 0) -> None:
    """Refuse at once data that no sheet can hold. `rows_needed` is the height of the tallest sheet."""
    n, p, m = data.shape
    if p + m + 4 > MOST_COLUMNS:
        raise InputError(
            f"a sheet has {MOST_COLUMNS:,} columns, too few for {data.size_in_words}; at most "
            f"{MOST_COLUMNS - 4:,} predictors and responses would fit, or take the numbers as JSON"
        )
    if (needed := max(rows_needed, n + 100)) > MOST_ROWS:
        raise InputError(
            f"a sheet has {MOST_ROWS:,} rows, and {data.size_in_words} need about {needed:,}; about "
            f"{n * MOST_ROWS // needed - 100:,} rows of data would fit, or take the numbers as JSON"
        )


def data_sheet(book: Book, data: Data, note: str = "") -> tuple[Block, Block]:
    """The sheet "Data", with `data_X` and `data_Y` side by side."""
    require_grid(data)
    sheet = book.sheet("Data")
    look: dict[str, Any] = {
        "corner": "Row",
        "number": "General",
        "style": styles.INPUT if book.live else styles.PLAIN,
    }
    note = note or ("Type over any number." if book.live else "")
    X = sheet.table("Predictors X", data.X, data.row_names, data.x_names, name="data_X", legend=note, **look)
    Y = sheet.table(
        "Responses Y", data.Y, data.row_names, data.y_names, name="data_Y", at=sheet.beside(X), **look
    )
    if data.notes:  # one to a cell, so that they can be read back
        sheet.row += 1
        sheet.heading("Notes on the data as first given", styles.HEADING)
        notes = np.array([[text[:_LONGEST_NOTE]] for text in data.notes], dtype=object)
        sheet.row += sheet.put(sheet.row, 1, notes, styles.LEGEND.but(wrap=True), "data_notes").shape[0] + 1
        for row, text in enumerate(data.notes, sheet.row - len(notes) - 1):
            sheet.merged.append(cell_range(row, 1, (1, 9)))
            sheet.heights[row] = 15 * min(len(text) // 110 + 1, 27)
    sheet.frozen = (X.row - 1, 1)
    return X, Y


def settings_table(sheet: Sheet, settings: Settings | None, components: int | None = None) -> list[Block]:
    """The named cells from which a book, given as input, brings its settings along."""
    entries: dict[str, tuple[str, Any]] = {}
    if settings is not None:
        scale = {value: word for word, value in SCALES.items()}[settings.scale]
        entries["setting_method"] = ("Method", settings.method)
        entries["setting_scale"] = ("Tables scaled", scale)
        entries["setting_ddof"] = ("Divisor n minus", settings.ddof)
    if components is not None:
        entries["setting_components"] = ("Components", components)
    entries |= {
        "nipals_format": ("Workbook format", FORMAT),
        "nipals_version": ("Written by nipals", __version__),
    }
    labels, values = zip(*entries.values(), strict=True)
    legend = "A record of how this book was made."
    cells = [[value] for value in values]
    block = sheet.table(
        "Settings", cells, labels, ["Value"], legend=legend, style=styles.Style(align="right")
    )
    return [sheet.book.define(name, block.line(i)) for i, name in enumerate(entries)]


@dataclass(frozen=True)
class Standardised:
    """One table's blocks. `values` is E_0 or F_0; `size` is its norm when scaled but not centred."""

    raw: Block
    mean: Block
    varies: Block
    scale: Block
    values: Block
    size: Expr
    limit: float


Sides = tuple[Standardised, Standardised]


def within_range(scaling: Scaling, values: Any, scaled: bool) -> bool:
    """Whether a spreadsheet can work in these units without overflow or underflow."""
    spread = np.ptp(values, axis=0)[~scaling.constant]
    return bool(abs(values).max() <= _limit(scaled) and (spread > 1 / _limit(scaled)).all())


def standardised_sheet(
    book: Book, data: Data, settings: Settings, scalings: tuple[Scaling, Scaling]
) -> Sides:
    """The sheet "Standardised": means, scales, `E_0` and `F_0`. Call `data_sheet` first."""
    sheet = book.sheet("Standardised", "Centring and scaling")
    n, p, _ = data.shape
    tables = (
        ("X", "E", data.x_names, settings.scale_x, 1),
        ("Y", "F", data.y_names, settings.scale_y, p + 3),
    )
    sides = []
    for (symbol, letter, names, scaled, left), scaling in zip(tables, scalings, strict=True):
        raw = book.blocks[f"data_{symbol}"]
        divisor = "n − 1" if settings.ddof else "n"
        legend = f"scale = √(Σ(x − mean)² ÷ ({divisor}))" if scaled else "not scaled"
        sheet.frame(4, left, f"Columns of {symbol}", legend, "", _STATISTICS, names)
        mean, rest, varies, scale = _column_statistics(
            sheet, left + 1, raw, scaling, (n - settings.ddof) * scaled
        )
        z = ((raw - mean - rest) / scale * varies).storing(scaling.apply(raw.value))
        legend = f"({raw.legend} − mean) ÷ scale"
        values = sheet.table(
            f"{letter}_0",
            z,
            data.row_names,
            names,
            name=f"{letter}_0",
            corner="Row",
            legend=legend,
            at=(12, left),
        )
        size = length(raw / scale * varies).called(f"‖{symbol}‖").storing(scaling.size * scaling.unit)
        size = sheet.table(
            f"Size of {symbol}",
            size,
            [f"‖{symbol}‖"],
            ["Value"],
            name=f"size_{symbol}",
            legend="scaled, not centred",
            at=(n + 16, left),
        )
        sides.append(Standardised(raw, mean, varies, scale, values, size, _limit(scaled)))
    sheet.frozen = (6, 1)
    return sides[0], sides[1]


def data_conditions(x: Standardised, y: Standardised) -> list[tuple[Expr, str]]:
    """What must hold of edited data, each with the status to show if it does not: cases for `first_of`."""
    complete, alone, in_range = [], [], []
    for side in (x, y):
        raw, (n, columns) = side.raw, side.raw.shape
        complete.append(call("COUNT", raw).equals(n * columns))
        below = Block(raw.sheet, raw.row + n, raw.column, np.full((_SPARE_ROWS, columns), np.nan))
        right = Block(raw.sheet, raw.row, raw.column + columns, np.full((n, 1), np.nan))
        alone.append(call("COUNT", below, right).equals(0))
        spread = call("MAX", call("ABS", raw - side.mean) * side.varies, 1 - call("MAX", side.varies))
        least = call("MIN", side.scale) * spread if side.limit == _limit(False) else call("MIN", side.scale)
        in_range += [call("MAX", call("ABS", raw)) <= side.limit, least * side.limit > 1e-5]
    return [
        (
            call("AND", *complete),
            "DATA: a cell on the Data sheet is empty or holds text, or rows or columns were inserted",
        ),
        (
            call("AND", *alone),
            "DATA: there are numbers outside the tables, which the formulas do not reach; rebuild the book",
        ),
        (
            call("AND", *in_range),
            "UNITS: the data are too large or too small for a spreadsheet's arithmetic; change their units",
        ),
    ]


def staleness(x: Standardised, y: Standardised) -> Expr:
    """A status for fixed figures: OK while a weighted sum of the data is unchanged."""
    same = []
    for side in (x, y):
        rows, columns = side.raw.row_numbers(), side.raw.column_numbers()
        scaled = side.raw / side.scale
        mark = call("SUM", scaled * (2 + call("SIN", rows * (columns + 0.5))))
        same.append(call("ABS", mark - mark.item) / (abs(scaled.value).sum() or 1.0) <= 1e-12)
    stale = "STALE: the data were edited, and the fixed figures are those of the original data"
    return first_of(
        [(call("AND", *same), stale)], "OK: the fixed figures belong to the data now in this book"
    )


def _limit(scaled: bool) -> float:
    """Scaled data are squared, and unscaled data reach the fourth power in F′E·E′F."""
    return 1e140 if scaled else 1e60


def _column_statistics(sheet: Sheet, left: int, raw: Block, scaling: Scaling, divisor: int) -> list[Block]:
    """The rows of `_STATISTICS`. `divisor` is 0 for a table left unscaled.

    The second row is the mean of the deviations from the first. It matters only under a huge offset.
    """
    symbol, columns = raw.legend[-1], [raw.col(j) for j in range(raw.shape[1])]

    def row(i: int, name: str, formulas: list[Expr], values: Any, number: str = "") -> Block:
        style = styles.Style(number or styles.number_format(values, every_value=True))
        cells: list[Any] = [formula.storing(value) for formula, value in zip(formulas, values, strict=True)]
        return sheet.put(7 + i, left, [cells], style, f"{name}_{symbol}")

    mean = row(0, "mean", [call("AVERAGE", column) for column in columns], scaling.origin)
    deviations = [column - mean.col(j) for j, column in enumerate(columns)]
    rest = row(1, "rest", [call("AVERAGE", d) for d in deviations], scaling.remainder, styles.ERROR)
    ends = [(call("MAX", column), call("MIN", column)) for column in columns]
    tests = [
        call("IF", (high - low).exceeds(constant_range(EPS) * call("MAX", high, 0 - low)), 1, 0)
        for high, low in ends
    ]
    varies = row(2, "varies", tests, 1.0 - scaling.constant, styles.INTEGER)
    if not divisor:
        return [
            mean,
            rest,
            varies,
            sheet.put(10, left, scaling.scale[None, :], styles.PLAIN, f"scale_{symbol}"),
        ]
    sds = [call("SQRT", call("SUMSQ", d - rest.col(j)) / divisor) for j, d in enumerate(deviations)]
    scales = [call("IF", varies.col(j).equals(1), sd, 1) for j, sd in enumerate(sds)]
    return [mean, rest, varies, row(3, "scale", scales, scaling.scale)]
