"""The formulas behind the charts of a live PLS correlation book."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from nipals.display.document import CHART_DATA, Chart, Document, Series, Table
from nipals.display.views.correlation_charts import CROSS
from nipals.workbook.book import Block, Sheet
from nipals.workbook.chart_rows import Rows
from nipals.workbook.chart_series import holds_fixed_values
from nipals.workbook.formula import Expr, call
from nipals.workbook.live_charts import FIXED, ORIGINAL, place_map, place_texts, rounded
from nipals.workbook.tables import place_table

_BELOW_THE_AXIS = -1
_NOT_DRAWN = f"A mark at {_BELOW_THE_AXIS} is below the chart, and so is not drawn."


def place_tables(sheets: Mapping[str, Sheet], document: Document) -> None:
    """Those that follow the solution, which must have been placed."""
    sheet, tables = sheets[CHART_DATA], {table.key: table for table in document.tables}
    blocks, titles = sheet.book.blocks, tables["latent_titles"]
    rs = [rounded(blocks["latent_correlations"].line(k), 3) for k in range(len(titles.columns))]
    place_texts(sheet, titles, [["Lx" for _ in rs], ["Ly: r = " & r & " with Lx" for r in rs]])
    shares = blocks["scree"].col(0)
    if "map_titles" in tables:
        percents = [rounded(100 * shares.line(k), 1) for k in range(2)]
        texts = [[f"Dim {k}: " & percent & "% of the inertia"] for k, percent in enumerate(percents, 1)]
        place_texts(sheet, tables["map_titles"], texts)
    if table := tables.get("scree_marks"):
        marks = [
            [shares.line(k) if np.isfinite(v) else _BELOW_THE_AXIS] for k, (v,) in enumerate(table.values)
        ]
        place_table(sheet, table, marks, legend=f"Significant in the {ORIGINAL}. {_NOT_DRAWN}")
    for side in "xy":
        if table := tables.get(f"{side}_map"):
            _map(sheet, table, tables[f"{side}_cross"], blocks[f"{side}_saliences"])
        if table := tables.get(f"{side}_marks"):
            flags = tables[f"{side}_stable"]
            stable = place_table(sheets[flags.sheet], flags, legend=FIXED, fixed=True)
            assert stable is not None
            _rings(sheet, table, stable, blocks[f"{side}_contributions"])


def _map(sheet: Sheet, table: Table, cross: Table, saliences: Block) -> None:
    place_map(sheet, table, saliences.col(0), saliences.col(1), "The saliences of the first two dimensions.")
    reach = call("MAX", call("ABS", saliences.part(columns=slice(2))))
    place_table(sheet, cross, [[reach * sign for sign in point] for point in CROSS], legend="")


def _rings(sheet: Sheet, table: Table, stable: Block, contributions: Block) -> None:
    """A ring belongs to a variable's name, wherever its column now stands."""
    assert stable.labels is not None
    assert contributions.labels is not None
    shown, originals = slice(len(table.columns)), stable.labels
    rows: list[list[Expr]] = []
    for j in range(len(table.rows)):
        is_named = 1 * call("EXACT", originals, contributions.labels.line(j))
        is_stable = is_named.T @ stable.part(columns=shown) > 0
        rows.append([call("IF", is_stable, contributions.line(j).part(columns=shown), _BELOW_THE_AXIS)])
    place_table(sheet, table, rows, legend=f"Stable in the {ORIGINAL}, by name. {_NOT_DRAWN}")


def live(sheet: Sheet, document: Document) -> list[Chart]:
    """The charts, saying which of their parts come from resampling the original data."""
    rows, charts = Rows(sheet, document), []
    for chart in document.charts:
        if holds_fixed_values(sheet.book.blocks[chart.series[0].y.table]):
            charts.append(replace(chart, title=f"{chart.title} ({ORIGINAL})"))
        else:
            charts.append(rows.follow(replace(chart, series=list(map(_marked, chart.series)))))
    return charts


def _marked(series: Series) -> Series:
    is_resampled = series.y.table.endswith(("_marks", "_boxes"))
    return replace(series, label=f"{series.label}, {ORIGINAL}") if is_resampled else series
