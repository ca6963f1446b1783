"""The charts of PLS correlation. They draw on the tables of `nipals.display.views.correlation`, by key."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from nipals.analyses.correlation.groups import Groups
from nipals.analyses.correlation.resampling import CONFIDENCE
from nipals.analyses.correlation.result import SIGNIFICANT, STABLE, Correlation
from nipals.base.arrays import Array, Indices
from nipals.display.document import CHART_DATA, PALETTE, Chart, Column, Series, Table, numbered

_MOST_COLOURED_MEANS = 5  # each takes a line of the legend
_MOST_BARS = 60  # more variables than this are drawn as a line


def coloured_groups(result: Correlation) -> Groups | None:
    """The groups, unless there are too many for each to have a colour."""
    return result.groups if result.groups and len(result.groups.names) < len(PALETTE) else None


def group_order(groups: Groups) -> Indices:
    """The rows, group after group, since a series of a chart is an unbroken range."""
    return np.argsort(groups.membership, kind="stable")


def _data(key: str, title: str, rows: Sequence[str], columns: Sequence[str], values: Array) -> Table:
    return Table(key, title, "", rows, columns, values, detail=True, sheet=CHART_DATA)


def chart_tables(result: Correlation, shown: range) -> Iterator[Table]:
    """What only the charts need. A NaN is a point that is not drawn."""
    every, dims = numbered(result.n_components, "Dim "), numbered(len(shown), "Dim ")
    shares = np.c_[result.explained, np.full(len(every), 1 / result.rank)]
    yield _data("scree", "Shares of the inertia", every, ("Share", "Kaiser line"), shares)
    if result.significant is not None:
        marks = np.where(result.significant, result.explained, np.nan)[:, None]
        yield _data("scree_marks", "Shares of the significant dimensions", every, ["Share"], marks)
    for side, names, contributions, stable in (
        ("x", result.x_names, result.x_contributions, result.x_stable),
        ("y", result.y_names, result.y_contributions, result.y_stable),
    ):
        root = len(names) ** -0.5
        lines = np.broadcast_to([1 / len(names), root, -root, STABLE, -STABLE], (len(names), 5))
        columns = ("Contribution", "Salience +", "Salience −", "Ratio +", "Ratio −")
        yield _data(f"{side}_thresholds", f"Thresholds for {side.upper()}", names, columns, lines)
        if stable is not None and len(names) <= _MOST_BARS:
            marks = np.where(stable, contributions, np.nan)[:, shown]
            yield _data(f"{side}_marks", f"Stable contributions of {side.upper()}", names, dims, marks)
    if result.groups:
        yield from _group_tables(result, result.groups, dims)


def _group_tables(result: Correlation, groups: Groups, dims: Sequence[str]) -> Iterator[Table]:
    order = group_order(groups)
    rows = [result.row_names[i] for i in order]
    for side, latent, interval, corners in (
        ("x", result.x_latent, groups.x_intervals, (0, 1, 1, 0, 0)),
        ("y", result.y_latent, groups.y_intervals, (0, 0, 1, 1, 0)),
    ):
        if coloured_groups(result):
            values = latent[order, : len(dims)]
            yield _data(f"{side}_by_group", f"L{side}, group after group", rows, dims, values)
        if interval is not None:
            # Each box is a closed path, and an empty row parts it from the next.
            path = [*(interval[end] for end in corners), np.full_like(interval.low, np.nan)]
            values = np.stack(path, axis=1).reshape(-1, result.n_components)[:, : len(dims)]
            labels = [name for name in groups.names for _ in path]
            yield _data(f"{side}_boxes", f"Corners of the groups' intervals on L{side}", labels, dims, values)


def charts(result: Correlation, shown: range) -> list[Chart]:
    """In an order that keeps the bars of X and Y side by side when charts are placed two abreast."""
    first, *later = (_latent(result, k) for k in shown)
    return [_scree(result), first, *(chart for k in shown for chart in _bars(result, k)), *later]


def _scree(result: Correlation) -> Chart:
    series = [Series("Inertia", Column("scree")), Series("Kaiser line", Column("scree", 1), style="guide")]
    if result.significant is not None and result.significant.any():
        series.append(Series(f"Significant (p ≤ {SIGNIFICANT})", Column("scree_marks"), style="marks"))
    return Chart("scree", "Scree", "Dimension", "Share of the inertia", series, percent=True)


def _latent(result: Correlation, k: int) -> Chart:
    def pair(label: str, name: str, style: Literal["points", "marks", "guide"], *rows: int) -> Series:
        return Series(label, Column(f"y_{name}", k, *rows), Column(f"x_{name}", k, *rows), style)

    series = [pair("Rows", "latent", "points")]
    if groups := coloured_groups(result):
        ends = np.r_[0, groups.sizes.cumsum()].tolist()
        series = [pair(name, "by_group", "points", *ends[g : g + 2]) for g, name in enumerate(groups.names)]
    if groups and len(groups.names) <= _MOST_COLOURED_MEANS:
        means = (
            pair(f"{name} mean", "group_means", "marks", g, g + 1) for g, name in enumerate(groups.names)
        )
        series += [replace(mean, like=g) for g, mean in enumerate(means)]
    elif result.groups:
        series.append(pair("Group means", "group_means", "marks"))
    if result.groups and result.bootstraps:
        series.append(pair(f"{CONFIDENCE:.0%} intervals", "boxes", "guide"))
    return Chart(f"latent_{k + 1}", f"Latent variables, dimension {k + 1}", "Lx", "Ly", series)


def _bars(result: Correlation, k: int) -> Iterator[Chart]:
    for name, label in (
        ("saliences", "Salience"),
        ("contributions", "Contribution"),
        *([("bootstrap_ratios", "Bootstrap ratio")] if result.bootstraps else []),
    ):
        for side, count in (("x", len(result.x_names)), ("y", len(result.y_names))):
            guides = {
                "saliences": [(f"+1/√{count}", 1), (f"−1/√{count}", 2)],
                "contributions": [(f"1/{count}", 0)],
                "bootstrap_ratios": [(f"+{STABLE:g}", 3), (f"−{STABLE:g}", 4)],
            }[name]
            series = [
                Series(label, Column(f"{side}_{name}", k), style="bars" if count <= _MOST_BARS else "line"),
                *(Series(text, Column(f"{side}_thresholds", j), style="guide") for text, j in guides),
            ]
            if name == "contributions" and result.bootstraps and count <= _MOST_BARS:
                series.append(Series("Stable", Column(f"{side}_marks", k), style="marks"))
            title = f"{label}s of {side.upper()}, dimension {k + 1}"
            key = f"{side}_{name}_{k + 1}"
            yield Chart(key, title, "Variable", label, series, never_negative=name == "contributions")
