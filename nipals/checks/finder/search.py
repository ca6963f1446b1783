"""Where in a workbook a given vector or matrix stands."""

import math
from bisect import bisect_left, bisect_right
from functools import cache

import numpy as np

from nipals.base.arrays import Array, Indices, Mask
from nipals.checks.finder.cells import ACROSS, DOWN, Block, Cells, is_on_a_sheet

EXACT = 1e-9  # of a block's size: how far two unrounded calculations may differ
_MOST_SPACING = 4  # a block may stand in every second, third or fourth row or column
_MOST_ANCHORS = 4  # the largest numbers of a block with holes, of which one must be there


class Search:
    """Finds blocks from their largest number, among the numbers sorted by size."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        sizes = np.nan_to_num(abs(cells.values), nan=np.inf)
        self._order = np.argsort(sizes, kind="stable")
        self._sizes: list[float] = sizes[self._order].tolist()
        self._coarsest = float(cells.units.max(initial=0.0))
        self._found: dict[tuple[object, ...], list[Block]] = {}
        self._windows: dict[tuple[int, ...], Block] = {}

    def find(self, value: Array, floor: float = 0.0, rounding: bool = True) -> list[Block]:
        """The blocks that hold `value`, in its shape, the likeliest first. A vector may have either sign.

        They may be out by `floor`, and with `rounding` by what their own last place allows.
        """
        key = (value.tobytes(), value.shape, floor, rounding)
        if key not in self._found:
            self._found[key] = self._find(value, floor, rounding)
        return self._found[key]

    def find_columns(self, value: Array, floor: float = 0.0, rounding: bool = True) -> list[Block]:
        """As `find`, but the columns of a matrix may stand anywhere."""
        if (whole := self.find(value, floor, rounding)) or 1 in value.shape:
            return whole
        columns: list[Block] = []
        for column in value.T[:, :, None]:
            blocks = self.find(column, floor, rounding)
            fresh = (one for one in blocks if not any(np.array_equal(one, other) for other in columns))
            block = next((one for one in fresh if np.vdot(self.cells.values[one], column) >= 0), None)
            if block is None:
                return []
            columns.append(block)
        return [np.hstack(columns)]

    def find_partly(self, value: Array, free: Mask, unexplained: Mask) -> list[Indices]:
        """The keys of the blocks that hold `value` in `free` cells, but have no number in up to a third.

        One of their largest numbers must be `unexplained`.
        """
        wanted, cells, layouts = value.ravel(), self.cells, _layouts(value.shape, 1)
        size = float(abs(wanted).max())
        if value.size < 3 or not np.isfinite(size):
            return []
        tolerances = EXACT * size + allowance(size) * cells.units
        anchors = np.argsort(-abs(wanted))[: min(value.size // 3 + 1, _MOST_ANCHORS)]
        candidates = np.flatnonzero(unexplained)
        misses = abs(abs(cells.values[candidates, None]) - abs(wanted[anchors]))
        hits, which = np.nonzero(misses <= tolerances[candidates, None])
        corners = cells.keys[candidates[hits], None] - layouts[:, anchors[which]].T
        keys = (corners[:, :, None] + layouts).reshape(-1, value.size)
        ids = cells.at(keys)
        present, found = ids >= 0, cells.values[ids]
        signs = np.sign((present * found) @ wanted)[:, None] if 1 in value.shape else 1
        fits = np.where(
            present, free[ids] & (abs(found - signs * wanted) <= tolerances[ids]), is_on_a_sheet(keys)
        )
        counts = present.sum(axis=1)
        fewest = np.where((present * cells.units[ids]).any(axis=1), 3, 2)  # two rounded numbers fit by chance
        is_enough = (counts < value.size) & (3 * counts >= 2 * value.size) & (counts >= fewest)
        return list(keys[fits.all(axis=1) & is_enough].reshape(-1, *value.shape))

    def windows(self, shape: tuple[int, ...]) -> Block:
        """Every unbroken block of this shape, as it stands or turned."""
        if shape not in self._windows:
            found = []
            for layout in _layouts(shape, 1):
                corners = self.cells.keys[self.cells.at(self.cells.keys + layout[-1]) >= 0]
                ids = self.cells.at(corners[:, None] + layout)
                found.append(ids[(ids >= 0).all(axis=1)])
            self._windows[shape] = np.concatenate(found).reshape(-1, *shape)
        return self._windows[shape]

    def _find(self, value: Array, floor: float, rounding: bool) -> list[Block]:
        wanted, cells = value.ravel(), self.cells
        anchor = int(abs(wanted).argmax())
        size = abs(wanted.item(anchor))
        floor, growth = max(floor, EXACT * size), allowance(size) * rounding
        reach = floor + growth * self._coarsest
        start, stop = bisect_left(self._sizes, size - reach), bisect_right(self._sizes, size + reach)
        if start == stop or not math.isfinite(size):
            return []
        hits = self._order[start:stop]
        hits = hits[abs(abs(cells.values[hits]) - size) <= floor + growth * cells.units[hits]]
        if not len(hits):
            return []
        # A few rounded numbers would turn up somewhere by chance, if they could be spaced out.
        layouts = _layouts(value.shape, _MOST_SPACING if value.size > 5 or reach < 1e-5 * size else 1)
        ids = cells.at(cells.keys[hits, None, None] + (layouts - layouts[:, anchor, None]))
        ids = ids.reshape(-1, value.size)
        ids = ids[ids.min(axis=1) >= 0]
        if not len(ids):
            return []
        found = cells.values[ids]
        miss = abs(found - wanted).max(axis=1)
        if 1 in value.shape:
            miss = np.minimum(miss, abs(found + wanted).max(axis=1))
        units = cells.units[ids].min(axis=1)
        near = miss <= floor + growth * units
        ids, roughly = ids[near], (miss > np.maximum(1.5 * units, EXACT * size))[near] * miss[near]
        order = np.lexsort(
            (ids[:, 0], np.ptp(cells.keys[ids], axis=1), cells.depth[ids].max(axis=1), roughly)
        )
        return list(ids[order].reshape(-1, *value.shape))


def allowance(size: float) -> float:
    """The units in the last place by which a rounded block of this size may miss, and still be recognised.

    It only locates the block. Whether the numbers are right is for the hand checker to say.
    """
    return 1.5 + 1.5 * size


@cache
def _layouts(shape: tuple[int, ...], spacing: int) -> Indices:
    """For each way in which a block can lie, the keys of its cells less that of the first."""
    rows, columns = np.indices(shape).reshape(2, -1)
    steps = [
        pair
        for gap in range(1, spacing + 1)
        for one, other in ((DOWN, ACROSS), (ACROSS, DOWN))
        for pair in ((one, other * gap), (one * gap, other))
    ]
    return np.unique([rows * down + columns * across for down, across in steps], axis=0)
