"""Cross-validation equals plain refitting, by every route and on awkward data."""

import numpy as np
import pytest

import nipals
from nipals.analyses.validation import heldout
from tests.support import HARD_CASES, assert_close, hard_case, problem

pytestmark = pytest.mark.filterwarnings("ignore::nipals.NipalsWarning")


def assert_equals_refitting(X, Y, count, tolerance=1e-8, folds=5, **options):
    """Against the textbook route, which shares no arithmetic with the batched kernel."""
    cv = nipals.cross_validate(X, Y, count, folds=folds, **options)
    expected = np.empty((count + 1, *Y.shape))
    for label in set(cv.folds):
        held = cv.folds == label
        model = nipals.trace(X[~held], Y[~held], count, **options).model
        expected[:, held] = [model.predict(X[held], k) for k in range(count + 1)]
    size = np.maximum(abs(expected).max(axis=0), np.median(abs(Y), axis=0))  # so an outlier hides no row
    assert (abs(cv.predictions - expected) <= tolerance * size).all()
    return cv, expected


@pytest.mark.parametrize("method", ["pls", "pcr"])
@pytest.mark.parametrize("scale", [True, "x", False])
@pytest.mark.parametrize(
    ("shape", "folds"),
    [((23, 6, 3), 4), ((18, 9, 1), "loo"), ((14, 40, 2), 4), ((9, 30, 1), "loo"), ((21, 4, 7), 2)],
)
def test_every_shape_scaling_and_method(shape, folds, scale, method):
    X, Y = problem(1, *shape)
    cv, expected = assert_equals_refitting(X, Y, 4, 1e-10, folds, method=method, scale=scale)
    assert_close(cv.press, ((expected - Y) ** 2).sum(axis=1))


def test_islr_recipe():
    assert_equals_refitting(*problem(2, m=1), 4, method="islr")


@pytest.mark.parametrize("method", ["pls", "pcr"])
@pytest.mark.parametrize("shape", [(40, 5, 2), (40, 30, 2), (30, 90, 1)])
def test_unequal_groups_in_several_batches(monkeypatch, shape, method):
    monkeypatch.setattr(heldout, "_MEMORY", 2000)
    monkeypatch.setattr(heldout, "_CACHE", 200)
    groups = np.random.default_rng(0).geometric(0.3, shape[0])
    assert_equals_refitting(*problem(3, *shape), 4, folds=groups, method=method)


@pytest.mark.parametrize("shape", [(200, 8, 2), (60, 40, 1), (30, 90, 3)])
@pytest.mark.parametrize("method", ["pls", "pcr"])
def test_ordinary_data_need_no_refit(monkeypatch, shape, method):
    monkeypatch.setattr(heldout, "fit_data", lambda *_: pytest.fail("a fold was refitted"))
    assert nipals.cross_validate(*problem(4, *shape), 3, method=method).best > 0


def constant_in_one_fold(X, Y):
    X[:, 1], X[0, 1] = 0.1, 0.7


def constant_response_in_one_fold(X, Y):
    Y[:, 0], Y[0, 0] = 0.1, 0.7


def constant_to_rounding_in_one_fold(X, Y):
    X[:, 1] = 1 + np.finfo(float).eps * (np.arange(len(X)) % 3)
    X[0, 1] = 1 + 9 * np.finfo(float).eps


def lower_rank_in_one_fold(X, Y):
    X[1:, 2] = X[1:, 0] - X[1:, 1]


def constant_columns(X, Y):
    X[:, 0], Y[:, 1] = 0.1, 0.3


def outlier_in_one_cell(X, Y):
    X[3, 2] = 1e12


def outlier_in_a_response(X, Y):
    Y[3, 0] = 1e12


def outlying_row(X, Y):
    X[3] *= 1e6
    Y[3] *= 1e6


def mild_outlier(X, Y):
    X[3] *= 8


@pytest.mark.parametrize("method", ["pls", "pcr"])
@pytest.mark.parametrize("folds", [4, "loo"])
@pytest.mark.parametrize("shape", [(16, 5, 2), (10, 24, 2)])
@pytest.mark.parametrize(
    "spoil",
    [
        constant_in_one_fold,
        constant_response_in_one_fold,
        constant_to_rounding_in_one_fold,
        lower_rank_in_one_fold,
        constant_columns,
        outlier_in_one_cell,
        outlier_in_a_response,
        outlying_row,
        mild_outlier,
    ],
)
def test_awkward_folds(spoil, shape, folds, method):
    X, Y = problem(5, *shape)
    spoil(X, Y)
    assert_equals_refitting(X, Y, 5, folds=folds, method=method)


@pytest.mark.parametrize("name", HARD_CASES)
def test_hard_cases(name):
    X, Y = hard_case(name)
    assert_equals_refitting(X, Y, X.shape[1], folds="loo")


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("factor", [1e-9, 1e150, 1e-200, 1e200])
def test_units_do_not_matter(factor, scale):
    X, Y = problem(6)
    plain, moved = (nipals.cross_validate(X * f, Y * f, 4, scale=scale) for f in (1, factor))
    assert_close(moved.rmsep / factor, plain.rmsep)
    assert_close(moved.pooled_se, plain.pooled_se)


def test_an_offset_does_not_matter():
    X, Y = problem(6)
    X += 1e9
    assert_close(nipals.cross_validate(X, Y, 4).press, nipals.cross_validate(X - 1e9, Y, 4).press)
