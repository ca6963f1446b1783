"""From what the user typed (names, positions, first:last) to columns of a table."""

import difflib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from nipals.base.errors import InputError
from nipals.base.wording import listing
from nipals.reading.formats.grid import Table
from nipals.reading.formats.numerals import NUMBER, fold, parse
from nipals.reading.formats.references import Area, absolute, area_of
from nipals.reading.options import Columns, items_of, whole_items
from nipals.reading.table.labels import label_column


def names_in(*specs: Columns | None) -> set[str]:
    """Every name that the specifications may hold, folded."""
    items = [item for spec in specs if spec is not None for item in (*items_of(spec), str(spec))]
    return {fold(name) for item in items for name in (item, *item.split(":"))}


class Finder:
    """Finds columns by name, whatever its case and spacing, and else by position from 1."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._exact = {name: j for j, name in enumerate(table.names) if name}
        self._loose: dict[str | float, list[int]] = defaultdict(list)
        for name, j in self._exact.items():
            self._loose[self._key(name)].append(j)
        self._numbered = any(isinstance(key, float) for key in self._loose)

    @staticmethod
    def _key(name: str) -> str | float:
        kind, value = parse(name.strip().replace(",", "."))
        return value if kind == NUMBER else fold(name)

    def has(self, name: str) -> bool:
        return self._key(name) in self._loose

    def among(self, spec: Columns | None) -> set[int]:
        """The columns of `spec` that this table has."""
        columns: set[int] = set()
        for item in self.items(spec):
            with suppress(InputError):
                columns.update(self._item(item, ""))
        return columns

    def label(self, name: str | int | None) -> int | None:
        return None if name == "none" and not self.has("none") else self.one(str(name), "--id")

    def within(self, area: Area, option: str) -> list[int]:
        """The columns under a range of cells, but for the row labels."""
        table = self._table
        columns = [j for j, column in enumerate(table.columns) if area.left <= column <= area.right]
        if not len(table.rows) or not columns:
            raise table.grid.error(f"the cells that {option} names hold no data")
        return columns[1:] if len(columns) > 1 and columns[0] == label_column(table, ()) else columns

    def select(self, spec: Columns, option: str) -> list[int]:
        columns = [j for item in self.items(spec) for j in self._item(item, option)]
        if not columns:
            raise InputError(f"{option} names no column")
        return list(dict.fromkeys(columns))

    def items(self, spec: Columns | None) -> list[str]:
        return whole_items(spec, self.has)

    def _item(self, item: str, option: str) -> Sequence[int]:
        if ":" not in item or self.has(item):
            return [self.one(item, option)]
        ends = [(item[:k], item[k + 1 :]) for k, mark in enumerate(item) if mark == ":"]
        first, last = next((pair for pair in ends if all(map(self.has, pair))), ends[0])
        area, limits = area_of(item), [key for key in map(self._key, (first, last)) if isinstance(key, float)]
        if not (self.has(first) and self.has(last)):
            if area and area.whole and not {first, last} & set(self._exact) and not self._table.grid.turned:
                return self.within(area, option)
            if len(limits) == 2 and (between := self._between(min(limits), max(limits))):
                return between
        try:
            i, j = self.one(first, option), self.one(last, option)
        except InputError as error:
            if area:
                raise InputError(f"{error}. For the cells of that name, write {absolute(item)!r}") from None
            raise
        return range(i, j + 1) if i <= j else range(i, j - 1, -1)

    def _between(self, low: float, high: float) -> list[int]:
        """The columns whose names are numbers, such as wavelengths, in a range."""
        named = ((key, found) for key, found in self._loose.items() if isinstance(key, float))
        return sorted(j for key, found in named if low <= key <= high for j in found)

    def one(self, name: str, option: str) -> int:
        table = self._table
        found = [self._exact[name]] if name in self._exact else self._loose.get(self._key(name), [])
        if len(found) == 1 and f"{table.names[found[0]]} (2)" in self._exact:
            found = [found[0], self._exact[f"{table.names[found[0]]} (2)"]]
        if len(found) > 1:
            raise table.grid.error(
                f"the name {name!r} fits the columns at positions {listing([j + 1 for j in found])}; "
                "give the position, or rename one"
            )
        if found:
            return found[0]
        with suppress(ValueError):
            if not self._numbered and 1 <= int(name) <= len(table.names):
                return int(name) - 1
        raise table.grid.error(f"there is no column {name.strip()!r} for {option}{self._suggestion(name)}")

    def _suggestion(self, name: str) -> str:
        names, key = self._table.names, self._key(name)
        if not self._table.grid.turned and fold(name) in map(fold, self._table.texts(0)):
            return ", but a row; give --transpose if the samples are in columns"
        if self._table.header is None:
            return (
                f"; no header was found, so give positions from 1 to {len(names)}, or its row with --header"
            )
        if isinstance(key, float) and self._numbered:
            near: Sequence[str | float] = sorted(
                (other for other in self._loose if isinstance(other, float)), key=lambda v: abs(v - key)
            )
        else:
            near = difflib.get_close_matches(fold(name), [k for k in self._loose if isinstance(k, str)], 1)
        if near:
            return f"; did you mean {names[self._loose[near[0]][0]]!r}?"
        return f"; the columns are {listing(list(self._exact), 12)}"
