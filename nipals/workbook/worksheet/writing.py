"""`write_worksheet`."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from nipals.base.arguments import file_path, whole_number
from nipals.base.errors import InputError
from nipals.base.wording import count
from nipals.checks.hand.guesses import Guess, Pins, ways
from nipals.checks.hand.names import MOST_COMPONENTS, MOST_PASSES, Name, in_order
from nipals.checks.hand.sheet import require_small
from nipals.core.model import Model
from nipals.core.trace import Trace
from nipals.workbook import styles
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.worksheet.layout import about_sheet, answer_sheets, fingerprint
from nipals.workbook.xlsx import save

_HOW = (
    "Fill in the cream cells on the sheet Answers, from the top, with numbers or with formulas. Keep at "
    "least two decimals, and more for small numbers. You may leave cells blank, and use any other cell or a "
    "new sheet for rough work.",
    "A component may have either sign. A′ is the transpose of A, and ‖v‖ = √(v′v) is the length of v.",
)
_LOOP = (
    "For each component, start with {fed} = the first column of {start}. Work out {letters} in turn, "
    "and repeat until w no longer changes. Write down the last pass."
)
_ONE_RESPONSE = "With one response there is no loop. In the equations, f is the column of F, and y is F_0."
_BLANKS = (
    "Leave a missing cell blank in E and F, and count it as 0 in the equations. M and N have 1 where X and Y "
    "have a value, and 0 where they have none. A square, a × and a ÷ between tables go cell by cell."
)
_MARKING = (
    "To have it marked, save it as .xlsx and run: nipals check FILE.xlsx -o marked.xlsx",
    "Each step is checked against your own earlier numbers, so a slip counts only once. This file holds no "
    "solutions.",
)


def write_worksheet(
    trace: Trace | Model,
    path: str | os.PathLike[str],
    *,
    passes: int = 0,
    convention: str | None = None,
    force: bool = False,
) -> Path:
    """Write the data and labelled blank cells for each step of `trace`, and return the path.

    `passes` adds cells for that many passes of each inner loop. `convention` chooses the equations shown.
    A file at `path` is replaced only if it is as nipals wrote it, or with `force`.
    """
    if not isinstance(trace, Trace | Model):
        raise InputError(f"a worksheet is made from a Trace or a Model, not {type(trace).__name__}")
    model = trace.model if isinstance(trace, Trace) else trace
    data, components, responses = model.data, model.n_components, model.data.shape[2]
    method = model.method
    require_small(data)
    if not 1 <= components <= MOST_COMPONENTS:
        raise InputError(
            f"a worksheet needs 1 to {MOST_COMPONENTS} components, and this model has {components}"
        )
    if whole_number(passes, "passes") > MOST_PASSES or (passes and not method.has_loop(responses)):
        raise InputError(
            f"there can be up to {MOST_PASSES} passes, and none with one response, which has no loop"
        )
    settings = replace(model.settings, missing="skip" if data.has_blanks else "refuse")
    _, lengths = ways(responses, Pins(method=method.name, convention=convention), settings)[0]
    guess = Guess(settings, lengths, responses, components if method.earlier else 0)
    book = Book(f"{method.title} worksheet", live=False)
    sheet = book.sheet("Exercise", f"{method.title} by hand")
    sheet.put(2, 1, f"{data.size_in_words}; {count(components, 'component')}.", styles.LEGEND)
    loop = _ONE_RESPONSE
    if method.has_loop(responses):
        loop = _LOOP.format(fed=method.fed, start=method.start, letters=", ".join(method.loop))
    for text in (*_HOW, loop, *[_BLANKS] * data.has_blanks, *_MARKING, *data.notes):
        sheet.paragraph(text, gap=1)
    answer_sheets(book, data, guess, in_order(method, components, passes), _blank)
    about_sheet(book, guess, components, fingerprint(data))
    save(book, file_path(path), data.sources, force)
    return file_path(path)


def _blank(sheet: Sheet, name: Name, row: int, shape: tuple[int, int]) -> Block:
    return sheet.put(row, 2, np.full(shape, None), styles.INPUT)
