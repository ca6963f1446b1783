"""A person's answers, checked for names and shapes and put in the order of the calculation."""

import numbers
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nipals.base.arguments import whole_number
from nipals.base.arrays import Array, Mask
from nipals.base.errors import InputError
from nipals.base.matrix import Matrix, is_null
from nipals.base.wording import count
from nipals.checks.hand.names import MOST_COMPONENTS, PRINTED, RESULTS, Name, parse
from nipals.checks.hand.precision import Precision, finite, infer
from nipals.core.data import Data
from nipals.core.extraction import presence
from nipals.core.method import Method
from nipals.core.preprocessing import Preprocessor, learn
from nipals.core.scaling import Scaling, scalings
from nipals.core.settings import DEFAULT_COMPONENTS, Preprocess, Settings

MOST_CELLS = 10_000  # in X and Y together; every replay holds its own copy of each residual
_LARGEST = 1e300
_NUMBER = (float, numbers.Real, Decimal)

Unreadable = Mapping[Name, Mapping[tuple[int, ...], str]]  # the text in cells that should hold a number


@dataclass(frozen=True, eq=False)
class Entry:
    """One quantity as written. Blank cells are 0 in `values` and False in `given`."""

    values: Array
    given: Mask
    precision: Precision
    unit: Array | float


@dataclass(frozen=True, eq=False)
class AnswerSheet:
    data: Data  # after any steps of preprocessing
    x: Scaling  # both with divisor n−1
    y: Scaling
    entries: Mapping[Name, Entry]
    precision: Precision
    counts: range  # the numbers of components that coef, intercept and fitted may stand for
    unreadable: Unreadable = field(default_factory=dict)
    raw: tuple[Matrix, Preprocessor] | None = None  # X before those steps, and the steps

    @cached_property
    def answers(self) -> list[Name]:
        """What there is to check. A loop may start anywhere, so its start is no answer."""
        return [name for name in self.entries if name.turn != 0]

    @cached_property
    def components(self) -> set[int]:
        """Those of which something is written."""
        return {name.k for name in self.entries if name.k}

    @cached_property
    def worked(self) -> set[int]:
        """Those of which a step is written."""
        return {name.k for name in self.entries if name.k and name.letter not in PRINTED}

    @cached_property
    def deviations(self) -> dict[str, Array]:
        """X and Y less their means, and 0 in the missing cells."""
        tables = {"X": (self.x, self.data.X), "Y": (self.y, self.data.Y)}
        return {name: finite(by.apply(values) * by.scale) for name, (by, values) in tables.items()}

    @cached_property
    def present(self) -> dict[str, Array]:
        """M and N, under the names of their tables."""
        return dict(zip("XY", presence(self.data).values(), strict=True))

    def is_filled_in(self, name: Name) -> bool:
        """Whether every cell of a quantity is written, but for those that the data lack."""
        if (entry := self.entries.get(name)) is None:
            return False
        wanted = {"E": self.present["X"], "F": self.present["Y"]}.get(name.letter, 1.0)
        return bool((entry.given >= wanted).all())

    @cached_property
    def present_counts(self) -> dict[str, Array]:
        return {table: cells.sum(axis=0) for table, cells in self.present.items()}

    @cached_property
    def y_range(self) -> float:
        return float(np.ptp(self.deviations["Y"], axis=0).max())

    @cached_property
    def written_moments(self) -> dict[str, list[Name]]:
        names = {table: (Name(f"mean_{table}"), Name(f"sd_{table}")) for table in "XY"}
        return {table: [name for name in pair if name in self.entries] for table, pair in names.items()}

    @cached_property
    def last_passes(self) -> dict[int, int]:
        """By component, the last pass whose w is written."""
        return {name.k: name.turn for name in self.entries if name.letter == "w" and name.turn}

    @cached_property
    def results(self) -> list[Name]:
        return [name for name in self.entries if name.letter in RESULTS]


def read_sheet(
    data: Data,
    method: Method,
    answers: Mapping[str, Any],
    decimals: int | None,
    n_components: int | None,
    least_decimals: int = 0,
    preprocess: Preprocess = None,
) -> AnswerSheet:
    """`least_decimals` is what an exercise asked for. It holds unless `decimals` is given."""
    require_small(data)
    given = data.x
    preprocessor, data = learn(data, Settings(preprocess=preprocess))
    x, y = scalings(data, Settings(method.name))
    cells, unreadable = _by_name(data, method, answers)
    if decimals is None:
        usual, own = infer(cells)
        usual, own = usual.held_to(least_decimals), {name: own[name].held_to(least_decimals) for name in own}
    else:
        usual = Precision(min(whole_number(decimals, "decimals", 1), 300))
        own = dict.fromkeys(cells, usual)
    entries = {}
    for name in sorted(cells, key=lambda name: name.position):
        values = finite(cells[name])
        entries[name] = Entry(values, ~np.isnan(cells[name]), own[name], own[name].unit(values))
    rank = min(int(np.linalg.matrix_rank(x.filled(data.x))), len(data.X) - 1)
    if method.has_y and not method.predicts:  # each component then takes one from the rank of Y too
        rank = min(rank, int(np.linalg.matrix_rank(y.apply(data.Y))))
    counts, raw = _counts(list(entries), rank, n_components), (given, preprocessor) if preprocess else None
    return AnswerSheet(data, x, y, entries, usual, counts, unreadable, raw)


def require_small(data: Data) -> None:
    n, p, m = data.shape
    if max(n * (p + m), p * m) > MOST_CELLS:
        raise InputError(
            f"a hand calculation may have up to {MOST_CELLS:,} cells of data, and as many coefficients; "
            f"this one has {data.size_in_words}"
        )


def _counts(names: list[Name], rank: int, n_components: int | None) -> range:
    room = f"the data have room for {count(rank, 'component')}"
    for name in names:
        if name.k > rank or (name.letter in RESULTS and rank == 0):
            raise InputError(f"there is no {name}: {room}")
    if n_components is None:
        last = max([1, *(name.k for name in names if name.letter not in PRINTED)])
        return range(last, max(last, min(rank, DEFAULT_COMPONENTS)) + 1)
    wanted = whole_number(n_components, "n_components", 1)
    if wanted > min(rank, MOST_COMPONENTS):
        raise InputError(f"n_components is {wanted}, but {room}, and the limit is {MOST_COMPONENTS}")
    return range(wanted, wanted + 1)


def _by_name(data: Data, method: Method, answers: Mapping[str, Any]) -> tuple[dict[Name, Array], Unreadable]:
    """Each quantity that has a number in it, with NaN in its other cells, and the cells that hold text."""
    cells, unreadable = {}, {}
    for key, value in answers.items():
        name = parse(key, method)
        values, texts = _numbers(name, value, data)
        if not np.isnan(values).all():
            cells[name] = values
        if texts:
            unreadable[name] = texts
    return cells, unreadable


def as_cells(name: object, value: Any) -> NDArray[Any]:
    """Whatever was given for a quantity, as an array of objects."""
    if np.ma.isMaskedArray(value):
        value = value.tolist()
    if getattr(value, "dtype", None) == np.float32:  # or 0.51 would seem to have 16 decimals
        value = np.asarray(value).astype(str).astype(np.float64)
    try:
        raw = np.asarray(value, dtype=object)
    except ValueError:
        raise InputError(f"the rows of {name} differ in length") from None
    if any(np.ndim(cell) for cell in raw.flat if not isinstance(cell, float)):
        raise InputError(f"the rows of {name} differ in length")
    return raw


def _shaped(name: Name, raw: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    sides = [side for side in raw.shape if side != 1]
    if name.quantity.axes == "s" and len(sides) < 2 and raw.size < shape[0]:  # the first few will do
        return np.append(raw, np.full(shape[0] - raw.size, None))
    if sides not in ([side for side in shape if side != 1], [int(np.prod(shape))]):
        wanted = count(shape[0], "number") if len(shape) == 1 else f"{count(shape[0], 'row')} of {shape[1]}"
        found = " × ".join(map(str, sides or [1]))
        text = next(
            (f", and {cell[:40]!r} is not a number" for cell in raw.flat if isinstance(cell, str)), ""
        )
        raise InputError(
            f"{name} needs {wanted}, not {found}{text}; leave a cell blank with None, or _ in a file"
        )
    return raw.reshape(shape)


def _numbers(name: Name, value: Any, data: Data) -> tuple[Array, dict[tuple[int, ...], str]]:
    values = np.full(name.shape(data), np.nan)
    texts: dict[tuple[int, ...], str] = {}
    if value is None:
        return values, texts
    for index, cell in np.ndenumerate(_shaped(name, as_cells(name, value), values.shape)):
        number: Any = cell
        if isinstance(cell, str):
            texts[index] = cell
        elif is_null(cell):
            continue
        elif isinstance(cell, bool) or not isinstance(cell, _NUMBER):
            raise InputError(f"{name.cell(data, index)} is {cell!r}, not a number")
        elif number == number and abs(number) > _LARGEST:
            raise InputError(f"{name.cell(data, index)} is beyond the limit of ±{_LARGEST:g}")
        else:
            values[index] = float(number)
    return values, texts
