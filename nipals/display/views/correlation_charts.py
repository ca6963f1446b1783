"""The charts of PLS correlation. They draw on the tables of `nipals.display.views.correlation`, by key."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from nipals.analyses.correlation.groups import Groups
from nipals.analyses.correlation.resampling import CONFIDENCE
from nipals.analyses.correlation.result import SIGNIFICANT, STABLE, Correlation
from nipals.base.arrays import Indices
from nipals.display.document import PALETTE, Chart, Column, Series, Table, chart_table, numbered
from nipals.display.variables import style_over
from nipals.display.views import chart_parts as parts

_MOST_COLOURED_MEANS = 5  # each takes a line of the legend
_MOST_RINGED = 120  # variables in a table whose stable ones are marked
CROSS = ((-1, 0), (1, 0), (0, 0), (0, -1), (0, 1))  # a path along both axes, which gives them one range


def coloured_groups(result: Correlation) -> Groups | None:
    """The groups, unless there are too many for each to have a colour."""
    return result.groups if result.groups and len(result.groups.names) < len(PALETTE) else None


def group_order(groups: Groups) -> Indices:
    """The rows, group after group, since a series of a chart is an unbroken range."""
    return np.argsort(groups.membership, kind="stable")


def chart_tables(result: Correlation, shown: range) -> Iterator[Table]:
    """What only the charts need. A NaN is a point that is not drawn."""
    every, dims = numbered(result.n_components, "Dim "), numbered(len(shown), "Dim ")
    shares = np.c_[result.explained, np.full(len(every), 1 / result.rank)]
    yield chart_table("scree", "Shares of the inertia", every, ("Share", "Kaiser line"), shares)
    if result.significant is not None:
        marks = np.where(result.significant, result.explained, np.nan)[:, None]
        yield chart_table("scree_marks", "Shares of the significant dimensions", every, ["Share"], marks)
    for side, names, contributions, stable in (
        ("x", result.x_names, result.x_contributions, result.x_stable),
        ("y", result.y_names, result.y_contributions, result.y_stable),
    ):
        root = len(names) ** -0.5
        lines = np.broadcast_to([1 / len(names), root, -root, STABLE, -STABLE], (len(names), 5))
        columns = ("Contribution", "Salience +", "Salience −", "Ratio +", "Ratio −")
        yield chart_table(f"{side}_thresholds", f"Thresholds for {side.upper()}", names, columns, lines)
        if stable is not None and len(names) <= _MOST_RINGED:
            marks = np.where(stable, contributions, np.nan)[:, shown]
            yield chart_table(f"{side}_marks", f"Stable contributions of {side.upper()}", names, dims, marks)
    of_y = [f"Ly: r = {round(r, 3):g} with Lx" for r in result.latent_correlations[shown].tolist()]
    yield parts.titles_table("latent_titles", dims, ["Lx"] * len(dims), of_y)
    if len(shown) > 1:
        titles = ([f"Dim {k + 1}: {parts.percent(result.explained[k])}% of the inertia"] for k in range(2))
        yield parts.titles_table("map_titles", ["Title"], *titles)
        for side in "xy":
            yield from _map_tables(result, side)
    if result.groups:
        yield from _group_tables(result, result.groups, dims)


def _map_tables(result: Correlation, side: str) -> tuple[Table, Table]:
    table = getattr(result, side)
    names, points = getattr(result, f"{side}_names"), table.saliences[:, :2]
    cross = abs(points).max() * np.array(CROSS, dtype=float)
    return (
        parts.map_table(f"{side}_map", f"Map of {side.upper()}", names, numbered(2, "Dim "), points),
        chart_table(f"{side}_cross", "Axes of that map", numbered(len(CROSS)), ("x", "y"), cross),
    )


def _group_tables(result: Correlation, groups: Groups, dims: Sequence[str]) -> Iterator[Table]:
    order = group_order(groups)
    rows = [result.row_names[i] for i in order]
    for side, latent, interval, corners in (
        ("x", result.x_latent, groups.x_intervals, (0, 1, 1, 0, 0)),
        ("y", result.y_latent, groups.y_intervals, (0, 0, 1, 1, 0)),
    ):
        if coloured_groups(result):
            values = latent[order, : len(dims)]
            yield chart_table(f"{side}_by_group", f"L{side}, group after group", rows, dims, values)
        if interval is not None:
            # Each box is a closed path, and an empty row parts it from the next.
            path = [*(interval[end] for end in corners), np.full_like(interval.low, np.nan)]
            values = np.stack(path, axis=1).reshape(-1, result.n_components)[:, : len(dims)]
            labels = [name for name in groups.names for _ in path]
            yield chart_table(
                f"{side}_boxes", f"Corners of the groups' intervals on L{side}", labels, dims, values
            )


def charts(result: Correlation, shown: range) -> list[Chart]:
    """In an order that keeps the bars of X and Y side by side when charts are placed two abreast."""
    first, *later = (_latent(result, k) for k in shown)
    maps = [_map(result, side) for side in "xy" if len(shown) > 1]
    return [_scree(result), first, *maps, *(chart for k in shown for chart in _bars(result, k)), *later]


def _map(result: Correlation, side: str) -> Chart:
    points, cross = _map_tables(result, side)
    series = [parts.map_points("", points), parts.path("", cross.key)]
    labels = f"Map of the variables of {side.upper()}", "Salience, dimension 1", "Salience, dimension 2"
    return Chart(f"{side}_map", *labels, series, equal_axes=True, axis_titles=Column("map_titles"))


def _scree(result: Correlation) -> Chart:
    series = [Series("Inertia", Column("scree")), Series("Kaiser line", Column("scree", 1), style="guide")]
    if result.significant is not None and result.significant.any():
        series.append(Series(f"Significant (p ≤ {SIGNIFICANT})", Column("scree_marks"), style="marks"))
    return Chart(
        "scree", "Scree", "Dimension", "Share of the inertia", series, percent=True, never_negative=True
    )


def _latent(result: Correlation, k: int) -> Chart:
    def pair(label: str, name: str, style: Literal["points", "marks", "guide"], *rows: int) -> Series:
        return Series(label, Column(f"y_{name}", k, *rows), Column(f"x_{name}", k, *rows), style)

    distances = np.hypot(*(L[:, k] / abs(L[:, k]).max() for L in (result.x_latent, result.y_latent)))
    series = [replace(pair("", "latent", "points"), named=parts.to_name(distances))]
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
    title, titles = f"Latent variables, dimension {k + 1}", Column("latent_titles", k)
    return Chart(f"latent_{k + 1}", title, "Lx", "Ly", series, detail=k > 0, axis_titles=titles)


def _bars(result: Correlation, k: int) -> Iterator[Chart]:
    styles = {"x": style_over(result.x_names, result.data.X), "y": style_over(result.y_names, result.data.Y)}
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
                Series(label, Column(f"{side}_{name}", k), style=styles[side]),
                *(Series(text, Column(f"{side}_thresholds", j), style="guide") for text, j in guides),
            ]
            if name == "contributions" and result.bootstraps and count <= _MOST_RINGED:
                series.append(Series("Stable", Column(f"{side}_marks", k), style="marks"))
            title = f"{label}s of {side.upper()}, dimension {k + 1}"
            key = f"{side}_{name}_{k + 1}"
            is_share = name == "contributions"
            is_detail = k > 0 or (is_share and bool(result.bootstraps))
            yield Chart(key, title, "Variable", label, series, never_negative=is_share, detail=is_detail)
