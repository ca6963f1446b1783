"""From what the user typed (labels, numbers, first:last, "line 14") to rows of a table."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from nipals.base.arrays import Indices
from nipals.base.errors import InputError
from nipals.base.wording import listing
from nipals.reading.formats.grid import Table
from nipals.reading.options import Columns, whole_items


def names_of(labels: Sequence[str] | None, rows: int) -> list[str]:
    """As every result names its rows: by their labels, or else by their numbers from 1."""
    return list(labels or map(str, range(1, rows + 1)))


def named_rows(table: Table, names: Sequence[str], spec: Columns, option: str) -> Indices:
    """A name takes every row that bears it. A number is never a position where rows have labels."""
    by_name: dict[str, list[int]] = defaultdict(list)
    for i, name in enumerate(names):
        by_name[name.strip()].append(i)
    positions = {table.row(i): [i] for i in range(len(names))} | by_name
    chosen = []
    for item in whole_items(spec, positions.__contains__):
        if not (rows := positions.get(item) or _span(item, positions)):
            raise InputError(f"{option} names the row {item!r}, but the rows are {listing(names)}")
        chosen += rows
    if not chosen:
        raise InputError(f"{option} names no row")
    return np.unique(chosen)


def _span(item: str, positions: dict[str, list[int]]) -> list[int]:
    """The rows of first:last, or none if `item` is no such pair."""
    for k in (k for k, mark in enumerate(item) if mark == ":"):
        first, last = positions.get(item[:k].strip()), positions.get(item[k + 1 :].strip())
        if first and last:
            return list(range(min(first + last), max(first + last) + 1))
    return []
