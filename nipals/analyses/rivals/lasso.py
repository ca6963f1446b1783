"""The lasso, exactly, by an active-set method (Osborne, Presnell and Turlach 2000).

While the active columns A keep their signs s, b = (A′A)⁻¹(A′y − λs). Columns join and leave one at a time,
and each move lowers the loss. Every solution is then checked against the optimality conditions.
The quicker `homotopy` is tried first, and stands only if it meets them a hundred times more closely.
"""

from collections.abc import Sequence

import numpy as np

from nipals.analyses.rivals.homotopy import follow
from nipals.analyses.rivals.ridge import Path, Training
from nipals.analyses.rivals.subsets import orthogonalised
from nipals.base.arrays import EPS, TINY, Array, Indices, blocks, norm
from nipals.base.errors import InputError

LASSO_GRID = np.logspace(0, -5, 81)  # times the least penalty at which every coefficient is 0
TOLERANCE = 1e-6  # of the penalty, in the optimality conditions
BATCH = 2**19  # numbers of E, times responses, whose paths are followed together
_NEGLIGIBLE = 1e-12  # a column's part in another, below which it is only rounding
_NEAR_TWIN = 1e4  # a column this many times longer than its distance from the others spoils a reflection
_MOST_MOVES = 50  # for each penalty and each column that can be active


def lasso_paths(trainings: Sequence[Training]) -> list[Path]:
    """For each training set, minimise ‖f − E₀b‖² ÷ 2n + λ‖b‖₁ for each column f of F₀, with one λ for all."""
    penalties = np.array([LASSO_GRID * (abs(each.F.T @ each.E).max() or 1.0) for each in trainings])
    E, Y = _stacked([each.E for each in trainings]), _stacked([each.F for each in trainings]).mT
    guesses = np.hstack([follow(E, Y[:, part], penalties) for part in blocks(Y.shape[1], E.size, BATCH)])
    return [_checked(*three) for three in zip(trainings, guesses, penalties, strict=True)]


def _stacked(tables: list[Array]) -> Array:
    """Rows of zeros, which change no product, bring them to one length."""
    stack = np.zeros((len(tables), max(map(len, tables)), tables[0].shape[1]))
    for place, table in zip(stack, tables, strict=True):
        place[: len(table)] = table
    return stack


def _checked(training: Training, solutions: Array, penalties: Array) -> Path:
    """`solutions` is m × penalties × p. Those of a response are found afresh if they are doubtful."""
    E = training.E
    for y, B in zip(training.F.T, solutions, strict=True):
        if not violation(E, y, B, penalties) <= TOLERANCE / 100:
            B[...] = solve(E, y, penalties)
            if not violation(E, y, B, penalties) <= TOLERANCE:
                raise InputError(
                    "the lasso cannot be solved accurately for these predictors; try scaling them"
                )
    with np.errstate(over="ignore"):
        return Path(
            solutions.transpose(1, 2, 0), penalties / training.rows * training.x.unit * training.y.unit
        )


@np.errstate(invalid="ignore", over="ignore")
def violation(E: Array, y: Array, B: Array, penalties: Array) -> float:
    """The worst breach, as a share of λ and beyond rounding, of the conditions for a minimum.

    They are: eⱼ′(y − Eb) = λ·sign(bⱼ) where bⱼ ≠ 0, and |eⱼ′(y − Eb)| ≤ λ elsewhere.
    """
    lengths, limit = np.sqrt(np.einsum("ij,ij->j", E, E)), penalties[:, None]
    pull = (y - B @ E.T) @ E
    breach = np.where(B == 0, abs(pull) - limit, abs(pull - limit * np.sign(B)))
    rounding = 16 * EPS * np.outer(norm(y) + abs(B) @ lengths, lengths)
    return float(((breach - rounding) / limit).max(initial=0.0))


def solve(E: Array, y: Array, penalties: Array) -> Array:
    """One row for each of the descending `penalties`: the b that minimises ‖y − Eb‖² ÷ 2 + λ‖b‖₁."""
    active = _ActiveSet(E, y)
    solutions = np.empty((len(penalties), E.shape[1]))
    for solution, penalty in zip(solutions, penalties.tolist(), strict=True):
        for _ in range(_MOST_MOVES * min(E.shape)):
            if not active.improve(penalty):
                break
        solution[...] = active.b
    return solutions


class _ActiveSet:
    """A solution b with its signs, and k orthonormal rows Q = K E′ that span its active columns."""

    def __init__(self, E: Array, y: Array) -> None:
        r, p = E.shape
        self.E, self.y, self.k = E, y, 0
        self.b, self.signs = np.zeros((2, p))
        self.Q, self.K = np.zeros((min(r, p), r)), np.zeros((min(r, p), p))
        self.lengths = np.sqrt(np.einsum("ij,ij->j", E, E))
        self.rounding = 8 * EPS * norm(y) * self.lengths
        self._refresh()

    def improve(self, penalty: float) -> bool:
        """Make one move, and say whether the active set had to change."""
        Q, K, fitted = self.Q[: self.k], self.K[: self.k], self.fit - penalty * self.shrink
        target = fitted @ K
        target += (fitted - Q @ (self.E @ target)) @ K  # restores the digits that near twins cost
        if (target * self.signs < 0).any():
            self._advance(target - self.b, np.flatnonzero(target * self.signs < 0), np.inf)
        else:
            self.b, pull = target, self.pull + penalty * self.drift
            excess = (abs(pull) - self.rounding) * (self.signs == 0)
            j = int(excess.argmax())
            if excess[j] <= penalty * (1 + TOLERANCE / 100):
                return False
            self._enter(j, np.sign(pull[j]), abs(pull[j]) - penalty)
        self._refresh()
        return True

    def _refresh(self) -> None:
        """For this active set: b = K′(fit − λ·shrink), and E′(y − Eb) = pull + λ·drift."""
        Q, K = self.Q[: self.k], self.K[: self.k]
        rotated = np.array([Q @ self.y, K @ self.signs])
        self.fit, self.shrink = rotated
        residuals = rotated @ Q
        residuals[0] = self.y - residuals[0]
        self.pull, self.drift = residuals @ self.E

    def _enter(self, j: int, sign: float, excess: float) -> None:
        """Trade the active columns for column j. If they span it, one of them reaches 0 and makes room."""
        Q, K = self.Q[: self.k], self.K[: self.k]
        inside = Q @ self.E[:, j]
        direction = -sign * inside @ K
        direction[j] = sign
        shrinking = np.flatnonzero(direction * self.signs * self.lengths < -_NEGLIGIBLE * self.lengths[j])
        self._advance(direction, shrinking, excess / (norm(self.E[:, j] - inside @ Q) ** 2 + TINY))
        self.signs[j] = sign
        self._extend_basis(j)

    def _advance(self, direction: Array, shrinking: Indices, step: float) -> None:
        """Move b by `step`, or until one of the `shrinking` coefficients reaches 0, which then leaves."""
        room = -self.b[shrinking] / direction[shrinking]
        self.b = self.b + room.min(initial=step) * direction
        if (room <= step).any():
            self._leave(int(shrinking[room.argmin()]))
        self.b[self.b * self.signs < 0] = 0.0

    def _leave(self, j: int) -> None:
        """Reflect the basis so that only its last row needs column j, and drop that row."""
        Q, K = self.Q[: self.k], self.K[: self.k]
        self.b[j] = self.signs[j] = 0.0
        if norm(K[:, j]) * self.lengths[j] > _NEAR_TWIN:
            self.k = 0
            for i in np.flatnonzero(self.signs).tolist():
                self._extend_basis(i)
            return
        v = K[:, j] / norm(K[:, j])
        v[-1] += np.copysign(1.0, v[-1])
        for rows in (Q, K):
            rows -= np.outer(v / abs(v[-1]), v @ rows)
        K[:, j] = 0.0
        self.k -= 1

    def _extend_basis(self, j: int) -> None:
        k = self.k
        rest, inside = orthogonalised(self.Q[:k], self.E[:, j])
        recipe = -inside @ self.K[:k]
        recipe[j] += 1.0
        self.Q[k], self.K[k] = rest / (length := norm(rest)), recipe / length
        self.k += 1
