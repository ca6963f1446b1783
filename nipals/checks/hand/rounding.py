"""What honest rounding can do to a result, found by replaying the calculation with jittered numbers.

Every array here has a first axis of replays. Replay 0 takes each number as it stands. Replay 1 is the drift
of someone who truncates as they go, and replay 2 that of someone who truncates only what they write down.
In the others each number is moved at random by up to half a unit in its last place.
"""

import zlib
from dataclasses import dataclass
from functools import cache

import numpy as np

from nipals.base.arrays import TINY, Array, Mask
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


def jitter(shape: tuple[int, ...], key: str) -> Array:
    """Numbers between ±½ in the random replays and 0 in the others, always the same for one key."""
    size = REPLAYS * (shape[0] if len(shape) == 1 else shape[0] * shape[1])
    pool = _pool(1 << max(15, size.bit_length() + 1))
    start = zlib.crc32(key.encode()) % (len(pool) - size)
    noise = pool[start : start + size].reshape(REPLAYS, *shape).copy()
    noise[:3] = 0.0
    return noise


def worked(values: Array, unit: Array | float, key: str, terms: int = 1) -> Array:
    """A result that the person may have rounded before going on, as they may each of its `terms`."""
    noise = jitter(values.shape[1:], key)
    if terms > 2:
        noise *= (terms / 2) ** 0.5
    noise[1] = np.copysign(0.5, -values[0])
    return values + noise * unit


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


def judge(entry: Entry, replays: Array, size: float | None = None) -> Verdict:
    """`size` is what to measure against, where the quantity's own largest entry would mislead."""
    expected = replays[0]
    difference = entry.values - expected
    side = np.sign(difference)
    # Rounding moves a number by half a unit; truncation by a whole one, but only towards zero.
    tolerance = np.where(side * expected <= 0, _LAST_PLACE, 0.5 * _LAST_PLACE) * entry.unit
    size = max(size or float(abs(expected).max()), TINY)
    miss = abs(difference) * entry.given
    close = bool((miss <= tolerance).all())
    if len(replays) > 1:
        moves = (replays[1:] - expected) / size
        drift = np.maximum(np.maximum(moves[0] * side, moves[1] * side), 0.0)
        spread = np.sqrt(np.einsum("r...,r...->...", moves[2:], moves[2:]) / (REPLAYS - 3))
        tolerance = tolerance + np.maximum(SPREADS * spread, drift + SPREADS_AFTER_DRIFT * spread) * size
    wrong = miss > tolerance
    material = not (miss <= MATERIAL * size + 2 * entry.unit).all()  # so is NaN, after an overflow
    status: Status = "failed" if wrong.any() else "skipped" if material else "passed"
    return Verdict(expected, tolerance, miss, wrong, float(miss.max()) / size, close, status)
