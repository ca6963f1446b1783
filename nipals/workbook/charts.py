"""A described chart as a native one, drawn from the named blocks that hold its tables."""

from collections.abc import Sequence
from typing import Any

from openpyxl.chart import BarChart, LineChart, ScatterChart
from openpyxl.chart.data_source import AxDataSource, NumDataSource, NumRef, StrRef
from openpyxl.chart.error_bar import ErrorBars
from openpyxl.chart.series import Series as NativeSeries
from openpyxl.chart.series import SeriesLabel, XYSeries
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.text import CharacterProperties

from nipals.display.document import Chart, Column, Series, colours
from nipals.display.render import printable
from nipals.workbook.book import Block, Book, Sheet

_ROWS, _COLUMNS = 19, 7  # the cells that one chart covers
_POINT = 12_700  # EMU
_MOST_MARKERS = 30
_MOST_LABELS = 25


def place_charts(sheet: Sheet, charts: Sequence[Chart]) -> None:
    """Two abreast, from the sheet's next free row."""
    for first in range(0, len(charts), 2):
        sheet.sections.append(sheet.row)
        sheet.charts += [(c, sheet.row, 1 + _COLUMNS * j) for j, c in enumerate(charts[first : first + 2])]
        sheet.row += _ROWS


def native_chart(chart: Chart, book: Book) -> Any:
    kinds: dict[type, Any] = {}
    for series, colour in zip(chart.series, colours(chart), strict=True):
        kind = ScatterChart if series.x else BarChart if series.style == "bars" else LineChart
        kinds.setdefault(kind, kind()).series.append(_series(series, colour, book))
    native, *others = sorted(kinds.values(), key=lambda part: not isinstance(part, BarChart))
    for part in (native, *others):
        part.varyColors = False
    for other in others:
        native += other
    native.width, native.height, native.roundedCorners = 16.0, 9.2, False
    _title(native, chart.title, 12, bold=True)
    _axes(native, chart, _cells(chart.series[0].y, book).shape[0])
    if isinstance(native, BarChart) and not chart.log_y and _never_negative(chart, book):
        native.y_axis.scaling.min = 0
    if chart.percent and any((_cells(s.y, book).value.astype(float) > 0.85).any() for s in chart.series):
        native.y_axis.scaling.max = 1  # or the axis would run on to 120%
    if isinstance(native, ScatterChart):
        native.scatterStyle = "lineMarker"
    if chart.has_legend:
        native.legend.position, native.legend.overlay = "b", False
    else:
        native.legend = None
    return native


def _never_negative(chart: Chart, book: Book) -> bool:
    """Then bars must start at 0. Live values may turn negative after an edit, so they are not held to it."""
    columns = (_cells(series.y, book).value.astype(float) for series in chart.series)
    return not book.live and not any((column < 0).any() for column in columns)


def _axes(native: Any, chart: Chart, points: int) -> None:
    for axis, label, log in (
        (native.x_axis, chart.x_label, chart.log_x),
        (native.y_axis, chart.y_label, chart.log_y),
    ):
        _title(axis, label, 10)
        axis.delete, axis.tickLblPos = False, "low"
        axis.number_format = "0E+00" if log else "General"
        axis.numFmt.sourceLinked = False
        if log:
            axis.scaling.logBase = 10
    native.x_axis.axPos, native.x_axis.majorGridlines = "b", None
    native.y_axis.majorGridlines.spPr = GraphicalProperties(ln=LineProperties(solidFill="E5E5E5"))
    if chart.percent:
        native.y_axis.number_format = "0%"
    if chart.log_y:
        native.x_axis.crosses = "min"
    if chart.log_x:
        native.y_axis.crosses = "min"
    if not isinstance(native, ScatterChart) and points > _MOST_LABELS:
        native.x_axis.tickLblSkip = native.x_axis.tickMarkSkip = -(-points // 10)


def _title(owner: Any, text: str, size: int, bold: bool = False) -> None:
    if text:
        owner.title = printable(text)
        owner.title.overlay = False
        paragraph = owner.title.tx.rich.p[0]
        paragraph.pPr.defRPr = paragraph.r[0].rPr = CharacterProperties(sz=100 * size, b=bold)


def _cells(column: Column, book: Book) -> Block:
    return book.blocks[column.table].col(column.index).part(slice(column.first, column.stop))


def _numbers(column: Column, book: Book) -> NumRef:
    return NumRef(_cells(column, book).address)


def _series(series: Series, colour: str, book: Book) -> Any:
    native: Any
    if series.x:
        native = XYSeries(
            xVal=AxDataSource(_numbers(series.x, book)), yVal=NumDataSource(_numbers(series.y, book))
        )
    else:
        native = NativeSeries(val=NumDataSource(_numbers(series.y, book)))
        if labels := book.blocks[series.y.table].labels:
            native.cat = AxDataSource(
                strRef=StrRef(labels.part(slice(series.y.first, series.y.stop)).address)
            )
    native.tx = SeriesLabel(v=printable(series.label))
    if series.error:
        size = NumDataSource(_numbers(series.error, book))
        native.errBars = ErrorBars("y", "both", "cust", plus=size, minus=size, noEndCap=False)
    if series.style == "bars":
        native.spPr, native.invertIfNegative = GraphicalProperties(solidFill=colour), False
        return native
    few = _cells(series.y, book).shape[0] <= _MOST_MARKERS
    line = LineProperties(
        solidFill=colour, w=int(1.5 * _POINT), prstDash="dash" if series.style == "guide" else "solid"
    )
    native.spPr = GraphicalProperties(
        ln=line if series.style in ("line", "guide") else LineProperties(noFill=True)
    )
    native.smooth = False
    if series.style in ("points", "marks") or (series.style == "line" and few):
        ring = series.style == "marks"
        native.marker.symbol, native.marker.size = "circle", 11 if ring else 6 if few else 4
        fill: dict[str, Any] = {"noFill": True} if ring else {"solidFill": colour}
        native.marker.spPr = GraphicalProperties(ln=LineProperties(solidFill=colour), **fill)
    else:
        native.marker.symbol = "none"
    return native
