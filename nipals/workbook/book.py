"""A workbook in memory: sheets, the blocks placed on them, and their names.

Rows and columns count from 1. `Sheet.table` places a labelled block and moves down; `Sheet.put` places
anything anywhere. Both return a `Block`, which stands for those cells in later formulas.

Whatever is placed in a live book is watched by `guards`, unless its style is `editable`. Labels that are the
data's own `row_names`, `x_names` or `y_names` become formulas that follow the Data sheet.
"""

import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from nipals.workbook import styles
from nipals.workbook.canvas import Canvas, Patch, cell_range
from nipals.workbook.formula import Expr, call, only_if
from nipals.workbook.labelling import Labelling
from nipals.workbook.styles import Style

__all__ = ["Block", "Book", "Sheet", "cell_range"]

_LEGAL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,254}")
_LIKE_A_CELL = re.compile(r"[A-Z]{1,3}\d+|(R\d*)?(C\d*)?|TRUE|FALSE", re.IGNORECASE)  # A1, R1C1, R, C
_LEGAL_TITLE = re.compile(r"[^\[\]:*?/\\'\x00-\x1f]{1,31}")
_LINE = 115  # characters in a line of prose
_SAFEGUARDS = (
    "Nothing here is needed to follow the calculation. These cells count what was typed, allow for rounding "
    "error and constant columns, and notice edits. This sheet is not printed."
)


class Block(Expr):
    """Cells on a sheet. In a table, `labels` are beside them and `headings` above them."""

    def __init__(
        self, sheet: Sheet, row: int, column: int, values: Any, name: str | None = None, typed: bool = False
    ) -> None:
        """In cells that are `typed`, NaN is an empty cell, which counts as 0. Elsewhere it is an error."""
        self._values, self.typed = values, typed
        self.sheet, self.row, self.column = sheet, row, column
        absolute = cell_range(row, column, values.shape, "$")
        self.cells, self.address = absolute.replace("$", ""), sheet.prefix + absolute
        self.labels: Block | None = None
        self.headings: Block | None = None
        reading: Any = np.nan_to_num if typed and values.dtype.kind == "f" else np.asarray
        in_arithmetic = partial(reading, values)
        super().__init__(name or self.address, name or self.cells, values.shape, in_arithmetic)

    @property
    def held(self) -> Any:
        return self._values

    def part(self, rows: slice = slice(None), columns: slice = slice(None)) -> Block:
        first_row, first_column = rows.indices(self.shape[0])[0], columns.indices(self.shape[1])[0]
        place = self.row + first_row, self.column + first_column
        return Block(self.sheet, *place, self.held[rows, columns], typed=self.typed)

    def col(self, j: int) -> Block:
        return self.part(columns=slice(j, j + 1))

    def line(self, i: int) -> Block:
        return self.part(rows=slice(i, i + 1))

    def row_numbers(self) -> Expr:
        """1, 2, 3, … down the block, wherever it is moved."""
        return _counted("ROW", self.col(0))

    def column_numbers(self) -> Expr:
        """The same across it."""
        return _counted("COLUMN", self.line(0))

    def identity(self) -> Expr:
        """The identity matrix with as many rows as the block."""
        index = self.row_numbers()
        return (1 * index.equals(index.T)).called("I")


def _counted(function: str, cells: Block) -> Expr:
    places = Expr(f"{function}({cells.text})", "", cells.shape, lambda: np.arange(float(cells.value.size)))
    return (places - call("MIN", places) + 1).called(function.lower())


class Sheet(Canvas):
    """Places blocks, tables and words on its canvas."""

    def __init__(self, book: Book, title: str, **layout: Any) -> None:
        super().__init__(title, **layout)
        self.book = book
        self.always_live = False  # it has formulas even in a book of values
        self.condition: Expr | None = None  # see `only_while`

    def put(self, row: int, column: int, content: Any, style: Style = styles.PLAIN, name: str = "") -> Block:
        """Place an `Expr`, a 2-D array, one value, or a list of rows of these tiled together."""
        if isinstance(content, list):
            values = self._tile(row, column, content, style)
        else:
            values = self._patch(row, column, content, style)
        block = Block(self, row, column, values, typed=style.editable)
        return self.book.define(name, block) if name else block

    @contextmanager
    def only_while(self, switch: Block | None) -> Iterator[None]:
        """Numbers that are placed meanwhile are 0, and their rows look empty, unless `switch` is 1."""
        top, self.condition = self.row, switch
        yield
        self.condition = None
        if switch:
            self.hide_rows(top, switch)

    def link(self, row: int, column: int, text: str, target: str) -> None:
        self.put(row, column, text, styles.LINK)
        self.links[cell_range(row, column, (1, 1))] = target

    def heading(self, text: str, style: Style = styles.SECTION) -> None:
        self.sections.append(self.row)
        self.put(self.row, 1, text, style)
        self.row += 1

    def paragraph(self, text: str, style: Style = styles.TEXT, gap: int = 0) -> None:
        for line in textwrap.wrap(text, _LINE, break_on_hyphens=False):
            self.put(self.row, 1, line, style)
            self.row += 1
        self.row += gap

    def status(self, row: int, content: Any, name: str = "") -> Block:
        """A line across the sheet that is green if its text starts with OK, and red if not."""
        block = self.put(row, 1, content, styles.STATUS, name)
        self.verdicts.append(cell_range(row, 1, (1, 9), "$"))  # a merged cell may not hold an array formula
        return block

    def verdict(self, title: str, formula: Expr, name: str) -> Block:
        """A labelled status in the next free row, which other statuses read."""
        self.put(self.row, 1, title, styles.LABEL)
        self.row += 2
        return self.put(self.row - 2, 2, formula, styles.STATUS, name)

    def table(
        self,
        title: str,
        content: Any,
        rows: Sequence[str],
        columns: Sequence[str],
        *,
        name: str = "",
        corner: str = "",
        legend: str | None = None,
        style: Style = styles.PLAIN,
        number: str | None = None,
        at: tuple[int, int] | None = None,
    ) -> Block:
        """A title, a legend, headings, row labels and `content`. `at` is the title's cell, if not the next.

        The legend is the content's own equation unless given. The number format suits the values unless
        given.
        """
        top, left = at or (self.row, 1)
        if legend is None:
            legend = f"{name or title} = {content.legend}" if isinstance(content, Expr) else ""
        labels, headings = self.frame(top, left, title, legend, corner, rows, columns)
        first = len(self.patches)
        block = self.put(top + 3, left + 1, content, style, name)
        block.labels, block.headings = labels, headings
        self.row = max(self.row, block.row + block.shape[0] + 1)
        if number is None and block.value.dtype.kind == "f":
            number = styles.number_format(block.value)
        self.restyle(first, style.but(number=number or style.number))
        return block

    def scalar(self, title: str, formula: Expr, name: str, number: str | None = None) -> Block:
        """A table of one named number."""
        return self.table(title, formula, [name], ["Value"], name=name, number=number)

    def frame(
        self,
        top: int,
        left: int,
        title: str,
        legend: str,
        corner: str,
        rows: Sequence[str],
        columns: Sequence[str],
    ) -> tuple[Block, Block]:
        """A table without its content, which starts 3 rows below and 1 column right of the title.

        Returns the row labels and the headings.
        """
        if left == 1 and top - 1 not in self.sections:
            self.sections.append(top)
        self.put(top, left, title, styles.HEADING)
        self.put(top + 1, left, legend or None, styles.LEGEND)
        self.put(top + 2, left, corner, styles.CORNER)
        headings = self.put(top + 2, left + 1, self.book.labels(columns).T, styles.HEADER)
        labels = self.put(top + 3, left, self.book.labels(rows), styles.LABEL)
        self.widen(left, max(map(len, [corner, *rows])))
        for j, heading in enumerate(columns):
            self.widen(left + 1 + j, len(heading) + 1)
        height, width = labels.shape[0], headings.shape[1]
        if shown := self.book.shown(rows):
            self.hide(top + 3, left, (height, width + 1), shown)
        if shown := self.book.shown(columns):
            self.hide(top + 2, left + 1, (height + 1, width), shown, across=True)
        self.row = max(self.row, top + height + 4)
        return labels, headings

    def beside(self, block: Block) -> tuple[int, int]:
        """Where to put a table to the right of another: pass it as `at`."""
        return block.row - 3, block.column + block.shape[1] + 1

    def _tile(self, row: int, column: int, tiles: list[list[Any]], style: Style) -> Any:
        placed, i = [], row
        for strip in tiles:
            j, line = column, []
            for tile in strip:
                line.append(self._patch(i, j, tile, style))
                j += line[-1].shape[1]
            placed.append(np.concatenate(line, axis=1))
            i += len(placed[-1])
        return np.concatenate(placed)

    def _patch(self, row: int, column: int, content: Any, style: Style) -> Any:
        formula = None
        if isinstance(content, Expr):
            values = (content.worked_out if self.book.is_template else content).value
            if self.condition is not None and values.dtype.kind == "f":
                content = only_if(self.condition, content.storing(values))
                values = content.value
            if self.book.live or self.always_live:
                formula, style = content, style.but(literal=False) if style.literal else style
        elif isinstance(content, np.ndarray):
            values = content
        else:
            values = np.array([[content]], dtype=float if isinstance(content, float) else object)
        self.add(Patch(row, column, values, style, formula))
        return values


@dataclass(eq=False, repr=False)
class Book(Labelling[Block]):
    """With `live` false, expressions leave only their values. `blocks` holds the named blocks.

    A template is laid out from stand-in data, so it stores no value but those that its formulas give.
    """

    title: str
    live: bool = True
    is_template: bool = False
    is_compact: bool = False  # a small file matters more than the time to write it
    sheets: list[Sheet] = field(default_factory=list)
    blocks: dict[str, Block] = field(default_factory=dict)
    _taken: set[str] = field(default_factory=set)
    _prefix: str = ""

    @cached_property
    def safeguards(self) -> Sheet:
        """The appendix for all that only protects the main path. It is added to `sheets` last."""
        sheet = self.appendix("Safeguards")
        sheet.paragraph(_SAFEGUARDS, styles.LEGEND, gap=1)
        return sheet

    @contextmanager
    def prefixed(self, prefix: str) -> Iterator[None]:
        """Names that are defined meanwhile start with `prefix`, so that a book can hold several models."""
        self._prefix = prefix
        yield
        self._prefix = ""

    def named(self, name: str) -> Block:
        """The block of that name under the present prefix, or else without it."""
        return self.blocks.get(self._prefix + name) or self.blocks[name]

    def sheet(self, title: str, heading: str | None = None) -> Sheet:
        """Add a sheet with a heading in row 1. Row 2 is left for a status or a subtitle."""
        if not _LEGAL_TITLE.fullmatch(title) or title.lower() in (s.title.lower() for s in self.sheets):
            raise ValueError(f"{title!r} is not a legal, new sheet name")
        sheet = Sheet(self, title, row=4, frozen=(2, 0))
        sheet.put(1, 1, heading or title, styles.TITLE)
        self.sheets.append(sheet)
        return sheet

    def appendix(self, title: str) -> Sheet:
        """A sheet of working that is filled early, added to `sheets` after the results, and not printed."""
        self.sheet(title).printed_rows = 0
        return self.sheets.pop()

    def empty(self) -> None:
        """Free the cells now. Blocks and sheets refer to each other, so they would linger."""
        for sheet in self.sheets:
            sheet.patches.clear()
        self.blocks.clear()

    def define(self, name: str, block: Block) -> Block:
        """Give cells a workbook-level name. Excel ignores case in names, and refuses any like a cell."""
        name = self._prefix + name
        if not _LEGAL_NAME.fullmatch(name) or _LIKE_A_CELL.fullmatch(name) or name.lower() in self._taken:
            raise ValueError(f"{name!r} is not a legal, new name in a workbook")
        self._taken.add(name.lower())
        self.blocks[name] = Block(block.sheet, block.row, block.column, block.held, name, block.typed)
        return self.blocks[name]
