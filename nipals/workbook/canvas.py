"""What a sheet holds, as the file needs it: patches of cells, and how they are dressed and printed.

Rows and columns count from 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from openpyxl.utils import get_column_letter

from nipals.base.errors import InputError
from nipals.display.document import Chart
from nipals.workbook.formula import Expr
from nipals.workbook.styles import Style

MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384
_WIDEST = 48


def cell_range(row: int, column: int, shape: Sequence[int], mark: str = "") -> str:
    """'B2:C5', or 'B2' for one cell; `mark` "$" makes it absolute."""
    first = f"{mark}{get_column_letter(column)}{mark}{row}"
    if shape[0] == shape[1] == 1:
        return first
    return f"{first}:{mark}{get_column_letter(column + shape[1] - 1)}{mark}{row + shape[0] - 1}"


class Patch(NamedTuple):
    """A rectangle of values in one style, with the one formula that gives them all, if there is one."""

    row: int
    column: int
    values: Any  # 2-D: floats, or objects (text, numbers, booleans, None)
    style: Style
    formula: Expr | None = None


@dataclass(eq=False, repr=False)
class Canvas:
    title: str
    row: int = 1  # the next free row
    patches: list[Patch] = field(default_factory=list)
    widths: dict[int, float] = field(default_factory=dict)
    heights: dict[int, float] = field(default_factory=dict)
    concealed: bool = False  # it has no tab
    frozen: tuple[int, int] = (0, 0)  # rows and columns that stay in view
    merged: list[str] = field(default_factory=list)
    verdicts: list[str] = field(default_factory=list)  # ranges coloured green or red by their text
    heat_maps: list[str] = field(default_factory=list)
    charts: list[tuple[Chart, int, int]] = field(default_factory=list)
    sections: list[int] = field(default_factory=list)  # rows before which a printed page may well end
    hidden: list[tuple[str, str]] = field(default_factory=list)  # ranges that look empty while a test holds
    choices: list[tuple[str, Sequence[Any]]] = field(default_factory=list)  # ranges with a drop-down list
    links: dict[str, str] = field(default_factory=dict)  # from a cell to an address
    printed_rows: int | None = None  # if not all

    @cached_property
    def prefix(self) -> str:
        return f"{self.title}!" if self.title.isalpha() and len(self.title) > 3 else f"'{self.title}'!"

    def add(self, patch: Patch) -> None:
        row, column, values = patch[:3]
        if row + len(values) > MOST_ROWS + 1 or column + values.shape[1] > MOST_COLUMNS + 1:
            raise InputError(
                f"sheet {self.title!r} would pass the grid's {MOST_ROWS:,} rows or {MOST_COLUMNS:,} columns; "
                "use fewer rows or columns, or take the numbers as JSON"
            )
        self.patches.append(patch)

    def restyle(self, first: int, style: Style) -> None:
        """Give `style` to the patches from index `first` on."""
        self.patches[first:] = [Patch(*patch[:3], style, patch.formula) for patch in self.patches[first:]]

    def widen(self, column: int, characters: int) -> None:
        self.widths[column] = max(self.widths.get(column, 0), min(characters + 2, _WIDEST))

    def hide_rows(self, top: int, switch: Expr) -> None:
        """Make the rows from `top` to here look empty while the named cell `switch` is 0."""
        columns = max(patch.column + patch.values.shape[1] for patch in self.patches)
        self.hidden.append((cell_range(top, 1, (max(self.row - top, 1), columns)), f"{switch.text}=0"))

    def hide(self, row: int, column: int, shape: Sequence[int], shown: Expr, across: bool = False) -> None:
        """Make each row, or each column, of a range look empty while its entry of `shown` is 0."""
        place = f"COLUMN()-{column - 1}" if across else f"ROW()-{row - 1}"
        self.hidden.append((cell_range(row, column, shape), f"INDEX({shown.text},{place})=0"))
