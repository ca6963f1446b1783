import shlex
import shutil

import openpyxl
import pytest

from nipals.cli import check, worksheet
from nipals.reading.examples import example_path
from tests.workbook.worksheet.test_marking import filled, work

WINE = (example_path("wine"), "--y", "Hedonic:Dessert")


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def typed(cli, tmp_path):
    def run(text, *options):
        (tmp_path / "mine.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
        return cli("check", *WINE, "--answers", "mine.txt", *options)

    return run


def test_the_examples_run(cli):
    assert cli(*shlex.split(check.EXAMPLE)[1:]).status == 0
    assert cli(*shlex.split(worksheet.EXAMPLE)[1:]).status == 0
    assert cli("check", "exercise.xlsx").status == 1


@pytest.mark.parametrize(
    "text",
    [
        "w_1: -0.51 0.20 0.57 0.61",
        "\ufeff# mine\r\nW1 = [−0.51, .20,0.57, _]  # unsure\r\nt_1:\r\n",
        "w_1: -0,51 0,20\n  0,57 0,61",
        "F_0:\n1.34 0.94 1.26\n0.45 0.94 0\n0 0 -0.63; -1.34 -0.47 0.63\n-0.45 -1.41 -1.26",
        "F_0: [[1.34, 0.94, 1.26], [0.45, 0.94, 0], [?, ?, ?], [?, ?, ?], [?, ?, ?]]",
    ],
)
def test_typed_files(typed, text):
    assert [finding["status"] for finding in typed(text, "--json").json["findings"]] == ["passed"]


def test_a_slip_is_reported_with_its_line(typed):
    outcome = typed("w_1: -0.51 0.20 0.57 0.61\n\nt_1: 0.45 0.54 0 0.43 -0.56", "-o", "marked.xlsx")
    assert outcome.status == 1
    assert "t_1[Wine 4], at line 3" in outcome.out
    assert "a lost sign" in outcome.out
    assert "Answers" in openpyxl.load_workbook("marked.xlsx").sheetnames


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("b_1: 2\nk_1: 1", "mine.txt, line 2: 'k_1' is not a quantity"),
        ("w_1: 1 2 3", "mine.txt: w_1 needs 4 numbers"),
        ("b_1: 2\nb_1: 3", "line 2: b_1 is given twice"),
        ("1 2 3", "start with a name"),
        (b"b_1: \xff", "not UTF-8"),
    ],
)
def test_unusable_typed_files(typed, text, words):
    outcome = typed(text)
    assert (outcome.status, outcome.out) == (2, "")
    assert words in outcome.err


def test_ranges_of_ones_own_workbook(cli):
    book = openpyxl.Workbook()
    book.active.title = "My work"
    for line in example_path("wine").read_text().splitlines():
        book.active.append([int(cell) if cell.isdigit() else cell for cell in line.split(",")])
    for row, value in enumerate([-0.51, 0.2, None, 0.16], 21):
        book.active.cell(row, 3, value)
    book.save("own.xlsx")
    own = ("check", "own.xlsx", "--x", "B2:E6", "--y", "F2:H6", "--answer")
    slip = cli(*own, "w_1='My work'!C21:C24", "--json").json["first_failure"]
    assert (slip["address"], slip["cause"]) == ("My work!C24", "swapped digits")
    assert cli("check", *WINE, "--answers", "own.xlsx", "--answer", "w_1=C21:C24").status == 1
    assert "must name one of the sheets" in cli(*own, "w_1=Other!C21:C24").err
    assert "limit" in cli(*own, "w_1=A1:Z99999").err
    assert (
        "input file"
        in cli("check", *WINE, "--answers", "own.xlsx", "--answer", "b_1=C21", "-o", "own.xlsx").err
    )


def test_a_class_gets_one_table(cli, tmp_path):
    cli("worksheet", *WINE, "-o", "blank.xlsx")
    filled(tmp_path / "blank.xlsx", work(), "a.xlsx")
    filled(tmp_path / "blank.xlsx", work(slip="b left out"), "b.xlsx")
    shutil.copy("a.xlsx", "c.xlsx")
    (tmp_path / "broken.xlsx").write_text("not a workbook")
    assert cli("check", "a.xlsx", "c.xlsx").status == 0
    assert cli("check", "a.xlsx", "blank.xlsx").status == 1
    outcome = cli("check", "a.xlsx", "broken.xlsx", "b.xlsx", "-o", "class.xlsx")
    rows = {line.split()[0]: line for line in outcome.out.splitlines() if line}
    assert outcome.status == 2
    assert [rows[name].split()[1] for name in ("a.xlsx", "broken.xlsx", "b.xlsx")] == [
        "OK",
        "unreadable",
        "FAILED",
    ]
    assert "b left out" in rows["b.xlsx"]
    assert "Marks" in openpyxl.load_workbook("class.xlsx").sheetnames
    assert [file["ok"] for file in cli("check", "a.xlsx", "b.xlsx", "--json").json["files"]] == [True, False]
    assert "input file" in cli("check", "a.xlsx", "b.xlsx", "-o", "b.xlsx").err


@pytest.mark.parametrize(
    "arguments",
    [
        (),
        ("--example", "wine"),
        WINE,
        (*WINE, "--answer", "w_1"),
        ("--example", "wine", "--answer", "b_1=A1"),
    ],
)
def test_incomplete_commands(cli, arguments):
    assert cli("check", *arguments).status == 2
