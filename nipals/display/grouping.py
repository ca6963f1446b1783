"""Points coloured by group: a series with `groups` becomes one series for each."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nipals.display.document import PALETTE, Chart, Column, Document, Series, Table, chart_table


def group_names(series: Series) -> list[str]:
    """In order of appearance; none if there are too many for a colour each."""
    names = list(dict.fromkeys(series.groups))
    return names if len(names) <= len(PALETTE) else []


def title_of(chart: Chart) -> str:
    is_uncoloured = any(series.groups and not group_names(series) for series in chart.series)
    return f"{chart.title} (over {len(PALETTE)} groups: no colours)" if is_uncoloured else chart.title


def split_groups(document: Document) -> Document:
    """The same document, with a column of a new table for each group. Other groups' rows are empty in it."""
    tables, charts = list(document.tables), []
    for chart in document.charts:
        parts: list[Series] = []
        for i, series in enumerate(chart.series):
            if group_names(series):
                tables.append(_columns(f"{chart.key}_{i + 1}_by_group", chart, series, document))
                parts += _one_for_each(series, tables[-1])
            else:
                parts.append(series)
        charts.append(replace(chart, title=title_of(chart), series=parts))
    return Document(document.title, document.facts, tables, charts, document.notes)


def _columns(key: str, chart: Chart, series: Series, document: Document) -> Table:
    names = group_names(series)
    is_member = np.array(series.groups)[:, None] == np.array(names)
    values = np.where(is_member, document.values(series.y)[:, None], np.nan)
    return chart_table(key, f"Heights by group, for {chart.key}", document.labels(series.y), names, values)


def _one_for_each(series: Series, table: Table) -> Iterator[Series]:
    for g, name in enumerate(table.columns):
        named = [i for i in series.named if series.groups[i] == name]
        yield replace(series, label=name, y=Column(table.key, g), named=named, groups=())
