"""Where the table of a workbook that nipals wrote is now, in each format, with what was added to it."""

from dataclasses import replace

import numpy as np

from nipals.base.arrays import Indices
from nipals.base.errors import InputError
from nipals.reading.formats.grid import Grid, Table
from nipals.reading.formats.numerals import BLANK, NUMBER, UNSAVED
from nipals.reading.formats.references import Area, area_of
from nipals.reading.formats.spreadsheet import Book
from nipals.reading.pairing import Side
from nipals.reading.table.layout import distinct

USE, FOLD, GROUP, CLASS = "Use", "Fold", "Group", "Class"
_LABEL_COLUMNS = {GROUP: "data_groups", FOLD: "data_folds"}


def label_columns(book: Book, table: Table) -> dict[str, Side]:
    """Those of Group and Fold that the book has."""
    columns = {heading: _column(book, table, name, heading) for heading, name in _LABEL_COLUMNS.items()}
    return {heading: side for heading, side in columns.items() if side}


def _column(book: Book, table: Table, name: str, heading: str) -> Side | None:
    """A named column of labels, in the rows of `table`."""
    area = area_of(book.defined.get(name, ""))
    if area is None or area.left >= table.grid.kinds.shape[1]:
        return None
    return Side(replace(table, columns=np.array([area.left]), names=(heading,)), [0], None)


def use_column(book: Book, grid: Grid, header: int | None) -> int | None:
    """Where the column Use is, unless another column was typed or pasted over it."""
    area = area_of(book.defined.get("data_use", ""))
    if area is None or header is None or area.left >= grid.kinds.shape[1]:
        return None
    return area.left if grid.text(header, area.left) in (USE, "") else None


def locate(book: Book, name: str) -> tuple[Grid, Area]:
    area = area_of(book.defined[name.lower()])
    if area is None or area.sheet not in book.sheets:
        raise InputError(
            f"{book.name}: the name {name} no longer points at cells ({book.defined[name.lower()]}); "
            "restore it, or choose the data with --sheet, --x and --y"
        )
    return book.grid(str(area.sheet)), area


def setting(book: Book, name: str) -> str | None:
    """The text of a named cell, or None if there is no such name or the cell is empty."""
    if name not in book.defined:
        return None
    grid, area = locate(book, name)
    rows, columns = area.rows(grid), area.columns(grid)
    if not len(rows) or not len(columns):
        return None
    if grid.kinds[rows[0], columns[0]] == UNSAVED:
        raise grid.error(f"{name} is a formula with no stored value; save the file in a spreadsheet program")
    return grid.text(rows[0], columns[0]) or None


def _filled(book: Book, name: str) -> tuple[Grid, Area]:
    grid, area = locate(book, name)
    if not len(area.rows(grid)) or len(area.columns(grid)) <= area.right - area.left:
        raise grid.error(f"{name} ({book.defined[name.lower()]}) is empty, or has an empty column")
    return grid, area


def format_2(book: Book) -> tuple[Side, Side]:
    """Where `data_X` or `data_Y` are formulas, the cells that were typed are read in their place."""
    if "data_table" in book.defined:
        return _parted(book, _one_table(book, "table", has_y=False)[0])
    if "setting_rule" in book.defined:
        x = _one_table(book, "X", has_y="class_labels" not in book.defined)[0]
        return x, _column(book, x.table, "data_groups", CLASS) or replace(x, columns=[])
    return _one_table(book, "X", "data_y" in book.defined)


def _parted(book: Book, whole: Side) -> tuple[Side, Side]:
    """A template's table, of which the last columns are the responses."""
    responses = setting(book, "setting_responses") or ""
    if not whole.columns:
        return whole, whole
    if not (responses.isdecimal() and len(responses) < 6):
        raise InputError(f"{book.name}: on the sheet Data, choose how many of the last columns are responses")
    table, last_x = whole.table, whole.table.columns[-1] - int(responses)
    sides = []
    for chosen in (table.columns[1:] <= last_x, table.columns[1:] > last_x):
        kept = np.flatnonzero([True, *chosen])
        part = replace(table, columns=table.columns[kept], names=tuple(table.names[j] for j in kept))
        sides.append(Side(part, list(range(1, len(kept))), whole.label))
    return sides[0], sides[1]


def _one_table(book: Book, symbol: str, has_y: bool) -> tuple[Side, Side]:
    """Row labels, `data_` with the symbol, and any Y. It includes rows and columns that were added."""
    grid, x = _filled(book, f"data_{symbol}")
    other, y = _filled(book, "data_Y") if has_y else (grid, x._replace(left=x.right + 1))
    if other is not grid or (x.top, x.bottom) != (y.top, y.bottom) or y.left <= x.right:
        raise grid.error("data_X and data_Y are no longer side by side in the same rows; undo the move")
    label = locate(book, "names_rows")[1].left if "names_rows" in book.defined else x.left - 1
    top = locate(book, f"names_{symbol}")[1].top if f"names_{symbol.lower()}" in book.defined else x.top - 1
    headers = np.flatnonzero(grid.numbers == top)
    if not len(headers) or not 0 <= label < x.left or top >= x.top:
        raise grid.error("the names are no longer above the data and to their left; undo the move")
    header, beside = (
        int(headers[0]),
        (area_of(book.defined.get(name, "")) for name in _LABEL_COLUMNS.values()),
    )
    others = [j for j in (*(a.left for a in beside if a), use_column(book, grid, header)) if j is not None]
    last = max([y.right, *others])
    while last + 1 < grid.kinds.shape[1] and grid.kinds[header, last + 1] != BLANK:
        last += 1
    span = x._replace(top=top + 1, right=last)
    rows, _ = _with_additions(grid, span)
    has_numbers = np.asarray((grid.kinds[rows] >= NUMBER).any(axis=0))
    sides, border = [], y.left if has_y else last + 1
    for letter, area, first, stop in (("x", x, label + 1, border), ("y", y, border, last + 1)):
        named = [
            j for j in range(first, stop) if area.left <= j <= area.right and grid.kinds[header, j] != BLANK
        ]
        added = [j for j in range(first, stop) if has_numbers[j] and j not in others]
        columns = sorted({*named, *added})
        names = [grid.text(header, j) or f"{letter}{number}" for number, j in enumerate(columns, 1)]
        table = Table(grid, rows, np.array([label, *columns]), distinct(["", *names]), header)
        sides.append(
            Side(table, list(range(1, len(columns) + 1)), 0 if grid.kinds[rows, label].any() else None)
        )
    return sides[0], sides[1]


def format_1(book: Book) -> tuple[Side, Side]:
    """Format 1: X and Y each have their own row labels."""
    x, y = _block(book, "data_X", "x"), _block(book, "data_Y", "y")
    if x.table.grid is y.table.grid and x.table.rows[0] == y.table.rows[0]:  # side by side
        rows = max(x.table.rows, y.table.rows, key=len)
        x = replace(x, columns=[j for j in x.columns if x.table.columns[j] not in y.table.columns])
        x, y = (replace(side, table=replace(side.table, rows=rows)) for side in (x, y))
    return x, y


def _block(book: Book, name: str, symbol: str) -> Side:
    grid, area = _filled(book, name)
    rows, columns = _with_additions(grid, area)
    above = area._replace(top=area.top - 1, bottom=area.top - 1).rows(grid)
    names = [grid.text(above[0], j) if len(above) else "" for j in columns]
    names = [text or f"{symbol}{j}" for j, text in enumerate(names, 1)]
    labelled = area.left > 0 and bool(grid.kinds[rows, area.left - 1].any())
    if labelled:
        columns, names = np.append(area.left - 1, columns), ["", *names]
    table = Table(grid, rows, columns, distinct(names), int(above[0]) if len(above) else None)
    return Side(table, list(range(labelled, len(columns))), 0 if labelled else None)


def _with_additions(grid: Grid, area: Area) -> tuple[Indices, Indices]:
    """A spreadsheet does not stretch a name over rows typed below it, or columns typed to its right."""
    rows, columns = area.rows(grid), area.columns(grid)
    last, right = rows[-1], columns[-1]
    typed = (grid.kinds[last + 1 :, columns] >= NUMBER).any(axis=1)  # also those below the sheet's notes
    rows = np.append(rows, last + 1 + np.flatnonzero(typed))
    while rows[0] and right + 1 < grid.kinds.shape[1] and grid.kinds[rows[0] - 1, right + 1] != BLANK:
        above = int(rows[0]) - 1
        is_next_block = grid.text(above, int(right) + 1) == grid.text(above, max(int(columns[0]) - 1, 0))
        if is_next_block or not (grid.kinds[rows, right + 1] >= NUMBER).any():
            break
        right += 1
    return rows, np.arange(columns[0], right + 1)
