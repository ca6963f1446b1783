"""The folds on which a classifier is tested."""

from typing import Any

import numpy as np

from nipals.analyses.classification.labels import Labelled
from nipals.analyses.validation.folds import Folds, make_folds
from nipals.base.errors import InputError
from nipals.core.settings import Settings


def class_folds(rows: Labelled, settings: Settings, folds: Any, seed: int) -> Folds:
    """Folds that leave every class in every training set, for a method that can classify these rows."""
    settings.definition.require_prediction("predicted classes")
    if settings.definition.one_response and len(rows.classes) > 2:
        raise InputError(f"{settings.method_title} takes two classes, not {len(rows.classes)}; use PLS")
    made = make_folds(rows.data, folds, seed, strata=rows.codes)
    for code, label in enumerate(rows.classes):
        if len(own := np.unique(made.index[rows.codes == code])) == 1:
            raise InputError(
                f"every row of the class {label!r} is in fold {str(made.names[own[0]])!r}, so it cannot be "
                "learned when that fold is held out; each class needs rows in two folds or more"
            )
    return made
