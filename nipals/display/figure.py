"""A result's charts, drawn by matplotlib."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from nipals.core.errors import InputError
from nipals.core.files import replacing
from nipals.display.document import Chart, Document, Series, colours, describe
from nipals.display.extras import require
from nipals.display.render import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_LABELS = 25
_MOST_MARKERS = 30
_MOST_NAMED_POINTS = 12


def plot(result: Any, charts: str | Sequence[str] | None = None) -> "Figure":
    """A matplotlib figure of a result's charts: all of them, or those whose keys are given."""
    return _draw(require("matplotlib.pyplot", "nipals.plot").figure, result, charts)


def save_plot(result: Any, path: str | os.PathLike[str]) -> None:
    """Write all the charts to an image file, without opening any window."""
    path = Path(path)
    figure = _draw(require("matplotlib.figure", "--plot").Figure, result, None)
    if path.suffix[1:].lower() not in figure.canvas.get_supported_filetypes():
        raise InputError(f"a plot's name must end in .png, .svg, .pdf or the like, not {path.name!r}")
    with replacing(path, getattr(getattr(result, "data", None), "sources", ())) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=130)


def _draw(new_figure: Any, result: Any, keys: str | Sequence[str] | None) -> "Figure":
    document = describe(result)
    available = {chart.key: chart for chart in document.charts}
    if not available:
        raise InputError(f"there is nothing to plot for {result!r}")
    keys = list(available) if keys is None else [keys] if isinstance(keys, str) else keys
    if not keys or any(key not in available for key in keys):
        raise InputError(f"charts must be among {', '.join(available)}, not {keys!r}")
    across = 2 if len(keys) == 4 else min(len(keys), 3)
    down = -(-len(keys) // across)
    figure: Figure = new_figure(figsize=(5.2 * across, 3.9 * down), layout="constrained")
    for i, key in enumerate(keys):
        _chart(figure.add_subplot(down, across, i + 1), available[key], document)
    return figure


def _literal(text: str) -> str:
    """A label that matplotlib will not read as mathematics."""
    return printable(text).replace("$", r"\$")


def _chart(axes: Any, chart: Chart, document: Document) -> None:
    from matplotlib import ticker

    bars = [series for series in chart.series if series.style == "bars"]
    handles = [
        _series(axes, series, f"#{colour}", document, bars)
        for series, colour in zip(chart.series, colours(chart), strict=True)
    ]
    axes.set(title=_literal(chart.title), xlabel=_literal(chart.x_label), ylabel=_literal(chart.y_label))
    first = chart.series[0]
    if first.x is None:
        labels = document.labels(first.y)
        places = range(0, len(labels), 1 if len(labels) <= _MOST_LABELS else -(-len(labels) // 10))
        shown = [_literal(labels[i][:24]) for i in places]
        slanted = (
            {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if len("  ".join(shown)) > 50 else {}
        )
        axes.set_xticks(places, shown, **slanted)
    elif chart.log_x:
        axes.set_xscale("log")
    elif not np.nan_to_num(document.values(first.x) % 1).any():
        axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))
    if chart.log_y:
        axes.set_yscale("log")
    if chart.percent:
        axes.yaxis.set_major_formatter(ticker.PercentFormatter(1.0))
    if (
        len(chart.series) == 1
        and first.style == "points"
        and first.x
        and len(document.labels(first.y)) <= _MOST_NAMED_POINTS
    ):
        for label, *point in zip(
            document.labels(first.y), document.values(first.x), document.values(first.y), strict=True
        ):
            axes.annotate(_literal(label), point, xytext=(4, 4), textcoords="offset points", fontsize=8)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#E5E5E5")
    axes.set_axisbelow(True)
    if chart.has_legend:
        axes.legend(handles, [_literal(series.label) for series in chart.series], fontsize=8, framealpha=0.8)


def _series(axes: Any, series: Series, colour: str, document: Document, bars: list[Series]) -> Any:
    y = document.values(series.y)
    x = np.arange(len(y), dtype=float) if series.x is None else document.values(series.x)
    few = len(y) <= _MOST_MARKERS
    if series.style == "bars":
        width = 0.8 / len(bars)
        x = x + width * (bars.index(series) - (len(bars) - 1) / 2)
        handle = axes.bar(x, y, width, color=colour)
    else:
        look: dict[str, Any] = {
            "line": {"marker": "o" if few else "", "markersize": 4},
            "points": {"linestyle": "", "marker": "o", "markersize": 6 if few else 3.5, "alpha": 0.85},
            "marks": {
                "linestyle": "",
                "marker": "o",
                "markersize": 12,
                "fillstyle": "none",
                "markeredgewidth": 1.8,
            },
            "guide": {"linestyle": "--", "linewidth": 1},
        }
        (handle,) = axes.plot(x, y, color=colour, **look[series.style])
    if series.error:
        shade = "#333333" if series.style == "bars" else colour
        axes.errorbar(x, y, document.values(series.error), fmt="none", ecolor=shade, capsize=3, linewidth=1)
    return handle
