"""What a book is read back from: the Data sheet and the settings (docs/reference/workbook-format.md)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nipals.base.arrays import Levels
from nipals.base.errors import InputError
from nipals.base.version import __version__
from nipals.core.data import Data
from nipals.core.settings import Settings
from nipals.reading.options import SCALES
from nipals.reading.saved import FORMAT, fingerprint
from nipals.reading.saved_table import FOLD, USE
from nipals.workbook import styles
from nipals.workbook.book import Block, Book, Sheet, cell_range
from nipals.workbook.canvas import MOST_COLUMNS, MOST_ROWS
from nipals.workbook.entries import Entries, Part
from nipals.workbook.formula import Case, Expr, call

_HEADER_ROW = 6  # the row above it is blank, so that Sort takes the table and nothing else
_LONGEST_NOTE = 32_000  # about what a cell holds; the summary has the whole text
_SPARE_ROWS = 20  # below the data, watched for rows that someone adds
_HEADERS = {"X": styles.HEADER, "Y": styles.RESPONSE_HEADER, "table": styles.HEADER}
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


def data_sheet(
    book: Book, data: Data, note: str = "", groups: Sequence[str] = (), entries: Entries | None = None
) -> None:
    """The sheet "Data": one table of the row labels, `data_X`, `data_Y`, and any groups and `data_use`."""
    require_grid(data)
    entries = entries or replace(Entries.of(data), groups=groups or data.groups)
    sheet = book.sheet("Data")
    top = _HEADER_ROW + 1
    look = styles.INPUT if book.live else styles.PLAIN
    sheet.put(3, 1, note or (_EDITING if book.live else None), styles.LEGEND)
    sheet.put(_HEADER_ROW, 1, "Row", styles.CORNER)
    book.follow(data.row_names, sheet.put(top, 1, _texts(entries.row_names), styles.LABEL, "names_rows"))
    sheet.widen(1, max(map(len, data.row_names)))
    left = 2
    for part in entries.parts(data):
        _typed_part(sheet, left, part, look)
        left += len(part.names)
    _last_columns(sheet, left, entries, look)
    sheet.heights[_HEADER_ROW - 1] = 4
    sheet.frozen, sheet.row = (_HEADER_ROW, 1), top + len(entries.X) + 2
    if data.notes:
        _notes(sheet, data.notes)
    entries.derive(book, data)
    if data.x.levels:
        _categories(book.sheet("Categories"), data.x.levels)


def _typed_part(sheet: Sheet, left: int, part: Part, look: styles.Style) -> None:
    if part.title:
        sheet.put(4, left, part.title, styles.HEADING)
    headings = sheet.put(
        _HEADER_ROW, left, _texts(part.names).T, _HEADERS[part.symbol], f"names_{part.symbol}"
    )
    sheet.book.follow(part.followed, headings.T)
    block = sheet.put(_HEADER_ROW + 1, left, part.values, look.but(editable=True), f"data_{part.symbol}")
    block.labels, block.headings = sheet.book.blocks["names_rows"], headings
    for column, name in enumerate(part.names, left):
        sheet.widen(column, len(name) + 1)


def derived_part(sheet: Sheet, left: int, part: Part, names: Any, filled: Expr) -> Block:
    """`data_X` or `data_Y` as formulas on another sheet, in the same rows as on the Data sheet.

    `part.values` and `names` are the formulas, and `filled` has 1 where they stand for something typed.
    """
    book = sheet.book
    if left == 2:
        sheet.put(_HEADER_ROW, 1, "Row", styles.CORNER)
        sheet.put(_HEADER_ROW + 1, 1, book.blocks["names_rows"] & "", styles.LABEL)
        sheet.widths[1] = book.blocks["names_rows"].sheet.widths[1]
    sheet.put(4, left, part.title, styles.HEADING)
    headings = sheet.put(_HEADER_ROW, left, names, _HEADERS[part.symbol], f"names_{part.symbol}")
    book.follow(part.followed, headings.T)
    block = sheet.put(_HEADER_ROW + 1, left, part.values, styles.PLAIN, f"data_{part.symbol}")
    block.labels, block.headings, block.filled = book.blocks["names_rows"], headings, filled
    for column, name in enumerate(part.names, left):
        sheet.widen(column, len(name) + 1)
    sheet.frozen, sheet.row = (_HEADER_ROW, 1), block.row + block.shape[0] + 1
    return block


def _last_columns(sheet: Sheet, column: int, entries: Entries, look: styles.Style) -> None:
    for heading, labels, name in (
        (entries.group_heading, entries.groups, "data_groups"),
        (FOLD, entries.folds, "data_folds"),
    ):
        if labels:
            sheet.put(_HEADER_ROW, column, heading, styles.CORNER.but(indent=1))
            is_text = any(isinstance(label, str) for label in labels)
            sheet.put(
                _HEADER_ROW + 1,
                column,
                _texts(labels),
                look.but(literal=is_text, align="left", indent=1),
                name,
            )
            column += 1
    if entries.use is not None:
        header = sheet.put(_HEADER_ROW, column, USE, styles.HEADER.but(fill="E2EFDA"))
        use = sheet.put(_HEADER_ROW + 1, column, entries.use[:, None], look, "data_use")
        use.headings = header
        if sheet.book.live:
            sheet.choices.append((use.cells, (1, 0)))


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


def _texts(names: Sequence[str | int]) -> Any:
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
    sheet: Sheet,
    settings: Settings | None,
    components: int | str | None = None,
    chosen_by: str | None = None,
    choices: Mapping[str, Sequence[Any]] | None = None,
) -> list[Block]:
    """The named cells from which a book, given as input, brings its settings along.

    Those that have `choices` are drop-down lists.
    """
    entries: dict[str, tuple[str, Any]] = {}
    if settings is not None:
        scale = {value: word for word, value in SCALES.items()}[settings.scale]
        entries["setting_method"] = ("Method", settings.method)
        entries["setting_scale"] = ("Tables scaled", scale)
        entries["setting_ddof"] = ("Divisor n minus", settings.ddof)
    if components is not None:
        entries["setting_components"] = ("Components", components)
    if components is not None and chosen_by is not None:
        entries["setting_chosen_by"] = ("First chosen by", chosen_by)
    if settings is not None and settings.preprocess:
        entries["setting_preprocess"] = ("Row steps", " ".join(settings.preprocess))
    if settings is not None and settings.skips_blanks:
        entries["setting_missing"] = ("Missing cells", settings.missing)
    entries |= {
        "nipals_format": ("Workbook format", FORMAT),
        "nipals_version": ("Written by nipals", __version__),
    }
    labels, values = zip(*entries.values(), strict=True)
    legend = "Choose from the list in a blue cell, and all follows." if choices else "How this book was made."
    top, cells = sheet.row + 3, []
    sheet.frame(sheet.row, 1, "Settings", legend, "", labels, ["Value"])
    for row, (name, value) in enumerate(zip(entries, values, strict=True), top):
        options = (choices or {}).get(name)
        look = styles.INPUT if options else styles.PLAIN
        align = "left" if name == "setting_preprocess" else "right"  # which may run on past its cell
        cells.append(sheet.put(row, 2, value, look.but(align=align), name))
        if options:
            sheet.choices.append((cells[-1].cells, options))
    return cells


def data_blocks(book: Book) -> list[Block]:
    """`data_X`, and `data_Y` if the method has one."""
    return [book.blocks[name] for name in ("data_X", "data_Y") if name in book.blocks]


def table_conditions(book: Book) -> list[Case]:
    """What must hold of the edited table, each with the status to show if not."""
    tables = [
        block for name in ("table", "X", "Y") if (block := book.blocks.get(f"data_{name}")) and block.typed
    ]
    X, use = tables[0], book.blocks.get("data_use")
    sheet, n, width = X.sheet, X.shape[0], sum(table.shape[1] for table in tables)
    others = sum(name in book.blocks for name in ("data_groups", "data_folds", "data_use"))
    whole = Block(sheet, _HEADER_ROW, 1, np.broadcast_to(0.0, (1 + n, 1 + width + others)))
    unmoved = [
        call(function, block).equals(size)
        for block in (whole, *tables)
        for function, size in zip(("ROWS", "COLUMNS"), block.shape, strict=True)
    ]
    body = Block(sheet, X.row, X.column, np.hstack([table.held for table in tables]))
    below = Block(sheet, X.row + n, X.column, np.full((_SPARE_ROWS, width), np.nan))
    right = Block(sheet, X.row, X.column + width + others, np.full((n, 1), np.nan))
    within = [
        call("COUNT", below, right).equals(0),
        *([use.headings.equals(USE)] if use and use.headings else ()),
    ]
    room = f"{n:,} rows of {' + '.join(f'{table.shape[1]:,}' for table in tables)} columns"
    cases = [
        (
            call("AND", *unmoved),
            "DATA: rows or columns were inserted or deleted; undo that, or rebuild the book",
        ),
        (call("AND", *within), f"DATA: too large: there are numbers outside the table, which has {room}"),
        (call("COUNT", body).equals(call("COUNTA", body)), "DATA: a cell holds text where a number belongs"),
    ]
    if use is None:
        filled = [call("COUNT", block).equals(block.value.size) for block in (body, *tables)]
        cases.append((call("AND", *filled), "DATA: a cell on the Data sheet is empty"))
    return cases
