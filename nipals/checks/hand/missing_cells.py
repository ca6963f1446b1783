"""The loop where cells are missing. No SVD gives its answer, so it is run."""

from dataclasses import dataclass

import numpy as np

from nipals.base.arrays import Array, norm
from nipals.checks.hand.formulas import Index, divide
from nipals.checks.hand.place import Place
from nipals.checks.hand.rounding import jitter
from nipals.checks.hand.weights import LOOSEST_STOP, next_weights, rest_of_pass
from nipals.core import loop
from nipals.core.algebra import Known, Number, regress
from nipals.core.conventions import WOLD, Convention
from nipals.core.method import Method
from nipals.core.quantities import E, F, M, N, c, t, w

_NUDGE = 1e-6
_TOLERANCE = 1e-10
_MOST_PASSES = 500  # a slower loop magnifies rounding so much that nothing could be told from its answer
_NEAR = 0.1  # how close a written w must lie to another answer of the loop to count as that one

# Wold's lengths, in which the programs that skip cells print their components.
_WOLD = dict(t=regress(E, M, w), c=regress(F.T, N.T, t), b=Number(1.0), F=F - (t @ c.T) * N)


def written_over_present(method: Method, convention: Convention) -> Method:
    if convention is not WOLD:
        return method
    return method.but(**{letter: _WOLD[letter] for letter in _WOLD if letter in method.equations})


@dataclass(frozen=True)
class SettledOverPresent:
    """The w that a pass leaves as it is.

    If a pass multiplies a small error by the matrix J, then whatever one pass gets wrong, and the change at
    which the person stopped, are both left magnified by J(I − J)⁻¹.
    """

    equation: str = ""

    def __call__(self, at: Place) -> Array:
        known = at.exactly()
        weights = _answer(at, known)
        if at.track.exact:
            return weights[None]
        moved = next_weights(at, weights[None])
        error = moved - moved[0]
        stop = max(1.5 * float(np.max(at.precision.working_unit(weights))), LOOSEST_STOP)
        J = _growth(at.method, known, weights)
        magnifier = J @ np.linalg.pinv(np.eye(len(J)) - J)
        left = weights + (error + stop * jitter(weights.shape, f"stop {at.name}")) @ magnifier.T
        return np.asarray(divide(left, np.linalg.norm(left, axis=1, keepdims=True)) + error)

    def arithmetic(self, at: Place, index: Index) -> str:
        return rest_of_pass(at, at.track.estimate(at.name)).arithmetic(at.method.loop["w"], index)


def _answer(at: Place, known: Known) -> Array:
    """That of the usual start, or another that the person has reached: a loop may start anywhere."""
    method, table = at.method, known[at.method.start]
    first = int(table.any(axis=0).argmax())
    usual = loop.settle(
        method, known, table[:, [first]], _TOLERANCE, keep=False, most_passes=_MOST_PASSES
    ).iterates[-1]
    entry = at.track.sheet.entries.get(at.name)
    if entry is None or not entry.given.all() or _apart(usual, entry.values) < _NEAR:
        return np.asarray(usual)
    start = loop.rest_of_pass(method, known, entry.values[:, None])[method.fed]
    other = loop.settle(method, known, start, _TOLERANCE, keep=False, most_passes=_MOST_PASSES)
    is_reached = other.settled and _apart(other.iterates[-1], entry.values) < _NEAR
    return np.asarray(other.iterates[-1] if is_reached else usual)


def _apart(one: Array, other: Array) -> float:
    return min(norm(one - other), norm(one + other))


def _growth(method: Method, known: Known, weights: Array) -> Array:
    """J, by nudging each weight in turn."""

    def after_a_pass(w: Array) -> Array:
        return np.asarray(method.loop["w"].value(loop.rest_of_pass(method, known, w[:, None]))[:, 0])

    nudged = [after_a_pass(weights + nudge) for nudge in _NUDGE * np.eye(len(weights))]
    return np.nan_to_num((np.array(nudged) - after_a_pass(weights)).T / _NUDGE, posinf=0.0, neginf=0.0)
