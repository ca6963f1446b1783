"""How a `SavedModel` is shown."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from nipals.base.wording import listing, runs
from nipals.display.document import Document, Table, attributes, describe, record
from nipals.display.views.assessment import model_facts
from nipals.saving.model import SavedModel


@describe.register
def describe_saved(model: SavedModel) -> Document:
    facts, tables = [*model_facts(model.calibration), ("Predictors", runs(model.x_names))], []
    if model.classes:
        facts.append(("Classes", listing(model.classes)))
    elif model.y_names:
        found, ys = model.calibration, model.y_names
        figures, note = np.c_[found.q2, found.rmsecv], f"Of held-out rows ({found.folds})."
        tables = [
            Table("verdict", "How well it predicts", "Response", ys, ["Q²", "RMSECV"], figures, note),
            Table("coef", "Coefficients", "Predictor", model.x_names, ys, model.coef),
            Table("intercept", "Intercept", "", ["Intercept"], ys, model.intercept[None, :]),
        ]
    return Document("Saved model", facts, tables)


@record.register
def saved_record(model: SavedModel) -> Mapping[str, Any]:
    names = "x_names y_names classes n_components" + " coef intercept" * bool(model.y_names)
    return vars(model.settings) | attributes(model, names) | attributes(model.calibration, "q2 rmsecv")
