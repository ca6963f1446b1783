"""Components by SVD, with a say in each w: SIMPLS, a tie resolved another way, or a known wrong recipe."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nipals.base.arrays import TINY, Array
from nipals.core import equations
from nipals.core.rules import leading_sign


class Parts(NamedTuple):
    """One column per component, as in Abdi (2003) and in working units. A gap is (σ₁ − σ₂) ÷ σ₁."""

    W: Array
    T: Array
    C: Array
    U: Array
    P: Array
    R: Array
    b: Array
    gaps: Array

    def first(self, count: int) -> "Parts":
        return Parts(*(array[..., :count] for array in self))


class Stage(NamedTuple):
    """What component `k` (from 0) starts from: the residuals, and the SVD that w comes from."""

    k: int
    E: Array
    F: Array
    left: Array
    sigma: Array


Choice = Callable[[Stage], Array | None]  # w, or None to stop


def leading(stage: Stage) -> Array:
    return stage.left[:, 0]


def replay(E: Array, F: Array, count: int, simpls: bool, choose: Choice = leading) -> Parts:
    """Up to `count` components.

    SIMPLS (de Jong 1993) takes w from E₀′F₀ with the earlier p projected out. That equals E′F with them
    projected out, and then E₀w = Ew, so it is written here as NIPALS with one more line.
    """
    (n, p), m = E.shape, F.shape[1]
    W, T, C, U, P, R = (np.zeros((rows, count)) for rows in (p, n, m, n, p, p))
    parts = Parts(W, T, C, U, P, R, np.zeros(count), np.zeros(count))
    for k in range(count):
        S = E.T @ F
        if simpls and k:
            V = np.linalg.qr(P[:, :k])[0]
            S = S - V @ (V.T @ S)
        left, sigma, _ = np.linalg.svd(S, full_matrices=False)
        chosen = choose(Stage(k, E, F, left, sigma))
        if chosen is None:
            return parts.first(k)
        w, t, c, u = equations.from_weights(E, F, chosen)
        W[:, k], T[:, k], C[:, k], U[:, k] = (leading_sign(c) * v for v in (w, t, c, u))
        P[:, k], parts.b[k] = equations.x_loadings(E, T[:, k]), equations.slope(t, u)
        R[:, k] = (W[:, k] - R[:, :k] @ (W[:, k] @ P[:, :k])) / (P[:, k] @ W[:, k] + TINY)
        parts.gaps[k] = 1 - np.append(sigma, 0.0)[1] / (sigma[0] + TINY)
        E = equations.deflate_x(E, T[:, k], P[:, k])
        F = equations.deflate_y(F, parts.b[k], T[:, k], C[:, k])
    return parts
