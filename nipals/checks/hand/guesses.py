"""The legitimate ways to work a calculation. A `Guess` is one of them: its settings and its convention."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from nipals.base.errors import InputError
from nipals.checks.hand.formulas import Formula, Worked
from nipals.checks.hand.names import Name
from nipals.checks.hand.weights import Settled, Stretched
from nipals.core.algebra import Number, Unit
from nipals.core.conventions import ABDI, CONVENTIONS, ESL, GELADI, ISLR_BOOK, MIXOMICS, WOLD, Convention
from nipals.core.method import Method
from nipals.core.methods import DEVIATION, FITTED_FROM_SCORES, ISLR, PLS, REGRESSION, STANDARDISED
from nipals.core.programs import convention_name, usual_method
from nipals.core.quantities import R, f, u, y
from nipals.core.settings import Scale, Settings

# What is recognised from the answers alone, the most usual first. Anything else has to be asked for.
_METHODS = (PLS, ISLR)
_CONVENTIONS = (ABDI, WOLD, MIXOMICS, GELADI, ESL, ISLR_BOOK)
_SCALINGS: tuple[tuple[Scale, int], ...] = ((True, 1), (True, 0), ("x", 1), ("x", 0), (False, 1))

Formulas = Mapping[
    str, tuple[Formula, ...]
]  # by letter: the usual one, then any that differ only by rounding

_RESULTS: Formulas = {
    "coef": (
        Worked(
            REGRESSION["coef"].replacing(R, REGRESSION["R"]),
            f"{REGRESSION['coef']}, with R = {REGRESSION['R']}",
        ),
    ),
    "intercept": (Worked(REGRESSION["intercept"]),),
    "fitted": (Worked(REGRESSION["fitted"]), Worked(FITTED_FROM_SCORES)),
}


@dataclass(frozen=True, eq=False)
class Guess:
    settings: Settings
    convention: Convention
    responses: int

    @cached_property
    def method(self) -> Method:
        """The equations as this convention writes them."""
        return _written(self.settings.definition, self.convention)

    @cached_property
    def by_letter(self) -> Formulas:
        method = self.settings.definition
        return _formulas(method, self.convention, method.has_loop(self.responses), self.responses)

    @property
    def title(self) -> str:
        method = self.settings.definition
        is_implied = method is PLS or self.convention.recipe_of
        return self.convention.title + ("" if is_implied else f", for {method.title}")

    def formulas(self, name: Name) -> tuple[Formula, ...]:
        if name.turn is not None and name.letter == "w":
            return (Worked(self.method.loop["w"]),)
        if name.slot in ("E0", "F0"):
            is_scaled = self.settings.x_power if name.letter == "E" else self.settings.y_power
            return (Worked(STANDARDISED if is_scaled else DEVIATION),)
        return self.by_letter[name.letter]


@cache
def _written(method: Method, convention: Convention) -> Method:
    return convention.applied_to(method)


@cache
def _formulas(method: Method, convention: Convention, has_loop: bool, responses: int) -> Formulas:
    formulas: dict[str, tuple[Formula, ...]] = {}
    for letter, equation in _written(method, convention).equations.items():
        text = "the inner slope, which c has absorbed" if isinstance(equation, Number) else ""
        formulas[letter] = (Worked(equation, text),)
        other = convention.also.get(letter)
        if other and (responses == 1 or "f" not in other.symbols):
            formulas[letter] += (Worked(other),)
    return {**formulas, "w": _weights(method, convention, has_loop), **_RESULTS}


def _weights(method: Method, convention: Convention, has_loop: bool) -> tuple[Formula, ...]:
    """In a formula, y is the one response as first centred, and f is what is left of it."""
    w = method.loop["w"]
    if convention.recipe_of and isinstance(w, Unit):
        return Worked(w.of.replacing(u, y)), Worked(w.of.replacing(u, f))
    settled = Settled(f"{w}, once the loop has settled")
    usual: Formula = settled if has_loop else Worked(w.replacing(u, f))
    if convention.stretch:
        return (Stretched(usual, convention.stretch),)
    return (usual, settled) if method.partner and not has_loop else (usual,)


@dataclass(frozen=True)
class Pins:
    """What the caller has fixed. None leaves it to be recognised."""

    scale: Any = None
    ddof: Any = None
    method: Any = None
    convention: Any = None

    def require_usable(self) -> None:
        """Refuse pins that no data could meet."""
        guesses(int(self.first_method.has_y), self, Settings())

    @property
    def first_method(self) -> Method:
        """The method that is pinned or implied, or else the usual one."""
        return _methods(self, Settings())[0]


def guesses(responses: int, pins: Pins, first: Settings) -> list[Guess]:
    """Every guess that the pins allow, the most usual first: `first`, then Abdi's."""
    pinned = Settings(
        scale=True if pins.scale is None else pins.scale, ddof=1 if pins.ddof is None else pins.ddof
    )
    pinned.require_plain("the hand checker")
    scalings = dict.fromkeys([(first.scale, first.ddof if first.scale else 1), *_SCALINGS])
    allowed = [
        (scale, ddof)
        for scale, ddof in scalings
        if (pins.scale is None or scale == pinned.scale) and (pins.ddof in (None, ddof) or not scale)
    ]
    return [
        Guess(Settings(method.name, scale, ddof), convention, responses)
        for scale, ddof in allowed
        for method, convention in ways(responses, pins, first)
    ]


def ways(responses: int, pins: Pins, first: Settings) -> list[tuple[Method, Convention]]:
    """Each method and convention that the pins allow, those of `first` before the others."""
    found = []
    refusals = []
    for method in _methods(pins, first):
        pinned = (
            None if pins.convention is None else CONVENTIONS[convention_name(pins.convention, method.name)]
        )
        for convention in [pinned] if pinned else _CONVENTIONS:
            try:
                method.require_responses(responses)
                convention.require(method, responses)
            except InputError as refusal:
                refusals.append(refusal)
            else:
                found.append((method, convention))
    if not found:
        raise refusals[0]
    return found


def _methods(pins: Pins, first: Settings) -> list[Method]:
    implied = None if pins.convention is None else usual_method(pins.convention)
    named = implied if pins.method is None else pins.method
    if named is not None:
        if Settings(named).definition.earlier:
            raise InputError(f"the hand checker does not offer {Settings(named).method_title}")
        return [Settings(named).definition]
    if first.definition not in _METHODS:
        return [first.definition]
    return sorted(_METHODS, key=lambda method: method is not first.definition)
