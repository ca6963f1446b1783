"""A spreadsheet file and its sheets as grids.

python-calamine reads the cells. What it does not tell of an .xlsx file, the defined names and which
formulas have no stored value, comes from the file's XML.
"""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from nipals.base.errors import InputError
from nipals.reading.formats.grid import Grid, check_file, letters
from nipals.reading.formats.numerals import BLANK, NUMBER, UNSAVED, clean, notation_of, parse
from nipals.reading.formats.references import column_number

MAX_UNZIPPED_BYTES = 10**9
MAX_SHEET_CELLS = 25 * 10**6

_ADDRESS = re.compile(rb'r="([A-Z]{1,3})(\d+)"')
_FORMULA_CELL = re.compile(  # its attributes and its stored value
    rb"<(?:\w+:)?c\b([^<>]*)>\s*<(?:\w+:)?f\b[^<>]*?(?:/>|>[^<]*</[\w:]+>)\s*(?:<(?:\w+:)?v\b[^<>/]*>([^<]*))?"
)


class Book:
    """The sheets and the defined names of a file."""

    def __init__(self, path: str | Path, decimal: str | None = None) -> None:
        self.path, self.name, self._decimal = Path(path), str(path), decimal
        self.defined: dict[str, str] = {}
        self._grids: dict[str, Grid] = {}
        self._parts: dict[str, str] = {}  # where the archive of an .xlsx file keeps each sheet
        check_file(self.path)
        content = self.path.read_bytes()
        with self._guarded():
            if content.startswith(b"PK"):
                self._open_archive(content)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """A damaged file can raise almost anything, even a panic of Rust, which is no `Exception`."""
        try:
            yield
        except InputError, MemoryError, KeyboardInterrupt:
            raise
        except BaseException as error:
            raise InputError(
                f"{self.name} is damaged, too large, has a password or is no spreadsheet; "
                "open it in a spreadsheet program and save it as .xlsx"
            ) from error

    def _open_archive(self, content: bytes) -> None:
        self._archive = archive = zipfile.ZipFile(io.BytesIO(content))
        if (size := sum(part.file_size for part in archive.infolist())) > MAX_UNZIPPED_BYTES:
            raise InputError(f"{self.name} unzips to {size:,} bytes; the limit is {MAX_UNZIPPED_BYTES:,}")
        if "xl/workbook.xml" not in archive.namelist():
            return
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.attrib["Target"].lstrip("/").removeprefix("xl/") for link in links}
        for sheet in book.iterfind("{*}sheets/{*}sheet"):
            link = next(value for key, value in sheet.items() if key.endswith("}id"))
            self._parts[sheet.attrib["name"]] = f"xl/{targets.get(link)}"
        names = (name for name in book.iterfind(".//{*}definedName") if "localSheetId" not in name.attrib)
        self.defined = {name.attrib["name"].lower(): name.text or "" for name in names}
        self._uncalculated = any(c.get("fullCalcOnLoad") in ("1", "true") for c in book.iterfind("{*}calcPr"))

    def grid(self, sheet: str) -> Grid:
        if sheet not in self._grids:
            with self._guarded():
                xml = self._archive.read(self._parts[sheet]) if sheet in self._parts else b""
                self._check_size(sheet, *_far_corner(xml))
                unsaved = self._unsaved(xml)
                cells = self._book.get_sheet_by_name(sheet, load_merged_cells=False)
                height, width = np.max([cells.end or (0, 0), *unsaved], axis=0) + 1
                self._check_size(sheet, height, width)
                rows = cells.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
            rows += [[]] * (height - len(rows))
            padded = chain.from_iterable(row + [None] * (width - len(row)) for row in rows)
            self._grids[sheet] = self._to_grid(sheet, list(padded), int(width), unsaved)
        return self._grids[sheet]

    def _check_size(self, sheet: str, height: int, width: int) -> None:
        if height * width > MAX_SHEET_CELLS:
            raise InputError(
                f"{self.name}: sheet {sheet!r} spans more than the limit of {MAX_SHEET_CELLS:,} cells; "
                "clear the cells far from the table, or save the table as CSV"
            )

    def _unsaved(self, xml: bytes) -> list[tuple[int, int]]:
        """The row and column of each formula whose value the file does not hold."""
        formulas = _FORMULA_CELL.findall(xml) if b"</f>" in xml or b":f>" in xml else []
        # Some libraries store 0 for every formula, and ask the next program to calculate.
        if not (formulas and self._uncalculated and all(value == b"0" for _, value in formulas)):
            formulas = [(cell, value) for cell, value in formulas if not value and b't="str"' not in cell]
        addresses = (_ADDRESS.findall(cell)[0] for cell, _ in formulas)
        return [(int(row) - 1, column_number(column.decode())) for column, row in addresses]

    def _to_grid(self, sheet: str, cells: list[Any], width: int, unsaved: list[tuple[int, int]]) -> Grid:
        """`cells` runs row by row from A1."""
        texts = {k: _text(cell) for k, cell in enumerate(cells) if type(cell) not in (float, int, type(None))}
        numerals = (text for text in texts.values() if text[-1:].isdigit())
        notation = notation_of(islice(numerals, 5000), self._decimal)
        numbers = np.array(cells, dtype=object)
        numbers[list(texts)] = None
        values = numbers.astype(np.float64)
        kinds = np.where(np.isfinite(values), NUMBER, BLANK).astype(np.uint8)
        for k, text in texts.items():
            kinds[k], values[k] = parse(text, notation.mark)
        for i, j in unsaved:
            kinds[i * width + j], values[i * width + j] = UNSAVED, np.nan
        kinds, values = kinds.reshape(-1, width), values.reshape(-1, width)
        rows = np.flatnonzero(kinds.any(axis=1))

        def text_at(i: int, j: int) -> str:
            return _text(cells[rows[i] * width + j]) if j < width else ""

        return Grid(self.path, sheet, rows + 1, kinds[rows], values[rows], text_at, notation)


def _far_corner(xml: bytes) -> tuple[int, int]:
    """A sheet's height, and its width if that may pass the limit: known before calamine takes the memory."""
    last_value = max(xml.rfind(b"</v>"), xml.rfind(b"</is>"), 0)
    address = _ADDRESS.search(xml, max(xml.rfind(b"<c ", 0, last_value), 0), last_value)
    height = int(address[2]) if address else 1
    fewest_letters = len(letters(MAX_SHEET_CELLS // max(height, 1)))
    columns = set(re.findall(rb'<c r="([A-Z]{%d,})\d+"[^<>/]*>' % fewest_letters, xml))
    return height, max((column_number(column.decode()) + 1 for column in columns), default=1)


def _text(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else clean(value.value if isinstance(value, CellError) else str(value))
