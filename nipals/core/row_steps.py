"""The steps of `preprocess=`. Each takes a row of X to a new row, before any column is centred or scaled."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from nipals.base.arguments import refusal
from nipals.base.arrays import EPS, Array, Mask
from nipals.base.errors import InputError
from nipals.base.matrix import Matrix
from nipals.core.rules import constant_range

MOST_STEPS = 20
MOST_DEGREE = 10


@dataclass(frozen=True)
class RowStep:
    name: ClassVar[str]
    title: ClassVar[str]
    learns: ClassVar[bool] = False  # whether it needs the training rows' mean, its `reference`

    def __str__(self) -> str:
        return self.name

    @property
    def in_words(self) -> str:
        return self.title

    def apply(self, table: Matrix, reference: Array | None) -> Array:
        """The new rows. A blank stays blank."""
        raise NotImplementedError


class Log10(RowStep):
    name = title = "log10"

    def apply(self, table: Matrix, reference: Array | None) -> Array:
        X = table.values
        if (X <= 0).any():
            i, j = np.argwhere(X <= 0)[0].tolist()
            raise InputError(
                f"log10 needs values above 0, but {table.cell(i, j)} is {X[i, j]:g} at that step; "
                "if it stands for a value that was not measured, make it a blank"
            )
        return np.log10(X)


class Snv(RowStep):
    """The standard normal variate: (row − its mean) ÷ its sd, with divisor p − 1."""

    name, title = "snv", "SNV"

    def apply(self, table: Matrix, reference: Array | None) -> Array:
        X = table.values
        _require_varying(table, "SNV divides each row by its standard deviation")
        deviations = X - np.nanmean(X, axis=1, keepdims=True)
        deviations /= np.nanmax(abs(deviations), axis=1, keepdims=True)  # so that no square overflows
        return np.asarray(deviations / np.nanstd(deviations, axis=1, ddof=1, keepdims=True))


class Msc(RowStep):
    """Multiplicative scatter correction: fit row ≈ α + β·reference, and return (row − α) ÷ β."""

    name, title = "msc", "MSC"
    learns = True

    def apply(self, table: Matrix, reference: Array | None) -> Array:
        assert reference is not None
        _require_varying(table, "MSC divides each row by its slope on the mean row")
        X = np.where(np.isnan(reference), np.nan, table.values)
        paired = np.where(np.isnan(X), np.nan, reference)
        level = np.nanmean(paired, axis=1, keepdims=True)
        rows, pattern = X - np.nanmean(X, axis=1, keepdims=True), paired - level
        rows /= np.nanmax(abs(rows), axis=1, keepdims=True)  # the result does not depend on a row's size
        size = np.nanmax(abs(pattern), axis=1, keepdims=True)
        if (size <= constant_range(EPS) * np.nanmax(abs(reference))).any():
            raise InputError("MSC needs a mean row that varies from column to column, and this one is flat")
        pattern /= size
        slope = np.nansum(rows * pattern, axis=1) / np.nansum(pattern**2, axis=1)
        _refuse_rows(table, abs(slope) <= constant_range(EPS), "MSC divides by each row's slope", "has none")
        return np.asarray(rows / slope[:, None] * size + level)


@dataclass(frozen=True)
class SavitzkyGolay(RowStep):
    """A derivative, per column, of the least-squares polynomial through a window of evenly spaced columns.

    Near an edge it is that of the first or last full window's polynomial.
    """

    name, title = "savgol", "Savitzky-Golay"
    window: int
    degree: int
    derivative: int

    def __str__(self) -> str:
        return f"{self.name}:{self.window},{self.degree},{self.derivative}"

    @property
    def in_words(self) -> str:
        return f"{self.title} (window {self.window}, degree {self.degree}, derivative {self.derivative})"

    @property
    def weights(self) -> Array:
        """Row i takes a window's values to the result at its position i."""
        half = self.window // 2
        positions = np.arange(-half, half + 1) / half
        powers = np.arange(self.degree + 1)
        to_polynomial = np.linalg.pinv(positions[:, None] ** powers)
        factors = np.array([math.perm(power, self.derivative) for power in range(self.degree + 1)])
        derivatives = factors * positions[:, None] ** np.maximum(powers - self.derivative, 0)
        return np.asarray(derivatives @ to_polynomial / float(half) ** self.derivative)

    def apply(self, table: Matrix, reference: Array | None) -> Array:
        X, window, half = table.values, self.window, self.window // 2
        if window > X.shape[1]:
            raise InputError(f"the window of {self} is wider than the {X.shape[1]} columns of X")
        table.require_finite(f"; {self} needs whole rows, so fill them in or leave those rows out")
        weights = self.weights
        middle = np.lib.stride_tricks.sliding_window_view(X, window, axis=1) @ weights[half]
        result = np.hstack([X[:, :window] @ weights[:half].T, middle, X[:, -window:] @ weights[-half:].T])
        # The derivative of a flat stretch is 0, and not rounding error that scaling would then magnify.
        rounding = 4 * EPS * window * abs(weights).sum(axis=1).max() * abs(X).max(axis=1, keepdims=True)
        return np.where(abs(result) <= rounding, 0.0, result) if self.derivative else result


_PLAIN = {step.name: step for step in (Log10(), Snv(), Msc())}
_WANTED = "'log10', 'snv', 'msc' or 'savgol:WINDOW,DEGREE,DERIVATIVE', or a list of those"


def step_named(text: Any) -> RowStep:
    name = "".join(text.lower().split()) if isinstance(text, str) else ""
    if name in _PLAIN:
        return _PLAIN[name]
    if not (found := re.fullmatch(r"savgol:(\d{1,4}),(\d{1,4}),(\d{1,4})", name)):
        raise refusal(text, "preprocess", _WANTED)
    window, degree, derivative = map(int, found.groups())
    if window < 3 or window % 2 == 0:
        raise InputError(f"the window of {name} must be an odd number, 3 or more")
    if not derivative <= degree < window or degree > MOST_DEGREE:
        raise InputError(f"{name} needs derivative ≤ degree < window, and a degree of at most {MOST_DEGREE}")
    return SavitzkyGolay(window, degree, derivative)


def step_names(given: Any) -> tuple[str, ...]:
    """The argument `preprocess`, checked, with each step in its one spelling."""
    steps = () if given is None else (given,) if isinstance(given, str) else given
    if not isinstance(steps, Sequence) or len(steps) > MOST_STEPS:
        raise refusal(given, "preprocess", f"{_WANTED} (at most {MOST_STEPS})")
    return tuple(str(step_named(step)) for step in steps)


def _require_varying(table: Matrix, because: str) -> None:
    low, high = np.nanmin(table.values, axis=1), np.nanmax(table.values, axis=1)
    _refuse_rows(table, high - low <= constant_range(EPS) * np.maximum(-low, high), because, "is constant")


def _refuse_rows(table: Matrix, bad: Mask, because: str, fault: str) -> None:
    if bad.any():
        raise InputError(f"{because}, but row {table.row_names[int(bad.argmax())]!r} {fault}; leave it out")
