"""From the user's choice of columns, cells, sheets and files to the two sides, X and Y."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from nipals.base.errors import InputError
from nipals.base.wording import listing
from nipals.reading.columns import Finder, absolute, items_of, names_in
from nipals.reading.formats.grid import Grid, Table
from nipals.reading.formats.numerals import TEXT
from nipals.reading.formats.references import Area, area_of
from nipals.reading.formats.source import Source
from nipals.reading.options import Columns, Options
from nipals.reading.pairing import Side, paired
from nipals.reading.table.header import fold
from nipals.reading.table.labels import block_starts, label_column, other_columns, require_aligned_blocks
from nipals.reading.table.layout import distinct, find_table
from nipals.reading.table.ranges import sampled, side_in


@dataclass(frozen=True)
class Choice:
    """The columns that the user named."""

    y: Columns | None = None
    x: Columns | None = None
    id: str | int | None = None
    labels: str | None = None
    categories: Columns | None = None


class Sides(NamedTuple):
    x: Side
    y: Side
    groups: Side | None  # the column of `Choice.labels`


def from_one_source(source: Source, sheet: str | int | None, choice: Choice, options: Options) -> Sides:
    wanted = names_in(choice.y, choice.x, choice.id, choice.labels)
    areas = [
        area_of(spec) if isinstance(spec, str) and ":" in spec else None for spec in (choice.x, choice.y)
    ]
    sheets = [area.sheet if area and area.sheet else sheet for area in areas]
    grids = [source.grid(name or sheets[0] or sheets[1], wanted) for name in sheets]
    x_area, y_area = (_cells_meant(*both) for both in zip((choice.x, choice.y), grids, strict=True))
    if x_area is None and y_area is None:
        return from_table(_with_clashes(find_table(grids[0], options, wanted), choice), choice)
    if x_area is not None and y_area is not None:
        return _from_ranges((grids[0], x_area), (grids[1], y_area), choice, options)
    if grids[0] is not grids[1]:
        raise InputError("ranges on two sheets need both --x and --y as ranges")
    table = find_table(grids[0], options, wanted)
    if x_area is not None:
        table, x = _within(table, x_area, "--x")
        return from_table(table, choice, x=x)
    assert y_area is not None
    table, y = _within(table, y_area, "--y")
    return from_table(table, choice, y=y)


def _cells_meant(spec: Columns | None, grid: Grid) -> Area | None:
    """The cells of B4:E8, unless B4 or E8 is a column's name."""
    if not isinstance(spec, str) or ":" not in spec:
        return None
    words = np.argwhere(grid.kinds[:100] == TEXT) if (area := area_of(spec)) else ()
    names = names_in(spec)
    return None if any(fold(grid.text(i, j)) in names for i, j in words) else area


def _with_clashes(table: Table, choice: Choice) -> Table:
    """Say so where column names were taken that could also have been cells with data."""
    notes = [
        f"{option} {spec} means the columns of those names; for the cells, write {absolute(spec)!r}."
        for option, spec in (("--x", choice.x), ("--y", choice.y))
        if isinstance(spec, str) and ":" in spec and table.grid.sheet is not None
        if (area := area_of(spec)) and len(area.rows(table.grid)) and len(area.columns(table.grid))
    ]
    return table.take(slice(None), *notes)


def _within(table: Table, area: Area, option: str) -> tuple[Table, list[int]]:
    """The table's samples in a range of cells, and the range's columns."""
    rows = np.isin(table.rows, area.rows(table.grid))
    columns = np.flatnonzero(np.isin(table.columns, area.columns(table.grid))).tolist()
    if len(columns) > 1 and columns[0] == label_column(table, ()):
        columns = columns[1:]
    if not rows.any() or not columns:
        raise table.grid.error(f"the cells that {option} names hold no data")
    return table.take(rows), columns


def _from_ranges(x: tuple[Grid, Area], y: tuple[Grid, Area], choice: Choice, options: Options) -> Sides:
    sides = [_range(*where, choice, options, option) for where, option in ((x, "--x"), (y, "--y"))]
    ours, theirs = (side.table.columns[side.columns] for side in sides)
    if (
        x[0] is y[0]
        and np.isin(ours, theirs).any()
        and np.isin(sides[0].table.rows, sides[1].table.rows).any()
    ):
        raise x[0].error("the cells of --x and --y overlap")
    return _with_groups(*paired(*sampled(sides[0], sides[1], options), options.missing), choice)


def _range(grid: Grid, area: Area, choice: Choice, options: Options, option: str) -> Side:
    """A range, with the columns of --id and of the groups, which may lie outside it."""
    try:
        whole = find_table(grid, replace(options, summary_rows="keep"))
    except InputError:
        if grid.widths is not None or options.header is not None:
            raise
        return side_in(grid, area, options, None, option)  # the rest of a sheet need not be one table
    side, finder = side_in(grid, area, options, whole.header, option), Finder(whole)
    for name in (choice.id, choice.labels) if option == "--x" else ():
        if name is not None and finder.has(str(name)) and not Finder(side.table).has(str(name)):
            j, table = finder.one(str(name), option), side.table
            columns, names = np.append(table.columns, whole.columns[j]), (*table.names, whole.names[j])
            side = replace(side, table=replace(table, columns=columns, names=names))
    finder = Finder(side.table)
    if choice.id is not None and (option == "--x" or finder.has(str(choice.id))):
        label = _given_label(finder, choice.id)
        return Side(side.table, [j for j in side.columns if j != label], label)
    return side


def from_table(table: Table, choice: Choice, x: list[int] | None = None, y: list[int] | None = None) -> Sides:
    """X and Y from one table. `x` and `y` are columns that a range has chosen already."""
    finder = Finder(table)
    aside = [] if choice.labels is None else [finder.one(choice.labels, "the groups or folds")]
    if x is None and choice.x is not None:
        x = finder.select(choice.x, "--x")
    if y is None and choice.y is not None:
        y = finder.select(choice.y, "--y")
    named = {*(x or ()), *(y or ())}
    label = label_column(table, named) if choice.id is None else _given_label(finder, choice.id)
    require_aligned_blocks(table, label)
    if y is None:
        y = _right_block(table, label, {*named, *aside})
    others = {*(x or ()), *aside, label}
    if both := [table.names[j] for j in y if j in others]:
        raise table.grid.error(f"{listing(both)} cannot be both a response and a predictor, label or group")
    if x is None:
        x, notes = other_columns(table, {*y, *aside}, label, "--x", ask=choice.id is None)
        table = table.take(slice(None), *notes)
    x = [j for j in x if j not in aside and j != label]
    if not x:
        raise table.grid.error("no column is left for --x")
    return Sides(Side(table, x, label), Side(table, y, label), Side(table, aside, None) if aside else None)


def _given_label(finder: Finder, name: str | int) -> int | None:
    return None if name == "none" and not finder.has("none") else finder.one(str(name), "--id")


def _right_block(table: Table, label: int | None, taken: set[int]) -> list[int]:
    """With no --y, the responses are the block to the right of the only empty column."""
    starts = [j for j in block_starts(table) if label is None or j > label + 1]
    if len(starts) != 1:
        names = listing([name for name in table.names if name], 12)
        raise table.grid.error(f"name the responses with --y; the columns are {names}")
    return other_columns(table, {*taken, *range(starts[0])}, label, "--y", ask=False)[0]


def from_own(x: Side, y: Side, source: Source, choice: Choice, options: Options) -> Sides:
    """The blocks of a workbook that nipals wrote, or the user's choice among their columns."""
    if choice == Choice():
        return Sides(x, y, None)
    grid = x.table.grid
    by_cells = any(_cells_meant(spec, grid) for spec in (choice.x, choice.y))
    if by_cells or grid is not y.table.grid or not np.array_equal(x.table.rows, y.table.rows):
        return from_one_source(source, grid.sheet, choice, options)
    names = distinct([*x.table.names, *(y.table.names[j] for j in y.columns)])
    table = replace(x.table, columns=np.append(x.table.columns, y.table.columns[y.columns]), names=names)
    responses = list(range(len(x.table.names), len(names)))
    if choice.x is None and choice.y is not None:  # a response that is not chosen does not become a predictor
        chosen = Finder(table).select(choice.y, "--y")
        return from_table(table, choice, x=[j for j in x.columns if j not in chosen])
    return from_table(table, choice, y=responses if choice.y is None else None)


def from_two_sources(
    x: tuple[Source, str | int | None], y: tuple[Source, str | int | None], choice: Choice, options: Options
) -> Sides:
    grids = [
        source.grid(sheet, names_in(spec), option)
        for (source, sheet), spec, option in ((x, choice.x, "--sheet"), (y, choice.y, "--y-sheet"))
    ]
    if grids[0] is grids[1]:
        raise grids[0].error("this is the sheet of both X and Y; choose that of X with --sheet")
    y_side = _whole_side(grids[1], choice.y, choice, options, "--y", ())
    responses = [y_side.table.names[j] for j in y_side.columns] if y_side.table.header is not None else []
    x_side = _whole_side(grids[0], choice.x, choice, options, "--x", tuple(responses))
    key = responses[0] if len(responses) > 1 and choice.y is None and y_side.columns[0] == 0 else None
    if key and choice.id is None and Finder(x_side.table).has(key):
        raise InputError(f"both tables have a column {key!r}; give --id {key!r} to match rows by it, or --y")
    if choice.id not in (None, "none") and None in (x_side.label, y_side.label):
        Finder((x_side if x_side.label is None else y_side).table).one(str(choice.id), "--id")
    return _with_groups(*paired(x_side, y_side, options.missing), choice)


def _whole_side(
    grid: Grid,
    spec: Columns | None,
    choice: Choice,
    options: Options,
    option: str,
    responses: tuple[str, ...],
) -> Side:
    if area := _cells_meant(spec, grid):
        side = _range(grid, area, choice, options, option)
        return sampled(side, side, options)[0]
    table = find_table(grid, options, names_in(spec, choice.id, choice.labels))
    finder = Finder(table)
    columns = None if spec is None else finder.select(spec, option)
    aside = {finder.one(name, option) for name in (choice.labels, *responses) if name and finder.has(name)}
    if choice.id is not None and (
        finder.has(str(choice.id)) or str(choice.id).isdecimal() or choice.id == "none"
    ):
        label = _given_label(finder, choice.id)
    else:
        label = label_column(table, columns or ())
    if columns is None:
        columns, notes = other_columns(table, aside, label, option, ask=choice.id is None)
        if shared := [name for name in responses if finder.has(name)]:
            notes.append(f"Not used as predictors, since responses have these names: {listing(shared)}.")
        table = table.take(slice(None), *notes)
    return Side(table, [j for j in columns if j != label], label)


def _with_groups(x: Side, y: Side, choice: Choice) -> Sides:
    """Set the column of groups aside, from whichever table has it."""
    groups = None
    if choice.labels is not None:
        name = choice.labels
        table = y.table if Finder(y.table).has(name) and not Finder(x.table).has(name) else x.table
        groups = Side(table, [Finder(table).one(name, "the groups or folds")], None)
        x, y = (
            replace(side, columns=[j for j in side.columns if fold(side.table.names[j]) != fold(name)])
            for side in (x, y)
        )
    if not x.columns or not y.columns:
        raise x.table.grid.error(f"no column is left for {'--y' if x.columns else '--x'}")
    return Sides(x, y, groups)


def categories_of(sides: Sides, choice: Choice) -> tuple[set[int], set[int]]:
    """The columns of each side that --categories names."""
    x, y = Finder(sides.x.table), Finder(sides.y.table)
    if choice.categories is None:
        return set(), set()
    if sides.x.table.names == sides.y.table.names:
        columns = set(x.select(choice.categories, "--categories"))
        return columns, columns
    items = items_of(choice.categories)
    of_y = [item for item in items if y.has(item) and not x.has(item)]
    of_x = [j for item in items if item not in of_y for j in x.select(item, "--categories")]
    return set(of_x), {y.one(item, "--categories") for item in of_y}
