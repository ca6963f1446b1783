"""The quantiles and tail areas that limits, intervals and tests need.

The incomplete beta and gamma functions follow their expansions in the NIST *Digital Library of Mathematical
Functions* (8.17.22, 8.7.1 and 8.9.2). Quantiles come from them by bisection.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np

from nipals.base.arrays import EPS, TINY, Array

_LOG_RANGE = 690.0  # quantiles are sought between exp(−690) and exp(690), which is nearly all floats


def t_quantile(level: float, df: float) -> float:
    """The t that |Student's t| stays below with probability `level`: 2.23 for 0.95 and 10 df."""
    return math.sqrt(f_quantile(level, 1, df))


def t_two_sided(t: Any, df: float) -> Array:
    """The chance that |Student's t| exceeds |t|, for each entry. NaN stays NaN."""
    values = np.asarray(t, dtype=float)
    tails = [_beta_tails(value * value / df, 0.5, df / 2)[1] for value in values.ravel().tolist()]
    return np.reshape(tails, values.shape)


def f_quantile(level: float, df1: float, df2: float) -> float:
    return _beta_odds(level, df1 / 2, df2 / 2) * df2 / df1


def beta_quantile(level: float, a: float, b: float) -> float:
    odds = _beta_odds(level, a, b)
    return odds / (1 + odds)


def gamma_quantile(level: float, shape: float) -> float:
    """For a scale of 1. χ² with h degrees of freedom, whole or not, is twice a gamma of shape h ÷ 2."""
    return _solve(level, lambda x: _gamma_tails(x, shape))


@lru_cache(maxsize=256)
def _beta_odds(level: float, a: float, b: float) -> float:
    """x ÷ (1 − x) at the quantile x. Unlike x, it keeps its digits near both ends."""
    return _solve(level, lambda odds: _beta_tails(odds, a, b))


def _solve(level: float, tails: Callable[[float], tuple[float, float]]) -> float:
    """The positive x whose lower tail is `level`. The smaller tail is compared, since it has more digits."""
    low, high = -_LOG_RANGE, _LOG_RANGE
    for _ in range(62):
        middle = (low + high) / 2
        lower, upper = tails(math.exp(middle))
        is_below = lower < level if level < 0.5 else upper > 1 - level
        low, high = (middle, high) if is_below else (low, middle)
    return math.exp(high)


def _beta_tails(odds: float, a: float, b: float) -> tuple[float, float]:
    """The areas of Beta(a, b) below and above x, where odds = x ÷ (1 − x)."""
    if math.isnan(odds):
        return math.nan, math.nan
    if odds == 0 or math.isinf(odds):
        return float(odds > 0), float(odds == 0)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    front = math.exp(-a * math.log1p(1 / odds) - b * math.log1p(odds) - log_beta)  # xᵃ(1 − x)ᵇ ÷ B(a, b)
    if odds < (a + 1) / (b + 1):  # the fraction converges fast on this side
        lower = front / a / _continued_fraction(1.0, _beta_terms(odds / (1 + odds), a, b))
        return lower, 1 - lower
    upper = front / b / _continued_fraction(1.0, _beta_terms(1 / (1 + odds), b, a))
    return 1 - upper, upper


def _beta_terms(x: float, a: float, b: float) -> Iterator[tuple[float, float]]:
    for m in count():
        if m:
            yield m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m)), 1.0
        yield -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)), 1.0


def _gamma_tails(x: float, shape: float) -> tuple[float, float]:
    front = math.exp(shape * math.log(x) - x - math.lgamma(shape))  # xˢe⁻ˣ ÷ Γ(s)
    if front == 0:
        return float(x > shape), float(x <= shape)
    if x < shape + 1:
        total = term = 1 / shape
        divisors = count(shape + 1)
        while term > EPS * total:
            term *= x / next(divisors)
            total += term
        return front * total, 1 - front * total
    terms = ((k * (shape - k), x + 2 * k + 1 - shape) for k in count(1))
    upper = front / _continued_fraction(x + 1 - shape, terms)
    return 1 - upper, upper


def _continued_fraction(start: float, terms: Iterable[tuple[float, float]]) -> float:
    """start + a₁ ÷ (b₁ + a₂ ÷ (b₂ + …)) for the pairs (a, b), from the top down (Lentz, 1976)."""
    value, above, below = start, start, 0.0
    for numerator, denominator in terms:
        above = (denominator + numerator / above) or TINY
        below = 1 / ((denominator + numerator * below) or TINY)
        value *= above * below
        if not abs(above * below - 1) > 4 * EPS:
            break
    return value
