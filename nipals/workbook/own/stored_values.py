"""openpyxl drops the results of formulas and the 17th digit of numbers. This puts them back in a copy."""

import io
import re
from functools import partial
from xml.etree import ElementTree
from xml.sax.saxutils import escape
from zipfile import ZipFile

import openpyxl

_CELL = re.compile(r'<c r="(\w+)"([^>]*?)(?<!/)>(<f\b[^>]*/>|<f\b.*?</f>)?<v ?(?:/>|>[^<]*</v>)', re.DOTALL)


def with_stored_values(copy: bytes, original: bytes) -> dict[str, bytes]:
    """The parts of the copy, whose sheets come in the order of the original's."""
    with ZipFile(io.BytesIO(copy)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    book = openpyxl.load_workbook(io.BytesIO(original), read_only=True)
    with ZipFile(io.BytesIO(original)) as archive:
        for number, sheet in enumerate(book.worksheets, 1):
            cells = ElementTree.fromstring(archive.read(sheet._worksheet_path)).iterfind(".//{*}c")  # type: ignore[attr-defined]
            stored = {cell.get("r", ""): (cell.get("t", "n"), cell.findtext("{*}v") or "") for cell in cells}
            name = f"xl/worksheets/sheet{number}.xml"
            parts[name] = _CELL.sub(partial(_restored, stored), parts[name].decode()).encode()
    return parts


def _restored(stored: dict[str, tuple[str, str]], cell: re.Match[str]) -> str:
    address, attributes, formula = cell.groups("")
    kind, value = stored.get(address, ("s", ""))
    if not value or kind not in (("n", "str", "b", "e") if formula else ("n",)):
        return cell[0]
    attributes = re.sub(r' t="\w+"', "", attributes)
    return f'<c r="{address}"{attributes} t="{kind}">{formula}<v>{escape(value)}</v>'
