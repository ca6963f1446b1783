"""Products with a table that is centred and scaled afresh in each of many resamples, without forming any.

A resample is a column of counts, one per row. Its sums of squares are then matrix products, and its scaling
is one factor per column. Columns are measured from their medians: a resample that misses an outlier keeps its
digits, and a Likert item that is constant in a resample sums to exactly 0. Where cancellation could still
cost digits, that resample of that column is formed and goes through `nipals.core.scaling` like any table.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nipals.analyses.correlation.resampling import chunks
from nipals.analyses.correlation.svd import CorrelatedTable
from nipals.base.arrays import TINY, Array, Indices, Mask
from nipals.base.matrix import Matrix
from nipals.base.progress import progress
from nipals.core.rules import constant_range
from nipals.core.scaling import survey

_CANCELLATION = 1e-3  # centring may leave as little as this share of a sum of squares
_UNDERFLOW = 1e-200


class _Moments(NamedTuple):
    """Columns by resamples. Preprocessing is (values − mean) × factor; the factor is 0 if `doubtful`."""

    mean: Array
    factor: Array
    doubtful: Mask


class Resampled:
    """One table, in working units. E* is a preprocessed resample of it."""

    def __init__(self, side: CorrelatedTable) -> None:
        self.side = side
        raw, scaling = side.table.values, side.scaling
        self.n, self.width = raw.shape
        median = np.partition(raw, self.n // 2, axis=0)[self.n // 2].copy()
        divisor = np.where(scaling.constant, np.inf, scaling.scale * scaling.unit)
        self.values = raw - median
        differs = (self.values != 0) & ~scaling.constant
        self.values /= divisor
        self.squares = np.square(self.values)
        np.maximum(self.squares, TINY, out=self.squares, where=differs)  # so that only a constant sums to 0
        self.epsilon = np.broadcast_to(side.table.epsilon, self.width)
        self.least = self.n * (2 * constant_range(self.epsilon) * median / divisor) ** 2 + _UNDERFLOW

    def latent(self, saliences: Array, counts: Array) -> Array:
        """E*·saliences, with each row times its count: n × dimensions × resamples."""
        shape = (saliences.shape[1], counts.shape[1])
        latent, centres = np.zeros((0, *shape)), np.zeros(shape)
        for columns in progress(chunks(self.width, centres.size), "Bootstrap: scaling"):
            moments = self._moments(columns, counts)
            weights = saliences[columns, :, None] * moments.factor[:, None, :]
            part = (self.values[:, columns] @ weights.reshape(len(weights), -1)).reshape(self.n, *shape)
            centres += saliences[columns].T @ (moments.mean * moments.factor)
            for b, chosen, exact in self._formed(columns, counts, moments):
                part[:, :, b] += exact @ saliences[columns][chosen]
            latent = np.add(latent, part, out=part) if columns.start else part
        latent -= centres
        latent *= counts[:, None, :]
        return latent

    def project(self, columns: slice, counts: Array, latent: Array) -> Array:
        """E*′·latent, where `latent` is the other table's: columns × dimensions × resamples."""
        moments = self._moments(columns, counts)
        # `latent` sums to 0 over the rows, so these columns need no centring.
        products: Array = (self.values[:, columns].T @ latent.reshape(self.n, -1)).reshape(
            -1, *latent.shape[1:]
        )
        products *= moments.factor[:, None, :]
        for b, chosen, exact in self._formed(columns, counts, moments):
            products[chosen, :, b] = exact.T @ latent[:, :, b]
        return products

    def _moments(self, columns: slice, counts: Array) -> _Moments:
        mean = (self.values[:, columns].T / self.n) @ counts
        total = self.squares[:, columns].T @ counts
        centred = np.square(mean)
        centred *= -self.n
        centred += total
        least = _CANCELLATION * total
        least += self.least[columns, None]
        unsound = ~(centred > least)
        centred[unsound] = np.inf
        if self.side.scaled:
            length = (self.n - 1) ** 0.5 / self.side.scaling.unit
            factor = np.divide(length, np.sqrt(centred, out=centred), out=centred)
        else:
            factor = 1.0 - unsound
        return _Moments(mean, factor, unsound & (total > 0))

    def _formed(
        self, columns: slice, counts: Array, moments: _Moments
    ) -> Iterator[tuple[int, Indices, Array]]:
        """For each resample with doubtful columns: which they are, and their preprocessed values by row."""
        side = self.side
        for b in np.flatnonzero(moments.doubtful.any(axis=0)).tolist():
            chosen = np.flatnonzero(moments.doubtful[:, b])
            rows = np.repeat(np.arange(self.n), counts[:, b].astype(np.intp))
            drawn = side.table.values[:, columns][np.ix_(rows, chosen)]
            resample = Matrix(side.table.symbol, drawn, epsilon=self.epsilon[columns][chosen])
            scaling = survey(resample, side.scaled, 1).scaling
            exact = np.zeros(drawn.shape)
            exact[rows] = scaling.apply(drawn, side.scaling.unit)
            yield b, chosen, exact
