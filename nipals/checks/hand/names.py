"""The names of the quantities, their order and their shapes."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from nipals.base.errors import InputError
from nipals.core import quantities
from nipals.core.data import Data
from nipals.core.method import Method
from nipals.core.methods import PLS
from nipals.core.quantities import QUANTITIES, RESIDUALS, Quantity

MOST_COMPONENTS, MOST_PASSES = 20, 100

# What papers and programs print beside the steps. The axis s has a place for each eigenvalue.
MOMENTS = {
    "mean_X": Quantity("Means of X", "p", aliases=("x_mean", "means_x")),
    "sd_X": Quantity("Standard deviations of X", "p", aliases=("x_sd", "sds_x")),
    "mean_Y": Quantity("Means of Y", "m", aliases=("y_mean", "means_y")),
    "sd_Y": Quantity("Standard deviations of Y", "m", aliases=("y_sd", "sds_y")),
}
_BEFORE_LOOP = {
    "EF": Quantity("Cross products", "pm", aliases=("e'f", "e′f")),
    "eigenvalues": Quantity("Eigenvalues", "s"),
    "sigma": Quantity("Singular values", "s", aliases=("singular_values",)),
}
SHARES = {
    "explained_x": Quantity("Share of X explained", "1"),
    "explained_y": Quantity("Share of Y explained", "1"),
    "explained_responses": Quantity("Share of each response explained", "m"),
}
_OF_THE_MODEL = {
    "std_coef": Quantity(
        "Standardised coefficients", "pm", aliases=("standardized_coef", "standardised_coef")
    ),
    "vip": Quantity("Variable importance in projection", "p"),
}
PRINTED = {
    **MOMENTS,
    **_BEFORE_LOOP,
    "unit_q": Quantity("Y weights of unit length", "m", "y"),
    "r": QUANTITIES["r"],
    **SHARES,
    **_OF_THE_MODEL,
}
RESULTS = ("std_coef", *quantities.RESULTS, "vip")  # these depend on the number of components
_OF_PLAIN_MODELS = (*_BEFORE_LOOP, "r", "vip")  # stages and missing cells give these other meanings

_QUANTITIES = QUANTITIES | PRINTED
MATRICES = {letter for letter, quantity in _QUANTITIES.items() if len(quantity.axes) == 2}
_NUMBERED = dict.fromkeys(letter for letter in _QUANTITIES if letter not in (*MOMENTS, *RESULTS))
_ORDER = {letter: place for place, letter in enumerate([*MOMENTS, *_NUMBERED, *RESULTS])}
_WHOLE = (*"wtcubpqvr", *SHARES)  # without a number, each is a matrix with a column for each component
_LETTERS = {
    spelling: letter
    for letter, quantity in _QUANTITIES.items()
    for spelling in (letter.lower(), *quantity.aliases)
}
_STEMS = "|".join(spelling for spelling, letter in _LETTERS.items() if letter in _NUMBERED)
_PATTERN = re.compile(rf"({_STEMS})_?([0-9]{{1,6}})(?:[ _]?pass[ _]?([0-9]{{1,6}}))?")


class Name(NamedTuple):
    """`turn` is a pass of the inner loop; None is the settled value. u at pass 0 is the start.

    There are few names and they are used often, so what follows from one is cached.
    """

    letter: str
    k: int = 0
    turn: int | None = None

    @cache  # noqa: B019
    def __str__(self) -> str:
        if self.letter not in _NUMBERED:
            return self.letter
        return f"{self.letter}_{self.k}" + ("" if self.turn is None else f"_pass_{self.turn}")

    @property
    @cache  # noqa: B019
    def position(self) -> tuple[int, int, int]:
        """Sorts names into the order of the calculation."""
        if self.letter in RESULTS:
            return MOST_COMPONENTS + 1, 0, _ORDER[self.letter]
        if self.letter in MOMENTS or self.letter in _BEFORE_LOOP:
            return self.k, -1, _ORDER[self.letter]
        return self.k, MOST_PASSES + 1 if self.turn is None else self.turn, _ORDER[self.letter]

    @property
    def slot(self) -> str:
        """Which formula gives the quantity: its letter, or E0 or F0."""
        return f"{self.letter}0" if self.k == 0 and self.letter in RESIDUALS else self.letter

    @property
    def quantity(self) -> Quantity:
        return _QUANTITIES[self.letter]

    def labels(self, data: Data) -> tuple[Sequence[str], ...]:
        """The labels along each axis. b is a vector of one."""
        if self.quantity.axes == "s":
            return ([str(place + 1) for place in range(max(data.shape[1:]))],)
        return self.quantity.labels(data)

    def shape(self, data: Data) -> tuple[int, ...]:
        return tuple(map(len, self.labels(data)))

    def cell(self, data: Data, index: tuple[int, ...]) -> str:
        """'t_1[Wine 2]'."""
        return self.cells(data, [index])[0]

    def cells(self, data: Data, indices: Iterable[Sequence[int]]) -> list[str]:
        axes, name = self.labels(data), str(self)
        labels = (", ".join([axis[i] for axis, i in zip(axes, index, strict=True)]) for index in indices)
        return [f"{name}[{label}]" if label else name for label in labels]


def whole_letter(text: object) -> str | None:
    """The letter of which `text`, such as "W", names all the components at once."""
    if str(text).strip() == "B":
        raise InputError("B can mean three things; write coef, std_coef, or b for the inner slopes")
    lowered = str(text).strip().lower()
    return lowered if lowered in _WHOLE else None


def spelled(text: object) -> Name:
    """The name that `text` spells, in whatever method. Case does not matter, as in a spreadsheet."""
    lowered = str(text).strip().lower()
    letter = _LETTERS.get(lowered, "")
    if letter in (*MOMENTS, *RESULTS):
        return Name(letter)
    if letter in _BEFORE_LOOP:  # without a number, that of the first component
        return Name(letter, 1)
    if not (match := _PATTERN.fullmatch(lowered)):
        raise _no_quantity(text, PLS)
    name = Name(_LETTERS[match[1]], int(match[2]), int(match[3]) if match[3] else None)
    if name.k > MOST_COMPONENTS or (name.turn or 0) > MOST_PASSES:
        raise InputError(f"{text}: the limits are {MOST_COMPONENTS} components and {MOST_PASSES} passes")
    return name


def parse(text: object, method: Method) -> Name:
    """The quantity of `method` that `text` names."""
    name = spelled(text)
    if (method.skips_blanks or method.earlier) and name.letter in _OF_PLAIN_MODELS:
        what = "with missing cells" if method.skips_blanks else f"in {method.title}"
        raise InputError(f"{name} cannot be checked {what}; leave it out")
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
        "w_1_pass_2 for one pass of the inner loop; also whole matrices such as W, and "
        f"{', '.join(letter for letter in PRINTED if letter not in ('r', 'unit_q'))}"
    )


def _exists(name: Name, method: Method) -> bool:
    if name.letter in PRINTED:
        is_of_x_alone = name.letter in ("mean_X", "sd_X", "r", "explained_x")
        has_meaning = is_of_x_alone or (method.follows_y if name.letter in _BEFORE_LOOP else method.has_y)
        return has_meaning and name.turn is None and (name.k > 0 or name.letter in MOMENTS)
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
        names += [Name(letter, k) for letter in method.stage(k, components).equations]
    return [*names, *map(Name, quantities.RESULTS)] if method.predicts else names
