"""What the table on the Data sheet holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from nipals.analyses.validation.folds import Folds
from nipals.base.arrays import Array, LeftOut
from nipals.core.data import Data
from nipals.reading.saved_table import GROUP
from nipals.workbook.book import Book
from nipals.workbook.formula import Case

_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,8}")


class Part(NamedTuple):
    """Columns named `data_` and `names_` with the `symbol`. Labels that are `followed` read the names."""

    symbol: str
    title: str
    values: Any
    names: Sequence[str]
    followed: Sequence[str]


@dataclass(frozen=True)
class Entries:
    """What the table holds. NaN and "" are empty cells. `use` is the column Use, if there is one."""

    X: Array
    Y: Array
    row_names: Sequence[str]
    x_names: Sequence[str]
    y_names: Sequence[str]
    groups: Sequence[str] = ()
    use: Array | None = None
    folds: Sequence[str | int] = ()

    group_heading: ClassVar[str] = GROUP

    @classmethod
    def of(cls, data: Data) -> Entries:
        return cls(data.X, data.Y, data.row_names, data.x_names, data.y_names, data.groups)

    def parts(self, data: Data) -> list[Part]:
        """The blocks of numbers that a person types into, from left to right."""
        x = Part("X", "Predictors X" if data.y_names else "Variables X", self.X, self.x_names, data.x_names)
        return [x, Part("Y", "Responses Y", self.Y, self.y_names, data.y_names)] if data.y_names else [x]

    def derive(self, book: Book, data: Data) -> None:
        """Place `data_X` and `data_Y` as formulas, if they are not among the parts."""

    def cases(self, book: Book) -> list[Case]:
        """What those formulas need of the table, each with the status to show if not."""
        return []


def as_cells(labels: Sequence[Any]) -> list[str | int]:
    """Labels as a person would type them: plain whole numbers as numbers, and all else as text."""
    texts = [str(label) for label in labels]
    return [int(text) if _WHOLE.fullmatch(text) else text for text in texts]


def with_use(data: Data, spare_rows: int, partition: object = None) -> Entries:
    """The rows of the fit, among them any that an earlier book left out, and then the spare ones.

    Folds that were given, such as samples with replicates, get a column: a new run must keep them together.
    """
    n, _, m = data.shape
    x, y = data.x.left_out, data.y.left_out if m else None
    if x is None:
        x = y = LeftOut((), (), np.empty((0, 0)), 0)
    spare = spare_rows or x.spare_rows
    places = [*(min(place, n) for place in x.places), *[n] * spare]

    def numbers(table: Array, rows: LeftOut | None) -> Array:
        added = np.full((len(places), table.shape[1]), np.nan)
        if rows and rows.places:
            added[: len(rows.places)] = rows.values
        return np.insert(table, places, added, axis=0) if places else table

    def texts(names: Sequence[str], added: Sequence[str]) -> list[str]:
        cells = np.array(names, dtype=object)
        return list(np.insert(cells, places, [*added, *[""] * (len(places) - len(added))]))

    use = np.insert(np.ones(n), places, [0.0] * len(x.places) + [1.0] * spare)
    labels = texts(data.row_names, x.row_names), data.x_names, data.y_names
    groups = data.groups and texts(data.groups, x.groups)
    folds: Sequence[str | int] = ()
    if isinstance(partition, Folds) and partition.kind == "given":
        folds = as_cells(texts(partition.labels.tolist(), x.folds))
    return Entries(numbers(data.X, x), numbers(data.Y, y), *labels, groups, use, folds)
