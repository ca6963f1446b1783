"""Worksheets that mark themselves, in real spreadsheet engines."""

import numpy as np
import openpyxl
import pytest

import nipals
from nipals.workbook.worksheet.writing import Request, key_book
from tests import office
from tests.checks.hand.students import flat
from tests.engines import ENGINES, Cells, recalculated
from tests.workbook.worksheet.test_marking import X, Y, work
from tests.workbook.worksheet.typing_in import both_verdicts, first_slip, typed


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    path = tmp_path_factory.mktemp("self-check") / "exercise.xlsx"
    return nipals.write_worksheet(nipals.trace(X, Y, 2), path, self_check=True)


def test_it_shows_no_answer_and_holds_none_while_blank(blank):
    book = openpyxl.load_workbook(blank, data_only=True)
    assert Cells(blank).status == typed(blank, {}).status == "INCOMPLETE (0 of 179 cells right)"
    assert book["Checking"].sheet_state == "veryHidden"
    cells = [cell for row in book["Checking"] for cell in row if isinstance(cell.value, int | float)]
    assert {cell.number_format for cell in cells} == {";;;"}
    answers = abs(np.array(flat([work()[name] for name in ("w_1", "b_1", "p_2", "coef")])))
    held = np.unique([abs(cell.value) for cell in cells])
    assert abs(held[:, None] - answers[answers > 0.05]).min() > 1e-4
    assert not any(isinstance(cell.value, int | float) for row in book["Answers"] for cell in row)


@pytest.mark.parametrize("traits", [{"decimals": 2}, {"signs": (-1, -1)}, {"habit": "truncates"}])
def test_honest_work_is_ok(blank, traits):
    assert typed(blank, work(**traits)).status == "OK (179 of 179 cells right)"


def test_a_slip_costs_its_cell_and_the_rest_follows_from_it(blank):
    cells = typed(blank, work(slip="lost sign", target="t_1", spot=0.75))
    assert cells.status == "FAILED: the first slip is in t_1 (178 of 179 cells right)"
    assert sorted(cells["marks_t_1"].ravel()) == [*["OK"] * 4, "wrong"]


def test_text_blanks_zeros_and_one_decimal(blank):
    cells = typed(blank, {"w_1": [0.51, "about", None, "=1/0"]})
    assert cells["marks_w_1"].ravel().tolist() == ["OK", "not a number", "", "not a number"]
    assert typed(blank, {"t_2": work()["t_2"]}).status == "INCOMPLETE (5 of 179 cells right)"
    zeros = typed(blank, {name: np.zeros(np.shape(cells)) for name, cells in work().items()})
    assert {*zeros["marks_b_1"].ravel(), zeros["marks_p_1"][0, 0]} == {"wrong"}
    for traits in ({"decimals": 1, "habit": "spreadsheet"}, {"scale": False}, {"ddof": 0}):
        assert first_slip(typed(blank, work(**traits)).status) == "E_0"


@pytest.mark.parametrize("slipped", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_it_agrees_with_the_checker(seed, slipped, tmp_path):
    case, sheet, check = both_verdicts(seed, slipped, tmp_path)
    assert sheet == check == (case.first or None)


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("pls", {"passes": 2}),
        ("pls", {"convention": "nag"}),
        ("simpls", {"convention": "dejong"}),
        ("pcr", {}),
        ("canonical", {}),
        ("pca", {"passes": 1}),
    ],
)
def test_other_methods_and_passes(method, options, tmp_path):
    trace = nipals.trace(X, None if method == "pca" else Y, 2, method=method)
    path = nipals.write_worksheet(trace, tmp_path / "a.xlsx", self_check=True, **options)
    blocks = key_book(trace, Request(**options)).blocks
    answers = {name: blocks[name].value.round(3) for name in nipals.check_worksheet(path).blank}
    assert typed(path, answers).status.startswith("OK")
    answers["p_2"][1] *= 1.2
    assert first_slip(typed(path, answers).status) == "p_2"


@pytest.mark.parametrize("engine", ENGINES[1:])
def test_other_engines(blank, engine):
    sheet = work(slip="deflating with w")
    edits = {
        name: np.reshape(cells, Cells(blank)[name].shape) for name, cells in sheet.items() if name[-1] in "01"
    }
    assert first_slip(recalculated(blank, engine, edits).status) == "E_1"


@pytest.mark.skipif(not office.is_installed(), reason="needs LibreOffice and python3-uno")
def test_typing_in_libreoffice_at_its_default_settings(blank, tmp_path):
    with office.Office(tmp_path) as program:
        program.open(blank)
        for row, text in enumerate(["-0.51", "0.20", "0.75"]):
            program.do("type", "w_1", row, 0, text)
        assert program["marks_w_1"].ravel().tolist() == ["OK", "OK", "wrong", ""]
        program.do("type", "w_1", 2, 0, "0.57")
        assert program.status == "INCOMPLETE (3 of 179 cells right)"
        for name, cells in work(decimals=3).items():
            program.do("paste", name, np.reshape(cells, program[name].shape).tolist())
        assert program.status == "OK (179 of 179 cells right)"
        saved = program.save(tmp_path / "done.xlsx")
    assert nipals.check_worksheet(saved).summary == "OK (179 of 179 cells right; 21 passed)"


def test_what_cannot_check_itself(tmp_path):
    with pytest.raises(nipals.InputError, match="and not vip"):
        nipals.write_worksheet(nipals.trace(X, Y, 1), tmp_path / "a.xlsx", self_check=True, ask="vip")
    wide = np.random.default_rng(0).normal(size=(30, 20))
    with pytest.raises(nipals.InputError, match="up to 500 cells"):
        nipals.write_worksheet(nipals.trace(wide, wide[:, 0], 1), tmp_path / "a.xlsx", self_check=True)
