"""Partial least squares that shows its work.

Public names are imported on first use, so that `import nipals` loads nothing but numpy.
"""

import importlib
from typing import TYPE_CHECKING, Any

from nipals.core.errors import InputError, NipalsWarning
from nipals.core.model import Model
from nipals.core.tracing import Step, Trace, trace
from nipals.core.version import __version__

if TYPE_CHECKING:
    from nipals import sklearn as sklearn
    from nipals import testing as testing
    from nipals.checks.conformance.running import conform
    from nipals.checks.hand.marking import check
    from nipals.checks.report import Finding, Report
    from nipals.data.bundled import load_example
    from nipals.data.reading import read_table
    from nipals.display.figure import plot
    from nipals.methods.comparison import Comparison, compare
    from nipals.methods.correlation import correlate
    from nipals.methods.correlation_result import Correlation
    from nipals.methods.fitting import fit
    from nipals.methods.validation import CrossValidation, cross_validate
    from nipals.workbook.worksheet.marking import check_worksheet
    from nipals.workbook.worksheet.writing import write_worksheet
    from nipals.workbook.writing import write_workbook

_LAZY = {
    "Comparison": "nipals.methods.comparison",
    "Correlation": "nipals.methods.correlation_result",
    "CrossValidation": "nipals.methods.validation",
    "Finding": "nipals.checks.report",
    "Report": "nipals.checks.report",
    "check": "nipals.checks.hand.marking",
    "check_worksheet": "nipals.workbook.worksheet.marking",
    "compare": "nipals.methods.comparison",
    "conform": "nipals.checks.conformance.running",
    "correlate": "nipals.methods.correlation",
    "cross_validate": "nipals.methods.validation",
    "fit": "nipals.methods.fitting",
    "load_example": "nipals.data.bundled",
    "plot": "nipals.display.figure",
    "read_table": "nipals.data.reading",
    "write_workbook": "nipals.workbook.writing",
    "write_worksheet": "nipals.workbook.worksheet.writing",
}
__all__ = [
    "Comparison",
    "Correlation",
    "CrossValidation",
    "Finding",
    "InputError",
    "Model",
    "NipalsWarning",
    "Report",
    "Step",
    "Trace",
    "__version__",
    "check",
    "check_worksheet",
    "compare",
    "conform",
    "correlate",
    "cross_validate",
    "fit",
    "load_example",
    "plot",
    "read_table",
    "trace",
    "write_workbook",
    "write_worksheet",
]


def __getattr__(name: str) -> Any:
    if name in ("sklearn", "testing"):
        return importlib.import_module(f"nipals.{name}")
    if name not in _LAZY:
        raise AttributeError(f"module 'nipals' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(_LAZY[name]), name)
    return value


def __dir__() -> list[str]:
    return __all__
