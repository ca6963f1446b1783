"""Files as each format version wrote them still open. They are never rebuilt: a new format adds a folder."""

from pathlib import Path

import openpyxl
import pytest

import nipals

FIRST = Path(__file__).with_name("1")


def test_an_audit_book_brings_its_data_and_settings():
    found, (X, Y) = nipals.read_table(FIRST / "cement-pcr.xlsx"), nipals.load_example("cement")
    assert (found.X.tolist(), found.Y.tolist()) == (X.tolist(), Y.tolist())
    assert (found.X.column_names, found.X.row_names) == (X.column_names, X.row_names)
    assert (found.settings.method, found.n_components) == ("pcr", 3)


def test_worksheets_are_marked():
    assert "w_1" in nipals.check_worksheet(FIRST / "wine-worksheet.xlsx").blank
    assert nipals.check_worksheet(FIRST / "wine-marked.xlsx").first_failure.name == "F_1"


def test_worksheets_of_format_2_are_marked():
    report = nipals.check_worksheet(FIRST.with_name("2") / "wine-self-check.xlsx")
    assert (report.student, report.first_failure.cell) == ("A student", "t_1[Wine 4]")
    assert (report.score, report.asked, report.blank) == (8, 10, ("b_1",))


@pytest.mark.parametrize(("book", "example"), [("wine", "wine"), ("linnerud-correlation", "linnerud")])
def test_books_with_two_tables_bring_their_data(book, example):
    found, (X, Y) = nipals.read_table(FIRST / f"{book}.xlsx"), nipals.load_example(example)
    assert (found.X.tolist(), found.Y.tolist()) == (X.tolist(), Y.tolist())
    assert (found.X.column_names, found.Y.column_names) == (X.column_names, Y.column_names)
    assert (found.X.row_names, found.settings.scale) == (X.row_names, True)


def test_two_tables_that_were_sorted_apart_are_refused(tmp_path):
    book = openpyxl.load_workbook(FIRST / "wine.xlsx")
    book["Data"]["G7"], book["Data"]["G8"] = "Wine 2", "Wine 1"
    book.save(tmp_path / "sorted.xlsx")
    with pytest.raises(nipals.InputError, match="sort both alike"):
        nipals.read_table(tmp_path / "sorted.xlsx")


def test_books_of_format_2_bring_their_data_and_settings():
    for name, example, method in (("cement-opls", "cement", "opls"), ("wine-pca", "wine", "pca")):
        found, (X, Y) = nipals.read_table(FIRST.with_name("2") / f"{name}.xlsx"), nipals.load_example(example)
        assert (found.X.tolist(), found.X.row_names) == (X.tolist(), X.row_names)
        assert found.Y.tolist() == (Y[:, :0] if method == "pca" else Y).tolist()
        assert found.settings.method == method
