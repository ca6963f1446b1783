"""The inner loop of NIPALS, literally: w from u, t from w, c from t, u from c, and round again."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from nipals.base.arrays import Array, norm
from nipals.base.errors import InputError
from nipals.base.stored import Stored
from nipals.core.algebra import Known, normalised
from nipals.core.method import Method

TOLERANCE = 1e-13  # the error that may be left in w
MOST_PASSES = 10_000
_PLAIN_PASSES = 50  # after these a slow loop may leap ahead

Event = Literal["", "squared", "restarted", "extrapolated"]


class Unsettled(InputError):
    """The loop of component `number` was still moving at its limit of passes."""

    def __init__(self, message: str, number: int = 0) -> None:
        super().__init__(message)
        self.number = number


def passes(method: Method, known: Known, start: Array | None = None) -> Iterator[Known]:
    """Pass after pass, without end. `known` has E and F."""
    vectors = dict(known)
    first_column = known[method.start][:, :1]  # for PLS, u is the first column of F
    vectors[method.fed] = first_column if start is None else start
    while True:
        for letter, equation in method.loop.items():
            vectors[letter] = equation.value(vectors)
        yield dict(vectors)


def settle(
    method: Method,
    known: Known,
    start: Array | None = None,
    tolerance: float = TOLERANCE,
    keep: bool = True,
    most_passes: int = 0,
) -> Iteration:
    """Make passes until w no longer moves.

    Without `keep` nobody will read the passes, so only the last is recorded, and the leaps start at once.
    """
    vectors = {**known, method.fed: known[method.start][:, :1] if start is None else start}
    w = method.loop["w"].value(vectors)
    if not method.has_loop(known["F"].shape[1]):
        return single_pass(w[:, 0])
    to_next_w = method.after_weights[: method.after_weights.index(method.fed) + 1]
    record: deque[tuple[Array, float, Event]] = deque(maxlen=None if keep else 1)
    move, next_leap = np.zeros_like(w), _PLAIN_PASSES if keep else 3
    event: Event = ""
    for number in range(1, (most_passes or MOST_PASSES) + 1):
        vectors["w"] = w
        method.work_out(to_next_w, vectors)
        following = method.loop["w"].value(vectors)
        earlier, move = move, following - w
        record.append((w[:, 0], change := norm(move), event))
        if change <= tolerance:
            break
        leap = None
        if number == next_leap:  # ever more seldom, so that what a leap stirs up can die down
            leap, next_leap = _leap(earlier, move), number + max(3, number // 5)
        w, event = (following, "") if leap is None else (normalised(following + leap), "extrapolated")
    weights, changes, events = zip(*record, strict=True)
    return Iteration(np.array(weights), True, np.array(changes), events, settled=change <= tolerance)


def _leap(earlier: Array, move: Array) -> Array | None:
    """The sum of all the moves to come, if they are small and shrink along one line by a steady ratio."""
    product = float(np.vdot(earlier, move))
    ratio = product / norm(earlier) ** 2
    if abs(product) < 0.999 * norm(earlier) * norm(move) or abs(ratio) >= 1:
        return None
    leap = move * ratio / (1 - ratio)
    return leap if norm(leap) < 0.01 else None


def rest_of_pass(method: Method, known: Known, w: Any) -> dict[str, Any]:
    """`known`, with the vectors of the pass that has these weights."""
    vectors = {**known, "w": w}
    method.work_out(method.after_weights, vectors)
    return vectors


@dataclass(frozen=True, eq=False)
class Iteration(Stored):
    """The course of one inner loop. Pass i used `iterates[i]`: w itself, or else v with w = unit(Sv)."""

    iterates: Array
    holds_w: bool
    changes: Array  # how far each pass moved the iterate
    events: tuple[Event, ...]  # what happened just before each pass
    squarings: int = 0
    gap: float = 1.0  # (σ₁ − σ₂) ÷ σ₁
    tied: bool = False
    settled: bool = True  # False if the last run of passes ended at its limit

    def weights(self, S: Array, index: int = -1) -> Array:
        """w as a column. S is the method's driver."""
        iterate: Array = self.iterates[index][:, None]
        return iterate.copy() if self.holds_w else normalised(S @ iterate)


def single_pass(w: Array) -> Iteration:
    """The record of a component that needs no loop."""
    return Iteration(w[None, :], True, np.zeros(1), ("",))
