"""`write_template`: an audit book with no data."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from nipals.base.arguments import file_path, whole_number
from nipals.base.errors import InputError
from nipals.core.data import pair
from nipals.core.settings import Settings
from nipals.core.trace import trace_data
from nipals.workbook.audit import size
from nipals.workbook.audit.layout import audit_book
from nipals.workbook.audit.pasted import Pasted
from nipals.workbook.book import Book
from nipals.workbook.options import MOST_LIVE_CELLS, Options
from nipals.workbook.overwriting import check_destination
from nipals.workbook.xlsx import save

_PASSES = 4
_PRINTED = ("Summary", "Data", "Charts", "Model", "Predict")


def write_template(
    path: str | os.PathLike[str],
    *,
    rows: int = 100,
    predictors: int = 20,
    responses: int = 3,
    n_components: int = 5,
    force: bool = False,
) -> Path:
    """Write a blank PLS workbook, into which any table up to this size can be pasted, and return its path."""
    path, n = file_path(path), whole_number(rows, "rows", 2)
    p, m = whole_number(predictors, "predictors", 1), whole_number(responses, "responses", 1)
    count = min(whole_number(n_components, "n_components", 1), n - 1, p)  # no table of this size has more
    if (cells := (n + count) * (p + m + 10 * count)) > MOST_LIVE_CELLS // 2:
        raise InputError(
            f"the template would have over {2 * cells:,} formula cells; the limit is {MOST_LIVE_CELLS:,}"
        )
    check_destination(path, (), force)
    random = np.random.default_rng(0)  # stand-in data give the tables their shapes, and leave no number
    trace = trace_data(pair(random.normal(size=(n, p)), random.normal(size=(n, m))), Settings(), count)
    layout = size.layout_for(trace.model, Options("live" if size.fits_in_full(trace.model) else "compact"))
    with np.errstate(all="ignore"):
        book = Book("PLS calculator", is_template=True)
        audit_book(
            book, trace, Pasted.blank_like(trace.data), replace(layout, passes=min(layout.passes, _PASSES))
        )
    _print_results_only(book)
    save(book, path, force=force)
    return path


def _print_results_only(book: Book) -> None:
    """A page prints even if its rows only look empty, and the workings have room for the largest table."""
    for sheet in book.sheets:
        if sheet.title not in _PRINTED:
            sheet.printed_rows = 0
    fitted = book.blocks["fitted"]
    fitted.sheet.printed_rows = fitted.row - 4
