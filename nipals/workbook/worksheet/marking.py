"""`check_worksheet`."""

import math
import os
from dataclasses import replace

from nipals.base.arguments import file_path
from nipals.base.errors import InputError
from nipals.checks.hand.check import check_data
from nipals.checks.hand.guesses import Pins
from nipals.checks.hand.names import PRINTED, in_order, is_name, parse
from nipals.checks.hand.result import Marking
from nipals.core.data import pair_for
from nipals.core.programs import usual_method
from nipals.core.settings import Scale
from nipals.reading.answers import read_ranges
from nipals.reading.formats.spreadsheet import Book
from nipals.reading.saved import read_saved, setting
from nipals.workbook.worksheet.layout import FORMAT, fingerprint


def check_worksheet(
    path: str | os.PathLike[str],
    decimals: int | None = None,
    *,
    scale: Scale | None = None,
    ddof: int | None = None,
    method: str | None = None,
    convention: str | None = None,
) -> Marking:
    """Mark a filled-in worksheet. Any legitimate convention is accepted unless the keywords pin one.

    It is held to its own method, scaling and decimals, unless the keywords give others.
    `nipals.write_workbook(report, "marked.xlsx")` writes the marked copy.
    """
    book = Book(file_path(path))
    _require_worksheet(book)
    if (saved := read_saved(book)) is None:
        raise InputError(f"{book.name}: the names data_X and data_Y are lost; fill in a new worksheet")
    pins = Pins(
        saved.settings.scale if scale is None else scale,
        saved.settings.ddof if ddof is None else ddof,
        method or (convention and usual_method(convention)) or saved.settings.method,
        convention,
    )
    asked = pins.first_method
    data = pair_for(asked, saved.X, saved.Y, saved.settings.missing)
    defined = {parse(key, asked): cells for key, cells in book.defined.items() if is_name(key, asked)}
    steps = {
        *in_order(asked, saved.n_components or 0),
        *(name for name in defined if name.letter not in PRINTED),
    }
    names = sorted(steps, key=lambda name: name.position)
    answers = read_ranges(book, [(str(name), defined[name]) for name in names if name in defined])
    try:
        marking = check_data(
            data,
            answers.values,
            decimals,
            saved.n_components,
            pins,
            saved.settings,
            answers.addresses,
            least_decimals=2,
        )
    except InputError as error:
        raise InputError(f"{book.name}: {error}") from None
    edited = setting(book, "worksheet_data") != fingerprint(data)
    notes = ["The data were changed after the worksheet was written; it is marked on the new data."] * edited
    if marking.findings and marking.settings.preprocessing != saved.settings.preprocessing:
        notes.append(f"The worksheet asked for {saved.settings.preprocessing}.")
    marked = {mark.name for mark in marking.findings}
    blank = tuple(str(name) for name in names if str(name) not in marked)
    cells = sum(math.prod(name.shape(data)) for name in names if name.turn != 0)
    return replace(marking, notes=(*marking.notes, *notes), blank=blank, edited=edited, asked=cells)


def _require_worksheet(book: Book) -> None:
    version = setting(book, "worksheet_format")
    if version is None:
        raise InputError(
            f"{book.name} is not a worksheet from `nipals worksheet`; for a workbook of your own, give the "
            "data with --x and --y, and each quantity as --answer w_1=Sheet1!C21:C24"
        )
    if version != str(FORMAT):
        raise InputError(
            f"{book.name} has worksheet format {version[:20]}, not {FORMAT}; upgrade nipals to read it"
        )
