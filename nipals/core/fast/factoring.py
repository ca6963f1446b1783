"""The SVD and the triangular factor of a table, from its small product matrix where that keeps enough digits.

The product squares the condition number, which is measured. Otherwise LAPACK works on the table itself.
"""

from typing import NamedTuple

import numpy as np

from nipals.base.arrays import Array
from nipals.core.fast.kernel import AMPLIFICATION

_CAN_BE_MENDED = 1e12  # with more inflation, the first factor has too few digits for a second round


class Svd(NamedTuple):
    """E = left·diag(sigma)·right, with the largest singular value first."""

    left: Array
    sigma: Array
    right: Array


def thin_svd(E: Array, rank: int) -> Svd:
    """The first `rank` singular values and their vectors. E is in working units, and has no higher rank."""
    is_wide = len(E) < E.shape[1]
    tall = E.T if is_wide else E
    values, vectors = np.linalg.eigh(tall.T @ tall)
    values, short = values[::-1][:rank], vectors.T[::-1][:rank].copy()
    if values[0] < AMPLIFICATION * values[-1]:
        sigma = np.sqrt(values)
        long = (short / sigma[:, None]) @ tall.T
    else:
        long, sigma, short = np.linalg.svd(tall, full_matrices=False)
        long, sigma, short = long.T[:rank], sigma[:rank], short[:rank]
    return Svd(short.T, sigma, long) if is_wide else Svd(long.T, sigma, short)


@np.errstate(all="ignore")
def shortened(A: Array) -> Array:
    """A table with the same products between columns, and no more rows than columns: R of A = QR."""
    if len(A) <= A.shape[1]:
        return A
    try:
        R, inverse, inflation = _cholesky(A)
        if inflation < AMPLIFICATION:
            return R
        if inflation < _CAN_BE_MENDED:  # A·inverse is nearly orthogonal, so its own factor is accurate
            return np.asarray(_cholesky(A @ inverse)[0] @ R)
    except np.linalg.LinAlgError:
        pass
    return np.asarray(np.linalg.qr(A, mode="r"))


def _cholesky(A: Array) -> tuple[Array, Array, float]:
    """R with R′R = A′A, its inverse, and the sum of the variance inflation factors, which multiplies eps."""
    G = A.T @ A
    R = np.linalg.cholesky(G, upper=True)
    inverse = np.linalg.inv(R)
    is_exact = G.diagonal().min() > 1e-200  # or else the products have underflowed
    return R, inverse, G.diagonal() @ np.vecdot(inverse, inverse) if is_exact else np.inf
