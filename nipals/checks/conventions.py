"""The scalings in which other tools print the same NIPALS components.

With s = ‖Ew‖ = p′w and g = ‖p‖, each of them multiplies our vectors by plain numbers.
"""

from collections.abc import Callable
from typing import Any, NamedTuple


class Factors(NamedTuple):
    """What multiplies each of our quantities. The rotation's column r takes the factor of t."""

    w: Any
    t: Any
    p: Any
    c: Any
    u: Any
    b: Any


class Family(NamedTuple):
    title: str
    factors: Callable[[Any, Any, Any], Factors]  # of s, g and b: numbers, arrays or spreadsheet expressions
    words: str = ""  # the same factors, for a legend

    @property
    def legends(self) -> dict[str, str]:
        return dict(zip(Factors._fields, self.words.split(), strict=True))


FAMILIES = {
    "abdi": Family(
        "Abdi (w, t and c of unit length)", lambda s, g, b: Factors(1, 1, 1, 1, 1, 1), "1 1 1 1 1 1"
    ),
    "wold": Family(
        "Wold (w of unit length, t = Ew, inner slope 1)",
        lambda s, g, b: Factors(1, s, 1 / s, b / s, s / b, 1 / b),
        "1 s 1/s b/s s/b 1/b",
    ),
    "mixomics": Family(
        "mixOmics (w and c of unit length, t = Ew)",
        lambda s, g, b: Factors(1, s, 1 / s, 1, 1, 1 / s),
        "1 s 1/s 1 1 1/s",
    ),
    "geladi": Family(
        "Geladi and Kowalski (p and c of unit length)",
        lambda s, g, b: Factors(g / s, g, 1 / g, 1, 1, 1 / g),
        "g/s g 1/g 1 1 1/g",
    ),
}
