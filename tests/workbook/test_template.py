"""The blank template takes any table up to its size."""

import numpy as np
import pytest

import nipals
from nipals.cli.main import main
from tests.engines import ENGINES, Cells, recalculated, tampered
from tests.oracle import reference
from tests.support import assert_close, problem

WINE = [np.array(table) for table in nipals.load_example("wine")]


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "blank.xlsx"
    assert main(["template", "-o", str(path), "--rows", "9", "--predictors", "5", "-n", "4"]) == 0
    return path


def pasted(X, Y):
    table = np.c_[X, Y]
    names = {(0, j): f"column {j + 1}" for j in range(table.shape[1])}
    return {
        "data_table": dict(np.ndenumerate(table)),
        "names_table": names,
        "setting_responses": {(0, 0): Y.shape[1]},
    }


@pytest.mark.parametrize("engine", ENGINES)
def test_empty_it_says_what_to_do_and_stores_what_its_formulas_give(template, engine):
    stored, cells = Cells(template), recalculated(template, engine)
    assert cells.status.startswith("EMPTY: on the sheet Data, paste")
    for sheet in stored.book:
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.value is not None):
            value, expected = cells.read(sheet.title, cell.row, cell.column) or 0, cell.value or 0
            assert cell.data_type != "e", (sheet.title, cell.coordinate)
            if not isinstance(expected, str):
                expected = pytest.approx(expected, abs=1e-9)
            assert value == expected, (sheet.title, cell.coordinate)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_wines_get_the_three_components_that_they_hold(template, engine):
    cells = recalculated(template, engine, pasted(*WINE) | {"new_X": WINE[0][:1]})
    assert cells.status == "OK: every check holds for the model with 3 components"
    assert cells["names_Y"].tolist() == [["column 5", "column 6", "column 7"]]
    assert_close(cells["coef"][:4], reference(*WINE, 3)["coef"])
    assert_close(cells["predicted"][:1], nipals.fit(*WINE, 3).fitted[:1])
    assert_close(cells["vip"][:4, 0], nipals.fit(*WINE, 3).vip)


@pytest.mark.parametrize("shape", [(9, 5, 3), (7, 3, 1), (4, 1, 2), (2, 5, 1)])
def test_any_table_up_to_its_size(template, shape):
    (n, p, m), (X, Y) = shape, problem(1, *shape)
    cells = recalculated(template, edits=pasted(X, Y))
    assert cells.status.startswith("OK"), cells.status
    assert_close(cells["coef"][:p, :m], reference(X, Y, min(4, n - 1, p))["coef"])


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("data_table", {(1, 1): "n/a"}, "DATA: a cell holds text"),
        ("data_table", {(2, 5): None}, "DATA: row 9 of Data has an empty cell"),
        ("data_table", {(9, 0): 1.0}, "DATA: too large"),
        ("names_table", {(0, 8): "y4"}, "DATA: too large"),
        ("data_table", {(0, 7): 1.0}, "DATA: row 8 of Data has an empty cell"),
        ("setting_responses", {(0, 0): 1}, "DATA: too large: there is room for 5 predictors, not 6"),
        *(("setting_responses", {(0, 0): k}, "SETTINGS: in B3") for k in (None, 0, 4, 1.5, "two")),
        ("names_table", {(0, 6): 1.0}, "DATA: row 6 of Data is for names"),
        ("names_table", {(0, 0): 900.5}, "OK"),
        ("names_rows", {(i, 0): 1.5 * i for i in range(5)}, "DATA: column A of Data is for row labels"),
        ("names_rows", {(0, 0): 7.0, (1, 0): "S1.5"}, "OK"),
        ("data_Y", {(0, 0): 4.0}, "FAILED"),
        ("setting_components", {(0, 0): 4}, "EXHAUSTED"),
        ("intercept", {(0, 0): 4.0}, "FAILED"),
    ],
)
def test_each_fault_has_its_status(template, name, changes, words):
    edits = pasted(*WINE)
    edits[name] = edits.get(name, {}) | changes
    assert recalculated(template, edits=edits).status.startswith(words)


def test_a_table_of_responses_alone(template):
    status = recalculated(template, edits=pasted(np.empty((5, 0)), WINE[1])).status
    assert status.startswith("DATA: no column is left for the predictors")


def test_it_is_read_back_as_it_is_parted(template):
    edits = pasted(WINE[0], WINE[1][:, :2])
    back = nipals.read_table(tampered(template, edits))
    assert (back.X.tolist(), back.Y.tolist()) == (WINE[0].tolist(), WINE[1][:, :2].tolist())
    assert back.Y.column_names == ("column 5", "column 6")
    with pytest.raises(nipals.InputError, match="choose how many of the last columns"):
        nipals.read_table(tampered(template, edits | {"setting_responses": {}}))
    with pytest.raises(nipals.InputError, match="is empty"):
        nipals.read_table(template)


def test_too_large_a_template_is_refused(tmp_path):
    with pytest.raises(nipals.InputError, match="the limit is"):
        nipals.write_template(tmp_path / "a.xlsx", rows=10**7)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("labels", "words"), [((7, 4, 10, 16, 13), "DATA: column A"), ((2, 0, 1, 4, 3), "OK")]
)
def test_a_predictor_pasted_over_the_labels_is_not_lost_under_an_ok(template, engine, labels, words):
    edits = pasted(*WINE) | {"names_rows": {(i, 0): float(label) for i, label in enumerate(labels)}}
    assert recalculated(template, engine, edits).status.startswith(words)
