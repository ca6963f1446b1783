"""Ways of reporting a right model that no dialect describes. They are faults only if it predicts wrongly."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from nipals.base.arrays import TINY, Array
from nipals.checks.conformance.deviations import Tolerances, directions
from nipals.checks.conformance.expected import Expected, Values
from nipals.checks.conformance.keys import MATRICES

# Each has the name of the cause that it becomes as a fault.
MEANINGS = {
    "intercept_is_mean": "the intercept applies to centred X, so it is the mean of Y",
    "length": "a vector has the right direction and a length of its own",
    "undeflated_u": "U is taken from the undeflated Y",
}
ALL = frozenset(MEANINGS)
OF_VECTORS = ALL - {"intercept_is_mean"}
_LEAST_CHANGE = 1e-5  # of a length; a smaller one is an error, not a choice
_CLEARLY = 10  # a convention must explain this many times more of an error than it leaves


class Translation(NamedTuple):
    values: Values
    conventions: dict[str, str]  # the one that each translated key follows


def translate(
    expected: Expected, theirs: Values, tolerances: Tolerances, allowed: Collection[str]
) -> Translation:
    """Their aligned values as the dialect would give them. Whatever else is wrong with them stays wrong."""
    values, conventions = dict(theirs), {}
    for convention, keys, undo in (
        ("intercept_is_mean", ("intercept",), _for_raw_x),
        ("length", MATRICES, _at_our_lengths),
        ("undeflated_u", ("U",), _deflated),
    ):
        for key in (key for key in keys if key in theirs and convention in allowed):
            is_off = np.any(expected.error(key, values[key]) > tolerances[key])
            if is_off and (undone := undo(expected, theirs, key, tolerances)) is not None:
                values[key], conventions[key] = undone, convention
    return Translation(values, conventions)


def _for_raw_x(expected: Expected, theirs: Values, key: str, tolerances: Tolerances) -> Array | None:
    if expected.error(key, theirs[key], expected.y.mean) > tolerances[key]:
        return None
    return np.asarray(theirs[key] - expected.x.mean @ theirs.get("coef", expected.values["coef"]))


def _at_our_lengths(expected: Expected, theirs: Values, key: str, tolerances: Tolerances) -> Array | None:
    ours = expected.values[key]
    resized = directions(theirs[key]) * (directions(ours) * ours).sum(axis=0)
    before, after = expected.error(key, theirs[key]), expected.error(key, resized)
    is_explained = (before > _LEAST_CHANGE) & (after <= np.maximum(tolerances[key], before / _CLEARLY))
    return resized if is_explained.any() else None


def _deflated(expected: Expected, theirs: Values, key: str, tolerances: Tolerances) -> Array | None:
    """Our U, with the error that theirs has against F₀C."""
    found, undeflated = directions(theirs[key]), directions(expected.undeflated_u())
    errors = (found - undeflated) / (abs(undeflated).max(axis=0) + TINY)
    if _CLEARLY * abs(errors).max() >= abs(found - directions(expected.values[key])).max():
        return None
    return np.asarray(expected.values[key] + errors * expected.units[key])
