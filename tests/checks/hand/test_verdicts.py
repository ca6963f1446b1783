"""No verdict says more than the written numbers show."""

import numpy as np
import pytest

import nipals
from tests.checks.hand.test_marking import ABDI, X, Y, statuses, worked


def test_a_lone_number_is_judged_in_the_default_convention():
    passing = [b for b in np.arange(2.5, 3.15, 0.02).round(2) if nipals.check(X, Y, {"b_1": b}).ok]
    assert 2.76 in passing
    assert max(abs(b - 2.7568) for b in passing) < 0.12  # what truncating every step can do
    report = nipals.check(X, Y, {"b_1": 2.5})
    assert "--convention geladi --scale x" in str(report)
    assert nipals.check(X, Y, {"b_1": 2.5}, convention="geladi", scale="x").ok


def test_so_is_one_beside_numbers_that_fit_several_conventions():
    sheet = worked(style="mixomics")
    report = nipals.check(X, Y, {"w_1": sheet["w_1"], "b_1": sheet["b_1"]})
    assert (report.first_failure.name, "mixOmics" in report.right_in[0]) == ("b_1", True)
    assert nipals.check(X, Y, {"t_1": sheet["t_1"], "b_1": sheet["b_1"]}).ok


def test_another_convention_is_in_the_headline():
    assert nipals.check(X, Y, ABDI).summary == "OK (6 passed)"
    headline = nipals.check(X, Y, worked(style="wold", scale=False)).summary
    assert "Wold" in headline
    assert "not scaled" in headline


@pytest.mark.parametrize("filler", [0, 1, 0.01])
def test_filler_is_not_carried(filler):
    report = nipals.check(X, Y, {name: np.full(np.shape(cells), filler) for name, cells in worked().items()})
    assert report.counts["carried"] == 0
    assert not any(cell.status == "carried" for mark in report.findings for cell in mark.cells)


def test_copying_e_after_scores_of_zero_is_not_carried():
    sheet = worked()
    report = nipals.check(X, Y, {"E_0": sheet["E_0"], "t_1": [0] * 5, "p_1": [0] * 4, "E_1": sheet["E_0"]})
    assert statuses(report)["E_1"] == "failed"


def test_expected_is_from_ones_own_numbers_or_says_that_it_is_not():
    w = [-0.514, 0.301, 0.571, 0.609]
    mark = nipals.check(X, Y, {"w_1": w, "t_1": [0.783, 0.558, 0.1, -0.199, -0.292]}).findings[1]
    assert "×0.301" in mark.arithmetic
    assert "E_0" in mark.basis
    report = nipals.check(X, Y, {"w_1": w, "t_1": [0.454, 0.540, 0, -0.430, -0.9]})
    assert "t_1 is expected from the corrected w_1, not from your own numbers" in " ".join(
        str(report).split()
    )


def test_a_bad_word_in_a_typed_line_costs_that_cell(cli):
    answers = ("--answer", "w_1=-0.51 #DIV/0! 0.57 -1/2", "--answer", "b_1=2.76")
    outcome = cli("check", "--example", "wine", *answers, "--json")
    assert (outcome.status, outcome.json["score"]) == (1, 3)
    assert outcome.json["first_failure"]["cell"] == "w_1[Sugar]"
