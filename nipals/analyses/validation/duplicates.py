"""Copies of a row in different folds, which let a model be tested on what it has seen."""

import numpy as np

from nipals.analyses.validation.folds import Folds
from nipals.base.arrays import Indices
from nipals.base.wording import count, listing
from nipals.core.data import Data

_SAMPLED_COLUMNS = 8


def duplicates_note(data: Data, folds: Folds) -> list[str]:
    """The note on rows that are the same in X and Y but lie in different folds, if there are any."""
    split = [rows for rows in _identical_rows(data) if len(set(folds.index[rows].tolist())) > 1]
    if not split:
        return []
    examples = [" = ".join(data.row_names[i] for i in rows[:3]) + " = …" * (len(rows) > 3) for rows in split]
    return [
        f"{count(sum(map(len, split)), 'row')} have a duplicate in another fold ({listing(examples, 3)}). "
        "If they are copies, the held-out figures are too good: remove them, or give them one fold label."
    ]


def _identical_rows(data: Data) -> list[list[int]]:
    groups: dict[bytes, list[int]] = {}
    for i in _suspects(data).tolist():
        cells = np.concatenate([data.X[i], data.Y[i]]) + 0.0  # which makes 0 of −0
        groups.setdefault(cells.tobytes(), []).append(i)
    return [rows for rows in groups.values() if len(rows) > 1]


def _suspects(data: Data) -> Indices:
    """The rows that share a weighted sum of a few columns with another. That rules out most, quickly."""
    columns = [*data.X.T[:: max(1, data.X.shape[1] // _SAMPLED_COLUMNS)], *data.Y.T[:1]]
    sums = sum(column / (np.pi + j) for j, column in enumerate(columns))
    _, which, counts = np.unique(sums, return_inverse=True, return_counts=True)
    return np.flatnonzero(counts[which] > 1)
