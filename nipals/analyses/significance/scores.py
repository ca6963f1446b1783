"""The held-out score of shuffled data: one shuffle by refitting, or many as a batch."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from nipals.analyses.classification import accuracy
from nipals.analyses.classification.labels import Labelled, coded, for_every_class
from nipals.analyses.classification.rule import (
    RuleName,
    distances_by_count,
    indicators_by_count,
    whitening_of,
)
from nipals.analyses.significance.batches import Fits, Turned, fits, times, turned_folds, up_to
from nipals.analyses.validation.choice import Count
from nipals.analyses.validation.cross_validation import validate_data
from nipals.analyses.validation.folds import Folds
from nipals.base.arrays import TINY, Array, Indices
from nipals.core.data import Data
from nipals.core.scaling import survey
from nipals.core.settings import Settings


@dataclass(frozen=True)
class Regression:
    """Q², averaged over the responses that vary."""

    data: Data
    settings: Settings
    measure: ClassVar[str] = "Q²"
    fewest: ClassVar[int] = 0  # components

    def one(self, folds: Folds, order: Indices, wanted: Count) -> tuple[float, int]:
        """The score, and the number of components that it is of."""
        data = replace(self.data, y=replace(self.data.y, values=self.data.Y[order]))
        cv = validate_data(data, self.settings, folds, wanted if isinstance(wanted, int) else None)
        chosen = wanted if isinstance(wanted, int) else cv.best if wanted == "cv" else cv.one_sigma
        return 1 - float(cv.pooled[chosen]), chosen

    def curves(self, folds: Folds, orders: Indices, most: int) -> tuple[Array, Array]:
        """Shuffles × counts: the score and its standard error, from the `fewest` components up to `most`."""
        y = survey(self.data.y, self.settings.y_power, self.settings.ddof).scaling
        Y = np.stack([column.take(orders) for column in y.working(self.data.Y).T[~y.constant]], axis=1)
        totals = np.vecdot(Y, Y) - Y.sum(axis=2) ** 2 / Y.shape[2]
        weights = Y.shape[2] / Y.shape[1] / (totals + TINY)
        by_fold = np.empty((len(folds), len(Y), most + 1))
        for fold in turned_folds(self.data, self.settings, folds):
            basis, H = np.linalg.qr(fold.H)  # of many held-out rows, only this space can be predicted
            for part, fitted in fits(fold, Y, self.settings, most, len(H) * Y.shape[1]):
                press = _press(fitted, basis, H)
                by_fold[fold.number, part] = up_to(np.matvec(press, weights[part]), most + 1) / len(fold.held)
        shares = folds.sizes / len(folds.index)
        pooled = np.tensordot(shares, by_fold, 1)
        return 1 - pooled, np.sqrt(np.tensordot(shares, (by_fold - pooled) ** 2, 1) / (len(folds) - 1))


def _press(fitted: Fits, basis: Array, H: Array) -> Array:
    """Shuffles × counts × m: the squared errors of the held-out rows, whose X is `basis` @ H."""
    Y = fitted.held - fitted.mean[..., None]
    errors = (Y.reshape(-1, len(basis)) @ basis).reshape(*Y.shape[:2], -1)
    T = times(fitted.R, H)
    press = np.empty((len(Y), T.shape[1] + 1, Y.shape[1]))
    press[:, 0] = np.vecdot(Y, Y)
    out_of_reach = press[:, 0] - np.vecdot(errors, errors)
    for k in range(T.shape[1]):
        errors -= fitted.steps[:, k, :, None] * T[:, k, None]
        press[:, k + 1] = out_of_reach + np.vecdot(errors, errors)
    return press


@dataclass(frozen=True)
class Classes:
    """Balanced accuracy. The methods are as in `Regression`."""

    rows: Labelled
    settings: Settings
    rule: RuleName
    measure: ClassVar[str] = "Balanced accuracy"
    fewest: ClassVar[int] = 1

    @property
    def data(self) -> Data:
        return self.rows.data

    def one(self, folds: Folds, order: Indices, wanted: Count) -> tuple[float, int]:
        data = replace(self.data, y=replace(self.data.y, values=self.data.Y[order]))
        task = Labelled(data, self.rows.classes, self.rows.codes[order]), self.settings, self.rule, folds
        if isinstance(wanted, int):
            return float(accuracy.accuracy_by_count(*task, wanted).mean[-1]), wanted
        curve = accuracy.cross_validated(*task)
        chosen = int(curve.chosen(wanted))
        return float(curve.mean[chosen - 1]), chosen

    def curves(self, folds: Folds, orders: Indices, most: int) -> tuple[Array, Array]:
        classes, codes = len(self.rows.classes), self.rows.codes[orders]
        columns = coded(codes, classes)
        Y, members = np.ascontiguousarray(columns.mT), np.ascontiguousarray(for_every_class(columns).mT)
        right = np.zeros((len(Y), most, classes))
        for fold in turned_folds(self.data, self.settings, folds):
            for part, fitted in fits(fold, Y, self.settings, most, len(fold.held) * classes):
                is_right = self._predicted(fold, fitted, members[part]) == codes[part][:, fold.held, None]
                right[part] += up_to((for_every_class(fitted.held.mT).mT @ is_right).mT, most)
        return accuracy.balanced_accuracy(right, members.sum(axis=2)[:, None])

    def _predicted(self, fold: Turned, fitted: Fits, members: Array) -> Indices:
        """Shuffles × held-out rows × counts. `members` has a 0/1 row for each class."""
        R, T, sizes = fitted.R, times(fitted.R, fold.H).mT, members @ fold.weights
        if self.rule == "max":
            support = indicators_by_count(T, fitted.steps, fitted.mean)
        else:
            sums = times(members, fold.E.T) @ R.mT
            centres = sums / np.maximum(sizes, 1)[..., None]
            scatter = (R * fold.eigenvalues) @ R.mT - sums.mT @ centres  # T′T, less that between the classes
            support = -distances_by_count(T, centres, whitening_of(scatter))
        return np.asarray(np.where(sizes[:, None, None] > 0, support, -np.inf).argmax(axis=-1))
