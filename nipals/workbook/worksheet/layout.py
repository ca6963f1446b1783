"""The sheet "Answers", which a blank worksheet and a marked one share."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np

from nipals.checks.hand.dialects import Reading
from nipals.checks.hand.names import FINALS, Name
from nipals.core.data import Data
from nipals.workbook import styles
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.data_sheets import data_sheet, settings_table

FORMAT = 1
_MEANINGS = {
    "w": "X weights",
    "t": "X scores",
    "c": "Y weights",
    "u": "Y scores",
    "b": "inner slope",
    "p": "X loadings",
    "E": "what is left of X",
    "F": "what is left of Y",
    "E0": "X prepared",
    "F0": "Y prepared",
    "coef": "coefficients in the data's own units",
    "intercept": "in the data's own units",
    "fitted": "fitted values",
}

Fill = Callable[
    [Sheet, Name, int, tuple[int, int]], Block
]  # places a quantity's cells, from a row, in column B


def fingerprint(data: Data) -> str:
    """Tells whether the data were edited. It has few enough digits to survive any program's saving."""
    text = " ".join(f"{value:z.8g}" for value in np.c_[data.X, data.Y].ravel().tolist())
    return "x" + hashlib.sha256(text.encode()).hexdigest()[:10]


def about_sheet(book: Book, reading: Reading, components: int | None, mark: str) -> None:
    """Add the sheet "About", from which the book is read back. `mark` is the data's fingerprint."""
    sheet = book.sheet("About", "How this worksheet was made")
    settings_table(sheet, reading.settings, components)
    right = styles.Style(align="right")
    block = sheet.table("Worksheet", [[FORMAT], [mark]], ["Worksheet format", "Data"], ["Value"], style=right)
    book.define("worksheet_format", block.line(0))
    book.define("worksheet_data", block.line(1))


def answer_sheets(book: Book, data: Data, reading: Reading, names: Sequence[Name], fill: Fill) -> Sheet:
    """The sheet "Data", then "Answers": each quantity under its equation, and named as it is."""
    data_sheet(book, data, "Given.")
    sheet = book.sheet("Answers")
    sheet.put(2, 1, f"{reading.dialect.title}; {reading.settings.preprocessing}.", styles.LEGEND)
    section = ""
    for name in names:
        if section != (section := _section(name)):
            sheet.heading(section)
        rows, columns = _labels(name, data)
        equation = f"{name} = {'any column of F' if name.turn == 0 else reading.formulas(name)[0].equation}"
        top = sheet.row
        sheet.frame(top, 1, f"{name}: {_MEANINGS[name.slot]}", equation, "", rows, columns)
        book.define(str(name), fill(sheet, name, top + 3, (len(rows), len(columns))))
    return sheet


def _section(name: Name) -> str:
    if name.letter in FINALS:
        return "The model: W, T, C and P hold one column for each component"
    if name.k == 0:
        return "Centring and scaling, column by column"
    return f"Component {name.k}: E is E_{name.k - 1} and F is F_{name.k - 1}"


def _labels(name: Name, data: Data) -> tuple[Sequence[str], Sequence[str]]:
    """Vectors are columns, but the intercept is a row, as in the audit book."""
    axes = name.labels(data)
    if name.letter == "intercept":
        return ["intercept"], axes[0]
    return axes[0], axes[1] if len(axes) == 2 else [str(name)]
