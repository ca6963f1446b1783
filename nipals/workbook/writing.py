"""`write_workbook`."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from nipals.base.arguments import file_path
from nipals.base.errors import InputError
from nipals.display.loading import import_for
from nipals.workbook.layouts import lay_out
from nipals.workbook.options import Mode, Options
from nipals.workbook.overwriting import check_destination
from nipals.workbook.records import place_records
from nipals.workbook.xlsx import save

_LAYOUTS = {  # the modules that register with `lay_out`
    "Classification": "classification.layout",
    "Correlation": "correlation",
    "CrossValidation": "validation.layout",
    "Marking": "worksheet.marked",
    "Model": "audit.layout",
    "Trace": "audit.layout",
}


def write_workbook(
    result: Any,
    path: str | os.PathLike[str],
    mode: Mode = "auto",
    *,
    residuals: bool = True,
    convention: str | None = None,
    spare_rows: int = 0,
    force: bool = False,
) -> Path:
    """Write any result as an .xlsx workbook, and return its path.

    A `Trace` or a `Model` gives the audit book. Its `mode` is "live" (formulas), "compact" (formulas, but no
    deflated tables), "values", or "auto": the first of these that fits, with a warning if it is not live.
    `residuals=False` leaves out the inner passes and E and F of each component, for a smaller book of
    values. `convention` adds a sheet of another tool's numbers, and `spare_rows` room for more samples.

    A small `CrossValidation` or `Classification` has a live book too.

    A file at `path` is replaced only if it is as nipals wrote it, or with `force`.
    """
    return write_book(result, file_path(path), Options(mode, residuals, convention, spare_rows), force)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A book is many small objects that all live until it is saved, so Python would search them in vain."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_collecting()
def write_book(result: Any, path: Path, options: Options, force: bool) -> Path:
    inputs = getattr(getattr(result, "data", None), "sources", ())
    check_destination(path, inputs, force)
    if (
        type(result).__name__ == "SpreadsheetMarking"
    ):  # a person's own workbook, of which they get a copy back
        from nipals.workbook.own.copy import write_copy

        write_copy(result, path, force)
        return path
    import_for(result, "nipals.workbook", _LAYOUTS)
    with np.errstate(all="ignore"):  # formulas may divide by zero, and then catch the error
        book = lay_out(result, options)
        place_records(book, options.records)
    if options.spare_rows and not (book.live and "data_use" in book.blocks):
        raise InputError("spare rows need the live workbook of a trace or a model")
    save(book, path, inputs, force)
    book.empty()
    return path
