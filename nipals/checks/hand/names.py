"""The names of the quantities, their order and their shapes."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from nipals.base.errors import InputError
from nipals.core.data import Data
from nipals.core.method import Method
from nipals.core.methods import PLS
from nipals.core.quantities import QUANTITIES, RESIDUALS, RESULTS, Quantity

MOST_COMPONENTS, MOST_PASSES = 20, 100

_ORDER = {letter: place for place, letter in enumerate(QUANTITIES)}
_LETTERS = {
    spelling: letter
    for letter, quantity in QUANTITIES.items()
    if letter not in (*RESULTS, "r")
    for spelling in (letter.lower(), *quantity.aliases)
}
_PATTERN = re.compile(rf"({'|'.join(_LETTERS)})_?([0-9]{{1,6}})(?:[ _]?pass[ _]?([0-9]{{1,6}}))?")


class Name(NamedTuple):
    """`turn` is a pass of the inner loop; None is the settled value. u at pass 0 is the start."""

    letter: str
    k: int = 0
    turn: int | None = None

    def __str__(self) -> str:
        if self.letter in RESULTS:
            return self.letter
        return f"{self.letter}_{self.k}" + ("" if self.turn is None else f"_pass_{self.turn}")

    @property
    def position(self) -> tuple[int, int, int]:
        """Sorts names into the order of the calculation."""
        if self.letter in RESULTS:
            return MOST_COMPONENTS + 1, 0, _ORDER[self.letter]
        return self.k, MOST_PASSES + 1 if self.turn is None else self.turn, _ORDER[self.letter]

    @property
    def slot(self) -> str:
        """Which formula gives the quantity: its letter, or E0 or F0."""
        return f"{self.letter}0" if self.k == 0 and self.letter not in RESULTS else self.letter

    @property
    def quantity(self) -> Quantity:
        return QUANTITIES[self.letter]

    def labels(self, data: Data) -> tuple[Sequence[str], ...]:
        """The labels along each axis. b is a vector of one."""
        return self.quantity.labels(data)

    def shape(self, data: Data) -> tuple[int, ...]:
        return tuple(map(len, self.labels(data)))

    def cell(self, data: Data, index: tuple[int, ...]) -> str:
        """'t_1[Wine 2]'."""
        labels = ", ".join(axis[i] for axis, i in zip(self.labels(data), index, strict=True))
        return f"{self}[{labels}]" if labels else str(self)


def spelled(text: object) -> Name:
    """The name that `text` spells, in whatever method. Case does not matter, as in a spreadsheet."""
    lowered = str(text).strip().lower()
    if lowered in RESULTS:
        return Name(lowered)
    if not (match := _PATTERN.fullmatch(lowered)):
        raise _no_quantity(text, PLS)
    name = Name(_LETTERS[match[1]], int(match[2]), int(match[3]) if match[3] else None)
    if name.k > MOST_COMPONENTS or (name.turn or 0) > MOST_PASSES:
        raise InputError(f"{text}: the limits are {MOST_COMPONENTS} components and {MOST_PASSES} passes")
    return name


def parse(text: object, method: Method) -> Name:
    """The quantity of `method` that `text` names."""
    name = spelled(text)
    if name.letter in RESULTS:
        method.require_prediction(name.letter)
        return name
    if name.letter == "q" and "q" not in method.equations:  # many texts write q for c
        name = name._replace(letter="c")
    if not _exists(name, method):
        raise _no_quantity(text, method)
    return name


def _no_quantity(text: object, method: Method) -> InputError:
    usual = ", ".join(map(str, in_order(method, 1)))
    return InputError(
        f"{str(text)[:40]!r} is not a quantity of {method.title}; names are like {usual}, or "
        "w_1_pass_2 for one pass of the inner loop"
    )


def _exists(name: Name, method: Method) -> bool:
    if name.turn is None:
        return name.letter in method.equations and (name.k > 0 or name.letter in RESIDUALS)
    return name.k > 0 and name.letter in method.loop and (name.turn > 0 or name.letter == method.fed)


def is_name(text: str, method: Method | None = None) -> bool:
    """Whether `text` is a quantity's own name, but for case. Its aliases do not count."""
    try:
        return str(spelled(text) if method is None else parse(text, method)).lower() == text.lower()
    except InputError:
        return False


def in_order(method: Method, components: int, passes: int = 0) -> list[Name]:
    """Every quantity of a calculation, with the first `passes` of each inner loop."""
    names = [Name(letter) for letter in method.residuals]
    for k in range(1, components + 1):
        names += [Name(letter, k, turn) for turn in range(1, passes + 1) for letter in method.loop]
        names += [Name(letter, k) for letter in method.equations]
    return [*names, *map(Name, RESULTS)] if method.predicts else names
