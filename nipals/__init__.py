"""Partial least squares that shows its work.

Public names are imported on first use, so that `import nipals` loads nothing but numpy.
"""

import importlib
from typing import TYPE_CHECKING, Any

from nipals.base.errors import InputError, NipalsWarning
from nipals.base.stored import _restore as _restore
from nipals.base.version import __version__
from nipals.core.model import Model
from nipals.core.steps import Step
from nipals.core.trace import Trace, pca, trace

if TYPE_CHECKING:
    from nipals import sklearn as sklearn
    from nipals import testing as testing
    from nipals.analyses.assessment.assess import assess
    from nipals.analyses.assessment.result import Assessment
    from nipals.analyses.classification.classify import Classification, classify
    from nipals.analyses.correlation.correlate import correlate
    from nipals.analyses.correlation.result import Correlation
    from nipals.analyses.fitting import fit
    from nipals.analyses.rivals.comparison import Comparison, compare
    from nipals.analyses.significance.jackknife import Jackknife, jackknife
    from nipals.analyses.significance.permutation import Significance, permutation_test
    from nipals.analyses.validation.cross_validation import CrossValidation, cross_validate
    from nipals.checks.conformance.conform import conform
    from nipals.checks.hand.check import check
    from nipals.checks.report import Finding, Report
    from nipals.display.figure import plot
    from nipals.pickles import load_pickle
    from nipals.reading.dataset import read_table
    from nipals.reading.examples import load_example
    from nipals.saving.file import load_model, save_model
    from nipals.saving.model import SavedModel
    from nipals.workbook.audit.template import write_template
    from nipals.workbook.own.marking import check_spreadsheet
    from nipals.workbook.worksheet.marking import check_worksheet
    from nipals.workbook.worksheet.writing import write_worksheet
    from nipals.workbook.writing import write_workbook

_LAZY = {
    "Assessment": "nipals.analyses.assessment.result",
    "Classification": "nipals.analyses.classification.classify",
    "Comparison": "nipals.analyses.rivals.comparison",
    "Correlation": "nipals.analyses.correlation.result",
    "CrossValidation": "nipals.analyses.validation.cross_validation",
    "Finding": "nipals.checks.report",
    "Jackknife": "nipals.analyses.significance.jackknife",
    "Report": "nipals.checks.report",
    "SavedModel": "nipals.saving.model",
    "Significance": "nipals.analyses.significance.permutation",
    "assess": "nipals.analyses.assessment.assess",
    "check": "nipals.checks.hand.check",
    "check_spreadsheet": "nipals.workbook.own.marking",
    "check_worksheet": "nipals.workbook.worksheet.marking",
    "classify": "nipals.analyses.classification.classify",
    "compare": "nipals.analyses.rivals.comparison",
    "conform": "nipals.checks.conformance.conform",
    "correlate": "nipals.analyses.correlation.correlate",
    "cross_validate": "nipals.analyses.validation.cross_validation",
    "fit": "nipals.analyses.fitting",
    "jackknife": "nipals.analyses.significance.jackknife",
    "load_example": "nipals.reading.examples",
    "load_model": "nipals.saving.file",
    "load_pickle": "nipals.pickles",
    "permutation_test": "nipals.analyses.significance.permutation",
    "plot": "nipals.display.figure",
    "read_table": "nipals.reading.dataset",
    "save_model": "nipals.saving.file",
    "write_template": "nipals.workbook.audit.template",
    "write_workbook": "nipals.workbook.writing",
    "write_worksheet": "nipals.workbook.worksheet.writing",
}
__all__ = [
    "Assessment",
    "Classification",
    "Comparison",
    "Correlation",
    "CrossValidation",
    "Finding",
    "InputError",
    "Jackknife",
    "Model",
    "NipalsWarning",
    "Report",
    "SavedModel",
    "Significance",
    "Step",
    "Trace",
    "__version__",
    "assess",
    "check",
    "check_spreadsheet",
    "check_worksheet",
    "classify",
    "compare",
    "conform",
    "correlate",
    "cross_validate",
    "fit",
    "jackknife",
    "load_example",
    "load_model",
    "load_pickle",
    "pca",
    "permutation_test",
    "plot",
    "read_table",
    "save_model",
    "trace",
    "write_template",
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
