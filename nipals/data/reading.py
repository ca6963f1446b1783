"""The one reader of users' tables."""

import csv
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nipals.core.arrays import NamedArray
from nipals.core.settings import Settings


@dataclass(frozen=True)
class Dataset:
    X: NamedArray
    Y: NamedArray
    labels: tuple[str, ...] | None = None
    settings: Settings = field(default_factory=Settings)
    n_components: int | None = None

    def read_new_rows(self, path: Path, **_: Any) -> NamedArray:
        return read_table(path, y=[], x=self.X.column_names).X


def read_table(path: Path, y: Any = (), x: Any = None, labels: str | None = None, **_: Any) -> Dataset:
    """Read a clean table."""
    if Path(path).suffix == ".xlsx":
        import openpyxl

        cells = list(openpyxl.load_workbook(path, data_only=True).worksheets[0].values)
    else:
        cells = list(csv.reader(Path(path).read_text("utf-8-sig").splitlines()))
    header, *rows = cells
    named = not str(rows[0][0]).lstrip("-")[:1].isdigit()
    y, x = (names.split(",") if isinstance(names, str) else names for names in (y, x))
    x = x or [name for name in header[named:] if name not in y and name != labels]

    def table(names: Any) -> NamedArray:
        values = [[float(row[header.index(name)]) for name in names] for row in rows]
        return NamedArray(values, names, [row[0] for row in rows] if named else None, (), Path(path))

    return Dataset(table(x), table(y), tuple(row[header.index(labels)] for row in rows) if labels else None)
