"""One model by the fast kernel, or by the textbook route where the kernel cannot vouch for its accuracy."""

from collections.abc import Callable

import numpy as np

from nipals.core import kernel
from nipals.core.arrays import Array, norm
from nipals.core.components import Components
from nipals.core.data import Data
from nipals.core.model import Model
from nipals.core.rules import NOISE, leading_sign, most_components
from nipals.core.scaling import Centred, centre_both
from nipals.core.settings import Settings
from nipals.core.tracing import trace_data


def fit_data(data: Data, settings: Settings, wanted: int) -> Model:
    """`fit` for data that are already paired, and without warnings."""
    parts = None
    if settings.method != "islr":
        x, y = centre_both(data, settings)
        solution = kernel.solve(_problem(x, y, settings, wanted), settings.method, wanted)
        parts = _components(solution, NOISE * y.scaling.size if settings.method == "pcr" else 0.0)
    if parts is None:
        return trace_data(data, settings, wanted).model
    return Model(data, settings, x.scaling, y.scaling, parts, wanted)


def gram_pays(n: int, p: int, products: int) -> bool:
    """Whether forming E′E, which BLAS does fast, beats `products` pairs of passes over E."""
    return p < n and p * (n / 100 + products) < n * products


def leading_eigenpairs(G: Array, count: int) -> tuple[Array, Array]:
    """The `count` + 1 largest eigenvalues of G, padded with 0, and the first `count` eigenvectors as rows."""
    values, vectors = np.linalg.eigh(G)
    padded = np.concatenate([values[..., ::-1], np.zeros((*values.shape[:-1], 1))], axis=-1)
    return padded[..., : count + 1], vectors.mT[..., ::-1, :][..., :count, :]


def wide_axes(E: Array, count: int) -> tuple[Array, Array]:
    """`leading_eigenpairs` of E′E, through the smaller EE′. The vectors are not normalised."""
    values, vectors = leading_eigenpairs(E @ E.mT, count)
    return values, vectors @ E


def _problem(x: Centred, y: Centred, settings: Settings, wanted: int) -> kernel.Problem:
    Z, factor = x.values, x.factor
    n, p = Z.shape
    gram_times: Callable[[Array], Array]
    if gram_pays(n, p, wanted) or (settings.method == "pcr" and p <= n):
        G = Z.T @ Z
        G *= factor
        G *= factor[:, None]
        gram_times, axes = G.dot, lambda count: leading_eigenpairs(G, count)
    else:
        gram_times, axes = (
            lambda r: Z.dot(r * factor).dot(Z) * factor,
            lambda count: wide_axes(Z * factor, count),
        )
    xs, ys = x.scaling, y.scaling
    return kernel.Problem(
        S=(y.values * y.factor).T @ Z * factor,
        gram_times=gram_times,
        principal_axes=axes,
        error_weights=xs.lengths**2,
        x_squares=norm(xs.lengths) ** 2,
        y_squares=norm(ys.lengths) ** 2,
        x_size=xs.size,
        y_size=ys.size,
        most=most_components(n, np.count_nonzero(factor)),
    )


def _components(solution: kernel.Solution, least_slope: float) -> Components | None:
    V, R, P, Q = (matrix[: solution.found] for matrix in solution[:4])
    b = np.sqrt(np.vecdot(Q, Q))
    if not solution.trusted or (b <= least_slope).any():
        return None
    C = Q / b[:, None]
    sign = leading_sign(C)[:, None]
    W = V * (sign / np.sqrt(np.vecdot(V, V))[:, None])
    return Components(W, P * sign, C * sign, R * sign, b, np.zeros(len(b), dtype=bool))
