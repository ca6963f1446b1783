"""Least squares, ridge regression and PCR, and the training set as every rival of PLS sees it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nipals.base.arrays import Array, norm
from nipals.core.data import Data
from nipals.core.fast.factoring import Svd, shortened, thin_svd
from nipals.core.fast.fit import principal_components
from nipals.core.rules import most_components, pcr_noise_level
from nipals.core.scaling import Scaling, scalings
from nipals.core.settings import Settings
from nipals.core.stopping import spent_length

RIDGE_GRID = np.logspace(3, -9, 97)  # times the largest eigenvalue of E₀′E₀


class Path(NamedTuple):
    """A method's candidates, simplest first."""

    coefficients: Array  # candidates × p × m, from E₀ to F₀ in working units
    settings: Array  # each one's penalty, for E₀ and F₀ themselves, or its number of predictors


@dataclass(frozen=True, eq=False)
class Training:
    """E₀ and F₀ in working units. A tall pair is rotated into p + m rows, which changes no inner product."""

    E: Array
    F: Array
    x: Scaling
    y: Scaling
    rows: int

    @classmethod
    def of(cls, data: Data, settings: Settings) -> Training:
        n, p, _ = data.shape
        x, y = scalings(data, settings)
        both = shortened(np.hstack([x.working(data.X), y.working(data.Y)]))
        return cls(both[:, :p].copy(), both[:, p:].copy(), x, y, n)

    @cached_property
    def svd(self) -> Svd:
        return thin_svd(self.E, max(1, self.most))

    @property
    def most(self) -> int:
        """The greatest rank that E can have."""
        return int(most_components(self.rows, np.count_nonzero(~self.x.constant)))

    @cached_property
    def to_unit_length(self) -> Array:
        """What gives each column of E length 1. It is 0 for a constant column."""
        return np.divide(1.0, self.x.lengths, out=np.zeros(self.E.shape[1]), where=self.x.lengths > 0)

    def predict(self, X: Array, coefficients: Array) -> Array:
        """candidates × rows × m, in the data's units."""
        return self.y.restore(self.x.working(X) @ coefficients * self.y.unit)


def least_squares(training: Training) -> tuple[Array, int]:
    """The coefficients and the rank of E₀. Below full rank they are the shortest, for columns of length 1."""
    factor = training.to_unit_length
    U, s, Vt = np.linalg.svd(training.E * factor, full_matrices=False)
    sums = pcr_noise_level(0.0, norm(s), training.rows + len(factor))  # the rounding of sums over the rows
    spent = spent_length(training.x, training.rows) * factor
    own = len(spent) ** 0.5 * np.linalg.norm(
        Vt * spent, axis=1
    )  # a column's error counts where it has weight
    kept = s > np.minimum(own, norm(spent)) + sums
    return factor[:, None] * (Vt[kept].T / s[kept]) @ (U[:, kept].T @ training.F), int(kept.sum())


def ridge_path(training: Training) -> Path:
    """Minimise ‖F₀ − E₀B‖² + λ‖B‖². With E₀ = USV′, B = V·diag(s ÷ (s² + λ))·U′F₀."""
    U, s, Vt = training.svd
    penalties = RIDGE_GRID * (s[0] ** 2 or 1.0)
    shrunk = (s / (s**2 + penalties[:, None]))[:, None] * (training.F.T @ U)
    coefficients = np.tensordot(shrunk, Vt * ~training.x.constant, 1).mT
    with np.errstate(over="ignore"):
        return Path(coefficients, penalties * training.x.unit * training.x.unit)


def pcr_path(training: Training) -> Path | None:
    """With 0 components, and each number up to the rank. None if the SVD leaves them open, as in a tie."""
    solution = principal_components(training.svd, training.F, training.x, training.rows, training.most)
    steps = (solution.R * ~training.x.constant)[:, None] * solution.Q[..., None]
    coefficients = np.cumulative_sum(steps, axis=0, include_initial=True).mT
    return Path(coefficients, np.arange(len(coefficients), dtype=float)) if solution.trusted else None
