"""A described chart as a native one, drawn from the named blocks that hold its tables."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from openpyxl.chart import BarChart, LineChart, ScatterChart
from openpyxl.chart.layout import Layout, ManualLayout
from openpyxl.chart.legend import LegendEntry
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.text import CharacterProperties

from nipals.base.arrays import Array
from nipals.display.document import Chart, colours
from nipals.workbook.book import Book, Sheet
from nipals.workbook.chart_series import (
    caption,
    cells_of,
    follows_edits,
    lettering,
    native_series,
    point_names,
    unseen_zero,
    values_of,
)
from nipals.workbook.chart_values import shortened

_ROWS, _COLUMNS = 23, 7  # the cells that one chart covers
_WIDTH, _HEIGHT, _SQUARE = 16.0, 11.2, 8.2  # cm; the last is the side of a plot with equal axes
_CENTIMETRE = 28.35  # points
_MOST_LABELS = 25  # under a line, or under bars that are too many for a name each
_MOST_SLANTED, _MOST_NARROW, _MOST_NAMED_BARS = 18, 40, 120


def place_charts(sheet: Sheet, charts: Sequence[Chart]) -> None:
    """Two abreast, once their tables are placed. One with many bars takes the whole width."""
    is_beside = False
    for chart in charts:
        is_wide = _is_wide(chart, sheet.book)
        if is_beside and not is_wide:
            sheet.charts.append((chart, sheet.row - _ROWS, 1 + _COLUMNS))
            is_beside = False
        else:
            sheet.sections.append(sheet.row)
            sheet.charts.append((chart, sheet.row, 1))
            sheet.row += _ROWS
            is_beside = not is_wide


def _is_wide(chart: Chart, book: Book) -> bool:
    first = chart.series[0]
    return first.style == "bars" and cells_of(first.y, book).shape[0] > _MOST_NARROW


def native_chart(chart: Chart, book: Book) -> Any:
    parts, unlisted = _parts(chart, book)
    native, *others = parts
    for other in others:
        native += other
    native.width = _WIDTH * (2 if _is_wide(chart, book) else 1)
    native.display_blanks = "gap"
    native.height, native.roundedCorners = _HEIGHT, False
    _title(native, chart.title, 12, bold=True)
    _axes(native, chart, book)
    _limits(native, chart, book)
    if isinstance(native, ScatterChart):
        native.scatterStyle = "lineMarker"
    if chart.has_legend or (chart.axis_titles and book.live):
        native.legend.position, native.legend.overlay = "r" if chart.equal_axes else "b", False
        native.legend.legendEntry = [LegendEntry(i, delete=True) for i in unlisted]
        native.legend.txPr = lettering(9)
    else:
        native.legend = None
    if chart.equal_axes:
        area: dict[str, Any] = {"x": 0.13, "y": 0.12, "w": _SQUARE / _WIDTH, "h": _SQUARE / _HEIGHT}
        native.layout = Layout(ManualLayout("inner", xMode="edge", yMode="edge", **area))
    return native


def _parts(chart: Chart, book: Book) -> tuple[list[Any], list[int]]:
    """One native chart for each kind of series, bars first, and the places that the legend leaves out."""
    entries: list[tuple[type, Any, bool]] = []  # the kind, the series, and whether the legend lists it
    for series, colour in zip(chart.series, colours(chart), strict=True):
        kind = ScatterChart if series.x else BarChart if series.style == "bars" else LineChart
        entries.append((kind, native_series(series, colour, book), bool(series.label)))
    if chart.axis_titles and book.live:
        titles = cells_of(chart.axis_titles, book)
        entries += [(ScatterChart, caption(titles.line(i), chart, book), True) for i in range(2)]
    width, height = (_SQUARE, _SQUARE) if chart.equal_axes else (0.7 * _WIDTH, 0.55 * _HEIGHT)
    names = point_names(chart, book, (width * _CENTIMETRE, height * _CENTIMETRE))
    entries += [(ScatterChart, name, False) for name in names]
    if _bars_may_turn(chart, book):
        entries.append((LineChart, unseen_zero(), False))
    entries.sort(key=lambda entry: entry[0] is not BarChart)
    parts: dict[type, Any] = {}
    for part, native, _ in entries:
        parts.setdefault(part, part(varyColors=False)).series.append(native)
    return list(parts.values()), [i for i, (*_, is_listed) in enumerate(entries) if not is_listed]


def _bars_may_turn(chart: Chart, book: Book) -> bool:
    """Whether an edit could change the sign of a bar."""
    has_bars = any(series.style == "bars" for series in chart.series)
    return has_bars and not chart.never_negative and follows_edits(chart, book)


def _limits(native: Any, chart: Chart, book: Book) -> None:
    heights = values_of([series.y for series in chart.series], book)
    if chart.reach:
        for axis in (native.x_axis, native.y_axis):
            axis.scaling.min, axis.scaling.max = -chart.reach, chart.reach
            axis.majorUnit, axis.number_format = round(chart.reach / 3, 10), "0.0"
            axis.numFmt.sourceLinked = False
    elif chart.equal_axes and not follows_edits(chart, book):  # else its guide gives both axes one range
        places = np.concatenate([heights, values_of([s.x for s in chart.series if s.x], book)])
        for axis in (native.x_axis, native.y_axis):
            _hold(axis, places)
    if chart.log_x:
        _log_scale(native.x_axis, values_of([series.x for series in chart.series if series.x], book))
    if chart.log_y:
        _log_scale(native.y_axis, heights)
        return
    if not follows_edits(chart, book) and any(series.error for series in chart.series):
        _hold_error_bars(native.y_axis, chart, book)
    if chart.never_negative:
        native.y_axis.scaling.min = 0
    elif isinstance(native, BarChart) and not _bars_may_turn(chart, book):
        _start_at_zero(native.y_axis, heights)
    if chart.percent and (heights > 0.85).any():
        native.y_axis.scaling.max = 1  # or the axis would run on to 120%


def _hold_error_bars(axis: Any, chart: Chart, book: Book) -> None:
    """Round limits beyond the ends of the error bars, which LibreOffice would cut off."""
    ends: list[Array] = []
    for series in chart.series:
        heights = values_of([series.y], book)
        errors = np.nan_to_num(values_of([series.error], book)) if series.error else 0
        ends += [heights - errors, heights + errors]
    _hold(axis, np.concatenate(ends))


def _hold(axis: Any, values: Array) -> None:
    """Round limits around the values."""
    finite = values[np.isfinite(values)]
    if finite.size and np.ptp(finite) > 0:
        step = 10.0 ** math.floor(math.log10(np.ptp(finite) / 2))
        axis.scaling.min = float(f"{step * math.floor(finite.min() / step):.15g}")
        axis.scaling.max = float(f"{step * math.ceil(finite.max() / step):.15g}")


def _start_at_zero(axis: Any, heights: Array) -> None:
    """Left to itself, an axis cuts the feet off bars of about equal height."""
    if not (heights < 0).any():
        axis.scaling.min = 0
    elif not (heights > 0).any():
        axis.scaling.max = 0


def _log_scale(axis: Any, values: Array) -> None:
    """From the power of ten below the values to the one above them."""
    powers = np.log10(values[np.isfinite(values) & (values > 0)]).tolist() or [0.0]
    axis.scaling.logBase = 10
    axis.scaling.min = float(f"1e{math.floor(min(powers))}")
    axis.scaling.max = float(f"1e{math.floor(max(powers)) + 1}")


def _axes(native: Any, chart: Chart, book: Book) -> None:
    x_label, y_label = chart.x_label, chart.y_label
    if chart.axis_titles and not book.live:
        x_label, y_label = cells_of(chart.axis_titles, book).value[:, 0]
    for axis, label, log in (
        (native.x_axis, x_label, chart.log_x),
        (native.y_axis, y_label, chart.log_y),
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
    if not isinstance(native, ScatterChart):
        _categories(native.x_axis, cells_of(chart.series[0].y, book).shape[0], isinstance(native, BarChart))


def _categories(axis: Any, count: int, are_bars: bool) -> None:
    if are_bars and _MOST_SLANTED < count <= _MOST_NAMED_BARS:
        axis.tickLblSkip, axis.txPr = 1, lettering(7 if count > _MOST_NARROW else 8, turn=90)
    elif count > _MOST_LABELS:
        axis.tickLblSkip = axis.tickMarkSkip = (count - 1) // 8


def _title(owner: Any, text: str, size: int, bold: bool = False) -> None:
    if text:
        owner.title = shortened(text)
        owner.title.overlay = False
        paragraph = owner.title.tx.rich.p[0]
        paragraph.pPr.defRPr = paragraph.r[0].rPr = CharacterProperties(sz=100 * size, b=bold)
