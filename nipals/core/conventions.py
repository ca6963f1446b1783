"""The conventions: the lengths that books and programs give to the same components.

Each has the equations that it writes otherwise, and the factors that take our vectors to its own.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from nipals.base.arrays import Array
from nipals.base.errors import InputError
from nipals.core.algebra import Number, Symbol, Term, length, unit
from nipals.core.method import Equations, Method
from nipals.core.methods import ISLR, PLS
from nipals.core.quantities import E, F, b, c, f, t, u, w

ONE = Number(1)
s, g, d = map(Symbol, "sgd")
SIZES = {"s": "‖Ew‖", "g": "‖p‖", "d": "Σ w²·e′e over the columns e of E"}


class Variant(NamedTuple):
    """Another right equation for a vector, which changes its length and nothing that is taken out."""

    letter: str
    equation: Term
    words: str
    in_passes_only: bool = False


@dataclass(frozen=True, eq=False)
class Convention:
    """`factors` multiply our vectors, and are 1 where not given. r takes that of t, and q the inverse of u's.

    `also` has equations that differ from the usual one only by rounding.
    """

    name: str
    title: str
    factors: Mapping[str, Term] = field(default_factory=dict)
    equations: Equations = field(default_factory=dict)
    also: Equations = field(default_factory=dict)
    variants: tuple[Variant, ...] = ()
    stretch: Term | None = None  # what multiplies the unit w, once the loop has settled
    recipe_of: Method | None = None  # a book's recipe for one response, in which w is never normalised

    def factor(self, letter: str) -> Term:
        if letter == "q":
            return ONE / self.factor("u")
        return self.factors.get("t" if letter == "r" else letter, ONE)

    def applied_to(self, method: Method) -> Method:
        """`method` as this convention writes it. The equations in which it differs from PLS stay its own."""
        shared = [
            letter for letter, equation in method.equations.items() if equation is PLS.equations.get(letter)
        ]
        return method.but(**{letter: self.equations[letter] for letter in shared if letter in self.equations})

    def require(self, method: Method, responses: int) -> None:
        if self.recipe_of and (self.recipe_of.name != method.name or responses != 1):
            raise InputError(
                f"convention {self.name!r} is a recipe for one response, by method {self.recipe_of.name!r}"
            )


def sizes(W: Array, P: Array, b: Array, squares: Array, unit: float = 1.0) -> dict[str, Array]:
    """What the factors are made of, for each column of W and P.

    `squares` has the sum of squares of each column of E₀. It and P are in working units of `unit`.
    """
    taken_before = np.cumsum(P**2, axis=1) - P**2
    with np.errstate(over="ignore"):
        d = (W**2 * (squares[:, None] - taken_before)).sum(axis=0) * unit * unit
    return {"s": (P * W).sum(axis=0) * unit, "g": np.linalg.norm(P, axis=0) * unit, "b": b, "d": d}


_T_KEEPS_ITS_LENGTH = {"t": E @ w, "b": t.T @ u / (t.T @ t), "p": E.T @ t / (t.T @ t)}
_OVER_U = {"w": unit(E.T @ u / (u.T @ u))}
_OVER_W = {"t": E @ w / (w.T @ w)}
_C_KEEPS_ITS_LENGTH = {"c": F.T @ t, "F": F - t @ c.T}
_T_NORMALISED_LAST = Variant("t", E @ w, "t normalised once, after the loop", in_passes_only=True)
_U_FROM_UNIT_Q = Variant("u", F @ unit(c), "u from a unit q")
_U_OVER_C = Variant("u", F @ c / (c.T @ c), "u divided by c′c")


def _scaled_by(weights: Term) -> dict[str, Term]:
    """The factors where w is multiplied by `weights`, t is Ew, and c keeps its unit length."""
    return {"w": weights, "t": weights * s, "p": ONE / (weights * s), "b": ONE / (weights * s)}


ABDI = Convention("abdi", "Abdi (w, t and c of unit length)", variants=(_T_NORMALISED_LAST,))
WOLD = Convention(
    "wold",
    "Wold (w of unit length, t = Ew, inner slope 1)",
    factors={"t": s, "p": ONE / s, "c": b / s, "u": s / b, "b": ONE / b},
    equations=_T_KEEPS_ITS_LENGTH
    | {"c": F.T @ t / (t.T @ t), "u": F @ c / (c.T @ c), "b": ONE, "F": F - t @ c.T},
    also=_OVER_W | _OVER_U | {"b": _T_KEEPS_ITS_LENGTH["b"], "u": f},  # texts on one response take u to be y
    variants=(_U_FROM_UNIT_Q,),
)
MIXOMICS = Convention(
    "mixomics",
    "mixOmics (w and c of unit length, t = Ew)",
    factors={"t": s, "p": ONE / s, "b": ONE / s},
    equations=_T_KEEPS_ITS_LENGTH,
    also=_OVER_W,
)
GELADI = Convention(
    "geladi",
    "Geladi and Kowalski (p and c of unit length)",
    factors={"w": g / s, "t": g, "p": ONE / g, "b": ONE / g},
    equations=_T_KEEPS_ITS_LENGTH | {"p": unit(E.T @ t)},
    also=_OVER_U | {"p": unit(_T_KEEPS_ITS_LENGTH["p"])},
    stretch=length(_T_KEEPS_ITS_LENGTH["p"]),
)
DEJONG = Convention(
    "dejong",
    "de Jong (t = Ew of unit length, c = F′t)",
    factors={"w": ONE / s, "c": b, "u": b, "b": b},
    equations=_C_KEEPS_ITS_LENGTH,
    also={"t": E @ w},
    variants=(_U_FROM_UNIT_Q,),
    stretch=ONE / length(E @ w),
)
NAG = Convention(
    "nag",
    "NAG (w and t of unit length, c = F′t)",
    factors={"c": b, "u": b, "b": b},
    equations=_C_KEEPS_ITS_LENGTH,
    variants=(_T_NORMALISED_LAST, _U_FROM_UNIT_Q, _U_OVER_C),
)
ESL = Convention(
    "esl",
    "ESL algorithm 3.3 (w is φ = E′y, t is z = Eφ, b is θ)",
    factors=_scaled_by(s * b),
    equations=_T_KEEPS_ITS_LENGTH,
    recipe_of=PLS,
)
ISLR_BOOK = Convention(
    "islr",
    "ISLR (w is φ, the slopes of y on each residual column, t is z = Eφ, b is θ)",
    factors=_scaled_by(s * b / d),
    equations=_T_KEEPS_ITS_LENGTH,
    recipe_of=ISLR,
)
CONVENTIONS = {one.name: one for one in (ABDI, WOLD, MIXOMICS, GELADI, DEJONG, NAG, ESL, ISLR_BOOK)}
