"""`verify` where cells are missing. The SVD property is lost; these are the identities that still hold.

The tables here keep NaN in their blanks, and every regression is written out by hand over the other cells.
"""

from collections.abc import Iterator

import numpy as np

from nipals.base.arrays import EPS, TINY, Array, norm
from nipals.checks import raw_data
from nipals.checks.report import Finding, measured
from nipals.core import loop
from nipals.core.model import Model
from nipals.core.steps import working_state
from nipals.core.stopping import most_possible, stop_level

MOST_OTHER_STARTS = 4  # columns; a random start is tried too
_ELSEWHERE = 1e-4  # the distance in w beyond which a loop has settled on another answer
_NO_SVD = "does not apply: with missing cells w is not a singular vector, nor are W and T orthonormal"


def findings(model: Model, x: raw_data.Columns, y: raw_data.Columns) -> Iterator[Finding]:
    yield Finding("w", "skipped", f"the SVD property {_NO_SVD}", "the SVD property", remark=_NO_SVD)
    data, rho = model.prepared, 8 * EPS * sum(model.data.shape) ** 0.5
    E0, F0 = (
        np.where(np.isnan(table), np.nan, scaling.working(table))
        for table, scaling in ((data.X, model.x_scaling), (data.Y, model.y_scaling))
    )
    E, F, lengths, drift = E0, F0, [], rho
    for k in range(model.n_components):
        w, t, p = model.W[:, k], model.T[:, k], model.P[:, k] / model.x_scaling.unit
        drift = max(drift, rho * _size(E0) / (_size(E) + TINY))
        scores, gain = _slopes(E, w)
        lengths.append(norm(scores))
        check = "t is each row's slope on w, at length 1"
        yield measured(f"t_{k + 1}", check, norm(t - scores / norm(scores)), drift * gain)
        driver = model.U[:, k] / model.y_scaling.unit if model.method.follows_y else t
        yield _weights(model, k, E, driver, drift + rho * _size(F0) / (_size(F) + TINY))
        yield from _deflation("E", k, E, t, p, _size(E0), rho)
        if model.method.has_y:
            c, b = model.C[:, k], model.b[k] / model.y_scaling.unit
            u, gain = _slopes(F, c)
            error = norm(model.U[:, k] / model.y_scaling.unit - u) / (_size(F0) + TINY)
            yield measured(f"u_{k + 1}", "u is each row's slope on c", error, rho * gain)
            yield measured(f"c_{k + 1}", "c has length 1", abs(norm(c) - 1), rho)
            yield from _deflation("F", k, F, t, b * c, _size(F0), rho)
            F = F - b * np.outer(t, c)
        if model.method.has_loop(F.shape[1]):
            yield _other_starts(model, k)
        E = E - np.outer(t, p)
    yield from _last_residuals(model, {"E": (E0, E), "F": (F0, F)}, rho)
    yield from _rotation(model, E0, np.array(lengths), drift)
    if model.method.predicts:
        yield from raw_data.equation_with_blanks(model, x, y, drift)
    yield from _stop(model, np.nan_to_num(E), np.nan_to_num(F))


def _size(table: Array) -> float:
    return float(np.sqrt(np.nansum(table * table)))


def _slopes(table: Array, vector: Array) -> tuple[Array, float]:
    """Each row's slope on `vector`, and the factor by which these magnify the table's rounding error."""
    squares = np.where(np.isnan(table), 0.0, vector**2).sum(axis=1)
    squares[squares <= 1e-24 * squares.max()] = np.inf
    slopes = np.nansum(table * vector, axis=1) / squares
    return slopes, 1 + _size(table) / (np.sqrt(squares.min()) * norm(slopes) + TINY)


def _weights(model: Model, k: int, E: Array, driver: Array, drift: float) -> Finding:
    slopes, gain = _slopes(E.T, driver)
    check = f"w is each column's slope on {model.method.fed}, at length 1"
    w, expected = model.W[:, k], slopes / (norm(slopes) + TINY)
    error = norm(w - expected)
    if not model.method.has_loop(len(model.y_names)):  # t may run against y, and then the sign rule turns w
        error = min(error, norm(w + expected))
    return measured(f"w_{k + 1}", check, error, drift * gain + 100 * loop.TOLERANCE)


def _deflation(
    letter: str, k: int, before: Array, t: Array, loading: Array, whole: float, rho: float
) -> Iterator[Finding]:
    taken = np.where(np.isnan(before), np.nan, np.outer(t, loading))
    after, owner, whole = before - taken, "p" if letter == "E" else "b", whole + TINY**0.5
    error = norm(np.nansum(after * t[:, None], axis=0)) / whole
    yield measured(f"{owner}_{k + 1}", f"{letter}′t = 0 after deflation, over the present cells", error, rho)
    error = abs(_size(before) ** 2 - _size(taken) ** 2 - _size(after) ** 2) / whole**2
    table = "X" if letter == "E" else "Y"
    yield measured(f"{letter}_{k + 1}", f"sums of squares of {table} add up", error, rho)


def _other_starts(model: Model, k: int) -> Finding:
    """Run the loop from other columns, and from a random mixture. Blanks can give it several answers."""
    method, known, w = model.method, working_state(model, k), model.W[:, k : k + 1]
    table = known[method.start]
    longest = np.argsort(-np.linalg.norm(table, axis=0))[:MOST_OTHER_STARTS]
    names = model.y_names if method.follows_y else model.x_names
    starts = {f"column {names[j]!r}": table[:, [j]] for j in longest if table[:, j].any()}
    starts["a mixture of the columns"] = table @ np.random.default_rng(0).normal(size=(table.shape[1], 1))
    name, check, restless = f"w_{k + 1}", "the loop has the same answer from other starts", []
    for start, vector in starts.items():
        run = loop.settle(method, known, vector, tolerance=1e-10, keep=False)
        found = run.iterates[-1][:, None]
        distance = min(norm(found - w), norm(found + w))
        if run.settled and found.any() and distance > _ELSEWHERE:
            remark = (
                f"it depends on its start: from {start} it settles {distance:.2g} away. The missing cells "
                f"leave component {k + 1} undetermined; use fewer components, or fill in or drop some cells"
            )
            return Finding(name, "failed", f"{check}: {remark}", check, distance, _ELSEWHERE, remark)
        restless += [start] * (not run.settled)
    if restless:
        remark = f"from {restless[0]} it does not settle"
        return Finding(name, "skipped", f"{check}: {remark}", check, remark=remark)
    return Finding(name, "passed", f"{check}: {len(starts)} tried", check)


def _last_residuals(model: Model, tables: dict[str, tuple[Array, Array]], rho: float) -> Iterator[Finding]:
    theirs = working_state(model, model.n_components)
    checks = {"E": "E₀ = TP′ + E", "F": "F₀ = T·diag(b)·C′ + F"}
    for letter in model.method.residuals:
        first, last = tables[letter]
        error = norm(theirs[letter] - np.nan_to_num(last)) / (_size(first) + TINY)
        yield measured(f"{letter}_{model.n_components}", f"{checks[letter]} on the present cells", error, rho)


def _rotation(model: Model, E0: Array, lengths: Array, drift: float) -> Iterator[Finding]:
    if not model.n_components:
        return
    W, P, R = model.W, model.P / model.x_scaling.unit, model.R * model.x_scaling.unit
    error = norm(R @ (P.T @ W) - W) / norm(W)
    yield measured("R", "R·P′W = W", error, drift * (1 + norm(R) * norm(P)))
    complete = ~np.isnan(E0).any(axis=1)
    if complete.any():
        triangle = np.diag(lengths) + np.triu(P.T @ W, 1)
        error = norm(E0[complete] @ W - model.T[complete] @ triangle) / (_size(E0) + norm(P))
        yield measured("T", "complete rows have E₀W = T(diag(s) + P′W above its diagonal)", error, drift)


def _stop(model: Model, E: Array, F: Array) -> Iterator[Finding]:
    x, y, method = model.x_scaling, model.y_scaling, model.method
    if model.components.stop == "no_new_direction":
        remark = "the component that was left out is not recorded"
        yield Finding(
            "stop", "skipped", f"the reason for stopping: {remark}", "the reason for stopping", remark=remark
        )
    elif model.n_components < min(model.requested, max(1, most_possible(method, len(E), x, y))):
        noise = stop_level(method, x, y, len(E), norm(E), norm(F))
        remaining = norm(E.T @ F) if method.follows_y else norm(E)
        whole = x.size * (y.size if method.follows_y else 1.0) + TINY
        yield measured("stop", "nothing is left to extract", remaining / whole, 2 * noise / whole)
