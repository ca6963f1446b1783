"""The values that a chart stores beside each reference (ECMA-376 part 1, 21.2.2.120 and 21.2.2.199).

Previews and Excel's Protected View draw from these. They are written as text, since openpyxl would make an
object of every point.
"""

import math
import re
from functools import cache, lru_cache, partial
from html import escape, unescape
from typing import Any

from openpyxl.utils.cell import range_to_tuple

from nipals.display.render import printable
from nipals.workbook.book import Book, Sheet
from nipals.workbook.cells import xstring

_MOST_CHARACTERS = 255  # in a title or a series' name; Excel counts them in UTF-16
_REFERENCE = re.compile(r"<(num|str)Ref><f>([^<]*)</f>")


def shortened(text: str) -> str:
    """Printable, and within Excel's limit. A long text keeps both its ends."""
    units = printable(text).encode("utf-16-le")
    if len(units) > 2 * _MOST_CHARACTERS:
        end = 2 * (_MOST_CHARACTERS // 2)
        units = units[:end] + "…".encode("utf-16-le") + units[-end:]
    return units.decode("utf-16-le", "ignore")


def with_cached_values(chart: bytes, book: Book) -> bytes:
    """A chart's XML, with the values of the cells that it refers to."""
    stored = cache(partial(_stored, book))  # a chart may refer to one column several times
    return _REFERENCE.sub(lambda found: found[0] + stored(found[1], found[2]), chart.decode()).encode()


def column_values(sheet: Sheet, top: int, column: int, count: int) -> list[Any]:
    """What `count` cells of a column hold, from row `top` down."""
    values: list[Any] = [None] * count
    end = top + count
    for row, left, cells, _, _ in sheet.patches:
        if row < end and top < row + len(cells) and left <= column < left + cells.shape[1]:
            first, stop = max(top, row), min(end, row + len(cells))
            values[first - top : stop - top] = cells[first - row : stop - row, column - left].tolist()
    return values


def _stored(book: Book, kind: str, address: str) -> str:
    title, area = range_to_tuple(unescape(address))
    column, top, _, bottom = (int(edge or 0) for edge in area)
    sheet = next(sheet for sheet in book.sheets if sheet.title == title)
    values = column_values(sheet, top, column, bottom - top + 1)
    texts = map(_number if kind == "num" else _label, values)
    points = "".join(f'<pt idx="{i}"><v>{text}</v></pt>' for i, text in enumerate(texts) if text)
    number_format = "<formatCode>General</formatCode>" if kind == "num" else ""
    return f'<{kind}Cache>{number_format}<ptCount val="{len(values)}"/>{points}</{kind}Cache>'


def _number(value: Any) -> str:
    """Empty for a cell with no number, which has no point."""
    return "" if value is None or isinstance(value, str) or not math.isfinite(value) else repr(float(value))


@lru_cache(2**13)  # the same names stand in most charts
def _name(text: str) -> str:
    is_long = len(text.encode("utf-16-le", "ignore")) > 2 * _MOST_CHARACTERS
    return escape(xstring(shortened(text) if is_long else text), quote=False)


def _label(value: Any) -> str:
    return _name(value) if isinstance(value, str) else _number(value).removesuffix(".0")
