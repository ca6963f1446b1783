"""How empty a table may be when its blanks are skipped, and what to say about them."""

import numpy as np

from nipals.base.arrays import Mask
from nipals.base.errors import InputError
from nipals.base.matrix import Matrix
from nipals.base.wording import count, listing

LEAST_SHARE = 0.2  # of its cells, which each column, and each row of X, must have
LEAST_IN_COLUMN = 3  # a line fits any two values
WARN_ABOVE = 0.2  # of a table's cells blank


def require_full_enough(x: Matrix, y: Matrix) -> None:
    """A row may lack every response: it still tells about X."""
    for table in (x, y):
        table.require_usable()
        if table.blanks is not None:
            _require(table, "column", table.blanks.T, LEAST_IN_COLUMN)
    require_rows_full_enough(x)


def require_rows_full_enough(x: Matrix) -> None:
    if x.blanks is not None:
        _require(x, "row", x.blanks, 1)


def _require(table: Matrix, kind: str, blanks: Mask, least: int) -> None:
    length = blanks.shape[1]
    needed = min(length, max(least, int(np.ceil(LEAST_SHARE * length - 1e-9))))
    empty = np.flatnonzero(length - np.count_nonzero(blanks, axis=1) < needed)
    if len(empty):
        names = table.row_names if kind == "row" else table.column_names
        raise InputError(
            f"{table.symbol} has {count(len(empty), kind)} too empty to use, with fewer than {needed} of "
            f"{length} values: {listing([names[i] for i in empty])}; leave out or fill in each of those"
        )


def blanks_note(x: Matrix, y: Matrix) -> list[str]:
    tables = [
        f"{count(int(table.blanks.sum()), 'missing cell')} of {table.symbol} ({table.blanks.mean():.1%})"
        for table in (x, y)
        if table.blanks is not None
    ]
    return [f"Skipped {' and '.join(tables)}: every sum runs over the cells that are present."] * bool(tables)


def blanks_cautions(x: Matrix, y: Matrix) -> list[str]:
    return [
        f"{table.blanks.mean():.1%} of {table.symbol} is missing. Above {WARN_ABOVE:.0%} the model may "
        "depend much on which cells those are."
        for table in (x, y)
        if table.blanks is not None and table.blanks.mean() > WARN_ABOVE
    ]
