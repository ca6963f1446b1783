"""How near predictions come to reference values."""

from typing import NamedTuple

import numpy as np

from nipals.base.arrays import EPS, Array
from nipals.core.rules import constant_range


class Accuracy(NamedTuple):
    """One figure for each response, over the rows that have a reference value. NaN where there is none."""

    rows: Array
    rmse: Array  # √mean((predicted − observed)²)
    bias: Array  # mean(predicted − observed)
    slope: Array  # of the least-squares line of predicted on observed
    r2: Array  # 1 − SSE ÷ these rows' sum of squares about their own mean


def accuracy(observed: Array, predicted: Array) -> Accuracy:
    figures = [_of_response(*columns) for columns in zip(observed.T, predicted.T, strict=True)]
    return Accuracy(*np.reshape(figures, (-1, len(Accuracy._fields))).T)


def _of_response(observed: Array, predicted: Array) -> tuple[float, ...]:
    known = ~np.isnan(observed)
    if not known.any():
        return 0, np.nan, np.nan, np.nan, np.nan
    observed, errors = observed[known], predicted[known] - observed[known]
    rmse, slope, r2 = _root_mean_square(errors), np.nan, np.nan
    if np.ptp(observed) > constant_range(EPS) * abs(observed).max():
        deviations = observed - observed.mean()
        spread = _root_mean_square(deviations)
        slope = 1 + np.mean(deviations / spread * (errors - errors.mean())) / spread
        r2 = 1 - np.square(rmse / spread)
    return len(errors), rmse, errors.mean(), slope, r2


def _root_mean_square(values: Array) -> float:
    """Safe from overflow in any units."""
    peak = float(abs(values).max())
    return peak and peak * float(np.mean((values / peak) ** 2)) ** 0.5
