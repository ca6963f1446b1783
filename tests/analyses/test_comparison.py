"""The rivals of PLS against scikit-learn and brute force, and the honesty of the ranking."""

import itertools
import pickle

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import nipals
from nipals.analyses.rivals import lasso, subsets
from nipals.analyses.rivals.comparison import t_tails
from nipals.analyses.rivals.ridge import Training
from nipals.analyses.validation.folds import make_folds
from nipals.core.data import pair
from nipals.core.settings import Settings
from tests.support import HARD_CASES, assert_close, hard_case, problem


def z(table):
    return (table - table.mean(axis=0)) / table.std(axis=0, ddof=1)


@pytest.fixture(scope="module")
def case():
    X, Y = problem(0, 32, 6, 2)
    return X, Y, nipals.compare(X, Y, folds=4)


def test_the_reported_settings_give_the_coefficients(case):
    X, Y, result = case
    _, size, ridge, penalty, *counts = result.chosen
    assert_close(result.coef[0], LinearRegression().fit(X, Y).coef_.T)
    used = result.coef[1, :, 0] != 0
    assert used.sum() == size
    assert_close(result.coef[1, used], LinearRegression().fit(X[:, used], Y).coef_.T)
    assert_close(result.standardized_coef[2], Ridge(ridge).fit(z(X), z(Y)).coef_.T)
    peer = Lasso(penalty, tol=1e-14, max_iter=10**5).fit(z(X), z(Y))
    assert_close(result.standardized_coef[3], peer.coef_.T, 1e-9)
    for k, method in ((4, "pcr"), (5, "pls")):
        model = nipals.fit(X, Y, method=method, folds=4)
        assert counts[k - 4] == model.n_components
        assert_close(result.coef[k], model.coef)
        assert_close(result.intercept[k], model.intercept)


def test_held_out_predictions(case):
    X, Y, result = case
    assert_close(
        result.predictions[0], cross_val_predict(LinearRegression(), X, Y, cv=PredefinedSplit(result.folds))
    )
    held = result.folds == 1
    mean, sd = X[~held].mean(axis=0), X[~held].std(axis=0, ddof=1)
    peer = Ridge(result.chosen_by_fold[0, 2]).fit(z(X[~held]), Y[~held])
    assert_close(result.predictions[2, held], peer.predict((X[held] - mean) / sd))
    model = nipals.fit(X[~held], Y[~held])
    assert_close(result.predictions[5, held], model.predict(X[held]))


def test_held_out_responses_cannot_reach_their_own_predictions(case):
    X, Y, result = case
    held = result.folds == 2
    other = nipals.compare(X, np.where(held[:, None], -50 * Y, Y), folds=4)
    assert (other.predictions[:, held] == result.predictions[:, held]).all()
    assert (other.predictions[:, ~held] != result.predictions[:, ~held]).all()


def test_inner_folds_keep_groups_whole():
    groups = np.arange(60) // 3
    outer = make_folds(pair(*problem(0, n=60)), groups, 0)
    rows, _ = outer.split(0)
    inner = outer.within(rows)
    assert len(inner) == 10
    assert len(set(zip(groups[rows], inner.index, strict=True))) == 19


def test_p_values_are_corrected_paired_t_tests(case):
    _, Y, result = case
    squares = ((result.predictions - Y) ** 2 / Y.var(axis=0)).mean(axis=-1)
    by_fold = np.array([squares[:, result.folds == fold].mean(axis=1) for fold in range(1, 5)])
    best = by_fold.mean(axis=0).argmin()
    assert result.best == result.methods[best]
    for k in set(range(6)) - {best}:
        gaps = (by_fold[:, k] - by_fold[:, best]) / (by_fold[:, k] + by_fold[:, best])
        t = stats.ttest_1samp(gaps, 0).statistic / (1 + 4 / 3) ** 0.5
        assert result.p_values[k] == pytest.approx(min(1, 2 * stats.t.sf(t, 3)))


@pytest.mark.parametrize("freedom", [1, 2, 9, 999])
def test_t_distribution(freedom):
    for t in (0, 0.3, 2, 6):
        assert t_tails(t, 1, freedom) == pytest.approx(2 * stats.t.sf(t, freedom), rel=1e-8)


def test_a_sparse_truth_is_told_apart_and_ols_says_when_it_is_not_determined():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(30, 32))
    result = nipals.compare(X, 3 * X[:, 0] + 0.3 * rng.normal(size=30), folds=[0, 1, 2, 3, 4] * 6)
    assert {result.best, *result.indistinguishable} <= {"subset", "lasso"}
    assert np.isnan(result.rmsep[0]).all()
    assert np.isnan(result.coef[0]).all()
    assert "not determined (p ≥ n)" in str(result)
    assert "Forward selection" in str(result)
    assert "Best subset" not in str(result)
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


@pytest.mark.parametrize("name", HARD_CASES)
def test_hard_cases(name):
    X, Y = hard_case(name)
    result = nipals.compare(X, Y, folds=np.arange(len(X)) % 3)
    assert np.isfinite(result.rmsep[1:]).all()
    assert np.isfinite(result.p_values[1:]).all()


def test_collinear_and_constant_predictors():
    X, Y = problem(1, p=3)
    result = nipals.compare(np.c_[X, X[:, 0] + X[:, 1], np.full(20, 0.1)], Y, folds=[0, 1, 2, 3] * 5)
    expected = cross_val_predict(LinearRegression(), X, Y, cv=PredefinedSplit(result.folds))
    assert_close(result.predictions[0], expected)
    assert (result.coef[:, 4] == 0).all()
    assert "rank 3 of 4" in result.notes[0]


@pytest.mark.parametrize("scale", [True, False])
def test_units_do_not_matter(scale):
    X, Y = problem(2, p=3)
    plain, moved = (nipals.compare(X * f, Y * f, folds=[0, 1, 2, 3] * 5, scale=scale) for f in (1, 1e150))
    assert_close(moved.rmsep / 1e150, plain.rmsep)


@pytest.mark.parametrize(
    ("shape", "folds", "message"),
    [((4, 2), 2, "needs at least 3"), ((1001, 2), "loo", "1,000 folds"), ((2001, 2001), 2, "at most 2,000")],
)
def test_limits(shape, folds, message):
    with pytest.raises(nipals.InputError, match=message):
        nipals.compare(np.zeros(shape), np.zeros(shape[0]), folds=folds)


def left_by(E, F, columns):
    return ((F - E[:, columns] @ np.linalg.lstsq(E[:, columns], F, rcond=1e-9)[0]) ** 2).sum()


@pytest.mark.parametrize("seed", range(12))
def test_best_subset_is_brute_force(seed):
    X, Y = problem(seed, 7 if seed % 4 == 0 else 25, 9, 1 + seed % 2)
    if seed % 3 == 0:
        X[:, 4] = X[:, 1] - X[:, 2]
    training = Training.of(pair(X, Y), Settings())
    E, F = training.E, training.F
    path = subsets.subset_path(training).coefficients
    assert (path[:, :, 0] != 0).sum(axis=1).tolist() == list(range(np.linalg.matrix_rank(z(X), 1e-9) + 1))
    for size, B in enumerate(path[1:], 1):
        least = min(left_by(E, F, list(columns)) for columns in itertools.combinations(range(9), size))
        assert ((F - E @ B) ** 2).sum() == pytest.approx(least, abs=1e-10)


def test_forward_selection_is_greedy():
    training = Training.of(pair(*problem(3, 40, 22, 2)), Settings())
    taken = []
    for B in subsets.subset_path(training).coefficients[1:8]:
        taken.append(min(range(22), key=lambda j: left_by(training.E, training.F, [*taken, j])))
        assert np.flatnonzero(B[:, 0]).tolist() == sorted(taken)


@pytest.mark.parametrize("seed", range(120))
def test_lasso_meets_its_optimality_conditions(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.integers(3, 25), rng.integers(1, 30)
    X, y = rng.normal(size=(n, p)), rng.integers(0, 5, n)
    twins = X[:, rng.integers(0, p, p)]
    X = [X, X > 0, twins, twins + X * 10.0 ** -rng.integers(4, 15)][seed % 4]
    training = Training.of(pair(X, y), Settings())
    E, f = training.x.apply(X * 1.0), training.y.apply(y[:, None] * 1.0)[:, 0]
    coefficients, penalties = lasso.lasso_paths([training])[0]
    B = coefficients[..., 0] * training.y.unit / training.x.unit
    pull = (f - B @ E.T) @ E / n / penalties[:, None]
    assert abs(pull).max() <= 1 + 1e-6
    assert pull[B != 0] == pytest.approx(np.sign(B[B != 0]), abs=1e-6)


@pytest.mark.parametrize("shape", [(40, 12, 3), (15, 40, 2)])
def test_the_homotopy_finds_the_lasso_of_the_active_set_method(shape):
    trainings = [Training.of(pair(*problem(seed, *shape)), Settings()) for seed in range(3)]
    E, Y = np.array([each.E for each in trainings]), np.array([each.F.T for each in trainings])
    penalties = np.outer(abs(Y @ E).max(axis=(1, 2)), lasso.LASSO_GRID)
    for table, responses, own, found in zip(E, Y, penalties, lasso.follow(E, Y, penalties), strict=True):
        assert found == pytest.approx(np.array([lasso.solve(table, y, own) for y in responses]), abs=1e-8)


def test_a_lasso_that_fails_its_check_is_not_reported(monkeypatch):
    follow, solve = lasso.follow, lasso.solve
    expected = nipals.compare(*problem(0), folds=3).coef
    monkeypatch.setattr(lasso, "follow", lambda *problem: follow(*problem) * 1.0001)
    assert nipals.compare(*problem(0), folds=3).coef == pytest.approx(expected, rel=1e-9)
    monkeypatch.setattr(lasso, "solve", lambda *problem: solve(*problem) * 1.0001)
    with pytest.raises(nipals.InputError, match="lasso"):
        nipals.compare(*problem(0))
