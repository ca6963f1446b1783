"""The rows of X and of Y, where they come from different tables."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nipals.base.errors import InputError
from nipals.base.wording import count, listing
from nipals.reading.formats.grid import Table
from nipals.reading.formats.numerals import fold
from nipals.reading.options import Options, either, flag
from nipals.reading.table.labels import counts_rows, is_distinct_text, is_identifier, is_unnamed


@dataclass(frozen=True, eq=False)
class Side:
    """The columns of a table that make X, or Y, and the one that labels its rows."""

    table: Table
    columns: list[int]
    label: int | None

    def take(self, rows: Any, *notes: str) -> Side:
        return replace(self, table=self.table.take(rows, *notes))


def _keys(table: Table, j: int) -> list[str]:
    return [text.removesuffix(".0") for text in table.texts(j)]


def _loosely(keys: list[str]) -> list[str]:
    return [re.sub(r"(?<!\d)0+(?=\d)|\s", "", fold(key)) for key in keys]


def shared_columns(x: Table, y: Table) -> list[tuple[int, int]]:
    """The columns of the same name in both tables."""
    if x.header is None or y.header is None:
        return []
    theirs = {fold(name): k for k, name in enumerate(y.names) if not is_unnamed(y, k)}
    return [(j, theirs[fold(name)]) for j, name in enumerate(x.names) if fold(name) in theirs]


def key_columns(x: Table, y: Table) -> tuple[int, int] | None:
    """The columns that identify the samples in both tables: of one name, or else with the same values."""

    def is_key(table: Table, j: int) -> bool:
        identifies = is_distinct_text(table, j) or is_identifier(table, j)
        return identifies and len(set(table.texts(j))) == len(table.rows)

    ours, theirs = ([j for j in range(len(table.names)) if is_key(table, j)] for table in (x, y))
    named = [(j, k) for j, k in shared_columns(x, y) if j in ours and k in theirs]
    pairs = [*named, *((j, k) for j in ours for k in theirs)]
    alike = (
        pair
        for pair in pairs
        if 2 * len({*_keys(x, pair[0])} & {*_keys(y, pair[1])}) > min(len(x.rows), len(y.rows))
    )
    return next(alike, named[0] if named else None)


def paired(x: Side, y: Side, options: Options) -> tuple[Side, Side]:
    """Both sides with the same samples in the same order: by label if both have labels, else by position."""
    if x.label is not None and y.label is not None:
        return _by_label(x, y, _keys(x.table, x.label), _keys(y.table, y.label), options)
    ours, theirs = x.table, y.table
    if len(ours.rows) != len(theirs.rows):
        raise InputError(
            f"X has {count(len(ours.rows), 'row')} in {ours.grid.name}, but Y has {len(theirs.rows):,} in "
            f"{theirs.grid.name}; without labels in both, rows are paired by position"
        )
    gaps = [np.diff(table.grid.numbers[table.rows]) > 1 for table in (ours, theirs)]
    if gaps[0].any() and gaps[1].any() and (gaps[0] != gaps[1]).any():
        raise InputError(
            f"X and Y have empty rows in different places (see above {ours.row(int(gaps[0].argmax()) + 1)} "
            f"of {ours.grid.name}); write NA in missing cells, or label the rows of both"
        )
    same_rows = ours.grid is theirs.grid and np.array_equal(ours.rows, theirs.rows)
    return x, y if same_rows else y.take(slice(None), "Rows of X and Y were paired by position.")


def require_no_key(x: Side, y: Side, options: Options) -> None:
    """Ask about a shared column, or the two first ones, if they have the same values in another order."""
    by_name = x.label is not None and y.label is not None and not counts_rows(x.table, x.label)
    if options.id is not None or by_name:
        return
    shared = shared_columns(x.table, y.table)
    firsts = [(0, 0)] if len(y.table.names) > 1 and x.table.grid is not y.table.grid else []
    for j, k in shared + firsts:
        ours, theirs = _keys(x.table, j), _keys(y.table, k)
        distinct = len(set(ours)) == len(ours) and len(set(theirs)) == len(theirs)
        overlap = (
            distinct and (j, k) in shared and 2 * len(set(ours) & set(theirs)) > min(len(ours), len(theirs))
        )
        reordered = sorted(ours) == sorted(theirs) and (distinct or (j, k) in shared)
        if ours != theirs and (overlap or reordered) and (j, k) != (x.label, y.label):
            key = flag("--id", x.table.names[j] if (j, k) in shared else 1)
            advice = either(
                f"give {key} to match rows by it" if distinct else "sort both tables alike",
                len(ours) == len(theirs) and "give --id none to pair rows by position",
            )
            raise InputError(f"{x.table.column(j)} is in both tables, but differs from row to row; {advice}")


def _by_label(x: Side, y: Side, ours: list[str], theirs: list[str], options: Options) -> tuple[Side, Side]:
    if ours == theirs:
        return x, y
    labels, loose = (ours, theirs), (_loosely(ours), _loosely(theirs))
    misspelt = len(set(loose[0]) & set(loose[1])) > len(set(ours) & set(theirs))
    if misspelt and options.id is not None:
        ours, theirs = loose
    in_order = loose[0] == loose[1] or (len(ours) == len(theirs) and sorted(loose[0]) != sorted(loose[1]))
    by_position = in_order and "give --id none to pair rows by position"
    for side, keys in ((x, ours), (y, theirs)):
        key, uses = Counter(keys).most_common(1)[0]
        if uses > 1 or "" in keys:
            problem = "a row has no label" if "" in keys else f"{uses} rows have the label {key!r}"
            advice = either("give each row its own", by_position)
            raise side.table.grid.error(f"{problem}, so X and Y cannot be matched; {advice}")
    position, known = {key: i for i, key in enumerate(theirs)}, set(ours)
    common = [i for i, key in enumerate(ours) if key in position]
    lone = [label for label, key in zip(labels[0], ours, strict=True) if key not in position]
    has, lacks = (x, y) if lone else (y, x)
    lone += [label for label, key in zip(labels[1], theirs, strict=True) if key not in known]
    misspelt = misspelt and options.id is None
    may_drop = len(common) > 1 and not misspelt and not _are_offset(x, y)
    if lone and not (may_drop and options.missing != "refuse"):
        name = x.table.names[x.label or 0] or 1
        advice = either(
            "correct the labels",
            may_drop and "give --missing drop to leave such rows out",
            by_position or (misspelt and f"give {flag('--id', name)} to match them all the same"),
        )
        cause = "; they differ by leading zeros, case or spaces" if misspelt else ""
        raise InputError(
            f"row {lone[0]!r} is in {has.table.grid.name} but not in {lacks.table.grid.name} "
            f"({count(len(lone), 'label')} without a match{cause}); {advice}"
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
