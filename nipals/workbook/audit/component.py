"""One sheet for each component: the inner passes, the converged step and the deflation."""

from collections.abc import Callable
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
from nipals.workbook.formula import Expr, call, length
from nipals.workbook.spectral import SQUARINGS, Limit, leading_sign
from nipals.workbook.standardised import Sides, Standardised

MOST_PASSES = 8

Continuation = Callable[[Expr], Limit]  # from the w of the last pass shown


@dataclass(frozen=True)
class Component:
    """The blocks of one component. E and F are the residuals before it. `alone` is that it has no tie."""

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
    alone: Expr | None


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
    continuation: Continuation | None,
    passes: bool,
    residuals: bool,
) -> Component:
    """Fill `sheet`. In a live book with a loop, `continuation` takes the passes on to their limit."""
    model, k = step.model, step.number
    rows, xs, ys = model.row_names, model.x_names, model.y_names
    pcr = model.settings.method == "pcr"
    shown = passes_shown(step) if passes else 0
    sheet.heading("The inner loop" if needs_loop(step) else "The component")
    sheet.paragraph(_introduction(step, shown, sheet.book.live), styles.LEGEND, gap=1)
    loop = _Passes(sheet, step, E, F, shown, continuation is not None)
    limit = continuation(loop.columns[-1].w) if continuation else None
    vectors = loop.converge(limit) if limit else loop.finish(_direct_weights(step, E, F, sides[0]))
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
    return Component(
        step, sheet, E, F, vectors, b, p, sigma, noise, next_E, next_F, limit.alone if limit else None
    )


def rounding_level(E: Expr, F: Expr, sides: Sides, pcr: bool) -> Any:
    """The stop level, by the same rules as the trace."""
    x, y = sides
    if pcr:
        level = pcr_noise_level(x.size, call("MIN", length(x.values), x.size), sum(E.shape))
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
        text += f" The next column goes on from pass {shown} by 2^{SQUARINGS} more passes (see Squarings)."
    text += " The last column is the component."
    return text + " Its sign makes the first entry of c positive, so it may mirror the passes."


class _Passes:
    """Four tables, w, t, c and u, with a column for each pass and a last one for the component."""

    def __init__(self, sheet: Sheet, step: Step, E: Any, F: Any, shown: int, continued: bool) -> None:
        self.sheet, self.step, self.E, self.F, self.shown = sheet, step, E, F, shown
        self.pcr = step.model.settings.method == "pcr"
        self.fed = "t" if self.pcr else "u"  # what one pass hands to the next
        self.columns: list[Vectors] = []
        self.tops = self._frames(
            [*numbered(shown, "Pass "), *([f"+ 2^{SQUARINGS} passes"] if continued else [])]
        )
        feed = (E if self.pcr else F).col(0) if shown else F
        for _ in range(shown):
            feed = getattr(self._pass(equations.x_weights(E, feed)), self.fed)

    def converge(self, limit: Limit) -> Vectors:
        """The pass at the loop's limit, then one more, which with the sign rule is the component."""
        k, sheet = self.step.number, self.sheet
        last = self._pass(limit.w)
        sign = call("IF", length(last.c).exceeds(), leading_sign(last.c), leading_sign(last.w))
        legend = "That of the first entry of c at the limit, or of w if c is 0."
        sign = sheet.table(
            "Sign", sign, [f"sign_{k}"], ["Value"], name=f"sign_{k}", legend=legend, number="0"
        )
        missed = "started again, because the passes shown miss the leading vector"
        sheet.verdict(
            "The loop", call("IF", limit.missed > 0, missed, f"went on from pass {self.shown}"), f"start_{k}"
        )
        return self.finish(sign * equations.x_weights(self.E, getattr(last, self.fed)))

    def finish(self, w: Expr) -> Vectors:
        """The component's column, and how far each pass is from it."""
        vectors = self._pass(w, final=True)
        if passes := self.columns[: self.shown]:
            gaps = [call("MIN", length(one.w - vectors.w), length(one.w + vectors.w)) for one in passes]
            legend = f"‖w − w_{self.step.number}‖, with the sign that is nearer"
            headings = numbered(self.shown, "Pass ")
            self.sheet.table(
                "Distance from the limit", [gaps], ["w"], headings, legend=legend, number=styles.ERROR
            )
        return vectors

    def _frames(self, headings: list[str]) -> dict[str, int]:
        """Place the four tables, empty, and return the first row of each."""
        model, sheet, E, F = self.step.model, self.sheet, self.E.legend, self.F.legend
        source = (
            f"{self.fed} is that of the pass before, and at first the first column of {E if self.pcr else F}"
        )
        weights = f"unit({E}′ {self.fed}), where {source if needs_loop(self.step) else f'u is {F}'}"
        if model.settings.method == "islr":
            weights = f"unit(φ), where φ is the slope of {F} on each column of {E} by itself"
        tops = {}
        for letter, title, corner, labels, legend in (
            ("w", "X weights", "Predictor", model.x_names, weights),
            ("t", "X scores", "Row", model.row_names, f"unit({E} w)"),
            ("c", "Y weights", "Response", model.y_names, f"unit({F}′ t)"),
            ("u", "Y scores", "Row", model.row_names, f"{F} c"),
        ):
            tops[letter], columns = sheet.row + 3, [*headings, f"{letter}_{self.step.number}"]
            sheet.frame(sheet.row, 1, f"{title} {letter}", f"{letter} = {legend}", corner, labels, columns)
        return tops

    def _pass(self, w: Expr, final: bool = False) -> Vectors:
        """The next column."""
        w = self._put("w", w, final)
        t = self._put("t", equations.x_scores(self.E, w), final)
        c = equations.y_weights(self.F, t)
        c = self._put("c", _when_defined(c, self.tops["c"], self.sheet) if self.pcr and final else c, final)
        self.columns.append(Vectors(w, t, c, self._put("u", equations.y_scores(self.F, c), final)))
        return self.columns[-1]

    def _put(self, letter: str, formula: Expr, final: bool) -> Block:
        stored, place = getattr(self.step, letter), (self.tops[letter], 2 + len(self.columns))
        number = styles.number_format(stored) if letter == "u" else styles.DECIMALS
        if not final:
            return self.sheet.put(*place, call("IFERROR", formula, 0), styles.Style(number))
        name = f"{letter}_{self.step.number}"
        return self.sheet.put(*place, formula.storing(stored), styles.RESULT.but(number=number), name)


def _when_defined(c: Expr, top: int, sheet: Sheet) -> Expr:
    """A principal component may be exactly uncorrelated with Y. Then b is 0, and c is the first axis."""
    axis = Block(sheet, top, 1, np.empty(c.shape)).row_numbers().equals(1)
    return call("IFERROR", c, 1 * axis)


def _direct_weights(step: Step, E: Any, F: Any, x: Standardised) -> Any:
    """w where the sheet has no loop to converge: for one response, or in a book of values."""
    if step.model.settings.method == "islr":  # a column that deflation has used up gets slope 0
        squares = (E * E).T @ (F * 0 + 1)
        alive = squares.exceeds((4 * NOISE * x.sizes.T) ** 2)
        return equations.unit(E.T @ F * alive / call("IF", alive, squares, 1))
    return Expr("", "", (len(step.w), 1), lambda: step.w) if needs_loop(step) else equations.x_weights(E, F)
