"""The status line. In a live book it cascades: the data, then each component, then the whole model."""

from collections.abc import Sequence
from typing import Any

from nipals.base.arrays import TINY
from nipals.base.wording import count
from nipals.core.model import Model
from nipals.core.tracing import Trace
from nipals.workbook import styles
from nipals.workbook.audit.component import Component, rounding_level
from nipals.workbook.audit.model import model_errors
from nipals.workbook.audit.proof import check_table
from nipals.workbook.audit.size import driver_shape
from nipals.workbook.book import Block, Sheet
from nipals.workbook.data_sheets import Sides, data_conditions, staleness
from nipals.workbook.formula import Expr, call, first_of, is_ok, length

_SETTINGS = "SETTINGS: a setting was edited, which formulas cannot follow; give this file to nipals trace"
_EXHAUSTED = "EXHAUSTED: the data have no component {} (X or Y is used up), so this book's model is not valid"
_TIE = "TIE: component {} is not unique, because the two largest singular values are equal or nearly so"
_MORE = "the edited data hold another component; give this file to nipals trace for it"
_MOST_ARGUMENTS = 200  # Excel allows 255


def of_data(sheet: Sheet, sides: Sides, settings: Sequence[Block]) -> Block:
    """Place `status_data`, which is returned, and `status_fixed`."""
    untouched = call("AND", *(cell.equals(cell.item) for cell in settings))
    status = first_of([*data_conditions(*sides), (untouched, _SETTINGS)], "OK: every cell is a number")
    lines = (("The data", status, "status_data"), ("LAPACK's figures", staleness(*sides), "status_fixed"))
    for title, formula, name in lines:
        sheet.put(sheet.row, 1, title, styles.LABEL)
        sheet.put(sheet.row, 2, formula, styles.STATUS, name)
        sheet.row += 1
    sheet.row += 1
    return sheet.book.blocks["status_data"]


def of_component(part: Component, before: Expr, alone: Expr | None, holds: Expr) -> Expr:
    """`alone` is that there is no tie, where there can be one; `holds` is that the checks pass."""
    k = part.step.number
    cases: list[tuple[Expr, Any]] = [
        (is_ok(before), before),
        (part.sigma.exceeds(part.noise), _EXHAUSTED.format(k)),
    ]
    cases += [] if alone is None else [(alone, _TIE.format(k))]
    cases.append((holds, f"FAILED: a check of component {k} does not hold; see Cross-checks"))
    return first_of(cases, f"OK: every check of component {k} holds")


def of_model(sheet: Sheet, model: Model, parts: Sequence[Component], sides: Sides, before: Expr) -> Expr:
    """Place the checks of the whole model, and return the book's status."""
    sheet.heading("The whole model")
    cases: list[tuple[Expr, Any]] = [(is_ok(before), before)]
    verdict = f"OK: every check holds for the model with {count(len(parts), 'component')}"
    if parts:
        limits = [sheet.book.blocks[f"tolerance_{part.step.number}"] for part in parts[-_MOST_ARGUMENTS:]]
        limit = sheet.scalar("Tolerance", call("MAX", *limits), "tolerance", styles.ERROR)
        holds = check_table(sheet, "Checks of the model", model_errors(sheet.book, parts[-1], *sides), limit)
        cases.append((holds, "FAILED: a check of the whole model does not hold; see Cross-checks"))
    if model.stop_reason:
        pcr = model.settings.method == "pcr"
        E, F = (parts[-1].next_E, parts[-1].next_F) if parts else (side.values for side in sides)
        left = length(E if pcr else E.T @ F) / call("MAX", rounding_level(E, F, sides, pcr), TINY)
        legend = "Extraction stopped early. Well above 1, the edited data hold another component."
        left = sheet.table(
            "What is left to extract", left, ["times rounding error"], ["Value"], legend=legend
        )
        spent = left <= 10 * min(driver_shape(model)) ** 0.5  # a Frobenius norm sums that many values
        cases.append((spent, f"{verdict}, but {_MORE}" if parts else f"MORE: {_MORE}"))
    return first_of(cases, verdict)


def of_values(trace: Trace) -> str:
    """The status of a book without formulas."""
    report = trace.verify()
    if failure := report.first_failure:
        return f"FAILED: {failure.name}: {failure.message}"
    if trace.model.not_unique:
        return _TIE.format(trace.model.not_unique[0])
    return f"{report.summary}. This book holds values only, and does not follow edits."
