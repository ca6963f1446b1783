"""The one reader of users' tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nipals.base.arguments import file_path, optional_text
from nipals.base.arrays import Indices, NamedArray
from nipals.base.wording import count, listing
from nipals.core.settings import Settings
from nipals.reading.categories import (
    Variable,
    coding_notes,
    encode,
    leave_out_missing,
    level_texts,
    noted_variables,
    variables_of,
)
from nipals.reading.columns import Finder, names_in
from nipals.reading.formats.grid import Table
from nipals.reading.formats.source import Source
from nipals.reading.options import Columns, Options
from nipals.reading.pairing import Side
from nipals.reading.sides import Choice, Sides, categories_of, from_one_source, from_own, from_two_sources
from nipals.reading.table.labels import label_column, row_labels
from nipals.reading.table.layout import distinct, find_table


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """X and Y as read. It unpacks as `X, Y`."""

    X: NamedArray
    Y: NamedArray
    labels: tuple[str, ...] | None = None  # the column set aside by `labels=`, one text for each row
    settings: Settings = field(default_factory=Settings)  # a workbook of ours brings its own
    n_components: int | None = None
    predictors: tuple[Variable, ...] = ()  # the columns that X was made from
    id: str | None = None  # the name of the column of row labels
    positional: bool = False  # the file had no header

    def __iter__(self) -> Iterator[NamedArray]:
        return iter((self.X, self.Y))

    def __repr__(self) -> str:
        x, y = (listing(table.column_names or ()) for table in self)
        return f"<Dataset: {count(len(self.X), 'row')}; X: {x}; Y: {y}>"

    @property
    def notes(self) -> tuple[str, ...]:
        return self.X.notes

    def read_new_rows(self, path: str | Path, *, sheet: str | int | None = None, **form: Any) -> NamedArray:
        """Rows to predict from, with the predictors and the coding of X. Other columns are ignored.

        `form` takes `encoding`, `delimiter`, `decimal`, `header`, `summary_rows` and `missing`.
        """
        options, names = Options(**form), [variable.name for variable in self.predictors]
        source = Source(path, options)
        own = source.own() if sheet is None else None
        wanted = names_in(names, self.X.column_names)
        table = own.x.table if own else find_table(source.grid(sheet, wanted), options, wanted)
        finder = Finder(table)
        predictors = self._predictors_in(table, finder)
        columns = self._columns_in(table, finder, [variable.name for variable in predictors])
        named = self.id is not None and finder.has(self.id) and table.header is not None
        label = finder.one(str(self.id), "--id") if named else label_column(table, columns)
        labels = row_labels(table, label)
        kept, notes = leave_out_missing([(table, columns)], labels, options.missing)
        values = encode(table.take(kept), columns, predictors)
        rows = _kept_labels(labels, kept, len(table.rows))
        return NamedArray(values, self.X.column_names, rows, (*table.notes, *notes), source.path)

    def _predictors_in(self, table: Table, finder: Finder) -> list[Variable]:
        """A category may come as its text or, as in a workbook of ours, as its indicators."""
        if table.header is None or self.positional:
            return list(self.predictors)
        predictors: list[Variable] = []
        for variable in self.predictors:
            coded = not finder.has(variable.name) and all(map(finder.has, variable.column_names))
            predictors += map(Variable, variable.column_names) if coded else [variable]
        return predictors

    def _columns_in(self, table: Table, finder: Finder, names: list[str]) -> list[int]:
        """By name where both files have a header, and else by position."""
        if table.header is not None and not self.positional:
            return [finder.one(name, "the model's predictors") for name in names]
        first = 0 if len(table.names) == len(names) or label_column(table, ()) is None else 1
        if len(table.names) - first != len(names):
            raise table.grid.error(
                f"without a header in both files, the new rows need exactly the model's "
                f"{count(len(names), 'predictor')}, in order, not {count(len(table.names) - first, 'column')}"
            )
        return list(range(first, len(table.names)))


def read_table(
    path: str | Path,
    y: Columns | None = None,
    x: Columns | None = None,
    *,
    id: str | int | None = None,
    labels: str | None = None,
    categories: Columns | None = None,
    missing: str = "refuse",
    sheet: str | int | None = None,
    y_file: str | Path | None = None,
    y_sheet: str | int | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: int | str | None = None,
    summary_rows: str | None = None,
) -> Dataset:
    """Read X and Y from a text table or an .xlsx file: `X, Y = read_table("wines.csv", y="Hedonic")`.

    `y`, `x` and `categories` take names, positions from 1 and first:last, as a list or joined by commas;
    `y` and `x` also take cells such as "B4:E8". By default X is every other column but the row labels (`id`)
    and `labels`, a column of groups or folds that comes back as text. Each keyword is the command's option
    of that name. What cannot be read in one way only raises `InputError`.
    """
    for name, value in {"id": id, "labels": labels, "sheet": sheet, "y_sheet": y_sheet}.items():
        optional_text(value, name, or_number=name != "labels")
    options = Options(encoding, delimiter, decimal, header, summary_rows, missing)
    choice, source = Choice(y, x, id, labels, categories), Source(file_path(path), options)
    if y_file is not None or y_sheet is not None:
        other = source if y_file is None else Source(file_path(y_file, "y_file"), options)
        return _dataset(from_two_sources((source, sheet), (other, y_sheet), choice, options), choice, options)
    by_cells = sheet is not None or any(isinstance(spec, str) and {"!", "$"} & set(spec) for spec in (x, y))
    if not by_cells and (own := source.own()):
        data = _dataset(from_own(own.x, own.y, source, choice, options), choice, options)
        if all(variable.levels is None for variable in data.predictors):
            data = replace(data, predictors=tuple(noted_variables(data.notes, data.X.column_names or ())))
        return replace(data, settings=own.settings, n_components=own.n_components)
    return _dataset(from_one_source(source, sheet, choice, options), choice, options)


def _dataset(sides: Sides, choice: Choice, options: Options) -> Dataset:
    x, y, groups = sides
    labels = row_labels(x.table, x.label) or row_labels(y.table, y.label)
    used = [(side.table, side.columns) for side in sides if side is not None]
    kept, dropped = leave_out_missing(used, labels, options.missing)
    rows = _kept_labels(labels, kept, len(x.table.rows))
    x_categories, y_categories = categories_of(sides, choice)
    x, y = x.take(kept), y.take(kept)
    predictors = variables_of(x.table, x.columns, x_categories, "--x")
    responses = variables_of(y.table, y.columns, y_categories, "--y")
    for variable, j in zip(responses, y.columns, strict=True):
        if variable.levels is not None and len(variable.levels) != 2:
            raise y.table.grid.error(
                f"the response {y.table.column(j)} has the levels {listing(variable.levels)}; "
                "a response must be numbers, or text with two levels"
            )
    notes = dict.fromkeys(
        [*x.table.notes, *y.table.notes, *dropped, *coding_notes([*predictors, *responses])]
    )
    X, Y = (_array(side, variables, rows, [*notes]) for side, variables in ((x, predictors), (y, responses)))
    return Dataset(
        X,
        Y,
        labels=None if groups is None else tuple(level_texts(groups.table.take(kept), groups.columns[0])),
        predictors=tuple(predictors),
        id=None if x.label is None else x.table.names[x.label] or None,
        positional=x.table.header is None,
    )


def _array(side: Side, variables: list[Variable], rows: list[str] | None, notes: Sequence[str]) -> NamedArray:
    names = distinct([name for variable in variables for name in variable.column_names])
    if not names:
        raise side.table.grid.error(f"{listing([v.name for v in variables])}: the same text in every row")
    return NamedArray(encode(side.table, side.columns, variables), names, rows, notes, side.table.grid.path)


def _kept_labels(labels: list[str] | None, kept: Indices, total: int) -> list[str] | None:
    """Rows without labels keep their numbers when others are left out."""
    if len(kept) == total:
        return labels
    return [labels[i] if labels else str(i + 1) for i in kept.tolist()]
