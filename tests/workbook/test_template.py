"""The blank template takes any table up to its size."""

import numpy as np
import pytest

import nipals
from nipals.cli.main import main
from tests.engines import ENGINES, Cells, recalculated
from tests.oracle import reference
from tests.support import assert_close, problem

WINE = [np.array(table) for table in nipals.load_example("wine")]


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "blank.xlsx"
    assert main(["template", "-o", str(path), "--rows", "9", "--predictors", "5", "-n", "4"]) == 0
    return path


def pasted(X, Y):
    return {"data_X": dict(np.ndenumerate(X)), "data_Y": dict(np.ndenumerate(Y))}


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
        ("data_X", {(1, 1): "n/a"}, "DATA: a cell holds text"),
        ("data_Y", {(2, 1): None}, "DATA: row 9 of Data has an empty cell"),
        ("data_X", {(9, 0): 1.0}, "DATA: too large"),
        ("data_Y", {(-1, 3): "y4"}, "DATA: too large"),
        ("data_Y", dict.fromkeys(np.ndindex(5, 3)), "DATA: there are no responses"),
        ("setting_components", {(0, 0): 4}, "EXHAUSTED"),
        ("intercept", {(0, 0): 4.0}, "FAILED"),
    ],
)
def test_each_fault_has_its_status(template, name, changes, words):
    edits = pasted(*WINE)
    edits[name] = edits.get(name, {}) | changes
    assert recalculated(template, edits=edits).status.startswith(words)


def test_too_large_a_template_is_refused(tmp_path):
    with pytest.raises(nipals.InputError, match="the limit is"):
        nipals.write_template(tmp_path / "a.xlsx", rows=10**7)
