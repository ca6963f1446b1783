"""The result of `correlate`."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from nipals.analyses.correlation.bootstrap import Stability
from nipals.analyses.correlation.groups import Groups
from nipals.analyses.correlation.permutation import PermutationTest
from nipals.analyses.correlation.resampling import Interval
from nipals.analyses.correlation.svd import CorrelatedTable, Spectrum
from nipals.base.arrays import Array, Mask, read_only
from nipals.base.errors import InputError
from nipals.base.wording import count, listing
from nipals.core.data import Analysis, Data
from nipals.core.rules import most_components
from nipals.core.scaling import constant_names, constant_note
from nipals.core.settings import Settings

if TYPE_CHECKING:
    from nipals.checks.report import Report

SIGNIFICANT = 0.05  # a dimension is marked if its p is at most this
STABLE = 2.0  # a salience, and so its contribution, is marked if its bootstrap ratio is at least this in size


def in_data_units(products: Array, x: CorrelatedTable, y: CorrelatedTable) -> Array:
    """From E′F, or its singular values, in working units to those of R."""
    power = round(math.log2(x.scaling.unit) + math.log2(y.scaling.unit))
    with np.errstate(over="ignore", under="ignore"):
        return read_only(np.ldexp(products / (len(x.table.values) - 1), power))


@dataclass(frozen=True, eq=False, repr=False)
class Correlation(Analysis):
    """R = U·diag(singular_values)·V′, where U and V are the saliences. Matrices have a column per dimension.

    What needs permutations or bootstraps is None if they were switched off.
    """

    data: Data
    settings: Settings
    requested: int | None
    x: CorrelatedTable
    y: CorrelatedTable
    spectrum: Spectrum
    x_latent: Array  # E·U ÷ √(n − 1), so that x_latent′·y_latent = diag(singular_values)
    y_latent: Array
    permutations: int
    bootstraps: int
    seed: int
    test: PermutationTest | None
    x_stability: Stability | None
    y_stability: Stability | None
    groups: Groups | None

    def __repr__(self) -> str:
        return f"<Correlation: {count(self.n_components, 'dimension')}, {self.size_in_words}>"

    @property
    def size_in_words(self) -> str:
        n, p, m = self.data.shape
        return f"{count(n, 'row')}, {count(p, 'variable')} in X and {m:,} in Y"

    @property
    def n_components(self) -> int:
        """The number of dimensions kept."""
        return int(self.x_saliences.shape[1])

    @property
    def rank(self) -> int:
        """The number of dimensions that R has."""
        return len(self.spectrum.sigma)

    @cached_property
    def R(self) -> Array:
        """E′F ÷ (n − 1), p×m: correlations if both tables are scaled, covariances if neither is."""
        return in_data_units(self.x.working().T @ self.y.working(), self.x, self.y)

    @property
    def singular_values(self) -> Array:
        return in_data_units(self.spectrum.sigma[: self.n_components], self.x, self.y)

    @property
    def eigenvalues(self) -> Array:
        """The squared singular values."""
        with np.errstate(over="ignore"):
            return read_only(self.singular_values**2)

    @property
    def inertia(self) -> float:
        """The sum of all eigenvalues, kept or not, which is the sum of squares of R."""
        length = math.hypot(*in_data_units(self.spectrum.sigma, self.x, self.y))
        return length * length

    @property
    def explained(self) -> Array:
        """Each dimension's share of the inertia."""
        squares = self.spectrum.sigma**2
        return read_only(squares[: self.n_components] / squares.sum())

    @property
    def kaiser(self) -> float:
        """The Kaiser line: the mean of the `rank` eigenvalues."""
        return self.inertia / max(self.rank, 1)

    @property
    def x_saliences(self) -> Array:
        return self.x.saliences

    @property
    def y_saliences(self) -> Array:
        return self.y.saliences

    @property
    def latent_correlations(self) -> Array:
        """For each dimension, the correlation of Lx with Ly."""
        Lx, Ly = (latent / abs(latent).max(axis=0) for latent in (self.x_latent, self.y_latent))
        lengths = np.linalg.norm(Lx, axis=0) * np.linalg.norm(Ly, axis=0)
        return read_only(np.minimum((Lx * Ly).sum(axis=0) / lengths, 1.0))

    def transform(self, X: Any = None, Y: Any = None) -> Array | tuple[Array, Array]:
        """The latent variables of new rows: Lx of X, Ly of Y, or the pair if both are given.

        New rows are centred and scaled like the analysed ones, which so get `x_latent` and `y_latent`.
        """
        if X is None and Y is None:
            raise InputError("transform needs new rows of X, of Y, or of both")
        if X is None or Y is None:
            return self.x.latent(X) if Y is None else self.y.latent(Y)
        return self.x.latent(X), self.y.latent(Y)

    @property
    def x_contributions(self) -> Array:
        """The squared saliences. Each column sums to 1."""
        return read_only(self.x_saliences**2)

    @property
    def y_contributions(self) -> Array:
        return read_only(self.y_saliences**2)

    @property
    def x_threshold(self) -> float:
        """The average contribution, 1 ÷ p."""
        return 1 / len(self.x_saliences)

    @property
    def y_threshold(self) -> float:
        return 1 / len(self.y_saliences)

    @property
    def p_values(self) -> Array | None:
        """For each dimension, how often unrelated tables give as large a singular value in that place."""
        return None if self.test is None else self.test.p_values

    @property
    def omnibus_p_value(self) -> float | None:
        """How often unrelated tables give as large an inertia."""
        return None if self.test is None else self.test.omnibus_p_value

    @property
    def significant(self) -> Mask | None:
        """Whether a dimension's p, and that of every dimension before it, is at most 0.05."""
        if self.test is None:
            return None
        return read_only(np.logical_and.accumulate(self.test.p_values <= SIGNIFICANT))

    @property
    def permuted_singular_values(self) -> Array | None:
        """The null distribution: one row per permutation."""
        return None if self.test is None else in_data_units(self.test.sigma, self.x, self.y)

    @property
    def x_bootstrap_ratios(self) -> Array | None:
        """Each salience's mean over the resamples ÷ its standard deviation."""
        return None if self.x_stability is None else self.x_stability.ratios

    @property
    def y_bootstrap_ratios(self) -> Array | None:
        return None if self.y_stability is None else self.y_stability.ratios

    @property
    def x_intervals(self) -> Interval | None:
        """The 95% percentile intervals of the saliences."""
        return None if self.x_stability is None else Interval(self.x_stability.low, self.x_stability.high)

    @property
    def y_intervals(self) -> Interval | None:
        return None if self.y_stability is None else Interval(self.y_stability.low, self.y_stability.high)

    @property
    def x_stable(self) -> Mask | None:
        """Whether a bootstrap ratio is at least 2 in size."""
        return None if self.x_stability is None else read_only(abs(self.x_stability.ratios) >= STABLE)

    @property
    def y_stable(self) -> Mask | None:
        return None if self.y_stability is None else read_only(abs(self.y_stability.ratios) >= STABLE)

    @property
    def not_unique(self) -> tuple[int, ...]:
        """The dimensions, counted from 1, whose singular value is tied with another."""
        return tuple((np.flatnonzero(self.spectrum.tied[: self.n_components]) + 1).tolist())

    @property
    def constant_columns(self) -> tuple[str, ...]:
        return constant_names(self.data, self.x.scaling, self.y.scaling)

    @property
    def stop_reason(self) -> str | None:
        """Why there are fewer dimensions than were asked for, or than the narrower table has columns."""
        n, p, m = self.data.shape
        if self.rank >= (self.requested or min(p, m)):
            return None
        varying = min(int((~side.scaling.constant).sum()) for side in (self.x, self.y))
        if self.rank < most_components(n, varying):
            return f"{'what is left of R' if self.rank else 'R'} is zero, to within rounding error"
        limit = f"there are {n} rows" if n <= varying else f"one table has {count(varying, 'varying column')}"
        return f"{limit}, so R can have no more"

    @property
    def cautions(self) -> tuple[str, ...]:
        """The notes that `correlate` also gives as warnings."""
        cautions = self._stop_note() if self.requested or self.rank == 0 else []
        if self.not_unique:
            cautions.append(
                f"Dimension {listing(self.not_unique)}: not unique. The singular values are tied, so any "
                "rotation of the tied saliences is as valid as this one."
            )
        return tuple(cautions)

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader of this result should know."""
        notes = list(dict.fromkeys([*self.data.notes, *self._stop_note(), *self.cautions]))
        notes += constant_note(self.data, self.x.scaling, self.y.scaling, "salience")
        if self.rank and not 0 < self.inertia < math.inf:
            notes.append("In these units the eigenvalues are beyond floating point; their shares are right.")
        return tuple(notes)

    def _stop_note(self) -> list[str]:
        reason = self.stop_reason
        return [f"Found {count(self.rank, 'dimension')}: {reason}."] if reason else []

    def verify(self) -> Report:
        """Check the identities of the SVD and of the latent variables, and compare with NIPALS."""
        return self._report

    @cached_property
    def _report(self) -> Report:
        from nipals.checks.correlation import verify

        return verify(self)
