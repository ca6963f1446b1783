"""What the charts of several results share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from nipals.base.arrays import Array
from nipals.display.document import (
    MOST_NAMED,
    Chart,
    Column,
    Series,
    Table,
    chart_table,
    largest_first,
    numbered,
)

CORNERS = 60  # of the polygon that stands for a circle
_FARTHEST = 12  # points that are named, when there are too many to name them all
RESPONSES_ON_PAGE = 3  # with more, one chart of them all takes the place of a chart for each
MOST_RESPONSES = 24  # that have a chart of their own
MOST_RANKED = 30  # predictors in a chart of the highest

type Drawn = Iterator[Table | Chart]


def sorted_out(drawn: Iterable[Table | Chart]) -> tuple[list[Table], list[Chart]]:
    drawn = list(drawn)
    return [one for one in drawn if isinstance(one, Table)], [one for one in drawn if isinstance(one, Chart)]


def first_responses(count: int) -> str:
    """For the title of a response's own chart, if not every response has one."""
    return f" (first {MOST_RESPONSES} of {count:,} responses)" if count > MOST_RESPONSES else ""


def percent(share: float) -> str:
    return f"{round(100 * share, 1):g}"


def to_name(distances: Array) -> list[int]:
    """The points to name, from the farthest: all of them if they are few."""
    return largest_first(distances)[: len(distances) if len(distances) <= MOST_NAMED else _FARTHEST]


def map_table(key: str, title: str, rows: Sequence[str], axes: Sequence[str], points: Array) -> Table:
    """Points on two axes, with their distance from the origin."""
    return chart_table(key, title, rows, [*axes, "Distance"], np.c_[points, np.hypot(*points.T)])


def map_points(label: str, table: Table) -> Series:
    """The points of a `map_table`."""
    x, y, distance = (Column(table.key, j) for j in range(3))
    return Series(label, y, x, "points", named=to_name(table.values[:, 2]), named_by=distance)


def circle_table(key: str, title: str, radius: float) -> Table:
    angles = 2 * np.pi * np.arange(CORNERS + 1) / CORNERS
    points = radius * np.c_[np.cos(angles), np.sin(angles)]
    return chart_table(key, title, numbered(len(angles)), ("x", "y"), points)


def path(label: str, key: str) -> Series:
    """A guide through the points of a table of x and y."""
    return Series(label, Column(key, 1), Column(key, 0), "guide")


def titles_table(key: str, columns: Sequence[str], x: Sequence[str], y: Sequence[str]) -> Table:
    """The titles of the axes, with a column for each chart."""
    return chart_table(key, "Titles of axes", ("x", "y"), columns, [x, y])


def diagonal_table(key: str, names: Sequence[str], observed: Array, predicted: Array) -> Table:
    """For each response, the two ends of the line on which predictions are perfect."""
    both = np.vstack([observed, predicted])
    ends = np.array([np.nanmin(both, axis=0), np.nanmax(both, axis=0)])
    return chart_table(key, "Ends of the line of equality", ("Least", "Most"), names, ends)


def against_observed(key: str, title: str, points: Series, diagonal: Column, titles: Column) -> Chart:
    """Predictions over the observed values, on equal axes."""
    series = [replace(points, style="points"), Series("", diagonal, diagonal, "guide")]
    return Chart(key, title, "Observed", "Predicted", series, equal_axes=True, axis_titles=titles)
