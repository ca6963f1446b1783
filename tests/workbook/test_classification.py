"""A classifier's book follows the data and the labels, or says why not."""

import numpy as np
import openpyxl
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import nipals
from nipals.cli.main import main
from nipals.workbook.book import Sheet
from tests.engines import ENGINES, Cells, recalculated, tampered
from tests.support import assert_close, problem

LABELS = np.array(["ash", "=elm", "oak"] * 4)
OTHER_LABELS = LABELS[[1, 1, 2, 0, 0, 2, 0, 1, 2, 2, 1, 2]]
X, OTHER_X, NEW = (problem(seed, 12, 4, 1)[0] for seed in range(3))


def write(folder, labels=LABELS, X=X, mode="auto", **options):
    found = nipals.classify(X, labels, 2, folds=2, **options)
    return nipals.write_workbook(found, folder / "classes.xlsx", mode)


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    return write(tmp_path_factory.mktemp("classes"))


def relabelled(labels):
    return {"data_groups": {(i, 0): label for i, label in enumerate(labels.tolist())}}


def assert_follows(cells, found, X):
    assert cells.status.startswith("OK"), cells.status
    for prefix, rows in (("", X), ("new_", NEW[:3])):
        distances, indicators, n = found.rule.distances(rows), found.rule.indicators(rows), len(rows)
        assert_close(cells[f"{prefix}distances"][:n], distances, 1e-9)
        assert_close(cells[f"{prefix}indicators"][:n], indicators)
        for name, support in (("mahalanobis", -distances), ("max", indicators)):
            expected = [str(found.classes[k]) for k in support.argmax(axis=1)]
            assert cells[f"{prefix}class_{name}"][:n, 0].tolist() == expected


@pytest.mark.parametrize("engine", ENGINES)
def test_other_data_and_other_labels_are_followed(book, engine):
    edits = relabelled(OTHER_LABELS) | {
        "data_X": OTHER_X,
        "new_X": dict(np.ndenumerate(NEW[:3])) | {(3, 0): 1},
    }
    cells, found = recalculated(book, engine, edits), nipals.classify(OTHER_X, OTHER_LABELS, 2, folds=2)
    assert_follows(cells, found, OTHER_X)
    assert [text or "" for text in cells["new_class_max"][3:5, 0]] == ["incomplete", ""]
    assert cells["status_fixed"].item().startswith("STALE")
    assert cells["verdict"][0, 0].startswith("None: it was for the original data")


def test_the_classes_are_those_of_scikit_learn(book):
    cells, coding = recalculated(book), 1.0 * (LABELS[:, None] == np.unique(LABELS))
    pls = PLSRegression(2, tol=1e-20, max_iter=5000).fit(X, coding)
    lda = LinearDiscriminantAnalysis().fit(pls.x_scores_, LABELS)
    assert cells["class_mahalanobis"][:, 0].tolist() == lda.predict(pls.x_scores_).tolist()
    assert cells["class_max"][:, 0].tolist() == np.unique(LABELS)[pls.predict(X).argmax(axis=1)].tolist()
    assert cells["class_max"].tolist() != cells["class_mahalanobis"].tolist()


@pytest.mark.parametrize(
    "options",
    [
        {"rule": "max"},
        {"method": "opls"},
        {"method": "pcr", "scale": "pareto"},
        {"preprocess": "snv"},
        {"mode": "compact"},
    ],
    ids=str,
)
def test_two_classes_that_are_numbers(tmp_path, options):
    labels, others = np.array([3, 10] * 6), np.array([3, 10, 10] * 4)
    path = write(tmp_path, labels, **options)
    cells = recalculated(path, edits=relabelled(others) | {"new_X": NEW[:3]})
    settings = {name: value for name, value in options.items() if name != "mode"}
    assert_follows(cells, nipals.classify(X, others, 2, folds=2, **settings), X)


def test_a_row_left_out_is_classified_as_a_new_one_with_fewer_components(book):
    edits = {"data_use": {(0, 0): 0}, "data_groups": {(0, 0): None}, "setting_components": {(0, 0): 1}}
    cells = recalculated(book, edits=edits | {"new_X": NEW[:3]})
    assert_follows(cells, nipals.classify(X[1:], LABELS[1:], 1, folds=2), X)


def test_classes_that_part_exactly(tmp_path):
    exact = np.c_[LABELS == "ash", LABELS == "oak"] * 1.0
    cells = recalculated(write(tmp_path, X=exact, scale="x"))
    assert cells.status.startswith("OK"), cells.status
    assert cells["class_mahalanobis"][:, 0].tolist() == LABELS.tolist()


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        *(({"data_groups": {(1, 0): label}}, "CLASSES: row 8 of Data") for label in ("yew", "Oak", 1, None)),
        ({"class_labels": {(0, 0): "oak"}}, "CLASSES: row"),
        (
            {"data_use": {(i, 0): 0 for i in (0, 3, 6)}},
            "CLASSES: fewer than 2 rows in use are of the class ash",
        ),
        ({"data_X": {(2, 1): None}}, "DATA: row 9"),
        *(({name: {(0, 0): 5.0}}, "FAILED") for name in ("confusion", "by_class")),
        ({"new_class_max": {(0, 0): "oak "}}, "FAILED: "),
    ],
)
def test_each_fault_has_its_status(book, edits, words):
    assert recalculated(book, edits=edits).status.startswith(words)


def other_class(names):
    return np.where(names == "oak", "ash", "oak").astype(object)


@pytest.mark.parametrize(
    ("check", "name", "change"),
    [
        ("Scores less their centre add up to 0", "class_centres", lambda G: G + 1e-7),
        ("Scatter within is the total less that between", "scatter", lambda S: 1.01 * S),
        ("S times its inverse is I", "precision", lambda M: 1.01 * M),
        ("The distances agree when multiplied out", "new_distances", lambda D: 1.01 * D),
        ("Mahalanobis: no class is ahead of the one given", "class_mahalanobis", other_class),
        ("Largest prediction: no class is ahead of the one given", "new_class_max", other_class),
    ],
)
def test_one_check_alone_catches_the_fault(book, tmp_path, monkeypatch, check, name, change):
    """The fault is written into the book, as a mistake of ours would be, so no guard sees it."""
    wrong, put = change(Cells(book)[name]), Sheet.put

    def faulty(sheet, row, column, content, *style_and_name):
        return put(sheet, row, column, wrong if style_and_name[1:] == (name,) else content, *style_and_name)

    monkeypatch.setattr(Sheet, "put", faulty)
    cells = recalculated(write(tmp_path))
    rows = range(1, cells.book["Cross-checks"].max_row + 1)
    failed = {cells.read("Cross-checks", i, 1) for i in rows if cells.read("Cross-checks", i, 3) == "FAILED"}
    assert failed == {check}
    assert cells.status.startswith("FAILED: a check of the decision rule")


def test_every_accuracy_is_of_held_out_rows_and_is_fixed(book):
    found, cells = nipals.classify(X, LABELS, 2, folds=2), Cells(book)
    assert cells["verdict"][1, 0].startswith(f"{found.balanced_accuracy:.1%} held out")
    assert cells["confusion"].tolist() == found.confusion.tolist()
    sheet, left, top, *_ = cells.place("confusion")
    assert openpyxl.load_workbook(book)[sheet].cell(top, left).font.italic
    assert cells.read(sheet, top - 3, 1) == "Held-out confusion matrix (original data, fixed)"


def test_skipped_cells_get_values(tmp_path):
    with pytest.warns(nipals.NipalsWarning, match="no formulas for skipped cells"):
        path = write(tmp_path, [0, 1] * 6, np.where(np.eye(12, 4), np.nan, X), missing="skip")
    assert "status" not in Cells(path)


def test_reading_it_back_brings_the_labels(book, tmp_path):
    path, again = tampered(book, relabelled(OTHER_LABELS)), tmp_path / "again.xlsx"
    assert main(["classify", str(path), "-n", "2", "--folds", "2", "-o", str(again)]) == 0
    assert Cells(again)["data_groups"][:, 0].tolist() == OTHER_LABELS.tolist()
    assert_close(Cells(again)["data_X"], X)


def test_given_folds_come_back_too(tmp_path):
    samples = np.arange(12) // 3 + 1
    path = nipals.write_workbook(
        nipals.classify(X, LABELS, 1, folds=samples), tmp_path / "a.xlsx", spare_rows=2
    )
    assert recalculated(path).status.startswith("OK")
    back = nipals.read_table(path, classes=True)
    assert (back.folds, back.X.shape) == (tuple(map(str, samples)), X.shape)
