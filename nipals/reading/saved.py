"""The data and the settings of a workbook that nipals wrote, found by their defined names."""

import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from nipals.base.arrays import Indices, LeftOut, Mask, NamedArray
from nipals.base.errors import InputError
from nipals.base.wording import listing
from nipals.core.data import Data
from nipals.core.methods import METHODS
from nipals.core.settings import Settings
from nipals.reading.formats.grid import Grid, Table, where
from nipals.reading.formats.numerals import BLANK, NUMBER, UNSAVED
from nipals.reading.formats.references import Area, area_of
from nipals.reading.formats.spreadsheet import Book
from nipals.reading.options import SCALES, Options
from nipals.reading.pairing import Side
from nipals.reading.table.labels import row_labels
from nipals.reading.table.layout import distinct
from nipals.reading.table.ranges import sampled
from nipals.reading.values import numbers_of

FORMAT = 2  # of the names by which a workbook is read back; docs/guide/workbook.md lists them
USE, FOLD, CLASS = "Use", "Fold", "Class"
UP_TO = "up to "  # before a number of components, which the data need not reach
_LABEL_COLUMNS = ("data_groups", "data_folds")
_NOT_USED = " (Use is 0)."
_EARLIER = "From the workbook: "  # its data may have been edited since a note was written


@dataclass(frozen=True)
class Saved:
    X: NamedArray
    Y: NamedArray
    settings: Settings
    n_components: int | None


@dataclass(frozen=True)
class Own:
    """The blocks data_X and data_Y, their cells not yet checked."""

    x: Side
    y: Side
    settings: Settings
    n_components: int | None
    chosen_by: str | None = None  # as in `Model`, or "template"; None if the book does not say
    unused: Unused | None = None
    folds: Side | None = None  # the column Fold of a cross-validation


@dataclass(frozen=True)
class Unused:
    """The rows whose Use is 0, with their `places` as in `LeftOut`, and how many rows were empty."""

    sides: tuple[Side, Side]
    places: tuple[int, ...]
    spare_rows: int

    def of(self, table: NamedArray) -> LeftOut | None:
        """These rows in the columns of `table`. None if it has other columns."""
        columns = {side.table.names[j]: (side.table, j) for side in self.sides for j in side.columns}
        names, x = table.column_names or (), self.sides[0]
        values = np.full((len(self.places), len(names)), np.nan)
        for k, name in enumerate(names if self.places else ()):
            if name not in columns:
                return None
            cells, j = columns[name]
            values[:, k] = np.where(cells.kinds([j]) >= NUMBER, cells.values([j]), np.nan)[:, 0]
        labels = x.table.texts(x.label) if x.label is not None else [""] * len(self.places)
        return LeftOut(self.places, tuple(labels), values, self.spare_rows)


def fingerprint(data: Data) -> str:
    """The start of a SHA-256 of the names and the numbers. docs/guide/workbook.md has the recipe."""
    digest = hashlib.sha256(json.dumps([data.row_names, data.x_names, data.y_names]).encode())
    for values in (data.X, data.Y):
        digest.update(np.ascontiguousarray(values + 0.0, dtype="<f8").data)  # adding 0 turns −0 into 0
    return f"sha256:{digest.hexdigest()[:32]}"


def read_saved(source: str | Path | Book) -> Saved | None:
    """What a workbook of ours holds now, or None for any other workbook."""
    book = source if isinstance(source, Book) else Book(source)
    if (own := own_cells(book, Options())) is None:
        return None
    rows, notes = row_labels(own.x.table, own.x.label), own.x.table.notes
    blanks = Options(missing="skip") if own.settings.skips_blanks else None
    X, Y = (
        NamedArray(
            numbers_of(table, columns, blanks), [table.names[j] for j in columns], rows, notes, book.path
        )
        for table, columns in ((side.table, side.columns) for side in (own.x, own.y))
    )
    return Saved(X, Y, own.settings, own.n_components)


def own_cells(book: Book, options: Options) -> Own | None:
    if not _is_ours(book):
        return None
    x, y = _format_2(book) if setting(book, "nipals_format") == "2" else _two_blocks(book)
    grid, area = _locate(book, "data_table" if "data_table" in book.defined else "data_X")
    if grid.numbers[x.table.rows[-1]] > area.bottom:  # rows typed below may be totals
        x, y = sampled(x, y, options)
    if len(x.table.rows) != len(y.table.rows):
        raise InputError(f"{book.name}: data_X has {len(x.table.rows)} rows, data_Y {len(y.table.rows)}")
    _require_same_order(x, y)
    filled = x.table.kinds(x.columns).any(axis=1) | y.table.kinds(y.columns).any(axis=1)
    lacks_y = "data_y" in book.defined and not y.columns
    if not filled.any() or not x.columns or lacks_y:
        raise InputError(f"{book.name}: data_{'Y' if x.columns and lacks_y else 'X'} is empty")
    use, left_out = _use(book, x.table, filled)
    is_spare = use & ~filled & ~x.table.kinds([0]).any(axis=1)
    cleared = [x.table.row(i) for i in where(~filled & ~is_spare)]
    notes = [f"Left out {listing(cleared)} (no numbers)."] if cleared else []
    if left_out.any():
        notes.append(f"Left out {listing([x.table.row(i) for i in where(left_out)])}{_NOT_USED}")
    used = filled & ~left_out
    if not used.any():
        raise InputError(f"{book.name}: every row has Use 0")
    places = tuple(np.cumsum(used)[left_out].tolist())
    unused = Unused((x.take(left_out), y.take(left_out)), places, int(is_spare.sum()))
    x, y = x.take(used, *_earlier_notes(book), *notes), y.take(used)
    settings, count = _settings(book)
    spare = unused if places or unused.spare_rows else None
    return Own(
        x, y, settings, count, _chosen_by(book, count), spare, _column(book, x.table, "data_folds", FOLD)
    )


def _column(book: Book, table: Table, name: str, heading: str) -> Side | None:
    """A named column of labels, in the rows of `table`."""
    area = area_of(book.defined.get(name, ""))
    if area is None or area.left >= table.grid.kinds.shape[1]:
        return None
    return Side(replace(table, columns=np.array([area.left]), names=(heading,)), [0], None)


def _chosen_by(book: Book, count: int | None) -> str | None:
    """A person who chose fewer components than the book has sheets for has given the number."""
    is_fewer = count is not None and f"used_{count + 1}" in book.defined
    if (setting(book, "setting_components") or "").startswith(UP_TO):
        return "template"
    return "given" if is_fewer else setting(book, "setting_chosen_by")


def _use_column(book: Book, grid: Grid, header: int | None) -> int | None:
    """Where the column Use is, unless another column was typed or pasted over it."""
    area = area_of(book.defined.get("data_use", ""))
    if area is None or header is None or area.left >= grid.kinds.shape[1]:
        return None
    return area.left if grid.text(header, area.left) in (USE, "") else None


def _use(book: Book, table: Table, filled: Mask) -> tuple[Mask, Mask]:
    """Which rows have Use 1, and which `filled` ones have 0. Rows that were added have neither."""
    if (j := _use_column(book, table.grid, table.header)) is None:
        return np.zeros_like(filled), np.zeros_like(filled)
    column = replace(table, columns=np.array([j]), names=(USE,))
    kinds, values = column.kinds()[:, 0], column.values()[:, 0]
    one, zero = ((kinds >= NUMBER) & (values == flag) for flag in (1, 0))
    if (other := filled & (kinds != BLANK) & ~one & ~zero).any():
        i = int(other.argmax())
        raise table.grid.error(f"{column.cell(i, 0)} is {column.text(i, 0)!r}; it must be 1 or 0")
    return one, zero & filled


def _earlier_notes(book: Book) -> list[str]:
    """What was noted when the data were first read. Their sheet may have been deleted."""
    area = area_of(book.defined.get("data_notes", ""))
    if area is None or area.sheet not in book.sheets:
        return []
    grid = book.grid(str(area.sheet))
    rows = [i for i in area.rows(grid) if (grid.kinds[i] < NUMBER).all()]  # the others were typed over
    texts = [grid.text(i, j) for i in rows for j in area.columns(grid)]
    return [_EARLIER + text.removeprefix(_EARLIER) for text in texts if text and not text.endswith(_NOT_USED)]


def _is_ours(book: Book) -> bool:
    version = setting(book, "nipals_format")
    if version is not None and not version.isdecimal():
        raise InputError(f"{book.name}: the cell named nipals_format should hold {FORMAT}, not {version!r}")
    if version is not None and int(version) > FORMAT:
        raise InputError(f"{book.name} has format {version}, from a newer nipals; upgrade nipals to read it")
    return "data_x" in book.defined and ("data_y" in book.defined or _has_no_y(book))


def _has_no_y(book: Book) -> bool:
    method = METHODS.get(setting(book, "setting_method") or "")
    return method is not None and not method.has_y


def _settings(book: Book) -> tuple[Settings, int | None]:
    choices: dict[str, dict[str, Any]] = {
        "method": {name: name for name in METHODS},
        "scale": SCALES,
        "ddof": {"0": 0, "1": 1},
        "missing": {"refuse": "refuse", "skip": "skip"},
    }
    found: dict[str, Any] = {"preprocess": (setting(book, "setting_preprocess") or "").split()}
    for name, values in choices.items():
        if (text := setting(book, f"setting_{name}")) is not None:
            if text.lower() not in values:
                raise InputError(f"{book.name}: setting_{name} is {text!r}, not one of {', '.join(values)}")
            found[name] = values[text.lower()]
    components = setting(book, "setting_components")
    components = components and components.removeprefix(UP_TO)
    if components is not None and not (components.isdecimal() and len(components) < 10):
        raise InputError(f"{book.name}: setting_components is {components!r}, not a whole number")
    return Settings(**found), None if components is None else int(components)


def _locate(book: Book, name: str) -> tuple[Grid, Area]:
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
    grid, area = _locate(book, name)
    rows, columns = area.rows(grid), area.columns(grid)
    if not len(rows) or not len(columns):
        return None
    if grid.kinds[rows[0], columns[0]] == UNSAVED:
        raise grid.error(f"{name} is a formula with no stored value; save the file in a spreadsheet program")
    return grid.text(rows[0], columns[0]) or None


def _filled(book: Book, name: str) -> tuple[Grid, Area]:
    grid, area = _locate(book, name)
    if not len(area.rows(grid)) or len(area.columns(grid)) <= area.right - area.left:
        raise grid.error(f"{name} ({book.defined[name.lower()]}) is empty, or has an empty column")
    return grid, area


def _format_2(book: Book) -> tuple[Side, Side]:
    """Where `data_X` or `data_Y` are formulas, the cells that were typed are read in their place."""
    if "data_table" in book.defined:
        return _parted(book, _one_table(book, "table", has_y=False)[0])
    if "class_labels" in book.defined:
        x = _one_table(book, "X", has_y=False)[0]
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
    label = _locate(book, "names_rows")[1].left if "names_rows" in book.defined else x.left - 1
    top = _locate(book, f"names_{symbol}")[1].top if f"names_{symbol.lower()}" in book.defined else x.top - 1
    headers = np.flatnonzero(grid.numbers == top)
    if not len(headers) or not 0 <= label < x.left or top >= x.top:
        raise grid.error("the names are no longer above the data and to their left; undo the move")
    header, beside = int(headers[0]), (area_of(book.defined.get(name, "")) for name in _LABEL_COLUMNS)
    others = [j for j in (*(a.left for a in beside if a), _use_column(book, grid, header)) if j is not None]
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


def _two_blocks(book: Book) -> tuple[Side, Side]:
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


def _require_same_order(x: Side, y: Side) -> None:
    """Sorting one block alone would pair each sample with another's responses."""
    ours, theirs = (row_labels(side.table, side.label) or [] for side in (x, y))
    if ours != theirs and sorted(ours) == sorted(theirs):
        i = next(i for i, label in enumerate(ours) if label != theirs[i])
        raise y.table.grid.error(
            f"{y.table.row(i)} of data_Y is {theirs[i]!r} where data_X has {ours[i]!r}; sort both alike"
        )
