"""The inner loop of NIPALS, run on a small matrix.

With S = E′F, one pass (w from u, t from w, c from t, u from c) maps c to unit(S′S c). So the loop is power
iteration, and it gives the same sequence on S′S or SS′, whichever is smaller, without touching E again.
LAPACK's eigenvalues judge the result; no vector is ever taken from it.
"""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from nipals.base.arrays import EPS, TINY, Array, norm
from nipals.core.equations import unit
from nipals.core.rules import TIE, tied

TOLERANCE = 1e-13
PLAIN_PASSES = 100

Event = Literal["", "squared", "restarted"]


@dataclass(frozen=True, eq=False)
class Iteration:
    """The course of one inner loop. Pass i used `iterates[i]`: w itself, or else v with w = unit(Sv)."""

    iterates: Array
    holds_w: bool
    changes: Array  # how far each pass moved the iterate
    events: tuple[Event, ...]  # what happened just before each pass
    squarings: int
    gap: float  # (σ₁ − σ₂) ÷ σ₁
    tied: bool
    settled: bool = True  # False if the last run of passes ended at its limit

    def weights(self, S: Array, index: int = -1) -> Array:
        iterate: Array = self.iterates[index]
        return iterate.copy() if self.holds_w else unit(S @ iterate)


def single_pass(w: Array) -> Iteration:
    """The record of a component that needs no loop."""
    return Iteration(w[None, :], True, np.zeros(1), ("",), 0, 1.0, False)


def iterate(S: Array, start: Array, noise: float) -> Iteration | None:
    """Find the leading left singular vector of S from w = unit(S·start). None if σ₁ is only `noise`."""
    if S.shape[1] == 1:
        return single_pass(unit(S[:, 0])) if norm(S) > noise else None
    holds_w = S.shape[0] < S.shape[1]
    M = S @ S.T if holds_w else S.T @ S
    *_, second, first = (math.sqrt(max(value, 0.0)) for value in [0.0, *np.linalg.eigvalsh(M)[-2:].tolist()])
    if first <= noise:
        return None
    loop = _Loop(M / first**2, gap=(first - second) / first)
    w = S @ start
    v = unit(w) if holds_w else start
    can_start = norm(w) > noise  # or else E′u = 0, and the first pass has nothing to normalise
    settled = can_start and (loop.run(v, "") or loop.run(unit(loop.high_power() @ loop.last), "squared"))
    if not (settled and loop.on_largest()):
        settled = loop.restart()
    is_tied = bool(tied(first, second, noise))
    events = tuple(loop.events)
    return Iteration(
        np.concatenate(loop.iterates),
        holds_w,
        np.concatenate(loop.changes),
        events,
        loop.squarings,
        loop.gap,
        is_tied,
        settled,
    )


class _Loop:
    """Power iteration on a matrix M whose largest eigenvalue is 1."""

    def __init__(self, M: Array, gap: float) -> None:
        self.M, self.gap = M, float(gap)
        # A pass moves by about the gap times the error left, but never by less than its own rounding.
        self.tolerance = max(TOLERANCE * self.gap, 4 * EPS * len(M) ** 0.5)
        self.batch = 3 + int(-16 / math.log(min(max(1 - self.gap, EPS), 0.99)))  # passes to gain 14 digits
        self.iterates: list[Array] = []
        self.changes: list[Array] = []
        self.events: list[Event] = []
        self.squarings = 0

    def run(self, v: Array, event: Event) -> bool:
        """Make passes from v, and say whether they settled."""
        done = 0
        while done < PLAIN_PASSES:
            # As the largest eigenvalue is 1, passes can be normalised and compared a batch at a time.
            V = np.empty((min(self.batch, PLAIN_PASSES - done) + 1, len(v)))
            V[0] = v
            for before, after in pairwise(V):
                self.M.dot(before, after)
            V /= np.sqrt(np.vecdot(V, V) + TINY)[:, None]
            moves = V[1:] - V[:-1]
            changes = np.sqrt(np.vecdot(moves, moves))
            settled = changes <= self.tolerance
            count = int(settled.argmax()) + 1 if settled.any() else len(changes)
            self.iterates.append(V[:count])
            self.changes.append(changes[:count])
            self.events += [event] + [""] * (count - 1)
            if settled[count - 1]:
                return True
            v, event, done = V[-1], "", done + count
        return False

    @property
    def last(self) -> Array:
        return np.asarray(self.iterates[-1][-1])

    def high_power(self) -> Array:
        """M squared until only its leading eigenvectors are left: k squarings are 2ᵏ passes."""
        power = self.M
        self.squarings = int(np.log2(50 / max(self.gap, TIE))) + 1  # shrinks the others by e⁻¹⁰⁰
        for _ in range(self.squarings):
            power = power @ power
            power /= power.trace()
        return power

    def on_largest(self) -> bool:
        """Whether the last iterate has the largest eigenvalue, not merely some eigenvalue."""
        v = self.last
        return bool(1 - v @ self.M @ v <= TIE)

    def restart(self) -> bool:
        """Start again from the longest column of a high power, which cannot miss the leading vector."""
        power = self.high_power()
        return self.run(unit(power[:, power.diagonal().argmax()]), "restarted")
