"""A result's charts, drawn by matplotlib."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from nipals.base.errors import InputError
from nipals.base.files import check_output, replacing
from nipals.display.document import NO_CHART, Chart, Document
from nipals.display.extras import require
from nipals.display.grouping import split_groups
from nipals.display.loading import charts_of
from nipals.display.panel import Panel, literal

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAGE = 12  # charts
_PANEL_INCHES = {1: (7.0, 4.8), 2: (5.8, 4.1), 3: (4.6, 4.3)}  # by the number of charts abreast
_WHERE_ELSE = "The workbook has them, and nipals.plot draws them by these keys."


def plot(result: Any, charts: str | Sequence[str] | None = None) -> Figure:
    """A matplotlib figure of a result's charts: one page of them, those whose keys are given, or "all"."""
    return _draw(require("matplotlib.pyplot", "nipals.plot").figure, result, charts)


def save_plot(result: Any, path: str | os.PathLike[str]) -> None:
    """Write the page of charts to an image file, without opening any window."""
    path, inputs = Path(path), getattr(getattr(result, "data", None), "sources", ())
    check_image(path, inputs)
    figure = _draw(require("matplotlib.figure", "--plot").Figure, result, None)
    if any(axes.texts for axes in figure.axes):  # it was laid out for its names; once more would take as long
        figure.set_layout_engine(None)
    with replacing(path, inputs) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=130)


def check_image(path: Path, inputs: Sequence[Path] = ()) -> None:
    """Refuse a path that `save_plot` cannot write. For .pgf, matplotlib would run labels through LaTeX."""
    check_output(path, inputs)
    formats = require("matplotlib.figure", "--plot").Figure().canvas.get_supported_filetypes()
    if path.suffix[1:].lower() not in formats.keys() - {"pgf"}:
        raise InputError(f"a plot's name must end in .png, .svg, .pdf or the like, not {path.name!r}")


def _draw(new_figure: Any, result: Any, keys: str | Sequence[str] | None) -> Figure:
    document = split_groups(charts_of(result))
    if not document.charts:
        raise InputError(f"there is nothing to plot for {result!r}")
    charts = _one_page(document) if keys is None else _chosen(document, keys)
    across = 3 if len(charts) > 8 or len(charts) in (3, 5, 6) else min(len(charts), 2)
    down = -(-len(charts) // across)
    width, height = _PANEL_INCHES[across]
    figure: Figure = new_figure(figsize=(width * across, height * down), layout="constrained")
    figure.get_layout_engine().set(h_pad=0.1, w_pad=0.1)  # type: ignore[union-attr, call-arg]
    if keys is None:
        figure.suptitle(literal(document.title, 120, 40 * across), fontweight="bold")
        notes = [note for note in document.notes if note.startswith(NO_CHART)]
        if others := [chart.key for chart in document.charts if chart not in charts]:
            notes.append(f"Not on this page: {_in_runs(others)}. {_WHERE_ELSE}")
        if text := " ".join(notes):
            figure.supxlabel(literal(text, 1000, 75 * across), fontsize=8, color="#555555")
    panels = [Panel(figure.add_subplot(down, across, i), c, document) for i, c in enumerate(charts, 1)]
    if any(series.named for chart in charts for series in chart.series):
        figure.draw_without_rendering()  # names need the final size of the axes
        for panel in panels:
            panel.name_points()
    return figure


def _one_page(document: Document) -> list[Chart]:
    return ([chart for chart in document.charts if not chart.detail] or list(document.charts))[:PAGE]


def _in_runs(keys: Sequence[str]) -> str:
    """Keys that differ only by their number are given by the first and the last."""
    runs: dict[str, list[str]] = {}
    for key in keys:
        runs.setdefault(key.rstrip("0123456789"), []).append(key)
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(run) for run in runs.values())


def _chosen(document: Document, keys: str | Sequence[str]) -> list[Chart]:
    available = {chart.key: chart for chart in document.charts}
    chosen = np.asarray(keys, dtype=object).ravel().tolist()
    if chosen == ["all"]:
        return list(document.charts)
    if not chosen or any(str(key) not in available for key in chosen):
        raise InputError(f"charts must be 'all' or among {_in_runs(list(available))}, not {keys!r}")
    return [available[key] for key in chosen]
