"""Which layout a result's workbook has. A result with none of its own gets its tables as values."""

from typing import Any

from nipals.base.errors import InputError
from nipals.display.dispatch import Dispatcher
from nipals.display.document import describe
from nipals.workbook.book import Book
from nipals.workbook.options import Options
from nipals.workbook.tables import values_book


def _as_values(result: Any, options: Options) -> Book:
    document = describe(result)
    if options.mode == "live":
        raise InputError(f"the workbook of a {type(result).__name__} holds values; it cannot be live")
    return values_book(document, result)


_LAYOUTS = {
    "Correlation": "correlation",
    "Marking": "worksheet.marked",
    "Model": "audit.layout",
    "Trace": "audit.layout",
}
lay_out = Dispatcher(_as_values, "nipals.workbook", _LAYOUTS)
