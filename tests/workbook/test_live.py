"""Real engines recompute the audit book, with its stored values poisoned."""

import numpy as np
import pytest

import nipals
from tests.engines import ENGINES, Cells, recalculated
from tests.oracle import reference
from tests.support import HARD_CASES, assert_close, hard_case, problem

pytestmark = pytest.mark.filterwarnings("ignore::nipals.NipalsWarning")
WINE = nipals.load_example("wine")


def book(tmp_path, X, Y, n_components, convention=None, **options):
    trace = nipals.trace(X, Y, n_components, **options)
    return nipals.write_workbook(trace, tmp_path / "book.xlsx", convention=convention)


def assert_is_model(cells, trace):
    model = trace.model
    assert cells.status.startswith("OK"), cells.status
    for k in range(1, model.n_components + 1):
        for letter in "wtcubp":
            assert_close(cells[f"{letter}_{k}"].ravel(), np.ravel(trace[f"{letter}_{k}"]))
    assert_close(cells["E_1"], trace["E_1"])
    assert_close(cells["model_R"], model.R)
    for name in ("coef", "fitted", "explained_x_by_variable", "explained_y_by_variable"):
        assert_close(cells[name], getattr(model, name))
    assert_close(cells["intercept"][0], model.intercept)
    assert_close(cells["vip"][:, 0], model.vip)
    assert_close(cells["diagnostics"], np.c_[model.hotelling_t2, model.spe, model.leverage])
    assert_close(cells["explained"][:, 1::2], np.c_[model.explained_x, model.explained_y].cumsum(axis=0))


@pytest.mark.parametrize("engine", ENGINES)
def test_every_stored_value_is_what_its_formula_gives(tmp_path, engine):
    path = book(tmp_path, *problem(0, 7, 4, 3), 2, "sklearn")
    stored, cells = Cells(path), recalculated(path, engine)
    for sheet in stored.book:
        for row in sheet.iter_rows():
            for cell in row:
                value = cells.read(sheet.title, cell.row, cell.column)
                expected = cell.value or 0
                if not isinstance(expected, str):
                    expected = pytest.approx(expected, rel=1e-10, abs=1e-10)
                assert (value or 0) == expected, f"{sheet.title}!{cell.coordinate}"


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(("m", "options"), [(3, {}), (1, {"method": "pcr", "scale": "x"})])
def test_new_data_give_their_model(tmp_path, engine, m, options):
    path = book(tmp_path, *problem(0, 8, 4, m), 3, **options)
    X, Y = problem(1, 8, 4, m)
    cells = recalculated(path, engine, {"data_X": X, "data_Y": Y, "new_X": X[:2] + 1})
    trace = nipals.trace(X, Y, 3, **options)
    assert_is_model(cells, trace)
    assert_close(cells["coef"], reference(X, Y, 3, **options)["coef"])
    assert_close(cells["predicted"][:2], trace.model.predict(X[:2] + 1))
    assert cells["status_fixed"][0, 0].startswith("STALE")


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((6, 1, 1), {}),
        ((6, 1, 3), {}),
        ((2, 3, 2), {}),
        ((5, 9, 1), {"scale": False}),
        ((9, 3, 5), {"ddof": 0}),
        ((14, 10, 10), {}),
        ((5, 9, 2), {"method": "pcr"}),
        ((6, 1, 1), {"method": "pcr"}),
        ((9, 4, 1), {"method": "islr"}),
    ],
)
def test_shapes_and_settings(tmp_path, shape, options):
    count = min(2, shape[0] - 1, shape[1])
    X, Y = problem(2, *shape)
    cells = recalculated(
        book(tmp_path, *problem(3, *shape), count, **options), edits={"data_X": X, "data_Y": Y}
    )
    trace = nipals.trace(X, Y, count, **options)
    assert cells.status.startswith("OK")
    assert_close(cells["coef"], trace.model.coef)
    assert_close(cells["model_W"], trace.model.W)


def test_the_live_svd_is_lapacks(tmp_path):
    X, Y = problem(4, 5, 4, 3)
    cells = recalculated(book(tmp_path, *WINE, 3), edits={"data_X": X, "data_Y": Y})
    left, values, right = np.linalg.svd(cells["S_1"], full_matrices=False)
    assert_close(cells["svd_values_1"][0], values)
    assert_close(cells["eigenvalues_1"][0], np.linalg.eigvalsh(cells["M_right_1"])[::-1])
    assert_close(abs(cells["svd_left_1"]), abs(left))
    assert_close(abs(cells["svd_right_1"]), abs(right.T))


@pytest.mark.parametrize("name", [name for name in HARD_CASES if name != "huge_unscaled"])
def test_hard_cases(tmp_path, name):
    case = HARD_CASES[name]
    path = book(tmp_path, *hard_case(name), case["n_components"], scale=case["scale"])
    for cells in (Cells(path), recalculated(path)):
        assert cells.status.startswith("TIE" if name == "exact_tie" else "OK")
        if case["coef"] is not None:
            assert_close(cells["coef"], case["coef"], 2e-8 if name == "ill_conditioned" else 1e-10)


@pytest.mark.parametrize("engine", ENGINES[:2])
@pytest.mark.parametrize(
    ("scale", "factor", "offset"), [(False, 1e-40, 0), (False, 1e50, 0), (True, 1e-100, 0), (True, 1, 1e9)]
)
def test_edited_units_change_nothing(tmp_path, engine, scale, factor, offset):
    X, Y = (np.round(8 * table) for table in problem(6, 8, 4, 2))
    edits = {"data_X": X * factor + offset, "data_Y": Y * factor + offset}
    cells = recalculated(book(tmp_path, X, Y, 2, scale=scale), engine, edits)
    assert cells.status.startswith("OK")
    for ours, exact in (("coef", "coef"), ("model_T", "T")):
        assert_close(cells[ours], reference(X, Y, 2, scale=scale)[exact])


def test_a_column_made_constant_gets_coefficient_zero(tmp_path):
    X, Y = problem(5, 8, 4, 2)
    path = book(tmp_path, X, Y, 2)
    X[:, 1] = 0.1
    assert_is_model(recalculated(path, edits={"data_X": X}), nipals.trace(X, Y, 2))


@pytest.mark.parametrize("engine", ENGINES[:2])
@pytest.mark.parametrize(
    ("edits", "word"),
    [
        ({"data_X": {(1, 1): "n/a"}}, "DATA"),
        ({"data_Y": {(0, 0): None}}, "DATA"),
        ({"data_X": {(5, 0): 3.0}}, "DATA"),
        ({"data_X": WINE[0] * 1e200}, "UNITS"),
        ({"data_X": WINE[0] * 1e-200}, "UNITS"),
        ({"data_X": WINE[0][:, [0, 1, 0, 1]]}, "EXHAUSTED"),
        ({"data_Y": np.full((5, 3), 0.1)}, "EXHAUSTED"),
        ({"setting_scale": {(0, 0): "range"}}, "SETTINGS"),
        ({"setting_method": {(0, 0): "pcr"}}, "SETTINGS"),
        ({"b_2": {(0, 0): 1.6272}}, "FAILED"),
    ],
)
def test_status_says_why_not(tmp_path, engine, edits, word):
    assert recalculated(book(tmp_path, *WINE, 3), engine, edits).status.startswith(word)


def test_status_says_when_edited_data_hold_more(tmp_path):
    X = problem(0, 5, 4, 3)[0]
    assert (
        "but the edited data hold another"
        in recalculated(book(tmp_path, *WINE, 4), edits={"data_X": X}).status
    )
    assert recalculated(book(tmp_path, X * 0, WINE[1], 1), edits={"data_X": X}).status.startswith("MORE")


def with_column(column):
    X, Y = problem(7, 8, 4, 2)
    X[:, 1] = column
    return X, Y


STEPS = np.array([0, 3, 1, 2, 5, 1, 4, 2.0])


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("column", "varies", "scale"),
    [
        (100.1 + 1e-11 * STEPS, 0, True),
        (100 + 1e-11 * STEPS, 0, False),
        (4e12 + STEPS, 1, True),
        (1e9 + STEPS / 8, 1, True),
    ],
)
def test_a_column_that_agrees_to_12_digits_is_constant_unless_whole(tmp_path, engine, column, varies, scale):
    X, Y = with_column(column)
    cells = recalculated(book(tmp_path, *with_column(STEPS), 3, scale=scale), engine, {"data_X": X})
    expected = reference(X - X[0] * [0, 1, 0, 0] if varies else with_column(0)[0], Y, 3, scale=scale)
    assert cells.status.startswith("OK"), cells.status
    assert cells["varies_X"].tolist() == [[1, varies, 1, 1]]
    assert_close(cells["coef"], expected["coef"])


def test_a_near_constant_column_in_a_correlation_book(tmp_path):
    X, Y = with_column(100.1 + 1e-11 * STEPS)
    result = nipals.correlate(*with_column(STEPS), permutations=0, bootstraps=0)
    cells = recalculated(nipals.write_workbook(result, tmp_path / "book.xlsx"), edits={"data_X": X})
    R = np.corrcoef(X[:, [0, 2, 3]].T, Y.T)[:3, 3:]
    assert cells.status.startswith("OK")
    assert_close(cells["sigma"][0], np.linalg.svd(R, compute_uv=False))


def test_a_coarse_column_that_repeats_another_is_no_component(tmp_path):
    X, Y = problem(7, 8, 4, 2)
    path = book(tmp_path, X, Y, 4)
    X[:, 1] = X[:, 0] + 1e10
    assert recalculated(path, edits={"data_X": X}).status.startswith("EXHAUSTED")


def test_unscaled_columns_may_be_unequal_up_to_a_limit(tmp_path):
    path, (X, Y) = book(tmp_path, *with_column(STEPS), 2, scale=False), with_column(1e9 * STEPS)
    cells = recalculated(path, edits={"data_X": X})
    assert cells.status.startswith("OK")
    assert_close(
        cells["standardized_coef"], reference(X, Y, 2, scale=False)["coef"] * X.std(0)[:, None] / Y.std(0)
    )
    assert recalculated(path, edits={"data_X": with_column(1e13 * STEPS)[0]}).status.startswith("UNITS")


@pytest.mark.parametrize("scale", [True, "x", False])
def test_standardised_coefficients_under_every_scaling(tmp_path, scale):
    X, Y = problem(8, 8, 4, 2)
    cells = recalculated(
        book(tmp_path, *problem(9, 8, 4, 2), 2, scale=scale), edits={"data_X": X, "data_Y": Y}
    )
    coef = reference(X, Y, 2, scale=scale)["coef"]
    assert_close(cells["standardized_coef"], coef * X.std(axis=0)[:, None] / Y.std(axis=0))
