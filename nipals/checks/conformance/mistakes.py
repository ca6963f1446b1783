"""Known mistakes, replayed: the numbers that each would give for a case."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nipals.base.arrays import TINY, Array
from nipals.checks.conformance.expected import Expected, Values, expect
from nipals.checks.conformance.replay import Stage
from nipals.core.equations import unit

Mistakes = Iterator[tuple[str, Values]]


def formulas(expected: Expected) -> Mistakes:
    """Right components, wrongly put together."""
    right, x, y = expected.values, expected.x, expected.y
    X_new, coef, n = expected.case.X_new, right["coef"], len(expected.E)
    for cause, wrong in _coefficients(expected):
        yield cause, expected.linear(wrong)
    yield "w_for_r", {"R": right["W"]}
    yield "r_for_w", {"W": right["R"]}
    yield "w_for_p", {"P": right["W"]}
    yield "p_for_r", {"R": right["P"]}
    yield "pinv", {"R": np.asarray(np.linalg.pinv(expected.parts.P.T), dtype=float)}
    own = X_new - X_new.mean(axis=0)
    spread = [np.where(x.constant, 1.0, Z.std(axis=0) + TINY) for Z in (X_new[:n], X_new)]
    for cause, predict in (
        ("intercept_is_mean", X_new @ coef + y.mean),
        ("mean_not_restored", right["predict"] - y.mean),
        ("standardised", (right["predict"] - y.mean) / y.scale),
        ("recentred", own @ coef + y.mean),
        ("recentred", own * (spread[0] / spread[1]) @ coef + y.mean),
    ):
        yield cause, {"predict": predict, "fitted": predict[:n]}


def _coefficients(expected: Expected) -> Iterator[tuple[str, Array]]:
    W, _, C, _, P, R, b, _ = expected.parts
    x, y, coef = expected.x, expected.y, expected.values["coef"]
    s, g, to_data = (P * W).sum(axis=0), np.linalg.norm(P, axis=0), expected.in_data_units
    yield "w_for_r", to_data(W * (b / s) @ C.T)  # Wold's lengths
    yield "w_for_r", to_data(W * b @ C.T) * x.unit  # Abdi's
    for length in (1.0, s):  # Abdi's lengths, and Wold's
        yield "transposed_inverse", to_data(W @ np.linalg.pinv(W.T @ P / length) * (b / length) @ C.T)
    yield "pinv", to_data(np.linalg.pinv(P.T) * b @ C.T)
    yield "p_for_r", to_data(P * (b / g**2) @ C.T)  # Geladi and Kowalski's
    yield "p_for_r", to_data(P * (b / s**2) @ C.T)  # Wold's
    yield "no_slope", to_data(R @ C.T) / y.unit
    yield "no_slope", to_data(R * s @ C.T) * x.unit / y.unit
    for wrong in (coef * x.scale[:, None] / y.scale, coef * x.scale[:, None], coef / y.scale):
        yield "standardised", wrong
    for power in (0.5, -0.5):
        yield "mixed_divisors", coef * (1 - 1 / len(expected.E)) ** power
    if coef.shape[0] == coef.shape[1]:
        yield "transposed", coef.T
    yield "last_component", to_data(R[:, -1:] * b[-1:] @ C[:, -1:].T)
    deeper = replace(expected.case, n_components=expected.count + 1)
    yield "component_count", expect(deeper, expected.dialect).values["coef"]
    for k in range(expected.count):
        yield "component_count", to_data(R[:, :k] * b[:k] @ C[:, :k].T)


def recipes(expected: Expected) -> Mistakes:
    """Other components than those of PLS."""
    E, F, x, y = expected.E, expected.F, expected.x, expected.y
    raw_x, raw_y = E + x.mean / x.scale / x.unit, F + y.mean / y.scale / y.unit
    yield "not_centred", _uncentred(expected, raw_x, F)
    yield "not_centred", _uncentred(expected, raw_x, raw_y)
    yield "y_not_centred", expected.replayed(tables=(E, raw_y)).values
    yield "principal_components", expected.replayed(principal_axis).values
    yield "least_squares", expected.linear(expected.in_data_units(np.linalg.pinv(E) @ F))
    if F.shape[1] == 1:
        yield "slope_weights", expected.replayed(_slopes).values
    for spread in (np.var, np.ptp, _pareto):
        dx, dy = (spread(Z, axis=0) for Z in (expected.case.X, expected.case.Y))
        dx, dy = np.where(x.constant, 1.0, dx), np.where(y.constant, 1.0, dy)
        wrong_x, wrong_y = replace(x, scale=dx, unit=1.0), replace(y, scale=dy, unit=1.0)
        for y_scaling in (wrong_y, replace(y, scale=np.ones_like(dy))):
            tables = wrong_x.working(expected.case.X), y_scaling.working(expected.case.Y)
            if all(np.isfinite(table).all() for table in tables):
                other = replace(expected, x=wrong_x, y=y_scaling)
                yield "wrong_scaling", other.replayed(tables=tables).values


def _pareto(Z: Array, axis: int) -> Array:
    return np.asarray(np.sqrt(Z.std(axis=axis, ddof=1)))


def _uncentred(expected: Expected, E: Array, F: Array) -> Values:
    values = dict(expected.replayed(tables=(E, F)).values)
    through_zero = expected.case.X_new @ values["coef"] + (expected.y.mean if F is expected.F else 0.0)
    return values | {"predict": through_zero, "fitted": through_zero[: len(E)]}


def principal_axis(stage: Stage) -> Array:
    E = stage.E
    tall = len(E) > E.shape[1]
    axis = np.linalg.eigh(E.T @ E if tall else E @ E.T)[1][:, -1]
    return np.asarray(axis if tall else unit(axis @ E))


def _slopes(stage: Stage) -> Array:
    return np.asarray(unit(stage.E.T @ stage.F[:, 0] / ((stage.E**2).sum(axis=0) + TINY)))
