"""A text file as a grid.

Runs of regular lines go through `numpy.loadtxt`. The lines that it cannot take (a header, a missing cell,
a typo) are narrowed down and read cell by cell, so they cost time only where they are.
"""

import csv
import math
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np

from nipals.base.arrays import Array, blocks
from nipals.base.errors import InputError
from nipals.reading.formats.dialect import SPACES, dialect_of, split, tabulated
from nipals.reading.formats.grid import MAX_COLUMNS, Grid, Kinds, check_area
from nipals.reading.formats.numerals import BLANK, NUMBER, clean, is_plain, parse
from nipals.reading.options import Options

_SWAP_MARKS = str.maketrans(".,", ",.")


def read_text(path: Path, options: Options) -> Grid:
    lines = _decode(path, options.encoding)
    numbers = [number for number, line in enumerate(lines, 1) if not line.isspace() and line]
    lines = [lines[number - 1] for number in numbers]
    if not lines:
        raise InputError(f"{path} is empty")
    try:
        delimiter, notation = dialect_of(lines, options, str(path))
        mark = None if delimiter == SPACES else delimiter
        if any(
            len(line) >= MAX_COLUMNS and len(line.split(mark, MAX_COLUMNS)) > MAX_COLUMNS for line in lines
        ):
            raise InputError(f"{path} has a line with more than the limit of {MAX_COLUMNS:,} columns")
        if delimiter == SPACES and (aligned := tabulated(lines)):
            lines, delimiter = aligned, "\t"
        if delimiter != SPACES and any('"' in line for line in lines):
            lines, numbers = _join_quoted(lines, numbers, delimiter, path)
        cells = _Cells(lines, delimiter, notation.mark, str(path))
    except csv.Error as error:
        raise InputError(f"{path} is not a text table: {error}") from None
    return Grid(path, None, np.array(numbers), cells.kinds, cells.values, cells.text, notation, cells.widths)


def _decode(path: Path, encoding: str | None) -> list[str]:
    try:
        with path.open(encoding=encoding or "utf-8") as file:
            lines = file.readlines()
        if lines and "\0" in lines[0]:  # UTF-16 without its mark is valid UTF-8
            raise UnicodeError
    except LookupError:
        raise InputError(f"the encoding {encoding!r} is unknown; try utf-8, cp1252 or utf-16") from None
    except UnicodeError:
        advice = 'name its encoding, such as --encoding "cp1252" (Excel on Windows) or --encoding "utf-16"'
        raise InputError(f"{path} is not {encoding or 'UTF-8'} text; {advice}") from None
    return [line.removeprefix("\ufeff") for line in lines[:1]] + lines[1:]


def _join_quoted(
    lines: list[str], numbers: list[int], delimiter: str, path: Path
) -> tuple[list[str], list[int]]:
    """One entry per record, where quoted fields hold line breaks."""
    records, starts, i = [], [], 0
    while i < len(lines):
        length = 1
        if lines[i].count('"') % 2:
            rest = (lines[k] for k in range(i, len(lines)))
            reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
            try:
                next(reader)
            except csv.Error:
                raise InputError(f"{path}: a quotation mark in line {numbers[i]} is not closed") from None
            length = reader.line_num
        records.append("".join(lines[i : i + length]))
        starts.append(numbers[i])
        i += length
    return records, starts


class _Cells:
    """The kinds and values of all lines, and the text of any cell on request."""

    def __init__(self, lines: list[str], delimiter: str, mark: str, name: str) -> None:
        self._lines, self._delimiter, self._mark, self._name = lines, delimiter, mark, name
        self._fields = lru_cache(maxsize=8)(lambda i: split(lines[i], delimiter))
        self._known: dict[int, dict[int, str]] = {}  # by column and row: spares splitting long lines again
        self.widths = np.zeros(len(lines), dtype=np.intp)
        self.kinds: Kinds = np.zeros((len(lines), 0), dtype=np.uint8)
        self.values: Array = np.zeros((len(lines), 0))
        self._characters = sum(map(len, lines))
        self._widen(len(self._fields(len(lines) // 2)))
        for span in blocks(len(lines), min(self.kinds.shape[1], 2000), 400_000):
            self._read(span.start, span.stop)
        width = self.widths.max()
        self.kinds, self.values = self.kinds[:, :width], self.values[:, :width]

    def text(self, i: int, j: int) -> str:
        if j in self._known and i in self._known[j]:
            return self._known[j][i]
        fields = self._fields(i)
        return fields[j] if j < len(fields) else ""

    def _widen(self, width: int) -> None:
        rows, old = self.kinds.shape
        if width > old:
            check_area(self._name, rows, width, self._characters)
            width = max(width, old + old // 4)  # so that ever longer lines do not each cost a copy
            kinds, values = np.full((rows, width), BLANK, np.uint8), np.full((rows, width), np.nan)
            kinds[:, :old], values[:, :old] = self.kinds, self.values
            self.kinds, self.values = kinds, values

    def _read(self, start: int, stop: int) -> None:
        if stop - start < 4 or self._delimiter == self._mark:
            for i in range(start, stop):
                self._read_line(i)
            return
        try:
            self._read_regular(start, stop)
        except ValueError:
            eighth = math.ceil((stop - start) / 8)
            for first in range(start, stop, eighth):
                self._read(first, min(first + eighth, stop))

    def _read_line(self, i: int) -> None:
        fields = self._fields(i)
        width = self.widths[i] = len(fields)
        self._widen(width)
        if fields:
            cells = [parse(field, self._mark) for field in fields]
            self.kinds[i, :width], self.values[i, :width] = zip(*cells, strict=True)
            self._known.setdefault(0, {})[i] = fields[0]

    def _read_regular(self, start: int, stop: int) -> None:
        """Read lines that all look like the last of them, or raise ValueError."""
        model = self._fields(stop - 1)
        texts: dict[int, list[str]] = {
            j: [] for j, field in enumerate(model) if j == 0 or not is_plain(field, self._mark)
        }
        lines = self._lines[start:stop]
        block = np.loadtxt(
            lines if self._mark == "." else (line.translate(_SWAP_MARKS) for line in lines),
            delimiter=None if self._delimiter == SPACES else self._delimiter,
            converters={j: self._collector(found) for j, found in texts.items()},
            comments=None,
            quotechar='"',
            ndmin=2,
        )
        if block.shape != (stop - start, len(model)):
            raise ValueError("the lines differ in shape")
        self._widen(len(model))
        self.widths[start:stop] = len(model)
        kinds, values = self.kinds[start:stop, : len(model)], self.values[start:stop, : len(model)]
        kinds[...], values[...] = NUMBER, block
        for j, found in texts.items():
            kinds[:, j], values[:, j] = zip(*(parse(text, self._mark) for text in found), strict=True)
            if j < 10 or len(texts) <= 10:
                self._known.setdefault(j, {}).update(zip(range(start, stop), found, strict=True))
        for i in np.flatnonzero(~np.isfinite(block).all(axis=1)):
            self._read_line(start + int(i))

    def _collector(self, found: list[str]) -> Callable[[str], float]:
        def collect(text: str) -> float:
            if '"' in text or "\\" in text:
                raise ValueError("numpy has other rules for quotation marks")
            found.append(clean(text if self._mark == "." else text.translate(_SWAP_MARKS)))
            return 0.0

        return collect
