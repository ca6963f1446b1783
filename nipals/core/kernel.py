"""The fast kernel behind `fit` and cross-validation. It never deflates X, and only updates S = E′F.

It sees X only through products with E₀′E₀, which squares the condition number. So it measures how much each
component amplified rounding error, and says which problems it cannot vouch for. The caller redoes those by
the textbook route. Every array may have leading batch axes, one entry for each fold.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nipals.base.arrays import EPS, TINY, Array, Mask
from nipals.core.rules import noise_level, pcr_noise_level, tied
from nipals.core.settings import Method

AMPLIFICATION = 1e5  # the most by which a trusted component may multiply eps


@dataclass(frozen=True)
class Problem:
    """E₀ and F₀, in working units, as the kernel needs them."""

    S: Array  # F₀′E₀, m×p; the kernel overwrites it
    gram_times: Callable[[Array], Array]  # r → E₀′E₀r
    principal_axes: Callable[[int], tuple[Array, Array]]  # for PCR: leading eigenvalues and vectors of E₀′E₀
    error_weights: Array  # the sums of squares from which each column's products were computed
    x_squares: Any  # ‖E₀‖²
    y_squares: Any  # ‖F₀‖²
    x_size: Any  # as in `rules.noise_level`
    y_size: Any
    most: Any  # the number of components that the problem can have


class Solution(NamedTuple):
    """One row per component, of either sign. Rows from `found` on mean nothing."""

    V: Array  # w, not normalised
    R: Array
    P: Array
    Q: Array  # b·c
    found: Any
    trusted: Mask


def solve(problem: Problem, method: Method, wanted: int) -> Solution:
    """Up to `wanted` components by "pls" or "pcr"."""
    S = problem.S
    *batch, m, p = S.shape
    most = min(wanted, int(np.max(problem.most)))
    V, R, P = np.zeros((3, *batch, most, p))
    Q = np.zeros((*batch, most, m))
    top = np.zeros((*batch, most, 2))  # the two largest squared singular values
    floor = 0.5 * EPS * np.sqrt(problem.x_squares * problem.y_squares)  # the error that updating leaves in S
    if method == "pcr":
        values, V[...] = problem.principal_axes(most)
        top[..., 0], top[..., 1] = values[..., :-1], values[..., 1:]
    # Without a batch, the plain `dot` does the same as these three with a third of the overhead.
    matvec, vecmat, vecdot = (np.matvec, np.vecmat, _vecdot) if batch else (np.dot, np.dot, np.dot)
    with np.errstate(all="ignore"):  # past a problem's last component its numbers are noise, and are ignored
        for k in range(most):
            v, r, loading = V[..., k, :], R[..., k, :], P[..., k, :]
            if method == "pls":
                v[...] = S[..., 0, :] if m == 1 else _leading(S, top[..., k, :])
                if k % 8 == 7 and (np.vecdot(v, v) <= floor**2).all():
                    break
            np.subtract(v, vecmat(matvec(P[..., :k, :], v), R[..., :k, :]) if k else 0.0, r)
            g = problem.gram_times(r)
            shrink = (abs(vecdot(r, g)) + TINY) ** -0.5
            r *= shrink
            np.multiply(g, shrink, loading)
            q = Q[..., k, :] = matvec(S, r)
            S -= q[..., None] * loading[..., None, :] if batch else q[:, None].dot(loading[None])
        if method == "pls":
            top[..., 0] = np.vecdot(V, V)
        return Solution(V, R, P, Q, *_judge(problem, method, R, P, Q, np.sqrt(abs(top)), floor))


def _vecdot(a: Array, b: Array) -> Any:
    return np.vecdot(a, b)[..., None]


def _leading(S: Array, top: Array) -> Any:
    """σ₁·w. It also puts σ₂² in top[1]."""
    m, p = S.shape[-2:]
    M = S @ S.mT if m <= p else S.mT @ S
    try:
        values, vectors = np.linalg.eigh(M)
    except np.linalg.LinAlgError:  # a problem that ended earlier has overflowed
        values, vectors = np.linalg.eigh(np.where(np.isfinite(M), M, 0.0))
    top[..., 1] = values[..., -2] if p > 1 else 0.0
    return np.vecmat(vectors[..., -1], S) if m <= p else vectors[..., -1] * np.sqrt(abs(values[..., -1:]))


def _judge(
    problem: Problem, method: Method, R: Array, P: Array, Q: Array, top: Array, floor: Any
) -> tuple[Any, Mask]:
    """Apply the stop rule, and say whether the components before it, and the stop itself, can be trusted."""

    first, second = top[..., 0], top[..., 1]
    index = np.arange(first.shape[-1])
    totals: Any = problem.x_squares, problem.y_squares, problem.x_size, problem.y_size, problem.most, floor
    if first.ndim > 1:
        totals = tuple(np.asarray(total)[..., None] for total in totals)
    x_squares, y_squares, x_size, y_size, most, floor = totals
    e_norm, f_norm = np.sqrt(abs(x_squares - _before(P))), np.sqrt(abs(y_squares - _before(Q)))
    # PCR trusts only large components, far above what summing the rows can add to the level.
    noise = (
        pcr_noise_level(x_size, 0.0, 0) if method == "pcr" else noise_level(x_size, y_size, e_norm, f_norm)
    )
    possible = index < most
    kept = np.logical_and.accumulate((first > noise) & possible, axis=-1)
    found = kept.sum(axis=-1)
    skew = np.where(index[:, None] > index, R @ P.mT, 0.0)  # of T′T: cancellation in forming r shows here
    amplified = np.maximum(np.matvec(R * R, problem.error_weights), np.sqrt(np.vecdot(skew, skew)) / EPS)
    sound = (amplified < AMPLIFICATION) & ~tied(first, second, noise)
    if method == "pcr":  # an eigenvector's error is eps·λ₁ over its gap; a zero λ is known only to eps·λ₁
        sound &= first[..., :1] ** 2 < AMPLIFICATION * (first**2 - second**2)
    doubtful = kept & ~sound
    if not kept.all():
        sure = (first <= noise) & (noise >= floor) & (method == "pls")
        doubtful |= (index == found[..., None]) & possible & ~sure
    return found, ~doubtful.any(axis=-1)


def _before(vectors: Array) -> Array:
    """For each component, the sum of squares that those before it took."""
    taken = np.zeros(vectors.shape[:-1])
    np.add.accumulate(np.vecdot(vectors, vectors)[..., :-1], axis=-1, out=taken[..., 1:])
    return taken
