"""References to cells, such as B4:E8, Data!$B$4 or C:G."""

import re
from typing import NamedTuple

import numpy as np

from nipals.base.arrays import Indices
from nipals.reading.formats.grid import Grid

_SHEET = r"(?:(?:'((?:[^']|'')+)'|([^'!]+))!)?"
_CELL = r"\$?([A-Za-z]{1,3})\$?([1-9][0-9]{0,6})"
_CELLS = re.compile(rf"{_SHEET}{_CELL}(?::{_CELL})?")
_WHOLE_COLUMNS = re.compile(rf"{_SHEET}\$?([A-Z]{{1,3}})():\$?([A-Z]{{1,3}})()")
_LAST_ROW = 10**9


class Area(NamedTuple):
    """Rows count from 1, as in a sheet, and columns from 0, as in a grid. Both ends belong to it."""

    sheet: str | None
    top: int
    left: int
    bottom: int
    right: int

    @property
    def whole(self) -> bool:
        return self.bottom == _LAST_ROW

    def rows(self, grid: Grid) -> Indices:
        return np.flatnonzero((grid.numbers >= self.top) & (grid.numbers <= self.bottom))

    def columns(self, grid: Grid) -> Indices:
        return np.arange(self.left, min(self.right + 1, grid.kinds.shape[1]))

    def holds_cells(self, grid: Grid) -> bool:
        return bool(len(self.rows(grid)) and len(self.columns(grid)))


def area_of(reference: str) -> Area | None:
    match = _CELLS.fullmatch(reference.strip()) or _WHOLE_COLUMNS.fullmatch(reference.strip())
    if not match:
        return None
    top, bottom = sorted((int(match[4] or 1), int(match[6] or match[4] or _LAST_ROW)))
    left, right = sorted((column_number(match[3]), column_number(match[5] or match[3])))
    return Area(match[1].replace("''", "'") if match[1] else match[2], top, left, bottom, right)


def absolute(reference: str) -> str:
    """$B$4:$E$8 for B4:E8."""
    return re.sub(r"([A-Z]+|\d+)", r"$\1", reference.replace("$", "").upper())


def column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**k for k, letter in enumerate(reversed(letters.upper()))) - 1
