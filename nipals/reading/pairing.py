"""The rows of X and of Y, where they come from different tables."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nipals.base.errors import InputError
from nipals.base.wording import count, listing
from nipals.reading.formats.grid import Table
from nipals.reading.table.header import fold
from nipals.reading.table.labels import counts_rows


@dataclass(frozen=True, eq=False)
class Side:
    """The columns of a table that make X, or Y, and the one that labels its rows."""

    table: Table
    columns: list[int]
    label: int | None

    def take(self, rows: Any, *notes: str) -> "Side":
        return replace(self, table=self.table.take(rows, *notes))


def paired(x: Side, y: Side, missing: str) -> tuple[Side, Side]:
    """Both sides with the same samples in the same order: by label if both have labels, else by position."""
    if x.label is not None and y.label is not None:
        return _by_label(x, y, x.table.texts(x.label), y.table.texts(y.label), missing)
    ours, theirs = x.table, y.table
    if len(ours.rows) != len(theirs.rows):
        raise InputError(
            f"X has {count(len(ours.rows), 'row')} in {ours.grid.name}, but Y has {len(theirs.rows):,} in "
            f"{theirs.grid.name}; without labels in both (--id), rows are paired by position"
        )
    gaps = [np.diff(table.grid.numbers[table.rows]) > 1 for table in (ours, theirs)]
    if gaps[0].any() and gaps[1].any() and (gaps[0] != gaps[1]).any():
        raise InputError(
            f"X and Y have empty rows in different places (see above {ours.row(int(gaps[0].argmax()) + 1)} "
            f"of {ours.grid.name}); write NA in missing cells, or label the rows of both and give --id"
        )
    name = ours.names[0]
    shared = fold(name) == fold(theirs.names[0]) and 0 not in x.columns and 0 not in y.columns
    if shared and None not in (ours.header, theirs.header) and ours.texts(0) != theirs.texts(0):
        raise InputError(f"column {name!r} differs between X and Y; give --id {name!r} to match rows by it")
    same_rows = ours.grid is theirs.grid and np.array_equal(ours.rows, theirs.rows)
    return x, y if same_rows else y.take(slice(None), "Rows of X and Y were paired by position.")


def _by_label(x: Side, y: Side, ours: list[str], theirs: list[str], missing: str) -> tuple[Side, Side]:
    if ours == theirs:
        return x, y
    for side, labels in ((x, ours), (y, theirs)):
        label, uses = Counter(labels).most_common(1)[0]
        if uses > 1 or "" in labels:
            problem = "a row has no label" if "" in labels else f"{uses} rows have the label {label!r}"
            raise side.table.grid.error(f"{problem}, so X and Y cannot be matched; give each row its own")
    position = {label: i for i, label in enumerate(theirs)}
    common = [i for i, label in enumerate(ours) if label in position]
    known = set(ours)
    lone = [label for label in ours if label not in position] + [t for t in theirs if t not in known]
    if lone and (missing != "drop" or not common or _are_offset(x, y)):
        has, lacks = (x, y) if lone[0] in known else (y, x)
        advice = ", or give --missing drop to leave such rows out" if missing != "drop" else ""
        raise InputError(
            f"row {lone[0]!r} is in {has.table.grid.name} but not in {lacks.table.grid.name} "
            f"({count(len(lone), 'label')} without a match); correct the labels{advice}, "
            "or give --id none to pair rows by position"
        )
    notes = ["Rows of X and Y were matched by label."]
    if lone:
        notes.append(f"Left out {count(len(lone), 'row')} that X or Y lacks: {listing(lone, len(lone))}.")
    return x.take(common), y.take([position[ours[i]] for i in common], *notes)


def _are_offset(x: Side, y: Side) -> bool:
    """pandas numbers rows from 0 and R from 1. Matching those would pair each sample with its neighbour."""
    if x.label is None or y.label is None or len(x.table.rows) != len(y.table.rows):
        return False
    if not (counts_rows(x.table, x.label) and counts_rows(y.table, y.label)):
        return False
    return {x.table.values([x.label]).min(), y.table.values([y.label]).min()} == {0, 1}
