"""The influence plot, and predictions against reference values, with the tables that they draw on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nipals.analyses.assessment.result import Assessment
from nipals.base.arrays import Array
from nipals.display.document import PALETTE, Chart, Column, Series, Table, chart_table, largest_first
from nipals.display.views import chart_parts as parts
from nipals.display.views.chart_parts import MOST_RESPONSES, RESPONSES_ON_PAGE, Drawn

MARGIN = 1.05  # the lines of the limits run this far past the farthest row
_FEWEST_NAMED, _MOST_NAMED = 3, 12


def assessment_charts(found: Assessment, groups: Sequence[str] = ()) -> tuple[list[Table], list[Chart]]:
    return parts.sorted_out([*_against_observed(found, groups), *influence_chart(found, groups)])


def _table(key: str, title: str, rows: Sequence[str], columns: Sequence[str], values: Array) -> Table:
    return chart_table(f"chart_{key}", title, rows, columns, np.where(np.isfinite(values), values, np.nan))


def _points(table: Table, distances: Array, wanted: int, groups: Sequence[str]) -> Series:
    """The table's second column against its first. A few rows are all named, and else the farthest."""
    count = len(distances) if len(distances) <= _MOST_NAMED else min(max(wanted, _FEWEST_NAMED), _MOST_NAMED)
    named = largest_first(distances)[:count]
    return Series("", Column(table.key, 1), Column(table.key), "points", named=named, groups=groups)


def influence_chart(found: Assessment, groups: Sequence[str]) -> Drawn:
    if found.n_components == 0:
        return
    excess = np.fmax.reduce(found.excess, axis=1)
    values, columns = np.c_[found.hotelling_t2, found.spe, excess], ("T²", "SPE", "Share of a limit")
    yield (table := _table("influence", "Influence", found.row_names, columns, values))
    series = [replace(_points(table, excess, len(found.worst_first), groups), named_by=Column(table.key, 2))]

    t2, spe = found.t2_limit, found.spe_limit
    right, top = MARGIN * np.fmax(np.fmax.reduce(table.values[:, :2]), [t2, spe])
    ends = np.array([[t2, 0], [t2, top or 1.0], [0, spe], [right, spe]])
    rows = ["T² limit", "", "SPE limit", ""]
    yield (limits := _table("limits", "Ends of the limits", rows, columns[:2], ends))
    for label, first in ((f"{100 * found.level:.6g}% limits", 0), ("", 2)):
        x, y = (Column(limits.key, index, first, first + 2) for index in range(2))
        series.append(Series(label, y, x, "limit"))
    labels = "Influence", "T², within the model's plane", "SPE, from the plane"
    yield Chart("influence", *labels, series, never_negative=True, detail=not top)


def _against_observed(found: Assessment, groups: Sequence[str]) -> Drawn:
    predicted = found.predicted if found.held_out is None else found.held_out
    stem, word = ("predicted", "Predicted") if found.is_new else ("held_out", "Held-out")
    known = np.flatnonzero(np.isfinite(predicted - found.observed).any(axis=0)).tolist()
    are_many = len(known) > RESPONSES_ON_PAGE
    if are_many:
        yield from _all_responses(found, predicted, known, stem, word)
    for j in known[:MOST_RESPONSES]:
        key, name, values = f"{stem}_{j + 1}", found.y_names[j], np.c_[found.observed[:, j], predicted[:, j]]
        yield (
            table := _table(
                key, f"{word} values of response {j + 1}", found.row_names, ["Observed", word], values
            )
        )
        yield (ends := _line_of_equality(key, values))
        series = [_points(table, values[:, 1] - values[:, 0], 0, groups), _along(ends)]
        title = f"{name}: {word.lower()} against observed{parts.first_responses(len(known))}"
        y_label = f"{word} ({_accuracy(found, j)})"
        yield Chart(key, title, "Observed", y_label, series, equal_axes=True, detail=are_many)


def _accuracy(found: Assessment, j: int) -> str:
    if found.is_new:
        return f"RMSEP {found.rmse[j]:.3g}, bias {found.bias[j]:z.2g}"
    return f"RMSECV {found.rmsecv[j]:.3g}, Q² {found.q2[j]:z.3f}"


def _all_responses(found: Assessment, predicted: Array, known: list[int], key: str, word: str) -> Drawn:
    """In standard deviations. If they are too many for a colour each, they share one."""
    y = found.calibration.rule.y_scaling
    sd = np.where(y.constant, np.nan, y.lengths * y.unit * y.scale / (found.calibration.rows - 1) ** 0.5)
    values = np.hstack([((table - y.mean) / sd)[:, known] for table in (found.observed, predicted)])
    names = [found.y_names[j] for j in known]
    if not np.isfinite(values).any():
        return
    if len(names) > len(PALETTE):
        values, rows, labels = (
            values.reshape(len(values), 2, -1),
            np.repeat(found.row_names, len(names)),
            [""],
        )
        values = values.transpose(0, 2, 1).reshape(-1, 2)
    else:
        rows, labels = np.array(found.row_names), names
    columns = [f"{kind} {label}".strip() for kind in ("Observed", word) for label in labels]
    yield (table := _table(key, "In standard deviations from the mean", rows.tolist(), columns, values))
    yield (ends := _line_of_equality(key, values))
    series = [
        Series(label, Column(table.key, len(labels) + k), Column(table.key, k), "points")
        for k, label in enumerate(labels)
    ]
    title, unit = f"{word} against observed, {len(names):,} responses", "in standard deviations"
    yield Chart(key, title, f"Observed, {unit}", f"{word}, {unit}", [*series, _along(ends)], equal_axes=True)


def _line_of_equality(key: str, values: Array) -> Table:
    ends = np.array([[np.fmin.reduce(values, None)], [np.fmax.reduce(values, None)]])
    return _table(f"{key}_line", "Ends of the line of equality", ["Least", "Most"], ["Value"], ends)


def _along(ends: Table) -> Series:
    return Series("", Column(ends.key), Column(ends.key), "guide")
