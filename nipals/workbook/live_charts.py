"""The charts of an audit book, and the formulas of the tables that only they need.

No chart may pass off an old figure as a new one. A table that has no formula here is placed as fixed, and any
chart that draws on a fixed table says so in its title.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from nipals.base.arrays import TINY
from nipals.core.model import Model
from nipals.display.document import CHART_DATA, Chart, Document, Table
from nipals.display.grouping import split_groups
from nipals.display.views.assessment_charts import MARGIN
from nipals.display.views.chart_parts import CORNERS
from nipals.display.views.model_charts import LEVEL, mapped_components, role
from nipals.workbook import styles
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.chart_rows import Rows, place_ranked
from nipals.workbook.chart_series import holds_fixed_values
from nipals.workbook.formula import Expr, call, lift, row_sums
from nipals.workbook.tables import place_table

ORIGINAL = "original data"
FIXED = "Fixed: does not follow edits."


def chart_data(book: Book, model: Model, document: Document) -> list[Chart]:
    """Place what the document's charts still lack, on a sheet of its own. Returns the charts to place."""
    sheet = book.sheet(CHART_DATA)
    if not book.live:
        document = split_groups(document)
        for table in _lacking(book, document):
            place_table(sheet, table)
        return list(document.charts)
    rows = Rows(sheet, document)
    formulas = _Formulas(sheet, model, rows).by_key()
    for table in _lacking(book, document):
        if table.key in formulas:
            formulas[table.key](table)
        else:
            place_table(sheet, table, legend=FIXED, fixed=True)
    fixed = split_groups(replace(document, charts=[c for c in document.charts if _is_fixed(c, book)]))
    for table in _lacking(book, fixed):
        place_table(sheet, table, legend=FIXED, fixed=True)
    marked = {chart.key: replace(chart, title=f"{chart.title} ({ORIGINAL})") for chart in fixed.charts}
    return [marked.get(chart.key) or rows.follow(chart) for chart in document.charts]


def _lacking(book: Book, document: Document) -> Iterator[Table]:
    wanted = {key for chart in document.charts for key in chart.tables}
    return (table for table in document.tables if table.key in wanted and table.key not in book.blocks)


def _is_fixed(chart: Chart, book: Book) -> bool:
    return any(holds_fixed_values(book.blocks[key]) for key in chart.tables)


def rounded(value: Expr, decimals: int) -> Expr:
    """For a text. Unlike a number format, this reads the same in every language."""
    step = 10.0**decimals
    return call("INT", step * value + 0.5) / step


def place_texts(sheet: Sheet, table: Table, texts: list[list[Any]]) -> None:
    """A table of texts, as formulas."""
    cells = [
        [lift(text).storing(np.array(value, dtype=object)) for text, value in zip(*pair, strict=True)]
        for pair in zip(texts, table.values, strict=True)
    ]
    sheet.table(
        table.title, cells, table.rows, table.columns, name=table.key, style=styles.Style(align="left")
    )


def place_map(sheet: Sheet, table: Table, x: Expr, y: Expr, legend: str) -> None:
    """A `chart_parts.map_table`."""
    placed = [Block(sheet, sheet.row + 3, 2 + j, axis.value) for j, axis in enumerate((x, y))]
    _place(sheet, table, [x, y, call("SQRT", placed[0] ** 2 + placed[1] ** 2)], legend)


def _place(sheet: Sheet, table: Table, columns: list[Expr], legend: str) -> None:
    cells = [[column.storing(table.values[:, j]) for j, column in enumerate(columns)]]
    place_table(sheet, table, cells, legend=legend)


def _or_zero(low: Expr, high: Expr) -> Expr:
    """LibreOffice takes a wide range on to 0 on the y axis alone. A line that runs to 0 keeps both alike."""
    return call("IF", call("AND", low > 0, 6 * low <= 5 * high), 0, low)


class _Formulas:
    """Each method places one table of `views.model_charts`."""

    def __init__(self, sheet: Sheet, model: Model, rows: Rows) -> None:
        self.sheet, self.blocks, self.model, self.rows = sheet, sheet.book.blocks, model, rows

    def by_key(self) -> dict[str, Callable[[Table], Any]]:
        return {
            "map_titles": self._shares,
            "map_scores": lambda table: place_map(self.sheet, table, *self._scores(), "From model_T."),
            "map_ellipse": self._ellipse,
            "map_circle": lambda table: self._circle(table, 1, "A circle of radius 1."),
            "map_X": lambda table: self._correlations(table, self.blocks["E_0"], self.blocks.get("mask_X")),
            "map_Y": lambda table: self._correlations(table, self.blocks["F_0"], self.blocks.get("mask_Y")),
            "fit_shares": self._r_squared,
            "fit_diagonal": self._diagonal,
            "fit_titles": self._response_titles,
            "chart_influence": self._influence,
            "chart_limits": self._limits,
            "vip_ranked": self._ranked_vip,
            "vip_one": lambda table: _place(self.sheet, table, [self.blocks["vip"] * 0 + 1], ""),
        }

    def _scores(self) -> tuple[Block, Block]:
        x, y = (self.blocks["model_T"].col(k) for k in mapped_components(self.model))
        return x, y

    def _shares(self, table: Table) -> None:
        texts = []
        for k in mapped_components(self.model):
            shares = self.blocks["explained"].line(k)
            text = f"t_{k + 1}{role(self.model, k)}: " & rounded(100 * shares.col(0), 1) & "% of X"
            if self.model.method.predicts:
                text = text & ", " & rounded(100 * shares.col(2), 1) & "% of Y"
            texts.append([text])
        place_texts(self.sheet, table, texts)

    def _circle(self, table: Table, radius: Expr | float, legend: str) -> None:
        places = Block(self.sheet, self.sheet.row + 3, 1, table.values[:, :1]).row_numbers() - 1
        angles = places * 8 * call("ATAN", 1) / CORNERS
        _place(self.sheet, table, [radius * call("COS", angles), radius * call("SIN", angles)], legend)

    def _ellipse(self, table: Table) -> None:
        """With two components the quantile of the beta distribution has a closed form."""
        use = self.rows.use
        n = call("ROWS", self.blocks["model_T"]) if use is None else call("MAX", call("SUM", use), 2)
        beyond = round(1 - LEVEL, 10)
        quantile = call("IF", n > 3, 1 - lift(beyond) ** (2 / call("MAX", n - 3, 1)), 1)
        legend = f"Scores have length 1, so the radius is √((n − 1)/n · (1 − {beyond}^(2/(n − 3))))."
        radius = call("SQRT", (n - 1) / n * quantile)
        self._circle(
            table,
            (call("SUM", self.blocks["in_model"]) > 1) * radius,
            f"{legend} It is 0 without a second component.",
        )

    def _correlations(self, table: Table, centred: Block, mask: Block | None) -> None:
        x, y = self._scores()
        lengths = call("SQRT", row_sums((centred**2).T, x)) + TINY
        legend = f"{centred.legend}′ t ÷ the length of the column of {centred.legend}."
        axes = [centred.T @ t / lengths for t in (x, y)]
        if mask:  # over the present cells, where a score has neither mean 0 nor length 1
            counts = row_sums(mask.T, x) + TINY
            squares = (call("ABS", mask.T @ t**2 - (mask.T @ t) ** 2 / counts) for t in (x, y))
            axes = [axis / (call("SQRT", one) + TINY) for axis, one in zip(axes, squares, strict=True)]
            legend = "The correlation with each score, over the cells that are present."
        place_map(self.sheet, table, axes[0], axes[1], legend)

    def _r_squared(self, table: Table) -> None:
        shares = self.blocks["explained_y_by_variable"]
        _place(self.sheet, table, [row_sums(shares, shares.line(0).T)], "Summed over the components.")

    def _diagonal(self, table: Table) -> None:
        pairs = [
            [self.rows.for_range(self.blocks[name].col(j), j) for name in ("data_Y", "fitted")]
            for j in range(len(table.columns))
        ]
        lows, highs = ([call(end, *pair) for pair in pairs] for end in ("MIN", "MAX"))
        ends = list(zip(lows, highs, strict=True))
        cells = [
            [_or_zero(low, high) for low, high in ends],
            [-1 * _or_zero(-1 * b, -1 * a) for a, b in ends],
        ]
        legend = "Of the observed and the fitted values together, or 0 if that is near."
        place_table(self.sheet, table, cells, legend=legend)

    def _response_titles(self, table: Table) -> None:
        names = [self.blocks["names_Y"].col(j) for j in range(len(table.columns))]
        place_texts(self.sheet, table, [[kind & name for name in names] for kind in ("Observed ", "Fitted ")])

    def _influence(self, table: Table) -> None:
        columns = [self.blocks[name] * 1 for name in ("hotelling_t2", "spe", "limit_share")]
        place_table(self.sheet, table, [columns], legend="From the sheet Unusual rows.")

    def _limits(self, table: Table) -> None:
        t2, spe = self.blocks["t2_limit"], self.blocks["spe_limit"]
        right = MARGIN * call("MAX", self.blocks["hotelling_t2"], t2)
        top = MARGIN * call("MAX", self.blocks["spe"], spe)
        ends = [[t2, lift(0)], [t2, call("IF", top.exceeds(), top, 1)], [lift(0), spe], [right, spe]]
        place_table(self.sheet, table, ends, legend="Each line runs a little past the farthest row.")

    def _ranked_vip(self, table: Table) -> None:
        vip = self.blocks["vip"]
        assert vip.labels is not None
        place_ranked(
            self.sheet, table.key, table.title, vip, len(table.rows), {"VIP": vip, "One": 1.0}, vip.labels
        )
