"""Every method at 50 digits with mpmath. It shares no code with the package, and no algorithm either:
w comes from an eigen-solver rather than the inner loop, and R from an explicit inverse."""

import mpmath as mp
import numpy as np


def _standardise(table, scaled, ddof):
    n, p = table.shape
    Z, means, scales = mp.matrix(table.tolist()), [], []
    for j in range(p):
        mean = mp.fsum(Z[:, j]) / n
        sd = mp.sqrt(mp.fsum((v - mean) ** 2 for v in Z[:, j]) / (n - ddof))
        constant = sd <= abs(mean) * mp.mpf("1e-45")
        scale = sd if scaled and not constant else mp.mpf(1)
        for i in range(n):
            Z[i, j] = 0 if constant else (Z[i, j] - mean) / scale
        means.append(mean)
        scales.append(scale)
    return Z, mp.matrix([means]), scales


def _leading_left(S):
    if S.rows <= S.cols:
        return mp.eigsy(S * S.T)[1][:, S.rows - 1]
    v = S * mp.eigsy(S.T * S)[1][:, S.cols - 1]
    return v / mp.norm(v)


def _floats(matrix):
    return np.array(matrix.tolist(), dtype=float)


def _simpls_weights(E, F, first, P):
    """de Jong (1993): from the undeflated tables, with the earlier loadings projected out."""
    S = first[0].T * first[1]
    if P:
        P = mp.matrix(P).T
        S -= P * mp.inverse(P.T * P) * (P.T * S)
    return _leading_left(S)


def _slopes(E, F, first, P):
    slopes = mp.matrix([mp.fdot(E[:, j], first[1]) / mp.fdot(E[:, j], E[:, j]) for j in range(E.cols)])
    return slopes / mp.norm(slopes)


def _less_regression(table, score):
    return table - score * (score.T * table) / mp.fdot(score, score)


# For each method: its w, and the score on which Y is regressed to deflate it.
METHODS = {
    "pls": (lambda E, F, *_: _leading_left(E.T * F), "t"),
    "pcr": (lambda E, *_: _leading_left(E.T), "t"),
    "pca": (lambda E, *_: _leading_left(E.T), None),
    "simpls": (_simpls_weights, "t"),
    "canonical": (lambda E, F, *_: _leading_left(E.T * F), "u"),
    "islr": (_slopes, "t"),
}


def _sign(vector):
    return mp.sign(next(v for v in vector if abs(v) > 1e-8 * mp.norm(vector)))


def _component(method, E, F, first, P):
    weights, y_score = METHODS[method]
    w = weights(E, F, first, P)
    w *= _sign(F.T * (E * w) if y_score else w)
    s = mp.norm(E * w)
    found = {"W": w, "T": E * w / s, "P": E.T * (E * w) / s, "singular_values": s}
    if y_score:
        b = mp.norm(F.T * found["T"])
        c = F.T * found["T"] / b
        found |= {"C": c, "U": F * c, "b": b, "singular_values": s if method == "pcr" else s * b}
    if y_score == "u":
        found["Q"] = F.T * found["U"] / mp.fdot(found["U"], found["U"])
    return found


def reference(X, Y, n_components, method="pls", scale=True, ddof=1):
    """Of W, T, C, U, P, Q, R, b, singular_values, coef, intercept and fitted, those that the method has,
    and the residuals as lists E and F."""
    X, y_score = np.asarray(X, dtype=float), METHODS[method][1]
    Y = np.asarray(Y if y_score else X, dtype=float).reshape(len(X), -1)
    with mp.workdps(50):
        E, x_mean, x_scale = _standardise(X, scale is not False, ddof)
        F, y_mean, y_scale = _standardise(Y, scale is True, ddof)
        found, Es, Fs = [], [E], [F]
        for _ in range(n_components):
            found.append(_component(method, Es[-1], Fs[-1], (E, F), [list(one["P"]) for one in found]))
            Es.append(_less_regression(Es[-1], found[-1]["T"]))
            Fs.append(_less_regression(Fs[-1], found[-1][(y_score or "t").upper()]))
        numbers = {key: [one[key] for one in found] for key in ("b", "singular_values") if key in found[0]}
        out = {key: mp.matrix([list(one[key]) for one in found]).T for key in found[0] if key not in numbers}
        out["R"] = out["W"] * mp.inverse(out["P"].T * out["W"])
        if y_score == "t":
            slopes = out["R"] * mp.diag(numbers["b"]) * out["C"].T
            out["coef"] = mp.diag([1 / s for s in x_scale]) * slopes * mp.diag(y_scale)
            intercept = y_mean - x_mean * out["coef"]
            out["fitted"] = mp.matrix(X.tolist()) * out["coef"] + mp.ones(len(X), 1) * intercept
            numbers["intercept"] = list(intercept)
        residuals = {"E": Es, "F": Fs} if y_score else {"E": Es}
        return (
            {name: _floats(matrix) for name, matrix in out.items()}
            | {name: np.array(values, dtype=float) for name, values in numbers.items()}
            | {name: [_floats(matrix) for matrix in matrices] for name, matrices in residuals.items()}
        )
