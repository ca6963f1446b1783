"""`write_worksheet`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from nipals.base.arguments import file_path, flag, whole_number
from nipals.base.errors import InputError
from nipals.base.wording import count
from nipals.checks.hand.guesses import Guess, Pins, ways
from nipals.checks.hand.names import MOST_COMPONENTS, MOST_PASSES, Name, in_order
from nipals.checks.hand.sheet import read_sheet, require_small
from nipals.checks.hand.track import Track
from nipals.core.model import Model
from nipals.core.trace import Trace
from nipals.workbook import styles
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.worksheet.asking import asked_names
from nipals.workbook.worksheet.layout import about_sheet, answer_sheets, fingerprint, name_field
from nipals.workbook.worksheet.self_check import add_marks, require_checkable
from nipals.workbook.xlsx import save

_HOW = (
    "Fill in the cream cells on the sheet Answers, from the top, with numbers or with formulas. Keep at "
    "least two decimals, and more for small numbers. Use any other cell or a new sheet for rough work.",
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
_SELF_CHECK = (
    "The sheet marks each cell as you type, beside its block. Follow the equations as they are shown.",
    "Each step is checked against your own earlier numbers, so mend the first slip first. A number is "
    "“skipped” if it is well off, but rounding alone could have done that: keep more decimals.",
)
_GAPS = "Only some steps have cells. Work out the others too, as rough work. Their equations are:"


@dataclass(frozen=True)
class Request:
    """What a teacher chose. `exercise` is the number of a student's own one."""

    passes: int = 0
    convention: str | None = None
    ask: str | Sequence[str] | None = None
    self_check: bool = False
    exercise: int | None = None


def write_worksheet(
    trace: Trace | Model,
    path: str | os.PathLike[str],
    *,
    passes: int = 0,
    convention: str | None = None,
    ask: str | Sequence[str] | None = None,
    self_check: bool = False,
    force: bool = False,
) -> Path:
    """Write the data and labelled blank cells for each step of `trace`, and return the path.

    `passes` adds cells for that many passes of each inner loop. `convention` chooses the equations shown, and
    `ask` the quantities, such as "w, t_1, coef". With `self_check`, formulas mark each cell as it is typed.
    A file at `path` is replaced only if it is as nipals wrote it, or with `force`.
    """
    if not isinstance(trace, Trace | Model):
        raise InputError(f"a worksheet is made from a Trace or a Model, not {type(trace).__name__}")
    model = trace.model if isinstance(trace, Trace) else trace
    book = worksheet_book(model, Request(passes, convention, ask, flag(self_check, "self_check")))
    save(book, file_path(path), model.data.sources, force)
    return file_path(path)


def worksheet_book(model: Model, request: Request) -> Book:
    guess, names = _plan(model, request)
    if request.self_check:
        steps = len(in_order(model.method, model.n_components, request.passes))
        require_checkable(model.data, guess, names, steps)
    book = _cover(model, request, f"{model.method.title} by hand")
    name_field(cover := book.sheets[0])
    _instructions(cover, model, guess, names, request)
    answers = answer_sheets(book, model.data, guess, names, _blank)
    _about(book, model, guess, names, request)
    if request.self_check:
        with np.errstate(all="ignore"):  # formulas may divide by zero, and then catch the error
            add_marks(answers, guess, model.n_components, names)
    return book


def key_book(trace: Trace, request: Request) -> Book:
    """The worksheet with its answers filled in."""
    model = trace.model
    guess, names = _plan(model, request)
    signs = {f"w_{step.number}": step.w for step in trace.steps}
    track = Track(read_sheet(model.data, model.method, signs, None, model.n_components), guess, "none")
    for k in range(model.n_components):  # each loop starts as the worksheet says
        track.values[Name(model.method.fed, k + 1, 0)] = track.value(Name(model.method.start, k))[:, :, 0]

    def solved(sheet: Sheet, name: Name, row: int, shape: tuple[int, int]) -> Block:
        return sheet.put(
            row, 2, track.value(name)[0].reshape(shape), styles.RESULT.but(number=styles.DECIMALS)
        )

    book = _cover(model, request, "answer key")
    name_field(book.sheets[0], "Answer key")
    answer_sheets(book, model.data, guess, names, solved)
    _about(book, model, guess, names, request)
    return book


def _plan(model: Model, request: Request) -> tuple[Guess, list[Name]]:
    """The equations to show, and the quantities to ask for."""
    method, components, responses = model.method, model.n_components, model.data.shape[2]
    require_small(model.data)
    if not 1 <= components <= MOST_COMPONENTS:
        raise InputError(
            f"a worksheet needs 1 to {MOST_COMPONENTS} components, and this model has {components}"
        )
    passes = whole_number(request.passes, "passes")
    if passes > MOST_PASSES or (passes and not method.has_loop(responses)):
        raise InputError(
            f"there can be up to {MOST_PASSES} passes, and none with one response, which has no loop"
        )
    settings = replace(model.settings, missing="skip" if model.data.has_blanks else "refuse")
    _, lengths = ways(responses, Pins(method=method.name, convention=request.convention), settings)[0]
    guess = Guess(settings, lengths, responses, components if method.earlier else 0)
    return guess, asked_names(method, components, passes, request.ask)


def _cover(model: Model, request: Request, title: str) -> Book:
    book = Book(f"{model.method.title} worksheet", live=False)
    number = f"Exercise {request.exercise}: " if request.exercise else ""
    sheet = book.sheet("Exercise", f"{number}{title}")
    sheet.put(2, 1, f"{model.data.size_in_words}; {count(model.n_components, 'component')}.", styles.LEGEND)
    return book


def _instructions(sheet: Sheet, model: Model, guess: Guess, names: list[Name], request: Request) -> None:
    method, loop = model.method, _ONE_RESPONSE
    if method.has_loop(guess.responses):
        loop = _LOOP.format(fed=method.fed, start=method.start, letters=", ".join(method.loop))
    marking = _SELF_CHECK if request.self_check else _MARKING
    for text in (*_HOW, loop, *[_BLANKS] * model.data.has_blanks, *marking, *model.data.notes):
        sheet.paragraph(text, gap=1)
    missing = [name for name in in_order(method, model.n_components) if name not in names]
    needed = [name for name in missing if name.position < names[-1].position or name.letter in method.loop]
    equations = dict.fromkeys(
        f"{name.letter if name.k else name} = {guess.formulas(name)[0].equation}" for name in needed
    )
    for text in [_GAPS, *equations] if equations else ():
        sheet.paragraph(text)


def _about(book: Book, model: Model, guess: Guess, names: list[Name], request: Request) -> None:
    about_sheet(
        book,
        guess,
        model.n_components,
        fingerprint(model.data),
        names,
        convention=guess.convention.name,
        self_checks="yes" if request.self_check else None,
        exercise=request.exercise,
    )


def _blank(sheet: Sheet, name: Name, row: int, shape: tuple[int, int]) -> Block:
    return sheet.put(row, 2, np.full(shape, None), styles.INPUT)
