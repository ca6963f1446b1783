"""The numerical rules that both routes obey: when to stop, what is a tie, and which sign to take."""

from typing import Any

import numpy as np

from nipals.base.arrays import EPS, Array

NEGLIGIBLE = 1e-8  # an entry of a unit vector below this does not decide its sign
NOISE = 4 * EPS
TIE = 1e-11  # singular values this close, relatively, are tied however exact the data


def noise_level(x_size: Any, y_size: Any, e_norm: Any, f_norm: Any) -> Any:
    """The largest singular value of E′F that rounding alone can leave. At or below it, nothing is left.

    It is 4·eps·(‖X‖‖F‖ + ‖Y‖‖E‖): each table's own rounding error times the other's residual. X and Y are
    scaled but not centred, since an offset costs digits.
    """
    return NOISE * (x_size * f_norm + y_size * e_norm)


def pcr_noise_level(x_size: Any, first_norm: Any, terms: int) -> Any:
    """The same for E alone: eps·(4‖X‖ + (n + p)·‖E₀‖), where `first_norm` is ‖E₀‖ and `terms` is n + p.

    The second part is the usual allowance for the rounding of sums, such as p = E′t. Deflation leaves that
    error along t, where F does not see it, but principal components do.
    """
    return NOISE * (x_size + terms / 4 * first_norm)


def tied(first: Any, second: Any, noise: Any) -> Any:
    """Whether two singular values cannot be told apart. Those that are merely both near the noise can be."""
    return first - second <= np.minimum(noise, 1e-4 * first) + TIE * first


def leading_sign(vectors: Array) -> Any:
    """The sign of the first entry that is not negligible, of a unit vector or of each row of a matrix."""
    first = (abs(vectors) > NEGLIGIBLE).argmax(axis=-1)
    return np.copysign(1.0, vectors[first] if vectors.ndim == 1 else vectors[np.arange(len(first)), first])


def most_components(rows: Any, varying_columns: Any) -> Any:
    """The rank that a centred table can have."""
    return np.minimum(rows - 1, varying_columns)
