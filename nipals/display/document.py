"""How a result is shown: its tables and charts, described once for text, HTML, matplotlib and workbooks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import singledispatch
from itertools import cycle
from typing import Any, Literal, NoReturn

import numpy as np

from nipals.base.errors import InputError

CHART_DATA = "Chart data"  # the sheet of the tables that only charts need
NO_CHART = "There is no chart of"  # starts a note that belongs beside the charts


@dataclass(frozen=True)
class Table:
    """A labelled block. `key` is also its name in a workbook, so it must be a legal one."""

    key: str
    title: str
    corner: str  # the heading of the row labels
    rows: Sequence[str]
    columns: Sequence[str]
    values: Any  # a 2-D float array (NaN is an empty cell), or rows of text, numbers, booleans and None
    note: str = ""
    style: Literal["number", "percent", "integer", "error", "heat"] = "number"
    detail: bool = False  # left out of text and HTML, but in workbooks, data frames and charts
    whole: bool = False  # never shortened in text
    sheet: str = "Results"  # where a workbook of values puts it


@dataclass(frozen=True)
class Column:
    """One column of a table, or the rows `first` up to `stop` of it."""

    table: str
    index: int = 0
    first: int = 0
    stop: int | None = None


Style = Literal["bars", "line", "points", "marks", "names", "guide", "limit"]


@dataclass(frozen=True)
class Series:
    """Without `x`, values stand over their table's row labels. A NaN is not drawn, and breaks a line.

    Marks are rings around points, and names are points that show only their names.
    A guide is a grey dashed line, and a limit a red one. A series with no
    label is left out of the legend.
    """

    label: str
    y: Column
    x: Column | None = None
    style: Style = "line"
    error: Column | None = None  # half the height of error bars
    like: int | None = None  # the position of an earlier series, whose colour this one shares
    named: Sequence[int] = ()  # the points that bear their row labels, the most deserving first
    named_by: Column | None = None  # if they are the largest in this column, which a live chart then follows
    groups: Sequence[str] = ()  # each point's group, for its colour; only in a chart's first series
    muted: bool = False  # light grey


@dataclass(frozen=True)
class Chart:
    """Either every series has `x`, or none has."""

    key: str
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    log_x: bool = False
    log_y: bool = False
    percent: bool = False
    never_negative: bool = False  # whatever the data, so that a live chart's bars may be held to it
    equal_axes: bool = False  # a square, with one range on both axes
    reach: float | None = None  # both axes run from −reach to reach, whatever the data
    detail: bool = False  # left out of the default figure, but in workbooks, and drawn on request
    axis_titles: Column | None = None  # for x and y: fuller labels, which depend on the data

    @property
    def tables(self) -> set[str]:
        """The keys of the tables that it draws on."""
        columns = [column for one in self.series for column in (one.x, one.y, one.error, one.named_by)]
        return {column.table for column in (*columns, self.axis_titles) if column}

    @property
    def has_legend(self) -> bool:
        return len(self.series) > 1 and 0 < sum(bool(series.label) for series in self.series) <= 12


@dataclass(frozen=True)
class Document:
    title: str
    facts: Sequence[tuple[str, str]] = ()  # settings and verdicts, as label and text
    tables: Sequence[Table] = ()
    charts: Sequence[Chart] = ()
    notes: Sequence[str] = ()
    _by_key: dict[str, Table] = field(init=False, repr=False, default_factory=dict)

    def __post_init__(self) -> None:
        self._by_key.update((table.key, table) for table in self.tables)

    def table(self, key: str) -> Table:
        return self._by_key[key]

    def values(self, column: Column) -> Any:
        rows = self.table(column.table).values[column.first : column.stop]
        return np.array([row[column.index] for row in rows], dtype=float)

    def axis_titles(self, chart: Chart) -> list[str]:
        if not chart.axis_titles:
            return [chart.x_label, chart.y_label]
        return [row[chart.axis_titles.index] for row in self.table(chart.axis_titles.table).values]

    def labels(self, column: Column) -> Sequence[str]:
        return self.table(column.table).rows[column.first : column.stop]


PALETTE = (
    *("0072B2", "D55E00", "009E73", "CC79A7", "E69F00", "56B4E9", "000000"),  # Okabe and Ito's
    *("999933", "882255", "332288", "44AA99"),  # Tol's; both sets are made for colour blindness
)
LINE_COLOURS = {"guide": "666666", "limit": "B2182B"}
_MUTED = "AAAAAA"
MOST_NAMED = 40  # points in a series


def colours(chart: Chart) -> list[str]:
    """Each series' colour. Guides and limits take none from the palette."""
    palette = cycle(PALETTE)
    chosen: list[str] = []
    for series in chart.series:
        if series.like is not None:
            chosen.append(chosen[series.like])
        elif series.muted or series.style == "names":
            chosen.append(_MUTED)
        else:
            chosen.append(LINE_COLOURS.get(series.style) or next(palette))
    return chosen


def chart_table(key: str, title: str, rows: Sequence[str], columns: Sequence[str], values: Any) -> Table:
    """A table that only charts need."""
    return Table(key, title, "", rows, columns, values, detail=True, sheet=CHART_DATA)


def largest_first(values: Any) -> list[int]:
    """The positions of the values, from the largest in size. Equal ones keep their order."""
    return list(np.argsort(-abs(np.nan_to_num(values)), kind="stable").tolist())


def numbered(count: int, prefix: str = "", start: int = 1) -> list[str]:
    return [f"{prefix}{k}" for k in range(start, start + count)]


@singledispatch
def describe(result: Any) -> Document:
    """A result's tables and charts. Call `loading.document_of`, which first imports the result's view."""
    _refuse(result)


@singledispatch
def illustrate(result: Any) -> Document:
    """A document with all of a result's charts, even those that take time. Call `loading.charts_of`."""
    return describe(result)


@singledispatch
def record(result: Any) -> Mapping[str, Any]:
    """A result's attributes by name, for JSON. Call `loading.record_of`, likewise."""
    _refuse(result)


def _refuse(result: Any) -> NoReturn:
    advice = "; pass its model_" if hasattr(result, "model_") else ""
    raise InputError(f"expected a result of this package, not {type(result).__name__}{advice}")


def attributes(result: Any, names: str) -> dict[str, Any]:
    """The attributes of `result` whose names are listed, separated by spaces."""
    return {name: getattr(result, name) for name in names.split()}
