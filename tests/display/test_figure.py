import itertools

import numpy as np
import pytest

import nipals
from tests.support import problem

pyplot = pytest.importorskip("matplotlib.pyplot")
pandas = pytest.importorskip("pandas")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


def salience_chart(names):
    X, Y = problem(1, 12, len(names), 2)
    result = nipals.correlate(pandas.DataFrame(X, columns=names), Y, permutations=0, bootstraps=0)
    figure = nipals.plot(result, "x_saliences_1")
    figure.draw_without_rendering()
    return figure.axes[0]


@pytest.mark.parametrize(
    "names",
    [
        ["OLS", "Forward selection", "Ridge", "Lasso", "PCR", "PLS"],
        [f"How often in the last month did you feel {k}" for k in range(44)],
        [f"Q{k}" for k in range(60)],
    ],
)
def test_every_bar_has_a_name_of_its_own_that_no_other_covers(names):
    labels = salience_chart(names).get_xticklabels()
    assert len({label.get_text() for label in labels}) == len(names)
    if labels[0].get_rotation() != 45:  # the boxes of slanted names overlap though their letters do not
        boxes = [label.get_window_extent() for label in labels]
        assert all(a.x1 <= b.x0 for a, b in itertools.pairwise(boxes))


def test_a_threshold_crosses_even_a_single_bar_and_the_legend_hides_nothing():
    axes = salience_chart(["only"])
    bar = axes.patches[0].get_window_extent()
    assert np.allclose([line.get_ydata()[0] for line in axes.lines], [1, -1])
    for box in (line.get_window_extent() for line in axes.lines):
        assert box.x0 < bar.x0 < bar.x1 < box.x1
    assert axes.get_legend().get_window_extent().y0 >= axes.get_window_extent().y1 - 1e-6


@pytest.mark.parametrize("charts", [3, [], ["vip", "nope"], [{}]])
def test_an_unknown_chart_lists_those_that_exist(charts):
    with pytest.raises(nipals.InputError, match="scores"):
        nipals.plot(nipals.fit(*problem(2, 12, 4, 2), 2), charts)


def test_the_rows_of_a_large_and_a_small_group_are_drawn_at_one_size():
    groups = ["many"] * 35 + ["few"] * 5
    result = nipals.correlate(*problem(3, 40, 3, 2), permutations=0, bootstraps=0, groups=groups)
    many, few = nipals.plot(result, "latent_1").axes[0].lines[:2]
    assert (len(many.get_xdata()), many.get_markersize()) == (35, few.get_markersize())
