"""The influence plot, and predictions against reference values, with the tables that they draw on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nipals.analyses.assessment.result import Assessment
from nipals.base.arrays import Array
from nipals.display.document import CHART_DATA, Chart, Column, Series, Table

Drawn = tuple[list[Table], list[Chart]]

_MOST_NAMED = 12
_MOST_APART = 2  # responses with a chart each on the page; more share one, in standard deviations


def assessment_charts(found: Assessment, groups: Sequence[str] | None = None) -> Drawn:
    parts = [_against_observed(found, groups), _influence(found, groups)]
    return [table for tables, _ in parts for table in tables], [c for _, charts in parts for c in charts]


def _table(key: str, title: str, rows: Sequence[str], columns: Sequence[str], values: Array) -> Table:
    finite = np.where(np.isfinite(values), values, np.nan)
    return Table(key, title, "", rows, columns, finite, detail=True, sheet=CHART_DATA)


def _points(
    table: Table, label: str, named: Sequence[int], groups: Sequence[str] | None
) -> tuple[list[Table], list[Series]]:
    """The table's second column against its first."""
    y, x = Column(table.key, 1), Column(table.key)
    return [table], [Series(label, y, x, "points", named=named, groups=groups or ())]


def _influence(found: Assessment, groups: Sequence[str] | None) -> Drawn:
    if found.n_components == 0:
        return [], []
    distances, limits = np.c_[found.hotelling_t2, found.spe], np.array([found.t2_limit, found.spe_limit])
    table = _table("influence", "Distances", found.row_names, ["T²", "SPE"], distances)
    few = len(distances) <= _MOST_NAMED
    named = range(len(distances)) if few else found.worst_first[:_MOST_NAMED].tolist()
    tables, series = _points(table, "", list(named), groups)
    (t2, spe), (right, top) = limits, 1.05 * np.fmax(np.fmax.reduce(table.values), limits)
    ends = np.array([[t2, 0], [t2, top or 1.0], [0, spe], [right, spe]])
    rows = ["T² limit", "", "SPE limit", ""]
    tables.append(_table("influence_limits", "Ends of the limits", rows, table.columns, ends))
    for label, first in ((f"{100 * found.level:.6g}% limits", 0), ("", 2)):
        y, x = (Column("influence_limits", index, first, first + 2) for index in (1, 0))
        series.append(Series(label, y, x, "limit"))
    x_label, y_label = "T², within the model's plane", "SPE, from the plane"
    return tables, [Chart("influence", "Influence", x_label, y_label, series, never_negative=True)]


def _against_observed(found: Assessment, groups: Sequence[str] | None) -> Drawn:
    predicted = found.predicted if found.held_out is None else found.held_out
    stem, word = ("predicted", "Predicted") if found.is_new else ("held_out", "Held-out")
    known = np.flatnonzero(np.isfinite(predicted - found.observed).any(axis=0)).tolist()
    tables, charts = [], []
    for j in known:
        key, name, values = f"{stem}_{j + 1}", found.y_names[j], np.c_[found.observed[:, j], predicted[:, j]]
        table = _table(key, name, found.row_names, ["Observed", word], values)
        own, series = _points(table, "", _farthest_off(values), groups)
        ends, line = _identity(key, values)
        tables += [*own, ends]
        title = f"{name}: {word.lower()} against observed"
        chart = Chart(key, title, "Observed", word, [*series, line], equal_axes=True)
        charts.append(replace(chart, detail=len(known) > _MOST_APART))
    if len(known) <= _MOST_APART:
        return tables, charts
    together, chart = _all_responses(found, predicted, known, stem, word)
    return [*tables, *together], [chart, *charts]


def _all_responses(
    found: Assessment, predicted: Array, known: list[int], key: str, word: str
) -> tuple[list[Table], Chart]:
    y = found.calibration.rule.y_scaling
    sd = np.where(y.constant, np.nan, y.lengths * y.unit * y.scale / (found.calibration.rows - 1) ** 0.5)
    values = np.hstack([((table - y.mean) / sd)[:, known] for table in (found.observed, predicted)])
    names = [found.y_names[j] for j in known]
    columns = [f"{name}, {kind}" for kind in ("observed", word.lower()) for name in names]
    table = _table(key, "In standard deviations from the mean", found.row_names, columns, values)
    series = [
        Series(name, Column(key, len(names) + k), Column(key, k), "points") for k, name in enumerate(names)
    ]
    ends, line = _identity(key, values)
    title, unit = f"{word} against observed, {len(names)} responses", "in standard deviations"
    chart = Chart(key, title, f"Observed, {unit}", f"{word}, {unit}", [*series, line], equal_axes=True)
    return [table, ends], chart


def _identity(key: str, values: Array) -> tuple[Table, Series]:
    """One straight line, on which a prediction equals its observation."""
    ends = np.array([[np.fmin.reduce(values, None)], [np.fmax.reduce(values, None)]])
    table = _table(f"{key}_line", "Ends of the line", ["From", "To"], ["Value"], ends)
    return table, Series("", Column(table.key), Column(table.key), "guide")


def _farthest_off(values: Array) -> list[int]:
    """All of a few rows, or else the three with the largest errors."""
    errors = np.nan_to_num(abs(values[:, 1] - values[:, 0]))
    order = np.argsort(-errors, kind="stable").tolist()
    return list(order if len(order) <= _MOST_NAMED else order[:3])
