"""The formulas of `analyses.assessment.limits`. n is the cell that counts the rows, and A the components.

The distributions have their older names, such as GAMMAINV for GAMMA.INV, which every program knows.
"""

from nipals.analyses.assessment.limits import GROSS, MOST_SHAPE, SAME
from nipals.workbook.formula import Expr, call, sum_of_squares

_FAR = 1e6  # times a limit of 0


def t2_limit(n: Expr, A: Expr, level: float, *, new: bool) -> Expr:
    if new:
        df = call("MAX", n - A, 1)
        limit = A * (n**2 - 1) / (n * df) * call("FINV", _beyond(level), A, df)
    else:
        limit = (n - 1) ** 2 / n * call("IF", n - A > 1, call("BETAINV", level, A / 2, (n - A - 1) / 2), 1)
    return call("IF", A > 0, limit, 0)


def upper_quartile(spe: Expr, n: Expr) -> Expr:
    """Of the n rows in the fit. The others hold 0, so they come first in order."""
    rows = call("ROWS", spe)
    place = rows - n + 1 + 0.75 * (n - 1)
    below, above = call("INT", place), call("MIN", call("INT", place) + 1, rows)
    return call("SMALL", spe, below) * (1 - (place - below)) + call("SMALL", spe, above) * (place - below)


def is_ordinary(spe: Expr, quartile: Expr) -> Expr:
    return 1 - spe.exceeds(GROSS * quartile)


def spe_mean(spe: Expr, ordinary: Expr) -> Expr:
    return call("SUM", spe * ordinary) / call("MAX", call("SUM", ordinary), 1)


def spe_sd(spe: Expr, ordinary: Expr, mean: Expr) -> Expr:
    squares = sum_of_squares((spe / mean - 1) * ordinary)
    return call(
        "IF", mean.exceeds(), mean * call("SQRT", squares / call("MAX", call("SUM", ordinary) - 1, 1)), 0
    )


def spe_limit(mean: Expr, sd: Expr, level: float) -> Expr:
    """Box's g·χ²(h), through the gamma distribution, since CHISQ.INV would cut h to a whole number."""
    spread = call("MAX", (sd / mean) ** 2, 1 / MOST_SHAPE)  # 2 ÷ h
    return call("IF", mean.exceeds(), mean * spread * call("GAMMAINV", level, 1 / spread, 1), 0)


def interval_factor(n: Expr, A: Expr, level: float) -> Expr:
    return call("TINV", _beyond(level), call("MAX", n - A - 1, 1))


def is_past(distance: Expr, limit: Expr) -> Expr:
    return distance.exceeds(SAME * limit)


def share(distance: Expr, limit: Expr) -> Expr:
    return call("IF", limit.exceeds(), distance / limit, _FAR * call("SIGN", distance))


def larger(a: Expr, b: Expr) -> Expr:
    """Row by row, which MAX is not."""
    return call("IF", a > b, a, b)


def _beyond(level: float) -> float:
    return round(1 - level, 15)
