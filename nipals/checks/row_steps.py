"""Hold each step of `preprocess` to its definition, worked out again here by least squares."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.polynomial import legendre

from nipals.base.arrays import EPS, TINY, Array
from nipals.checks.report import Finding, measured
from nipals.core.model import Model
from nipals.core.row_steps import Log10, Msc, SavitzkyGolay, Snv


def findings(model: Model) -> Iterator[Finding]:
    table, steps = model.data.x, model.settings.row_steps
    for k, step in enumerate(steps, 1):
        before = model.preprocessor.first(k - 1).apply(table).values
        after = model.preprocessor.first(k).apply(table).values
        differences, sizes = _DEFINITIONS[type(step)](step, before, after)
        error = float(np.max(abs(differences) / (sizes + TINY), where=~np.isnan(before), initial=0.0))
        yield measured(
            f"step_{k}", f"{step.in_words}, from the data", error, 64 * EPS * sum(before.shape) ** 0.5
        )


def _peaks(X: Array) -> Any:
    return np.nanmax(abs(X), axis=1, keepdims=True)


def _log10(step: Log10, before: Array, after: Array) -> tuple[Array, Array]:
    return np.log(before) / np.log(10.0) - after, abs(after) + 1


def _snv(step: Snv, before: Array, after: Array) -> tuple[Array, Array]:
    rows = np.ma.masked_invalid(before / _peaks(before))
    sd = rows.std(axis=1, ddof=1, keepdims=True).data
    return (rows.mean(axis=1, keepdims=True) + sd * after - rows).filled(np.nan), np.ones(1)


def _msc(step: Msc, before: Array, after: Array) -> tuple[Array, Array]:
    reference = np.ma.masked_invalid(before).mean(axis=0).filled(0.0)
    differences, sizes = np.zeros(before.shape), np.empty((len(before), 1))
    for i, row in enumerate(before):
        has = ~np.isnan(row)
        line = np.polynomial.Polynomial.fit(reference[has], row[has], 1)
        differences[i, has] = line(after[i, has]) - row[has]
        reach = abs(after[i, has]).max() / np.ptp(reference[has])  # by which the slope's error grows
        sizes[i] = abs(row[has]).max() * (1 + reach)
    return differences, sizes


def _savitzky_golay(step: SavitzkyGolay, before: Array, after: Array) -> tuple[Array, Array]:
    half, expected = step.window // 2, np.empty(before.shape)
    positions = np.linspace(-1, 1, step.window)
    polynomials = legendre.legfit(positions, np.eye(step.window), step.degree)
    weights = legendre.legval(positions, legendre.legder(polynomials, step.derivative, 1 / half))
    for j in range(before.shape[1]):
        left = min(max(j - half, 0), before.shape[1] - step.window)
        expected[:, j] = before[:, left : left + step.window] @ weights[:, j - left]
    conditioning = step.window + 2.0**step.degree  # of the powers, from which the step takes its weights
    return expected - after, _peaks(before) * abs(weights).sum(axis=0).max() * conditioning


_DEFINITIONS: dict[type, Any] = {Log10: _log10, Snv: _snv, Msc: _msc, SavitzkyGolay: _savitzky_golay}
