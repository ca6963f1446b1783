"""Blocks of formulas placed on sheets as different people would, and calculated by IronCalc.

This imports nothing from the package.
"""

from dataclasses import dataclass, field

import ironcalc
import openpyxl
from openpyxl.utils import get_column_letter


@dataclass(eq=False)
class Block:
    """`make(at, i, j)` gives a cell's formula, in which `at` writes references, or else its number."""

    name: str  # the hand checker's name, or "" for working
    label: str
    rows: int
    columns: int
    make: object
    stage: int
    turned: bool = False
    sheet: str = ""
    top: int = 0
    left: int = 0
    towards: list = field(default_factory=list)  # the quantities that a slip here shows in first

    @property
    def size(self):
        return self.rows * self.columns

    @property
    def indices(self):
        return [(i, j) for i in range(self.rows) for j in range(self.columns)]

    def spot(self, i, j):
        i, j = (j, i) if self.turned else (i, j)
        return self.top + i, self.left + j

    @property
    def spots(self):
        return [(self.sheet, name_of(*self.spot(*index))) for index in self.indices]


def name_of(row, column, mark=""):
    return f"{mark}{get_column_letter(column)}{mark}{row}"


class At:
    """Writes the references of one cell. One of them, counted from 0, may drift or be one cell short."""

    def __init__(self, block, i, j, drifting=None, short=None):
        self.block, self.index, self.drifting, self.short = block, (i, j), drifting, short
        self.fixed, self.ranges = 0, 0

    def cell(self, block, i=0, j=0, fixed=False):
        return self._text(block, [(i, j)], fixed)

    def span(self, block, first, last, fixed=False):
        self.ranges += 1
        if self.ranges - 1 == self.short:
            last = (last[0] - 1, last[1]) if last[0] > first[0] else (last[0], last[1] - 1)
        return self._text(block, [first, last], fixed)

    def column(self, block, j=0, fixed=False):
        return self.span(block, (0, j), (block.rows - 1, j), fixed)

    def row(self, block, i, fixed=False):
        return self.span(block, (i, 0), (i, block.columns - 1), fixed)

    def _text(self, block, corners, fixed):
        """A `fixed` reference is the same all along the block, or along each column if it is "down"."""
        spots = [block.spot(*corner) for corner in corners]
        self.fixed += bool(fixed)
        drifts = fixed and self.fixed - 1 == self.drifting
        if drifts:
            i, j = self.index
            start = self.block.spot(*{"down": (0, j), "across": (i, 0), True: (0, 0)}[fixed])
            here = self.block.spot(i, j)
            spots = [(row + here[0] - start[0], column + here[1] - start[1]) for row, column in spots]
        sheet = "" if block.sheet == self.block.sheet else f"'{block.sheet}'!"
        return sheet + ":".join(name_of(*spot, "$" if fixed and not drifts else "") for spot in spots)


def lay_out(blocks, rng):
    """Gives each block a place. Returns the labels, by sheet, row and column."""
    flow, labelled = rng.choice(["down", "across", "bands"]), rng.choice(["words", "words", "none"])
    sheets, gap = rng.choice([1, 1, 2, 9]), rng.choice([0, 1, 1, 2])
    lying, turned = rng.choice(["rows", "columns", "mixed"]), rng.random() < 0.2
    labels, cursors, ways = {}, {}, {}
    for block in blocks:
        block.sheet = ["Data", "My work"][min(block.stage, 1)] if sheets == 2 else "Sheet1"
        block.sheet = f"Step {block.stage}" if sheets == 9 else block.sheet
        if block.columns == 1 and block.name not in ("X", "Y"):
            way = rng.random() < 0.5 if lying == "mixed" else lying == "rows"
            block.turned = ways.setdefault(block.label, way)
        else:
            block.turned = turned
        height, width = (block.columns, block.rows) if block.turned else (block.rows, block.columns)
        row, column, bottom = cursors.get(block.sheet) or (rng.randint(2, 4), rng.randint(2, 3), 0)
        if flow == "bands" and column > 18:
            row, column = bottom + 1 + gap, 2
        above = labelled == "words" and flow != "down"
        block.top, block.left = row + above, column
        if labelled == "words":
            labels[block.sheet, row, column - (not above)] = block.label
        bottom = max(bottom, block.top + height - 1)
        cursors[block.sheet] = (
            (row + height + gap, column, bottom) if flow == "down" else (row, column + width + gap, bottom)
        )
    return labels


def calculate(blocks, labels, contents, path):
    """Save the book with the values that IronCalc gives its formulas, and return those by block."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for block in blocks:
        sheet = book[block.sheet] if block.sheet in book else book.create_sheet(block.sheet)
        for index in block.indices:
            sheet.cell(*block.spot(*index), contents(block, *index))
    for (title, row, column), text in labels.items():
        book[title].cell(row, column, text)
    book.save(path)
    model = ironcalc.load_from_xlsx(str(path), "en", "UTC")
    model.evaluate()
    path.unlink()
    model.save_to_xlsx(str(path))
    return {
        block: [
            model.get_cell_value(book.sheetnames.index(block.sheet), *block.spot(*i)) for i in block.indices
        ]
        for block in blocks
    }
