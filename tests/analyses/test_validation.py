"""Folds, measures and choices, each against its definition."""

import pickle

import numpy as np
import pandas as pd
import pytest

import nipals
from nipals.analyses.validation import scoring
from nipals.base.progress import reporting
from tests.support import assert_close, problem


@pytest.mark.parametrize("cache", [50, 2**16])
@pytest.mark.parametrize("folds", [4, "loo", [0] * 15 + [1] * 5 + [2, 3, 3]])
def test_measures(monkeypatch, folds, cache):
    monkeypatch.setattr(scoring, "_CACHE", cache)
    X, Y = problem(0, n=23)
    cv = nipals.cross_validate(X, Y, 5, folds=folds)
    squares = (cv.predictions - Y) ** 2
    assert_close(cv.press, squares.sum(axis=1))
    assert_close(cv.rmsep, np.sqrt(squares.mean(axis=1)))
    assert_close(cv.q2, 1 - squares.mean(axis=1) / Y.var(axis=0))
    assert_close(cv.pooled, 1 - cv.q2.mean(axis=1))
    labels, sizes = np.unique(cv.folds, return_counts=True)
    by_fold = np.array([squares[:, cv.folds == label].mean(axis=1) for label in labels])

    def standard_error(values):
        deviations = values - np.average(values, 0, sizes)
        return np.sqrt(np.average(deviations**2, 0, sizes) / (len(sizes) - 1))

    assert_close(cv.rmsep_se, standard_error(by_fold) / (2 * cv.rmsep))
    assert_close(cv.pooled_se, standard_error((by_fold / Y.var(axis=0)).mean(axis=-1)))
    assert cv.best == cv.pooled.argmin()
    assert cv.one_sigma == np.flatnonzero(cv.pooled <= cv.pooled.min() + cv.pooled_se[cv.best])[0]


def test_units_of_one_response_do_not_decide():
    X, Y = problem(1)
    plain, moved = (nipals.cross_validate(X, Y * units, 5) for units in (1, [1e6, 1, 1e-6]))
    assert_close(moved.pooled, plain.pooled)


def test_a_constant_response_is_not_pooled():
    X, y = problem(1, m=1)
    cv = nipals.cross_validate(X, np.c_[y, np.full(20, 0.1)], 3)
    assert_close(cv.pooled, nipals.cross_validate(X, y, 3).pooled)
    assert cv.to_dict()["q2"][0][1] is None


def test_equal_errors_choose_the_fewest_components():
    X, _ = problem(2)
    X[:, 3:] = X[:, :3] @ np.arange(9).reshape(3, 3)
    assert nipals.cross_validate(X, X[:, 0] - X[:, 2], 6).best == 3


def test_shuffled_folds_are_balanced_and_follow_the_seed():
    X, Y = problem(0, n=23)
    first, again, other = (nipals.cross_validate(X, Y, 1, seed=seed).folds for seed in (1, 1, 2))
    assert sorted(np.bincount(first)[1:]) == [2] * 7 + [3] * 3
    assert first.tolist() == again.tolist() != other.tolist()


@pytest.mark.parametrize("labels", [list("abcd"), [2.5, 1, 7, -1], [1, "1", 2, "x"]])
def test_labels_are_kept_and_follow_dropped_rows(labels):
    X, Y = problem(0)
    X[3, 0] = np.nan
    cv = nipals.cross_validate(X, Y, 2, folds=labels * 5, missing="drop")
    assert cv.to_dict()["folds"] == labels[:3] + labels * 4
    kept = np.arange(20) != 3
    assert_close(cv.press, nipals.cross_validate(X[kept], Y[kept], 2, folds=np.arange(20)[kept] % 4).press)


def test_dates_as_groups():
    days = pd.Series(pd.date_range("2020-01-01", periods=4).repeat(5))
    assert nipals.cross_validate(*problem(0), 2, folds=days).folds[5].startswith("2020-01-02")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 21}, "21 folds need at least as many rows, but there are 20"),
        ({"folds": 1}, "2 or more"),
        ({"folds": 2.5}, "whole number"),
        ({"folds": np.array(2.5)}, "one label for each"),
        ({"folds": "ten"}, "a count, 'loo' or one label"),
        ({"folds": [1, 2]}, "each of 20 rows"),
        ({"folds": ["a"] * 19 + ["b"]}, "fold 'a' leaves only 1 training row"),
        ({"folds": [1] * 20}, "leaves only 0 training rows"),
        ({"folds": [1, 2] * 9 + [None, 1]}, "no label for row '19'"),
        ({"seed": -1}, "seed"),
        ({"n_components": -1}, "n_components"),
        ({"n_components": 10**9}, "the limit is 5,000 components"),
    ],
)
def test_impossible_settings(options, message):
    with pytest.raises(nipals.InputError, match=message):
        nipals.cross_validate(*problem(0), **options)


def test_components_beyond_the_rank_repeat_with_a_warning():
    with pytest.warns(nipals.NipalsWarning, match="more than 6 components"):
        cv = nipals.cross_validate(*problem(0), 8)
    assert_close(cv.press[8], cv.press[6])
    assert_close(cv.coefficient_path[8], cv.coefficient_path[6])


def test_the_search_widens_while_the_error_falls():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 50)) * np.geomspace(1, 0.01, 50)
    y = X @ np.geomspace(1, 100, 50)
    assert nipals.cross_validate(X, y, scale=False).best > 40
    assert "more may do better" in nipals.cross_validate(X, y, 20, scale=False).notes[0]


def test_coefficient_path():
    X, Y = problem(0)
    path = nipals.cross_validate(X, Y, 3, method="pcr").coefficient_path
    assert_close(path, [nipals.trace(X, Y, k, method="pcr").model.standardized_coef for k in range(4)])


def test_the_result_is_frozen_and_picklable():
    cv = pickle.loads(pickle.dumps(nipals.cross_validate(*problem(0), 3)))
    for name in ("press", "rmsep", "rmsep_se", "q2", "pooled", "pooled_se", "predictions", "folds"):
        assert not getattr(cv, name).flags.writeable
    assert repr(cv).startswith("<CrossValidation: PLS, 10 folds, seed 0")


def test_long_runs_report_progress_in_batches():
    seen = {}
    with reporting(lambda items, label: seen.setdefault(label, items)):
        nipals.cross_validate(*problem(0, 1500, 60, 1), 5, folds="loo")
    assert 1 < len(seen["Cross-validating"]) < 100


def test_fit_takes_the_least_error_by_default():
    X, Y = problem(3)
    cv, model = nipals.cross_validate(X, Y, folds=5, seed=4), nipals.fit(X, Y, folds=5, seed=4)
    assert model.n_components == cv.best > 0
    assert_close(model.coef, nipals.fit(X, Y, cv.best).coef)
    assert f"(5 folds, seed 4) chose {cv.best} component" in model.notes[0]


def test_fit_leaves_one_out_of_few_rows():
    X, Y = nipals.load_example("wine")
    assert "(leave-one-out) chose 1 component" in nipals.fit(X, Y).notes[-1]
    with pytest.raises(nipals.InputError, match="10 folds need"):
        nipals.fit(X, Y, folds=10)


def test_fit_says_when_the_mean_is_best():
    rng = np.random.default_rng(0)
    model = nipals.fit(rng.normal(size=(30, 8)), rng.normal(size=30))
    assert model.n_components == 0
    assert "predicts the mean" in model.notes[0]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (20, {"n_components": "auto"}, "'cv' or '1se'"),
        (20, {"n_components": 2, "folds": 50}, "at least as many rows"),
        (2, {}, "too few"),
    ],
)
def test_fit_refuses(rows, options, message):
    with pytest.raises(nipals.InputError, match=message):
        nipals.fit(*problem(0, n=rows), **options)
