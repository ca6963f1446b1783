"""Whether variables have an order, as wavelengths do. Only then may a chart join their values by a line."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np

from nipals.base.arrays import TINY, Array

_NUMBERED = re.compile(r"(\D*)(\d+(?:[.,]\d+)?)(\D*(?:-1)?)")  # 900, nm900, 4000.5 cm-1
_FEWEST = 16  # fewer read as well as bars
_ROWS_ENOUGH = 200
_SMOOTH = 0.25  # the most that neighbours may differ, as a share of how much distant columns do


def style_over(names: Sequence[str], values: Array) -> Literal["line", "bars"]:
    """How to draw one number for each column of `values`."""
    return "line" if ordered(names, values) else "bars"


def ordered(names: Sequence[str], values: Array) -> bool:
    """Whether the names are places along a scale, or count columns that form a smooth curve.

    Q1, Q2, … only count, so the data must show that neighbours belong together.
    """
    parts = [found.groups() for name in names if (found := _NUMBERED.fullmatch(name))]
    if len(parts) < max(len(names), _FEWEST) or len({(before, after) for before, _, after in parts}) > 1:
        return False
    steps = np.diff([float(number.replace(",", ".")) for _, number, _ in parts])
    if not ((steps > 0).all() or (steps < 0).all()):
        return False
    is_scale = abs(steps).max() < 2 * abs(steps).min() and (abs(steps) != 1).any()
    return bool(is_scale) or _is_smooth(values[:_ROWS_ENOUGH])


def _is_smooth(values: Array) -> bool:
    values = np.nan_to_num(values)
    values = values / (abs(values).max(axis=0) + TINY)
    centred = values - values.mean(axis=0)
    columns = centred / (np.linalg.norm(centred, axis=0) + TINY)

    def unlike(lag: int) -> float:
        return float(np.median(((columns[:, lag:] - columns[:, :-lag]) ** 2).sum(axis=0)))

    return unlike(1) < _SMOOTH * unlike(values.shape[1] // 2)
