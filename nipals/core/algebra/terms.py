"""Symbols and numbers, and the sums and products that join them into terms."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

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
