"""The columns that must hold numbers, with every cell checked."""

from collections import Counter

import numpy as np

from nipals.base.arrays import Array
from nipals.base.errors import InputError
from nipals.reading.formats.grid import Table, where
from nipals.reading.formats.numerals import (
    MARKS,
    MISSING,
    NUMBER,
    SPELLED,
    TEXT,
    UNSAVED,
    parse,
    reads_both_ways,
    unit,
)
from nipals.reading.missing import naming
from nipals.reading.options import Options, either


def numbers_of(table: Table, columns: list[int], options: Options | None = None) -> Array:
    """The values of columns that must hold numbers only, or else missing cells that are to be skipped."""
    kinds, skips = table.kinds(columns), options is not None and options.missing == "skip"
    for k in where((kinds != NUMBER).any(axis=0)):
        j = columns[k]
        if (unsaved := kinds[:, k] == UNSAVED).any():
            raise table.grid.error(
                f"{table.cell(int(unsaved.argmax()), j)} is a formula with no stored value; "
                "open the file in a spreadsheet program, recalculate it and save it"
            )
        present = (kinds[:, k] > MISSING) | (not skips)
        if (words := present & (kinds[:, k] < NUMBER)).any():
            raise not_a_number(table, int(words.argmax()), j, options)
        if (spelled := kinds[present, k] == SPELLED).any():
            _check_spelling(table.take(present), j, spelled)
    return np.array(table.values(columns), order="C")


def not_a_number(table: Table, i: int, j: int, options: Options | None, *other_advice: object) -> InputError:
    """The error for a cell, with the ways on that suit its column. Without `options`, none can be given."""
    text, mark = table.text(i, j), table.grid.notation.mark
    is_text = table.kinds([j])[:, 0] == TEXT
    words = list(dict.fromkeys(table.take(is_text).texts(j)))
    ours, other = ("point", "comma") if mark == "." else ("comma", "point")
    if parse(text, MARKS[other])[0] >= NUMBER:
        may_change = not table.grid.notation.given and not (table.values([j]) % 1 > 0).any()
        advice = f"the file is read with a decimal {ours}, so "
        advice += either("correct the cell", may_change and f"give --decimal {other}", *other_advice)
    elif later := table.starting_later(i):
        advice = either(later, "correct it")
    elif _may_be_names(table, i):
        advice = (
            f"{table.row(i)} may begin another table, so name the cells of one, such as B2:E6, in --x and --y"
        )
    elif options and _may_be_marks(words, float(is_text.mean())):
        marks = f"give {naming(options, table.grid, *words)} if that stands for a missing value"
        advice = either("correct it", marks, *other_advice)
    else:
        advice = either("correct it", *other_advice)
    return table.grid.error(
        f"{table.cell(i, j)} is {repr(text[:60]) if text else 'empty'}, not a number; {advice}"
    )


def _may_be_names(table: Table, i: int) -> bool:
    """Whether a row has three different words and no number, where the first row has numbers."""
    first, kinds = table.take([0, i]).kinds()
    words = {table.text(i, k) for k in where(kinds == TEXT)}
    return bool(len(words) > 2 and (kinds < NUMBER).all() and (first >= NUMBER).sum() > 1)


def _may_be_marks(words: list[str], share: float) -> bool:
    """Whether the words that fill this share of a column are few, and --missing-values can name them."""
    few = len(words) <= (8 if share <= 0.5 else 1) and 0 < share < 1
    return few and not any(word == "none" or ", " in word for word in words)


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
