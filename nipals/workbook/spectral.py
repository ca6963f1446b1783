"""The limit of the inner loop by formulas alone, with no circular reference and no add-in.

A pass multiplies by the product matrix of S, so thirty squarings of that matrix do the work of 2³⁰ passes.
What is left is v·v′ for the leading vector v. Its longest column is v, and its sum of squares is 1 unless
there is a tie.
"""

from dataclasses import dataclass

import numpy as np

from nipals.base.arrays import TINY
from nipals.core.rules import NEGLIGIBLE
from nipals.display.document import numbered
from nipals.workbook import styles
from nipals.workbook.book import Block, Sheet
from nipals.workbook.formula import Expr, call, length, row_sums, sum_of_squares

SQUARINGS = 30
_ACROSS = 6  # squarings shown side by side
_MISSED = 1e-8  # a unit vector with less than this along the leading vector has missed it


@dataclass(frozen=True)
class Triple:
    """S·right = value·left. All are 0 where S is. `alone` is true unless the next singular value ties."""

    left: Block
    value: Block
    right: Block
    alone: Expr


@dataclass(frozen=True)
class Limit:
    """Where the loop ends: `w`, or 0 where S is. `missed` is 1 if it had to start again."""

    w: Expr
    missed: Block
    alone: Expr


def squarings_sheet_intro(sheet: Sheet) -> None:
    sheet.paragraph(
        f"Working for other sheets. Squaring a product matrix {SQUARINGS} times does the work of a billion "
        "passes of the inner loop, so the result stays converged whatever is typed into the data. Each "
        "square is divided by its trace. Only the leading eigenvector survives, and the longest column of "
        "the last square is that vector.",
        styles.LEGEND,
        gap=1,
    )


def cells_for(shape: tuple[int, int], triples: int = 1) -> int:
    """About how many cells `triples` singular triples of a matrix take."""
    small = min(shape)
    return (
        triples * ((SQUARINGS + 1) * small**2 * (small > 1) + sum(shape))
        + (triples - 1) * shape[0] * shape[1]
    )


def leading_sign(v: Expr) -> Expr:
    """`rules.leading_sign` of a unit column."""
    if v.shape[0] == 1:
        return call("SIGN", v)
    return call("SIGN", call("INDEX", v, call("MATCH", 1, 1 * (call("ABS", v) > NEGLIGIBLE), 0)))


def continued(sheet: Sheet, S: Expr, w: Expr, title: str) -> Limit:
    """Take the loop on from the pass that gave `w`, to the leading left singular vector of S."""
    tall = S.shape[0] >= S.shape[1]
    sheet.heading(title, styles.HEADING)
    power, longest, alone = _high_power(sheet, S if tall else S.T)
    start = _column(sheet, "last pass shown", _direction(S.T @ w) if tall else w, 4)
    reached = _column(sheet, "times last square", power @ start, 5)
    missed = _column(sheet, "missed (1 = yes)", call("IF", length(reached) > _MISSED, 0, 1), 6)
    # A second product clears the rounding error of the first, which matters after a near miss.
    v = _column(sheet, "limit", _direction(power @ ((1 - missed) * reached + missed * longest)), 7)
    sheet.row += min(S.shape) + 2
    return Limit(_direction(S @ v) if tall else v, missed, alone)


def leading_triple(sheet: Sheet, S: Expr, title: str) -> Triple:
    """Work out the leading singular triple of S on `sheet`, with the sign rule applied to `right`."""
    tall = S.shape[0] >= S.shape[1]
    A = S if tall else S.T
    sheet.heading(title, styles.HEADING)
    _, v, alone = _high_power(sheet, A)
    value = _column(sheet, "singular value", length(A @ v), 4)
    other = _column(sheet, "other vector", A @ v / call("MAX", value, TINY), 5)
    left, right = (other, v) if tall else (v, other)
    sign = _column(sheet, "sign", call("IF", value.exceeds(), leading_sign(right), 0), 6)
    triple = Triple(
        _column(sheet, "left vector", sign * left, 7),
        value,
        _column(sheet, "right vector", sign * right, 8),
        alone,
    )
    sheet.row += max(S.shape) + 2
    return triple


def _high_power(sheet: Sheet, A: Expr) -> tuple[Block, Block, Expr]:
    """A′A squared again and again, its longest column as a unit vector, and whether there is no tie."""
    size = A.shape[1]
    if size == 1:
        v = _column(sheet, "one column", call("SIGN", sum_of_squares(A)))
        return v, v, sum_of_squares(A).exceeds()
    power = _squarings(sheet, A.T @ A / call("MAX", sum_of_squares(A), TINY))
    index = _column(sheet, "column number", np.arange(1.0, size + 1)[:, None])
    lengths = _column(sheet, "squared length", row_sums(power * power, index), 2)
    longest = power @ (1 * index.equals(call("MATCH", call("MAX", lengths), lengths, 0)))
    v = _column(sheet, "longest, as unit", _direction(longest), 3)
    return power, v, sum_of_squares(power) > 1 - 1e-12


def _direction(v: Expr) -> Expr:
    """unit(v), or 0 where v is."""
    return v / call("MAX", length(v), TINY)


def _column(sheet: Sheet, label: str, content: object, column: int = 1) -> Block:
    sheet.put(sheet.row, column, label, styles.HEADER)
    sheet.widen(column, len(label))
    return sheet.put(sheet.row + 1, column, content, styles.Style(styles.DECIMALS))


def _squarings(sheet: Sheet, M: Expr) -> Block:
    size = M.shape[0]
    across = max(1, min(_ACROSS, 16 // (size + 1)))
    for i, label in enumerate(["product matrix", *numbered(SQUARINGS, "squaring ")]):
        row, column = sheet.row + i // across * (size + 1), 1 + i % across * (size + 1)
        sheet.put(row, column, label, styles.LEGEND)
        power = sheet.put(row + 1, column, M, styles.Style(styles.DECIMALS))
        M = power @ power / call("MAX", sum_of_squares(power), TINY)
    sheet.row = row + size + 2
    return power
