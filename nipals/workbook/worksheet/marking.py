"""`check_worksheet`."""

import os
from dataclasses import replace

from nipals.base.arguments import file_path
from nipals.base.errors import InputError
from nipals.checks.hand.check import check_data
from nipals.checks.hand.guesses import Pins
from nipals.checks.hand.names import is_name, parse
from nipals.checks.hand.result import Marking
from nipals.core.data import pair_for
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

    `nipals.write_workbook(report, "marked.xlsx")` writes the marked copy.
    """
    book = Book(file_path(path))
    _require_worksheet(book)
    if (saved := read_saved(book)) is None:
        raise InputError(f"{book.name}: the names data_X and data_Y are lost; fill in a new worksheet")
    pins = Pins(scale, ddof, method, convention)
    asked = saved.settings.definition if method is None else pins.first_method
    data = pair_for(asked, saved.X, saved.Y)
    names = sorted(
        (key for key in book.defined if is_name(key, asked)), key=lambda key: parse(key, asked).position
    )
    answers = read_ranges(book, [(key, book.defined[key]) for key in names])
    try:
        marking = check_data(
            data, answers.values, decimals, saved.n_components, pins, saved.settings, answers.addresses
        )
    except InputError as error:
        raise InputError(f"{book.name}: {error}") from None
    edited = setting(book, "worksheet_data") != fingerprint(data)
    notes = ["The data were changed after the worksheet was written; it is marked on the new data."] * edited
    if marking.findings and marking.settings.preprocessing != saved.settings.preprocessing:
        notes.append(f"The worksheet asked for {saved.settings.preprocessing}.")
    marked = {mark.name for mark in marking.findings}
    blank = tuple(name for name in answers.values if name not in marked)
    return replace(marking, notes=(*marking.notes, *notes), blank=blank, edited=edited)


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
