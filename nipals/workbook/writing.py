"""`write_workbook`."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from nipals.base.arguments import file_path
from nipals.display.loading import import_for
from nipals.workbook.layouts import lay_out
from nipals.workbook.options import Mode, Options
from nipals.workbook.overwriting import check_destination
from nipals.workbook.xlsx import save

_LAYOUTS = {  # the modules that register with `lay_out`
    "Correlation": "correlation",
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
    force: bool = False,
) -> Path:
    """Write any result as an .xlsx workbook, and return its path.

    A `Trace` or a `Model` gives the audit book. Its `mode` is "live" (formulas), "values", or "auto": live
    unless it is large, in which case a warning says so. `residuals=False` leaves out the inner passes and E
    and F of each component, for a smaller book of values. `convention` adds a sheet of another tool's
    numbers. A file at `path` is replaced only if it is as nipals wrote it, or with `force`.
    """
    path, inputs = file_path(path), getattr(getattr(result, "data", None), "sources", ())
    check_destination(path, inputs, force)
    import_for(result, "nipals.workbook", _LAYOUTS)
    with np.errstate(all="ignore"):  # formulas may divide by zero, and then catch the error
        book = lay_out(result, Options(mode, residuals, convention))
    save(book, path, inputs, force)
    return path
