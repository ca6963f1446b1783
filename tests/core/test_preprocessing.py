"""Pareto scaling and the row steps, against scipy and plain numpy."""

import pickle

import numpy as np
import pytest
from scipy.signal import savgol_filter
from sklearn.cross_decomposition import PLSRegression

import nipals
from nipals.cli.main import main
from nipals.sklearn import PLS
from tests.support import assert_close


def spectra(seed=0, n=24, p=31):
    rng = np.random.default_rng(seed)
    peaks = np.exp(-(((np.arange(p) - np.array([[7], [15], [22]])) / 3.0) ** 2))
    amounts = rng.uniform(0.5, 1.5, (n, 3))
    X = (amounts @ peaks + 0.02 * rng.random((n, p))) * rng.uniform(0.7, 1.4, (n, 1)) + rng.random((n, 1))
    return X, amounts[:, 0]


def msc(X, training):
    lines = [np.polyfit(training.mean(axis=0), row, 1) for row in X]
    return np.array([(row - offset) / slope for row, (slope, offset) in zip(X, lines, strict=True)])


BY_HAND = {
    "log10": lambda X, training: np.log(X) / np.log(10),
    "snv": lambda X, training: np.array([(row - row.mean()) / row.std(ddof=1) for row in X]),
    "msc": msc,
    "savgol:11,2,1": lambda X, training: savgol_filter(X, 11, 2, deriv=1),
    "savgol:7,3,2": lambda X, training: savgol_filter(X, 7, 3, deriv=2),
    "savgol:5,2,0": lambda X, training: savgol_filter(X, 5, 2),
}
CHAINS = [*([name] for name in BY_HAND), ["log10", "savgol:5,2,0", "msc"]]
X, y = spectra()
NEW = spectra(1, 5)[0]


def predicted_by_peers(steps, X, y, new, components):
    for step in steps:
        X, new = BY_HAND[step](X, X), BY_HAND[step](new, X)
    return PLSRegression(components).fit(X, y).predict(new)


@pytest.mark.parametrize("steps", CHAINS, ids=" ".join)
def test_new_rows_are_given_raw(steps):
    expected = predicted_by_peers(steps, X, y, NEW, 3)
    trace, model = nipals.trace(X, y, 3, preprocess=steps), nipals.fit(X, y, 3, preprocess=steps)
    estimator = pickle.loads(pickle.dumps(PLS(3, preprocess=steps).fit(X, y)))
    for predictor in (trace.model, model, estimator, pickle.loads(pickle.dumps(model))):
        assert_close(predictor.predict(NEW), expected, 1e-9)
    assert trace.verify().ok
    assert model.verify().ok
    assert model.to_dict()["preprocess"] == steps
    assert any("apply to preprocessed rows" in note for note in model.notes)


@pytest.mark.parametrize("steps", CHAINS, ids=" ".join)
def test_each_fold_learns_afresh(steps):
    folds = np.arange(len(X)) % 3
    cv = nipals.cross_validate(X, y, 2, folds=folds, preprocess=steps)
    for fold in range(3):
        held = folds == fold
        expected = predicted_by_peers(steps, X[~held], y[~held], X[held], 2)
        assert_close(cv.predictions[2, held, 0], expected, 1e-9)


def test_pareto_in_the_fit_and_in_each_fold():
    def by_peer(rows, new):
        root = np.sqrt(X[rows].std(axis=0, ddof=1))
        return PLSRegression(2, scale=False).fit(X[rows] / root, y[rows]).predict(new / root)

    trace = nipals.trace(X, y, 2, scale="pareto")
    assert trace.verify().ok
    for model in (trace.model, nipals.fit(X, y, 2, scale="pareto")):
        assert_close(model.predict(NEW), by_peer(slice(None), NEW), 1e-10)
    odd = np.arange(len(X)) % 2 == 1
    cv = nipals.cross_validate(X, y, 2, folds=odd, scale="pareto")
    assert_close(cv.predictions[2, odd, 0], by_peer(~odd, X[odd]), 1e-10)
    comparison = nipals.compare(X[:, ::8], y, folds=odd, scale="pareto")
    assert comparison.settings.scale == "pareto"


def test_the_derivative_of_a_flat_stretch_is_constant_and_not_magnified_rounding():
    flat = X.copy()
    flat[:, :12] = X[:, :1]
    assert len(nipals.fit(flat, y, 2, preprocess="savgol:5,2,1").constant_columns) == 10


@pytest.mark.parametrize(
    ("steps", "table", "message"),
    [
        ("log10", X - X[3, 4], "log10 needs values above 0"),
        ("snv", np.vstack([X[:-1], np.ones(31)]), "row '24' is constant"),
        ("msc", np.vstack([X[:-1], np.ones(31)]), "row '24' is constant"),
        ("savgol:33,2,1", X, "wider than the 31 columns"),
        ("savgol:10,2,1", X, "odd number"),
        ("savgol:5,2,3", X, "derivative ≤ degree"),
        ("savgol", X, "savgol:WINDOW,DEGREE,DERIVATIVE"),
        ("snv", np.where(X[0, 0] == X, np.nan, X), 'missing="skip"'),
    ],
)
def test_refusals(steps, table, message):
    with pytest.raises(nipals.InputError, match=message):
        nipals.fit(table, y, 2, preprocess=steps)


def test_an_analysis_without_an_option_refuses_it_by_name(capsys):
    with pytest.raises(nipals.InputError, match="does not offer Pareto"):
        nipals.correlate(X, y, scale="pareto")
    for command in ("compare", "correlate"):
        assert main([command, "--example", "wine", "--preprocess", "snv"]) == 2
        assert "does not offer preprocess (snv)" in capsys.readouterr().err


def test_a_book_brings_its_steps_along(tmp_path, capsys):
    options = ["-n", "2", "--preprocess", "savgol:3,1,0", "--preprocess", "msc", "--scale", "pareto"]
    book = str(tmp_path / "book.xlsx")
    assert main(["fit", "--example", "linnerud", *options, "-o", book, "--json"]) == 0
    first = capsys.readouterr().out
    assert main(["fit", book, "--json"]) == 0
    assert capsys.readouterr().out.split('"coef"')[1] == first.split('"coef"')[1]


def test_a_model_from_an_estimator_says_what_its_x_is():
    assert any("whatever the estimator was given" in note for note in PLS(2).fit(X, y).model_.notes)
