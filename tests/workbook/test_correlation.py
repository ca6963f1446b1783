import warnings

import numpy as np
import openpyxl
import pytest

import nipals
from tests.engines import ENGINES, Cells, recalculated
from tests.support import assert_close, hard_case, problem

LIVE = "x_saliences y_saliences x_latent y_latent x_contributions y_contributions"
LISTS = "singular_values eigenvalues explained inertia kaiser x_threshold y_threshold"
GROUPS = list("abcabcabcaab")


def analyse(X, Y, **options):
    return nipals.correlate(X, Y, **{"permutations": 39, "bootstraps": 20} | options)


def write(folder, X, Y, mode="auto", **options):
    return nipals.write_workbook(analyse(X, Y, **options), folder / "book.xlsx", mode)


def assert_shows(cells, result):
    assert cells.status.startswith("OK")
    assert_close(cells["cross_R"], result.R)
    for name in LIVE.split():
        assert_close(cells[name], getattr(result, name))
    for name in LISTS.split():
        assert_close(cells[name].ravel(), np.ravel(getattr(result, name)))
    if result.groups:
        assert_close(cells["x_group_means"], result.groups.x_means)
        assert_close(cells["y_group_means"], result.groups.y_means)
        by_group = cells["y_by_group"][:, 0]
        assert_close(by_group, result.y_latent[np.argsort(result.groups.membership, kind="stable"), 0])


@pytest.mark.parametrize("engine", ENGINES)
def test_the_solution_follows_an_edit_and_the_resampling_is_flagged_as_stale(tmp_path, engine):
    (X, Y), (X2, Y2) = problem(1, 12, 4, 3), problem(2, 12, 4, 3)
    cells = recalculated(write(tmp_path, X, Y, groups=GROUPS), engine, {"data_X": X2, "data_Y": Y2})
    assert_shows(cells, analyse(X2, Y2, groups=GROUPS))
    assert cells["status_fixed"][0, 0].startswith("STALE")
    assert_close(cells["x_bootstrap_ratios"], analyse(X, Y).x_bootstrap_ratios)


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((12, 4, 3), {"scale": False, "groups": GROUPS}),
        ((12, 2, 4), {"scale": "x", "permutations": 0, "bootstraps": 0, "groups": GROUPS}),
        ((12, 5, 4), {"n_components": 2}),
        ((3, 4, 4), {}),
        ((12, 3, 1), {"groups": GROUPS}),
        ((12, 1, 1), {}),
    ],
)
def test_stored_and_recalculated_values_are_the_results(tmp_path, shape, options):
    X, Y = problem(3, *shape)
    path, result = write(tmp_path, X, Y, **options), analyse(X, Y, **options)
    for cells in (Cells(path), recalculated(path)):
        assert_shows(cells, result)
        assert cells["status_fixed"][0, 0].startswith("OK")


@pytest.mark.parametrize("unit", [1e-9, 1e-30, 1e30])
def test_covariances_edited_into_other_units_keep_their_verdicts(tmp_path, unit):
    X, Y = problem(4, 12, 4, 3)
    path, result = write(tmp_path, X, Y, scale=False), analyse(X * unit, Y * unit, scale=False)
    cells = recalculated(path, edits={"data_X": X * unit, "data_Y": Y * unit})
    assert_shows(cells, result)
    sheet, left, top, _, bottom = cells.place("dimensions")
    above = [cells.read(sheet, row, left + 4) == "yes" for row in range(top, bottom + 1)]
    assert above == (result.eigenvalues > result.kaiser).tolist()
    edits = {"data_X": X * unit, "data_Y": Y[:, [0, 1, 1]] * unit}
    assert recalculated(path, edits=edits).status.startswith("EXHAUSTED")


def test_the_status_says_what_an_edit_broke(tmp_path):
    X, Y = problem(4, 8, 3, 2)
    path = write(tmp_path, X, Y)
    orthogonal = np.linalg.qr(X - X.mean(axis=0))[0]
    for edits, word in (
        ({"data_X": {(0, 0): "five"}}, "DATA"),
        ({"data_Y": Y[:, [0, 0]]}, "EXHAUSTED"),
        ({"data_X": orthogonal, "data_Y": orthogonal[:, :2]}, "TIE"),
        ({"setting_scale": {(0, 0): "none"}}, "SETTINGS"),
        ({"sigma": {(0, 1): 0.5}}, "FAILED"),
    ):
        assert recalculated(path, edits=edits).status.startswith(word)
    path = write(tmp_path, X, Y[:, [0, 0]])
    assert recalculated(path, edits={"data_Y": Y}).status.startswith("MORE")


@pytest.mark.parametrize("mode", ["live", "values"])
def test_both_kinds_of_book_have_the_resampling_the_heat_map_and_the_charts(tmp_path, mode):
    X, Y = problem(5, 12, 4, 3)
    path, result = write(tmp_path, X, Y, mode, groups=GROUPS), analyse(X, Y, groups=GROUPS)
    cells, book = Cells(path), openpyxl.load_workbook(path)
    assert_close(cells["singular_values"].ravel(), result.singular_values)
    assert_close(cells["p_values"].ravel(), result.p_values)
    assert cells["omnibus_p_value"].item() == result.omnibus_p_value
    assert_close([cells["y_low"], cells["y_high"]], result.y_intervals)
    assert_close([cells["x_group_low"], cells["x_group_high"]], result.groups.x_intervals)
    assert np.array_equal(cells["x_stable"], result.x_stable)
    assert "colorScale" in [
        rule.type for area in book["Matrix"].conditional_formatting for rule in area.rules
    ]
    assert len(book["Charts"]._charts) == 3 + 2 * 7
    formulas = [
        cell for row in book["Saliences"].iter_rows(min_row=4) for cell in row if cell.data_type == "f"
    ]
    assert bool(formulas) == (mode == "live")


def test_a_group_name_stays_text(tmp_path):
    path = write(tmp_path, *problem(6, 12, 3, 2), groups=["=1+1", "b"] * 6)
    cells = [cell for sheet in openpyxl.load_workbook(path) for row in sheet.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells if cell.value == "=1+1"} == {"s"}


def test_the_book_can_be_given_back_to_the_command(tmp_path, cli):
    X, Y = problem(7, 12, 4, 3)
    record = cli("correlate", write(tmp_path, X, Y, scale=False), "--json").json
    assert_close(record["singular_values"], analyse(X, Y, scale=False).singular_values)


@pytest.mark.parametrize(
    ("tables", "reason"),
    [
        (problem(8, 70, 60, 60), "formula cells"),
        (hard_case("zero_covariance"), "no dimension"),
        (hard_case("huge_unscaled"), "units"),
        (problem(9, 3, 33_000, 1), "more columns than a sheet"),
    ],
)
def test_what_cannot_be_live_is_written_as_values_and_says_why(tmp_path, tables, reason):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", nipals.NipalsWarning)
        result = analyse(*tables, scale=False, bootstraps=0)
    with pytest.warns(nipals.NipalsWarning, match=reason):
        path = nipals.write_workbook(result, tmp_path / "book.xlsx")
    assert "Squarings" not in openpyxl.load_workbook(path, read_only=True).sheetnames


def test_a_coarse_column_that_repeats_another_is_no_dimension(tmp_path):
    X, Y = problem(4, 12, 3, 3)
    path = write(tmp_path, X, Y)
    X[:, 1] = X[:, 0] + 1e10
    assert recalculated(path, edits={"data_X": X}).status.startswith("EXHAUSTED")


def test_a_row_moved_to_another_group_is_noticed(tmp_path):
    path = write(tmp_path, *problem(4, 12, 3, 3), groups=GROUPS)
    for name in ("b", "unknown"):
        assert recalculated(path, edits={"data_groups": {(0, 0): name}}).status.startswith("DATA: a group")
