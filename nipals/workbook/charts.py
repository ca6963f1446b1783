"""A described chart as a native one, drawn from the named blocks that hold its tables."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from openpyxl.chart import BarChart, LineChart, ScatterChart
from openpyxl.chart.data_source import AxDataSource, NumData, NumDataSource, NumRef, NumVal, StrRef
from openpyxl.chart.error_bar import ErrorBars
from openpyxl.chart.legend import LegendEntry
from openpyxl.chart.series import Series as NativeSeries
from openpyxl.chart.series import SeriesLabel, XYSeries
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.text import CharacterProperties

from nipals.base.arrays import Array
from nipals.display.document import LINE_COLOURS, Chart, Column, Series, colours
from nipals.display.render import printable
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.cells import xstring
from nipals.workbook.chart_values import column_values

_ROWS, _COLUMNS = 19, 7  # the cells that one chart covers
_POINT = 12_700  # EMU
_MOST_MARKERS = 30
_MOST_LABELS = 25
_MOST_CHARACTERS = 255  # in a title or a series' name; Excel counts them in UTF-16
# The schema's order. openpyxl would write minus before plus.
_ERROR_BAR_ELEMENTS = ("errDir", "errBarType", "errValType", "noEndCap", "plus", "minus")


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
    if _bars_may_turn(chart, book):
        kinds.setdefault(LineChart, LineChart()).series.append(_unseen_zero())
    native, *others = sorted(kinds.values(), key=lambda part: not isinstance(part, BarChart))
    for part in (native, *others):
        part.varyColors = False
    for other in others:
        native += other
    native.width, native.height, native.roundedCorners = 16.0, 9.2, False
    _title(native, chart.title, 12, bold=True)
    _axes(native, chart, _cells(chart.series[0].y, book).shape[0])
    _limits(native, chart, book)
    if isinstance(native, ScatterChart):
        native.scatterStyle = "lineMarker"
    if chart.has_legend:
        native.legend.position, native.legend.overlay = "b", False
        if _bars_may_turn(chart, book):
            native.legend.legendEntry = [LegendEntry(len(chart.series), delete=True)]
    else:
        native.legend = None
    return native


def _bars_may_turn(chart: Chart, book: Book) -> bool:
    """Whether an edit could change the sign of a bar."""
    return book.live and not chart.never_negative and any(series.style == "bars" for series in chart.series)


def _limits(native: Any, chart: Chart, book: Book) -> None:
    heights = _values([series.y for series in chart.series], book)
    if chart.log_x:
        _log_scale(native.x_axis, _values([series.x for series in chart.series if series.x], book))
    if chart.log_y:
        _log_scale(native.y_axis, heights)
        return
    if not book.live and any(series.error for series in chart.series):
        _hold_error_bars(native.y_axis, chart, book)
    if isinstance(native, BarChart) and not _bars_may_turn(chart, book):
        _start_at_zero(native.y_axis, heights)
    if chart.percent and (heights > 0.85).any():
        native.y_axis.scaling.max = 1  # or the axis would run on to 120%


def _hold_error_bars(axis: Any, chart: Chart, book: Book) -> None:
    """Round limits beyond the ends of the error bars, which LibreOffice would cut off."""
    ends: list[Array] = []
    for series in chart.series:
        heights = _values([series.y], book)
        errors = np.nan_to_num(_values([series.error], book)) if series.error else 0
        ends += [heights - errors, heights + errors]
    every_end = np.concatenate(ends)
    finite = every_end[np.isfinite(every_end)]
    if finite.size and np.ptp(finite) > 0:
        step = 10.0 ** math.floor(math.log10(np.ptp(finite) / 2))
        axis.scaling.min = step * math.floor(finite.min() / step)
        axis.scaling.max = step * math.ceil(finite.max() / step)


def _start_at_zero(axis: Any, heights: Array) -> None:
    """Left to itself, an axis cuts the feet off bars of about equal height."""
    if not (heights < 0).any():
        axis.scaling.min = 0
    elif not (heights > 0).any():
        axis.scaling.max = 0


def _unseen_zero() -> Any:
    """A point that keeps 0 on the axis. A fixed limit would hide a bar whose sign an edit has changed."""
    zero: Any = NativeSeries(val=NumDataSource(numLit=NumData(ptCount=1, pt=[NumVal(0, v="0")])))
    zero.tx, zero.spPr = SeriesLabel(v="Zero"), GraphicalProperties(ln=LineProperties(noFill=True))
    zero.marker.symbol, zero.smooth = "none", False
    return zero


def _log_scale(axis: Any, values: Array) -> None:
    """From the power of ten below the values to the one above them."""
    powers = np.log10(values[np.isfinite(values) & (values > 0)]).tolist() or [0.0]
    axis.scaling.logBase = 10
    axis.scaling.min = float(f"1e{math.floor(min(powers))}")
    axis.scaling.max = float(f"1e{math.floor(max(powers)) + 1}")


def _axes(native: Any, chart: Chart, points: int) -> None:
    for axis, label, log in (
        (native.x_axis, chart.x_label, chart.log_x),
        (native.y_axis, chart.y_label, chart.log_y),
    ):
        _title(axis, label, 10)
        axis.delete, axis.tickLblPos = False, "low"
        axis.number_format = "0E+00" if log else "General"
        axis.numFmt.sourceLinked = False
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
        owner.title = _shortened(text)
        owner.title.overlay = False
        paragraph = owner.title.tx.rich.p[0]
        paragraph.pPr.defRPr = paragraph.r[0].rPr = CharacterProperties(sz=100 * size, b=bold)


def _shortened(text: str) -> str:
    """Printable, and within Excel's limit. A long text keeps both its ends."""
    units = printable(text).encode("utf-16-le")
    if len(units) > 2 * _MOST_CHARACTERS:
        end = 2 * (_MOST_CHARACTERS // 2)
        units = units[:end] + "…".encode("utf-16-le") + units[-end:]
    return units.decode("utf-16-le", "ignore")


def _name(series: Series, book: Book) -> SeriesLabel:
    """A series that is named by its column's heading follows that cell."""
    table, label = book.blocks[series.y.table], _shortened(series.label)
    row, column = table.row - 1, table.column + series.y.index
    if column_values(table.sheet, row, column, 1) == [label]:
        return SeriesLabel(StrRef(Block(table.sheet, row, column, np.empty((1, 1))).address))
    return SeriesLabel(v=xstring(label))


def _values(columns: Sequence[Column], book: Book) -> Array:
    return np.concatenate([_cells(column, book).value.astype(float) for column in columns])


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
    native.tx = _name(series, book)
    if series.error:
        size = NumDataSource(_numbers(series.error, book))
        native.errBars = ErrorBars("y", "both", "cust", plus=size, minus=size, noEndCap=False)
        native.errBars.__elements__ = _ERROR_BAR_ELEMENTS
    if series.style == "bars":
        native.spPr, native.invertIfNegative = GraphicalProperties(solidFill=colour), False
        return native
    few = _cells(series.y, book).shape[0] <= _MOST_MARKERS
    line = LineProperties(
        solidFill=colour, w=int(1.5 * _POINT), prstDash="dash" if series.style in LINE_COLOURS else "solid"
    )
    native.spPr = GraphicalProperties(
        ln=line if series.style in ("line", *LINE_COLOURS) else LineProperties(noFill=True)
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
