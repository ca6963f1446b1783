"""The numbers of a workbook, with their formulas and the cells that those read.

A cell's *key* says where it is, and its *id* is its place among the numbers. A `Block` is a matrix of ids.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import numpy as np

from nipals.base.arrays import Array, Indices, Mask

type Block = Indices

ACROSS, DOWN, SHEET = 1, 1 << 16, 1 << 40  # what a step in each direction adds to a key
_MOST_DECIMALS = 7  # a number with more is taken to be unrounded
_ONLY_MOVES = re.compile(r"=[-+]?(@|TRANSPOSE\(@\)|INDEX\(@[,\d ]*\))", re.IGNORECASE)


def key_of(sheet: int, row: int, column: int) -> int:
    """Rows count from 1, and sheets and columns from 0."""
    return sheet * SHEET + row * DOWN + column


def position(key: int) -> tuple[int, int, int]:
    """The sheet, row and column."""
    return key // SHEET, key % SHEET // DOWN, key % DOWN


def is_on_a_sheet(keys: Indices) -> Mask:
    """False for a step past the top or the left edge."""
    return np.asarray((keys % SHEET >= DOWN) & (keys % SHEET < SHEET // 2) & (keys % DOWN < DOWN // 2))


def cell_name(key: int) -> str:
    """B73."""
    _, row, column = position(key)
    letters = ""
    while column >= 0:
        letters, column = chr(65 + column % 26) + letters, column // 26 - 1
    return f"{letters}{row}"


class Reference(NamedTuple):
    """A cell or a range in a formula, by the keys of its corners."""

    first: int
    last: int
    text: str


class CellFormula(NamedTuple):
    """`outline` is the text with @ for each reference, which filling a formula leaves as it is."""

    text: str
    outline: str
    references: tuple[Reference, ...]


@dataclass(frozen=True, eq=False)
class Cells:
    """`values` is NaN for an error or a hole. `texts` has those errors and all labels, by key."""

    sheets: tuple[str, ...]
    keys: Indices  # in rising order
    values: Array
    formulas: Mapping[int, CellFormula]  # by id
    texts: Mapping[int, str]
    names: Mapping[str, Reference]

    def __len__(self) -> int:
        return len(self.keys)

    def at(self, keys: Indices) -> Block:
        """The ids of these keys, and −1 where there is no number."""
        ids = np.minimum(self.keys.searchsorted(keys), len(self) - 1)
        return np.where(self.keys[ids] == keys, ids, -1)

    def within(self, reference: Reference) -> Indices:
        start, stop = self.keys.searchsorted([reference.first, reference.last + 1])
        columns = self.keys[start:stop] % DOWN
        return start + np.flatnonzero(
            (columns >= reference.first % DOWN) & (columns <= reference.last % DOWN)
        )

    def address(self, ids: list[int] | Block) -> str:
        """The range around some cells of one sheet, with the sheet's name if there are several."""
        sheets, rows, columns = zip(*map(position, self.keys[ids].ravel().tolist()), strict=True)
        corners = (key_of(0, min(rows), min(columns)), key_of(0, max(rows), max(columns)))
        area = ":".join(dict.fromkeys(map(cell_name, corners)))
        if len(self.sheets) == 1:
            return area
        title = self.sheets[sheets[0]]
        return f"{title}!{area}" if title.isidentifier() else "'{}'!{}".format(title.replace("'", "''"), area)

    def label(self, block: Block) -> str:
        """The text just left of a block, or else just above it."""
        keys = self.keys[block].ravel()
        corner, is_column = int(keys.min()), len(keys) > 1 and len(set(keys % DOWN)) == 1
        steps = (DOWN, ACROSS) if is_column else (ACROSS, DOWN, DOWN + ACROSS)
        return next((self.texts[corner - step] for step in steps if corner - step in self.texts), "")

    @cached_property
    def reads(self) -> list[frozenset[int]]:
        """For each cell, those that its formula refers to."""
        areas = {area for formula in self.formulas.values() for area in formula.references}
        inside = {area: self.within(area).tolist() for area in areas}
        reads: list[frozenset[int]] = [frozenset()] * len(self)
        for cell, formula in self.formulas.items():
            reads[cell] = frozenset().union(*(inside[area] for area in formula.references)) - {cell}
        return reads

    @cached_property
    def depth(self) -> Indices:
        """The longest chain of formulas that leads to each cell. A circle of references leaves no order."""
        depth = [0] * len(self)
        try:
            for cell in TopologicalSorter(dict(enumerate(self.reads))).static_order():
                depth[cell] = 1 + max((depth[read] for read in self.reads[cell]), default=-1)
        except CycleError:
            depth = [int(bool(reads)) for reads in self.reads]
        return np.array(depth, dtype=np.intp)

    @cached_property
    def typed(self) -> Mask:
        """The cells that read no other."""
        return np.asarray(self.depth == 0)

    @cached_property
    def moved(self) -> Mask:
        """The cells that only repeat another, with either sign."""
        moved = np.zeros(len(self), dtype=bool)
        moved[[cell for cell, one in self.formulas.items() if _ONLY_MOVES.fullmatch(one.outline)]] = True
        return moved

    @cached_property
    def units(self) -> Array:
        """One unit in the last place of each typed or rounded number, and 0 for the others."""
        decimals = np.full(len(self), np.inf)
        for places in range(_MOST_DECIMALS, -1, -1):
            with np.errstate(all="ignore"):
                decimals[abs(self.values.round(places) - self.values) <= 1e-14 * abs(self.values)] = places
        rounds = [
            cell for cell, one in self.formulas.items() if re.search("ROUND|TRUNC", one.outline.upper())
        ]
        may_be_rounded = self.typed.copy()
        may_be_rounded[rounds] = True
        telling = decimals[may_be_rounded & (decimals >= 2)]  # 0.5 may stand for 0.500
        usual = np.sort(telling)[len(telling) // 2] if len(telling) else np.inf
        return np.where(may_be_rounded, 10.0 ** -np.where(decimals >= 2, decimals, usual), 0.0)

    def upstream(self, ids: Iterable[int], through: Mask) -> set[int]:
        """The cells that these read, and those read in turn by any of them that `through` marks."""
        found: set[int] = set()
        waiting = list(ids)
        while waiting:
            new = self.reads[waiting.pop()] - found
            found |= new
            waiting += [cell for cell in new if through[cell]]
        return found

    def rectangles(self, chosen: Mask) -> list[Block]:
        """The chosen cells, cut into rectangles from the top left."""
        left = dict(zip(self.keys[chosen].tolist(), np.flatnonzero(chosen).tolist(), strict=True))
        blocks = []
        for corner in list(left):
            width, rows = 0, list[list[int]]()
            while corner + width in left:
                width += 1
            while width and all(corner + len(rows) * DOWN + j in left for j in range(width)):
                start = corner + len(rows) * DOWN
                rows.append([left.pop(start + j) for j in range(width)])
            blocks += [np.array(rows)] if rows else []
        return blocks
