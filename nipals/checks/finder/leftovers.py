"""Whether a block that could not be placed may be part of the calculation."""

import numpy as np

from nipals.base.arrays import Mask
from nipals.checks.finder.cells import Block
from nipals.checks.finder.placement import DATA, Placement


def leftovers(found: Placement) -> tuple[list[Block], list[Block]]:
    """The blocks that are in the chain, and those that stand aside from it."""
    cells = found.cells
    data, work = np.zeros((2, len(cells)), dtype=bool)
    for other in found.others:
        data[other.block] |= other.owner == DATA
    work[found.explained & ~data] = True
    feeding = np.zeros(len(cells), dtype=bool)
    feeding[list(cells.upstream(np.flatnonzero(found.taken).tolist(), ~data))] = True
    is_typed_work = bool(2 * (cells.typed & work).sum() > work.sum())
    chain: list[Block] = []
    aside: list[Block] = []
    for block in cells.rectangles(~found.explained):
        matters = _matters(found, block, data, feeding) or _may_be_an_answer(found, block, is_typed_work)
        (chain if matters else aside).append(block)
    return chain, aside


def _matters(found: Placement, block: Block, data: Mask, feeding: Mask) -> bool:
    """By its formulas: a quantity is made from it, or it is more than a single number made from the work."""
    cells, ids = found.cells, block.ravel().tolist()
    read = list(cells.upstream(ids, ~found.explained))
    if block.size == 1:  # such as a count, a test of convergence or a correlation
        in_a_group = any(not found.explained[cell] and not cells.typed[cell] for cell in read)
        return bool(np.isnan(cells.values[block]).any() or (feeding[block].any() and in_a_group))
    if feeding[block].any() or (found.explained & ~data)[read].any():
        return True
    is_used = any(not reads.isdisjoint(ids) for reads in cells.reads)
    return bool(data[read].any() and (is_used or block.size == data.sum() or _is_a_table(found, block)))


def _is_a_table(found: Placement, block: Block) -> bool:
    return any(
        other.owner == DATA and sorted(other.block.shape) == sorted(block.shape) for other in found.others
    )


def _may_be_an_answer(found: Placement, block: Block, is_typed_work: bool) -> bool:
    """Typed numbers do not show where they came from. Whole ones are taken for counters and labels."""
    values = found.cells.values[block][found.cells.typed[block]]
    return bool((values % 1).any()) and (block.size > 1 or is_typed_work)
