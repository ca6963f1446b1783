"""The columns in use, as numbers: every cell checked, and categories coded as R codes them."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import takewhile
from operator import methodcaller
from typing import NamedTuple

import numpy as np

from nipals.base.arrays import Array, Indices
from nipals.base.errors import InputError
from nipals.base.wording import count, listing
from nipals.reading.formats.grid import Table, check_area, where
from nipals.reading.formats.numerals import (
    MISSING,
    NUMBER,
    SPELLED,
    TEXT,
    UNSAVED,
    parse,
    reads_both_ways,
    resembles_number,
    unit,
)
from nipals.reading.table.header import fold

MAX_LEVELS = 50
_PLACEHOLDER = re.compile(r"[-–—?.]+|n\.a\.?|missing", re.I)
_CODED = re.compile(r"Coded (.+?) as \1.* \(1 or 0\), with ['\"](.*)['\"] as the baseline\.$")
_SHEET_ERROR = re.compile(r"#(DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!|#+)|[-+]?inf(inity)?", re.I)


class Variable(NamedTuple):
    """A column of the file. With `levels` it becomes one indicator for each level but the first."""

    name: str
    levels: tuple[str, ...] | None = None

    @property
    def column_names(self) -> list[str]:
        return [self.name] if self.levels is None else [self.name + level for level in self.levels[1:]]


def leave_out_missing(
    used: Sequence[tuple[Table, list[int]]], labels: Sequence[str] | None, missing: str
) -> tuple[Indices, list[str]]:
    """The rows that are complete in the columns used of every table, and a note of the others."""
    gaps = [table.kinds(columns) <= MISSING for table, columns in used]
    lacking = np.any([gap.any(axis=1) for gap in gaps], axis=0)
    rows = np.flatnonzero(lacking)
    if len(rows) and missing != "drop":
        (table, columns), gap = next(pair for pair in zip(used, gaps, strict=True) if pair[1][rows[0]].any())
        cells = count(sum(int(gap.sum()) for gap in gaps), "missing cell")
        first = table.cell(rows[0], columns[gap[rows[0]].argmax()])
        raise table.grid.error(
            f"{cells} in the columns used, the first at {first}; fill them in, or give --missing drop "
            f"to leave out {count(len(rows), 'row')}"
        )
    if lacking.all():
        raise used[0][0].grid.error("no row is complete in the columns used; choose others with --x")
    names = [labels[i] if labels else used[0][0].row(i) for i in where(lacking)]
    note = f"Left out {count(len(rows), 'row')} with missing values: {listing(names, len(names))}."
    return np.flatnonzero(~lacking), [note] if names else []


def numbers_of(table: Table, columns: list[int]) -> Array:
    """The values of columns that must hold numbers only."""
    kinds = table.kinds(columns)
    for k in where((kinds != NUMBER).any(axis=0)):
        j = columns[k]
        if (unsaved := kinds[:, k] == UNSAVED).any():
            raise table.grid.error(
                f"{table.cell(int(unsaved.argmax()), j)} is a formula with no stored value; "
                "open the file in a spreadsheet program, recalculate it and save it"
            )
        if (words := kinds[:, k] < NUMBER).any():
            raise _not_a_number(table, int(words.argmax()), j, "correct it")
        _check_spelling(table, j, kinds[:, k] == SPELLED)
    return np.array(table.values(columns), order="C")


def _not_a_number(table: Table, i: int, j: int, advice: str) -> InputError:
    text, mark, kinds = table.text(i, j), table.grid.notation.mark, table.take([0, i]).kinds()
    if parse(text, "," if mark == "." else ".")[0] >= NUMBER:
        ours, other = ("point", "comma") if mark == "." else ("comma", "point")
        advice = f"the file is read with a decimal {ours}, so correct the cell or give --decimal {other}"
    elif (kinds[1] < NUMBER).all() and (kinds[0] >= NUMBER).sum() > 1 and (kinds[1] == TEXT).sum() > 2:
        advice = (
            f"{table.row(i)} may begin another table, so give the cells of one, as in --x B2:E6 --y F2:H6"
        )
    return table.grid.error(
        f"{table.cell(i, j)} is {repr(text[:60]) if text else 'empty'}, not a number; {advice}"
    )


def _check_spelling(table: Table, j: int, spelled: np.ndarray) -> None:
    """Refuse 12% among 13 and 14, and a 1,234 that may be 1234 or 1.234."""
    texts, notation, values = table.texts(j), table.grid.notation, table.values([j])[:, 0]
    units = [unit(text) for text in texts]
    if len(set(units) - {""}) > 1 or ("%" in units and "" in units):
        i = units.index(Counter(units).most_common()[-1][0])
        raise table.grid.error(
            f"{table.cell(i, j)} is {texts[i]!r}, in another unit than the rest; write the column in one unit"
        )
    # A format that groups thousands shows the same decimals in every cell, so here it must show none.
    if notation.given or (notation.shown and not any(notation.mark in text for text in texts)):
        return
    for i in where(spelled):
        if reads_both_ways(texts[i]) and notation.mark not in texts[i]:
            raise table.grid.error(
                f"{table.cell(i, j)} is {texts[i]!r}, which may be {values[i]:g} or {values[i] / 1000:g}; "
                "give --decimal point or --decimal comma to say which mark is the decimal one"
            )


def variables_of(
    table: Table, columns: list[int], categories: Collection[int], option: str
) -> list[Variable]:
    """Which columns are numbers and which are categories. `option` is the one that chose them."""
    has_text = (table.kinds(columns) == TEXT).any(axis=0)
    variables = []
    for j, worded in zip(columns, has_text, strict=True):
        if worded and j not in categories:
            _require_categories(table, j, option)
        variables.append(Variable(table.names[j], _levels(table, j) if worded or j in categories else None))
    return variables


def _require_categories(table: Table, j: int, option: str) -> None:
    """Refuse a column of numbers with a typo, and text that is no set of a few levels."""
    texts, words = table.texts(j), table.kinds([j])[:, 0] == TEXT
    levels, name = Counter(texts), table.names[j]
    if_labels = f"give --id {name!r} if it labels the rows, " if j == 0 and option == "--x" else ""
    if not words.all() or all(resembles_number(text) or _SHEET_ERROR.fullmatch(text) for text in levels):
        advice = f"correct it, {if_labels}or give --categories {name!r} if the column holds categories"
        raise _not_a_number(table, int(words.argmax()), j, advice)
    if len(levels) > min(MAX_LEVELS, max(2, (len(texts) + 1) // 2)):
        raise table.grid.error(
            f"{table.column(j)} is text with {len(levels):,} different values in {len(texts):,} rows, such "
            f"as {texts[0][:60]!r}; give --id {name!r} if it labels the rows, --categories {name!r} if it "
            f"holds categories, or leave it out of {option}"
        )
    if len(levels) > 2 and (gap := next((text for text in levels if _PLACEHOLDER.fullmatch(text)), None)):
        raise table.grid.error(
            f"{table.cell(texts.index(gap), j)} is {gap!r}, which may stand for a missing value; write NA if "
            f"it does, or give --categories {name!r} if it is a level of its own"
        )
    spellings: dict[str, str] = {}
    for text, _ in levels.most_common():
        usual = spellings.setdefault(fold(text).rstrip(".,;"), text)
        if _SHEET_ERROR.fullmatch(text) or usual != text:
            raise table.grid.error(
                f"{table.cell(texts.index(text), j)} is {text!r}, where others have {usual!r}; correct it, "
                f"or give --categories {name!r} if it is a level of its own"
            )


def level_texts(table: Table, j: int) -> list[str]:
    """1.0 and 1 are one level."""
    values = table.values([j])[:, 0].tolist()
    return [text if v != v else f"{v:.15g}" for text, v in zip(table.texts(j), values, strict=True)]


def _levels(table: Table, j: int) -> tuple[str, ...]:
    if (table.kinds([j]) >= NUMBER).all():
        numbers_of(table, [j])
        return tuple(sorted(set(level_texts(table, j)), key=float))
    return tuple(sorted(set(level_texts(table, j)), key=lambda text: (text.casefold(), text.swapcase())))


def encode(table: Table, columns: list[int], variables: Sequence[Variable]) -> Array:
    plain = numbers_of(table, [j for j, v in zip(columns, variables, strict=True) if v.levels is None])
    if plain.shape[1] == len(columns):
        return plain
    width = sum(len(variable.column_names) for variable in variables)
    check_area(f"{table.grid.name}, with its categories coded,", len(plain), width, len(plain) * width)
    numbers = iter(plain.T)
    parts = [
        next(numbers) if variable.levels is None else _indicators(table, j, variable.levels)
        for j, variable in zip(columns, variables, strict=True)
    ]
    return np.column_stack(parts).astype(np.float64, copy=False)


def _indicators(table: Table, j: int, levels: tuple[str, ...]) -> np.ndarray:
    position = {level: k for k, level in enumerate(levels)}
    codes = np.array([position.get(text, -1) for text in level_texts(table, j)])
    if codes.min() < 0:
        i = int(codes.argmin())
        raise table.grid.error(
            f"{table.cell(i, j)} is {table.text(i, j)!r}, but the model knows only {listing(levels)}"
        )
    return np.asarray(codes[:, None] == np.arange(1, len(levels)))


def coding_notes(variables: Sequence[Variable]) -> list[str]:
    return [
        f"Coded {v.name} as {listing(v.column_names)} (1 or 0), with {v.levels[0]!r} as the baseline."
        if v.column_names
        else f"Left out {v.name}, which is {v.levels[0]!r} in every row."
        for v in variables
        if v.levels is not None
    ]


def noted_variables(notes: Sequence[str], names: Sequence[str]) -> list[Variable]:
    """The variables behind the columns `names`. Indicators count only where they give the very same note."""
    coded: dict[int, Variable] = {}
    for match in filter(None, map(_CODED.search, notes)):
        name, baseline = match[1], match[2]
        for first in (
            j for j, column in enumerate(names) if match[0].startswith(f"Coded {name} as {column}")
        ):
            levels = [baseline]
            for column in takewhile(methodcaller("startswith", name), names[first:]):
                levels.append(column.removeprefix(name))
                if coding_notes([Variable(name, tuple(levels))]) == [match[0]]:
                    coded[first] = Variable(name, tuple(levels))
    variables, j = [], 0
    while j < len(names):
        variables.append(coded.get(j, Variable(names[j])))
        j += len(variables[-1].column_names)
    return variables
