"""What came back from one call, in the shapes that the checks use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from nipals.base.arrays import Array
from nipals.checks.conformance.cases import Case
from nipals.checks.conformance.expected import Values
from nipals.checks.conformance.keys import EVERY_KEY, KEYS, MATRICES, OPTIONAL

START_UP = 60.0  # seconds that a library may take to load, beyond the limit on a fit
TROUBLES = {"refused": "refused", "error": "crash", "skip": "skipped"}  # by the protocol's word for each


@dataclass(frozen=True, eq=False)
class Answer:
    """If there are no usable values, `trouble` is "skipped" or a cause, and `detail` says more."""

    values: Values = field(default_factory=dict)
    trouble: str = ""
    detail: str = ""
    warnings: tuple[str, ...] = ()
    changed: tuple[str, ...] | None = None  # the inputs that were overwritten; None if that cannot be seen
    unknown: tuple[str, ...] = ()  # keys that mean nothing to us
    optional: Values = field(default_factory=dict)  # in the shapes in which they came

    @cached_property
    def finite(self) -> Values:
        return {key: value for key, value in self.values.items() if np.isfinite(value).all()}


def no_values(word: str, message: str) -> Answer:
    """The answer of an implementation that refused, broke down or skipped. A refusal must give its reason."""
    trouble = "crash" if word == "refused" and not message.strip() else TROUBLES[word]
    return Answer(trouble=trouble, detail=brief(message, 240) or "it gave no message")


def brief(text: str, most: int = 200) -> str:
    """Someone else's message, on one short line."""
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 1] + "…"


def read(raw: Mapping[Any, Any], case: Case, wanted: Sequence[str], warnings: Sequence[str] = ()) -> Answer:
    """Copy and check the `wanted` keys of an implementation's mapping. None is a value that it lacks."""
    unknown = tuple(brief(str(key), 40) for key in raw if key not in EVERY_KEY)
    arrays = {}
    for key in (key for key in wanted if raw.get(key) is not None):
        if (array := _real_numbers(raw[key])) is None:
            return Answer(trouble="garbage", detail=f"{key} is not a table of real numbers")
        arrays[key] = array
    values = {}
    for key in (key for key in KEYS if key in arrays):
        if isinstance(table := in_shape(arrays[key], key, case), Answer):
            return table
        values[key] = table
    optional = {key: arrays[key] for key in OPTIONAL if key in arrays}
    scores = training_scores(optional, case)
    if scores is not None and "T" in wanted and not values.keys() & {"T", "R"}:
        values["T"] = scores
    if not values and (case.new_rows is None or "transform" not in optional):
        needed = ", ".join(key for key in wanted if key in KEYS)
        found = f"; it has {', '.join([*optional, *unknown][:12])}" if optional or unknown else ""
        return Answer(trouble="garbage", detail=f"the answer has none of {needed}{found}")
    return Answer(
        values, warnings=tuple(dict.fromkeys(map(brief, warnings))), unknown=unknown, optional=optional
    )


def training_scores(optional: Values, case: Case) -> Array | None:
    """T from the transform, where `X_new` starts with the training rows."""
    if "transform" not in optional or case.new_rows is not None:
        return None
    scores = in_shape(optional["transform"], "transform", case)
    return None if isinstance(scores, Answer) else scores[: len(case.X)]


def in_shape(array: Array, key: str, case: Case) -> Array | Answer:
    """The array as the table that `key` stands for, or else what is wrong with its shape."""
    rows, columns = _shape(key, case)
    if (shaped := _shaped(array, key, rows, columns)) is not None:
        return shaped
    trouble = "shape" if _shaped(array.T, key, rows, columns) is None else "transposed"
    right = (columns,) if key == "intercept" else (rows, columns)
    return Answer(trouble=trouble, detail=f"{key} has shape {array.shape}, not {right}")


def _real_numbers(value: Any) -> Array | None:
    try:
        array = np.asarray(value)
        return array.astype(float) if array.dtype.kind in "fiuO" else None
    except TypeError, ValueError, OverflowError:
        return None


def _by_component(key: str) -> bool:
    return key in MATRICES or key == "transform"


def _shape(key: str, case: Case) -> tuple[int, int]:
    (n, p), m = case.X.shape, case.Y.shape[1]
    rows = {"T": n, "U": n, "C": m, "intercept": 1, "fitted": n}
    rows |= dict.fromkeys(("predict", "transform"), len(case.X_new))
    return rows.get(key, int(p)), case.n_components if _by_component(key) else m


def _shaped(array: Array, key: str, rows: int, columns: int) -> Array | None:
    """A single row or column may be flat, and there may be fewer components than were asked for."""
    if key == "intercept":
        return (
            array.ravel() if array.shape in ((columns,), (1, columns)) or array.size == columns == 1 else None
        )
    if array.ndim < 2 and (rows == 1 or array.size in (0, rows)):
        array = array.reshape(rows, array.size // rows)
    if array.ndim != 2 or len(array) != rows:
        return None
    return array if array.shape[1] == columns or (_by_component(key) and array.shape[1] < columns) else None
