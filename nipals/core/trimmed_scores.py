"""The scores of rows with blanks, by trimmed score regression (Arteaga and Ferrer, 2002).

A row's *trimmed* scores Rₒ′zₒ use only the cells that it has. The training rows, trimmed in the same way,
show how to get from those to the real scores: t = G(G′G + H′H)⁻¹Rₒ′zₒ, with G = Pₒ′Rₒ and H = EₒRₒ.
"""

import numpy as np

from nipals.base.arrays import EPS, TINY, Array, blocks

_BLOCK = 2**20  # numbers


def root_of(E: Array) -> Array:
    """A matrix with the same column products as E, which is all that H′H needs, but with none of its rows."""
    if len(E) <= E.shape[1]:  # not by QR, whose first row is E's own if E's first column is 0
        return np.asarray(np.linalg.eigh(E @ E.T)[1].T @ E)
    products = E.T @ E
    lengths = np.sqrt(products.diagonal()) + TINY**0.5
    values, vectors = np.linalg.eigh(products / lengths / lengths[:, None])
    return np.asarray(np.sqrt(np.maximum(values, 0.0))[:, None] * vectors.T * lengths)


def trimmed_score_regression(Z: Array, R: Array, P: Array, root: Array) -> Array:
    """Z has NaN in its blanks. R and P have a row for each component, and `root` stands for the last E."""
    components, p = R.shape
    T = np.zeros((len(Z), components))
    for rows in blocks(len(Z) * bool(components), components * p, _BLOCK):
        present = ~np.isnan(Z[rows])
        trimmed = present[:, None, :] * R
        both = (trimmed.reshape(-1, p) @ np.vstack([P, root]).T).reshape(len(present), components, -1)
        scores = np.matvec(trimmed, np.where(present, Z[rows], 0.0))
        weights = _solved(both @ both.mT, scores)
        T[rows] = np.vecmat(weights, both[..., :components])
    return T


def _solved(products: Array, scores: Array) -> Array:
    """With fewer cells than components the products are singular, and any solution gives the same t."""
    sizes = np.sqrt(products.diagonal(0, 1, 2)) + TINY**0.5
    values, vectors = np.linalg.eigh(products / sizes[:, None, :] / sizes[:, :, None])
    is_real = values > 64 * EPS * values.shape[1] * values[:, -1:]
    along = np.vecmat(scores / sizes, vectors) / np.where(is_real, values, np.inf)
    return np.asarray(np.matvec(vectors, along) / sizes)
