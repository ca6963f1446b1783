"""A sheet's cells as SpreadsheetML (ECMA-376 part 1, 18.3).

openpyxl cannot store a formula's result, and writes only 16 digits. So `<sheetData>` is streamed from here,
with the digits of `repr(float)`, which are exact.

Every formula is an array formula, even in one cell. LibreOffice trusts a file's stored values, and at the
first edit it then leaves stale any plain formula that reads the cells of an array.
"""

import math
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from html import escape
from itertools import chain, pairwise, repeat
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np
from openpyxl.utils import get_column_letter

from nipals.base.arrays import Array, blocks
from nipals.base.errors import InputError
from nipals.workbook.canvas import Canvas, Patch, cell_range
from nipals.workbook.styles import Style

_MOST_CHARACTERS = 32_767
_CELLS_AT_ONCE = 2**13
_MANY_NUMBERS = 16  # fewer are quicker one by one
# What XML forbids or would change, and the underscore of any text that looks like the escape for it.
_UNWRITABLE = "\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff"
_NEEDS_ESCAPE = re.compile(f"[{_UNWRITABLE}]|_(?=x[0-9A-Fa-f]{{4}}[_{_UNWRITABLE}])")


def sheet_data(sheet: Canvas, style_ids: Mapping[Style, int]) -> Iterator[str]:
    """The `<row>` elements, in bands of rows that the same patches cross."""
    starting: dict[int, list[Patch]] = {}
    edges: set[int] = set()
    for patch in sheet.patches:
        if patch.values.size:
            starting.setdefault(patch.row, []).append(patch)
            edges.update((patch.row, patch.row + len(patch.values)))
    heights = {row: f' ht="{points}" customHeight="1"' for row, points in sheet.heights.items() if points}
    active: list[Patch] = []
    for top, end in pairwise(sorted(edges)):
        active = [patch for patch in active if top < patch.row + len(patch.values)] + starting.get(top, [])
        if not active:
            continue
        active.sort(key=attrgetter("column"))
        for band in blocks(end - top, _width(sheet, active), _CELLS_AT_ONCE):
            rows = range(top + band.start, top + band.stop)
            starts = [f'<row r="{row}"{heights.get(row, "")}>' for row in rows]
            parts = [_rows(patch, style_ids[patch.style], rows, sheet.prefix) for patch in active]
            yield "".join(chain.from_iterable(zip(starts, *parts, repeat("</row>"), strict=False)))


def extent(sheet: Canvas) -> tuple[int, int]:
    """The last row and the last column in use."""
    return (
        max(patch.row + patch.values.shape[0] for patch in sheet.patches) - 1,
        max(patch.column + patch.values.shape[1] for patch in sheet.patches) - 1,
    )


def _width(sheet: Canvas, patches: list[Patch]) -> int:
    """The last column of patches that lie side by side, which must not overlap."""
    end = 0
    for patch in patches:
        if patch.column < end:
            raise ValueError(f"two blocks share {sheet.prefix}{cell_range(patch.row, patch.column, (1, 1))}")
        end = patch.column + patch.values.shape[1]
    return end


def _rows(patch: Patch, style: int, rows: range, prefix: str) -> list[str]:
    """The patch's cells in each of `rows`. Its formula goes in its first cell, without `prefix`."""
    values = patch.values[rows.start - patch.row : rows.stop - patch.row]
    starts = _starts(patch.column, values.shape[1])
    styled, computed = f'" s="{style}"', patch.formula is not None
    if values.size == 1:
        xml = [f"{starts[0]}{rows.start}{styled}{_cell(values.item(), computed)}"]
    elif values.size >= _MANY_NUMBERS and values.dtype.kind == "f" and np.isfinite(values).all():
        xml = _number_rows(starts, [f"{row}{styled}><v>" for row in rows], exact_texts(values))
    elif len(starts) == 1:  # row labels, mostly
        column = zip(rows, values[:, 0].tolist(), strict=True)
        xml = [f"{starts[0]}{row}{styled}{_cell(value, computed)}" for row, value in column]
    else:
        xml = [
            "".join([f"{s}{row}{styled}{_cell(v, computed)}" for s, v in zip(starts, line, strict=True)])
            for row, line in zip(rows, values.tolist(), strict=True)
        ]
    if patch.formula is not None and rows.start == patch.row:
        cells = cell_range(patch.row, patch.column, patch.values.shape)
        text = escape((patch.formula.as_block or patch.formula.text).replace(prefix, ""), quote=False)
        xml[0] = xml[0].replace("<v>", f'<f t="array" ref="{cells}">{text}</f><v>', 1)
    return xml


@lru_cache(2**10)
def _starts(column: int, width: int) -> tuple[str, ...]:
    """How the cells of `width` columns begin, up to the number of their row."""
    return tuple(f'<c r="{get_column_letter(j)}' for j in range(column, column + width))


def _number_rows(starts: tuple[str, ...], middles: list[str], numbers: list[str]) -> list[str]:
    """Each cell is its column's start, its row's middle, and its number."""
    width = len(starts)
    if width == 1:
        return [
            f"{starts[0]}{middle}{number}</v></c>" for middle, number in zip(middles, numbers, strict=True)
        ]
    pieces, xml = ["</v></c>"] * (3 * width + 1), []
    pieces[:-1:3] = [starts[0], *(f"</v></c>{start}" for start in starts[1:])]
    for i, middle in enumerate(middles):
        pieces[1::3] = [middle] * width
        pieces[2::3] = numbers[i * width : (i + 1) * width]
        xml.append("".join(pieces))
    return xml


def exact_texts(values: Array) -> list[str]:
    """The `repr` of each finite number, row by row. msgspec finds the same digits several times as fast."""
    numbers, sizes = values.ravel().tolist(), abs(values.ravel())
    texts = msgspec.json.encode(numbers)[1:-1].decode().split(",")
    for i in np.flatnonzero((sizes < 1e-4) & (sizes > 0) | (sizes >= 1e16)).tolist():
        texts[i] = repr(numbers[i])  # the two differ in when and how they write an exponent
    return texts


def _cell(value: Any, computed: bool) -> str:
    """A cell's element, from its type on."""
    if type(value) is float and math.isfinite(value):
        return f"><v>{value!r}</v></c>"
    if isinstance(value, str):
        if computed:
            return f' t="str"><v>{_text(value)}</v></c>'
        return f' t="inlineStr"><is><t xml:space="preserve">{_text(value)}</t></is></c>' if value else "/>"
    if isinstance(value, bool | np.bool_):
        return f' t="b"><v>{int(value)}</v></c>'
    if value is None or (math.isnan(value) and not computed):
        return "/>"
    if not math.isfinite(value):
        return ' t="e"><v>#NUM!</v></c>'
    return f"><v>{value if isinstance(value, int) else float(value)!r}</v></c>"


@lru_cache(2**13)  # labels come again in every table
def _text(text: str) -> str:
    if len(text) > _MOST_CHARACTERS:
        raise InputError(f"a cell holds at most {_MOST_CHARACTERS:,} characters: {text[:30]!r}… is longer")
    if text.isalnum():
        return text
    return escape(xstring(text), quote=False)


def xstring(text: str) -> str:
    """Text with the `_xHHHH_` escapes of ST_Xstring (22.9.2.19), which a spreadsheet program undoes."""
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
