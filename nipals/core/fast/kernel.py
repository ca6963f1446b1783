"""The fast kernel behind `fit` and cross-validation. It never deflates X, and only updates S = E′F.

It sees X only through products with E₀′E₀, which squares the condition number. So it measures how much each
component amplified rounding error, and says which problems it cannot vouch for. The caller redoes those by
the textbook route. Every array may have a leading batch axis, with one entry for each fold.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nipals.base.arrays import EPS, TINY, Array, Mask
from nipals.core.method import Method
from nipals.core.rules import noise_level, pcr_noise_level, tied

_LOOK_EVERY = 8  # components; looking for the end of the covariance costs as much as a small component
AMPLIFICATION = 1e5  # the most by which a trusted component may multiply eps


@dataclass(frozen=True)
class Problem:
    """E₀ and F₀, in working units, as the kernel needs them."""

    S: Array  # F₀′E₀, m×p; the kernel overwrites it
    gram_times: Callable[[Array], Array]  # r → E₀′E₀r
    principal_axes: Callable[[int], tuple[Array, Array]]  # for PCR: leading eigenvalues and vectors of E₀′E₀
    error_weights: Array | None  # the sums of squares behind each column's products; None asks for no trust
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
    """Up to `wanted` components, by the method's shortcut."""
    assert method.shortcut
    with np.errstate(all="ignore"):  # past a problem's last component its numbers are noise, and are ignored
        return _SHORTCUTS[method.shortcut](
            _Vectors(problem, min(wanted, int(np.asarray(problem.most).max())))
        )


def _by_covariance(vectors: _Vectors) -> Solution:
    """PLS: each w is the leading singular vector of what is left of S."""
    problem, S, V = vectors.problem, vectors.problem.S, vectors.V
    second_squares = np.zeros(V.shape[:-1])
    floor = 0.5 * EPS * np.sqrt(problem.x_squares * problem.y_squares)  # the error that updating leaves in S
    for k in range(V.shape[-2]):
        if S.shape[-2] == 1:
            V[..., k, :] = S[..., 0, :]
        else:
            V[..., k, :], second_squares[..., k] = _leading(S)
        is_time_to_look = (k + 1) % _LOOK_EVERY == 0
        if is_time_to_look and (np.vecdot(V[..., k, :], V[..., k, :]) <= floor**2).all():
            break
        vectors.complete(k)

    first, second = np.sqrt(np.vecdot(V, V)), np.sqrt(abs(second_squares))
    e_norm = np.sqrt(abs(vectors.each(problem.x_squares) - _before(vectors.P)))
    f_norm = np.sqrt(abs(vectors.each(problem.y_squares) - _before(vectors.Q)))
    noise = noise_level(vectors.each(problem.x_size), vectors.each(problem.y_size), e_norm, f_norm)
    stop_is_sure = (first <= noise) & (noise >= vectors.each(floor))
    return vectors.judged(first > noise, ~tied(first, second, noise), stop_is_sure)


def _by_variance(vectors: _Vectors) -> Solution:
    """PCR: the w are the leading eigenvectors of E₀′E₀."""
    count = vectors.V.shape[-2]
    eigenvalues, vectors.V[...] = vectors.problem.principal_axes(count)
    for k in range(count):
        vectors.complete(k)

    singular_values = np.sqrt(abs(eigenvalues))
    first, second = singular_values[..., :-1], singular_values[..., 1:]
    # Only large components are trusted, far above what summing the rows can add to this level.
    noise = pcr_noise_level(vectors.each(vectors.problem.x_size), 0.0, 0)
    # An eigenvector's error is eps·λ₁ over its gap, and a zero λ is known only to eps·λ₁.
    has_gap = first[..., :1] ** 2 < AMPLIFICATION * (first**2 - second**2)
    return vectors.judged(first > noise, has_gap & ~tied(first, second, noise), np.False_)


_SHORTCUTS = {"covariance": _by_covariance, "variance": _by_variance}


class _Vectors:
    """The components, as they are filled in."""

    def __init__(self, problem: Problem, most: int) -> None:
        *batch, m, p = problem.S.shape
        self.problem, self.is_batch = problem, bool(batch)
        self.V, self.R, self.P = np.zeros((3, *batch, most, p))
        self.Q = np.zeros((*batch, most, m))

    def complete(self, k: int) -> None:
        """From the weights of component k: its r, p and q = b·c. Then take it out of S."""
        matvec, vecmat, vecdot = _BATCHED_PRODUCTS if self.is_batch else _PLAIN_PRODUCTS
        S, w, r, p = self.problem.S, self.V[..., k, :], self.R[..., k, :], self.P[..., k, :]
        along_earlier = vecmat(matvec(self.P[..., :k, :], w), self.R[..., :k, :]) if k else 0.0
        np.subtract(w, along_earlier, r)
        unscaled_p = self.problem.gram_times(r)
        to_unit_score = (abs(vecdot(r, unscaled_p)) + TINY) ** -0.5
        r *= to_unit_score
        np.multiply(unscaled_p, to_unit_score, p)
        q = self.Q[..., k, :] = matvec(S, r)
        S -= np.einsum("fj,fi->fji", q, p) if self.is_batch else q[:, None].dot(p[None])

    def each(self, total: Any) -> Any:
        """A number of each problem, shaped to go with each of its components."""
        return np.asarray(total)[..., None] if self.is_batch else total

    def judged(self, above_noise: Mask, is_clear: Mask, stop_is_sure: Any) -> Solution:
        """Apply the stop rule, and say whether the components before it, and the stop itself, are trusted."""
        R, index = self.R, np.arange(above_noise.shape[-1])
        possible = index < self.each(self.problem.most)
        kept = np.logical_and.accumulate(above_noise & possible, axis=-1)
        found = kept.sum(axis=-1)
        if self.problem.error_weights is None:
            return Solution(self.V, R, self.P, self.Q, found, np.zeros_like(found, dtype=bool))
        skew = np.where(index[:, None] > index, R @ self.P.mT, 0.0)  # of T′T: cancellation in r shows here
        of_products = np.matvec(R * R, self.problem.error_weights)
        amplified = np.maximum(of_products, np.sqrt(np.vecdot(skew, skew)) / EPS)
        doubtful = kept & ~((amplified < AMPLIFICATION) & is_clear)
        if not kept.all():
            doubtful |= (index == found[..., None]) & possible & ~stop_is_sure
        return Solution(self.V, R, self.P, self.Q, found, ~doubtful.any(axis=-1))


def _vecdot(a: Array, b: Array) -> Any:
    return np.vecdot(a, b)[..., None]


# Without a batch, the plain `dot` does the same as these three with a third of the overhead.
_BATCHED_PRODUCTS: tuple[Any, ...] = (np.matvec, np.vecmat, _vecdot)
_PLAIN_PRODUCTS: tuple[Any, ...] = (np.ndarray.dot,) * 3


def _leading(S: Array) -> tuple[Any, Any]:
    """σ₁·w, and σ₂²."""
    m, p = S.shape[-2:]
    M = S @ S.mT if m <= p else S.mT @ S
    try:
        values, vectors = np.linalg.eigh(M)
    except np.linalg.LinAlgError:  # a problem that ended earlier has overflowed
        values, vectors = np.linalg.eigh(np.where(np.isfinite(M), M, 0.0))
    leading = vectors[..., -1]
    weights = np.vecmat(leading, S) if m <= p else leading * np.sqrt(abs(values[..., -1:]))
    return weights, values[..., -2] if p > 1 else 0.0


def _before(vectors: Array) -> Array:
    """For each component, the sum of squares that those before it took."""
    taken = np.zeros(vectors.shape[:-1])
    np.add.accumulate(np.vecdot(vectors, vectors)[..., :-1], axis=-1, out=taken[..., 1:])
    return taken
