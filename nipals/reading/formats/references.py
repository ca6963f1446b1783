"""References to cells, such as B4:E8 or Data!$B$4."""

import re
from typing import NamedTuple

import numpy as np

from nipals.base.arrays import Indices
from nipals.reading.formats.grid import Grid

_CELL = r"\$?([A-Za-z]{1,3})\$?([1-9][0-9]{0,6})"
_REFERENCE = re.compile(rf"(?:(?:'((?:[^']|'')+)'|([^'!]+))!)?{_CELL}(?::{_CELL})?")


class Area(NamedTuple):
    """Rows count from 1, as in a sheet, and columns from 0, as in a grid. Both ends belong to it."""

    sheet: str | None
    top: int
    left: int
    bottom: int
    right: int

    def rows(self, grid: Grid) -> Indices:
        return np.flatnonzero((grid.numbers >= self.top) & (grid.numbers <= self.bottom))

    def columns(self, grid: Grid) -> Indices:
        return np.arange(self.left, min(self.right + 1, grid.kinds.shape[1]))


def area_of(reference: str) -> Area | None:
    match = _REFERENCE.fullmatch(reference.strip())
    if not match:
        return None
    top, bottom = sorted((int(match[4]), int(match[6] or match[4])))
    left, right = sorted((_column(match[3]), _column(match[5] or match[3])))
    return Area(match[1].replace("''", "'") if match[1] else match[2], top, left, bottom, right)


def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**k for k, letter in enumerate(reversed(letters.upper()))) - 1
