"""Array types and small helpers that every layer uses."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nipals.base.stored import Stored, reduced, register

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Levels = tuple[tuple[str, tuple[str, ...]], ...]  # each category's name and levels, the baseline first

EPS = float(np.finfo(np.float64).eps)
EPS32 = float(np.finfo(np.float32).eps)
TINY = 1e-300  # added to a divisor that may be exactly zero; far below any value in working units
CACHE = 2**15  # numbers in a block that stays in the processor's cache, with its temporaries


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.setflags(write=False)
    return array


def blocks(count: int, cost_each: int, budget: int) -> Iterator[slice]:
    """Slices that cover range(count), each costing at most `budget` (but at least one item)."""
    step = max(1, budget // max(1, cost_each))
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


def norm(array: Array) -> float:
    """The Euclidean length of a vector, or the Frobenius norm of a matrix."""
    return math.sqrt(np.vdot(array, array))


def extremes(vector: Array) -> tuple[float, float]:
    """The least and the greatest entry, much sooner than `min` and `max` find them in a short vector."""
    return (vector.item(vector.argmin()), vector.item(vector.argmax())) if len(vector) else (math.inf, 0.0)


@dataclass(frozen=True, eq=False)
class LeftOut(Stored):
    """The rows of a workbook that were no part of a table as read, so that the next book can keep them.

    Each of `places` is the number of the table's rows that come before one of these.
    """

    places: tuple[int, ...]
    row_names: tuple[str, ...]
    values: Array
    spare_rows: int  # the empty ones
    groups: tuple[str, ...] = ()  # their groups or classes, if the book has that column
    folds: tuple[str, ...] = ()


@register
class NamedArray(np.ndarray[Any, np.dtype[np.float64]]):
    """A numpy matrix that knows its labels, the file it came from and what was noted in reading it.

    Anything derived from it (a slice, a sum) has no labels, so labels can never describe the wrong cells.
    """

    column_names: tuple[str, ...] | None = None
    row_names: tuple[str, ...] | None = None
    notes: tuple[str, ...] = ()
    source: Path | None = None
    levels: Levels = ()  # of the categories that some columns are indicators of
    left_out: LeftOut | None = None

    def __new__(
        cls,
        values: ArrayLike,
        column_names: Sequence[str] | None = None,
        row_names: Sequence[str] | None = None,
        notes: Sequence[str] = (),
        source: Path | None = None,
        levels: Levels = (),
    ) -> NamedArray:
        array = np.asarray(values, dtype=np.float64).view(cls)
        array.column_names = None if column_names is None else tuple(column_names)
        array.row_names = None if row_names is None else tuple(row_names)
        array.notes = tuple(notes)
        array.source, array.levels = source, levels
        return array

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array

    def __reduce_ex__(self, protocol: Any) -> Any:
        labels = self.column_names, self.row_names
        return reduced(self, np.asarray(self), *labels, self.notes, self.source, self.levels)
