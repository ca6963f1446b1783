"""The data and the settings of a workbook that nipals wrote, found by their defined names."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from nipals.base.arrays import LeftOut, Mask, NamedArray
from nipals.base.errors import InputError
from nipals.base.wording import listing
from nipals.core.data import Data
from nipals.core.methods import METHODS
from nipals.core.settings import Settings
from nipals.reading.categories import level_texts
from nipals.reading.formats.grid import Table, where
from nipals.reading.formats.numerals import BLANK, NUMBER
from nipals.reading.formats.references import area_of
from nipals.reading.formats.spreadsheet import Book
from nipals.reading.options import SCALES, Options
from nipals.reading.pairing import Side
from nipals.reading.saved_table import (
    FOLD,
    GROUP,
    USE,
    format_1,
    format_2,
    label_columns,
    locate,
    setting,
    use_column,
)
from nipals.reading.table.labels import row_labels
from nipals.reading.table.ranges import sampled
from nipals.reading.values import numbers_of

FORMAT = 2  # of the names that are read back; docs/reference/workbook-format.md lists them
UP_TO = "up to "  # before a number of components, which the data need not reach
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
    beside: dict[str, Side] = field(default_factory=dict)  # the columns Group and Fold, if the book has them
    rule: str | None = None  # of a classifier


@dataclass(frozen=True)
class Unused:
    """The rows whose Use is 0, with their `places` as in `LeftOut`, and how many rows were empty."""

    sides: tuple[Side, Side]
    places: tuple[int, ...]
    spare_rows: int
    beside: dict[str, Side]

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
        beside = {heading: tuple(level_texts(side.table, 0)) for heading, side in self.beside.items()}
        groups, folds = beside.get(GROUP, ()), beside.get(FOLD, ())
        return LeftOut(self.places, tuple(labels), values, self.spare_rows, groups, folds)


def fingerprint(data: Data) -> str:
    """The start of a SHA-256 of the names and the numbers, as in docs/reference/workbook-format.md."""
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
    x, y = format_2(book) if setting(book, "nipals_format") == "2" else format_1(book)
    grid, area = locate(book, "data_table" if "data_table" in book.defined else "data_X")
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
    idle = x.take(left_out), y.take(left_out)
    unused = Unused(idle, places, int(is_spare.sum()), label_columns(book, idle[0].table))
    x, y = x.take(used, *_earlier_notes(book), *notes), y.take(used)
    settings, count = _settings(book)
    spare = unused if places or unused.spare_rows else None
    chosen_by, rule = _chosen_by(book, count), setting(book, "setting_rule")
    return Own(x, y, settings, count, chosen_by, spare, label_columns(book, x.table), rule)


def _chosen_by(book: Book, count: int | None) -> str | None:
    """A person who chose fewer components than the book has sheets for has given the number."""
    is_fewer = count is not None and f"used_{count + 1}" in book.defined
    if (setting(book, "setting_components") or "").startswith(UP_TO):
        return "template"
    return "given" if is_fewer else setting(book, "setting_chosen_by")


def _use(book: Book, table: Table, filled: Mask) -> tuple[Mask, Mask]:
    """Which rows have Use 1, and which `filled` ones have 0. Rows that were added have neither."""
    if (j := use_column(book, table.grid, table.header)) is None:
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


def _require_same_order(x: Side, y: Side) -> None:
    """Sorting one block alone would pair each sample with another's responses."""
    ours, theirs = (row_labels(side.table, side.label) or [] for side in (x, y))
    if ours != theirs and sorted(ours) == sorted(theirs):
        i = next(i for i, label in enumerate(ours) if label != theirs[i])
        raise y.table.grid.error(
            f"{y.table.row(i)} of data_Y is {theirs[i]!r} where data_X has {ours[i]!r}; sort both alike"
        )
