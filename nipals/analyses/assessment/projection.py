"""Rows as a model sees them: where they fall on its plane, and what is left beside it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nipals.base.arrays import EPS, Array, read_only
from nipals.base.result import Frozen
from nipals.core.model import Model
from nipals.core.prediction import PredictionRule

_ROUNDING = EPS**0.5  # of a cell's size. The loadings of a badly conditioned table keep half their digits


@dataclass(frozen=True, eq=False)
class Projection(Frozen):
    """Z = TP′ + E, in working units (see `nipals.core.scaling`). A blank cell of Z is NaN."""

    rule: PredictionRule
    P: Array  # one row per component
    training_rows: int
    Z: Array
    T: Array

    @cached_property
    def hotelling_t2(self) -> Array:
        """Each row's squared scores over their variances: (n − 1)·Σₖ tₖ²."""
        with np.errstate(over="ignore"):
            return read_only((self.training_rows - 1) * (self.T**2).sum(axis=1))

    @property
    def t2_contributions(self) -> Array:
        """(n − 1)·zⱼ·Σₖ rⱼₖtₖ, which add up to T². A blank cell counts with the value that t gives it."""
        Z = np.where(np.isnan(self.Z), self.T @ self.P, self.Z)
        return (self.training_rows - 1) * Z * (self.T @ self.rule.R)

    @property
    def spe_contributions(self) -> Array:
        """The squared residuals, which add up to SPE. A row with blanks is scaled up to a whole one."""
        x, n = self.rule.x_scaling, self.training_rows
        E, blank = self.Z - self.T @ self.P, np.isnan(self.Z)
        E[blank] = 0.0
        rounding = _ROUNDING * (abs(self.Z) + x.lengths / n**0.5) + 16 * EPS * x.sizes(n) / n**0.5
        E[~(abs(E) > rounding).any(axis=1)] = 0.0  # a row on the plane must not be flagged for its rounding
        present = np.maximum((~blank & ~x.constant).sum(axis=1, keepdims=True), 1)
        with np.errstate(over="ignore"):
            return np.asarray(E**2 * ((~x.constant).sum() / present))

    @cached_property
    def spe(self) -> Array:
        return read_only(self.spe_contributions.sum(axis=1))


def project(rule: PredictionRule, P: Array, training_rows: int, X: Any) -> Projection:
    """New rows, given as to `predict`."""
    return Projection(rule, P, training_rows, rule.preprocess(X) / rule.x_scaling.unit, rule.transform(X))


def project_training(model: Model) -> Projection:
    Z = model._rule.preprocess(model.data.X) / model.x_scaling.unit
    return Projection(model._rule, model.components.P, len(Z), Z, model.T)
