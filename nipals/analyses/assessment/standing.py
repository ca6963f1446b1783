"""What a verdict rests on: whether a model beats the mean, and which rows and predictors stand out."""

from typing import Literal

import numpy as np

from nipals.analyses.assessment.calibration import held_out
from nipals.base.arrays import Array, Indices
from nipals.core.model import Model

Standing = Literal["better", "unclear", "no better", "unknown"]

_BEYOND_DOUBT = 0.5  # from this Q² on, a large standard error comes from extreme rows and not from luck
FAR_OFF = 3  # times RMSECV


def standings(model: Model) -> list[Standing]:
    """For each response, how its held-out predictions compare with its mean."""
    found = held_out(model)
    columns = zip(model.data.Y.T, found.predicted.T, found.calibration.q2, strict=True)
    return [_standing(observed, predicted, q2) for observed, predicted, q2 in columns]


def _standing(observed: Array, predicted: Array, q2: float) -> Standing:
    """Q² is the mean over the rows of what each gains on the mean, so it has a standard error."""
    if np.isnan(q2):
        return "unknown"
    if q2 <= 0:
        return "no better"
    known = ~np.isnan(observed)
    deviations, errors = observed[known] - observed[known].mean(), (observed - predicted)[known]
    size = abs(deviations).max()
    gains = ((deviations / size) ** 2 - (errors / size) ** 2) / np.mean((deviations / size) ** 2)
    standard_error = gains.std(ddof=1) / len(gains) ** 0.5
    return "better" if q2 >= min(2 * standard_error, _BEYOND_DOUBT) else "unclear"


def badly_predicted(model: Model) -> Indices:
    """The rows with a held-out error of more than three times RMSECV, the worst first."""
    found = held_out(model)
    has_error = found.calibration.q2 < 1 - 1e-12  # in a perfect fit only rounding is left
    errors = abs(model.data.Y - found.predicted)[:, has_error] / found.calibration.rmsecv[has_error]
    worst = np.fmax.reduce(errors, axis=1, initial=0.0)
    return np.argsort(-worst, kind="stable")[: np.count_nonzero(worst > FAR_OFF)]


def important_predictors(model: Model) -> Indices:
    """Those whose VIP is 1 or more, which is the average, the highest first."""
    return np.argsort(-model.vip, kind="stable")[: np.count_nonzero(model.vip >= 1 - 1e-9)]
