"""A quick first look: which readings' exact answers lie near the written ones.

One calculation serves all the scalings of a model, since they differ only by `nipals.checks.conventions`.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from nipals.base.arrays import TINY, Array, norm
from nipals.checks.conventions import FAMILIES, Factors
from nipals.checks.hand.dialects import Reading, dialect
from nipals.checks.hand.formulas import Product
from nipals.checks.hand.names import FINALS, Name
from nipals.checks.hand.replay import Track
from nipals.checks.hand.sheet import Entry, Sheet

_FAR = 0.3  # a relative distance beyond which all wrong answers are alike
_NEAR = 3.0  # how much further off than the nearest a reading may be
_ENOUGH = 12  # quantities to look at
_FADING = 0.8  # later quantities count less, as a slip may have come before them


def nearest_first(sheet: Sheet, readings: Sequence[Reading], answers: Sequence[Name]) -> list[Reading]:
    """The readings worth a full replay. Among those that are as near as each other, the order is kept."""
    models = [_Model(sheet, list(group)) for _, group in groupby(readings, lambda reading: reading.settings)]
    names = [name for name in answers if name.turn is None and name.letter not in FINALS]
    finals = [name for name in answers if name.letter in FINALS]
    for place, name in enumerate((names + finals[:1] * (len(names) < 4))[:_ENOUGH]):
        for model in models:
            model.distances += model.distance(name) * _FADING**place
        least = min(model.distances.min() for model in models)
        models = [model for model in models if model.distances.min() <= least + 1.5 * _NEAR]
    pairs = [pair for model in models for pair in zip(model.distances.tolist(), model.readings, strict=True)]
    least = min(distance for distance, _ in pairs)
    pairs.sort(key=lambda pair: int(4 * (pair[0] - least)))
    return [reading for distance, reading in pairs if distance <= least + _NEAR]


class _Model:
    """The readings that share their settings, and how far the sheet is from each."""

    def __init__(self, sheet: Sheet, readings: list[Reading]) -> None:
        settings = readings[0].settings
        self.base = Track(
            sheet, Reading(settings, dialect("abdi", settings.method, sheet.data.shape[2])), "none"
        )
        self.base.signed = False
        self.readings, self.distances = readings, np.zeros(len(readings))
        self.factors: dict[int, Array] = {}

    def distance(self, name: Name) -> Array:
        base, entry = self.base, self.base.sheet.entries[name]
        if name.letter in FINALS:
            exact = np.array([base.branch(number).value(name)[0] for number in base.sheet.counts])
            return np.asarray(_distance(entry, exact).min())
        if name.letter not in Factors._fields:
            return _distance(entry, base.value(name))
        if name.k not in self.factors:
            self.factors[name.k] = _factors(base, [reading.dialect.key for reading in self.readings], name.k)
        exact = self.factors[name.k][:, Factors._fields.index(name.letter), None] * base.value(name)
        return _distance(entry, exact, signed=False)


def _factors(base: Track, keys: list[str], k: int) -> Array:
    w, p, b = (base.value(Name(letter, k))[0] for letter in "wpb")
    s, rows = np.float64(p @ w), []
    for key in keys:
        if key in FAMILIES:
            rows.append(FAMILIES[key].factors(s, np.float64(norm(p)), b[0]))
        else:
            phi = norm(base.estimate(Name("w", k), Product("E′", "f", "columns" if key == "islr" else "")))
            rows.append(Factors(phi, phi * s, 1 / (phi * s), 1, 1, 1 / (phi * s)))
    return np.array(rows, dtype=float)


def _distance(entry: Entry, exact: Array, signed: bool = True) -> Array:
    """The logarithm of the typical relative miss, for each row of `exact`. Within rounding, all are equal."""
    written, exact = entry.values[entry.given], exact[:, entry.given]
    misses = np.sort(abs(exact - written if signed else abs(exact) - abs(written)), axis=1)
    kept = max(1, len(written) - 1)  # the worst cell may be a slip of the pen
    typical = misses[:, :kept].sum(axis=1) / kept
    floor, size = np.max(entry.unit), max(abs(written).max(), TINY)
    return np.asarray(np.log(np.fmin(np.maximum(typical, floor) / size, _FAR)))
