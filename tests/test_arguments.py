"""Every public argument refuses nonsense with an `InputError`, and never with a result or another error."""

import inspect

import numpy as np
import pandas as pd
import pytest

import nipals
from nipals.sklearn import PLS
from nipals.testing import assert_pls_close
from tests.support import ROOT, assert_close, problem

X, Y = problem(0, 12, 3, 2)
TRACE = nipals.trace(X, Y, 2)
MODEL = TRACE.model
DATA = {"X": X, "Y": Y}
NONSENSE = {
    "object": object(),
    "array": np.arange(5),
    "text": "nonsense",
    "negative": -1,
    "fraction": 2.5,
    "nan": np.nan,
}


def implementation(X, Y, n_components):
    return {"coef": nipals.fit(X, Y, n_components).coef}


def estimator(n_components=2, scale=True, ddof=1):
    return PLS(n_components, scale=scale, ddof=ddof).fit(X, Y)


CALLS = {
    "trace": (nipals.trace, DATA),
    "pca": (nipals.pca, {"X": X}),
    "load_pickle": (nipals.load_pickle, {"path": ROOT / "tests/formats/1/pickles/model.pickle"}),
    "save_model": (nipals.save_model, {"model": MODEL, "path": "a.json"}),
    "load_model": (nipals.load_model, {"path": ROOT / "tests/formats/model-1/shops.json"}),
    "fit": (nipals.fit, {**DATA, "n_components": 2}),
    "assess": (nipals.assess, {"model": MODEL, **DATA}),
    "cross_validate": (nipals.cross_validate, DATA),
    "classify": (nipals.classify, {"X": X, "labels": list("ab" * 6), "n_components": 1}),
    "jackknife": (nipals.jackknife, {"model": MODEL}),
    "permutation_test": (nipals.permutation_test, {**DATA, "permutations": 3}),
    "compare": (nipals.compare, {**DATA, "folds": 2}),
    "correlate": (nipals.correlate, {**DATA, "permutations": 0, "bootstraps": 0}),
    "check": (nipals.check, {**DATA, "answers": {"w_1": TRACE["w_1"]}}),
    "check_spreadsheet": (
        nipals.check_spreadsheet,
        {"path": ROOT / "tests/user-files/faults/own-sheet-right.xlsx"},
    ),
    "check_worksheet": (nipals.check_worksheet, {"path": ROOT / "tests/formats/1/wine-worksheet.xlsx"}),
    "conform": (nipals.conform, {"implementation": implementation, "suites": "standard"}),
    "load_example": (nipals.load_example, {"name": "wine"}),
    "plot": (nipals.plot, {"result": MODEL}),
    "read_table": (nipals.read_table, {"path": ROOT / "tests/hard-cases/near_constant.csv", "y": "y"}),
    "write_template": (nipals.write_template, {"path": "a.xlsx", "rows": 4, "predictors": 2}),
    "write_workbook": (nipals.write_workbook, {"result": MODEL, "path": "a.xlsx"}),
    "write_workbook of values": (nipals.write_workbook, {"result": TRACE.verify(), "path": "a.xlsx"}),
    "write_worksheet": (nipals.write_worksheet, {"trace": TRACE, "path": "a.xlsx"}),
    "assert_pls_close": (assert_pls_close, {"actual": implementation, **DATA, "n_components": 2}),
    "coefficients": (MODEL.coefficients, {"n_components": 1}),
    "predict": (MODEL.predict, {"X": X}),
    "transform": (MODEL.transform, {"X": X}),
    "to_frames": (MODEL.to_frames, {}),
    "explain": (TRACE.explain, {}),
    "in_convention": (TRACE.in_convention, {"name": "sklearn"}),
    "PLS": (estimator, {}),
}
MEANINGFUL = {("timeout", "fraction"), ("implementation", "text")}  # text is a command
MEANINGFUL |= {("missing_values", kind) for kind in NONSENSE if kind != "object"}  # any may be a code


def test_no_public_function_is_left_out():
    assert {name for name in nipals.__all__ if inspect.isfunction(getattr(nipals, name))} <= set(CALLS)


@pytest.mark.parametrize(
    ("call", "argument"),
    [
        (call, name)
        for call, (function, _) in CALLS.items()
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind != parameter.VAR_KEYWORD and name != "actual"  # a wrong answer fails the assertion
    ],
)
def test_nonsense_is_refused(call, argument, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    function, good = CALLS[call]
    wrong = []
    for kind, value in NONSENSE.items():
        if (argument, kind) in MEANINGFUL or (call, argument, kind) == ("pca", "X", "array"):  # one variable
            continue
        try:
            function(**{**good, argument: value})
            wrong.append(f"{kind} was accepted")
        except nipals.InputError:
            pass
        except Exception as error:
            wrong.append(f"{kind} raised {type(error).__name__}")
    assert not wrong, ", ".join(wrong)


def test_numpy_scalars_are_as_good_as_plain_ones():
    model = nipals.fit(X, Y, np.int32(2), method=np.str_("pls"), scale=np.True_, ddof=np.int64(1))
    assert model.to_dict() == nipals.fit(X, Y, 2).to_dict()


def test_coefficients_of_components_that_the_model_lacks():
    with pytest.raises(nipals.InputError, match="has 2 components, not 99"):
        MODEL.coefficients(99)
    assert not MODEL.coefficients(0).any()


@pytest.mark.parametrize("names", [["a", "b", "c"], [900, 902, 904]])
def test_one_predictor_and_a_row_of_a_wider_frame(names):
    frame = pd.DataFrame(X, columns=names)
    model = nipals.fit(frame[[names[1]]], Y, 1)
    assert_close(model.predict(frame.iloc[3]), model.fitted[3:4])
    assert_close(model.predict(frame.iloc[3].rename(None)), model.fitted[3:4])
    for column in (frame[names[1]], pd.Series(X[:, 1]), X[:, 1]):
        assert_close(model.predict(column), model.fitted)
    for other in (frame[names[0]], frame.drop(columns=names[1]).iloc[3]):
        with pytest.raises(nipals.InputError, match="lacks"):
            model.predict(other)


def test_a_series_that_may_be_a_row_or_a_column_is_refused():
    frame = pd.DataFrame(X)
    with pytest.raises(nipals.InputError, match="or a row"):
        nipals.fit(frame[[0]], Y, 1).predict(frame.iloc[0])
