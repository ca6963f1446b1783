"""The batched resampling against plain loops over the same draws, and against what statistics expects."""

import itertools
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest

import nipals
from nipals.analyses.correlation import resampling
from nipals.base.progress import reporting
from tests.support import assert_close, problem

SHAPES = [(20, 6, 3), (20, 3, 6), (12, 40, 4), (8, 30, 25), (15, 4, 1), (4, 3, 2)]


def standardised(table, scale):
    """Centred in exact arithmetic; a constant column is 0."""
    exact = np.vectorize(Fraction)(table)
    centred = (exact - exact.sum(axis=0) / len(table)).astype(float)
    centred[:, np.ptp(table, axis=0) <= 4 * np.finfo(float).eps * abs(table).max(axis=0)] = 0
    if not scale:
        return centred
    centred /= np.where(centred.any(axis=0), abs(centred).max(axis=0), 1)
    return centred / np.where(centred.any(axis=0), np.sqrt((centred**2).sum(axis=0) / (len(table) - 1)), 1)


def assert_bootstrap_is_the_plain_loop(X, Y, scale, count=30):
    result = nipals.correlate(X, Y, scale=scale, permutations=0, bootstraps=count, seed=3)
    rng, n = resampling.stream(3, "bootstraps"), len(X)
    draws = [rng.integers(n, size=n) for _ in range(count)]
    R = np.array([standardised(X[rows], scale).T @ standardised(Y[rows], scale) / (n - 1) for rows in draws])
    for samples, ratios, interval in (
        (R @ result.y_saliences, result.x_bootstrap_ratios, result.x_intervals),
        (R.mT @ result.x_saliences, result.y_bootstrap_ratios, result.y_intervals),
    ):
        assert_close(ratios, samples.mean(axis=0) / samples.std(axis=0, ddof=1), 1e-9)
        assert_close(interval, np.quantile(samples / result.singular_values, [0.025, 0.975], axis=0), 1e-9)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_bootstrap_is_the_plain_loop(shape, scale):
    assert_bootstrap_is_the_plain_loop(*problem(1, *shape), scale)


@pytest.mark.parametrize("side", ["X", "Y"])
@pytest.mark.parametrize(
    "column",
    [
        [5, 5, 5, 5, 5, 5, 5, 4],  # often constant in a resample
        [0.1, 0.1, 0.1, 0.7, 0.7, 0.7, 0.7, 0.1],
        [0.3, 0.1 + 0.2, 0.3, 0.1 + 0.2, 0.3, 0.3, 0.3, 0.9],  # often constant but for rounding
        [1e12, 0.1, 0.5, 0.2, 0.7, 0.3, 0.9, 0.4],  # often without its outlier
        [1e200, 0.1, 0.5, 0.2, 0.7, 0.3, 0.9, 0.4],
        [1e-9, 2e-9, 4e-9, 3e-9, 1e3, 1e3, 1e3, 1e3],  # sometimes wholly far from its median
    ],
)
def test_columns_that_are_awkward_in_some_resamples(column, side):
    X, Y = problem(2, 8, 3, 2)
    (X if side == "X" else Y)[:, 0] = column
    assert_bootstrap_is_the_plain_loop(X, Y, True, count=150)


def test_a_salience_that_never_varies_has_a_finite_ratio():
    x = np.arange(30.0) ** 2
    result = nipals.correlate(x, 3 * x, permutations=0, bootstraps=50)
    assert 1e12 < result.x_bootstrap_ratios[0, 0] < np.inf
    assert_close(result.x_intervals, np.ones((2, 1, 1)))


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("shape", SHAPES[:-1])
def test_the_permutation_test_is_the_plain_loop(shape, scale):
    X, Y = problem(3, *shape)
    Y = Y[::-1] * np.logspace(0, -6, Y.shape[1])  # unscaled, the small singular values are lost by squaring
    result = nipals.correlate(X, Y, scale=scale, permutations=99, bootstraps=0, seed=5)
    E, F = sorted((standardised(X, scale), standardised(Y, scale)), key=lambda table: -table.shape[1])
    rng, n = resampling.stream(5, "permutations"), len(X)
    null = np.array([np.linalg.svd(E.T @ F[rng.permutation(n)] / (n - 1))[1] for _ in range(99)])
    assert_close(result.permuted_singular_values / null[:, : result.rank], np.ones((99, result.rank)), 1e-7)
    assert_close(result.p_values, (1 + (null[:, : result.rank] >= result.singular_values).sum(axis=0)) / 100)
    assert result.omnibus_p_value == (1 + ((null**2).sum(axis=1) >= result.inertia).sum()) / 100


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_ties_that_differ_only_by_rounding_count(offset, scale):
    x, y = np.array([1, 1, 2, 3, 3, 2, 1]), np.array([1, 2, 2, 3, 2, 1, 1])
    result = nipals.correlate(x / 10 + offset, y * 0.7, scale=scale, permutations=500, bootstraps=0)
    rng = resampling.stream(0, "permutations")
    null = np.array([abs(7 * x @ y[rng.permutation(7)] - x.sum() * y.sum()) for _ in range(500)])  # integers
    observed = abs(7 * x @ y - x.sum() * y.sum())
    assert (null == observed).sum() > 20
    assert result.p_values[0] == result.omnibus_p_value == (1 + (null >= observed).sum()) / 501


def test_p_approaches_that_of_all_permutations():
    X, Y = problem(4, 6, 3, 2)
    E, F = standardised(X, True), standardised(Y, True)
    null = np.linalg.svd(E.T @ F[list(itertools.permutations(range(6)))], compute_uv=False)
    result = nipals.correlate(X, Y, permutations=20_000, bootstraps=0)
    assert abs(result.p_values - (null >= null[0]).mean(axis=0)).max() < 4 * 0.5 / 20_000**0.5


def test_unrelated_tables_are_significant_about_5_percent_of_the_time():
    rng, trials = np.random.default_rng(0), 1000
    tables = (rng.integers(1, 6, (2, 20, 4)) for _ in range(trials))
    results = [
        nipals.correlate(X, Y, permutations=39, bootstraps=0, seed=i) for i, (X, Y) in enumerate(tables)
    ]
    rates = np.mean([(r.significant[0], r.omnibus_p_value <= 0.05) for r in results], axis=0)
    assert abs(rates - 0.05).max() < 3 * (0.05 * 0.95 / trials) ** 0.5


def test_the_example_recovers_what_was_simulated():
    result = nipals.correlate(*nipals.load_example("questionnaires"), scale=False)
    assert result.significant.tolist() == [True] * 2 + [False] * 6
    stable = np.r_[result.x_stable, result.y_stable][:, :2].any(axis=1)
    assert np.array(result.x_names + result.y_names)[~stable].tolist() == ["Dreamy", "Thrifty", "Mornings"]


@pytest.mark.parametrize("shape", SHAPES)
def test_the_size_of_the_chunks_changes_no_number(shape, monkeypatch):
    X, Y = problem(5, *shape)
    options = {"permutations": 41, "bootstraps": 41, "seed": 7, "groups": np.arange(len(X)) % 2}
    whole = nipals.correlate(X, Y, **options)
    for chunk, store in ((1, 1), (100, 10**9), (700, 700)):
        monkeypatch.setattr(resampling, "CHUNK", chunk)
        monkeypatch.setattr(resampling, "STORE", store)
        parts = nipals.correlate(X, Y, **options)
        assert np.array_equal(parts.p_values, whole.p_values)
        assert parts.omnibus_p_value == whole.omnibus_p_value
        for name in ("x_bootstrap_ratios", "y_bootstrap_ratios", "x_intervals", "y_intervals"):
            assert_close(getattr(parts, name), getattr(whole, name), 1e-12)
        assert_close(parts.groups.y_intervals, whole.groups.y_intervals, 1e-12)


def test_each_job_is_seeded_and_can_be_switched_off_without_changing_the_other():
    X, Y = problem(6)
    both, other = (nipals.correlate(X, Y, permutations=200, bootstraps=50, seed=seed) for seed in (4, 5))
    tested = nipals.correlate(X, Y, permutations=200, bootstraps=0, seed=4)
    resampled = nipals.correlate(X, Y, permutations=0, bootstraps=50, seed=4)
    assert (both.seed, tested.x_bootstrap_ratios, resampled.p_values) == (4, None, None)
    assert np.array_equal(tested.permuted_singular_values, both.permuted_singular_values)
    assert np.array_equal(resampled.y_bootstrap_ratios, both.y_bootstrap_ratios)
    assert not np.array_equal(other.permuted_singular_values, both.permuted_singular_values)
    assert not np.array_equal(other.y_bootstrap_ratios, both.y_bootstrap_ratios)


@pytest.mark.parametrize("count", [2, 3, 40, 41, 42, 1000])
def test_percentiles_are_numpys(count):
    samples = np.random.default_rng(count).normal(size=(4, 3, count))
    expected = np.quantile(samples, [0.025, 0.975], axis=-1)
    assert_close(resampling.percentile_interval(samples), expected, 1e-14)


def test_group_intervals_are_near_those_of_normal_theory():
    X, Y = problem(7, 401, 4, 2)
    labels = np.array(["b", "a"] * 200 + ["alone"])
    result = nipals.correlate(X, Y, permutations=0, bootstraps=4000, groups=labels)
    groups = result.groups
    assert (groups.names, groups.sizes.tolist()) == (("b", "a", "alone"), [200, 200, 1])
    for latent, means, (low, high) in (
        (result.x_latent, groups.x_means, groups.x_intervals),
        (result.y_latent, groups.y_means, groups.y_intervals),
    ):
        members = latent[labels == "a"]
        half = 1.96 * members.std(axis=0) / 200**0.5
        assert_close(means[1], members.mean(axis=0))
        assert_close([(means - low)[1] / half, (high - means)[1] / half], np.ones((2, 2)), 0.1)
        assert np.isnan(low[2]).all()


def test_a_wide_table_is_resampled_in_chunks_that_report_progress():
    X, Y = problem(8, 20, 10_000, 4)
    reported = {}

    def reporter(items, label):
        reported[label] = len(items)
        return items

    tracemalloc.start()
    with reporting(reporter):
        nipals.correlate(X, Y, permutations=10, bootstraps=500)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000 * 4 * 500 * 8 / 3  # a third of all the resampled saliences
    assert reported["Bootstrap: variables"] > 10
