"""The inner loop of NIPALS, literally: w from u, t from w, c from t, u from c, and round again."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any, Literal

import numpy as np

from nipals.base.arrays import Array, norm
from nipals.base.stored import Stored
from nipals.core.algebra import Known, normalised
from nipals.core.method import Method

TOLERANCE = 1e-13  # the error that may be left in w
MOST_PASSES = 10_000

Event = Literal["", "squared", "restarted"]
_NO_EVENT: tuple[Event, ...] = ("",)


def passes(method: Method, known: Known) -> Iterator[Known]:
    """Pass after pass, without end. `known` has E and F."""
    vectors = dict(known)
    vectors[method.fed] = known[method.start][:, :1]  # for PLS, u is the first column of F
    while True:
        for letter, equation in method.loop.items():
            vectors[letter] = equation.value(vectors)
        yield dict(vectors)


def settle(method: Method, known: Known) -> Iteration:
    """Make passes until w no longer moves."""
    if not method.has_loop(known["F"].shape[1]):
        return single_pass(next(passes(method, known))["w"][:, 0])
    weights, changes = [], []
    for before, after in islice(pairwise(passes(method, known)), MOST_PASSES):
        weights.append(before["w"][:, 0])
        changes.append(norm(after["w"] - before["w"]))
        if changes[-1] <= TOLERANCE:
            break
    events = _NO_EVENT * len(changes)
    return Iteration(np.array(weights), True, np.array(changes), events, settled=changes[-1] <= TOLERANCE)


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
