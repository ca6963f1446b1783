"""From the user's choice of columns, cells, sheets and files to the two sides, X and Y."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nipals.base.errors import InputError
from nipals.base.wording import listing
from nipals.reading.columns import Finder, names_in
from nipals.reading.formats.grid import Grid, Table
from nipals.reading.formats.numerals import fold
from nipals.reading.formats.references import Area, absolute, area_of
from nipals.reading.formats.source import Source
from nipals.reading.missing import with_marks
from nipals.reading.options import Columns, Options, flag
from nipals.reading.pairing import Side, key_columns, paired, require_no_key, shared_columns, twin_columns
from nipals.reading.table.labels import block_starts, label_column, other_columns, require_aligned_blocks
from nipals.reading.table.layout import distinct, find_table
from nipals.reading.table.ranges import sampled, side_in


class Sides(NamedTuple):
    x: Side
    y: Side
    aside: dict[str, Side]  # a column for each name of `Options.aside`


def sides_in(source: Source, options: Options) -> Sides:
    areas = [_area(spec) for spec in (options.x, options.y)]
    x_sheet, y_sheet = (area.sheet if area else None for area in areas)
    if options.y_file is not None or options.y_sheet is not None:
        other = source if options.y_file is None else Source(options.y_file, options)
        y_grid = other.grid(y_sheet or options.y_sheet, names_in(options.y, *options.aside), "--y-sheet")
        x_grid = source.grid(x_sheet or options.sheet, names_in(options.x), but=y_grid)
        if x_grid is y_grid:
            raise x_grid.error("this is the sheet of both X and Y; leave out --y-sheet, or name another")
        return _from_two_grids(x_grid, y_grid, options)
    wanted = names_in(options.y, options.x, options.id, *options.aside)
    if not (x_sheet or y_sheet):
        _require_one_sheet(source, options)
    x_grid, y_grid = (
        source.grid(own or options.sheet or x_sheet or y_sheet, wanted) for own in (x_sheet, y_sheet)
    )
    if x_grid is not y_grid:
        return _from_two_grids(x_grid, y_grid, options)
    return from_grid(prepared(x_grid, options), options)


def prepared(grid: Grid, options: Options) -> Grid:
    return with_marks(grid.transposed() if options.transpose else grid, options)


def _require_one_sheet(source: Source, options: Options) -> None:
    """Ask when the responses are on one sheet, and another has the same samples."""
    wanted = names_in(options.y) if options.responses else names_in(*options.aside)
    y_grid, *rivals = source.grids(wanted)
    if rivals or y_grid.sheet is None or not wanted:
        return
    if options.sheet is not None:
        x_grid = source.grid(options.sheet, ())
        others = [x_grid] if wanted & y_grid.words() and not wanted & x_grid.words() else []
    else:
        others = [] if _area(options.x) or names_in(options.x) & y_grid.words() else source.grids(but=y_grid)
    lenient = Options(summary_rows="drop")
    for grid in (grid for grid in others if grid is not y_grid):
        same_samples = False
        with suppress(InputError):
            x, y = find_table(prepared(grid, options), lenient), find_table(y_grid, lenient, wanted)
            same_samples = len(x.rows) == len(y.rows) or key_columns(x, y) is not None
        if same_samples:
            alone = (
                f", or {flag('--sheet', y_grid.sheet)} if that sheet has both" if options.x is None else ""
            )
            raise y_grid.error(
                f"the responses are here, but sheet {grid.sheet!r} has the same samples; give "
                f"{flag('--sheet', grid.sheet)} {flag('--y-sheet', y_grid.sheet)} to take X from there{alone}"
            )


def _area(spec: Columns | None) -> Area | None:
    return area_of(spec) if isinstance(spec, str) and ":" in spec else None


def _cells_meant(spec: Columns | None, grid: Grid) -> Area | None:
    """The cells of B4:E8, unless B4 or E8 is a column's name."""
    area = _area(spec)
    if area is None or area.whole or names_in(spec) & grid.words():
        return None
    if grid.turned:
        raise grid.error(f"the cells {spec} cannot be turned round; choose the variables by name or position")
    return area


def from_grid(grid: Grid, options: Options) -> Sides:
    areas = {"--x": _cells_meant(options.x, grid), "--y": _cells_meant(options.y, grid)}
    if areas["--x"] and areas["--y"]:
        x, y = (_range(grid, area, options, option) for option, area in areas.items() if area)
        ours, theirs = (side.table.columns[side.columns] for side in (x, y))
        if np.isin(ours, theirs).any() and np.isin(x.table.rows, y.table.rows).any():
            raise grid.error("the cells of --x and --y overlap")
        x, y = sampled(x, y, options)
        require_no_key(x, y, options)
        return _with_groups(*paired(x, y, options), options)
    if areas["--x"] and options.y is None and not options.responses:
        x = _range(grid, areas["--x"], options, "--x")
        x = sampled(x, x, options)[0]
        return _with_groups(x, replace(x, columns=[]), options)
    table = find_table(grid, options, names_in(options.y, options.x, options.id, *options.aside))
    chosen = {}
    for (option, area), spec in zip(areas.items(), (options.x, options.y), strict=True):
        if area:
            table = table.take(np.isin(table.rows, area.rows(grid)))
            chosen[option] = Finder(table).within(area, option)
        elif (clash := _area(spec)) and not clash.whole and grid.sheet and clash.holds_cells(grid):
            table = table.noted(
                f"{spec} means the columns of those names; for the cells, write {absolute(str(spec))!r}."
            )
    return from_table(table, options, chosen.get("--x"), chosen.get("--y"))


def _range(grid: Grid, area: Area, options: Options, option: str, keys: bool = False) -> Side:
    """A range, with the columns outside it that are needed: --id, the groups, and any that may be `keys`."""
    try:
        whole = find_table(grid, replace(options, summary_rows="keep"))
    except InputError:
        if grid.widths is not None or options.header is not None:
            raise
        return side_in(grid, area, options, None, option)  # the rest of a sheet need not be one table
    side, finder = side_in(grid, area, options, whole, option), Finder(whole)
    needed = finder.among([name for name in (options.id, *options.aside) if finder.has(str(name)) and name])
    if keys and whole.header is not None and whole.header == side.table.header:
        needed = {j for j, name in enumerate(whole.names) if name}
    elif option == "--y":
        needed = set()
    table = side.table
    added = sorted(j for j in needed if whole.names[j] not in table.names)
    columns, names = np.append(table.columns, whole.columns[added]), [whole.names[j] for j in added]
    side = replace(side, table=replace(table, columns=columns, names=(*table.names, *names)))
    finder = Finder(side.table)
    if options.id is not None and (option == "--x" or finder.has(str(options.id))):
        label = finder.label(options.id)
        return Side(side.table, [j for j in side.columns if j != label], label)
    return side


def from_table(
    table: Table, options: Options, x: list[int] | None = None, y: list[int] | None = None
) -> Sides:
    """X and Y from one table. `x` and `y` are columns that a range has chosen already."""
    finder = Finder(table)
    by_name = {name: finder.one(name, "the groups or folds") for name in options.aside}
    aside = set(by_name.values())
    if x is None and options.x is not None:
        x = finder.select(options.x, "--x")
    if y is None and options.y is not None:
        y = finder.select(options.y, "--y")
    named, categories = {*(x or ()), *(y or ())}, finder.among(options.categories)
    label = label_column(table, {*named, *categories}) if options.id is None else finder.label(options.id)
    require_aligned_blocks(table, label)
    if y is None:
        y = _right_block(table, label, {*named, *aside}) if options.responses else []
    others = {*(x or ()), *aside, label}
    if both := [table.names[j] for j in y if j in others]:
        raise table.grid.error(f"{listing(both)} cannot be both a response and a predictor, label or group")
    if x is None:
        table, x = other_columns(table, {*y, *aside}, label, options, categories)
    x = [j for j in x if j not in aside and j != label]
    groups = {name: Side(table, [j], None) for name, j in by_name.items()}
    return Sides(Side(table, x, label), Side(table, y, label), groups)


def _right_block(table: Table, label: int | None, taken: set[int]) -> list[int]:
    """With no --y, the responses are the block to the right of the only empty column."""
    starts = [j for j in block_starts(table) if label is None or j > label + 1]
    if len(starts) != 1:
        names = listing([name for name in table.names if name], 12)
        raise table.grid.error(f"name the responses with --y; the columns are {names}")
    return other_columns(table, {*taken, *range(starts[0])}, label, Options(id="none"), ())[1]


def from_own(x: Side, y: Side, options: Options) -> Sides:
    """The blocks of a workbook that nipals wrote, or the user's choice among their columns."""
    grid, side_by_side = with_marks(x.table.grid, options), x.table.grid is y.table.grid
    if side_by_side:
        x, y = (replace(side, table=replace(side.table, grid=grid)) for side in (x, y))
    if all(spec is None for spec in (options.x, options.y, options.id, *options.aside, options.categories)):
        return Sides(x, y if options.responses else replace(y, columns=[]), {})
    by_cells = any(_cells_meant(spec, grid) for spec in (options.x, options.y))
    if by_cells or not side_by_side or not np.array_equal(x.table.rows, y.table.rows):
        return from_grid(grid, options)
    names = distinct([*x.table.names, *(y.table.names[j] for j in y.columns)])
    table = replace(x.table, columns=np.append(x.table.columns, y.table.columns[y.columns]), names=names)
    responses = list(range(len(x.table.names), len(names))) if options.responses else []
    chosen = responses if options.y is None else Finder(table).select(options.y, "--y")
    predictors = [j for j in x.columns if j not in chosen]  # a response that is not chosen does not join them
    return from_table(table, options, predictors if options.x is None else None, chosen)


def _from_two_grids(x_grid: Grid, y_grid: Grid, options: Options) -> Sides:
    x = _given_side(prepared(x_grid, options), options.x, options, "--x")
    y = _responses_for(x.table, y_grid, options)
    named_as_rows = {*x.table.names} & {*y.table.texts(0)}
    if 2 * len(named_as_rows) > len(y.table.rows) and not options.transpose:
        raise x_grid.error("its columns are named as the rows of Y are; give --transpose")
    keys = _keys_of(x.table, y.table, options)
    x, y = (_labelled(side, key, options) for side, key in zip((x, y), keys, strict=True))
    if options.id not in (None, "none") and x.label is None:
        Finder(x.table).label(options.id)
    require_no_key(x, y, options)
    shared = {k: j for j, k in shared_columns(x.table, y.table) if j != x.label}
    if not y.columns and options.responses:
        y = _with_default_columns(y, {keys[1]}, options, "--y")
        if options.id is None and 0 in shared and 0 in y.columns[:-1]:
            raise InputError(
                f"both tables have {y.table.column(0)}; give {flag('--id', y.table.names[0])} if it labels "
                "the rows, or name the responses with --y"
            )
    if not x.columns:
        responses = [shared[k] for k in y.columns if k in shared]
        x = _with_default_columns(x, {keys[0], *responses}, options, "--x")
        if names := listing([x.table.names[j] for j in responses]):
            x = x.take(slice(None), f"Not used as predictors, since responses have these names: {names}.")
    return _with_groups(*paired(x, y, options), options)


def _keys_of(x: Table, y: Table, options: Options) -> tuple[int | None, int | None]:
    """The column of --id and its twin under another name, or else those that identify the samples."""
    if options.id is not None:
        ours, theirs = (Finder(table).among([options.id]) for table in (x, y))
        for j, k in twin_columns(x, y):
            if j in ours or k in theirs:
                return j, k
    return key_columns(x, y) or (None, None)


def _given_side(grid: Grid, spec: Columns | None, options: Options, option: str) -> Side:
    """A table, with the columns that the user named, if any."""
    if area := _cells_meant(spec, grid):
        side = _range(grid, area, options, option, keys=True)
        return sampled(side, side, options)[0]
    table = find_table(grid, options, names_in(spec, options.id, *options.aside))
    return Side(table, [] if spec is None else Finder(table).select(spec, option), None)


def _responses_for(x: Table, grid: Grid, options: Options) -> Side:
    """The options about the layout are for Y too, unless its rows fit those of X only without them."""
    samples_across = options.transpose and len(grid.kinds) < len(x.rows) <= grid.kinds.shape[1]
    grid = prepared(grid, replace(options, transpose=samples_across))
    layouts = [options, replace(options, first_row=None), replace(options, first_row=None, header=None)]
    for layout in layouts if options.header or options.first_row else ():
        with suppress(InputError):
            if len((side := _given_side(grid, options.y, layout, "--y")).table.rows) == len(x.rows):
                return side
    return _given_side(grid, options.y, options, "--y")


def _labelled(side: Side, key: int | None, options: Options) -> Side:
    """With the row labels: those of --id if this table has them, else the key, else its own."""
    finder, name = Finder(side.table), str(options.id)
    if options.id is not None and (finder.has(name) or name.isdecimal() or name == "none"):
        label = finder.label(options.id)
    else:
        own = (key, side.label, label_column(side.table, side.columns))
        label = next((j for j in own if j is not None and j not in side.columns), None)
    return Side(side.table, [j for j in side.columns if j != label], label)


def _with_default_columns(side: Side, taken: set[int | None], options: Options, option: str) -> Side:
    finder = Finder(side.table)
    aside = {j for j in taken if j is not None} | finder.among(options.aside)
    table, columns = other_columns(
        side.table, aside, side.label, options, finder.among(options.categories), option
    )
    return Side(table, columns, side.label)


def _with_groups(x: Side, y: Side, options: Options) -> Sides:
    """Set each column of groups aside, from whichever table has it."""
    aside = {}
    for name in options.aside:
        table = y.table if Finder(y.table).has(name) and not Finder(x.table).has(name) else x.table
        j = Finder(table).one(name, "the groups or folds")
        aside[name], heading = Side(table, [j], None), fold(table.names[j])
        x, y = (
            replace(side, columns=[k for k in side.columns if fold(side.table.names[k]) != heading])
            for side in (x, y)
        )
    return Sides(x, y, aside)
