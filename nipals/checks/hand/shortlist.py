"""A quick first look: which guesses' exact answers lie near the written ones.

One calculation serves all the conventions of a model, since they differ only by their factors.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np

from nipals.base.arrays import TINY, Array
from nipals.checks.hand.guesses import Guess
from nipals.checks.hand.names import PRINTED, RESULTS, Name
from nipals.checks.hand.precision import largest_size
from nipals.checks.hand.sheet import AnswerSheet, Entry
from nipals.checks.hand.track import Track
from nipals.core.conventions import ABDI, sizes

_FAR = 0.3  # a relative distance beyond which all wrong answers are alike
_NEAR = 3.0  # how much further off than the nearest a guess may be
_ENOUGH = 12  # quantities to look at
_FADING = 0.8  # later quantities count less, as a slip may have come before them


def nearest_first(sheet: AnswerSheet, guesses: Sequence[Guess], answers: Sequence[Name]) -> list[Guess]:
    """The guesses worth a full replay. Among those that are as near as each other, the order is kept."""
    models = [_Model(sheet, list(group)) for _, group in groupby(guesses, lambda guess: guess.settings)]
    names = [name for name in answers if name.turn is None and name.letter not in RESULTS]
    results = [name for name in answers if name.letter in RESULTS]
    for place, name in enumerate((names + results[:1] * (len(names) < 4))[:_ENOUGH]):
        for model in models:
            model.distances += model.distance(name) * _FADING**place
        least = min(float(model.distances.min()) for model in models)
        models = [model for model in models if model.distances.min() <= least + 1.5 * _NEAR]
    pairs = [pair for model in models for pair in zip(model.distances.tolist(), model.guesses, strict=True)]
    least = min(distance for distance, _ in pairs)
    pairs.sort(key=lambda pair: int(4 * (pair[0] - least)))
    return [guess for distance, guess in pairs if distance <= least + _NEAR]


class _Model:
    """The guesses that share their settings, and how far the sheet is from each."""

    def __init__(self, sheet: AnswerSheet, guesses: list[Guess]) -> None:
        self.base = Track(sheet, _in_our_convention(guesses[0]), "none")
        self.base.signed = False
        self.guesses, self.distances = guesses, np.zeros(len(guesses))
        self.sizes: dict[int, dict[str, Array]] = {}

    def distance(self, name: Name) -> Array:
        base, entry = self.base, self.base.sheet.entries[name]
        if name.letter in RESULTS:
            exact = np.array([base.branch(number).value(name)[0] for number in base.sheet.counts])
            return np.asarray(_distance(entry, exact).min())
        if name.letter in PRINTED and name.letter != "r":
            forms = np.array([base.estimate(name, formula)[0] for formula in base.formulas(name)])
            return np.asarray(_distance(entry, forms, signed=name.letter != "unit_q").min())
        if name.letter not in (*base.method.vectors, "r"):
            return _distance(entry, base.value(name))
        if name.k not in self.sizes:
            self.sizes[name.k] = _sizes(base, name.k)
        factors = [guess.convention.factor(name.letter).value(self.sizes[name.k]) for guess in self.guesses]
        return _distance(entry, np.array(factors)[:, None] * base.value(name), signed=False)


@cache
def _in_our_convention(guess: Guess) -> Guess:
    return replace(guess, convention=ABDI)


def _sizes(base: Track, k: int) -> dict[str, Any]:
    w, p = (base.value(Name(letter, k)).T for letter in "wp")
    b = base.value(Name("b", k))[0] if base.method.has_y else np.ones(1)
    E = base.value(Name("E", k - 1))[0]
    found = {symbol: size[0] for symbol, size in sizes(w, p, b, (E * E).sum(axis=0)).items()}
    if base.method.skips_blanks:  # p′w is then no longer the length of the scores
        found["s"] = np.linalg.norm(
            base.method.loop["t"].parts["of"].value({"E": E, "M": base.sheet.present["X"], "w": w})
        )
    return found


def _distance(entry: Entry, exact: Array, signed: bool = True) -> Array:
    """The logarithm of the typical relative miss, for each row of `exact`. Within rounding, all are equal."""
    written, exact = entry.values[entry.given], exact[:, entry.given]
    misses = np.sort(abs(exact - written if signed else abs(exact) - abs(written)), axis=1)
    kept = max(1, len(written) - 1)  # the worst cell may be a slip of the pen
    typical = misses[:, :kept].sum(axis=1) / kept
    floor, size = largest_size(np.asarray(entry.unit)), max(largest_size(written), TINY)
    return np.asarray(np.log(np.fmin(np.maximum(typical, floor) / size, _FAR)))
