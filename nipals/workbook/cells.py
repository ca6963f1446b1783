"""A sheet's cells as SpreadsheetML (ECMA-376 part 1, 18.3).

openpyxl cannot store a formula's result, and writes only 16 digits. So `<sheetData>` is streamed from here,
with `repr(float)`, which is exact.
"""

import math
import re
from collections.abc import Iterator, Mapping
from html import escape
from typing import Any

import numpy as np
from openpyxl.utils import get_column_letter

from nipals.core.errors import InputError
from nipals.workbook.book import Patch, Sheet, cell_range
from nipals.workbook.styles import Style

_MOST_CHARACTERS = 32_767
# What XML forbids or would change, and the underscore of any text that looks like the escape for it.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def sheet_data(sheet: Sheet, style_ids: Mapping[Style, int]) -> Iterator[str]:
    """The `<row>` elements, one at a time."""
    starting: dict[int, list[Patch]] = {}
    for patch in sheet.patches:
        starting.setdefault(patch.row, []).append(patch)
    active: list[tuple[Patch, Iterator[str]]] = []
    for row in range(1, extent(sheet)[0] + 1):
        active = [item for item in active if row < item[0].row + len(item[0].values)]
        if row in starting:
            active += [(p, _rows(p, style_ids[p.style])) for p in starting[row] if p.values.size]
            active.sort(key=lambda item: item[0].column)
            _refuse_overlap(sheet, [patch for patch, _ in active])
        height = f' ht="{sheet.heights[row]}" customHeight="1"' if row in sheet.heights else ""
        if active:
            yield f'<row r="{row}"{height}>{"".join([next(rows) for _, rows in active])}</row>'


def extent(sheet: Sheet) -> tuple[int, int]:
    """The last row and the last column in use."""
    return (
        max(patch.row + patch.values.shape[0] for patch in sheet.patches) - 1,
        max(patch.column + patch.values.shape[1] for patch in sheet.patches) - 1,
    )


def _refuse_overlap(sheet: Sheet, patches: list[Patch]) -> None:
    end = 0
    for patch in patches:
        if patch.column < end:
            raise ValueError(f"two blocks share {sheet.prefix}{cell_range(patch.row, patch.column, (1, 1))}")
        end = patch.column + patch.values.shape[1]


def _rows(patch: Patch, style: int) -> Iterator[str]:
    values = patch.values
    letters = [get_column_letter(patch.column + j) for j in range(values.shape[1])]
    formula = ""
    if patch.formula is not None:
        kind = f' t="array" ref="{cell_range(patch.row, patch.column, values.shape)}"' * patch.is_array
        formula = f"<f{kind}>{escape(patch.formula, quote=False)}</f>"
    all_numbers = values.size > 1 and values.dtype.kind == "f" and np.isfinite(values).all()
    template = "".join(f'<c r="{letter}#" s="{style}"><v>%r</v></c>' for letter in letters) * bool(
        all_numbers
    )
    for row, line in enumerate(values, patch.row):
        if template:
            xml = template.replace("#", str(row)) % tuple(line.tolist())
            yield xml.replace("<v>", formula + "<v>", 1) if formula else xml
        else:
            yield "".join(
                _cell(
                    f'<c r="{letter}{row}" s="{style}"', value, formula * (j == 0), patch.formula is not None
                )
                for j, (letter, value) in enumerate(zip(letters, line.tolist(), strict=True))
            )
        formula = ""


def _cell(start: str, value: Any, formula: str, computed: bool) -> str:
    if isinstance(value, str):
        if computed:
            return f'{start} t="str">{formula}<v>{_text(value)}</v></c>'
        return (
            f'{start} t="inlineStr"><is><t xml:space="preserve">{_text(value)}</t></is></c>'
            if value
            else f"{start}/>"
        )
    if isinstance(value, bool | np.bool_):
        return f'{start} t="b">{formula}<v>{int(value)}</v></c>'
    if value is None or (math.isnan(value) and not computed):
        return f"{start}/>"
    if not math.isfinite(value):
        return f'{start} t="e">{formula}<v>#NUM!</v></c>'
    return f"{start}>{formula}<v>{value if isinstance(value, int) else float(value)!r}</v></c>"


def _text(text: str) -> str:
    if len(text) > _MOST_CHARACTERS:
        raise InputError(f"a cell holds at most {_MOST_CHARACTERS:,} characters: {text[:30]!r}… is longer")
    return escape(_NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text), quote=False)
