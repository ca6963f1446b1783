"""What a book is read back from: the Data sheet and the settings. docs/workbook.md gives the format."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nipals.base.arrays import Levels
from nipals.base.errors import InputError
from nipals.base.version import __version__
from nipals.core.data import Data
from nipals.core.settings import Settings
from nipals.reading.options import SCALES
from nipals.reading.saved import FORMAT, fingerprint
from nipals.workbook import styles
from nipals.workbook.book import MOST_COLUMNS, MOST_ROWS, Block, Book, Sheet, cell_range
from nipals.workbook.formula import Expr, call

_HEADER_ROW = 6  # the row above it is blank, so that Sort takes the table and nothing else
_LONGEST_NOTE = 32_000  # about what a cell holds; the summary has the whole text
_SPARE_ROWS = 20  # below the data, watched for rows that someone adds
_EDITING = "Type over any number or name, or sort the rows."


def require_grid(data: Data, rows_needed: int = 0) -> None:
    """Refuse at once data that no sheet can hold. `rows_needed` is the height of the tallest sheet."""
    n, p, m = data.shape
    if p + m + 4 > MOST_COLUMNS:
        raise InputError(
            f"a sheet has {MOST_COLUMNS:,} columns, too few for {data.size_in_words}; at most "
            f"{MOST_COLUMNS - 4:,} predictors and responses would fit, or take the numbers as JSON"
        )
    if (needed := max(rows_needed, n + 100)) > MOST_ROWS:
        raise InputError(
            f"a sheet has {MOST_ROWS:,} rows, and {data.size_in_words} need about {needed:,}; about "
            f"{n * MOST_ROWS // needed - 100:,} rows of data would fit, or take the numbers as JSON"
        )


def data_sheet(book: Book, data: Data, note: str = "", groups: Sequence[str] = ()) -> None:
    """The sheet "Data": one table of the row labels, `data_X`, `data_Y`, and each row's group if given."""
    require_grid(data)
    groups = groups or data.groups
    sheet = book.sheet("Data")
    (n, p, m), top = data.shape, _HEADER_ROW + 1
    look = styles.INPUT if book.live else styles.PLAIN
    sheet.put(3, 1, note or (_EDITING if book.live else None), styles.LEGEND)
    sheet.put(_HEADER_ROW, 1, "Row", styles.CORNER)
    book.follow(data.row_names, sheet.put(top, 1, _texts(data.row_names), styles.LABEL, "names_rows"))
    sheet.widen(1, max(map(len, data.row_names)))
    for symbol, title, left, values, names, header in (
        ("X", "Predictors X", 2, data.X, data.x_names, styles.HEADER),
        ("Y", "Responses Y", 2 + p, data.Y, data.y_names, styles.RESPONSE_HEADER),
    ):
        if not names:
            continue
        sheet.put(4, left, title if data.y_names else "Variables X", styles.HEADING)
        headings = sheet.put(_HEADER_ROW, left, _texts(names).T, header, f"names_{symbol}")
        book.follow(names, headings.T)
        block = sheet.put(top, left, values, look, f"data_{symbol}")
        block.labels, block.headings = book.blocks["names_rows"], headings
        for column, name in enumerate(names, left):
            sheet.widen(column, len(name) + 1)
    if groups:
        sheet.put(_HEADER_ROW, 2 + p + m, "Group", styles.CORNER)
        sheet.put(top, 2 + p + m, _texts(groups), look.but(literal=True), "data_groups")
    sheet.heights[_HEADER_ROW - 1] = 4
    sheet.frozen, sheet.row = (_HEADER_ROW, 1), top + n + 2
    if data.notes:
        _notes(sheet, data.notes)
    if data.x.levels:
        _categories(book.sheet("Categories"), data.x.levels)


def _categories(sheet: Sheet, levels: Levels) -> None:
    """So that new rows can give a category as text when the book is the input."""
    cells = np.array([[name, level] for name, of_one in levels for level in of_one], dtype=object)
    sheet.put(
        3, 1, "The first level of each is the baseline. Every other has a column of 1 and 0.", styles.LEGEND
    )
    sheet.put(5, 1, np.array([["Category", "Level"]], dtype=object), styles.CORNER)
    sheet.put(6, 1, cells, styles.TEXT, "data_categories")
    for column, texts in enumerate(cells.T, 1):
        sheet.widen(column, max(map(len, texts)))


def _texts(names: Sequence[str]) -> Any:
    return np.array(names, dtype=object)[:, None]


def _notes(sheet: Sheet, notes: Sequence[str]) -> None:
    """One to a cell, so that they can be read back."""
    sheet.heading("Notes on the data as first given", styles.HEADING)
    cells = _texts([text[:_LONGEST_NOTE] for text in notes])
    sheet.put(sheet.row, 1, cells, styles.LEGEND.but(wrap=True), "data_notes")
    for row, text in enumerate(notes, sheet.row):
        sheet.merged.append(cell_range(row, 1, (1, 9)))
        sheet.heights[row] = 15 * min(len(text) // 110 + 1, 27)
    sheet.row += len(notes) + 1


def origin_facts(sheet: Sheet, data: Data) -> None:
    """The names of the files that the data came from, without their folders, and the data's fingerprint."""
    files = ", ".join(dict.fromkeys(path.name for path in data.sources)) or "not a file"
    for label, text, name in (
        ("Source", files, "data_source"),
        ("Fingerprint", fingerprint(data), "data_fingerprint"),
    ):
        sheet.put(sheet.row, 1, label, styles.HEADING)
        sheet.put(sheet.row, 2, text, styles.TEXT, name)
        sheet.row += 1
    sheet.row += 1


def settings_table(
    sheet: Sheet, settings: Settings | None, components: int | None = None, chosen_by: str | None = None
) -> list[Block]:
    """The named cells from which a book, given as input, brings its settings along."""
    entries: dict[str, tuple[str, Any]] = {}
    if settings is not None:
        scale = {value: word for word, value in SCALES.items()}[settings.scale]
        entries["setting_method"] = ("Method", settings.method)
        entries["setting_scale"] = ("Tables scaled", scale)
        entries["setting_ddof"] = ("Divisor n minus", settings.ddof)
    if components is not None:
        entries["setting_components"] = ("Components", components)
    if components is not None and chosen_by is not None:
        entries["setting_chosen_by"] = ("Number chosen by", chosen_by)
    if settings is not None and settings.preprocess:
        entries["setting_preprocess"] = ("Row steps", " ".join(settings.preprocess))
    if settings is not None and settings.skips_blanks:
        entries["setting_missing"] = ("Missing cells", settings.missing)
    entries |= {
        "nipals_format": ("Workbook format", FORMAT),
        "nipals_version": ("Written by nipals", __version__),
    }
    labels, values = zip(*entries.values(), strict=True)
    legend = "A record of how this book was made."
    cells = [[value] for value in values]
    block = sheet.table(
        "Settings", cells, labels, ["Value"], legend=legend, style=styles.Style(align="right")
    )
    return [sheet.book.define(name, block.line(i)) for i, name in enumerate(entries)]


def data_blocks(book: Book) -> list[Block]:
    """`data_X`, and `data_Y` if the method has one."""
    return [book.blocks[name] for name in ("data_X", "data_Y") if name in book.blocks]


def table_conditions(book: Book) -> list[tuple[Expr, str]]:
    """What must hold of the edited table, each with the status to show if not: cases for `first_of`."""
    tables = data_blocks(book)
    X = tables[0]
    sheet, n, width = X.sheet, X.shape[0], sum(table.shape[1] for table in tables)
    groups = int("data_groups" in book.blocks)
    whole = Block(sheet, _HEADER_ROW, 1, np.broadcast_to(0.0, (1 + n, 1 + width + groups)))
    unmoved = [
        call(function, block).equals(size)
        for block in (whole, *tables)
        for function, size in zip(("ROWS", "COLUMNS"), block.shape, strict=True)
    ]
    body = Block(sheet, X.row, X.column, np.broadcast_to(0.0, (n, width)))
    complete = [call("COUNT", block).equals(block.value.size) for block in (body, *tables)]
    below = Block(sheet, X.row + n, X.column, np.full((_SPARE_ROWS, width), np.nan))
    right = Block(sheet, X.row, X.column + width + groups, np.full((n, 1), np.nan))
    return [
        (
            call("AND", *unmoved),
            "DATA: rows or columns were inserted or deleted; undo that, or rebuild the book",
        ),
        (call("AND", *complete), "DATA: a cell on the Data sheet is empty or holds text"),
        (
            call("COUNT", below, right).equals(0),
            "DATA: there are numbers outside the table, which the formulas do not reach; rebuild the book",
        ),
    ]
