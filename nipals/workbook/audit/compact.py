"""The compact layout's residuals, which are never stored.

After k components E is E_0 − TP′, so Ew is E_0·w − T(P′w), and likewise for E′u and for F. The methods' own
equations are evaluated on an operand that multiplies in this way.
"""

import numpy as np

from nipals.core.quantities import QUANTITIES
from nipals.core.steps import Step
from nipals.display.document import numbered
from nipals.workbook import styles
from nipals.workbook.book import Block, Sheet
from nipals.workbook.formula import Expr, row_sums

_INTRODUCTION = (
    "This compact book stores no deflated table. After k components E is E_0 − TP′, with the first k columns "
    "of the tables below, so a formula finds Ew as E_0·w − T(P′w), and E′u as E_0′u − P(T′u). F is alike."
)


class Deflated(Expr):
    """first − left·right′, with 0 wherever a `mask` has.

    Whatever is not a product with it, or its length, uses that whole expression.
    """

    def __init__(
        self,
        first: Expr,
        left: Block,
        right: Block,
        legend: str,
        size: Expr | None = None,
        mask: Expr | None = None,
    ) -> None:
        whole = first - left @ right.T * mask if mask else first - left @ right.T
        super().__init__(whole.text, legend, whole.shape, lambda: whole.value, whole.rank)
        self.first, self.left, self.right, self.size, self.mask = first, left, right, size, mask

    @property
    def T(self) -> Expr:
        return Deflated(
            self.first.T, self.right, self.left, f"{self.legend}′", self.size, self.mask and self.mask.T
        )

    def __matmul__(self, other: Expr) -> Expr:
        if self.mask is None:
            product = self.first @ other - self.left @ (self.right.T @ other)
        elif other.shape[1] == 1:
            taken = self.left * (self.mask @ (self.right * other))
            product = self.first @ other - row_sums(taken, self.left.line(0).T)
        else:
            product = super().__matmul__(other)
        return product.called(f"{self.legend} {other.legend}")

    def length(self) -> Expr:
        return self.size or super().length()

    def col(self, j: int) -> Expr:
        assert isinstance(self.first, Block)
        taken = self.left @ self.right.line(j).T
        return self.first.col(j) - (taken * self.mask.col(j) if isinstance(self.mask, Block) else taken)


class Deflations:
    """A sheet with what each component takes from each table: a score times a loading."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self._so_far: dict[tuple[str, int], Block] = {}
        self._firsts: dict[str, Expr] = {}
        sheet.paragraph(_INTRODUCTION, styles.LEGEND, gap=1)

    def record(self, step: Step, letter: str, deflation: Expr) -> Deflated:
        """The residual that `deflation` gives, which must be the one before less score × loading′.

        If blanks are skipped, that product is multiplied by a mask.
        """
        before, taken = deflation.operands
        taken, mask = taken.operands if step.model.settings.skips_blanks else (taken, None)
        score, loading = taken.operands
        first, name = self._firsts.setdefault(letter, before), f"{letter}_{step.number}"
        left, right = self._added(step, letter, 0, score), self._added(step, letter, 1, loading.T)
        residual = Deflated(first, left, right, name, mask=mask)
        residual.size = self.sheet.scalar(f"Length of {name}", residual.length(), f"length_{name}")
        return residual

    def _added(self, step: Step, letter: str, axis: int, vector: Expr) -> Block:
        """The scores or the loadings so far, with one more."""
        sheet, model, earlier = self.sheet, step.model, self._so_far.get((letter, axis))
        top = earlier.row if earlier else sheet.row + 3
        if earlier is None:
            title, rows = (
                f"{('Scores', 'Loadings')[axis]} of {letter}",
                QUANTITIES[letter].labels(model)[axis],
            )
            sheet.frame(sheet.row, 1, title, "", "", rows, numbered(model.n_components)[step.number - 1 :])
        column = sheet.put(top, 2 + earlier.shape[1] if earlier else 2, vector, styles.Style(styles.DECIMALS))
        values = np.hstack([earlier.value, column.value]) if earlier else column.value
        self._so_far[letter, axis] = Block(sheet, top, 2, values)
        return self._so_far[letter, axis]
