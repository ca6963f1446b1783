"""One sheet for each component: the inner passes, the converged step and the deflation."""

from dataclasses import dataclass

import numpy as np

from nipals.core.algebra import Known
from nipals.core.method import Method
from nipals.core.quantities import QUANTITIES
from nipals.core.rules import NOISE, noise_level, pcr_noise_level
from nipals.core.steps import Step
from nipals.display.document import numbered
from nipals.display.views.model import corner_of
from nipals.workbook import styles
from nipals.workbook.audit.passes import Continuation, PassColumns, introduction, needs_loop, passes_shown
from nipals.workbook.book import Block, Sheet
from nipals.workbook.formula import Expr, call, length
from nipals.workbook.standardised import Sides


@dataclass(frozen=True)
class Component:
    """The blocks of one component. `alone` is that it has no tie."""

    step: Step
    before: Known  # what it starts from, such as E and F
    vectors: dict[str, Block]
    after: Known  # what the next one starts from
    sigma: Block
    noise: Expr
    alone: Expr | None


def first_state(method: Method, sides: Sides) -> Known:
    """What the first component starts from."""
    residuals = {letter: side.values for letter, side in zip(method.residuals, sides, strict=True)}
    nothing_yet = dict.fromkeys(map(str.upper, method.gathered))
    return {**residuals, **nothing_yet, "spent": 4 * NOISE * sides[0].sizes.T}


def component_sheet(
    sheet: Sheet,
    step: Step,
    before: Known,
    sides: Sides,
    continuation: Continuation | None,
    passes: bool,
    residuals: bool,
) -> Component:
    """Fill `sheet`. In a live book with a loop, `continuation` takes the passes on to their limit."""
    method, k = step.model.method, step.number
    shown = passes_shown(step) if passes else 0
    sheet.frozen = (2, 1)
    sheet.heading("The inner loop" if needs_loop(step) else "The component")
    sheet.paragraph(introduction(step, shown, sheet.book.live), styles.LEGEND, gap=1)
    loop = PassColumns(sheet, step, before, shown, continuation is not None)
    limit = continuation(loop.columns[-1]["w"]) if continuation else None
    vectors = loop.converge(limit) if limit else loop.finish_directly()

    sheet.heading("The converged step")
    for letter in method.closing_vectors:
        vectors[letter] = _closing_vector(sheet, step, letter, {**before, **vectors})
    score_length = length(before["E"] @ vectors["w"])
    size = (score_length * vectors["b"] if method.follows_y else score_length).storing(step.singular_value)
    sigma = sheet.scalar("Singular value" if method.partner else "Covariance taken", size, f"sigma_{k}")
    noise = rounding_level(method, before, sides)
    if sheet.book.live:
        title = "Rounding error: a singular value no larger is no component"
        noise = sheet.scalar(title, noise, f"noise_{k}", styles.ERROR)

    after = {
        **before,
        **_side_by_side(sheet, step),
        **_deflation(sheet, step, {**before, **vectors}, sides, residuals),
    }
    return Component(step, before, vectors, after, sigma, noise, limit.alone if limit else None)


def rounding_level(method: Method, known: Known, sides: Sides) -> Expr:
    """The stop level, by the same rules as the trace."""
    x, E = sides[0], known["E"]
    if method.follows_y:
        y, F = sides[1], known["F"]
        level: Expr = noise_level(x.size, y.size, length(E), length(F))
        return level.called(f"4·eps · ({x.size.legend} · ‖{F.legend}‖ + {y.size.legend} · ‖{E.legend}‖)")
    blind: Expr = pcr_noise_level(x.size, call("MIN", length(x.values), x.size), sum(E.shape))
    return blind.called(f"eps · (4 · {x.size.legend} + (n + p) · ‖E_0‖)")


def _closing_vector(sheet: Sheet, step: Step, letter: str, known: Known) -> Block:
    model, quantity, name = step.model, QUANTITIES[letter], f"{letter}_{step.number}"
    formula = model.method.close[letter].value(known).storing(np.asarray(step[letter]))
    rows = [letter] if quantity.axes == "1" else quantity.labels(model)[0]
    corner = corner_of(model, letter)
    return sheet.table(quantity.title, formula, rows, [name], name=name, corner=corner, style=styles.RESULT)


def _side_by_side(sheet: Sheet, step: Step) -> dict[str, Block]:
    """The matrices of earlier vectors that the next component's equations need."""
    model, k, matrices = step.model, step.number, {}
    for letter in model.method.gathered:
        names = numbered(k, f"{letter}_")
        matrices[letter.upper()] = sheet.table(
            f"{letter.upper()}: every {letter} so far",
            [[sheet.book.blocks[name] for name in names]],
            QUANTITIES[letter].labels(model)[0],
            names,
            name=f"all_{letter.upper()}_{k}",
            corner=corner_of(model, letter),
        )
    return matrices


def _deflation(sheet: Sheet, step: Step, known: Known, sides: Sides, shown: bool) -> dict[str, Expr]:
    model = step.model
    residuals = {letter: model.method.close[letter].value(known) for letter in model.method.residuals}
    if not shown:
        return residuals
    sheet.heading("Deflation")
    for (letter, formula), side in zip(residuals.items(), sides, strict=True):
        quantity, name, number = (
            QUANTITIES[letter],
            f"{letter}_{step.number}",
            styles.number_format(side.values.value),
        )
        rows, columns = quantity.labels(model)
        residuals[letter] = sheet.table(
            quantity.title, formula, rows, columns, name=name, corner="Row", number=number
        )
    return residuals
