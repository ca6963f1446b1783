"""Changes of the data that must not change the model. Each compares an implementation with itself."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nipals.base.arrays import Array
from nipals.checks.conformance.cases import Case
from nipals.checks.conformance.deviations import directions
from nipals.checks.conformance.expected import Expected, Values
from nipals.checks.conformance.keys import MATRICES

Undo = Callable[[str, Array], Array | None]  # takes a quantity back to the first data; None if it cannot


def repeated(expected: Expected) -> tuple[Case, Undo]:
    return expected.case, lambda key, value: value


def refitted(expected: Expected) -> tuple[Case, Undo]:
    """The same data, for an estimator that has just been fitted to others of the same shape."""
    case = expected.case
    other = replace(case, X=2 * case.X[:, ::-1] + 1, Y=3 * case.Y[::-1] - 1)
    return replace(case, after=other), lambda key, value: value


def reordered(expected: Expected) -> tuple[Case, Undo]:
    """The predictors, the responses and the rows in reverse. The first row stays: `X_new` builds on it."""
    case = expected.case
    rows = -np.arange(len(case.X)) % len(case.X)  # its own inverse

    def undo(key: str, value: Array) -> Array:
        if key in ("fitted", "predict"):
            return value[rows, ::-1]
        return value[rows] if key in ("T", "U") else value[::-1] if key in MATRICES else np.flip(value)

    return replace(case, X=case.X[rows, ::-1], Y=case.Y[rows, ::-1]), undo


def rescaled(expected: Expected) -> tuple[Case, Undo]:
    """New origins and new units: one for each column of a table that is scaled, otherwise one for all."""
    case, dialect = expected.case, expected.dialect
    p, m = case.X.shape[1], case.Y.shape[1]
    x = np.resize([12.0, 0.05, 3.0] if dialect.x_power == 1 else [12.0], p)
    y = np.resize([0.04, 7.0] if dialect.y_power == 1 else [0.04], m)
    x_shift, y_shift = np.ptp(case.X, axis=0), -np.ptp(case.Y, axis=0)

    def undo(key: str, value: Array) -> Array | None:
        if key in MATRICES:
            return value
        if key == "intercept":
            return None
        return np.asarray(value * x[:, None] / y if key == "coef" else value / y - y_shift)

    return replace(case, X=(case.X + x_shift) * x, Y=(case.Y + y_shift) * y), undo


CHANGES = {"repeat": repeated, "order": reordered, "units": rescaled, "refit": refitted}


def comparable(expected: Expected, first: Values, second: Values, undo: Undo) -> dict[str, Array]:
    """The second answer in the terms of the first, which is aligned: with its signs, lengths and rows."""
    back = {key: undo(key, value) for key, value in second.items() if key in first}
    result = expected.aligned({key: value for key, value in back.items() if value is not None})
    for key in (key for key in MATRICES if key in result):
        new, old = directions(result[key]), directions(first[key])
        result[key] = new * np.copysign((old * first[key]).sum(axis=0), (new * old).sum(axis=0))
    if "predict" in result:
        n = len(expected.E)
        result["predict"] = np.vstack([result["predict"][:n], first["predict"][n:]])
    return result
