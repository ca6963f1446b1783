"""The limits of T² and SPE, and prediction intervals. docs/reference/statistics.md has them."""

import math
from typing import NamedTuple

import numpy as np

from nipals.analyses.distributions import beta_quantile, f_quantile, gamma_quantile, t_quantile
from nipals.base.arrays import Array
from nipals.base.stored import stored_tuple

GROSS = 25  # times the upper quartile. Even χ² with 1 degree of freedom passes that only once in 10⁸
MOST_SHAPE = 1e6  # beyond this the SPEs are as good as equal
SAME = 1 + 1e-9  # a value that is at its limit but for rounding is not past it


def t2_limit(rows: int, components: int, level: float, *, new: bool) -> float:
    """For a new row, A(n² − 1) ÷ (n(n − A))·F(A, n − A).

    A training row helped to make the scores, so its limit is (n − 1)² ÷ n·Beta(A/2, (n − A − 1)/2).
    """
    n, A = rows, components
    if A == 0:
        return 0.0
    if new:
        return A * (n**2 - 1) / (n * (n - A)) * f_quantile(level, A, n - A)
    return (n - 1) ** 2 / n * (beta_quantile(level, A / 2, (n - A - 1) / 2) if n - A > 1 else 1.0)


@stored_tuple
class SpeMoments(NamedTuple):
    """The mean and the standard deviation of the SPEs of ordinary rows."""

    mean: float
    sd: float

    def limit(self, level: float) -> float:
        """Box's (1954) g·χ²(h) with these moments: g = sd² ÷ (2·mean) and h = 2·mean² ÷ sd²."""
        if not 0 < self.mean < math.inf:
            return self.mean
        shape = 1 / max((self.sd / self.mean) ** 2, 1 / MOST_SHAPE)  # h ÷ 2
        return self.mean * gamma_quantile(level, shape) / shape


def spe_moments(spe: Array) -> SpeMoments:
    """Gross values are left out: one would either hide all others, or bring the limit down to nearly 0."""
    ordinary = spe[spe <= GROSS * np.quantile(spe, 0.75)]
    if len(ordinary) < 2:
        return SpeMoments(math.nan, math.nan)
    mean = float(ordinary.mean())
    return SpeMoments(mean, mean and mean * float((ordinary / mean).std(ddof=1)))


def interval_factor(rows: int, components: int, level: float) -> float:
    """t(n − A − 1), with at least 1 degree of freedom. The interval is ŷ ± t·RMSECV·√(1 + leverage)."""
    return t_quantile(level, max(1, rows - components - 1))
