"""What a model needs in order to predict, and nothing about the rows that it was fitted to."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nipals.base.arguments import whole_number
from nipals.base.arrays import Array
from nipals.base.errors import InputError
from nipals.base.matrix import Matrix, as_new_rows
from nipals.base.result import Frozen
from nipals.base.wording import count
from nipals.core.emptiness import require_rows_full_enough
from nipals.core.preprocessing import NO_STEPS, Preprocessor
from nipals.core.scaling import Scaling
from nipals.core.trimmed_scores import trimmed_score_regression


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
    nested: bool = True  # whether its first few components are the model of that many
    P: Array | None = None  # these two score rows with blanks, which are refused without them
    residual_root: Array | None = None  # see `trimmed_scores.root_of`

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
        """New rows on the scale of E₀, with NaN in any blanks."""
        rows = as_new_rows(X, self.x_names, self.R.shape[1], self.residual_root is not None)
        require_rows_full_enough(rows)
        return self.standardise(rows)

    def standardise(self, rows: Matrix) -> Array:
        """The same for rows that are known to be usable, and have the model's columns."""
        return self.x_scaling.apply(self.preprocessor.apply(rows).values)

    def transform(self, X: Any) -> Array:
        """The scores T of new rows."""
        return self.scores(self.preprocess(X))

    def scores(self, Z: Array) -> Array:
        """Of rows on the scale of E₀: Z·R, or by trimmed score regression where a row has blanks."""
        unit = self.x_scaling.unit
        T: Array = Z @ (self.R.T / unit)
        if self.P is not None and self.residual_root is not None:
            gappy = np.isnan(Z).any(axis=1)
            T[gappy] = trimmed_score_regression(Z[gappy] / unit, self.R, self.P, self.residual_root)
        return T

    def predict(self, X: Any, n_components: int | None = None) -> Array:
        Y = self.predicted(self.preprocess(X), n_components)
        return Y[:, 0] if self.y_was_vector else Y

    def predicted(self, Z: Array, n_components: int | None = None) -> Array:
        """n×m, from rows on the scale of E₀."""
        slopes = self._slopes(n_components)
        if self.residual_root is None:
            return self.y_scaling.restore(Z @ slopes)
        return self.y_scaling.restore(self.scores(Z) @ (self.b[:, None] * self.C * self.y_scaling.unit))

    def checked(self, n_components: int) -> int:
        """A number of components that the model can be asked for."""
        used = whole_number(n_components, "n_components")
        if used > max(len(self.b), self.requested):
            raise InputError(f"the model has {count(len(self.b), 'component')}, not {used}")
        return used

    def _slopes(self, used: int | None) -> Array:
        """R·diag(b)·C′ of the first `used` components, which takes E₀ to the fitted F₀."""
        if used is not None and (used := self.checked(used)) < len(self.b) and not self.nested:
            raise InputError(
                f"this model's first components are not the model of {count(used, 'component')}; fit that one"
            )
        working = self.R[:used].T @ (self.b[:used, None] * self.C[:used])
        return np.asarray(working * (self.y_scaling.unit / self.x_scaling.unit))
