"""Books are edited in a running LibreOffice at its default settings, which trusts their stored values."""

import numpy as np
import openpyxl
import pytest

import nipals
from tests.office import Office, is_installed
from tests.support import assert_close

X, Y = nipals.load_example("wine")
GROUPS = ["red", "Red", "red", "1", "Red"]
KINDS = {
    "pls": lambda X, Y, _: nipals.trace(X, Y, 3),
    "pls1": lambda X, Y, _: nipals.trace(X, Y[:, :1], 2, scale=False),
    "pcr": lambda X, Y, _: nipals.trace(X, Y, 2, method="pcr", scale="x"),
    "islr": lambda X, Y, _: nipals.trace(X, Y[:, :1], 2, method="islr"),
    "opls": lambda X, Y, _: nipals.trace(X, Y[:, :1], 2, method="opls", scale="pareto", preprocess="msc"),
    "correlation": lambda X, Y, groups: nipals.correlate(
        X, Y, n_components=2, groups=groups, permutations=19, bootstraps=20
    ),
}


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    if not is_installed():
        pytest.skip("LibreOffice and python3-uno are not installed")
    with Office(tmp_path_factory.mktemp("office")) as running:
        yield running


def opened(office, folder, kind="pls"):
    path = nipals.write_workbook(KINDS[kind](X, Y, GROUPS), folder / "book.xlsx")
    office.open(path)
    return path


def assert_shows(office, kind, X, Y, groups=GROUPS):
    assert office.status.startswith("OK"), office.status
    result = KINDS[kind](np.array(X), np.array(Y), groups)
    if kind == "correlation":
        assert_close(office["x_latent"], result.x_latent)
        order = [result.groups.names.index(name) for name in dict.fromkeys(GROUPS)]
        assert_close(office["y_group_means"], result.groups.y_means[order])
    else:
        assert_close(office["coef"], result.model.coef)
        assert_close(office["fitted"], result.model.fitted)
        assert_close(office["standardized_coef"], result.model.standardized_coef)


def test_blanking_a_cell_and_filling_one_in(office, tmp_path):
    X, Y = map(np.array, nipals.load_example("linnerud-blanks"))
    office.open(nipals.write_workbook(nipals.trace(X, Y, 2, missing="skip"), tmp_path / "book.xlsx"))
    office.do("command", "data_X", 3, 1, "ClearContents")
    X[3, 1] = np.nan
    assert_close(office["coef"], nipals.fit(X, Y, 2, missing="skip").coef)
    office.open(office.save(tmp_path / "saved.xlsx"))
    office.do("type", "data_X", 1, 0, "2")
    office.do("command", "new_X", 0, 1, "ClearContents")
    X[1, 0] = 2
    model = nipals.fit(X, Y, 2, missing="skip")
    assert office.status.startswith("OK"), office.status
    assert_close(office["coef"], model.coef)
    assert_close(office["predicted"][:1], model.predict([[X[0, 0], None, X[0, 2]]]))


def test_the_first_edit_of_the_wine_book(office, tmp_path):
    opened(office, tmp_path)
    office.do("type", "data_X", 1, 0, "5")
    assert (round(office["coef"][0, 0], 4), office.status[:2]) == (-1.1776, "OK")


@pytest.mark.parametrize("kind", KINDS)
def test_edits_before_and_after_saving(office, tmp_path, kind):
    opened(office, tmp_path, kind)
    assert_shows(office, kind, X, Y)
    assert office["status_fixed"][0, 0].startswith("OK")
    new_X, new_Y = np.array(X), np.array(Y)
    office.do("type", "data_X", 1, 0, "5")
    new_X[1, 0] = 5
    assert_shows(office, kind, new_X, new_Y)
    assert office["status_fixed"][0, 0].startswith("STALE")
    for row, suffix in enumerate(("xlsx", "ods")):
        office.open(office.save(tmp_path / f"saved.{suffix}"))
        assert_shows(office, kind, new_X, new_Y)
        office.do("type", "data_Y", row, 0, "11")
        new_Y[row, 0] = 11
        assert_shows(office, kind, new_X, new_Y)


@pytest.mark.parametrize("kind", ["pls", "correlation"])
def test_a_sort_takes_the_whole_table(office, tmp_path, kind):
    opened(office, tmp_path, kind)
    office.do("command", "data_X", 2, 0, "SortDescending")
    order = np.argsort(-np.array(X)[:, 0], kind="stable")
    assert_shows(office, kind, np.array(X)[order], np.array(Y)[order], [GROUPS[i] for i in order])
    path, labels = office.save(tmp_path / "sorted.xlsx"), [X.row_names[i] for i in order]
    sheet = openpyxl.load_workbook(path, data_only=True)["Standardised"]
    assert [sheet.cell(15 + i, 1).value for i in range(5)] == labels
    back = nipals.read_table(path)
    assert (list(back.X.row_names), back.Y.tolist()) == (labels, np.array(Y)[order].tolist())


@pytest.mark.parametrize("kind", ["pls", "correlation"])
@pytest.mark.parametrize(
    "edit",
    [
        ("type", "data_X", 5, 0, "3"),
        ("type", "data_Y", 0, 0, "n/a"),
        ("command", "data_X", 2, 0, "InsertRowsBefore"),
        ("command", "data_X", 0, 0, "InsertRowsBefore"),
        ("command", "data_Y", 0, 0, "InsertColumnsBefore"),
        ("command", "data_X", 2, 0, "DeleteRows"),
    ],
)
def test_a_table_out_of_shape_says_so_until_undone(office, tmp_path, kind, edit):
    opened(office, tmp_path, kind)
    office.do(*edit)
    assert office.status.startswith("DATA")
    office.do("command", "data_X", 0, 0, "Undo")
    assert_shows(office, kind, X, Y)


def test_blank_rows_and_columns_are_no_part_of_the_data_read_back(office, tmp_path):
    opened(office, tmp_path)
    for name, row, command in (
        ("data_X", 0, "Rows"),
        ("data_X", 3, "Rows"),
        ("data_X", 0, "Columns"),
        ("data_Y", 0, "Columns"),
    ):
        office.do("command", name, row, 0, f"Insert{command}Before")
    back = nipals.read_table(office.save(tmp_path / "saved.xlsx"))
    assert (back.X.tolist(), back.Y.tolist()) == (X.tolist(), Y.tolist())
    assert (back.X.row_names, back.X.column_names) == (X.row_names, X.column_names)


def test_columns_swapped_by_cutting_are_never_ok(office, tmp_path):
    """Cutting takes references along, so each mean would belong to the other column."""
    opened(office, tmp_path)
    for source, target in ((1, 12), (2, 1)):
        office.do("move", "data_X", source, target)
    office.do("move", "data_X", 12, 2)
    assert office["data_X"].tolist() == np.array(X)[:, [0, 2, 1, 3]].tolist()
    assert office.status.startswith("FAILED: the centring")


@pytest.mark.parametrize(
    ("kind", "name"), [("pls", "intercept"), ("pcr", "vip"), ("correlation", "p_values")]
)
def test_typing_over_a_result_as_the_first_edit(office, tmp_path, kind, name):
    opened(office, tmp_path, kind)
    office.do("paste", name, (office[name] + 0.01).tolist())
    assert office.status.startswith("FAILED")
    assert "was typed over" in office.status


def test_a_new_row_is_predicted_as_the_first_edit(office, tmp_path):
    opened(office, tmp_path)
    for j, value in enumerate(["6", "7", "12", "5"]):
        office.do("type", "new_X", 1, j, value)
    assert office.status.startswith("OK")
    assert_close(office["predicted"][1:2], nipals.fit(X, Y, 3).predict([[6, 7, 12, 5]]))


def test_steering_as_the_first_edits(office, tmp_path):
    opened(office, tmp_path)
    for name, row, text in (
        ("data_use", 1, "0"),
        ("setting_components", 0, "2"),
        ("setting_scale", 0, "none"),
    ):
        office.do("type", name, row, 0, text)
    office.do("command", "data_X", 2, 0, "SortDescending")
    model = nipals.fit(np.delete(np.array(X), 1, 0), np.delete(np.array(Y), 1, 0), 2, scale=False)
    assert office.status.startswith("OK"), office.status
    assert_close(office["coef"], model.coef)
    assert_close(office["test_rmse"], abs(model.predict(np.array(X)[1:2]) - np.array(Y)[1:2]))


@pytest.mark.parametrize("mode", ["live", "compact"])
def test_components_can_be_taken_away_and_brought_back(office, tmp_path, mode):
    x, y = nipals.load_example("linnerud")
    office.open(nipals.write_workbook(nipals.trace(x, y, 3), tmp_path / "book.xlsx", mode))
    for count in (2, 3, 1):
        office.do("type", "setting_components", 0, 0, str(count))
        assert office.status.startswith("OK"), office.status
        assert office["w_3"].any() == (count == 3)
        assert_close(office["coef"], nipals.fit(x, y, count).coef)


def test_typing_into_the_template_and_reading_it_back(office, tmp_path):
    office.open(nipals.write_template(tmp_path / "blank.xlsx", rows=7, predictors=5, responses=4))
    for j, (name, column) in enumerate(zip(X.column_names + Y.column_names, np.c_[X, Y].T, strict=True)):
        office.do("type", "names_table", 0, j, name)
        for i, value in enumerate(column):
            office.do("type", "data_table", i, j, f"{value:g}")
    assert office.status.startswith("SETTINGS: in B3 of Data")
    office.do("type", "setting_responses", 0, 0, "3")
    assert office.status.startswith("OK"), office.status
    assert_close(office["coef"][:4, :3], nipals.fit(X, Y, 3).coef)
    back = nipals.read_table(office.save(tmp_path / "filled.xlsx"))
    assert (back.X.tolist(), back.Y.tolist()) == (X.tolist(), Y.tolist())
    assert (back.X.column_names, back.notes) == (X.column_names, ())


def test_typing_folds_and_data_into_a_cross_validation(office, tmp_path):
    (x, y), folds = map(np.array, nipals.load_example("linnerud")), np.arange(20) % 3 + 1

    def assert_follows():
        assert office.status.startswith("OK"), office.status
        assert_close(office["cv_press"], nipals.cross_validate(x, y, 2, folds=folds).press)

    office.open(nipals.write_workbook(nipals.cross_validate(x, y, 2, folds=folds), tmp_path / "cv.xlsx"))
    office.do("type", "data_folds", 0, 0, "3")
    folds[0] = 3
    assert_follows()
    office.do("type", "data_folds", 1, 0, "4")
    assert office.status.startswith("FOLDS: row 8")
    office.do("command", "data_X", 0, 0, "Undo")
    office.open(office.save(tmp_path / "saved.xlsx"))
    office.do("type", "data_Y", 2, 0, "200")
    y[2, 0] = 200
    assert_follows()
    office.do("command", "data_X", 2, 0, "SortDescending")
    assert office["data_X"][0, 0] == x[:, 0].max()
    assert_follows()
    back = nipals.read_table(office.save(tmp_path / "sorted.xlsx"))
    assert_close(office["cv_press"], nipals.cross_validate(*back, 2, folds=back.folds).press)


def test_typing_labels_and_a_new_row_into_a_classifier(office, tmp_path):
    x, labels = nipals.load_example("iris")
    x, labels = np.array(x)[::10], ["setosa"] * 5 + ["versicolor"] * 5 + ["virginica"] * 5
    office.open(nipals.write_workbook(nipals.classify(x, labels, 2, folds=3), tmp_path / "iris.xlsx"))
    office.do("type", "data_groups", 5, 0, "virginica")
    labels[5] = "virginica"
    rule = nipals.classify(x, labels, 2, folds=3).rule
    assert office.status.startswith("OK"), office.status
    assert_close(office["distances"], rule.distances(x), 1e-9)
    office.do("type", "data_groups", 0, 0, "rose")
    assert office.status.startswith("CLASSES: row 7")
    office.do("command", "data_X", 0, 0, "Undo")
    office.open(office.save(tmp_path / "saved.xlsx"))
    office.do("command", "data_X", 2, 0, "SortDescending")
    for j, value in enumerate([6.5, 3, 5.5, 2]):
        office.do("type", "new_X", 1, j, str(value))
    assert office.status.startswith("OK"), office.status
    assert office["data_X"][0, 0] == x[:, 0].max()
    assert_close(office["new_distances"][1:2], rule.distances([[6.5, 3, 5.5, 2]]), 1e-9)
    assert office["new_class_mahalanobis"][1, 0] == "virginica"
