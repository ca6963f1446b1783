"""`fit`: a model by the fast route."""

from dataclasses import replace
from typing import Any

from nipals.analyses.assessment.errors import remember_choice
from nipals.analyses.validation.choice import Choice, Count, count_or_choice
from nipals.analyses.validation.cross_validation import CrossValidation, validate_data
from nipals.analyses.validation.duplicates import duplicates_note
from nipals.analyses.validation.folds import make_folds
from nipals.base.arguments import whole_number
from nipals.base.errors import InputError
from nipals.base.wording import count
from nipals.core.data import Data, Missing, pair_for
from nipals.core.fast.fit import fit_data
from nipals.core.model import Model, warn_about
from nipals.core.settings import Preprocess, Scale, Settings


def fit(
    X: Any,
    Y: Any,
    n_components: Count = "cv",
    *,
    method: str = "pls",
    scale: Scale = True,
    ddof: int = 1,
    folds: Any = None,
    seed: int = 0,
    missing: Missing = "refuse",
    preprocess: Preprocess = None,
) -> Model:
    """Fit X (n×p) to Y (n×m, or n). The model is the one that `trace` gives, without the audit trail.

    "cv" takes the number of components with the least error in `cross_validate`, and "1se" the fewest within
    one standard error of that. The model keeps its `folds`, with `seed`, for its later held-out figures.
    """
    settings = Settings(method, scale, ddof, preprocess, missing)
    data = pair_for(settings.definition, X, Y, missing)
    seed = whole_number(seed, "seed")
    wanted = count_or_choice(n_components)
    if isinstance(wanted, int):
        model = fit_data(data, settings, wanted)
        if folds is not None or (seed and len(data.X) > 2):
            model = replace(model, partition=make_folds(data, folds, seed))
    else:
        model = _fit_chosen(data, settings, folds, seed, wanted)
    warn_about(model, count_was_given=isinstance(wanted, int))
    return model


def _fit_chosen(data: Data, settings: Settings, folds: Any, seed: int, choice: Choice) -> Model:
    settings.definition.require_prediction("held-out error by which to choose n_components")
    if len(data.X) < 3:
        raise InputError("2 rows are too few to cross-validate; give the number of components")
    cv = validate_data(data, settings, make_folds(data, folds, seed), None)
    model = fit_data(data, settings, cv.best if choice == "cv" else cv.one_sigma)
    remember_choice(model, cv)
    remarks = (_how_chosen(cv, choice), *cv.cautions, *duplicates_note(data, cv.partition))
    return replace(model, remarks=remarks, chosen_by=choice, partition=cv.partition)


def _how_chosen(cv: CrossValidation, choice: Choice) -> str:
    chose, tried = f"Cross-validation ({cv.partition.in_words}) chose", f"among 0 to {cv.n_components}"
    if choice == "1se":
        note = (
            f"{chose} {count(cv.one_sigma, 'component')}, the fewest within one standard error of the least "
            f"error {tried}, which is at {cv.best}."
        )
        return note + " So the model predicts the mean." * (cv.one_sigma == 0)
    note = f"{chose} {count(cv.best, 'component')}, for the least error {tried}."
    if cv.best == 0:
        note += " No component improved on the mean, so the model predicts the mean."
    elif cv.one_sigma < cv.best:
        note += f" The one-standard-error rule would take {cv.one_sigma}."
    return note
