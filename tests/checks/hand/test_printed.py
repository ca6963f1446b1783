"""What papers and programs print, and the variants that are right."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import nipals
from nipals.reading.answers import read_typed
from tests.checks.hand.test_marking import X, Y, statuses, worked

FAULTS = Path(__file__).parents[2] / "user-files" / "faults"
E0, F0 = ((A - A.mean(axis=0)) / A.std(axis=0, ddof=1) for A in map(np.asarray, (X, Y)))
SHEET = {name: np.array(value) for name, value in worked(decimals=12).items()}
W, T, C, U, P = (np.c_[SHEET[f"{a}_1"], SHEET[f"{a}_2"]] for a in "wtcup")
b = np.array([SHEET["b_1"], SHEET["b_2"]])
R = np.linalg.lstsq(np.r_[E0, np.linalg.svd(E0)[2][3:]], np.r_[T, [[0, 0]]])[0]  # T = E₀R
SIGMA = np.linalg.svd(E0.T @ F0, compute_uv=False)
PRINTED = {
    "mean_X": np.mean(X, axis=0),
    "sd_X": np.std(X, axis=0, ddof=1),
    "mean_Y": np.mean(Y, axis=0),
    "sd_Y": np.std(Y, axis=0, ddof=1),
    "E'F": E0.T @ F0,
    "eigenvalues": SIGMA**2,
    "sigma_1": SIGMA,
    **dict(W=W, T=T, C=C, U=U, P=P, R=R, b=b),
    "std_coef": R @ T.T @ F0,
    "explained_x": ((T.T @ E0) ** 2).sum(axis=1) / 16,
    "explained_y": ((T.T @ F0) ** 2).sum(axis=1) / 12,
    "vip": np.sqrt(4 * W**2 @ b**2 / (b @ b)),
}


@pytest.mark.parametrize("decimals", [2, 4, 9])
def test_all_of_it_together(decimals):
    report = nipals.check(X, Y, {name: value.round(decimals) for name, value in PRINTED.items()})
    assert (set(statuses(report).values()), report.recognised, report.n_components) == ({"passed"}, "", 2)


@pytest.mark.parametrize("name", PRINTED)
def test_each_alone_passes_and_fails_when_spoilt(name, tmp_path):
    value = PRINTED[name].round(4)
    assert nipals.check(X, Y, {name: value}).ok
    value.flat[1] += 0.05 * abs(value).max()
    report = nipals.check(X, Y, {name: value})
    assert report.first_failure.found == pytest.approx(value.flat[1])
    assert nipals.write_workbook(report, tmp_path / "marked.xlsx").exists()


def test_other_forms():
    # Abdi (2003) prints whole percentages.
    assert nipals.check(X, Y, {"explained_x": [70, 28, 2], "explained_y": [63, 85, 95]}).ok
    assert not nipals.check(X, Y, {"explained_x": [70, 25, 2]}).ok
    assert nipals.check(X, Y, {"explained_y": (25 * (F0.T @ T) ** 2).cumsum(axis=1).round(2)}).ok
    assert nipals.check(X, Y, {"R": (R * [1, -1]).round(3).T}).ok
    assert not nipals.check(X, Y, {"R": (R * [1, -1]).round(3), "T": T.round(3)}).ok


def test_a_slip_in_a_matrix_has_its_own_address(cli, tmp_path):
    (tmp_path / "mine.txt").write_text("W:\n-0.51 -0.34\n0.20 -0.94\n0.57 -0.20\n0.61 0.04\nb: 2.76 1.63")
    slip = cli("check", "--example", "wine", "--answers", tmp_path / "mine.txt", "--json").json[
        "first_failure"
    ]
    assert (slip["cell"], slip["address"]) == ("w_2[Alcohol]", "line 4")


def test_work_goes_on_from_a_wrong_sd_or_cross_product():
    sd = PRINTED["sd_X"] * [1, 1.5, 1, 1]
    report = nipals.check(X, Y, {"sd_X": sd.round(3), "E_0": (E0 / [1, 1.5, 1, 1]).round(3)})
    assert statuses(report) == {"sd_X": "failed", "E_0": "carried"}
    S = (E0.T @ F0).round(3)
    S[0, 0] *= -1
    report = nipals.check(X, Y, {"EF_1": S, "w_1": np.linalg.svd(S)[0][:, 0].round(3)})
    assert statuses(report) == {"EF_1": "failed", "w_1": "carried"}


@pytest.mark.parametrize(
    ("file", "words"), [("wine-dejong-lengths", "c = F′t"), ("wine-t-normalised-last", "after the loop")]
)
def test_right_variants_pass_and_are_named_in_the_headline(file, words):
    report = nipals.check(X, Y, read_typed(FAULTS / f"{file}.txt").values)
    assert set(statuses(report).values()) == {"passed"}
    assert words in report.summary


@pytest.mark.parametrize("style", ["abdi", "wold"])
def test_u_from_a_unit_q(style):
    sheet = worked(style=style, decimals=12)
    t = np.array(sheet["t_1"])
    c = F0.T @ t / (t @ t)
    answers = dict(t_1=t, c_1=c, q_1=C[:, 0], u_1=U[:, 0], b_1=t @ U[:, 0] / (t @ t), coef=sheet["coef"])
    answers = {name: np.round(value, 4) for name, value in answers.items()}
    assert nipals.check(X, Y, answers).summary.endswith("u from a unit q")
    assert nipals.check(X, Y, answers).ok
    assert nipals.check(X, Y, answers | {"u_1": 2 * answers["u_1"]}).first_failure.name == "u_1"


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
@pytest.mark.parametrize(("scale", "columns"), [("FALSE", "1:3"), ("TRUE", "1:3"), ("TRUE", "1")])
def test_the_output_of_rs_simpls(scale, columns):
    x, y = map(np.asarray, nipals.load_example("linnerud"))
    X_text, Y_text = (f"matrix(c({', '.join(map(str, A.T.ravel()))}), 20)" for A in (x, y))
    script = f"""X <- {X_text}; Y <- {Y_text}[, {columns}]
    m <- pls::plsr(Y ~ X, ncomp = 2, method = "simpls", scale = {scale})
    for (A in list(m$projection, m$scores, m$loadings, m$Yloadings, m$Yscores, coef(m), fitted(m)[, , 2]))
      cat("[", paste(signif(A, 7), collapse = ","), "]\\n")"""
    lines = subprocess.run(["Rscript", "-"], input=script, capture_output=True, text=True, check=True).stdout
    m = 1 if columns == "1" else 3
    widths = dict(R=2, T=2, P=2, C=2, U=2, std_coef=m, fitted=m)
    printed = zip(widths.items(), lines.splitlines(), strict=True)
    answers = {name: np.reshape(json.loads(line), (width, -1)).T for (name, width), line in printed}
    for given in (answers, answers | {"W": answers["R"]}):
        report = nipals.check(x, y[:, :m], given)
        assert set(statuses(report).values()) == {"passed"}
    assert "SIMPLS" in report.summary
