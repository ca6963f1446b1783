"""`Correlation.verify`: the identities of the SVD and of the latent variables, and the link with NIPALS.

Errors are relative. As in `crosschecks`, tolerances start from ρ = 8·eps·√(n + p + m), the error of a sum.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from nipals.analyses.correlation.resampling import chunks
from nipals.analyses.correlation.result import Correlation
from nipals.analyses.correlation.svd import CorrelatedTable, svd_of_product
from nipals.base.arrays import EPS, TINY, Array, norm
from nipals.checks import raw_data
from nipals.checks.report import Finding, Report, measured
from nipals.core.loop import TOLERANCE
from nipals.core.rules import tied
from nipals.core.steps import Step
from nipals.core.trace import trace_data

_COMPARED = 3  # dimensions that are compared with NIPALS
_MOST_REBUILT = 10**8  # cells of R
_MOST_TRACED = 10**9  # multiplications in forming the matrix that the inner loop iterates


@dataclass(frozen=True)
class _Tables:
    """E and F in working units. `size` is ‖E‖‖F‖, which bounds E′F and sets its rounding error."""

    E: Array
    F: Array
    rho: float
    size: float


def verify(result: Correlation) -> Report:
    E, F = result.x.working(), result.y.working()
    tables = _Tables(E, F, 8 * EPS * sum(result.data.shape) ** 0.5, norm(E) * norm(F) + TINY)
    with np.errstate(all="ignore"):  # a corrupted result may hold anything; a NaN fails its check
        findings = [*_preprocessing("X", result.x, E), *_preprocessing("Y", result.y, F)]
        findings += _whole_matrix(result, tables)
        if result.n_components:
            findings += [*_svd(result, tables), *_latent(result, tables), *_nipals(result, tables)]
    return Report("Cross-checks", tuple(findings))


def _preprocessing(symbol: str, side: CorrelatedTable, working: Array) -> Iterator[Finding]:
    return raw_data.preprocessing(symbol, raw_data.measure(side.table, side.scaled, 1), side.scaling, working)


def _skipped(name: str, check: str, reason: str) -> Finding:
    return Finding(name, "skipped", f"{check}: {reason}", check, remark=reason)


def _whole_matrix(result: Correlation, tables: _Tables) -> Iterator[Finding]:
    E, F, sigma = tables.E, tables.F, result.spectrum.sigma
    n, p, m = result.data.shape
    left_out = (min(n, p, m) - result.rank) ** 0.5 * result.spectrum.noise / tables.size
    squares = norm(E.T @ F) ** 2 if min(p, m) <= n else float(np.vdot(E @ E.T, F @ F.T))
    error = abs(squares - float(sigma @ sigma)) / (tables.size**2 + TINY)
    yield measured("inertia", "the eigenvalues add up to ‖R‖²", error, tables.rho + left_out**2)
    check = "R = U·diag(σ)·V′"
    if result.n_components < result.rank or p * m > _MOST_REBUILT:
        reason = "R is too large to rebuild" if p * m > _MOST_REBUILT else "not all dimensions were kept"
        yield _skipped("R", check, reason)
        return
    U, V = result.x_saliences, result.y_saliences
    error = math.hypot(*(norm(E[:, part].T @ F - (U[part] * sigma) @ V.T) for part in chunks(p, m)))
    yield measured("R", check, error / tables.size, tables.rho + left_out)


def _svd(result: Correlation, tables: _Tables) -> Iterator[Finding]:
    E, F, K = tables.E, tables.F, result.n_components
    U, V, sigma = result.x_saliences, result.y_saliences, result.spectrum.sigma[:K]
    yield measured("x_saliences", "U′U = I", abs(U.T @ U - np.eye(K)).max(), tables.rho)
    yield measured("y_saliences", "V′V = I", abs(V.T @ V - np.eye(K)).max(), tables.rho)
    yield measured("x_saliences", "RV = U·diag(σ)", norm(E.T @ (F @ V) - U * sigma) / tables.size, tables.rho)
    yield measured(
        "y_saliences", "R′U = V·diag(σ)", norm(F.T @ (E @ U) - V * sigma) / tables.size, tables.rho
    )


def _latent(result: Correlation, tables: _Tables) -> Iterator[Finding]:
    root = math.sqrt(len(tables.E) - 1)
    Lx = result.x_latent / result.x.scaling.unit * root
    Ly = result.y_latent / result.y.scaling.unit * root
    products, K = Lx.T @ Ly, result.n_components
    error = abs(products.diagonal() - result.spectrum.sigma[:K]).max() / tables.size
    yield measured("latent", "Lx′Ly has the singular values on its diagonal", error, tables.rho)
    if K > 1:
        error = abs(products[~np.eye(K, dtype=bool)]).max() / tables.size
        yield measured("latent", "Lx and Ly of different dimensions are orthogonal", error, tables.rho)


def _nipals(result: Correlation, tables: _Tables) -> Iterator[Finding]:
    _, p, m = result.data.shape
    if p * m * min(p, m) > _MOST_TRACED:
        yield _skipped("w_1", "comparison with NIPALS", "both tables are too wide to trace")
        return
    steps = trace_data(result.data, result.settings, min(result.n_components, _COMPARED)).steps
    if not steps:
        yield _skipped("w_1", "comparison with NIPALS", "it finds no component above rounding error")
        return
    yield from _first_pair(result, tables, steps[0])
    E = tables.E
    for before, step in pairwise(steps):
        E = E - np.outer(before.t, before.t @ E)
        yield _later_pair(result, tables, step, E)


def _resolution(sigma: Array, noise: float, tables: _Tables) -> tuple[int, float]:
    """How many singular values are tied for first place, and the error to allow in their vectors."""
    group = max(1, int(tied(sigma[0], sigma, 100 * max(noise, tables.rho * tables.size)).sum()))
    gap = sigma[group - 1] - (sigma[group] if group < len(sigma) else 0.0)
    return group, tables.rho * tables.size / (gap + TINY) + 2 * TOLERANCE


def _outside(vector: Array, basis: Array) -> float:
    return norm(vector - basis @ (basis.T @ vector))


def _first_pair(result: Correlation, tables: _Tables, step: Step) -> Iterator[Finding]:
    group, tolerance = _resolution(result.spectrum.sigma, result.spectrum.noise, tables)
    sign = np.copysign(
        1.0, step.c @ result.y_saliences[:, 0]
    )  # near a tie, rounding can decide the sign rule
    for name, vector, saliences, table in (
        ("w_1", step.w, result.x_saliences, "X"),
        ("c_1", step.c, result.y_saliences, "Y"),
    ):
        check = f"NIPALS's {name} is the first salience of {table}"
        if group == 1:
            yield measured(name, check, norm(sign * vector - saliences[:, 0]), tolerance)
        elif group <= result.n_components:
            note = f"not unique: compared with the space of {group} tied vectors"
            yield measured(name, check, _outside(vector, saliences[:, :group]), tolerance, note)
        else:
            yield _skipped(name, check, "not unique, and not all the tied dimensions were kept")


def _later_pair(result: Correlation, tables: _Tables, step: Step, E: Array) -> Finding:
    """NIPALS's pair leads the SVD of the deflated E′F, which is why it leaves the saliences of the whole."""
    k = step.number
    U, sigma, Vt = svd_of_product(E, tables.F)
    group, tolerance = _resolution(sigma, result.spectrum.noise, tables)
    error = max(_outside(step.w, U[:, :group]), _outside(step.c, Vt[:group].T))
    sines = [
        _outside(step.w, result.x_saliences[:, k - 1 : k]),
        _outside(step.c, result.y_saliences[:, k - 1 : k]),
    ]
    name, check = f"w_{k}", f"NIPALS's pair {k} differs, as its deflation requires"
    if error <= tolerance and (max(sines) <= tolerance or k in result.not_unique):
        reason = "the saliences are not unique" if k in result.not_unique else "here the two pairs coincide"
        return _skipped(name, check, reason)
    w_angle, c_angle = np.degrees(np.arcsin(np.minimum(sines, 1.0)))
    return measured(name, check, error, tolerance, f"w is {w_angle:.3g}° away, c {c_angle:.3g}°")
