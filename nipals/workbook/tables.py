"""Described tables on a sheet, and the workbook of values that any result has."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from nipals.base.wording import listing
from nipals.core.data import Data
from nipals.display.document import Document, Table
from nipals.display.grouping import split_groups
from nipals.workbook import styles
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.charts import place_charts
from nipals.workbook.data_sheets import data_sheet, origin_facts, settings_table
from nipals.workbook.entries import Entries
from nipals.workbook.formula import Expr
from nipals.workbook.options import require_room

_FORMATS = {"percent": styles.PERCENT, "integer": styles.INTEGER, "error": styles.ERROR}
_TEXT_WIDTH = 70
_MOST_LISTED = 8


def place_table(
    sheet: Sheet, table: Table, content: Any = None, *, legend: str | None = None, fixed: bool = False
) -> Block | None:
    """Place a table under its key, with `content` (formulas) in place of its values if given.

    `fixed` marks values that do not follow edits, and so keep their labels. An empty table is left out.
    """
    if not len(table.rows) or not len(table.columns):
        return None
    values = table.values
    if not isinstance(values, np.ndarray):
        values = np.array([list(row) for row in values], dtype=object)
    if content is None:
        legend = " ".join(filter(None, [legend, table.note]))
    lines = textwrap.wrap(legend or "", 125)
    block = sheet.table(
        table.title,
        values if content is None else content,
        list(table.rows) if fixed else table.rows,
        list(table.columns) if fixed else table.columns,
        name=table.key,
        corner=table.corner,
        legend=legend if len(lines) < 2 else "",
        style=styles.FIXED if fixed else styles.PLAIN,
        number=_FORMATS.get(table.style) or _number_format(values, table.key),
    )
    if values.dtype.kind == "O" and content is None:
        _fit_text(sheet, block, table)
    if table.style == "heat":
        sheet.heat_maps.append(block.cells)
    if len(lines) > 1:
        sheet.row -= 1
        sheet.paragraph(" ".join(lines), styles.LEGEND, gap=1)
    return block


def place_facts(sheet: Sheet, facts: Sequence[tuple[str, str | Expr]], notes: Sequence[str] = ()) -> None:
    for label, text in facts:
        sheet.put(sheet.row, 1, label, styles.HEADING)
        sheet.widen(1, len(label))
        lines: Sequence[Any] = [text] if isinstance(text, Expr) else textwrap.wrap(text, 100)
        for line in lines or [""]:
            sheet.put(sheet.row, 2, line, styles.TEXT)
            sheet.row += 1
    sheet.row += 1
    for note in notes:
        sheet.paragraph(note)
    sheet.row += bool(notes)


def with_live_names(book: Book, data: Data, facts: Sequence[tuple[str, str]]) -> list[tuple[str, str | Expr]]:
    """`facts`, in which the lists of the predictors and of the responses follow the Data sheet."""
    lists = {listing(data.x_names): "names_X", listing(data.y_names): "names_Y"}
    return [(label, _listed(book.blocks[lists[text]]) if text in lists else text) for label, text in facts]


def _listed(names: Block) -> Expr:
    count = names.shape[1]
    text = names.col(0) & ""
    for j in range(1, min(count, _MOST_LISTED)):
        text = text & ", " & names.col(j)
    return text & f" and {count - _MOST_LISTED:,} more" if count > _MOST_LISTED else text


def values_book(
    document: Document, result: Any, components: int | None = None, entries: Entries | None = None
) -> Book:
    """A summary with the charts, each table on the sheet that it names, and any data."""
    data = getattr(result, "data", None)
    cells = sum(len(table.rows) * len(table.columns) for table in document.tables)
    require_room(cells + (0 if data is None else data.X.size + data.Y.size))
    book = Book(document.title, live=False)
    summary = book.sheet("Summary", document.title)
    summary.put(2, 1, "This book holds values, not formulas: editing it changes no result.", styles.LEGEND)
    place_facts(summary, document.facts, document.notes)
    sheets = {"Summary": summary}
    document = split_groups(document)
    if document.charts:
        sheets["Charts"] = book.sheet("Charts")
    for table in document.tables:
        if table.sheet not in sheets:
            sheets[table.sheet] = book.sheet(table.sheet)
        if table.key != "data_Y":
            place_table(sheets[table.sheet], table)
    if data is not None:
        data_sheet(book, data, entries=entries)
        origin_facts(summary, data)
        settings_table(
            summary, getattr(result, "settings", None), components, getattr(result, "chosen_by", None)
        )
    if document.charts:
        place_charts(sheets["Charts"], document.charts)
    return book


def _number_format(values: Any, key: str) -> str:
    if values.dtype.kind == "O":
        values = np.array([value for value in values.ravel() if isinstance(value, float)])
    return styles.number_format(values, every_value=key in ("coef", "intercept"))


def _fit_text(sheet: Sheet, block: Block, table: Table) -> None:
    """Place a table of mixed cells again, column by column: text left and wrapped, whole numbers whole."""
    style = sheet.patches.pop().style.but(top=True)
    labels, _ = sheet.patches.pop(), sheet.patches.pop()
    sheet.put(labels.row, labels.column, labels.values, labels.style.but(top=True))
    for j, heading in enumerate(table.columns):
        cells, column = block.value[:, j : j + 1], block.column + j
        texts = {block.row + i: cell for i, cell in enumerate(cells[:, 0]) if isinstance(cell, str)}
        if max(map(len, texts.values()), default=0) > 10:
            look = style.but(align="left", wrap=True, indent=1, literal=True)
            width = min(max(map(len, texts.values())) + 2, _TEXT_WIDTH)
            sheet.widths[column] = max(sheet.widths.get(column, 0), width)
            for row, text in texts.items():
                if (lines := len(textwrap.wrap(text, width - 2))) > 1:
                    sheet.heights[row] = max(sheet.heights.get(row, 0), min(15 * lines, 409))
        else:
            whole = not any(isinstance(cell, float) for cell in cells[:, 0])
            align = "center" if texts else "right"
            look = style.but(align=align, literal=bool(texts), number="General" if whole else style.number)
        sheet.put(block.row - 1, column, heading, styles.HEADER.but(align=look.align, indent=look.indent))
        placed = sheet.put(block.row, column, cells, look)
        if heading == "Status":
            sheet.verdicts.append(placed.cells)
