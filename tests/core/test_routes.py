"""Both routes against 50 digits, against each other, and under changes that must not matter."""

import numpy as np
import pytest

import nipals
from tests.oracle import reference
from tests.support import ROUTES, assert_close, problem

MATRICES = ("W", "T", "C", "U", "P", "R", "b", "coef", "intercept", "fitted")
DIAGNOSTICS = ("explained_x", "explained_y", "vip", "hotelling_t2", "spe", "leverage")


@pytest.mark.parametrize("seed", range(40))
def test_the_routes_agree(seed):
    rng = np.random.default_rng(seed)
    n, p, m = rng.choice([9, 30, 400, 3000]), rng.choice([5, 12, 60, 500]), rng.choice([1, 2, 7])
    X, Y = problem(seed, n, p, m)
    options = {"method": ("pls", "pls", "pcr")[seed % 3], "scale": (True, "x", False, True)[seed % 4]}
    trace, model = nipals.trace(X, Y, 3, **options), nipals.fit(X, Y, 3, **options)
    assert model.components.T is None, "the fast kernel should have done this itself"
    assert trace.verify().ok
    for name in MATRICES + DIAGNOSTICS:
        assert_close(getattr(model, name), getattr(trace.model, name))


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("seed", range(5))
def test_order_and_units_change_nothing(route, seed):
    X, Y = problem(seed)
    rng = np.random.default_rng(seed)
    rows, xs, ys = (rng.permutation(size) for size in (*X.shape, Y.shape[1]))
    a, b = 10.0 ** rng.integers(-140, 140, X.shape[1]), 10.0 ** rng.integers(-140, 140, Y.shape[1])
    model = route(X, Y, 3)
    assert_close(route(X[rows][:, xs], Y[rows][:, ys], 3).coef, model.coef[xs][:, ys])
    assert_close(route(X * a, Y * b, 3).coef * a[:, None] / b, model.coef)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize(
    ("factor", "offset"), [(1e-9, 0), (1e150, 0), (1e-200, 0), (1e250, 0), (1, 1e9), (1, 2.0**40)]
)
def test_extreme_units_and_offsets(route, scale, factor, offset):
    X, Y = (np.round(8 * table) / 8 for table in problem(4))  # eighths stay exact under the offsets
    moved, model = (
        route(X * factor + offset, Y * factor + offset, 2, scale=scale),
        route(X, Y, 2, scale=scale),
    )
    assert_close(moved.coef, model.coef)
    assert_close(moved.T, model.T)


def test_diagnostics_by_their_definitions():
    X, Y = problem(5)
    model, exact = nipals.fit(X, Y, 3), reference(X, Y, 3)
    design = np.c_[np.ones(len(X)), exact["T"]]
    assert_close(model.leverage, np.diag(design @ np.linalg.pinv(design)))
    assert_close(model.hotelling_t2, np.diag(exact["T"] @ np.linalg.inv(np.cov(exact["T"].T)) @ exact["T"].T))
    assert_close(model.spe, (exact["E"][3] ** 2).sum(axis=1))
    gains = -np.diff([(F**2).sum() for F in exact["F"]])
    assert_close(model.vip, np.sqrt(6 * exact["W"] ** 2 @ gains / gains.sum()))
    for ours, left in (
        (model.explained_x_by_variable, exact["E"]),
        (model.explained_y_by_variable, exact["F"]),
    ):
        assert_close(ours, -np.diff([(M**2).sum(axis=0) for M in left], axis=0).T / (len(X) - 1))


def test_every_pass_follows_from_the_one_before():
    trace = nipals.trace(*problem(6), 2)
    E, F = trace["E_1"], trace["F_1"]
    u = F[:, 0]
    assert len(trace.steps[1].passes) > 5
    for one in trace.steps[1].passes:
        assert_close(one.w, E.T @ u / np.linalg.norm(E.T @ u))
        u = one.u
    assert_close(abs(u), abs(trace["u_2"]))
