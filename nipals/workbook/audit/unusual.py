"""The sheet "Unusual rows": the training rows' distances, their limits, and why a row is past one."""

from nipals.analyses.assessment.assess import DEFAULT_LEVEL
from nipals.analyses.assessment.limits import GROSS
from nipals.core.model import Model
from nipals.display.document import numbered
from nipals.display.views.assessment import percent
from nipals.workbook import styles
from nipals.workbook.audit import limits
from nipals.workbook.audit.distances import SHARE, Points, flag, place_contributions
from nipals.workbook.book import Block, Sheet
from nipals.workbook.formula import Expr, call
from nipals.workbook.standardised import Standardised

_LIMITS = "T²: (n − 1)² ÷ n · Beta(A/2, (n − A − 1)/2). SPE: g·χ²(h), with the mean and sd of the rows' SPE."
_DISTANCES = "T² is within the model's plane, SPE from it."
_LIMITS_HEIGHT = 7


def unusual_sheet(sheet: Sheet, model: Model, x: Standardised) -> None:
    book, first = sheet.book, sheet.row
    points, A = (
        Points(x, x.values, book.blocks["model_T"], x.in_fit if x.mask else None),
        call("SUM", book.blocks["in_model"]),
    )
    title, headings = f"The {percent(DEFAULT_LEVEL)} limits of the rows in the fit", ["T²", "SPE"]
    sheet.frame(first, 1, title, _LIMITS, "", ["Limit"], headings)
    top = first + _LIMITS_HEIGHT + 1
    labels, _ = sheet.frame(
        top - 3, 1, "Distances", _DISTANCES, "Row", model.row_names, [*headings, SHARE, "Unusual"]
    )

    def put(row: int, column: int, formula: Expr, name: str = "") -> Block:
        return sheet.put(row, column, formula, styles.Style(styles.number_format(formula.value)), name)

    t2 = put(top, 2, book.blocks["diagnostics"].col(0) * 1, "hotelling_t2")
    spe = put(top, 3, points.spe, "spe")
    t2_limit = put(first + 3, 2, limits.t2_limit(x.basis.count, A, DEFAULT_LEVEL, new=False), "t2_limit")
    spe_limit = put(first + 3, 3, limits.spe_limit(*_moments(spe, x), DEFAULT_LEVEL), "spe_limit")
    shares = put(
        top, 4, limits.larger(limits.share(t2, t2_limit), limits.share(spe, spe_limit)), "limit_share"
    )
    flags = flag(limits.is_past(t2, t2_limit), limits.is_past(spe, spe_limit), "")
    sheet.put(top, 5, flags, styles.WARNING, "unusual")
    place_contributions(sheet, points, shares, labels, model.x_names, (top - 3, 7))


def _moments(spe: Block, x: Standardised) -> tuple[Block, Block]:
    sheet = spe.sheet.book.safeguards
    quartile = sheet.scalar(
        "Upper quartile of SPE", limits.upper_quartile(spe, x.basis.count), "spe_quartile"
    )
    ordinary = sheet.table(
        "Rows whose SPE counts in its limit",
        x.basis.weights * limits.is_ordinary(spe, quartile),
        numbered(spe.shape[0]),
        ["Counts"],
        legend=f"One of over {GROSS} times that quartile would hide every other.",
        number=styles.INTEGER,
    )
    mean = sheet.scalar("Mean of SPE", limits.spe_mean(spe, ordinary), "spe_mean")
    return mean, sheet.scalar("Standard deviation of SPE", limits.spe_sd(spe, ordinary, mean), "spe_sd")
