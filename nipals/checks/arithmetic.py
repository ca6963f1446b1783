"""One cell of an equation, spelled out with its numbers: 0.45×1.95 + 0.54×0.94 + …"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from nipals.base.arrays import Array
from nipals.core.algebra import Cellwise, Length, Named, Product, Slopes, Term, Unit, Without


@dataclass
class Arithmetic:
    """`value` gives a term's matrix, and `number` prints one number.

    `quoted` collects the terms whose values were printed without their own working.
    """

    value: Callable[[Term], Array]
    number: Callable[[float], str]
    times: str = "×"
    most_terms: int | None = None  # a longer sum is shortened
    quoted: dict[Term, None] = field(default_factory=dict)

    def of(self, term: Term, i: int, j: int = 0) -> str:
        """The working of row i and column j."""
        match term:
            case Product(Cellwise() as column, row) if self.value(column).shape[1] == 1:
                return f"{self.of(column, i)}{self.times}{self.operand(row, 0, j)}"
            case Product(left, Cellwise(weights, "×", right)):
                return self.products(self.value(left)[i], self.value(weights)[:, 0], self.value(right)[:, j])
            case Product(left, right):
                self.quoted[right] = None
                return self.products(self.value(left)[i], self.value(right)[:, j])
            case Cellwise(left, "+" | "−" as sign, right):
                return f"{self.of(left, i, j)} {sign} {self.enclosed(right, i, j)}"
            case Cellwise(left, sign, right):
                joint = self.times if sign == "×" and not left.parts else f" {sign} "
                return f"{self.enclosed(left, i, j)}{joint}{self.operand(right, i, j)}"
            case Unit() | Without() | Named():
                return self.of(term.written_out(self.value), i, j)
            case Length(vector):
                return f"√({' + '.join(f'{self.signed(entry)}²' for entry in self.value(vector).ravel())})"
            case Slopes(vector, table) if self.value(term)[i, 0]:
                entries = self.value(table)[:, i]
                with_vector = self.products(entries, self.value(vector)[:, 0])
                return f"({with_vector}) ÷ ({self.products(entries, entries)})"
        return self.number(self.cell(term, i, j))

    def enclosed(self, term: Term, i: int, j: int) -> str:
        """The same as part of a longer expression."""
        if not isinstance(term, Product | Cellwise | Unit | Without | Slopes):
            return self.operand(term, i, j)
        working = self.of(term, i, j)
        return f"({working})" if any(sign in working for sign in (" + ", " − ", " ÷ ")) else working

    def operand(self, term: Term, i: int, j: int) -> str:
        self.quoted[term] = None
        return self.signed(self.cell(term, i, j))

    def cell(self, term: Term, i: int, j: int) -> float:
        """A single row or column serves them all."""
        matrix = np.atleast_2d(self.value(term))
        return float(matrix[min(i, len(matrix) - 1), min(j, matrix.shape[1] - 1)])

    def signed(self, value: float) -> str:
        """A number inside an expression."""
        text = self.number(value)
        return f"({text})" if text[0] in "-−" or "e" in text else text

    def products(self, *factors: Array) -> str:
        terms = [self.times.join(map(self.signed, numbers)) for numbers in zip(*factors, strict=True)]
        if self.most_terms and len(terms) > self.most_terms:
            terms = [*terms[:3], "…", terms[-1]]
        return " + ".join(terms)
