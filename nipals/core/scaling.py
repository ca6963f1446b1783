"""Centring and scaling, safe for any units and offsets.

The algorithms run in *working units*: E₀ ÷ `unit`, where `unit` is a power of two near the longest column.
That division is exact, and it keeps the fourth powers in F′E·E′F far from overflow and underflow.
"""

import math
from dataclasses import dataclass

import numpy as np

from nipals.core.arrays import EPS, Array, Mask, norm
from nipals.core.data import Data
from nipals.core.errors import InputError
from nipals.core.inputs import Matrix
from nipals.core.result import Frozen
from nipals.core.settings import Settings

CONSTANT = 4 * EPS  # a column is constant if its range is at most this times its largest magnitude
_LARGEST = 1e300  # beyond this, sums over the rows overflow
_SAFE_SQUARES = (1e-100, 1e100)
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
        E = values - self.origin
        E -= self.remainder
        E /= self.scale * unit
        E[:, self.constant] = 0.0
        return E

    def working(self, values: Array) -> Array:
        """The same in working units."""
        return self.apply(values, self.unit)

    def restore(self, F: Array) -> Array:
        """Back to the data's own units."""
        return F * self.scale + self.mean


@dataclass(frozen=True, eq=False)
class Centred:
    """A centred table whose scaling is still to be applied: E₀ in working units is `values * factor`."""

    values: Array
    factor: Array
    squares: Array  # each column's sum of squares in `values`
    offset: Array  # each column's mean, in the units of `values`
    scaling: Scaling


def centre(table: Matrix, scaled: bool, ddof: int) -> Centred:
    """Centre a table and measure it. NaN and infinity show in the sums, and are refused."""
    X = table.values
    n, p = X.shape
    power, constant = np.ones(p), np.zeros(p, dtype=bool)
    with np.errstate(all="ignore"):
        origin, Z, remainder, squares = _moments(X)
        low, high = _SAFE_SQUARES
        plain = (squares > low + n / _SAFE_OFFSET**2 * origin**2) & (squares < high)
    offset = origin
    if not plain.all():
        odd, offset = ~plain, origin.copy()
        power[odd], constant[odd] = _magnitudes(table, X[:, odd])
        offset[odd], part, rest, squares[odd] = _moments(X[:, odd] / power[odd])
        Z[:, odd] = (part - rest) * ~constant[odd]
        origin[odd], remainder[odd] = offset[odd] * power[odd], rest * power[odd]
        squares[constant] = 0.0
    spread = np.sqrt(squares) * power
    scale = np.where(constant, 1.0, spread / math.sqrt(n - ddof)) if scaled else np.ones(p)
    lengths = spread / scale
    unit = math.ldexp(0.5, math.frexp(lengths.max())[1])
    factor = np.divide(power, scale * unit, out=np.zeros(p), where=~constant)
    lengths /= unit
    size = math.hypot(norm(lengths), math.sqrt(n) * norm(offset * factor))
    scaling = Scaling(origin, remainder, scale, constant, unit, lengths, size)
    return Centred(Z, factor, squares, offset, scaling)


def centre_both(data: Data, settings: Settings) -> tuple[Centred, Centred]:
    if settings.method == "islr" and data.Y.shape[1] > 1:
        raise InputError(f"method 'islr' is a recipe for one response, but Y has {data.Y.shape[1]} columns")
    return centre(data.x, settings.scale_x, settings.ddof), centre(data.y, settings.scale_y, settings.ddof)


def _moments(X: Array) -> tuple[Array, Array, Array, Array]:
    """The mean, the deviations from it, their own small mean, and the corrected sums of squares."""
    n = len(X)
    ones = np.ones(n)
    origin = ones @ X / n
    Z = X - origin
    remainder = ones @ Z / n
    return origin, Z, remainder, np.maximum(np.einsum("ij,ij->j", Z, Z) - n * remainder**2, 0.0)


def _magnitudes(table: Matrix, columns: Array) -> tuple[Array, Mask]:
    """For columns that need care: a power of two near each one's size, and whether it is constant."""
    low, high = columns.min(axis=0), columns.max(axis=0)
    peak = np.maximum(-low, high)
    if not (peak <= _LARGEST).all():
        table.require_finite('; pass missing="drop" to leave those rows out')
        i, j = np.argwhere(abs(table.values) > _LARGEST)[0]
        raise InputError(f"{table.cell(i, j)} is {table.values[i, j]:g}; the limit is ±{_LARGEST:g}")
    return np.ldexp(0.5, np.frexp(peak)[1]), high - low <= CONSTANT * peak
