"""The numerical rules, on the files in tests/hard-cases and on other inputs of their kinds."""

import numpy as np
import pytest

import nipals
from tests.oracle import reference
from tests.support import HARD_CASES, ROUTES, assert_close, hard_case, problem

pytestmark = pytest.mark.filterwarnings("ignore::nipals.NipalsWarning")


def with_singular_values(values, seed, first_response=None):
    """Orthonormal centred X, and Y such that X′Y has these singular values. Returns the true w too."""
    rng = np.random.default_rng(seed)
    size = len(values)
    X = np.linalg.qr(np.c_[np.ones(12), rng.normal(size=(12, size))])[0][:, 1:]
    left, right = np.linalg.qr(rng.normal(size=(2, size, size)))[0]
    if first_response is not None:
        right = np.linalg.qr(np.c_[first_response, right[:, 1:]])[0].T
    return X, X @ (left * values) @ right.T, left[:, 0]


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("name", HARD_CASES)
def test_the_files(route, name):
    case = HARD_CASES[name]
    model = route(*hard_case(name), case["n_components"], scale=case["scale"])
    assert model.n_components == case["components_found"]
    assert (model.stop_reason is None) == (case["components_found"] == case["n_components"])
    assert model.not_unique == ((1,) if name == "exact_tie" else ())
    if case["coef"] is not None:
        tolerance = 2e-8 if name == "ill_conditioned" else 1e-12  # eps times the condition number, 1e8
        assert_close(model.coef, case["coef"], tolerance)
        assert name == "ill_conditioned" or model.intercept == pytest.approx(case["intercept"], rel=1e-11)


@pytest.mark.parametrize("method", ["pls", "pcr"])
@pytest.mark.parametrize("name", HARD_CASES)
def test_the_files_verify(name, method):
    case = HARD_CASES[name]
    assert (
        nipals.trace(*hard_case(name), case["n_components"], scale=case["scale"], method=method).verify().ok
    )


def test_what_happened_is_recorded():
    def first(name):
        return nipals.trace(*hard_case(name), 1, scale=False).steps[0]

    assert first("wrong_start").restarted
    assert first("start_uncorrelated").restarted
    assert first("near_tie_2pct").squared
    assert not first("plain_pls2").squared
    assert not first("plain_pls2").restarted
    assert not first("exact_tie").unique
    assert first("exact_tie").singular_value == pytest.approx(16)
    assert nipals.fit(*hard_case("one_ulp_x"), 2).constant_columns == ("x3",)
    with pytest.warns(nipals.NipalsWarning, match="not unique"):
        nipals.fit(*hard_case("exact_tie"), 1, scale=False)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("gap", [0.5, 1e-2, 1e-5, 1e-9])
@pytest.mark.parametrize("lean", [1.0, 1e-5, 1e-10, 1e-14, 0.0])
def test_close_singular_values_and_starts_near_the_wrong_vector(route, gap, lean):
    X, Y, w = with_singular_values([1, 1 - gap, 0.3], 0, first_response=[lean, 1, 0])
    model = route(X, Y, 1, scale=False)
    assert not model.not_unique
    assert_close(model.W[:, 0] * np.sign(model.W[:, 0] @ w), w, 1e-13 + 1e-14 / gap)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("seed", range(30))
def test_extraction_stops_at_the_rank(route, seed):
    rng = np.random.default_rng(seed)
    n, p, rank = rng.choice([8, 40, 3000]), rng.choice([6, 25]), rng.integers(1, 5)
    scores = rng.normal(size=(n, rank))
    X = scores @ rng.normal(size=(rank, p)) + rng.choice([0, 1e3, 1e7])
    Y = scores @ rng.normal(size=(rank, 2)) + rng.choice([0, 1]) * rng.normal(size=(n, 2))
    model = route(X, Y, 6, method=("pls", "pls", "pcr")[seed % 3], scale=bool(seed % 2))
    assert model.n_components == rank
    design = np.c_[np.ones(n), scores]
    assert_close(
        model.fitted, design @ np.linalg.lstsq(design, Y)[0], 1e-7
    )  # an offset of 1e7 costs 7 digits


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("condition", [1e2, 1e4, 1e6, 1e9])
@pytest.mark.parametrize("rows", [20, 400])
def test_ill_conditioning_costs_only_its_own_digits(route, condition, rows):
    rng = np.random.default_rng(7)
    left, right = np.linalg.qr(rng.normal(size=(rows, 5)))[0], np.linalg.qr(rng.normal(size=(5, 5)))[0]
    X = left * np.geomspace(1, 1 / condition, 5) @ right
    assert_close(route(X, X.sum(axis=1), 5, scale=False).coef, np.ones((5, 1)), max(1e-11, 1e-14 * condition))


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("count", [4, 6, 8])
@pytest.mark.parametrize("seed", range(3))
def test_columns_in_very_different_units_left_unscaled(route, count, seed):
    X, Y = problem(seed, 15, 8, 2)
    X = X * np.random.default_rng(seed).permutation(np.geomspace(1e-5, 1e5, 8))
    exact = reference(X, Y, count, scale=False)
    assert_close(route(X, Y, count, scale=False).coef, exact["coef"], 1e-5)  # eps times the condition number


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("method", ["pls", "pcr", "islr"])
def test_nothing_to_extract_predicts_the_mean(route, method):
    model = route(np.full((4, 2), 0.1), [1, 2, 3, 6], 2, method=method)
    assert model.stop_reason == "every predictor is constant"
    assert model.predict([[5, 5]]) == [3]
    assert model.W.shape == (2, 0)
    assert "predicts the mean" in str(model)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("method", ["pls", "pcr"])
@pytest.mark.parametrize("shape", [(3000, 40, 2), (40, 3000, 2), (30, 6, 9), (9, 8, 1)])
def test_a_constant_columns_coefficient_is_exactly_zero(route, method, shape):
    X, Y = problem(1, *shape)
    X[:, 1] = 1e250  # so that the least weight on it would swamp the intercept
    model, without = route(X, Y, 3, method=method), route(np.delete(X, 1, 1), Y, 3, method=method)
    assert not model.coef[1].any()
    assert_close(model.intercept, without.intercept)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("method", ["pls", "pcr"])
@pytest.mark.parametrize("shape", [(300_000, 3), (4, 300_000)])
def test_the_rounding_of_long_sums_is_no_component(route, method, shape):
    rng = np.random.default_rng(0)
    X = np.outer(
        np.resize([1.1, -1.1], shape[0]), rng.choice([0.3, 0.7], shape[1])
    )  # equal terms round alike
    assert route(X, X[:, 0] + rng.normal(size=len(X)), 3, method=method, scale=False).n_components == 1
