"""A quick route to the lasso: follow its solution as the penalty falls (Efron and others 2004).

Between two changes of the active set everything is a straight line in λ. Each change is one sweep of E′E
(Goodnight 1979). That squares the condition number, so the caller must check the result.
"""

import numpy as np

from nipals.base.arrays import EPS, Array, Indices

_MOST_SWEEPS = 4  # for each column that can be active


@np.errstate(all="ignore")
def follow(E: Array, Y: Array, penalties: Array) -> Array:
    """Tables × responses × penalties × p: each b, or NaN from where its path was lost.

    E is tables × rows × p, Y is tables × responses × rows, and each table has its descending `penalties`.
    All paths advance together. `start` + λ·`slope` is bⱼ for an active column, and eⱼ′(y − Eb) for another.
    """
    tables, m, p = len(E), Y.shape[1], E.shape[2]
    swept, penalties = _Swept(E, m), penalties.repeat(m, axis=0)
    start, slope = lines = np.zeros((2, tables * m, p))
    start[...] = (Y @ E).reshape(-1, p)
    signs, is_free = np.zeros_like(start), np.ones_like(start)
    lengths = np.linalg.norm(Y, axis=2).reshape(-1, 1) * np.linalg.norm(E, axis=1).repeat(m, axis=0)
    rounding = 8 * EPS * lengths
    solutions, is_ahead = np.full((*penalties.shape, p), np.nan), np.ones(penalties.shape, dtype=bool)
    for _ in range(swept.room):
        # A free column joins where its line meets ±λ, and an active one leaves where its line meets 0.
        side = np.sign(start)
        meets = start / (side * is_free - slope)
        meets[(side == signs) | (abs(start) <= rounding)] = 0.0
        change = swept.paths, meets.argmax(axis=1)

        path, _ = passed = (is_ahead & (penalties >= meets[change][:, None])).nonzero()
        solutions[passed] = (start[path] + penalties[passed][:, None] * slope[path]) * abs(signs[path])
        is_ahead[passed] = False
        if not is_ahead.any():
            break

        joins, old_sign = is_free[change], signs[change]
        signs[change], is_free[change] = side[change] * joins, 1 - joins
        slope[change] -= signs[change]
        swept.sweep(change[1], joins, lines)
        slope[change] += old_sign
    return solutions.reshape(tables, m, -1, p)


class _Swept:
    """Each path's E′E, swept on its active columns. It is E′E − Σ u·u′ ÷ pivot, a term for each sweep."""

    def __init__(self, E: Array, responses: int) -> None:
        tables, rows, p = E.shape
        self.E, self.paths = E, np.arange(tables * responses)
        self.tables = self.paths // responses
        self.count, self.room = 0, _MOST_SWEEPS * min(rows, p)
        self.U, self.pivots = (
            np.empty((len(self.paths), self.room, p)),
            np.empty((len(self.paths), self.room)),
        )

    def sweep(self, j: Indices, joins: Array, lines: Array) -> None:
        """Sweep each path's column j in (where `joins` is 1) or out, and the `lines` with it."""
        E, k, paths = self.E, self.count, self.paths
        u = (E[self.tables, :, j].reshape(len(E), -1, E.shape[1]) @ E).reshape(len(j), -1)
        u -= np.vecmat(self.U[paths, :k, j] / self.pivots[:, :k], self.U[:, :k])
        pivot = u[paths, j] - 2 * (1 - joins)  # the sum overstates the diagonal of an active column by 2
        u[paths, j] -= 1
        lines -= (lines[:, paths, j] / pivot)[..., None] * u
        self.U[:, k], self.pivots[:, k], self.count = u, pivot, k + 1
