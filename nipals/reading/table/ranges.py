"""A table chosen by its cells, such as B4:E8."""

from dataclasses import replace

import numpy as np

from nipals.reading.formats.grid import Grid, Table, letters
from nipals.reading.formats.numerals import BLANK, NUMBER, TEXT
from nipals.reading.formats.references import Area
from nipals.reading.options import Options
from nipals.reading.pairing import Side
from nipals.reading.table.labels import is_distinct_text
from nipals.reading.table.layout import distinct
from nipals.reading.table.summaries import without_summaries


def side_in(grid: Grid, area: Area, options: Options, whole: Table | None, option: str) -> Side:
    """The names are in the first row or just above it, and the labels in the first column or just left of it.

    `whole` is the table of the whole sheet, if it is one.
    """
    rows, columns = area.rows(grid), area.columns(grid)
    cells = Table(grid, rows, columns, ("",) * len(columns))
    if not len(rows) or not cells.kinds().any():
        raise grid.error(f"the cells that {option} names are empty")
    if len(columns) <= area.right - area.left:
        raise grid.error(f"{option} reaches column {letters(area.right)}, which is empty")
    header = _header(cells, whole, options)
    if header is not None:
        cells = cells.take(rows > header)
    if not len(cells.rows):
        raise grid.error(f"{option} names only the header; include the rows of data")
    names = [" ".join(grid.text(header, j).split()) if header is not None else "" for j in columns]
    if whole and header is not None and header == whole.header:  # its names may come from two rows
        known = dict(zip(whole.columns.tolist(), whole.names, strict=True))
        names = [
            known.get(j, "") if options.header == "short" or not name else name
            for j, name in zip(columns, names, strict=True)
        ]
    used = [j for j, filled in enumerate(cells.kinds().max(axis=0)) if filled != BLANK or names[j]]
    table = Table(grid, cells.rows, columns[used], tuple(names[j] for j in used), header)
    unnamed_first = header is not None and not table.names[0] and any(table.names)
    label = 0 if len(used) > 1 and (unnamed_first or is_distinct_text(table, 0)) else None
    names = [name or letters(j) for name, j in zip(table.names, table.columns, strict=True)]
    table, first = replace(table, names=distinct(names)), 0 if label is None else 1
    if label is None and area.left > 0:
        wider = replace(table, columns=np.append(area.left - 1, table.columns), names=("", *table.names))
        if is_distinct_text(wider, 0):
            table, label, first = wider, 0, 1
    return Side(table, list(range(first, len(table.names))), label)


def _header(cells: Table, whole: Table | None, options: Options) -> int | None:
    grid, top = cells.grid, int(cells.rows[0])
    of_sheet = whole.header if whole else None
    if options.header is not None:
        return of_sheet

    def is_words(row: int) -> bool:
        kinds = grid.kinds[row, cells.columns]
        has_numbers_below = (cells.kinds()[1:] >= NUMBER).any() or row < top
        return bool(has_numbers_below and (kinds < NUMBER).all() and 2 * (kinds == TEXT).sum() >= len(kinds))

    named = [j for j, name in zip(whole.columns, whole.names, strict=True) if name] if whole else []
    if of_sheet is not None and of_sheet <= top and np.isin(cells.columns, named).any():
        between = range(of_sheet + 3, top + 1)  # past any units, words begin another table
        if not any(is_words(row) for row in between[-2:]):
            return of_sheet
    return next((row for row in (top, top - 1) if row >= 0 and is_words(row)), None)


def sampled(x: Side, y: Side, options: Options) -> tuple[Side, Side]:
    """Two ranges without their totals, and without rows that are empty in both."""
    if x.table.grid is y.table.grid and np.array_equal(x.table.rows, y.table.rows):
        filled = x.table.kinds(x.columns).any(axis=1) | y.table.kinds(y.columns).any(axis=1)
        both = replace(x.table, columns=np.append(x.table.columns, y.table.columns[y.columns]))
        both = without_summaries(both.take(filled), options)
        kept = np.isin(x.table.rows, both.rows)
        return x.take(kept, *both.notes), y.take(kept)
    return (
        replace(x, table=without_summaries(x.table, options)),
        replace(y, table=without_summaries(y.table, options)),
    )
