"""What honest rounding can do to a result, found by replaying the calculation with jittered numbers.

Every array here has a first axis of replays. Replay 0 takes each number as it stands. Replay 1 is the drift
of someone who truncates as they go, and replay 2 that of someone who truncates only what they write down.
In the others each number is moved at random by up to half a unit in its last place.
"""

import math
import zlib
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from nipals.base.arrays import TINY, Array, Mask
from nipals.checks.hand.precision import largest_size
from nipals.checks.hand.sheet import Entry
from nipals.checks.report import Status

REPLAYS = 3 + 64
SPREADS = 3.75  # the tolerance, in root mean squares of the random replays
SPREADS_AFTER_DRIFT = 2.75  # the same beyond the drift of truncation, which leaves less to chance
MATERIAL = 0.1  # of a quantity's size. A larger difference is not called right, even if rounding can cause it
_LAST_PLACE = 1.001  # a whole unit, and a little for binary fractions


@cache
def _pool(size: int) -> Array:
    return np.random.default_rng(0).random(size) - 0.5


@lru_cache(maxsize=20_000)
def _draws(shape: tuple[int, ...], key: str) -> Array:
    """A view of the pool, which costs no memory."""
    size = REPLAYS * math.prod(shape)
    pool = _pool(1 << max(15, size.bit_length() + 1))
    start = zlib.crc32(key.encode()) % (len(pool) - size)
    return pool[start : start + size].reshape(REPLAYS, *shape)


def jitter(shape: tuple[int, ...], key: str, unit: Array | float = 1.0) -> Array:
    """Numbers between ±½ `unit` in the random replays and 0 in the others, always the same for one key."""
    noise = _draws(shape, key) * unit
    noise[:3].fill(0.0)
    return noise


def worked(values: Array, unit: Array | float, key: str, terms: int = 1) -> Array:
    """A result that the person may have rounded before going on, as they may each of its `terms`."""
    moved = jitter(values.shape[1:], key, unit * (terms / 2) ** 0.5 if terms > 2 else unit)
    moved[1] = np.copysign(0.5 * unit, -values[0])
    moved += values
    return moved


def written(entry: Entry, key: str) -> Array:
    """Numbers on the sheet, of which the person may have kept more digits."""
    noise = jitter(entry.values.shape, key)
    noise[2] = 0.5 * np.sign(entry.values)
    return entry.values + noise * entry.unit


@dataclass(frozen=True, eq=False)
class Verdict:
    """One written quantity against its replays."""

    expected: Array
    tolerance: Array  # on the side where the written value lies
    miss: Array  # |written − expected|, and 0 in blank cells
    wrong: Mask
    misfit: float  # the largest miss, as a fraction of the quantity's size
    close: bool  # right to the last place
    status: Status  # "skipped" where rounding can explain a material difference

    @property
    def distance(self) -> tuple[bool, int, float]:
        """Sorts the verdicts on one quantity, the nearest first."""
        return self.status != "passed", int(np.count_nonzero(self.wrong)), self.misfit


def _all(cells: Mask) -> bool:
    return bool(np.count_nonzero(cells) == cells.size)


def judge(entry: Entry, replays: Array, size: float | None = None) -> Verdict:
    """`size` is what to measure against, where the quantity's own largest entry would mislead."""
    expected = replays[0]
    difference = entry.values - expected
    side = np.sign(difference)
    # Rounding moves a number by half a unit; truncation by a whole one, but only towards zero.
    tolerance = np.where(side * expected <= 0, _LAST_PLACE, 0.5 * _LAST_PLACE) * entry.unit
    size = max(size or largest_size(expected), TINY)
    miss = abs(difference) * entry.given
    close = _all(miss <= tolerance)
    if len(replays) > 1:
        moves = (replays[1:] - expected) / size
        drift = np.maximum(np.maximum(moves[0] * side, moves[1] * side), 0.0)
        spread = np.sqrt(np.vecdot(moves[2:], moves[2:], axis=0) / (REPLAYS - 3))
        tolerance += np.maximum(SPREADS * spread, drift + SPREADS_AFTER_DRIFT * spread) * size
    wrong = miss > tolerance
    # NaN, after an overflow, is material too
    material = not close and not _all(miss <= MATERIAL * size + 2 * entry.unit)
    status: Status = (
        "failed" if not close and np.count_nonzero(wrong) else "skipped" if material else "passed"
    )
    return Verdict(expected, tolerance, miss, wrong, largest_size(miss) / size, close, status)
