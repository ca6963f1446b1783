"""The weights w on which the inner loop settles, and how far an honest loop can end from them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from nipals.base.arrays import TINY, Array
from nipals.checks.hand.formulas import Formula, Index, Product, divide, squares
from nipals.checks.hand.rounding import jitter
from nipals.core.equations import unit

if TYPE_CHECKING:
    from nipals.checks.hand.replay import Place

FROM_U = Product("E′", "u", "length")
LOOSEST_STOP = 1e-3  # scikit-learn's default: a loop may stop at this change, however many digits it keeps
_TIED = 0.25  # how far w may lie along another singular vector before its direction counts as undecided


def one_pass(at: "Place", w: Array) -> Array:
    """The u that follows from w."""
    for letter in "tcu":
        w = at.rounded(at.track.reading.dialect.loop[letter].of(at, w))
    return w


def spectrum(at: "Place") -> tuple[Array, Array]:
    """The left singular vectors of E′F, and each singular value as a fraction of the first."""
    S = at["E"][0].T @ at["F"][0]
    S[~np.isfinite(S)] = 0.0
    vectors, values, _ = np.linalg.svd(S, full_matrices=False)
    return vectors, values / max(values[0], TINY)


@dataclass(frozen=True)
class Settled:
    """The leading left singular vector of E′F (or, as a slip, the one at `place`).

    A pass shrinks the error along the j-th singular vector by ρ = (σⱼ/σ₁)². So whatever one pass gets wrong
    along it, and the change at which the person stopped, are both left magnified by ρ ÷ (1 − ρ).
    """

    place: int = 0
    equation: str = "E′u ÷ ‖E′u‖, once the loop has settled"

    def __call__(self, at: "Place") -> Array:
        vectors, ratios = spectrum(at)
        first = vectors[:, min(self.place, len(ratios) - 1)]
        if at.track.exact:
            return first[None]
        moved = FROM_U.of(at, one_pass(at, at.rounded(first[None])))
        error = moved - moved[0]
        if self.place or len(ratios) == 1:
            return np.asarray(first + error)
        others, rho = vectors[:, 1:], ratios[1:] ** 2
        stop = max(1.5 * float(np.max(at.precision.working_unit(first))), LOOSEST_STOP)
        along = (error @ others + stop * jitter(rho.shape, f"stop {at.name}")) * rho / (1 + 1e-9 - rho)
        tied = 4 * np.sqrt((along**2).mean(axis=0)) > _TIED
        if tied.any():
            at.track.ties[at.name.k] = float(ratios[1])
            entry = at.track.sheet.entries.get(at.name)
            if entry and entry.given.all():  # any direction among the tied ones will do, but no other
                space = np.c_[first, others[:, tied]]
                if (inside := unit(space @ (space.T @ entry.values))).any():
                    at.track.undecided[at.name] = first * np.copysign(1.0, first @ inside)
                    first, along = inside, along * ~tied
        w = first + along @ others.T
        return np.asarray(divide(w, squares(w) ** 0.5) + error)

    def arithmetic(self, at: "Place", index: Index) -> str:
        u = one_pass(at, at.track.estimate(at.name))
        return FROM_U.arithmetic(at.having(u=u), index)


@dataclass(frozen=True)
class Unsettled:
    """w after a few passes from one column of F."""

    passes: int
    column: int = 0
    equation: str = FROM_U.equation

    def __call__(self, at: "Place") -> Array:
        F = at["F"]
        w = FROM_U.of(at, F[:, :, min(self.column, F.shape[2] - 1)])
        for _ in range(self.passes - 1):
            w = FROM_U.of(at, one_pass(at, at.rounded(w)))
        return w

    def arithmetic(self, at: "Place", index: Index) -> str:
        return ""


@dataclass(frozen=True)
class Unnormalised:
    """E′u at the settled u, divided by ‖E′u‖ to `power` where 1 is right."""

    direction: Formula
    power: int
    equation: str = "E′u"

    def __call__(self, at: "Place") -> Array:
        u = one_pass(at, self.direction(at))
        return Product("E′", "u", "length²" if self.power else "").of(at, u)

    def arithmetic(self, at: "Place", index: Index) -> str:
        return ""


@dataclass(frozen=True)
class Stretched:
    """Geladi and Kowalski's w: the unit vector times the length that p had before it was normalised."""

    direction: Formula
    equation: str = "the unit w × ‖E′t ÷ t′t‖"

    def __call__(self, at: "Place") -> Array:
        w, length = self._parts(at)
        return w * length

    def arithmetic(self, at: "Place", index: Index) -> str:
        w, length = self._parts(at)
        sign = at.sign(w[0])
        return f"{at.number(sign * w[0][index])} × {at.number(length[0, 0])}"

    def _parts(self, at: "Place") -> tuple[Array, Array]:
        w = at.rounded(self.direction(at))
        p = Product("E′", "t", "square").of(at, at.rounded(Product("E", "w").of(at, w)))
        return w, at.rounded(squares(at.rounded(p)) ** 0.5)
