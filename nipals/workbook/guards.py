"""The sheet "Guards", which notices edits: to the data, and to any block that is not meant to be typed over.

A block of formulas is compared with its formula, worked out again. A block of fixed numbers is compared with
its checksum. No layout has to ask for this: `Guards.finish` watches whatever the book then holds.
Guards show that the cells are as they were written. That what was written is right is for the checks.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from nipals.workbook import styles
from nipals.workbook.book import Block, Book, Patch
from nipals.workbook.data_sheets import data_blocks
from nipals.workbook.formula import Expr, call, first_of, holds_everywhere, is_ok, lift

_INTRODUCTION = (
    "Working for the status lines. The first part records the original data, to tell when they are edited. "
    "The last table compares each block of this book with its formula, or with a checksum if it is fixed."
)
_SAME_DATA = "OK: the data are those that this book was made from"
_OTHER_DATA = (
    "STALE: the data differ from those that this book was made from; fixed figures are the old data's"
)
_SAVED_DIGITS = 1e-13  # a spreadsheet may save only 15 digits
_SAVED_DECIMALS = 1e-20  # and LibreOffice only 20 decimals, of a number that has any
_READ_DECIMALS = 1e-15  # some programs read only 15 decimals
_NAMES = ("names_rows", "names_X", "names_Y", "data_groups")


class Guards:
    """Make it once the Data sheet exists, and `finish` it when all else is placed."""

    def __init__(self, book: Book) -> None:
        self.book, self.sheet = book, book.appendix("Guards")
        self.sheet.paragraph(_INTRODUCTION, styles.LEGEND, gap=1)
        self.same_names = {name: self._same_texts(name) for name in _NAMES if name in book.blocks}
        same = call("AND", *self.same_names.values(), *map(self._same_numbers, data_blocks(book)))
        self.freshness = self.sheet.verdict(
            "The data", first_of([(same, _OTHER_DATA)], _SAME_DATA), "status_fixed"
        )

    def finish(self, data: Block, checks: Block) -> None:
        """Guard every block, and put the book's status in row 2 of every sheet.

        `data` and `checks` are the statuses of the data and of the mathematics.
        """
        self.book.sheets.append(self.sheet)
        places, verdicts = self._guard_all()
        culprit = call("INDEX", places, call("MATCH", "changed", verdicts, 0))
        typed_over = "FAILED: " & culprit & " was typed over; undo that, or rebuild the book"
        cases: list[tuple[Expr, Any]] = [
            (is_ok(data), data),
            (call("SUM", 1 * verdicts.equals("changed")).equals(0), typed_over),
            (is_ok(checks), checks),
            (
                holds_everywhere(verdicts.equals("intact")),
                "FAILED: a block holds an error or text; see Guards",
            ),
        ]
        summary, *others = self.book.sheets
        status = summary.status(2, first_of(cases, checks), "status")
        for sheet in others:
            sheet.status(2, status)

    def _same_texts(self, name: str) -> Expr:
        now, sheet = self.book.blocks[name], self.sheet
        sheet.heading(f"Original {name}", styles.HEADING)
        original = sheet.put(sheet.row, 1, now.value, styles.FIXED.but(literal=True))
        sheet.row += original.shape[0] + 1
        return holds_everywhere(call("EXACT", now, original))

    def _same_numbers(self, data: Block) -> Expr:
        """Each column has its own checksum, so that the units of one hide no edit to another."""
        sheet = self.sheet
        weights = (2 + call("SIN", data.row_numbers())).T
        sheet.heading(f"Original checksums of {data.legend}, and their tolerances", styles.HEADING)
        lost = _SAVED_DIGITS * abs(data.value) + _SAVED_DECIMALS * (abs(data.value) > _SAVED_DECIMALS)
        look = styles.FIXED.but(number=styles.SCIENTIFIC)
        original = sheet.put(sheet.row, 1, (weights @ data).value, look)
        tolerance = sheet.put(sheet.row + 1, 1, weights.value @ lost, look)
        sheet.row += 3
        return call("MAX", call("SIGN", call("ABS", weights @ data - original) - tolerance)) <= 0

    def _guard_all(self) -> tuple[Block, Block]:
        """The table of guards: where each block is, and "intact", "changed" or "error"."""
        places, verdicts = [], []
        for place, intact in list(_watched(self.book)):
            verdict = call("IFERROR", call("IF", intact, "intact", "changed"), "error")
            places.append(place)
            verdicts.append([verdict.storing(np.array("intact", dtype=object))])
        legend = "An error follows from an earlier fault, or from text in place of a number."
        block = self.sheet.table("Blocks", verdicts, places, ["State"], corner="Block", legend=legend)
        assert block.labels is not None
        return block.labels, block


def _watched(book: Book) -> Iterator[tuple[str, Expr]]:
    """Each block that is not meant to be typed over: its place in words, and whether it is intact."""
    names = {block.address: name for name, block in book.blocks.items()}
    for sheet in book.sheets:
        for patch in sheet.patches:
            if patch.style.editable or not (patch.formula or _holds_numbers(patch)):
                continue
            block = Block(sheet, patch.row, patch.column, patch.values)
            place = f"{sheet.title} {block.cells}"
            if name := names.get(block.address):
                place = f"{name} ({place})"
            yield place, _follows(block, patch.formula) if patch.formula else _keeps_checksum(block)


def _holds_numbers(patch: Patch) -> bool:
    if patch.values.dtype.kind != "O":
        return True
    cells = [cell for cell in patch.values.flat if cell is not None]
    return bool(cells) and not any(isinstance(cell, str) for cell in cells)


def _follows(block: Block, formula: Expr) -> Expr:
    if block.value.dtype.kind != "f":
        return holds_everywhere(block.equals(formula))
    # Excel makes 0 of a difference that nearly cancels, but only as the last step of a formula.
    size = call("ABS", formula.first_term or block)
    return holds_everywhere(call("ABS", block - formula) <= _SAVED_DIGITS * size)


def _keeps_checksum(block: Block) -> Expr:
    numbers = np.nan_to_num(block.value.astype(float), posinf=0.0, neginf=0.0)
    weights = 2 + call("SIN", block.row_numbers() * (block.column_numbers() + 0.5))
    terms = numbers * weights.value
    tolerance = _SAVED_DIGITS * abs(terms).sum() + _READ_DECIMALS * weights.value.sum()
    # A power of ten keeps the formula's own numbers large, since they too are rounded in saving.
    unit = lift(10) ** math.floor(math.log10(tolerance))
    cells = call("IFERROR", block, 0) if np.isinf(block.value.astype(float)).any() else block
    change = call("ABS", call("SUM", cells * weights) / unit - terms.sum() / unit.item)
    return change <= float(tolerance / unit.item)
