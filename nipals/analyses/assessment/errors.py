"""The cross-validated errors of one model. If a cross-validation chose its size, that is not run again."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from nipals.analyses.validation.cross_validation import CrossValidation, validate_data
from nipals.analyses.validation.folds import Folds
from nipals.base.arrays import Array
from nipals.core.components import Components
from nipals.core.model import Model


class HeldOutErrors(NamedTuple):
    predicted: Array
    rmsecv: Array
    q2: Array
    best: int  # of 0 to the model's own number of components


_CHOSEN: WeakKeyDictionary[Components, tuple[Folds, HeldOutErrors]] = WeakKeyDictionary()


def remember_choice(model: Model, cv: CrossValidation) -> None:
    """By either rule, every smaller model has more error than the chosen one."""
    _CHOSEN[model.components] = cv.partition, _errors(cv, model.n_components, model.n_components)


def held_out_errors(model: Model, folds: Folds) -> HeldOutErrors:
    if (known := _CHOSEN.get(model.components)) and known[0] is folds:
        return known[1]
    cv = validate_data(model.data, model.settings, folds, model.n_components)
    return _errors(cv, -1, cv.best)


def _errors(cv: CrossValidation, k: int, best: int) -> HeldOutErrors:
    return HeldOutErrors(cv.predictions[k].copy(), cv.rmsep[k].copy(), cv.q2[k].copy(), best)
