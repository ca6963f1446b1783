"""An equation worked as a person would work it, who rounds the sums and lengths inside it too."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from nipals.base.arrays import Array
from nipals.checks.arithmetic import Arithmetic
from nipals.checks.hand.names import MATRICES
from nipals.checks.hand.place import Place
from nipals.core import algebra
from nipals.core.algebra import Cellwise, Product, Symbol, Term, Transposed
from nipals.core.methods import DEVIATION
from nipals.core.quantities import diag_b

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
    variant: str = ""  # in words, if it is not the convention's usual equation

    @property
    def equation(self) -> str:
        return self.text or str(self.term)

    def __call__(self, at: Place) -> Array:
        replays: Array = Working(at).value(self.term)
        return replays if at.name.letter in MATRICES else replays.reshape(len(replays), -1)

    def arithmetic(self, at: Place, index: Index) -> str:
        return Working(at).arithmetic(self.term, (0, *index) if at.name.letter == "intercept" else index)


class Working:
    """The replays of a term and of its parts. `vectors` stand in for the person's own."""

    def __init__(self, at: Place, **vectors: Array) -> None:
        self.at, self.vectors = at, vectors
        self._values = {} if vectors else at.terms

    def value(self, term: Term) -> Any:
        replays = self._values.get(term)
        if replays is None:
            replays = self._values[term] = _STEPS[type(term)](self, term)
        return replays

    def vector(self, term: Term) -> Array:
        return np.asarray(self.value(term)[..., 0])

    def arithmetic(self, term: Term, index: Index) -> str:
        if isinstance(term, algebra.Number):
            return ""

        def as_it_stands(part: Term) -> Any:
            replays = self.value(part)
            return None if replays is None else replays[0]

        return Arithmetic(as_it_stands, self.at.precision.text, most_terms=_MOST_TERMS).of(term, *index)

    def _symbol(self, term: Symbol) -> Any:
        return self.vectors[term.name][..., None] if term.name in self.vectors else self.at[term.name]

    def _number(self, term: algebra.Number) -> Array:
        return np.full((1, 1, 1), term.number)

    def _transposed(self, term: Transposed) -> Any:
        return self.value(term.of).mT

    def _product(self, term: Product) -> Array:
        rows, columns = self._noted(term.left), self._noted(term.right)
        is_sum_of_a_vector = self.at.name.k  # in a component, each product of the sum may be rounded
        return self.at.rounded(rows @ columns, terms=rows.shape[-1] if is_sum_of_a_vector else 1)

    def _cellwise(self, term: Cellwise) -> Any:
        if term is DEVIATION:  # whose digits a large mean would cost
            return self.at.moments(self.at.table)[0]
        operation = divide if term.sign == "÷" else algebra.OPERATIONS[term.sign][0]
        is_normalising = type(term.right) is algebra.Length and term.right.of is term.left
        left = self._noted if is_normalising else self.value  # a vector is written down before that
        return operation(left(term.left), self.value(term.right))

    def _written_out(self, term: algebra.Unit | algebra.Without) -> Any:
        return self.value(term.written_out(self.value))

    def _named(self, term: algebra.Named) -> Array:
        return self.at.rounded(self.value(term.of))

    def _length(self, term: algebra.Length) -> Array:
        vectors = self._noted(term.of)
        return self.at.rounded(np.sqrt(vectors.mT @ vectors))

    def _inverse(self, term: algebra.Inverse) -> Array:
        return self.at.rounded(algebra.inverted(self.value(term.of)))

    def _slopes(self, term: algebra.Slopes) -> Array:
        vector, table = self.value(term.of), self.value(term.table)
        rows = table.shape[1]
        squares = (table * table).sum(axis=1)[..., None]
        alive = squares[0] > 1e-24 * squares[0].max()  # a spent column has no slope
        return divide(
            self.at.rounded(table.mT @ vector, terms=rows), self.at.rounded(squares, terms=rows) * alive
        )

    def _noted(self, term: Term) -> Any:
        """A part that is written down before it is used. Products are rounded as they are made."""
        replays = self.value(term)
        return self.at.rounded(replays) if type(term) in _UNROUNDED else replays


_UNROUNDED = {Cellwise, algebra.Ratio, algebra.Squared, algebra.Slopes, algebra.Without}
_STEPS: Mapping[type[Term], Callable[[Working, Any], Any]] = {
    Symbol: Working._symbol,
    algebra.Number: Working._number,
    Transposed: Working._transposed,
    Product: Working._product,
    Cellwise: Working._cellwise,
    algebra.Ratio: Working._cellwise,
    algebra.Squared: Working._cellwise,
    algebra.Named: Working._named,
    algebra.Unit: Working._written_out,
    algebra.Without: Working._written_out,
    algebra.Length: Working._length,
    algebra.Inverse: Working._inverse,
    algebra.Slopes: Working._slopes,
}


def without_slope(term: Term) -> Term:
    """An equation of the model, for a convention in which c has absorbed b."""
    if isinstance(term, Cellwise) and term.left is diag_b:
        return term.right
    for part in term.parts.values():
        term = term.replacing(part, without_slope(part))
    return term


def divide(top: Array, bottom: Array) -> Array:
    """A quotient that is 0 where there is nothing to divide by, as in a constant column."""
    return top / (
        bottom if np.count_nonzero(bottom) == bottom.size else np.where(bottom == 0, np.inf, bottom)
    )
