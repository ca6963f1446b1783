"""Group means of the latent variables, with bootstrap intervals. Groups take no part in the SVD."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nipals.analyses.correlation.resampling import Interval, chunks, draw_counts, percentile_interval, stream
from nipals.base.arrays import Array, Indices
from nipals.base.errors import InputError
from nipals.base.progress import progress
from nipals.base.result import Frozen
from nipals.core.data import Data

MOST_GROUPS = 1000


@dataclass(frozen=True, eq=False)
class Groups(Frozen):
    """Arrays are groups×dimensions, in order of first appearance. A group of one has no interval: NaN."""

    names: tuple[str, ...]
    membership: Indices  # each row's position in `names`
    x_means: Array
    y_means: Array
    ends: Array | None  # of the intervals, by table (X, Y) and end (low, high)

    @property
    def x_intervals(self) -> Interval | None:
        return None if self.ends is None else Interval(*self.ends[0])

    @property
    def y_intervals(self) -> Interval | None:
        return None if self.ends is None else Interval(*self.ends[1])

    @property
    def sizes(self) -> Indices:
        return np.bincount(self.membership)


def membership(data: Data, labels: Any) -> tuple[tuple[str, ...], Indices]:
    """The names of the groups, and each row's group."""
    positions: dict[str, int] = {}
    rows = [positions.setdefault(str(label), len(positions)) for label in data.per_row(labels, "groups")]
    if len(positions) > MOST_GROUPS:
        raise InputError(f"groups has {len(positions):,} different labels; the limit is {MOST_GROUPS:,}")
    return tuple(positions), np.array(rows, dtype=np.intp)


def group_means(
    names: tuple[str, ...], rows: Indices, x_latent: Array, y_latent: Array, bootstraps: int, seed: int
) -> Groups:
    """Each group is resampled by itself, so it keeps its size; the latent variables stay fixed."""
    latent, K = np.hstack([x_latent, y_latent]), x_latent.shape[1]
    means, low, high = np.full((3, len(names), 2 * K), np.nan)
    rng = stream(seed, "groups")
    for g in progress(range(len(names)), "Bootstrap: groups"):
        members = latent[rows == g]
        size = len(members)
        means[g] = members.mean(axis=0)
        if bootstraps and size > 1:
            sums = [members.T @ draw_counts(rng, chunk, size) for chunk in chunks(bootstraps, size)]
            low[g], high[g] = percentile_interval(np.hstack(sums) / size)
    ends = np.stack([[low[:, :K], high[:, :K]], [low[:, K:], high[:, K:]]]) if bootstraps else None
    return Groups(names, rows, means[:, :K], means[:, K:], ends)
