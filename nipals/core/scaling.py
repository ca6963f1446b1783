"""Centring and scaling, safe for any units and offsets.

The algorithms run in *working units*: E₀ ÷ `unit`, where `unit` is a power of two near the longest column.
That division is exact, and it keeps the fourth powers in F′E·E′F far from overflow and underflow.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nipals.base.arrays import CACHE, EPS, Array, Mask, blocks, norm
from nipals.base.errors import InputError
from nipals.base.matrix import Matrix
from nipals.base.result import Frozen
from nipals.core.data import Data
from nipals.core.moments import Moments, moments
from nipals.core.settings import Settings

CONSTANT = 4 * EPS  # a column is constant if its range is at most this times its largest magnitude
_LARGEST = 1e300  # beyond this, sums over the rows overflow
_SAFE_SPREAD = (1e-50, 1e50)
_SAFE_OFFSET = 1e5  # a mean of more standard deviations than this has a rounding error that matters


@dataclass(frozen=True, eq=False)
class Scaling(Frozen):
    """How one table becomes E₀ or F₀: (values − origin − remainder) ÷ scale, and 0 in constant columns."""

    origin: Array  # the mean as first computed
    remainder: Array  # what rounding left in that mean; it matters when the offset is large
    scale: Array  # the standard deviation, or 1 where the column is not scaled
    constant: Mask
    unit: float
    lengths: Array  # of the columns of E₀, in working units
    size: float  # the Frobenius norm of the table scaled but not centred, in working units

    @property
    def mean(self) -> Array:
        return self.origin + self.remainder

    def apply(self, values: Array, unit: float = 1.0) -> Array:
        """E₀, or new rows on its scale."""
        E, divisor = np.empty(values.shape), self.scale * unit
        for rows in blocks(len(E), len(divisor), CACHE):
            part = np.subtract(values[rows], self.origin, out=E[rows])
            part -= self.remainder
            part /= divisor
        E[:, self.constant] = 0.0
        return E

    def working(self, values: Array) -> Array:
        """The same in working units."""
        return self.apply(values, self.unit)

    def restore(self, F: Array) -> Array:
        """Back to the data's own units."""
        return F * self.scale + self.mean


class Survey(NamedTuple):
    """A table's scaling, and how to reach working units from its deviations: E₀ is deviations × factor.

    The deviations of a `delicate` column (constant, extreme or far from 0) are in units of its `power` of
    two.
    """

    scaling: Scaling
    factor: Array
    squares: Array  # each column's sum of squared deviations
    offset: Array  # each column's mean, in the units of its deviations
    delicate: Mask
    power: Array


class Centred(NamedTuple):
    """A table's deviations, with the first four fields of its `Survey`."""

    values: Array
    scaling: Scaling
    factor: Array
    squares: Array
    offset: Array


def survey(table: Matrix, scaled: bool, ddof: int, sums: Moments | None = None) -> Survey:
    """Measure a table, from its moments if they are at hand. NaN and infinity are refused."""
    X = table.values
    n, p = X.shape
    origin, remainder, squares, *_ = sums or moments(X)
    low, high = _SAFE_SPREAD
    offset, spread = origin, np.sqrt(squares)
    delicate = ~(
        (spread > low + math.sqrt(n) / _SAFE_OFFSET * np.minimum(abs(origin), high)) & (spread < high)
    )
    power, constant = np.ones(p), np.zeros(p, dtype=bool)
    varies: Any = True
    if delicate.any():
        power[delicate], constant[delicate] = _magnitudes(table, X[:, delicate])
        offset, remainder, squares, varies = origin.copy(), remainder.copy(), squares.copy(), ~constant
        offset[delicate], remainder[delicate], squares[delicate], *_ = moments(
            X[:, delicate] / power[delicate]
        )
        squares[constant] = 0.0
        origin, remainder, spread = offset * power, remainder * power, np.sqrt(squares) * power
    scale = spread / math.sqrt(n - ddof) + constant if scaled else np.ones(p)
    lengths = spread / scale
    unit = math.ldexp(0.5, math.frexp(lengths.max())[1])
    factor = np.divide(power, scale * unit, out=np.zeros(p), where=varies)
    lengths /= unit
    size = math.hypot(norm(lengths), math.sqrt(n) * norm(offset * factor))
    scaling = Scaling(origin, remainder, scale, constant, unit, lengths, size)
    return Survey(scaling, factor, squares, offset, delicate, power)


def centre(table: Matrix, scaled: bool, ddof: int) -> Centred:
    """`survey`, and a centred copy of the table."""
    sums = moments(table.values, keep=True)
    found, Z = survey(table, scaled, ddof, sums), sums.deviations
    assert Z is not None
    if (odd := found.delicate).any():
        scaling, power = found.scaling, found.power[odd]
        deviations = table.values[:, odd] / power - found.offset[odd] - scaling.remainder[odd] / power
        Z[:, odd] = deviations * ~scaling.constant[odd]
    return Centred(Z, *found[:4])


def scalings(data: Data, settings: Settings) -> tuple[Scaling, Scaling]:
    settings.require_responses(data.Y.shape[1])
    x, y = survey(data.x, settings.scale_x, settings.ddof), survey(data.y, settings.scale_y, settings.ddof)
    return x.scaling, y.scaling


def _magnitudes(table: Matrix, columns: Array) -> tuple[Array, Mask]:
    """For columns that need care: a power of two near each one's size, and whether it is constant."""
    low, high = columns.min(axis=0), columns.max(axis=0)
    peak = np.maximum(-low, high)
    if not (peak <= _LARGEST).all():
        table.require_finite('; pass missing="drop" to leave those rows out')
        i, j = np.argwhere(abs(table.values) > _LARGEST)[0]
        raise InputError(f"{table.cell(i, j)} is {table.values[i, j]:g}; the limit is ±{_LARGEST:g}")
    return np.ldexp(0.5, np.frexp(peak)[1]), high - low <= CONSTANT * peak
