"""When extraction stops, and why."""

from typing import Literal

import numpy as np

from nipals.base.arrays import EPS, Array, norm
from nipals.core.method import Method
from nipals.core.rules import most_components, noise_level, pcr_noise_level, score_noise_level
from nipals.core.scaling import Scaling

Stop = Literal[
    "constant_x",
    "constant_y",
    "x_exhausted",
    "y_exhausted",
    "no_covariance",
    "most_possible",
    "no_new_direction",
]

_NOTHING = 1e-6  # of a table's length: less than 1e-12 of its sum of squares


def most_possible(method: Method, rows: int, x: Scaling, y: Scaling) -> int:
    """Each component takes one from the rank of every table that is deflated by its own scores."""
    tables = (x, y) if method.has_y and not method.predicts else (x,)
    return min(int(most_components(rows, np.count_nonzero(~table.constant))) for table in tables)


def stop_level(method: Method, x: Scaling, y: Scaling, rows: int, e_norm: float, f_norm: float) -> float:
    """The singular value of the method's driver at or below which nothing is left to extract."""
    if method.follows_y:
        return float(noise_level(x.size, y.size, e_norm, f_norm))
    return float(pcr_noise_level(x.size, min(norm(x.lengths), x.size), rows + len(x.lengths)))


def only_rounding(E: Array, w: Array, r: Array, x: Scaling) -> bool:
    """Whether the score Ew, which is E₀r, is no more than the rounding error of the columns in it."""
    return norm(E @ w) <= score_noise_level(x.sizes(len(E)), x.lengths, w, r, sum(E.shape))


def spent_length(x: Scaling, rows: int) -> Array:
    """For each column of E, in working units, the length that is only the rounding error of deflation."""
    return 16 * EPS * x.sizes(rows)


def why_stopped(method: Method, x: Scaling, y: Scaling, e_norm: float, f_norm: float) -> Stop:
    """At the moment of a stop, from the lengths of what is left of the two tables."""
    if x.constant.all():
        return "constant_x"
    if not method.follows_y or _is_spent(x, e_norm):
        return "x_exhausted"
    if y.constant.all():
        return "constant_y"
    return "y_exhausted" if _is_spent(y, f_norm) else "no_covariance"


def in_words(stop: Stop, found: int, method: Method) -> str:
    rank = f"its rank is {found} after centring"
    return {
        "constant_x": "every predictor is constant",
        "constant_y": "every response is constant",
        "x_exhausted": f"X is exhausted ({rank})",
        "most_possible": f"X can have no more (a rank of at most {found} after centring)",
        "no_new_direction": "with these missing cells the next weights are a mixture of the earlier ones",
        "y_exhausted": f"Y is exhausted ({'it is fitted exactly' if method.predicts else rank})",
        "no_covariance": f"X and Y have no covariance {'left ' if found else ''}above rounding error",
    }[stop]


def _is_spent(table: Scaling, length: float) -> bool:
    return length <= _NOTHING * min(norm(table.lengths), table.size)
