"""How the lines of a text table divide into fields."""

import csv
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from nipals.base.errors import InputError
from nipals.reading.formats.numerals import NUMBER, Notation, clean, notation_of, parse
from nipals.reading.options import Options

SPACES = " "  # any run of white space

_WORD = re.compile(r'"((?:[^"\\]|\\.|"")*+)"(?!\S)|(\S+)', re.DOTALL)
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_GAP = re.compile(r"\s{2,}|\t")
_COMMA_NUMBER = re.compile(r"[-+]?\d+(,\d+)?")


def split(line: str, delimiter: str) -> list[str]:
    if delimiter == SPACES:
        if '"' not in line:
            return [clean(word) for word in line.split()]
        words = _WORD.findall(line)
        return [clean(bare or quoted.replace('\\"', '"').replace('""', '"')) for quoted, bare in words]
    if '"' not in line:
        return [clean(field) for field in line.split(delimiter)]
    return [clean(field) for field in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]


def dialect_of(lines: Sequence[str], options: Options, name: str) -> tuple[str, Notation]:
    """The delimiter and the decimal mark."""
    sample = _sample(lines)
    delimiter = options.delimiter or _delimiter([_unquoted(line) for line in sample], options.decimal, name)
    cells = (cell for line in sample for cell in split(line, delimiter))
    return delimiter, notation_of(cells, options.decimal, "," if delimiter == ";" else ".")


def _sample(lines: Sequence[str]) -> list[str]:
    """The first lines, and others all through."""
    return [line[:2000] for line in (*lines[:40], *lines[40 :: len(lines) // 40 + 1])]


def _unquoted(line: str) -> str:
    """The line with a digit or a letter for each quoted field, whose marks divide nothing."""
    return _QUOTED.sub(lambda field: "0" if _is_number(field[1]) else "a", line)


def _is_number(text: str) -> bool:
    return any(parse(text, mark)[0] >= NUMBER for mark in ".,")


def _delimiter(sample: list[str], decimal: str | None, name: str) -> str:
    """The mark that sets the most numbers free. A comma comes last, since it may be a decimal mark."""

    def score(mark: str) -> tuple[int, bool]:
        rows = [split(line, mark) for line in sample]
        divided = [row for row in rows if len(row) > 1]
        return sum(_is_number(cell) for row in divided for cell in row), 2 * len(divided) > len(rows)

    scores = {mark: score(mark) for mark in "\t;|," if any(mark in line for line in sample)}
    best = max(scores, key=scores.__getitem__, default=",")
    numbers, divides_most = scores.get(best, (0, False))
    if best == "," and scores and _commas_are_decimal(sample, decimal, name):
        return SPACES if score(SPACES)[1] else ";"
    if divides_most and numbers:
        return best
    words = [split(line, SPACES) for line in sample]
    spaced = sum(map(_is_number, (word for row in words if len(row) > 1 for word in row)))
    alone = sum(len(row) == 1 and _is_number(row[0]) for row in words)
    if spaced > max(numbers, alone) and not divides_most:
        return SPACES
    return best if numbers > alone or divides_most else ","


def _commas_are_decimal(sample: list[str], decimal: str | None, name: str) -> bool:
    """Whether the commas below the title stand inside numbers, but for a typo or a remark."""
    rows = [split(line, SPACES) for line in sample]
    first = next((i for i, row in enumerate(rows) if any(map(_is_number, row))), 0)
    words = [word for row in rows[first:] for word in row if "," in word]
    in_header = any("," in word and not _is_number(word) for word in rows[max(first - 1, 0)])
    if decimal == "point" or in_header or 4 * sum(map(_is_number, words)) <= 3 * len(words):
        return False
    body = [row for row in rows[first:] if any(map(_is_number, row))]
    if decimal or all(len(row) > 1 for row in body):
        return True
    if all(len(row) == 1 and _COMMA_NUMBER.fullmatch(row[0]) for row in body):
        raise InputError(
            f"{name}: {words[0]!r} may be one number or two; give --decimal comma for one, "
            "or --delimiter comma for two"
        )
    return False


def _has_spaces_in_names(sample: list[str]) -> bool:
    """Whether columns are aligned with wide gaps, and single spaces occur in names only."""
    rows = [_GAP.split(line.strip()) for line in sample if '"' not in line]
    first = next((i for i, row in enumerate(rows) if len(row) > 1 and any(map(_is_number, row))), None)
    if first is None:
        return False
    body = [row for row in rows[first:] if len(row) > 1]
    header = rows[first - 1] if first and len(rows[first - 1]) > 1 else []
    spaced = [cell.split() for row in (header, *body) for cell in row if " " in cell]
    even = len({len(row) for row in body}) == 1 and len(body[0]) - len(header) in (0, 1, len(body[0]))
    return (
        even
        and 2 * len(body) > len(rows[first:])
        and len(body) > 1
        and bool(spaced)
        and all(sum(map(_is_number, words)) < 2 for words in spaced)
    )


def tabulated(lines: list[str]) -> list[str] | None:
    """Lines of fixed width with a tab between their columns, where counting words would not divide them.

    That is so when labels hold spaces, as in R's printed tables, or when cells are blank.
    """
    if _has_spaces_in_names(_sample(lines)):
        return [_GAP.sub("\t", line.strip()) for line in lines]
    rows = [i for i, line in enumerate(lines[:200]) if any(map(_is_number, line.split()[1:]))]
    if not rows or rows[0] == 0 or any('"' in line or "\t" in line for line in lines[:200]):
        return None
    top = rows[0] - 1
    counts = {len(lines[i].split()) for i in rows}
    if len(counts) == 1 and counts.pop() - len(lines[top].split()) in (0, 1):
        return None
    inked = np.zeros(max(map(len, lines[top:])), dtype=bool)
    for line in lines[top:]:
        inked[: len(line)] |= np.frombuffer(line.encode("utf-32-le", "replace"), np.uint32) > ord(" ")
    starts = np.flatnonzero(inked[1:] & ~inked[:-1]) + 1
    spans = pairwise([*starts.tolist(), len(inked)])
    cuts = [0, *(start for start, stop in spans if lines[top][start:stop].strip()), len(inked)]
    if len(cuts) * len(lines) > sum(map(len, lines)):  # a few long lines are no grid
        return None
    cells = [[line[start:stop].strip() for start, stop in pairwise(cuts)] for line in lines[top:]]
    words = (cell.split() for row in cells[1:200] for cell in row[1:])
    if len(cuts) < 3 or any(len(cell) > 1 and any(map(_is_number, cell)) for cell in words):
        return None
    if any(sum(map(_is_number, row[0].split())) > 1 for row in cells[1:200]):
        return None
    return lines[:top] + ["\t".join(row) for row in cells]
