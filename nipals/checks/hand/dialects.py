"""The legitimate ways to work PLS, each with its own formulas. A `Reading` is one guess at the person's."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from nipals.base.errors import InputError
from nipals.checks.conventions import FAMILIES
from nipals.checks.hand import formulas as f
from nipals.checks.hand.formulas import Formula, Product
from nipals.checks.hand.names import Name
from nipals.checks.hand.sheet import Sheet
from nipals.checks.hand.weights import FROM_U, Settled, Stretched
from nipals.checks.tools import TOOLS
from nipals.core.settings import Scale, Settings


@dataclass(frozen=True, eq=False)
class Dialect:
    """For each letter the usual formula, then any others that differ from it only by rounding.

    In a formula, y is the one response as first centred, and f is what is left of it.
    """

    key: str
    title: str
    formulas: Mapping[str, tuple[Formula, ...]]

    @cached_property
    def loop(self) -> dict[str, Product]:
        """The formulas of one inner pass."""
        return {"w": FROM_U} | {x: rule for x in "tcu" if isinstance(rule := self.formulas[x][0], Product)}


_PLAIN: dict[str, tuple[Formula, ...]] = {
    "t": (Product("E", "w"), Product("E", "w", "square")),
    "c": (Product("F′", "t", "length"),),
    "u": (Product("F", "c"),),
    "b": (Product("t′", "u", "left"),),
    "p": (Product("E′", "t", "square"),),
    "E": (f.Deflate("E", "tp"),),
    "F": (f.Deflate("F", "btc"),),
    "coef": (f.Coefficients(),),
    "intercept": (f.Intercept(),),
    "fitted": (f.Predict(), f.Rebuild()),
}
_CHANGES: dict[str, dict[str, tuple[Formula, ...]]] = {
    "abdi": {"t": (Product("E", "w", "length"),), "b": (Product("t′", "u"),), "p": (Product("E′", "t"),)},
    "wold": {
        "c": (Product("F′", "t", "square"),),
        "u": (Product("F", "c", "square"),),
        "b": (f.One(), *_PLAIN["b"]),
        "F": (f.Deflate("F", "tc"),),
    },
    "mixomics": {},
    "geladi": {"t": (Product("E", "w"),), "p": (Product("E′", "t", "length"), Product("E′", "t", "both"))},
}
_BOOKS = {
    "esl": Dialect(
        "esl",
        "ESL algorithm 3.3 (w is φ = E′y, t is z = Eφ, b is θ)",
        _PLAIN | {"w": (Product("E′", "y"), Product("E′", "f")), "t": (Product("E", "w"),)},
    ),
    "islr": Dialect(
        "islr",
        "ISLR (w is φ, the slopes of y on each residual column, t is z = Eφ, b is θ)",
        _PLAIN
        | {"w": (Product("E′", "y", "columns"), Product("E′", "f", "columns")), "t": (Product("E", "w"),)},
    ),
}
CONVENTIONS = (*_CHANGES, *_BOOKS)
_PROGRAMS = {name: tool.family for name, tool in TOOLS.items()} | dict.fromkeys(
    ("scikit-learn", "r", "simca"), "wold"
)
_PREPROCESSING: tuple[tuple[Scale, int], ...] = ((True, 1), (True, 0), ("x", 1), ("x", 0), (False, 1))


def dialect(key: str, method: str, responses: int) -> Dialect:
    if key in _BOOKS:
        return _BOOKS[key]
    formulas = _PLAIN | _CHANGES[key]
    w: Formula = (
        Settled() if responses > 1 else Product("E′", "f", "slopes" if method == "islr" else "length")
    )
    formulas["w"] = (Stretched(w) if key == "geladi" else w,)
    if responses == 1 and method == "pls" and key != "geladi":
        formulas["w"] += (Settled(),)
    if key == "wold" and responses == 1:  # one-response texts have no loop, and take u to be y
        formulas["u"] += (f.Same("f"),)
    return Dialect(key, FAMILIES[key].title + (", with ISLR's slopes" if method == "islr" else ""), formulas)


@dataclass(frozen=True, eq=False)
class Reading:
    settings: Settings
    dialect: Dialect

    def formulas(self, name: Name) -> tuple[Formula, ...]:
        if name.turn is not None:
            return (FROM_U,) if name.letter == "w" else self.dialect.formulas[name.letter]
        if name == Name("E"):
            return (f.Standardise("X", int(self.settings.scale_x)),)
        if name == Name("F"):
            return (f.Standardise("Y", int(self.settings.scale_y)),)
        return self.dialect.formulas[name.letter]


@dataclass(frozen=True)
class Pins:
    """What the caller has fixed. None leaves it to be recognised."""

    scale: Any = None
    ddof: Any = None
    method: Any = None
    convention: Any = None


def readings(sheet: Sheet, pins: Pins, first: Settings) -> list[Reading]:
    """Every reading that the pins allow, the most usual first: `first`, then Abdi's."""
    pinned = Settings(
        "pls" if pins.method is None else pins.method,
        True if pins.scale is None else pins.scale,
        1 if pins.ddof is None else pins.ddof,
    )
    preparations = [
        (scale, ddof)
        for scale, ddof in dict.fromkeys([(first.scale, first.ddof if first.scale else 1), *_PREPROCESSING])
        if (pins.scale is None or scale == pinned.scale) and (pins.ddof in (None, ddof) or not scale)
    ]
    allowed = sorted(ways(pins, sheet.data.shape[2]), key=lambda way: way[1] != first.method)
    dialects = [(dialect(key, method, sheet.data.shape[2]), method) for key, method in allowed]
    return [Reading(Settings(method, *how), way) for how in preparations for way, method in dialects]


def ways(pins: Pins, responses: int) -> list[tuple[str, Any]]:
    """Each convention that the pins allow, with its method."""
    if pins.method == "pcr":
        raise InputError("a hand calculation is checked as method 'pls' or 'islr', not 'pcr'")
    key = None if pins.convention is None else str(pins.convention).lower()
    key = _PROGRAMS.get(key or "", key)
    if key is not None and key not in CONVENTIONS:
        raise InputError(f"there is no convention {key!r}; choose from {', '.join(CONVENTIONS)}")
    found = [(name, "pls") for name in _CHANGES]
    if responses == 1:
        found += [("esl", "pls"), *((name, "islr") for name in _CHANGES), ("islr", "islr")]
    found = [way for way in found if key in (None, way[0]) and pins.method in (None, way[1])]
    if not found:
        raise InputError("ESL's and ISLR's recipes need one response, and method 'pls' and 'islr' in turn")
    return found
