"""The sheet "Answers", which a blank worksheet and a marked one share."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np

from nipals.checks.hand.guesses import Guess
from nipals.checks.hand.names import RESULTS, Name
from nipals.core.data import Data
from nipals.workbook import styles
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.data_sheets import data_sheet, settings_table

FORMAT = 1
_FIRST_RESIDUALS = {"E0": "X prepared", "F0": "Y prepared"}

Fill = Callable[
    [Sheet, Name, int, tuple[int, int]], Block
]  # places a quantity's cells, from a row, in column B


def fingerprint(data: Data) -> str:
    """Tells whether the data were edited. It has few enough digits to survive any program's saving."""
    text = " ".join(f"{value:z.8g}" for value in np.c_[data.X, data.Y].ravel().tolist())
    return "x" + hashlib.sha256(text.encode()).hexdigest()[:10]


def about_sheet(book: Book, guess: Guess, components: int | None, mark: str) -> None:
    """Add the sheet "About", from which the book is read back. `mark` is the data's fingerprint."""
    sheet = book.sheet("About", "How this worksheet was made")
    settings_table(sheet, guess.settings, components)
    right = styles.Style(align="right")
    block = sheet.table("Worksheet", [[FORMAT], [mark]], ["Worksheet format", "Data"], ["Value"], style=right)
    book.define("worksheet_format", block.line(0))
    book.define("worksheet_data", block.line(1))


def answer_sheets(book: Book, data: Data, guess: Guess, names: Sequence[Name], fill: Fill) -> Sheet:
    """The sheet "Data", then "Answers": each quantity under its equation, and named as it is."""
    data_sheet(book, data, "Given.")
    sheet = book.sheet("Answers")
    sheet.put(2, 1, f"{guess.title}; {guess.settings.preprocessing}.", styles.LEGEND)
    section = ""
    for name in names:
        if section != (section := _section(name, guess)):
            sheet.heading(section)
        rows, columns = _labels(name, data)
        start = f"any column of {guess.method.start}"
        equation = f"{name} = {start if name.turn == 0 else guess.formulas(name)[0].equation}"
        top = sheet.row
        sheet.frame(
            top,
            1,
            f"{name}: {_FIRST_RESIDUALS.get(name.slot, name.quantity.title)}",
            equation,
            "",
            rows,
            columns,
        )
        book.define(str(name), fill(sheet, name, top + 3, (len(rows), len(columns))))
    return sheet


def _section(name: Name, guess: Guess) -> str:
    if name.letter in RESULTS:
        return "The model: W, T, C and P hold one column for each component"
    if name.k == 0:
        return "Centring and scaling, column by column"
    meanings = [f"{letter} is {letter}_{name.k - 1}" for letter in guess.method.residuals]
    meanings += [f"{letter.upper()} holds any earlier {letter}" for letter in guess.method.gathered]
    return f"Component {name.k}: {', '.join(meanings)}"


def _labels(name: Name, data: Data) -> tuple[Sequence[str], Sequence[str]]:
    """Vectors are columns, but the intercept is a row, as in the audit book."""
    axes = name.labels(data)
    if name.letter == "intercept":
        return ["intercept"], axes[0]
    return axes[0], axes[1] if len(axes) == 2 else [str(name)]
