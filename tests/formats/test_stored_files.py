"""Files as each format version wrote them still open. They are never rebuilt: a new format adds a folder."""

from pathlib import Path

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
