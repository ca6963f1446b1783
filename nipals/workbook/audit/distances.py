"""T² and SPE as formulas, as in `analyses.assessment.projection`, and each variable's part of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from nipals.analyses.assessment.projection import ROUNDING
from nipals.base.arrays import EPS
from nipals.display.document import numbered
from nipals.workbook import styles
from nipals.workbook.audit.new_rows import squared_distances
from nipals.workbook.book import Block, Sheet
from nipals.workbook.formula import Expr, call, row_sums
from nipals.workbook.standardised import Standardised

SHARE = "Times the limit"
_PICK = "Type a label, or get the worst."
_PARTS = "(n − 1)·z·Σ r_k t_k, and (z − tP′)²."


@dataclass(frozen=True)
class Points:
    """Rows on the scale of E_0, and their scores. `present` has 0 for each blank cell, if any can be."""

    x: Standardised
    Z: Expr
    T: Expr | None  # None without components
    present: Expr | None = None

    @property
    def hotelling_t2(self) -> Expr:
        if self.T is None:
            return row_sums(self.Z * 0, self.x.mean.T)
        return (self.x.basis.count - 1) * squared_distances(self.x.mean.sheet.book, self.T)

    @property
    def spe(self) -> Expr:
        return row_sums(self._residuals**2, self.x.mean.T) * self._spe_factor

    @property
    def spe_contributions(self) -> Expr:
        return self._residuals**2 * self._spe_factor

    @property
    def t2_contributions(self) -> Expr:
        if self.T is None:
            return self.Z * 0
        Z, T, R, P = self.Z, self.T, self._blocks["model_R"], self._blocks["model_P"]
        if self.present is not None:  # the row is filled in, and moved along the plane until zR is t
            Z, T = Z + T @ P.T * (1 - self.present), T - self._blocks["score_mean"]
            Z, T = Z + (T - Z @ R) @ P.T, T @ self._blocks["score_metric"]
        return (self.x.basis.count - 1) * Z * (T @ R.T)

    def one(self, chosen: Expr) -> Points:
        """The row for which the column `chosen` has its 1."""
        return Points(
            self.x, chosen.T @ self.Z, self.T and chosen.T @ self.T, self.present and chosen.T @ self.present
        )

    @property
    def _blocks(self) -> dict[str, Block]:
        return self.x.mean.sheet.book.blocks

    @property
    def _residuals(self) -> Expr:
        E = self.Z if self.T is None else self.Z - self.T @ self._blocks["model_P"].T
        return E if self.present is None else E * self.present

    @property
    def _spe_factor(self) -> Expr:
        """0 for a row that is on the plane but for rounding. A row with blanks is scaled up."""
        x, root_n = self.x, call("SQRT", self.x.basis.count)
        lengths = call("SQRT", x.basis.divisor) * x.sd / x.scale
        rounding = ROUNDING * call("ABS", self.Z) + (ROUNDING * lengths + 16 * EPS * x.sizes) / root_n
        is_off = call("SIGN", row_sums(1 * call("ABS", self._residuals).exceeds(rounding), x.mean.T))
        if self.present is None:
            return is_off
        cells = self.present @ x.varies.T
        return is_off * call("SUM", x.varies) / (cells + cells.equals(0))


def flag(past_t2: Expr, past_spe: Expr, otherwise: Expr | str) -> Expr:
    """Which limits each row is past."""
    return call(
        "IF", past_t2, call("IF", past_spe, "T² and SPE", "T²"), call("IF", past_spe, "SPE", otherwise)
    )


def place_contributions(
    sheet: Sheet, points: Points, shares: Block, labels: Block, x_names: Sequence[str], at: tuple[int, int]
) -> None:
    """Those of one row, which a person may choose. `shares` are 0 for rows that have no distances."""
    (top, left), book = at, sheet.book
    sheet.put(top, left, "Why a row is unusual", styles.HEADING)
    candidates = 1 * shares.equals(call("MAX", shares)) * shares.exceeds()
    if book.live or sheet.always_live:
        sheet.put(top + 1, left, _PICK, styles.LEGEND)
        sheet.put(top + 2, left, "Row wanted", styles.LABEL)
        wanted = sheet.put(top + 2, left + 1, "", styles.INPUT, "row_wanted") & ""
        named = 1 * (labels & "").equals(wanted) * shares.exceeds()
        candidates = call("IF", wanted.equals(""), candidates, named)
    from_end = candidates * (shares.shape[0] + 1 - shares.row_numbers())
    first = candidates * from_end.equals(call("MAX", from_end))
    working = points.Z.sheet if sheet.always_live and isinstance(points.Z, Block) else book.safeguards
    chosen = working.table(
        "The row that is explained",
        first,
        numbered(labels.shape[0]),
        ["Chosen"],
        legend="",
        number=styles.INTEGER,
    )
    name = call("INDEX", labels, call("MATCH", 1, chosen, 0)) & ""
    sheet.put(top + 3, left, "Row shown", styles.LABEL)
    sheet.put(
        top + 3, left + 1, call("IF", call("MAX", chosen) > 0, name, "no row"), styles.RESULT, "row_shown"
    )
    row = points.one(chosen)
    sheet.table(
        "Each variable's part",
        [[row.t2_contributions.T, row.spe_contributions.T]],
        x_names,
        ["T²", "SPE"],
        name="contributions",
        corner="Variable",
        legend=_PARTS,
        at=(top + 5, left),
    )
