"""The cells of a text file or a sheet, and a table found among them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nipals.base.arrays import Array, Indices
from nipals.base.errors import InputError
from nipals.reading.formats.numerals import Notation

Kinds = NDArray[np.uint8]

MAX_FILE_BYTES = 2 * 10**9
MAX_CELLS = 250 * 10**6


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

    @property
    def name(self) -> str:
        file = str(self.path or "the workbook")
        return file if self.sheet is None else f"{file}, sheet {self.sheet!r}"

    def row(self, i: int) -> str:
        return f"{'line' if self.sheet is None else 'row'} {self.numbers[i]}"

    def error(self, message: str) -> InputError:
        return InputError(f"{self.name}: {message}")


@dataclass(frozen=True, eq=False)
class Table:
    """The samples in a grid. Methods count rows and columns within the table."""

    grid: Grid
    rows: Indices
    columns: Indices
    names: tuple[str, ...]  # "" where the header has none
    header: int | None = None  # its row in the grid
    notes: tuple[str, ...] = ()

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
            return f"column {self.names[j]!r}"
        return f"column {j + 1 if self.grid.sheet is None else letters(self.columns[j])}"

    def cell(self, i: int, j: int) -> str:
        """How a message names a cell."""
        if self.grid.sheet is None:
            return f"{self.row(i)}, {self.column(j)}"
        return f"cell {letters(self.columns[j])}{self.grid.numbers[self.rows[i]]} ({self.column(j)})"

    def take(self, rows: Any, *notes: str) -> "Table":
        return replace(self, rows=self.rows[rows], notes=(*self.notes, *notes))
