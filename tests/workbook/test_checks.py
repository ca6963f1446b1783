"""Each live check has a fault that it alone catches.

The faults are written into the book's own formulas, as a mistake of ours would be, so no guard sees them.
"""

from functools import partial

import numpy as np
import pytest

import nipals
from nipals.workbook.book import Sheet
from tests.engines import Cells, recalculated
from tests.support import problem

SMALL = 1e-7  # a fault that the tolerance sees, while it does not see its square


def with_blanks(X, Y):
    X[1, 2] = X[5, 0] = Y[3, 0] = np.nan
    return X, Y


def preprocessed(step):
    X, Y = problem(0, 9, 5, 1)
    return nipals.trace(X - X.min() + 1, Y, 1, preprocess=step)


BOOKS = {
    "tall": lambda: nipals.trace(*problem(0, 9, 5, 3), 1),
    "wide": lambda: nipals.trace(*problem(0, 9, 3, 5), 1),
    "two": lambda: nipals.trace(*problem(0, 9, 5, 3), 2),
    "large": lambda: nipals.trace(*problem(0, 14, 10, 9), 1),  # too large for a live SVD
    "pcr": lambda: nipals.trace(*problem(0, 9, 3, 3), 1, method="pcr"),
    "opls": lambda: nipals.trace(*problem(0, 9, 3, 1), 3, method="opls"),
    "blanks": lambda: nipals.trace(*with_blanks(*problem(0, 12, 5, 1)), 2, missing="skip"),
    "blanks, pcr": lambda: nipals.trace(*with_blanks(*problem(0, 12, 5, 3)), 2, method="pcr", missing="skip"),
    **{step: partial(preprocessed, step) for step in ("log10", "snv", "msc", "savgol:3,1,1")},
    "correlation": lambda: nipals.correlate(
        *problem(0, 12, 4, 4), n_components=2, permutations=0, bootstraps=0
    ),
}


def beside(*vectors):
    """A unit column at right angles to the columns of these."""
    return np.linalg.svd(np.hstack(vectors))[0][:, -1:]


def lent_and_returned(letter, vector):
    """One deflation leaves too much, and the next takes it back."""

    def fault(c):
        extra = 0.01 * c["t_1"] @ c[f"{vector}_1"].T
        return {f"{letter}_1": c[f"{letter}_1"] + extra, f"{letter}_2": c[f"{letter}_2"]}

    return fault


def unseen_by_both(letter, mask, vector):
    """The same over the present cells: too much is left of the first residual, where no product shows it."""

    def fault(c):
        (n, p), scores = c[mask].shape, np.hstack([c["t_1"], c["t_2"]])
        seen = np.kron(scores, np.eye(p)), np.kron(np.eye(n), c[vector]), np.diag(1 - c[mask].ravel())
        extra = beside(*seen).reshape(n, p)
        return {f"{letter}_1": c[f"{letter}_1"] + 0.01 * extra, f"{letter}_2": c[f"{letter}_2"]}

    return fault


def askew(name, mask):
    """A loading that is off, though it has the same length and takes as much from the present cells."""
    return lambda c: {name: c[name] + SMALL * beside(c[name], c[name] * (c[mask].T @ c["t_1"] ** 2))}


def tilted(name, *clear_of):
    return lambda c: {name: c[name] + SMALL * beside(c[name], *(c[other] for other in clear_of))}


def saliences(c, U, V):
    """Other saliences, while the latent variables stay as they were."""
    kept = {name: c[name] for name in ("x_latent", "y_latent")}
    return kept | {"x_saliences": U, "y_saliences": V}


def other_dimensions(*which):
    def fault(c):
        U, values, V = np.linalg.svd(c["cross_R"])
        return {"x_saliences": U[:, which], "y_saliences": V.T[:, which], "sigma": values[None, which]}

    return fault


def off_by(name, change):
    return lambda c: {name: change(c[name])}


FAULTS = [
    ("E_0 and F_0 have mean 0", "correlation", off_by("E_0", lambda E: E + SMALL)),
    ("E_0 and F_0 have the stated scale", "correlation", off_by("F_0", lambda F: 1.01 * F)),
    ("w is an eigenvector of SS′", "large", lambda c: {"w_1": c["w_1"] + SMALL * beside(c["S_1"])}),
    ("c is an eigenvector of S′S", "wide", off_by("M_right_1", lambda M: 1.01 * M)),
    ("Their eigenvalue is the largest", "large", lambda c: {"w_1": np.linalg.svd(c["S_1"])[0][:, 1:2]}),
    (
        "w, σ and c are the SVD's first triple",
        "tall",
        lambda c: {f"svd_{part}_1": c[f"svd_{part}_1"][:, [1, 0, 2]] for part in ("left", "values", "right")},
    ),
    (
        "The SVD's vectors are orthonormal",
        "tall",
        lambda c: {"svd_left_1": c["svd_left_1"] * [1, 2, 1], "svd_right_1": c["svd_right_1"] / [1, 2, 1]},
    ),
    ("The SVD multiplies back to S", "tall", off_by("svd_values_1", lambda values: values * [1, 0.9, 1])),
    ("p is E_0′t", "tall", lambda c: {"p_1": c["p_1"] + SMALL * beside(c["p_1"], c["w_1"])}),
    ("bc is F_0′t", "pcr", lambda c: {"c_1": c["c_1"] + SMALL * beside(c["c_1"])}),
    ("Sums of squares of X add up", "two", lent_and_returned("E", "w")),
    ("Sums of squares of Y add up", "two", lent_and_returned("F", "c")),
    ("W′W = I", "two", off_by("model_W", lambda W: 2 * W)),
    (
        "T′T = I",
        "two",
        lambda c: {"model_T": 2 * c["model_T"], "model_P": c["model_P"] / 2, "model_b": c["model_b"] / 2},
    ),
    ("T = E_0 R", "two", lambda c: {"model_R": 2 * c["model_R"], "slopes": c["slopes"]}),
    ("E_0 = TP′ + E", "two", off_by("E_2", np.negative)),
    ("F_0 = T diag(b) C′ + F", "two", off_by("F_2", np.negative)),
    ("The fitted values are T diag(b) C′", "two", off_by("slopes", lambda slopes: 1.01 * slopes)),
    ("data_X coef + intercept = fitted", "two", off_by("intercept", lambda intercept: intercept + 1e-5)),
    ("data_Y = fitted + residuals", "two", off_by("residuals", np.negative)),
    ("w is E′EE′F less its part along E′F, so F′t = 0", "opls", tilted("w_1", "a_1")),
    ("It predicts as PLS does", "opls", off_by("pls_slopes", lambda slopes: slopes * (1 + SMALL))),
    ("w is each column's slope on u", "blanks", tilted("w_1")),
    ("w is each column's slope on t", "blanks, pcr", tilted("w_1")),
    ("t is each row's slope on w", "blanks", tilted("t_1")),
    ("u is each row's slope on c", "blanks, pcr", off_by("u_1", np.negative)),
    ("c has length 1", "blanks, pcr", lambda c: {"c_1": 2 * c["c_1"], "b_1": c["b_1"] / 2}),
    ("E′t = 0 after deflation", "blanks", askew("p_1", "mask_X")),
    ("F′t = 0 after deflation", "blanks, pcr", askew("c_1", "mask_Y")),
    ("Sums of squares of X add up", "blanks, pcr", unseen_by_both("E", "mask_X", "w_2")),
    ("Sums of squares of Y add up", "blanks, pcr", unseen_by_both("F", "mask_Y", "c_2")),
    ("R P′W = W", "blanks", off_by("model_R", lambda R: 2 * R)),
    ("E_0 = TP′ + E", "blanks", off_by("E_2", np.negative)),
    ("F_0 = T diag(b) C′ + F", "blanks", off_by("F_2", np.negative)),
    ("The fitted values are T diag(b) C′", "blanks", off_by("fitted", lambda fitted: fitted + 1e-5)),
    ("coef and intercept predict E_0 R diag(b) C′", "blanks", off_by("intercept", lambda b: b + 1e-5)),
    ("10 to the logarithm is the value", "log10", off_by("prepared_X", lambda X: X * np.log(10))),
    ("After SNV each row has mean 0 and sd 1", "snv", off_by("prepared_X", lambda X: X * (5 / 4) ** 0.5)),
    ("After MSC each row has α = 0 and β = 1", "msc", off_by("prepared_X", lambda X: X + 1e-5)),
    (
        "The filter is exact for a polynomial of its degree",
        "savgol:3,1,1",
        off_by("step_1_uses", np.negative),
    ),
    (
        "U′U = I and V′V = I",
        "correlation",
        lambda c: saliences(c, c["x_saliences"] * [1, 1.01], c["y_saliences"] * [1, 1.01]),
    ),
    ("RV = U·diag(σ)", "correlation", lambda c: {"cross_R": c["cross_R"] + leak(c, "x")} | solution(c)),
    ("R′U = V·diag(σ)", "correlation", lambda c: {"cross_R": c["cross_R"] + leak(c, "y")} | solution(c)),
    ("Lx′Ly = diag(σ)", "correlation", off_by("x_latent", lambda L: 1.01 * L)),
    (
        "A NIPALS pass returns w_1 = U₁",
        "correlation",
        lambda c: {"cross_R": c["cross_R"], "E_0": turned(c, "x")} | solution(c),
    ),
    (
        "A NIPALS pass returns c_1 = V₁",
        "correlation",
        lambda c: {"cross_R": c["cross_R"], "F_0": turned(c, "y")} | solution(c),
    ),
    ("They are the largest, in order", "correlation", other_dimensions(1, 0)),
    ("They are the largest, in order", "correlation", other_dimensions(0, 2)),
]


def solution(c):
    return {name: c[name] for name in ("x_saliences", "y_saliences", "sigma", "x_latent", "y_latent")}


def leak(c, side):
    """A change to R that shows from one side of the first dimension only."""
    U, V = c["x_saliences"], c["y_saliences"]
    return SMALL * (beside(U) @ V[:, :1].T if side == "x" else U[:, :1] @ beside(V).T)


def turned(c, side):
    """E_0 or F_0, changed so that it no longer gives R."""
    table = c["E_0" if side == "x" else "F_0"]
    U, V = c["x_saliences"], c["y_saliences"]
    ours, theirs = (U, c["F_0"] @ V[:, :1]) if side == "x" else (V, c["E_0"] @ U[:, :1])
    # Adds a little of the other table's score, in a direction that no salience, mean or length sees.
    score = theirs - table @ np.linalg.lstsq(table, theirs)[0]
    return table + SMALL * score @ beside(ours).T


def write_with(fault, result, path, monkeypatch):
    """Write the book with other numbers in the named blocks, and all that follows built on them."""
    wrong, put = fault(Cells(nipals.write_workbook(result, path))), Sheet.put

    def faulty(sheet, row, column, content, *style_and_name, **keywords):
        name = (*style_and_name, "", "")[1]
        return put(
            sheet,
            row,
            column,
            np.array(wrong[name]) if name in wrong else content,
            *style_and_name,
            **keywords,
        )

    monkeypatch.setattr(Sheet, "put", faulty)
    return nipals.write_workbook(result, path)


def verdicts(cells):
    """Each check's name and verdict."""
    rows = range(1, cells.book["Cross-checks"].max_row + 1)
    lines = [(cells.read("Cross-checks", row, 1), cells.read("Cross-checks", row, 3)) for row in rows]
    return [(name, verdict) for name, verdict in lines if verdict in ("OK", "FAILED")]


@pytest.mark.parametrize(
    ("check", "kind", "fault"), FAULTS, ids=[f"{kind}: {check}" for check, kind, _ in FAULTS]
)
def test_one_check_alone_catches_the_fault(tmp_path, monkeypatch, check, kind, fault):
    cells = recalculated(write_with(fault, BOOKS[kind](), tmp_path / "book.xlsx", monkeypatch))
    assert {name for name, verdict in verdicts(cells) if verdict == "FAILED"} == {check}
    assert cells.status.startswith("FAILED")
    assert "typed over" not in cells.status


@pytest.mark.parametrize("kind", ["two", "correlation", "opls", "blanks", "blanks, pcr"])
def test_every_check_has_such_a_fault(tmp_path, kind):
    cells = Cells(nipals.write_workbook(BOOKS[kind](), tmp_path / "book.xlsx"))
    assert {name for name, _ in verdicts(cells)} <= {check for check, *_ in FAULTS}
