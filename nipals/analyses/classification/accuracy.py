"""Held-out classes, their balanced accuracy, and the choice of the number of components by it."""

from typing import NamedTuple

import numpy as np

from nipals.analyses.classification.labels import Label, Labelled, coded, for_every_class
from nipals.analyses.classification.rule import (
    RuleName,
    decision_rule,
    distances_by_count,
    indicators_by_count,
)
from nipals.analyses.validation.choice import first_within, is_far_enough, possible_components, ranges_to_try
from nipals.analyses.validation.folds import Folds
from nipals.analyses.validation.refits import as_predicting, refits
from nipals.base.arrays import Array, Indices, Mask, blocks
from nipals.base.progress import progress
from nipals.core.fast.fit import fit_data
from nipals.core.loop import Unsettled
from nipals.core.model import Model
from nipals.core.settings import Settings

_CHUNK = 2**20


class Accuracy(NamedTuple):
    """Balanced accuracy and its standard error. The last axis is for 1, 2, … components."""

    mean: Array
    standard_error: Array

    def chosen(self, choice: str) -> Indices:
        """The fewest components that do best ("cv"), or come within a standard error of that ("1se")."""
        return 1 + first_within(-self.mean, self.standard_error, choice)


def balanced_accuracy(right: Array | Indices, sizes: Array | Indices) -> Accuracy:
    """The mean over the last axis, the classes, of the share that is right. Its error is the binomial one."""
    share = right / sizes
    return Accuracy(
        share.mean(axis=-1), np.sqrt((share * (1 - share) / sizes).sum(axis=-1)) / share.shape[-1]
    )


def roc_curve(is_second: Mask, margins: Array) -> Array:
    """As the cut falls: the share of the first class that lies above it, and that of the second."""
    cuts, rank = np.unique(-margins, return_inverse=True)
    counts = [np.bincount(rank[rows], minlength=len(cuts)) for rows in (~is_second, is_second)]
    return np.column_stack([np.append(0, each.cumsum()) / each.sum() for each in counts])


def cross_validated(
    rows: Labelled, settings: Settings, rule: RuleName, folds: Folds, label: str | None = None
) -> Accuracy:
    """The held-out balanced accuracy of each number of components, as far as more might help."""
    for tried in ranges_to_try(settings, possible_components(rows.data, folds)):
        accuracy = accuracy_by_count(rows, settings, rule, folds, tried, label)
        if is_far_enough(accuracy.chosen("cv"), tried) or len(accuracy.mean) < tried:
            break
    return accuracy


def accuracy_by_count(
    rows: Labelled, settings: Settings, rule: RuleName, folds: Folds, most: int, label: str | None = None
) -> Accuracy:
    """For 1 to `most` components. It ends before one that missing cells keep from settling."""
    settings, classes = as_predicting(settings, rows.data), len(rows.classes)
    right = np.zeros((most, classes))
    try:
        for training, held, model in refits(rows.data, settings, folds, most, label):
            true = rows.codes[held]
            predicted = _classes_by_count(model, rows.codes[training], rows.classes, rows.data.X[held], rule)
            predicted = predicted.take(range(most), axis=1, mode="clip")  # a short fold repeats its last
            right += (predicted == true[:, None]).T @ for_every_class(coded(true, classes))
        if rows.data.has_blanks:  # the model of all rows must settle too
            fit_data(rows.data, settings, most)
    except Unsettled as error:
        if error.number <= 1:
            raise
        return accuracy_by_count(rows, settings, rule, folds, error.number - 1, label)
    return balanced_accuracy(right, np.bincount(rows.codes, minlength=classes))


def _classes_by_count(
    model: Model, codes: Indices, classes: tuple[Label, ...], X: Array, name: RuleName
) -> Indices:
    """Rows × counts: the class of each row of X with 1, 2, … components. `codes` are the model's own."""
    absent = np.bincount(codes, minlength=len(classes)) == 0
    if not (model.is_nested and model.n_components):
        models = (model.first(a) for a in range(1, max(model.n_components, 1) + 1))
        supports = [decision_rule(each, codes, classes, name).support(X) for each in models]
        return np.where(absent, -np.inf, np.stack(supports, axis=1)).argmax(axis=-1)
    rule, T = decision_rule(model, codes, classes, name), model.transform(X)
    steps = (model.C * model.b).T * model.y_scaling.scale
    predicted = np.empty(T.shape, dtype=np.intp)
    for part in blocks(len(T), T.shape[1] * len(classes), _CHUNK):
        if name == "max":
            support = indicators_by_count(T[part], steps, model.y_scaling.mean)
        else:
            support = -distances_by_count(T[part], rule.centres, rule.whitening)
        predicted[part] = np.where(absent, -np.inf, support).argmax(axis=-1)
    return predicted


class HeldOut(NamedTuple):
    codes: Indices  # each row's class, as predicted without its fold
    margins: Array  # for two classes: see `DecisionRule.margins`
    counts: Indices  # the components that each fold was given


def held_out(rows: Labelled, settings: Settings, name: RuleName, folds: Folds, wanted: int | str) -> HeldOut:
    """Classify each fold from the others. Any choice of the number of components is made without it."""
    n = len(rows.codes)
    result = HeldOut(np.empty(n, dtype=np.intp), np.empty(n), np.empty(len(folds), dtype=np.intp))
    for fold in progress(range(len(folds)), "Testing on held-out rows"):
        training, held = folds.split(fold)
        known, X = rows.take(training), rows.data.X[held]
        if isinstance(wanted, int):
            result.counts[fold] = wanted
        else:
            result.counts[fold] = _chosen(known, settings, name, folds.within(training, known.codes), wanted)
        model = fit_data(known.data, settings, int(result.counts[fold]))
        rule = decision_rule(model, known.codes, rows.classes, name)
        result.codes[held] = rule.support(X).argmax(axis=1)
        result.margins[held] = rule.margins(X)
    return result


def _chosen(rows: Labelled, settings: Settings, rule: RuleName, folds: Folds, choice: str) -> int:
    if folds.fewest_training_rows < 2:  # nothing can be fitted to choose by
        return 1
    return int(cross_validated(rows, settings, rule, folds).chosen(choice))
