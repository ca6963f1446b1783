"""One described chart on one pair of matplotlib axes."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from nipals.display.document import (
    LINE_COLOURS,
    MOST_NAMED,
    Chart,
    Document,
    Series,
    colours,
    largest_first,
)
from nipals.display.point_names import GAP, NAME_SIZE, SIDES, Name, sides_for
from nipals.display.render import printable

_MOST_LABELS = 60
_MOST_SLANTED = 18
_MOST_BARS = 200  # more are drawn as hairlines, which is far quicker
_MOST_MARKERS = 30
_LETTERS_ACROSS = 50
_LEGEND_LETTERS = 60  # in a line of the legend, with 6 for each key
_ALIGNMENT = {
    "r": ("left", "center"),
    "l": ("right", "center"),
    "t": ("center", "bottom"),
    "b": ("center", "top"),
}


def literal(text: str, most: int = 60, wrap: int = 60) -> str:
    """A label that matplotlib will not read as mathematics. A long one keeps both its ends."""
    text = printable(text)
    if len(text) > most:
        text = f"{text[: most // 2]}…{text[1 - most // 2 :]}"
    return textwrap.fill(text, wrap).replace("$", r"\$")


class Panel:
    """Draws all but the names of the points, which wait for the figure's layout."""

    def __init__(self, axes: Any, chart: Chart, document: Document) -> None:
        self.axes, self.chart, self.document = axes, chart, document
        self.colours = [f"#{colour}" for colour in colours(chart)]
        handles = [self._series(*pair) for pair in zip(chart.series, self.colours, strict=True)]
        x_label, y_label = map(literal, document.axis_titles(chart))
        axes.set_xlabel(x_label, fontsize=9)
        axes.set_ylabel(y_label, fontsize=9)
        axes.tick_params(labelsize=9)
        self._scales()
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_axisbelow(True)
        lines = self._legend(handles) if chart.has_legend else 0
        axes.set_title(literal(chart.title, 120, 48), fontsize=11, pad=7 + 13 * lines)

    def name_points(self) -> None:
        from matplotlib.patheffects import withStroke

        chart, axes, halo = self.chart, self.axes, withStroke(linewidth=2, foreground="white")
        wanted = [
            (literal(self.document.labels(series.y)[i], 24), points[i], colour)
            for series, colour in _fewest_first(chart.series, self.colours)
            for points in [self._points(series)]
            for i in series.named[:MOST_NAMED]
            if np.isfinite(points[i]).all()
        ]
        if not wanted:
            return
        per_pixel = 72 / axes.figure.dpi

        def on_paper(points: Any) -> Any:
            return (axes.transData.transform(points) - axes.bbox.p0) * per_pixel

        names = [Name(text, *on_paper(point)) for text, point, _ in wanted]
        every = np.vstack([self._points(series) for series in chart.series if series.named])
        sides = sides_for(names, on_paper(every), axes.bbox.size * per_pixel)
        for (text, point, colour), side in zip(wanted, sides, strict=True):
            if side:
                across, up = _ALIGNMENT[side]
                place = {"xytext": GAP * np.array(SIDES[side]), "textcoords": "offset points"}
                look = {"ha": across, "va": up, "fontsize": NAME_SIZE, "color": _darker(colour)}
                axes.annotate(text, point, in_layout=False, path_effects=[halo], **place, **look)

    def _points(self, series: Series) -> Any:
        y = self.document.values(series.y)
        return np.c_[np.arange(len(y)) if series.x is None else self.document.values(series.x), y]

    def _scales(self) -> None:
        from matplotlib import ticker

        axes, chart, first = self.axes, self.chart, self.chart.series[0]
        if first.x is None:
            self._categories(self.document.labels(first.y))
        elif chart.log_x:
            axes.set_xscale("log")
        elif not np.nan_to_num(self.document.values(first.x) % 1).any() and not chart.equal_axes:
            axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))
        if chart.log_y:
            axes.set_yscale("log")
        if chart.never_negative:
            axes.set_ylim(bottom=0)
        if chart.percent:
            axes.yaxis.set_major_formatter(ticker.PercentFormatter(1.0))
        if chart.equal_axes:
            ends = (-chart.reach, chart.reach) if chart.reach else (*axes.get_xlim(), *axes.get_ylim())
            axes.set(xlim=(min(ends), max(ends)), ylim=(min(ends), max(ends)), aspect="equal")
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
        if (
            first.style == "points"
            and first.x
            and np.prod([axes.get_xlim(), axes.get_ylim()], axis=1).max() < 0
        ):
            axes.axhline(0, color="#CCCCCC", linewidth=0.8, zorder=0)
            axes.axvline(0, color="#CCCCCC", linewidth=0.8, zorder=0)
        else:
            axes.grid(axis="y", color="#E5E5E5")

    def _categories(self, labels: Sequence[str]) -> None:
        """Name the places along the axis, turning the names as far as it takes to keep them apart."""
        places = self._named_places(len(labels))
        shown = [literal(labels[i], 24) for i in places]
        look: dict[str, Any] = {}
        if len(shown) > _MOST_SLANTED or (self._has_bars and len(shown) < len(labels)):
            look = {"rotation": 90, "fontsize": min(8, 240 / len(shown))}
        elif len(shown) * (max(map(len, shown)) + 1) > _LETTERS_ACROSS:
            look = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        self.axes.set_xticks(places, shown, **look)
        self.axes.set_xlim(-0.6, len(labels) - 0.4)

    @property
    def _has_bars(self) -> bool:
        return self.chart.series[0].style == "bars"

    def _named_places(self, count: int) -> list[int]:
        """Every place if there is room. If not, the longest bars, or even steps along a line."""
        if not self._has_bars:
            return list(range(0, count, 1 if count <= _MOST_SLANTED else (count - 1) // 4))
        if count <= _MOST_LABELS:
            return list(range(count))
        places: list[int] = []
        for i in largest_first(self.document.values(self.chart.series[0].y))[:_MOST_MARKERS]:
            if all(abs(i - other) >= count / _MOST_MARKERS for other in places):
                places.append(i)
        self.axes.set_xlabel(f"{self.axes.get_xlabel()} ({len(places)} long bars of {count:,} are named)")
        return sorted(places)

    def _legend(self, handles: Sequence[Any]) -> int:
        """Above the chart, where it hides nothing. Returns its number of lines."""
        pairs = zip(handles, self.chart.series, strict=True)
        handles, labels = zip(*((h, literal(s.label, 44)) for h, s in pairs if s.label), strict=True)
        across = len(labels)
        if sum(len(label) + 6 for label in labels) > _LEGEND_LETTERS:
            across = max(1, _LEGEND_LETTERS // (max(map(len, labels)) + 6))
        look = {"fontsize": 8, "frameon": False, "columnspacing": 1, "handletextpad": 0.4, "borderaxespad": 0}
        self.axes.legend(handles, labels, ncols=across, loc="lower center", bbox_to_anchor=(0.5, 1), **look)
        return -(-len(labels) // across)

    def _series(self, series: Series, colour: str) -> Any:
        axes, (x, y) = self.axes, self._points(series).T
        alike = [other for other in self.chart.series if other.style == series.style]
        if series.style == "bars":
            if np.isfinite([self.document.values(other.y) for other in alike]).sum(axis=0).max() == 1:
                alike = [series]  # no two share a place, as with groups
            width = 0.8 / len(alike)
            x = x + width * (alike.index(series) - (len(alike) - 1) / 2)
            is_dense = len(x) > _MOST_BARS
            handle = axes.vlines(x, 0, y, colour, lw=0.8) if is_dense else axes.bar(x, y, width, color=colour)
        elif series.style in LINE_COLOURS and series.x is None and np.ptp(y) == 0:  # even across one bar
            handle = axes.axhline(y[0], color=colour, linestyle="--", linewidth=1.2, gapcolor="white")
        else:
            most = len(y) if self.chart.reach else max(len(self.document.labels(other.y)) for other in alike)
            (handle,) = axes.plot(x, y, color=colour, **_look(series.style, most <= _MOST_MARKERS))
            if series.muted and series.style == "line":
                handle.set(linewidth=0.7, zorder=1.5)
        if series.error:
            shade = "#333333" if series.style == "bars" else colour
            errors, cap = self.document.values(series.error), 3 if len(y) <= _MOST_MARKERS else 0
            axes.errorbar(x, y, errors, fmt="none", ecolor=shade, capsize=cap, linewidth=1 if cap else 0.5)
        return handle


def _fewest_first(series: Sequence[Series], colours: Sequence[str]) -> list[tuple[Series, str]]:
    """The order in which series are named, so that many predictors leave room for a few responses."""
    return sorted(zip(series, colours, strict=True), key=lambda pair: len(pair[0].named))


def _darker(colour: str) -> tuple[float, ...]:
    return tuple(0.7 * part / 255 for part in bytes.fromhex(colour[1:]))


def _look(style: str, few: bool) -> dict[str, Any]:
    looks: dict[str, dict[str, Any]] = {
        "line": {"marker": "o" if few else "", "markersize": 4},
        "points": {"linestyle": "", "marker": "o", "markersize": 6 if few else 3.5, "alpha": 0.85},
        "names": {"linestyle": ""},
        "marks": {
            "linestyle": "",
            "marker": "o",
            "markersize": 10,
            "fillstyle": "none",
            "markeredgewidth": 1.5,
        },
    }
    return looks.get(style, {"linestyle": "--", "linewidth": 1})
