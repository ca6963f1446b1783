"""What the equations do beyond sums and products: lengths, inverses, regressions and projections."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nipals.base.arrays import TINY, norm
from nipals.core.algebra.terms import PRODUCT, QUOTIENT, SUM, Cellwise, Known, Product, Squared, Term


class Ratio(Cellwise):
    """A quotient of sums over the present cells. It is 0 where no cell, or none that counts, is present."""

    def value(self, known: Known) -> Any:
        above, below = self.left.value(known), self.right.value(known)
        if not isinstance(below, np.ndarray):
            return above / (below + TINY)
        least = 1e-24 * below.item(below.argmax())  # quicker than `max`, which counts on small tables
        if below.item(below.argmin()) <= least:
            below = np.where(below > least, below, np.inf)
        return above / below


def regress(table: Term, present: Term, vector: Term) -> Term:
    """The slope of each row of `table` on `vector`, over the cells in which `present` has 1."""
    return Ratio(table @ vector, "÷", present @ Squared(vector, "×", vector))


@dataclass(frozen=True, eq=False)
class Length(Term):
    """‖v‖."""

    of: Term

    def value(self, known: Known) -> Any:
        vector = self.of.value(known)
        return np.full((1, 1), norm(vector)) if isinstance(vector, np.ndarray) else vector.length()

    def __str__(self) -> str:
        return f"‖{self.of}‖"


@dataclass(frozen=True, eq=False)
class Unit(Term):
    """v ÷ ‖v‖."""

    of: Term

    def value(self, known: Known) -> Any:
        return normalised(self.of.value(known))

    def written_out(self, value: Callable[[Term], Any]) -> Term:
        """The same in plainer terms."""
        return self._quotient

    @cached_property
    def _quotient(self) -> Term:
        return self.of / Length(self.of)

    @property
    def rank(self) -> int:
        return QUOTIENT

    def __str__(self) -> str:
        if isinstance(self.of, Product):
            return f"{self.of} ÷ ‖{self.of}‖"
        return f"{self.of}, scaled to length 1"


@dataclass(frozen=True, eq=False)
class Inverse(Term):
    of: Term

    def value(self, known: Known) -> Any:
        matrix = self.of.value(known)
        return inverted(matrix) if isinstance(matrix, np.ndarray) else matrix.inverse()

    def __str__(self) -> str:
        return f"({self.of})⁻¹"


@dataclass(frozen=True, eq=False)
class Slopes(Term):
    """The slope of `of` on each column of `table` by itself.

    A column that deflation has used up has none: `known["spent"]` has the length up to which each is only
    rounding error.
    """

    of: Term
    table: Term

    def value(self, known: Known) -> Any:
        table, vector = self.table.value(known), self.of.value(known)
        squares = (table * table).T @ (vector * 0 + 1)
        least = known["spent"] ** 2
        if isinstance(squares, np.ndarray):
            return table.T @ vector / np.where(squares > least, squares, np.inf)
        return (table.T @ vector).over(squares, where=squares.exceeds(least))

    @cached_property
    def symbols(self) -> frozenset[str]:
        return self.of.symbols | self.table.symbols | {"spent"}

    @property
    def rank(self) -> int:
        return SUM

    def __str__(self) -> str:
        return f"e′{self.of} ÷ e′e for each column e of {self.table}"


@dataclass(frozen=True, eq=False)
class Without(Term):
    """`of`, less its parts along the orthonormal columns of `basis`, which is None while it has no column."""

    of: Term
    basis: Term

    def value(self, known: Known) -> Any:
        left, basis = self.of.value(known), self.basis.value(known)
        if basis is None:
            return left
        left = left - basis @ (basis.T @ left)
        if isinstance(left, np.ndarray):  # a second round takes out what rounding left of those parts
            left -= basis @ (basis.T @ left)
        return left

    def written_out(self, value: Callable[[Term], Any]) -> Term:
        """The same in plainer terms. `value` tells whether the basis has a column yet."""
        return self.of if value(self.basis) is None else self._difference

    @cached_property
    def _difference(self) -> Term:
        return self.of - self.basis @ (self.basis.T @ self.of)

    @property
    def rank(self) -> int:
        return PRODUCT

    def __str__(self) -> str:
        return f"(I − {self.basis}{self.basis}′){self.of.bracketed(PRODUCT)}"


def normalised(vector: Any) -> Any:
    """v ÷ ‖v‖, of an array or a spreadsheet expression. The zero array stays zero."""
    if not isinstance(vector, np.ndarray):
        return vector.unit()
    size = norm(vector)
    if not 1e-100 < size < 1e100:  # the sum of squares may have overflowed or underflowed
        vector = vector / max(abs(vector).max(initial=0.0), TINY)
        size = max(norm(vector), TINY)
    return vector / size


def inverted(matrices: Any) -> Any:
    try:
        return np.linalg.inv(matrices)
    except np.linalg.LinAlgError:  # a mistake can make two components the same
        return np.linalg.pinv(np.nan_to_num(matrices, posinf=0.0, neginf=0.0))


# The names under which the equations use these.
unit, length, inverse, slopes, without = Unit, Length, Inverse, Slopes, Without
