"""scikit-learn estimators. They use its attribute names, shapes, scaling of scores and sign rule."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from nipals.analyses.classification.classify import fit_chosen
from nipals.analyses.classification.folds import class_folds
from nipals.analyses.classification.labels import codes_of, label_list, labelled
from nipals.analyses.classification.rule import RULES, RuleName, decision_rule
from nipals.analyses.fitting import fit
from nipals.analyses.validation.choice import CHOICES, count_or_choice
from nipals.base.arguments import one_of
from nipals.base.arrays import Array, NamedArray
from nipals.base.errors import InputError
from nipals.base.matrix import as_matrix, positions_of
from nipals.base.wording import count
from nipals.core.conversion import rescaled
from nipals.core.data import pair
from nipals.core.fast.fit import fit_data
from nipals.core.methods import PCR as PCR_METHOD
from nipals.core.methods import PLS as PLS_METHOD
from nipals.core.model import Model, warn_about
from nipals.core.programs import find_program
from nipals.core.settings import Missing, Preprocess, Scale, Settings
from nipals.display.extras import require

require("sklearn", "nipals.sklearn")

from sklearn import base  # noqa: E402
from sklearn.utils import multiclass, validation  # noqa: E402

_SCIKIT_LEARN = find_program("sklearn", PLS_METHOD)
_OF_ROWS = ("model_", "x_scores_", "y_scores_")  # the attributes that hold something of each training row
_PARAMETERS = ("n_components", "scale", "ddof", "missing", "preprocess")
_AS_GIVEN = (
    "X is whatever the estimator was given. If earlier steps of a pipeline changed it, new rows need those "
    "steps too, or their predictions will be wrong."
)


def _has_labels_or_mask(table: Any) -> bool:
    """scikit-learn would strip these, and with them our checks of names, row labels and missing values."""
    return isinstance(table, NamedArray | np.ma.MaskedArray) or any(
        hasattr(table, a) for a in ("columns", "name")
    )


class _Base(
    base.ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    base.TransformerMixin,  # type: ignore[misc]
    base.BaseEstimator,  # type: ignore[misc]
):
    missing: Missing = "refuse"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name not in _OF_ROWS}

    def __getattr__(self, name: str) -> Any:
        """The scores are made on request, from `model_`."""
        if name not in _OF_ROWS:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        validation.check_is_fitted(self)
        if "model_" not in vars(self):
            raise AttributeError(
                f"a pickled or copied estimator holds no training rows, and so no {name}; "
                "to keep the audit record, pickle estimator.model_ itself"
            )
        return rescaled(self.model_, _SCIKIT_LEARN, "T" if name == "x_scores_" else "U")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.missing == "skip"
        return tags

    def _new_rows(self, X: Any) -> Any:
        validation.check_is_fitted(self)
        finite = "allow-nan" if self.missing == "skip" else True
        checked = validation.validate_data(self, X, reset=False, dtype=np.float64, ensure_all_finite=finite)
        return X if _has_labels_or_mask(X) else checked


class _Estimator(base.RegressorMixin, base.MultiOutputMixin, _Base):  # type: ignore[misc]
    _method: ClassVar[str]
    preprocess: Preprocess = None

    def __init__(
        self,
        n_components: Any = 2,
        *,
        scale: Scale = True,
        ddof: int = 1,
        missing: Missing = "refuse",
        preprocess: Preprocess = None,
    ) -> None:
        self.n_components = n_components
        self.scale = scale
        self.ddof = ddof
        self.missing = missing
        self.preprocess = preprocess

    def fit(self, X: Any, y: Any) -> Self:
        """Fit, and keep the `nipals.Model` as `model_` until the estimator is pickled or copied."""
        given = X, y
        finite = {"ensure_all_finite": False}  # `fit` deals with blanks, and names an infinite cell
        rules = finite | {"ensure_min_samples": 2}, finite | {"ensure_2d": False}
        checked = validation.validate_data(self, X, y, validate_separately=rules)
        X, y = (
            table if _has_labels_or_mask(table) else array
            for table, array in zip(given, checked, strict=True)
        )
        model = fit(X, y, method=self._method, **{name: getattr(self, name) for name in _PARAMETERS})
        self._keep(replace(model, remarks=(*model.remarks, _AS_GIVEN)))
        return self

    def predict(self, X: Any) -> Array:
        """`X @ coef_.T + intercept_`, for X after `preprocess`. 1-D if y was."""
        X = self._new_rows(X)
        return self.rule_.predict(X)

    def transform(self, X: Any, y: Any = None) -> Array | tuple[Array, Array]:
        """The scores of X, with one column for each component found; with y, those of X and of y."""
        X = self._new_rows(X)
        x_scores = self._scores(self.rule_.preprocess(X))
        if y is None:
            return x_scores
        return x_scores, self.rule_.y_scaling.apply(self._responses(y)) @ self.y_rotations_

    def inverse_transform(self, X: Any, y: Any = None) -> Array | tuple[Array, Array]:
        """The rows that these scores stand for, in the data's units. `preprocess` is not undone."""
        validation.check_is_fitted(self)
        rows = self.rule_.x_scaling.restore(self._given_scores(X, "X") @ self.x_loadings_.T)
        if y is None:
            return rows
        return rows, self.rule_.y_scaling.restore(self._given_scores(y, "Y") @ self.y_loadings_.T)

    @property
    def y_rotations_(self) -> Array:
        """C·pinv(C′C), which takes the standardised Y to the scores that `transform` gives it."""
        return np.asarray(np.linalg.pinv(self.y_loadings_.T))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R² of the predictions. As in `fit`, y may have no masked value, nor other row labels than X."""
        if _has_labels_or_mask(y) and len(y) > 1:
            pair(X, y).y.require_finite()
        return float(super().score(X, y, sample_weight=sample_weight))

    def _keep(self, model: Model) -> None:
        self.model_, self.rule_ = model, model.rule
        self.coef_, self.intercept_ = model.coef.T.copy(), model.intercept.copy()
        self.n_components_ = self._n_features_out = model.n_components
        W, P, R, C = (rescaled(model, _SCIKIT_LEARN, letter) for letter in "WPRC")
        self.x_weights_, self.x_loadings_, self.x_rotations_ = W, P, R
        self.y_weights_ = self.y_loadings_ = C

    def _responses(self, y: Any) -> Array:
        """New rows of Y, with the model's columns: by name where both have names, else by position."""
        table, names, width = as_matrix(y, "Y"), self.rule_.y_names, len(self.y_loadings_)
        table.require_finite()
        if names is not None and table.columns is not None:
            return table.values[:, positions_of([str(name) for name in table.columns], names, "Y")]
        if table.values.shape[1] != width:
            raise InputError(f"the model has {count(width, 'response')}, but Y has {table.values.shape[1]}")
        return table.values

    def _given_scores(self, scores: Any, symbol: str) -> Array:
        table = as_matrix(scores, symbol)
        table.require_finite()
        if (width := table.values.shape[1]) != self.n_components_:
            raise InputError(
                f"the model has {count(self.n_components_, 'component')}, "
                f"but the scores of {symbol} have {count(width, 'column')}"
            )
        return table.values

    def _scores(self, Z: Array) -> Array:
        if self.rule_.P is None or not np.isnan(Z).any():
            return np.asarray(Z @ self.x_rotations_)
        lengths = np.vecdot(self.x_rotations_.T, self.rule_.P) * self.rule_.x_scaling.unit  # as p′r is 1
        return np.asarray(self.rule_.scores(Z) * lengths)


class PLS(_Estimator):
    """Partial least squares. `n_components` is a count, "cv" or "1se"; the others are as in `nipals.fit`."""

    _method = PLS_METHOD.name


class PCR(_Estimator):
    """Principal components regression, with the same parameters as `PLS`."""

    _method = PCR_METHOD.name

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # the components are chosen without looking at y
        return tags


class PLSDA(base.ClassifierMixin, _Base):  # type: ignore[misc]
    """PLS discriminant analysis. The parameters are as in `nipals.classify`."""

    def __init__(
        self,
        n_components: Any = 2,
        *,
        rule: RuleName = "mahalanobis",
        scale: Scale = True,
        ddof: int = 1,
        missing: Missing = "refuse",
        preprocess: Preprocess = None,
    ) -> None:
        self.n_components = n_components
        self.rule = rule
        self.scale = scale
        self.ddof = ddof
        self.missing = missing
        self.preprocess = preprocess

    def fit(self, X: Any, y: Any) -> Self:
        """Fit, and keep the `nipals.Model` of the 0/1 columns as `model_` until pickled or copied."""
        labels = label_list(y) if _is_coded_or_masked(y) else y
        checked, labels = validation.validate_data(
            self, X, labels, ensure_min_samples=2, ensure_all_finite=False
        )
        multiclass.check_classification_targets(labels)
        if _has_labels_or_mask(y) and np.ndim(y) == 1:  # with its row labels, which must be those of X
            labels = y
        settings = Settings(PLS_METHOD.name, self.scale, self.ddof, self.preprocess, self.missing)
        wanted, rule = count_or_choice(self.n_components, least=1), one_of(self.rule, "rule", RULES)
        rows = labelled(
            X if _has_labels_or_mask(X) else checked, labels, self.missing, tested=wanted in CHOICES
        )
        if isinstance(wanted, int):
            model = fit_data(rows.data, settings, wanted)
        else:
            model, _ = fit_chosen(rows, settings, rule, class_folds(rows, settings, None, 0), wanted)
        warn_about(model, count_was_given=isinstance(wanted, int))
        self.model_ = replace(model, remarks=(*model.remarks, _AS_GIVEN))
        self.rule_ = decision_rule(model, rows.codes, rows.classes, rule)
        self.classes_ = np.sort(np.array(rows.classes, dtype=np.asarray(labels).dtype))
        self.n_components_ = self._n_features_out = model.n_components
        self._score_lengths = np.vecdot(rescaled(model, _SCIKIT_LEARN, "R").T, model.P.T)  # as p′r is 1
        return self

    def decision_function(self, X: Any) -> Array:
        """Rows × `classes_`: the largest decides. Two classes have one number, above 0 for the second."""
        X = self._new_rows(X)
        support = self.rule_.support(X)[:, codes_of(self.classes_, self.rule_.classes)]
        return np.asarray(support[:, 1] - support[:, 0]) if len(self.classes_) == 2 else support

    def predict(self, X: Any) -> Any:
        support = self.decision_function(X)
        return self.classes_[support.argmax(axis=1) if support.ndim == 2 else (support > 0).astype(int)]

    def transform(self, X: Any) -> Array:
        """The scores of X, with one column for each component found."""
        X = self._new_rows(X)
        return np.asarray(self.rule_.prediction.transform(X) * self._score_lengths)


def _is_coded_or_masked(y: Any) -> bool:
    return isinstance(y, np.ma.MaskedArray) or (isinstance(y, NamedArray) and bool(y.levels))
