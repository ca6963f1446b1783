"""The inner loop on a component's sheet: a table for each of its vectors, and a column for each pass."""

from collections.abc import Callable

import numpy as np

from nipals.core.algebra import Known
from nipals.core.quantities import QUANTITIES
from nipals.core.steps import Step
from nipals.display.document import numbered
from nipals.display.views.model import corner_of
from nipals.workbook import styles
from nipals.workbook.book import Block, Sheet
from nipals.workbook.formula import Expr, call, length
from nipals.workbook.spectral import SQUARINGS, Limit, leading_sign

MOST_PASSES = 8

Continuation = Callable[[Expr], Limit]  # from the w of the last pass shown
Vectors = dict[str, Block]


def needs_loop(step: Step) -> bool:
    return step.model.method.has_loop(len(step.model.y_names))


def passes_shown(step: Step) -> int:
    return min(max(len(step.passes), 3), MOST_PASSES) if needs_loop(step) else 0


def introduction(step: Step, shown: int, live: bool) -> str:
    if not needs_loop(step):
        return "With one response there is nothing to iterate: one pass gives the component."
    text = f"For the original data the loop {step.convergence}."
    if shown:
        text += f" Read down each column, then across: these are the first {shown} passes."
    if live:
        text += f" The next column goes on from pass {shown} by 2^{SQUARINGS} more passes (see Squarings)."
    signed = step.model.method.sign_letter
    text += " The last column is the component."
    return text + f" Its sign makes the first entry of {signed} positive, so it may mirror the passes."


class PassColumns:
    """Places the tables and the passes on show. `converge` or `finish_directly` adds the component."""

    def __init__(self, sheet: Sheet, step: Step, before: Known, shown: int, continued: bool) -> None:
        self.sheet, self.step, self.before, self.shown = sheet, step, before, shown
        self.method = step.model.method
        self.columns: list[Vectors] = []
        self.tops = self._frames([*numbered(shown, "Pass "), *[f"+ 2^{SQUARINGS} passes"] * continued])
        fed = before[self.method.start].col(0) if shown else None
        for _ in range(shown):
            fed = self._pass(self._weights(fed))[self.method.fed]

    def converge(self, limit: Limit) -> Vectors:
        """The pass at the loop's limit, then one more, which with the sign rule is the component."""
        k, sheet, letter = self.step.number, self.sheet, self.method.sign_letter
        last = self._pass(limit.w)
        sign, legend = leading_sign(last[letter]), f"That of the first entry of {letter} at the limit"
        if letter != "w":
            sign = call("IF", length(last[letter]).exceeds(), sign, leading_sign(last["w"]))
            legend += f", or of w if {letter} is 0"
        name = f"sign_{k}"
        sign = sheet.table("Sign", sign, [name], ["Value"], name=name, legend=f"{legend}.", number="0")
        missed = "started again, because the passes shown miss the leading vector"
        course = call("IF", limit.missed > 0, missed, f"went on from pass {self.shown}")
        sheet.verdict("The loop", course, f"start_{k}")
        return self._finish(sign * self._weights(last[self.method.fed]))

    def finish_directly(self) -> Vectors:
        """Where the sheet has no loop to converge: for one response, or in a book of values."""
        if needs_loop(self.step):
            return self._finish(Expr("", "", (len(self.step.w), 1), lambda: self.step.w))
        return self._finish(self._weights(self.before["F"]))

    def _weights(self, fed: Expr | None) -> Expr:
        w: Expr = self.method.loop["w"].value({**self.before, self.method.fed: fed})
        return w

    def _finish(self, w: Expr) -> Vectors:
        """The component's column, and how far each pass is from it."""
        vectors = self._pass(w, final=True)
        if passes := [one["w"] for one in self.columns[: self.shown]]:
            gaps = [call("MIN", length(one - vectors["w"]), length(one + vectors["w"])) for one in passes]
            legend = f"‖w − w_{self.step.number}‖, with the sign that is nearer"
            headings = numbered(self.shown, "Pass ")
            self.sheet.table(
                "Distance from the limit", [gaps], ["w"], headings, legend=legend, number=styles.ERROR
            )
        return dict(vectors)

    def _frames(self, headings: list[str]) -> dict[str, int]:
        """Place the tables, empty, and return the first row of each."""
        model, sheet, k, tops = self.step.model, self.sheet, self.step.number, {}
        for letter, equation in self.method.loop.items():
            quantity, tops[letter] = QUANTITIES[letter], sheet.row + 3
            legend = f"{letter} = {equation}" + (f", where {self._sources()}" if letter == "w" else "")
            columns, (rows,) = [*headings, f"{letter}_{k}"], quantity.labels(model)
            sheet.frame(
                sheet.row, 1, f"{quantity.title} {letter}", legend, corner_of(model, letter), rows, columns
            )
        return tops

    def _sources(self) -> str:
        method = self.method
        known = [*method.residuals, *map(str.upper, method.gathered)]
        blocks = [
            f"{letter} is {self.before[letter].legend if self.before[letter] else 0}" for letter in known
        ]
        start = self.before[method.start].legend
        fed = f"that of the pass before, or at first column 1 of {start}" if needs_loop(self.step) else start
        return f"{', '.join(blocks)} and {method.fed} is {fed}"

    def _pass(self, w: Expr, final: bool = False) -> Vectors:
        """The next column."""
        vectors = {"w": self._put("w", w, final)}
        for letter in self.method.after_weights:
            formula = self.method.loop[letter].value({**self.before, **vectors})
            if final and letter == "c" and not self.method.follows_y:
                formula = self._or_first_axis(formula)
            vectors[letter] = self._put(letter, formula, final)
        self.columns.append(vectors)
        return vectors

    def _put(self, letter: str, formula: Expr, final: bool) -> Block:
        stored, place = self.step[letter], (self.tops[letter], 2 + len(self.columns))
        number = styles.number_format(stored) if letter == "u" else styles.DECIMALS
        if not final:
            return self.sheet.put(*place, call("IFERROR", formula, 0), styles.Style(number))
        name = f"{letter}_{self.step.number}"
        return self.sheet.put(*place, formula.storing(stored), styles.RESULT.but(number=number), name)

    def _or_first_axis(self, c: Expr) -> Expr:
        """A principal component may be exactly uncorrelated with Y. Then b is 0, and c is the first axis."""
        axis = Block(self.sheet, self.tops["c"], 1, np.empty(c.shape)).row_numbers().equals(1)
        return call("IFERROR", c, 1 * axis)
