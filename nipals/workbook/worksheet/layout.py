"""The sheet "Answers", which a blank worksheet and a marked one share."""

import hashlib
from collections.abc import Callable, Sequence
from itertools import batched

import numpy as np

from nipals.checks.hand.guesses import Guess
from nipals.checks.hand.names import RESULTS, Name
from nipals.core.data import Data
from nipals.workbook import styles
from nipals.workbook.book import Block, Book, Sheet, cell_range
from nipals.workbook.data_sheets import data_sheet, settings_table

FORMAT = 2
_NAMES_IN_A_ROW = 8
_FIRST_RESIDUALS = {"E0": "X prepared", "F0": "Y prepared"}

Fill = Callable[
    [Sheet, Name, int, tuple[int, int]], Block
]  # places a quantity's cells, from a row, in column B


def fingerprint(data: Data) -> str:
    """Tells whether the data were edited. It has few enough digits to survive any program's saving."""
    text = " ".join(f"{value:z.8g}" for value in np.c_[data.X, data.Y].ravel().tolist())
    return "x" + hashlib.sha256(text.encode()).hexdigest()[:10]


def about_sheet(
    book: Book,
    guess: Guess,
    components: int | None,
    mark: str,
    names: Sequence[Name],
    **facts: str | int | None,
) -> None:
    """Add the sheet "About", from which the book is read back. `mark` is the data's fingerprint.

    `facts` are the `convention` shown, whether it `self_checks`, and the number of a student's `exercise`.
    """
    sheet = book.sheet("About", "How this worksheet was made")
    settings_table(sheet, guess.settings, components)
    known = {key: value for key, value in {"format": FORMAT, "data": mark, **facts}.items() if value}
    labels = [key.replace("_", " ").capitalize() for key in known]
    cells = [[value] for value in known.values()]
    block = sheet.table("Worksheet", cells, labels, ["Value"], style=styles.Style(align="right"))
    for i, key in enumerate(known):
        book.define(f"worksheet_{key}", block.line(i))
    sheet.heading("Asked for", styles.HEADING)
    rows = [[" ".join(map(str, row))] for row in batched(names, _NAMES_IN_A_ROW, strict=False)]
    sheet.put(sheet.row, 1, rows or None, styles.TEXT, "worksheet_asks")
    sheet.row += len(rows) + 1


def name_field(sheet: Sheet, name: str = "") -> None:
    sheet.put(sheet.row, 1, "Name", styles.HEADING)
    look = styles.INPUT.but(literal=True)
    sheet.put(sheet.row, 2, name or None, look, "student_name")
    sheet.put(sheet.row, 3, np.full((1, 2), None), look)
    sheet.merged.append(cell_range(sheet.row, 2, (1, 3)))
    sheet.row += 2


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
