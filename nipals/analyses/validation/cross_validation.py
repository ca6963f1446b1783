"""`cross_validate`: how well each number of components predicts rows that the model has not seen."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nipals.analyses.validation.choice import (
    SIGN_FLIP_LEVEL,
    is_far_enough,
    ranges_to_try,
    sign_flip_p_values,
)
from nipals.analyses.validation.duplicates import duplicates_note
from nipals.analyses.validation.folds import Folds, make_folds
from nipals.analyses.validation.heldout import held_out_predictions
from nipals.analyses.validation.scoring import Validated, score
from nipals.base.arguments import whole_number
from nipals.base.arrays import Array, read_only
from nipals.base.errors import InputError, NipalsWarning
from nipals.base.wording import count
from nipals.core.data import Data, Missing, pair
from nipals.core.emptiness import blanks_cautions
from nipals.core.fast.fit import fit_data
from nipals.core.loop import Unsettled
from nipals.core.model import Model
from nipals.core.preprocessing import learn
from nipals.core.rules import most_components
from nipals.core.scaling import Centred, Survey, centre, constant_note, scalings, standardized, survey
from nipals.core.settings import Preprocess, Scale, Settings

MOST_COMPONENTS = 5_000
MOST_PREDICTIONS = 1_000_000_000  # 8 GB


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Validated):
    """Row k of each table is the model with k components; row 0 predicts the training mean."""

    possible: int  # the most components that any training set can have
    unsettled: int = 0  # the component at which missing cells ended the search, if they did

    def __repr__(self) -> str:
        title, found = self.settings.method_title, count(self.best, "component")
        return f"<CrossValidation: {title}, {self.partition.in_words}, least error at {found}>"

    @property
    def n_components(self) -> int:
        return len(self.predictions) - 1

    @property
    def best(self) -> int:
        """The number of components with the least pooled error."""
        return self.errors.best

    @property
    def one_sigma(self) -> int:
        """The fewest components whose pooled error is within one standard error of the least."""
        return self.errors.one_sigma

    @property
    def van_der_voet(self) -> int:
        """The fewest components that do not predict significantly worse than the best, at the 1% level."""
        return int(np.append(self.van_der_voet_p_values > SIGN_FLIP_LEVEL, True).argmax())

    @cached_property
    def van_der_voet_p_values(self) -> Array:
        """For each number of components below the best, from each row's pooled squared error."""
        spread = np.where(self.errors.spread > 0, self.errors.spread, np.inf)
        fewer = self.predictions[: self.best + 1]
        squares = np.array([np.nansum(((each - self.data.Y) / spread) ** 2, axis=1) for each in fewer])
        return read_only(sign_flip_p_values(squares[:-1] - squares[-1], self.partition.seed))

    @cached_property
    def coefficient_path(self) -> Array:
        """(A+1)×p×m: the standardised coefficients of all rows' model, for each number of components."""
        model, parts = self._longest, self._longest.components
        path = np.zeros((self.n_components + 1, *model.coef.shape))
        if not model.is_nested:
            return read_only(np.array([model.first(k).standardized_coef for k in range(len(path))]))
        path[1 : model.n_components + 1] = parts.R[:, :, None] * (parts.b[:, None] * parts.C)[:, None, :]
        return read_only(standardized(path.cumsum(axis=0), model.x_scaling, model.y_scaling))

    @property
    def notes(self) -> tuple[str, ...]:
        return (
            *self.data.notes,
            *blanks_cautions(self.data.x, self.data.y),
            *self.cautions,
            *duplicates_note(self.data, self.partition),
            *constant_note(self.data, *scalings(learn(self.data, self.settings)[1], self.settings)),
        )

    @property
    def cautions(self) -> list[str]:
        """What to know about the range of components that was tried."""
        if self.unsettled:
            return [
                f"The search ends at {count(self.n_components, 'component')}: with these missing cells the "
                "inner loop of the next does not settle on every training set."
            ]
        if self.n_components > self.possible:
            most = count(self.possible, "component")
            return [f"No training set has more than {most}, so the errors beyond that repeat."]
        if 0 < self.best == self.n_components < self.possible:
            return ["The error is least at the most components tried; more may do better."]
        return []

    @cached_property
    def _longest(self) -> Model:
        return fit_data(self.data, self.settings, self.n_components)


def cross_validate(
    X: Any,
    Y: Any,
    n_components: int | None = None,
    *,
    folds: Any = None,
    method: str = "pls",
    scale: Scale = True,
    ddof: int = 1,
    seed: int = 0,
    missing: Missing = "refuse",
    preprocess: Preprocess = None,
) -> CrossValidation:
    """Predict each fold of X (n×p) and Y (n×m, or n) from the others, with 0 to `n_components` components.

    `folds` is a count (rows are shuffled by `seed`), "loo", or one fold or group label per row. By default
    there are ten, or one per row if there are fewer rows. Every fold is preprocessed and scaled afresh.
    Without `n_components`, up to 20 are tried (100 for PCR), and twice that while the best is near the end.
    """
    settings = Settings(method, scale, ddof, preprocess, missing)
    settings.definition.require_prediction("held-out error")
    data = pair(X, Y, missing)
    wanted = None if n_components is None else whole_number(n_components, "n_components")
    result = validate_data(data, settings, make_folds(data, folds, seed), wanted)
    is_cut = result.n_components > result.possible or result.unsettled
    for caution in blanks_cautions(data.x, data.y) + (result.cautions[:1] if is_cut else []):
        warnings.warn(caution, NipalsWarning, stacklevel=2)
    return result


def validate_data(data: Data, settings: Settings, folds: Folds, wanted: int | None) -> CrossValidation:
    """`cross_validate` for data that are already paired, and without warnings."""
    n, _, m = data.shape
    limit = min(MOST_COMPONENTS, MOST_PREDICTIONS // (n * m) - 1)
    if (wanted or 1) > limit:
        raise InputError(f"the limit is {count(limit, 'component')} in cross-validating {data.size_in_words}")
    settings.definition.require_responses(m)
    x = survey(learn(data, settings)[1].x, settings.x_power, settings.ddof)
    y = centre(data.y, settings.y_power, settings.ddof)
    possible = int(most_components(n - folds.sizes.min(), np.count_nonzero(x.factor)))
    limit = min(limit, possible) if wanted is None else wanted
    for asked in ranges_to_try(settings, limit) if wanted is None else [wanted]:
        tried, predictions = _while_settled(data, x, y, settings, folds, asked, may_cut=wanted is None)
        errors = score(predictions, data.Y, y.scaling, folds)
        if tried < asked or is_far_enough(errors.best, tried):
            break
    unsettled = tried + 1 if tried < asked else 0
    return CrossValidation(data, settings, folds, predictions.swapaxes(0, 1), errors, possible, unsettled)


def _while_settled(
    data: Data, x: Survey, y: Centred, settings: Settings, folds: Folds, tried: int, may_cut: bool
) -> tuple[int, Array]:
    """The held-out predictions of `tried` components, or of fewer if missing cells unsettle a loop."""
    try:
        if data.has_blanks:  # the model of all rows must settle too
            fit_data(data, settings, tried)
        return tried, held_out_predictions(data, x, y, settings, folds, tried)
    except Unsettled as error:
        if not may_cut or error.number == 1:
            raise Unsettled(f"in cross-validation, {error}", error.number) from None
        return _while_settled(data, x, y, settings, folds, error.number - 1, may_cut)
