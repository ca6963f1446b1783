"""The status line. In a live book it cascades: the data, then each component, then the whole model.

`guards` has the last word.
"""

import math
from collections.abc import Sequence
from typing import Any

from nipals.base.arrays import TINY
from nipals.base.wording import count
from nipals.core.model import Model
from nipals.core.rules import NOISE
from nipals.core.trace import Trace
from nipals.workbook import styles
from nipals.workbook.audit.component import Component, first_state, rounding_level
from nipals.workbook.audit.model import model_errors
from nipals.workbook.audit.size import driver_shape
from nipals.workbook.book import Block, Sheet
from nipals.workbook.checks import check_table
from nipals.workbook.formula import Expr, call, first_of, is_ok, length
from nipals.workbook.standardised import Sides, preprocessing_case

_EXHAUSTED = "EXHAUSTED: the data have no component {} (X or Y is used up), so this book's model is not valid"
_TIE = "TIE: component {} is not unique, because the two largest singular values are equal or nearly so"
_MORE = "the edited data hold another component; give this file to nipals trace for it"
_MOST_ARGUMENTS = 200  # Excel allows 255


def of_preprocessing(sheet: Sheet, sides: Sides, data: Block) -> Block:
    """The status with which the components start. `data` is that of the data."""
    cases = [(is_ok(data), data), preprocessing_case(sheet, sides)]
    return sheet.verdict("So far", first_of(cases, "OK: the data are centred and scaled"), "status_0")


def of_component(sheet: Sheet, part: Component, before: Expr, holds: Expr) -> Block:
    """`holds` is that the component's checks pass."""
    k = part.step.number
    cases: list[tuple[Expr, Any]] = [
        (is_ok(before), before),
        (part.sigma.exceeds(part.noise), _EXHAUSTED.format(k)),
    ]
    cases += [] if part.alone is None else [(part.alone, _TIE.format(k))]
    cases.append((holds, f"FAILED: a check of component {k} does not hold; see Cross-checks"))
    return sheet.verdict("So far", first_of(cases, f"OK: every check of component {k} holds"), f"status_{k}")


def of_model(sheet: Sheet, model: Model, parts: Sequence[Component], sides: Sides, before: Expr) -> Block:
    """Place the checks of the whole model, and the status of all the checks."""
    sheet.heading("The whole model")
    blocks = sheet.book.blocks
    cases: list[tuple[Expr, Any]] = [(is_ok(before), before)]
    verdict = f"OK: every check holds for the model with {count(len(parts), 'component')}"
    if parts:
        cases.append((_scores_are_real(sheet, sides), _EXHAUSTED.format(len(parts))))
        limits = [blocks[f"tolerance_{part.step.number}"] for part in parts[-_MOST_ARGUMENTS:]]
        limit = sheet.scalar("Tolerance", call("MAX", *limits), "tolerance", styles.ERROR)
        errors = model_errors(sheet.book, parts[-1], sides)
        holds = check_table(sheet, "Checks of the model", errors, limit)
        cases.append((holds, "FAILED: a check of the whole model does not hold; see Cross-checks"))
    if model.stop_reason:
        spent = call("IF", is_ok(blocks["status_fixed"]), 1, _nothing_left(sheet, model, parts, sides))
        cases.append((spent, f"{verdict}, but {_MORE}" if parts else f"MORE: {_MORE}"))
    return sheet.verdict("All checks", first_of(cases, verdict), "status_checks")


def _scores_are_real(sheet: Sheet, sides: Sides) -> Expr:
    """Where `size_X` caps a column, a score t = E_0 r may be that column's rounding error and no more."""
    x, R = sides[0], sheet.book.blocks["model_R"]
    share = NOISE * call("SQRT", call("MAX", x.sizes**2 @ R**2))
    share = sheet.scalar("Rounding error in a score, at most", share, "score_noise", styles.ERROR)
    return call("IF", length(x.sizes) / x.size > 1 + 1e-9, share <= 1, 1)


def _nothing_left(sheet: Sheet, model: Model, parts: Sequence[Component], sides: Sides) -> Expr:
    known = parts[-1].after if parts else first_state(model.method, sides)
    level = call("MAX", rounding_level(model.method, known, sides), TINY)
    left = length(model.method.driver.value(known)) / level
    legend = "Extraction stopped early. Well above 1, the edited data hold another component."
    left = sheet.table("What is left to extract", left, ["times rounding error"], ["Value"], legend=legend)
    return left <= 10 * math.sqrt(min(driver_shape(model)))  # a Frobenius norm sums that many values


def of_values(trace: Trace) -> str:
    """The status of a book without formulas."""
    report = trace.verify()
    if failure := report.first_failure:
        return f"FAILED: {failure.name}: {failure.message}"
    if trace.model.not_unique:
        return _TIE.format(trace.model.not_unique[0])
    return f"{report.summary}. This book holds values only, and does not follow edits."
