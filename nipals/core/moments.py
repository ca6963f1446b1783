"""A table's means, sums of squares and products, in one pass over it after the mean.

The deviations are formed a block at a time and used while they are in cache, so no centred copy is needed.
"""

from typing import NamedTuple

import numpy as np

from nipals.base.arrays import Array, blocks

_BLOCK = 2**16  # numbers
_GRAM_ROWS = 2048  # BLAS needs this many rows at a time to form Z′Z at full speed


class Moments(NamedTuple):
    """Of the deviations Z = X − origin. NaN, infinity and overflow show in `squares`, and raise nothing."""

    origin: Array  # the mean, as rounded
    remainder: Array  # the mean of Z
    squares: Array  # about the exact mean
    cross: Array  # F′Z
    gram: Array | None  # Z′Z
    deviations: Array | None  # Z, if it was asked for or was formed whole anyway


@np.errstate(all="ignore")
def moments(X: Array, F: Array | None = None, gram: bool = False, keep: bool = False) -> Moments:
    n, p = X.shape
    left = np.ones((1 if F is None else 1 + F.shape[1], n))
    origin = left[0].dot(X) / n
    if F is not None:
        left[1:] = F.T
    if X.size <= _BLOCK or keep:
        Z = X - origin
        sums, second = _products(left, Z, gram)
    else:
        Z = None
        sums, second = _by_columns(X, origin, left) if p > n and not gram else _by_rows(X, origin, left, gram)
    remainder = sums[0] / n
    squares = (second.diagonal() if gram else second) - sums[0] * remainder
    return Moments(origin, remainder, np.maximum(squares, 0.0), sums[1:], second if gram else None, Z)


def _products(left: Array, Z: Array, gram: bool) -> tuple[Array, Array]:
    return left.dot(Z), Z.T.dot(Z) if gram else np.einsum("ij,ij->j", Z, Z)


def _by_rows(X: Array, origin: Array, left: Array, gram: bool) -> tuple[Array, Array]:
    n, p = X.shape
    first, *others = blocks(n, p, max(_BLOCK, _GRAM_ROWS * p * gram))
    scratch = X[first] - origin
    sums, second = _products(left[:, first], scratch, gram)
    for rows in others:
        more = _products(
            left[:, rows], np.subtract(X[rows], origin, out=scratch[: rows.stop - rows.start]), gram
        )
        sums += more[0]
        second += more[1]
    return sums, second


def _by_columns(X: Array, origin: Array, left: Array) -> tuple[Array, Array]:
    n, p = X.shape
    sums, second = np.empty((len(left), p)), np.empty(p)
    for columns in blocks(p, n, max(_BLOCK, 512 * n)):
        sums[:, columns], second[columns] = _products(left, X[:, columns] - origin[columns], False)
    return sums, second
