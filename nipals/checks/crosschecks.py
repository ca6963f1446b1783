"""`verify`: hold a trace or a model to the data, to LAPACK's eigenvectors and SVD, and to PLS's identities.

Errors are relative. A tolerance is the first-order bound on rounding error, from ρ = 8·eps·√(n + p + m) for a
sum, divided by the singular-value gap where a vector is concerned. docs/contributing/internals.md lists them.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nipals.base.arrays import CACHE, EPS, TINY, Array, blocks, norm
from nipals.checks import orthogonal, present_cells, raw_data, row_steps
from nipals.checks.identities import CLAIMS, basis_of, unaccounted
from nipals.checks.report import Finding, Report, Status, measured
from nipals.core.algebra import Known
from nipals.core.extraction import clear_spent_giants
from nipals.core.fast.kernel import AMPLIFICATION
from nipals.core.loop import TOLERANCE, single_pass
from nipals.core.model import Model
from nipals.core.rules import TIE, score_noise_level
from nipals.core.steps import Step, steps_of, working_state
from nipals.core.stopping import most_possible, spent_length, stop_level
from nipals.core.trace import Trace

_DIRECT_EIGH = 200  # a larger product matrix is reduced by QR first, which keeps its leading eigenvectors


@dataclass
class _State:
    """The residuals before a component, in working units, rebuilt from the recorded steps."""

    E: Array
    F: Array
    rho: float
    x_norm: float  # ‖E₀‖
    y_norm: float  # ‖F₀‖
    deflated: bool  # False for the fast kernel, whose E′F keeps the rounding error of E₀′F₀


def verify(trace: Trace) -> Report:
    return _verify(trace, looped=True)


def verify_model(model: Model) -> Report:
    """The same checks of a model's own matrices, whichever route found them."""
    with np.errstate(all="ignore"):
        steps = steps_of(model, [single_pass(w) for w in model.components.W])
    return _verify(Trace(steps, model), looped=False)


@np.errstate(all="ignore")  # a corrupted trace may hold anything; a NaN fails its check
def _verify(trace: Trace, looped: bool) -> Report:
    model, data, settings = trace.model, trace.model.prepared, trace.model.settings
    E0, F0 = model.x_scaling.filled(data.x), model.y_scaling.filled(data.y)
    x = raw_data.measure(data.x, settings.x_power, settings.ddof)
    y = raw_data.measure(data.y, settings.y_power, settings.ddof)
    findings = [*row_steps.findings(model), *raw_data.preprocessing("X", x, model.x_scaling, E0)]
    if model.method.has_y:
        findings += raw_data.preprocessing("Y", y, model.y_scaling, F0)
    if not np.isfinite(norm(E0) + norm(F0)):
        return Report("Cross-checks", tuple(findings))
    if data.has_blanks:
        return Report("Cross-checks", (*findings, *present_cells.findings(model, x, y)))
    deflated = model.components.T is not None
    rho = 8 * EPS * (sum(data.shape) ** 0.5 + (0 if deflated else AMPLIFICATION))
    state = _State(E0.copy(), F0.copy(), rho, norm(E0), norm(F0), deflated)
    drift = rho
    for step in trace.steps:
        if not all(np.isfinite(value).all() for value in (step.w, step.t, step.c, step.p, step.b)):
            findings.append(measured(f"component_{step.number}", "all values are finite", np.nan, 0.0))
            return Report("Cross-checks", tuple(findings))
        drift = max(drift, rho * state.x_norm / (norm(state.E @ step.w) + TINY))
        if looped and not step.settled:
            findings.append(_unsettled(step))
        if step.method is model.method:
            findings += _singular_vectors(trace, step, state)
        else:
            findings.append(orthogonal.weights(step, state.E, state.F, drift))
        findings += _orthonormal(trace, step, state, drift)
        findings += _scores(trace, step, state, drift)
        findings += _deflations(trace, step, state, {"E": E0, "F": F0}, drift)
    if looped:
        findings += _last_residuals(trace, state)
    findings += _rotation(trace, state, drift)
    if model.method.predicts:
        findings.append(_coefficients(model, state, E0, F0, drift))
        findings += raw_data.equation(model, x, y, (F0 - state.F) * model.y_scaling.unit * y.scale, drift)
    if model.method.earlier:
        findings.append(orthogonal.predicts_as_pls(model, drift))
    findings += _stop(trace, state)
    return Report("Cross-checks", tuple(findings))


def _unsettled(step: Step) -> Finding:
    """At a tie the loop may wander among equally valid vectors for ever. Anywhere else it is a failure."""
    check = "the inner loop settled"
    status: Status = "failed" if step.unique else "skipped"
    return Finding(f"w_{step.number}", status, f"{check}: {step.convergence}", check, remark=step.convergence)


def _singular_vectors(trace: Trace, step: Step, state: _State) -> Iterator[Finding]:
    k, claims = step.number, CLAIMS[trace.model.settings.method]
    E, F, rho = state.E, state.F, state.rho
    if claims.by_slopes:
        yield _slopes(trace, step, state)
        if k > 1 or trace.model.settings.x_power != 1:
            reason = "does not apply: the ISLR recipe weights columns of unequal length by their slopes"
            yield Finding(f"w_{k}", "skipped", f"SVD of E′F {reason}", "SVD of E′F", remark=reason)
            return
    matrix, products, other = claims.proof.name, claims.proof.products, claims.proof.partner
    S, magnified = _driver(trace, k - 1, state)
    left, sigma, right = np.linalg.svd(S, full_matrices=False)
    v, size = getattr(step, other), magnified * norm(E) * (norm(F) if other == "c" else 1.0)
    if not state.deflated:
        size += EPS / rho * state.x_norm * state.y_norm * sum(trace.data.shape) ** 0.5
    blur = rho * size / (sigma[0] + TINY)  # rounding error in S, relative to σ₁
    ratios = np.append(sigma / (sigma[0] + TINY), 0.0)
    group = max(1, int((ratios[:-1] > 1 - min(100 * blur, 1e-4) - 10 * TIE).sum()))
    tolerance = blur / (ratios[group - 1] - ratios[group] + TINY) + 2 * TOLERANCE
    note = f"not unique: compared with the space of {group} tied vectors" if group > 1 else ""
    sides = (("w", step.w, S, left, products[0]), (other, v, S.T, right.T, products[1]))
    for letter, vector, A, singular, product in sides:
        error = _distance(vector, _top_eigenvectors(A, group))
        yield measured(f"{letter}_{k}", f"top eigenvector of {product}", error, tolerance, note)
        error = _distance(vector, singular[:, :group])
        yield measured(f"{letter}_{k}", f"leading singular vector of {matrix}", error, tolerance, note)
    spread = 1 - ratios[group - 1]
    error = abs(step.w @ S @ v / (sigma[0] + TINY) - 1)
    yield measured(f"w_{k}", "its eigenvalue is the largest", error, blur + spread)
    units = trace.model.x_scaling.unit * (trace.model.y_scaling.unit if other == "c" else 1.0)
    if 1e-290 < units < 1e290:  # beyond this the singular value itself has no float
        error = abs(step.singular_value / units / (sigma[0] + TINY) - 1)
        yield measured(f"sigma_{k}", f"largest singular value of {matrix}", error, blur + spread)


def _driver(trace: Trace, earlier: int, state: _State) -> tuple[Array, float]:
    """The matrix of the proof, after some components, and the factor by which it magnifies rounding."""
    proof, unit = CLAIMS[trace.model.settings.method].proof, trace.model.x_scaling.unit
    basis, magnified = basis_of(
        [step.p / unit for step in trace.steps[:earlier]] if proof.needs_basis else []
    )
    return proof.matrix(state.E, state.F, basis), magnified


def _slopes(trace: Trace, step: Step, state: _State) -> Finding:
    """The ISLR weights, by one least-squares fit of y on each residual column."""
    lengths = np.linalg.norm(state.E, axis=0)
    alive = lengths > spent_length(trace.model.x_scaling, len(state.E))
    slopes = np.zeros(len(alive))
    slopes[alive] = [np.linalg.lstsq(column[:, None], state.F)[0][0, 0] for column in state.E.T[alive]]
    tolerance = state.rho * norm(state.F) * norm(1 / lengths[alive]) / (norm(slopes) + TINY)
    error = norm(step.w - slopes / (norm(slopes) + TINY))
    return measured(f"w_{step.number}", "slopes of y on the columns of E", error, tolerance)


def _top_eigenvectors(A: Array, count: int) -> Array:
    """Of AA′."""
    basis, small = np.linalg.qr(A) if len(A) > max(_DIRECT_EIGH, A.shape[1]) else (None, A)
    vectors = np.linalg.eigh(small @ small.T)[1][:, -count:]
    return vectors if basis is None else basis @ vectors


def _distance(v: Array, basis: Array) -> float:
    """From v to the nearest unit vector in the span of `basis`; for one vector, up to its sign."""
    inside = basis @ (basis.T @ v)
    return norm(v - inside / (norm(inside) + TINY))


def _orthonormal(trace: Trace, step: Step, state: _State, drift: float) -> Iterator[Finding]:
    """`drift` bounds the rounding error of the scores so far."""
    k, model = step.number, trace.model
    claims = CLAIMS[model.settings.method]
    # Ew is 0 for each earlier w only to rounding, and w is along E′u. So is Fc for each earlier c.
    slope = abs(step.b / model.y_scaling.unit) + TINY
    gains = {
        "t": 1.0,
        "w": norm(state.F) / slope if claims.proof.partner == "c" else 1.0,
        "c": state.y_norm / slope,
    }
    if step.method is not model.method:
        gains["w"] = orthogonal.second_direction(state.E, state.F)[1]
    for letter in claims.orthonormal:
        products = np.array([earlier[letter] @ step[letter] for earlier in trace.steps[:k]])
        error, capital = norm(products - np.eye(k)[-1]), letter.upper()
        yield measured(f"{letter}_{k}", f"{capital}′{capital} = I", error, drift * gains[letter])
    if claims.proof.needs_basis:
        basis, magnified = basis_of([earlier.p / model.x_scaling.unit for earlier in trace.steps[:k]])
        assert basis is not None
        check = "V is an orthonormal basis of the loadings"
        yield measured(f"v_{k}", check, norm(step["v"] - basis[:, -1]), state.rho * magnified * k)


def _scores(trace: Trace, step: Step, state: _State, drift: float) -> Iterator[Finding]:
    k, model, Ew = step.number, trace.model, state.E @ step.w
    yield measured(f"t_{k}", "t = unit(Ew)", norm(step.t - Ew / (norm(Ew) + TINY)), drift)
    if model.method.has_y:
        b, u, y_norm = step.b / model.y_scaling.unit, step.u / model.y_scaling.unit, state.y_norm or 1.0
        yield measured(f"u_{k}", "u = Fc", norm(u - state.F @ step.c) / y_norm, state.rho)
        if not model.method.predicts:  # in a regression, the deflation of F holds b
            yield measured(f"b_{k}", "b = t′u", abs(b - float(step.t @ u)) / y_norm, state.rho)


def _deflations(trace: Trace, step: Step, state: _State, first: Known, drift: float) -> Iterator[Finding]:
    """Check the loadings against the `first` residuals, and deflate `state` by them."""
    k, model = step.number, trace.model
    units = {"p": model.x_scaling.unit, "u": model.y_scaling.unit, "b": model.y_scaling.unit}
    known = {
        letter: np.reshape(step[letter], (-1, 1)) / units.get(letter, 1.0) for letter in model.method.vectors
    }
    tolerances = {"p": drift, "b": drift + _lost(trace, step.b)}
    if model.method.has_y:
        tolerances["q"] = state.rho * state.y_norm / (norm(known["u"]) + TINY)
    for deflation in CLAIMS[model.settings.method].deflations:
        residual, whole = getattr(state, deflation.residual), norm(first[deflation.residual]) or 1.0
        error = deflation.regression_error(first[deflation.residual], known).item() / whole
        yield measured(f"{deflation.owner}_{k}", deflation.rebuilt, error, tolerances[deflation.owner])
        before, score, loading = norm(residual), deflation.score.value(known), deflation.loading.value(known)
        for rows in blocks(len(residual), len(loading), CACHE):
            residual[rows] -= np.outer(score[rows], loading)
        error = abs(unaccounted(before, norm(loading), norm(residual))) / whole**2
        yield measured(
            f"{deflation.residual}_{k}", f"sums of squares of {deflation.table} add up", error, state.rho
        )
    clear_spent_giants(state.E, abs(known["p"][:, 0]))


def _last_residuals(trace: Trace, state: _State) -> Iterator[Finding]:
    """Those that the trace gives out, against ours."""
    last = len(trace.steps)
    theirs = working_state(trace.model, last)
    for letter, ours, size in (("E", state.E, state.x_norm), ("F", state.F, state.y_norm)):
        if letter in trace.model.method.residuals:
            error = norm(theirs[letter] - ours) / (size + TINY)
            yield measured(
                f"{letter}_{last}", f"the trace's {letter} is what the components leave", error, state.rho
            )


def _lost(trace: Trace, b: float) -> float:
    """PCR sets a slope to 0 when it is below the rounding error of Y's own digits."""
    y = trace.model.y_scaling
    return 4 * EPS * y.size / (norm(y.lengths) + TINY) if b == 0 else 0.0


def _coefficients(model: Model, state: _State, E0: Array, F0: Array, drift: float) -> Finding:
    x, y = model.x_scaling, model.y_scaling
    coef = model.coef * x.scale[:, None] / y.scale * (x.unit / y.unit)
    error = norm(E0 @ coef - (F0 - state.F)) / (state.y_norm + TINY)
    tolerance = drift + state.rho * state.x_norm * norm(coef) / (state.y_norm + TINY)
    return measured("coef", "E₀·R·diag(b)·C′ = F₀ − F", error, tolerance)


def _rotation(trace: Trace, state: _State, drift: float) -> Iterator[Finding]:
    model = trace.model
    if trace.steps:
        T = np.column_stack([step.t for step in trace.steps])
        error = norm(model.transform(model.data.X) - T) / norm(T)
        yield measured("R", "T = E₀R", error, drift + state.rho * state.x_norm * norm(model.components.R))


def _stop(trace: Trace, state: _State) -> Iterator[Finding]:
    """After an early stop: no covariance is left, or the next score would be only rounding error."""
    model, E = trace.model, state.E
    x, y, method = model.x_scaling, model.y_scaling, model.method
    if len(trace.steps) >= min(model.requested, max(1, most_possible(method, len(E), x, y))):
        return
    S = _driver(trace, len(trace.steps), state)[0]
    left, sigma, _ = np.linalg.svd(S, full_matrices=False)
    remaining, noise = sigma[0], stop_level(method, x, y, len(E), norm(E), norm(state.F))
    whole = x.size * (y.size if method.follows_y else 1.0) + TINY
    if x.uneven and remaining > 2 * noise:
        w, parts = left[:, 0], model.components
        r = w - parts.W.T @ np.linalg.solve(parts.P @ parts.W.T, parts.P @ w)  # so that Ew = E₀r
        noise = score_noise_level(x.sizes(len(E)), x.lengths, w, r, sum(E.shape))
        remaining, whole = norm(E @ w), norm(x.sizes(len(E)) * r) + TINY
    yield measured("stop", "nothing is left to extract", remaining / whole, 2 * noise / whole)
