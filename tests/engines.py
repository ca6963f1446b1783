"""Real spreadsheet programs: recalculate a workbook from scratch, and draw its sheets."""

import re
import shutil
import subprocess
import warnings
import zipfile

import numpy as np
import openpyxl
import pytest
from openpyxl.utils import get_column_letter, range_boundaries


def _needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


ENGINES = [
    "ironcalc",
    pytest.param("gnumeric", marks=_needs("ssconvert")),
    pytest.param("libreoffice", marks=_needs("soffice")),
]
_ALWAYS_RECALCULATE = """<?xml version="1.0"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry"><item
oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>0</value></prop></item></oor:items>"""


class Cells:
    """A workbook's values by defined name: `cells["w_1"]` is a 2-D array, and `cells.status` a text."""

    def __init__(self, path, read=None):
        self.book = openpyxl.load_workbook(path, data_only=True, read_only=read is not None)
        self.read = read or (lambda sheet, i, j: self.book[sheet].cell(i, j).value)
        self.book.close()

    def place(self, name):
        ((sheet, cells),) = self.book.defined_names[name].destinations
        return sheet, *range_boundaries(cells)

    def __contains__(self, name):
        return name in self.book.defined_names

    def __getitem__(self, name):
        sheet, left, top, right, bottom = self.place(name)
        rows = [[self.read(sheet, i, j) for j in range(left, right + 1)] for i in range(top, bottom + 1)]
        numeric = all(isinstance(value, int | float) for row in rows for value in row)
        return np.array(rows, dtype=float if numeric else object)

    @property
    def status(self):
        return self["status"][0, 0]


def tampered(path, edits=None):
    """A copy in which every formula's stored value is wrong, and named blocks hold `edits`.

    `edits` maps a name to a whole new block, or to {(i, j): number, text or None}.
    """
    cells, changes = Cells(path, read=lambda *_: None), {}
    for name, new in (edits or {}).items():
        sheet, left, top, *_ = cells.place(name)
        for (i, j), value in new.items() if isinstance(new, dict) else np.ndenumerate(new):
            changes.setdefault(sheet, {})[f"{get_column_letter(left + j)}{top + i}"] = value
    copy = path.with_name(f"tampered-{path.name}")
    parts = {f"xl/worksheets/sheet{i + 1}.xml": title for i, title in enumerate(cells.book.sheetnames)}
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy, "w") as target:
        for part in source.namelist():
            data = source.read(part)
            target.writestr(
                part, _tamper(data.decode(), changes.get(parts[part], {})) if part in parts else data
            )
    return copy


def _tamper(xml, changes):
    computed = set()
    for left, top, right, bottom in map(range_boundaries, re.findall(r'<f t="array" ref="([^"]+)"', xml)):
        computed.update(
            f"{get_column_letter(j)}{i}" for j in range(left, right + 1) for i in range(top, bottom + 1)
        )
    changes = dict(changes)

    def rewrite(match):
        if match[1] in changes:
            value = changes.pop(match[1])
            if isinstance(value, str):
                return f'<c r="{match[1]}" t="inlineStr"><is><t>{value}</t></is></c>'
            return "" if value is None else f'<c r="{match[1]}"><v>{float(value)!r}</v></c>'
        if match[1] in computed or "<f" in match[0]:
            return re.sub(r"<v>.*?</v>", "<v>777</v>", re.sub(r' t="[be]"', "", match[0]))
        return match[0]

    xml = re.sub(r'<c r="([A-Z]+\d+)"[^>]*?(?:/>|>.*?</c>)', rewrite, xml, flags=re.DOTALL)
    for cell, value in changes.items():  # cells in rows below all others
        row = f'<row r="{cell.lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")}"><c r="{cell}"><v>{value}</v></c></row>'
        xml = xml.replace("</sheetData>", row + "</sheetData>")
    return xml


def recalculated(path, engine="ironcalc", edits=None):
    """The book's values once `engine` has recomputed a tampered copy."""
    copy = tampered(path, edits)
    if engine == "ironcalc":
        import ironcalc

        model = ironcalc.load_from_xlsx(str(copy), "en", "UTC")
        model.evaluate()
        cells = Cells(
            copy, lambda sheet, i, j: model.get_cell_value(cells.book.sheetnames.index(sheet), i, j)
        )
        return cells
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # openpyxl finds fault with Gnumeric's styles
        return Cells(saved_by(engine, copy))


def saved_by(engine, path, suffix="xlsx"):
    """The file as Gnumeric or LibreOffice saves it after recalculating."""
    folder = path.parent / engine
    (folder / "profile/user").mkdir(parents=True, exist_ok=True)
    result = folder / f"{path.stem}.{suffix}"
    if engine == "gnumeric":
        command = ["ssconvert", "--recalc", path, result]
    else:
        (folder / "profile/user/registrymodifications.xcu").write_text(_ALWAYS_RECALCULATE)
        profile = f"-env:UserInstallation={(folder / 'profile').resolve().as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", suffix, "--outdir", folder, path]
    subprocess.run(command, check=True, capture_output=True, timeout=600)
    return result


def page_images(path, resolution=70):
    """One PNG for each page that LibreOffice prints."""
    pdf = saved_by("libreoffice", path, "pdf")
    subprocess.run(["pdftoppm", "-png", "-r", str(resolution), pdf, pdf.with_suffix("")], check=True)
    return sorted(pdf.parent.glob(f"{pdf.stem}-*.png"))
