"""Partial least squares that shows its work.

Public names are imported on first use, so that `import nipals` loads nothing but numpy.
"""

import importlib
from typing import TYPE_CHECKING, Any

from nipals.checks.report import Finding, Report
from nipals.core.errors import InputError, NipalsWarning
from nipals.core.model import Model
from nipals.core.tracing import Step, Trace, trace
from nipals.core.version import __version__
from nipals.data.bundled import load_example
from nipals.methods.fitting import fit

_LAZY = {
    "check": "nipals.checks.hand.marking",
    "check_worksheet": "nipals.workbook.worksheet.marking",
    "compare": "nipals.methods.comparison",
    "conform": "nipals.checks.conformance.running",
    "correlate": "nipals.methods.correlation",
    "cross_validate": "nipals.methods.validation",
    "plot": "nipals.display.figure",
    "read_table": "nipals.data.reading",
    "write_workbook": "nipals.workbook.writing",
    "write_worksheet": "nipals.workbook.worksheet.writing",
}


def __getattr__(name: str) -> Any:
    if name in ("sklearn", "testing"):
        return importlib.import_module(f"nipals.{name}")
    if name not in _LAZY:
        raise AttributeError(f"module 'nipals' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(_LAZY[name]), name)
    return value
