"""How many digits a person kept, read from the numbers that they wrote."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import median_high, median_low

import numpy as np

from nipals.base.arrays import TINY, Array
from nipals.base.wording import count
from nipals.checks.hand.names import MOMENTS, SHARES, Name

FINEST = 1e-6  # of a quantity's largest entry: nothing is held to more digits than this
_FULL = 10  # significant figures from which a number is taken to be unrounded
_SAMPLE = 200  # cells of one quantity that are enough to read its precision


@dataclass(frozen=True)
class Precision:
    """A number of decimals, or else of significant figures. An exercise may have `asked` for decimals."""

    digits: int
    significant: bool = False
    asked: int = 0

    def held_to(self, decimals: int) -> Precision:
        digits = self.digits if self.significant else max(self.digits, decimals)
        return Precision(digits, self.significant, decimals)

    def __str__(self) -> str:
        if self.digits >= _FULL:
            return "full precision"
        return count(self.digits, "significant figure" if self.significant else "decimal")

    def text(self, value: float) -> str:
        """A number with two digits more than were kept, less any trailing zeros."""
        if self.significant or self.digits > 6 or not abs(value) < 1e9:
            return f"{value:z.{min(self.digits + 2, 8)}g}"
        return f"{value:z.{self.digits + 2}f}".rstrip("0").rstrip(".")

    def unit(self, values: Array, finest: float = FINEST) -> Array | float:
        """One unit in the last place of each value."""
        floor = finest * largest_size(values)
        if not self.significant:
            return max(10.0**-self.digits, floor, TINY)
        units = _leading(values) * 10.0 ** (1 - self.digits)
        return np.maximum(np.minimum(units, 10.0**-self.asked) if self.asked else units, max(floor, TINY))

    def working_unit(self, values: Array) -> Array | float:
        """The same for values that were not written down. Nobody rounds those away altogether."""
        if self.significant:
            return self.unit(values)
        largest = largest_size(values)
        return min(max(10.0**-self.digits, FINEST * largest), largest / 2)


def largest_size(values: Array) -> float:
    sizes = abs(values)
    return float(sizes.item(sizes.argmax()))  # on a few numbers, several times as fast as `max`


def finite(values: Array) -> Array:
    """0 in place of a missing cell or an overflow."""
    return np.where(np.isfinite(values), values, 0.0)


def infer(cells: Mapping[Name, Array]) -> tuple[Precision, dict[Name, Precision]]:
    """The sheet's usual precision, and each quantity's own."""
    steps = {name: values for name, values in cells.items() if name.letter not in SHARES}
    usual, own = _of_steps(steps) if steps or not cells else (Precision(_FULL), {})  # as a program works
    for letter in SHARES:
        if shares := {name: values for name, values in cells.items() if name.letter == letter}:
            own |= dict.fromkeys(shares, _of_shares(np.concatenate(list(shares.values()))))
    return usual, own


def _of_shares(values: Array) -> Precision:
    """Percentages are printed with few decimals or none, whatever the rest of the page has."""
    places = max((pair[0] for pair in _digits(values)), default=0)
    return Precision(places if np.nanmax(values) > 1 else max(places, 2))


def _of_steps(cells: Mapping[Name, Array]) -> tuple[Precision, dict[Name, Precision]]:
    """Trailing zeros are lost and a slip may add a digit, so no one cell decides. Integers say nothing."""
    digits = {name: _digits(values) for name, values in cells.items()}
    every = [pair for pairs in digits.values() for pair in pairs]
    if not every:
        return Precision(2), dict.fromkeys(cells, Precision(2))
    (_, same_places), (figures, same_figures) = (
        Counter(column).most_common(1)[0] for column in zip(*every, strict=True)
    )
    if same_figures > 1.25 * same_places + 1 and 1 < figures < _FULL:
        usual = Precision(figures, True)
        return usual, dict.fromkeys(cells, usual)
    places = {name: [pair[0] for pair in pairs] for name, pairs in digits.items()}
    # Centred data are often exact at one decimal, and so may a number or two be by chance.
    telling = [n for name, found in places.items() if name.slot not in ("E0", "F0", *MOMENTS) for n in found]
    common = median_high(telling or [pair[0] for pair in every])
    common = max(common, 2) if len(telling) < 3 or max(telling) > 1 else common
    own = {
        name: max(min(max(found), max(common, median_low(found))), min(common, 2))
        for name, found in places.items()
        if found
    }
    return Precision(common), {name: Precision(own.get(name, common)) for name in cells}


def _digits(values: Array) -> list[tuple[int, int]]:
    """The decimals and significant figures of each value that is not blank or whole."""
    found = []
    for value in values[np.isfinite(values)][:_SAMPLE].tolist():
        mantissa, exponent = f"{abs(value):.11e}".split("e")
        figures = len(mantissa.rstrip("0")) - 1
        if value and (places := figures - 1 - int(exponent)) > 0:
            found.append((max(places, _FULL) if figures >= _FULL else places, figures))
    return found


def _leading(values: Array) -> Array:
    return np.asarray(10.0 ** np.floor(np.log10(np.maximum(abs(values), TINY))))
