"""The rows of X and of Y, where they come from different tables."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from nipals.base.errors import InputError
from nipals.base.wording import count, listing
from nipals.reading.formats.grid import Table, where
from nipals.reading.formats.numerals import fold
from nipals.reading.options import Options, either, flag
from nipals.reading.table.labels import counts_rows, is_distinct_text, is_identifier, is_unnamed

_BY_POSITION = "give --id none to pair rows by position"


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


def _overlap(x: Table, j: int, y: Table, k: int) -> bool:
    """Whether two columns have most of their values in common."""
    return 2 * len({*_keys(x, j)} & {*_keys(y, k)}) > min(len(x.rows), len(y.rows))


def _is_distinct(table: Table, j: int) -> bool:
    return len(set(table.texts(j))) == len(table.rows)


def key_columns(x: Table, y: Table) -> tuple[int, int] | None:
    """The columns that identify the samples in both tables: of one name, or else with the same values."""

    def keys_of(table: Table) -> list[int]:
        columns = range(len(table.names))
        identifiers = [j for j in columns if is_distinct_text(table, j) or is_identifier(table, j)]
        return [j for j in identifiers if _is_distinct(table, j)]

    pairs = list(product(keys_of(x), keys_of(y)))
    named = [pair for pair in shared_columns(x, y) if pair in pairs]
    alike = [(j, k) for j, k in named + pairs if _overlap(x, j, y, k)]
    return next(iter(alike + named), None)


def twin_columns(x: Table, y: Table) -> list[tuple[int, int]]:
    """Columns that hold the same distinct numbers in both tables, whatever their names and their order."""
    if len(x.rows) != len(y.rows) or len(x.rows) < 3 or x.grid is y.grid:
        return []
    values, twins = x.values(), []
    least = values.min(axis=0)
    for k, theirs in enumerate(np.sort(y.values().T)):
        if (np.diff(theirs) > 0).all():
            twins += [(j, k) for j in where(least == theirs[0]) if (np.sort(values[:, j]) == theirs).all()]
    return twins


def paired(x: Side, y: Side, options: Options) -> tuple[Side, Side]:
    """Both sides with the same samples in the same order: by label if both have labels, else by position."""
    if x.label is not None and y.label is not None:
        return _by_label(x, y, (_keys(x.table, x.label), _keys(y.table, y.label)), options)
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
    """Before rows are paired by position or by a mere count, ask about a column that shows another order."""
    by_label = x.label is not None and y.label is not None
    if options.id == "none" or (
        by_label and (options.id is not None or not counts_rows(x.table, x.label or 0))
    ):
        return
    twins = [(j, k) for j, k in twin_columns(x.table, y.table) if len(y.table.names) > 1]
    for j, k in shared_columns(x.table, y.table) + twins:
        ours, theirs = _keys(x.table, j), _keys(y.table, k)
        is_key = _is_distinct(x.table, j) and _is_distinct(y.table, k) and _overlap(x.table, j, y.table, k)
        if ours != theirs and (is_key or sorted(ours) == sorted(theirs)) and (j, k) != (x.label, y.label):
            by_key = f"give {flag('--id', x.table.names[j] or j + 1)} to match rows by it"
            advice = either(
                by_key if is_key else "sort both tables alike", len(ours) == len(theirs) and _BY_POSITION
            )
            raise InputError(f"{x.table.column(j)} is in both tables, but differs from row to row; {advice}")


def _by_label(x: Side, y: Side, labels: tuple[list[str], list[str]], options: Options) -> tuple[Side, Side]:
    ours, theirs = labels
    if ours == theirs:
        return x, y
    loose = _loosely(ours), _loosely(theirs)
    is_misspelt = len(set(loose[0]) & set(loose[1])) > len(set(ours) & set(theirs))
    if is_misspelt and options.id is not None:  # the user has said that these are the same labels
        (ours, theirs), is_misspelt = loose, False
    is_shuffled = loose[0] != loose[1] and sorted(loose[0]) == sorted(loose[1])
    by_position = _BY_POSITION if len(ours) == len(theirs) and not is_shuffled else ""
    _require_own_labels(x.table, ours, by_position)
    _require_own_labels(y.table, theirs, by_position)
    position, known = {key: i for i, key in enumerate(theirs)}, set(ours)
    common = [i for i, key in enumerate(ours) if key in position]
    only_x = [label for label, key in zip(labels[0], ours, strict=True) if key not in position]
    lone = only_x + [label for label, key in zip(labels[1], theirs, strict=True) if key not in known]
    may_drop = len(common) > 1 and not is_misspelt and not _are_offset(x, y)
    if lone and (options.missing == "refuse" or not may_drop):
        has, lacks = (x, y) if only_x else (y, x)
        cause = "; they differ by leading zeros, case or spaces" if is_misspelt else ""
        anyway = f"give {flag('--id', x.table.names[x.label or 0] or 1)} to match them all the same"
        dropping = may_drop and "give --missing drop to leave such rows out"
        advice = either("correct the labels", dropping, by_position or (is_misspelt and anyway))
        raise InputError(
            f"row {lone[0]!r} is in {has.table.grid.name} but not in {lacks.table.grid.name} "
            f"({count(len(lone), 'label')} without a match{cause}); {advice}"
        )
    notes = ["Rows of X and Y were matched by label."]
    if lone:
        notes.append(f"Left out {count(len(lone), 'row')} that X or Y lacks: {listing(lone, len(lone))}.")
    return x.take(common), y.take([position[ours[i]] for i in common], *notes)


def _require_own_labels(table: Table, keys: list[str], other_advice: str) -> None:
    key, uses = Counter(keys).most_common(1)[0]
    if uses > 1 or "" in keys:
        problem = "a row has no label" if "" in keys else f"{uses} rows have the label {key!r}"
        advice = either("give each row its own", other_advice)
        raise table.grid.error(f"{problem}, so X and Y cannot be matched; {advice}")


def _are_offset(x: Side, y: Side) -> bool:
    """pandas numbers rows from 0 and R from 1. Matching those would pair each sample with its neighbour."""
    if x.label is None or y.label is None or len(x.table.rows) != len(y.table.rows):
        return False
    if not (counts_rows(x.table, x.label) and counts_rows(y.table, y.label)):
        return False
    return {x.table.values([x.label]).min(), y.table.values([y.label]).min()} == {0, 1}
