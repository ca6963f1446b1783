"""An equation worked as a person would work it, who rounds the sums and lengths inside it too."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from nipals.base.arrays import Array
from nipals.checks.arithmetic import Arithmetic
from nipals.checks.hand.place import Place
from nipals.core import algebra
from nipals.core.algebra import Cellwise, Product, Symbol, Term, Transposed
from nipals.core.methods import DEVIATION

Index = tuple[int, ...]
_MOST_TERMS = 12


class Formula(Protocol):
    """How a quantity is got: its replays, and the arithmetic of one of its cells."""

    @property
    def equation(self) -> str: ...

    def __call__(self, at: Place) -> Array: ...

    def arithmetic(self, at: Place, index: Index) -> str: ...


@dataclass(frozen=True)
class Worked:
    """The formula of one equation. `text` is shown in its place, if given."""

    term: Term
    text: str = ""

    @property
    def equation(self) -> str:
        return self.text or str(self.term)

    def __call__(self, at: Place) -> Array:
        replays: Array = Working(at).value(self.term)
        if len(at.name.quantity.axes) == 2:
            return replays
        return replays.reshape(len(replays), -1)

    def arithmetic(self, at: Place, index: Index) -> str:
        return Working(at).arithmetic(self.term, (0, *index) if at.name.letter == "intercept" else index)


class Working:
    """The replays of a term and of its parts. `vectors` stand in for the person's own."""

    def __init__(self, at: Place, **vectors: Array) -> None:
        self.at, self.vectors = at, vectors
        self._values: dict[Term, Any] = {}

    def value(self, term: Term) -> Any:
        if term not in self._values:
            self._values[term] = self._work_out(term)
        return self._values[term]

    def vector(self, term: Term) -> Array:
        return np.asarray(self.value(term)[..., 0])

    def arithmetic(self, term: Term, index: Index) -> str:
        if isinstance(term, algebra.Number):
            return ""

        def as_it_stands(part: Term) -> Any:
            replays = self.value(part)
            return None if replays is None else replays[0]

        return Arithmetic(as_it_stands, self.at.precision.text, most_terms=_MOST_TERMS).of(term, *index)

    def _work_out(self, term: Term) -> Any:
        at = self.at
        if term is DEVIATION:  # whose digits a large mean would cost
            return at.moments(at.table)[0]
        match term:
            case Symbol(name):
                return self.vectors[name][..., None] if name in self.vectors else at[name]
            case Transposed(of):
                return self.value(of).mT
            case Product(left, right):
                rows, columns = self._noted(left), self._noted(right)
                is_sum_of_a_vector = bool(at.name.k)  # in a component, each product of the sum may be rounded
                return at.rounded(rows @ columns, terms=rows.shape[-1] if is_sum_of_a_vector else 1)
            case Cellwise(left, "÷", right):
                return divide(self.value(left), self.value(right))
            case Cellwise(left, sign, right):
                return algebra.OPERATIONS[sign][0](self.value(left), self.value(right))
            case algebra.Unit() | algebra.Without():
                return self.value(term.written_out(self.value))
            case algebra.Length(of):
                vectors = self._noted(of)
                return at.rounded(np.sqrt(vectors.mT @ vectors))
            case algebra.Inverse(of):
                return at.rounded(algebra.inverted(self.value(of)))
            case algebra.Slopes(of, table):
                return self._slopes(self.value(of), self.value(table))
        return np.full((1, 1, 1), term.value({}))

    def _noted(self, term: Term) -> Any:
        """A part that is written down before it is used. Products are rounded as they are made."""
        is_unrounded = isinstance(term, Cellwise | algebra.Slopes | algebra.Without)
        return self.at.rounded(self.value(term)) if is_unrounded else self.value(term)

    def _slopes(self, vector: Array, table: Array) -> Array:
        rows = table.shape[1]
        squares = (table * table).sum(axis=1)[..., None]
        alive = squares[0] > 1e-24 * squares[0].max()  # a spent column has no slope
        return divide(
            self.at.rounded(table.mT @ vector, terms=rows), self.at.rounded(squares, terms=rows) * alive
        )


def divide(top: Array, bottom: Array) -> Array:
    """A quotient that is 0 where there is nothing to divide by, as in a constant column."""
    return top / (bottom if bottom.all() else np.where(bottom == 0, np.inf, bottom))
