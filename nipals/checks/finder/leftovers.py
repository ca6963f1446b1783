"""Whether a block that could not be placed may be part of the calculation."""

import re

import numpy as np

from nipals.base.arrays import Mask
from nipals.checks.finder.cells import Block
from nipals.checks.finder.placement import DATA, Placement, stage_of

_TOO_LARGE = 1000  # times a quantity's size: a year or a student's number, and no slip
_COUNT = re.compile(
    r"n( ?[-−] ?1)?|(number of )?(row|column|sample|predictor|response|component|pass|iteration|step)(e?s)?",
    re.IGNORECASE,
)
_CHECK = re.compile(r"\b(check|mean|average|sum|sd|st ?dev|length|norm)", re.IGNORECASE)
_STATISTIC = re.compile(r"=(AVERAGE|STDEV|VAR|CORREL|MIN|MAX)[.PS]*\(@(, ?@)?\)", re.IGNORECASE)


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
    if feeding[block].any():
        return True
    if (found.explained & ~data)[read].any():
        return not _is_a_statistic(found, block)
    is_used = any(not reads.isdisjoint(ids) for reads in cells.reads)
    return bool(data[read].any() and (is_used or block.size == data.sum() or _is_a_table(found, block)))


def _is_a_table(found: Placement, block: Block) -> bool:
    return any(
        other.owner == DATA and sorted(other.block.shape) == sorted(block.shape) for other in found.others
    )


def _is_a_statistic(found: Placement, block: Block) -> bool:
    """Such as the means of E, taken to see that they are 0."""
    formulas = (found.cells.formulas.get(cell) for cell in block.ravel().tolist())
    return all(formula and _STATISTIC.fullmatch(formula.outline) for formula in formulas)


def _may_be_an_answer(found: Placement, block: Block, is_typed_work: bool) -> bool:
    """Typed numbers do not show where they came from."""
    values = found.cells.values[block][found.cells.typed[block]]
    if (values % 1).any():
        return block.size > 1 or is_typed_work
    return is_typed_work and values.size > 0 and not _is_a_count(found, block) and _has_a_place(found, block)


def _is_a_count(found: Placement, block: Block) -> bool:
    """Or the 0 or 1 of a check, where its label says that it is one."""
    values, label = found.cells.values[block].ravel(), found.cells.label(block).strip(" :=")
    if set(values.tolist()) in ({0}, {1}) and _CHECK.search(label):
        return True
    if block.size == 1:
        return bool(_COUNT.fullmatch(label))
    return np.array_equal(values, np.arange(block.size) + 1)


def _has_a_place(found: Placement, block: Block) -> bool:
    """Whether a stage that is written lacks a quantity that these whole numbers could be."""
    stages, smallest = set(map(stage_of, found.placed)), abs(found.cells.values[block]).min()
    return any(
        stage_of(step.name) in stages
        and (step.result.size == 1) == (block.size == 1)
        and (np.sort(step.result.shape) <= np.sort(block.shape)).all()
        and smallest < _TOO_LARGE * max(abs(step.result).max(), 1)
        for step in found.missing
    )
