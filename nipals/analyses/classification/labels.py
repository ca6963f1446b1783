"""From one label for each row to the 0/1 columns that the model is fitted to."""

import numbers
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from nipals.base.arguments import refusal
from nipals.base.arrays import Array, Indices, NamedArray
from nipals.base.errors import InputError
from nipals.base.matrix import as_matrix, is_null
from nipals.base.wording import count, listing
from nipals.core.data import Data, Missing, pair
from nipals.core.emptiness import blanks_note

MOST_CLASSES = 200

Label = str | int | float | bool


class Labelled(NamedTuple):
    """Rows with their classes. `codes` has each row's position in `classes`, and `data.Y` their coding."""

    data: Data
    classes: tuple[Label, ...]
    codes: Indices

    def take(self, rows: Indices) -> Labelled:
        return Labelled(self.data.take(rows), self.classes, self.codes[rows])


def coded(codes: Indices, classes: int) -> Array:
    """One 0/1 column for each class. Two classes need only the second's, which gives the same model."""
    return np.asarray(codes[..., None] == np.arange(1 if classes == 2 else 0, classes), dtype=float)


def for_every_class(columns: Array) -> Array:
    """Values in the coding of `coded`, with the first of two classes put back."""
    return np.concatenate([1 - columns, columns], axis=-1) if columns.shape[-1] == 1 else columns


def labelled(X: Any, labels: Any, missing: Missing, tested: bool = True) -> Labelled:
    """Pair X with its labels. If the classes are to be `tested` on held-out rows, each needs two."""
    values = label_list(labels)
    found = _in_order({value for value in values if value is not None})
    position: dict[Label | None, float] = {label: float(k) for k, label in enumerate(found)}
    has_index = hasattr(getattr(labels, "index", None), "tolist")
    rows = labels.index.tolist() if has_index else getattr(labels, "row_names", None)
    x = as_matrix(X, "X")
    if len(x.values) != len(values):
        raise InputError(f"labels needs one label for each of {len(x.values):,} rows, not {len(values):,}")
    if None in values and missing == "refuse":
        row = x.row_names[values.index(None)] if rows is None else rows[values.index(None)]
        raise InputError(f'row {row!r} has no class; label it, or pass missing="drop" to leave it out')
    numbered = [[position.get(value, np.nan)] for value in values]
    source = labels.source if isinstance(labels, NamedArray) else None
    data = pair(X, NamedArray(numbered, None, rows, source=source), missing)
    data = _without_unlabelled(data)
    present, codes = np.unique(data.Y[:, 0].astype(np.intp), return_inverse=True)
    classes = tuple(found[k] for k in present)
    if len(classes) < 2:
        raise InputError(f"every row is of the one class {classes[0]!r}; at least two classes are needed")
    if tested:
        _require_two_of_each(classes, codes, data)
    if len(classes) > MOST_CLASSES:
        raise InputError(f"the limit is {MOST_CLASSES} classes, not {len(classes):,}")
    Y = coded(codes, len(classes))
    y = replace(data.y, values=Y, columns=[str(label) for label in classes[-Y.shape[1] :]])
    groups = tuple(str(classes[k]) for k in codes.tolist())
    return Labelled(replace(data, y=y, groups=groups), classes, codes)


def _without_unlabelled(data: Data) -> Data:
    """Blanks in X may be skipped, but a row without a class can be neither learned from nor tested."""
    kept = ~np.isnan(data.Y[:, 0])
    if kept.all():
        return data
    names = [data.row_names[i] for i in np.flatnonzero(~kept)]
    rest = data.take(np.flatnonzero(kept))
    note = f"Left out {count(len(names), 'row')} with no class: {listing(names, len(names))}."
    notes = *dict.fromkeys(data.x.notes + data.y.notes), note, *blanks_note(rest.x, rest.y)
    return replace(rest, notes=notes, kept=kept)


def codes_of(labels: Any, classes: tuple[Label, ...]) -> Indices:
    """Each label's position in `classes`. One that is not there is refused."""
    position: dict[Label | None, int] = {label: k for k, label in enumerate(classes)}
    values = label_list(labels)
    if unseen := [value for value in dict.fromkeys(values) if value not in position]:
        raise InputError(
            f"no training row has the label {listing([repr(value) for value in unseen])}, so it can never be "
            f"predicted; the classes are {listing([repr(label) for label in classes])}"
        )
    return np.array([position[value] for value in values], dtype=np.intp)


def label_list(labels: Any) -> list[Label | None]:
    """Plain text or numbers, and None where there is no label."""
    if isinstance(labels, NamedArray) and len(labels.levels) == 1:  # a column of text, as the reader codes it
        (_, levels), indicators = labels.levels[0], np.asarray(labels)
        if indicators.shape[1] == len(levels) - 1:
            return [None if k != k else levels[int(k)] for k in indicators @ np.arange(1.0, len(levels))]
    cells = np.ma.asarray(labels, dtype=object)
    if cells.ndim == 0 or cells.shape[1:] not in ((), (1,)):
        raise refusal(labels, "labels", "one column, with a class for each row")
    return [_plain(value) for value in cells.ravel().tolist()]


def are_classes(table: Any) -> bool:
    """Whether a table can only be labels: one column of text, booleans or a frame's categories."""
    if str(getattr(table, "dtype", "")).lower().startswith(("categor", "enum")):
        return True
    if isinstance(table, NamedArray):  # the reader codes three or more classes as several columns
        return len(table.levels) == 1 and 1 < table.shape[1] == len(table.levels[0][1]) - 1
    cells = np.asarray(table, dtype=object)
    is_column = cells.ndim > 0 and cells.shape[1:] in ((), (1,))
    return is_column and any(isinstance(cell, str | bool | np.bool_) for cell in cells.ravel())


def _plain(value: Any) -> Label | None:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, str):
        return value if value.strip() else None
    if is_null(value) or (isinstance(value, float) and value != value):
        return None
    if isinstance(value, int):
        return value
    if not isinstance(value, numbers.Real) or abs(value) == np.inf:
        raise refusal(value, "each label", "text or a number")
    return int(float(value)) if float(value).is_integer() else float(value)


def _in_order(labels: set[Label]) -> list[Label]:
    texts = [label for label in labels if isinstance(label, str)]
    if not texts:
        return sorted(labels)
    if len(texts) < len(labels):
        number = next(iter(labels.difference(texts)))
        raise InputError(f"the labels mix text and numbers, such as {min(texts)!r} and {number!r}")
    if all(text.removeprefix("-").isdecimal() for text in texts):  # as a file's numbers come
        return [*sorted(sorted(texts), key=float)]
    return [*sorted(texts, key=lambda text: (text.casefold(), text.swapcase()))]


def _require_two_of_each(classes: tuple[Label, ...], codes: Indices, data: Data) -> None:
    single = np.flatnonzero(np.bincount(codes) == 1)
    if len(single) > max(2, len(classes) // 2):
        raise InputError(
            f"{len(single):,} of the {len(classes):,} labels occur only once, so they are hardly classes; "
            "to predict a continuous response, use fit"
        )
    if len(single):
        row = data.row_names[int((codes == single[0]).argmax())]
        raise InputError(
            f"the class {classes[single[0]]!r} has only one row ({row!r}), so it cannot be both learned and "
            "tested; correct the label, merge it with another class, or leave the row out"
        )
