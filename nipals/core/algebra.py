"""Equations that can be computed, printed and altered.

`unit(E.T @ u)` on symbols builds a `Term`. `term.value(known)` computes it, from numpy arrays or from
spreadsheet expressions, and `str(term)` prints it. Every value is a matrix: a vector is a column, and a
number is 1×1. `@` is the matrix product, and `+`, `-`, `*` and `/` go cell by cell.
"""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from nipals.base.arrays import TINY, norm

Known = Mapping[str, Any]  # the value of each symbol

SUM, QUOTIENT, PRODUCT, ATOM = range(4)  # how tightly a term binds, for brackets


@dataclass(frozen=True, eq=False)
class Term:
    def value(self, known: Known) -> Any:
        raise NotImplementedError

    @property
    def rank(self) -> int:
        return ATOM

    @property
    def T(self) -> Term:
        return Transposed(self)

    def __matmul__(self, other: Term) -> Term:
        return Product(self, other)

    def __add__(self, other: Term) -> Term:
        return Cellwise(self, "+", other)

    def __sub__(self, other: Term) -> Term:
        return Cellwise(self, "−", other)

    def __mul__(self, other: Term) -> Term:
        return Cellwise(self, "×", other)

    def __truediv__(self, other: Term) -> Term:
        return Cellwise(self, "÷", other)

    @cached_property
    def parts(self) -> dict[str, Term]:
        """The terms that this one is made of, by field."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, Term)}

    @cached_property
    def symbols(self) -> frozenset[str]:
        return frozenset().union(*(part.symbols for part in self.parts.values()))

    def replacing(self, old: Term, new: Term) -> Term:
        """The same term with `new` wherever `old` stands."""
        if self is old:
            return new
        parts: dict[str, Any] = {name: part.replacing(old, new) for name, part in self.parts.items()}
        return self if parts == self.parts else replace(self, **parts)

    def bracketed(self, rank: int) -> str:
        return str(self) if self.rank >= rank else f"({self})"


@dataclass(frozen=True, eq=False)
class Symbol(Term):
    name: str
    text: str = ""  # how it prints, if not as its name

    def value(self, known: Known) -> Any:
        return known[self.name]

    @cached_property
    def symbols(self) -> frozenset[str]:
        return frozenset([self.name])

    def __str__(self) -> str:
        return self.text or self.name


@dataclass(frozen=True, eq=False)
class Number(Term):
    number: float

    def value(self, known: Known) -> Any:
        return self.number

    def __str__(self) -> str:
        return f"{self.number:g}"


@dataclass(frozen=True, eq=False)
class Transposed(Term):
    of: Term

    def value(self, known: Known) -> Any:
        return self.of.value(known).T

    def __str__(self) -> str:
        text = self.of.bracketed(ATOM)
        return text if text.endswith(")") and isinstance(self.of, Symbol) else f"{text}′"


@dataclass(frozen=True, eq=False)
class Product(Term):
    """Each row of `left` times each column of `right`."""

    left: Term
    right: Term

    def value(self, known: Known) -> Any:
        left, right = self.left.value(known), self.right.value(known)
        if not isinstance(left, np.ndarray):
            return left @ right
        if not left.flags.c_contiguous:  # E′F, which BLAS forms faster as (F′E)′
            return right.T.dot(left.T).T
        return left.dot(right)

    @property
    def rank(self) -> int:
        return PRODUCT

    def __str__(self) -> str:
        left, right = self.left.bracketed(PRODUCT), self.right.bracketed(PRODUCT)
        has_words = any(len(part.rstrip("′₀")) > 1 for part in (left, right)) and right[0] != "("
        return f"{left} {right}" if has_words or right.endswith("′") else left + right


OPERATIONS: dict[str, tuple[Callable[[Any, Any], Any], int]] = {
    "+": (operator.add, SUM),
    "−": (operator.sub, SUM),
    "×": (operator.mul, QUOTIENT),
    "÷": (operator.truediv, QUOTIENT),
}


@dataclass(frozen=True, eq=False)
class Cellwise(Term):
    left: Term
    sign: str
    right: Term

    def value(self, known: Known) -> Any:
        return OPERATIONS[self.sign][0](self.left.value(known), self.right.value(known))

    @property
    def rank(self) -> int:
        side_by_side = self.sign == "×" and self.left.rank == self.right.rank == ATOM
        return PRODUCT if side_by_side else OPERATIONS[self.sign][1]

    def __str__(self) -> str:
        if self.rank == PRODUCT:
            return f"{self.left} {self.right}"
        return f"{self.left.bracketed(self.rank)} {self.sign} {self.right.bracketed(self.rank + 1)}"


class Squared(Cellwise):
    def value(self, known: Known) -> Any:
        vector = self.left.value(known)
        return vector * vector

    @property
    def rank(self) -> int:
        return ATOM

    def __str__(self) -> str:
        return f"{self.left}²"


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
class Named(Term):
    """A step on the way, which prints as its name."""

    name: str
    of: Term

    def value(self, known: Known) -> Any:
        return self.of.value(known)

    def written_out(self, value: Callable[[Term], Any]) -> Term:
        return self.of

    def __str__(self) -> str:
        return self.name


def named_steps(term: Term) -> list[Named]:
    """Those within a term, each once, and after any that it needs."""
    inner = [step for part in term.parts.values() for step in named_steps(part)]
    return list(dict.fromkeys([*inner, term] if isinstance(term, Named) else inner))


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
