"""A small trace as worked arithmetic, one number to a line."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from nipals.base.arguments import one_of, whole_number
from nipals.base.arrays import Array, norm
from nipals.base.errors import InputError
from nipals.core.model import Model
from nipals.core.scaling import Scaling
from nipals.core.tracing import Pass, Step, Trace
from nipals.display.markup import STYLES, Equation, Heading, Item, Prose, Sum

MOST_CELLS = 3_000  # of the data, times the number of components


def explain(trace: Trace, style: str, decimals: int) -> str:
    one_of(style, "style", STYLES)
    n, p, m = trace.data.shape
    if (cells := n * (p + m) * max(1, len(trace.steps))) > MOST_CELLS:
        raise InputError(
            f"worked arithmetic is for small problems: data cells times components is {cells:,}, and the "
            f"limit is {MOST_CELLS:,}. Use fewer components, or write a workbook"
        )
    return STYLES[style](list(_Working(trace.model, whole_number(decimals, "decimals")).all(trace)))


class _Working:
    """Writes the lines. Results are the trace's own numbers; only their display is rounded."""

    def __init__(self, model: Model, decimals: int) -> None:
        self.model, self.decimals = model, decimals
        self.rows, self.xs, self.ys = model.row_names, model.x_names, model.y_names

    def number(self, value: Any) -> str:
        plain = value == 0 or abs(value) < 1e-15 or 10.0 ** (1 - self.decimals) <= abs(value) < 1e9
        text = f"{value:z.{self.decimals}{'f' if plain else 'e'}}"
        return (text.rstrip("0").rstrip(".") if plain and "." in text else text).replace("-", "−")

    def term(self, value: Any) -> str:
        text = self.number(value)
        return f"({text})" if text.startswith("−") or "e" in text else text

    def products(self, *factors: Iterable[float]) -> str:
        return " + ".join(" × ".join(map(self.term, terms)) for terms in zip(*factors, strict=True))

    def line(self, symbol: str, labels: Sequence[str], working: str, value: float) -> Sum:
        return Sum(symbol, ", ".join(labels), working, self.number(value))

    def all(self, trace: Trace) -> Iterator[Item]:
        model = self.model
        yield Heading(f"{model.settings.method_title} by NIPALS, worked through", 1)
        yield Prose(
            f"{model.data.size_in_words}; {model.settings.preprocessing}. Numbers are shown to "
            f"{self.decimals} decimals but carried in full, so your last digit may differ."
        )
        yield from map(Prose, model.notes)
        yield Heading("Centring and scaling", 2)
        yield from self.standardise("E_0", model.data.X, self.xs, model.x_scaling, model.settings.scale_x)
        yield from self.standardise("F_0", model.data.Y, self.ys, model.y_scaling, model.settings.scale_y)
        for step in trace.steps:
            yield from self.component(step, trace[f"E_{step.number - 1}"], trace[f"F_{step.number - 1}"])
        yield from self.regression()

    def standardise(
        self, name: str, X: Array, names: Sequence[str], scaling: Scaling, scaled: bool
    ) -> Iterator[Item]:
        yield Equation(f"{name} = (x − mean)" + " ÷ sd" * scaled)
        Z, divisor = scaling.apply(X), len(X) - self.model.settings.ddof
        for j, column in enumerate(names):
            mean, sd = scaling.mean[j], scaling.scale[j]
            yield self.line("mean", [column], f"({' + '.join(map(self.term, X[:, j]))}) ÷ {len(X)}", mean)
            divide = f" ÷ {self.term(sd)}" if scaled and not scaling.constant[j] else ""
            if divide:
                squares = " + ".join(f"{self.term(value)}²" for value in X[:, j] - mean)
                yield self.line("sd", [column], f"√(({squares}) ÷ {divisor})", sd)
            for i, row in enumerate(self.rows):
                yield self.line(
                    name, [row, column], f"({self.number(X[i, j])} − {self.term(mean)}){divide}", Z[i, j]
                )

    def times(self, symbol: str, labels: Sequence[str], A: Array, v: Array, result: Array) -> Iterator[Item]:
        for label, row, value in zip(labels, A, result, strict=True):
            yield self.line(symbol, [label], self.products(row, v), value)

    def normalised(
        self, symbol: str, raw: str, labels: Sequence[str], values: Array, result: Array
    ) -> Iterator[Item]:
        size = norm(values)
        yield self.line(f"‖{raw}‖", [], f"√({' + '.join(f'{self.term(value)}²' for value in values)})", size)
        for label, value, entry in zip(labels, values, result, strict=True):
            yield self.line(symbol, [label], f"{self.number(value)} ÷ {self.term(size)}", entry)

    def unit(
        self, symbol: str, raw: str, labels: Sequence[str], A: Array, v: Array, result: Array
    ) -> Iterator[Item]:
        yield Equation(f"{symbol} = {raw} ÷ ‖{raw}‖")
        yield from self.times(raw, labels, A, v, A @ v)
        yield from self.normalised(symbol, raw, labels, A @ v, result)

    def one_pass(self, E: Array, F: Array, feed: Array, one: Pass | Step, suffix: str) -> Iterator[Item]:
        method = self.model.settings.method
        if method == "islr":
            yield Equation(f"φ = e′F ÷ e′e,  w{suffix} = φ ÷ ‖φ‖")
            slopes = np.divide(E.T @ F[:, 0], (E * E).sum(axis=0), out=np.zeros(len(one.w)), where=one.w != 0)
            for label, e, slope in zip(self.xs, E.T, slopes, strict=True):
                yield self.line(
                    "φ", [label], f"({self.products(e, F[:, 0])}) ÷ ({self.products(e, e)})", slope
                )
            yield from self.normalised(f"w{suffix}", "φ", self.xs, slopes, one.w)
        else:
            yield from self.unit(f"w{suffix}", "E′t" if method == "pcr" else "E′u", self.xs, E.T, feed, one.w)
        yield from self.unit(f"t{suffix}", "Ew", self.rows, E, one.w, one.t)
        yield from self.unit(f"c{suffix}", "F′t", self.ys, F.T, one.t, one.c)
        yield Equation(f"u{suffix} = Fc")
        yield from self.times(f"u{suffix}", self.rows, F, one.c, one.u)

    def component(self, step: Step, E: Array, F: Array) -> Iterator[Item]:
        k, pcr = step.number, self.model.settings.method == "pcr"
        yield Heading(f"Component {k}", 2)
        yield Prose(f"Here E is E_{k - 1} and F is F_{k - 1}. The inner loop {step.convergence}.")
        if len(step.passes) > 1 and not step.passes[0].event:
            passes = list(step.passes)
            yield Heading(
                f"The first pass, from {'t = the first column of E' if pcr else 'u = the first column of F'}",
                3,
            )
            yield from self.one_pass(E, F, (E if pcr else F)[:, 0], passes[0], "")
            yield Heading("Later passes repeat this, until w settles", 3)
            shown = ""
            for number, one in enumerate(passes[1:], 2):
                if shown != (shown := f"({', '.join(map(self.number, one.w))})"):
                    yield Sum("w", f"pass {number}", "", shown)
            yield Heading("The last pass, with the sign that makes the first entry of c positive", 3)
        yield from self.one_pass(E, F, step.t if pcr else step.u, step, f"_{k}")
        yield Equation(f"b_{k} = t′u")
        yield self.line(f"b_{k}", [], self.products(step.t, step.u), step.b)
        yield Equation(f"p_{k} = E′t")
        yield from self.times(f"p_{k}", self.xs, E.T, step.t, step.p)
        yield Heading("Deflation", 3)
        yield from self.deflation(f"E_{k}", "E − tp′", self.xs, E, step.E, [], step.t, step.p)
        yield from self.deflation(f"F_{k}", "F − btc′", self.ys, F, step.F, [step.b], step.t, step.c)

    def deflation(
        self,
        name: str,
        rule: str,
        names: Sequence[str],
        before: Array,
        after: Array,
        b: list[float],
        t: Array,
        v: Array,
    ) -> Iterator[Item]:
        yield Equation(f"{name} = {rule}")
        for (i, j), value in np.ndenumerate(after):
            taken = " × ".join(map(self.term, [*b, t[i], v[j]]))
            yield self.line(name, [self.rows[i], names[j]], f"{self.number(before[i, j])} − {taken}", value)

    def regression(self) -> Iterator[Item]:
        model = self.model
        x, y = model.x_scaling, model.y_scaling
        yield Heading("The regression", 2)
        for k in range(model.n_components):
            w, overlaps = model.W[:, k], model.P[:, : k + 1].T @ model.W[:, k]
            earlier = "".join(f" − (p_{j + 1}′w_{k + 1}) r_{j + 1}" for j in range(k))
            yield Equation(f"r_{k + 1} = (w_{k + 1}{earlier}) ÷ p_{k + 1}′w_{k + 1}")
            for j, overlap in enumerate(overlaps):
                yield self.line(f"p_{j + 1}′w_{k + 1}", [], self.products(model.P[:, j], w), overlap)
            for label, weight, r in zip(self.xs, w, model.R, strict=True):
                less = "".join(
                    f" − {self.products([a], [b])}" for a, b in zip(overlaps[:k], r[:k], strict=True)
                )
                yield self.line(
                    f"r_{k + 1}", [label], f"({self.number(weight)}{less}) ÷ {self.term(overlaps[k])}", r[k]
                )
        yield Equation(
            "coef = (Σ r × b × c) × sd(y) ÷ sd(x)" if model.settings.scale_x else "coef = Σ r × b × c"
        )
        for (i, j), value in np.ndenumerate(model.coef):
            units = f" × {self.term(y.scale[j])} ÷ {self.term(x.scale[i])}" * model.settings.scale_x
            yield self.line(
                "coef",
                [self.xs[i], self.ys[j]],
                f"({self.products(model.R[i], model.b, model.C[j]) or 0}){units}",
                value,
            )
        yield Equation("intercept = mean(y) − Σ mean(x) × coef")
        for label, mean, coef, value in zip(self.ys, y.mean, model.coef.T, model.intercept, strict=True):
            yield self.line(
                "intercept", [label], f"{self.number(mean)} − ({self.products(x.mean, coef)})", value
            )
