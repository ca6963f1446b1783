"""A person's answers, from a typed file or from ranges of their workbook."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nipals.base.errors import InputError
from nipals.base.wording import listing
from nipals.checks.hand.names import Name, is_name, spelled, whole_letter
from nipals.checks.hand.sheet import MOST_CELLS
from nipals.core.quantities import matrix_name
from nipals.reading.formats import numerals
from nipals.reading.formats.grid import Grid, check_file, letters
from nipals.reading.formats.references import area_of

if TYPE_CHECKING:
    from nipals.reading.formats.spreadsheet import Book

MOST_BYTES = 10**7
_BLANKS = ("_", "?")
_PRIMES = "'′’ᵀ"
_NAMED = re.compile(r"([^:=≈<]*)(?:[:=≈]|<-)(.*)")
_BARE = re.compile(r"([^\W\d_][^\s,;]*)[\s,;]+(.*)")  # a name and its numbers, as pasted from a sheet
_BRACKETS = str.maketrans("[](){}", " ; ; ;")
_COMMENT = re.compile(r"#(?!DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|N/A).*")  # a pasted error is a cell
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


Row = list[float | str | None]  # text is a cell that should hold a number and does not


@dataclass(frozen=True)
class Answers:
    """`values` is what `nipals.check` takes. `addresses` has each number's place, counting row by row."""

    values: dict[str, Any] = field(default_factory=dict)
    addresses: dict[tuple[str, int], str] = field(default_factory=dict)

    def add(self, name: Name | str, rows: list[Row], addresses: Iterable[str]) -> None:
        if str(name) in self.values:
            raise InputError(f"{name} is given twice")
        self.values[str(name)] = rows or None
        self.addresses.update(((str(name), i), address) for i, address in enumerate(addresses))


def _key(text: str) -> str:
    """The one spelling of a quantity, or of a whole matrix."""
    letter = whole_letter(text)
    return str(spelled(text)) if letter is None else matrix_name(letter) if len(letter) == 1 else letter


def _is_matrix(key: str) -> bool:
    return whole_letter(key) is not None or len(spelled(key).quantity.axes) == 2


def read_typed(path: str | Path) -> Answers:
    """Lines such as `w_1: -0.51 0.20 _ 0.61`. A matrix's rows end with `;` or with the line; `#` comments."""
    path = Path(path)
    check_file(path)
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is larger than the limit of {MOST_BYTES:,} bytes for answers")
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text; save the answers as plain text in UTF-8") from None
    try:
        return add_typed(Answers(), lines, "line")
    except InputError as error:
        raise InputError(f"{path}, {error}") from None


def add_typed(answers: Answers, lines: Iterable[str], noun: str) -> Answers:
    """Add the quantities in typed lines. Messages call a line by `noun` and its number."""
    quantities = _quantities(lines, noun)
    words = (word.strip(",") for _, rows in quantities for _, row in rows for word in row.split())
    mark = numerals.notation_of(words, None).mark
    for name, texts in quantities:
        rows = [(place, row) for place, text in texts if (row := _numbers(text, mark))]
        values = [row for _, row in rows]
        if not _is_matrix(name) and values:  # a vector may run over several lines
            values = [[value for row in values for value in row]]
        with _at(texts[0][0]):
            answers.add(name, values, (place for place, row in rows for _ in row))
    return answers


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _quantities(lines: Iterable[str], noun: str) -> list[tuple[str, list[tuple[str, str]]]]:
    """Each name, with the place and the text of its rows."""
    quantities: list[tuple[str, list[tuple[str, str]]]] = []
    for number, line in enumerate(lines, 1):
        place, text = f"{noun} {number}", _COMMENT.sub("", line).strip()
        if match := _NAMED.fullmatch(text) or _bare(text):
            with _at(place):
                quantities.append((_key(match[1].translate(_SUBSCRIPTS)), []))
            text = match[2]
        elif not text:
            continue
        elif not quantities:
            raise InputError(
                f"{place}: start with a name, as in 'w_1: -0.51 0.20 0.57 0.61', or with # for a comment"
            )
        with _at(place):
            quantities[-1][1].extend((place, row) for row in _rows(text, quantities[-1][0]))
    return quantities


def _rows(text: str, name: str) -> list[str]:
    """R's c() and a closing ′ are only a way to write a vector. On a matrix they would change its order."""
    if not _is_matrix(name) or name in ("b", "explained_x", "explained_y"):
        text = text.strip().removeprefix("c(").rstrip(_PRIMES)
    elif "c(" in text or text.endswith(tuple(_PRIMES)):
        raise InputError(f"write {name} row by row, without c() or a closing ′, which would change its order")
    return text.translate(_BRACKETS).split(";")


def _bare(text: str) -> re.Match[str] | None:
    match = _BARE.fullmatch(text)
    return match if match and is_name(match[1].translate(_SUBSCRIPTS)) else None


def _numbers(text: str, mark: str) -> Row:
    words = text.replace(",", " ").split() if mark == "." else [word.rstrip(",") for word in text.split()]
    values: Row = []
    for word in filter(None, words):
        kind, value = numerals.parse(word, mark)
        values.append(value if kind == numerals.NUMBER else None if word in _BLANKS else word)
    return values


def read_ranges(book: Book, ranges: Iterable[tuple[str, str]], sheet: str | None = None) -> Answers:
    """Pairs of a quantity and its cells, such as ("w_1", "Sheet1!C21:C24"). `sheet` is the default."""
    answers, titles = Answers(), {title.casefold(): title for title in book.sheets}
    for key, reference in ranges:
        name, area = _key(key), area_of(reference)
        if area is None:
            raise InputError(
                f"{book.name}: {name} is at {reference!r}, which is no range like Sheet1!C21:C24"
            )
        title = area.sheet or sheet or (book.sheets[0] if len(book.sheets) == 1 else "")
        if title.casefold() not in titles:
            raise InputError(
                f"{book.name}: the range of {name}, {reference}, must name one of the sheets "
                f"{listing(book.sheets, 20)}"
            )
        rows, columns = range(area.top, area.bottom + 1), range(area.left, area.right + 1)
        if len(rows) * len(columns) > MOST_CELLS:
            raise InputError(f"{book.name}: the range of {name} has over the limit of {MOST_CELLS:,} cells")
        grid = book.grid(titles[title.casefold()])
        filled = {int(grid.numbers[i]): int(i) for i in area.rows(grid)}
        values = [[_cell(grid, filled.get(row), j, name) for j in columns] for row in rows]
        answers.add(name, values, (f"{grid.sheet}!{letters(j)}{row}" for row in rows for j in columns))
    return answers


def _cell(grid: Grid, i: int | None, j: int, name: str) -> float | str | None:
    if i is None or j >= grid.kinds.shape[1] or grid.kinds[i, j] == numerals.BLANK:
        return None
    if grid.kinds[i, j] == numerals.NUMBER:
        return float(grid.values[i, j])
    place = f"cell {letters(j)}{grid.numbers[i]} of {name}"
    if grid.kinds[i, j] == numerals.UNSAVED:
        raise grid.error(f"{place} is a formula with no stored value; save the file in a spreadsheet program")
    return None if grid.text(i, j) in _BLANKS else grid.text(i, j)
