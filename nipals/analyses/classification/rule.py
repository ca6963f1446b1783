"""How a row's scores or predicted 0/1 columns decide its class."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from nipals.analyses.classification.labels import Label, codes_of, for_every_class
from nipals.base.arrays import TINY, Array, Indices
from nipals.base.errors import InputError
from nipals.base.result import Frozen
from nipals.base.wording import count
from nipals.core.model import Model
from nipals.core.prediction import PredictionRule

RuleName = Literal["mahalanobis", "max"]
RULES: tuple[RuleName, ...] = get_args(RuleName)

# Added to each score's sum of squares within classes, of a total of 1. Without it, classes that are
# separated exactly would have no distance.
LEAST_SCATTER = 1e-10


@dataclass(frozen=True, eq=False, repr=False)
class DecisionRule(Frozen):
    """What a classifier needs in order to predict. No field has an entry for each row."""

    prediction: PredictionRule  # of the columns of `labels.coded`
    classes: tuple[Label, ...]
    name: RuleName
    centres: Array  # K×A: each class's mean score
    whitening: Array  # A×A: L, such that L′L is the inverse of the scores' covariance within classes

    def __repr__(self) -> str:
        components = count(len(self.whitening), "component")
        return f"<DecisionRule: {self.name}, {len(self.classes)} classes, {components}>"

    def indicators(self, X: Any) -> Array:
        """Rows × classes: the predicted 0/1 columns. They add up to 1, but are not probabilities."""
        columns = self.prediction.predict(X)
        return for_every_class(columns.reshape(len(columns), -1))

    def distances(self, X: Any) -> Array:
        """Rows × classes: the squared Mahalanobis distance of each row's scores from each class's centre."""
        T = self.prediction.transform(X)
        return np.column_stack([(((T - g) @ self.whitening.T) ** 2).sum(axis=1) for g in self.centres])

    def support(self, X: Any) -> Array:
        """Rows × classes: the largest in a row decides."""
        return self.indicators(X) if self.name == "max" else -self.distances(X)

    def margins(self, X: Any) -> Array:
        """For two classes: how far each row lies on the second's side of the cut. The classes are 1 apart."""
        support = self.support(X)
        gap = (
            1.0 if self.name == "max" else ((self.whitening @ (self.centres[1] - self.centres[0])) ** 2).sum()
        )
        return np.asarray((support[:, 1] - support[:, 0]) / (2 * gap + TINY))

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's class. Of classes that tie, it is the first."""
        return np.asarray(np.array(self.classes)[self.support(X).argmax(axis=1)])

    def confusion(self, X: Any, labels: Any) -> Indices:
        """True × predicted classes: the counts for rows whose classes are known."""
        true, predicted = codes_of(labels, self.classes), self.support(X).argmax(axis=1)
        if len(true) != len(predicted):
            raise InputError(f"labels needs one label for each of {len(predicted):,} rows, not {len(true):,}")
        return confusion_matrix(true, predicted, len(self.classes))


def decision_rule(model: Model, codes: Indices, classes: tuple[Label, ...], name: RuleName) -> DecisionRule:
    """From the model of `coded(codes)`. A class that has no row gets the centre 0."""
    T = model.transform(model.data.X)  # as new rows are scored, which differs from `model.T` at blanks
    members = codes == np.arange(len(classes))[:, None]
    centres = members @ T / np.maximum(members.sum(axis=1, keepdims=True), 1)
    deviations = T - centres[codes]
    freedom = max(len(T) - len(classes), 1)
    whitening = whitening_of(deviations.T @ deviations) * freedom**0.5
    return DecisionRule(model.rule, classes, name, centres, whitening)


def whitening_of(scatter: Array) -> Array:
    """The inverse of the Cholesky factor. It is triangular, so its first a rows serve the first a scores."""
    return np.asarray(np.linalg.inv(np.linalg.cholesky(scatter + LEAST_SCATTER * np.eye(scatter.shape[-1]))))


def distances_by_count(T: Array, centres: Array, whitening: Array) -> Array:
    """Rows × counts × classes: `DecisionRule.distances` with 1, 2, … components. Leading axes are a batch."""
    gaps = (T @ whitening.mT)[..., None] - (whitening @ centres.mT)[..., None, :, :]
    return np.asarray(np.square(gaps, out=gaps).cumsum(axis=-2))


def indicators_by_count(T: Array, steps: Array, mean: Array) -> Array:
    """The same for `DecisionRule.indicators`. `steps` has what a unit of each score adds to each column."""
    return for_every_class((T[..., None] * steps[..., None, :, :]).cumsum(axis=-2) + mean[..., None, None, :])


def confusion_matrix(true: Indices, predicted: Indices, classes: int) -> Indices:
    return np.bincount(true * classes + predicted, minlength=classes**2).reshape(classes, classes)
