"""The cells of a text file or a sheet, and a table found among them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nipals.base.arrays import Array, Indices
from nipals.base.errors import InputError
from nipals.reading.formats.numerals import TEXT, Notation, fold
from nipals.reading.options import flag

Kinds = NDArray[np.uint8]

MAX_FILE_BYTES = 2 * 10**9
MAX_CELLS = 250 * 10**6
MAX_COLUMNS = 10**6


def check_file(path: Path) -> None:
    """Refuse what is no file, or is too large to read."""
    if not path.is_file():
        reason = "it is not an ordinary file" if path.exists() else "there is no such file"
        raise InputError(f"cannot read {path}: {reason}")
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise InputError(f"{path} has {size:,} bytes; the limit is {MAX_FILE_BYTES:,}")


def check_area(name: str, rows: int, columns: int, present: int) -> None:
    """Refuse a grid that is too large, or whose memory would be out of proportion to the cells present."""
    if rows * columns > MAX_CELLS:
        raise InputError(f"{name} has {rows:,} rows of {columns:,} cells; the limit is {MAX_CELLS:,} cells")
    if rows * columns > max(5 * 10**6, 20 * present):
        raise InputError(f"{name} is not a table: one row has {columns:,} cells and most have far fewer")


def letters(column: int) -> str:
    """A for 0, AA for 26."""
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


def where(mask: Any) -> list[int]:
    return list(np.flatnonzero(mask).tolist())


def gather(cells: NDArray[Any], rows: Indices, columns: Indices) -> NDArray[Any]:
    """cells[rows][:, columns], without a copy for indices that are consecutive."""

    def run(indices: Indices) -> slice | Indices:
        consecutive = len(indices) and (np.diff(indices) == 1).all()
        return slice(indices[0], indices[-1] + 1) if consecutive else indices

    down, across = run(rows), run(columns)
    if isinstance(down, slice) or isinstance(across, slice):
        return cells[down, across]
    return cells[np.ix_(rows, columns)]


@dataclass(frozen=True, eq=False)
class Grid:
    """Every cell's kind and value. Empty lines are left out, so `numbers` gives each row's own number."""

    path: Path | None
    sheet: str | None
    numbers: Indices
    kinds: Kinds
    values: Array
    text: Callable[[int, int], str]
    notation: Notation
    widths: Indices | None = None  # fields in each line of a text file
    turned_from: Indices | None = None  # after --transpose, the number in the file of each column

    @property
    def name(self) -> str:
        return str(self.path) if self.sheet is None else f"{self.path}, sheet {self.sheet!r}"

    @property
    def turned(self) -> bool:
        return self.turned_from is not None

    def row(self, i: int) -> str:
        if self.turned:
            return f"column {self.numbers[i] if self.sheet is None else letters(self.numbers[i] - 1)}"
        return f"{'line' if self.sheet is None else 'row'} {self.numbers[i]}"

    def error(self, message: str) -> InputError:
        return InputError(f"{self.name}: {message}")

    def words(self) -> set[str]:
        """The folded text of the first rows."""
        return {fold(self.text(i, j)) for i, j in np.argwhere(self.kinds[:100] == TEXT).tolist()}

    def transposed(self) -> Grid:
        """Columns as rows, without the lines of one cell (titles and footnotes) above and below."""
        wide = where(np.count_nonzero(self.kinds, axis=1) > 1) or [0, len(self.kinds) - 1]
        rows, shift = np.arange(wide[0], wide[-1] + 1), 0
        kinds, values = self.kinds[rows], self.values[rows]
        if self.widths is not None:
            widths = self.widths[rows]
            shift = int(widths[0] == widths[-1] - 1)  # R's write.table gives the row names no name
            if odd := where(widths[shift:] != widths[-1]):
                raise self.error(
                    f"{self.row(int(rows[odd[0] + shift]))} and {self.row(int(rows[-1]))} differ in length"
                )
            kinds[0], values[0] = np.roll(kinds[0], shift), np.roll(values[0], shift)

        def text(i: int, j: int) -> str:
            return self.text(int(rows[j]), i - shift * (j == 0)) if kinds[j, i] else ""

        numbers = np.arange(1, kinds.shape[1] + 1)
        return Grid(
            self.path, self.sheet, numbers, kinds.T, values.T, text, self.notation, None, self.numbers[rows]
        )


@dataclass(frozen=True, eq=False)
class Table:
    """The samples in a grid. Methods count rows and columns within the table."""

    grid: Grid
    rows: Indices
    columns: Indices
    names: tuple[str, ...]  # "" where the header has none
    header: int | None = None  # its row in the grid
    notes: tuple[str, ...] = ()
    likely_start: int = 0  # the row of the grid where samples seem to begin, if others stand before them

    def kinds(self, columns: Any = slice(None)) -> Kinds:
        return gather(self.grid.kinds, self.rows, self.columns[columns])

    def values(self, columns: Any = slice(None)) -> Array:
        return gather(self.grid.values, self.rows, self.columns[columns])

    def text(self, i: int, j: int) -> str:
        return self.grid.text(int(self.rows[i]), int(self.columns[j]))

    def texts(self, j: int) -> list[str]:
        text, column = self.grid.text, int(self.columns[j])
        return [text(i, column) for i in self.rows.tolist()]

    def row(self, i: int) -> str:
        return self.grid.row(self.rows[i])

    def column(self, j: int) -> str:
        """How a message names a column."""
        if self.names[j]:
            return f"{'row' if self.grid.turned else 'column'} {self.names[j]!r}"
        if self.grid.turned_from is not None:
            return f"row {self.grid.turned_from[self.columns[j]]}"
        return f"column {j + 1 if self.grid.sheet is None else letters(self.columns[j])}"

    def cell(self, i: int, j: int) -> str:
        """How a message names a cell."""
        if self.grid.sheet is None or self.grid.turned:
            return f"{self.row(i)}, {self.column(j)}"
        return f"cell {letters(self.columns[j])}{self.grid.numbers[self.rows[i]]} ({self.column(j)})"

    def take(self, rows: Any, *notes: str) -> Table:
        return replace(self, rows=self.rows[rows], notes=(*self.notes, *notes))

    def noted(self, *notes: str) -> Table:
        return self.take(slice(None), *notes)

    def starting_later(self, i: int) -> str:
        """The advice for a fault in row i, if that stands between the names and the samples."""
        if self.rows[i] >= self.likely_start:
            return ""
        return f"give --first-row {self.grid.numbers[self.likely_start]} if the samples begin there"

    def leaving_out(self, unwanted: Collection[int], columns: list[int], option: str) -> str:
        """The advice to choose `columns` without the `unwanted`, if any are left."""
        kept = [j for j in columns if j not in unwanted]
        return f"give {self.choosing(kept, option)} to do without" if kept else ""

    def choosing(self, columns: list[int], option: str) -> str:
        """The option that chooses these columns, with neighbours as first:last."""
        by_name = not any(name.endswith(" (2)") for name in self.names)
        runs = np.split(np.array(columns), np.flatnonzero(np.diff(columns) != 1) + 1)
        ends = [dict.fromkeys(run[[0, -1]]) for run in runs]
        return flag(
            option, *(":".join(self.names[j] if by_name else str(j + 1) for j in pair) for pair in ends)
        )
