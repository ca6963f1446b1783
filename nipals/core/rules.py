"""The numerical rules that both routes obey: constant columns, stopping, ties and signs."""

from typing import Any

import numpy as np

from nipals.base.arrays import EPS, Array, Mask

NEGLIGIBLE = 1e-8  # an entry of a unit vector below this does not decide its sign
NOISE = 4 * EPS
REPEATED = 1e-7  # a unit w this near to the span of the earlier ones adds no direction
TIE = 1e-11  # singular values this close, relatively, are tied however exact the data
UNEVEN = 1e4  # in a table's size, no column counts for more than this times the smallest


def constant_range(epsilon: Any) -> Any:
    """The range of a constant column, over its largest magnitude: three quarters of the digits agree.

    That is 1.8e-12, or 12 digits, for float64, and 6.4e-6 for float32.
    """
    return epsilon**0.75


def largest_whole(epsilon: Any) -> Any:
    """Up to here every whole number is exact: 2⁵³ for float64, and 2²⁴ for float32."""
    return 2 / epsilon


def constant_and_exact(columns: Array, epsilon: Any) -> tuple[Mask, Mask]:
    """Which columns are constant but for rounding, and which would be, were they not whole numbers."""
    low, high = columns.min(axis=0), columns.max(axis=0)
    peak = np.maximum(-low, high)
    narrow = high - low <= constant_range(epsilon) * peak
    exact = narrow & (high > low) & (peak <= largest_whole(epsilon))
    if exact.any():
        exact &= (columns == np.rint(columns)).all(axis=0)
    return narrow & ~exact, exact


def table_size(sizes: Array) -> Any:
    """‖X‖ in the stop rules, from the sizes of its columns, of which the constant ones have 0.

    The sizes are capped, so that no one column's rounding error stops the extraction for the others.
    """
    smallest = sizes.min(axis=-1, keepdims=True, where=sizes > 0, initial=np.inf)
    return np.linalg.norm(np.minimum(sizes, UNEVEN * smallest), axis=-1)


def noise_level(x_size: Any, y_size: Any, e_norm: Any, f_norm: Any) -> Any:
    """The largest singular value of E′F that rounding alone can leave. At or below it, nothing is left.

    It is 4·eps·(‖X‖‖F‖ + ‖Y‖‖E‖): each table's own rounding error times the other's residual. X and Y are
    scaled but not centred, since an offset costs digits; see `table_size`.
    """
    return NOISE * (x_size * f_norm + y_size * e_norm)


def pcr_noise_level(x_size: Any, first_norm: Any, terms: int) -> Any:
    """The same for E alone: eps·(4‖X‖ + (n + p)·‖E₀‖), where `first_norm` is ‖E₀‖ and `terms` is n + p.

    The second part is the usual allowance for the rounding of sums, such as p = E′t. Deflation leaves that
    error along t, where F does not see it, but principal components do.
    """
    return NOISE * (x_size + terms / 4 * first_norm)


def score_noise_level(sizes: Array, lengths: Array, w: Array, r: Array, terms: int) -> float:
    """The same for one score Ew = E₀r, in which each column's rounding error counts by its own weight.

    It finds the rank of a table in which `table_size` capped a column.
    """
    return float(pcr_noise_level(np.linalg.norm(sizes * r), np.linalg.norm(lengths * w), terms))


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
