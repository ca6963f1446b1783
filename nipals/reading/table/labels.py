"""Which column labels the rows, and which columns are left to be predictors."""

import re
from collections.abc import Collection

import numpy as np

from nipals.base.wording import listing
from nipals.reading.formats.grid import Table, where
from nipals.reading.formats.numerals import BLANK, NUMBER, TEXT, resembles_number
from nipals.reading.table.header import fold, names_labels

_NO_NAME = re.compile(r"|Unnamed: \d+|rownames|row\.names|\.\.\.1")  # as pandas and R save a missing name
_QUANTITY = re.compile(r"[-+]?[\d.,]+(\D*)")


def is_unnamed(table: Table, j: int) -> bool:
    return _NO_NAME.fullmatch(table.names[j]) is not None


def counts_rows(table: Table, j: int) -> bool:
    """Whether a column is 1, 2, 3, … (from any start, or shuffled), or has whole numbers under 'ID'."""
    if len(table.rows) < 2 or (table.kinds([j]) != NUMBER).any():
        return False
    values = table.values([j])[:, 0]
    steps = np.diff(np.sort(values))
    if (values % 1).any() or not steps.all():
        return False
    in_order = (np.diff(values) == 1).all()
    return bool(in_order or names_labels(table.names[j]) or ((steps == 1).all() and values.min() in (0, 1)))


def is_distinct_text(table: Table, j: int) -> bool:
    """Text that differs in every row, and is not numbers with a typo or a unit."""
    kinds = table.kinds([j])[:, 0]
    if not (kinds == TEXT).any():
        return False
    texts = [text for text in table.texts(j) if text]
    if len(set(texts)) < len(texts) or 2 * len(texts) <= len(kinds):
        return False
    if names_labels(table.names[j]):
        return True
    if (kinds >= NUMBER).any():
        return 2 * sum(map(resembles_number, texts)) <= len(texts)
    units = {match[1] if (match := _QUANTITY.fullmatch(text)) else None for text in texts[:200]}
    return len(units) > 1 or units == {None} or len(texts) == 1 or texts[0].count(".") > 1


def label_column(table: Table, taken: Collection[int]) -> int | None:
    """The first column if it is distinct text, else the only such column, else an unnamed first one."""
    if 0 not in taken and is_distinct_text(table, 0):
        return 0
    worded = [j for j in where((table.kinds() == TEXT).all(axis=0)) if j and j not in taken]
    names = [j for j in worded if table.names[j] and is_distinct_text(table, j)]
    names = sorted(set(names).difference(block_starts(table)))
    if len(names) == 1 and len(table.rows) > 2:
        return names[0]
    last = _indexes(table) - 1
    return last if last >= 0 and last not in taken else None


def _indexes(table: Table) -> int:
    """How many columns at the left have no name. Each trip through pandas can add one."""
    named = (j for j, name in enumerate(table.names) if not is_unnamed(table, j) or (j and not name))
    return next(named, len(table.names))


def row_labels(table: Table, j: int | None) -> list[str] | None:
    return None if j is None else [text or table.row(i) for i, text in enumerate(table.texts(j))]


def other_columns(
    table: Table, taken: Collection[int], label: int | None, option: str, ask: bool
) -> tuple[list[int], list[str]]:
    """The columns that `option` takes by default, and a note. `ask`: --id has not settled the first one."""
    kinds = table.kinds()
    filled, first = kinds.max(axis=0) != BLANK, _indexes(table)
    starts = set(block_starts(table))
    columns, unused = [], []
    for j in range(len(table.names)):
        if j in taken or j == label or j < first:
            continue
        if (
            not filled[j]
            or (not table.names[j] and not (kinds[:, j] >= NUMBER).any())
            or (
                (j == first or j in starts or names_labels(table.names[j]))
                and _repeats_labels(table, j, label)
            )
        ):
            unused.append(table.column(j))
        elif not table.names[j]:
            row = table.row(int((kinds[:, j] != BLANK).argmax()))
            raise table.grid.error(
                f"{table.column(j)} has numbers but no name (see {row}); name it, or leave it out of {option}"
            )
        elif (j == first or names_labels(table.names[j])) and ask and counts_rows(table, j):
            raise table.grid.error(
                f"{table.column(j)} may only number the rows; give --id {table.names[j]!r} if it does, "
                f"or name it in {option} if it is a variable"
            )
        else:
            columns.append(j)
    if not columns:
        raise table.grid.error(f"no column is left for {option}")
    note = f"Not used: {listing(unused)} (empty, unnamed text, or the row labels again)."
    return columns, [note] if unused else []


def _repeats_labels(table: Table, j: int, label: int | None) -> bool:
    return (
        label is not None
        and table.text(0, j) == table.text(0, label)
        and table.texts(j) == table.texts(label)
    )


def block_starts(table: Table) -> list[int]:
    """The columns that follow an empty one."""
    return [int(j) + 1 for j in np.flatnonzero(np.diff(table.columns) > 1)]


def require_aligned_blocks(table: Table, label: int | None) -> None:
    """Refuse blocks side by side that list the same samples in different orders."""
    if label is None:
        return
    for j in block_starts(table):
        if j > label and (fold(table.names[j]) == fold(table.names[label]) or is_distinct_text(table, j)):
            ours, theirs = table.texts(label), table.texts(j)
            if ours != theirs and sorted(ours) == sorted(theirs):
                i = next(i for i, text in enumerate(ours) if text != theirs[i])
                raise table.grid.error(
                    f"{table.row(i)} is {ours[i]!r} on the left and {theirs[i]!r} on the right; sort both "
                    "blocks in the same way, or give --x and --y as ranges of cells to match rows by label"
                )
