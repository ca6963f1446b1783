"""PLS and PCR at 50 digits with mpmath. It shares no code with the package, and no algorithm either:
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


def reference(X, Y, n_components, method="pls", scale=True, ddof=1):
    """W, T, C, U, P, R, b, singular_values, coef, intercept, fitted, and the residuals as lists E and F."""
    X, Y = np.asarray(X, dtype=float), np.asarray(Y, dtype=float).reshape(len(X), -1)
    with mp.workdps(50):
        E, x_mean, x_scale = _standardise(X, scale is not False, ddof)
        F, y_mean, y_scale = _standardise(Y, scale is True, ddof)
        columns = {letter: [] for letter in "WTCUP"}
        b, sigma, Es, Fs = [], [], [E], [F]
        for _ in range(n_components):
            w = _leading_left(E.T if method == "pcr" else E.T * F)
            s = mp.norm(E * w)
            q = F.T * (E * w) / s
            sign = mp.sign(next(v for v in q if abs(v) > 1e-8 * mp.norm(q)))
            w, c = sign * w, sign * q / mp.norm(q)
            t = E * w / s
            for letter, vector in zip("WTCUP", (w, t, c, F * c, E.T * t), strict=True):
                columns[letter].append(list(vector))
            b.append(mp.norm(q))
            sigma.append(s if method == "pcr" else s * b[-1])
            E, F = E - t * (t.T * E), F - t * (t.T * F)
            Es.append(E)
            Fs.append(F)
        out = {letter: mp.matrix(vectors).T for letter, vectors in columns.items()}
        out["R"] = out["W"] * mp.inverse(out["P"].T * out["W"])
        slopes = out["R"] * mp.diag(b) * out["C"].T
        out["coef"] = mp.diag([1 / s for s in x_scale]) * slopes * mp.diag(y_scale)
        intercept = y_mean - x_mean * out["coef"]
        out["fitted"] = mp.matrix(X.tolist()) * out["coef"] + mp.ones(len(X), 1) * intercept
        return {name: _floats(matrix) for name, matrix in out.items()} | {
            "intercept": _floats(intercept)[0],
            "b": np.array(b, dtype=float),
            "singular_values": np.array(sigma, dtype=float),
            "E": [_floats(E) for E in Es],
            "F": [_floats(F) for F in Fs],
        }
