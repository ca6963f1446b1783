"""`assess`."""

from dataclasses import replace
from typing import Any

import numpy as np

from nipals.analyses.assessment.calibration import Calibration, HeldOut, held_out, without_refits
from nipals.analyses.assessment.projection import Projection, project_training
from nipals.analyses.assessment.result import Assessment
from nipals.analyses.classification.labels import Label, label_list
from nipals.analyses.classification.rule import DecisionRule
from nipals.base.arguments import positive_number, refusal
from nipals.base.arrays import EPS, Array
from nipals.base.errors import InputError
from nipals.base.matrix import Matrix, as_matrix, as_new_rows, positions_of
from nipals.base.wording import count, listing
from nipals.core.data import require_same_rows
from nipals.core.model import Model
from nipals.core.prediction import PredictionRule
from nipals.core.rules import constant_range

DEFAULT_LEVEL = 0.95
_MOST_LEVEL = 0.999999


def assess(model: Any, X: Any = None, Y: Any = None, *, level: float = DEFAULT_LEVEL) -> Assessment:
    """Predict the rows X with intervals, and say which are unlike the training rows. Without X, judge those.

    `model` is from `fit`, `trace`, `classify` or `load_model`. Y has reference values, and may have blanks.
    A good row is past each limit, and outside its interval, with a chance of about 1 − `level`.
    """
    level = positive_number(level, "level", _MOST_LEVEL)
    if X is not None:
        return _new_rows(calibration_of(model), X, Y, level)
    if Y is not None:
        raise InputError("Y has the reference values of the rows X, which are not given")
    if hasattr(model, "calibration"):
        raise InputError("a saved model has no training rows; give the rows to assess as X")
    model = model_within(model)
    return _training_rows(model, held_out(model), level)


def model_within(result: Any) -> Model:
    """A model itself, or that of a trace or a classifier."""
    model = getattr(result, "model", result)
    if not isinstance(model, Model):
        raise refusal(result, "model", "a model, as from fit, trace, classify or load_model")
    return model


def calibration_of(result: Any) -> Calibration:
    """The same without its rows, as a saved model already is."""
    if isinstance(calibration := getattr(result, "calibration", None), Calibration):
        return calibration
    calibration = held_out(model_within(result)).calibration
    if isinstance(rule := vars(result).get("rule"), DecisionRule):
        return replace(calibration, decision=rule, balanced_accuracy=result.balanced_accuracy)
    return calibration


def assess_fit(model: Model) -> Assessment:
    """`assess(model)` for a report, which spares a method that predicts nothing its refits."""
    found = held_out(model) if model.method.predicts else without_refits(model)
    return _training_rows(model, found, DEFAULT_LEVEL)


def _training_rows(model: Model, found: HeldOut, level: float) -> Assessment:
    without_folds, _, _, calibration = found
    fitted, observed = (model.fitted, model.data.Y) if model.method.predicts else (without_folds,) * 2
    rows = project_training(model)
    return Assessment(calibration, rows, level, model.row_names, fitted, observed, without_folds)


def _new_rows(calibration: Calibration, X: Any, Y: Any, level: float) -> Assessment:
    rule, decision = calibration.rule, calibration.decision
    x = as_new_rows(X, rule.x_names, calibration.P.shape[1], calibration.settings.skips_blanks)
    n, m = len(x.values), len(calibration.y_names)
    with np.errstate(over="ignore", invalid="ignore"):  # such a row is flagged
        Z = rule.preprocess(X)
        predicted, T = rule.predicted(Z) if m else np.empty((n, 0)), rule.scores(Z)
        rows = Projection(
            rule, calibration.P, calibration.spread, calibration.rows, Z / rule.x_scaling.unit, T
        )
    observed = np.full((n, m), np.nan) if Y is None or decision else _reference(Y, x, calibration)
    remarks = *x.notes, *_changed_constants(rule, rule.preprocessor.apply(x), calibration.x_names)
    found = Assessment(calibration, rows, level, x.row_names, predicted, observed, None, remarks)
    if decision is None:
        return found
    known = None if Y is None else _known_classes(Y, x, decision.classes)
    return replace(found, predicted_classes=tuple(decision.predict(X).tolist()), observed_classes=known)


def _known_classes(labels: Any, x: Matrix, classes: tuple[Label, ...]) -> tuple[Label | None, ...]:
    """A class may come as text, as from a file. One that the model lacks stays, and so counts as missed."""
    given, by_text = label_list(labels), {str(label): label for label in classes}
    if len(given) != len(x.values):
        raise InputError(f"Y must have a class for each of {count(len(x.values), 'row')}, not {len(given):,}")
    index = getattr(labels, "index", None)
    if x.rows is not None and index is not None and hasattr(index, "tolist"):
        require_same_rows(x.rows, index.tolist(), "Y")
    return tuple(None if label is None else by_text.get(str(label), label) for label in given)


def _reference(Y: Any, x: Matrix, calibration: Calibration) -> Array:
    """Y with the model's responses: by name where both have names, else by position."""
    y, names = as_matrix(Y, "Y"), calibration.y_names
    values = y.values.T if y.was_vector and len(x.values) == 1 else y.values
    given = y.rows if y.was_vector and values.shape[1] > 1 else y.columns  # a pandas row's are in its index
    if given is not None and calibration.rule.y_names is not None and values.shape[1] == len(given):
        values = values[:, positions_of([str(name) for name in given], names, "Y")]
    if values.shape != (len(x.values), len(names)):
        wanted = f"{count(len(x.values), 'row')} and {count(len(names), 'column')}"
        raise InputError(f"Y must have {wanted}, one for each response, not shape {y.values.shape}")
    if x.rows is not None and y.rows is not None and len(x.values) == len(y.values):
        require_same_rows(x.rows, y.rows, "Y")
    if np.isinf(y.values).any():
        raise InputError(f"{y.cell(*np.argwhere(np.isinf(y.values))[0])} is infinite")
    return values


def _changed_constants(rule: PredictionRule, x: Matrix, names: tuple[str, ...]) -> list[str]:
    """A column that never varied has no scale, so no distance can show that a new row differs in it."""
    columns = np.flatnonzero(rule.x_scaling.constant)
    usual = rule.x_scaling.mean[columns]
    differs = abs(x.values[:, columns] - usual) > constant_range(np.max(x.epsilon, initial=EPS)) * abs(usual)
    if not differs.any():
        return []
    variables = listing([names[j] for j in columns[differs.any(axis=0)]])
    rows = listing([x.row_names[i] for i in np.flatnonzero(differs.any(axis=1))])
    return [
        f"The training rows never varied in {variables}, so the model ignores that these rows do: {rows}."
    ]
