"""Which columns are categories, and their coding as indicators, as R codes them."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nipals.base.arrays import Array, Levels
from nipals.base.stored import stored_tuple
from nipals.base.wording import listing
from nipals.reading.formats.grid import Table, check_area, where
from nipals.reading.formats.numerals import MISSING, NUMBER, TEXT, fold, resembles_number
from nipals.reading.missing import marks_of, naming
from nipals.reading.options import Options, either, flag, items_of
from nipals.reading.values import not_a_number, numbers_of

MAX_LEVELS = 50
_PLACEHOLDER = re.compile(r"[-–—?.]+|n\.a\.?|missing", re.I)
_SHEET_ERROR = re.compile(r"#(DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!|#+)|[-+]?inf(inity)?", re.I)


@stored_tuple
class Variable(NamedTuple):
    """A column of the file. With `levels` it becomes one indicator for each level but the first."""

    name: str
    levels: tuple[str, ...] | None = None

    @property
    def column_names(self) -> list[str]:
        return [self.name] if self.levels is None else [self.name + level for level in self.levels[1:]]


def with_na_as_level(table: Table, columns: Collection[int], options: Options, ask: bool = True) -> Table:
    """Among the words of columns that the user calls categories, NA is one more, such as North America."""
    grid, marks = table.grid, marks_of(options, table.grid)
    for j in () if "NA" in marks else columns:
        kinds = table.kinds([j])[:, 0]
        rows = [i for i in where(kinds == MISSING) if table.text(i, j) == "NA"]
        if rows and ((kinds == TEXT).any() or not ask):
            if ask and options.missing != "refuse" and "none" not in marks:
                raise grid.error(
                    f"{table.cell(rows[0], j)} is 'NA'; give {naming(options, grid, 'NA')} if that is a "
                    f"missing value, or {naming(options, grid, 'none')} if it is a level"
                )
            grid = replace(grid, kinds=grid.kinds.copy())
            grid.kinds[table.rows[rows], table.columns[j]] = TEXT
    return replace(table, grid=grid)


def variables_of(
    table: Table, columns: list[int], categories: Collection[int], option: str, options: Options
) -> list[Variable]:
    """Which columns are numbers and which are categories. `option` is the one that chose them."""
    has_text = (table.kinds(columns) == TEXT).any(axis=0)
    variables, is_class = [], option == "--y" and options.classes
    if is_class and len(columns) > 1:
        raise table.grid.error(
            f"--y must be one column of classes, not {listing([table.names[j] for j in columns])}"
        )
    for j, worded in zip(columns, has_text, strict=True):
        if worded and j not in categories:
            _require_categories(_present(table, j), j, columns, option, options)
        levels = _levels(_present(table, j), j) if worded or j in categories or is_class else None
        if option == "--y" and levels is not None and len(levels) != 2 and not is_class:
            advice = "; for more classes, use `nipals classify`" if len(levels) > 2 else ""
            raise table.grid.error(
                f"the response {table.column(j)} has the levels {listing(levels)}, but must be numbers, or "
                f"text with two levels{advice}"
            )
        variables.append(Variable(table.names[j], levels))
    return variables


def _present(table: Table, j: int) -> Table:
    """The rows in which this column is not missing."""
    return table.take(table.kinds([j])[:, 0] > MISSING)


def _require_categories(table: Table, j: int, columns: list[int], option: str, options: Options) -> None:
    """Refuse a column of numbers with a typo, and text that is no set of a few levels."""
    texts, is_text = table.texts(j), table.kinds([j])[:, 0] == TEXT
    levels, name, is_predictor = Counter(texts), table.names[j], option == "--x"
    few = len(levels) <= min(MAX_LEVELS, max(2, (len(texts) + 1) // 2))
    as_categories = f"give {flag('--categories', *items_of(options.categories), name)}"
    can_be_coded = is_predictor or len(levels) == 2 or options.classes
    if_categories = can_be_coded and f"{as_categories} if the column holds categories"
    if_labels = is_predictor and options.id is None and f"give {flag('--id', name)} if it labels the rows"
    without = table.leaving_out({j}, columns, option)
    if not is_text.all() or all(resembles_number(text) or _SHEET_ERROR.fullmatch(text) for text in levels):
        raise not_a_number(
            table, int(is_text.argmax()), j, options, j == 0 and if_labels, few and if_categories, without
        )
    if not few and is_predictor:
        advice = either(if_labels, without, if_categories)
        raise table.grid.error(
            f"{table.column(j)} is text with {len(levels):,} different values in {len(texts):,} rows, such "
            f"as {texts[0][:60]!r}; {advice}"
        )
    if len(levels) > 2 and (gap := next((text for text in levels if _PLACEHOLDER.fullmatch(text)), None)):
        missing = f"give {naming(options, table.grid, gap)} if that stands for a missing value"
        raise table.grid.error(
            f"{table.cell(texts.index(gap), j)} is {gap!r}; {either(missing, if_categories)}"
        )
    spellings: dict[str, str] = {}
    for text, _ in levels.most_common():
        usual = spellings.setdefault(fold(text).rstrip(".,;"), text)
        if _SHEET_ERROR.fullmatch(text) or usual != text:
            raise table.grid.error(
                f"{table.cell(texts.index(text), j)} is {text!r}, where others have {usual!r}; "
                + either("correct it", if_categories and f"{as_categories} if it is a level of its own")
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


def encode(table: Table, columns: list[int], variables: Sequence[Variable], options: Options) -> Array:
    plain = numbers_of(
        table, [j for j, v in zip(columns, variables, strict=True) if v.levels is None], options
    )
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
    is_missing = table.kinds([j]) <= MISSING
    codes[is_missing[:, 0]] = 0
    if codes.min() < 0:
        i = int(codes.argmin())
        raise table.grid.error(
            f"{table.cell(i, j)} is {table.text(i, j)!r}, but the model knows only {listing(levels)}"
        )
    return np.where(is_missing, np.nan, codes[:, None] == np.arange(1, len(levels)))


def levels_of(variables: Sequence[Variable]) -> Levels:
    return tuple((v.name, v.levels) for v in variables if v.levels and v.column_names)


def coding_notes(variables: Sequence[Variable]) -> list[str]:
    return [
        f"Coded {v.name} as {listing(v.column_names)} (1 or 0), with {v.levels[0]!r} as the baseline."
        if v.column_names
        else f"Left out {v.name}, which is {v.levels[0]!r} in every row."
        for v in variables
        if v.levels is not None
    ]
