"""A caller's array, list or data frame as a labelled float matrix that we own."""

import numbers
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from nipals.base.arrays import EPS, EPS32, Array, Indices, LeftOut, Levels, Mask, NamedArray
from nipals.base.errors import InputError
from nipals.base.result import Frozen
from nipals.base.wording import count, listing

_WAYS_ON = (
    '; pass missing="skip" to use the cells that are present, or missing="drop" to leave those rows out'
)


@dataclass(frozen=True, eq=False)
class Matrix(Frozen):
    """One table. `columns` and `rows` are the caller's labels, or None where it gave none."""

    symbol: str
    values: Array
    columns: Sequence[Any] | None = None
    rows: Sequence[Any] | None = None
    was_vector: bool = False
    notes: tuple[str, ...] = ()
    source: Path | None = None
    epsilon: Array | float = EPS  # of the type in which each column came; one number if they are alike
    levels: Levels = ()
    may_have_blanks: bool = False  # whether NaN is a cell to skip, and not a fault
    left_out: LeftOut | None = None

    @cached_property
    def blanks(self) -> Mask | None:
        """The cells to skip. None if there is none."""
        if not self.may_have_blanks:
            return None
        blanks = np.isnan(self.values)
        return blanks if blanks.any() else None

    @cached_property
    def column_names(self) -> tuple[str, ...]:
        if self.columns is None:
            return tuple(f"{self.symbol.lower()}{j + 1}" for j in range(self.values.shape[1]))
        return tuple(map(str, self.columns))

    @cached_property
    def row_names(self) -> tuple[str, ...]:
        return tuple(map(str, range(1, len(self.values) + 1) if self.rows is None else self.rows))

    def cell(self, i: int, j: int) -> str:
        """How a message names one cell."""
        labels = [] if self.rows is None else [f"row {self.row_names[i]!r}"]
        labels += [] if self.columns is None else [f"column {self.column_names[j]!r}"]
        index = f"{i}" if self.was_vector else f"{i}, {j}"
        return f"{self.symbol}[{index}]" + (f" ({', '.join(labels)})" if labels else "")

    def take(self, rows: Indices) -> Matrix:
        labels = (rows + 1).tolist() if self.rows is None else [self.rows[i] for i in rows.tolist()]
        return replace(self, values=self.values[rows], rows=labels)

    def require_usable(self) -> None:
        """Refuse infinity, and NaN unless it is to be skipped."""
        if not self.may_have_blanks:
            self.require_finite(_WAYS_ON)
        elif (infinite := np.isinf(self.values)).any():
            raise InputError(f"{self.cell(*np.argwhere(infinite)[0])} is infinite")

    def require_finite(self, advice: str = "") -> None:
        """Refuse NaN and infinity. `advice` is added to a message about missing values."""
        bad = ~np.isfinite(self.values)
        if bad.any():
            i, j = np.argwhere(bad)[0].tolist()
            if np.isinf(self.values[i, j]):
                raise InputError(f"{self.cell(i, j)} is infinite")
            missing = count(int(np.isnan(self.values).sum()), "missing value")
            raise InputError(f"{self.symbol} has {missing} (NaN), the first at {self.cell(i, j)}{advice}")


def as_matrix(table: Any, symbol: str) -> Matrix:
    """Copy `table`. Missing cells become NaN, which the caller must refuse or drop; text is refused here."""
    raw = _cells(table, symbol)
    was_vector = raw.ndim == 1
    raw = raw[:, None] if was_vector else raw
    origin = (table.notes, table.source) if isinstance(table, NamedArray) else ((), None)
    levels = table.levels if isinstance(table, NamedArray) else ()
    labels = _columns(table), _rows(table)
    matrix = Matrix(symbol, np.empty(raw.shape), *labels, was_vector, *origin, _epsilon(table, raw), levels)
    if isinstance(table, NamedArray) and table.left_out:
        matrix = replace(matrix, left_out=table.left_out)
    matrix.values.setflags(write=True)
    if raw.dtype.kind in "fiub":
        matrix.values[...] = raw
    else:
        _fill_from_objects(matrix, raw)
    if isinstance(table, np.ndarray) and hasattr(table, "mask"):
        matrix.values[np.ma.getmaskarray(table).reshape(raw.shape)] = np.nan
    matrix.values.setflags(write=False)
    return matrix


def as_new_rows(
    table: Any, names: tuple[str, ...] | None, width: int, may_have_blanks: bool = False
) -> Matrix:
    """Rows to predict from, with a model's columns: by name where both have names, else by position."""
    given, cells = _columns(table), _cells(table, "X")
    if cells.ndim == 1 and (width > 1 or _is_one_row(table, names)):
        given = _rows(table)  # a pandas row keeps its names in its index
        table = np.ma.asarray(table, dtype=object)[None, :]
    if given is not None and names is not None and tuple(map(str, given)) != names:
        picked = positions_of([str(name) for name in given], names)
        cells = _cells(table, "X")
        table = NamedArray(
            as_matrix(cells.reshape(len(cells), -1)[:, picked], "X").values, names, _rows(table)
        )
    matrix = as_matrix(table, "X")
    if matrix.values.shape[1] != width:
        raise InputError(f"the model has {count(width, 'predictor')}, but X has {matrix.values.shape[1]}")
    if may_have_blanks:
        matrix = replace(matrix, may_have_blanks=True)
        matrix.require_usable()
    else:
        matrix.require_finite('; only a model fitted with missing="skip" can use rows with blanks')
    return matrix


def _is_one_row(series: Any, names: tuple[str, ...] | None) -> bool:
    """For a model of one predictor: whether a 1-D table is a row of a wider frame, and not its column."""
    labels, own = _rows(series), _columns(series)
    if names is None or labels is None or names[0] not in map(str, labels):
        return False
    if own is None:  # a plain series is numbered from 0, and those numbers are not names
        return labels != list(range(len(labels)))
    if str(own[0]) == names[0] and len(labels) > 1:
        raise InputError(
            f"X could be the column {names[0]!r} or a row with that label; pass a frame or a 2-D array"
        )
    return True


def is_null(value: Any) -> bool:
    """None or pandas's NA, without importing pandas."""
    return value is None or type(value).__name__ == "NAType"


def positions_of(given: list[str], wanted: tuple[str, ...], symbol: str = "X") -> list[int]:
    position = {name: j for j, name in enumerate(given)}
    if absent := [name for name in wanted if name not in position]:
        raise InputError(f"{symbol} lacks the model's columns {listing(absent)}; it has {listing(given)}")
    needed = set(wanted)
    if len(needed) < len(wanted) or sum(name in needed for name in given) > len(needed):
        raise InputError("columns cannot be matched by name, because a name is used twice")
    return [position[name] for name in wanted]


def _cells(table: Any, symbol: str) -> np.ndarray[Any, Any]:
    if hasattr(table, "toarray"):
        raise InputError(f"{symbol} is sparse; centring fills it in, so pass {symbol}.toarray()")
    if hasattr(table, "rows") and hasattr(table, "dtypes") and not all(t.is_numeric() for t in table.dtypes):
        return np.array(table.rows(), dtype=object)  # polars would turn dates into numbers
    try:
        raw = np.asarray(table)
    except ValueError:
        raise InputError(f"the rows of {symbol} differ in length") from None
    if raw.ndim not in (1, 2) or raw.size == 0:
        found = type(table).__name__ if raw.ndim == 0 else f"shape {raw.shape}"
        raise InputError(f"{symbol} must be a table of numbers with rows and columns, not {found}")
    # In a list that mixes numbers and text numpy makes text of all, which would blame the wrong cell.
    return np.asarray(table, dtype=object) if raw.dtype.kind in "US" else raw


def _epsilon(table: Any, raw: np.ndarray[Any, Any]) -> Array | float:
    """float32's for a column that came in single precision or less, and float64's for any other."""
    if not hasattr(table, "columns") or not hasattr(table, "dtypes"):
        return EPS32 if raw.dtype.kind == "f" and raw.dtype.itemsize <= 4 else EPS
    types = list(table.dtypes)
    single = {t for t in set(types) if str(t).lower().startswith(("float32", "float16", "float["))}
    return np.array([EPS32 if t in single else EPS for t in types]) if single else EPS


def _columns(table: Any) -> Sequence[Any] | None:
    if isinstance(table, NamedArray):
        return table.column_names
    if hasattr(table, "columns"):
        return list(table.columns)
    name = getattr(table, "name", None)
    return None if name is None or name == "" else [name]


def _rows(table: Any) -> Sequence[Any] | None:
    if isinstance(table, NamedArray):
        return table.row_names
    index = getattr(table, "index", None)
    return list(index.tolist()) if index is not None and hasattr(index, "tolist") else None


def _fill_from_objects(matrix: Matrix, raw: np.ndarray[Any, Any]) -> None:
    for (i, j), value in np.ndenumerate(raw):
        if is_null(value):
            matrix.values[i, j] = np.nan
        elif isinstance(value, numbers.Real | Decimal | np.bool_) and not isinstance(value, np.timedelta64):
            matrix.values[i, j] = float(value)
        else:
            raise InputError(f"{matrix.cell(i, j)} is {value!r}, not a real number")
