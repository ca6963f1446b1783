"""A `Book` as an .xlsx file. openpyxl writes styles, names, charts and page set-up around our own cells."""

import io
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from copy import copy
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
from openpyxl.formatting.rule import ColorScale, FormatObject, Rule
from openpyxl.styles import Alignment, Border, Color, Font, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat
from openpyxl.utils import get_column_letter
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.pagebreak import Break
from openpyxl.writer.excel import ExcelWriter

from nipals.base.files import replacing
from nipals.base.version import __version__
from nipals.display.render import printable
from nipals.workbook import styles
from nipals.workbook.book import Book, Sheet, cell_range
from nipals.workbook.cells import extent, sheet_data
from nipals.workbook.chart_values import with_cached_values
from nipals.workbook.charts import native_chart
from nipals.workbook.overwriting import PROPERTIES, UNSEALED, check_destination, sealed
from nipals.workbook.styles import Style

_EPOCH = datetime(2000, 1, 1)  # no clock in the file, so that the same input gives the same bytes
_HELD_CELLS = 250_000  # a larger sheet is streamed, so that memory stays bounded
_MOST_SQUEEZED = 500_000  # cells
_SHEETS_AHEAD = 4
_WIDTH = 12.5
_PAGES = {"portrait": (97, 49), "landscape": (141, 33)}  # characters across and rows down, at full size
_SMALLEST_PRINT = 0.6
_LONGEST_LIST = 255  # characters in a drop-down list, in Excel
_EMPTY_DATA = re.compile(rb"<sheetData\s*/>|<sheetData>.*</sheetData>", re.DOTALL)


def save(book: Book, path: Path, inputs: Sequence[Path] = (), force: bool = False) -> None:
    """Write `book` to `path`, which may be none of `inputs`. A failure leaves any earlier file whole."""
    with replacing(path, inputs) as file:
        _write(book, file)
        check_destination(path, inputs, force)  # last, as someone may have saved it meanwhile


def _write(book: Book, file: BinaryIO) -> None:
    """Format a sheet while another thread compresses the last, which zlib does without Python's lock."""
    skeleton, style_ids = _skeleton(book)
    sheets = {f"xl/worksheets/sheet{i + 1}.xml": sheet for i, sheet in enumerate(book.sheets)}
    archive = ZipFile(file, "w", ZIP_DEFLATED, compresslevel=_compression(book))
    with ZipFile(skeleton) as source, archive, ThreadPoolExecutor(1) as pool:
        stored: deque[Future[None]] = deque()
        for name in source.namelist():
            if name == PROPERTIES:
                continue
            xml: Iterable[bytes] = [source.read(name)]
            if name.startswith("xl/charts/chart"):
                xml = [with_cached_values(source.read(name), book)]
            elif sheet := sheets.get(name):
                xml = _with_cells(source.read(name), sheet, style_ids)
                if sum(patch.values.size for patch in sheet.patches) <= _HELD_CELLS:
                    xml = [b"".join(xml)]
            stored.append(pool.submit(_store, archive, name, xml))
            if len(stored) > _SHEETS_AHEAD:
                stored.popleft().result()
        for job in stored:
            job.result()
        _store(archive, PROPERTIES, [sealed(source.read(PROPERTIES), archive)])


def _compression(book: Book) -> int:
    """zlib's level. The higher takes three times as long, which pays only while a file stays easy to send."""
    cells = sum(patch.values.size for sheet in book.sheets for patch in sheet.patches)
    return 6 if book.is_compact and cells <= _MOST_SQUEEZED else 1


def _store(archive: ZipFile, name: str, xml: Iterable[bytes]) -> None:
    with archive.open(name, "w") as part:
        part.writelines(xml)


def _with_cells(empty: bytes, sheet: Sheet, style_ids: dict[Style, int]) -> Iterator[bytes]:
    head, tail = _EMPTY_DATA.split(empty)
    size = cell_range(1, 1, extent(sheet)).encode()
    yield re.sub(rb'(?<=<dimension ref=")[^"]*', size, head) + b"<sheetData>"
    yield from map(str.encode, sheet_data(sheet, style_ids))
    yield b"</sheetData>" + tail


class _InMemory(ExcelWriter):
    """openpyxl would pass each sheet through a temporary file, which takes longer than making it."""

    def write_worksheet(self, ws: Any) -> None:
        ws._drawing = SpreadsheetDrawing()
        ws._drawing.charts = ws._charts
        writer: Any = WorksheetWriter(ws, io.BytesIO())
        writer.write()
        ws._rels = writer._rels
        self._archive.writestr(ws.path[1:], writer.read())  # type: ignore[attr-defined]
        self.manifest.append(ws)


def _skeleton(book: Book) -> tuple[io.BytesIO, dict[Style, int]]:
    workbook: Any = Workbook()
    style_ids = _style_ids(workbook.active, (patch.style for sheet in book.sheets for patch in sheet.patches))
    workbook.remove(workbook.active)
    for sheet in book.sheets:
        worksheet = workbook.create_sheet(sheet.title)
        _dress(worksheet, sheet)
        _set_up_pages(worksheet, sheet)
    for name, block in book.blocks.items():
        workbook.defined_names[name] = DefinedName(name, attr_text=block.address)
    workbook.properties.creator = f"nipals {__version__}"
    workbook.properties.title = printable(book.title)
    workbook.properties.identifier = UNSEALED
    workbook.properties.created = workbook.properties.modified = _EPOCH
    buffer = io.BytesIO()
    _InMemory(workbook, ZipFile(buffer, "w")).save()
    return buffer, style_ids


def _style_ids(scratch: Any, used: Iterable[Style]) -> dict[Style, int]:
    """Register the styles on a scratch sheet. Those that differ only in number format share the rest."""
    cells: dict[Style, Any] = {}
    ids = {}
    for style in dict.fromkeys(used):
        if (look := style.but(number="")) not in cells:
            cells[look] = _styled(scratch.cell(len(cells) + 1, 1), look)
        cell = copy(cells[look])  # openpyxl keeps the very style that it is given, so each needs its own
        cell._style = copy(cell._style)
        cell.number_format = style.number
        ids[style] = cell.style_id
    return ids


def _styled(cell: Any, style: Style) -> Any:
    line: Any = "single" if style.underlined else None
    cell.font = Font("Calibri", style.size, b=style.bold, i=style.italic, u=line, color=f"FF{style.colour}")
    cell.quotePrefix = style.literal
    if style.align or style.wrap or style.top:
        cell.alignment = Alignment(
            style.align, "top" if style.wrap or style.top else None, wrap_text=style.wrap, indent=style.indent
        )
    if style.fill:
        cell.fill = PatternFill("solid", f"FF{style.fill}")
    if style.boxed:
        side = Side("thin", "FFD9D9D9")
        cell.border = Border(side, side, side, side)
    return cell


@cache
def _highlight(text: str, fill: str) -> DifferentialStyle:
    return DifferentialStyle(Font(color=f"FF{text}"), fill=PatternFill("solid", bgColor=f"FF{fill}"))


@cache
def _unseen() -> DifferentialStyle:
    white = PatternFill("solid", bgColor="FFFFFFFF")
    return DifferentialStyle(Font(color="FFFFFFFF"), NumberFormat(300, ";;;"), white)


def _drop_down(cells: str, options: Sequence[Any]) -> DataValidation:
    listed = ",".join(map(str, options))
    if len(listed) > _LONGEST_LIST:  # only counts are ever so many
        return DataValidation("whole", options[0], options[-1], showErrorMessage=True, sqref=cells)
    return DataValidation("list", f'"{listed}"', showErrorMessage=True, sqref=cells)


def _dress(worksheet: Any, sheet: Sheet) -> None:
    worksheet.sheet_state = "veryHidden" if sheet.concealed else "visible"
    worksheet.sheet_view.showGridLines = False
    worksheet.sheet_format.defaultColWidth = _WIDTH
    for column, width in sheet.widths.items():
        if width > _WIDTH:
            worksheet.column_dimensions[get_column_letter(column)].width = width
    if any(sheet.frozen):
        worksheet.freeze_panes = cell_range(sheet.frozen[0] + 1, sheet.frozen[1] + 1, (1, 1))
    for cells in sheet.merged:
        worksheet.merged_cells.add(cells)
    for cells, test in sheet.hidden if sheet.book.live else ():
        rule = Rule("expression", stopIfTrue=True, formula=[test], dxf=_unseen())
        worksheet.conditional_formatting.add(cells, rule)
    for cells, options in sheet.choices:
        worksheet.add_data_validation(_drop_down(cells, options))
    for cell, target in sheet.links.items():
        worksheet[cell].hyperlink = Hyperlink(cell, location=target)
    for cells in sheet.verdicts:
        first = cells.partition(":")[0]
        tests = [(f'OR(LEFT({first},2)="OK",{first}="passed")', styles.GOOD), (f'{first}<>""', styles.BAD)]
        if cells != first:
            tests.insert(1, (f'OR({first}="skipped",{first}="carried")', styles.UNSURE))
        for test, colours in tests:
            rule = Rule("expression", stopIfTrue=True, formula=[test], dxf=_highlight(*colours))
            worksheet.conditional_formatting.add(cells, rule)
    for cells in sheet.heat_maps:
        stops = [FormatObject("min"), FormatObject("num", 0), FormatObject("max")]
        scale = ColorScale(stops, [Color(rgb) for rgb in ("FF8DB4E2", "FFFFFFFF", "FFF4A582")])
        rule = Rule("colorScale", colorScale=scale)
        worksheet.conditional_formatting.add(cells, rule)
    for chart, row, column in sheet.charts:
        worksheet.add_chart(native_chart(chart, sheet.book), cell_range(row, column, (1, 1)))


def _set_up_pages(worksheet: Any, sheet: Sheet) -> None:
    """One page wide where that stays legible, and with page breaks between tables."""
    if sheet.printed_rows == 0:  # a file cannot say "never print", but an empty cell prints as nothing
        worksheet.print_area = "Z3"
        return
    rows = sheet.printed_rows or sheet.row
    used = (patch.column + patch.values.shape[1] - 1 for patch in sheet.patches if patch.row <= rows)
    columns = max([*used, 10, *(column + 6 for _, _, column in sheet.charts)])
    if sheet.printed_rows:
        worksheet.print_area = cell_range(1, 1, (rows, columns))
    characters = sum(max(sheet.widths.get(j + 1, 0), _WIDTH) for j in range(columns))
    orientation = "portrait" if characters * _SMALLEST_PRINT <= _PAGES["portrait"][0] else "landscape"
    orientation = "portrait" if sheet.charts else orientation  # two abreast, and three rows to a page
    across, down = _PAGES[orientation]
    scale = min(max(across / characters, _SMALLEST_PRINT), 0.85)
    worksheet.page_setup.orientation = orientation
    worksheet.page_setup.paperSize = 9
    worksheet.page_setup.scale = int(100 * scale)
    if sheet.charts:  # a column's width depends on the fonts at hand, and no chart may be cut in two
        worksheet.sheet_properties.pageSetUpPr.fitToPage = True
        worksheet.page_setup.fitToHeight = 0
    margins = worksheet.page_margins
    margins.left, margins.right, margins.top, margins.bottom, margins.footer = 0.4, 0.4, 0.5, 0.65, 0.3
    worksheet.oddFooter.center.text = "&A, page &P"
    page, top = int(down / scale), 1
    if sheet.frozen[1] and characters * _SMALLEST_PRINT > across:  # what stays in view also repeats in print
        worksheet.print_title_cols = "A:A"
    if sheet.frozen[0] > 2 and sheet.row > page:
        worksheet.print_title_rows = f"{sheet.frozen[0]}:{sheet.frozen[0]}"
    starts = sorted({row for row in sheet.sections if row <= rows})
    for start, end in zip(starts, [*starts[1:], rows], strict=False):
        if end - 1 - top > page and end - start <= page and len(worksheet.row_breaks) < 1000:  # Excel's limit
            worksheet.row_breaks.append(Break(start - 1))
            top = start
        top += (end - 1 - top) // page * page * (end - start > page)
