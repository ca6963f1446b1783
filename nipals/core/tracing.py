"""The audit trail: every step of the textbook route. Residuals and passes are replayed on request."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from nipals.base.arguments import whole_number
from nipals.base.arrays import Array, read_only
from nipals.base.result import Frozen, Result
from nipals.base.wording import count
from nipals.core import equations, textbook
from nipals.core.data import Data, Missing, pair
from nipals.core.inner import Event, Iteration
from nipals.core.model import Model, warn_about
from nipals.core.scaling import scalings
from nipals.core.settings import DEFAULT_COMPONENTS, Method, Scale, Settings

if TYPE_CHECKING:
    from nipals.checks.report import Report
    from nipals.checks.tools import Conversion


@dataclass(frozen=True, eq=False)
class Pass(Frozen):
    """One pass of the inner loop, before the sign rule. `event` is what happened just before it."""

    w: Array
    t: Array
    c: Array
    u: Array
    change: float
    event: Event


@dataclass(frozen=True, eq=False, repr=False)
class Passes(Sequence[Pass]):
    """The passes of one component. Counting them is free; reading them replays the deflation."""

    step: "Step"

    def __len__(self) -> int:
        return len(self.step.iteration.changes)

    def __getitem__(self, index: Any) -> Any:
        chosen = range(len(self))[index]
        return tuple(self._replay(chosen)) if isinstance(chosen, range) else next(self._replay([chosen]))

    def __iter__(self) -> Iterator[Pass]:
        return self._replay(range(len(self)))

    def __repr__(self) -> str:
        return f"<Passes: {len(self)}>"

    def _replay(self, chosen: Sequence[int]) -> Iterator[Pass]:
        model, loop = self.step.model, self.step.iteration
        E, F = _working_residuals(model, self.step.number - 1)
        S = textbook.driver(E, F, model.settings.method)
        for i in chosen:
            w, t, c, u = equations.from_weights(E, F, loop.weights(S, i))
            yield Pass(w, t, c, u * model.y_scaling.unit, float(loop.changes[i]), loop.events[i])


@dataclass(frozen=True, eq=False, repr=False)
class Step(Frozen):
    """One component. `singular_value` is σ₁ of E′F, which is ‖Ew‖·b; for PCR it is σ₁ of E."""

    number: int
    w: Array
    t: Array
    c: Array
    u: Array
    b: float
    p: Array
    singular_value: float
    iteration: Iteration
    model: Model

    def __repr__(self) -> str:
        return f"<Step {self.number}: b = {self.b:.6g}, {self.convergence}>"

    @property
    def E(self) -> Array:
        """The residual of X after this component."""
        return residuals(self.model, self.number)[0]

    @property
    def F(self) -> Array:
        """The residual of Y after this component."""
        return residuals(self.model, self.number)[1]

    @property
    def passes(self) -> Passes:
        return Passes(self)

    @property
    def changes(self) -> Array:
        """How far each pass moved the unit vector that the loop iterates."""
        return read_only(self.iteration.changes.view())

    @property
    def settled(self) -> bool:
        """Whether the loop ended because nothing moved, and not at its limit of passes."""
        return self.iteration.settled

    @property
    def squared(self) -> bool:
        """Whether the loop was too slow, and went on by squaring its matrix."""
        return "squared" in self.iteration.events

    @property
    def restarted(self) -> bool:
        """Whether the usual start missed the leading singular vector."""
        return "restarted" in self.iteration.events

    @property
    def unique(self) -> bool:
        return not self.iteration.tied

    @property
    def convergence(self) -> str:
        """How the inner loop ended, in words."""
        passes = len(self.passes)
        ending = "settled in" if self.settled else "stopped at the limit, still moving after"
        parts = [f"{ending} {passes} pass{'' if passes == 1 else 'es'}"]
        if self.squared:
            parts.append(f"with {count(self.iteration.squarings, 'squaring')} after pass 100")
        if self.restarted and self.settled:
            parts.append("restarted because the start missed the largest singular value")
        if not self.unique:
            parts.append("not unique (tied singular values)")
        return ", ".join(parts)


@dataclass(frozen=True, eq=False, repr=False)
class Trace(Result):
    """Every step of NIPALS. `trace["w_1"]` and `trace["E_0"]` give a quantity by its name."""

    steps: tuple[Step, ...]
    model: Model

    def __repr__(self) -> str:
        return repr(self.model).replace("Model", "Trace", 1)

    def __getitem__(self, name: str) -> Any:
        if name in ("coef", "intercept", "fitted"):
            return getattr(self.model, name)
        if match := re.fullmatch(r"([wtcubpEF])_(\d+)", str(name)):
            letter, k = match[1], int(match[2])
            if letter in "EF" and k <= len(self.steps):
                return residuals(self.model, k)["EF".index(letter)]
            if 1 <= k <= len(self.steps):
                return getattr(self.steps[k - 1], letter)
        raise KeyError(
            f"{name!r} is not in this trace of {count(len(self.steps), 'component')}; names are like "
            "E_0, F_0, w_1, t_1, c_1, u_1, b_1, p_1, E_1, F_1, coef, intercept and fitted"
        )

    def __iter__(self) -> Iterator[str]:
        """The names of the quantities, in the order in which they are computed."""
        yield from ("E_0", "F_0")
        yield from (f"{letter}_{step.number}" for step in self.steps for letter in "wtcubpEF")
        yield from ("coef", "intercept", "fitted")

    @property
    def data(self) -> Data:
        return self.model.data

    def verify(self) -> "Report":
        """Check every step against the data, LAPACK's eigenvectors and SVD, and the identities of PLS."""
        return self._report

    def in_convention(self, name: str) -> "Conversion":
        """The components as another tool prints them: "sklearn", "r-pls", "mixomics" or "geladi"."""
        from nipals.checks.tools import convert

        return convert(self.model, name)

    def explain(self, style: str = "text", decimals: int = 4) -> str:
        """The worked arithmetic of a small problem, line by line, as "text", "markdown" or "latex"."""
        from nipals.display.explanation import explain

        return explain(self, style, decimals)

    @cached_property
    def _report(self) -> "Report":
        from nipals.checks.crosschecks import verify

        return verify(self)


def trace(
    X: Any,
    Y: Any,
    n_components: int | None = None,
    *,
    method: Method = "pls",
    scale: Scale = True,
    ddof: int = 1,
    missing: Missing = "refuse",
) -> Trace:
    """Run NIPALS on X (n×p) and Y (n×m, or n) and record every step. None means up to 10 components."""
    wanted = DEFAULT_COMPONENTS if n_components is None else whole_number(n_components, "n_components")
    result = trace_data(pair(X, Y, missing), Settings(method, scale, ddof), wanted)
    warn_about(result.model, count_was_given=n_components is not None)
    return result


def trace_data(data: Data, settings: Settings, wanted: int) -> Trace:
    """`trace` for data that are already paired, and without warnings."""
    x, y = scalings(data, settings)
    parts, loops = textbook.extract(x.working(data.X), y.working(data.Y), x, y, settings.method, wanted)
    model = Model(data, settings, x, y, parts, wanted)
    return Trace(steps_of(model, loops), model)


def steps_of(model: Model, loops: Sequence[Iteration]) -> tuple[Step, ...]:
    """The model's components one by one, each with the loop that found it."""
    steps = []
    for k, loop in enumerate(loops):
        w, t, c, u, p = (matrix[:, k] for matrix in (model.W, model.T, model.C, model.U, model.P))
        b, length = float(model.b[k]), float(p @ w)
        singular_value = length if model.settings.method == "pcr" else length * b
        steps.append(Step(k + 1, w, t, c, u, b, p, singular_value, loop, model))
    return tuple(steps)


def residuals(model: Model, k: int) -> tuple[Array, Array]:
    """Eₖ and Fₖ, by the same arithmetic that the trace did."""
    E, F = _working_residuals(model, k)
    E *= model.x_scaling.unit
    F *= model.y_scaling.unit
    return read_only(E), read_only(F)


def _working_residuals(model: Model, k: int) -> tuple[Array, Array]:
    E, F = model.x_scaling.working(model.data.X), model.y_scaling.working(model.data.Y)
    parts = model.components
    for j in range(k):
        textbook.deflate(E, F, model.T[:, j], parts.P[j], parts.b[j], parts.C[j])
    return E, F
