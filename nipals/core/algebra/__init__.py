"""Equations that can be computed, printed and altered.

`unit(E.T @ u)` on symbols builds a `Term`. `term.value(known)` computes it, from numpy arrays or from
spreadsheet expressions, and `str(term)` prints it. Every value is a matrix: a vector is a column, and a
number is 1×1. `@` is the matrix product, and `+`, `-`, `*` and `/` go cell by cell.
"""

from nipals.core.algebra.operations import (
    Inverse,
    Length,
    Ratio,
    Slopes,
    Unit,
    Without,
    inverse,
    inverted,
    length,
    normalised,
    regress,
    slopes,
    unit,
    without,
)
from nipals.core.algebra.terms import (
    OPERATIONS,
    Cellwise,
    Known,
    Named,
    Number,
    Product,
    Squared,
    Symbol,
    Term,
    Transposed,
    named_steps,
)

__all__ = [
    "OPERATIONS",
    "Cellwise", "Inverse", "Known", "Length", "Named", "Number", "Product", "Ratio", "Slopes", "Squared",
    "Symbol", "Term", "Transposed", "Unit", "Without", "inverse", "inverted", "length", "named_steps",
    "normalised", "regress", "slopes", "unit", "without",
]  # fmt: skip
