"""The distances of new rows, their limits, and the width of their intervals.

The SPE limit and the intervals rest on held-out rows. Those figures are fixed, so neither is shown once the
data or the settings have changed.
"""

from dataclasses import dataclass

import numpy as np

from nipals.analyses.assessment.calibration import Calibration
from nipals.base.wording import count
from nipals.display.document import numbered
from nipals.display.views.assessment import percent
from nipals.workbook import styles
from nipals.workbook.audit import limits
from nipals.workbook.audit.distances import SHARE, Points, flag
from nipals.workbook.audit.new_rows import Projected
from nipals.workbook.audit.verdict import is_original
from nipals.workbook.book import Block, Sheet
from nipals.workbook.formula import Expr, call, lift
from nipals.workbook.standardised import Standardised

_LIMITS = "T²: A(n² − 1) ÷ (n(n − A))·F(A, n − A). SPE: g·χ²(h), with the held-out mean and sd below."
_INTERVALS = "An interval is ŷ ± t(n − A − 1)·RMSECV·√(1 + 1/n + T² ÷ (n − 1))."
_OUTDATED = "No interval or SPE limit is shown: they were for the original data, rows and settings."
_NONE = (
    "Intervals and the SPE limit need held-out rows: save this book with its data, and give it to nipals fit."
)
_UNTESTED = "not by T²"


@dataclass(frozen=True)
class Judged:
    """Columns with an entry for each new row."""

    level: float
    points: Points
    t2: Block
    spe: Block
    shares: Block  # the larger of the two, as a multiple of its limit
    flags: Expr
    is_known: Expr | None  # whether the held-out figures still apply; None if there are none
    half_widths: list[Expr]  # for each response


def judge(sheet: Sheet, rows: Projected, x: Standardised, held: Calibration | None, level: float) -> Judged:
    """Place the limits and the held-out figures on `sheet`, and the distances beside the scores."""
    book, working, n, top = sheet.book, rows.scaled.sheet, x.basis.count, sheet.row
    A = call("SUM", book.blocks["in_model"]) if rows.scores else lift(0)
    points, labels = Points(x, rows.scaled, rows.scores, rows.present), numbered(rows.scaled.shape[0], "New ")
    t2 = working.table("T²", points.hotelling_t2 * rows.is_scored, labels, ["T²"], legend="")
    spe = working.table("SPE", points.spe * rows.is_scored, labels, ["SPE"], legend="", at=working.beside(t2))

    sheet.frame(top, 1, f"The {percent(level)} limits of new rows", _LIMITS, "", ["Limit"], ["T²", "SPE"])
    look = styles.Style(styles.DECIMALS)
    t2_limit = sheet.put(top + 3, 2, limits.t2_limit(n, A, level, new=True), look, "new_t2_limit")
    shares, past_t2 = limits.share(t2, t2_limit), limits.is_past(t2, t2_limit)
    flags, is_known, half_widths = call("IF", past_t2, "T²", _UNTESTED), None, []
    if held is None or held.obstacle:
        sheet.paragraph(f"No interval or SPE limit is known, as {held.obstacle}." if held else _NONE, gap=1)
    else:
        is_known = is_original(book)
        sheet.put(top + 4, 1, call("IF", is_known, "", _OUTDATED), styles.STATUS.but(colour=styles.BAD[0]))
        sheet.row += 1
        rmsecv, moments = _held_out_figures(sheet, held)
        limit = limits.spe_limit(moments.col(0), moments.col(1), level)
        spe_limit = working.scalar("The SPE limit of the original model", limit, "held_out_spe_limit")
        look = styles.Style(styles.number_format(limit.value), align="right")
        sheet.put(top + 3, 3, call("IF", is_known, spe_limit, "not known"), look, "new_spe_limit")
        shares = limits.larger(shares, limits.share(spe, spe_limit) * is_known)
        flags = flag(
            past_t2, limits.is_past(spe, spe_limit) * is_known > 0, call("IF", is_known, "", _UNTESTED)
        )
        factor = limits.interval_factor(n, A, level) * call("SQRT", 1 + 1 / n + t2 / (n - 1))
        factor = working.table("Half an interval ÷ RMSECV", factor, labels, ["Factor"], legend=_INTERVALS)
        half_widths = [factor * rmsecv.line(j) for j in range(rmsecv.shape[0])]
    shares = working.table(SHARE, shares, labels, ["Larger"], legend="", at=working.beside(spe))
    return Judged(level, points, t2, spe, shares, flags, is_known, half_widths)


def _held_out_figures(sheet: Sheet, held: Calibration) -> tuple[Block, Block]:
    sheet.heading(
        f"Held-out figures (fixed): {count(len(held.P), 'component')}, {held.folds}", styles.HEADING
    )
    look, unit, names = styles.FIXED, held.rule.x_scaling.unit, list(held.y_names)
    errors = held.rmsecv[:, None]
    rmsecv = sheet.table(
        "Error", errors, names, ["RMSECV"], name="held_out_rmsecv", legend=_INTERVALS, style=look
    )
    moments = np.array([held.spe]) * unit * unit
    return rmsecv, sheet.table("SPE", moments, ["Held out"], ["Mean", "sd"], name="held_out_spe", style=look)
