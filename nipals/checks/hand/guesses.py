"""The legitimate ways to work a calculation. A `Guess` is one of them: its settings and its convention."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

from nipals.base.errors import InputError
from nipals.checks.hand.formulas import Formula, Worked, without_slope
from nipals.checks.hand.missing_cells import SettledOverPresent, written_over_present
from nipals.checks.hand.names import RESULTS, Name
from nipals.checks.hand.printed import printed_formulas
from nipals.checks.hand.weights import Settled, Stretched
from nipals.core.algebra import Number, Symbol, Term, Unit, named_steps
from nipals.core.conventions import ABDI, CONVENTIONS, DEJONG, WOLD, Convention
from nipals.core.method import Method
from nipals.core.methods import (
    BY_POWER,
    FITTED_FROM_SCORES,
    ISLR,
    PLS,
    REGRESSION,
    SIMPLS,
    SLOPES,
)
from nipals.core.programs import convention_name, usual_method
from nipals.core.quantities import RESIDUALS, F, R, c, f, u, y
from nipals.core.settings import Scale, Settings

# What is recognised from the answers alone, the most usual first. Anything else has to be asked for.
_METHODS = (PLS, ISLR, SIMPLS)
# SIMPLS is so near to NIPALS that it could hide a slip, so it is recognised only as programs print it.
_ONLY_AS = {SIMPLS: DEJONG}
_SCALINGS: tuple[tuple[Scale, int], ...] = ((True, 1), (True, 0), ("x", 1), ("x", 0), (False, 1))

Formulas = Mapping[str, tuple[Formula, ...]]  # by letter: the usual one, then any others that are right

_SCALED = {power: (Worked(equation),) for power, equation in BY_POWER.items()}
_NOTHING = (Worked(Number(0.0), "0, as an orthogonal component takes nothing from Y"),)
_IN_DEVIATIONS = Symbol("spread_X", "sd(X)").T / Symbol("spread_Y", "sd(Y)")


@dataclass(frozen=True, eq=False)
class Guess:
    settings: Settings
    convention: Convention
    responses: int
    components: int = 0  # in all, where the last one differs from the others

    @cached_property
    def definition(self) -> Method:
        """The equations in our own convention."""
        return self.settings.equations(self.settings.skips_blanks)

    @cached_property
    def method(self) -> Method:
        """The equations as this convention writes them."""
        return _written(self.definition, self.convention)

    @cached_property
    def by_letter(self) -> Formulas:
        return _formulas(self.definition, self.convention, self.responses)

    @property
    def title(self) -> str:
        method = self.settings.definition
        is_implied = method is PLS or self.convention.recipe_of
        return self.convention.title + ("" if is_implied else f", for {method.title}")

    @property
    def has_singular_w(self) -> bool:
        """Whether w is just the leading singular vector of E′F."""
        return bool(self.method.partner) and not (self.convention.stretch or self.convention.recipe_of)

    def difference_from(self, usual: Guess) -> str:
        """In words, what this guess does otherwise."""
        parts = [self.title] * (self.method is not usual.method)
        scaling = self.settings.preprocessing
        return "; ".join(parts + [scaling] * (scaling != usual.settings.preprocessing))

    def formulas(self, name: Name) -> tuple[Formula, ...]:
        if 0 < name.k < self.components and name.letter in (earlier := _earlier_stage(self.definition)):
            return earlier[name.letter]
        if name.turn is not None:
            return _of_a_pass(self.definition, self.convention, self.responses)[name.letter]
        if name.k == 0 and name.letter in RESIDUALS:
            return _SCALED[self.settings.x_power if name.letter == "E" else self.settings.y_power]
        return self.by_letter[name.letter]


@cache
def _written(method: Method, convention: Convention) -> Method:
    return written_over_present(method, convention) if method.skips_blanks else convention.applied_to(method)


@cache
def _earlier_stage(method: Method) -> Formulas:
    """What the components before the last do otherwise."""
    assert method.earlier
    weights = method.earlier.loop["w"]
    text = ", ".join([str(weights), *(f"{step} = {step.of}" for step in reversed(named_steps(weights)))])
    return {
        "w": (Worked(weights, text),),
        "c": _NOTHING,
        "u": (Worked(F @ c),),
        "b": _NOTHING,
        "F": (Worked(F),),
    }


@cache
def _formulas(method: Method, convention: Convention, responses: int) -> Formulas:
    formulas: dict[str, tuple[Formula, ...]] = {}
    for letter, equation in _written(method, convention).equations.items():
        text = "the inner slope, which c has absorbed" if isinstance(equation, Number) else ""
        formulas[letter] = (Worked(equation, text),)
        other = convention.also.get(letter)
        if other and not method.skips_blanks and (responses == 1 or "f" not in other.symbols):
            formulas[letter] += (Worked(other),)
    written = _written(method, convention)
    formulas["w"] = _weights(method, convention, method.has_loop(responses))
    every = {**printed_formulas(written), **formulas, **_results(written)}
    return every if method.skips_blanks else _with_variants(every, convention, False)


@cache
def _of_a_pass(method: Method, convention: Convention, responses: int) -> Formulas:
    w = Worked(_written(method, convention).loop["w"])
    every = {**_formulas(method, convention, responses), "w": (w,)}
    return every if method.skips_blanks else _with_variants(every, convention, True)


def _with_variants(formulas: Formulas, convention: Convention, in_passes_only: bool) -> Formulas:
    longer = dict(formulas)
    for variant in convention.variants:
        if variant.in_passes_only == in_passes_only and variant.letter in longer:
            longer[variant.letter] += (Worked(variant.equation, variant=variant.words),)
    return longer


def of_the_model(term: Term, method: Method) -> Term:
    """An equation of the model in the letters that a person writes. It has b only if their deflation has."""
    term = term.replacing(R, REGRESSION["R"])
    return term if method.has_y and "b" in method.close["F"].symbols else without_slope(term)


def _results(method: Method) -> Formulas:
    def with_rotation(term: Term) -> Worked:
        spelled_out = of_the_model(term, method)
        shown = term if "B" in spelled_out.symbols else without_slope(term)
        return Worked(spelled_out, f"{shown}, with R = {REGRESSION['R']}")

    fitted = Worked(REGRESSION["fitted"]), Worked(of_the_model(FITTED_FROM_SCORES, method))
    return {
        "std_coef": (with_rotation(SLOPES), with_rotation(REGRESSION["coef"] * _IN_DEVIATIONS)),
        "coef": (with_rotation(REGRESSION["coef"]),),
        "intercept": (Worked(REGRESSION["intercept"]),),
        "fitted": fitted[1:] if method.skips_blanks else fitted,
    }


def _weights(method: Method, convention: Convention, has_loop: bool) -> tuple[Formula, ...]:
    """In a formula, y is the one response as first centred, and f is what is left of it."""
    w = method.loop["w"]
    if convention.recipe_of and isinstance(w, Unit):
        return Worked(w.of.replacing(u, y)), Worked(w.of.replacing(u, f))
    settled = (SettledOverPresent if method.skips_blanks else Settled)(f"{w}, once the loop has settled")
    usual: Formula = settled if has_loop else Worked(w.replacing(u, f))
    others: list[Formula] = []
    if (rounded := convention.also.get("w")) and w is PLS.loop["w"] and not method.skips_blanks:
        others = [Settled(settled.equation, term=rounded) if has_loop else Worked(rounded.replacing(u, f))]
    if convention.stretch:
        return tuple(Stretched(direction, convention.stretch) for direction in (usual, *others))
    return (usual, settled, *others) if method.partner and not has_loop else (usual, *others)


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


def guesses(responses: int, pins: Pins, first: Settings, components: int = 0) -> list[Guess]:
    """Every guess that the pins allow, the most usual first: `first`, then Abdi's.

    All have the preprocessing steps of `first`, and skip missing cells if it does.
    """
    pinned = Settings(
        scale=True if pins.scale is None else pins.scale, ddof=1 if pins.ddof is None else pins.ddof
    )
    scalings = dict.fromkeys([(first.scale, first.ddof if first.scale else 1), *_SCALINGS])
    if "pareto" in (pinned.scale, first.scale):
        scalings |= dict.fromkeys([("pareto", 1), ("pareto", 0)])
    allowed = [
        (scale, ddof)
        for scale, ddof in scalings
        if (pins.scale is None or scale == pinned.scale) and (pins.ddof in (None, ddof) or not scale)
    ]
    found = ways(responses, pins, first)
    return [_guess(*way, *scaling, first, responses, components) for scaling in allowed for way in found]


@cache
def _guess(
    method: Method,
    convention: Convention,
    scale: Scale,
    ddof: int,
    first: Settings,
    responses: int,
    components: int,
) -> Guess:
    settings = Settings(method.name, scale, ddof, first.preprocess, first.missing)
    return Guess(settings, convention, responses, components if method.earlier else 0)


def plausible(possible: Sequence[Guess], names: Collection[Name]) -> list[Guess]:
    """Without what only programs print, if the sheet has steps that they omit, or none that differ."""
    has_steps = any(name.turn is not None or (name.k and name.letter in RESIDUALS) for name in names)
    if not has_steps and any(name.k > 1 or name.letter in RESULTS for name in names):
        return list(possible)
    printed_only = _ONLY_AS.keys() - {possible[0].settings.definition}
    return [guess for guess in possible if guess.settings.definition not in printed_only]


def ways(responses: int, pins: Pins, first: Settings) -> list[tuple[Method, Convention]]:
    """Each method and convention that the pins allow, those of `first` before the others."""
    found = []
    refusals = []
    methods = _methods(pins, first)
    for method in methods:
        pinned = (
            None if pins.convention is None else CONVENTIONS[convention_name(pins.convention, method.name)]
        )
        for convention in [pinned] if pinned else CONVENTIONS.values():
            if method is not methods[0] and _ONLY_AS.get(method, convention) is not convention:
                continue
            try:
                method.require_responses(responses)
                convention.require(method, responses)
                _require_written(method, convention, first)
            except InputError as refusal:
                refusals.append(refusal)
            else:
                found.append((method, convention))
    if not found:
        raise refusals[0]
    return found


def _require_written(method: Method, convention: Convention, first: Settings) -> None:
    """Stages and missing cells are written in two conventions only, and few methods can skip cells."""
    if first.skips_blanks:
        replace(first, method=method.name)  # which refuses the others
    if (method.earlier or first.skips_blanks) and convention not in (ABDI, WOLD):
        what = method.title if method.earlier else "a calculation with missing cells"
        raise InputError(f"{what} is checked in the conventions 'abdi' and 'wold', not {convention.name!r}")


def _methods(pins: Pins, first: Settings) -> list[Method]:
    implied = None if pins.convention is None else usual_method(pins.convention)
    named = implied if pins.method is None else pins.method
    if named is not None:
        return [Settings(named).definition]
    if first.definition not in _METHODS or first.definition in _ONLY_AS:
        return [first.definition]
    return sorted(_METHODS, key=lambda method: method is not first.definition)
