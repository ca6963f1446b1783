"""Any result's document and record. A view is imported when it is first needed.

To import them all would bring in every analysis and checker, and slow each command's start.
"""

import importlib
from collections.abc import Mapping
from typing import Any

from nipals.display.document import Document, describe, illustrate, record

_VIEWS = {
    "Assessment": "assessment",
    "Classification": "classification",
    "Comparison": "comparison",
    "Conformance": "conformance",
    "Conversion": "convention",
    "Correlation": "correlation",
    "CrossValidation": "validation",
    "Jackknife": "jackknife",
    "Marking": "marking",
    "Model": "verdict",
    "Report": "report",
    "SavedModel": "saved_model",
    "Significance": "permutation",
    "SpreadsheetMarking": "spreadsheet",
    "Summary": "marking",
    "Trace": "trace",
}
_PAGES = {"Model": "model_page", "Trace": "model_page"}


def document_of(result: Any) -> Document:
    import_for(result, "nipals.display.views", _VIEWS)
    return describe(result)


def charts_of(result: Any) -> Document:
    import_for(result, "nipals.display.views", _VIEWS | _PAGES)
    return illustrate(result)


def record_of(result: Any) -> Mapping[str, Any]:
    import_for(result, "nipals.display.views", _VIEWS)
    return record(result)


def import_for(result: Any, package: str, modules: Mapping[str, str]) -> None:
    """Import those of a package's `modules` that are listed under the result's class or its bases."""
    for kind in type(result).__mro__:
        if kind.__name__ in modules:
            importlib.import_module(f"{package}.{modules[kind.__name__]}")
