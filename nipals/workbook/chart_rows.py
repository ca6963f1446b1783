"""Formulas that pick the rows of a live chart: those in use, those of a group, and those that rank first.

A series is a fixed range, and only an error value would leave a gap in it. So a row that does not belong to a
series repeats the point of one that does, where it cannot be seen.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from nipals.base.arrays import TINY
from nipals.display.document import Chart, Column, Document, Series, numbered
from nipals.display.grouping import group_names, title_of
from nipals.workbook import styles
from nipals.workbook.book import Block, Sheet
from nipals.workbook.chart_series import cells_of
from nipals.workbook.formula import Expr, call

_GRADES = 1e8  # values nearer than this share of the largest rank as equal, and keep their order
_MEMBERS = "In order of appearance, with 1 for each of their rows. A column with no rows repeats the first."
_REPEATED = "A row that is not one of these repeats the first that is."


def place_ranked(
    sheet: Sheet,
    key: str,
    title: str,
    by: Block,
    count: int,
    columns: Mapping[str, Block | float],
    labels: Block,
) -> Block:
    """A table of the `count` rows that are largest in `by`, under their own labels.

    Each of `columns` is a block to pick from, or one number for every row.
    """
    n, whole = by.shape[0], styles.INTEGER
    cells: list[list[Expr | float]]
    if n == 1:  # INDEX and MATCH fail on one cell in some programs
        names, cells = labels, [list(columns.values())]
    else:
        grade = call("INT", _GRADES * (1 - by / call("MAX", by, TINY)) + 0.5)
        legend = "Least for the largest value. Equal values keep their order."
        frame = numbered(n), ["Key"]
        order = sheet.table(
            f"{title}: key", grade * n + by.row_numbers(), *frame, legend=legend, number=whole
        )
        found = [[call("MATCH", call("SMALL", order, i + 1), order, 0)] for i in range(count)]
        at = sheet.beside(order)
        places = sheet.table("Places", found, numbered(count), ["Row"], corner="Rank", number=whole, at=at)
        picks = [places.line(i) for i in range(count)]
        names = sheet.put(
            places.row, places.column + 1, [[call("INDEX", labels, i)] for i in picks], styles.LABEL
        )
        cells = [
            [call("INDEX", c, i) if isinstance(c, Block) else c for c in columns.values()] for i in picks
        ]
    return sheet.table(title, cells, _following(sheet, names), list(columns), name=key, legend="")


def _following(sheet: Sheet, cells: Expr) -> list[str]:
    """Labels that will be formulas."""
    labels = list(cells.value[:, 0])
    sheet.book.follow(labels, cells)
    return labels


class Rows:
    """Rewrites the series of points of a live book's charts, placing what they then need on `sheet`."""

    def __init__(self, sheet: Sheet, document: Document) -> None:
        self.sheet, self.book, self.document = sheet, sheet.book, document
        self.use = self.book.blocks.get("in_fit") if "data_use" in self.book.blocks else None
        self._groups: list[tuple[Block, Block]] = []

    def for_range(self, column: Expr, response: int) -> Expr:
        """The column, with the mean of the rows that have this response in the fit in place of the others."""
        use = self._having(response) or self.use
        if use is None:
            return column
        mean = call("SUM", column * use) / call("MAX", call("SUM", use), 1)
        return column * use + (1 - use) * mean

    def _having(self, response: int) -> Block | None:
        """The rows of the fit in which a response is not blank, if any may be."""
        mask = self.book.blocks.get("mask_Y")
        return mask and mask.col(response)

    def follow(self, chart: Chart) -> Chart:
        series = [part for i, one in enumerate(chart.series) for part in self._parts(chart, one, i)]
        return replace(chart, title=title_of(chart), series=series)

    def _parts(self, chart: Chart, series: Series, i: int) -> list[Series]:
        key, groups = f"{chart.key}_{i + 1}", group_names(series)
        if series.x is None:
            return [series]
        shown = self.book.shown(self.document.table(series.y.table).rows)
        if series.x.table == "data_Y":
            shown = self._having(series.x.index) or shown
        if shown is not None and shown.shape != (1, 1):  # the rows of the fit, or the columns that are filled
            series = self._used(f"{key}_in_use", chart.title, series, self._downwards(shown))
        parts = [series]
        if groups and "data_groups" in self.book.blocks:
            names = replace(series, label="", style="names")
            parts = [*self._by_group(key, chart.title, series, len(groups)), names]
        if series.named_by and 0 < len(series.named) < cells_of(series.y, self.book).shape[0]:
            farthest = self._farthest(f"{key}_named", chart.title, series, series.named_by)
            parts = [*(replace(part, named=()) for part in parts), farthest]
        return parts

    def _downwards(self, shown: Block) -> Block:
        if shown.shape[1] == 1:
            return shown
        frame = numbered(shown.shape[1]), ["Filled"]
        return self.sheet.table("Columns of the data", shown.T, *frame, legend="", number=styles.INTEGER)

    def _columns(self, series: Series) -> list[Block]:
        return [cells_of(column, self.book) for column in (series.x, series.y) if column]

    def _used(self, key: str, title: str, series: Series, use: Block) -> Series:
        columns = [_only(column, use) for column in self._columns(series)]
        if series.named_by:
            columns.append(call("IF", use.equals(1), cells_of(series.named_by, self.book), 0))
        names = self.book.blocks[series.y.table].labels
        assert names is not None
        is_named = use * (1 - 1 * (names & "").equals(""))
        # For a point with no name at all, LibreOffice would show its value.
        labels = _following(self.sheet, call("IF", is_named.equals(1), names & "", " "))
        headings = ("x", "y", "Distance")[: len(columns)]
        self.sheet.table(f"{title}: rows in use", [columns], labels, headings, name=key, legend=_REPEATED)
        return replace(series, x=Column(key), y=Column(key, 1), named_by=series.named_by and Column(key, 2))

    def _by_group(self, key: str, title: str, series: Series, count: int) -> list[Series]:
        """A series for each group, and a grey one for the rows of any groups that edits add.

        Programs differ on whether the first series or the last lies on top. So the first group comes again at
        the end, to cover the series that have no rows and repeat its points.
        """
        groups, rows = self._members(count), numbered(len(series.groups))
        headings = _following(self.sheet, _stacked([name for name, _ in groups]))
        at = None
        for axis, column in zip("xy", self._columns(series), strict=True):
            cells, legend = [[_only(column, member) for _, member in groups]], "" if at else _REPEATED
            frame = f"{title}: {axis} by group", cells, rows, headings
            at = self.sheet.beside(self.sheet.table(*frame, name=f"{key}_{axis}", legend=legend, at=at))
        *named, others = (
            Series(name, Column(f"{key}_y", g), Column(f"{key}_x", g), series.style)
            for g, name in enumerate(headings)
        )
        return [*named, replace(others, label="", muted=True), replace(named[0], label="", like=0)]

    def _members(self, count: int) -> list[tuple[Block, Block]]:
        """The name and the members, as 1 and 0, of the first groups on the Data sheet, and the rest."""
        if self._groups:
            return self._groups
        sheet, labels = self.sheet, self.book.blocks["data_groups"]
        top = sheet.row + 3
        sheet.put(top - 3, 1, "Groups", styles.HEADING)
        sheet.put(top - 2, 1, _MEMBERS, styles.LEGEND)
        sheet.put(top, 1, self.book.blocks["names_rows"] & "", styles.LABEL)
        sheet.row = top + labels.shape[0] + 1
        left = labels.row_numbers() * 0 + 1 if self.use is None else self.use * 1
        for g in range(count + 1):
            are_left = call("MAX", left) > 0
            first = call("INDEX", labels, call("MATCH", 1, left, 0)) & "" if g < count else "(others)"
            name = sheet.put(top - 1, 2 + g, call("IF", are_left, first, "(none)"), styles.HEADER)
            own = 1 * (left > 0) * (call("EXACT", labels, name) if g < count else 1)
            shown = own + self._groups[0][1] * (1 - 1 * are_left) if g else own
            member = sheet.put(top, 2 + g, shown, styles.Style(styles.INTEGER))
            self._groups.append((name, member))
            left = left - member  # below 0 once no row is left
        return self._groups

    def _farthest(self, key: str, title: str, series: Series, by: Column) -> Series:
        x, y = self._columns(series)
        labels, count = self.book.blocks[series.y.table].labels, len(series.named)
        assert labels is not None
        columns = {"x": x, "y": y}
        place_ranked(self.sheet, key, f"{title}: named", cells_of(by, self.book), count, columns, labels)
        return Series("", Column(key, 1), Column(key), "names", named=range(count))


def _stacked(names: Sequence[Block]) -> Expr:
    """Neighbouring cells of a row, as a column."""
    first = names[0]
    return Block(first.sheet, first.row, first.column, np.hstack([name.value for name in names])).T


def _only(column: Expr, member: Block) -> Expr:
    """The column, with the first member's value in place of all other rows. With no member it is 0."""
    from_end = member * (member.shape[0] + 1 - member.row_numbers())  # Gnumeric fails on INDEX within IF
    first = call("SUM", column * member * from_end.equals(call("MAX", from_end)))
    return call("IF", member.equals(1), column * 1, first)
