"""A copy of a person's workbook, with colours and comments on its cells and a sheet that sums them up."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill

from nipals.base.errors import InputError, NipalsWarning
from nipals.base.files import replacing
from nipals.checks.finder.result import Spot, SpreadsheetMarking
from nipals.display.loading import document_of
from nipals.reading.calculation import WITH_FORMULAS
from nipals.workbook.overwriting import PROPERTIES, UNSEALED, check_destination, sealed
from nipals.workbook.own.marking import digest_of
from nipals.workbook.own.stored_values import with_stored_values
from nipals.workbook.styles import BAD, GOOD, NAVY, UNSURE

_SHEET = "nipals check"
_KEY = {  # by status: the fill, and what it means
    "passed": (GOOD[1], "Right"),
    "failed": (BAD[1], "A slip; its comment says more"),
    "carried": (UNSURE[1], "Follows correctly from an earlier slip"),
    "skipped": ("D9D9D9", "These digits cannot tell"),
    "working": ("DDEBF7", "Working, or a copy, that follows from your numbers"),
    "unexplained": ("F4B183", "Could not be placed, and may be part of the calculation"),
    "aside": ("E4DFEC", "Stands aside from the calculation, and was not checked"),
}
_NOT_KEPT = {  # by a pattern in the names of the file's parts
    "vbaProject": "macros",
    "charts/chart": "some of the formatting of charts",
    "xl/media/": "some pictures",
    r"drawings/drawing": "shapes and text boxes",
    r"xl/comments": "the size and formatting of your own comments",
    "threadedComments": "the threads of comments",
    "ctrlProps|activeX|embeddings": "controls and embedded objects",
    "slicer|timeline|connections|queryTable": "slicers and data connections",
    "xl/metadata": "the spilling of dynamic arrays, which keep their present size",
}
_MOST_COMMENTS = 12  # on the wrong cells of one quantity


def write_copy(marking: SpreadsheetMarking, path: Path, force: bool) -> None:
    """What the copy cannot keep is said in a warning, and on its last sheet."""
    source = marking.path
    inputs = (source, *marking.data.sources)
    check_destination(path, inputs, force)
    if source.suffix.lower() not in WITH_FORMULAS:
        raise InputError(f"a marked copy can be made of an .xlsx file only; save {source.name} as .xlsx")
    if not source.is_file() or digest_of(source) != marking.digest:
        raise InputError(f"{source} has changed or gone since it was checked; check it again")
    original = source.read_bytes()
    with warnings.catch_warnings(record=True, action="always") as remarks:
        book = openpyxl.load_workbook(io.BytesIO(original), rich_text=True)
    losses = _losses(original, [str(remark.message) for remark in remarks])
    for spot, status, words in _marks(marking):
        _mark(book[spot[0]][spot[1]], status, words)
    _add_summary(book, marking, losses)
    book.template, book.properties.identifier = False, UNSEALED
    book.save(marked := io.BytesIO())
    with replacing(path, inputs) as file:
        _seal(with_stored_values(marked.getvalue(), original), file)
        check_destination(path, inputs, force)
    if losses:
        warnings.warn(f"{losses} {source.name} itself is unchanged.", NipalsWarning, stacklevel=3)


def _losses(original: bytes, remarks: Sequence[str]) -> str:
    with ZipFile(io.BytesIO(original)) as archive:
        parts = " ".join(archive.namelist())
    lost = [words for pattern, words in _NOT_KEPT.items() if re.search(pattern, parts)]
    lost += {match[1].lower(): None for text in remarks if (match := re.match("(.*) extension is not", text))}
    return f"The copy may lack {'; '.join(lost)}." if lost else ""


def _marks(marking: SpreadsheetMarking) -> Iterator[tuple[Spot, str, str]]:
    """Each cell with its status and any comment. A later status replaces an earlier one."""
    for status in ("working", "unexplained", "aside"):
        for region in getattr(marking, status):
            yield from ((spot, status, "") for spot in region.spots)
            if status != "working":
                yield region.spots[0], status, f"{region.address}: {_KEY[status][1]}."
    places = {region.name: region for region in marking.places}
    for mark in marking.findings:
        spots = places[mark.name].spots
        yield (
            spots[0],
            mark.status,
            f"{mark.name}: {mark.status}" + (f" ({mark.remark})." if mark.remark else "."),
        )
        wrong = [cell for cell in mark.cells if cell.status == "failed"][:_MOST_COMMENTS]
        for spot, cell in zip(spots, mark.cells, strict=True):
            is_told = any(cell is other for other in wrong)
            yield spot, cell.status, f"{cell.label} {cell.explanation}" if is_told else ""
    if marking.origin and marking.first_failure:
        yield marking.origin.spots[0], "failed", f"The first slip starts here: {marking.origin.name}."


def _mark(cell: Any, status: str, words: str) -> None:
    cell.fill = PatternFill("solid", fgColor=_KEY[status][0])
    if words:
        text = ILLEGAL_CHARACTERS_RE.sub("", f"{cell.comment.text}\n{words}" if cell.comment else words)
        author = cell.comment.author if cell.comment else "nipals"
        cell.comment = Comment(text, author, height=40 + 20 * (len(text) // 50 + text.count("\n")), width=380)


def _add_summary(book: Any, marking: SpreadsheetMarking, losses: str) -> None:
    document, sheet = document_of(marking), book.create_sheet(_SHEET)

    def add(*texts: object, bold: bool = False) -> None:
        sheet.append([ILLEGAL_CHARACTERS_RE.sub("", str(text)) or None for text in texts])
        for cell in sheet[sheet.max_row]:
            cell.font = Font(name="Calibri", size=11, bold=bold, color=NAVY if bold else None)
            if cell.value:  # a person's label or formula stays text
                cell.data_type, cell.quotePrefix = "s", True

    add(document.title, bold=True)
    for fact in document.facts:
        add(*fact)
    for note in filter(None, (*document.notes, losses)):
        add("Note", note)
    add("")
    add("Colours", bold=True)
    for status, (fill, meaning) in _KEY.items():
        add(status, meaning)
        sheet.cell(sheet.max_row, 1).fill = PatternFill("solid", fgColor=fill)
    for table in document.tables:
        add("")
        add(table.corner, *table.columns, bold=True)
        for name, row in zip(table.rows, table.values, strict=True):
            add(name, *row)
    for column, width in zip("ABCDE", (28, 32, 20, 12, 50), strict=True):
        sheet.column_dimensions[column].width = width
    sheet.sheet_view.showGridLines = False
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True


def _seal(parts: dict[str, bytes], file: BinaryIO) -> None:
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            if name != PROPERTIES:
                archive.writestr(name, content)
        archive.writestr(PROPERTIES, sealed(parts[PROPERTIES], archive))
