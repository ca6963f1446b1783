"""The live book of OPLS."""

import numpy as np
import pytest

import nipals
from tests.engines import ENGINES, recalculated
from tests.oracle import reference
from tests.support import assert_close, problem

X, Y = problem(1, 10, 5, 1)


def book(folder, mode="live"):
    trace = nipals.trace(*problem(0, 10, 5, 1), 3, method="opls", scale="pareto")
    return nipals.write_workbook(trace, folder / "book.xlsx", mode, convention="wold")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("mode", ["live", "compact"])
def test_it_follows_new_data_and_predicts_as_pls(tmp_path, mode, engine):
    cells = recalculated(book(tmp_path, mode), engine, {"data_X": X, "data_Y": Y})
    exact = reference(X, Y, 3, "opls", "pareto")
    assert cells.status.startswith("OK"), cells.status
    for letter in "WTPCU":
        assert_close(cells[f"model_{letter}"], exact[letter])
    assert_close(cells["coef"], reference(X, Y, 3, "pls", "pareto")["coef"])
    score, columns = exact["E"][2] @ exact["W"][:, 2], exact["E"][0].T
    assert_close(cells["s_plot"], np.c_[np.cov(score, columns)[0, 1:], np.corrcoef(score, columns)[0, 1:]])
    model = nipals.fit(X, Y, 3, method="opls", scale="pareto")
    assert_close(np.c_[cells["vip"], cells["orthogonal_vip"]], np.c_[model.vip, model.orthogonal_vip])


@pytest.mark.parametrize(("count", "columns"), [(2, [0, 2]), (1, [2])])
def test_fewer_components_leave_out_orthogonal_ones(tmp_path, count, columns):
    cells = recalculated(
        book(tmp_path), edits={"data_X": X, "data_Y": Y, "setting_components": {(0, 0): count}}
    )
    exact = reference(X, Y, count, "opls", "pareto")
    assert cells.status.startswith(f"OK: every check holds for the model with {count} component")
    assert_close(cells["model_T"][:, columns], exact["T"])
    assert_close(cells["coef"], exact["coef"])


def test_no_digits_are_lost_when_one_direction_dominates_as_in_spectra(tmp_path):
    X, Y = problem(2, 14, 8, 1)
    X = X @ np.diag(0.15 ** np.arange(8)) @ np.linalg.qr(X[:8])[0]
    trace = nipals.trace(X, Y, 6, method="opls", scale=False)
    cells = recalculated(nipals.write_workbook(trace, tmp_path / "book.xlsx", "compact"))
    assert cells.status.startswith("OK"), cells.status
    assert_close(cells["coef"], reference(X, Y, 6, "pls", False)["coef"], 1e-9)


def test_data_with_too_few_components_are_never_ok(tmp_path):
    edits = {"data_X": X[:, :2] @ np.arange(10.0).reshape(2, 5)}
    assert recalculated(book(tmp_path), edits=edits).status.startswith("EXHAUSTED")
