"""Rows as a model sees them: where they fall on its plane, and what is left beside it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nipals.base.arrays import EPS, Array, read_only
from nipals.base.matrix import Matrix
from nipals.base.result import Frozen
from nipals.core.model import Model
from nipals.core.prediction import PredictionRule

ROUNDING = EPS**0.5  # of a cell's size. The loadings of a badly conditioned table keep half their digits


@dataclass(frozen=True, eq=False)
class ScoreSpread(Frozen):
    """How the training rows' scores lie: (T − centre)·whitening has orthonormal columns.

    Without missing cells T itself has, so the centre is 0 and the whitening is the identity.
    """

    centre: Array
    whitening: Array


def spread_of(model: Model) -> ScoreSpread:
    if not model.method.skips_blanks:
        return ScoreSpread(np.zeros(model.n_components), np.eye(model.n_components))
    centre = model.T.mean(axis=0)
    return ScoreSpread(centre, np.linalg.pinv(np.linalg.qr(model.T - centre, mode="r")))


@dataclass(frozen=True, eq=False)
class Projection(Frozen):
    """Z = TP′ + E, in working units (see `nipals.core.scaling`). A blank cell of Z is NaN."""

    rule: PredictionRule
    P: Array  # one row per component
    spread: ScoreSpread
    training_rows: int
    Z: Array
    T: Array

    @cached_property
    @np.errstate(all="ignore")
    def hotelling_t2(self) -> Array:
        """Each row's squared scores over their variances: (n − 1)·Σₖ tₖ²."""
        return _sums((self.training_rows - 1) * self._whitened**2)

    @property
    def _whitened(self) -> Array:
        return np.asarray((self.T - self.spread.centre) @ self.spread.whitening)

    @property
    @np.errstate(all="ignore")
    def t2_contributions(self) -> Array:
        """(n − 1)·zⱼ·Σₖ rⱼₖtₖ, which add up to T².

        A row with blanks is first filled in from its scores, and moved along the plane until zR is t.
        """
        Z, R = np.where(np.isnan(self.Z), self.T @ self.P, self.Z), self.rule.R
        if self.rule.residual_root is not None:
            Z += (self.T - self.spread.centre - Z @ R.T) @ self.P
        return np.asarray((self.training_rows - 1) * Z * (self._whitened @ self.spread.whitening.T @ R))

    @property
    @np.errstate(all="ignore")
    def spe_contributions(self) -> Array:
        """The squared residuals, which add up to SPE. A row with blanks is scaled up to a whole one."""
        x, n = self.rule.x_scaling, self.training_rows
        E, blank = self.Z - self.T @ self.P, np.isnan(self.Z)
        E[blank] = 0.0
        rounding = ROUNDING * (abs(self.Z) + x.lengths / n**0.5) + 16 * EPS * x.sizes(n) / n**0.5
        E[(abs(E) <= np.nan_to_num(rounding)).all(axis=1)] = (
            0.0  # a row on the plane must not be flagged for its rounding
        )
        present = np.maximum((~blank & ~x.constant).sum(axis=1, keepdims=True), 1)
        return np.asarray(E**2 * ((~x.constant).sum() / present))

    @cached_property
    def spe(self) -> Array:
        return _sums(self.spe_contributions)


def _sums(squares: Array) -> Array:
    """By row. Only an overflow can have made a NaN, so that row is infinitely far."""
    return read_only(np.nan_to_num(squares.sum(axis=1), nan=np.inf, posinf=np.inf))


def project(model: Model, rows: Matrix) -> Projection:
    """Rows that have the model's columns, as if they were new."""
    rule, Z = model._rule, model._rule.standardise(rows)
    plane = rule, model.components.P, spread_of(model), len(model.data.X)
    return Projection(*plane, Z / rule.x_scaling.unit, rule.scores(Z))


def project_training(model: Model) -> Projection:
    """With missing cells the model's own scores differ from those of the same rows given as new ones."""
    Z = model.x_scaling.working(model.prepared.X)
    return Projection(model._rule, model.components.P, spread_of(model), len(Z), Z, model.T)
