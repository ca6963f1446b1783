"""A fitted model: its components, coefficients, predictions and diagnostics."""

import warnings
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from nipals.base.arrays import TINY, Array, norm, read_only
from nipals.base.errors import NipalsWarning
from nipals.base.wording import count, listing
from nipals.core.components import Components
from nipals.core.data import Analysis, Data
from nipals.core.prediction import PredictionRule
from nipals.core.scaling import Scaling, constant_names, constant_note, standardized
from nipals.core.settings import Settings

if TYPE_CHECKING:
    from nipals.checks.report import Report

_ALL_OF_IT = 1 - 1e-12  # a share of a sum of squares that leaves only rounding


@dataclass(frozen=True, eq=False, repr=False)
class Model(Analysis):
    """A PLS or PCR model. Matrices have one column per component; docs/algorithm.md defines the letters.

    It keeps its own copy of the data, from which scores, diagnostics and workbooks are made when asked for.
    """

    data: Data
    settings: Settings
    x_scaling: Scaling
    y_scaling: Scaling
    components: Components
    requested: int
    remarks: tuple[str, ...] = ()  # on how the number of components was chosen
    coef: Array = field(init=False)  # p×m, in the data's units: X @ coef + intercept is the prediction
    intercept: Array = field(init=False)

    def __post_init__(self) -> None:
        coef, intercept = self.rule.equation()
        for matrix in self.components:
            if matrix is not None:
                read_only(matrix)
        vars(self).update(coef=coef, intercept=intercept)
        super().__post_init__()

    def __repr__(self) -> str:
        found = count(self.n_components, "component")
        return f"<Model: {self.settings.method_title}, {found}, {self.data.size_in_words}>"

    @property
    def n_components(self) -> int:
        return len(self.components.b)

    @cached_property
    def rule(self) -> PredictionRule:
        """The part of the model that predicts. It holds no row of the data."""
        x, y, parts = self.data.x, self.data.y, self.components
        x_names, y_names = (None if table.columns is None else table.column_names for table in (x, y))
        scalings = self.x_scaling, self.y_scaling
        return PredictionRule(
            x_names, y_names, y.was_vector, *scalings, parts.R, parts.b, parts.C, self.requested
        )

    @cached_property
    def W(self) -> Array:
        return read_only(self.components.W.T)

    @cached_property
    def C(self) -> Array:
        return read_only(self.components.C.T)

    @cached_property
    def P(self) -> Array:
        return read_only(self.components.P.T * self.x_scaling.unit)

    @cached_property
    def R(self) -> Array:
        """The rotation W(P′W)⁻¹, so that T = E₀R."""
        return read_only(self.components.R.T / self.x_scaling.unit)

    @cached_property
    def b(self) -> Array:
        return read_only(self.components.b * self.y_scaling.unit)

    @cached_property
    def T(self) -> Array:
        T = self.components.T
        return read_only(self.x_scaling.apply(self.data.X) @ self.R if T is None else T.T)

    @cached_property
    def U(self) -> Array:
        if self.components.U is not None:
            return read_only(self.components.U.T * self.y_scaling.unit)
        earlier = np.triu(self.C.T @ self.C, 1)  # uₖ = F₀cₖ less what earlier components took from it
        return read_only(self.y_scaling.apply(self.data.Y) @ self.C - (self.T * self.b) @ earlier)

    @cached_property
    def standardized_coef(self) -> Array:
        """coef·sd(x) ÷ sd(y), whatever the scaling. If X and Y are both scaled, it is R·diag(b)·C′."""
        parts = self.components
        return read_only(standardized(parts.R.T * parts.b @ parts.C, self.x_scaling, self.y_scaling))

    @cached_property
    def fitted(self) -> Array:
        """n×m, in the data's units."""
        return read_only(self.y_scaling.restore((self.T * self.b) @ self.C.T))

    @cached_property
    def residuals(self) -> Array:
        return read_only(self.data.Y - self.fitted)

    @cached_property
    def explained_x(self) -> Array:
        """The fraction of E₀'s sum of squares that each component takes: p′p ÷ ‖E₀‖²."""
        return read_only((self.components.P**2).sum(axis=1) / (norm(self.x_scaling.lengths) ** 2 + TINY))

    @cached_property
    def explained_y(self) -> Array:
        """The fraction of F₀'s sum of squares that each component takes: b² ÷ ‖F₀‖²."""
        return read_only(self.components.b**2 / (norm(self.y_scaling.lengths) ** 2 + TINY))

    @cached_property
    def explained_x_by_variable(self) -> Array:
        """p×A: the fraction of each predictor's sum of squares that each component takes."""
        return read_only((self.components.P**2 / (self.x_scaling.lengths**2 + TINY)).T)

    @cached_property
    def explained_y_by_variable(self) -> Array:
        """m×A: the same for each response. A row adds up to that response's R²."""
        return read_only((self.C * self.components.b) ** 2 / (self.y_scaling.lengths**2 + TINY)[:, None])

    @cached_property
    def vip(self) -> Array:
        """Variable importance in projection: √(p·Σₖ bₖ²wⱼₖ² ÷ Σₖ bₖ²). The squares average 1."""
        shares = self.explained_y / (self.explained_y.sum() + TINY)
        return read_only(np.sqrt(len(self.W) * self.W**2 @ shares))

    @cached_property
    def hotelling_t2(self) -> Array:
        """Each row's squared scores over their variances: (n−1)·Σₖ tᵢₖ²."""
        return read_only((len(self.T) - 1) * (self.T**2).sum(axis=1))

    @cached_property
    def leverage(self) -> Array:
        """The diagonal of the hat matrix of the intercept and the scores: 1/n + Σₖ tᵢₖ²."""
        return read_only(1 / len(self.T) + (self.T**2).sum(axis=1))

    @cached_property
    def spe(self) -> Array:
        """Squared prediction error: the sum of squares of each row of the last residual E."""
        E = self.x_scaling.apply(self.data.X) - self.T @ self.P.T
        return read_only(np.einsum("ij,ij->i", E, E))

    @property
    def not_unique(self) -> tuple[int, ...]:
        """The numbers of the components whose leading singular values are tied."""
        return tuple(k + 1 for k in np.flatnonzero(self.components.tied).tolist())

    @property
    def constant_columns(self) -> tuple[str, ...]:
        """The names of the constant predictors, then of the constant responses."""
        return constant_names(self.data, self.x_scaling, self.y_scaling)

    @property
    def stop_reason(self) -> str | None:
        """Why there are fewer components than were asked for; None if there are not."""
        found = self.n_components
        if found == self.requested:
            return None
        if self.x_scaling.constant.all():
            return "every predictor is constant"
        if self.settings.method == "pcr" or self.explained_x.sum() > _ALL_OF_IT:
            return f"X is exhausted (its rank is {found} after centring)"
        if self.y_scaling.constant.all():
            return "every response is constant"
        if self.explained_y.sum() > _ALL_OF_IT:
            return "Y is exhausted (it is fitted exactly)"
        return f"X and Y have no covariance {'left ' if found else ''}above rounding error"

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader of this model should know."""
        constant = constant_note(self.data, self.x_scaling, self.y_scaling)
        return (*self.data.notes, *self.remarks, *self._cautions(stop=True), *constant)

    def coefficients(self, n_components: int) -> Array:
        """The coefficients, in the data's units, of the model with only the first `n_components`."""
        return self.rule.coefficients(n_components)

    def transform(self, X: Any) -> Array:
        """The scores T of new rows."""
        return self.rule.transform(X)

    def predict(self, X: Any, n_components: int | None = None) -> Array:
        """Predict new rows, with all components or only the first `n_components`. 1-D if y was."""
        return self.rule.predict(X, n_components)

    def verify(self) -> "Report":
        """Check this model's own numbers against the data, LAPACK's SVD and the identities of PLS."""
        from nipals.checks.crosschecks import verify_model

        return verify_model(self)

    def _cautions(self, stop: bool) -> list[str]:
        cautions = []
        if stop and (reason := self.stop_reason):
            mean = " The model predicts the mean." if self.n_components == 0 else ""
            cautions.append(f"Stopped after {count(self.n_components, 'component')}: {reason}.{mean}")
        if self.components.tied.any():
            cautions.append(
                f"Component {listing(self.not_unique)} is not unique: the leading singular values are tied, "
                "so any direction in the tied space is as valid as this one."
            )
        return cautions


def warn_about(model: Model, count_was_given: bool) -> None:
    """Warn the caller of `trace` or `fit` of a tie, or of getting fewer components than they asked for."""
    for caution in model._cautions(stop=count_was_given or model.n_components == 0):
        warnings.warn(caution, NipalsWarning, stacklevel=3)
