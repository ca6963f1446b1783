"""Guards notice edits: to the data, and to any block that is not meant to be typed over.

A block of formulas is compared with its formula, worked out again. A block of fixed numbers is compared with
its checksum. No layout has to ask for this: `Guards.finish` watches whatever the book then holds.
Guards show that the cells are as they were written. That what was written is right is for the checks.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from nipals.workbook import styles
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.canvas import Patch
from nipals.workbook.data_sheets import data_blocks
from nipals.workbook.formula import SCALAR, Case, Expr, call, first_of, holds_everywhere, is_ok, lift

_SAME_DATA = "OK: the data are those that this book was made from"
_OTHER_DATA = (
    "STALE: the data or settings differ from those that this book was made from; fixed figures are old"
)
_SAVED_DIGITS = 1e-13  # a spreadsheet may save only 15 digits
_SAVED_DECIMALS = 1e-20  # and LibreOffice only 20 decimals, of a number that has any
_READ_DECIMALS = 1e-15  # some programs read only 15 decimals
_INTACT = np.array("intact", dtype=object)
_NAMES = ("names_rows", "names_X", "names_Y", "data_groups", "data_folds")


class Guards:
    """Make it once the Data sheet exists, and `finish` it when all else is placed."""

    def __init__(self, book: Book, settings: Sequence[Block] = ()) -> None:
        """`settings` are those that a person may change. A template has no original data to record."""
        self.book, self.sheet = book, book.safeguards
        self.same_names: dict[str, Expr] = {}
        self.freshness: Block | None = None
        if book.is_template:
            return
        self.same_names = {name: self._same_texts(name) for name in _NAMES if name in book.blocks}
        numbers = [*data_blocks(book), *filter(None, [book.blocks.get("data_use")])]
        unchanged = [cell.equals(cell.item) for cell in settings]
        same = call("AND", *self.same_names.values(), *map(self._same_numbers, numbers), *unchanged)
        self.freshness = self.sheet.verdict(
            "The data", first_of([(same, _OTHER_DATA)], _SAME_DATA), "status_fixed"
        )

    def finish(self, data: Block, checks: Block) -> None:
        """Guard every block, and put the book's status in row 2 of every sheet.

        `data` and `checks` are the statuses of the data and of the mathematics.
        """
        self.book.sheets.append(self.sheet)
        typed_over, errors = guard(self.book)
        cases = [(is_ok(data), data), typed_over, (is_ok(checks), checks), errors]
        summary, *others = self.book.sheets
        status = summary.status(2, first_of(cases, checks), "status")
        for sheet in others:
            sheet.status(2, status)

    def _same_texts(self, name: str) -> Expr:
        now, sheet = self.book.blocks[name], self.sheet
        sheet.heading(f"Original {name}", styles.HEADING)
        original = sheet.put(sheet.row, 1, now.value, styles.FIXED.but(literal=True))
        sheet.row += original.shape[0] + 1
        return holds_everywhere(call("EXACT", now & "", original & ""))  # a label may be a number

    def _same_numbers(self, data: Block) -> Expr:
        """Each column has its own checksum, so that the units of one hide no edit to another."""
        sheet = self.sheet
        weights = (2 + call("SIN", data.row_numbers())).T
        sheet.heading(f"Original checksums of {data.legend}, and their tolerances", styles.HEADING)
        lost = _SAVED_DIGITS * abs(data.value) + _SAVED_DECIMALS * (abs(data.value) > _SAVED_DECIMALS)
        look = styles.FIXED.but(number=styles.SCIENTIFIC)
        original = sheet.put(sheet.row, 1, (weights @ (data * 1)).value, look)
        tolerance = sheet.put(sheet.row + 1, 1, weights.value @ lost, look)
        sheet.row += 3
        return call("MAX", call("SIGN", call("ABS", weights @ (data * 1) - original) - tolerance)) <= 0


def guard(book: Book, only_formulas: bool = False) -> tuple[Case, Case]:
    """Place the guards of every block, or of formulas and what they read. Returns: none changed, no error."""
    places, states = [], []
    for place, intact in list(
        _watched(book, _formulas_and_inputs(book) if only_formulas else _patches(book))
    ):
        places.append(place)
        states.append(
            [Expr(f'IFERROR(IF({intact},"intact","changed"),"error")', "", SCALAR, lambda: _INTACT)]
        )
    legend = (
        "Each block beside its formula, or a checksum. An error follows from an earlier fault, or from text."
    )
    verdicts = book.safeguards.table("Guards", states, places, ["State"], corner="Block", legend=legend)
    culprit = call("INDEX", verdicts.labels, call("MATCH", "changed", verdicts, 0))
    typed_over = "FAILED: " & culprit & " was typed over; undo that, or rebuild the book"
    return (
        (call("SUM", 1 * verdicts.equals("changed")).equals(0), typed_over),
        (
            holds_everywhere(verdicts.equals("intact")),
            "FAILED: a block holds an error or text; see Safeguards",
        ),
    )


def _watched(book: Book, patches: Iterable[tuple[Sheet, Patch]]) -> Iterator[tuple[str, str]]:
    """Each block that is not meant to be typed over: its place in words, and the text of its test."""
    names = {block.address: name for name, block in book.blocks.items()}
    for sheet, patch in patches:
        if patch.style.editable or not (patch.formula or _holds_numbers(patch)):
            continue
        block = Block(sheet, patch.row, patch.column, patch.values)
        place = f"{sheet.title} {block.cells}"
        if name := names.get(block.address):
            place = f"{name} ({place})"
        yield place, _follows(block, patch.formula) if patch.formula else _keeps_checksum(block).text


def _patches(book: Book) -> list[tuple[Sheet, Patch]]:
    return [(sheet, patch) for sheet in book.sheets for patch in sheet.patches]


def _formulas_and_inputs(book: Book) -> list[tuple[Sheet, Patch]]:
    """For a book of values: the sheets that have formulas, and each named block that those read, whole."""
    live = {sheet for sheet, patch in _patches(book) if patch.formula}
    patches = [(sheet, patch) for sheet, patch in _patches(book) if sheet in live]
    words = {word for _, patch in patches if patch.formula for word in re.findall(r"\w+", patch.formula.text)}
    read = (block for name, block in book.blocks.items() if name in words and block.sheet not in live)
    return [*((one.sheet, Patch(one.row, one.column, one.held, styles.PLAIN)) for one in read), *patches]


def _holds_numbers(patch: Patch) -> bool:
    if patch.values.dtype.kind != "O":
        return True
    cells = [cell for cell in patch.values.flat if cell is not None]
    return bool(cells) and not any(isinstance(cell, str) for cell in cells)


def _follows(block: Block, formula: Expr) -> str:
    """Written as text, since a wide table has thousands and none needs a value."""
    if block.value.dtype.kind != "f":
        return f"MIN(1*({block.text}=({formula.text})))=1"
    # Excel makes 0 of a difference that nearly cancels, but only as the last step of a formula.
    size = (formula.first_term or block).text
    return f"MIN(1*(ABS({block.text}-({formula.text}))<={lift(_SAVED_DIGITS).text}*ABS({size})))=1"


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
