"""`fit`: a model by the fast route."""

from dataclasses import replace
from typing import Any, Literal

from nipals.analyses.validation.cross_validation import validate_data
from nipals.analyses.validation.folds import make_folds
from nipals.base.arguments import refusal, whole_number
from nipals.base.errors import InputError
from nipals.base.wording import count
from nipals.core.data import Data, Missing, pair_for
from nipals.core.fast.fit import fit_data
from nipals.core.model import Model, warn_about
from nipals.core.settings import Preprocess, Scale, Settings


def fit(
    X: Any,
    Y: Any,
    n_components: int | Literal["cv"] = "cv",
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

    "cv" takes the number of components with the least error in `cross_validate`, with `folds` and `seed`.
    """
    settings = Settings(method, scale, ddof, preprocess, missing)
    data = pair_for(settings.definition, X, Y, missing)
    seed = whole_number(seed, "seed")
    remarks: tuple[str, ...] = ()
    if not isinstance(n_components, str):
        wanted = whole_number(n_components, "n_components")
        if folds is not None:
            raise InputError(f"folds serve to choose the number of components, which is given as {wanted}")
    elif n_components == "cv":
        wanted, remarks = _choose(data, settings, folds, seed)
    else:
        raise refusal(n_components, "n_components", "a whole number or 'cv'")
    model = fit_data(data, settings, wanted)
    warn_about(model, count_was_given=n_components != "cv")
    return replace(model, remarks=remarks) if remarks else model


def _choose(data: Data, settings: Settings, folds: Any, seed: int) -> tuple[int, tuple[str, ...]]:
    """The number of components with the least error, and remarks on how it was chosen."""
    settings.definition.require_prediction("held-out error by which to choose n_components")
    if len(data.X) < 3:
        raise InputError("2 rows are too few to cross-validate; give the number of components")
    cv = validate_data(data, settings, make_folds(data, folds, seed), None)
    note = (
        f"Cross-validation ({cv.partition.in_words}) chose {count(cv.best, 'component')}, for the least "
        f"error among 0 to {cv.n_components}."
    )
    if cv.best == 0:
        note += " No component improved on the mean, so the model predicts the mean."
    elif cv.one_sigma < cv.best:
        note += f" The one-standard-error rule would take {cv.one_sigma}."
    return cv.best, (note, *cv.cautions)
