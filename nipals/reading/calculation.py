"""Every number of a person's workbook, with its formula, for the finder."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from nipals.base.errors import InputError
from nipals.checks.finder.cells import CellFormula, Cells, Reference, cell_name, key_of, position
from nipals.reading.formats.numerals import BLANK, NUMBER, UNSAVED
from nipals.reading.formats.references import area_of
from nipals.reading.formats.spreadsheet import Book

MOST_NUMBERS = 20_000
WITH_FORMULAS = (".xlsx", ".xlsm", ".xltx")
_LAST_ROW = 2**20
_CELL = r"\$?[A-Za-z]{1,3}\$?\d+"
_TOKEN = re.compile(  # a text, or something that may be a reference or a name
    rf""""[^"]*"|(?:'(?:[^']|'')+'!|[\w.]+!)?(?:{_CELL}:{_CELL}|\$?[A-Z]+:\$?[A-Z]+|[\w.$]+)(?![\w.(])"""
)


def read_cells(book: Book) -> Cells:
    """Hidden sheets count too. Other formats than .xlsx give their values only."""
    numbers: dict[int, float] = {}
    texts: dict[int, str] = {}
    for place, title in enumerate(book.sheets):
        grid = book.grid(title)
        if len(numbers) + (grid.kinds >= NUMBER).sum() > MOST_NUMBERS:
            raise InputError(
                f"{book.name} has more than the {MOST_NUMBERS:,} numbers that are searched; "
                "name each quantity's cells, as in --answer w_1=Sheet1!C21:C24"
            )
        for i, j in np.argwhere(grid.kinds != BLANK).tolist():
            key = key_of(place, int(grid.numbers[i]), j)
            if grid.kinds[i, j] == UNSAVED:
                raise grid.error(
                    f"the formula in {cell_name(key)} has no stored value; open the file in a spreadsheet "
                    "program and save it"
                )
            if grid.kinds[i, j] >= NUMBER:
                numbers[key] = float(grid.values[i, j])
            else:
                texts[key] = grid.text(i, j)
    numbers |= {key: np.nan for key, text in texts.items() if re.fullmatch(r"#[A-Z/0]+[!?]|#N/A", text)}
    if not numbers:
        raise InputError(f"{book.name} has no numbers")
    ids = {key: cell for cell, key in enumerate(sorted(numbers))}
    areas = {name: _reference(text, 0, book.sheets) for name, text in book.defined.items()}
    names = {name: area for name, area in areas.items() if area}
    formulas = {
        ids[key]: _parsed(text, position(key)[0], book.sheets, names)
        for key, text in _formulas(book)
        if key in ids
    }
    values = np.array([numbers[key] for key in ids])
    return Cells(tuple(book.sheets), np.array(list(ids)), values, formulas, texts, names)


def _formulas(book: Book) -> Iterator[tuple[int, str]]:
    """By key. Each cell of an array formula has the whole of it."""
    if book.path.suffix.lower() not in WITH_FORMULAS:
        return
    import openpyxl

    with book._guarded(), book.path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        workbook: Any = openpyxl.load_workbook(file, read_only=True, keep_links=False)
        for place, title in enumerate(book.sheets):
            workbook[title].reset_dimensions()  # which some programs get wrong
            for cell in (
                cell for row in workbook[title].iter_rows() for cell in row if cell.data_type == "f"
            ):
                if isinstance(cell.value, str):
                    yield key_of(place, cell.row, cell.column - 1), cell.value
                elif (area := area_of(cell.value.ref)) and (text := getattr(cell.value, "text", None)):
                    for row in range(area.top, area.bottom + 1):
                        yield from ((key_of(place, row, j), text) for j in range(area.left, area.right + 1))


def _parsed(text: str, sheet: int, sheets: Sequence[str], names: Mapping[str, Reference]) -> CellFormula:
    references = []

    def outlined(token: re.Match[str]) -> str:
        reference = names.get(token[0].lower()) or _reference(token[0], sheet, sheets)
        if reference is None:
            return token[0]
        references.append(reference)
        return "@"

    text = text.replace("_xlfn.", "")
    outline = _TOKEN.sub(outlined, text.replace("@", ""))
    return CellFormula(text, outline, tuple(references))


def _reference(text: str, sheet: int, sheets: Sequence[str]) -> Reference | None:
    area = area_of(text)
    if area is None or (area.sheet and area.sheet not in sheets):
        return None
    sheet = sheets.index(area.sheet) if area.sheet else sheet
    return Reference(
        key_of(sheet, area.top, area.left), key_of(sheet, min(area.bottom, _LAST_ROW), area.right), text
    )
