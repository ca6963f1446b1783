"""From what the user typed (labels, numbers, first:last) to rows of a table."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from nipals.base.arrays import Indices, Mask
from nipals.base.errors import InputError
from nipals.base.wording import count, listing
from nipals.reading.options import Columns, items_of

type Positions = dict[str, list[int]]  # of the rows that bear each name


def names_of(labels: Sequence[str] | None, rows: int) -> list[str]:
    """As every result names its rows: by their labels, or else by their numbers from 1."""
    return list(labels or map(str, range(1, rows + 1)))


def named_rows(names: Sequence[str], spec: Columns, option: str) -> Mask:
    """A name takes every row that bears it. A number is never a position where rows have labels."""
    positions: Positions = defaultdict(list)
    for i, name in enumerate(names):
        positions[name.strip()].append(i)
    items = _items(spec, positions)
    if not items:
        raise InputError(f"{option} names no row")
    chosen = np.zeros(len(names), dtype=bool)
    for item in items:
        if not (rows := positions.get(item) or _span(item, positions)):
            raise InputError(f"{option} names the row {item!r}, but the rows are {listing(names)}")
        chosen[rows] = True
    return chosen


def not_excluded(names: Sequence[str], spec: Columns) -> tuple[Indices, str]:
    """The rows that --exclude leaves, and the note that records the others."""
    excluded = named_rows(names, spec, "--exclude")
    if excluded.all():
        raise InputError("--exclude leaves no row")
    gone = [names[i] for i in np.flatnonzero(excluded).tolist()]
    return np.flatnonzero(~excluded), f"Left out {count(len(gone), 'row')} on request: {', '.join(gone)}."


def _items(spec: Columns, positions: Positions) -> list[str]:
    """The items of a list, where a label such as 'Smith, J.' stays whole."""
    if not isinstance(spec, str):
        return items_of(spec)
    parts, items = spec.split(","), []
    while parts:
        lengths = range(min(4, len(parts)), 1, -1)
        length = next((k for k in lengths if ",".join(parts[:k]).strip() in positions), 1)
        items.append(",".join(parts[:length]).strip())
        del parts[:length]
    return [item for item in items if item]


def _span(item: str, positions: Positions) -> list[int]:
    """The rows of first:last, or none if `item` is no such pair."""
    for k in (k for k, mark in enumerate(item) if mark == ":"):
        first, last = positions.get(item[:k].strip()), positions.get(item[k + 1 :].strip())
        if first and last:
            return list(range(min(first + last), max(first + last) + 1))
    return []
