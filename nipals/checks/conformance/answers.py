"""What came back from one call, in the shapes that the checks use."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from nipals.base.arrays import Array
from nipals.checks.conformance.cases import Case
from nipals.checks.conformance.expected import KEYS, MATRICES, Values

# The inputs are finite and well shaped, so an error in these words comes from a computation that broke down.
_BREAKDOWN = re.compile(
    r"\b(nans?|infs?|infinite|infinity|missing values?|index|indices|subscripts?|length zero|non-conformable"
    r"|broadcast|matmul)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Answer:
    """`trouble` is the cause (see `causes`) if there are no usable values, and `detail` says more."""

    values: Values = field(default_factory=dict)
    trouble: str = ""
    detail: str = ""
    warnings: tuple[str, ...] = ()
    changed: tuple[str, ...] | None = None  # the inputs that were overwritten; None if that cannot be seen
    ignored: tuple[str, ...] = ()  # keys that mean nothing to us

    def within(self, keys: Sequence[str]) -> Answer:
        """Only what the method at hand defines."""
        values = {key: value for key, value in self.values.items() if key in keys}
        if self.values and not values:
            return Answer(trouble="garbage", detail=f"the answer has none of {', '.join(keys)}")
        return replace(self, values=values)

    @property
    def finite(self) -> Values:
        return {key: value for key, value in self.values.items() if np.isfinite(value).all()}


def refusal(message: str) -> Answer:
    """The answer of an implementation that raised an error on purpose."""
    clear = message.strip() and not _BREAKDOWN.search(message)
    return Answer(
        trouble="refused" if clear else "crash", detail=brief(message) or "an error with no message"
    )


def brief(text: str, most: int = 200) -> str:
    """Someone else's message, on one short line."""
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 1] + "…"


def read(raw: Mapping[Any, Any], case: Case, warnings: Sequence[str] = ()) -> Answer:
    """Copy and check an implementation's mapping. A value of None is one that it does not have."""
    ignored = tuple(brief(str(key), 40) for key in raw if key not in KEYS)
    values = {}
    for key in (key for key in KEYS if raw.get(key) is not None):
        try:
            array = np.asarray(raw[key])
            if array.dtype.kind not in "fiuO":
                raise TypeError
            array = array.astype(float)
        except TypeError, ValueError, OverflowError:
            return Answer(trouble="garbage", detail=f"{key} is not a table of real numbers")
        rows, columns = _shape(key, case)
        shaped = _shaped(array, key, rows, columns)
        if shaped is None:
            trouble = "transposed" if _shaped(array.T, key, rows, columns) is not None else "shape"
            wanted = (columns,) if key == "intercept" else (rows, columns)
            return Answer(trouble=trouble, detail=f"{key} has shape {array.shape}, not {wanted}")
        values[key] = shaped
    if not values:
        found = f"; it has {', '.join(ignored[:12])}" if ignored else ""
        return Answer(trouble="garbage", detail=f"the answer has none of {', '.join(KEYS)}{found}")
    return Answer(values, warnings=tuple(dict.fromkeys(map(brief, warnings))), ignored=ignored)


def _shape(key: str, case: Case) -> tuple[int, int]:
    (n, p), m = case.X.shape, case.Y.shape[1]
    rows = {"T": n, "U": n, "C": m, "intercept": 1, "fitted": n, "predict": len(case.X_new)}
    return rows.get(key, int(p)), case.n_components if key in MATRICES else m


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
    return array if array.shape[1] == columns or (key in MATRICES and array.shape[1] < columns) else None
