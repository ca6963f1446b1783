"""What the charts draw, read back from matplotlib and held to numbers that are worked out here."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nipals
from nipals.display.loading import charts_of
from nipals.display.variables import ordered
from tests.support import assert_close, problem

pyplot = pytest.importorskip("matplotlib.pyplot")

X, Y = problem(0, 30, 6, 2)
MODEL = nipals.fit(X, Y, 3)


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


def drawn(result, key):
    (axes,) = nipals.plot(result, key).axes
    return axes


def texts(things):
    return [thing.get_text() for thing in things]


def test_the_ellipse_is_where_t_squared_meets_its_limit():
    scores, ellipse = (line.get_xydata() for line in drawn(MODEL, "scores").lines[:2])
    t_squared = (ellipse**2 / scores.var(axis=0, ddof=1)).sum(axis=1)
    assert_close(t_squared, np.full(len(ellipse), 29**2 / 30 * stats.beta.ppf(0.95, 1, 27 / 2)))


def test_scores_have_their_names_their_groups_and_the_shares_of_their_axes():
    model = nipals.fit(*nipals.load_example("wine"), 3)
    axes = drawn(model.grouped_by(["red", "white", "red", "red", "white"]), "scores")
    assert axes.get_xlabel() == "t_1: 70.5% of X, 63.3% of Y"  # Abdi (2003) has 70 and 63
    assert texts(axes.get_legend().texts) == ["red", "white", "T² at 95%"]
    assert [np.isfinite(line.get_ydata()).sum() for line in axes.lines[:2]] == [3, 2]
    assert {name.get_text(): list(name.xy) for name in axes.texts} == {
        name: list(model.T[i, :2]) for i, name in enumerate(model.row_names)
    }


def test_groups_leave_out_the_rows_that_were_dropped():
    holed = X.copy()
    holed[0, 0] = np.nan
    model = nipals.fit(holed, Y, 2, missing="drop")
    assert model.grouped_by(["gone", *"ab" * 14, "a"]).data.groups == (*"ab" * 14, "a")
    with pytest.raises(nipals.InputError):
        model.grouped_by(["a", "b"])


def test_too_many_groups_for_colours_are_not_dropped_in_silence():
    assert "no colours" in drawn(MODEL.grouped_by(range(30)), "scores").get_title()


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("method", ["pls", "pcr", "simpls", "canonical"])
def test_the_circle_has_pearsons_correlations(method, scale):
    model = nipals.fit(X, Y, 2, method=method, scale=scale)
    points = np.vstack([line.get_xydata() for line in drawn(model, "circle").lines[:2]])
    assert_close(points, np.corrcoef(np.c_[X, Y, model.T].T)[:-2, -2:])


def test_held_out_rows_are_on_equal_axes_with_one_straight_line():
    axes = drawn(MODEL, "held_out_2")
    points, line = (line.get_xydata() for line in axes.lines[:2])
    assert_close(points, np.c_[Y[:, 1], nipals.cross_validate(X, Y, 3).predictions[3, :, 1]])
    assert line.tolist() == [[points.min()] * 2, [points.max()] * 2]
    assert (axes.get_xlim(), axes.get_aspect()) == (axes.get_ylim(), 1)


def test_coefficients_have_the_jackknifes_intervals():
    refits = [nipals.fit(np.delete(X, i, 0), np.delete(Y, i, 0), 3).coef[:, 1] for i in range(30)]
    half = stats.t.ppf(0.975, 29) * 29**0.5 * np.std(refits, axis=0)
    ends = (MODEL.coef[:, 1] + [-half, half]) * X.std(axis=0) / Y[:, 1].std()
    (bars,) = drawn(MODEL, "intervals_2").collections
    assert_close(np.array(bars.get_segments())[:, :, 1], ends.T[np.argsort(-abs(ends.sum(axis=0)))])


def test_vip_is_in_order_of_rank_with_its_line_at_one():
    axes, order = drawn(MODEL, "vip"), np.argsort(-MODEL.vip)
    assert_close([bar.get_height() for bar in axes.patches], MODEL.vip[order])
    assert texts(axes.get_xticklabels()) == [MODEL.x_names[j] for j in order]
    assert list(axes.lines[0].get_ydata()) == [1, 1]


NOISE = np.random.default_rng(0).normal(size=(30, 40))
SPECTRA = NOISE[:, :3] @ np.sin(np.outer([1, 2, 3], np.linspace(0, 3, 40)) + 1)


@pytest.mark.parametrize(
    ("names", "values", "expected"),
    [
        ([f"nm{900 + 2 * j}" for j in range(40)], NOISE, True),
        ([f"{4000 - 3.5 * j}" for j in range(40)], NOISE, True),
        ([f"x{j + 1}" for j in range(40)], SPECTRA, True),
        ([f"Q{j + 1}" for j in range(40)], NOISE, False),
        ([f"gene {j * j}" for j in range(40)], NOISE, False),
        ([f"{a}{b}" for a in "abcde" for b in "stuvwxyz"], SPECTRA, False),
    ],
)
def test_only_ordered_variables_are_joined_by_a_line(names, values, expected):
    assert ordered(names, values) == expected
    model = nipals.fit(pd.DataFrame(values, columns=names), Y, 2)
    assert bool(drawn(model, "loadings").patches) != expected


@pytest.mark.parametrize("m", [1, 3, 4, 30])
def test_the_page_shows_every_response_and_lists_what_it_lacks(m):
    model = nipals.fit(*problem(1, 20, 5, m), 2)
    figure = nipals.plot(model)
    held_out = [axes for axes in figure.axes if "held-out" in axes.get_title().lower()]
    points = [line for axes in held_out for line in axes.lines if line.get_linestyle() == "None"]
    assert sum(len(line.get_xdata()) for line in points) == 20 * m
    assert len(figure.axes) <= 12
    assert "fit_1" in figure.get_supxlabel()
    if m == 30:
        titles = {chart.key: chart.title for chart in charts_of(model).charts}
        assert "first 24 of 30" in titles["held_out_24"]


def test_pca_has_no_chart_of_responses():
    keys = {chart.key for chart in charts_of(nipals.pca(X, 2)).charts}
    assert keys == {"scores", "circle", "influence", "scree", "explained", "loadings", "convergence"}


def test_the_map_of_a_correlation_has_its_saliences():
    result = nipals.correlate(X, Y, permutations=0, bootstraps=0)
    assert_close(drawn(result, "x_map").lines[0].get_xydata(), result.x_saliences[:, :2])
    r = np.corrcoef(result.x_latent[:, 1], result.y_latent[:, 1])[0, 1]
    assert drawn(result, "latent_2").get_ylabel() == f"Ly: r = {round(r, 3):g} with Lx"
