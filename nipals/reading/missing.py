"""Missing cells: the marks and codes that stand for them, and the rows that have them."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nipals.base.arrays import Array, Indices, Mask
from nipals.base.errors import InputError
from nipals.base.wording import count, listing, runs
from nipals.reading.formats.grid import Grid, Table, where
from nipals.reading.formats.numerals import MISSING, TEXT, fold, parse
from nipals.reading.options import Options, either, flag, items_of

Used = Sequence[tuple[Table, list[int]]]  # the columns of X and of Y; new rows have only the first

_NINES = [99, 999, 9999, 99999, 999999, 9999999, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
CODES = np.array([*_NINES, *(-code for code in _NINES), -9, -200, -999.25, -888, -8888, -32768])


def marks_of(options: Options, grid: Grid) -> list[str]:
    """What --missing-values names. In a file with decimal commas, <0,5 is one mark."""
    if isinstance(options.missing_values, str) and grid.notation.mark == ",":
        return [mark.strip() for mark in re.split(r"(?<!\d),|,(?!\d)", options.missing_values)]
    return items_of(options.missing_values)


def naming(options: Options, grid: Grid, *marks: str) -> str:
    """The option that names `marks`, as well as those that it names already."""
    return flag("--missing-values", *marks_of(options, grid), *marks)


def with_marks(grid: Grid, options: Options) -> Grid:
    """The grid in which the cells that --missing-values names are missing."""
    marks = {fold(mark) for mark in marks_of(options, grid) if mark != "none"}
    if not marks:
        return grid
    codes = [parse(mark, "," if "," in mark else ".")[1] for mark in marks]
    marked = np.isin(grid.values, codes)
    for i, j in np.argwhere(grid.kinds == TEXT).tolist():
        marked[i, j] = fold(grid.text(i, j)) in marks
    kinds, values = np.where(marked, np.uint8(MISSING), grid.kinds), np.where(marked, np.nan, grid.values)
    return replace(grid, kinds=kinds, values=values)


def _is_code(values: Array) -> Mask:
    """Instruments and grids also write a huge number, such as -1e30 or 9.96921e36."""
    return np.isin(values, CODES) | (np.abs(values) >= 1e30)


def require_no_codes(table: Table, columns: list[int], options: Options, known: Array | None = None) -> None:
    """Ask about a usual code, such as -99, that lies far outside the rest of its column.

    Far is more than twice the range of the rest (for 99, three times), or -99 and less where nothing else
    is negative. `known` has further values of the same columns.
    """
    if "none" in marks_of(options, table.grid):
        return
    values = table.values(columns)
    suspects: dict[float, str] = {}
    for k in where(_is_code(np.array([np.fmin.reduce(values), np.fmax.reduce(values)])).any(axis=0)):
        column = values[:, k]
        is_code = _is_code(column)
        rest = np.append(column[~is_code & ~np.isnan(column)], [] if known is None else known[:, k])
        for code in np.unique(column[is_code]) if len(rest) else ():
            low, high, ranges = rest.min(), rest.max(), 3 if abs(code) < 100 else 2
            if max(low - code, code - high) > ranges * (high - low) or (code <= -99 and low >= 0):
                place = table.cell(int((column == code).argmax()), columns[k])
                suspects.setdefault(
                    code, f"{place} is {code:.15g}, where the rest run from {low:g} to {high:g}"
                )
    if suspects:
        codes = [str(code).removesuffix(".0") for code in suspects]
        raise table.grid.error(
            f"{next(iter(suspects.values()))}; give {naming(options, table.grid, *codes)} if that stands for "
            f"a missing value, or {naming(options, table.grid, 'none')} if it is a measurement"
        )


def complete_rows(
    used: Used, labels: Sequence[str] | None, options: Options
) -> tuple[Indices, Sequence[str] | None, list[str]]:
    """The rows that have no missing cell, their labels, and a note of the others.

    Where missing cells are skipped, a row still needs its group, the third of `used`.
    """
    for table, (j,) in used[2:]:
        if unlabelled := where(table.kinds([j]) <= MISSING):
            options = replace(options, can_skip=False)
            if options.missing == "skip":
                advice = "fill it in, or give --missing drop to leave out the rows with missing cells"
                raise table.grid.error(f"{table.cell(unlabelled[0], j)} has no label; {advice}")
    if options.missing == "skip":
        return np.arange(len(used[0][0].rows)), labels, []
    lacking = np.any([(table.kinds(columns) <= MISSING).any(axis=1) for table, columns in used], axis=0)
    rows, complete = where(lacking), np.flatnonzero(~lacking)
    if not rows:
        return complete, labels, []
    can_drop = len(complete) >= min(2, len(used))
    if options.missing != "drop" or not can_drop:
        raise _missing_cells(used, rows, can_drop, options)
    names = [labels[i] if labels else used[0][0].row(i) for i in rows]
    note = f"Left out {count(len(rows), 'row')} with missing values: {listing(names, len(names))}."
    return complete, [labels[i] if labels else str(i + 1) for i in complete.tolist()], [note]


def _with_gaps(table: Table, columns: list[int]) -> list[int]:
    return [columns[k] for k in where((table.kinds(columns) <= MISSING).any(axis=0))]


def _missing_cells(used: Used, rows: list[int], can_drop: bool, options: Options) -> InputError:
    i = rows[0]
    table, j = next((table, j) for table, columns in used for j in _with_gaps(table.take([i]), columns))
    is_na_among_words = table.text(i, j) == "NA" and (table.kinds([j]) == TEXT).any()
    may_be_level = options.training and is_na_among_words and "NA" not in marks_of(options, table.grid)
    as_level = flag("--categories", *items_of(options.categories), table.names[j])
    if can_drop:
        cells = sum(int((table.kinds(columns) <= MISSING).sum()) for table, columns in used)
        cause = f"{count(cells, 'missing cell')} in the columns used, the first at {table.cell(i, j)}"
        last_resort = f"give --missing drop to leave out {count(len(rows), 'row')}"
    else:
        names = [table.names[j] for table, columns in used for j in _with_gaps(table, columns)]
        cause = f"too few rows are complete, as cells are missing in {runs(names)}"
        gaps = _with_gaps(*used[0])
        last_resort = used[0][0].leaving_out(gaps, used[0][1], "--x") if gaps else ""
        if not options.training:
            last_resort = "use a model that was fitted to skip missing cells"
    advice = either(
        table.starting_later(i),
        options.can_skip and "give --missing skip to use the cells that are present",
        "fill them in",
        may_be_level and f"give {as_level} if NA is a level",
        last_resort,
    )
    return table.grid.error(f"{cause}; {advice}")
