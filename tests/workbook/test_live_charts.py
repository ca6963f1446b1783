"""What a live book's charts hold after edits in LibreOffice: it saves each series' values and name."""

import numpy as np
import pytest
from scipy import stats

import nipals
from tests.office import Office, is_installed
from tests.support import assert_close, problem
from tests.workbook.test_strictness import charts, limits, titled

X, Y = problem(0, 9, 4, 2)
GROUPS = list("aaabbbccc")


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    if not is_installed():
        pytest.skip("LibreOffice and python3-uno are not installed")
    with Office(tmp_path_factory.mktemp("office")) as running:
        yield running


def series_of(chart):
    """The name and the distinct points of each series of a scatter chart."""
    for series in chart.iterfind(".//ser"):
        x, y = ([float(v.text) for v in series.iterfind(f"{axis}//v")] for axis in ("xVal", "yVal"))
        yield series.findtext("tx//v"), np.unique(np.c_[x, y], axis=0)


def saved(office, folder):
    assert office.status.startswith("OK"), office.status
    return office.save(folder / "saved.xlsx")


def test_charts_follow_an_edit_and_a_sort(office, tmp_path):
    office.open(nipals.write_workbook(nipals.trace(X, Y, 2).grouped_by(GROUPS), tmp_path / "a.xlsx"))
    new = X.copy()
    new[:, np.argmax(nipals.fit(X, Y, 2).vip)] = problem(5, 9, 1, 1)[0][:, 0]
    office.do("paste", "data_X", new.tolist())
    office.do("command", "data_X", 2, 0, "SortDescending")
    path, model = saved(office, tmp_path), nipals.fit(new, Y, 2)

    scores = dict(series_of(titled(path, "Scores")))
    for group in "abc":
        assert_close(scores[group], np.unique(model.T[np.array(GROUPS) == group], axis=0))
    for name, point in zip(model.row_names, model.T, strict=True):
        assert_close(scores[name], [point])
    assert_close(8 * (scores["T² at 95%"] ** 2).sum(axis=1).max(), 64 / 9 * stats.beta.ppf(0.95, 1, 3))
    assert any(f"t_1: {round(100 * model.explained_x[0], 1):g}% of X" in str(name) for name in scores)

    circle = dict(series_of(titled(path, "Correlation circle")))
    correlations = np.corrcoef(np.c_[new, Y, model.T].T)[:-2, -2:]
    for name, point in zip([*model.x_names, *model.y_names], correlations, strict=True):
        assert_close(circle[name], [point])

    bars, order = titled(path, "Variable importance").find(".//barChart"), np.argsort(-model.vip)
    assert order.tolist() != np.argsort(-nipals.fit(X, Y, 2).vip).tolist()
    assert [v.text for v in bars.iterfind(".//cat//v")] == [model.x_names[j] for j in order]
    assert_close([float(v.text) for v in bars.iterfind(".//val//v")], model.vip[order])


def test_a_group_that_comes_or_goes_adds_no_point_and_loses_none(office, tmp_path):
    trace = nipals.trace(X, Y, 2).grouped_by(GROUPS)
    office.open(nipals.write_workbook(trace, tmp_path / "a.xlsx"))
    for groups, name, rows in (("aaabbbccd", "(others)", [8]), ("aaabbbbbb", "(none)", [0, 1, 2])):
        office.do("paste", "data_groups", [[group] for group in groups])
        scores = dict(series_of(titled(saved(office, tmp_path), "Scores")))
        assert_close(scores["b"], np.unique(trace.model.T[[group == "b" for group in groups]], axis=0))
        assert office["scores_1_x"].shape == (9, 4)
        assert_close(np.unique(office["scores_1_x"][:, 3]), np.unique(trace.model.T[rows, 0]))
        assert (name in scores) == (name == "(none)")  # which lies under the first group


def test_a_template_draws_only_the_rows_and_columns_in_use(office, tmp_path):
    office.open(
        nipals.write_template(tmp_path / "a.xlsx", rows=11, predictors=5, responses=3, n_components=2)
    )
    table, cells = np.c_[X, Y], np.full((11, 8), "", dtype=object)
    cells[: len(table), : table.shape[1]] = table
    office.do("paste", "data_table", cells.tolist())
    office.do("type", "setting_responses", 0, 0, str(Y.shape[1]))
    office.do("type", "data_use", 0, 0, "0")
    path, model = saved(office, tmp_path), nipals.fit(X[1:], Y[1:], 2)
    assert_close(next(series_of(titled(path, "Scores")))[1], np.unique(model.T, axis=0))
    circle = dict(series_of(titled(path, "Correlation circle")))
    correlations = np.corrcoef(np.c_[X[1:], Y[1:], model.T].T)[:-2, -2:]
    assert_close(circle["X"], np.unique(correlations[:4], axis=0))
    assert_close(circle["Y"], np.unique(correlations[4:], axis=0))
    assert not any("original" in chart.findtext("chart/title//t") for chart in charts(path))
    office.do("type", "setting_components", 0, 0, "1")
    assert not office["map_ellipse"].any()


def test_a_chart_of_fixed_numbers_says_so(tmp_path):
    path = nipals.write_workbook(nipals.fit(X, Y, 2), tmp_path / "a.xlsx")
    titles = [chart.findtext("chart/title//t") for chart in charts(path)]
    assert "y1: held-out against observed (original data)" in titles
    assert {"Scores", "Correlation circle", "Variable importance"} <= set(titles)


def test_rings_stay_with_their_variables_when_columns_change_places(office, tmp_path):
    rng = np.random.default_rng(0)
    shared = rng.normal(size=(30, 1))
    X, Y = shared * [3, 3, 0] + rng.normal(size=(30, 3)), shared + rng.normal(size=(30, 2))
    result = nipals.correlate(X, Y, n_components=1, permutations=0, bootstraps=50)
    assert result.x_stable[:, 0].tolist() == [True, True, False]
    path = nipals.write_workbook(result, tmp_path / "a.xlsx")
    office.open(path)
    office.do("paste", "data_X", X[:, ::-1].tolist())
    office.do("paste", "names_X", [result.x_names[::-1]])
    assert office.status.startswith("OK")
    assert_close(office["x_marks"][:, 0], [-1, *result.x_contributions[1::-1, 0]])
    assert limits(titled(path, "Contributions of X"))[0] == 0  # so that −1 is out of sight
