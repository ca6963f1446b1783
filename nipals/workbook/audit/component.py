"""One sheet for each component: the inner passes, the converged step and the deflation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nipals.core.algebra import Known, Product
from nipals.core.method import Method
from nipals.core.quantities import QUANTITIES
from nipals.core.rules import NOISE, noise_level, pcr_noise_level
from nipals.core.steps import Step
from nipals.display.document import numbered
from nipals.display.views.model import corner_of
from nipals.workbook import styles
from nipals.workbook.audit.compact import Deflations
from nipals.workbook.audit.passes import Continuation, PassColumns, introduction, needs_loop
from nipals.workbook.audit.size import Layout
from nipals.workbook.audit.stages import is_orthogonal, stage_of
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.formula import Expr, call, length, only_if
from nipals.workbook.spectral import Limit
from nipals.workbook.standardised import MASKS, Sides, Standardised

_UNUSED = "This component is not in the model. Choose the number of components on the Summary."
_MOST_PRINTED = 30  # columns of E


@dataclass(frozen=True)
class Component:
    """The blocks of one component. `limit` is where a live loop ends."""

    step: Step
    before: Known  # what it starts from, such as E and F
    vectors: dict[str, Block]
    after: Known  # what the next one starts from
    sigma: Block
    noise: Expr
    limit: Limit | None
    used: Block  # 1 while it is in the model


def first_state(method: Method, sides: Sides) -> Known:
    """What the first component starts from."""
    residuals = {letter: side.values for letter, side in zip(method.residuals, sides, strict=True)}
    nothing_yet = dict.fromkeys(map(str.upper, method.gathered))
    masks = {MASKS[letter]: side.mask for letter, side in zip(method.residuals, sides, strict=True)}
    return {**residuals, **masks, **nothing_yet, "spent": 4 * NOISE * sides[0].sizes.T}


def component_sheet(
    sheet: Sheet,
    step: Step,
    before: Known,
    noise: Expr,
    used: Block,
    layout: Layout,
    continuation: Continuation | None = None,
    deflations: Deflations | None = None,
) -> Component:
    """Fill `sheet`. While the cell `used` is 0 the component's vectors are 0, and the sheet looks empty.

    In a live book with a loop, `continuation` takes the passes on to their limit. A compact one has
    `deflations` in the place of E and F.
    """
    method, book = stage_of(step), sheet.book
    sheet.frozen, top = (2, 1), sheet.row
    sheet.put(top - 1, 1, call("IF", used, "", _UNUSED), styles.LEGEND)
    sheet.heading("The inner loop" if needs_loop(step) else "The component")
    sheet.paragraph(introduction(step, book, layout), styles.LEGEND, gap=1)
    loop = PassColumns(sheet, step, before, used, layout)
    limit = continuation(loop.columns[-1]["w"]) if continuation else None
    vectors = loop.converge(limit) if limit else loop.finish_directly()

    sheet.heading("The converged step")
    for letter in method.closing_vectors:
        vectors[letter] = _closing_vector(sheet, step, letter, {**before, **vectors}, used)
    sigma = _size(sheet, step, {**before, **vectors}, used)
    if is_orthogonal(step):
        vectors |= _nothing_of_y(book.safeguards, step, before["F"])

    after = {**before, **_side_by_side(sheet, step)}
    for letter in method.residuals:
        after[letter] = method.close[letter].value({**before, **vectors})
        if deflations:
            after[letter] = deflations.record(step, letter, after[letter])
    if layout.residuals:
        after |= _deflation(sheet, step, after)
    sheet.hide_rows(top, used)
    return Component(step, before, vectors, after, sigma, noise, limit, used)


def _size(sheet: Sheet, step: Step, known: Known, used: Block) -> Block:
    """What must be above rounding error, for the component to exist."""
    method, name = stage_of(step), f"sigma_{step.number}"
    if method.skips_blanks:
        title = "Covariance left before it" if method.follows_y else "Variation left before it"
        return sheet.scalar(title, length(method.driver.value(known)), name)
    if is_orthogonal(step):
        E, h = known["E"], sheet.book.named(f"h_{step.number}")
        size = known["w"].T @ h / length(E) ** 2 * length(E.T @ known["F"])
        return sheet.scalar("Its size, on the scale of E′F", only_if(used, size), name)
    score_length = length(known["E"] @ known["w"])
    size = (score_length * known["b"] if method.follows_y else score_length).storing(step.singular_value)
    return sheet.scalar("Singular value" if method.partner else "Covariance taken", size, name)


def _nothing_of_y(sheet: Sheet, step: Step, F: Expr) -> dict[str, Block]:
    """The zeros that an orthogonal component has in the model's C, U and b."""
    k, nothing = step.number, 0 * call("SUM", F)
    zeros = {
        letter: sheet.scalar(f"{letter} of orthogonal component {k}", nothing, f"{letter}_{k}")
        for letter in "cb"
    }
    title = f"u of orthogonal component {k}"
    return zeros | {"u": sheet.table(title, 0 * F, step.model.row_names, [f"u_{k}"], name=f"u_{k}")}


def noise_of(book: Book, step: Step, before: Known, sides: Sides) -> Expr:
    noise, k = rounding_level(step.model.method, before, sides), step.number
    title = f"Rounding error: a singular value no larger is no component {k}"
    return book.safeguards.scalar(title, noise, f"noise_{k}", styles.ERROR) if book.live else noise


def rounding_level(method: Method, known: Known, sides: Sides) -> Expr:
    """The stop level, by the same rules as the trace."""
    x, E = sides[0], known["E"]
    if method.follows_y:
        y, F = sides[1], known["F"]
        level: Expr = noise_level(x.size, y.size, length(E), length(F))
        return level.called(f"4·eps · ({x.size.legend} · ‖{F.legend}‖ + {y.size.legend} · ‖{E.legend}‖)")
    blind: Expr = pcr_noise_level(x.size, call("MIN", length(x.values), x.size), _terms(x))
    return blind.called(f"eps · (4 · {x.size.legend} + (n + p) · ‖E_0‖)")


def _terms(x: Standardised) -> Any:
    """n + p, without empty rows and constant columns."""
    return x.basis.count + call("SUM", x.varies)


def _closing_vector(sheet: Sheet, step: Step, letter: str, known: Known, used: Block) -> Block:
    model, quantity, name = step.model, QUANTITIES[letter], f"{letter}_{step.number}"
    equation = stage_of(step).close[letter]
    formula = only_if(None if isinstance(equation, Product) else used, equation.value(known))
    formula = formula.storing(np.asarray(step[letter]))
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
            [[sheet.book.named(name) for name in names]],
            QUANTITIES[letter].labels(model)[0],
            names,
            name=f"all_{letter.upper()}_{k}",
            corner=corner_of(model, letter),
        )
    return matrices


def _deflation(sheet: Sheet, step: Step, formulas: Known) -> dict[str, Block]:
    model, residuals = step.model, {}
    if len(model.x_names) > _MOST_PRINTED:
        sheet.printed_rows = sheet.row - 1
    sheet.heading("Deflation")
    for letter in step.method.residuals:
        quantity, name = QUANTITIES[letter], f"{letter}_{step.number}"
        rows, columns = quantity.labels(model)
        number = styles.number_format(sheet.book.named(f"{letter}_0").value)
        residuals[letter] = sheet.table(
            quantity.title, formulas[letter], rows, columns, name=name, corner="Row", number=number
        )
    return residuals
