"""What callers may pass, what they may not, and what results promise."""

import dataclasses
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import nipals
from tests.support import ROUTES, assert_close, problem

X, Y = problem(0, 6, 3, 2)
NAMES = ["a", "b", "c"]


def spoiled(value, dtype=float):
    table = X.astype(dtype)
    table[4, 1] = value
    return table


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        (spoiled(np.nan), Y, {}, r"1 missing value .* X\[4, 1\]"),
        (spoiled(None, object), Y, {}, r"X\[4, 1\]"),
        (np.ma.masked_invalid(spoiled(np.inf)), Y, {}, r"missing value .* X\[4, 1\]"),
        (spoiled(-np.inf), Y, {}, r"X\[4, 1\] is infinite"),
        (spoiled(1e305), Y, {}, r"X\[4, 1\].*limit"),
        (spoiled("5O", object).tolist(), Y, {}, r"X\[4, 1\] is '5O'"),
        (X + 1j, Y, {}, "not a real number"),
        (pd.DataFrame(spoiled(np.nan), list("uvwxyz"), NAMES), Y, {}, "row 'y', column 'b'"),
        (pl.DataFrame({"a": X[:, 0], "d": pl.Series(range(6)).cast(pl.Date)}), Y, {}, "column 'd'"),
        (pl.DataFrame({"a": X[:, 0], "s": list("uvwxyz")}), Y, {}, "column 's'"),
        (X, Y[:5], {}, r"\(6, 3\).*\(5, 2\)"),
        (X[:1], Y[:1], {}, "at least 2"),
        ([[1, 2], [3]], [1, 2], {}, "differ in length"),
        (X[:, :0], Y, {}, "rows and columns"),
        ("data.csv", Y, {}, "not str"),
        (X, Y, {"scale": "y"}, "scale must"),
        (X, Y, {"method": "ols"}, "method must"),
        (X, Y, {"method": "islr"}, "one response"),
        (X, Y, {"ddof": 2}, "ddof must"),
        (X, Y, {"n_components": -1}, "whole number"),
        (X, Y, {"n_components": 1.5}, "whole number"),
        (pd.DataFrame(X), pd.DataFrame(Y)[::-1], {}, "row labels of X and Y disagree"),
    ],
)
def test_bad_input_is_named(route, x, y, options, message):
    with pytest.raises(nipals.InputError, match=message):
        route(x, y, **{"n_components": 1} | options)


@pytest.mark.parametrize("route", ROUTES)
def test_the_callers_arrays_are_neither_changed_nor_shared(route):
    x, y = X.copy(), np.asfortranarray(Y)
    model = route(x, y, 2, scale=False)
    assert (x == X).all()
    assert x.flags.writeable
    x[:], y[:] = 0, 0
    assert_close(model.residuals, route(X, Y, 2, scale=False).residuals)


def test_results_are_frozen_also_after_pickling():
    trace = nipals.trace(*nipals.load_example("wine"))
    for result in (trace, pickle.loads(pickle.dumps(trace, protocol=4))):
        assert str(result.model) == str(trace.model)
        for array in (result["w_1"], result["E_1"], result.model.coef, result.model.vip, result.data.X):
            with pytest.raises(ValueError, match="read-only"):
                array[0] = 1
        with pytest.raises(dataclasses.FrozenInstanceError):
            result.model.coef = None


def test_shapes_and_fewer_components():
    model = nipals.fit(X, Y[:, 0], 3)
    assert (model.coef.shape, model.intercept.shape, model.predict(X).shape) == ((3, 1), (1,), (6,))
    assert_close(model.predict(X, 2), nipals.fit(X, Y[:, 0], 2).predict(X))
    assert_close(model.predict(X[2]), (X @ model.coef + model.intercept)[2])
    assert_close(model.transform(X), model.T)
    with pytest.raises(nipals.InputError, match="3 components, not 4"):
        model.predict(X, 4)
    with pytest.raises(nipals.InputError, match="3 predictors, but X has 2"):
        model.predict(X[:, :2])
    assert list(nipals.trace(X, Y, 1))[:5] == ["E_0", "F_0", "w_1", "t_1", "c_1"]
    with pytest.raises(KeyError, match="w_9"):
        nipals.trace(X, Y)["w_9"]


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_bring_their_names_and_predict_matches_by_them(library):
    columns = dict(zip(NAMES, X.T, strict=True))
    model = nipals.fit(library.DataFrame(columns), library.DataFrame({"out": Y[:, 0]})["out"], 2)
    assert (model.x_names, model.y_names) == (tuple(NAMES), ("out",))
    shuffled = library.DataFrame({"note": list("uvwxyz")} | dict(reversed(columns.items())))
    assert_close(model.predict(shuffled), nipals.fit(X, Y[:, 0], 2).predict(X))
    with pytest.raises(nipals.InputError, match="lacks the model's columns b"):
        model.predict(shuffled[["a", "c"]])
    assert model.to_frames(library.__name__)["coef"]["out"].to_list() == model.coef[:, 0].tolist()


def test_a_pandas_row_is_matched_by_name():
    frame = pd.DataFrame(X, columns=NAMES)
    model = nipals.fit(frame, Y, 2)
    assert_close(model.predict(frame.iloc[3][::-1]), model.fitted[3:4])


def test_dropping_rows_with_missing_values_records_which():
    frame = pd.DataFrame(spoiled(np.nan), list("uvwxyz")).astype("Float64")
    model = nipals.fit(frame, Y, 2, missing="drop")
    assert model.row_names == tuple("uvwxz")
    assert model.notes == ("Left out 1 row with missing values: y.",)
    assert_close(model.coef, nipals.fit(np.delete(X, 4, 0), np.delete(Y, 4, 0), 2).coef)
