"""The one reader of users' tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from nipals.base.arguments import file_path
from nipals.base.arrays import NamedArray
from nipals.base.errors import InputError
from nipals.base.stored import Stored
from nipals.base.wording import count, runs
from nipals.core.settings import Settings
from nipals.reading.categories import (
    Variable,
    coding_notes,
    encode,
    level_texts,
    levels_of,
    variables_of,
    with_na_as_level,
)
from nipals.reading.columns import Finder
from nipals.reading.formats.grid import Grid
from nipals.reading.formats.numerals import fold
from nipals.reading.formats.source import Source
from nipals.reading.formats.spreadsheet import Book
from nipals.reading.missing import complete_rows, marks_of, require_no_codes
from nipals.reading.new_rows import Form, read_new_rows
from nipals.reading.options import Columns, Marks, Options, either, items_of, keywords_in_messages
from nipals.reading.pairing import Side
from nipals.reading.rows import named_rows, names_of
from nipals.reading.saved import Own, own_cells
from nipals.reading.saved_categories import with_categories
from nipals.reading.saved_table import FOLD, GROUP
from nipals.reading.sides import Sides, from_own, sides_in
from nipals.reading.table.labels import row_labels
from nipals.reading.table.layout import distinct

_BOOK = "the book's "  # sets its own columns apart from those that were asked for by name


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Stored):
    """X and Y as read. It unpacks as `X, Y`."""

    X: NamedArray
    Y: NamedArray
    labels: tuple[str, ...] | None = None  # the column set aside by `labels=`, one text for each row
    settings: Settings = field(default_factory=Settings)  # a workbook of ours brings its own
    n_components: int | None = None
    predictors: tuple[Variable, ...] = ()  # the columns that X was made from
    id: str | None = None  # the name of the column of row labels
    positional: bool = False  # the file had no header
    columns: tuple[str, ...] = ()  # all those of the table that X came from
    places: tuple[str, ...] = ()  # the file and sheet of X, and of Y if that is another
    responses: tuple[Variable, ...] = ()  # the columns that Y was made from
    missing_values: tuple[str, ...] = ()  # the marks that were named as missing values
    chosen_by: str | None = None  # who chose a workbook's `n_components`, if it says
    folds: tuple[str, ...] | None = None  # a workbook's column Fold, with "" in its empty cells
    groups: tuple[str, ...] | None = None  # likewise its column Group, or else that of `Options.group`
    rule: str | None = None  # that of a classifier's workbook

    def __iter__(self) -> Iterator[NamedArray]:
        return iter((self.X, self.Y))

    def __repr__(self) -> str:
        x, y = (runs(table.column_names or ()) for table in self)
        return f"<Dataset: {count(len(self.X), 'row')}; X: {x}; Y: {y}>"

    @property
    def notes(self) -> tuple[str, ...]:
        return self.X.notes

    @property
    def form(self) -> Form:
        ranges = np.array([np.fmin.reduce(self.X), np.fmax.reduce(self.X)])
        place = self.id, self.positional, self.columns
        marks = tuple(mark for mark in self.missing_values if mark != "none")
        return Form(self.X.column_names, self.predictors, *place, ranges, self.responses, None, marks)

    def read_new_rows(self, path: str | Path, *, sheet: str | int | None = None, **form: Any) -> NamedArray:
        """Rows to predict from, with the predictors and the coding of X. Other columns are ignored.

        `form` takes the keywords of `read_table` that describe a file, from `encoding` on, and those of
        missing cells.
        """
        with keywords_in_messages():
            return read_new_rows(self.form._replace(responses=()), path, Options(sheet=sheet, **form)).X


def read_table(
    path: str | Path,
    y: Columns | None = None,
    x: Columns | None = None,
    *,
    id: str | int | None = None,
    labels: str | None = None,
    categories: Columns | None = None,
    classes: bool = False,
    exclude: Columns | None = None,
    missing: str = "refuse",
    missing_values: Marks | None = None,
    sheet: str | int | None = None,
    y_file: str | Path | None = None,
    y_sheet: str | int | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: int | str | None = None,
    first_row: int | None = None,
    transpose: bool = False,
    summary_rows: str | None = None,
) -> Dataset:
    """Read X and Y from a text table or a spreadsheet: `X, Y = read_table("wines.csv", y="Hedonic")`.

    `y`, `x` and `categories` take names, positions from 1 and first:last, as a list or joined by commas;
    `y` and `x` also take cells such as "B4:E8". By default X is every other column but the row labels (`id`)
    and `labels`, a column of groups or folds that comes back as text. `exclude` names rows to leave out.
    Each keyword is the command's option of that name. What cannot be read in one way only raises
    `InputError`.

    With `classes=True`, `y` is one column of classes, and Y is ready for `classify`.
    """
    keywords = {name: value for name, value in locals().items() if name != "path"}
    with keywords_in_messages():
        return read_dataset(path, Options(**keywords))


def read_dataset(path: str | Path, options: Options) -> Dataset:
    """`read_table` for the commands, whose messages name options."""
    source = Source(file_path(path), options)
    book = source.content
    by_cells = any(isinstance(spec, str) and {"!", "$"} & set(spec) for spec in (options.x, options.y))
    by_place = by_cells or any(
        place is not None for place in (options.sheet, options.y_file, options.y_sheet)
    )
    if not by_place and not isinstance(book, Grid) and (own := own_cells(book, options)):
        return _of_own_book(own, book, options)
    sides = sides_in(source, options)
    if not isinstance(book, Grid) and len(book.sheets) > 1:
        sheets = dict.fromkeys(repr(side.table.grid.sheet) for side in sides[:2] if side.table.grid.sheet)
        sides = sides._replace(y=sides.y.take(slice(None), f"Read from sheet {' and '.join(sheets)}."))
    return _dataset(sides, options)


def _of_own_book(own: Own, book: Book, options: Options) -> Dataset:
    """The data with the settings and the unused rows that a workbook of ours brings along."""
    if not own.y.columns and options.y is None:  # a book of principal components
        options = replace(options, responses=False)
    if own.settings.skips_blanks and options.missing == "refuse":
        options = replace(options, missing="skip")
    as_in_its_formulas = replace(options, missing_values=[*items_of(options.missing_values), "none"])
    data = _dataset(_own_sides(own, options), as_in_its_formulas)
    predictors = with_categories(data.predictors, book, data.notes)
    data.X.levels = levels_of(predictors)
    if own.unused:
        data.X.left_out, data.Y.left_out = map(own.unused.of, data)
    data = replace(data, predictors=predictors, settings=own.settings, rule=own.rule)
    return replace(data, n_components=own.n_components, chosen_by=own.chosen_by)


def _own_sides(own: Own, options: Options) -> Sides:
    """The columns Group and Fold come along, and may be asked for by those names."""
    columns = {fold(heading): side for heading, side in own.beside.items()}
    asked = {name: columns[fold(name)] for name in options.aside if fold(name) in columns}
    labels, group = (None if name in asked else name for name in (options.labels, options.group))
    sides = from_own(own.x, own.y, replace(options, labels=labels, group=group))
    if not np.array_equal(sides.x.table.rows, own.x.table.rows):
        return from_own(own.x, own.y, options)
    along = {_BOOK + heading: side for heading, side in own.beside.items()}
    return sides._replace(aside=sides.aside | asked | along)


def _dataset(sides: Sides, options: Options) -> Dataset:
    x, y, aside = sides
    if not x.columns or (options.responses and not y.columns):
        raise x.table.grid.error(f"no column is left for the {'responses' if x.columns else 'predictors'}")
    labels = row_labels(x.table, x.label) or row_labels(y.table, y.label)
    if options.exclude is not None:  # first, so that no fault in such a row matters
        (x, y, aside), labels = _without_excluded(sides, names_of(labels, len(x.table.rows)), options.exclude)
    x_categories, y_categories = _categories(x, y, options)
    x = _checked(x, x_categories, options, "--x" if options.x is None else None)
    y = _checked(y, y_categories, options, "--y" if options.y is None else None)
    aside = aside | {name: _as_labels(aside[name], options) for name in options.aside}
    used = [(side.table, side.columns) for side in (x, y, *(aside[name] for name in options.aside))]
    kept, rows, dropped = complete_rows(used, labels, options)
    x, y = x.take(kept), y.take(kept)
    texts: dict[str | None, tuple[str, ...]] = {
        name: tuple(level_texts(side.table.take(kept), side.columns[0])) for name, side in aside.items()
    }
    predictors = variables_of(x.table, x.columns, x_categories, "--x", options)
    responses = variables_of(y.table, y.columns, y_categories, "--y", options)
    codings = coding_notes(predictors if options.classes else predictors + responses)
    notes = list(dict.fromkeys([*x.table.notes, *y.table.notes, *dropped, *codings]))
    return Dataset(
        _array(x, predictors, rows, notes, options),
        _array(y, responses, rows, notes, options),
        labels=texts.get(options.labels),
        predictors=tuple(predictors),
        id=None if x.label is None else x.table.names[x.label] or None,
        positional=x.table.header is None,
        columns=x.table.names,
        places=tuple(dict.fromkeys(side.table.grid.name for side in (x, y))),
        responses=tuple(v for v in responses if v.column_names),
        missing_values=tuple(marks_of(options, x.table.grid)),
        folds=texts.get(_BOOK + FOLD),
        groups=texts.get(options.group or _BOOK + GROUP),
    )


def _as_labels(side: Side, options: Options) -> Side:
    named = Finder(side.table).among(options.categories) & {*side.columns}
    return replace(side, table=with_na_as_level(side.table, named, options))


def _without_excluded(sides: Sides, names: list[str], spec: Columns) -> tuple[Sides, list[str]]:
    x, y, aside = sides
    gone = named_rows(x.table, names, spec, "--exclude")
    left = np.delete(np.arange(len(names)), gone)
    if not len(left):
        raise InputError("--exclude leaves no row")
    note = f"Left out {count(len(gone), 'row')} on request: {', '.join(names[i] for i in gone)}."
    aside = {name: side.take(left) for name, side in aside.items()}
    return Sides(x.take(left, note), y.take(left), aside), [names[i] for i in left]


def _checked(side: Side, categories: set[int], options: Options, by_default: str | None) -> Side:
    """Ask about codes and nameless columns. `by_default` is the side's option, if it was not given."""
    table = with_na_as_level(side.table, categories.intersection(side.columns), options)
    if by_default and (nameless := [j for j in side.columns if not table.names[j]]):
        advice = either("name it", table.leaving_out(nameless, side.columns, by_default))
        raise table.grid.error(f"{table.column(nameless[0])} has numbers but no name; {advice}")
    require_no_codes(table, [j for j in side.columns if j not in categories], options)
    return replace(side, table=table)


def _categories(x: Side, y: Side, options: Options) -> tuple[set[int], set[int]]:
    """The columns of each side that --categories names. Positions count in the table of X."""
    ours, theirs = Finder(x.table), Finder(y.table)
    items = ours.items(options.categories)
    of_y = [item for item in items if theirs.has(item) and not ours.has(item)]
    of_x = {j for item in items if item not in of_y for j in ours.select([item], "--categories")}
    return of_x, of_x if x.table.names == y.table.names else theirs.among(of_y)


def _array(
    side: Side, variables: list[Variable], rows: Sequence[str] | None, notes: list[str], options: Options
) -> NamedArray:
    names = distinct([name for variable in variables for name in variable.column_names])
    if variables and not names:
        raise side.table.grid.error(f"{runs([v.name for v in variables])}: the same text in every row")
    values = encode(side.table, side.columns, variables, options)
    return NamedArray(values, names, rows, notes, side.table.grid.path, levels_of(variables))
