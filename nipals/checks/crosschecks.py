"""`verify`: hold a trace or a model to the data, to LAPACK's eigenvectors and SVD, and to PLS's identities.

Errors are relative. A tolerance is the first-order bound on rounding error, from ρ = 8·eps·√(n + p + m) for a
sum, divided by the singular-value gap where a vector is concerned. docs/algorithm.md lists them.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nipals.base.arrays import EPS, TINY, Array, norm
from nipals.checks import raw_data
from nipals.checks.report import Finding, Report, Status, measured
from nipals.core import textbook
from nipals.core.inner import TOLERANCE, single_pass
from nipals.core.kernel import AMPLIFICATION
from nipals.core.model import Model
from nipals.core.rules import TIE, most_components, score_noise_level
from nipals.core.tracing import Step, Trace, steps_of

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
    model, data, settings = trace.model, trace.data, trace.model.settings
    E0, F0 = model.x_scaling.working(data.X), model.y_scaling.working(data.Y)
    x = raw_data.measure(data.x, settings.scale_x, settings.ddof)
    y = raw_data.measure(data.y, settings.scale_y, settings.ddof)
    findings = [
        *raw_data.preprocessing("X", x, model.x_scaling, E0),
        *raw_data.preprocessing("Y", y, model.y_scaling, F0),
    ]
    if not np.isfinite(norm(E0) + norm(F0)):
        return Report("Cross-checks", tuple(findings))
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
        findings += _singular_vectors(trace, step, state)
        findings += _identities(trace, step, state, E0, F0, drift)
    findings += _whole_model(trace, state, E0, F0, drift)
    findings += raw_data.equation(model, x, y, (F0 - state.F) * model.y_scaling.unit * y.scale, drift)
    findings += _stop(trace, state)
    return Report("Cross-checks", tuple(findings))


def _unsettled(step: Step) -> Finding:
    """At a tie the loop may wander among equally valid vectors for ever. Anywhere else it is a failure."""
    check = "the inner loop settled"
    status: Status = "failed" if step.unique else "skipped"
    return Finding(f"w_{step.number}", status, f"{check}: {step.convergence}", check, remark=step.convergence)


def _singular_vectors(trace: Trace, step: Step, state: _State) -> Iterator[Finding]:
    k, method = step.number, trace.model.settings.method
    E, F, rho = state.E, state.F, state.rho
    if method == "islr":
        yield _slopes(trace, step, state)
        if k > 1 or not trace.model.settings.scale_x:
            reason = "does not apply: the ISLR recipe weights columns of unequal length by their slopes"
            yield Finding(f"w_{k}", "skipped", f"SVD of E′F {reason}", "SVD of E′F", remark=reason)
            return
    S = textbook.driver(E, F, method)
    left, sigma, right = np.linalg.svd(S, full_matrices=False)
    if method == "pcr":
        matrix, products, other, v, size = "E", ("E′E", "EE′"), "t", step.t, norm(E)
    else:
        matrix, products, other, v, size = (
            "E′F",
            ("(F′E)′(F′E)", "(E′F)′(E′F)"),
            "c",
            step.c,
            norm(E) * norm(F),
        )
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
    units = trace.model.x_scaling.unit * (1.0 if method == "pcr" else trace.model.y_scaling.unit)
    if 1e-290 < units < 1e290:  # beyond this the singular value itself has no float
        error = abs(step.singular_value / units / (sigma[0] + TINY) - 1)
        yield measured(f"sigma_{k}", f"largest singular value of {matrix}", error, blur + spread)


def _slopes(trace: Trace, step: Step, state: _State) -> Finding:
    """The ISLR weights, by one least-squares fit of y on each residual column."""
    lengths = np.linalg.norm(state.E, axis=0)
    alive = lengths > textbook.spent_length(trace.model.x_scaling, len(state.E))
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


def _identities(
    trace: Trace, step: Step, state: _State, E0: Array, F0: Array, drift: float
) -> Iterator[Finding]:
    """Check one step and deflate `state` by it. `drift` bounds the rounding error of the scores so far."""
    k, model, rho = step.number, trace.model, state.rho
    E, F, w, t, c = state.E, state.F, step.w, step.t, step.c
    p, b, u = step.p / model.x_scaling.unit, step.b / model.y_scaling.unit, step.u / model.y_scaling.unit
    x_norm, y_norm = state.x_norm, state.y_norm or 1.0
    so_far, last = trace.steps[:k], np.eye(k)[-1]
    Ew = E @ w
    yield measured(f"t_{k}", "t = unit(Ew)", norm(t - Ew / (norm(Ew) + TINY)), drift)
    yield measured(f"u_{k}", "u = Fc", norm(u - F @ c) / y_norm, rho)
    yield measured(f"t_{k}", "T′T = I", norm(np.array([s.t @ t for s in so_far]) - last), drift)
    if model.settings.method != "islr":  # E·w is 0 for each earlier w only to rounding, and w is along E′u
        gain = 1.0 if model.settings.method == "pcr" else norm(F) / (abs(b) + TINY)
        yield measured(f"w_{k}", "W′W = I", norm(np.array([s.w @ w for s in so_far]) - last), drift * gain)
    # With E and F taken as what regression on T leaves, the two identities hold only if p and b·c are right.
    yield measured(f"p_{k}", "E₀ = TP′ + E", norm(t @ E0 - p) / x_norm, drift)
    yield measured(f"b_{k}", "F₀ = T·diag(b)·C′ + F", norm(t @ F0 - b * c) / y_norm, drift + _lost(trace, b))
    left = float(norm(E) ** 2 - p @ p), norm(F) ** 2 - b * b
    textbook.deflate(E, F, t, p, b, c)
    error = abs(left[0] - norm(E) ** 2) / x_norm**2
    yield measured(f"E_{k}", "sums of squares of X add up", error, rho)
    error = abs(left[1] - norm(F) ** 2) / y_norm**2
    yield measured(f"F_{k}", "sums of squares of Y add up", error, rho)


def _lost(trace: Trace, b: float) -> float:
    """PCR sets a slope to 0 when it is below the rounding error of Y's own digits."""
    y = trace.model.y_scaling
    return 4 * EPS * y.size / (norm(y.lengths) + TINY) if b == 0 else 0.0


def _whole_model(trace: Trace, state: _State, E0: Array, F0: Array, drift: float) -> Iterator[Finding]:
    model = trace.model
    x, y = model.x_scaling, model.y_scaling
    coef = model.coef * x.scale[:, None] / y.scale * (x.unit / y.unit)
    error = norm(E0 @ coef - (F0 - state.F)) / (state.y_norm + TINY)
    tolerance = drift + state.rho * state.x_norm * norm(coef) / (state.y_norm + TINY)
    yield measured("coef", "E₀·R·diag(b)·C′ = F₀ − F", error, tolerance)
    if trace.steps:
        T = np.column_stack([step.t for step in trace.steps])
        error = norm(model.transform(model.data.X) - T) / norm(T)
        yield measured("R", "T = E₀R", error, drift + state.rho * state.x_norm * norm(model.components.R))


def _stop(trace: Trace, state: _State) -> Iterator[Finding]:
    """After an early stop: no covariance is left, or the next score would be only rounding error."""
    model, E = trace.model, state.E
    x, y, method = model.x_scaling, model.y_scaling, model.settings.method
    if not model.stop_reason or len(trace.steps) >= max(1, most_components(len(E), (~x.constant).sum())):
        return
    S = textbook.driver(E, state.F, method)
    left, sigma, _ = np.linalg.svd(S, full_matrices=False)
    remaining, noise = sigma[0], textbook.stop_level(method, x, y, norm(E), state.F)
    whole = x.size * (1.0 if method == "pcr" else y.size) + TINY
    if x.uneven and remaining > 2 * noise:
        w, parts = left[:, 0], model.components
        r = w - parts.W.T @ np.linalg.solve(parts.P @ parts.W.T, parts.P @ w)  # so that Ew = E₀r
        noise = score_noise_level(x.sizes(len(E)), x.lengths, w, r, sum(E.shape))
        remaining, whole = norm(E @ w), norm(x.sizes(len(E)) * r) + TINY
    yield measured("stop", "nothing is left to extract", remaining / whole, 2 * noise / whole)
