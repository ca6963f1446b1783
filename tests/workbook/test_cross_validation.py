"""The live book of a cross-validation follows the data and the column Fold, or says why not."""

import numpy as np
import pytest

import nipals
from nipals.cli.main import main
from nipals.workbook.book import Sheet
from tests.engines import ENGINES, Cells, recalculated, tampered
from tests.oracle import reference
from tests.support import assert_close, problem

X, Y = problem(0, 9, 3, 2)
FOLDS, OTHER_FOLDS = np.array([1, 2, 3] * 3), np.array([2, 2, 1, 3, 1, 3, 2, 2, 3])
NEW_X, NEW_Y = problem(1, 9, 3, 2)


def write(folder, Y=Y, folds=FOLDS, mode="auto", **options):
    result = nipals.cross_validate(X, Y, 2, folds=folds, **options)
    return nipals.write_workbook(result, folder / "cv.xlsx", mode)


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    return write(tmp_path_factory.mktemp("cv"))


def press(X, Y, folds, method="pls", **options):
    """By the 50-digit oracle, with 0, 1 and 2 components."""
    sums = np.zeros((3, Y.shape[1]))
    for held in (folds == fold for fold in set(folds)):
        x, y = X[held] - X[~held].mean(axis=0), Y[held] - Y[~held].mean(axis=0)
        sums[0] += (y**2).sum(axis=0)
        for k in (1, 2):
            coef = reference(X[~held], Y[~held], k, method, **options)["coef"]
            sums[k] += ((y - x @ coef) ** 2).sum(axis=0)
    return sums


def assert_agrees(cells, cv):
    assert cells.status.startswith("OK"), cells.status
    for name in ("press", "rmsep", "rmsep_se", "q2"):
        assert_close(cells[f"cv_{name}"], getattr(cv, name))
    assert_close(cells["pooled"], np.c_[cv.pooled, cv.pooled_se])
    assert_close(cells["held_out_1"][:, 1:], cv.predictions[:, :, 0].T)
    assert (cells["best"].item(), cells["one_sigma"].item()) == (cv.best, cv.one_sigma)


def test_it_stores_the_result(book):
    assert_agrees(Cells(book), nipals.cross_validate(X, Y, 2, folds=FOLDS))


@pytest.mark.parametrize("engine", ENGINES)
def test_other_data_and_other_folds_are_followed(book, engine):
    cells = recalculated(book, engine, {"data_X": NEW_X, "data_Y": NEW_Y, "data_folds": OTHER_FOLDS[:, None]})
    assert_agrees(cells, nipals.cross_validate(NEW_X, NEW_Y, 2, folds=OTHER_FOLDS))
    assert_close(cells["cv_press"], press(NEW_X, NEW_Y, OTHER_FOLDS))
    assert_close(cells["fold2_mean_X"][0], NEW_X[OTHER_FOLDS != 2].mean(axis=0))


@pytest.mark.parametrize(
    ("method", "responses", "options"),
    [("pls", 1, {"ddof": 0}), ("pcr", 2, {"scale": "x"}), ("simpls", 2, {"scale": False}), ("islr", 1, {})],
)
def test_every_method_that_predicts(tmp_path, method, responses, options):
    y = Y[:, :responses]
    cells = recalculated(write(tmp_path, y, method=method, **options), edits={"data_X": NEW_X})
    assert_agrees(cells, nipals.cross_validate(NEW_X, y, 2, folds=FOLDS, method=method, **options))
    assert_close(cells["cv_press"], press(NEW_X, y, FOLDS, method, **options))


def test_pareto_scaling(tmp_path):
    cells = recalculated(write(tmp_path, scale="pareto"), edits={"data_X": NEW_X})
    assert_agrees(cells, nipals.cross_validate(NEW_X, Y, 2, folds=FOLDS, scale="pareto"))


def test_a_constant_column_a_constant_response_and_large_offsets(book):
    x, y = NEW_X + np.array([1e9, 0, 0]), np.c_[NEW_Y[:, 0] + 1e6, np.full(9, 7.0)]
    x[FOLDS != 1, 2] = 0.1  # it varies only in the rows that fold 1 holds out
    cells, cv = (
        recalculated(book, edits={"data_X": x, "data_Y": y}),
        nipals.cross_validate(x, y, 2, folds=FOLDS),
    )
    assert cells.status.startswith("OK"), cells.status
    assert_close(cells["pooled"][:, 0], cv.pooled, 1e-8)
    assert not cells["cv_q2"][:, 1].any()


@pytest.mark.parametrize("engine", ENGINES)
def test_an_edit_of_the_folds_alone_dates_the_fixed_figures(book, engine):
    assert recalculated(book, engine)["status_fixed"].item().startswith("OK")
    assert recalculated(book, engine, {"data_folds": {(0, 0): 2}})["status_fixed"].item().startswith("STALE")


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ({"data_folds": {(1, 0): 4}}, "FOLDS: row 8 of Data has a new fold label"),
        ({"data_folds": {(2, 0): None}}, "FOLDS: row 9 of Data"),
        ({"data_folds": np.array([[1, 1, 3] * 3]).T}, "FOLDS: fold 2 has no row"),
        ({"data_X": {(1, 1): None}}, "DATA: a cell on the Data sheet is empty"),
        ({"data_Y": {(1, 1): "n/a"}}, "DATA: a cell holds text"),
        ({"data_X": {(9, 1): 1}}, "DATA: too large"),
        ({"setting_scale": {(0, 0): "none"}}, "SETTINGS"),
        *(({"setting_tried": {(0, 0): value}}, "SETTINGS") for value in (0, 3, 1.5, "all", None)),
        *(({name: {(0, 0): 5.0}}, "FAILED") for name in ("fold2_b_1", "best", "error_limit")),
    ],
)
def test_each_fault_has_its_status(book, edits, words):
    assert recalculated(book, edits=edits).status.startswith(words)


def test_a_fold_that_leaves_one_row(tmp_path):
    path = write(tmp_path, folds=list("ababababa"))
    edits = {"data_folds": {(i, 0): "a" for i in range(2, 9)}}
    assert recalculated(path, edits=edits).status.startswith("FOLDS: one fold holds out so many")
    assert recalculated(path, edits={"data_folds": {(0, 0): "A"}}).status.startswith("FOLDS: row 7")


def test_a_fold_that_runs_out_of_components_is_named_and_fewer_can_be_tried(book):
    folds = np.array([1, 3, *[2] * 7])
    status = recalculated(book, edits={"data_folds": folds[:, None]}).status
    assert status.startswith("EXHAUSTED: the data have no component 2")
    assert status.endswith("without fold 2")
    cells = recalculated(book, edits={"data_folds": folds[:, None], "setting_tried": {(0, 0): 1}})
    assert cells.status == "OK: every check holds in all 3 folds, up to 1 component"
    assert_close(cells["cv_press"][:2], nipals.cross_validate(X, Y, 1, folds=folds).press)


@pytest.mark.parametrize(
    ("check", "name", "change"),
    [
        ("Each row is held out or fitted, not both", "fold2_in_fit", np.ones_like),
        ("R P′W = W", "fold2_model_R", lambda R: 1.01 * R),
        ("The slopes give the same predictions", "fold2_held_T", lambda T: 1.01 * T),
        ("PRESS is that of the held-out predictions", "fold2_press", lambda press: 1.01 * press),
        ("The pooled error is the mean of PRESS ÷ TSS", "variance_Y", lambda variance: 1.01 * variance),
    ],
)
def test_one_check_alone_catches_the_fault(book, tmp_path, monkeypatch, check, name, change):
    """The fault is written into the book, as a mistake of ours would be, so no guard sees it."""
    wrong, put = change(Cells(book)[name]), Sheet.put

    def faulty(sheet, row, column, content, *style_and_name):
        is_it = sheet.book._prefix + (*style_and_name, "", "")[1] == name
        return put(sheet, row, column, wrong if is_it else content, *style_and_name)

    monkeypatch.setattr(Sheet, "put", faulty)
    cells = recalculated(write(tmp_path))
    rows = range(1, cells.book["Cross-checks"].max_row + 1)
    failed = {cells.read("Cross-checks", i, 1) for i in rows if cells.read("Cross-checks", i, 3) == "FAILED"}
    assert failed == {check}
    assert cells.status.startswith("FAILED: a check of the")


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        ((X, Y), {"preprocess": "snv"}, "no formulas for"),
        ((X, Y[:, 0]), {"method": "opls"}, "no formulas for"),
        (
            (np.where(np.eye(9, 3), np.nan, X), Y[:, 0]),
            {"missing": "skip", "n_components": 1},
            "no formulas for",
        ),
        (problem(0, 51, 2, 1), {"folds": "loo"}, "50 folds"),
        (problem(0, 30, 11, 1), {}, "the limit for 10 folds is 10 components"),
        (problem(0, 2000, 9, 1), {}, "formula cells"),
        ((X, Y), {"folds": [1, 1, 1, 1, 1, 1, 1, 2, 3]}, "outside fold 1 hold only 1 component"),
        ((X, Y), {"folds": np.array([1, "1", 2] * 3, dtype=object)}, "read the same"),
    ],
)
def test_what_cannot_be_live_gets_values_and_a_reason(tmp_path, data, options, words):
    cv = nipals.cross_validate(*data, **options)
    with pytest.warns(nipals.NipalsWarning, match=words):
        cells = Cells(nipals.write_workbook(cv, tmp_path / "cv.xlsx"))
    assert "status" not in cells
    assert_close(cells["cv_press"], cv.press)


@pytest.mark.parametrize("mode", ["live", "values"])
@pytest.mark.parametrize("labels", [FOLDS, np.array(["a", "=b", "lot 7"] * 3)])
def test_reading_it_back_brings_the_folds(tmp_path, mode, labels):
    path = tampered(write(tmp_path, folds=labels, mode=mode), {"data_folds": {(0, 0): labels.tolist()[1]}})
    back, folds = nipals.read_table(path), [labels[1], *labels[1:]]
    assert (back.folds, back.Y.shape, back.n_components) == (tuple(map(str, folds)), (9, 2), None)
    for options in ([], ["--folds", "Fold"]):
        assert main(["cv", str(path), "-n", "2", *options, "-o", str(tmp_path / "again.xlsx")]) == 0
        assert_agrees(Cells(tmp_path / "again.xlsx"), nipals.cross_validate(X, Y, 2, folds=folds))
