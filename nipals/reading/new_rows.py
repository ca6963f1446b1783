"""Rows to predict from, read with the predictors and the coding of a data set."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nipals.base.arguments import file_path
from nipals.base.arrays import Array, NamedArray
from nipals.base.stored import stored_tuple
from nipals.base.wording import count
from nipals.reading.categories import Variable, encode, with_na_as_level
from nipals.reading.columns import Finder, names_in
from nipals.reading.formats.grid import Grid, Table
from nipals.reading.formats.numerals import NUMBER, parse
from nipals.reading.formats.source import Source
from nipals.reading.missing import complete_rows, require_no_codes
from nipals.reading.options import Columns, Options
from nipals.reading.references import column_named, reference_classes, reference_values
from nipals.reading.rows import named_rows, names_of
from nipals.reading.saved import own_cells
from nipals.reading.sides import prepared
from nipals.reading.table.labels import counts_rows, label_column, row_labels
from nipals.reading.table.layout import find_table


@stored_tuple
class Form(NamedTuple):
    """What new rows must be like. It holds no row; the fields are as in `Dataset`."""

    names: tuple[str, ...] | None  # of the columns of X
    predictors: tuple[Variable, ...]
    id: str | None
    positional: bool
    columns: tuple[str, ...]
    ranges: Array  # the least and the greatest value in each column of X, as two rows
    responses: tuple[Variable, ...] = ()  # the columns that would hold reference values
    classes: Variable | None = None  # the same for a classifier
    missing_values: tuple[str, ...] = ()  # the marks that stood for missing values


class NewRows(NamedTuple):
    X: NamedArray
    source: str  # the file and sheet
    Y: Array  # the reference values, and NaN where there are none
    classes: tuple[str | None, ...] | None


def read_new_rows(data: Form, path: str | Path, options: Options, only: Columns | None = None) -> NewRows:
    """The rows of a file, or those that `only` names."""
    marks = data.missing_values if options.missing_values is None else options.missing_values
    options = replace(options, missing_values=marks, training=False, can_skip=False)
    table, beside = _tables(data, Source(file_path(path), options), options)
    finder, predictors = Finder(table), []
    for variable in data.predictors:  # a category may come as its indicators, as in a workbook of ours
        coded = not finder.has(variable.name) and all(map(finder.has, variable.column_names))
        predictors += [Variable(name) for name in variable.column_names] if coded else [variable]
    columns = [finder.one(variable.name, "the model's predictors") for variable in predictors]
    rows = _labels(data, table, columns)
    if only is not None:
        names = names_of(rows, len(table.rows))
        chosen = named_rows(table, names, only, "--rows")
        table, beside, rows = table.take(chosen), beside.take(chosen), [names[i] for i in chosen]
    pairs = list(zip(columns, predictors, strict=True))
    table = with_na_as_level(table, [j for j, v in pairs if "NA" in (v.levels or ())], options, ask=False)
    position = {name: k for k, name in enumerate(data.names or ())}
    plain = {j: position[v.name] for j, v in pairs if v.levels is None and v.name in position}
    require_no_codes(table, list(plain), options, data.ranges[:, list(plain.values())])
    kept, labels, notes = complete_rows([(table, columns)], rows, options)
    values, beside = encode(table.take(kept), columns, predictors, options), beside.take(kept)
    Y, unused = reference_values(beside, data.responses, options)
    X = NamedArray(values, data.names, labels, (*table.notes, *notes, *unused), table.grid.path)
    return NewRows(X, table.grid.name, Y, reference_classes(beside, data.classes))


def _labels(data: Form, table: Table, predictors: list[int]) -> list[str] | None:
    if data.id and (finder := Finder(table)).has(data.id):
        return row_labels(table, finder.label(data.id))
    references = [column_named(table, v.name) for v in (*data.responses, data.classes) if v is not None]
    return row_labels(table, label_column(table, [*predictors, *(j for j in references if j is not None)]))


def _tables(data: Form, source: Source, options: Options) -> tuple[Table, Table]:
    """The tables of the predictors and of any reference values. Only in our workbooks do they differ."""
    book = source.content
    if options.sheet is None and not isinstance(book, Grid) and (own := own_cells(book, options)):
        table, beside = own.x.table, own.y.table
    else:
        table, beside = _table(data, source, options), None
    if table.header is None or data.positional:
        table = _named_by_position(data, table)
    return table, beside or table


def _table(data: Form, source: Source, options: Options) -> Table:
    """A first row of numbers is the header if it has the model's wavelengths, and a sample if it has none."""
    names = [variable.name for variable in data.predictors]
    wanted = names_in(names, data.names)
    grid = prepared(source.grid(options.sheet, wanted), options)
    wavelengths = [value for kind, value in map(parse, names) if kind == NUMBER]
    if options.header is None and len(grid.kinds) and (grid.kinds[0] >= NUMBER).any() and not data.positional:
        if wavelengths and np.isin(wavelengths, grid.values[0]).all():
            options = replace(options, header=int(grid.numbers[0]))
        elif not wavelengths and not wanted & grid.words():
            options = replace(options, header="none")
    return find_table(grid, options, wanted)


def _named_by_position(data: Form, table: Table) -> Table:
    """The columns are the predictors, after any labels, or all those of the first table."""
    names, width = tuple(variable.name for variable in data.predictors), len(table.names)
    if width == len(names) + 1 and label_column(table, ()) == 0:
        names = ("", *names)
    elif width == len(data.columns) != len(names) and not (
        data.columns[0] in names and counts_rows(table, 0)
    ):
        names = data.columns
        table = table.noted("The new rows were taken to have the columns of the first table, in its order.")
    if width != len(names):
        raise table.grid.error(
            f"without a header in both files, the new rows need exactly the model's "
            f"{count(len(names), 'predictor')}, in order, not {count(width, 'column')}"
        )
    return replace(table, names=names)
