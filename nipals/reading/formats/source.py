"""A file of any kind that we read, and the choice of its sheet."""

from collections.abc import Collection
from pathlib import Path

from nipals.base.errors import InputError
from nipals.base.wording import listing
from nipals.reading.formats.grid import Grid, check_file
from nipals.reading.formats.numerals import NUMBER, fold
from nipals.reading.formats.spreadsheet import Book
from nipals.reading.formats.text import read_text
from nipals.reading.options import Options, flag

SPREADSHEETS = (".xlsx", ".xlsm", ".xltx", ".xlsb", ".xls", ".ods")
_NOT_READ = (".fods", ".numbers", ".gnumeric")


class Source:
    """A text file, which has one grid, or a workbook, which has one for each sheet."""

    def __init__(self, path: str | Path, options: Options) -> None:
        self.path = Path(path)
        suffix = self.path.suffix.lower()
        try:
            check_file(self.path)
            if suffix in _NOT_READ:
                raise InputError(f"{path}: {suffix} files are not read; save it as .xlsx or CSV")
            self.content = (
                Book(path, options.decimal) if suffix in SPREADSHEETS else read_text(self.path, options)
            )
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error

    def grids(self, wanted: Collection[str] = (), but: Grid | None = None) -> list[Grid]:
        """The visible sheets with numbers that have the most of the names `wanted`."""
        book = self.content
        if isinstance(book, Grid):
            return [book]
        grids = [book.grid(name) for name in book.visible or book.sheets]
        if not grids:
            raise InputError(f"{self.path} has no sheet with cells")
        tables = [grid for grid in grids if grid is not but and (grid.kinds >= NUMBER).any()] or grids[:1]
        if not any(grid.words().intersection(wanted) for grid in tables):  # a sheet of classes has no numbers
            tables = [
                grid for grid in grids if grid is not but and grid.words().intersection(wanted)
            ] or tables
        found = [len(grid.words().intersection(wanted)) for grid in tables]
        return [grid for grid, number in zip(tables, found, strict=True) if number == max(found)]

    def grid(
        self,
        sheet: str | int | None,
        wanted: Collection[str],
        option: str = "--sheet",
        but: Grid | None = None,
    ) -> Grid:
        """The sheet named, or else the only one of `grids`."""
        book = self.content
        if sheet is None:
            first, *others = grids = self.grids(wanted, but)
            if others:
                sheets = listing([repr(grid.sheet) for grid in grids], 20)
                choice = " or ".join(flag(option, grid.sheet) for grid in grids[:3])
                raise InputError(f"{self.path} has tables on the sheets {sheets}; choose one, as in {choice}")
            return first
        if isinstance(book, Grid):
            raise InputError(f"{self.path} is a text file, so it has no sheet {sheet!r}")
        names = {str(k): name for k, name in enumerate(book.sheets, 1)}
        names |= {fold(name): name for name in book.sheets}
        if fold(str(sheet)) not in names:
            raise InputError(f"{self.path} has no sheet {sheet!r}; it has {listing(book.sheets, 20)}")
        return book.grid(names[fold(str(sheet))])
