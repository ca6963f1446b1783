"""A PLS in any dialect, with a switch for each deliberate fault. It shares no code with the package."""

import itertools

import numpy as np

EPS = np.finfo(float).eps
SCALED = {
    True: (True, True),
    "x": (True, False),
    "y": (False, True),
    False: (False, False),
    "pareto": ("pareto", False),
    "pareto_both": ("pareto", "pareto"),
}
MODEL_ONLY = ("coef", "intercept")


def specimen(fault="", algorithm="nipals", scale=True, ddof=1, normalisation="wold", keys=None):
    calls = itertools.count()

    def fit(X, Y, count):
        used, divisor, lengths = algorithm, ddof, normalisation
        if X.shape[1] > len(X):
            used = "simpls" if fault == "simpls when wide" else used
            divisor = 0 if fault == "divisor n when wide" else divisor
            lengths = "abdi" if fault == "other lengths when wide" else lengths
        E, x_mean, x_sd, x_size = _standardise(X, SCALED[scale][0], divisor, fault, "X")
        F, y_mean, y_sd, y_size = _standardise(Y, SCALED[scale][1], divisor, fault, "Y")
        count -= fault == "one component short" and count > 1
        count = {"one component too many": count + 1, "ignores the count": min(X.shape)}.get(fault, count)
        count = min(count, 10) if fault == "at most ten components" else count
        parts = _components(E, F, count, used, (x_size, y_size), fault, next(calls))
        result = _model(parts, lengths, (x_mean, x_sd, y_mean, y_sd), X, fault)
        if fault == "centres in place":
            X -= x_mean
        return {key: value for key, value in result.items() if keys is None or key in keys}

    return fit


def _standardise(Z, scaled, ddof, fault, table):
    mean = Z.mean(axis=0)
    constant = np.ptp(Z, axis=0) <= 4 * EPS * abs(Z).max(axis=0)
    if fault == "scales constant columns":
        constant = np.ptp(Z, axis=0) == 0
    sd = Z.std(axis=0, ddof=ddof) if scaled else np.ones(len(mean))
    if fault == "one-pass variance":
        sd = np.sqrt(abs((Z**2).sum(axis=0) - len(Z) * mean**2) / (len(Z) - ddof))
    sd = {"divides by the variance": sd**2, "divides by the range": np.ptp(Z, axis=0)}.get(fault, sd)
    sd = np.sqrt(sd) if scaled == "pareto" else sd
    mean = np.median(Z, axis=0) if fault == f"{table} centred on its median" else mean
    sd = np.where(constant | ((sd < 1e-10) & (fault == "small deviations count as zero")), 1.0, sd)
    if fault == f"{table} not centred":
        mean = 0 * mean
    return np.where(constant, 0.0, (Z - mean) / sd), mean, sd, np.linalg.norm(Z[:, ~constant] / sd[~constant])


def _unit(v):
    v = v / abs(v).max()
    return v / np.linalg.norm(v)


def _weights(E, F, S, fault, call):
    passes = {"three passes": 3, "one pass": 1, "loose tolerance": 500, "first column start": 3000}
    if fault in passes or fault == "random start, few passes":
        start = np.random.default_rng(call).normal(size=S.shape[1]) if "random" in fault else None
        w = _unit(S[:, 0] if start is None else S @ start)
        for _ in range(passes.get(fault, 4) - 1):
            w, before = _unit(S @ (S.T @ w)), w
            if not np.linalg.norm(w - before) >= (1e-3 if fault == "loose tolerance" else 1e-14):
                break
        return w
    if fault == "responses weighted":
        return np.linalg.svd(S * 1.02 ** np.arange(S.shape[1]))[0][:, 0]
    if fault == "principal axis":
        return np.linalg.svd(E)[2][0]
    if fault == "slopes as weights" and F.shape[1] == 1:
        return _unit(S[:, 0] / ((E**2).sum(axis=0) + 1e-300))
    left = np.linalg.svd(S, full_matrices=False)[0]
    return left[:, min(1, left.shape[1] - 1) if fault == "second singular vector" else 0]


def _components(E, F, count, algorithm, sizes, fault, call):
    E0, F0, rows, basis = E, F, [], np.zeros((E.shape[1], 0))
    for k in range(count):
        S = E.T @ F
        noise = 4 * EPS * (sizes[0] * np.linalg.norm(F) + sizes[1] * np.linalg.norm(E))
        noise = {"fixed cut-off": max(noise, 1e-10), "never stops": -1}.get(fault, noise)
        if fault == "relative cut-off":
            noise = max(noise, 1e-10 * np.linalg.norm(E0.T @ F0, 2))
        if not np.isfinite(S).all() or np.linalg.norm(S, 2) <= noise:
            break
        if algorithm == "simpls":
            S = S - basis @ (basis.T @ S)
        w = _weights(E, F, S, fault, call)
        if fault == "one SVD for all components":
            w = np.linalg.svd(E0.T @ F0)[0][:, min(k, len(w) - 1)]
        if fault == "small weights set to zero":
            w = _unit(np.where(abs(w) < 0.01, 0, w))
        if fault == "late weights disturbed" and k > 5:
            w = _unit(w + 0.01 * np.roll(w, 1))
        s = np.linalg.norm(E @ w)
        t = E @ w / s
        c, p = _unit(F.T @ t), E.T @ t
        u = (F0 if fault == "Y not deflated" else F) @ c
        b = t @ F @ c
        rows.append((w, t, c, u, p, b, s))
        basis = np.linalg.qr(np.column_stack([basis, p]))[0] if algorithm == "simpls" else basis
        taken = {"X not deflated": 0 * p, "deflates with w": s * w, "deflates without t′t": p * s**2}
        E = E - np.outer(t, taken.get(fault, p))
        F = F - np.outer(u if fault == "deflates Y with u" else b * t, c)
    shapes = (E.shape[1], len(E), F.shape[1], len(E), E.shape[1], 1, 1)
    return [np.reshape([row[i] for row in rows], (len(rows), size)).T for i, size in enumerate(shapes)]


def _model(parts, normalisation, moments, X, fault):
    W, T, C, U, P, (b,), (s,) = parts
    x_mean, x_sd, y_mean, y_sd = moments
    g = np.linalg.norm(P, axis=0)
    with np.errstate(all="ignore"):
        R = W @ np.linalg.inv(np.triu(P.T @ W))
    wrong = {
        "W for R": W / s,
        "P for R": P / g**2,
        "last component only": R * (np.arange(len(b)) == len(b) - 1),
    }
    if fault == "inverts W′P":
        wrong[fault] = W @ np.linalg.inv(W.T @ P / s) / s
    rotation = np.linalg.pinv(P.T) if fault == "pinv" else wrong.get(fault, R)
    slopes = rotation * (1 if fault == "no inner slope" else b) @ C.T
    coef = slopes * y_sd / x_sd[:, None]
    coef = coef * np.sqrt(len(X) / (len(X) - 1)) if fault == "mixed divisors" else coef

    def predict(new):
        centre = new.mean(axis=0) if fault == "recentres new rows" else x_mean
        return (new - centre) @ coef + (0 if fault == "forgets the mean" else y_mean)

    w, t, c, u = {
        "abdi": (1, 1, 1, 1),
        "wold": (1, s, b / s, s / b),
        "mixomics": (1, s, 1, 1),
        "geladi": (g / s, g, 1, 1),
        "nag": (1, 1, b, b),
        "dejong": (1 / s, 1, b, b),
        "abdi/abdi/dejong/abdi": (1, 1, b, 1),
    }[normalisation]
    result = {"W": W * w, "T": T * t, "P": P / t, "C": C * c, "U": U * u, "R": R * t, "coef": coef}
    result.update(intercept=y_mean - x_mean @ coef, fitted=predict(X), predict=predict)
    spoilt = {
        "intercept is the mean": {"intercept": y_mean},
        "intercept with a plus": {"intercept": y_mean + x_mean @ coef},
        "standardised coef": {"coef": slopes},
        "coef per sd of X": {"coef": slopes * y_sd},
        "coef transposed": {"coef": coef.T},
        "square coef transposed": {"coef": coef.T if coef.shape[0] == coef.shape[1] else coef},
        "flips W alone": {"W": -result["W"]},
        "P not divided by t′t": {"P": P * t},
        "returns R as W": {"W": result["R"]},
        "returns W as P": {"P": result["W"]},
        "returns W as R": {"R": result["W"]},
        "rounds to four decimals": {"coef": coef.round(4)},
        "NaN in the last score": {"T": np.where(np.arange(len(b)) == len(b) - 1, np.nan, result["T"])},
        "loses a row": {"T": result["T"][1:]},
    }
    return {**result, **spoilt.get(fault, {})}  # this file also runs on Python 3.6
