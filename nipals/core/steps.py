"""A trace's components one by one. Their residuals and passes are replayed on request."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nipals.base.arrays import Array, norm, read_only
from nipals.base.result import Frozen
from nipals.base.wording import count
from nipals.core.algebra import Known
from nipals.core.extraction import deflate, presence, starting_point
from nipals.core.loop import Event, Iteration, rest_of_pass
from nipals.core.method import Method
from nipals.core.model import Model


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

    step: Step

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
        model, method, loop = self.step.model, self.step.method, self.step.iteration
        known = working_state(model, self.step.number - 1)
        S = method.driver.value(known)
        for i in chosen:
            vectors = rest_of_pass(method, known, loop.weights(S, i))
            w, t, c, u = (vectors[letter][:, 0] if letter in vectors else np.empty(0) for letter in "wtcu")
            yield Pass(w, t, c, u * model.y_scaling.unit, float(loop.changes[i]), loop.events[i])


@dataclass(frozen=True, eq=False, repr=False)
class Step(Frozen):
    """One component. `singular_value` is σ₁ of E′F, which is ‖Ew‖·b; for PCR and PCA it is σ₁ of E.

    It is NaN where there is none: with missing cells, and for an orthogonal component.
    """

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
        size = f"b = {self.b:.6g}" if self.model.method.has_y else f"σ = {self.singular_value:.6g}"
        return f"<Step {self.number}: {size}, {self.convergence}>"

    @property
    def method(self) -> Method:
        """This component's equations."""
        return self.model.method.stage(self.number, self.model.n_components)

    def __getitem__(self, letter: str) -> Any:
        """Any quantity of the method, by its letter."""
        if letter not in self.model.method.equations:
            raise KeyError(f"{self.model.method.title} has no {letter!r}")
        if letter.upper() in self.model.components.others:
            return self.model.matrix(letter)[:, self.number - 1]
        return getattr(self, letter)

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
        if leaps := self.iteration.events.count("extrapolated"):
            parts.append(f"with {count(leaps, 'leap')} along its own course")
        if self.restarted and self.settled:
            parts.append("restarted because the start missed the largest singular value")
        if not self.unique:
            parts.append("not unique (tied singular values)")
        return ", ".join(parts)


def steps_of(model: Model, loops: Sequence[Iteration]) -> tuple[Step, ...]:
    """The model's components one by one, each with the loop that found it."""
    steps, method = [], model.method
    vectors = zip(model.W.T, model.T.T, model.C.T, model.U.T, model.P.T, strict=True)
    for k, (loop, b, (w, t, c, u, p)) in enumerate(zip(loops, model.b.tolist(), vectors, strict=False)):
        score_length = float(p.dot(w))
        singular_value = score_length * b if method.follows_y else score_length
        if method.skips_blanks or not method.stage(k + 1, len(loops)).is_fed:
            singular_value = np.nan
        steps.append(Step(k + 1, w, t, c, u, b, p, singular_value, loop, model))
    return tuple(steps)


def residuals(model: Model, k: int) -> tuple[Array, Array]:
    """Eₖ and Fₖ, by the same arithmetic that the trace did. A missing cell is NaN."""
    known = state_in_data_units(model, k)
    for letter, table in (("E", model.data.x), ("F", model.data.y)):
        if table.blanks is not None:
            known[letter][table.blanks] = np.nan
    return read_only(known["E"]), read_only(known["F"])


def state_in_data_units(model: Model, k: int) -> Known:
    """`working_state` on the scale of E₀ and F₀."""
    known = dict(working_state(model, k))
    for name, scaling in (("E", model.x_scaling), ("spent", model.x_scaling), ("F", model.y_scaling)):
        if name in known:
            known[name] *= scaling.unit
    return known


def working_state(model: Model, k: int) -> Known:
    """What the component after the first `k` starts from, in working units."""
    method, parts = model.method, model.components
    E, F = model.x_scaling.filled(model.prepared.x), model.y_scaling.filled(model.data.y)
    present = presence(model.data) if method.skips_blanks else {}
    for j in range(k):
        deflate(
            method,
            {"E": E, "F": F, **present}
            | {letter: parts.rows_of(letter)[j, :, None] for letter in method.vectors},
        )
    earlier = {letter: parts.rows_of(letter)[:k] for letter in method.gathered}
    return {**starting_point(method, E, F, model.x_scaling, earlier), **present}


def score_lengths(model: Model) -> Array:
    """The length of each t before it was scaled to 1, in working units."""
    method, known, lengths = model.method, working_state(model, 0), []
    for k in range(model.n_components):
        component = {
            **known,
            **{letter: model.components.rows_of(letter)[k, :, None] for letter in method.vectors},
        }
        lengths.append(norm(method.loop["t"].parts["of"].value(component)))
        deflate(method, component)
    return np.array(lengths)
