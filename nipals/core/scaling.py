"""Centring and scaling, safe for any units and offsets.

The algorithms run in *working units*: E₀ ÷ `unit`, where `unit` is a power of two near the longest column.
That division is exact, and it keeps the fourth powers in F′E·E′F far from overflow and underflow.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from nipals.base.arrays import CACHE, Array, Mask, blocks, extremes, norm
from nipals.base.errors import InputError
from nipals.base.matrix import Matrix
from nipals.base.result import Frozen
from nipals.base.wording import listing
from nipals.core.data import Data
from nipals.core.moments import Moments, moments
from nipals.core.rules import UNEVEN, constant_and_exact, table_size
from nipals.core.settings import Settings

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
    size: float  # of the table scaled but not centred, in working units: see `rules.table_size`
    exact: Mask | bool = False  # columns of whole numbers so far from 0 that only being exact lets them vary
    uneven: bool = False  # whether a column was capped in `size`
    filling: Array | float = 1.0  # takes `lengths` to what they would be without blanks, at the same sd

    @property
    def mean(self) -> Array:
        return self.origin + self.remainder

    def sizes(self, rows: int) -> Array:
        """Each column's length, scaled but not centred, in working units. It sets the rounding error."""
        offsets = np.where(self.constant | self.exact, 0.0, self.mean) / self.scale / self.unit
        return np.asarray(np.hypot(self.lengths, rows**0.5 * offsets))

    def apply(self, values: Array, unit: float = 1.0) -> Array:
        """E₀, or new rows on its scale."""
        E, divisor = np.empty(values.shape), self.scale * unit
        for rows in blocks(len(E), len(divisor), CACHE):
            part = np.subtract(values[rows], self.origin, out=E[rows])
            part -= self.remainder
            part /= divisor
        if np.count_nonzero(self.constant):
            E[:, self.constant] = 0.0
        return E

    def working(self, values: Array) -> Array:
        """The same in working units."""
        return self.apply(values, self.unit)

    def filled(self, table: Matrix) -> Array:
        """`working`, with 0 in the blanks."""
        E = self.working(table.values)
        if table.blanks is not None:
            np.copyto(E, 0.0, where=table.blanks)
        return E

    def restore(self, F: Array) -> Array:
        """Back to the data's own units."""
        return F * self.scale + self.mean


class Survey(NamedTuple):
    """A table's scaling, and how to reach working units from its deviations: E₀ is deviations × factor.

    The deviations of a `delicate` column (constant, extreme or far from 0) are in units of its `magnitude`,
    a power of two.
    """

    scaling: Scaling
    factor: Array
    squares: Array  # each column's sum of squared deviations
    offset: Array  # each column's mean, in the units of its deviations
    delicate: Mask
    magnitude: Array


class Centred(NamedTuple):
    """A table's deviations, with the first four fields of its `Survey`."""

    values: Array
    scaling: Scaling
    factor: Array
    squares: Array
    offset: Array


def standardized(coef: Array, x: Scaling, y: Scaling) -> Array:
    """coef·sd(x) ÷ sd(y), from coefficients in working units. It is 0 for a constant response."""
    return coef * (x.lengths * x.filling)[:, None] / np.where(y.lengths > 0, y.lengths * y.filling, np.inf)


def divisor(sd: Any, power: float) -> Any:
    """What a centred column is divided by, for a power of 0, ½ or 1."""
    return sd**power


def survey(table: Matrix, power: float, ddof: int, sums: Moments | None = None) -> Survey:
    """Measure a table, from its moments if they are at hand. Infinity, and NaN not to skip, are refused."""
    n = len(table.values)
    filling: Array | float = 1.0
    if table.blanks is None:
        columns = _measured(table, sums or moments(table.values))
    else:
        counts = n - np.count_nonzero(table.blanks, axis=0)
        columns = _measured_over_present(table, table.blanks, np.maximum(counts, 1))
        filling = np.sqrt((n - ddof) / np.maximum(counts - ddof, 1))
    sd = columns.spread / (math.sqrt(n - ddof) / filling)
    sd[columns.constant] = 1.0
    scale = divisor(sd, power)
    lengths = columns.spread / scale
    shortest, longest = extremes(lengths)
    unit = math.ldexp(0.5, math.frexp(longest)[1])
    lengths /= unit
    factor = np.divide(columns.magnitude, scale * unit, out=np.zeros(len(sd)), where=~columns.constant)
    size = math.hypot(norm(lengths), math.sqrt(n) * norm(columns.offset * factor))
    scaling = Scaling(
        columns.origin,
        columns.remainder,
        scale,
        columns.constant,
        unit,
        lengths,
        size,
        columns.exact,
        False,
        filling,
    )
    if columns.exact is not False or size > UNEVEN * shortest / unit:
        scaling = _with_capped_size(scaling, n)
    return Survey(scaling, factor, columns.squares, columns.offset, columns.delicate, columns.magnitude)


class _Columns(NamedTuple):
    """The first three are in the data's units. `squares` and `offset` are in units of `magnitude`."""

    origin: Array
    remainder: Array
    spread: Array  # the length of the deviations
    squares: Array
    offset: Array
    magnitude: Array
    delicate: Mask
    constant: Mask
    exact: Mask | bool


def _measured(table: Matrix, sums: Moments) -> _Columns:
    """The moments as they are, unless a column is delicate."""
    n, p = table.values.shape
    low, high = _SAFE_SPREAD
    spread = np.sqrt(sums.squares)
    least_spread = low + math.sqrt(n) / _SAFE_OFFSET * np.minimum(abs(sums.origin), high)
    delicate = ~((spread > least_spread) & (spread < high))
    if np.count_nonzero(delicate):
        return _measured_with_care(table, sums, delicate)
    ones, none = np.ones(p), np.zeros(p, dtype=bool)
    return _Columns(
        sums.origin, sums.remainder, spread, sums.squares, sums.origin, ones, delicate, none, False
    )


def _measured_with_care(table: Matrix, sums: Moments, delicate: Mask) -> _Columns:
    """Measure the delicate columns again, each in units of its own magnitude."""
    p, values = len(delicate), table.values[:, delicate]
    magnitude, constant, exact = np.ones(p), np.zeros(p, dtype=bool), np.zeros(p, dtype=bool)
    magnitude[delicate] = _magnitudes(table, values)
    epsilon = np.broadcast_to(table.epsilon, p)[delicate]
    constant[delicate], exact[delicate] = constant_and_exact(values, epsilon)
    again = moments(values / magnitude[delicate])
    offset, remainder, squares = sums.origin.copy(), sums.remainder.copy(), sums.squares.copy()
    offset[delicate], remainder[delicate], squares[delicate] = again.origin, again.remainder, again.squares
    squares[constant] = 0.0
    in_data_units = offset * magnitude, remainder * magnitude, np.sqrt(squares) * magnitude
    return _Columns(*in_data_units, squares, offset, magnitude, delicate, constant, exact)


def _measured_over_present(table: Matrix, blanks: Mask, counts: Array) -> _Columns:
    """Every column counts as delicate. One with a single value, or none, is constant."""
    ends = np.nan_to_num([np.fmin.reduce(table.values), np.fmax.reduce(table.values)], posinf=np.inf)
    magnitude = _magnitudes(table, ends)
    constant, exact = constant_and_exact(ends, table.epsilon)
    if exact.any():  # so far only the two ends are known to be whole numbers
        inexact = exact & (table.values % 1 > 0).any(axis=0)
        constant, exact = constant | inexact, exact & ~inexact
    Z, ones, means = table.values / magnitude, np.ones(len(blanks)), []
    for _ in range(2):  # the mean, and then what rounding left in it
        np.copyto(Z, 0.0, where=blanks)
        means.append(ones @ Z / counts)
        Z -= means[-1]
    np.copyto(Z, 0.0, where=blanks)
    offset, remainder = means
    squares = np.einsum("ij,ij->j", Z, Z) * ~constant
    in_data_units = offset * magnitude, remainder * magnitude, np.sqrt(squares) * magnitude
    return _Columns(*in_data_units, squares, offset, magnitude, np.ones_like(constant), constant, exact)


def centre(table: Matrix, power: float, ddof: int) -> Centred:
    """`survey`, and a centred copy of the table."""
    sums = moments(table.values, keep=True)
    found, Z = survey(table, power, ddof, sums), sums.deviations
    assert Z is not None
    if np.count_nonzero(odd := found.delicate):
        scaling, magnitude = found.scaling, found.magnitude[odd]
        deviations = table.values[:, odd] / magnitude - found.offset[odd] - scaling.remainder[odd] / magnitude
        Z[:, odd] = deviations * ~scaling.constant[odd]
    if table.blanks is not None:
        Z[table.blanks] = 0.0
    return Centred(Z, *found[:4])


def scalings(data: Data, settings: Settings) -> tuple[Scaling, Scaling]:
    settings.definition.require_responses(data.Y.shape[1])
    if data.y.blanks is not None and (empty := data.y.blanks.all(axis=0)).any():
        raise InputError(
            f"{data.y_names[empty.argmax()]!r} has no value among the training rows; use other folds"
        )
    x, y = survey(data.x, settings.x_power, settings.ddof), survey(data.y, settings.y_power, settings.ddof)
    return x.scaling, y.scaling


def constant_names(data: Data, x: Scaling, y: Scaling) -> tuple[str, ...]:
    """The names of the constant predictors, then of the constant responses."""
    tables = ((data.x, x), (data.y, y))
    return tuple(table.column_names[j] for table, scaling in tables for j in np.flatnonzero(scaling.constant))


def constant_note(data: Data, x: Scaling, y: Scaling, quantity: str = "coefficient") -> list[str]:
    """The note that names the constant columns, if there are any."""
    names = constant_names(data, x, y)
    return [f"Constant, so given {quantity} 0: {listing(names, 50)}."] if names else []


def _with_capped_size(scaling: Scaling, rows: int) -> Scaling:
    sizes = scaling.sizes(rows)
    uneven = bool(sizes.max() > UNEVEN * sizes.min(where=sizes > 0, initial=np.inf))
    return replace(scaling, size=float(table_size(sizes)), uneven=uneven)


def _magnitudes(table: Matrix, columns: Array) -> Array:
    """For columns that need care: a power of two near each one's size."""
    peak = abs(columns).max(axis=0)
    if not (peak <= _LARGEST).all():
        table.require_usable()
        i, j = np.argwhere(abs(table.values) > _LARGEST)[0].tolist()
        raise InputError(f"{table.cell(i, j)} is {table.values[i, j]:g}; the limit is ±{_LARGEST:g}")
    return np.asarray(np.ldexp(0.5, np.frexp(peak)[1]))
