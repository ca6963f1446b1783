"""`check_spreadsheet`."""

import hashlib
import os
from pathlib import Path

import numpy as np

from nipals.base.arguments import file_path, whole_number
from nipals.base.arrays import NamedArray
from nipals.base.errors import InputError
from nipals.checks.finder.check import check_cells
from nipals.checks.finder.result import SpreadsheetMarking
from nipals.checks.finder.search import Search
from nipals.checks.finder.tables import find_tables, names_of
from nipals.checks.hand.guesses import Pins
from nipals.core.data import Data, pair_for
from nipals.core.settings import Scale, Settings
from nipals.reading.calculation import read_cells
from nipals.reading.dataset import read_dataset
from nipals.reading.formats.spreadsheet import Book
from nipals.reading.options import Columns, Options, keywords_in_messages

_USUAL = Settings()


def check_spreadsheet(
    path: str | os.PathLike[str],
    x: Columns | None = None,
    y: Columns | None = None,
    *,
    sheet: str | int | None = None,
    transpose: bool = False,
    decimals: int | None = None,
    n_components: int | None = None,
    scale: Scale | None = None,
    ddof: int | None = None,
    method: str | None = None,
    convention: str | None = None,
) -> SpreadsheetMarking:
    """Find a calculation in a workbook of any layout, and mark it. The file is never changed.

    `x`, `y`, `sheet` and `transpose` say where the data are, as in `read_table`; without `x` and `y` they are
    found too. The other keywords are those of `check`. `nipals.write_workbook(report, "marked.xlsx")` writes
    a copy of the workbook with colours and comments.
    """
    path, pins, data = file_path(path), Pins(scale, ddof, method, convention), None
    pins.require_usable()
    with keywords_in_messages():
        options = Options(x=x, y=y, sheet=sheet, transpose=transpose, responses=pins.first_method.has_y)
        if x is not None or y is not None:
            X, Y = read_dataset(path, options)
            data = pair_for(pins.first_method, X, Y if options.responses else None)
        elif sheet is not None or transpose:
            raise InputError("--sheet and --transpose describe the data, so give --x and --y with them")
        return mark_spreadsheet(path, data, decimals, n_components, pins)


def mark_spreadsheet(
    path: Path,
    data: Data | None,
    decimals: int | None,
    n_components: int | None,
    pins: Pins,
    first: Settings = _USUAL,
) -> SpreadsheetMarking:
    """`check_spreadsheet` for data that are already read. None has them found in the workbook."""
    if n_components is not None:
        whole_number(n_components, "n_components", 1)
    search = Search(read_cells(Book(path)))
    data = data or _found_data(search, path, pins)
    return check_cells(search, data, decimals, n_components, pins, first, (path.absolute(), digest_of(path)))


def digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _found_data(search: Search, path: Path, pins: Pins) -> Data:
    with np.errstate(all="ignore"):
        tables = find_tables(search, pins) if pins.first_method.follows_y else None
    if tables is None:
        raise InputError(
            f"{path} is not a worksheet from `nipals worksheet`, and its numbers do not show which cells "
            'are X and which are Y; give their cells, as in --x "B4:E8" --y "F4:H8"'
        )
    cells = search.cells
    rows = names_of(cells, tables[0])[1] or names_of(cells, tables[1])[1]
    X, Y = (NamedArray(cells.values[table], names_of(cells, table)[0], rows, (), path) for table in tables)
    return pair_for(pins.first_method, X, Y)
