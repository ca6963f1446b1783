"""The permutation test of PLS correlation: shuffle the rows of one table, and take the SVD again."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nipals.analyses.correlation.resampling import chunks, shuffles, stream
from nipals.analyses.correlation.svd import Spectrum
from nipals.base.arrays import EPS, Array
from nipals.base.progress import progress
from nipals.base.result import Frozen
from nipals.core.rules import tied

_SQUARABLE = 1e-8  # an eigenvalue below this share of the largest has lost half its digits to squaring


@dataclass(frozen=True, eq=False)
class PermutationTest(Frozen):
    """p = (1 + permutations at least as large) ÷ (1 + permutations), where a tie is at least as large."""

    p_values: Array
    omnibus_p_value: float
    sigma: Array  # one row per permutation, in working units


def permutation_test(
    E: Array, F: Array, spectrum: Spectrum, kept: int, permutations: int, seed: int
) -> PermutationTest:
    """Test the first `kept` singular values of E′F, and the inertia: the sum of all their squares."""
    observed = np.r_[spectrum.sigma[:kept], np.linalg.norm(spectrum.sigma)]
    null = np.empty((permutations, kept + 1))
    rng, n = stream(seed, "permutations"), len(E)
    # Shuffling leaves means and standard deviations as they are, so the tables are preprocessed only once.
    fixed, moved = (_narrowed(table) for table in ((E, F) if E.shape[1] >= F.shape[1] else (F, E)))
    for chunk in progress(chunks(permutations, moved.size), "Permutations"):
        shuffled = moved.take(shuffles(rng, chunk, n).T, axis=0)
        products = (shuffled.reshape(n, -1).T @ fixed).reshape(-1, moved.shape[1], fixed.shape[1])
        null[chunk] = _statistics(products, observed, spectrum.noise)
    p = (1 + tied(observed, null, spectrum.noise).sum(axis=0)) / (1 + permutations)
    return PermutationTest(p[:-1], float(p[-1]), null[:, :-1])


def _narrowed(table: Array) -> Array:
    """A table of at most n columns with the same products between rows, hence the same singular values."""
    n, p = table.shape
    if p <= n:
        return table
    triangle: Any = np.empty((0, n))
    for columns in chunks(p, n, least=4 * n):
        triangle = np.linalg.qr(np.vstack([triangle, table[:, columns].T]), mode="r")
    return np.ascontiguousarray(triangle.T)


def _statistics(products: Array, observed: Array, noise: float) -> Array:
    """Each matrix's leading singular values, then its norm.

    Eigenvalues of the small square are quicker than an SVD but less exact, so the SVD settles close calls.
    """
    kept = len(observed) - 1
    squares = products @ products.mT
    inertia = np.einsum("bii->b", squares)[:, None]
    values = np.linalg.eigvalsh(squares)[:, ::-1][:, :kept]
    sigma = np.sqrt(np.maximum(values, 0.0))
    blur = EPS * sum(products.shape[1:]) * inertia
    close = abs(values - observed[:-1] ** 2) <= blur + 2 * noise * observed[:-1]
    doubtful = (close | (values < _SQUARABLE * inertia)).any(axis=1)
    sigma[doubtful] = np.linalg.svd(products[doubtful], compute_uv=False)[:, :kept]
    return np.hstack([sigma, np.sqrt(inertia)])
