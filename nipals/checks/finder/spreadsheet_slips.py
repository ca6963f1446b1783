"""The slips that only a spreadsheet has, read from the formulas that lead to a wrong cell."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nipals.checks.finder.cells import ACROSS, DOWN, Block, Cells, Reference, cell_name, position

_SD = re.compile(r"\b(?:STDEV|VAR)(\.?P|\.S)?A?(?=\()", re.IGNORECASE)


class Cause(NamedTuple):
    cell: int
    kind: str
    words: str


def cause_of(cells: Cells, suspects: Sequence[int], block: Block, blocks: Sequence[Block]) -> Cause | None:
    """`suspects` are the wrong cells of `block`, after the unexplained ones that they read.

    `blocks` has all that were placed, which is what a reference is meant to stay within.
    """
    areas = [frozenset(cells.keys[one].ravel().tolist()) for one in blocks]
    sides = [one.shape for one in blocks]
    for cell in suspects:
        if cell in cells.formulas:
            causes = (
                *_other_divisor(cells, cell),
                *_missing_dollar(cells, cell, areas),
                *_short_range(cells, cell, areas, sides),
            )
            if causes:
                return causes[0]
        elif cell in block and 2 * cells.typed[block].sum() < block.size:
            words = f"{cells.address([cell])} holds a typed number, where its neighbours have formulas"
            return Cause(cell, "a number typed over a formula", words)
    return None


def _other_divisor(cells: Cells, cell: int) -> Iterator[Cause]:
    def is_population(match: re.Match[str]) -> bool:
        return "P" in (match[1] or "").upper()

    if own := _SD.search(cells.formulas[cell].text):
        every = [match for one in cells.formulas.values() for match in _SD.finditer(one.text)]
        others = [match for match in every if is_population(match) != is_population(own)]
        if 2 * len(others) >= len(every):
            divisors = ("n", "n−1") if is_population(own) else ("n−1", "n")
            yield Cause(
                cell,
                f"{own[0].upper()} in one place",
                f"{cells.address([cell])} divides by {divisors[0]}, "
                f"where {others[0][0].upper()} in the other cells divides by {divisors[1]}",
            )


def _missing_dollar(cells: Cells, cell: int, areas: Sequence[frozenset[int]]) -> Iterator[Cause]:
    """Filling moved a reference out of the block that it has in the neighbouring cell."""
    formula = cells.formulas[cell]
    for step in (DOWN, ACROSS):
        neighbour = cells.formulas.get(int(cells.at(cells.keys[cell] - step)))
        if neighbour is None or neighbour.outline != formula.outline:
            continue
        for old, new in zip(neighbour.references, formula.references, strict=True):
            homes = [area for area in areas if _is_inside(old, area)]
            has_moved = (new.first - old.first, new.last - old.last) == (step, step)
            if has_moved and homes and not any(_is_inside(new, area) for area in homes):
                fixed = _anchored(old.text, step)
                words = f"{cells.address([cell])} reads {new.text}, which moved when filled; write {fixed}"
                yield Cause(cell, "a missing $", words)


def _is_inside(reference: Reference, area: frozenset[int]) -> bool:
    return reference.first in area and reference.last in area


def _anchored(text: str, step: int) -> str:
    sheet, mark, area = text.rpartition("!")
    return sheet + mark + re.sub(r"\$?(\d+)" if step == DOWN else r"\$?([A-Za-z]+)", r"$\1", area)


def _short_range(
    cells: Cells, cell: int, areas: Sequence[frozenset[int]], sides: Sequence[tuple[int, ...]]
) -> Iterator[Cause]:
    """One more cell at either end would make a range the whole row or column of a block."""
    for reference in cells.formulas[cell].references:
        _, rows, columns = np.subtract(position(reference.last), position(reference.first))
        if ":" not in reference.text or (rows and columns):
            continue
        for step in [DOWN] * (not columns) + [ACROSS] * (not rows):
            for first, last in (
                (reference.first, reference.last + step),
                (reference.first - step, reference.last),
            ):
                if any(
                    {first, last} <= area
                    and rows + columns + 2 in shape
                    and not {first - step, last + step} & area
                    for area, shape in zip(areas, sides, strict=True)
                ):
                    whole = f"{cell_name(first)}:{cell_name(last)}"
                    words = f"{cells.address([cell])} reads {reference.text}, where the numbers fill {whole}"
                    yield Cause(cell, "a range one cell short", words)
