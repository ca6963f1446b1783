"""The working that people write between the quantities: the parts of an equation, and the usual checks."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from nipals.base.arrays import Array
from nipals.core.algebra import Known, Length, Number, Product, Symbol, Term, Transposed, Unit

type Working = Iterator[tuple[str, Array]]  # each with what it is, in words


@dataclass(frozen=True, eq=False)
class Leading(Term):
    """The leading left singular vector, on which a loop settles."""

    of: Term

    def value(self, known: Known) -> Any:
        matrix = np.nan_to_num(self.of.value(known), posinf=0.0, neginf=0.0)
        return np.linalg.svd(matrix, full_matrices=False)[0][:, :1]

    def __str__(self) -> str:
        return f"the leading singular vector of {self.of}"


@dataclass(frozen=True, eq=False)
class Column(Term):
    """Counted from 1."""

    of: Term
    number: int

    def value(self, known: Known) -> Any:
        return self.of.value(known)[:, self.number - 1, None]

    def __str__(self) -> str:
        return f"column {self.number} of {self.of}"


@cache
def parts(term: Term) -> tuple[tuple[str, Term], ...]:
    """A term and those inside it that take a calculation, each with its text."""
    inner = [pair for part in term.parts.values() for pair in parts(part)]
    if isinstance(term, Unit):
        inner += parts(Length(term.of))
    own = [] if isinstance(term, Symbol | Transposed | Number) else [(str(term), term)]
    return tuple(dict([*own, *inner]).items())


def of_equation(term: Term, known: Known) -> Working:
    """Each part of an equation, with the products and squares of its sums laid out."""
    for text, part in parts(term):
        yield text, part.value(known)
        if isinstance(part, Length):
            squares = part.of.value(known) ** 2
            yield f"the squares in {text}", squares
            yield f"{text}²", squares.sum(keepdims=True)
        elif isinstance(part, Product) and (right := part.right.value(known)).shape[1] == 1 < len(right):
            yield f"the products in {text}", part.left.value(known) * right.T


def of_moments(table: Array, mean: Array) -> Working:
    squares = (table - mean) ** 2
    total = squares.sum(axis=0, keepdims=True)
    yield "sums", table.sum(axis=0, keepdims=True)
    yield "deviations", table - mean
    yield "squared deviations", squares
    yield "sums of squares", total
    for divisor in (len(table) - 1, len(table)):
        yield "variances", total / divisor


def of_correlations(X: Array, Y: Array) -> Working:
    every, p = np.atleast_2d(np.corrcoef(np.hstack([X, Y]), rowvar=False)), X.shape[1]
    for part in (every, every[:p, :p], every[:p, p:], every[p:, p:]):
        if part.size > 2:
            yield "correlations", part


def of_residual(letter: str, table: Array) -> Working:
    squares = table**2
    yield f"the squares of {letter}", squares
    yield f"sums of squares of {letter}", squares.sum(axis=0, keepdims=True)
    yield f"the sum of squares of {letter}", squares.sum(keepdims=True)
    yield f"{letter}′{letter}", table.T @ table


def of_change(letter: str, new: Array, old: Array) -> Working:
    """The ways to measure how far a pass has moved a vector."""
    change = new - old
    total = (change**2).sum(keepdims=True)
    measures = (abs(change).max(keepdims=True), abs(change).sum(keepdims=True), total, total**0.5)
    for value in (change, abs(change), change**2, *measures, (total / (new**2).sum()) ** 0.5):
        yield f"the change in {letter}", value


def of_model(known: Mapping[str, Array], Y: Array) -> Working:
    for letter in "WT":
        yield f"{letter}′{letter}", known[letter].T @ known[letter]
    yield from (("p′w", one) for one in (known["P"].T @ known["W"]).reshape(-1, 1, 1) if abs(one) > 1e-6)
    yield "diag(b)", np.diagflat(known["B"])
    yield "diag(b)C′", known["B"] * known["C"].T
    yield "fitted values, standardised", known["E0"] @ known["std_coef"]
    yield "residuals", Y - known["fitted"]
    yield from of_residual("(Y − fitted)", Y - known["fitted"])
