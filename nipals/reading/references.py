"""The reference values that a file of new rows may have beside its predictors."""

from collections.abc import Sequence

import numpy as np

from nipals.base.arrays import Array, Mask
from nipals.base.wording import count
from nipals.reading.categories import Variable, encode, level_texts
from nipals.reading.columns import Finder
from nipals.reading.formats.grid import Table, where
from nipals.reading.formats.numerals import MISSING, NUMBER
from nipals.reading.missing import require_no_codes
from nipals.reading.options import Options


def column_named(table: Table, name: str | None) -> int | None:
    finder = Finder(table)
    return finder.one(name, "the model's responses") if name and finder.has(name) else None


def reference_values(
    table: Table, responses: Sequence[Variable], options: Options
) -> tuple[Array, list[str]]:
    """A column for each response, with NaN where the file has no value, and notes of what was not used."""
    Y, notes = np.full((len(table.rows), len(responses)), np.nan), []
    for k, response in enumerate(responses):
        j = column_named(table, response.name)
        if j is None and response.levels:  # a workbook of ours has the indicator
            response = Variable(response.column_names[0])
            j = column_named(table, response.name)
        if j is None:
            continue
        kinds = table.kinds([j])[:, 0]
        known = _filled(table, j, response.levels) if response.levels else kinds >= NUMBER
        if words := where(~known & (kinds > MISSING)):
            first = f"{table.cell(words[0], j)} is {table.text(words[0], j)!r}"
            notes.append(f"Did not use {count(len(words), 'reference value')} of text: {first}.")
        if known.any():
            if not response.levels:
                require_no_codes(table.take(known), [j], options)
            Y[known, k] = encode(table.take(known), [j], [response], options)[:, 0]
    return Y, notes


def reference_classes(table: Table, classes: Variable | None) -> tuple[str | None, ...] | None:
    """Each row's class as text, and None where it has none. None if the file has no such column."""
    if classes is None or (j := column_named(table, classes.name)) is None:
        return None
    known = _filled(table, j, classes.levels or ())
    return tuple(
        text if is_known else None for text, is_known in zip(level_texts(table, j), known, strict=True)
    )


def _filled(table: Table, j: int, levels: Sequence[str]) -> Mask:
    """NA is a missing value, unless it is a level."""
    return np.asarray((table.kinds([j])[:, 0] > MISSING) | np.isin(table.texts(j), levels))
