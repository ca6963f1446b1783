"""An equation as formulas, together with what honest rounding can do to its result.

`nipals check` finds that by replaying a step with jittered numbers. A sheet cannot, so it carries the same
errors through each operation to first order: their variance, and the drift of numbers that were truncated.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from nipals.core import algebra
from nipals.core.algebra import Term
from nipals.workbook import styles
from nipals.workbook.book import Block, Sheet
from nipals.workbook.formula import Expr, call, lift

UNSEEN = styles.Style(";;;")


class Estimate(NamedTuple):
    """All three have one shape."""

    value: Expr
    drift: Expr
    variance: Expr

    def each(self, change: Callable[[Expr], Expr]) -> Estimate:
        return Estimate(*map(change, self))

    def signed(self, sign: Expr) -> Estimate:
        return Estimate(sign * self.value, sign * self.drift, self.variance)


def exact(value: Expr) -> Estimate:
    return Estimate(value, 0 * value, 0 * value)


def rounding_variance(unit: Expr) -> Expr:
    return unit * unit / 12


class Scratch:
    """Cells for working, one block below the other. What cannot be worked out is 0."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet

    def cells(self, formula: Expr) -> Block:
        return self.tiled([[call("IFERROR", formula, 0)]])

    def tiled(self, tiles: Any) -> Block:
        block = self.sheet.put(self.sheet.row, 1, tiles, UNSEEN)
        self.sheet.row += block.shape[0]
        return block

    def kept(self, estimate: Estimate, rounding: Expr | float = 0) -> Estimate:
        """An estimate in cells, with the variance of one more `rounding`."""
        return Estimate(*map(self.cells, (estimate.value, estimate.drift, estimate.variance + rounding)))


class Propagation:
    """Works out terms. `symbol` gives each symbol, and every result is rounded to `unit`."""

    def __init__(self, scratch: Scratch, symbol: Callable[[str], Any], unit: Expr) -> None:
        self.scratch, self.symbol, self.rounding = scratch, symbol, rounding_variance(unit)
        self._known: dict[Term, Any] = {}

    def __call__(self, term: Term) -> Any:
        if term not in self._known:
            self._known[term] = self._work_out(term)
        return self._known[term]

    def _work_out(self, term: Term) -> Any:
        match term:
            case algebra.Symbol(name):
                return self.symbol(name)
            case algebra.Number(number):
                return exact(lift(number))
            case algebra.Transposed(of):
                return self(of).each(lambda cells: cells.T)
            case algebra.Unit() | algebra.Without():
                return self(term.written_out(self))
            case algebra.Product(left, right):
                return self._product(self(left), self(right))
            case algebra.Cellwise(left, sign, right):
                return self.cellwise(self(left), sign, self(right))
            case algebra.Length(of):
                return self._length(self(of))
            case algebra.Inverse(of):
                return self._inverse(self(of))
            case algebra.Slopes(of, table):
                ones = exact(0 * self(of).value + 1)
                return self.cellwise(self(table.T @ of), "÷", self._product(self((table * table).T), ones))
        raise NotImplementedError(term)

    def cellwise(self, left: Estimate, sign: str, right: Estimate) -> Estimate:
        (a, da, va), (b, db, vb) = left, right
        if sign in "+−":
            combine = algebra.OPERATIONS[sign][0]
            return self.scratch.kept(Estimate(combine(a, b), combine(da, db), va + vb))
        if sign == "×":
            result = Estimate(a * b, da * b + a * db, va * b**2 + a**2 * vb)
        else:
            result = Estimate(a / b, (da - a / b * db) / b, (va + (a / b) ** 2 * vb) / b**2)
        return self.scratch.kept(result, self.rounding)

    def _product(self, left: Estimate, right: Estimate) -> Estimate:
        """Each product of a sum may be rounded."""
        (a, da, va), (b, db, vb) = left, right
        result = Estimate(a @ b, da @ b + a @ db, va @ b**2 + a**2 @ vb)
        return self.scratch.kept(result, max(a.shape[1] / 2, 1) * self.rounding)

    def _length(self, vector: Estimate) -> Estimate:
        v, drift, variance = vector
        size = v.length()
        result = Estimate(size, call("SUM", v * drift) / size, call("SUM", v**2 * variance) / size**2)
        return self.scratch.kept(result, self.rounding)

    def _inverse(self, matrix: Estimate) -> Estimate:
        a, drift, variance = matrix
        formula = 1 / a if a.shape == (1, 1) else a.inverse().storing(algebra.inverted(a.value))
        undo = self.scratch.cells(formula)
        result = Estimate(undo, 0 - undo @ drift @ undo, undo**2 @ variance @ undo**2)
        return self.scratch.kept(result, self.rounding)
