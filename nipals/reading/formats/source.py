"""A file of any kind that we read, and the choice of its sheet."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from nipals.base.errors import InputError
from nipals.base.wording import listing
from nipals.reading.formats.grid import Grid, check_file
from nipals.reading.formats.numerals import NUMBER, TEXT
from nipals.reading.formats.text import read_text
from nipals.reading.options import Options
from nipals.reading.table.header import fold

if TYPE_CHECKING:
    from nipals.reading.formats.spreadsheet import Book
    from nipals.reading.saved import Own

_WORKBOOKS = (".xlsx", ".xlsm", ".xltx")
_OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".fods", ".numbers", ".gnumeric")


class Source:
    """A text file, which has one grid, or a workbook, which has one for each sheet."""

    def __init__(self, path: str | Path, options: Options) -> None:
        self.path, self._options = Path(path), options
        self._content: Book | Grid
        suffix = self.path.suffix.lower()
        try:
            check_file(self.path)
            if suffix in _OTHER_SPREADSHEETS:
                raise InputError(f"{path}: {suffix} files are not read; save it as .xlsx or CSV")
            if suffix in _WORKBOOKS:
                from nipals.reading.formats import spreadsheet

                self._content = spreadsheet.Book(self.path, options.decimal)
            else:
                self._content = read_text(self.path, options)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error

    def own(self) -> "Own | None":
        """The data and settings of a workbook that nipals wrote."""
        if isinstance(self._content, Grid):
            return None
        from nipals.reading.saved import own_cells

        return own_cells(self._content, self._options)

    def grid(self, sheet: str | int | None, wanted: Collection[str], option: str = "--sheet") -> Grid:
        """The sheet named, or else the only one that has numbers and the columns wanted."""
        book = self._content
        if isinstance(book, Grid):
            if sheet is not None:
                raise InputError(f"{self.path} is a text file, so it has no sheet {sheet!r}")
            return book
        if sheet is not None:
            names = {str(k): name for k, name in enumerate(book.sheets, 1)}
            names |= {fold(name): name for name in book.sheets}
            if fold(str(sheet)) not in names:
                raise InputError(f"{self.path} has no sheet {sheet!r}; it has {listing(book.sheets, 20)}")
            return book.grid(names[fold(str(sheet))])
        grids = [book.grid(name) for name in book.visible or book.sheets]
        grids = [grid for grid in grids if (grid.kinds >= NUMBER).any()] or grids[:1]
        if not grids:
            raise InputError(f"{self.path} has no sheet with cells")
        if len(grids) > 1:
            found = [len(_words(grid).intersection(wanted)) for grid in grids]
            grids = [grid for grid, number in zip(grids, found, strict=True) if number == max(found)]
        if len(grids) > 1:
            sheets = listing([repr(grid.sheet) for grid in grids], 20)
            raise InputError(f"{self.path} has tables on the sheets {sheets}; choose one with {option}")
        return grids[0]


def _words(grid: Grid) -> set[str]:
    return {fold(grid.text(i, j)) for i, j in np.argwhere(grid.kinds[:100] == TEXT)}
