"""The inner loop on a component's sheet: a table for each of its vectors, and a column for each pass."""

from collections.abc import Callable

import numpy as np

from nipals.core.algebra import Known, Symbol, Term, Unit, Without, named_steps
from nipals.core.quantities import QUANTITIES
from nipals.core.steps import Step
from nipals.display.document import numbered
from nipals.display.views.model import corner_of
from nipals.workbook import styles
from nipals.workbook.audit.size import Layout
from nipals.workbook.audit.stages import is_orthogonal, stage_of
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.formula import Expr, call, length, only_if
from nipals.workbook.spectral import SQUARINGS, Limit, leading_sign

Continuation = Callable[[Expr], Limit]  # from the w of the last pass shown
Vectors = dict[str, Block]
_ORTHOGONAL = (
    "An orthogonal component: in one pass it takes from X what has no covariance with y. The part of h along "
    "a is taken out twice, the second time for what rounding left of it."
)
_ON_THE_WAY = {"a": "The predictive weights", "z": "Their scores", "h": "Along their loadings"}


def needs_loop(step: Step) -> bool:
    return step.method.has_loop(len(step.model.y_names))


def passes_shown(step: Step, book: Book, layout: Layout) -> int:
    wanted = layout.passes if book.is_template else max(len(step.passes), 3)
    return min(wanted, layout.passes) if needs_loop(step) else 0


def _further(step: Step, layout: Layout) -> str:
    """How many passes a live book makes after those on show."""
    return str(layout.more_passes[step.number - 1] - 1) if layout.more_passes else f"2^{SQUARINGS}"


def introduction(step: Step, book: Book, layout: Layout) -> str:
    shown, working = passes_shown(step, book, layout), "Passes" if layout.more_passes else "Squarings"
    if is_orthogonal(step):
        return _ORTHOGONAL
    if not needs_loop(step):
        return "With one response there is nothing to iterate: one pass gives the component."
    text = "" if book.is_template else f"For the original data the loop {step.convergence}. "
    if shown:
        text += f"Read down each column, then across: the passes on show end with pass {shown}. "
    if book.live:
        more = _further(step, layout)
        text += f"The next column goes on from pass {shown} by {more} more passes (see {working}). "
    signed = step.model.method.sign_letter
    text += "The last column is the component."
    return text + f" Its sign makes the first entry of {signed} positive, so it may mirror the passes."


class PassColumns:
    """Places the tables and the passes on show. `converge` or `finish_directly` adds the component.

    As on paper, a vector of length 1 takes three steps: a product such as E′u, its length, and the quotient.
    """

    def __init__(self, sheet: Sheet, step: Step, before: Known, used: Block, layout: Layout) -> None:
        self.sheet, self.step, self.before, self.used = sheet, step, before, used
        self.method, self.shown = stage_of(step), passes_shown(step, sheet.book, layout)
        self.columns: list[Vectors] = []
        self.tops: dict[str, int] = {}  # the first row of each vector's table
        self.product_tops: dict[str, int] = {}  # and of the product that it is made from
        self.equations = dict(self.method.loop)
        self._steps_on_the_way()
        continued = sheet.book.live and needs_loop(step)
        headings = [*numbered(self.shown, "Pass "), *[f"+ {_further(step, layout)} passes"] * continued]
        self._frames(headings, layout.workings and (layout.residuals or not continued))
        fed = before[self.method.start].col(0) if self.shown else None
        for _ in range(self.shown):
            fed = self._pass(fed)[self.method.fed]

    def converge(self, limit: Limit) -> Vectors:
        """The pass at the loop's limit, then one more, which with the sign rule is the component."""
        k, appendix, letter = self.step.number, self.sheet.book.safeguards, self.method.sign_letter
        last = self._pass(w=limit.w)
        sign, legend = leading_sign(last[letter]), f"That of the first entry of {letter} at the limit"
        if letter != "w":
            sign = call("IF", length(last[letter]).exceeds(), sign, leading_sign(last["w"]))
            legend += f", or of w if {letter} is 0"
        name, sign = f"sign_{k}", only_if(self.used, sign)
        sign = appendix.table("Sign", sign, [name], ["Value"], name=name, legend=f"{legend}.", number="0")
        missed = "started again, because the passes shown miss the leading vector"
        course = call("IF", limit.missed > 0, missed, f"went on from pass {self.shown}")
        self.sheet.verdict("The loop", course, f"start_{k}")
        return self._finish(sign * last[self.method.fed])

    def finish_directly(self) -> Vectors:
        """Where the sheet has no loop to converge: for one response, or in a book of values."""
        if needs_loop(self.step):
            return self._finish(w=Expr("", "", (len(self.step.w), 1), lambda: self.step.w))
        F = self.before["F"]
        if not self.method.skips_blanks:
            return self._finish(F)
        sign = self._trial({**self.before, self.method.fed: F})  # with blanks t may run against y
        return self._finish(sign * F)

    def _trial(self, known: dict[str, Expr]) -> Block:
        """The sign of c after a pass from F, on the appendix."""
        appendix, k = self.sheet.book.safeguards, self.step.number
        for letter in "wtc":
            formula = call("IFERROR", self.equations[letter].value(known), 0)
            (rows,), title = QUANTITIES[letter].labels(self.step.model), f"{letter}_{k} before the sign rule"
            known[letter] = block = appendix.table(title, formula, rows, [letter], legend="")
        return block

    def _steps_on_the_way(self) -> None:
        """Place the named parts of the equation of w, which then refers to them."""
        steps, model = named_steps(self.equations["w"]), self.step.model

        def by_name(term: Term) -> Term:
            for one in reversed(steps):
                term = term.replacing(one, Symbol(one.name))
            return term

        for one in steps:
            formula = only_if(self.used, by_name(one.of).value(self.before))
            like, name = "t" if one.name == "z" else "w", f"{one.name}_{self.step.number}"
            frame, corner = (QUANTITIES[like].labels(model)[0], [name]), corner_of(model, like)
            block = self.sheet.table(
                _ON_THE_WAY[one.name],
                formula,
                *frame,
                name=name,
                corner=corner,
                legend=f"{one.name} = {one.of}",
            )
            self.before = {**self.before, one.name: block}
        w = self.equations["w"] = by_name(self.equations["w"])
        if steps and isinstance(w, Unit) and isinstance(w.of, Without):
            # In spectra h is nearly all along a. As on arrays, a second round takes out what rounding left.
            self.equations["w"] = Unit(Without(w.of, w.of.basis))

    def _finish(self, fed: Expr | None = None, w: Expr | None = None) -> Vectors:
        """The component's column, and how far each pass is from it."""
        vectors = self._pass(fed, w, final=True)
        if passes := [one["w"] for one in self.columns[: self.shown]]:
            gaps = [call("MIN", length(one - vectors["w"]), length(one + vectors["w"])) for one in passes]
            legend = f"‖w − w_{self.step.number}‖, with the sign that is nearer"
            headings = numbered(self.shown, "Pass ")
            self.sheet.table(
                "Distance from the limit", [gaps], ["w"], headings, legend=legend, number=styles.ERROR
            )
        return dict(vectors)

    def _frames(self, headings: list[str], products: bool) -> None:
        """Place the tables, empty."""
        model, sheet = self.step.model, self.sheet
        for letter, equation in self.method.loop.items():
            quantity, legend = QUANTITIES[letter], f"{letter} = {equation}"
            sources = f"Here {self._sources()}." if letter == "w" else ""
            columns, (rows,) = [*headings, f"{letter}_{self.step.number}"], quantity.labels(model)
            if products and isinstance(equation, Unit):
                self.product_tops[letter], columns[-1] = sheet.row + 3, f"For {columns[-1]}"
                sheet.frame(sheet.row, 1, str(equation.of), sources, corner_of(model, letter), rows, columns)
                sheet.put(sheet.row - 1, 1, "Length", styles.LABEL.but(bold=True))
                sheet.row, sources, columns[-1] = sheet.row + 1, "", columns[-1].removeprefix("For ")
            self.tops[letter], title = sheet.row + 3, f"{quantity.title} {letter}"
            sheet.frame(
                sheet.row, 1, title, f"{legend}  {sources}".strip(), corner_of(model, letter), rows, columns
            )

    def _sources(self) -> str:
        method = self.method
        masks = sorted(method.symbols & {"M", "N"})
        known = [*self.step.model.method.residuals, *masks, *map(str.upper, method.gathered)]
        blocks = [
            f"{letter} is {self.before[letter].legend if self.before[letter] else 0}" for letter in known
        ]
        if not method.is_fed:
            return " and ".join(blocks)
        start = self.before[method.start].legend
        fed = f"that of the pass before, or at first column 1 of {start}" if needs_loop(self.step) else start
        return f"{', '.join(blocks)} and {method.fed} is {fed}"

    def _pass(self, fed: Expr | None = None, w: Expr | None = None, final: bool = False) -> Vectors:
        """The next column, from what the last one hands on, or else from its own w."""
        vectors: Vectors = {}
        for letter in self.method.loop:
            known = {**self.before, self.method.fed: fed, **vectors}
            formula = w if letter == "w" and w else self._worked_out(letter, known, final)
            if final and letter == "c" and not self.method.follows_y:
                formula = self._or_first_axis(formula)
            vectors[letter] = self._put(letter, formula, final)
        self.columns.append(vectors)
        return vectors

    def _worked_out(self, letter: str, known: Known, final: bool) -> Expr:
        equation = self.equations[letter]
        if letter not in self.product_tops or not isinstance(equation, Unit):
            whole: Expr = equation.value(known)
            return whole
        top, column = self.product_tops[letter], 2 + len(self.columns)
        product, name = equation.of.value(known), f"{letter}_{self.step.number}"
        look = styles.Style(styles.number_format(product.value))
        product = self.sheet.put(top, column, product, look, f"raw_{name}" * final)
        below = top + product.shape[0]
        return product / self.sheet.put(
            below, column, length(product), look.but(bold=True), f"length_{name}" * final
        )

    def _put(self, letter: str, formula: Expr, final: bool) -> Block:
        stored, place = self.step[letter], (self.tops[letter], 2 + len(self.columns))
        number = styles.number_format(stored) if letter == "u" else styles.DECIMALS
        divides = isinstance(self.method.loop[letter], Unit)
        if not final:
            return self.sheet.put(
                *place, call("IFERROR", formula, 0) if divides else formula, styles.Style(number)
            )
        formula = only_if(self.used if divides else None, formula).storing(stored)
        return self.sheet.put(
            *place, formula, styles.RESULT.but(number=number), f"{letter}_{self.step.number}"
        )

    def _or_first_axis(self, c: Expr) -> Expr:
        """A principal component may be exactly uncorrelated with Y. Then b is 0, and c is the first axis."""
        axis = Block(self.sheet, self.tops["c"], 1, np.empty(c.shape)).row_numbers().equals(1)
        return call("IFERROR", c, 1 * axis)
