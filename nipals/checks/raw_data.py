"""The checks that start from the caller's own numbers: centring, scaling and the prediction equation.

The means and standard deviations are worked out again here, by another route than `nipals.core.scaling`:
each column is measured from its first value, in units of its range.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nipals.base.arrays import EPS, Array, Mask
from nipals.base.matrix import Matrix
from nipals.checks.report import Finding, measured
from nipals.core.model import Model
from nipals.core.rules import constant_range, largest_whole
from nipals.core.scaling import Scaling

_SMALLEST = float(np.finfo(np.float64).smallest_subnormal)


@dataclass(frozen=True)
class Columns:
    """One table, measured afresh. A constant column has deviations of 0, and an sd of 0."""

    mean: Array
    deviations: Array
    sd: Array
    scale: Array
    constant: Mask
    peak: Array  # the largest magnitude


def measure(table: Matrix, power: float, ddof: int) -> Columns:
    X = np.asfortranarray(table.values)  # so that numpy sums each column pairwise
    present = ~np.isnan(X)
    counts, first = present.sum(axis=0), X[present.argmax(axis=0), np.arange(X.shape[1])]
    X = X if present.all() else np.asfortranarray(np.where(present, X, first))
    span, peak = np.ptp(X, axis=0), abs(X).max(axis=0)
    whole = (np.floor(X) == X).all(axis=0) & (peak <= largest_whole(table.epsilon))
    constant = span <= np.where(whole, 0.0, constant_range(table.epsilon) * peak)
    span[span == 0] = 1.0
    Z = (X - first) / span
    middle = Z.sum(axis=0) / counts
    Z = (Z - middle) * (present & ~constant)
    sd = np.sqrt((Z * Z).sum(axis=0) / (counts - ddof)) * span
    scale = np.where(constant, 1.0, sd**power)
    return Columns(first + middle * span, Z * span, sd, scale, constant, peak)


def preprocessing(symbol: str, table: Columns, scaling: Scaling, working: Array) -> Iterator[Finding]:
    """Hold the means, the scales and `working`, which is E₀ or F₀ in working units, to the data."""
    letter, rho = "E" if symbol == "X" else "F", _rounding(len(working))
    wrong = int(np.count_nonzero(table.constant != scaling.constant))
    yield measured(f"constant_{symbol}", f"the constant columns of {symbol}, and no others", wrong, 0.0)
    error = _worst(scaling.mean - table.mean, table.peak)
    yield measured(f"mean_{symbol}", f"means of {symbol}, from the data", error, rho)
    error = _worst(scaling.scale - table.scale, table.scale)
    yield measured(f"scale_{symbol}", f"scales of {symbol}, from the data", error, rho)
    expected = table.deviations / table.scale / scaling.unit
    error = _worst(working - expected, abs(expected).max(axis=0))
    yield measured(f"{letter}_0", f"{letter}₀ = ({symbol} − mean) ÷ scale", error, rho)


def equation(model: Model, x: Columns, y: Columns, fitted: Array, drift: float) -> Iterator[Finding]:
    """Hold all that predicts to `fitted`: F₀ − F as the checked components leave it, in the data's units.

    `drift` bounds the rounding error of the components, as a share of ‖F₀‖.
    """
    X, Y, coef, intercept = model.prepared.X, model.data.Y, model.coef, model.intercept
    rho = _rounding(sum(model.data.shape))
    terms = y.peak + x.peak @ abs(coef)  # what X·coef + intercept adds up, whose digits an offset takes
    error = _worst(y.mean - x.mean @ coef - intercept, terms)
    yield measured("intercept", "the means of X predict the means of Y", error, rho)

    spread = np.hypot.reduce(y.sd / y.scale) * y.scale * len(Y) ** 0.5  # ‖F₀‖, in each response's units
    centred_terms = y.peak + abs(x.deviations).max(axis=0) @ abs(coef)
    for name, check, values, size in (
        ("coef", "X·coef + intercept is the fit of the components", X @ coef + intercept, terms),
        ("predict", "predict(X) is that fit", model.predict(model.data.X).reshape(Y.shape), centred_terms),
        ("fitted", "the fitted values are that fit", model.fitted, centred_terms),
        ("residuals", "the residuals are Y less that fit", Y - model.residuals, centred_terms),
    ):
        whole = size + spread
        share = float((spread / (whole + _SMALLEST)).max())
        yield measured(name, check, _worst(values - y.mean - fitted, whole), rho + drift * share)

    expected = coef * x.sd[:, None] / np.where(y.constant, np.inf, y.sd)
    error = _worst(model.standardized_coef - expected, np.asarray(abs(expected).max() + 1))
    yield measured(
        "standardized_coef", "standardised coefficients are coef·sd(x) ÷ sd(y)", error, rho + drift
    )


def equation_with_blanks(model: Model, x: Columns, y: Columns, drift: float) -> Iterator[Finding]:
    """With missing cells the fit comes from T, and the equation from R. Each is held to its own."""
    rho = _rounding(sum(model.data.shape)) + drift
    steps = model.b[:, None] * model.C.T * y.scale
    coef, sizes = (model.R @ steps / x.scale[:, None], abs(model.R) @ abs(steps) / x.scale[:, None])
    yield measured("coef", "coef is R·diag(b)·C′, in the data's units", _worst(model.coef - coef, sizes), rho)
    terms = y.peak + x.peak @ sizes
    error = _worst(y.mean - x.mean @ coef - model.intercept, terms)
    yield measured("intercept", "the means of X predict the means of Y", error, rho)
    error = _worst(model.fitted - y.mean - model.T @ steps, y.peak + abs(steps).sum(axis=0))
    yield measured("fitted", "the fitted values are T·diag(b)·C′", error, rho)
    if (complete := ~np.isnan(model.data.X).any(axis=1)).any():
        expected = x.deviations[complete] @ coef + y.mean
        error = _worst(model.predict(model.data.X[complete]).reshape(expected.shape) - expected, terms)
        yield measured("predict", "complete rows are predicted by coef and intercept", error, rho)


def _rounding(terms: int) -> float:
    return float(8 * EPS * (terms + 4) ** 0.5)


def _worst(differences: Array, sizes: Array) -> float:
    """The largest difference, relative to the size of its own column."""
    return float((abs(differences) / (sizes + _SMALLEST / EPS)).max())
