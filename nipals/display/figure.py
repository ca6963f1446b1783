"""A result's charts, drawn by matplotlib."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from nipals.base.errors import InputError
from nipals.base.files import check_output, replacing
from nipals.display.document import LINE_COLOURS, Chart, Document, Series, colours
from nipals.display.extras import require
from nipals.display.loading import document_of
from nipals.display.render import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_LABELS = 60
_MOST_SLANTED = 18
_LETTERS_ACROSS = 50
_MOST_MARKERS = 30
_MOST_NAMED_POINTS = 12


def plot(result: Any, charts: str | Sequence[str] | None = None) -> Figure:
    """A matplotlib figure of a result's charts: all of them, or those whose keys are given."""
    return _draw(require("matplotlib.pyplot", "nipals.plot").figure, result, charts)


def save_plot(result: Any, path: str | os.PathLike[str]) -> None:
    """Write all the charts to an image file, without opening any window."""
    path, inputs = Path(path), getattr(getattr(result, "data", None), "sources", ())
    check_image(path, inputs)
    figure = _draw(require("matplotlib.figure", "--plot").Figure, result, None)
    with replacing(path, inputs) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=130)


def check_image(path: Path, inputs: Sequence[Path] = ()) -> None:
    """Refuse a path that `save_plot` cannot write. For .pgf, matplotlib would run labels through LaTeX."""
    check_output(path, inputs)
    formats = require("matplotlib.figure", "--plot").Figure().canvas.get_supported_filetypes()
    if path.suffix[1:].lower() not in formats.keys() - {"pgf"}:
        raise InputError(f"a plot's name must end in .png, .svg, .pdf or the like, not {path.name!r}")


def _draw(new_figure: Any, result: Any, keys: str | Sequence[str] | None) -> Figure:
    document = document_of(result)
    available = {chart.key: chart for chart in document.charts}
    if not available:
        raise InputError(f"there is nothing to plot for {result!r}")
    chosen = list(available) if keys is None else np.asarray(keys, dtype=object).ravel().tolist()
    if not chosen or any(str(key) not in available for key in chosen):
        raise InputError(f"charts must be among {', '.join(available)}, not {keys!r}")
    across = min(len(chosen), 2)  # as in the workbook, which keeps the charts of X and Y side by side
    down = -(-len(chosen) // across)
    figure: Figure = new_figure(figsize=(7.0 * across, 3.9 * down), layout="constrained")
    for i, key in enumerate(chosen):
        _chart(figure.add_subplot(down, across, i + 1), available[key], document)
    return figure


def _literal(text: str, most: int = 60, wrap: int = 60) -> str:
    """A label that matplotlib will not read as mathematics. A long one keeps both its ends."""
    text = printable(text)
    if len(text) > most:
        text = f"{text[: most // 2]}…{text[1 - most // 2 :]}"
    return textwrap.fill(text, wrap).replace("$", r"\$")


def _chart(axes: Any, chart: Chart, document: Document) -> None:
    from matplotlib import ticker

    handles = [
        _series(axes, series, f"#{colour}", document, chart)
        for series, colour in zip(chart.series, colours(chart), strict=True)
    ]
    title = _literal(chart.title, 120, 50)
    axes.set(title=title, xlabel=_literal(chart.x_label), ylabel=_literal(chart.y_label))
    first = chart.series[0]
    if first.x is None:
        _categories(axes, document.labels(first.y))
    elif chart.log_x:
        axes.set_xscale("log")
    elif not np.nan_to_num(document.values(first.x) % 1).any():
        axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))
    if chart.log_y:
        axes.set_yscale("log")
    if chart.percent:
        axes.yaxis.set_major_formatter(ticker.PercentFormatter(1.0))
    if sum(series.style != "guide" for series in chart.series) == 1:
        _name_points(axes, first, document)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#E5E5E5")
    axes.set_axisbelow(True)
    if chart.has_legend:  # beside the chart, where it hides nothing
        labels = [_literal(series.label, 36, 18) for series in chart.series]
        axes.legend(handles, labels, fontsize=8, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))


def _categories(axes: Any, labels: Sequence[str]) -> None:
    """Name the places along the axis, turning the names as far as it takes to keep them apart."""
    places = range(0, len(labels), 1 if len(labels) <= _MOST_LABELS else -(-len(labels) // 10))
    shown = [_literal(labels[i], 24) for i in places]
    look: dict[str, Any] = {}
    if len(shown) > _MOST_SLANTED:
        look = {"rotation": 90, "fontsize": min(9, 320 / len(shown))}
    elif len(shown) * (max(map(len, shown)) + 1) > _LETTERS_ACROSS:
        look = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(places, shown, **look)
    axes.set_xlim(-0.6, len(labels) - 0.4)


def _name_points(axes: Any, series: Series, document: Document) -> None:
    labels = document.labels(series.y)
    if series.style == "points" and series.x and len(labels) <= _MOST_NAMED_POINTS:
        for label, *point in zip(labels, document.values(series.x), document.values(series.y), strict=True):
            axes.annotate(_literal(label, 24), point, xytext=(4, 4), textcoords="offset points", fontsize=8)


def _series(axes: Any, series: Series, colour: str, document: Document, chart: Chart) -> Any:
    y = document.values(series.y)
    x = np.arange(len(y), dtype=float) if series.x is None else document.values(series.x)
    alike = [other for other in chart.series if other.style == series.style]
    few = max(len(document.labels(other.y)) for other in alike) <= _MOST_MARKERS
    if series.style == "bars":
        width = 0.8 / len(alike)
        x = x + width * (alike.index(series) - (len(alike) - 1) / 2)
        handle = axes.bar(x, y, width, color=colour)
    elif series.style in LINE_COLOURS and series.x is None and np.ptp(y) == 0:  # a threshold, even of one bar
        handle = axes.axhline(y[0], color=colour, linestyle="--", linewidth=1)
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
            "limit": {"linestyle": "--", "linewidth": 1},
        }
        (handle,) = axes.plot(x, y, color=colour, **look[series.style])
    if series.error:
        shade = "#333333" if series.style == "bars" else colour
        axes.errorbar(x, y, document.values(series.error), fmt="none", ecolor=shade, capsize=3, linewidth=1)
    return handle
