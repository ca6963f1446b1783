"""The numbers that each known mistake would give for a case."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nipals.base.arrays import TINY, Array
from nipals.checks import mistakes
from nipals.checks.conformance.dialects import Dialect
from nipals.checks.conformance.expected import Expected, Values, expect
from nipals.core.methods import CANONICAL, ISLR, PCR

Mistakes = Iterator[tuple[str, Values]]


def formulas(expected: Expected) -> Mistakes:
    """Right components, wrongly put together."""
    right, x, y = expected.values, expected.x, expected.y
    X_new, coef, n = expected.case.X_new, right["coef"], len(expected.E)
    yield from _known_mistakes(expected)
    for cause, wrong in _other_coefficients(expected):
        yield cause, expected.linear(wrong)
    yield "r_for_w", {"W": right["R"]}
    yield "w_for_p", {"P": right["W"]}
    yield "undeflated_u", {"U": expected.undeflated_u()}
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


def _known_mistakes(expected: Expected) -> Mistakes:
    """Those of the catalogue that are in the rotation or the coefficients."""
    x, y, symbols = expected.x, expected.y, {}
    for mistake in (*mistakes.ROTATIONS, *mistakes.MODEL):
        equations = mistakes.with_coef(mistake)
        for convention in mistake.conventions if "coef" in equations and expected.count else ():
            if convention not in symbols:
                matrices = expected.in_dialect(Dialect(normalisation=convention))
                symbols[convention] = matrices | dict(
                    B=matrices["b"][:, None], sd_X=x.scale[None], sd_Y=y.scale[None]
                )
            known = symbols[convention]
            rotation = {"R": equations["R"].value(known)} if "R" in equations else {}
            yield mistake.cause, expected.linear(equations["coef"].value(known)) | rotation


def _other_coefficients(expected: Expected) -> Iterator[tuple[str, Array]]:
    R, b, C = expected.parts.R, expected.parts.b, expected.parts.C
    coef, to_data = expected.values["coef"], expected.in_data_units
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
    yield "y_not_centred", expected.replayed(tables=(E, raw_y)).values
    yield "not_centred", _uncentred(expected, raw_x, F)
    yield "not_centred", _uncentred(expected, raw_x, raw_y)
    if expected.dialect.method.follows_y:
        yield "principal_components", expected.replayed(method=PCR).values
    if expected.dialect.method.predicts and F.shape[1] > 1:
        yield "separate_responses", _separate_responses(expected)
        if expected.count <= F.shape[1]:
            yield "canonical_mode", expected.replayed(method=CANONICAL).values
    yield "least_squares", expected.linear(expected.in_data_units(np.linalg.pinv(E) @ F))
    if F.shape[1] == 1:
        yield "slope_weights", expected.replayed(method=ISLR).values
    for spread in (np.var, np.ptp):
        dx, dy = (spread(Z, axis=0) for Z in (expected.case.X, expected.case.Y))
        dx, dy = np.where(x.constant, 1.0, dx), np.where(y.constant, 1.0, dy)
        wrong_x, wrong_y = replace(x, scale=dx, unit=1.0), replace(y, scale=dy, unit=1.0)
        for y_scaling in (wrong_y, replace(y, scale=np.ones_like(dy))):
            tables = wrong_x.working(expected.case.X), y_scaling.working(expected.case.Y)
            if all(np.isfinite(table).all() for table in tables):
                other = replace(expected, x=wrong_x, y=y_scaling)
                yield "wrong_scaling", other.replayed(tables=tables).values


def _separate_responses(expected: Expected) -> Values:
    case = expected.case
    alone = (replace(case, Y=y[:, None]) for y in case.Y.T)
    return expected.linear(np.hstack([expect(one, expected.dialect).values["coef"] for one in alone]))


def _uncentred(expected: Expected, E: Array, F: Array) -> Values:
    values = dict(expected.replayed(tables=(E, F)).values)
    through_zero = expected.case.X_new @ values["coef"] + (expected.y.mean if F is expected.F else 0.0)
    return values | {"predict": through_zero, "fitted": through_zero[: len(E)]}
