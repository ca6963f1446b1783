"""The jackknife against R's pls, and the permutation test against refitting each shuffle."""

import numpy as np
import pytest
from scipy import stats

import nipals
from nipals.analyses.significance import batches, permutation, shuffles
from nipals.analyses.validation.folds import make_folds
from nipals.base.progress import reporting
from tests.analyses.cases import FOLDER, PEERS, table
from tests.support import assert_close, needs_r, problem, run_r

ROWS, _ = table("complete")
X6 = ROWS.filter(like="x")


def test_the_jackknife_is_that_of_r():
    found, peer = nipals.jackknife(nipals.fit(X6, ROWS.y1, 2, scale=False)), PEERS["jackknife-centred/pls"]
    assert_close(found.standard_error[:, 0] ** 2, peer["variance"])
    assert_close(found.t_values[:, 0], peer["t"])
    assert_close(found.p_values[:, 0], peer["p"])
    assert_close([found.lower, found.upper], stats.t.interval(0.95, 14, found.coef, found.standard_error))
    assert found.significant[:, 0].tolist() == [p < 0.05 for p in peer["p"]]


@needs_r
def test_the_scaled_jackknife_is_that_of_r_in_the_datas_units():
    """R leaves each fold's coefficients per standard deviation of that fold."""
    (variance,) = run_r(
        f'd <- read.csv("{FOLDER / "complete.csv"}"); d <- d[d$set == "train", ];'
        "X <- as.matrix(d[2:7]); Y <- as.matrix(d[8:10]); s <- split(1:15, 0:14 %% 5);"
        'm <- plsr(Y ~ X, 2, scale=TRUE, validation="CV", segments=s, jackknife=TRUE);'
        "for (k in 1:5) m$validation$coefficients[,,,k] <- "
        "m$validation$coefficients[,,,k] / apply(X[-s[[k]], ], 2, sd);"
        "show(var.jack(m, 2)[,,1])"
    )
    model = nipals.fit(X6, ROWS.filter(like="y"), 2, scale="x", folds=np.arange(15) % 5)
    assert_close(nipals.jackknife(model).standard_error ** 2, variance)


@pytest.mark.parametrize("options", [{"preprocess": "msc"}, {"method": "opls"}, {"missing": "skip"}], ids=str)
def test_the_jackknife_learns_everything_again(options):
    X, Y = problem(1, 12, 6, 1)
    X[2, 3] = np.nan if "missing" in options else 1
    coefs = [nipals.fit(np.delete(X, i, 0), np.delete(Y, i, 0), 2, **options).coef for i in range(12)]
    found = nipals.jackknife(nipals.fit(X, Y, 2, **options))
    assert_close(found.standard_error, np.std(coefs, axis=0) * 11**0.5, 1e-8)


def test_the_jackknife_of_constant_columns_and_extreme_units():
    X, Y = problem(0)
    X[:, 0] = 1
    found = nipals.jackknife(nipals.fit(X, Y, 2))
    assert (found.p_values[0] == 1).all()
    assert_close(nipals.jackknife(nipals.fit(X * 1e-100, Y * 1e100, 2)).p_values, found.p_values)
    assert "leave out 0" in str(found)


def labels_of(Y, classes):
    return np.array(list("abc"))[Y[:, 0].argsort().argsort() % classes]


@pytest.mark.parametrize("shape", [(40, 4), (18, 30)], ids=["tall", "wide"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"n_components": "1se"},
        {"n_components": 3, "scale": False},
        {"method": "pcr", "preprocess": "msc"},
    ],
    ids=str,
)
@pytest.mark.parametrize("target", [1, 3, "mahalanobis", "max"])
def test_the_batch_is_as_refitting(monkeypatch, shape, options, target):
    X, Y = problem(2, *shape, target if isinstance(target, int) else 1)
    if isinstance(target, str):
        Y, options = labels_of(Y, 2 + (shape[0] > 20)), options | {"rule": target}
    with monkeypatch.context() as patch:
        patch.setattr(permutation, "_refitted", None)
        patch.setattr(batches, "_CHUNK", 500)
        batch = nipals.permutation_test(X, Y, permutations=8, folds=4, **options)
    monkeypatch.setattr(permutation, "can_batch", lambda *_: False)
    refitted = nipals.permutation_test(X, Y, permutations=8, folds=4, **options)
    assert_close(batch.null_scores, refitted.null_scores, 1e-8)
    assert batch.null_components.tolist() == refitted.null_components.tolist()


@pytest.mark.parametrize(
    "options", [{}, {"method": "opls"}, {"method": "simpls"}, {"missing": "skip"}], ids=str
)
def test_each_shuffle_makes_its_own_choice(options):
    X, Y = problem(3, 20, 5, 1)
    X[2, 3] = np.nan if "missing" in options else 1
    test = nipals.permutation_test(X, Y, permutations=6, folds=4, **options)
    (only,) = shuffles.rounds(test.partition, Y, 6)
    results = [nipals.cross_validate(X, Y[order], folds=4, **options) for order in only.orders]
    assert_close([test.score, *test.null_scores], [cv.q2.max() for cv in results], 1e-8)
    assert [test.n_components, *test.null_components] == [cv.best for cv in results]
    assert test.p_value == 1 / 7


def test_a_shuffle_that_does_not_settle_is_scored_with_fewer_components(monkeypatch):
    X, Y = problem(0)
    X[2, 3], one = np.nan, permutation.Regression.one
    options = dict(permutations=3, folds=3, missing="skip")
    expected = nipals.permutation_test(X, Y, 1, **options)

    def unsettled_if_shuffled(task, folds, order, wanted):
        if wanted > 1 and (np.diff(order) < 0).any():
            raise permutation.Unsettled("the loop does not settle", 2)
        return one(task, folds, order, wanted)

    monkeypatch.setattr(permutation.Regression, "one", unsettled_if_shuffled)
    test = nipals.permutation_test(X, Y, 3, **options)
    assert_close(test.null_scores, expected.null_scores)
    assert test.n_components == 3
    assert "In 3 shuffles" in test.notes[-1]
    assert "shuffle" not in " ".join(expected.notes)


def test_a_shortcut_that_misses_the_datas_score_is_not_used(monkeypatch):
    expected = nipals.permutation_test(*problem(0), permutations=5).null_scores
    monkeypatch.setattr(permutation, "_batched", lambda *_: (np.zeros(6), np.zeros(6, int)))
    assert_close(nipals.permutation_test(*problem(0), permutations=5).null_scores, expected)


@pytest.mark.parametrize("kind", ["numbers", "classes", "replicates"])
def test_on_noise_p_is_uniform(kind):
    p_values, sample = [], np.arange(24) // (3 if kind == "replicates" else 1)
    count = 2 if kind == "replicates" else "cv"  # shuffles of whole groups that choose 0 components all tie
    for seed in range(60):
        rng = np.random.default_rng(seed)
        X, Y = rng.normal(size=(24, 12))[sample], rng.normal(size=(24, 1))[sample]
        Y, folds = labels_of(Y, 2) if kind == "classes" else Y, sample if kind == "replicates" else 4
        p_values.append(nipals.permutation_test(X, Y, count, permutations=19, folds=folds, seed=seed).p_value)
    assert np.mean(np.array(p_values) <= 0.05) < 0.14  # 5% and three standard errors
    assert 0.41 < np.mean(p_values) < 0.68  # 0.525 ± 0.11, and more for ties


def test_stratified_folds_follow_the_shuffled_labels():
    codes = np.repeat([0, 1, 2], [8, 4, 4])
    data = nipals.fit(*problem(0, 16), 1).data
    folds = make_folds(data, 8, 0, strata=codes)
    found = list(shuffles.rounds(folds, codes[:, None], 99))
    assert sum(len(each.orders) for each in found) == 100
    assert len({each.folds.index.tobytes() for each in found}) > 10
    for each in found:
        for order in each.orders:
            assert sorted(zip(each.folds.index, codes[order], strict=True)) == sorted(
                zip(folds.index, codes, strict=True)
            )


def test_a_difference_between_given_groups_is_no_finding():
    rng, batch = np.random.default_rng(0), np.arange(60) // 10
    X, y = rng.normal(size=(60, 3)) + 9 * batch[:, None], rng.normal(size=60) + 9 * batch
    test = nipals.permutation_test(X, y, 1, permutations=99, folds=batch)
    assert test.null_scores.min() > 0.9
    assert "within the given folds" in " ".join(str(test).split())


def test_what_counts_as_classes():
    X, Y = problem(0)
    high = Y[:, 0] > np.median(Y[:, 0])
    cases = [(high, None), (high.astype(str), None), (1 * high, "mahalanobis"), (1 * high, None)]
    tests = [nipals.permutation_test(X, y, 2, permutations=3, rule=rule) for y, rule in cases]
    assert [test.measure for test in tests] == ["Balanced accuracy"] * 3 + ["Q²"]
    assert tests[0].score == nipals.classify(X, high, 2).balanced_accuracy


def test_progress_and_limits(monkeypatch):
    monkeypatch.setattr(shuffles, "_MOST_CELLS", 600)
    seen = {}
    with reporting(lambda items, label: seen.setdefault(label, items)):
        assert len(nipals.permutation_test(*problem(0), 2, permutations=39).null_scores) == 39
    assert (len(seen["Permuting"]), len(seen["Cross-validating the shuffles"])) == (4, 10)
    with pytest.raises(nipals.InputError, match="the limit is"):
        nipals.permutation_test(*problem(0), permutations=10**9)
    with pytest.raises(nipals.InputError, match="no response varies"):
        nipals.permutation_test(problem(0)[0], np.ones(20))


def test_replicates_whose_reference_values_differ_a_little_are_shuffled_together():
    rng = np.random.default_rng(0)
    sample = rng.permutation(np.repeat(np.arange(12), [2, 3, 4] * 4))
    X = rng.normal(size=(12, 4))[sample] + 0.01 * rng.normal(size=(36, 4))
    y = X[:, 0] + X[:, 1] + 0.02 * rng.normal(size=36)
    test = nipals.permutation_test(X, y, 3, folds=sample, permutations=99)
    assert test.p_value == 0.01
    assert np.median(test.null_scores) < 0
