"""`SavedModel`: what a model file holds."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nipals.analyses.assessment.assess import calibration_of, model_within
from nipals.analyses.assessment.calibration import Calibration
from nipals.analyses.classification.labels import Label
from nipals.base.arrays import Array, NamedArray
from nipals.base.matrix import Matrix
from nipals.base.result import Result
from nipals.base.wording import count
from nipals.core.data import Data
from nipals.core.prediction import PredictionRule
from nipals.core.settings import Settings
from nipals.reading.categories import Variable
from nipals.reading.new_rows import Form, NewRows, read_new_rows
from nipals.reading.options import Columns, Options, keywords_in_messages


@dataclass(frozen=True, eq=False, repr=False)
class SavedModel(Result):
    """A model without its training rows. It predicts exactly as the original, and `assess` takes it."""

    calibration: Calibration
    form: Form

    def __repr__(self) -> str:
        size = f"{count(self.n_components, 'component')}, {count(len(self.x_names), 'predictor')}"
        return f"<SavedModel: {self.settings.method_title}, {size}>"

    @property
    def settings(self) -> Settings:
        return self.calibration.settings

    @property
    def n_components(self) -> int:
        return len(self.calibration.P)

    @property
    def x_names(self) -> tuple[str, ...]:
        return self.calibration.x_names

    @property
    def y_names(self) -> tuple[str, ...]:
        return self.calibration.y_names

    @property
    def classes(self) -> tuple[Label, ...] | None:
        """None unless it is a classifier."""
        return None if self.calibration.decision is None else self.calibration.decision.classes

    @property
    def rule(self) -> PredictionRule:
        self.settings.definition.require_prediction("prediction equation")
        return self.calibration.rule

    @property
    def coef(self) -> Array:
        return self.rule.equation()[0]

    @property
    def intercept(self) -> Array:
        return self.rule.equation()[1]

    def predict(self, X: Any) -> NDArray[Any]:
        """The responses of new rows, or for a classifier their classes."""
        return (self.calibration.decision or self.rule).predict(X)

    def transform(self, X: Any) -> Array:
        """The scores T of new rows."""
        return self.calibration.rule.transform(X)

    def read_new_rows(self, path: str | Path, **form: Any) -> NamedArray:
        """A file's rows, with the model's predictors and coding. The keywords are those of `read_table`."""
        with keywords_in_messages():
            return replace(self, form=self.form._replace(responses=())).read(path, form).X

    def read(self, path: str | Path, form: dict[str, Any], only: Columns | None = None) -> NewRows:
        """The same with any reference values. A model that skips blanks does so in new rows too."""
        usual: dict[str, Any] = {"missing": self.settings.missing}
        return read_new_rows(self.form, path, Options(**usual | form), only)


def without_rows(result: Any, form: Form | None = None) -> SavedModel:
    """`form` is that of the file which the model came from. Without it, the model's names must do."""
    if isinstance(result, SavedModel):
        return result
    calibration = calibration_of(result)
    if form is None:
        form = _form_of(model_within(result).data)
    if calibration.decision is not None or not calibration.y_names:
        form = form._replace(responses=())
    ranges = np.array([_rounded_outward(*ends) for ends in form.ranges.T.tolist()]).T
    return SavedModel(calibration, form._replace(ranges=ranges))


def _form_of(data: Data) -> Form:
    names = None if data.x.columns is None else data.x_names
    ranges = np.array([np.fmin.reduce(data.X), np.fmax.reduce(data.X)])
    return Form(names, _variables(data.x), None, names is None, (), ranges, _variables(data.y))


def _variables(table: Matrix) -> tuple[Variable, ...]:
    """The columns, with each run of indicators as its category."""
    categories = {Variable(*category).column_names[0]: Variable(*category) for category in table.levels}
    variables, names, j = [], table.column_names, 0
    while j < len(names):
        variable = categories.get(names[j], Variable(names[j]))
        if list(names[j : j + len(variable.column_names)]) != variable.column_names:
            variable = Variable(names[j])
        variables.append(variable)
        j += len(variable.column_names)
    return tuple(variables)


def _rounded_outward(low: float, high: float) -> tuple[float, float]:
    """To two digits of the range, so that the file does not have the extreme rows' own values."""
    if not 1e-300 < high - low < math.inf:
        return low, high
    step = 10.0 ** (math.floor(math.log10(high - low)) - 1)
    return float(f"{math.floor(low / step) * step:.15g}"), float(f"{math.ceil(high / step) * step:.15g}")
