"""Pareto scaling and the steps of `preprocess`, in the live book."""

import mpmath as mp
import numpy as np
import pytest

import nipals
from nipals.cli.main import main
from nipals.workbook import options
from tests.engines import ENGINES, Cells, recalculated, tampered
from tests.oracle import reference
from tests.support import assert_close, problem

STEPS = ["log10", "msc", "savgol:5,2,1", "snv"]
USED = np.arange(10) != 3


def spectra(seed):
    X, Y = problem(seed, 10, 8, 2)
    return X - X.min() + 1, Y


X, Y = spectra(1)


def exactly_prepared(X):
    """`STEPS` at 50 digits, each by its own least squares. MSC learns from the rows in use."""

    def polynomial(x, y, degree):
        return mp.qr_solve(mp.matrix([[one**power for power in range(degree + 1)] for one in x]), y)[0]

    with mp.workdps(50):
        rows = np.vectorize(mp.log10)(X)
        mean, prepared = rows[USED].mean(axis=0), []
        for row in rows:
            offset, slope = polynomial(mean, list(row), 1)
            row, windows = (row - offset) / slope, [np.arange(5) + min(max(j - 2, 0), 3) for j in range(8)]
            row = np.array(
                [polynomial((at - j).tolist(), list(row[at]), 2)[1] for j, at in enumerate(windows)]
            )
            row -= row.mean()
            prepared.append(row / mp.sqrt(row @ row / 7))
    return np.array(prepared, dtype=float)


def book(folder, mode="live", preprocess=STEPS, **more):
    trace = nipals.trace(*spectra(0), 2, preprocess=preprocess, scale="pareto", **more)
    return nipals.write_workbook(trace, folder / "book.xlsx", mode)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("mode", ["live", "compact"])
def test_every_step_follows_the_data_and_predict_takes_raw_rows(tmp_path, mode, engine):
    edits = {"data_X": X, "data_Y": Y, "data_use": USED[:, None] * 1.0, "new_X": X[2:4]}
    cells, prepared = recalculated(book(tmp_path, mode), engine, edits), exactly_prepared(X)
    exact = reference(prepared[USED], Y[USED], 2, scale="pareto")
    assert cells.status.startswith("OK"), cells.status
    assert_close(cells["prepared_X"], prepared)
    assert_close(cells["coef"], exact["coef"])
    assert_close(cells["fitted"], prepared @ exact["coef"] + exact["intercept"])
    assert_close(cells["predicted"][:2], cells["fitted"][2:4])
    sheet, _, top, *_ = cells.place("coef")
    assert "preprocessed rows" in cells.read(sheet, top - 3, 1)


@pytest.mark.parametrize(
    ("step", "row", "words"),
    [
        ("log10", [0.0, *[2.0] * 7], "has a value that is not above 0"),
        ("snv", [0.1] * 8, "is constant"),
        ("msc", [0.1] * 8, "has no slope"),
        ("savgol:5,2,1", [None, *range(7)], "has an empty cell at step 1"),
    ],
)
def test_a_row_that_a_step_cannot_take(tmp_path, step, row, words):
    path = (
        book(tmp_path, preprocess=step, method="pcr", missing="skip")
        if None in row
        else book(tmp_path, preprocess=step)
    )
    edits = {
        "data_X": {(3, j): value for j, value in enumerate(row)},
        "new_X": {(0, j): v for j, v in enumerate(row)},
    }
    assert recalculated(path, edits=edits).status.startswith(f"DATA: row 10 of Data {words}")
    cells = recalculated(path, edits=edits | {"data_use": USED[:, None] * 1.0})
    assert cells.status.startswith("OK"), cells.status
    assert not cells["in_test"].any()
    assert cells["predicted"][0, 0] == "cannot be preprocessed"


def test_steps_over_blanks(tmp_path):
    X, Y = spectra(0)
    settings = dict(preprocess=["log10", "msc", "snv"], missing="skip")
    path = nipals.write_workbook(nipals.trace(X, Y[:, :1], 2, **settings), tmp_path / "book.xlsx")
    X[0, 1] = X[4, 7] = np.nan
    cells = recalculated(path, edits={"data_X": {(0, 1): None, (4, 7): None}, "new_X": {(0, 1): None}})
    model = nipals.fit(X, Y[:, :1], 2, **settings)
    assert cells.status.startswith("OK"), cells.status
    assert_close(cells["coef"], model.coef)
    assert_close(cells["predicted"][:1], model.predict(X[:1]))


def test_the_derivative_of_a_flat_stretch_is_constant(tmp_path):
    flat = np.c_[X[:, [0] * 5], X[:, 5:]]
    edits = {"data_X": flat, "setting_scale": {(0, 0): "both"}}
    cells = recalculated(book(tmp_path, preprocess="savgol:5,2,1"), edits=edits)
    assert cells.status.startswith("OK"), cells.status
    assert cells["varies_X"].tolist() == [[0, 0, 0, 1, 1, 1, 1, 1]]


def test_the_steps_are_read_back_and_cannot_be_retyped(tmp_path):
    path = book(tmp_path)
    assert recalculated(path, edits={"setting_preprocess": {(0, 0): "snv"}}).status.startswith("SETTINGS")
    edited = tampered(path, {"data_X": X, "data_Y": Y, "data_use": USED[:, None] * 1.0})
    assert main(["trace", str(edited), "-o", str(tmp_path / "again.xlsx")]) == 0
    exact = reference(exactly_prepared(X)[USED], Y[USED], 2, scale="pareto")
    for again in (Cells(tmp_path / "again.xlsx"), recalculated(tmp_path / "again.xlsx")):
        assert again.status.startswith("OK"), again.status
        assert_close(again["coef"], exact["coef"])


def test_a_book_of_values_takes_raw_rows_and_guards_the_mean_row(tmp_path, monkeypatch):
    monkeypatch.setattr(options, "AUTO_LIVE_CELLS", 100)
    with pytest.warns(nipals.NipalsWarning, match="values only"):
        path = book(tmp_path, "auto")
    cells = recalculated(path, edits={"new_X": X[:2]})
    assert cells.status.startswith("OK"), cells.status
    assert_close(
        cells["predicted"][:2], nipals.fit(*spectra(0), 2, preprocess=STEPS, scale="pareto").predict(X[:2])
    )
    assert recalculated(path, edits={"step_2_uses": {(0, 0): 9.0}}).status.startswith("FAILED: step_2_uses")
