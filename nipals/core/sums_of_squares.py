"""The sum of squares that each deflation takes from each column, in working units."""

import numpy as np

from nipals.base.arrays import Array
from nipals.core.components import Components
from nipals.core.data import Data
from nipals.core.extraction import presence


def taken_from_x(parts: Components, data: Data) -> Array:
    """A×p."""
    return parts.P**2 * _reach(parts, data, "M")


def taken_from_y(parts: Components, data: Data) -> Array:
    """A×m."""
    if "Q" in parts.others:  # F is deflated by its own scores
        return np.asarray(parts.rows_of("q") ** 2 * (parts.rows_of("u") ** 2).sum(axis=1, keepdims=True))
    return (parts.b[:, None] * parts.C) ** 2 * _reach(parts, data, "N")


def _reach(parts: Components, data: Data, present: str) -> Array | float:
    """The share of each t′t that falls in the present cells of each column."""
    return parts.rows_of("t") ** 2 @ presence(data)[present] if data.has_blanks else 1.0
