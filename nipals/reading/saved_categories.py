"""The categories behind the indicator columns of a workbook that nipals wrote."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from nipals.reading.categories import Variable, coding_notes
from nipals.reading.formats.references import area_of
from nipals.reading.formats.spreadsheet import Book

_NOTE = re.compile(r"Coded (.+?) as \1.*? \(1 or 0\), with (['\"].*['\"]) as the baseline\.$")


def with_categories(predictors: Sequence[Variable], book: Book, notes: Sequence[str]) -> tuple[Variable, ...]:
    """The predictors, with each category in the place of its indicators if all are still there."""
    variables, names = list(predictors), [variable.name for variable in predictors]
    for category in _stored(book) if "data_categories" in book.defined else _noted(notes, names):
        indicators = [Variable(name) for name in category.column_names]
        if indicators and indicators[0] in variables:
            first = variables.index(indicators[0])
            if variables[first : first + len(indicators)] == indicators:
                variables[first : first + len(indicators)] = [category]
    return tuple(variables)


def _stored(book: Book) -> Iterator[Variable]:
    """One row for each level, the baseline first. Their sheet may have been deleted."""
    area = area_of(book.defined["data_categories"])
    if area and area.sheet in book.sheets:
        grid = book.grid(str(area.sheet))
        for name, rows in groupby(area.rows(grid), key=lambda i: grid.text(i, area.left)):
            yield Variable(name, tuple(grid.text(i, area.right) for i in rows))


def _noted(notes: Sequence[str], names: list[str]) -> Iterator[Variable]:
    """Format 1 has only a note. The columns count as indicators where they give that very note."""
    for match in filter(None, map(_NOTE.search, notes)):
        with suppress(SyntaxError, ValueError):
            name, baseline = match[1], str(ast.literal_eval(match[2]))
            alike = [column.removeprefix(name) for column in names if column.startswith(name)]
            runs = (
                alike[i:j]
                for i in range(len(alike))
                if match[0].startswith(f"Coded {name} as {name}{alike[i]}")
                for j in range(i + 1, len(alike) + 1)
            )
            candidates = (Variable(name, (baseline, *run)) for run in runs)
            yield from (variable for variable in candidates if coding_notes([variable]) == [match[0]])
