"""The names of the quantities, their order and their shapes."""

import re
from typing import NamedTuple

from nipals.base.errors import InputError
from nipals.core.data import Data

LETTERS = ("w", "t", "c", "u", "b", "p", "E", "F")
LOOP = LETTERS[:4]
FINALS = ("coef", "intercept", "fitted")
MOST_COMPONENTS, MOST_PASSES = 20, 100

_ALIASES = {"phi": "w", "φ": "w", "z": "t", "theta": "b", "θ": "b", "q": "c", "e": "E", "f": "F"}
_PATTERN = re.compile(r"([wtcubpzqefφθ]|phi|theta)_?([0-9]{1,6})(?:[ _]?pass[ _]?([0-9]{1,6}))?")
_AXES = {"w": "p", "p": "p", "t": "n", "u": "n", "c": "m", "b": "1", "E": "np", "F": "nm"}
_AXES |= {"coef": "pm", "intercept": "m", "fitted": "nm"}


class Name(NamedTuple):
    """`turn` is a pass of the inner loop; None is the settled value. u at pass 0 is the start."""

    letter: str
    k: int = 0
    turn: int | None = None

    def __str__(self) -> str:
        if self.letter in FINALS:
            return self.letter
        return f"{self.letter}_{self.k}" + ("" if self.turn is None else f"_pass_{self.turn}")

    @property
    def position(self) -> tuple[int, int, int]:
        """Sorts names into the order of the calculation."""
        if self.letter in FINALS:
            return MOST_COMPONENTS + 1, 0, FINALS.index(self.letter)
        return self.k, MOST_PASSES + 1 if self.turn is None else self.turn, LETTERS.index(self.letter)

    @property
    def slot(self) -> str:
        """Which formula gives the quantity: its letter, or E0 or F0."""
        return f"{self.letter}0" if self.k == 0 and self.letter not in FINALS else self.letter

    def labels(self, data: Data) -> tuple[tuple[str, ...], ...]:
        """The labels along each axis. b is a vector of one."""
        axes = {"n": data.row_names, "p": data.x_names, "m": data.y_names, "1": ("",)}
        return tuple(axes[axis] for axis in _AXES[self.letter])

    def shape(self, data: Data) -> tuple[int, ...]:
        return tuple(map(len, self.labels(data)))

    def cell(self, data: Data, index: tuple[int, ...]) -> str:
        """'t_1[Wine 2]'."""
        labels = ", ".join(axis[i] for axis, i in zip(self.labels(data), index, strict=True))
        return f"{self}[{labels}]" if labels else str(self)


def parse(text: object) -> Name:
    """The quantity that `text` names. Case does not matter, as in a spreadsheet."""
    lowered = str(text).strip().lower()
    if lowered in FINALS:
        return Name(lowered)
    if match := _PATTERN.fullmatch(lowered):
        name = Name(_ALIASES.get(match[1], match[1]), int(match[2]), int(match[3]) if match[3] else None)
        if name.k > MOST_COMPONENTS or (name.turn or 0) > MOST_PASSES:
            raise InputError(f"{text}: the limits are {MOST_COMPONENTS} components and {MOST_PASSES} passes")
        if name.turn is None and (name.k > 0 or name.letter in ("E", "F")):
            return name
        if name.k > 0 and name.letter in LOOP and (name.turn or name.letter == "u"):
            return name
    raise InputError(
        f"{str(text)[:40]!r} is not a quantity; names are like E_0, F_0, w_1, t_1, c_1, u_1, b_1, p_1, E_1, "
        "F_1, w_2, coef, intercept and fitted, or w_1_pass_2 for one pass of the inner loop"
    )


def is_name(text: str) -> bool:
    """Whether `text` is a quantity's own name, but for case. Its aliases do not count."""
    try:
        return str(parse(text)).lower() == text.lower()
    except InputError:
        return False


def in_order(components: int, passes: int = 0) -> list[Name]:
    """Every quantity of a calculation, with the first `passes` of each inner loop."""
    names = [Name("E"), Name("F")]
    for k in range(1, components + 1):
        names += [Name(letter, k, turn) for turn in range(1, passes + 1) for letter in LOOP]
        names += [Name(letter, k) for letter in LETTERS]
    return [*names, *map(Name, FINALS)]
