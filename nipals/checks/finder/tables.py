"""Which typed numbers are X and which are Y: the split from which the weights on the sheet follow."""

from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from nipals.base.arrays import Array
from nipals.base.errors import InputError
from nipals.checks.finder.cells import ACROSS, DOWN, Block, Cells
from nipals.checks.finder.locate import Locator
from nipals.checks.finder.search import Search
from nipals.checks.finder.working import Leading
from nipals.checks.hand.guesses import Pins, guesses
from nipals.checks.hand.sheet import MOST_CELLS
from nipals.core.data import Data, pair
from nipals.core.methods import PLS
from nipals.core.scaling import scalings
from nipals.core.settings import Settings

_MOST_TABLES = 4  # the first blocks of typed numbers, among which the data are sought
_SUMMARY_LINES = 2  # typed means and standard deviations may follow the data without a gap
_SETTLED = Leading(PLS.driver)


def find_tables(search: Search, pins: Pins) -> tuple[Block, Block] | None:
    """X and Y, if one choice explains more of the workbook than any other."""
    scores = []
    for x, y in _splits(search.cells):
        try:
            data = pair(search.cells.values[x], search.cells.values[y])
            if _has_weights(search, data):
                possible = guesses(y.shape[1], pins, Settings())
                walk = Locator(search, data, possible, None).walks(possible)[0]
                if sum(name.k > 0 for name in walk.placed) > 1:
                    scores.append((walk.score, x, y))
        except InputError:  # these numbers can be no data
            continue
    scores.sort(key=lambda scored: -scored[0])
    if not scores or (len(scores) > 1 and scores[0][0] == scores[1][0]):
        return None
    return scores[0][1:]


def _splits(cells: Cells) -> Iterator[tuple[Block, Block]]:
    """Each table cut in two, and each pair of tables, with the samples in rows or in columns."""
    read = np.zeros(len(cells), dtype=bool)
    read[list(frozenset().union(*cells.reads))] = True
    typed = cells.typed & read if read.any() else cells.typed
    blocks = [block for block in cells.rectangles(typed) if max(block.shape) > 2 and block.size <= MOST_CELLS]
    for turned in (False, True):
        tables = [_without_counter(cells, block.T if turned else block) for block in blocks[:_MOST_TABLES]]
        for extra in range(1 if read.any() else _SUMMARY_LINES + 1):
            cut = [table[: len(table) - extra] for table in tables if len(table) - extra > 2 and table.size]
            for table in cut:
                for j in range(1, table.shape[1]):
                    yield from _both_ways(table[:, :j], table[:, j:])
            yield from ((x, y) for x, y in permutations(cut, 2) if len(x) == len(y) and x.shape[1] > 1)


def _both_ways(*sides: Block) -> Iterator[tuple[Block, Block]]:
    return ((x, y) for x, y in permutations(sides) if x.shape[1] > 1)


def _without_counter(cells: Cells, table: Block) -> Block:
    is_counted = len(table) > 3 and np.array_equal(cells.values[table[:, 0]], np.arange(len(table)) + 1)
    return table[:, 1:] if is_counted else table


def _has_weights(search: Search, data: Data) -> bool:
    """Whether the w of a first pass, or a settled one, is anywhere in the workbook."""
    for scale in (True, "x", False):
        x, y = scalings(data, Settings(scale=scale))
        known = {"E": x.apply(data.X), "F": y.apply(data.Y)}
        weights: list[Array] = [_SETTLED.value(known)]
        for column in known["F"].T[:, :, None]:
            weights += [PLS.loop["w"].value(known | {"u": column}), known["E"].T @ column]
        if any(search.find(vector) for vector in weights):
            return True
    return False


def names_of(cells: Cells, table: Block) -> tuple[Sequence[str] | None, Sequence[str] | None]:
    """The labels of a table's columns and of its rows, where each has a different one."""

    def beside(line: Block, step: int) -> Sequence[str] | None:
        texts = [cells.texts.get(key - step, "") for key in cells.keys[line].tolist()]
        return texts if all(texts) and len(set(texts)) == len(texts) else None

    down = int(cells.keys[table[1, 0]] - cells.keys[table[0, 0]])
    return beside(table[0], down), beside(table[:, 0], DOWN + ACROSS - down)
