"""The inner loop, run on a small matrix.

With S = E′F, one pass (w from u, t from w, c from t, u from c) maps c to unit(S′S c). So the loop is power
iteration, and it gives the same sequence on S′S or SS′, whichever is smaller, without touching E again.
LAPACK's eigenvalues judge the result; no vector is ever taken from it.
"""

import math
from itertools import pairwise

import numpy as np

from nipals.base.arrays import EPS, TINY, Array, norm
from nipals.core.algebra import normalised
from nipals.core.loop import TOLERANCE, Event, Iteration, single_pass
from nipals.core.rules import TIE, tied

PLAIN_PASSES = 100


def iterate(S: Array, start: Array, noise: float) -> Iteration | None:
    """Find the leading left singular vector of S from w = unit(S·start). None if σ₁ is only `noise`."""
    if S.shape[1] == 1:
        return single_pass(normalised(S[:, 0])) if norm(S) > noise else None
    holds_w = S.shape[0] < S.shape[1]
    M = S @ S.T if holds_w else S.T @ S
    first, second = _two_largest_singular_values(M)
    if first <= noise:
        return None
    loop = _PowerIteration(M / first**2, gap=(first - second) / first)

    first_weights = S @ start
    settled = False
    if norm(first_weights) > noise:  # or else E′u = 0, and the first pass has nothing to normalise
        settled = loop.run(normalised(first_weights) if holds_w else start, "")
        if not settled:
            settled = loop.run(normalised(loop.high_power() @ loop.last), "squared")
    if not settled or not loop.is_on_largest():
        settled = loop.restart()

    iterates, changes = np.concatenate(loop.iterates), np.concatenate(loop.changes)
    is_tied = bool(tied(first, second, noise))
    return Iteration(
        iterates, holds_w, changes, tuple(loop.events), loop.squarings, loop.gap, is_tied, settled
    )


def _two_largest_singular_values(M: Array) -> tuple[float, float]:
    """Of S, from its product M. The second is 0 if there is only one."""
    eigenvalues = [0.0, *np.linalg.eigvalsh(M)[-2:].tolist()]
    return math.sqrt(max(eigenvalues[-1], 0.0)), math.sqrt(max(eigenvalues[-2], 0.0))


class _PowerIteration:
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
            count = int(settled.argmax()) + 1 if np.count_nonzero(settled) else len(changes)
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

    def is_on_largest(self) -> bool:
        """Whether the last iterate has the largest eigenvalue, not merely some eigenvalue."""
        v = self.last
        return bool(1 - v @ self.M @ v <= TIE)

    def restart(self) -> bool:
        """Start again from the longest column of a high power, which cannot miss the leading vector."""
        power = self.high_power()
        return self.run(normalised(power[:, power.diagonal().argmax()]), "restarted")
