"""The shortcuts against the literal loop, and the rules that decide a stop or a tie."""

from itertools import islice

import numpy as np
import pytest

import nipals
from nipals.core import loop
from nipals.core.methods import METHODS
from nipals.core.steps import state_in_data_units
from tests.support import ROUTES, assert_close, problem

pytestmark = pytest.mark.filterwarnings("ignore::nipals.NipalsWarning")
DESIGN = np.array([[(-1.0) ** (i & j).bit_count() for j in range(1, 8)] for i in range(8)])  # orthogonal


@pytest.mark.parametrize("method", ["pls", "pcr", "pca", "simpls", "canonical"])
@pytest.mark.parametrize("shape", [(20, 6, 3), (6, 9, 3), (15, 3, 7)])
def test_the_small_matrix_makes_the_passes_of_the_literal_loop(method, shape):
    X, Y = problem(2, *shape)
    trace = nipals.trace(X, None if method == "pca" else Y, 2, method=method)
    step, before = trace.steps[1], state_in_data_units(trace.model, 1)
    literal = list(islice(loop.passes(METHODS[method], before), min(len(step.passes), 50)))
    assert len(literal) > 3
    for ours, theirs in zip(step.passes, literal, strict=False):
        for letter in METHODS[method].loop:
            assert_close(getattr(ours, letter), theirs[letter][:, 0])
    settled = loop.settle(METHODS[method], before)
    assert settled.settled
    assert_close(abs(settled.iterates[-1]), abs(step.w))


@pytest.mark.parametrize("method", ["pls", "pcr"])
def test_the_kernels_give_what_the_literal_loop_settles_on(method):
    model = nipals.fit(*problem(3), 3, method=method)
    assert model.components.T is None
    known = dict(E=model.x_scaling.apply(model.data.X), F=model.y_scaling.apply(model.data.Y))
    for k in range(3):
        known = loop.rest_of_pass(METHODS[method], known, loop.settle(METHODS[method], known).weights(None))
        METHODS[method].work_out(METHODS[method].close, known)
        assert_close(abs(known["p"][:, 0]), abs(model.P[:, k]))
        assert_close(known["b"].item(), model.b[k])


def test_a_literal_loop_that_does_not_settle_says_so(monkeypatch):
    monkeypatch.setattr(loop, "MOST_PASSES", 3)
    assert not loop.settle(METHODS["pls"], state_in_data_units(nipals.fit(*problem(0), 1), 0)).settled


X3 = DESIGN[:, :3]
STOPS = [
    ("pls", X3 * 0, X3[:, 0], 0, "every predictor is constant"),
    ("pls", X3, X3[:, 0] * 0, 0, "every response is constant"),
    ("pls", X3, DESIGN[:, 3], 0, "X and Y have no covariance above rounding error"),
    ("pls", X3, X3[:, 0] + DESIGN[:, 3], 1, "X and Y have no covariance left above rounding error"),
    ("simpls", X3, X3[:, 0] + DESIGN[:, 3], 1, "X and Y have no covariance left above rounding error"),
    ("pls", X3, X3 @ [1, 2, 0], 1, "Y is exhausted (it is fitted exactly)"),
    ("pls", *problem(0, 9, 3, 2), 3, "X is exhausted (its rank is 3 after centring)"),
    (
        "pls",
        problem(0, 9, 2)[0][:, [0, 1, 1]],
        problem(0, 9, 2)[1],
        2,
        "X is exhausted (its rank is 2 after centring)",
    ),
    (
        "pcr",
        problem(0, 9, 2)[0][:, [0, 1, 1]],
        problem(0, 9, 2)[1],
        2,
        "X is exhausted (its rank is 2 after centring)",
    ),
    ("canonical", *problem(0, 9, 4, 2), 2, "Y is exhausted (its rank is 2 after centring)"),
]


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(("method", "X", "Y", "found", "reason"), STOPS)
def test_the_reason_for_a_stop(route, method, X, Y, found, reason):
    model = route(X, Y, 4, method=method)
    assert (model.n_components, model.stop_reason) == (found, reason)
    assert route(X, Y, found, method=method).stop_reason is None


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(("gap", "is_tied"), [(0.7e-11, True), (1.4e-11, False)])
def test_a_tie_is_a_relative_gap_under_1e_11(route, gap, is_tied):
    model = route(X3, X3[:, :2] * [1, 1 - gap], 1, scale=False)
    assert bool(model.not_unique) == is_tied
