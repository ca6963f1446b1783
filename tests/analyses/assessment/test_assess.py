"""`assess`, against peers, plain refits and simulation."""

import pickle
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.cross_decomposition import PLSRegression

import nipals
from tests.support import HARD_CASES, ROOT, assert_close, hard_case, problem

TABLE = pd.read_csv(Path(__file__).with_name("made_up.csv"))
TRAIN, NEW = (TABLE[TABLE["set"] == name] for name in ("train", "new"))
XS = [f"x{j}" for j in range(1, 7)]


def test_against_process_improve_and_r():
    """process-improve 2.2.0: PLS(2), diagnose, and prediction_interval with cv="loo". R 4.2.2: qbeta."""
    model = nipals.fit(TRAIN[XS], TRAIN["y1"], 2, folds="loo")
    new, training = nipals.assess(model, NEW), nipals.assess(model)
    assert_close(
        new.hotelling_t2, [7.246354357211041, 1.2813980324572052, 1.1931458247801696, 4.018902005682213]
    )
    assert_close(new.spe, [1.4087891103208066, 3.1575801556724508, 0.27922844579018863, 2.373578747615958])
    half_width = [4.368494876594692, 3.7351581622729206, 3.724979587616186, 4.0381675792380385]
    assert_close((new.upper - new.predicted)[:, 0], half_width)
    assert_close((new.predicted - new.lower)[:, 0], half_width)
    assert_close(new.t2_limit, 8.743042222226508)
    assert_close([training.t2_limit, training.spe_limit], [5.135693514895213, 2.1953745510648175])
    assert_close(training.spe, model.spe)
    assert_close(training.hotelling_t2, model.hotelling_t2)


@pytest.mark.parametrize("scale", [True, False])
def test_the_limit_for_new_rows_comes_from_held_out_residuals(scale):
    X, Y = problem(1, 40, 12, 1)
    folds, spe, errors = nipals.cross_validate(X, Y, 2).folds, np.empty(40), np.empty(40)
    for fold in set(folds):
        held = folds == fold
        peer = PLSRegression(2, scale=scale).fit(X[~held], Y[~held])
        left = X[held] - peer.inverse_transform(peer.transform(X[held]))
        spe[held] = ((left / (X[~held].std(axis=0, ddof=1) if scale else 1)) ** 2).sum(axis=1)
        errors[held] = (Y[held] - peer.predict(X[held]))[:, 0]
    found = nipals.assess(nipals.fit(X, Y, 2, scale=scale), X[:3], level=0.99)
    mean, variance = spe.mean(), spe.var(ddof=1)
    assert_close(found.spe_limit, variance / (2 * mean) * stats.chi2.ppf(0.99, 2 * mean**2 / variance))
    assert_close(found.rmsecv, [np.sqrt(np.mean(errors**2))])
    assert_close(found.q2, [1 - np.mean(errors**2) / Y.var()])


def test_five_percent_means_about_five_percent():
    for name, rates in runpy.run_path(str(ROOT / "docs/scripts/false_alarms.py"))["rates"](models=20).items():
        assert rates[:5].max() < 0.09, name
        assert rates[1] > 0.01, name
        assert rates[5] > 0.15 or name.startswith(
            "Tall"
        )  # the textbook limit, which shows that this can fail


def test_accuracy_uses_the_reference_values_that_there_are():
    X, Y = problem(2, 40, 6, 2)
    frame = pd.DataFrame(Y, columns=["a", "b"])
    model, reference = nipals.fit(X[:30], frame[:30], 3), frame[30:][["b", "a"]].copy()
    reference.iloc[0, 0] = np.nan
    found = nipals.assess(model, X[30:], reference)
    for j, first in ((0, 30), (1, 31)):
        observed, predicted = Y[first:, j], model.predict(X[first:])[:, j]
        assert_close(found.rmse[j], np.sqrt(np.mean((predicted - observed) ** 2)))
        assert_close(found.bias[j], np.mean(predicted - observed))
        assert_close(found.slope[j], stats.linregress(observed, predicted).slope)
        assert_close(found.r2[j], 1 - np.mean((predicted - observed) ** 2) / observed.var())
    assert np.isnan(nipals.assess(model, X[30:]).rmse).all()
    assert_close(nipals.assess(model, X[30], Y[30]).bias, model.predict(X[30])[0] - Y[30])
    for wrong in (Y[31:], frame[30:].rename(columns={"a": "c"}), Y[30:] * np.inf):
        with pytest.raises(nipals.InputError, match="Y"):
            nipals.assess(model, X[30:], wrong)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "pcr"},
        {"method": "simpls"},
        {"scale": "pareto"},
        {"preprocess": ["savgol:5,2,0"]},
    ],
)
def test_a_spoiled_cell_is_flagged_and_named(options):
    X, Y = problem(3, 61, 20, 1)
    model, new = nipals.fit(X[:60], Y[:60], 3, **options), X[[60, 60]]
    new[1, 7] += 12 * X[:, 7].std()
    found = nipals.assess(model, new, level=0.99)
    assert found.unusual.tolist() == [False, True]
    assert found.spe_contributions[1].argmax() == 7
    assert_close(found.spe_contributions.sum(axis=1), found.spe)
    assert_close(found.t2_contributions.sum(axis=1), found.hotelling_t2)
    assert_close(nipals.assess(model, X[:60]).spe, model.spe)
    assert "x8" in str(pickle.loads(pickle.dumps(found)))


def test_one_gross_training_row_neither_hides_others_nor_flags_all():
    X, Y = problem(4, 700, 8, 1)
    X[0, 2] += 1e4
    model = nipals.fit(X[:500], Y[:500], 2)
    assert nipals.assess(model).worst_first[0] == 0
    assert nipals.assess(model, X[500:]).unusual.mean() < 0.2
    assert nipals.assess(model, X[500:] + 10 * X[:, 4].std() * np.eye(8)[4]).unusual.all()


def test_rounding_is_not_a_distance_but_a_broken_relation_is():
    X, Y = problem(5, 30, 3, 1)
    X = np.c_[X, X[:, 0] + X[:, 1]] + 1e6
    model = nipals.fit(X, Y, 3)
    assert not nipals.assess(model).spe.any()
    assert nipals.assess(model, [X[0], X[0] + [0, 0, 0, 0.1]]).past_spe.tolist() == [False, True]


def test_a_change_in_a_column_that_never_varied_is_noted():
    X, Y = problem(6, 20, 3, 1)
    model = nipals.fit(np.c_[X, np.full(20, 0.1)], Y, 2)
    assert not nipals.assess(model, [[*X[0], 0.1]]).notes
    assert "never varied in x4" in nipals.assess(model, [[*X[0], 0.2]]).notes[0]


def test_models_that_do_not_predict_have_distances():
    X, _ = problem(7, 30, 6, 1)
    found = nipals.assess(nipals.pca(X, 2), X[:2] * [[1], [9]])
    assert found.predicted.shape == (2, 0)
    assert found.unusual[1]


@pytest.mark.filterwarnings("ignore::nipals.NipalsWarning")
@pytest.mark.parametrize("name", HARD_CASES)
def test_hard_cases_are_judged_without_overflow(name):
    X, Y = hard_case(name)
    model = nipals.fit(X, Y, 3)
    for found in (nipals.assess(model), nipals.assess(model, X, Y)):
        assert np.isfinite(found.upper).all()
        assert found.unusual.mean() <= 0.5
        assert str(found)
    assert "Verdict" in str(model)


@pytest.mark.parametrize("n", [2, 3, 4])
def test_very_few_rows(n):
    X, Y = problem(8, n, 5, 1)
    model = nipals.fit(X, Y, n - 1)
    assert not nipals.assess(model).unusual.any()
    assert ("too few rows" in str(model)) == (n == 2) == np.isnan(nipals.assess(model, X).upper).all()


def test_rows_with_blanks_are_judged_like_whole_ones():
    rng = np.random.default_rng(9)
    X, Y = runpy.run_path(str(ROOT / "docs/scripts/false_alarms.py"))["draw"](130, 12, 3, rng)
    X[rng.random(X.shape) < 0.08] = np.nan
    model = nipals.fit(X[:100], Y[:100], 3, missing="skip")
    training, new = nipals.assess(model), nipals.assess(model, X[100:], Y[100:])
    assert_close(training.hotelling_t2, model.hotelling_t2)
    scores = model.transform(X[100:]) - model.T.mean(axis=0)
    assert_close(new.hotelling_t2, (scores @ np.linalg.inv(np.cov(model.T.T)) * scores).sum(axis=1))
    for found in (training, new):
        assert_close(found.t2_contributions.sum(axis=1), found.hotelling_t2)


def test_opls_judges_as_the_pls_model_that_it_rotates():
    X, Y = problem(10, 50, 8, 1)
    ours, theirs = (nipals.assess(nipals.fit(X[:40], Y[:40], 3, method=m), X[40:]) for m in ("opls", "pls"))
    for name in ("upper", "hotelling_t2", "spe", "spe_limit", "t2_contributions"):
        assert_close(getattr(ours, name), getattr(theirs, name))


def test_a_row_that_overflows_is_flagged():
    X, Y = problem(11, 20, 4, 1)
    found = nipals.assess(nipals.fit(X * 1e-200, Y, 2), [[1e300, -1e300, 1e300, 0]])
    assert found.past_t2.all()
    assert found.past_spe.all()
    assert "far past" in str(found)
