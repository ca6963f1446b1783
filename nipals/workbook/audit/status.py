"""The status line. In a live book it cascades: the data, then each component, then the whole model.

`guards` has the last word.
"""

import math
from collections.abc import Sequence
from typing import Any

from nipals.base.arrays import TINY
from nipals.core.algebra import Known
from nipals.core.emptiness import WARN_ABOVE
from nipals.core.model import Model
from nipals.core.rules import NOISE
from nipals.core.trace import Trace
from nipals.workbook import styles
from nipals.workbook.audit import blanks, long_loop, opls
from nipals.workbook.audit.component import Component, first_state, rounding_level
from nipals.workbook.audit.model import model_errors
from nipals.workbook.audit.size import driver_shape
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.checks import check_table
from nipals.workbook.data_status import preprocessing_case
from nipals.workbook.formula import Case, Expr, call, first_of, is_ok, length, lift, only_if
from nipals.workbook.guards import guard
from nipals.workbook.row_steps import Prepared
from nipals.workbook.standardised import Sides

_EXHAUSTED = "EXHAUSTED: the data have no component {} (X or Y is used up), so choose fewer on the Summary"
_TOO_MANY = _EXHAUSTED.format("as late as the last")
_TIE = "TIE: component {} is not unique, because the two largest singular values are equal or nearly so"
_UNSETTLED = (
    "UNSETTLED: the loop of component {} still moves after the book's {} passes; "
    "choose fewer components, or give this file to nipals trace"
)
_START = (
    "START: component {} depends on where its loop starts; choose fewer components, or fill in some cells"
)
_STEP = "FAILED: a check of the row steps does not hold; see Cross-checks"
_MORE = "the edited data hold another component; give this file to nipals trace for it"
_MOST_ARGUMENTS = 200  # Excel allows 255


def of_preprocessing(sheet: Sheet, sides: Sides, data: Expr, prepared: Prepared | None = None) -> Block:
    """The status with which the components start. `data` is that of the data."""
    cases: list[Case] = [(is_ok(data), data)]
    if prepared:
        cases.append((check_table(sheet, "Checks of the row steps", prepared.errors, lift(1e-10)), _STEP))
    cases.append(preprocessing_case(sheet, sides))
    return sheet.verdict("So far", first_of(cases, "OK: the data are centred and scaled"), "status_0")


def of_component(sheet: Sheet, part: Component, before: Expr, holds: Expr) -> Block:
    """`holds` is that the component's checks pass."""
    k = part.step.number
    cases: list[tuple[Expr, Any]] = [
        (is_ok(before), before),
        (part.sigma.exceeds(part.noise), _EXHAUSTED.format(k)),
    ]
    if part.step.model.settings.skips_blanks:  # deflation then leaves something, even past the rank
        cases.append((_most_possible(sheet.book) + 1 > k, _EXHAUSTED.format(k)))
    if isinstance(limit := part.limit, long_loop.Ending):
        has_settled = (long_loop.SETTLED + part.noise / part.sigma).exceeds(limit.moved)
        cases += [(has_settled, _UNSETTLED.format(k, limit.passes)), (limit.alone, _START.format(k))]
    elif limit:
        cases.append((limit.alone, _TIE.format(k)))
    cases.append((holds, f"FAILED: a check of component {k} does not hold; see Cross-checks"))
    verdict = first_of(cases, f"OK: every check of component {k} holds")
    return sheet.verdict("So far", only_if(part.used, verdict, before), f"status_{k}")


def _most_possible(book: Book) -> Expr:
    return call("MIN", book.named("n_rows") - 1, call("SUM", book.named("varies_X")))


def _emptiness(sides: Sides) -> Expr:
    """The warning of `emptiness.blanks_cautions`, to follow a verdict."""
    book = sides[0].values.sheet.book
    shares = [
        call("SUM", side.in_fit) / side.basis.count / call("MAX", book.named(f"columns_{symbol}"), 1)
        for symbol, side in zip("XY", sides, strict=False)
    ]
    warning = f", but over {WARN_ABOVE:.0%} of a table is blank, and the model may depend much on where"
    return call("IF", call("MIN", *shares) <= 1 - WARN_ABOVE - 1e-12, warning, "")


def _all_exist(book: Book, model: Model, sides: Sides) -> list[Case]:
    """What only the whole model can tell of whether the data hold so many components."""
    cases = [scores_are_real(book.safeguards, sides)]
    if model.settings.skips_blanks:
        cases.append((blanks.are_independent(book.named("model_W"), book.named("unused")), _TOO_MANY))
    if model.method.earlier:
        cases.append((opls.pls_sheet(book, model, sides), _TOO_MANY))
    return cases


def of_model(sheet: Sheet, model: Model, parts: Sequence[Component], sides: Sides, before: Expr) -> Block:
    """Place the checks of the whole model, and the status of all the checks."""
    sheet.heading("The whole model")
    blocks = sheet.book.blocks
    cases: list[tuple[Expr, Any]] = [(is_ok(before), before)]
    found = call("SUM", blocks["in_model"]) if parts else lift(0)
    plural = call("IF", found.equals(1), " component", " components")
    verdict = "OK: every check holds for the model with " & found & plural
    if model.settings.skips_blanks:
        verdict &= _emptiness(sides)
    if parts:
        cases += _all_exist(sheet.book, model, sides)
        with sheet.only_while(parts[-1 if model.method.earlier else 0].used):
            limits = [blocks[f"tolerance_{part.step.number}"] for part in parts[-_MOST_ARGUMENTS:]]
            limit = sheet.scalar("Tolerance", call("MAX", *limits), "tolerance", styles.ERROR)
            holds = check_table(
                sheet, "Checks of the model", model_errors(sheet.book, parts[-1], sides), limit
            )
        cases.append((holds, "FAILED: a check of the whole model does not hold; see Cross-checks"))
    if model.stop_reason:
        known = parts[-1].after if parts else first_state(model.method, sides)
        more = is_left(model, known, rounding_level(model.method, known, sides))
        if model.settings.skips_blanks:
            more = 1 * more * (_most_possible(sheet.book) > len(parts))
        more = only_if(found.equals(len(parts)) if parts else None, 1 * more)
        more = sheet.book.safeguards.scalar("The data hold more components", more, "has_more", styles.INTEGER)
        spent = call("IF", is_ok(blocks["status_fixed"]), 1, more.equals(0))
        cases.append((spent, verdict & f", but {_MORE}" if parts else f"MORE: {_MORE}"))
    return sheet.verdict("All checks", first_of(cases, verdict), "status_checks")


def scores_are_real(sheet: Sheet, sides: Sides) -> Case:
    """Where `size_X` caps a column, a score t = E_0 r may be that column's rounding error and no more."""
    x, R = sides[0], sheet.book.named("model_R")
    share = NOISE * call("SQRT", call("MAX", x.sizes**2 @ R**2))
    share = sheet.scalar("Rounding error in a score, at most", share, "score_noise", styles.ERROR)
    are_real = call("IF", length(x.sizes) / x.size > 1 + 1e-9, share <= 1, 1)
    return are_real, _TOO_MANY


def is_left(model: Model, known: Known, noise: Expr) -> Expr:
    """Whether the residuals hold a component that is well above rounding error."""
    left = length(model.method.driver.value(known)) / call("MAX", noise, TINY)
    return left > 10 * math.sqrt(min(driver_shape(model)))  # a Frobenius norm sums that many values


def finish_values(book: Book, trace: Trace) -> None:
    """Put the status of a book of values on each sheet. All that it predicts by is guarded."""
    book.sheets.append(book.safeguards)
    summary, *others = book.sheets
    verdict: Any = of_values(trace)
    if "predicted" in book.blocks:
        for sheet in book.sheets:
            sheet.always_live = True
        cases = guard(book, only_formulas=True)
        verdict = first_of(
            cases, verdict.replace("does not follow edits", "only the sheet Predict follows edits")
        )
    line = summary.status(2, verdict, "status")
    for sheet in others:
        sheet.status(2, line)


def of_values(trace: Trace) -> str:
    """The status of a book without formulas."""
    report = trace.verify()
    if failure := report.first_failure:
        return f"FAILED: {failure.name}: {failure.message}"
    if trace.model.not_unique:
        return _TIE.format(trace.model.not_unique[0])
    return f"{report.summary}. This book holds values only, and does not follow edits."
