"""The statistics of a model, in each of the variants that libraries use. The first of each is ours.

T has unit columns here, Q is a row's sum of squares in the last E, and A is the number of components.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from nipals.base.arrays import TINY, Array
from nipals.checks.conformance.expected import WIDE_GAP, Expected, expect
from nipals.core import orthogonal


class Statistic(NamedTuple):
    """`layouts` has the same numbers as libraries arrange them, the fullest first."""

    layouts: tuple[Array, ...]
    units: tuple[Any, ...]  # what an error in each layout is relative to
    looseness: float = 4.0  # times the model's tolerance: a ratio of squares has four times the error


class Variant(NamedTuple):
    words: str
    compute: Callable[[Expected], Statistic | None]  # None where the data leave it undefined


def _whole(*layouts: Array) -> Statistic:
    return Statistic(layouts, (abs(layouts[0]).max(),) * len(layouts))


def _taken_from_y(expected: Expected) -> Array:
    """A×m: the sum of squares that each component takes from each column of F."""
    parts = expected.parts
    if "Q" in parts.others:
        return np.asarray(parts.others["Q"] ** 2 * (parts.U**2).sum(axis=0)).T
    return (parts.b * parts.C).T ** 2


def _vip(W: Array, shares: Array) -> Array:
    """√(p·Σₐ shareₐ·wⱼₐ² ÷ Σ shareₐ), for each column of `shares`."""
    return np.asarray(np.sqrt(len(W) * W**2 @ shares / (shares.sum(axis=0) + TINY)))


def _vip_of_weights(expected: Expected) -> Statistic:
    """For all components, or in a column for each number of them."""
    pls = _as_plain_pls(expected)
    so_far = np.triu(np.ones((pls.count, pls.count))) * pls.parts.b[:, None] ** 2
    by_count = _vip(pls.parts.W, so_far)
    return _whole(by_count[:, -1], by_count)


def _vip_by_response(expected: Expected) -> Statistic:
    return _whole(_vip(expected.parts.W, _taken_from_y(expected)))


def _vip_of_loadings(expected: Expected, which: slice) -> Statistic | None:
    loadings = expected.parts.P.T[which]
    return _whole(orthogonal.importance(loadings)) if len(loadings) else None


def _as_plain_pls(expected: Expected) -> Expected:
    """OPLS predicts as PLS does with as many components."""
    if not expected.dialect.method.earlier:
        return expected
    return expect(expected.case, replace(expected.dialect, algorithm="nipals"))


def _shares_of_x(expected: Expected) -> Array:
    return np.asarray((expected.parts.P**2).sum(axis=0) / (expected.E**2).sum())


def _shares_of_y(expected: Expected) -> Array:
    return np.asarray(_taken_from_y(expected).sum(axis=1) / (expected.F**2).sum())


def _r2(expected: Expected) -> Array:
    return np.asarray(_taken_from_y(expected) / ((expected.F**2).sum(axis=0) + TINY))


def _shares_of_raw_y(expected: Expected) -> Array:
    weights = (expected.y.lengths * expected.y.scale) ** 2
    return np.asarray(_r2(expected) @ weights / weights.sum())


def _explained(name: str, words: str, shares_of: Callable[[Expected], Array]) -> dict[str, Variant]:
    """As a fraction or a percentage, by component or cumulative. A total alone is the last cumulative one."""

    def compute(expected: Expected, factor: float, cumulative: bool) -> Statistic:
        shares = factor * shares_of(expected)
        totals = shares.cumsum(axis=0)
        return _whole(totals, totals[-1]) if cumulative else _whole(shares)

    return {
        "_".join(filter(None, [name, "cumulative" * cumulative, unit])): Variant(
            f"the {unit} of {words}, {'cumulative' if cumulative else 'for each component'}",
            partial(compute, factor=factor, cumulative=cumulative),
        )
        for cumulative in (False, True)
        for unit, factor in (("fraction", 1.0), ("percent", 100.0))
    }


def _hotelling(expected: Expected, ddof: int) -> Statistic:
    """For all components, or in a column for each number of them."""
    by_count = (len(expected.E) - ddof) * (expected.parts.T**2).cumsum(axis=1)
    return _whole(by_count[:, -1], by_count)


def _spe(expected: Expected, power: float, factor_of: Callable[..., float | None]) -> Statistic | None:
    """(factor·Q)^power. An error in the model moves √Q in proportion to the whole row's length."""
    E, parts, unit = expected.E, expected.parts, expected.x.unit
    Q = ((E - parts.T @ parts.P.T) ** 2).sum(axis=1) * unit**2
    longest = (E**2).sum(axis=1).max() * unit**2
    n, p = E.shape
    has_freedom = min(n - 1, p) > expected.count and Q.max() > 1e-12 * longest
    factor = factor_of(n, p, expected.count, Q) if has_freedom or factor_of is _one else None
    if factor is None:
        return None
    size = longest if power < 1 else np.sqrt(longest * max(Q.max(), 1e-6 * longest))
    return Statistic(((factor * Q) ** power,), ((factor * size) ** power,))


def _one(*_: Any) -> float:
    return 1.0


def _held_out_errors(expected: Expected, rescaled: bool) -> tuple[Array, float] | None:
    """n×A×m, in the data's units, and the narrowest gap of any fold. None if a fold lacks a component."""
    case, dialect = expected.case, _as_plain_pls(expected).dialect
    X, Y, y_scale = case.X, case.Y, np.ones(case.Y.shape[1])
    if not rescaled:
        X, Y, y_scale = expected.x.apply(X), expected.y.apply(Y), expected.y.scale
        dialect = replace(dialect, scale=False)
    errors, gap = [], 1.0
    for i in range(len(X)):
        fold = expect(replace(case, X=np.delete(X, i, 0), Y=np.delete(Y, i, 0)), dialect)
        if fold.count < expected.count or fold.tied:
            return None
        scores = fold.x.working(X[i : i + 1])[0] @ fold.parts.R
        predicted = fold.y.restore((scores * fold.parts.b * fold.parts.C).T.cumsum(axis=0) * fold.y.unit)
        errors.append((Y[i] - predicted) * y_scale)
        gap = min(gap, fold.parts.gaps.min())
    return np.array(errors), gap


def _stepwise_errors(expected: Expected) -> tuple[Array, float] | None:
    """The same where each component alone is refitted, on the residuals of all rows, without recentring."""
    E, F, parts = expected.E, expected.F, _as_plain_pls(expected).parts
    errors, gap = np.zeros((len(E), expected.count, F.shape[1])), 1.0
    for k in range(expected.count):
        for i in range(len(E)):
            rest_E, rest_F = np.delete(E, i, 0), np.delete(F, i, 0)
            left, sigma, _ = np.linalg.svd(rest_E.T @ rest_F, full_matrices=False)
            t = rest_E @ left[:, 0]
            errors[i, k] = F[i] - (E[i] @ left[:, 0]) * (t @ rest_F) / (t @ t)
            gap = min(gap, 1 - np.append(sigma, 0.0)[1] / sigma[0])
        E, F = (Z - np.outer(parts.T[:, k], parts.T[:, k] @ Z) for Z in (E, F))
    return errors * expected.y.unit * expected.y.scale, gap


_REFITS: dict[str, tuple[str, Callable[[Expected], tuple[Array, float] | None]]] = {
    "rescaled": ("each fold centred and scaled anew", partial(_held_out_errors, rescaled=True)),
    "scaled_once": ("scaled once, each fold centred anew", partial(_held_out_errors, rescaled=False)),
    "stepwise": ("each component refitted alone on the residuals of all rows", _stepwise_errors),
}


def _press(expected: Expected, refit: str, standardised: bool) -> Statistic | None:
    """A×m, with or without a first row for the mean alone; summed over responses; or for all A only."""
    memo, name = expected.case.memo, (replace(expected.dialect, normalisation=None), refit)
    if name not in memo:
        memo[name] = _REFITS[refit][1](expected)
    if memo[name] is None:
        return None
    errors, gap = memo[name]
    n, y = len(errors), expected.y
    of_mean = (y.lengths * y.unit * y.scale * n / (n - 1)) ** 2
    table = np.vstack([of_mean, (errors**2).sum(axis=0)]) / (y.scale**2 if standardised else 1.0)
    units = table + 1e-3 * table[0]  # a prediction may be exact
    return Statistic(_press_layouts(table), _press_layouts(units), 20 * max(1.0, WIDE_GAP / (gap + TINY)))


def _press_layouts(table: Array) -> tuple[Array, ...]:
    parts = (table[1:], table, table[-1])
    return (*parts, *(np.asarray(part.sum(axis=-1)) for part in parts), table[1:].T, table.T)


_VIP_OF_WEIGHTS = {"weights": Variant("√(p·Σ b²w² ÷ Σ b²)", _vip_of_weights)}
_VIP_OF_STAGES = {
    "predictive": Variant("from the predictive loadings", partial(_vip_of_loadings, which=slice(-1, None))),
    "orthogonal": Variant("from the orthogonal loadings", partial(_vip_of_loadings, which=slice(-1))),
}
VARIANTS: dict[str, dict[str, Variant]] = {
    "vip": _VIP_OF_WEIGHTS | {"by_response": Variant("√(p·Σ b²c²w² ÷ Σ b²c²)", _vip_by_response)},
    "explained_x": _explained("", "E₀'s sum of squares", _shares_of_x),
    "explained_y": _explained("", "F₀'s sum of squares", _shares_of_y)
    | _explained("raw", "Y's sum of squares in its own units", _shares_of_raw_y)
    | _explained("by_response", "each response's sum of squares", _r2)
    | _explained("mean", "a response's sum of squares, on average", lambda e: _r2(e).mean(axis=1)),
    "hotelling_t2": {
        "sample": Variant("(n − 1)·Σ t²", partial(_hotelling, ddof=1)),
        "population": Variant("n·Σ t²", partial(_hotelling, ddof=0)),
    },
    "spe": {
        "squares": Variant("Q, a row's sum of squared residuals", partial(_spe, power=1, factor_of=_one)),
        "root": Variant("√Q", partial(_spe, power=0.5, factor_of=_one)),
        "dmodx": Variant(
            "√(Q·(n − A − 1) ÷ ΣQ)",
            partial(_spe, power=0.5, factor_of=lambda n, p, A, Q: (n - A - 1) / Q.sum()),
        ),
        "dmodx_absolute": Variant(
            "√(Q·n ÷ ((n − A − 1)(p − A)))",
            partial(_spe, power=0.5, factor_of=lambda n, p, A, Q: n / ((n - A - 1) * (p - A))),
        ),
    },
    "press": {
        refit + "_standardised" * standardised: Variant(
            f"{words}, in the units of {'F₀' if standardised else 'Y'}",
            partial(_press, refit=refit, standardised=standardised),
        )
        for refit, (words, _) in _REFITS.items()
        for standardised in (False, True)
    },
}


def variants_of(key: str, expected: Expected) -> dict[str, Variant]:
    if key == "vip" and expected.dialect.method.earlier:
        return _VIP_OF_STAGES | _VIP_OF_WEIGHTS
    return VARIANTS[key]
