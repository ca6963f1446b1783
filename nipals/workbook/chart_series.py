"""The series of a native chart: those that were described, and unseen ones that carry live texts.

LibreOffice keeps a series' name in step with its cell, but not a title or a point's own label. So each name
of a point is a series of that one point, and a text with a figure in it is an entry of the legend.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from openpyxl.chart.data_source import AxDataSource, NumData, NumDataSource, NumRef, NumVal, StrRef
from openpyxl.chart.error_bar import ErrorBars
from openpyxl.chart.label import DataLabelList
from openpyxl.chart.series import Series as NativeSeries
from openpyxl.chart.series import SeriesLabel, XYSeries
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.text import CharacterProperties, Paragraph, ParagraphProperties, RichTextProperties

from nipals.base.arrays import TINY, Array
from nipals.display.document import LINE_COLOURS, MOST_NAMED, Chart, Column, Series
from nipals.display.point_names import NAME_SIZE, Name, sides_for
from nipals.workbook.book import Block, Book
from nipals.workbook.cells import xstring
from nipals.workbook.chart_values import column_values, shortened

_POINT = 12_700  # EMU
_MOST_MARKERS = 30
# The schema's order. openpyxl would write minus before plus.
_ERROR_BAR_ELEMENTS = ("errDir", "errBarType", "errValType", "noEndCap", "plus", "minus")


def _name(series: Series, book: Book) -> SeriesLabel:
    """A series that is named by its column's heading follows that cell."""
    table, label = book.blocks[series.y.table], shortened(series.label)
    row, column = table.row - 1, table.column + series.y.index
    if label and column_values(table.sheet, row, column, 1) == [label]:
        return SeriesLabel(StrRef(Block(table.sheet, row, column, np.empty((1, 1))).address))
    return SeriesLabel(v=xstring(label or series.style.capitalize()))


def values_of(columns: Sequence[Column], book: Book) -> Array:
    return np.concatenate([cells_of(column, book).value.astype(float) for column in columns])


def cells_of(column: Column, book: Book) -> Block:
    return book.blocks[column.table].col(column.index).part(slice(column.first, column.stop))


def holds_fixed_values(block: Block) -> bool:
    """Whether a block of a live book stays as it is when the data are edited."""
    first = next(
        patch
        for patch in block.sheet.patches
        if 0 <= block.row - patch.row < len(patch.values)
        and 0 <= block.column - patch.column < patch.values.shape[1]
    )
    return first.formula is None and not first.style.editable


def follows_edits(chart: Chart, book: Book) -> bool:
    return book.live and not all(holds_fixed_values(book.blocks[one.y.table]) for one in chart.series)


def _numbers(column: Column, book: Book) -> NumRef:
    return NumRef(cells_of(column, book).address)


def native_series(series: Series, colour: str, book: Book) -> Any:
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
    few = cells_of(series.y, book).shape[0] <= _MOST_MARKERS
    line = LineProperties(
        solidFill=colour,
        w=int((1 if series.style in LINE_COLOURS or series.muted else 1.5) * _POINT),
        prstDash="dash" if series.style in LINE_COLOURS else "solid",
    )
    native.spPr = GraphicalProperties(
        ln=line if series.style in ("line", *LINE_COLOURS) else LineProperties(noFill=True)
    )
    native.smooth = False
    if series.style in ("points", "marks") or (series.style == "line" and few):
        ring = series.style == "marks"
        native.marker.symbol, native.marker.size = "circle", (11 if few else 7) if ring else 6 if few else 4
        fill: dict[str, Any] = {"noFill": True} if ring else {"solidFill": colour}
        native.marker.spPr = GraphicalProperties(ln=LineProperties(solidFill=colour), **fill)
    else:
        native.marker.symbol = "none"
    return native


def unseen_zero() -> Any:
    """A point that keeps 0 on the axis. A fixed limit would hide a bar whose sign an edit has changed."""
    zero = NativeSeries(val=NumDataSource(numLit=NumData(ptCount=1, pt=[NumVal(0, v="0")])))
    return _unseen(zero, SeriesLabel(v="Zero"))


def caption(cell: Block, chart: Chart, book: Book) -> Any:
    """A series that only puts the text of a cell in the legend."""
    return _unseen_point(chart.series[0], 0, cell, book)


def point_names(chart: Chart, book: Book, size: tuple[float, float]) -> list[Any]:
    """A series for each name that has room in a plot of this size. It follows the point's row label."""
    fewest_first = sorted(chart.series, key=lambda series: len(series.named))
    wanted = [(series, i) for series in fewest_first if series.x for i in series.named[:MOST_NAMED]]
    if not wanted:
        return []
    every = np.vstack([_points(series, book) for series in chart.series])
    every = every[np.isfinite(every).all(axis=1)]
    low, high = (-chart.reach, chart.reach) if chart.reach else (every.min(axis=0), every.max(axis=0))
    stretch = np.array(size) / (high - low + TINY)
    labels = [_row_label(series.y, i, book) for series, i in wanted]
    places = [(_points(series, book)[i] - low) * stretch for series, i in wanted]
    names = [Name(str(label.item), *place) for label, place in zip(labels, places, strict=True)]
    natives = []
    # A template has no points yet, and so leaves out no name.
    sides = "r" * len(names) if book.is_template else sides_for(names, (every - low) * stretch, size)
    for (series, i), label, side in zip(wanted, labels, sides, strict=True):
        if side:
            natives.append(_unseen_point(series, i, label, book))
            natives[-1].dLbls = _name_beside(side)
    return natives


@cache
def lettering(size: int, turn: int | None = None) -> Any:
    """Text of this many points, turned anticlockwise by so many degrees."""
    look = ParagraphProperties(defRPr=CharacterProperties(sz=100 * size))
    body = RichTextProperties(wrap="none") if turn is None else RichTextProperties(rot=-60_000 * turn)
    paragraph = Paragraph(pPr=look, endParaRPr=CharacterProperties())
    paragraph.r = []  # openpyxl would write an empty run
    return RichText(bodyPr=body, p=[paragraph])


def _points(series: Series, book: Book) -> Array:
    return np.hstack([values_of([column], book) for column in (series.x, series.y) if column])


def _row_label(column: Column, i: int, book: Book) -> Block:
    labels = book.blocks[column.table].labels
    assert labels is not None
    return labels.line(column.first + i)


@cache
def _name_beside(side: str) -> Any:
    others = ("showLegendKey", "showVal", "showCatName", "showPercent", "showBubbleSize")
    hidden: dict[str, Any] = dict.fromkeys(others, False)
    return DataLabelList(txPr=lettering(NAME_SIZE), dLblPos=side, showSerName=True, **hidden)


def _unseen_point(series: Series, i: int, name: Block, book: Book) -> Any:
    assert series.x is not None
    x, y = (replace(c, first=c.first + i, stop=c.first + i + 1) for c in (series.x, series.y))
    point = XYSeries(xVal=AxDataSource(_numbers(x, book)), yVal=NumDataSource(_numbers(y, book)))
    return _unseen(point, SeriesLabel(StrRef(name.address)))


def _unseen(native: Any, name: SeriesLabel) -> Any:
    native.tx, native.spPr = name, GraphicalProperties(ln=LineProperties(noFill=True))
    native.marker.symbol, native.smooth = "none", False
    return native
