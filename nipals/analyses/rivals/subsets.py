"""The best subset of predictors of each size: exact by branch and bound, or by forward selection."""

import numpy as np

from nipals.analyses.rivals.ridge import Path, Training
from nipals.base.arrays import Array, norm

MOST_EXACT = 20  # predictors
_DEPENDENT = 1e-10  # a column with less of its sum of squares left lies in the span of those chosen
_ROUNDING = 1e-12  # residual sums of squares this close, as shares of the total, are equal


def subset_path(training: Training) -> Path:
    """Sizes 0 up to the rank. Several responses share a subset, which minimises ‖F₀ − E₀B‖²."""
    E, F = training.E * training.to_unit_length, training.F
    order, coefficients, left = _forward(E, F, min(training.rows - 1, E.shape[1]))
    if E.shape[1] <= MOST_EXACT:
        order += [j for j in range(E.shape[1]) if j not in order]
        for size, bits in _better_subsets(E[:, order], F, left).items():
            columns = [j for position, j in enumerate(order) if bits >> position & 1]
            coefficients[size] = 0.0
            coefficients[size, columns] = np.linalg.lstsq(E[:, columns], F)[0]
    return Path(coefficients * training.to_unit_length[:, None], np.arange(len(left), dtype=float))


def _forward(E: Array, F: Array, most: int) -> tuple[list[int], Array, Array]:
    """The columns in the order chosen, and the coefficients and residual sum of squares at each size."""
    (r, p), m = E.shape, F.shape[1]
    both, Q = np.hstack([E, F]), np.zeros((most, r))  # Q is an orthonormal basis of the chosen columns
    loadings = np.zeros((most, p + m))
    squares, S = np.einsum("ij,ij->j", E, E), F.T @ E  # each of what the chosen columns leave
    order: list[int] = []
    for k in range(most):
        gains = np.divide(np.einsum("ij,ij->j", S, S), squares, np.full(p, -1.0), where=squares > _DEPENDENT)
        if (largest := gains[gains.argmax()]) < 0:
            break
        order.append(j := int((gains >= largest * (1 - _ROUNDING)).argmax()))
        rest = orthogonalised(Q[:k], E[:, j])[0]
        taken = np.divide(rest, norm(rest), Q[k]).dot(both, loadings[k])
        S -= taken[p:, None].dot(taken[None, :p])
        squares -= taken[:p] ** 2
    triangle, slopes = np.triu(loadings[: len(order), order]), loadings[: len(order), p:]
    steps = np.zeros((len(order) + 1, m, p))
    steps[1:, :, order] = np.linalg.inv(triangle).T[:, None] * slopes[..., None]
    left = norm(F) ** 2 - np.cumulative_sum(np.vecdot(slopes, slopes), include_initial=True)
    return order, steps.cumsum(axis=0).mT, left


def orthogonalised(Q: Array, column: Array) -> tuple[Array, Array]:
    """What the orthonormal rows Q leave of `column`, and how much of each it held. Gram–Schmidt twice."""
    first = Q.dot(column)
    rest = column - first.dot(Q)
    second = Q.dot(rest)
    return rest - second.dot(Q), first + second


def _better_subsets(E: Array, F: Array, known: Array) -> dict[int, int]:
    """For each size where some subset beats the `known` residual sum of squares, the best one, as bits.

    It decides on one column at a time, for all open subsets at once. Each carries the products of the
    undecided columns with themselves and F, after regression on the columns that it has taken.
    """
    p, slack = E.shape[1], _ROUNDING * known[0]
    best = np.r_[known - slack, np.full(p + 2 - len(known), -np.inf)]
    products, left = (E.T @ np.c_[E, F])[..., None], known[:1]
    bits, size = np.zeros((2, 1), dtype=np.intp)
    winners: dict[int, int] = {}
    for j in range(p):
        if j % 2 and j < p - 3:  # no subset of a branch beats the one that takes every undecided column
            rest, bound = products, left
            while len(rest):
                rest, bound = _take_first(rest, bound)
            hopeful = bound < best[size + 1] + slack
            products, left, bits, size = products[..., hopeful], left[hopeful], bits[hopeful], size[hopeful]
        taken, reduced = _take_first(products, left)
        new = np.flatnonzero(products[0, 0] > _DEPENDENT)
        new_left, new_bits, new_size = reduced[new], bits[new] | 1 << j, size[new] + 1
        np.minimum.at(best, new_size, new_left)
        won = new_left == best[new_size]
        winners.update(zip(new_size[won].tolist(), new_bits[won].tolist(), strict=True))
        products = np.concatenate([products[1:, 1:], taken[..., new]], axis=-1)
        left, bits, size = np.append(left, new_left), np.append(bits, new_bits), np.append(size, new_size)
    return winners


def _take_first(products: Array, left: Array) -> tuple[Array, Array]:
    """Regress everything on the first undecided column: one step of Gaussian elimination."""
    pivot, row, others = products[0, 0], products[0, 1:], len(products) - 1
    slopes = row / np.where(pivot > _DEPENDENT, pivot, np.inf)
    return products[1:, 1:] - row[:others, None] * slopes, left - (row[others:] * slopes[others:]).sum(axis=0)
