"""Their numbers against ours, and against each other."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from nipals.base.arrays import EPS, TINY, Array
from nipals.checks.conformance.expected import Expected, Values
from nipals.checks.conformance.keys import MATRICES, PREDICTIONS
from nipals.checks.identities import CLAIMS
from nipals.core.algebra import normalised
from nipals.core.rules import NOISE

Tolerances = Mapping[str, Any]


class Deviation(NamedTuple):
    """How far one quantity is off. `component` counts from 1, and is 0 for the model as a whole."""

    key: str
    component: int
    error: float
    tolerance: float
    detail: str

    @property
    def name(self) -> str:
        return f"{self.key.lower()}_{self.component}" if self.component else self.key

    @property
    def failed(self) -> bool:
        return not self.error <= self.tolerance


def differences(
    expected: Expected, theirs: Values, tolerances: Tolerances, target: Values | None = None
) -> Iterator[Deviation]:
    """Each of their aligned quantities against `target` (by default, ours), in the order of the algorithm."""
    target = expected.values if target is None else target
    shared = [key for key in theirs if key in target]
    errors = {key: abs(theirs[key] - target[key]) / expected.units[key] for key in shared if key in MATRICES}
    for k in range(expected.count):
        for key in (key for key in MATRICES if key in errors):
            i = int(errors[key][:, k].argmax())
            detail = f"entry {i + 1} is {theirs[key][i, k]:.9g}, not {target[key][i, k]:.9g}"
            yield Deviation(key, k + 1, errors[key][i, k], tolerances[key][k], detail)
    for key in (key for key in shared if key not in MATRICES):
        yield worst_cell(key, theirs[key], target[key], expected.units[key], tolerances[key])


def worst_cell(key: str, theirs: Array, ours: Array, unit: Any, tolerance: float) -> Deviation:
    """Of two arrays of one shape. An error is relative to `unit`."""
    errors = np.atleast_1d(np.nan_to_num(abs(theirs - ours) / unit, nan=np.inf, posinf=np.inf))
    cell = np.unravel_index(errors.argmax(), errors.shape)
    place = f"row {cell[0] + 1}, column {cell[1] + 1}" if len(cell) == 2 else f"entry {cell[0] + 1}"
    found, right = np.atleast_1d(theirs)[cell], np.atleast_1d(ours)[cell]
    return Deviation(key, 0, errors[cell], tolerance, f"{place} is {found:.9g}, not {right:.9g}")


def identities(expected: Expected, theirs: Values, tolerances: Tolerances) -> Iterator[Deviation]:
    """What holds among the components of any PLS, whatever its weights."""
    E0 = E = expected.E * expected.x.unit
    orthogonal = CLAIMS[expected.dialect.method.name].orthonormal.upper()
    for k in range(expected.count):
        column = {key: theirs[key][:, k] for key in MATRICES if key in theirs}
        for key in (key for key in orthogonal if key in theirs and k):
            cosine = abs(directions(theirs[key][:, :k]).T @ normalised(column[key])).max()
            allowed = 2 * tolerances[key][: k + 1].max()
            yield Deviation(key, k + 1, cosine, allowed, "it must be orthogonal to the earlier ones")
        if "T" not in theirs:
            continue
        t = column["T"]
        if "R" in theirs:
            error = abs(E0 @ column["R"] - t).max() / (abs(E0).sum(axis=1).max() * expected.units["R"][k])
            yield Deviation("R", k + 1, error, tolerances["T"][k] + tolerances["R"][k], "E₀r must be t")
        if "P" in theirs:
            error = (
                abs(E.T @ normalised(t) / (t @ normalised(t) + TINY) - column["P"]).max()
                / expected.units["P"][k]
            )
            yield Deviation("P", k + 1, error, 2 * tolerances["P"][k], "p must be E′t ÷ t′t")
            E = E - np.outer(t, column["P"])


def surplus(expected: Expected, T: Array | None, tolerances: Tolerances) -> Iterator[Deviation]:
    """A score past those that the data hold must be negligible, or else made from what is left of X."""
    if T is None or T.shape[1] <= expected.count or expected.unsettled is not None:
        return
    left, sigma, _ = np.linalg.svd(expected.E - expected.parts.T @ expected.parts.P.T, full_matrices=False)
    space = left[:, sigma > NOISE * expected.x.size]
    allowed = max(tolerances["T"].max(initial=0), tolerances["fitted"])
    for k in range(expected.count, T.shape[1]):
        error = abs(T[:, k] - space @ (T[:, k] @ space)).max() / (abs(T[:, : k + 1]).max() + TINY)
        yield Deviation("T", k + 1, error, allowed, "it is neither zero nor made from what is left of X")


def agreement(expected: Expected, theirs: Values, tolerances: Tolerances) -> Iterator[Deviation]:
    """Their coefficients, intercept, fitted values and predictions must all be one model."""
    X, n = expected.case.X_new, len(expected.E)
    allowed = 2 * tolerances["predict"]
    for key in (key for key in PREDICTIONS if key in theirs and "coef" in theirs):
        rows, coef, sd = X[: len(theirs[key])], theirs["coef"], expected.units[key]
        if "intercept" in theirs:
            rounding = X.shape[1] * EPS * (abs(rows) @ abs(coef) / sd).max()
            error = (abs(rows @ coef + theirs["intercept"] - theirs[key]) / sd).max()
            yield Deviation(key, 0, error, allowed + rounding, "it must be X @ coef + intercept")
        else:
            error = (abs((rows - rows[0]) @ coef - (theirs[key] - theirs[key][0])) / sd).max()
            yield Deviation(key, 0, error, allowed, "it must be X @ coef plus a constant")
    if "fitted" in theirs and "predict" in theirs:
        error = expected.error("fitted", theirs["predict"][:n], theirs["fitted"])
        yield Deviation("predict", 0, error, allowed, "for the training rows it must be `fitted`")


def directions(matrix: Array) -> Array:
    """The columns at unit length."""
    matrix = matrix / (abs(matrix).max(axis=0) + TINY)
    return np.asarray(matrix / (np.linalg.norm(matrix, axis=0) + TINY))


def angle(a: Array, b: Array) -> float:
    """The distance between two directions, whatever their lengths and signs."""
    a, b = normalised(a), normalised(b)
    return float(min(np.linalg.norm(a - b), np.linalg.norm(a + b)))
