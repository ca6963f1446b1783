"""What either route extracts, before it becomes a `Model`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from nipals.base.arrays import Array, Mask
from nipals.base.result import Frozen
from nipals.core.algebra import inverted
from nipals.core.stopping import Stop


@dataclass(frozen=True, eq=False)
class Components(Frozen):
    """One row per component, in working units (see `nipals.core.scaling`), with the sign rule applied.

    Without Y, C has no column, and b and U are 0.
    """

    W: Array
    P: Array
    C: Array
    R: Array
    b: Array
    tied: Mask
    T: Array | None = None  # the fast kernel never forms the scores
    U: Array | None = None
    stop: Stop | None = None  # why there are fewer than were wanted
    others: Mapping[str, Array] = field(default_factory=dict)  # a method's further vectors, by capital letter

    def first(self, count: int) -> Components:
        """The first few. Their R is the start of ours only where P′W is triangular."""
        fields = {name: rows[:count] for name, rows in vars(self).items() if isinstance(rows, np.ndarray)}
        others = {letter: rows[:count] for letter, rows in self.others.items()}
        return replace(self, **fields, stop=None, others=others)

    def with_full_rotation(self) -> Components:
        """R = W(P′W)⁻¹ anew, for missing cells leave P′W without its zeros."""
        return replace(self, R=inverted(self.W @ self.P.T) @ self.W)

    @property
    def not_unique(self) -> tuple[int, ...]:
        """The numbers, from 1, of those that are tied."""
        return tuple(k + 1 for k in np.flatnonzero(self.tied).tolist())

    def rows_of(self, letter: str) -> Array:
        """The vectors of one letter, such as "w"."""
        if letter == "b":
            return self.b[:, None]
        capital = letter.upper()
        vectors: Array = self.others[capital] if capital in self.others else getattr(self, capital)
        return vectors
