"""The books in workbooks/ are what `python workbooks/build.py` writes today."""

import runpy

import openpyxl
import pytest

from tests.support import ROOT

BOOKS = runpy.run_path(str(ROOT / "workbooks/build.py"))["books"]()
# Rounding noise, and what is derived from it, differs from one processor to another.
NOISY = ("Verified", "Squarings", "Rotations")


def values(path):
    book = openpyxl.load_workbook(path, data_only=True)
    cells = (cell for sheet in book if sheet.title not in NOISY for row in sheet.iter_rows() for cell in row)
    return book.sheetnames, {
        (cell.parent.title, cell.coordinate): cell.value for cell in cells if cell.value is not None
    }


def test_every_book_has_a_recipe():
    assert {path.name for path in (ROOT / "workbooks").glob("*.xlsx")} == set(BOOKS)


@pytest.mark.parametrize("name", BOOKS)
def test_values_are_current(tmp_path, name):
    BOOKS[name](tmp_path / name)
    (sheets, fresh), (stored_sheets, stored) = values(tmp_path / name), values(ROOT / "workbooks" / name)
    assert (stored_sheets, stored.keys()) == (sheets, fresh.keys())
    for place, value in fresh.items():
        if isinstance(value, str):  # the number of passes may differ by one between processors
            assert stored[place] == value or " passes" in value, place
        else:
            assert stored[place] == pytest.approx(value, rel=1e-9, abs=1e-9), place
