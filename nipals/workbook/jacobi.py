"""The SVD by Jacobi rotations, as formulas. It starts from S alone, and shares no cell with the inner loop.

A is S or S′, whichever is tall, and M is A′A. Each step turns pairs of axes by the angles that make their
entries of M zero: M ← J′MJ and V ← VJ. M becomes diagonal, so V holds its eigenvectors, and the columns of AV
are the other singular vectors times the singular values. See Golub and Van Loan, Matrix Computations, 8.5.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from nipals.base.arrays import TINY
from nipals.display.document import numbered
from nipals.workbook import styles
from nipals.workbook.book import Block, Sheet
from nipals.workbook.formula import Expr, call, length, sum_of_squares
from nipals.workbook.spectral import leading_sign

# For each size of M. A sweep pairs each axis with every other. Whether these were enough is a live check.
SWEEPS = {1: 0, 2: 2, 3: 5, 4: 6, 5: 7, 6: 8, 7: 8, 8: 9}
INTRODUCTION = (
    "Working for Cross-checks: the SVD of S by Jacobi rotations, which use nothing of the inner loop. A is S "
    "or S′, whichever is tall, and M is A′A over its trace. K pairs each axis i with a partner k. A step has "
    "θ = ½·atan(2·M_ik ÷ (M_ii − M_kk)) and J = cos θ·I − sin θ·K, row by row; then M ← J′MJ and V ← VJ. M "
    "becomes diagonal, so V holds its eigenvectors, and the singular values are the lengths of the columns "
    "of AV. Each sweep forms M afresh from AV, so that small singular values keep their digits."
)
_LOOK = styles.Style(styles.DECIMALS)
_TIE_BREAK = 1e-13  # of ‖S‖, for each column: equal singular values keep their order


@dataclass(frozen=True)
class Decomposition:
    """S = left·diag(values)·right′, largest first, with the sign rule applied to `right`."""

    left: Expr
    values: Expr  # a row
    right: Expr


def pairings(size: int) -> list[Any]:
    """A round-robin. Each round is a matrix with 1 at (i, k) and (k, i) for each of its pairs."""
    seats = list(range(size + size % 2))  # of an odd number, whoever meets the last seat sits out
    rounds = []
    for _ in seats[1:]:
        K = np.zeros((len(seats), len(seats)))
        K[seats, seats[::-1]] = 1
        rounds.append(K[:size, :size])
        seats = [seats[0], seats[-1], *seats[1:-1]]
    return rounds


def cells_for(size: int) -> int:
    """About how many cells the rotations take."""
    return SWEEPS[size] * size * (3 * size**2 + size)


class Rotations:
    """Works out SVDs on one sheet, for matrices whose smaller side is `size`."""

    def __init__(self, sheet: Sheet, size: int) -> None:
        self.sheet, self.size = sheet, size
        sheet.paragraph(INTRODUCTION, styles.LEGEND, gap=1)
        self.identity, self.ones, self.index = self._strip(
            {"I": np.eye(size), "ones": np.ones((size, 1)), "number": np.arange(1.0, size + 1)[:, None]}
        )
        self.rounds = []
        for number, K in enumerate(pairings(size) if size > 1 else [], 1):
            side = (np.triu(K) - np.tril(K)).sum(axis=1, keepdims=True)  # 1 for the first of a pair, else −1
            self.rounds.append(self._strip({f"K of round {number}": K, "side": side}))

    def svd(self, S: Expr, title: str) -> Decomposition:
        tall = S.shape[0] >= S.shape[1]
        A = S if tall else S.T
        self.sheet.heading(title)
        V = self.identity
        for sweep in numbered(SWEEPS[self.size], "M at sweep "):
            (M,) = self._strip({sweep: (A @ V).T @ (A @ V) / call("MAX", sum_of_squares(S), TINY)})
            for K, side in self.rounds:
                M, V = self._step(M, V, K, side)
        V, values = self._largest_first(A, V)
        other = A @ V / (values + TINY)
        left, right = (other, V) if tall else (V, *self._strip({"AV ÷ σ": other}))
        columns = map(right.col, range(self.size))
        signs = [[call("IFERROR", leading_sign(column), 0) for column in columns]]
        (sign,) = self._strip({"sign": signs})
        return Decomposition(left * sign, values, right * sign)

    def _step(self, M: Block, V: Block, K: Block, side: Block) -> tuple[Block, Block]:
        """One rotation of every pair in K. Partners' angles are exactly opposite, so J is orthogonal."""
        diagonal = (M * self.identity) @ self.ones
        twice_off = ((M + M.T) * K) @ self.ones
        when_equal = call("SIGN", twice_off) * side * (math.pi / 4)
        angle = call("IFERROR", call("ATAN", twice_off / (diagonal - K @ diagonal)) / 2, when_equal)
        theta = self._put(1, "θ", angle)
        J = self._put(3, "J", call("COS", theta) * self.identity - call("SIN", theta) * K)
        M = self._put(4 + self.size, "M ← J′MJ", J.T @ M @ J)
        V = self._put(5 + 2 * self.size, "V ← VJ", V @ J)
        self.sheet.row += self.size + 1
        return M, V

    def _largest_first(self, A: Expr, V: Block) -> tuple[Block, Block]:
        (lengths,) = self._strip({"lengths of AV": [[length(A @ V.col(j))] for j in range(self.size)]})
        (key,) = self._strip({"as shares": lengths / (length(lengths) + TINY) - _TIE_BREAK * self.index})
        (place,) = self._strip({"place": (1 * key.T.exceeds(key)) @ self.ones + 1})
        order = 1 * place.equals(self.index.T)
        V, values = self._strip({"V, largest first": V @ order, "σ": lengths.T @ order})
        return V, values

    def _put(self, column: int, label: str, content: Any) -> Block:
        self.sheet.put(self.sheet.row, column, label, styles.LEGEND)
        return self.sheet.put(self.sheet.row + 1, column, content, _LOOK)

    def _strip(self, contents: dict[str, Any]) -> list[Block]:
        """Labelled blocks side by side."""
        blocks, column = [], 1
        for label, content in contents.items():
            blocks.append(self._put(column, label, content))
            column += blocks[-1].shape[1] + 1
        self.sheet.row += max(block.shape[0] for block in blocks) + 1
        return blocks
