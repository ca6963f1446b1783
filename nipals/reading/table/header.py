"""Which row of a grid names the columns."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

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
    weights = numbers if numbers.any() else fill  # so that titles and settings have little say
    usual_fill = np.bincount(fill, weights).argmax()
    typical = np.flatnonzero((2 * fill > usual_fill) & (weights > 0))
    sample = kinds[typical[:: len(typical) // 2000 + 1]]
    half_filled = (sample != BLANK).mean(axis=0) >= 0.5
    numeric = half_filled & ((sample >= NUMBER).sum(axis=0) > (sample == TEXT).sum(axis=0))
    if numeric.any():
        wide = 2 * np.count_nonzero(filled & numeric, axis=1) >= numeric.sum()
        as_expected = (is_number | (kinds == MISSING)) & numeric
        data = (numbers > 0) & (2 * np.count_nonzero(as_expected, axis=1) > numeric.sum())
    else:  # all text, so only its place tells the header
        wide = 2 * fill >= fill.max()
        data = wide & (np.arange(len(fill)) > wide.argmax())
    if cells.grid.widths is None:
        return Shape(numeric, wide, data, np.ones_like(wide), np.zeros_like(wide))
    widths = cells.grid.widths[cells.rows]
    lateness = np.arange(len(widths)) / len(widths)
    usual = np.bincount(widths, weights * (1 + lateness)).argmax()
    short = widths == usual - 1
    regular = short | ((widths >= usual) & (fill <= usual))
    return Shape(numeric, wide | (short & (fill == widths)), data, regular, short)


class _Merit(NamedTuple):
    """What speaks for a row as the header, from the strongest sign down."""

    is_regular: bool
    names_wanted: int
    has_no_units: bool
    size: int
    adjoins_next_row: bool


def find_header(cells: Table, kinds: Kinds, shape: Shape, wanted: Collection[str]) -> tuple[int | None, int]:
    """The header's row, if there is one, and the first row that may be a sample.

    `wanted` has the folded names that the user asked for, which are the best sign of a header.
    """
    starts = where(shape.data & shape.regular) or where(shape.data) or [len(kinds)]
    start = starts[0]

    def merit(i: int) -> _Merit:
        words = {fold(cells.text(i, j)) for j in where((kinds[i] == TEXT) | (kinds[i] == MISSING))}
        has_no_units = 2 * sum(bool(_UNIT.fullmatch(word)) for word in words) <= len(words)
        size = len(words) + int((kinds[i] >= NUMBER).sum())
        adjoins = np.ptp(cells.grid.numbers[cells.rows[i : i + 2]]) == 1
        return _Merit(shape.regular[i], len(words.intersection(wanted)), has_no_units, size, adjoins)

    above = [i for i in where(shape.wide[:start]) if not _is_sample(cells, kinds, shape, i)]
    best = max(above, key=merit, default=None)
    named = next((i for i in where(shape.wide[: start + 100]) if i >= start and merit(i).names_wanted), None)
    if named is not None and (named == start or not _continues(shape, start, named)):
        best = named if best is None or merit(named)[:2] > merit(best)[:2] else best
    if best is None:
        has_axis = start < len(kinds) and _is_axis(cells, kinds, shape, start, alone=True)
        return (start, start + 1) if has_axis else (None, first_sample(cells, kinds, shape))
    if best < start < len(kinds) and _is_axis(cells, kinds, shape, start, alone=False):
        is_title = not merit(best).names_wanted and 2 * merit(best).size < shape.numeric.sum()
        return (start if is_title else best), start + 1
    return best, best + 1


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

    def is_completed_below() -> bool:
        below, nameless = header + 1, gaps & shape.numeric
        no_sample = not (kinds[below] >= NUMBER).any() or (filled[header, 0] and not filled[below, 0])
        return bool(no_sample and nameless.any() and filled[below, nameless].all())

    def name(upper: int, j: int) -> str:
        above, below = cells.text(upper, j), cells.text(upper + 1, j)
        return above if above and (not below or _UNIT.fullmatch(below)) else below

    if header + 1 < len(kinds) and filled[header].sum() > 1 and is_completed_below():
        upper = header
    else:
        upper = header - 1
        is_completed_above = upper >= 0 and gaps.any() and filled[upper, gaps].all()
        if not is_completed_above or shape.data[upper] or filled[upper].sum() < 2:
            return None
    return upper + 1, [name(upper, j) for j in range(len(used))]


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
    is_series = len(axis) >= 3 and (even or (ordered and apart))
    if named or corner or cells.grid.turned or is_series or (apart and len(below.rows) >= 4):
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
    has_enough_below = len(below) > 1 or (even and len(axis) > 2)
    return ordered, even, bool(len(axis) > 1 and far.mean() > 0.75 and has_enough_below)
