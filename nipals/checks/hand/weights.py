"""The weights w on which the inner loop settles, and how far an honest loop can end from them."""

from dataclasses import dataclass

import numpy as np

from nipals.base.arrays import TINY, Array
from nipals.checks.hand import signs
from nipals.checks.hand.formulas import Formula, Index, Working, divide
from nipals.checks.hand.place import Place
from nipals.checks.hand.precision import finite
from nipals.checks.hand.rounding import jitter
from nipals.core.algebra import Term, normalised

LOOSEST_STOP = 1e-3  # scikit-learn's default: a loop may stop at this change, however many digits it keeps
_TIED = 0.25  # how far w may lie along another singular vector before its direction counts as undecided


def rest_of_pass(at: Place, w: Array) -> Working:
    """The vectors that follow from w, up to the one that the next pass starts from."""
    vectors = {"w": w}
    for letter, equation in list(at.method.loop.items())[1:]:
        vectors[letter] = at.rounded(Working(at, **vectors).vector(equation))
        if letter == at.method.fed:
            break
    return Working(at, **vectors)


def next_weights(at: Place, w: Array, term: Term | None = None) -> Array:
    return rest_of_pass(at, at.rounded(w)).vector(term or at.method.loop["w"])


def spectrum(at: Place) -> tuple[Array, Array]:
    """The left singular vectors of E′F, and each singular value as a fraction of the first."""
    S = finite(at.method.driver.value(at.exactly()))
    vectors, values, _ = np.linalg.svd(S, full_matrices=False)
    return vectors, values / max(values[0], TINY)


@dataclass(frozen=True)
class Settled:
    """The leading left singular vector of E′F (or, as a slip, the one at `place`).

    A pass shrinks the error along the j-th singular vector by ρ = (σⱼ/σ₁)². So whatever one pass gets wrong
    along it, and the change at which the person stopped, are both left magnified by ρ ÷ (1 − ρ).
    """

    equation: str = ""
    place: int = 0
    term: Term | None = None  # the equation of w as the person rounds it, if not the method's own

    def __call__(self, at: Place) -> Array:
        vectors, ratios = spectrum(at)
        first = vectors[:, min(self.place, len(ratios) - 1)]
        if at.track.exact:
            return first[None]
        moved = next_weights(at, first[None], self.term)
        error = moved - moved[0]
        if self.place or len(ratios) == 1:
            return np.asarray(first + error)
        others, rho = vectors[:, 1:], ratios[1:] ** 2
        stop = max(1.5 * float(np.max(at.precision.working_unit(first))), LOOSEST_STOP)
        along = (error @ others + stop * jitter(rho.shape, f"stop {at.name}")) * rho / (1 + 1e-9 - rho)
        tied = 4 * np.sqrt((along**2).mean(axis=0)) > _TIED
        if tied.any():
            at.track.ties[at.name.k] = float(ratios[1])
            inside = _written_within(at, np.c_[first, others[:, tied]])
            if inside.any():  # any direction among the tied ones will do, but no other
                at.track.undecided[at.name] = first * np.copysign(1.0, first @ inside)
                first, along = inside, along * ~tied
        w = first + along @ others.T
        return np.asarray(divide(w, np.linalg.norm(w, axis=1, keepdims=True)) + error)

    def arithmetic(self, at: Place, index: Index) -> str:
        return rest_of_pass(at, at.track.estimate(at.name)).arithmetic(at.method.loop["w"], index)


@dataclass(frozen=True)
class LastWritten:
    """The w of the last pass that is written, if that is as good as settled.

    After a slip any last pass will do, as the passes may have been enough for the right numbers.
    """

    turn: int
    after_slip: bool
    equation: str = "the w of your last pass"

    def __call__(self, at: Place) -> Array:
        own, settled = at.value(at.name._replace(turn=self.turn)), spectrum(at)[0][:, 0]
        distance = min(abs(own[0] - settled).max(), abs(own[0] + settled).max())
        return own if self.after_slip or distance <= LOOSEST_STOP else Settled()(at)

    def arithmetic(self, at: Place, index: Index) -> str:
        return ""


def _written_within(at: Place, space: Array) -> Array:
    """The unit vector of `space` that is nearest to the written w, or zeros if w is not all there."""
    entry = at.track.sheet.entries.get(at.name)
    if entry is None or not entry.given.all():
        return np.zeros(len(space))
    return np.asarray(normalised(space @ (space.T @ entry.values)))


@dataclass(frozen=True)
class Unsettled:
    """w after a few passes from one column of F."""

    passes: int
    column: int = 0
    equation: str = ""

    def __call__(self, at: Place) -> Array:
        table = at[at.method.start]
        start = {at.method.fed: table[:, :, min(self.column, table.shape[2] - 1)]}
        w = Working(at, **start).vector(at.method.loop["w"])
        for _ in range(self.passes - 1):
            w = next_weights(at, w)
        return w

    def arithmetic(self, at: Place, index: Index) -> str:
        return ""


@dataclass(frozen=True)
class LastPass:
    """Another equation for w, on the vectors of the settled loop."""

    direction: Formula
    term: Term
    equation: str = ""

    def __call__(self, at: Place) -> Array:
        return rest_of_pass(at, self.direction(at)).vector(self.term)

    def arithmetic(self, at: Place, index: Index) -> str:
        return ""


@dataclass(frozen=True)
class Stretched:
    """The unit w times a `stretch`, such as the length that p had before Geladi and Kowalski normalise it."""

    direction: Formula
    stretch: Term

    @property
    def equation(self) -> str:
        return f"the unit w × {self.stretch}"

    def __call__(self, at: Place) -> Array:
        w, stretch = self._parts(at)
        return w * stretch

    def arithmetic(self, at: Place, index: Index) -> str:
        w, stretch = self._parts(at)
        sign = signs.of_component(at, w[0])
        return f"{at.precision.text(sign * w[0][index])} × {at.precision.text(stretch[0, 0])}"

    def _parts(self, at: Place) -> tuple[Array, Array]:
        w = at.rounded(self.direction(at))
        t = at.rounded(Working(at, w=w).vector(at.method.loop["t"]))
        return w, Working(at, w=w, t=t).vector(self.stretch)
