"""Quantities that are right but for a cell or two without a number: a blank, or a note."""

from dataclasses import replace

import numpy as np

from nipals.base.arrays import Indices
from nipals.checks.finder.cells import Cells
from nipals.checks.finder.placement import Placement
from nipals.checks.hand.names import Name


def with_holes(found: Placement) -> tuple[Name, Indices] | None:
    """The first missing quantity that stands among the unexplained cells with holes in it, and its keys."""
    if (~found.explained).sum() < 2:
        return None
    for step in found.missing:
        for value in step.values:
            for keys in found.search.find_partly(value, ~found.taken, ~found.explained):
                return step.name, keys
    return None


def filled(cells: Cells, keys: Indices) -> Cells:
    """The cells with the holes among `keys` added. A formula reads a hole as 0, and any other is NaN."""
    holes = keys[cells.at(keys) < 0]
    every = np.sort(np.append(cells.keys, holes))
    moved = every.searchsorted(cells.keys)
    values = np.full(len(every), np.nan)
    values[moved] = cells.values
    formulas = {int(moved[cell]): formula for cell, formula in cells.formulas.items()}
    cells = replace(cells, keys=every, values=values, formulas=formulas)
    read = frozenset[int]().union(*cells.reads)
    values[[cell for cell in cells.at(holes).tolist() if cell in read]] = 0.0
    return cells
