"""The bootstrap of the saliences (Abdi and Williams 2013).

Each resample is preprocessed afresh, and its R* is projected on the fixed solution: U* = R*V ÷ σ and
V* = R*′U ÷ σ. No resample has an SVD of its own, so there are no signs or rotations to undo.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from nipals.analyses.correlation import resampling
from nipals.analyses.correlation.resample_scaling import Resampled
from nipals.analyses.correlation.resampling import chunks, draw_counts, percentile_interval, stream
from nipals.analyses.correlation.svd import CorrelatedTable
from nipals.base.arrays import TINY, Array, blocks, norm
from nipals.base.progress import progress
from nipals.base.result import Frozen
from nipals.core.rules import NOISE

_LEAST_BATCH = 16  # fewer resamples or columns at once would make the products wait for memory


@dataclass(frozen=True, eq=False)
class Stability(Frozen):
    """For each salience of a table: its resampled mean ÷ standard deviation, and its percentile interval."""

    ratios: Array
    low: Array
    high: Array


def bootstrap(
    x: CorrelatedTable, y: CorrelatedTable, sigma: Array, bootstraps: int, seed: int
) -> tuple[Stability, Stability]:
    """The stability of the saliences of X and of Y. `sigma` holds their singular values, in working units."""
    if len(x.saliences) < len(y.saliences):
        return bootstrap(y, x, sigma, bootstraps, seed)[::-1]
    wide, narrow, K = Resampled(x), Resampled(y), len(sigma)
    of_wide, of_narrow = _Summary(x, y, sigma), _Summary(y, x, sigma)
    groups = list(blocks(K, min(wide.n, wide.width) * bootstraps, resampling.STORE))
    if len(groups) == 1 and narrow.width == K:
        # V is square, so R*′U = V(R*V)′U, and the second table needs no pass of its own.
        crossed = np.zeros((K, K * bootstraps))
        for columns, samples in _samples(wide, narrow, y.saliences, bootstraps, seed):
            crossed += x.saliences[columns].T @ samples.reshape(len(samples), -1)
            of_wide.add(columns, groups[0], samples)
        samples = (y.saliences @ crossed.reshape(K, K, bootstraps)).transpose(1, 0, 2)
        of_narrow.add(slice(0, K), groups[0], samples)
    else:
        for dimensions in progress(groups, "Bootstrap: dimensions"):
            for table, other, summary in ((wide, narrow, of_wide), (narrow, wide, of_narrow)):
                saliences = other.side.saliences[:, dimensions]
                for columns, samples in _samples(table, other, saliences, bootstraps, seed):
                    summary.add(columns, dimensions, samples)
    return of_wide.result(), of_narrow.result()


def _samples(
    table: Resampled, other: Resampled, saliences: Array, bootstraps: int, seed: int
) -> Iterator[tuple[slice, Array]]:
    """Panels of columns of `table`, each with its E*′F*·saliences in every resample, along the last axis.

    Percentiles need all resamples of a column at once. A tall table is one panel, and each chunk of resamples
    is used once. A wide table is many panels, and the chunks, which are then the smaller thing, are kept.
    """
    n, K, rng = table.n, saliences.shape[1], stream(seed, "bootstraps")
    parts = chunks(bootstraps, n * K, _LEAST_BATCH)
    draws = (draw_counts(rng, part, n) for part in progress(parts, "Bootstrap: resamples"))
    batches: Iterable[tuple[Array, Array]] = ((counts, other.latent(saliences, counts)) for counts in draws)
    panels = [slice(0, table.width)]
    if table.width > n:
        panels, batches = chunks(table.width, K * bootstraps, max(K, _LEAST_BATCH)), list(batches)
    for columns in progress(panels, "Bootstrap: variables"):
        pieces = [table.project(columns, counts, latent) for counts, latent in batches]
        yield columns, pieces[0] if len(pieces) == 1 else np.concatenate(pieces, axis=-1)


class _Summary:
    """Collects a table's `Stability`, panel by panel."""

    def __init__(self, side: CorrelatedTable, other: CorrelatedTable, sigma: Array) -> None:
        self.sigma = sigma
        self.mean, self.spread, self.low, self.high = np.empty((4, *side.saliences.shape))
        # A spread below the rounding error of its products would make a ratio of noise to noise.
        rounding = NOISE * len(side.table.values) ** 0.5 * norm(other.scaling.lengths)
        self.least_spread = rounding * side.scaling.lengths[:, None] + TINY

    def add(self, columns: slice, dimensions: slice, samples: Array) -> None:
        """Summarise `samples`, which is overwritten."""
        cells, count = (columns, dimensions), samples.shape[-1]
        mean = self.mean[cells] = samples @ np.full(count, 1 / count)
        samples -= mean[..., None]
        self.spread[cells] = np.sqrt(np.vecdot(samples, samples) / (count - 1))
        low, high = percentile_interval(samples)
        self.low[cells], self.high[cells] = mean + low, mean + high

    def result(self) -> Stability:
        ratios = self.mean / np.maximum(self.spread, self.least_spread)
        return Stability(ratios, self.low / self.sigma, self.high / self.sigma)
