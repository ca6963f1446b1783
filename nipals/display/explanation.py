"""A small trace as worked arithmetic, one number to a line."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from nipals.base.arguments import one_of, whole_number
from nipals.base.arrays import Array
from nipals.base.errors import InputError
from nipals.checks.arithmetic import Arithmetic
from nipals.core import loop
from nipals.core.algebra import (
    Known,
    Length,
    Named,
    Number,
    Slopes,
    Symbol,
    Term,
    Transposed,
    Unit,
    named_steps,
)
from nipals.core.method import Method
from nipals.core.methods import BY_POWER, DEVIATION, REGRESSION
from nipals.core.model import Model
from nipals.core.quantities import QUANTITIES
from nipals.core.scaling import Scaling
from nipals.core.steps import Step, state_in_data_units
from nipals.core.trace import Trace
from nipals.display.document import numbered
from nipals.display.explained_steps import RowStepLines
from nipals.display.markup import STYLES, Equation, Heading, Item, Prose, Sum

_BLANKS = (
    "From here on a missing cell counts as 0 in E and F. M and N have 1 where X and Y have a value, and 0 "
    "where they have none, so that each divisor sums over the present cells too. 0 ÷ 0 is taken as 0."
)
_TURNED = "These weights give scores that run against u. So that b is positive, their signs are turned."
MOST_CELLS = 3_000  # of the data, times the number of components

Labels = Sequence[Sequence[str]]  # along each axis


def explain(trace: Trace, style: str, decimals: int) -> str:
    markup = STYLES[one_of(style, "style", STYLES)]
    n, p, m = trace.data.shape
    if (cells := n * (p + m) * max(1, len(trace.steps))) > MOST_CELLS:
        raise InputError(
            f"worked arithmetic is for small problems: data cells times components is {cells:,}, and the "
            f"limit is {MOST_CELLS:,}. Use fewer components, or write a workbook"
        )
    return markup(list(_Lines(trace.model, whole_number(decimals, "decimals")).all(trace)))


class _Lines:
    """Writes the lines. Results are the trace's own numbers; only their display is rounded."""

    def __init__(self, model: Model, decimals: int) -> None:
        self.model, self.method, self.decimals = model, model.method, decimals
        self.plain = self.arithmetic({})

    def number(self, value: Any) -> str:
        plain = value == 0 or abs(value) < 1e-15 or 10.0 ** (1 - self.decimals) <= abs(value) < 1e9
        text = f"{value:z.{self.decimals}{'f' if plain else 'e'}}"
        return (text.rstrip("0").rstrip(".") if plain and "." in text else text).replace("-", "−")

    def arithmetic(self, known: Known) -> Arithmetic:
        return Arithmetic(lambda term: term.value(known), self.number, " × ")

    def line(self, symbol: str, labels: Sequence[str], working: str, value: float) -> Sum:
        return Sum(symbol, ", ".join(labels), working, self.number(value))

    def all(self, trace: Trace) -> Iterator[Item]:
        model, settings = self.model, self.model.settings
        yield Heading(f"{self.method.title} by NIPALS, worked through", 1)
        yield Prose(
            f"{model.data.size_in_words}; {settings.preprocessing}. Numbers are shown to "
            f"{self.decimals} decimals but carried in full, so your last digit may differ."
        )
        yield from map(Prose, model.notes)
        if settings.preprocess:
            yield Heading("Preprocessing", 2)
            for number, row_step in enumerate(settings.row_steps, 1):
                yield Prose(f"{row_step.in_words}:")
                yield from RowStepLines(model, number, self.plain).all()
        yield Heading("Centring and scaling", 2)
        yield from self.standardise("E_0", model.prepared.X, model.x_names, model.x_scaling, settings.x_power)
        if self.method.has_y:
            yield from self.standardise("F_0", model.data.Y, model.y_names, model.y_scaling, settings.y_power)
        if self.method.skips_blanks:
            yield Prose(_BLANKS)
        for step in trace.steps:
            yield from self.component(step)
        if self.method.predicts:
            yield from self.regression()

    def standardise(
        self, name: str, X: Array, names: Sequence[str], scaling: Scaling, power: float
    ) -> Iterator[Item]:
        equation = BY_POWER[power]
        yield Equation(f"{name} = {equation}")
        Z, signed = scaling.apply(X), self.plain.signed
        sd = scaling.scale ** (1 / (power or 1))
        arithmetic = self.arithmetic(
            {"x": X, "mean": scaling.mean[None], "sd": sd[None], "root_sd": scaling.scale[None]}
        )
        for j, column in enumerate(names):
            rows = np.flatnonzero(~np.isnan(X[:, j]))
            mean, values = scaling.mean[j], X[rows, j]
            yield self.line("mean", [column], f"({' + '.join(map(signed, values))}) ÷ {len(rows)}", mean)
            is_divided = power and not scaling.constant[j]
            if is_divided:
                squares = " + ".join(f"{signed(value)}²" for value in values - mean)
                yield self.line(
                    "sd", [column], f"√(({squares}) ÷ {len(rows) - self.model.settings.ddof})", sd[j]
                )
            if is_divided and power != 1:
                yield self.line("√sd", [column], f"√({self.number(sd[j])})", scaling.scale[j])
            for i in rows.tolist():
                working = arithmetic.of(equation if is_divided else DEVIATION, i, j)
                yield self.line(name, [self.model.row_names[i], column], working, Z[i, j])

    def component(self, step: Step) -> Iterator[Item]:
        k, method = step.number, step.method
        before = state_in_data_units(self.model, k - 1)
        residuals = " and ".join(f"{letter} is {letter}_{k - 1}" for letter in method.residuals)
        earlier = "".join(
            f" {letter.upper()} has the earlier {letter} as its columns." for letter in method.gathered
        )
        yield Heading(f"Component {k}", 2)
        yield Prose(f"Here {residuals}.{earlier} The inner loop {step.convergence}.")
        if len(step.passes) > 1 and not step.passes[0].event and before[method.start][:, 0].any():
            yield from self.early_passes(step, before)
        known = {**before, **{letter: np.reshape(step[letter], (-1, 1)) for letter in method.vectors}}
        if np.vdot(method.loop["w"].value(known), step.w) < 0:
            yield Prose(_TURNED)
        for letter in method.vectors:
            yield from self.equation(method, letter, f"_{k}", known, known[letter])
        yield Heading("Deflation", 3)
        for letter in method.residuals:
            yield from self.equation(method, letter, f"_{k}", known, step[letter])

    def early_passes(self, step: Step, before: Known) -> Iterator[Item]:
        method = self.method
        yield Heading(f"The first pass, from {method.fed} = the first column of {method.start}", 3)
        first = next(loop.passes(method, before))
        for letter in method.loop:
            start = {method.fed: before[method.start][:, :1]} if letter == "w" else {}
            yield from self.equation(method, letter, "", {**first, **start}, first[letter])
        yield Heading("Later passes repeat this, until w settles", 3)
        shown = ""
        for number, later in enumerate(step.passes[1:], 2):
            weights = f"({', '.join(map(self.number, later.w))})"
            if weights != shown:
                yield Sum("w", f"pass {number}", "", weights)
            shown = weights
        yield Heading(
            f"The last pass, with the sign that makes the first entry of {method.sign_letter} positive", 3
        )

    def equation(
        self, method: Method, letter: str, suffix: str, known: Known, result: Array
    ) -> Iterator[Item]:
        term = method.equations[letter]
        for step in named_steps(term):
            values = step.value(known)
            yield from self.worked(step.name, step.of, [numbered(len(values))], known, values)
        yield from self.worked(letter + suffix, term, QUANTITIES[letter].labels(self.model), known, result)

    def worked(self, name: str, term: Term, labels: Labels, known: Known, result: Array) -> Iterator[Item]:
        yield Equation(f"{name} = {term}")
        if not isinstance(term, Unit):
            yield from self.cells(name, term, labels, known, result)
            return
        vector, length = term.of.value(known), Length(term.of)
        raw = _symbol_for(term.of)
        yield from self.cells(raw, term.of, labels, known, vector)
        size = length.value(known).item()
        yield self.line(f"‖{raw}‖", [], self.arithmetic(known).of(length, 0), size)
        for label, entry, value in zip(labels[0], vector[:, 0], result[:, 0], strict=True):
            yield self.line(name, [label], f"{self.number(entry)} ÷ {self.plain.signed(size)}", value)

    def cells(self, name: str, term: Term, labels: Labels, known: Known, result: Array) -> Iterator[Item]:
        """A line for each cell, after those of any number that the working quotes."""
        arithmetic = self.arithmetic(known)
        lines = [
            self.line(
                name,
                [axis[i] for axis, i in zip(labels, index, strict=False)],
                arithmetic.of(term, *index),
                value,
            )
            for index, value in np.ndenumerate(result)
            if not np.isnan(value)
        ]
        for part in arithmetic.quoted:
            if not isinstance(part, Symbol | Number | Transposed | Named):
                values = part.value(known)
                numbers = [str(i + 1) if len(values) > 1 else "" for i in range(len(values))]
                yield from self.cells(str(part), part, [numbers], known, values)
        yield from lines

    def regression(self) -> Iterator[Item]:
        model, x, y = self.model, self.model.x_scaling, self.model.y_scaling
        yield Heading("The regression", 2)
        yield from self.rotation_by_inverse() if self.method.skips_blanks else self.rotation()
        known = dict(R=model.R, B=model.b[:, None], C=model.C, coef=model.coef)
        known |= dict(mean_X=x.mean[None], mean_Y=y.mean[None], sd_X=x.scale[None], sd_Y=y.scale[None])
        if model.n_components:
            yield Equation(f"coef = {REGRESSION['coef']}")
            yield from self.cells(
                "coef", REGRESSION["coef"], [model.x_names, model.y_names], known, model.coef
            )
        yield Equation(f"intercept = {REGRESSION['intercept']}")
        arithmetic = self.arithmetic(known)
        for j, label in enumerate(model.y_names):
            yield self.line(
                "intercept", [label], arithmetic.of(REGRESSION["intercept"], 0, j), model.intercept[j]
            )

    def rotation_by_inverse(self) -> Iterator[Item]:
        """Missing cells leave P′W without its zeros. Its inverse is given, and not worked."""
        model, ks = self.model, numbered(self.model.n_components)
        known = {"W": model.W, "P": model.P}
        yield Equation(f"R = {REGRESSION['R']}")
        if model.n_components:
            inverse = REGRESSION["R"].parts["right"]
            overlaps = inverse.parts["of"]
            yield from self.cells(str(overlaps), overlaps, [ks, ks], known, overlaps.value(known))
            for (i, j), value in np.ndenumerate(inverse.value(known)):
                yield self.line(str(inverse), [ks[i], ks[j]], "", value)
            for (i, j), value in np.ndenumerate(model.R):
                working = self.arithmetic(known).of(REGRESSION["R"], i, j)
                yield self.line(f"r_{j + 1}", [model.x_names[i]], working, value)

    def rotation(self) -> Iterator[Item]:
        """R = W(P′W)⁻¹, a column at a time, since P′W is triangular."""
        model, products = self.model, self.plain.products
        for k in range(model.n_components):
            w, overlaps = model.W[:, k], model.P[:, : k + 1].T @ model.W[:, k]
            earlier = "".join(f" − (p_{j + 1}′w_{k + 1}) r_{j + 1}" for j in range(k))
            yield Equation(f"r_{k + 1} = (w_{k + 1}{earlier}) ÷ p_{k + 1}′w_{k + 1}")
            for j, overlap in enumerate(overlaps):
                yield self.line(f"p_{j + 1}′w_{k + 1}", [], products(model.P[:, j], w), overlap)
            for label, weight, r in zip(model.x_names, w, model.R, strict=True):
                less = f" − ({products(overlaps[:k], r[:k])})" if k else ""
                working = f"({self.number(weight)}{less}) ÷ {self.plain.signed(overlaps[k])}"
                yield self.line(f"r_{k + 1}", [label], working, r[k])


def _symbol_for(term: Term) -> str:
    """A short name for a vector before it is normalised."""
    return "φ" if isinstance(term, Slopes) else str(term)
