"""`check_worksheet`."""

import math
import os
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from nipals.base.arguments import file_path
from nipals.base.errors import InputError
from nipals.checks.hand.check import check_data
from nipals.checks.hand.guesses import Pins
from nipals.checks.hand.names import PRINTED, Name, in_order, is_name, parse
from nipals.checks.hand.result import Marking
from nipals.core.data import pair_for
from nipals.core.method import Method
from nipals.core.programs import usual_method
from nipals.core.quantities import RESIDUALS
from nipals.core.settings import Scale, Settings
from nipals.reading.answers import read_ranges
from nipals.reading.formats.references import area_of
from nipals.reading.formats.spreadsheet import Book
from nipals.reading.saved import read_saved
from nipals.reading.saved_table import setting
from nipals.workbook.worksheet.layout import FORMAT, fingerprint
from nipals.workbook.worksheet.typed import LEAST_DECIMALS


def check_worksheet(
    path: str | os.PathLike[str],
    decimals: int | None = None,
    *,
    scale: Scale | None = None,
    ddof: int | None = None,
    method: str | None = None,
    convention: str | None = None,
) -> Marking:
    """Mark a filled-in worksheet.

    It is held to its own method, scaling and decimals, unless the keywords give others. Any convention is
    accepted, unless one is pinned or the worksheet checks itself in the one that it shows.
    `nipals.write_workbook(report, "marked.xlsx")` writes the marked copy.
    """
    Pins(scale, ddof, method, convention).require_usable()
    book = Book(file_path(path))
    _require_worksheet(book)
    if (saved := read_saved(book)) is None:
        raise InputError(f"{book.name}: the names data_X and data_Y are lost; fill in a new worksheet")
    shown = setting(book, "worksheet_convention") or ""
    pins = Pins(
        saved.settings.scale if scale is None else scale,
        saved.settings.ddof if ddof is None else ddof,
        method or (convention and usual_method(convention)) or saved.settings.method,
        convention or (shown if setting(book, "worksheet_self_checks") and not method else None),
    )
    followed = pins.first_method
    data = pair_for(followed, saved.X, saved.Y, saved.settings.missing)
    defined = {parse(key, followed): cells for key, cells in book.defined.items() if is_name(key, followed)}
    names = _asked(book, followed, saved.n_components, defined)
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
            shown=shown,
            least_decimals=LEAST_DECIMALS,
        )
    except InputError as error:
        raise InputError(f"{book.name}: {error}") from None
    return _as_worksheet(marking, book, names, saved.settings)


def _asked(book: Book, method: Method, components: int | None, defined: Iterable[Name]) -> list[Name]:
    """A quantity whose cells have lost their name is still asked for. Format 1 asks for every step."""
    if setting(book, "worksheet_format") == "1":
        names = {
            *in_order(method, components or 0),
            *(name for name in defined if name.letter not in PRINTED),
        }
    else:
        area = area_of(book.defined.get("worksheet_asks", ""))
        if area is None or area.sheet not in book.sheets:
            raise InputError(f"{book.name}: the name worksheet_asks is lost; fill in a new worksheet")
        grid = book.grid(str(area.sheet))
        words = " ".join(grid.text(i, j) for i in area.rows(grid) for j in area.columns(grid)).split()
        names = {parse(word, method) for word in words if is_name(word, method)}
    return sorted(names, key=lambda name: name.position)


def _as_worksheet(marking: Marking, book: Book, names: list[Name], asked: Settings) -> Marking:
    edited = setting(book, "worksheet_data") != fingerprint(marking.data)
    notes = ["The data were changed after the worksheet was written; it is marked on the new data."] * edited
    if marking.findings and marking.settings.preprocessing != asked.preprocessing:
        notes.append(f"The worksheet asked for {asked.preprocessing}.")
    marked = {mark.name for mark in marking.findings}
    return replace(
        marking,
        notes=(*marking.notes, *notes),
        blank=tuple(str(name) for name in names if str(name) not in marked),
        edited=edited,
        asked=sum(_cells_asked(name, marking) for name in names if name.turn != 0),
        student=_optional(book, "student_name"),
        exercise=_optional(book, "worksheet_exercise"),
    )


def _cells_asked(name: Name, marking: Marking) -> int:
    """A cell that the data lack may stay blank in E and F."""
    data = marking.data
    if name.letter not in RESIDUALS or not data.has_blanks:
        return math.prod(name.shape(data))
    wanted = ~np.isnan(data.X if name.letter == "E" else data.Y)
    for cell in (cell for mark in marking.findings if mark.name == str(name) for cell in mark.cells):
        wanted[cell.index] = True
    return int(wanted.sum())


def _optional(book: Book, name: str) -> str:
    """A cell that the marks do not depend on. Its sheet may have been deleted."""
    try:
        return (setting(book, name) or "")[:100]
    except InputError:
        return ""


def _require_worksheet(book: Book) -> None:
    version = setting(book, "worksheet_format")
    if version is None:
        raise InputError(
            f"{book.name} is not a worksheet from `nipals worksheet`; for a workbook of your own, give the "
            "data with --x and --y, and each quantity as --answer w_1=Sheet1!C21:C24"
        )
    if version not in map(str, range(1, FORMAT + 1)):
        raise InputError(
            f"{book.name} has worksheet format {version[:20]}, not {FORMAT}; upgrade nipals to read it"
        )
