"""The fast kernel behind `fit` and cross-validation. It never deflates X, and only updates S = E′F.

It sees X only through products with E₀′E₀, which squares the condition number. So it measures how much each
component amplified rounding error, and says which problems it cannot vouch for. The caller redoes those by
the textbook route. Every array may have leading batch axes, one entry for each fold.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nipals.core.arrays import EPS, TINY, Array, Mask
from nipals.core.rules import noise_level, tied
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
    with np.errstate(all="ignore"):  # past a problem's last component its numbers are noise, and are ignored
        for k in range(most):
            v = V[..., k, :]
            if method == "pls":
                _leading(S, v, top[..., k, :])
                if k % 4 == 3 and (np.vecdot(v, v) <= floor**2).all():
                    break
            r = v - np.vecmat(np.matvec(P[..., :k, :], v), R[..., :k, :]) if k else v
            g = problem.gram_times(r)
            length = np.sqrt(abs(np.vecdot(r, g)) + TINY)[..., None]
            r = np.divide(r, length, out=R[..., k, :])
            loading = np.divide(g, length, out=P[..., k, :])
            q = np.matvec(S, r, out=Q[..., k, :])
            S -= q[..., None] * loading[..., None, :]
        if method == "pls":
            top[..., 0] = np.vecdot(V, V)
        return Solution(V, R, P, Q, *_judge(problem, method, R, P, Q, np.sqrt(abs(top)), floor))


def _leading(S: Array, v: Array, top: Array) -> None:
    """Put σ₁·w in v, and σ₂² in top[1]."""
    m, p = S.shape[-2:]
    if m == 1:
        v[...] = S[..., 0, :]
        return
    M = S @ S.mT if m <= p else S.mT @ S
    M[~np.isfinite(M)] = 0.0
    values, vectors = np.linalg.eigh(M)
    if m <= p:
        np.vecmat(vectors[..., -1], S, out=v)
    else:
        v[...] = vectors[..., -1] * np.sqrt(abs(values[..., -1:]))
    top[..., 1] = values[..., -2] if p > 1 else 0.0


def _judge(
    problem: Problem, method: Method, R: Array, P: Array, Q: Array, top: Array, floor: Any
) -> tuple[Any, Mask]:
    """Apply the stop rule, and say whether the components before it, and the stop itself, can be trusted."""

    def column(value: Any) -> Array:
        return np.asarray(value)[..., None]

    def norm_before(total: Any, vectors: Array) -> Any:
        taken = np.vecdot(vectors, vectors)
        before = np.zeros_like(taken)
        np.cumsum(taken[..., :-1], axis=-1, out=before[..., 1:])
        return np.sqrt(np.maximum(column(total) - before, 0.0))

    first, second = top[..., 0], top[..., 1]
    e_norm, f_norm = norm_before(problem.x_squares, P), norm_before(problem.y_squares, Q)
    noise = noise_level(method, column(problem.x_size), column(problem.y_size), e_norm, f_norm)
    index = np.arange(first.shape[-1])
    possible = index < column(problem.most)
    kept = np.logical_and.accumulate((first > noise) & possible, axis=-1)
    found = kept.sum(axis=-1)
    amplified = np.matvec(R * R, problem.error_weights)
    sound = (amplified < AMPLIFICATION) & ~tied(first, second, noise)
    skew = np.tril(R @ P.mT, -1)  # T′T below its diagonal: cancellation in forming r shows here
    sound &= np.vecdot(skew, skew) < (AMPLIFICATION * EPS) ** 2
    if method == "pcr":  # an eigenvector's error is eps·λ₁ over its gap; a zero λ is known only to eps·λ₁
        sound &= first[..., :1] ** 2 < AMPLIFICATION * (first**2 - second**2)
        sure_stop = np.zeros_like(kept)
    else:
        sure_stop = (first <= noise) & (noise >= column(floor))
    doubtful_stop = (index == column(found)) & possible & ~sure_stop
    return found, ~((kept & ~sound) | doubtful_stop).any(axis=-1)
