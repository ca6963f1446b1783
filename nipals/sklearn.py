"""scikit-learn estimators. They use its attribute names, shapes, scaling of scores and sign rule."""

from typing import Any, ClassVar, Self

import numpy as np

from nipals.analyses.fitting import fit
from nipals.base.arrays import Array, NamedArray
from nipals.checks.tools import TOOLS, rescaled
from nipals.core.settings import Method, Scale
from nipals.display.extras import require

require("sklearn", "nipals.sklearn")

from sklearn import base  # noqa: E402
from sklearn.utils import validation  # noqa: E402


def _has_labels(table: Any) -> bool:
    """Such a table goes to `fit` as it is, so that its names reach the model and its row index is checked."""
    return isinstance(table, NamedArray) or hasattr(table, "columns") or hasattr(table, "name")


def _matrix(letter: str) -> property:
    def get(self: "_Estimator") -> Array:
        validation.check_is_fitted(self)
        return rescaled(self.model_, TOOLS["sklearn"], letter)

    return property(get)


class _Estimator(
    base.ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    base.TransformerMixin,  # type: ignore[misc]
    base.RegressorMixin,  # type: ignore[misc]
    base.MultiOutputMixin,  # type: ignore[misc]
    base.BaseEstimator,  # type: ignore[misc]
):
    _method: ClassVar[Method]

    x_weights_ = _matrix("W")
    x_scores_ = _matrix("T")
    x_loadings_ = _matrix("P")
    x_rotations_ = _matrix("R")
    y_weights_ = _matrix("C")
    y_loadings_ = _matrix("C")
    y_scores_ = _matrix("U")

    def __init__(self, n_components: Any = 2, *, scale: Scale = True, ddof: int = 1) -> None:
        self.n_components = n_components
        self.scale = scale
        self.ddof = ddof

    def fit(self, X: Any, y: Any) -> Self:
        """Fit, and keep the `nipals.Model` as `model_`."""
        given = X, y
        checked = validation.validate_data(
            self, X, y, multi_output=True, y_numeric=True, ensure_min_samples=2, ensure_all_finite=False
        )
        X, y = (table if _has_labels(table) else array for table, array in zip(given, checked, strict=True))
        self.model_ = fit(X, y, self.n_components, method=self._method, scale=self.scale, ddof=self.ddof)
        self.coef_ = self.model_.coef.T.copy()
        self.intercept_ = self.model_.intercept.copy()
        self.n_components_ = self._n_features_out = self.model_.n_components
        return self

    def predict(self, X: Any) -> Array:
        """`X @ coef_.T + intercept_`, 1-D if y was."""
        X = self._new_rows(X)
        return self.model_.predict(X)

    def transform(self, X: Any) -> Array:
        """The scores of X, with one column for each component found."""
        X = self._new_rows(X)
        return np.asarray(self.model_.x_scaling.apply(X) @ self.x_rotations_)

    def _new_rows(self, X: Any) -> Any:
        validation.check_is_fitted(self)
        return validation.validate_data(self, X, reset=False, dtype=np.float64)


class PLS(_Estimator):
    """Partial least squares. `n_components` is a count or "cv"; `scale` and `ddof` are as in `nipals.fit`."""

    _method = "pls"


class PCR(_Estimator):
    """Principal components regression, with the same parameters as `PLS`."""

    _method = "pcr"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # the components are chosen without looking at y
        return tags
