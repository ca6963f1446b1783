"""How large an audit book would be, and which layout follows from that."""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from nipals.base.errors import NipalsWarning
from nipals.core.model import Model
from nipals.workbook import jacobi, spectral
from nipals.workbook import options as limits
from nipals.workbook.audit import long_loop
from nipals.workbook.data_sheets import require_grid
from nipals.workbook.data_status import within_range
from nipals.workbook.options import MOST_CELLS, Options, require_room
from nipals.workbook.standardised import Tables

_MOST_SVD_CELLS = 200_000
_NO_END = f"{long_loop.MOST_PASSES:,} passes of the inner loop do not give one answer from every start"


@dataclass(frozen=True)
class Layout:
    """What a book holds."""

    live: bool = True
    tables: Tables = "plain"  # how E_0 and F_0 are placed
    residuals: bool = True  # E and F of every component
    workings: bool = True  # each step of a pass, and the cross-checks
    passes: int = 8  # at most, on show
    live_predictions: bool = True
    more_passes: tuple[int, ...] = ()  # for each component, where a loop over blanks takes them one by one


FULL = Layout()
COMPACT = Layout(tables="guarded", residuals=False, passes=1)
VALUES = Layout(live=False, tables="guarded", live_predictions=False)
BARE = Layout(live=False, tables="guarded", residuals=False, workings=False, passes=0)
RESULTS = replace(BARE, tables="none")


def layout_for(model: Model, options: Options) -> Layout:
    """The layout that the options ask for. Mode "auto" takes the first that fits, and warns if not live."""
    rows = len(model.data.X) + options.spare_rows
    require_size(model, options)
    layout = _first_that_fits(model, options, rows)
    obstacle = "" if options.residuals or options.mode == "compact" else "it leaves out the residuals"
    if not in_range(model):
        obstacle = "the data's units are too large or too small for a spreadsheet's arithmetic"
    if layout is RESULTS and not obstacle:
        cells = (
            f"{_cells(model, COMPACT, rows):,} formula cells, past the limit of {limits.AUTO_LIVE_CELLS:,}"
        )
        words = f"The workbook has values only, but for its sheet Predict: it would need {cells}."
        warnings.warn(words, NipalsWarning, stacklevel=2)
        return BARE if model.settings.skips_blanks else layout  # a new row's blanks are scored from E_0
    if layout.live and not obstacle and _has_long_loop(model):
        counts = long_loop.passes_to_make(model)
        layout, obstacle = replace(layout, more_passes=counts or ()), _NO_END * (counts is None)
    if options.is_live(_cells(model, layout, rows), obstacle):
        return layout
    layout = VALUES if layout.live else layout
    if options.mode == "values" or not in_range(model):
        layout = replace(layout, live_predictions=False)
    return layout if in_range(model) else replace(layout, workings=False, passes=0)


def _first_that_fits(model: Model, options: Options, rows: int) -> Layout:
    if options.mode == "compact":
        return COMPACT
    if not options.residuals:
        return BARE
    if options.mode != "auto":
        return FULL if options.mode == "live" else VALUES
    fits = (layout for layout in (FULL, COMPACT) if _cells(model, layout, rows) <= limits.AUTO_LIVE_CELLS)
    return next(fits, RESULTS)


def fits_in_full(model: Model) -> bool:
    return _first_that_fits(model, Options(), len(model.data.X)) is FULL


def require_size(model: Model, options: Options) -> None:
    """Refuse a book that is too large, and say what would fit."""
    n, p, m = model.data.shape
    n += options.spare_rows
    layout = _first_that_fits(model, options, n)
    cross_checks = model.n_components * (3 * sum(driver_shape(model)) + 100) * layout.workings
    require_grid(model.data, max(4 * n + 5 * p + 2 * m, cross_checks) + 200)
    bare = _cells(model, BARE, n)
    what = "it" if bare <= MOST_CELLS else f"about {n * MOST_CELLS // bare:,} rows"
    advice = f"{what} would fit without the residual sheets (--no-residuals, or residuals=False)"
    require_room(_cells(model, replace(layout, live=False), n), advice)


def in_range(model: Model) -> bool:
    """Whether a spreadsheet can work in the data's units."""
    data, settings = model.prepared, model.settings
    x = within_range(model.x_scaling, data.X, settings.x_power == 1)
    raw = not settings.preprocess or 1e-60 < np.nanmax(abs(model.data.X)) < 1e60
    return bool(x and raw) and within_range(model.y_scaling, data.Y, settings.y_power == 1)


def _has_long_loop(model: Model) -> bool:
    return model.settings.skips_blanks and model.method.has_loop(len(model.y_names))


def has_live_svd(model: Model, rows: int) -> bool:
    size = min(driver_shape(model, rows))
    return size in jacobi.SWEEPS and model.n_components * jacobi.cells_for(size) <= _MOST_SVD_CELLS


def driver_shape(model: Model, rows: int = 0) -> tuple[int, int]:
    """Of the matrix that drives the inner loop, in a book with that many rows if not the model's."""
    n, p, m = model.data.shape
    return p, m if model.method.follows_y else rows or n


def _cells(model: Model, layout: Layout, n: int) -> int:
    """About how many cells a book of n rows computes."""
    _, p, m = model.data.shape
    shape, vectors = driver_shape(model, n), 2 * n + 2 * p + m
    passes = 2 * layout.passes * vectors if shape[1] > 1 else 0
    proof = p * m + 2 * min(shape) ** 2 + 2 * min(*shape, max(jacobi.SWEEPS)) * sum(shape)
    each = 3 * vectors + n * (p + m) * layout.residuals + (passes + proof) * layout.workings
    if layout.live and _has_long_loop(model):
        count = np.mean(layout.more_passes or long_loop.LEAST_PASSES)
        each += int(count * long_loop.cells_in_a_pass(model, n))
    elif layout.live:
        each += spectral.cells_for(shape) + (jacobi.cells_for(min(shape)) if has_live_svd(model, n) else 0)
    settings = model.settings
    each -= proof * layout.workings * settings.skips_blanks
    tables = 1 + (layout.tables == "plain") + settings.skips_blanks + len(settings.preprocess)
    return tables * n * (p + m) + 2 * (n + p) * m + model.n_components * each
