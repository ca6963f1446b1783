"""The verdict, the limits and the intervals in a workbook are those of `assess`, or are not shown."""

import numpy as np
import pandas as pd
import pytest

import nipals
from nipals.analyses.assessment import calibration, errors
from nipals.analyses.validation.refits import refits
from nipals.cli.main import main
from nipals.core.loop import Unsettled
from nipals.display.views import model_page
from nipals.display.views.assessment import flags
from nipals.workbook import options
from tests.engines import ENGINES, Cells, recalculated
from tests.support import assert_close, problem

X, Y = problem(0, 14, 4, 2)
X[3] += [4, -4, 0, 0]
NEW = np.array([X[0], X.mean(axis=0) + 9 * (X[1] - X.mean(axis=0)), X[2] + [0, 9, 0, -9]])
USED = np.arange(14) % 6 != 1


def book(folder, result, mode="auto"):
    return nipals.write_workbook(result, folder / "book.xlsx", mode)


def words(cells, name):
    return [cell or "" for cell in cells[name][:, 0]]


def assert_training_rows(cells, found, used=slice(None)):
    assert cells.status.startswith("OK"), cells.status
    for name in ("hotelling_t2", "spe"):
        assert_close(cells[name][used, 0], getattr(found, name))
    for name in ("t2_limit", "spe_limit"):
        assert cells[name].item() == pytest.approx(getattr(found, name), rel=1e-8)
    assert np.array(words(cells, "unusual"))[used].tolist() == flags(found)
    assert_contributions(cells["contributions"], found, found.excess.max(axis=1).argmax())


def assert_contributions(parts, found, row):
    assert_close(parts, np.c_[found.t2_contributions[row], found.spe_contributions[row]], 1e-8)


def assert_new_rows(cells, found):
    pairs = {"predicted": found.predicted, "predicted_lower": found.lower, "predicted_upper": found.upper}
    pairs |= {"new_t2": found.hotelling_t2[:, None], "new_spe": found.spe[:, None]}
    for name, values in pairs.items():
        assert_close(cells[name][: len(values)].astype(float), values, 1e-8)
    assert cells["new_t2_limit"].item() == pytest.approx(found.t2_limit, rel=1e-8)
    assert cells["new_spe_limit"].item() == pytest.approx(found.spe_limit, rel=1e-8)
    assert words(cells, "new_unusual")[: len(found.unusual)] == flags(found)


@pytest.mark.parametrize("engine", ENGINES)
def test_distances_limits_and_intervals_are_those_of_assess(tmp_path, engine):
    model = nipals.fit(X, Y, 2, scale=False, folds=4, seed=3)
    cells = recalculated(book(tmp_path, model), engine, {"new_X": NEW, "new_row_wanted": {(0, 0): "New 3"}})
    trained, found = nipals.assess(model), nipals.assess(model, NEW)
    assert trained.unusual.any()
    assert found.past_t2.any()
    assert found.past_spe.any()
    assert_training_rows(cells, trained)
    assert_new_rows(cells, found)
    assert_contributions(cells["new_contributions"], found, 2)
    assert_close(cells["verdict_figures"], np.c_[trained.r2, trained.q2, trained.rmse, trained.rmsecv])
    assert_close(cells["chart_limits"][[0, 2], [0, 1]], [trained.t2_limit, trained.spe_limit], 1e-8)


@pytest.mark.parametrize(
    "settings", [{"missing": "skip"}, {"preprocess": "snv", "scale": "pareto"}, {"method": "opls"}]
)
def test_blanks_row_steps_and_opls(tmp_path, settings):
    x, new = X.copy(), NEW.copy()
    if "missing" in settings:
        x[5, 1] = new[2, 0] = np.nan
    model = nipals.fit(x, Y[:, 0], 2, **settings)
    typed = {place: None if np.isnan(value) else value for place, value in np.ndenumerate(new)}
    cells = recalculated(book(tmp_path, model), edits={"new_X": typed, "new_row_wanted": {(0, 0): "New 3"}})
    assert_training_rows(cells, nipals.assess(model))
    assert_new_rows(cells, nipals.assess(model, new))
    assert_contributions(cells["new_contributions"], nipals.assess(model, new), 2)


@pytest.mark.parametrize("mode", ["live", "compact"])
def test_steering_moves_the_limits_and_takes_away_what_is_fixed(tmp_path, mode):
    edits = {"data_use": USED[:, None] * 1.0, "setting_components": {(0, 0): 1}, "new_X": NEW}
    cells = recalculated(book(tmp_path, nipals.fit(X, Y, 2), mode), edits=edits)
    model = nipals.fit(X[USED], Y[USED], 1)
    found = nipals.assess(model, NEW)
    assert_training_rows(cells, nipals.assess(model), USED)
    assert_close(cells["new_t2"][:3, 0].astype(float), found.hotelling_t2)
    assert cells["new_t2_limit"].item() == pytest.approx(found.t2_limit)
    assert words(cells, "new_unusual")[:3] == ["T²" if past else "not by T²" for past in found.past_t2]
    assert cells["new_spe_limit"].item() == "not known"
    assert not any(cell for name in ("predicted_lower", "verdict_figures") for cell in cells[name].flat)


@pytest.mark.parametrize(
    "edit", [{"data_Y": {(2, 0): 0.5}}, {"setting_components": {(0, 0): 2}}, {"setting_ddof": {(0, 0): 0}}]
)
def test_no_verdict_outlives_an_edit(tmp_path, edit):
    path = book(tmp_path, nipals.trace(X, np.random.default_rng(1).normal(size=14)))
    assert words(Cells(path), "verdict")[0].startswith("The model does no better than the mean")
    assert Cells(path)["prefers_fewer"].item().startswith("Cross-validation prefers 2 components")
    cells = recalculated(path, edits=edit)
    first, *others = words(cells, "verdict")
    assert first.startswith("None")
    assert not any([*others, cells["prefers_fewer"].item()])


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("count", [1, 2])
def test_equal_spes_and_rows_on_the_plane_are_not_flagged(tmp_path, engine, count):
    x = np.array([[-1.0, -1], [-1, 1], [1, -1], [1, 1]]) / 3 + 7
    model = nipals.fit(x * [2, 1], None, count, method="pca", scale=False)
    cells = recalculated(book(tmp_path, model), engine)
    assert cells.status.startswith("OK"), cells.status
    assert cells["spe_limit"].item() == pytest.approx(nipals.assess(model).spe_limit, rel=1e-6)
    assert not any(words(cells, "unusual"))


def test_a_gross_row_does_not_count_in_the_limit(tmp_path):
    x = np.outer(np.arange(14.0), [1, 2, 3]) + 0.01 * X[:, :3]
    x[6] += [1, 1, -1]
    model = nipals.fit(x, None, 1, method="pca", scale=False)
    assert_training_rows(recalculated(book(tmp_path, model)), nipals.assess(model))
    assert nipals.assess(model).excess[6, 1] > 25


def test_a_book_of_values_still_judges_new_rows_and_guards_all_it_needs(tmp_path, monkeypatch):
    monkeypatch.setattr(options, "AUTO_LIVE_CELLS", 100)
    model = nipals.fit(X, Y, 2)
    with pytest.warns(nipals.NipalsWarning, match="values only"):
        path = book(tmp_path, model)
    assert_new_rows(recalculated(path, edits={"new_X": NEW}), nipals.assess(model, NEW))
    for name in ("model_P", "mean_X", "n_rows", "held_out_rmsecv", "held_out_spe"):
        assert recalculated(path, edits={name: {(0, 0): 9.0}}).status.startswith(f"FAILED: {name}")


def test_a_book_of_values_scores_new_rows_with_blanks(tmp_path, monkeypatch):
    monkeypatch.setattr(options, "AUTO_LIVE_CELLS", 100)
    x, new = X.copy(), NEW.copy()
    x[5, 1] = new[2, 0] = np.nan
    model = nipals.fit(x, Y[:, 0], 2, missing="skip")
    with pytest.warns(nipals.NipalsWarning, match="values only"):
        path = book(tmp_path, model)
    typed = {place: None if np.isnan(value) else value for place, value in np.ndenumerate(new)}
    cells = recalculated(path, edits={"new_X": typed})
    assert cells.status.startswith("OK"), cells.status
    assert_new_rows(cells, nipals.assess(model, new))


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame(X, [f"=r{i}" for i in range(14)], list("abcd")).assign(
        y=Y[:, 0], kind=["u", "v"] * 7
    )
    frame.to_csv("all.csv", index_label="id")
    return frame


@pytest.mark.parametrize("mode", ["auto", "values"])
def test_fit_records_new_rows_permutations_and_exclusions(table, mode):
    line = "fit all.csv --x a,b,c,d --y y -n 2 --exclude =r11:=r13 --predict all.csv --predict-rows =r11:=r13"
    assert (
        main([*line.split(), "--level", "0.9", "--permutations", "19", "--mode", mode, "-o", "a.xlsx"]) == 0
    )
    cells = Cells("a.xlsx")
    found = nipals.assess(nipals.fit(X[:11], Y[:11, 0], 2), X[11:], Y[11:, 0], level=0.9)
    assert_close(
        cells["test_predictions"][:, :3].astype(float), np.c_[found.predicted, found.lower, found.upper]
    )
    assert_close(cells["test_accuracy"][0, 1:4], np.r_[found.rmse, found.bias, found.slope])
    assert len(cells["permutation_null_scores"]) == 19
    assert f"RMSEP {found.rmse[0]:.3g}" in " ".join(words(cells, "verdict"))
    assert "of 19 shuffles" in " ".join(words(cells, "verdict"))
    assert "=r11" in cells["data_notes"][0, 0]
    if mode == "auto":
        assert_new_rows(cells, found)


def test_classify_records_new_rows(table):
    assert (
        main(["classify", "all.csv", "--y", "kind", "-n", "1", "--predict", "all.csv", "-o", "a.xlsx"]) == 0
    )
    expected = nipals.classify(table.drop(columns="kind"), table["kind"], 1).predict(table)
    assert words(Cells("a.xlsx"), "test_predictions") == expected.tolist()
    assert words(Cells("a.xlsx"), "new_class_mahalanobis")[:14] == expected.tolist()


def test_nothing_is_refitted_twice(table, monkeypatch):
    runs = []
    monkeypatch.setattr(errors, "validate_data", None)
    monkeypatch.setattr(calibration, "refits", lambda *given: runs.append("SPE") or refits(*given))
    monkeypatch.setattr(
        model_page, "jackknife", lambda one, folds: runs.append("coef") or nipals.jackknife(one)
    )
    line = "fit all.csv --y y --group kind -n 1se -o a.xlsx --plot a.png --save a.json"
    assert main(line.split()) == 0
    assert runs == ["SPE", "coef"]


def test_a_note_says_why_a_chart_is_left_out(tmp_path, monkeypatch):
    def unsettled(*_, **__):
        raise Unsettled("it still moves")

    monkeypatch.setattr(model_page, "jackknife", unsettled)
    cells = Cells(book(tmp_path, nipals.fit(X, Y, 2)))
    assert "There is no chart of the coefficients' intervals" in cells.read("Charts", 4, 1)


def test_a_verdict_of_no_better_is_red(tmp_path):
    cells = Cells(book(tmp_path, nipals.trace(X, np.random.default_rng(1).normal(size=14))))
    sheet, column, row, *_ = cells.place("verdict")
    assert cells.book[sheet].cell(row, column).font.color.rgb == "FF9C0006"
