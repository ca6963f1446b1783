"""A result as text, HTML, plain data or data frames."""

import html
import math
import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nipals.base.arguments import one_of
from nipals.base.wording import count, shortened
from nipals.display.document import Table
from nipals.display.extras import require
from nipals.display.loading import document_of, record_of

_MOST_ROWS, _MOST_COLUMNS, _WIDTH = 30, 14, 110


def as_text(result: Any) -> str:
    document = document_of(result)
    width = max((len(label) for label, _ in document.facts), default=0)
    facts = [_wrap(text, f"{label + ':':<{width + 2}}") for label, text in document.facts]
    parts = ["\n".join([printable(document.title), *facts])]
    parts += [table_text(table) for table in document.tables if not table.detail]
    parts.append("\n".join(_wrap(shortened(note), "Note: ") for note in document.notes))
    return "\n\n".join(filter(None, parts))


def table_text(table: Table) -> str:
    return "\n".join(filter(None, [printable(table.title), _tabulate(table, "simple"), _wrap(table.note)]))


def as_html(result: Any) -> str:
    document = document_of(result)
    parts = [f"<h4>{html.escape(document.title)}</h4>"]
    facts = [f"<b>{html.escape(label)}:</b> {html.escape(text)}" for label, text in document.facts]
    parts.append(f"<p>{'<br>'.join(facts)}</p>")
    for table in document.tables:
        if not table.detail:
            parts += [f"<h5>{html.escape(table.title)}</h5>", _tabulate(table, "html")]
            parts += [f"<p><small>{html.escape(table.note)}</small></p>"] if table.note else []
    parts += [f"<p><i>{html.escape(note)}</i></p>" for note in document.notes]
    return '<div class="nipals tex2jax_ignore mathjax_ignore">\n' + "\n".join(parts) + "\n</div>"


def as_dict(result: Any) -> dict[str, Any]:
    return {key: plain(value) for key, value in record_of(result).items()}


def as_frames(result: Any, library: str) -> dict[str, Any]:
    one_of(library, "library", ("pandas", "polars"))
    module = require(library, f"to_frames({library!r})")
    frames = {}
    for table in document_of(result).tables:
        if library == "pandas":
            index = module.Index(list(table.rows), name=table.corner)
            frames[table.key] = module.DataFrame(table.values, index, list(table.columns), copy=True)
        else:
            columns = [list(table.rows), *map(list, zip(*plain(table.values), strict=True))]
            named = zip(_distinct([table.corner, *table.columns]), columns, strict=False)
            frames[table.key] = module.DataFrame(dict(named), strict=False)
    return frames


def plain(value: Any) -> Any:
    """Lists, dicts, numbers and text. JSON has no NaN or infinity, so they become None."""
    if isinstance(value, np.ndarray) and value.dtype.kind == "f" and np.isfinite(value).all():
        return value.tolist()
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def printable(text: str) -> str:
    """Text with its control characters spelled out, so that a label cannot steer a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _wrap(text: str, label: str = "") -> str:
    indent = " " * len(label)
    return textwrap.fill(
        printable(text), _WIDTH, initial_indent=label, subsequent_indent=indent, break_on_hyphens=False
    )


def _distinct(names: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    result = []
    for name in names:
        seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result


def _shown(total: int, most: int) -> list[int | None]:
    """The positions to show; None stands for those left out."""
    keep = most // 3
    return list(range(total)) if total <= most else [*range(keep), None, *range(total - keep, total)]


def _tabulate(table: Table, style: str) -> str:
    from tabulate import tabulate

    whole = table.whole and style != "html"
    rows = _shown(len(table.rows), len(table.rows) if whole else _MOST_ROWS)
    columns = _shown(len(table.columns), len(table.columns) if whole else _MOST_COLUMNS)
    body = [["…" if i is None else printable(table.rows[i]) for i in rows]]
    align = ["left"]
    for j in columns:
        cells = ["…" if i is None or j is None else table.values[i][j] for i in rows]
        body.append(_formatted(cells, table.style))
        align.append("left" if any(isinstance(cell, str) and cell != "…" for cell in cells) else "right")
    headers = [table.corner, *("…" if j is None else printable(table.columns[j]) for j in columns)]
    lines = list(zip(*body, strict=True))
    text = str(tabulate(lines, headers, style, disable_numparse=True, colalign=align if lines else None))
    if None in rows or None in columns:
        size = f"({count(len(table.rows), 'row')} × {count(len(table.columns), 'column')})"
        text += f"<p>{size}</p>" if style == "html" else f"\n{size}"
    return text


def _formatted(cells: Sequence[Any], style: str) -> list[str]:
    """One column, with the same decimals throughout where its magnitudes allow."""
    sizes = sorted(abs(cell) for cell in cells if isinstance(cell, float) and math.isfinite(cell) and cell)
    peak = sizes[-1] if sizes else 1.0
    spec = {"percent": "z.2%", "integer": "z,.0f", "error": ".1e"}.get(style)
    spec = spec or ("z.4f" if 0.01 <= peak < 1e7 else "z.6f" if 1e-4 <= peak < 0.01 else "z.4e")

    def text(cell: Any) -> str:
        if isinstance(cell, bool | np.bool_):
            return "yes" if cell else "no"
        if isinstance(cell, float):
            hidden = style == "number" and spec[-1] == "f" and 1e-9 * peak < abs(cell) < 1e-3 * min(peak, 1)
            return "" if math.isnan(cell) else format(cell, ".3e" if hidden else spec)
        return "" if cell is None else printable(str(cell))

    return [text(cell) for cell in cells]
