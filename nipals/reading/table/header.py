"""Which row of a grid names the columns."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from nipals.base.arrays import Array, Mask
from nipals.reading.formats.grid import Kinds, Table, where
from nipals.reading.formats.numerals import BLANK, MISSING, NUMBER, TEXT, fold, resembles_number
from nipals.reading.table.labels import names_labels

_UNIT = re.compile(r"[\[(].*[\])]|units?:?|%", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Shape:
    """Where the numbers lie among cells that have no blank row or column."""

    numeric: Mask  # columns that hold numbers in most rows
    wide: Mask  # rows that fill at least half of those columns
    data: Mask  # rows with numbers in most of them
    regular: Mask  # lines with the usual number of fields, or one fewer, as R's header has
    short: Mask  # lines with one fewer


def shape_of(cells: Table, kinds: Kinds) -> Shape:
    filled, is_number = kinds != BLANK, kinds >= NUMBER
    fill, numbers = np.count_nonzero(filled, axis=1), np.count_nonzero(is_number, axis=1)
    weights = numbers if numbers.any() else fill
    typical = np.flatnonzero((2 * fill > np.bincount(fill, weights).argmax()) & (weights > 0))
    sample = kinds[typical[:: len(typical) // 2000 + 1]]
    counts = (sample >= NUMBER).sum(axis=0)
    numeric = (counts > (sample == TEXT).sum(axis=0)) & (2 * (sample != BLANK).sum(axis=0) >= len(sample))
    if numeric.any():
        wide = 2 * np.count_nonzero(filled & numeric, axis=1) >= numeric.sum()
        data = (2 * np.count_nonzero((is_number | (kinds == MISSING)) & numeric, axis=1) > numeric.sum()) & (
            numbers > 0
        )
    else:  # all text, so only its place tells the header
        wide = 2 * fill >= fill.max()
        data = wide & (np.arange(len(fill)) > wide.argmax())
    if cells.grid.widths is None:
        return Shape(numeric, wide, data, np.ones_like(wide), np.zeros_like(wide))
    widths = cells.grid.widths[cells.rows]
    usual = np.bincount(widths, weights * (1 + np.arange(len(widths)) / len(widths))).argmax()
    short = widths == usual - 1
    regular = short | ((widths >= usual) & (fill <= usual))
    return Shape(numeric, wide | (short & (fill == widths)), data, regular, short)


def find_header(cells: Table, kinds: Kinds, shape: Shape, wanted: Collection[str]) -> tuple[int | None, int]:
    """The header's row, if there is one, and the first row that may be a sample.

    `wanted` has the folded names that the user asked for, which are the best sign of a header.
    """
    starts = shape.data & shape.regular if (shape.data & shape.regular).any() else shape.data
    start = int(starts.argmax()) if starts.any() else len(starts)

    def words(i: int) -> list[str]:
        return [fold(cells.text(i, j)) for j in where((kinds[i] == TEXT) | (kinds[i] == MISSING))]

    def merit(i: int) -> tuple[bool, int, bool, int, bool]:
        texts = set(words(i))
        units = 2 * sum(bool(_UNIT.fullmatch(text)) for text in texts) > len(texts)
        adjoins = cells.grid.numbers[cells.rows[i : i + 2]].tolist()
        size = len(texts) + int((kinds[i] >= NUMBER).sum())
        return shape.regular[i], len(texts & set(wanted)), not units, size, adjoins[-1] - adjoins[0] == 1

    near = where(shape.wide[: start + 100])
    best = max(
        (i for i in near if i < start and not _is_sample(cells, kinds, shape, i)), key=merit, default=None
    )
    named = next((i for i in near if i >= start and not set(wanted).isdisjoint(words(i))), None)
    if named is not None and (named == start or not _continues(shape, start, named)):
        best = named if best is None or merit(named)[:2] > merit(best)[:2] else best
    if start < len(starts) and (best is None or best < start):
        if best is None and _is_axis(cells, kinds, shape, start, alone=True):
            return start, start + 1
        if best is not None and _is_axis(cells, kinds, shape, start, alone=False):
            is_title = merit(best)[1] == 0 and 2 * merit(best)[3] < shape.numeric.sum()
            return (start if is_title else best), start + 1
    return (None, first_sample(cells, kinds, shape)) if best is None else (best, best + 1)


def require_samples_in_rows(
    cells: Table, kinds: Kinds, shape: Shape, header: int, wanted: Collection[str]
) -> None:
    """Ask when the first column has a name that is wanted, or 'Label', in the row below a row of names."""

    def different_words(i: int) -> int:
        return len({cells.text(i, j) for j in where(kinds[i] == TEXT)})

    top = int(shape.wide.argmax())
    row = header if header > top else min(header + 1, len(kinds) - 1)
    is_variable = fold(cells.text(row, 0)) in {*(wanted if row == header else ()), "label", "class", "group"}
    if is_variable and different_words(top) > max(different_words(row), kinds.shape[1] - 2):
        number = cells.grid.numbers[cells.rows[header]]
        raise cells.grid.error(
            f"{cells.text(row, 0)!r} begins {cells.row(row)}, so the samples may be in columns; give "
            f"--transpose if they are, or --header {number} if they are in rows"
        )


def two_row_header(cells: Table, kinds: Kinds, shape: Shape, header: int) -> tuple[int, list[str]] | None:
    """The lower row and the names, where merged cells leave gaps in the header that the next row fills."""
    filled, used = kinds != BLANK, (kinds[header + 2 : header + 50] != BLANK).any(axis=0)
    gaps = used & ~filled[header] & (np.arange(len(used)) > 0)
    for upper in (row for row in (header, header - 1) if 0 <= row < len(kinds) - 1):
        lower = upper + 1
        if upper == header:
            no_sample = not (kinds[lower] >= NUMBER).any() or (filled[upper, 0] and not filled[lower, 0])
            fits = no_sample and (gaps & shape.numeric).any() and filled[lower, gaps & shape.numeric].all()
        else:
            fits = gaps.any() and filled[upper, gaps].all() and not shape.data[upper]
        if fits and filled[upper].sum() > 1:
            pairs = ((cells.text(upper, j), cells.text(lower, j)) for j in range(len(used)))
            return lower, [
                below if below and not (above and _UNIT.fullmatch(below)) else above for above, below in pairs
            ]
    return None


def first_sample(cells: Table, kinds: Kinds, shape: Shape) -> int:
    """Where a table without a header begins."""
    first = int((shape.data if shape.numeric.any() else shape.wide).argmax())
    while first and shape.regular[first - 1] and _is_sample(cells, kinds, shape, first - 1):
        first -= 1
    return first


def _is_sample(cells: Table, kinds: Kinds, shape: Shape, i: int) -> bool:
    """A row with numbers, however many of its other cells are missing or mistyped."""
    words = (cells.text(i, j) for j in where(shape.numeric & (kinds[i] == TEXT)))
    return bool(
        shape.data[i] or ((kinds[i, shape.numeric] >= NUMBER).any() and all(map(resembles_number, words)))
    )


def _continues(shape: Shape, start: int, row: int) -> bool:
    """Whether `row` lies within a table that began at `start`, and not below a few lines of settings."""
    return bool(shape.data[row] or shape.data[start:row].sum() > shape.data[row:].sum())


def _is_axis(cells: Table, kinds: Kinds, shape: Shape, row: int, alone: bool) -> bool:
    """Whether a row of numbers, such as wavelengths or years, names the columns. `alone`: no other does."""
    columns = np.flatnonzero(shape.numeric & (kinds[row] >= NUMBER))
    below = cells.take(row + 1 + np.flatnonzero(shape.data[row + 1 :])[:500])
    if not len(below.rows):
        return False
    axis = cells.take([row]).values(columns)[0]
    ordered, even, apart = _axis_signs(axis, below.values(columns))
    if not alone:
        return len(axis) >= 8 and even and apart
    words = [cells.text(row, j) for j in where(shape.numeric & (kinds[row] == TEXT))]
    named = any(not resembles_number(word) for word in words)
    corner = shape.short[row] or (kinds[row, 0] == BLANK and below.kinds([0]).all())
    if names_labels(cells.text(row, 0)) or (ordered and (corner or named)):
        return True
    if even and apart and len(axis) >= 5:
        return True
    if (
        named
        or corner
        or cells.grid.turned
        or (even and len(axis) >= 3)
        or (apart and (len(below.rows) >= 4 or (ordered and len(axis) >= 3)))
    ):
        number = cells.grid.numbers[cells.rows[row]]
        raise cells.grid.error(
            f"{cells.row(row)} may be a sample or the column names; give --header {number} if it has the "
            "names, or --header none"
        )
    return False


def _axis_signs(axis: Array, below: Array) -> tuple[bool, bool, bool]:
    """Whether the row is in order, is evenly spaced, and lies far from most of the columns below it."""
    with np.errstate(all="ignore"):
        steps = np.diff(axis)
        ordered = len(axis) > 1 and bool((steps > 0).all() or (steps < 0).all())
        usual = np.median(steps) if ordered else 0.0
        even = ordered and bool(np.mean(np.abs(steps - usual) <= 0.1 * abs(usual)) >= 0.9)
        low, high = np.fmin.reduce(below), np.fmax.reduce(below)
        far = np.maximum(axis - high, low - axis) > 2 * (high - low)
    return (
        ordered,
        even,
        bool(len(axis) > 1 and far.mean() > 0.75 and (len(below) > 1 or (even and len(axis) > 2))),
    )
