"""Every method at 50 digits with mpmath. It shares no code with the package, and no algorithm either:
w comes from an eigen-solver rather than the inner loop, and R from an explicit inverse."""

import mpmath as mp
import numpy as np


def _standardise(table, power, ddof):
    n, p = table.shape
    Z, means, scales = mp.matrix(table.tolist()), [], []
    for j in range(p):
        mean = mp.fsum(Z[:, j]) / n
        sd = mp.sqrt(mp.fsum((v - mean) ** 2 for v in Z[:, j]) / (n - ddof))
        constant = sd <= abs(mean) * mp.mpf("1e-45")
        scale = mp.mpf(1) if constant else sd**power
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
    slopes = mp.matrix([mp.fdot(E[:, j], first[1]) / (mp.fdot(E[:, j], E[:, j]) or 1) for j in range(E.cols)])
    return slopes / mp.norm(slopes)


def _orthogonal_weights(E, F):
    """The second vector of the Krylov sequence that starts at E′y, less its part along the first."""
    first = E.T * F
    second = _less_regression(E.T * (E * first), first)
    return second / mp.norm(second)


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
    "opls": (lambda E, F, *_: _leading_left(E.T * F), "t"),  # its last component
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


def _orthogonal_component(E, F):
    """It has no part in Y, and no singular value."""
    w = _orthogonal_weights(E, F)
    t = E * w / mp.norm(E * w)
    none = {"C": mp.zeros(1, 1), "U": mp.zeros(E.rows, 1), "b": 0, "singular_values": mp.nan}
    return {"W": w, "T": t, "P": E.T * t} | none


def reference(X, Y, n_components, method="pls", scale=True, ddof=1):
    """Of W, T, C, U, P, Q, R, b, singular_values, coef, intercept and fitted, those that the method has,
    and the residuals as lists E and F."""
    X, y_score = np.asarray(X, dtype=float), METHODS[method][1]
    Y = np.asarray(Y if y_score else X, dtype=float).reshape(len(X), -1)
    with mp.workdps(50):
        E, x_mean, x_scale = _standardise(X, {False: 0, "pareto": 0.5}.get(scale, 1), ddof)
        F, y_mean, y_scale = _standardise(Y, int(scale is True), ddof)
        found, Es, Fs = [], [E], [F]
        for number in range(1, n_components + 1):
            if method == "opls" and number < n_components:
                found.append(_orthogonal_component(Es[-1], Fs[-1]))
            else:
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


def _slopes_over(cells, vector):
    """Each row's least-squares slope on `vector`. A row is a dictionary of its present cells."""
    return mp.matrix(
        [
            mp.fsum(row[j] * vector[j] for j in row) / mp.fsum(vector[j] ** 2 for j in row) if row else 0
            for row in cells
        ]
    )


def _present_cells(table):
    """The columns, each a dictionary of its present cells."""
    columns = np.asarray(table, dtype=float).T.tolist()
    return [{i: mp.mpf(value) for i, value in enumerate(column) if not np.isnan(value)} for column in columns]


def _present_moments(table):
    """The means and the standard deviations."""
    columns = [list(column.values()) for column in _present_cells(table)]
    means = [mp.fsum(values) / len(values) for values in columns]
    squares = [mp.fsum((v - mean) ** 2 for v in values) for values, mean in zip(columns, means, strict=True)]
    return means, [mp.sqrt(total / (len(values) - 1)) for total, values in zip(squares, columns, strict=True)]


def _present_z_scores(table, training=None):
    means, sds = _present_moments(table if training is None else training)
    columns = _present_cells(table)
    return [{i: (column[i] - means[j]) / sds[j] for i in column} for j, column in enumerate(columns)]


def _by_row(columns, rows):
    return [{j: column[i] for j, column in enumerate(columns) if i in column} for i in range(rows)]


def _side_by_side(found, key):
    return mp.matrix([list(one[key]) for one in found]).T


def _scores_of_new_row(row, found, R, E):
    """By each rule. `row` has its present cells, and E is the last residual with 0 in the blanks."""
    P = _side_by_side(found, "P")
    z, present = (
        mp.matrix([row.get(j, 0) for j in range(P.rows)]),
        mp.diag([int(j in row) for j in range(P.rows)]),
    )
    one_at_a_time, left = [], row
    for one in found:
        one_at_a_time.append(_slopes_over([left], one["W"])[0] / one["s"])
        left = {j: left[j] - one_at_a_time[-1] * one["P"][j] for j in left}
    G, H = P.T * present * R, E * present * R
    return {
        "mean_fill": R.T * z,
        "scp": mp.matrix(one_at_a_time),
        "pmp": mp.lu_solve(P.T * present * P, P.T * z),
        "tsr": R.T * z if len(row) == P.rows else G * mp.lu_solve(G.T * G + H.T * H, R.T * z),
    }


def _model_with_blanks(found, E, X, Y, X_new):
    """R and, by rule, the scores of new rows; with a Y, their predictions and the equation too."""
    W, T, P = (_side_by_side(found, key) for key in "WTP")
    R = W * mp.inverse(P.T * W)
    last = mp.matrix([[column.get(i, 0) for column in E] for i in range(len(X))])
    rows = [
        _scores_of_new_row(row, found, R, last) for row in _by_row(_present_z_scores(X_new, X), len(X_new))
    ]
    scores = {rule: _side_by_side(rows, rule).T for rule in rows[0]}
    if any(np.isnan(row).any() for row in X_new):  # among rows with blanks, a complete one goes through R
        for i in np.flatnonzero(~np.isnan(X_new).any(axis=1)).tolist():
            for table in scores.values():
                table[i, :] = scores["mean_fill"][i, :]
    model = {"R": _floats(R), "new_rows": {rule: {"T": _floats(table)} for rule, table in scores.items()}}
    if Y is None:
        return model
    (x_means, x_sds), (y_means, y_sds) = _present_moments(X), _present_moments(Y)
    to_y = mp.diag([one["b"][0] for one in found]) * _side_by_side(found, "C").T * mp.diag(y_sds)

    def predicted(table):
        return _floats(table * to_y + mp.ones(table.rows, 1) * mp.matrix([y_means]))

    for rule, table in scores.items():
        model["new_rows"][rule]["predict"] = predicted(table)
    coef = mp.diag([1 / sd for sd in x_sds]) * R * to_y
    intercept = mp.matrix([y_means]) - mp.matrix([x_means]) * coef
    return model | {"coef": _floats(coef), "intercept": _floats(intercept)[0], "fitted": predicted(T)}


def _head_start(E, F, rows):
    """The loop's u, or without F its t, in floats. At 50 digits its hundreds of passes would take minutes."""

    def dense(columns):
        return np.array([[float(column.get(i, np.nan)) for column in columns] for i in range(rows)])

    def slopes(table, vector):
        return np.nan_to_num(table) @ vector / np.maximum(~np.isnan(table) @ vector**2, 1e-300)

    E, F = dense(E), F and dense(F)
    driver = np.nan_to_num((E if F is None else F)[:, 0])
    for _ in range(500):
        driver = slopes(E, slopes(E.T, driver / np.linalg.norm(driver)))
        driver = driver if F is None else slopes(F, slopes(F.T, driver))
    return mp.matrix(driver.tolist())


def reference_with_blanks(X, Y, n_components, method="pls", X_new=None):
    """W, T, P and, with a Y, C, U and b, on z-scores. No eigen-solver applies, so here the loop is run.

    With `X_new` there is the rest of the model too.
    """

    def by_row(columns):
        return _by_row(columns, len(X))

    def unit(vector):
        return vector / mp.norm(vector)

    def deflated(columns, t, loadings):
        return [{i: column[i] - t[i] * loadings[j] for i in column} for j, column in enumerate(columns)]

    with mp.workdps(50):
        E, F, found = _present_z_scores(X), [] if Y is None else _present_z_scores(Y), []
        for _ in range(n_components):
            driver, w = _head_start(E, F if method == "pls" else None, len(X)), 0
            while mp.norm(w - (w := unit(_slopes_over(E, driver)))) > 1e-16:
                t = unit(_slopes_over(by_row(E), w))
                driver = _slopes_over(by_row(F), _slopes_over(F, t)) if method == "pls" else t
            sign = _sign(_slopes_over(F, t) if F else w)
            one = {"W": w * sign, "T": t * sign, "P": _slopes_over(E, t * sign)}
            one["s"] = mp.norm(_slopes_over(by_row(E), w))
            if F:
                q = _slopes_over(F, one["T"])
                one |= {"C": unit(q), "U": _slopes_over(by_row(F), unit(q)), "b": mp.matrix([mp.norm(q)])}
                F = deflated(F, one["T"], q)
            E = deflated(E, one["T"], one["P"])
            found.append(one)
        vectors = {key: _floats(_side_by_side(found, key)).squeeze() for key in found[0] if key != "s"}
        return vectors if X_new is None else vectors | _model_with_blanks(found, E, X, Y, X_new)
