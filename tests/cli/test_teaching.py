"""An exercise for each student, and grading the folder that comes back."""

import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import nipals
from tests.checks.hand.students import Student, flat
from tests.engines import Cells
from tests.workbook.worksheet.test_marking import filled, work


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def data_of(path):
    cells = Cells(path)
    return cells["data_X"].tolist(), cells["data_Y"].tolist()


def test_each_student_gets_an_easy_exercise_and_a_right_key(cli):
    assert cli("worksheet", "--students", "6", "-o", "class").status == 0
    tables = [data_of(f"class/exercise-0{i}.xlsx") for i in range(1, 7)]
    assert len(set(map(str, tables))) == 6
    for i, (X, Y) in enumerate(tables, 1):
        assert set(flat([X, Y])) <= set(range(1, 10))
        assert not (np.mean(np.c_[X, Y], axis=0) % 1).any()
        key, exact = Cells(f"class/keys/key-0{i}.xlsx"), Student(decimals=12).work(X, Y)
        for name, cells in exact.items():
            assert key[name].ravel() == pytest.approx(flat(cells), abs=1e-8)
        values = np.linalg.svd(np.array(exact["E_0"]).T @ exact["F_0"], compute_uv=False)
        assert values[1] < 0.7 * values[0]
    cli("worksheet", "--students", "2", "-o", "again")
    cli("worksheet", "--students", "2", "-o", "other", "--seed", "1")
    assert data_of("again/exercise-02.xlsx") == tables[1] != data_of("other/exercise-02.xlsx")


@pytest.mark.parametrize(
    "options",
    [
        "--example wine --passes 2 --convention wold",
        "--method pca --passes 1",
        "--convention islr -n 1",
        "--method simpls --scale none --ask w,R,vip,mean_X,EF,explained_y",
        "--convention geladi --ddof 0 --ask t --self-check",
    ],
)
def test_keys_pass(cli, options):
    assert cli("worksheet", "--students", "1", "-o", "class", *options.split()).status == 0
    assert cli("check", "class/keys/key-01.xlsx").status == 0


def test_ask_picks_the_quantities(cli, tmp_path):
    cli("worksheet", "--example", "wine", "--ask", "w,t_1", "--ask", "coef", "-o", "a.xlsx")
    assert nipals.check_worksheet("a.xlsx").blank == ("w_1", "t_1", "w_2", "coef")
    path = filled(tmp_path / "a.xlsx", {name: work()[name] for name in ("w_1", "t_1", "w_2", "coef")})
    assert nipals.check_worksheet(path).summary == "OK (25 of 25 cells right; 4 passed)"
    book = openpyxl.load_workbook(path)
    del book.defined_names["w_2"]
    book.save(path)
    assert nipals.check_worksheet(path).verdict == "INCOMPLETE"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--example wine --ask w_3 -o a.xlsx", "there is no w_3"),
        ("--example wine --ask k -o a.xlsx", "not a quantity"),
        ("--example wine --ask , -o a.xlsx", "at least one"),
        ("--example wine --seed 1 -o a.xlsx", "--students"),
        ("--students 2 -o a.xlsx", "names a folder"),
        ("--students 2 --method opls -o a", "does not offer"),
        ("--example wine --scale pareto --self-check -o a.xlsx", "does not offer"),
        ("--students 0 -o a", "1 or more"),
        ("--students 1001 -o a", "up to 1,000"),
        ("--students 2 --ask w_3 -o a", "there is no w_3"),
        ("--students 2 --example questionnaires -o a", "up to 30 rows"),
        ("--students 2 --example wine -n 5 -o a", "room for 4"),
    ],
)
def test_refusals_write_nothing(cli, tmp_path, options, words):
    outcome = cli("worksheet", *options.split())
    assert (outcome.status, words in outcome.err, list(tmp_path.iterdir())) == (2, True, [])


@pytest.fixture
def handed_in(cli, tmp_path):
    cli("worksheet", "--students", "4", "-o", "class")
    paths = sorted((tmp_path / "class").glob("*.xlsx"))
    for path, name, slip in zip(paths, ("Ann", "=Bo", "Cy"), ("", "b left out", ""), strict=False):
        filled(path, Student(slip=slip).work(*data_of(path)) | {"student_name": [f" {name}"]}, path.name)
    X, Y = data_of(paths[0])
    filled(paths[3], Student().work(X, Y) | {"data_X": X, "data_Y": Y}, paths[3].name)
    return paths


@pytest.mark.parametrize("output", ["class", "class/marked", "elsewhere"])
def test_a_folder_gives_marked_copies_and_a_grade_table_however_often(cli, handed_in, output):
    Path("class/notes.txt").write_text("due on Friday")
    before = [path.read_bytes() for path in handed_in]
    first, again = (cli("check", "class", "-o", output, "--json") for _ in range(2))
    assert (first.status, first.json) == (1, again.json)
    rows = [
        (row["student"], row["verdict"], row["edited"], row["same_data_as"]) for row in first.json["files"]
    ]
    assert rows == [
        ("Ann", "OK", False, [str(Path("class/exercise-04.xlsx"))]),
        ("=Bo", "FAILED", False, []),
        ("Cy", "OK", False, []),
        ("", "OK", True, [str(Path("class/exercise-01.xlsx"))]),
    ]
    assert "notes.txt" in first.json["notes"][0]
    assert nipals.check_worksheet(f"{output}/exercise-02-marked.xlsx").first_failure.name == "F_1"
    table = [cell.value for row in openpyxl.load_workbook(f"{output}/grades.xlsx")["Marks"] for cell in row]
    assert {"=Bo", "data changed; same data as exercise-01.xlsx"} <= set(table)
    assert [path.read_bytes() for path in handed_in] == before


def test_no_work_is_replaced_and_no_file_is_lost(cli, handed_in):
    for folder in ("ann", "bo"):
        Path("in", folder).mkdir(parents=True)
        shutil.copy(handed_in[0], f"in/{folder}/work.xlsx")
    Path("in/broken.xlsx").write_text("no workbook")
    assert cli("check", "in", "-o", "out").status == 2
    assert len(list(Path("out").glob("*/work-marked.xlsx"))) == 2
    filled(Path("out/ann/work-marked.xlsx"), {"b_1": [1]}, "work-marked.xlsx")
    assert "--force" in cli("check", "in", "-o", "out").err
    assert "input file" in cli("check", "class", "-o", handed_in[0], "--force").err
    assert "saved again" in cli("worksheet", "--students", "4", "-o", "class").err


def test_one_exercise_for_all_is_no_sharing(cli, tmp_path):
    cli("worksheet", "--example", "wine", "-o", "a.xlsx")
    filled(tmp_path / "a.xlsx", work(), "b.xlsx")
    assert "same data" not in cli("check", ".").out
