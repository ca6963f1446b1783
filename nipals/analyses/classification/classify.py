"""`classify`: PLS discriminant analysis, judged on rows that took no part in it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nipals.analyses.classification.accuracy import (
    Accuracy,
    HeldOut,
    accuracy_by_count,
    balanced_accuracy,
    cross_validated,
    held_out,
    roc_curve,
)
from nipals.analyses.classification.folds import class_folds
from nipals.analyses.classification.labels import Label, Labelled, labelled
from nipals.analyses.classification.rule import RULES, DecisionRule, RuleName, confusion_matrix, decision_rule
from nipals.analyses.significance.permutation import Significance, permute_classes
from nipals.analyses.validation.choice import SAME_SCORE, Count, count_or_choice, possible_components
from nipals.analyses.validation.duplicates import duplicates_note
from nipals.analyses.validation.folds import Folds
from nipals.base.arguments import one_of, whole_number
from nipals.base.arrays import Array, Indices, read_only
from nipals.base.wording import count
from nipals.core.data import Analysis, Data, Missing
from nipals.core.fast.fit import fit_data
from nipals.core.model import Model, warn_about
from nipals.core.settings import Preprocess, Scale, Settings

_CLEAR = 3  # standard errors; two are too few, as the folds' training sets overlap


@dataclass(frozen=True, eq=False, repr=False)
class Classification(Analysis):
    """A classifier of all rows, and how well the same procedure classified rows that were held out."""

    data: Data
    settings: Settings
    model: Model  # of the 0/1 columns
    rule: DecisionRule
    partition: Folds
    codes: Indices  # each row's position in `classes`
    held_out_codes: Indices
    margins: Array
    components_by_fold: Indices
    accuracy_by_components: Array  # for 1, 2, … components; its highest is optimistic
    permutation_test: Significance | None = None

    def __repr__(self) -> str:
        size = f"{len(self.classes)} classes, {count(self.n_components, 'component')}"
        return f"<Classification: {size}, held-out balanced accuracy {self.balanced_accuracy:.1%}>"

    @property
    def classes(self) -> tuple[Label, ...]:
        return self.rule.classes

    @property
    def n_components(self) -> int:
        return self.model.n_components

    @property
    def labels(self) -> NDArray[Any]:
        return read_only(np.array(self.classes)[self.codes])

    @property
    def held_out(self) -> NDArray[Any]:
        """Each row's class, as predicted without its fold."""
        return read_only(np.array(self.classes)[self.held_out_codes])

    @property
    def folds(self) -> NDArray[Any]:
        return self.partition.labels

    @cached_property
    def confusion(self) -> Indices:
        """True × held-out classes."""
        return read_only(confusion_matrix(self.codes, self.held_out_codes, len(self.classes)))

    @property
    def sensitivity(self) -> Array:
        """The share of each class that was recognised when held out."""
        return read_only(self.confusion.diagonal() / self.confusion.sum(axis=1))

    @property
    def specificity(self) -> Array:
        """For each class, the share of the other rows that were not taken for it."""
        mistaken = self.confusion.sum(axis=0) - self.confusion.diagonal()
        return read_only(1 - mistaken / (len(self.codes) - self.confusion.sum(axis=1)))

    @property
    def balanced_accuracy(self) -> float:
        """The mean of `sensitivity`. Guessing gives 1 ÷ the number of classes, whatever their sizes."""
        return float(self._accuracy.mean)

    @property
    def standard_error(self) -> float:
        """Of `balanced_accuracy`, as if the rows were independent trials. Overlapping folds add to it."""
        return float(self._accuracy.standard_error)

    @property
    def standing(self) -> str:
        """Against guessing: "no better", "unclear", or "better" by three standard errors of a guesser."""
        folds, chance = self.partition, 1 / len(self.classes)
        trials = self.codes[folds.order[folds.starts]] if folds.hold_replicates(self.data.Y) else self.codes
        sizes = np.bincount(trials)
        gain = self.balanced_accuracy - chance
        if gain > _CLEAR * balanced_accuracy(chance * sizes, sizes).standard_error:
            return "better"
        return "unclear" if gain > SAME_SCORE else "no better"

    @property
    def auc(self) -> float | None:
        """For two classes, the area under the held-out ROC curve."""
        return None if self.roc is None else float(np.trapezoid(self.roc[:, 1], self.roc[:, 0]))

    @property
    def roc(self) -> Array | None:
        """For two classes, the corners of that curve: the shares of each that are taken for the second."""
        return read_only(roc_curve(self.codes == 1, self.margins)) if len(self.classes) == 2 else None

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.model.notes, *duplicates_note(self.data, self.partition))

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each new row."""
        return self.rule.predict(X)

    @property
    def _accuracy(self) -> Accuracy:
        return balanced_accuracy(self.confusion.diagonal(), self.confusion.sum(axis=1))


def classify(
    X: Any,
    labels: Any,
    n_components: Count = "cv",
    *,
    rule: RuleName = "mahalanobis",
    method: str = "pls",
    scale: Scale = True,
    ddof: int = 1,
    folds: Any = None,
    seed: int = 0,
    missing: Missing = "refuse",
    preprocess: Preprocess = None,
    permutations: int = 0,
) -> Classification:
    """Learn two or more classes, given as text or numbers, from X (n×p).

    `rule` takes the class whose scores are nearest ("mahalanobis") or whose 0/1 column is predicted largest
    ("max"). "cv" and "1se" choose the number of components by held-out balanced accuracy, and each fold then
    repeats that choice among its own training rows. A count of `folds` spreads each class evenly over them.
    `permutations` adds a `permutation_test` with that many shuffles of the labels.
    """
    settings, rule = Settings(method, scale, ddof, preprocess, missing), one_of(rule, "rule", RULES)
    wanted = count_or_choice(n_components, least=1)
    permutations = whole_number(permutations, "permutations")
    rows = labelled(X, labels, missing)
    partition = class_folds(rows, settings, folds, seed)
    if isinstance(wanted, int):
        model = replace(fit_data(rows.data, settings, wanted), partition=partition)
        most = max(1, min(wanted, possible_components(rows.data, partition)))
        curve = accuracy_by_count(rows, settings, rule, partition, most, "Cross-validating")
    else:
        model, curve = fit_chosen(rows, settings, rule, partition, wanted)
    warn_about(model, count_was_given=isinstance(wanted, int))
    tested: HeldOut = held_out(rows, settings, rule, partition, wanted)
    decision = decision_rule(model, rows.codes, rows.classes, rule)
    test = permute_classes(rows, settings, rule, partition, wanted, permutations) if permutations else None
    return Classification(
        rows.data, settings, model, decision, partition, rows.codes, *tested, curve.mean, test
    )


def fit_chosen(
    rows: Labelled, settings: Settings, rule: RuleName, folds: Folds, choice: str
) -> tuple[Model, Accuracy]:
    """The model whose number of components cross-validation chooses, and the accuracies that it chose by."""
    curve = cross_validated(rows, settings, rule, folds, "Cross-validating")
    chosen = int(curve.chosen(choice))
    how = "with" if choice == "cv" else "within one standard error of"
    remark = (
        f"Cross-validation chose {count(chosen, 'component')}: the fewest {how} the highest balanced "
        f"accuracy among 1 to {len(curve.mean)}."
    )
    model = fit_data(rows.data, settings, chosen)
    return replace(model, remarks=(remark,), chosen_by=choice, partition=folds), curve
