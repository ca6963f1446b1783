"""Locate a calculation in a workbook, and have the hand checker mark it."""

from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from nipals.base.arrays import Mask
from nipals.base.errors import InputError
from nipals.base.wording import listing
from nipals.checks.finder.cells import Block, Cells, cell_name, position
from nipals.checks.finder.leftovers import leftovers
from nipals.checks.finder.locate import Locator, quantities
from nipals.checks.finder.placement import DATA
from nipals.checks.finder.result import Region, SpreadsheetMarking
from nipals.checks.finder.search import Search
from nipals.checks.finder.spreadsheet_slips import Cause, cause_of
from nipals.checks.finder.walk import Walk
from nipals.checks.hand.check import check_data
from nipals.checks.hand.guesses import Pins, guesses
from nipals.checks.hand.names import RESULTS
from nipals.checks.hand.result import Mark, Marking
from nipals.checks.hand.sheet import require_small
from nipals.core.data import Data
from nipals.core.settings import Settings

TITLE = "Check of a spreadsheet"
_NOTHING = (
    "No step of the calculation was recognised in these numbers. Check --x and --y, or name a quantity's "
    "cells, as in --answer w_1=Sheet1!C21:C24."
)


def check_cells(
    search: Search,
    data: Data,
    decimals: int | None,
    n_components: int | None,
    pins: Pins,
    first: Settings,
    source: tuple[Path, str],
) -> SpreadsheetMarking:
    """`source` has the file's path and digest. The other arguments are those of `check_data`."""
    require_small(data)
    if data.has_blanks or first.preprocess or pins.first_method.earlier or first.definition.earlier:
        raise InputError(
            "work with OPLS, --preprocess or --missing skip is not found by itself; name each quantity's "
            "cells, as in --answer w_1=Sheet1!C21:C24"
        )
    possible = guesses(data.shape[2], pins, first)
    with np.errstate(all="ignore"):  # a slip can divide by zero
        walk = Locator(search, data, possible, n_components).locate()
    cells = walk.cells
    blocks = {str(name): block for name, block in quantities(walk, possible[0].method).items()}
    n_components = n_components or _smaller_model(walk)
    answers = {name: _contents(cells, block) for name, block in blocks.items()}
    addresses = {
        (name, place): cells.address([int(cell)])
        for name, block in blocks.items()
        for place, cell in enumerate(block.flat)
    }
    marking = check_data(data, answers, decimals, n_components, pins, first, addresses)
    cause = _spreadsheet_cause(walk, marking, blocks)
    chain, aside = leftovers(walk)
    tables = [other for other in walk.others if other.owner == DATA and other.words in ("X", "Y")]
    inherited: dict[str, Any] = {field.name: getattr(marking, field.name) for field in fields(marking)}
    notes = (*marking.notes, *_blanks(cells, blocks)) if blocks else (*data.notes, _NOTHING)
    inherited.update(title=TITLE, findings=tuple(_with_cause(marking, cause)), notes=notes)
    return SpreadsheetMarking(
        **inherited,
        path=source[0],
        digest=source[1],
        tables=tuple(_region(cells, table.words, table.block) for table in tables),
        places=tuple(_region(cells, name, block) for name, block in blocks.items()),
        working=tuple(_working(walk)),
        unexplained=tuple(_region(cells, "unexplained", block) for block in chain),
        aside=tuple(_region(cells, "aside", block) for block in aside),
        origin=cause
        and replace(_region(cells, cause.words, np.array([cause.cell])), label=_text(cells, cause)),
    )


def _smaller_model(walk: Walk) -> int | None:
    """The components of the model, if it leaves out some that are written. Others the checker recognises."""
    has_model = any(name.letter in RESULTS for name in walk.placed)
    return walk.count if has_model and any(name.k > (walk.count or 0) for name in walk.placed) else None


def _contents(cells: Cells, block: Block) -> list[Any]:
    """Row by row, with the text of any error or note, and None for a blank."""
    pairs = zip(cells.keys[block].ravel().tolist(), cells.values[block].ravel().tolist(), strict=True)
    return [cells.texts.get(key) if np.isnan(value) else value for key, value in pairs]


def _written(cells: Cells, block: Block) -> Mask:
    return np.array([one is not None for one in _contents(cells, block)]).reshape(block.shape)


def _blanks(cells: Cells, blocks: dict[str, Block]) -> Iterator[str]:
    for name, block in blocks.items():
        if blank := [cells.address([cell]) for cell in block[~_written(cells, block)].tolist()]:
            yield f"{name} is blank, and so not checked, in {listing(blank)}."


def _text(cells: Cells, cause: Cause) -> str:
    return cells.formulas[cause.cell].text if cause.cell in cells.formulas else ""


def _region(cells: Cells, name: str, block: Block) -> Region:
    keys = cells.keys[block[_written(cells, block)]].tolist()
    spots = tuple((cells.sheets[position(key)[0]], cell_name(key)) for key in keys)
    return Region(name, cells.address(block), cells.label(block), spots)


def _working(walk: Walk) -> Iterator[Region]:
    """Each cell once, under the largest block that explains it."""
    shown = walk.taken.copy()
    for block in walk.placed.values():
        shown[block] = True
    for other in sorted(walk.others, key=lambda other: -other.block.size):
        if not shown[other.block].all():
            yield _region(walk.cells, other.words, other.block)
            shown[other.block] = True


def _spreadsheet_cause(walk: Walk, marking: Marking, blocks: dict[str, Block]) -> Cause | None:
    if (slip := marking.first_failure) is None:
        return None
    cells, block = walk.cells, blocks[slip.name]
    shape = block.shape if len(slip.index) == 2 else (block.size,)
    wrong = [int(block.reshape(shape)[cell.index]) for cell in slip.cells if cell.status == "failed"]
    before = [cell for cell in cells.upstream(wrong, ~walk.explained) if not walk.explained[cell]]
    suspects = sorted(before, key=lambda cell: (cells.depth[cell], cell)) + sorted(wrong)
    return cause_of(cells, suspects, block, [*blocks.values(), *(other.block for other in walk.others)])


def _with_cause(marking: Marking, cause: Cause | None) -> Iterator[Mark]:
    """What a formula shows is surer than what the numbers suggest."""
    for mark in marking.findings:
        if cause and mark is marking.first_failure:

            def reworded(text: str, old: str = mark.cause, new: str = cause.kind) -> str:
                return text.replace(f" Likely cause: {old}.", "") + f" Likely cause: {new}."

            cells = tuple(
                replace(cell, explanation=reworded(cell.explanation)) if cell.status == "failed" else cell
                for cell in mark.cells
            )
            yield replace(
                mark, cause=cause.kind, remark=cause.kind, message=reworded(mark.message), cells=cells
            )
        else:
            yield mark
