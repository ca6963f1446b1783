"""X and Y paired row by row: what every analysis starts from, and what every result keeps."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from nipals.base.arguments import one_of
from nipals.base.arrays import Array, Indices
from nipals.base.errors import InputError
from nipals.base.matrix import Matrix, as_matrix, is_null
from nipals.base.result import Frozen, Result
from nipals.base.wording import count, listing
from nipals.core.emptiness import blanks_note, require_full_enough
from nipals.core.method import Method
from nipals.core.settings import MISSING
from nipals.core.settings import Missing as Missing

NO_Y = object()  # in the place of Y, for a method that has none


@dataclass(frozen=True, eq=False)
class Data(Frozen):
    """Our own read-only copy of the caller's tables. `kept` marks the rows left by missing="drop"."""

    x: Matrix
    y: Matrix
    notes: tuple[str, ...] = ()
    kept: np.ndarray[Any, np.dtype[np.bool_]] | None = None
    groups: tuple[str, ...] = ()  # each row's group, which only colours charts

    @property
    def X(self) -> Array:
        return self.x.values

    @property
    def Y(self) -> Array:
        return self.y.values

    @property
    def has_blanks(self) -> bool:
        """Whether X or Y has NaN in cells that are to be skipped."""
        return self.x.blanks is not None or self.y.blanks is not None

    @property
    def shape(self) -> tuple[int, int, int]:
        """n, p and m."""
        return len(self.X), self.X.shape[1], self.Y.shape[1]

    @property
    def x_names(self) -> tuple[str, ...]:
        return self.x.column_names

    @property
    def y_names(self) -> tuple[str, ...]:
        return self.y.column_names

    @property
    def row_names(self) -> tuple[str, ...]:
        return self.x.row_names

    @property
    def sources(self) -> tuple[Path, ...]:
        """The files that the data were read from, which no output may overwrite."""
        return tuple(table.source for table in (self.x, self.y) if table.source is not None)

    @property
    def size_in_words(self) -> str:
        n, p, m = self.shape
        if m == 0:
            return f"{count(n, 'row')}, {count(p, 'variable')}"
        return f"{count(n, 'row')}, {count(p, 'predictor')}, {count(m, 'response')}"

    def take(self, rows: Indices) -> Data:
        return Data(self.x.take(rows), self.y.take(rows))

    def grouped_by(self, labels: Any) -> Data:
        return replace(self, groups=tuple(map(str, self.per_row(labels, "groups"))))

    def per_row(self, labels: Any, name: str) -> list[Any]:
        """The caller's one label per row (folds, groups), without those of dropped rows."""
        values = np.asarray(labels, dtype=object)
        given = len(self.X) if self.kept is None else len(self.kept)
        if values.shape not in ((given,), (given, 1)):
            raise InputError(f"{name} needs one label for each of {given} rows, not shape {values.shape}")
        values = values.ravel() if self.kept is None else values.ravel()[self.kept]
        index = getattr(labels, "index", None)
        if self.x.rows is not None and index is not None and hasattr(index, "tolist"):
            rows = index.tolist() if self.kept is None else index[self.kept].tolist()
            require_same_rows(self.x.rows, rows, name)
        for i, value in enumerate(values):
            if is_null(value) or value != value:
                raise InputError(f"{name} has no label for row {self.row_names[i]!r}")
        return list(values)


class Analysis(Result):
    """A result that keeps the data it came from."""

    data: Data

    @property
    def x_names(self) -> tuple[str, ...]:
        return self.data.x_names

    @property
    def y_names(self) -> tuple[str, ...]:
        return self.data.y_names

    @property
    def row_names(self) -> tuple[str, ...]:
        return self.data.row_names


def pair(X: Any, Y: Any, missing: Missing = "refuse") -> Data:
    """Copy and pair the tables. Any NaN or infinity left in them is refused when they are centred."""
    one_of(missing, "missing", MISSING)
    x = as_matrix(X, "X")
    y = Matrix("Y", np.empty((len(x.values), 0))) if Y is NO_Y else as_matrix(Y, "Y")
    if len(x.values) != len(y.values):
        raise InputError(f"X and Y differ in rows: X has shape {x.values.shape}, Y has {y.values.shape}")
    if x.rows is not None and y.rows is not None:
        require_same_rows(x.rows, y.rows, "Y")
    elif y.rows is not None:
        x = replace(x, rows=y.rows)
    data = Data(x, y, tuple(dict.fromkeys(x.notes + y.notes)))
    data = _drop_missing(data) if missing == "drop" else data
    data = _skip_missing(data) if missing == "skip" else data
    if len(data.X) < 2:
        raise InputError(f"at least 2 complete rows are needed, not {len(data.X)}")
    return data


def pair_for(method: Method, X: Any, Y: Any, missing: Missing = "refuse") -> Data:
    """`pair` for a method that may have no Y, which is then None or has no column."""
    is_absent = Y is None or getattr(Y, "shape", ())[1:] == (0,)
    data = pair(X, NO_Y if is_absent and not method.has_y else Y, missing)
    method.require_responses(data.shape[2])
    return data


def require_same_rows(rows: Any, others: Any, name: str) -> None:
    if rows == others:
        return
    for i, (ours, theirs) in enumerate(zip(rows, others, strict=True)):
        if str(ours) != str(theirs):
            raise InputError(
                f"the row labels of X and {name} disagree: at position {i} X has {ours!r} and {name} has "
                f"{theirs!r}. Put both in the same order, or pass plain arrays to pair rows by position"
            )


def _skip_missing(data: Data) -> Data:
    x, y = (replace(table, may_have_blanks=True) for table in (data.x, data.y))
    require_full_enough(x, y)
    return replace(data, x=x, y=y, notes=(*data.notes, *blanks_note(x, y)))


def _drop_missing(data: Data) -> Data:
    kept = np.asarray(~(np.isnan(data.X).any(axis=1) | np.isnan(data.Y).any(axis=1)))
    if kept.all():
        return data
    dropped = [data.row_names[i] for i in np.flatnonzero(~kept)]
    note = f"Left out {count(len(dropped), 'row')} with missing values: {listing(dropped, len(dropped))}."
    return replace(data.take(np.flatnonzero(kept)), notes=(*data.notes, note), kept=kept)
