"""The file itself: its digits, its text, its limits, and what a failure leaves behind."""

import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import nipals
from nipals.workbook import xlsx
from nipals.workbook.book import Book
from tests.engines import Cells, recalculated
from tests.support import hard_case, problem

TRACE = nipals.trace(*problem(0, 8, 4, 2), 2)


def sheets_xml(path):
    with zipfile.ZipFile(path) as archive:
        return "".join(
            archive.read(name).decode() for name in archive.namelist() if "worksheets/sheet" in name
        )


@pytest.mark.parametrize("mode", ["live", "values"])
def test_stored_values_keep_every_digit(tmp_path, mode):
    path = nipals.write_workbook(TRACE, tmp_path / "a.xlsx", mode)
    cells = Cells(path)
    for name in ("E_0", "w_1", "t_2", "b_2", "E_2", "F_2", "coef", "intercept", "fitted"):
        assert cells[name].ravel().tolist() == np.ravel(TRACE[name]).tolist(), name
    assert (cells["data_X"] == TRACE.data.X).all()
    assert cells.status.startswith("OK")
    assert ("</f>" in sheets_xml(path)) == (mode == "live")
    assert TRACE["b_1"] in pd.read_excel(path, "Model").to_numpy()


def test_each_block_keeps_its_own_look(tmp_path):
    cells = Cells(nipals.write_workbook(TRACE, tmp_path / "a.xlsx"))
    expected = {
        "data_X": "General",
        "E_0": "0.0000",
        "explained": "0.00%",
        "varies_X": "0",
        "rest_X": "0.0E+00",
    }
    for name, number_format in expected.items():
        sheet, left, top, *_ = cells.place(name)
        cell = cells.book[sheet].cell(top, left)
        assert (cell.number_format, cell.font.color.rgb == "FF0000FF") == (number_format, name == "data_X")


def test_formulas_read_like_the_algebra(tmp_path):
    xml = sheets_xml(nipals.write_workbook(TRACE, tmp_path / "a.xlsx"))
    assert ">E_0-MMULT(t_1,TRANSPOSE(p_1))</f>" in xml


def test_formulas_stay_within_excels_limits(tmp_path):
    """8,192 characters, 255 arguments and 255 characters of literal text (Excel's published limits)."""
    X, Y = problem(0, 24, 22, 1)
    xml = sheets_xml(nipals.write_workbook(nipals.trace(X, Y, 15), tmp_path / "a.xlsx"))
    formulas = re.findall(r"<f[ >][^<]*</f>", xml)
    assert max(map(len, formulas)) < 8192
    assert max(len(text) for formula in formulas for text in formula.split('"')[1::2]) < 255


def test_the_same_input_gives_the_same_bytes(tmp_path):
    first, second = (nipals.write_workbook(TRACE, tmp_path / name) for name in ("a.xlsx", "b.xlsx"))
    assert first.read_bytes() == second.read_bytes()
    with zipfile.ZipFile(first) as archive:
        assert {part.date_time[0] for part in archive.infolist()} == {1980}
        assert archive.read("docProps/core.xml").count(b"2000-01-01") == 2


def test_labels_stay_text(tmp_path):
    labels = ["=1+1", "<b>&amp;\"'", "a\x01b", " 007 #%r"]
    X, Y = problem(0, 4, 4, 2)
    trace = nipals.trace(pd.DataFrame(X, labels, labels), pd.DataFrame(Y, labels, labels[1:3]), 2)
    path = nipals.write_workbook(trace, tmp_path / "a.xlsx")
    headings = openpyxl.load_workbook(path)["Data"][6][1:5]
    assert [cell.data_type for cell in headings] == ["s"] * 4
    assert [openpyxl.utils.escape.unescape(cell.value) for cell in headings] == labels
    assert recalculated(path).read("Data", 6, 2) == "=1+1"


def test_a_failure_leaves_the_earlier_file_whole(tmp_path, monkeypatch):
    path = tmp_path / "a.xlsx"
    path.write_text("earlier")

    def disk_full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(xlsx, "sheet_data", disk_full)
    with pytest.raises(nipals.InputError, match="No space left"):
        nipals.write_workbook(TRACE, path, force=True)
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]


def test_the_input_file_is_refused_under_any_name(tmp_path):
    path = nipals.write_workbook(TRACE, tmp_path / "a.xlsx")
    (tmp_path / "link.xlsx").symlink_to(path)
    with pytest.raises(nipals.InputError, match="is an input file"):
        nipals.write_workbook(nipals.trace(*nipals.read_table(path)), tmp_path / "link.xlsx")


def test_units_beyond_a_spreadsheet_get_values(tmp_path):
    trace = nipals.trace(*hard_case("huge_unscaled"), 2, scale=False)
    with pytest.warns(nipals.NipalsWarning, match="units"):
        path = nipals.write_workbook(trace, tmp_path / "a.xlsx")
    assert (Cells(path)["coef"] == trace["coef"]).all()
    assert "#NUM" not in sheets_xml(path)
    with pytest.raises(nipals.InputError, match="cannot be live"):
        nipals.write_workbook(trace, path, "live")


@pytest.mark.parametrize(
    ("shape", "advice"),
    [((3, 16_400, 1), "16,380 predictors"), ((2000, 1000, 1), "without the residual sheets")],
)
def test_too_large_says_what_would_fit(tmp_path, shape, advice):
    model = nipals.fit(*problem(0, *shape), min(10, shape[0] - 1))
    with pytest.raises(nipals.InputError, match=advice):
        nipals.write_workbook(model, tmp_path / "a.xlsx", "values")
    assert not list(tmp_path.iterdir())


def test_leaving_out_the_residuals(tmp_path):
    cells = Cells(nipals.write_workbook(TRACE, tmp_path / "a.xlsx", "values", residuals=False))
    assert "E_1" not in cells
    assert (cells["coef"] == TRACE["coef"]).all()


@pytest.mark.parametrize("name", ["c", "R", "w1", "R2", "PC1", "R1C1", "a b", "T_1"])
def test_names_that_excel_refuses(name):
    sheet = Book("").sheet("Sheet")
    sheet.put(3, 1, 1.0, name="t_1")
    with pytest.raises(ValueError, match="not a legal, new name"):
        sheet.put(4, 1, 1.0, name=name)
