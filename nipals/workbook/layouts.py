"""Which layout a result's workbook has. A result with none of its own gets its tables as values."""

from functools import singledispatch
from typing import Any

from nipals.base.errors import InputError
from nipals.display.loading import charts_of
from nipals.workbook.book import Book
from nipals.workbook.options import Options
from nipals.workbook.tables import values_book


@singledispatch
def lay_out(result: Any, options: Options) -> Book:
    document = charts_of(result)
    if options.needs_formulas:
        raise InputError(f"the workbook of a {type(result).__name__} holds values; it cannot be live")
    return values_book(document, result)
