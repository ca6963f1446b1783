"""One sheet for each component: the inner passes, the converged step and the deflation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nipals.core import equations
from nipals.core.equations import Vectors
from nipals.core.rules import NOISE, noise_level, pcr_noise_level
from nipals.core.tracing import Step
from nipals.display.document import numbered
from nipals.workbook import styles
from nipals.workbook.book import Block, Sheet
from nipals.workbook.data_sheets import Sides, Standardised
from nipals.workbook.formula import Expr, call, length
from nipals.workbook.spectral import Triple, leading_sign

MOST_PASSES = 8


@dataclass(frozen=True)
class Component:
    """The blocks of one component. E and F are the residuals before it."""

    step: Step
    sheet: Sheet
    E: Expr
    F: Expr
    vectors: Vectors
    b: Block
    p: Block
    sigma: Block
    noise: Block
    next_E: Expr
    next_F: Expr


def needs_loop(step: Step) -> bool:
    method = step.model.settings.method
    return method == "pcr" or (method == "pls" and len(step.c) > 1)


def passes_shown(step: Step) -> int:
    return min(max(len(step.passes), 3), MOST_PASSES) if needs_loop(step) else 0


def component_sheet(
    sheet: Sheet,
    step: Step,
    E: Any,
    F: Any,
    sides: Sides,
    leading: Triple | None,
    passes: bool,
    residuals: bool,
) -> Component:
    """Fill `sheet`. `leading` feeds the converged step of a live book."""
    model, k = step.model, step.number
    rows, xs, ys = model.row_names, model.x_names, model.y_names
    pcr = model.settings.method == "pcr"
    shown = passes_shown(step) if passes else 0
    sheet.heading("The inner loop" if needs_loop(step) else "The component")
    sheet.paragraph(_introduction(step, shown, sheet.book.live), styles.LEGEND, gap=1)
    vectors = _loop(sheet, step, E, F, sides[0], leading, shown)
    sheet.heading("The converged step")
    t, c = vectors.t, vectors.c
    b = sheet.table(
        "Slope of u on t",
        equations.slope(t, vectors.u).storing(step.b),
        ["b"],
        [f"b_{k}"],
        name=f"b_{k}",
        style=styles.RESULT,
    )
    p = sheet.table(
        "X loadings",
        equations.x_loadings(E, t).storing(step.p),
        xs,
        [f"p_{k}"],
        name=f"p_{k}",
        corner="Predictor",
        style=styles.RESULT,
    )
    size = length(E @ vectors.w)
    sigma = (size if pcr else size * b).storing(step.singular_value)
    title = "Covariance taken" if model.settings.method == "islr" else "Singular value"
    sigma, noise = sheet.scalar(title, sigma, f"sigma_{k}"), rounding_level(E, F, sides, pcr)
    if sheet.book.live:
        title = "Rounding error: a singular value no larger is no component"
        noise = sheet.scalar(title, noise, f"noise_{k}", styles.ERROR)
    next_E, next_F = equations.deflate_x(E, t, p), equations.deflate_y(F, b, t, c)
    if residuals:
        sheet.heading("Deflation")
        next_E = sheet.table(
            "What is left of X", next_E, rows, xs, name=f"E_{k}", corner="Row", number=_format(sides[0])
        )
        next_F = sheet.table(
            "What is left of Y", next_F, rows, ys, name=f"F_{k}", corner="Row", number=_format(sides[1])
        )
    sheet.frozen = (2, 1)
    return Component(step, sheet, E, F, vectors, b, p, sigma, noise, next_E, next_F)


def rounding_level(E: Expr, F: Expr, sides: Sides, pcr: bool) -> Any:
    """The stop level, by the same rules as the trace."""
    x, y = sides
    if pcr:
        level = pcr_noise_level(x.size, length(x.values), sum(E.shape))
        return level.called(f"eps · (4 · {x.size.legend} + (n + p) · ‖E_0‖)")
    level = noise_level(x.size, y.size, length(E), length(F))
    return level.called(f"4·eps · ({x.size.legend} · ‖{F.legend}‖ + {y.size.legend} · ‖{E.legend}‖)")


def _format(side: Standardised) -> str:
    return styles.number_format(side.values.value)


def _introduction(step: Step, shown: int, live: bool) -> str:
    if not needs_loop(step):
        return "With one response there is nothing to iterate: one pass gives the component."
    text = f"For the original data the loop {step.convergence}."
    if shown:
        text += f" Read down each column, then across: these are the first {shown} passes."
    if live:
        text += " The last column starts from the loop's limit (see Squarings), so it is always converged."
    return text + " Its sign makes the first entry of c positive, so it may mirror the passes."


def _loop(
    sheet: Sheet, step: Step, E: Any, F: Any, x: Standardised, leading: Triple | None, shown: int
) -> Vectors:
    """Four tables, w, t, c and u, with a column for each pass and a last one for the component."""
    model, k = step.model, step.number
    pcr = model.settings.method == "pcr"
    fed = "t" if pcr else "u"
    first = f"the first column of {(E if pcr else F).legend}"
    source = (
        f"{fed} is that of the pass before, and at first {first}" if needs_loop(step) else f"u is {F.legend}"
    )
    tables = {
        "w": ("X weights", "Predictor", model.x_names, f"unit({E.legend}′ {fed}), where {source}"),
        "t": ("X scores", "Row", model.row_names, f"unit({E.legend} w)"),
        "c": ("Y weights", "Response", model.y_names, f"unit({F.legend}′ t)"),
        "u": ("Y scores", "Row", model.row_names, f"{F.legend} c"),
    }
    tops = {}
    for letter, (title, corner, labels, legend) in tables.items():
        if letter == "w" and model.settings.method == "islr":
            legend = f"unit(φ), where φ is the slope of {F.legend} on each column of {E.legend} by itself"
        tops[letter] = sheet.row + 3
        headings = [*numbered(shown, "Pass "), f"{letter}_{k}"]
        sheet.frame(sheet.row, 1, f"{title} {letter}", f"{letter} = {legend}", corner, labels, headings)

    def one_pass(column: int, w: Expr, final: bool) -> Vectors:
        def put(letter: str, formula: Expr) -> Block:
            stored = getattr(step, letter)
            look = styles.Style(styles.number_format(stored) if letter == "u" else styles.DECIMALS)
            if final:
                look = styles.RESULT.but(number=look.number)
                return sheet.put(tops[letter], column, formula.storing(stored), look, f"{letter}_{k}")
            return sheet.put(tops[letter], column, call("IFERROR", formula, 0), look)

        w = put("w", w)
        t = put("t", equations.x_scores(E, w))
        c = equations.y_weights(F, t)
        c = put("c", _when_defined(c, tops["c"], sheet) if pcr and final else c)
        return Vectors(w, t, c, put("u", equations.y_scores(F, c)))

    passes, feed = [], (E if pcr else F).col(0) if shown else F
    for i in range(shown):
        passes.append(one_pass(2 + i, equations.x_weights(E, feed), final=False))
        feed = getattr(passes[-1], fed)
    vectors = one_pass(2 + shown, _converged_weights(step, E, F, x, leading), final=True)
    if passes:
        gaps = [call("MIN", length(one.w - vectors.w), length(one.w + vectors.w)) for one in passes]
        legend = f"‖w − w_{k}‖, with the sign that is nearer"
        sheet.table(
            "Distance from the limit",
            [gaps],
            ["w"],
            numbered(shown, "Pass "),
            legend=legend,
            number=styles.ERROR,
        )
    return vectors


def _when_defined(c: Expr, top: int, sheet: Sheet) -> Expr:
    """A principal component may be exactly uncorrelated with Y. Then b is 0, and c is the first axis."""
    first_row = Block(sheet, top, 1, np.empty(c.shape)).row_numbers()
    return call("IFERROR", c, 1 * first_row.equals(call("MIN", first_row)))


def _converged_weights(step: Step, E: Any, F: Any, x: Standardised, leading: Triple | None) -> Any:
    method = step.model.settings.method
    if method == "islr":  # a column that deflation has used up gets slope 0
        squares = (E * E).T @ (F * 0 + 1)
        whole = (x.raw / x.scale * x.varies) ** 2
        alive = squares.exceeds((4 * NOISE) ** 2 * (whole.T @ (F * 0 + 1)))
        return equations.unit(E.T @ F * alive / (squares + (1 - alive)))
    if leading is None:  # one response, or a book of values
        return (
            equations.x_weights(E, F) if F.shape[1] == 1 else Expr("", "", (len(step.w), 1), lambda: step.w)
        )
    if method == "pls":
        return equations.x_weights(E, equations.y_scores(F, leading.right))
    t, w_sign = leading.right, leading_sign(leading.left)
    sign = call("IF", length(F.T @ t).exceeds(), leading_sign(equations.y_weights(F, t)), w_sign)
    return sign * equations.x_weights(E, t)
