"""`jackknife`: how much each coefficient moves when rows are left out."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nipals.analyses.distributions import t_quantile, t_two_sided
from nipals.analyses.validation.duplicates import duplicates_note
from nipals.analyses.validation.folds import Folds, make_folds
from nipals.analyses.validation.refits import as_predicting, refits
from nipals.base.arguments import positive_number, refusal, whole_number
from nipals.base.arrays import Array, read_only
from nipals.core.data import Analysis, Data
from nipals.core.model import Model

MOST_SINGLY = 500  # rows; more are left out in `FOLDS_OF_MANY` folds
FOLDS_OF_MANY = 100


@dataclass(frozen=True, eq=False, repr=False)
class Jackknife(Analysis):
    """Standard errors, intervals and p-values of a model's coefficients: p×m, in the data's units."""

    data: Data
    model: Model
    partition: Folds
    level: float
    standard_error: Array

    def __repr__(self) -> str:
        found = f"{np.count_nonzero(self.significant):,} of {self.coef.size:,} coefficients"
        return f"<Jackknife: {self.partition.in_words}, {found} differ from 0>"

    @property
    def coef(self) -> Array:
        return self.model.coef

    @property
    def df(self) -> int:
        return len(self.partition) - 1

    @cached_property
    def half_width(self) -> Array:
        return read_only(t_quantile(self.level, self.df) * self.standard_error)

    @property
    def lower(self) -> Array:
        return read_only(self.coef - self.half_width)

    @property
    def upper(self) -> Array:
        return read_only(self.coef + self.half_width)

    @property
    def significant(self) -> Any:
        """Whether each interval leaves out 0."""
        return read_only(abs(self.coef) > self.half_width)

    @cached_property
    def t_values(self) -> Array:
        with np.errstate(divide="ignore", invalid="ignore"):
            return read_only(np.where(self.coef == 0, 0.0, self.coef / self.standard_error))

    @cached_property
    def p_values(self) -> Array:
        """Two-sided, each on its own: with many predictors, some are small by chance."""
        return read_only(t_two_sided(self.t_values, self.df))

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.model.notes, *duplicates_note(self.data, self.partition))


def jackknife(model: Model, *, level: float = 0.95, folds: Any = None, seed: int = 0) -> Jackknife:
    """Refit without each of g folds: a coefficient's variance is (g − 1) ÷ g · Σ (βₖ − their mean)².

    By default the folds are the groups that the model was fitted with, or else its single rows (100 folds for
    over 500 rows). The number of components stays fixed.
    """
    if not isinstance(model, Model):
        raise refusal(
            model, "model", "a Model, such as that of fit, or the .model of a trace or a classifier"
        )
    model.method.require_prediction("coefficients")
    if (level := positive_number(level, "level", 1)) == 1:
        raise refusal(level, "level", "below 1")
    partition = _folds(model, folds, whole_number(seed, "seed"))
    x, y, g = model.x_scaling, model.y_scaling, len(partition)
    unit = (y.scale * y.unit) / (x.scale * x.unit)[:, None]  # in which no square overflows
    mean, squares = np.zeros((2, *unit.shape))
    settings = as_predicting(model.settings, model.data)
    for k, refit in enumerate(refits(model.data, settings, partition, model.n_components), start=1):
        step = refit.model.coef / unit - mean  # Welford's update
        mean += step / k
        squares += step**2 * (k - 1) / k
    return Jackknife(model.data, model, partition, level, np.sqrt((g - 1) / g * squares) * unit)


def _folds(model: Model, folds: Any, seed: int) -> Folds:
    if folds is not None:
        return make_folds(model.data, folds, seed)
    if isinstance(model.partition, Folds) and model.partition.kind == "given":
        return model.partition
    return make_folds(model.data, "loo" if len(model.data.X) <= MOST_SINGLY else FOLDS_OF_MANY, seed)
