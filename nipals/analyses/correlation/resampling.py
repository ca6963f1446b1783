"""What the permutation test and the bootstraps share: seeded draws, percentile intervals and memory budgets.

Each job reads its own random stream from the start, one resample after another, so its draws depend neither
on the size of the chunks nor on which other jobs run.
"""

from typing import Literal, NamedTuple, get_args

import numpy as np

from nipals.base.arrays import Array, Indices, blocks

CONFIDENCE = 0.95
CHUNK = 2**19  # numbers in one working array: enough for fast matrix products, few enough for the cache
STORE = 2**25  # numbers kept between chunks

Job = Literal["permutations", "bootstraps", "groups"]


class Interval(NamedTuple):
    """The ends of percentile intervals, each shaped like the estimates."""

    low: Array
    high: Array


def stream(seed: int, job: Job) -> np.random.Generator:
    return np.random.default_rng([get_args(Job).index(job), seed])


def chunks(count: int, cost_each: int, least: int = 1) -> list[slice]:
    """Slices of range(count) that fill one working array each, but hold at least `least` items."""
    return list(blocks(count, cost_each, max(CHUNK, least * cost_each)))


def shuffles(rng: np.random.Generator, chunk: slice, n: int) -> Indices:
    """One order of the n rows for each permutation in `chunk`."""
    orders = np.tile(np.arange(n), (chunk.stop - chunk.start, 1))
    return rng.permuted(orders, axis=1, out=orders)


def draw_counts(rng: np.random.Generator, chunk: slice, n: int) -> Array:
    """How often each of n rows is drawn, with replacement: one column for each resample in `chunk`."""
    size = chunk.stop - chunk.start
    cells = rng.integers(n, size=(size, n)) * size + np.arange(size)[:, None]
    return np.bincount(cells.ravel(), minlength=n * size).reshape(n, size).astype(float)


def percentile_interval(samples: Array) -> Interval:
    """The central 95% along the last axis, interpolated as in `numpy.quantile`. Reorders `samples`.

    Two selections in place are several times as fast as that function, which would dominate a large job.
    """
    last = samples.shape[-1] - 1
    whole, part = divmod(last * (1 - CONFIDENCE) / 2, 1)
    k = int(whole) + 1  # each end lies between the k-th most extreme value and the next one in
    samples.partition(k)
    low = samples[..., :k].max(axis=-1) * (1 - part) + samples[..., k] * part
    samples.partition(last - k)
    high = samples[..., last - k + 1 :].min(axis=-1) * (1 - part) + samples[..., last - k] * part
    return Interval(low, high)
