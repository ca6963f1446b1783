"""The marked copy: the person's numbers in the worksheet's layout, each coloured and explained."""

import textwrap
from functools import partial

import numpy as np

from nipals.base.errors import InputError
from nipals.checks.hand.guesses import Guess
from nipals.checks.hand.names import Name, parse
from nipals.checks.hand.result import Cell, Mark, Marking
from nipals.core.conventions import CONVENTIONS
from nipals.display.views.marking import describe_marking
from nipals.workbook import styles
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.layouts import lay_out
from nipals.workbook.options import Options
from nipals.workbook.tables import place_facts, place_table
from nipals.workbook.worksheet.layout import about_sheet, answer_sheets, fingerprint, name_field

_COLOURS = {
    "passed": styles.GOOD,
    "failed": styles.BAD,
    "carried": styles.UNSURE,
    "skipped": ("1F3864", "DDEBF7"),
}
_LOOKS = {status: styles.INPUT.but(colour=text, fill=fill) for status, (text, fill) in _COLOURS.items()}
_KEY = "Green: right. Red: a slip. Amber: follows correctly from a slip. Blue: these digits cannot tell."
_WIDTH, _MOST_LINES = 75, 27  # of an explanation; a row cannot be higher than 409 points


@lay_out.register
def marked_book(marking: Marking, options: Options) -> Book:
    if options.mode == "live":
        raise InputError("a marked worksheet holds values; it cannot be live")
    data, document = marking.data, describe_marking(marking)
    book = Book("Marked worksheet", live=False)
    summary = book.sheet("Summary", marking.title)
    summary.status(2, marking.summary)
    if marking.student:
        name_field(summary, marking.student)
    place_facts(summary, [fact for fact in document.facts[1:] if fact[0] != "Name"], [*document.notes, _KEY])
    for table in document.tables:
        place_table(summary, table)
    method = marking.settings.definition
    marks = {parse(mark.name, method): mark for mark in marking.findings}
    names = sorted([*marks, *(parse(name, method) for name in marking.blank)], key=lambda name: name.position)
    stages = marking.n_components or 0 if method.earlier else 0
    guess = Guess(marking.settings, CONVENTIONS[marking.convention], data.shape[2], stages)
    margin = max(data.shape[1:]) + 3
    sheet = answer_sheets(book, data, guess, names, partial(_fill, marks, margin))
    sheet.widths[margin] = _WIDTH
    sheet.put(1, margin, _KEY, styles.LEGEND.but(size=9))
    mark = "edited" if marking.edited else fingerprint(data)
    about_sheet(book, guess, marking.n_components, mark, names, exercise=marking.exercise)
    return book


def _fill(
    marks: dict[Name, Mark], margin: int, sheet: Sheet, name: Name, top: int, shape: tuple[int, int]
) -> Block:
    mark = marks.get(name)
    places = {}
    for cell in mark.cells if mark else ():
        places[cell.index if len(cell.index) == 2 else divmod(cell.index[0], shape[1])] = cell
    for i in range(shape[0]):
        cells = [places.get((i, j)) for j in range(shape[1])]
        for j, written in enumerate(cells):
            look = _LOOKS[written.status] if written else styles.INPUT
            value = (written.text or written.found) if written else None
            sheet.put(top + i, 2 + j, value, look.but(literal=True) if isinstance(value, str) else look)
        _explain(sheet, top + i, margin, [cell for cell in cells if cell])
    headline = f"{mark.status}: {mark.remark}".removesuffix(": ") if mark else "left blank"
    headline += f". Expected {mark.basis}." if mark and mark.basis else ""
    look = (_LOOKS[mark.status] if mark else styles.LABEL).but(bold=True, literal=True)
    _wrapped(sheet, top - 1, margin, [headline], look)
    return Block(sheet, top, 2, np.empty(shape))


def _explain(sheet: Sheet, row: int, margin: int, cells: list[Cell]) -> None:
    """Beside a row: the arithmetic of each wrong cell, or else what the row's cells were held to."""
    if wrong := [f"{cell.label} {cell.explanation}" for cell in cells if cell.status == "failed"]:
        _wrapped(sheet, row, margin, wrong, styles.TEXT.but(colour=styles.BAD[0]))
    elif cells:
        expected = ", ".join(f"{round(cell.expected, 10):z.5g}" for cell in cells)
        _wrapped(sheet, row, margin, [f"Expected: {expected}"], styles.LEGEND)


def _wrapped(sheet: Sheet, row: int, column: int, texts: list[str], look: styles.Style) -> None:
    lines = [len(textwrap.wrap(text, _WIDTH + 10)) for text in texts]
    kept = max(1, int(np.searchsorted(np.cumsum(lines), _MOST_LINES)))
    more = [f"… and {len(texts) - kept} more in this row."] * (kept < len(texts))
    sheet.put(row, column, "\n".join([*texts[:kept], *more])[:30_000], look.but(wrap=True))
    if (height := sum(lines[:kept]) + len(more)) > 1:
        sheet.heights[row] = 15 * min(height, _MOST_LINES)
