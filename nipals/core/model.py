"""A fitted model: its components, coefficients, predictions and diagnostics."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from nipals.base.arrays import TINY, Array, norm, read_only
from nipals.base.errors import InputError, NipalsWarning
from nipals.base.result import Frozen
from nipals.base.wording import count
from nipals.core import orthogonal, sums_of_squares
from nipals.core.components import Components
from nipals.core.data import Analysis, Data
from nipals.core.extraction import extract_from
from nipals.core.method import Method
from nipals.core.notes import cautions, how_to_read
from nipals.core.prediction import PredictionRule
from nipals.core.preprocessing import NO_STEPS, Preprocessor
from nipals.core.quantities import matrix_name
from nipals.core.scaling import Scaling, constant_names, constant_note, standardized
from nipals.core.settings import Settings
from nipals.core.stopping import in_words
from nipals.core.trimmed_scores import root_of

if TYPE_CHECKING:
    from nipals.checks.report import Report


@dataclass(frozen=True, eq=False, repr=False)
class Model(Analysis):
    """A model by any method, one column per component. docs/reference/algorithm.md has the letters.

    It keeps its own copy of the data, from which scores, diagnostics and workbooks are made when asked for.
    """

    data: Data
    settings: Settings
    x_scaling: Scaling
    y_scaling: Scaling
    components: Components
    requested: int
    remarks: tuple[str, ...] = ()  # on how the number of components was chosen
    preprocessor: Preprocessor = NO_STEPS
    chosen_by: str = "given"  # or "default" where nobody chose it, or the rule, such as "cv"
    partition: Frozen | None = None  # the `Folds` that `fit` was given or used

    def __post_init__(self) -> None:
        if self.method.predicts:  # at once, so that an overflow is refused here
            vars(self)["coef"], vars(self)["intercept"] = self._rule_for_whole_rows.equation()
        super().__post_init__()

    def __repr__(self) -> str:
        found = count(self.n_components, "component")
        return f"<Model: {self.settings.method_title}, {found}, {self.data.size_in_words}>"

    @property
    def n_components(self) -> int:
        return len(self.components.b)

    @property
    def method(self) -> Method:
        return self.settings.equations(self.data.has_blanks)

    @cached_property
    def prepared(self) -> Data:
        """The data after the steps of `preprocess`. `data` has them as they were given."""
        return self.preprocessor.prepared(self.data)

    @property
    def rule(self) -> PredictionRule:
        """The part of the model that predicts. It holds no row of the data."""
        self.method.require_prediction("prediction equation")
        return self._rule

    @cached_property
    def coef(self) -> Array:
        """p×m, in the data's units: X @ coef + intercept is the prediction, for X after `preprocess`."""
        return read_only(self.rule.equation()[0])

    @cached_property
    def intercept(self) -> Array:
        return read_only(self.rule.equation()[1])

    @cached_property
    def _rule(self) -> PredictionRule:
        if not self.settings.skips_blanks:
            return self._rule_for_whole_rows
        root = root_of(self._last_residual())
        return replace(self._rule_for_whole_rows, P=self.components.P, residual_root=root)

    @cached_property
    def _rule_for_whole_rows(self) -> PredictionRule:
        x, y, parts = self.data.x, self.data.y, self.components
        x_names, y_names = (None if table.columns is None else table.column_names for table in (x, y))
        scalings = self.x_scaling, self.y_scaling
        return PredictionRule(
            x_names,
            y_names,
            y.was_vector,
            *scalings,
            parts.R,
            parts.b,
            parts.C,
            self.requested,
            self.preprocessor,
            self.is_nested,
        )

    @property
    def is_nested(self) -> bool:
        """Whether a model of fewer components predicts by the first rows of this one's rule."""
        return not (self.settings.skips_blanks or self.method.earlier)

    def first(self, n_components: int) -> Model:
        """The model that the same data give with fewer components."""
        used = self._rule_for_whole_rows.checked(n_components)
        if used >= self.n_components:
            return self
        parts = self.components.first(used)
        if self.method.earlier:
            parts = extract_from(self.prepared, self.x_scaling, self.y_scaling, self.method, used)[0]
        elif self.method.skips_blanks:
            parts = parts.with_full_rotation()
        model = replace(self, components=parts, requested=used, remarks=(), chosen_by="given")
        vars(model)["prepared"] = self.prepared
        return model

    def _last_residual(self) -> Array:
        """E in working units, with 0 in the blanks."""
        E = self.x_scaling.filled(self.prepared.x)
        E -= self.T @ self.components.P
        if self.prepared.x.blanks is not None:
            E[self.prepared.x.blanks] = 0.0
        return E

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
        return read_only(self.x_scaling.apply(self.prepared.X) @ self.R if T is None else T.T)

    @cached_property
    def U(self) -> Array:
        if self.components.U is not None:
            return read_only(self.components.U.T * self.y_scaling.unit)
        earlier = np.triu(self.C.T @ self.C, 1)  # uₖ = F₀cₖ less what earlier components took from it
        return read_only(self.y_scaling.apply(self.data.Y) @ self.C - (self.T * self.b) @ earlier)

    @cached_property
    def Q(self) -> Array:
        """The Y loadings of canonical mode, so that F₀ = UQ′ + F."""
        return self.matrix("q")

    def matrix(self, letter: str) -> Array:
        """The vectors of one of the method's letters, or of r, side by side. b is a plain vector."""
        if letter not in (*self.method.vectors, "r"):
            raise InputError(f"{self.method.title} has no {letter}")
        if letter.upper() in self.components.others:  # these have no unit
            return read_only(self.components.rows_of(letter).T)
        vectors: Array = getattr(self, matrix_name(letter))
        return vectors

    @cached_property
    def eigenvalues(self) -> Array:
        """The variance that each component takes from E₀: p′p ÷ (n − ddof).

        For principal components these are the eigenvalues of the correlation or covariance matrix.
        """
        with np.errstate(over="ignore"):
            return read_only((self.P**2).sum(axis=0) / (len(self.data.X) - self.settings.ddof))

    @cached_property
    def standardized_coef(self) -> Array:
        """coef·sd(x) ÷ sd(y), whatever the scaling. If X and Y are both scaled, it is R·diag(b)·C′."""
        self.method.require_prediction("prediction equation")
        rule = self._rule_for_whole_rows
        return read_only(standardized(rule.R.T * rule.b @ rule.C, self.x_scaling, self.y_scaling))

    @cached_property
    def fitted(self) -> Array:
        """n×m, in the data's units."""
        self.method.require_prediction("fitted values")
        return read_only(self.y_scaling.restore((self.T * self.b) @ self.C.T))

    @cached_property
    def residuals(self) -> Array:
        return read_only(self.data.Y - self.fitted)

    @cached_property
    def explained_x(self) -> Array:
        """The fraction of E₀'s sum of squares that each component takes: p′p ÷ ‖E₀‖²."""
        return read_only(self._taken_from_x.sum(axis=1) / (norm(self.x_scaling.lengths) ** 2 + TINY))

    @cached_property
    def explained_y(self) -> Array:
        """The fraction of F₀'s sum of squares that each component takes: in a regression, b² ÷ ‖F₀‖²."""
        return read_only(self._taken_from_y.sum(axis=1) / (norm(self.y_scaling.lengths) ** 2 + TINY))

    @cached_property
    def explained_x_by_variable(self) -> Array:
        """p×A: the fraction of each predictor's sum of squares that each component takes."""
        return read_only((self._taken_from_x / (self.x_scaling.lengths**2 + TINY)).T)

    @cached_property
    def explained_y_by_variable(self) -> Array:
        """m×A: the same for each response. A row adds up to that response's R²."""
        return read_only((self._taken_from_y / (self.y_scaling.lengths**2 + TINY)).T)

    @cached_property
    def _taken_from_x(self) -> Array:
        return sums_of_squares.taken_from_x(self.components, self.data)

    @cached_property
    def _taken_from_y(self) -> Array:
        return sums_of_squares.taken_from_y(self.components, self.data)

    @cached_property
    def vip(self) -> Array:
        """Variable importance in projection: √(p·Σₖ bₖ²wⱼₖ² ÷ Σₖ bₖ²). The squares average 1.

        For OPLS it is that of the predictive component, √p·|pⱼ| ÷ ‖p‖.
        """
        self.method.require_prediction("VIP")
        if self.method.earlier:
            return read_only(orthogonal.importance(self.components.P[-1:]))
        shares = self.explained_y / (self.explained_y.sum() + TINY)
        return read_only(np.sqrt(len(self.W) * self.W**2 @ shares))

    @cached_property
    def orthogonal_vip(self) -> Array:
        """OPLS: each predictor's importance in the orthogonal components."""
        self._require_stages("orthogonal VIP")
        return read_only(orthogonal.importance(self.components.P[:-1]))

    @cached_property
    def s_plot(self) -> Array:
        """OPLS, p×2: each scaled predictor's covariance and correlation with the predictive score Ew."""
        self._require_stages("S-plot")
        return read_only(orthogonal.s_plot(self.components, self.x_scaling, len(self.data.X)))

    def _require_stages(self, what: str) -> None:
        if not self.method.earlier:
            raise InputError(f"{self.method.title} has no {what}; use method 'opls'")

    @cached_property
    def _orthonormal_scores(self) -> Array:
        """T itself, unless missing cells have left it neither centred nor orthogonal."""
        return np.linalg.qr(self.T - self.T.mean(axis=0))[0] if self.method.skips_blanks else self.T

    @cached_property
    def hotelling_t2(self) -> Array:
        """Each row's squared scores over their variances: (n−1)·Σₖ tᵢₖ²."""
        return read_only((len(self.T) - 1) * (self._orthonormal_scores**2).sum(axis=1))

    @cached_property
    def leverage(self) -> Array:
        """The diagonal of the hat matrix of the intercept and the scores: 1/n + Σₖ tᵢₖ²."""
        return read_only(1 / len(self.T) + (self._orthonormal_scores**2).sum(axis=1))

    @cached_property
    def spe(self) -> Array:
        """Squared prediction error: the sum of squares of each row of the last residual E."""
        E = self._last_residual() * self.x_scaling.unit
        return read_only(np.einsum("ij,ij->i", E, E))

    @property
    def not_unique(self) -> tuple[int, ...]:
        """The numbers of the components whose leading singular values are tied."""
        return self.components.not_unique

    @property
    def constant_columns(self) -> tuple[str, ...]:
        """The names of the constant predictors, then of the constant responses."""
        return constant_names(self.data, self.x_scaling, self.y_scaling)

    @property
    def stop_reason(self) -> str | None:
        """Why there are fewer components than were asked for; None if there are not."""
        stop = self.components.stop
        return None if stop is None else in_words(stop, self.n_components, self.method)

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader of this model should know."""
        zero = "coefficient" if self.method.predicts else "weight"
        return (
            *self.data.notes,
            *self.remarks,
            *cautions(self.data, self.method, self.components),
            *constant_note(self.data, self.x_scaling, self.y_scaling, zero),
            *how_to_read(self.method, self.n_components, bool(self.settings.preprocess)),
        )

    def coefficients(self, n_components: int) -> Array:
        """The coefficients, in the data's units, of the model with only the first `n_components`."""
        return self.rule.coefficients(n_components) if self.is_nested else self.first(n_components).coef

    def transform(self, X: Any) -> Array:
        """The scores T of new rows."""
        return self._rule.transform(X)

    def predict(self, X: Any, n_components: int | None = None) -> Array:
        """Predict new rows, with all components or only the first `n_components`. 1-D if y was."""
        if n_components is None or self.is_nested:
            return self.rule.predict(X, n_components)
        return self.first(n_components).predict(X)

    def grouped_by(self, labels: Any) -> Model:
        """The same model, whose charts colour the rows by `labels`, one for each row that it was given."""
        return replace(self, data=self.data.grouped_by(labels))

    def verify(self) -> Report:
        """Check this model's own numbers against the data, LAPACK's SVD and the identities of PLS."""
        from nipals.checks.crosschecks import verify_model

        return verify_model(self)


def warn_about(model: Model, count_was_given: bool) -> None:
    """Warn the caller of `trace` or `fit` of a tie, or of getting fewer components than they asked for."""
    of_stop = count_was_given or model.n_components == 0
    for caution in cautions(model.data, model.method, model.components, of_stop):
        warnings.warn(caution, NipalsWarning, stacklevel=3)
