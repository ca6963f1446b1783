"""The table within a grid: its header and its samples, without titles, units, notes and totals."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from nipals.base.arrays import Indices, Mask
from nipals.base.wording import count, listing
from nipals.reading.formats.grid import Grid, Kinds, Table, where
from nipals.reading.formats.numerals import BLANK, NUMBER, TEXT, fold, resembles_number
from nipals.reading.options import Options, either
from nipals.reading.table.header import (
    Shape,
    find_header,
    first_sample,
    require_samples_in_rows,
    shape_of,
    two_row_header,
)
from nipals.reading.table.labels import counts_rows, is_distinct_text, names_labels
from nipals.reading.table.summaries import without_summaries


def find_table(grid: Grid, options: Options, wanted: Collection[str] = ()) -> Table:
    """`wanted` has the folded names of columns that the user asked for."""
    filled = grid.kinds != BLANK
    rows, columns = np.flatnonzero(filled.any(axis=1)), np.flatnonzero(filled.any(axis=0))
    if not len(rows):
        raise grid.error("there is no table, only empty cells")
    cells = Table(grid, rows, columns, ("",) * len(columns))
    kinds = cells.kinds()
    shape = shape_of(cells, kinds)
    header, start = _header_and_start(cells, kinds, shape, options, wanted)
    names = [] if header is None else [grid.text(int(rows[header]), j) for j in range(grid.kinds.shape[1])]
    if header is not None and (merged := two_row_header(cells, kinds, shape, header)):
        header, start = merged[0], max(start, merged[0] + 1)
        for j, name in zip(columns, merged[1], strict=True):
            names[j] = name
    table = _with_names(_samples(cells, kinds, shape, header, start), names)
    return without_summaries(_with_short_header(table, options), options)


def _header_and_start(
    cells: Table, kinds: Kinds, shape: Shape, options: Options, wanted: Collection[str]
) -> tuple[int | None, int]:
    numbers = cells.grid.numbers[cells.rows]
    if options.header in (None, "short"):
        header, start = find_header(cells, kinds, shape, wanted)
        if header is not None and not cells.grid.turned and options.first_row is None:
            require_samples_in_rows(cells, kinds, shape, header, wanted)
    elif options.header == "none":
        header, start = None, first_sample(cells, kinds, shape)
    elif options.header in numbers:
        header = int(np.flatnonzero(numbers == options.header)[0])
        start = header + 1
    else:
        raise cells.grid.error(f"row {options.header}, given as the header, is empty")
    if options.first_row is not None:
        start = int(np.searchsorted(numbers, options.first_row))
        if header is not None and start <= header:
            raise cells.grid.error(f"the first row of samples must be below the names in {cells.row(header)}")
    return header, start


def _with_short_header(table: Table, options: Options) -> Table:
    """R gives its row labels no name, so in a sheet all the names may stand one column too far left."""
    names = table.names
    if table.header is None or names[-1] or not names[0] or table.columns[-1] - table.columns[-2] > 1:
        return table
    if options.header == "short":
        return replace(table, names=("", *names[:-1]))
    begins_with_labels = (is_distinct_text(table, 0) or counts_rows(table, 0)) and not names_labels(names[0])
    last_is_filled = (table.kinds([-1]) > BLANK).mean() > 0.5
    if options.header is None and begins_with_labels and last_is_filled and all(names[:-1]):
        raise table.grid.error(
            f"the header is one cell short; give --header short if {names[0]!r} names the second column, "
            f"or --header {table.grid.numbers[table.header]} if each name stands over its own"
        )
    return table


def _samples(cells: Table, kinds: Kinds, shape: Shape, header: int | None, start: int) -> Table:
    """The rows from `start` on, less those that are no samples."""
    order = np.arange(len(kinds))
    body = order >= start
    units = _units(cells, kinds, shape, start) if header is not None else []
    headings = [] if header is None else [*range(header, start), *units]
    skipped = {
        "units or other headings": [i for i in headings if i != header],
        "repeated header": _repeats(cells, kinds, headings, body & ~np.isin(order, units)),
    }
    body[[i for rows in skipped.values() for i in rows]] = False
    skipped["text outside the table"] = np.flatnonzero(body & _remarks(cells, kinds, shape)).tolist()
    body[skipped["text outside the table"]] = False
    top = start if header is None else header
    skipped["above the table"] = np.flatnonzero(shape.data[:top]).tolist()
    if not body.any():
        raise cells.grid.error("there are no rows of data" + ("" if header is None else " below the header"))
    notes = [
        f"Left out {listing([cells.row(i) for i in rows])} ({what})."
        for what, rows in skipped.items()
        if rows
    ]
    table = replace(cells.take(body, *notes), header=None if header is None else int(cells.rows[header]))
    leading = np.flatnonzero(body)[: min(10, body.sum() // 2 + 1)]
    others = [i for i in leading[:-1] if not shape.data[i] and not (kinds[i, shape.numeric] >= NUMBER).any()]
    return replace(table, likely_start=int(cells.rows[leading[leading > others[-1]][0]])) if others else table


def _units(cells: Table, kinds: Kinds, shape: Shape, start: int) -> list[int]:
    """The rows just below the header that have words, and no numbers, where the samples have numbers."""
    rows = []
    for i in range(start, min(start + 3, len(kinds))):
        words = [cells.text(i, j) for j in where(shape.numeric & (kinds[i] == TEXT))]
        if not words or (kinds[i] >= NUMBER).any() or 2 * sum(map(resembles_number, words)) > len(words):
            break
        label = cells.text(i, 0) if not shape.numeric[0] else ""
        if label and len(set(words)) == 1 and words[0][0] not in "([" and "unit" not in fold(label):
            break  # a sample that is "n.d." throughout
        rows.append(i)
    return rows


def _repeats(cells: Table, kinds: Kinds, headings: list[int], body: Mask) -> list[int]:
    def texts(i: int) -> list[str]:
        return [fold(cells.text(i, j)) for j in range(kinds.shape[1])]

    rows = []
    for heading in headings:
        names = texts(heading)
        alike = np.flatnonzero(body & (kinds == kinds[heading]).all(axis=1))
        if len(numbered := np.flatnonzero(kinds[heading] == NUMBER)[:1]):
            alike = alike[
                (cells.take(alike).values(numbered) == cells.take([heading]).values(numbered))[:, 0]
            ]
        rows += [i for i in alike.tolist() if fold(cells.text(i, 0)) == names[0] and texts(i) == names]
    return sorted(set(rows))


def _remarks(cells: Table, kinds: Kinds, shape: Shape) -> Mask:
    """Footnotes below the last sample, and lines of text that are not divided like the table's."""
    remarks, ragged = np.zeros((2, len(kinds)), dtype=bool)
    if not shape.data.any() or not shape.numeric.any():
        return remarks
    if cells.grid.widths is not None:
        widths = cells.grid.widths[cells.rows]
        ragged = widths != np.bincount(widths[shape.data]).argmax()
    last, apart = np.flatnonzero(shape.data)[-1], False
    numbers = cells.grid.numbers[cells.rows]
    for i in where(~shape.data | ragged):
        filled = np.flatnonzero(kinds[i])
        first, words = cells.text(i, int(filled[0])), np.count_nonzero(kinds[i] == TEXT)
        apart |= bool(i > last and numbers[i] > numbers[i - 1] + 1)
        if kinds[i, filled[0]] != TEXT or (resembles_number(first) and " " not in first):
            continue
        if ragged[i] and (first == "#" or first.startswith("# ") or (i > last and ":" in first)):
            remarks[i] = True
        elif i > last and apart:
            remarks[i] = words > 2 * (len(filled) - words) and (ragged[i] or 2 * words <= kinds.shape[1])
        else:
            remarks[i] = len(filled) == 1 and kinds.shape[1] > 1 and (ragged[i] or i > last)
    return remarks


def _with_names(table: Table, names: list[str]) -> Table:
    """Name the columns, and keep those that have a name or a sample's value."""
    grid, header = table.grid, table.header
    if grid.widths is not None:
        names = _aligned(table, names, grid.widths)
    names = [" ".join(name.split()) for name in names]
    filled = table.kinds().any(axis=0)
    columns = np.union1d(table.columns[filled], np.flatnonzero([bool(name) for name in names]))
    if header is None:
        return replace(table, columns=columns, names=tuple(f"V{j + 1}" for j in range(len(columns))))
    return replace(table, columns=columns, names=distinct([names[j] for j in columns]))


def _aligned(table: Table, names: list[str], all_widths: Indices) -> list[str]:
    """The names over their own columns. Lines of unequal length are refused: any field may be the odd one."""
    grid, widths = table.grid, all_widths[table.rows]
    filled = grid.kinds[table.rows] != BLANK
    ends = filled.shape[1] - filled[:, ::-1].argmax(axis=1)  # empty fields at a line's end do not count
    needed = most = int(np.bincount(widths).argmax())
    model = "most lines have"
    if table.header is not None:
        most = int(all_widths[table.header])
        if names[0] == "#" and (widths == most - 1).all():  # numpy.savetxt
            return [*names[1:], ""]
        names = [names[0].removeprefix("# "), *names[1:]]
        if (widths == most + 1).all() and ends.max() > most and len(set(table.texts(0))) == len(widths):
            return ["", *names[:-1]]  # R's write.table
        needed = max(j + 1 for j, name in enumerate(names) if name or j == 0)
        model = f"the header ({grid.row(table.header)}) has"
    odd = (widths < needed) | (ends > most) | ((widths > most) & (2 * np.sum(widths > most) < len(widths)))
    if odd.any():
        i = int(odd.argmax())
        advice = "put quotation marks round text that holds the delimiter, and write NA in empty cells"
        raise grid.error(
            f"{table.row(i)} has {count(widths[i], 'field')}, but {model} {most}; "
            + either(table.starting_later(i), advice)
        )
    return names


def distinct(names: list[str]) -> tuple[str, ...]:
    """A name's second use becomes 'name (2)'."""
    uses: dict[str, int] = {}
    result = []
    for name in names:
        uses[name] = uses.get(name, 0) + 1
        result.append(f"{name} ({uses[name]})" if name and uses[name] > 1 else name)
    return tuple(result)
