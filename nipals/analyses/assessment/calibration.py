"""What a model's training rows say about rows to come. Cross-validation supplies it, once for each model."""

from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from nipals.analyses.assessment.errors import held_out_errors
from nipals.analyses.assessment.limits import SpeMoments, spe_moments
from nipals.analyses.assessment.projection import ScoreSpread, project, spread_of
from nipals.analyses.classification.rule import DecisionRule
from nipals.analyses.validation.folds import DEFAULT_FOLDS, Folds, folds_of
from nipals.analyses.validation.refits import refits
from nipals.base.arrays import Array
from nipals.base.errors import InputError
from nipals.base.result import Frozen
from nipals.core.model import Model
from nipals.core.prediction import PredictionRule
from nipals.core.settings import Settings

LEAST_ROWS = 3  # with fewer, nothing can be held out
_NO_FOLDS = "none, as "


@dataclass(frozen=True, eq=False)
class Calibration(Frozen):
    """All that it takes to predict a new row and to judge it. It holds no training row."""

    rule: PredictionRule
    settings: Settings
    P: Array  # one row per component, in working units
    spread: ScoreSpread
    rows: int
    folds: str  # in words, or why there are none
    spe: SpeMoments  # of held-out rows, in working units
    rmsecv: Array
    q2: Array
    chosen_by: str = "given"
    decision: DecisionRule | None = None  # of a classifier
    balanced_accuracy: float = np.nan  # likewise, and held out

    @property
    def obstacle(self) -> str:
        """Why the model has no held-out figures, if it has none."""
        return self.folds.removeprefix(_NO_FOLDS) if self.folds.startswith(_NO_FOLDS) else ""

    @property
    def x_names(self) -> tuple[str, ...]:
        return self.rule.x_names or tuple(f"x{j + 1}" for j in range(self.P.shape[1]))

    @property
    def y_names(self) -> tuple[str, ...]:
        """Of the responses that are predicted."""
        return (self.rule.y_names or tuple(f"y{j + 1}" for j in range(len(self.q2))))[: len(self.q2)]


class HeldOut(NamedTuple):
    """Each training row as judged by a model that did not see its fold. NaN where none could be fitted."""

    predicted: Array  # n × m
    spe: Array  # in working units
    best: int  # of 0 to the model's own number of components, the one with the least error
    calibration: Calibration


_KNOWN: WeakKeyDictionary[Model, HeldOut] = WeakKeyDictionary()


def held_out(model: Model) -> HeldOut:
    if model not in _KNOWN:
        _KNOWN[model] = _held_out(model)
    return _KNOWN[model]


def without_refits(model: Model) -> HeldOut:
    """Enough to judge the training rows of a method that predicts nothing."""
    n, nothing = len(model.data.X), np.empty(0)
    plane = model._rule, model.settings, model.components.P, spread_of(model), n
    calibration = Calibration(*plane, "not needed", SpeMoments(np.nan, np.nan), nothing, nothing)
    return HeldOut(np.empty((n, 0)), np.full(n, np.nan), model.n_components, calibration)


def _held_out(model: Model) -> HeldOut:
    n, m = len(model.data.X), len(model.y_names) if model.method.predicts else 0
    predicted, spe = np.full((n, m), np.nan), np.full(n, np.nan)
    rmsecv, q2, words = np.full(m, np.nan), np.full(m, np.nan), f"{_NO_FOLDS}there are too few rows"
    best = model.n_components
    try:
        if n >= LEAST_ROWS:
            folds = folds_of(model)
            spe, words = _held_out_spe(model, folds), folds.in_words
            if m:
                predicted, rmsecv, q2, best = held_out_errors(model, folds)
    except InputError as error:  # missing cells can keep a fold's loop from settling; the model still stands
        spe, words = np.full(n, np.nan), f"{_NO_FOLDS}a fold could not be fitted: {error}"
    plane = model._rule, model.settings, model.components.P, spread_of(model), n
    calibration = Calibration(*plane, words, spe_moments(spe), rmsecv, q2, model.chosen_by)
    return HeldOut(predicted, spe, best, calibration)


def _held_out_spe(model: Model, folds: Folds) -> Array:
    """Each fold needs a whole refit, so more than ten are merged into ten. Groups stay whole."""
    data = model.data
    spe = np.empty(len(data.X))
    if len(folds) > DEFAULT_FOLDS:
        folds = folds.within(np.arange(len(spe)))
    for _, held, refit in refits(data, model.settings, folds, model.n_components):
        found = project(refit, data.x.take(held)).spe
        spe[held] = found * (refit.x_scaling.unit / model.x_scaling.unit) ** 2
    return spe
