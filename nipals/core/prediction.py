"""What a model needs in order to predict, and nothing about the rows that it was fitted to."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nipals.base.arguments import whole_number
from nipals.base.arrays import Array
from nipals.base.errors import InputError
from nipals.base.matrix import as_new_rows
from nipals.base.result import Frozen
from nipals.base.wording import count
from nipals.core.preprocessing import NO_STEPS, Preprocessor
from nipals.core.scaling import Scaling


@dataclass(frozen=True, eq=False, repr=False)
class PredictionRule(Frozen):
    """Preprocess and scale X, take its scores, regress, and restore Y's units. No field holds a row.

    R, b and C are as in `Components`: one row per component, in working units.
    """

    x_names: tuple[str, ...] | None  # None if X had no names, so that columns go by position
    y_names: tuple[str, ...] | None
    y_was_vector: bool
    x_scaling: Scaling
    y_scaling: Scaling
    R: Array
    b: Array
    C: Array
    requested: int  # components; those past an early stop add nothing
    preprocessor: Preprocessor = NO_STEPS

    def __repr__(self) -> str:
        return f"<PredictionRule: {count(len(self.b), 'component')}, {count(self.R.shape[1], 'predictor')}>"

    def coefficients(self, n_components: int | None = None) -> Array:
        """p×m, in the data's units, with all components or only the first `n_components`."""
        return self._slopes(n_components) * self.y_scaling.scale / self.x_scaling.scale[:, None]

    def equation(self) -> tuple[Array, Array]:
        """`coef` and `intercept`, which apply to rows after the `preprocessor`."""
        with np.errstate(all="ignore"):
            coef = self.coefficients()
            intercept = self.y_scaling.mean - self.x_scaling.mean @ coef
        if not np.isfinite(intercept).all():
            raise InputError("the coefficients overflow: the units of X and Y are too far apart")
        return coef, intercept

    def preprocess(self, X: Any) -> Array:
        """New rows on the scale of E₀."""
        rows = as_new_rows(X, self.x_names, self.R.shape[1])
        return self.x_scaling.apply(self.preprocessor.apply(rows).values)

    def transform(self, X: Any) -> Array:
        """The scores T of new rows."""
        return np.asarray(self.preprocess(X) @ (self.R.T / self.x_scaling.unit))

    def predict(self, X: Any, n_components: int | None = None) -> Array:
        slopes = self._slopes(n_components)
        Y = self.y_scaling.restore(self.preprocess(X) @ slopes)
        return Y[:, 0] if self.y_was_vector else Y

    def _slopes(self, used: int | None) -> Array:
        """R·diag(b)·C′ of the first `used` components, which takes E₀ to the fitted F₀."""
        if used is not None:
            used = whole_number(used, "n_components")
            if used > max(len(self.b), self.requested):
                raise InputError(f"the model has {count(len(self.b), 'component')}, not {used}")
        working = self.R[:used].T @ (self.b[:used, None] * self.C[:used])
        return np.asarray(working * (self.y_scaling.unit / self.x_scaling.unit))
