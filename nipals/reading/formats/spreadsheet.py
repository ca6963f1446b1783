"""An .xlsx file, opened with guards, and its sheets as grids. Importing this module imports openpyxl."""

import datetime
import io
import math
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
from openpyxl.workbook.workbook import Workbook

from nipals.base.errors import InputError
from nipals.reading.formats.grid import Grid, check_area, check_file
from nipals.reading.formats.numerals import BLANK, NUMBER, UNSAVED, clean, notation_of, parse

MAX_UNZIPPED_BYTES = 10**9
MAX_SHEET_CELLS = 25 * 10**6
_MAX_ROWS = 2**20  # of any sheet, by the standard

_UNSAVED = object()
_ASKS_FOR_CALCULATION = re.compile(rb'fullCalcOnLoad="(1|true)"')


@contextmanager
def _guarded(path: Path | None) -> Iterator[None]:
    """A damaged file can make zipfile, zlib, the XML parser or openpyxl raise almost anything."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of styles and extensions that openpyxl leaves out
            yield
    except (InputError, MemoryError, PermissionError):
        raise
    except Exception as error:
        raise InputError(
            f"{path or 'the workbook'} is damaged, has a password or is no .xlsx workbook; "
            "open it in a spreadsheet program and save it as .xlsx"
        ) from error


def open_workbook(path: str | Path, data_only: bool = True, read_only: bool = False) -> Workbook:
    """`openpyxl.load_workbook`, with the limits on size and an `InputError` for a damaged file."""
    path = Path(path)
    check_file(path)
    with _guarded(path):
        with zipfile.ZipFile(path) as archive:
            if (size := sum(part.file_size for part in archive.infolist())) > MAX_UNZIPPED_BYTES:
                raise InputError(f"{path} unzips to {size:,} bytes; the limit is {MAX_UNZIPPED_BYTES:,}")
        content = io.BytesIO(path.read_bytes())  # leaves no file open, and any suffix will do
        return openpyxl.load_workbook(content, read_only=read_only, data_only=data_only, keep_links=False)


class Book:
    """The sheets and defined names of a file, or of a workbook that is already open."""

    def __init__(self, source: str | Path | Workbook, decimal: str | None = None) -> None:
        self.path = None if isinstance(source, Workbook) else Path(source)
        self._book = source if isinstance(source, Workbook) else open_workbook(source, False, True)
        self._stored: Workbook | None = None
        self._decimal = decimal
        self._grids: dict[str, Grid] = {}
        self.name = str(self.path or "the workbook")
        self.sheets = [sheet.title for sheet in self._book.worksheets]
        self.visible = [sheet.title for sheet in self._book.worksheets if sheet.sheet_state == "visible"]
        self.defined = {name.lower(): str(to.attr_text) for name, to in self._book.defined_names.items()}

    def grid(self, sheet: str) -> Grid:
        if sheet not in self._grids:
            with _guarded(self.path):
                rows = self._rows(sheet)
            self._grids[sheet] = self._to_grid(sheet, rows)
        return self._grids[sheet]

    def _cells(self, book: Workbook, sheet: str) -> Iterator[tuple[int, Any]]:
        worksheet: Any = book[sheet]
        if book.read_only:
            worksheet.reset_dimensions()  # many programs state them wrongly
        cells = 0
        for number, row in enumerate(worksheet.iter_rows(), 1):
            cells += len(row)
            if cells > MAX_SHEET_CELLS or number > _MAX_ROWS:
                raise InputError(
                    f"{self.name}: sheet {sheet!r} spans more than the limit of {MAX_SHEET_CELLS:,} cells "
                    f"or {_MAX_ROWS:,} rows; save the table as CSV"
                )
            yield number, row

    def _rows(self, sheet: str) -> dict[int, list[Any]]:
        """The values of each row that has any, by row number."""
        rows, formulas = {}, {}
        for number, cells in self._cells(self._book, sheet):
            values = [cell.value for cell in cells]
            while values and values[-1] is None:
                values.pop()
            if values:
                rows[number] = values
                if found := [j for j, cell in enumerate(cells) if cell.data_type == "f"]:
                    formulas[number] = found
        if formulas:
            self._fill_in(sheet, rows, formulas)
        return rows

    def _fill_in(self, sheet: str, rows: dict[int, list[Any]], formulas: dict[int, list[int]]) -> None:
        """Put each formula's stored value in its place."""
        if self.path is not None:
            self._stored = self._stored or open_workbook(self.path, True, True)
            for number, cells in self._cells(self._stored, sheet):
                for j in formulas.get(number, ()):
                    empty = _UNSAVED if cells[j].data_type == "n" else ""
                    rows[number][j] = empty if cells[j].value is None else cells[j].value
        places = [(number, j) for number, found in formulas.items() for j in found]
        if self.path is None or (all(rows[i][j] == 0 for i, j in places) and _never_calculated(self.path)):
            for i, j in places:
                rows[i][j] = _UNSAVED

    def _to_grid(self, sheet: str, numbered: dict[int, list[Any]]) -> Grid:
        rows = list(numbered.values())
        width = max(map(len, rows), default=0)
        check_area(f"{self.name}, sheet {sheet!r}", len(rows), width, sum(map(len, rows)))
        texts = (clean(value) for row in rows for value in row if isinstance(value, str))
        notation = notation_of(islice((text for text in texts if text[-1:].isdigit()), 5000), self._decimal)
        kinds, values = np.full((len(rows), width), BLANK, np.uint8), np.full((len(rows), width), np.nan)
        for i, row in enumerate(rows):
            cells = [_meaning(value, notation.mark) for value in row]
            kinds[i, : len(row)], values[i, : len(row)] = zip(*cells, strict=True)

        def text(i: int, j: int) -> str:
            return _text(rows[i][j]) if j < len(rows[i]) else ""

        return Grid(self.path, sheet, np.array(list(numbered), dtype=np.intp), kinds, values, text, notation)


def _never_calculated(path: Path) -> bool:
    """Libraries that cannot calculate store 0 for every formula, and ask the next program to do it."""
    with zipfile.ZipFile(path) as archive:
        parts = [name for name in archive.namelist() if name.endswith("workbook.xml")]
        return any(_ASKS_FOR_CALCULATION.search(archive.read(name)) for name in parts)


def _meaning(value: Any, mark: str) -> tuple[int, float]:
    if type(value) is float and math.isfinite(value):
        return NUMBER, value
    return (UNSAVED, math.nan) if value is _UNSAVED else parse(_text(value), mark)


def _text(value: Any) -> str:
    if value is None or value is _UNSAVED:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return repr(value).removesuffix(".0") if isinstance(value, float) else clean(str(value))
