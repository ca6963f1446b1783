"""NIPALS as the textbook has it: the inner loop, then explicit deflation. Read it beside Abdi (2003)."""

import numpy as np

from nipals.base.arrays import CACHE, EPS, Array, blocks, norm
from nipals.core import equations
from nipals.core.components import Components
from nipals.core.inner import Iteration, iterate, single_pass
from nipals.core.rules import (
    NOISE,
    UNEVEN,
    leading_sign,
    most_components,
    noise_level,
    pcr_noise_level,
    score_noise_level,
)
from nipals.core.scaling import Scaling
from nipals.core.settings import Method


def extract(
    E: Array, F: Array, x: Scaling, y: Scaling, method: Method, wanted: int
) -> tuple[Components, list[Iteration]]:
    """Up to `wanted` components of E₀ and F₀, which are in working units and are deflated in place."""
    n, m = F.shape
    most = min(wanted, most_components(n, (~x.constant).sum()))
    W, P, R = np.empty((3, most, E.shape[1]))
    T, U = np.empty((2, most, n))
    C, b = np.empty((most, m)), np.empty(most)
    loops: list[Iteration] = []
    e_norm = norm(x.lengths)
    for k in range(most):
        S = driver(E, F, method)
        loop = _inner_loop(E, S, x, method, stop_level(method, x, y, e_norm, F))
        if loop is None:
            break
        w, t, c, u = equations.from_weights(E, F, loop.weights(S))
        if x.uneven and only_rounding(E, w, w - (P[:k] @ w) @ R[:k], x):
            break
        if method == "pcr" and abs(equations.slope(t, u)) <= NOISE * y.size:  # t says nothing about Y
            sign = leading_sign(w)
            c = sign * np.eye(m)[0]
            u = equations.y_scores(F, c)
            b[k] = 0.0
        else:
            sign = leading_sign(c)
            b[k] = equations.slope(t, u)
        W[k], T[k], C[k], U[k] = sign * w, sign * t, sign * c, sign * u
        P[k] = equations.x_loadings(E, T[k])
        R[k] = (W[k] - (P[:k] @ W[k]) @ R[:k]) / (P[k] @ W[k])  # R = W(P′W)⁻¹, as P′W is triangular
        loops.append(loop)
        if k + 1 < most:
            deflate(E, F, T[k], P[k], b[k], C[k])
            left = e_norm**2 - P[k].dot(P[k])  # saves a pass over E, until it has lost too many digits
            e_norm = left**0.5 if left > 1e-8 else norm(E)
    k = len(loops)
    is_tied = np.array([loop.tied for loop in loops], dtype=bool)
    return Components(W[:k], P[:k], C[:k], R[:k], b[:k], is_tied, T[:k], U[:k]), loops


def stop_level(method: Method, x: Scaling, y: Scaling, e_norm: float, F: Array) -> float:
    """The singular value of `driver` at or below which nothing is left to extract."""
    if method == "pcr":
        return float(pcr_noise_level(x.size, min(norm(x.lengths), x.size), len(F) + len(x.lengths)))
    return float(noise_level(x.size, y.size, e_norm, norm(F)))


def only_rounding(E: Array, w: Array, r: Array, x: Scaling) -> bool:
    """Whether the score Ew, which is E₀r, is no more than the rounding error of the columns in it."""
    return norm(E @ w) <= score_noise_level(x.sizes(len(E)), x.lengths, w, r, sum(E.shape))


def driver(E: Array, F: Array, method: Method) -> Array:
    """The matrix whose leading left singular vector is w: E′F, or E′ for principal components."""
    return E.T if method == "pcr" else (F.T @ E).T


def deflate(E: Array, F: Array, t: Array, p: Array, b: float, c: Array) -> None:
    """Take one component out of E and F, in place."""
    for rows in blocks(len(E), E.shape[1], CACHE):
        E[rows] -= equations.outer(t[rows], p)
    F[...] = equations.deflate_y(F, b, t, c)
    _clear_spent_giants(E, abs(p))


def _clear_spent_giants(E: Array, taken: Array) -> None:
    """Zero the rounding error that is all that remains of a huge column, or it would outweigh the others."""
    giants = np.flatnonzero(taken > UNEVEN**2 * taken.min(where=taken > 0, initial=np.inf))
    if len(giants):
        left = np.linalg.norm(E[:, giants], axis=0)
        E[:, giants[left <= NOISE * len(E) ** 0.5 * taken[giants]]] = 0.0


def spent_length(x: Scaling, rows: int) -> Array:
    """For each column of E, in working units, the length that is only the rounding error of deflation."""
    return 16 * EPS * x.sizes(rows)


def _inner_loop(E: Array, S: Array, x: Scaling, method: Method, noise: float) -> Iteration | None:
    if method == "pls":  # from u = the first column of F
        return iterate(S, (np.arange(S.shape[1]) == 0) * 1.0, noise)
    if method == "pcr":  # from t = the first column of E
        return iterate(S, equations.unit(E[:, 0]), noise)
    if norm(S) <= noise:
        return None
    squares = np.einsum("ij,ij->j", E, E)
    alive = np.sqrt(squares) > spent_length(x, len(E))
    slopes = np.divide(S[:, 0], squares, out=np.zeros(len(S)), where=alive)  # of y on each residual column
    return single_pass(equations.unit(slopes)) if slopes.any() else None
