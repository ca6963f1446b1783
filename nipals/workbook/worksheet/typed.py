"""What a student has typed into one block, as formulas can use it."""

from typing import NamedTuple

import numpy as np

from nipals.workbook.book import Block
from nipals.workbook.formula import Expr, call
from nipals.workbook.worksheet.estimates import Scratch

LEAST_DECIMALS, _MOST_DECIMALS = 2, 6


class Typed(NamedTuple):
    filled: Block  # 1 where a cell is not empty
    given: Block  # 1 where it holds a number
    numbers: Block  # and 0 elsewhere
    decimals: Block  # of each number, and at least those asked for

    @property
    def how_many(self) -> Expr:
        return call("SUM", self.given)


def typed_in(block: Block, scratch: Scratch) -> Typed:
    def while_empty(text: str) -> Block:
        return scratch.cells(Expr(text, "", block.shape, lambda: np.zeros(block.shape)))

    cells = block.address
    filled = while_empty(f'1*IFERROR({cells}<>"",TRUE)')
    given = while_empty(f"{filled.address}+0*{cells}")  # text gives an error, which counts as 0
    numbers = while_empty(f"1*{cells}")
    decimals = 0 * numbers + LEAST_DECIMALS
    for places in range(LEAST_DECIMALS, _MOST_DECIMALS):
        shifted = numbers * 10**places
        decimals = decimals + (call("ABS", shifted - call("INT", shifted + 0.5)) > 1e-5)
    return Typed(filled, given, numbers, scratch.cells(decimals))


def usual_unit(blocks: list[Typed], scratch: Scratch, otherwise: Expr | float) -> Block:
    """One unit in the last place that the numbers of these blocks mostly have. Whole ones say nothing."""
    telling = [(1 - one.numbers.equals(call("INT", one.numbers)), one.decimals) for one in blocks]
    sums = scratch.tiled([[call("SUM", cells), call("SUM", cells * places)] for cells, places in telling])
    places = call("INT", call("SUM", sums.col(1)) / call("SUM", sums.col(0)) + 0.5)
    return scratch.cells(call("IFERROR", 1 / (0 * places + 10) ** places, otherwise))
