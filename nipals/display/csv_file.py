"""A table as a CSV file in which text stays text."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from nipals.base.errors import InputError
from nipals.base.files import check_output, replacing
from nipals.display.document import Table

_ENCODING = "utf-8-sig"  # without the mark, Excel misreads accents
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_MOST_HEADER_BYTES = 2**22


def write_csv(table: Table, path: Path) -> None:
    """Numbers have all their digits, and one that is not known is an empty cell."""
    with replacing(path) as file, io.TextIOWrapper(file, _ENCODING, "replace", newline="") as text:
        writer = csv.writer(text, quoting=csv.QUOTE_STRINGS)
        writer.writerow(map(_cell, [table.corner, *table.columns]))
        for label, values in zip(table.rows, table.values, strict=True):
            writer.writerow(map(_cell, [label, *values]))


def _cell(value: Any) -> Any:
    """A spreadsheet would run text that begins like a formula, even in quotes. An apostrophe stops that."""
    if isinstance(value, str):
        is_negative_number = value.startswith("-") and value[1:].replace(".", "", 1).isdecimal()
        is_risky = value.lstrip().startswith(_FORMULA_STARTS) and not is_negative_number
        return f"'{value}" if is_risky else value
    return None if isinstance(value, float) and math.isnan(value) else value


def check_csv_destination(path: Path, headings: Sequence[str], inputs: Iterable[Path], force: bool) -> None:
    """Only a table whose header ends in `headings`, as we quote them, is replaced unasked."""
    check_output(path, inputs)
    if force or not path.exists():
        return
    if path.is_file():
        with path.open("rb") as file:
            header = file.readline(_MOST_HEADER_BYTES)
        ending = ",".join(f'"{heading}"' for heading in headings) + "\r\n"
        if not header or header.endswith(ending.encode()):
            return
    raise InputError(
        f"{path} exists, and is not a table of predictions as nipals wrote it. Choose another name, or "
        "replace it with --force"
    )
