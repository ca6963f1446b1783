"""Workbooks: other people's and our own."""

import datetime
import shutil
import struct
import subprocess
import zipfile

import numpy as np
import openpyxl
import pytest

import nipals
from nipals import InputError, read_table
from nipals.core.settings import Settings
from nipals.reading.formats import spreadsheet
from nipals.reading.saved import read_saved
from tests.support import ROOT

LEFT = [["Wine", "Price", "Sugar"], ["A", 7.5, 7], ["B", 4.25, 3], ["C", 10.5, 5], ["D", 16.75, 8]]
RIGHT = [["Taste", "Meat"], [14, 7], [10, 1], [8, 5], [2, 4]]
WHOLE = [left + right for left, right in zip(LEFT, RIGHT, strict=True)]
X, Y = [row[1:] for row in LEFT[1:]], RIGHT[1:]


def assert_wines(data, names=True):
    assert (data.X.tolist(), data.Y.tolist(), data.X.row_names) == (X, Y, tuple("ABCD"))
    assert not names or data.X.column_names + data.Y.column_names == ("Price", "Sugar", "Taste", "Meat")


@pytest.mark.parametrize(
    "choice",
    [
        {},
        {"y": "taste,meat"},
        {"x": "C4:D7", "y": "F4:G7"},
        {"x": "b3:d7", "y": "$F$3:$G$7"},
        {"x": "C3:D99", "y": "'My data'!F4:G99"},
        {"y": "F4:G7"},
        {"x": "B3:D7", "y": "Taste:Meat"},
    ],
)
def test_blocks_side_by_side_away_from_the_corner(book, choice):
    cells = {"A1": [["Tasting", None, 2024]], "B2": [[None, "X", None, None, "Y"]], "B3": LEFT, "F3": RIGHT}
    cells["B8"] = [["Total", 39, 23, None, 34, 17]]
    assert_wines(read_table(book(**{"My data": cells}), **choice))


def test_ranges_one_above_the_other_and_on_two_sheets(book):
    lower = [[row[0], *row[3:]] for row in (WHOLE[0], *WHOLE[:0:-1])]
    path = book(S={"A1": LEFT, "A8": lower}, T={"C2": RIGHT})
    assert_wines(read_table(path, "B9:C12", "B2:C5", sheet="s"))
    assert_wines(read_table(path, "T!C3:D6", "S!B2:C5"))
    assert_wines(read_table(book(S={"A1": LEFT}, T={"C2": RIGHT}), sheet="S", y_sheet="T"))


def test_ranges_without_names(book):
    data = read_table(book(S={"A4": LEFT[1:], "E4": RIGHT[1:]}), "E4:F7", "B4:C7")
    assert_wines(data, names=False)
    assert data.X.column_names == ("B", "C")


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ("B2:C5", "E2:F4", "X has 4 rows.*Y has 3"),
        ("B2:E5", "E2:F5", "overlap"),
        ("B2:C5", "K2:L5", "are empty"),
        ("B2:C5", "E2:H5", "reaches column H"),
    ],
)
def test_bad_ranges(book, x, y, message):
    with pytest.raises(InputError, match=message):
        read_table(book(S={"A1": LEFT, "E1": RIGHT}), y, x)


def test_a_column_name_wins_over_a_range(book):
    path = book(S={"A1": [["Wine", "a2", "b5", "Taste", "Meat"], *WHOLE[1:]]})
    data = read_table(path, "Taste,Meat", "A2:B5")
    assert data.X.tolist() == X
    assert "means the columns of those names; for the cells, write '$A$2:$B$5'" in data.notes[0]
    assert read_table(path, "Taste", "$A$2:$B$5").X.column_names == ("a2",)
    with pytest.raises(InputError, match=r"no column 'C5'.*\$A\$2:\$C\$5"):
        read_table(path, "Taste", "A2:C5")


def test_blocks_with_their_own_labels(book):
    right = [[row[0], *row[3:]] for row in WHOLE]
    assert_wines(read_table(book(S={"A1": LEFT, "E1": right})))
    with pytest.raises(InputError, match="row 2 is 'A' on the left and 'D' on the right"):
        read_table(book(S={"A1": LEFT, "E1": [right[0], *right[:0:-1]]}), "Taste", "Price")


def test_the_choice_of_sheet(book):
    path = book(Notes={"A1": [["Read me"]]}, Other={"A1": [["a"], [1]]}, Data={"A1": WHOLE})
    assert_wines(read_table(path, "Taste,Meat"))
    path = book(Old={"A1": WHOLE[:3]}, New={"A1": WHOLE})
    assert_wines(read_table(path, "Taste,Meat", sheet=2))
    with pytest.raises(InputError, match="'Old', 'New'; choose one, as in sheet="):
        read_table(path, "Taste")
    with pytest.raises(InputError, match="no sheet 'Mew'; it has Old, New"):
        read_table(path, "Taste", sheet="Mew")


def test_numbers_as_text_dates_and_truth_values(book):
    as_text = [[f" {cell} ".replace(".", ",") for cell in row] for row in WHOLE]
    assert_wines(read_table(book(S={"A1": as_text}), "Taste,Meat"))
    rows = [[datetime.date(2024, 1, day), day % 2 == 0, day * day] for day in (1, 2, 3)]
    data = read_table(book(S={"A1": [["Day", "Wet", "y"], *rows]}), "y")
    assert (data.X.row_names[0], data.X.column_names) == ("2024-01-01", ("WetTRUE",))


def edited(path, old, new, part="xl/worksheets/sheet1.xml"):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts[part]
    parts[part] = parts[part].replace(old, new)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def test_formulas_count_by_their_stored_values(book):
    def written():
        return book(S={"A1": WHOLE, "C3": [["=1+2"]]})

    empty = next(
        tag
        for tag in (b"<v/>", b"<v />", b"<v></v>")
        if tag in zipfile.ZipFile(written()).read("xl/worksheets/sheet1.xml")
    )
    assert_wines(read_table(edited(written(), empty, b"<v>3</v>"), "Taste,Meat"))
    assert read_table(written(), "Taste", "Price").X.shape == (4, 1)
    for stored in (empty, b"<v>0</v>"):  # openpyxl stores nothing, and XlsxWriter a zero
        with pytest.raises(InputError, match=r"cell C3 .column 'Sugar'. is a formula with no stored value"):
            read_table(edited(written(), empty, stored), "Taste", missing="drop")


@pytest.mark.parametrize(("cell", "message"), [("#DIV/0!", "cell C3.*not a number"), ("#N/A", "missing.*C3")])
def test_error_cells(book, cell, message):
    with pytest.raises(InputError, match=message):
        read_table(book(S={"A1": WHOLE, "C3": [[cell]]}), "Taste")


def test_files_that_are_not_read(text, book, monkeypatch):
    for name in ("old.xls", "free.ODS", "text.xlsx"):
        with pytest.raises(InputError, match=r"save it as \.xlsx"):
            read_table(text("a,b\n1,2\n", name), "a")
    with pytest.raises(InputError, match="more than the limit"):
        read_table(book(S={"A1": WHOLE, "CA1000000": [[1]]}), "Taste")
    monkeypatch.setattr(spreadsheet, "MAX_UNZIPPED_BYTES", 1000)
    with pytest.raises(InputError, match=r"unzips to .* the limit is 1,000"):
        read_table(book(S={"A1": WHOLE}), "Taste")


WINE_X, WINE_Y = nipals.load_example("wine")


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    path = tmp_path_factory.mktemp("ours") / "wine.xlsx"
    nipals.write_workbook(nipals.trace(WINE_X / 7, WINE_Y, 2, method="pcr", scale="x", ddof=0), path)
    return path


@pytest.fixture
def edit(ours, tmp_path):
    """Type into cells of our workbook, each given by a defined name and the rows and columns from it."""

    def apply(*changes):
        workbook = openpyxl.load_workbook(ours)
        for name, down, right, value in changes:
            sheet, cells = next(workbook.defined_names[name].destinations)
            workbook[sheet][cells.split(":")[0].replace("$", "")].offset(down, right).value = value
        workbook.save(tmp_path / "edited.xlsx")
        return tmp_path / "edited.xlsx"

    return apply


def test_our_workbook_brings_its_data_and_settings(ours):
    for data in (read_table(ours), read_saved(ours)):
        assert (data.X.tolist(), data.Y.tolist()) == ((WINE_X / 7).tolist(), WINE_Y.tolist())
        assert (data.Y.column_names, data.X.row_names) == (WINE_Y.column_names, WINE_Y.row_names)
        assert (data.settings, data.n_components) == (Settings("pcr", "x", 0), 2)
    data = read_table(ours, y="meat")
    assert (data.X.shape, data.Y.column_names, data.n_components) == ((5, 4), ("Meat",), 2)
    assert data.read_new_rows(ours).tolist() == data.X.tolist()


def test_another_workbook_is_not_ours(book):
    assert read_saved(book(S={"A1": WHOLE})) is None


def test_edits_to_our_workbook(edit):
    data = read_table(
        edit(("data_X", 1, 2, 99), ("setting_scale", 0, 0, "None"), ("setting_ddof", 0, 0, None))
    )
    assert (data.X[1, 2], data.settings) == (99, Settings("pcr", False, 1))
    row = [("data_X", 5, j, j + 0.5) for j in range(4)] + [("data_Y", 5, j, j) for j in range(3)]
    assert np.hstack([*read_table(edit(*row))])[5].tolist() == [0.5, 1.5, 2.5, 3.5, 0, 1, 2]
    column = [("data_Y", -1, 3, "Fish")] + [("data_Y", i, 3, i * i) for i in range(5)]
    assert read_table(edit(*column)).Y.column_names == (*WINE_Y.column_names, "Fish")
    totals = [("data_Y", 5, j, total) for j, total in enumerate(WINE_Y.sum(axis=0))]
    assert len(read_table(edit(("data_X", 5, -1, "Total"), *totals)).X) == 5
    assert len(read_table(edit(("data_Y", 2, 0, None)), missing="drop").X) == 4


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ([("nipals_format", 0, 0, 3)], "upgrade nipals"),
        ([("setting_method", 0, 0, "ols")], "setting_method is 'ols'"),
        ([("setting_components", 0, 0, 1.5)], "setting_components is '1.5'"),
        ([("data_Y", 1, 0, "1O")], "column 'Hedonic'. is '1O'"),
        ([("data_X", 5, 0, 3)], "6 missing cells"),
    ],
)
def test_faults_in_our_workbook(edit, changes, message):
    with pytest.raises(InputError, match=message):
        read_table(edit(*changes))


def test_our_workbook_brings_its_notes_and_its_coding(text, tmp_path):
    rows = ["A,7,red,1,14", "B,4,white,5,10", "C,9,rosé's,2,8", "D,NA,red,3,2", "E,3,white,9,6"]
    rows += ["F,8,red,4,9", "G,1,rosé's,7,3"]
    first = read_table(text("\n".join(["Wine,Price,Hue,Hues,Taste", *rows])), "Taste", missing="drop")
    data, new = first, text("Hues,Hue,Price\n2,white,5\n3,red,6\n", "new.csv")
    for path in (tmp_path / "first.xlsx", tmp_path / "second.xlsx"):
        nipals.write_workbook(nipals.trace(*data, 2), path)
        data = read_table(path)
        assert data.notes == tuple(f"From the workbook: {note}" for note in first.notes)
        assert data.read_new_rows(new).tolist() == [[5, 0, 1, 2], [6, 0, 0, 3]]
        assert first.read_new_rows(path).tolist() == data.read_new_rows(path).tolist() == first.X.tolist()
    assert len(data.notes) == 2
    assert read_table(path, x="Price,Huewhite").predictors == (("Price", None), ("Huewhite", None))


def test_a_row_typed_below_the_notes_is_read(edit):
    row = [("data_X", 12, j, j + 0.5) for j in range(4)] + [("data_Y", 12, j, j) for j in range(3)]
    data = read_table(edit(*row))
    assert np.hstack([*data])[5:].tolist() == [[0.5, 1.5, 2.5, 3.5, 0, 1, 2]]
    assert "Abdi" in data.notes[0]


SHOES = 'Shoe,Last,Price,Fit\na,"Men\'s ""A""",7,3\nb,Wide,4,5\nc,Women\'s,9,1\n'


def test_categories_are_stored_as_data(text, tmp_path):
    levels = ('Men\'s "A"', "=1+1", "2", "NA", "x, y and 3 more")
    rows = [[f"s{i}", levels[i % 5], i * i % 7, i**3 % 11] for i in range(10)]
    source = text("Shoe\tLast\tPrice\tFit\n" + "".join("\t".join(map(str, row)) + "\n" for row in rows))
    X, Y = first = read_table(source, "Fit", categories="Last")
    X.notes = Y.notes = ()
    for mode in ("live", "values"):
        nipals.write_workbook(nipals.trace(X, Y, 1), tmp_path / f"{mode}.xlsx", mode)
        X, Y = data = read_table(tmp_path / f"{mode}.xlsx")
        assert sorted(data.predictors[0].levels) == sorted(levels)
        assert data.read_new_rows(source).tolist() == first.X.tolist()


def test_categories_of_format_1_come_from_its_note(text):
    data = read_table(ROOT / "tests/formats/1/shoes-categories.xlsx")
    assert data.read_new_rows(text(SHOES)).tolist() == [[0, 0, 7], [1, 0, 4], [0, 1, 9]]


def test_escaped_characters_are_decoded(book):
    header = ["Wine", "Net_x000D_\nprice", "Sugar_x005F_x0041_", "Tast_x0065_"]
    data = read_table(book(S={"A1": [header, *(row[:4] for row in WHOLE[1:])]}), "Taste")
    assert data.X.column_names == ("Net price", "Sugar_x0041_")


def test_a_strict_workbook(book):
    path = book(S={"A1": WHOLE, "E3": [["=1+2"]]})
    for part in ("xl/workbook.xml", "xl/worksheets/sheet1.xml"):
        edited(
            path, b"schemas.openxmlformats.org/spreadsheetml/2006", b"purl.oclc.org/ooxml/spreadsheetml", part
        )
    for part in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels", "_rels/.rels"):
        edited(
            path,
            b"schemas.openxmlformats.org/officeDocument/2006",
            b"purl.oclc.org/ooxml/officeDocument",
            part,
        )
    assert read_table(path, "Taste", "Price,Sugar").X.tolist() == X
    with pytest.raises(InputError, match=r"E3 .* no stored value"):
        read_table(path, "Taste")


@pytest.mark.skipif(not shutil.which("soffice"), reason="soffice is not installed")
@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_other_formats_as_libreoffice_saves_them(book, tmp_path, suffix):
    days = [["Day"], *([datetime.date(2024, 1, day)] for day in (1, 2, 3, 4))]
    errors = [
        ["Ratio", "Gap", "Wet"],
        [1, "=NA()", "=1=1"],
        ["=1/0", 2, "=1=2"],
        [3, 5, "=1=1"],
        [4, 1, "=1=2"],
    ]
    path = book(S={"B2": WHOLE, "D4": [["=1+2"]], "G2": errors, "J2": days}, Empty={})
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", suffix, "--outdir", tmp_path, path]
    subprocess.run(command, check=True, capture_output=True)
    path = path.with_suffix(f".{suffix}")
    assert_wines(read_table(path, "Taste,Meat", "Price,Sugar"))
    assert read_table(path, "Taste", "Wet", id="Day").X.row_names[0] == "2024-01-01"
    assert read_table(path, "Taste", "Wet").X.ravel().tolist() == [1, 0, 1, 0]
    for column, message in [
        ("Ratio", "G4 .* is '#DIV/0!'"),
        ("Gap", "missing cell.*H3"),
        ("Day", "not a number"),
    ]:
        with pytest.raises(InputError, match=message):
            read_table(path, "Taste", column)


def write_binary_workbook(path, rows):
    """The fewest records of [MS-XLSB] that hold a sheet of numbers and text."""

    def record(kind, content=b""):
        return (
            bytes([kind] if kind < 128 else [kind % 128 + 128, kind // 128]) + bytes([len(content)]) + content
        )

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    def links(kind, target):
        base = "http://schemas.openxmlformats.org"
        kind = f"{base}/officeDocument/2006/relationships/{kind}"
        link = f'<Relationship Id="r1" Type="{kind}" Target="{target}"/>'
        return f'<Relationships xmlns="{base}/package/2006/relationships">{link}</Relationships>'

    cells = b""
    for i, row in enumerate(rows):
        cells += record(0, struct.pack("<I", i) + bytes(13))
        for j, cell in enumerate(row):
            kind, value = (6, text(cell)) if isinstance(cell, str) else (5, struct.pack("<d", cell))
            cells += record(kind, struct.pack("<II", j, 0) + value)
    extent = record(148, struct.pack("<4I", 0, len(rows) - 1, 0, len(rows[0]) - 1))
    sheets = record(143) + record(156, struct.pack("<II", 0, 1) + text("r1") + text("S")) + record(144)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(
            "[Content_Types].xml",
            '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Default '
            'Extension="bin" ContentType="application/vnd.ms-excel.sheet.binary.macroEnabled.main"/></Types>',
        )
        archive.writestr("_rels/.rels", links("officeDocument", "xl/workbook.bin"))
        archive.writestr("xl/_rels/workbook.bin.rels", links("worksheet", "worksheets/sheet1.bin"))
        archive.writestr("xl/workbook.bin", record(131) + sheets + record(132))
        archive.writestr(
            "xl/worksheets/sheet1.bin", record(129) + extent + record(145) + cells + record(146) + record(130)
        )
    return path


def test_a_binary_workbook(tmp_path):
    assert_wines(read_table(write_binary_workbook(tmp_path / "wines.xlsb", WHOLE), "Taste,Meat"))
