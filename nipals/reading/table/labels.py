"""Which column labels the rows, and which columns are left to be predictors."""

import re
from collections.abc import Collection

import numpy as np

from nipals.base.arrays import Array
from nipals.base.wording import listing
from nipals.reading.formats.grid import Table, where
from nipals.reading.formats.numerals import BLANK, NUMBER, TEXT, fold, resembles_number
from nipals.reading.options import Options, flag

_NO_NAME = re.compile(r"|Unnamed: \d+|rownames|row\.names|\.\.\.1")  # as pandas and R save a missing name
_QUANTITY = re.compile(r"[-+]?[\d.,]+(\D*)")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[_.-]")
_THING = "sample|subject|subj|patient|participant|respondent|specimen|row|case|obs|run|record"
_IDENTIFIER = re.compile(
    rf"(.* |[psu]|[gu]u)?id|id( .*|no|num|#)|({_THING}) ?(id|no|nr|num|number|code|name|#)?|identifier"
)
# These may also count things.
_MAYBE_IDENTIFIER = re.compile(rf"({_THING})s|(.* )?(no|nr|number|#)|name|index")
# These are only asked about, and only over distinct whole numbers.
_CODE = re.compile(
    r"(.* )?(no|nr|number|#|code|key|serial)|barcode|animal|plot|tube|vial|.{4,}(?<!ac|ip|lu|qu)id"
)


def _words(name: str) -> str:
    return fold(_WORD_BREAK.sub(" ", name))


def names_labels(name: str, surely: bool = False) -> bool:
    """Like ID, PatientID or Sample no., but not like Lipid."""
    words = _words(name)
    return bool(_IDENTIFIER.fullmatch(words) or (not surely and _MAYBE_IDENTIFIER.fullmatch(words)))


def is_unnamed(table: Table, j: int) -> bool:
    return _NO_NAME.fullmatch(table.names[j]) is not None


def counts_rows(table: Table, j: int) -> bool:
    """Whether a column is 1, 2, 3, …: from any start, shuffled, starting again, or with repeats."""
    values = table.values([j])[:, 0]
    if len(values) < 2 or (values % 1).any():
        return False
    steps = np.diff(values)
    is_shuffled = (np.diff(np.sort(values)) == 1).all()
    repeats = np.isin(steps, (0, 1)).all() and values.max() > 10  # a sorted rating goes no higher
    return bool(
        (steps == 1).all() or _restarts(values) or (values.min() in (0, 1) and (is_shuffled or repeats))
    )


def _restarts(values: Array) -> bool:
    """Like 1, 2, 3, 4, 1, 2, 3."""
    rises, returns = np.diff(values) == 1, values[1:] == values[0]
    return bool(values[0] in (0, 1) and returns.any() and (rises | returns).all() and rises.mean() > 2 / 3)


def is_identifier(table: Table, j: int) -> bool:
    """Whether a column's name says that it identifies rows, and it holds text or whole numbers."""
    if not names_labels(table.names[j]) or (table.values([j]) % 1 > 0).any():
        return False
    different = len(set(table.texts(j)))
    if names_labels(table.names[j], surely=True):
        return different > 2 or fold(table.names[j]).endswith("id")  # a 'case' may be 0 or 1
    in_order = (np.diff(table.values([j])[:, 0]) >= 0).all()
    return counts_rows(table, j) or (
        j == _indexes(table) and (different == len(table.rows) or bool(in_order))
    )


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
    table: Table,
    taken: Collection[int],
    label: int | None,
    options: Options,
    categories: Collection[int],
    option: str = "--x",
) -> tuple[Table, list[int]]:
    """The columns that are variables by default, and the table with a note of those that are not."""
    kinds, first, starts = table.kinds(), _indexes(table), block_starts(table)
    filled, numeric = np.max(kinds, axis=0) != BLANK, np.max(kinds, axis=0) >= NUMBER
    labels, own_label = row_labels(table, label), label_column(table, taken)
    columns, unused = [], []
    for j in (j for j in range(first, len(table.names)) if j not in taken and j != label):
        identifier = is_identifier(table, j)
        again = j == own_label or ((identifier or j == first or j in starts) and table.texts(j) == labels)
        if j in categories:
            columns.append(j)
        elif again or not filled[j] or not (table.names[j] or numeric[j]):
            unused.append(j)
        elif options.id is None and (identifier or (j == first and counts_rows(table, j))):
            raise table.grid.error(
                f"{table.column(j)} may only identify the rows; give {flag('--id', table.names[j] or j + 1)} "
                "if it does, or --id none if it is a variable"
            )
        else:
            (unused if identifier and options.id != "none" else columns).append(j)
    if options.id != "none":
        _require_variables(table, columns, [j for j in columns if numeric[j] and j not in categories], option)
    note = f"Not used: {listing([table.column(j) for j in unused])} (empty, unnamed text, or row labels)."
    return table.noted(note) if unused else table, columns


def _require_variables(table: Table, columns: list[int], numeric: list[int], option: str) -> None:
    """Ask about a first column of numbers that counts again and again, and about serial numbers."""
    for j in numeric if len(columns) > 1 else ():
        is_code = _CODE.fullmatch(_words(table.names[j]))
        if not is_code and j != numeric[0]:
            continue
        values = table.values([j])[:, 0]
        is_serial = is_code and not (values % 1).any() and len(set(values)) == len(values) > 4
        if is_serial or _restarts(values):
            without, keeping = table.leaving_out({j}, columns, option), table.choosing(columns, option)
            advice = f"{without} it, or {keeping} if it is a variable"
            raise table.grid.error(f"{table.column(j)} may only identify the rows; {advice}")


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
