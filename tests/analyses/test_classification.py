"""The classifier against other programs, and its held-out figures against their definitions."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import nipals
from nipals.sklearn import PLSDA
from tests.analyses.cases import PEERS, table
from tests.support import assert_close

TRAINING, NEW = table("classes")
LABELS = TRAINING.pop("class")


def mixed(sizes=(14, 10, 6), p=8, seed=0, gap=0.8):
    rng, codes = np.random.default_rng(seed), np.repeat(range(len(sizes)), sizes)
    X = 10 + rng.normal(size=(len(codes), p)) + gap * rng.normal(size=(len(sizes), p))[codes]
    return X, np.array(list("abcde"))[codes]


def test_the_rules_are_those_of_mass_and_mixomics():
    nearest, largest = (nipals.classify(TRAINING, LABELS, 2, rule=rule) for rule in ("mahalanobis", "max"))
    assert nearest.predict(NEW).tolist() == PEERS["MASS"]["equal_priors"]
    assert largest.predict(NEW).tolist() == PEERS["mixOmics"]["max"]
    assert_close(largest.rule.indicators(NEW), PEERS["mixOmics"]["predicted"])
    centred = nipals.classify(TRAINING, LABELS, 2, scale="x")
    assert_close(centred.rule.indicators(NEW), PEERS["unscaled-dummies/pls"]["predicted"])


def test_folds_are_stratified_as_in_scikit_learn():
    counts = pd.crosstab(nipals.classify(TRAINING, LABELS, 2, folds=3).folds, LABELS.to_numpy())
    assert counts.to_numpy().tolist() == PEERS["folds/scikit-learn"]["counts"]


@pytest.mark.parametrize("sizes", [(18, 12), (14, 10, 6)])
def test_held_out_figures_are_those_of_scikit_learn(sizes):
    X, labels = mixed(sizes, gap=0.4)
    found = nipals.classify(X, labels, 3, folds=5)
    dummies, expected = 1.0 * (labels[:, None] == np.unique(labels)), labels.copy()
    for fold in range(1, 6):
        held = found.folds == fold
        pls = PLSRegression(3, tol=1e-20, max_iter=9999).fit(X[~held], dummies[~held])
        lda = LinearDiscriminantAnalysis(solver="svd", priors=np.full(len(sizes), 1 / len(sizes)))
        expected[held] = lda.fit(pls.x_scores_, labels[~held]).predict(pls.transform(X[held]))
    assert found.held_out.tolist() == expected.tolist() != labels.tolist()
    assert found.confusion.tolist() == metrics.confusion_matrix(labels, expected).tolist()
    assert found.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(labels, expected))
    assert found.accuracy_by_components[-1] == pytest.approx(found.balanced_accuracy)
    if len(sizes) == 2:
        assert ((found.margins > 0) == (expected == "b")).all()
        assert found.auc == pytest.approx(metrics.roc_auc_score(labels, found.margins))
    else:
        assert found.auc is None


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rule": "max"},
        {"method": "pcr"},
        {"method": "opls"},
        {"preprocess": "msc", "scale": "pareto"},
        {"missing": "skip"},
    ],
    ids=str,
)
def test_each_fold_is_classified_as_if_it_were_new(options):
    X, labels = mixed((14, 10), 6)
    X += np.arange(6) * 5
    if "missing" in options:
        X[[1, 5, 20], [0, 3, 2]] = np.nan
    found = nipals.classify(X, labels, folds=3, **options)
    for fold in range(3):
        held = found.folds == fold + 1
        alone = nipals.classify(X[~held], labels[~held], **options)
        assert alone.n_components == found.components_by_fold[fold]
        assert alone.predict(X[held]).tolist() == found.held_out[held].tolist()
    for a, accuracy in enumerate(found.accuracy_by_components[:3], start=1):
        assert nipals.classify(X, labels, a, folds=3, **options).balanced_accuracy == pytest.approx(accuracy)


def test_noise_is_no_finding():
    results = [nipals.classify(*mixed((12, 12), 60, seed, gap=0), folds=4) for seed in range(12)]
    assert np.mean([found.balanced_accuracy for found in results]) == pytest.approx(0.5, abs=0.07)
    assert {found.standing for found in results} == {"no better", "unclear"}
    assert np.mean([found.predict(found.data.X) == found.labels for found in results]) > 0.95
    assert nipals.classify(*mixed((12, 12), 60), 2).standing == "better"


def test_replicates_do_not_make_a_verdict_surer():
    X, labels = mixed((2, 2), gap=9)
    sample = np.arange(40) // 10
    found = nipals.classify(X[sample], labels[sample], 1, folds=sample)
    assert (found.balanced_accuracy, found.standing) == (1, "unclear")


@pytest.mark.parametrize("names", [[2, 10, 30], [0.5, 1.5, 2.5], ["2", "10", "30"], ["a", "B", "c"]], ids=str)
def test_labels_come_back_as_they_were_given(names):
    X, letters = mixed(gap=5)
    labels = [names["abc".index(letter)] for letter in letters]
    for given in (labels, np.array(labels), pd.Series(labels, dtype="category"), pd.DataFrame({"k": labels})):
        found = nipals.classify(X, given, 2)
        assert list(found.classes) == names
        assert found.predict(X).tolist() == labels
    assert PLSDA().fit(X, [str(label) for label in labels]).predict(X).tolist() == list(map(str, labels))


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ("aaaabbbc", {}, r"class 'c' has only one row \('8'\)"),
        ("aaaaaaaa", {}, "one class 'a'"),
        ("abcdefgh", {}, "hardly classes"),
        ("aaaa bbb", {}, "row '5' has no class"),
        ("aaabbb", {}, "one label for each of 8 rows"),
        ([1, 1, 1, 1, "b", "b", "b", "b"], {}, "mix text and numbers"),
        ("aaaabbbb", {"folds": [1, 1, 2, 2, 3, 3, 3, 3]}, "every row of the class 'b' is in fold '3'"),
        ("aaabbbcc", {"method": "opls"}, "takes two classes"),
        ("aaaabbbb", {"method": "canonical"}, "predicted classes"),
    ],
)
def test_refusals(labels, options, message):
    with pytest.raises(nipals.InputError, match=message):
        nipals.classify(mixed((4, 4))[0], list(labels), **options)


def test_an_unseen_label_and_labels_in_another_order():
    with pytest.raises(nipals.InputError, match="no training row has the label 'z'"):
        nipals.classify(TRAINING, LABELS, 2).rule.confusion(NEW[:2], ["a", "z"])
    for call in (nipals.classify, PLSDA().fit):
        with pytest.raises(nipals.InputError, match="row labels"):
            call(TRAINING, LABELS[::-1])


@pytest.mark.parametrize("missing", ["drop", "skip"])
def test_rows_without_a_class_are_left_out(missing):
    X, labels = mixed()
    folds, gappy = np.arange(30) % 3, [None, *labels[1:]]
    found = nipals.classify(X, gappy, 2, folds=folds, missing=missing)
    assert found.held_out.tolist() == nipals.classify(X[1:], labels[1:], 2, folds=folds[1:]).held_out.tolist()
    assert "Left out 1 row" in found.notes[0]


@pytest.mark.parametrize(
    "X", [np.ones((8, 2)), np.repeat([[0.0, 1], [1, 0]], 4, axis=0)], ids=["flat", "exact"]
)
def test_degenerate_predictors(X):
    with warnings.catch_warnings(action="ignore", category=nipals.NipalsWarning):
        found = nipals.classify(X, list("aaaabbbb"), permutations=9)
    assert found.balanced_accuracy == found.auc == (1 if X.std() else 0.5)
    assert "Verdict" in str(found)


def test_pickles_hold_rows_only_in_the_result():
    X, labels = mixed()
    found, estimator = nipals.classify(X, labels, "1se"), PLSDA("1se").fit(X, labels)
    assert estimator.n_components_ == found.n_components
    for holder in (found, found.rule, estimator):
        stored = pickle.dumps(holder)
        assert (X[3, 2].tobytes() in stored) == (holder is found)
        assert pickle.loads(stored).predict(X + 0.1).tolist() == found.predict(X + 0.1).tolist()


def test_the_estimators_scores_are_scikit_learns():
    X, labels = mixed()
    peer = PLSRegression(2, tol=1e-28, max_iter=9999).fit(X, 1.0 * (labels[:, None] == np.unique(labels)))
    assert_close(PLSDA().fit(X, labels).transform(X + 1), peer.transform(X + 1), 1e-8)
