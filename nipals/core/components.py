"""What either route extracts, before it becomes a `Model`."""

from typing import NamedTuple

from nipals.base.arrays import Array, Mask


class Components(NamedTuple):
    """One row per component, in working units (see `nipals.core.scaling`), with the sign rule applied."""

    W: Array
    P: Array
    C: Array
    R: Array
    b: Array
    tied: Mask
    T: Array | None = None  # the fast kernel never forms the scores
    U: Array | None = None
