"""`missing="skip"`: against peers and 50 digits, its limits, and the ways in which its loop can fail."""

import math
import pickle
import re

import numpy as np
import pytest

import nipals
from nipals.core.algebra import Number, unit
from nipals.core.methods import SKIPPING
from nipals.core.quantities import E, F, M, N, b, c, p, t, u, w
from nipals.sklearn import PLS
from tests import oracle
from tests.benchmarks.timing import peak_memory
from tests.core.peer_cases import expected, tables
from tests.support import assert_close, problem

every_method = pytest.mark.parametrize("method", SKIPPING)


def blanked(table, share, seed=0):
    return np.where(np.random.default_rng(seed).random(table.shape) < share, np.nan, table)


def gappy(method="pls", seed=1, shape=(14, 5, 3)):
    X, Y = problem(seed, *shape)
    return blanked(X, 0.08, seed), None if method == "pca" else blanked(Y, 0.08, seed + 1)


def aligned(ours, theirs):
    return ours * np.sign((ours * theirs).sum(axis=0))


@pytest.mark.parametrize(("case", "responses"), [("pls1", 0), ("pls2", slice(None))])
def test_the_peers_numbers(case, responses):
    X, Y, new = tables("missing")
    model = nipals.fit(X, Y[:, responses], 3, missing="skip")
    theirs, ropls = expected(f"missing/{case}/process-improve"), expected(f"missing/{case}/ropls")
    assert_close(model.coef.squeeze(), theirs["coef"], 1e-10)
    assert_close(model.predict(new), theirs["predicted_tsr"], 1e-10)
    assert_close(model.fitted.squeeze(), ropls["fitted"], 1e-10)
    assert_close(model.explained_x, ropls["r2x"], 1e-10)
    assert_close(model.standardized_coef.squeeze(), ropls["coef_z"], 1e-10)
    wold = nipals.trace(X, Y[:, responses], 3, missing="skip").in_convention("wold")
    for letter, name in (("W", "weights"), ("T", "scores"), ("P", "loadings")):
        theirs = expected(f"missing/{case}/open_nipals")[name]
        assert_close(aligned(wold.matrices[letter], theirs), theirs, 1e-10)


def test_new_rows_with_blanks_after_complete_training_rows():
    (X, Y, _), new = tables("complete"), tables("missing")[2]
    model = nipals.fit(X, Y, 3, missing="skip")
    theirs = expected("missing/complete-training/process-improve")["predicted_tsr"]
    assert_close(model.predict(new), theirs, 1e-10)
    assert_close(model.coef, nipals.fit(X, Y, 3).coef, 1e-13)
    with pytest.raises(nipals.InputError, match='missing="skip"'):
        nipals.fit(X, Y, 3).predict(new)


@pytest.mark.parametrize("shape", [(30, 6, 2), (9, 25, 2)])
def test_trimmed_score_regression_is_the_regression_that_its_name_says(shape):
    X, Y = problem(2, *shape)
    model, row = nipals.fit(X, Y, 3, missing="skip"), X[:1] + 1.0
    row[0, [1, 4]] = np.nan
    has = ~np.isnan(row[0])
    Z, z = ((rows - X.mean(axis=0)) / X.std(axis=0, ddof=1) for rows in (X, row))
    slopes = np.linalg.lstsq(Z[:, has] @ model.R[has], model.T)[0]
    assert_close(model.transform(row), z[:, has] @ model.R[has] @ slopes, 1e-10)


@every_method
def test_fifty_digits(method):
    X, Y = gappy(method)
    trace = nipals.trace(X, Y, 2, method=method, missing="skip")
    for model in (trace.model, nipals.fit(X, Y, 2, method=method, missing="skip")):
        for name, value in oracle.reference_with_blanks(X, Y, 2, method).items():
            assert_close(getattr(model, name), value, 1e-10)
        assert model.verify().ok
    assert np.array_equal(np.isnan(trace["E_2"]), np.isnan(X))
    assert "does not apply" in str(trace.verify())


@every_method
@pytest.mark.parametrize("options", [{}, {"scale": "pareto", "preprocess": ["msc", "snv"]}])
def test_the_worked_arithmetic_adds_up(method, options):
    trace = nipals.trace(*gappy(method), 2, method=method, missing="skip", **options)
    text = trace.explain(decimals=12)
    text = text.translate(str.maketrans({"−": "-", "×": "*", "÷": "/", "²": "**2", "√": "sqrt"}))
    lines = re.findall(r"^    (\S.*?) = (.*) = (\S+)$", text, re.MULTILINE)
    for _, working, result in lines:
        assert eval(working, {"sqrt": math.sqrt}) == pytest.approx(float(result), abs=1e-7), working
    assert_close([float(result) for name, _, result in lines if name.startswith("t_2[")], trace["t_2"], 1e-9)


WRONG = {
    "w": unit(E.T @ u),
    "t": unit(E @ w),
    "c": unit(F.T @ t),
    "u": F @ c,
    "b": t.T @ u,
    "p": E.T @ t,
    "E": E - Number(1.1) * (t @ p.T) * M,
    "F": F - Number(1.1) * (b * t @ c.T) * N,
}


@pytest.mark.parametrize("letter", WRONG)
def test_verify_says_no_to_each_wrong_equation(letter, monkeypatch):
    monkeypatch.setitem(SKIPPING, "pls", SKIPPING["pls"].but(**{letter: WRONG[letter]}))
    assert not nipals.trace(*gappy(), 2, missing="skip").verify().ok


@pytest.mark.parametrize("options", [{}, {"method": "pcr"}, {"preprocess": "msc", "scale": "pareto"}])
def test_cross_validation_learns_everything_in_each_fold(options):
    X, Y = gappy()
    cv = nipals.cross_validate(X, Y, 2, folds="loo", missing="skip", **options)
    for k in (1, 2):
        by_hand = [
            nipals.fit(np.delete(X, i, 0), np.delete(Y, i, 0), k, missing="skip", **options).predict(X[i])[0]
            for i in range(len(X))
        ]
        assert_close(cv.predictions[k], by_hand, 1e-10)
        assert_close(cv.rmsep[k], np.sqrt(np.nanmean((Y - by_hand) ** 2, axis=0)), 1e-10)


def test_fewer_components_are_the_smaller_model():
    X, Y = gappy()
    large, small = (nipals.fit(X, Y, k, missing="skip") for k in (3, 2))
    assert_close(large.predict(X, 2), small.predict(X))
    assert_close(large.coefficients(2), small.coef)
    with pytest.raises(nipals.InputError, match="fit that one"):
        large.rule.predict(X, 2)


def test_what_is_too_empty_is_refused_and_a_fifth_is_warned_of():
    X, Y = problem(0, 20, 10, 1)
    for cells, message in (
        ((slice(3, None), 2), "1 column too empty.*x3"),
        ((4, slice(1, None)), "1 row too"),
    ):
        empty = X.copy()
        empty[cells] = np.nan
        with pytest.raises(nipals.InputError, match=message):
            nipals.fit(empty, Y, 2, missing="skip")
    with pytest.raises(nipals.InputError, match="1 row too empty"):
        nipals.fit(X, Y, 2, missing="skip").predict(empty)
    for analysis in (nipals.fit, nipals.trace, nipals.cross_validate):
        with pytest.warns(nipals.NipalsWarning, match="Above 20%"):
            analysis(blanked(X, 0.3), Y, 2, missing="skip")
    with pytest.raises(nipals.InputError, match='; pass missing="skip"'):
        nipals.fit(blanked(X, 0.1), Y, 2)


@pytest.mark.parametrize("method", ["simpls", "canonical", "islr", "opls"])
def test_other_methods_refuse_by_name(method):
    with pytest.raises(nipals.InputError, match="cannot skip missing cells"):
        nipals.fit(*gappy(), 2, method=method, missing="skip")


def test_a_pickled_estimator_scores_rows_with_blanks():
    X, Y = gappy()
    estimator = pickle.loads(pickle.dumps(PLS(2, missing="skip").fit(X, Y)))
    model = nipals.fit(X, Y, 2, missing="skip")
    assert_close(estimator.predict(X), model.predict(X))
    whole = ~np.isnan(X).any(axis=1)
    assert_close(estimator.transform(X)[whole], estimator.transform(X[whole]))


def test_the_commands_and_the_book_read_back(cli, tmp_path):
    data, book = ("--example", "linnerud-blanks", "-n", 2), tmp_path / "book.xlsx"
    assert "--missing skip" in cli("fit", *data).err
    first = cli("trace", *data, "--missing", "skip", "--json", "-o", book, "--plot", tmp_path / "plot.png")
    assert (first.status, first.json["missing"]) == (0, "skip")
    assert_close(first.json["W"], nipals.fit(*nipals.load_example("linnerud-blanks"), 2, missing="skip").W)
    assert cli("trace", book, "--json").json["W"] == first.json["W"]
    for command in ("fit", "cv", "pca"):
        assert cli(command, *data, "--missing", "skip", "-o", tmp_path / f"{command}.xlsx").status == 0
    for command in ("compare", "correlate"):
        assert "missing cells" in cli(command, *data[:2], "--missing", "skip").err


def test_a_loop_that_never_settles_is_an_error_with_ways_on():
    X, Y = gappy(seed=1, shape=(9, 5, 3))
    for analysis in (nipals.fit, nipals.trace):
        with pytest.raises(nipals.InputError, match=r"component 2 does not settle.*missing.*one response"):
            analysis(X, Y, 2, missing="skip")
    assert nipals.fit(X, Y, 1, missing="skip").n_components == 1
    assert nipals.fit(X, Y[:, 0], 2, missing="skip").verify().ok
    with pytest.warns(nipals.NipalsWarning, match="search ends at 1 component"):
        assert nipals.cross_validate(X, Y, missing="skip").n_components == 1


def test_verify_reports_an_answer_that_depends_on_the_start():
    X, Y = gappy(seed=34, shape=(9, 5, 3))
    model, reordered = (nipals.fit(X, Y[:, order], 1, missing="skip") for order in ([0, 1, 2], [1, 0, 2]))
    assert abs(model.W.T @ reordered.W).item() < 0.9
    assert "depends on its start" in model.verify().first_failure.message


def test_a_fit_holds_at_most_four_times_x():
    X, Y = problem(0, 400, 300, 2)
    X = blanked(X, 0.05)
    nipals.fit(*gappy(), 1, missing="skip")  # so that no import is counted
    assert peak_memory(lambda: nipals.fit(X, Y, 3, missing="skip")) < 4 * X.nbytes
