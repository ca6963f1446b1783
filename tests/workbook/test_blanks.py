"""The live book of a model that skips cells."""

import numpy as np
import pytest

import nipals
from nipals.core.conversion import convert
from nipals.workbook.audit import long_loop
from tests.core.test_missing import blanked, gappy
from tests.engines import ENGINES, Cells, recalculated
from tests.oracle import reference, reference_with_blanks
from tests.support import assert_close, problem

X, Y = problem(1, 12, 5, 2)
X[1, 2] = X[5, 0] = X[5, 4] = Y[3, 1] = Y[4, 0] = np.nan
USED = np.arange(12) > 1


def typed(table):
    return {place: None if np.isnan(value) else value for place, value in np.ndenumerate(table)}


def book(folder, method="pls", responses=2, mode="live", **options):
    """Made from other data, with no blank."""
    X, Y = problem(0, 12, 5, 2)
    trace = nipals.trace(X, Y[:, :responses] if responses else None, 2, method=method, missing="skip")
    return nipals.write_workbook(trace, folder / "book.xlsx", mode, **options)


def assert_exact(cells, exact):
    assert cells.status.startswith("OK"), cells.status
    for letter, matrix in exact.items():
        assert_close(cells[f"model_{letter}"].squeeze(), matrix)


@pytest.mark.parametrize(
    ("method", "responses", "mode"),
    [
        ("pls", 1, "live"),
        ("pls", 1, "compact"),
        ("pls", 2, "compact"),
        ("pcr", 2, "live"),
        ("pca", 0, "compact"),
    ],
)
def test_cells_can_be_blanked(tmp_path, method, responses, mode):
    y = Y[:, :responses] if responses else None
    edits = {"data_X": typed(X)} | ({"data_Y": typed(y)} if responses else {})
    cells = recalculated(book(tmp_path, method, responses, mode), edits=edits)
    assert_exact(cells, reference_with_blanks(X, y, 2, method))
    model = nipals.fit(X, y, 2, method=method, missing="skip")
    assert_close(cells["diagnostics"], np.c_[model.hotelling_t2, model.spe, model.leverage])
    assert_close(cells["explained"][:, 0], model.explained_x)
    assert_close(cells["explained_x_by_variable"], model.explained_x_by_variable)
    if responses:
        for name in ("coef", "fitted", "standardized_coef", "residuals", "vip"):
            assert_close(cells[name].squeeze(), np.nan_to_num(getattr(model, name)).squeeze())
        assert_close(cells["fit_rmse"][0], np.sqrt(np.nanmean(model.residuals**2, axis=0)))


@pytest.mark.parametrize("engine", ENGINES)
def test_use_settings_and_new_rows_with_blanks(tmp_path, engine):
    new = np.vstack([X[[0, 1, 5]], [1.0, *[np.nan] * 4]])
    edits = {"data_X": typed(X), "data_Y": typed(Y), "data_use": USED[:, None] * 1.0, "new_X": typed(new)}
    edits |= {"setting_scale": {(0, 0): "pareto"}, "setting_ddof": {(0, 0): 0}}
    cells = recalculated(book(tmp_path, convention="wold"), engine, edits)
    model = nipals.fit(X[USED], Y[USED], 2, scale="pareto", ddof=0, missing="skip")
    assert cells.status.startswith("OK"), cells.status
    assert_close(cells["predicted"][:4], model.predict(new))
    assert_close(cells["their_T"][USED], convert(model, "wold")["T"])
    assert_close(cells["fitted"][:2], [model.predict(X[:1])[0], [0, 0]])  # the second lacks some of X
    assert_close(cells["test_rmse"], abs(Y[:1] - model.predict(X[:1])))


def test_blanks_can_be_filled_in(tmp_path):
    path = nipals.write_workbook(nipals.trace(X, Y, 2, missing="skip"), tmp_path / "book.xlsx", spare_rows=1)
    assert Cells(path).status.startswith("OK")
    whole = problem(1, 12, 5, 2)
    cells = recalculated(path, edits={"data_X": whole[0], "data_Y": whole[1]})
    assert cells.status.startswith("OK")
    assert_close(cells["coef"], reference(*whole, 2)["coef"])
    assert any(
        "SVD property does not apply" in str(cell.value) for cell in Cells(path).book["Cross-checks"]["A"]
    )


@pytest.mark.parametrize(
    ("seed", "status"), [(1, "UNSETTLED: the loop of component 2"), (34, "START: component 1")]
)
def test_a_loop_without_one_answer_is_never_ok(tmp_path, seed, status):
    trace = nipals.trace(*problem(0, 9, 5, 3), 2, missing="skip")
    X, Y = gappy(seed=seed, shape=(9, 5, 3))
    path = nipals.write_workbook(trace, tmp_path / "book.xlsx")
    assert recalculated(path, edits={"data_X": typed(X), "data_Y": typed(Y)}).status.startswith(status)


def test_data_that_need_too_many_passes_get_values(tmp_path, monkeypatch):
    monkeypatch.setattr(long_loop, "MOST_PASSES", 3)
    with pytest.warns(nipals.NipalsWarning, match="do not give one answer"):
        assert "values" in Cells(book(tmp_path, mode="auto")).status


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ({"data_X": {(2, j): None for j in range(5)}}, "DATA: row 9 of Data has less than 20% of X"),
        ({"data_X": {(i, 1): None for i in range(10)}}, "DATA: the column x2 is too empty"),
        ({"data_Y": {(i, 0): None for i in range(10)}}, "DATA: the column y"),
        (
            {"data_Y": {(i, 0): None for i in range(3)}},
            "OK: every check holds for the model with 2 components, but over",
        ),
        ({"data_X": {(i, j): 1.0 for i in range(12) for j in range(4)} | {(0, 4): None}}, "EXHAUSTED"),
        ({"setting_missing": {(0, 0): "refuse"}}, "SETTINGS"),
    ],
)
def test_what_the_status_says(tmp_path, edits, words):
    assert recalculated(book(tmp_path, responses=1), edits=edits).status.startswith(words)


@pytest.mark.filterwarnings("ignore::nipals.NipalsWarning")
def test_a_score_that_runs_against_y_keeps_the_sign_rule(tmp_path):
    X, y = problem(6, 8, 4, 1)
    X = blanked(X, 0.25)
    trace = nipals.trace(X, y, 2, missing="skip")
    cells = recalculated(nipals.write_workbook(trace, tmp_path / "book.xlsx"))
    assert_exact(cells, {letter: getattr(trace.model, letter).squeeze() for letter in "WTPCU"})
