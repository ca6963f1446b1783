"""`permutation_test`: how often shuffled responses or labels are predicted as well as the real ones."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nipals.analyses.classification.folds import class_folds
from nipals.analyses.classification.labels import Labelled, are_classes, labelled
from nipals.analyses.classification.rule import RULES, RuleName
from nipals.analyses.significance.batches import can_batch
from nipals.analyses.significance.scores import Classes, Regression
from nipals.analyses.significance.shuffles import Round, Scheme, rounds, scheme_for
from nipals.analyses.validation.choice import (
    CHOICES,
    Count,
    count_or_choice,
    first_within,
    is_far_enough,
    possible_components,
    ranges_to_try,
)
from nipals.analyses.validation.duplicates import duplicates_note
from nipals.analyses.validation.folds import Folds, folds_of, make_folds
from nipals.analyses.validation.refits import as_predicting
from nipals.base.arguments import one_of, whole_number
from nipals.base.arrays import Array, Indices
from nipals.base.errors import InputError
from nipals.base.progress import progress, reporting
from nipals.base.wording import count
from nipals.core.data import Analysis, Data, Missing, pair
from nipals.core.loop import Unsettled
from nipals.core.model import Model
from nipals.core.scaling import survey
from nipals.core.settings import Preprocess, Scale, Settings

MOST_PERMUTATIONS = 1_000_000
_SAME = 1e-8  # a shuffle this close to the data's score has tied with it


@dataclass(frozen=True, eq=False, repr=False)
class Significance(Analysis):
    """The held-out score of the data, among those of shuffles that went through the same procedure."""

    data: Data
    settings: Settings
    partition: Folds
    measure: str  # "Q²" or "Balanced accuracy"
    score: float
    n_components: int
    chosen_by: str  # "given", or the rule that each shuffle followed too
    null_scores: Array
    null_components: Indices
    scheme: Scheme

    def __repr__(self) -> str:
        return f"<Significance: {self.measure} {self.score:.3f}, p = {self.p_value:.3g}>"

    @property
    def as_good(self) -> int:
        """The number of shuffles that scored at least as well as the data."""
        return int(np.count_nonzero(~(self.null_scores < self.score - _SAME)))

    @property
    def p_value(self) -> float:
        """The data count as one of the shuffles, so it is never 0."""
        return (1 + self.as_good) / (1 + len(self.null_scores))

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [*self.data.notes, *duplicates_note(self.data, self.partition)]
        if self.chosen_by == "given" and (cut := int((self.null_components < self.n_components).sum())):
            notes.append(
                f"In {count(cut, 'shuffle')} the missing cells kept an inner loop from settling, so only the "
                "components before it were scored."
            )
        return tuple(notes)


def permutation_test(
    X: Any,
    Y: Any,
    n_components: Count = "cv",
    *,
    permutations: int = 1000,
    folds: Any = None,
    seed: int = 0,
    rule: RuleName | None = None,
    method: str = "pls",
    scale: Scale = True,
    ddof: int = 1,
    missing: Missing = "refuse",
    preprocess: Preprocess = None,
) -> Significance:
    """Test whether X predicts Y better than chance. Each shuffle repeats any choice of `n_components`.

    Numbers are scored by Q², as in `fit`. Text, booleans and categories are classes, and are scored by
    balanced accuracy, as in `classify`. To have numbers taken as classes, give a `rule`.
    """
    settings = Settings(method, scale, ddof, preprocess, missing)
    settings.definition.require_prediction("held-out score")
    wanted = count_or_choice(n_components, least=1)
    if one_of(rule, "rule", (*RULES, None)) or are_classes(Y):
        rows = labelled(X, Y, missing)
        partition = class_folds(rows, settings, folds, seed)
        return permute_classes(rows, settings, rule or RULES[0], partition, wanted, permutations)
    data = pair(X, Y, missing)
    return _permute_responses(data, settings, make_folds(data, folds, seed), wanted, permutations)


def permute_model(model: Model, permutations: int) -> Significance:
    """The test of a fitted model, with its own folds and its own way of choosing components."""
    model.method.require_prediction("held-out score")
    wanted = count_or_choice(model.chosen_by if model.chosen_by in CHOICES else model.requested, least=1)
    return _permute_responses(model.data, model.settings, folds_of(model), wanted, permutations)


def permute_classes(
    rows: Labelled, settings: Settings, rule: RuleName, folds: Folds, wanted: Count, permutations: int
) -> Significance:
    task = Classes(rows, as_predicting(settings, rows.data), rule)
    return _test(task, settings, folds, wanted, permutations)


def _permute_responses(
    data: Data, settings: Settings, folds: Folds, wanted: Count, permutations: int
) -> Significance:
    settings.definition.require_responses(data.shape[2])
    if survey(data.y, settings.y_power, settings.ddof).scaling.constant.all():
        raise InputError("no response varies, so there is nothing to shuffle")
    return _test(Regression(data, as_predicting(settings, data)), settings, folds, wanted, permutations)


def _test(
    task: Regression | Classes, settings: Settings, folds: Folds, wanted: Count, permutations: int
) -> Significance:
    data, permutations = task.data, whole_number(permutations, "permutations", least=1)
    if permutations > MOST_PERMUTATIONS:
        raise InputError(f"the limit is {MOST_PERMUTATIONS:,} permutations, not {permutations:,}")
    given = min(wanted, possible_components(data, folds)) if isinstance(wanted, int) else wanted
    score, chosen = task.one(folds, np.arange(len(data.X)), given)
    is_batched = can_batch(data, task.settings)
    found: list[tuple[Array, Indices]] = []
    for each in rounds(folds, data.Y, permutations):
        scores, counts = (_batched if is_batched else _refitted)(task, each, given)
        if is_batched and not found and not abs(scores[0] - score) <= _SAME * max(1, abs(score)):
            is_batched = (
                False  # the shortcut has missed the data's own score, so it is not fit for these data
            )
            scores, counts = _refitted(task, each, given)
        found.append((scores, counts))
    scores, counts = (np.concatenate(parts)[1:] for parts in zip(*found, strict=True))
    how, scheme = "given" if isinstance(wanted, int) else wanted, scheme_for(folds, data.Y)
    return Significance(data, settings, folds, task.measure, score, chosen, how, scores, counts, scheme)


def _refitted(task: Regression | Classes, shuffled: Round, wanted: Count) -> tuple[Array, Indices]:
    """Each shuffle's score and number of components."""
    found = []
    for order in progress(shuffled.orders, "Refitting the shuffles"):
        with reporting(lambda items, label: items):
            found.append(_while_settled(task, shuffled.folds, order, wanted))
    scores, counts = zip(*found, strict=True)
    return np.array(scores), np.array(counts)


def _while_settled(
    task: Regression | Classes, folds: Folds, order: Indices, wanted: Count
) -> tuple[float, int]:
    """A shuffle whose missing cells keep a loop from settling is scored with the components before it."""
    try:
        return task.one(folds, order, wanted)
    except Unsettled as error:
        if error.number <= task.fewest:
            raise Unsettled(
                f"in one of the shuffles, though not in the data, {error}", error.number
            ) from None
        return _while_settled(task, folds, order, error.number - 1)


def _batched(task: Regression | Classes, shuffled: Round, wanted: Count) -> tuple[Array, Indices]:
    """The same, many at a time. A shuffle whose best number is near the end of the range goes on further."""
    folds, orders = shuffled
    if isinstance(wanted, int):
        return task.curves(folds, orders, wanted)[0][:, -1], np.full(len(orders), wanted)
    scores, counts, open_ones = np.empty(len(orders)), np.empty(len(orders), np.intp), np.arange(len(orders))
    for tried in ranges_to_try(task.settings, possible_components(task.data, folds)):
        curves, errors = task.curves(folds, orders[open_ones], tried)
        chosen, best = (first_within(-curves, errors, choice) for choice in (wanted, "cv"))
        scores[open_ones], counts[open_ones] = curves[np.arange(len(curves)), chosen], task.fewest + chosen
        open_ones = open_ones[~is_far_enough(task.fewest + best, tried)]
        if not len(open_ones):
            break
    return scores, counts
