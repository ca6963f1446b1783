"""Missing cells: the marks and codes that stand for them, and the rows that have them."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nipals.base.arrays import Array, Indices
from nipals.base.errors import InputError
from nipals.base.wording import count, listing, runs
from nipals.reading.formats.grid import Grid, Table, where
from nipals.reading.formats.numerals import MISSING, TEXT, fold, parse
from nipals.reading.options import Options, either, flag, items_of

Used = Sequence[tuple[Table, list[int]]]  # the columns of X and of Y; new rows have only the first

_NINES = [99, 999, 9999, 99999, 999999, 9999999, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
CODES = np.array([*_NINES, *(-code for code in _NINES), -9, -200, -888, -8888, -32768])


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


def require_no_codes(table: Table, columns: list[int], options: Options, known: Array | None = None) -> None:
    """Ask about a usual code, such as -99, that lies far outside the rest of its column.

    Far is more than twice the range of the rest (for 99, three times), or -99 and less where nothing else
    is negative. `known` has further values of the same columns.
    """
    if "none" in marks_of(options, table.grid):
        return
    values = table.values(columns)
    suspects: dict[float, str] = {}
    for k in where(np.isin([np.fmin.reduce(values), np.fmax.reduce(values)], CODES).any(axis=0)):
        column = values[:, k]
        is_code = np.isin(column, CODES)
        rest = np.append(column[~is_code & ~np.isnan(column)], [] if known is None else known[:, k])
        for code in np.unique(column[is_code]) if len(rest) else ():
            low, high, ranges = rest.min(), rest.max(), 3 if abs(code) < 100 else 2
            if max(low - code, code - high) > ranges * (high - low) or (code <= -99 and low >= 0):
                place = table.cell(int((column == code).argmax()), columns[k])
                suspects.setdefault(
                    code, f"{place} is {code:.9g}, where the rest run from {low:g} to {high:g}"
                )
    if suspects:
        codes = [f"{code:.9g}" for code in suspects]
        raise table.grid.error(
            f"{next(iter(suspects.values()))}; give {naming(options, table.grid, *codes)} if that stands for "
            f"a missing value, or {naming(options, table.grid, 'none')} if it is a measurement"
        )


def complete_rows(
    used: Used, labels: Sequence[str] | None, options: Options
) -> tuple[Indices, Sequence[str] | None, list[str]]:
    """The rows that have no missing cell, their labels, and a note of the others.

    Where missing cells are skipped, only a row's group, the third of `used`, cannot be missing.
    """
    if options.missing == "skip":
        for table, columns in used[2:]:
            if rows := where(table.kinds(columns)[:, 0] <= MISSING):
                advice = "fill it in, or give --missing drop to leave out the rows with missing cells"
                raise table.grid.error(f"{table.cell(rows[0], columns[0])} has no label; {advice}")
        return np.arange(len(used[0][0].rows)), labels, []
    lacking = np.any([(table.kinds(columns) <= MISSING).any(axis=1) for table, columns in used], axis=0)
    rows, complete = where(lacking), np.flatnonzero(~lacking)
    if not rows:
        return complete, labels, []
    if len(complete) < min(2, len(used)):
        raise _too_few_complete(used)
    if options.missing != "drop":
        raise _missing_cells(used, rows, options)
    names = [labels[i] if labels else used[0][0].row(i) for i in rows]
    note = f"Left out {count(len(rows), 'row')} with missing values: {listing(names, len(names))}."
    return complete, [labels[i] if labels else str(i + 1) for i in complete.tolist()], [note]


def _with_gaps(table: Table, columns: list[int]) -> list[int]:
    return [columns[k] for k in where((table.kinds(columns) <= MISSING).any(axis=0))]


def _too_few_complete(used: Used) -> InputError:
    names = [table.names[j] for table, columns in used for j in _with_gaps(table, columns)]
    table, columns = used[0]
    gaps = _with_gaps(table, columns)
    fewer = len(used) > 1 and gaps and table.leaving_out(gaps, columns, "--x")
    advice = either("give --missing skip to use the cells that are present", fewer)
    if len(used) == 1:  # new rows, whose blanks only the model can allow
        advice = "fill them in, or use a model that was fitted to skip missing cells"
    return table.grid.error(f"too few rows are complete, as cells are missing in {runs(names)}; {advice}")


def _missing_cells(used: Used, rows: list[int], options: Options) -> InputError:
    i, cells = rows[0], sum(int((table.kinds(columns) <= MISSING).sum()) for table, columns in used)
    table, j = next((table, j) for table, columns in used for j in _with_gaps(table.take([i]), columns))
    may_be_level = len(used) > 1 and table.text(i, j) == "NA" and "NA" not in marks_of(options, table.grid)
    as_level = flag("--categories", *items_of(options.categories), table.names[j])
    advice = either(
        table.starting_later(i),
        len(used) > 1 and "give --missing skip to use the cells that are present",
        "fill them in",
        may_be_level and (table.kinds([j]) == TEXT).any() and f"give {as_level} if NA is a level",
        f"give --missing drop to leave out {count(len(rows), 'row')}",
    )
    return table.grid.error(
        f"{count(cells, 'missing cell')} in the columns used, the first at {table.cell(i, j)}; {advice}"
    )
