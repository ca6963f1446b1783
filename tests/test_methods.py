"""Every method through every interface: a right result, or a refusal that names its cause.

The right results are those of the 50-digit oracle.
"""

import ast
import math
import re
from functools import cache

import numpy as np
import openpyxl
import pytest
from openpyxl.utils import range_boundaries

import nipals
from nipals.checks.identities import CLAIMS
from nipals.core.algebra import Number, unit
from nipals.core.methods import METHODS
from nipals.core.quantities import E, F, b, c, p, t, u, w
from tests import oracle
from tests.engines import ENGINES, recalculated
from tests.support import ROOT, assert_close, problem

every_method = pytest.mark.parametrize("method", METHODS)
REGRESSIONS = ("pls", "pcr", "simpls", "islr", "opls")
ONE_RESPONSE = ("islr", "opls")
PYTHON = str.maketrans({"−": "-", "×": "*", "÷": "/", "²": "**2", "√": "sqrt"})


def tables(method, seed=1, shape=(9, 4, 3)):
    X, Y = problem(seed, *shape)
    return X, None if method == "pca" else Y[:, :1] if method in ONE_RESPONSE else Y


@cache
def exact(method, seed=1, components=2):
    """The oracle's numbers under the names of a trace."""
    found = oracle.reference(*tables(method, seed), components, method)
    named = {key: found[key] for key in ("coef", "intercept", "fitted") if key in found}
    for letter in (letter for letter in "EF" if letter in found):
        named |= {f"{letter}_{k}": residual for k, residual in enumerate(found[letter])}
    for key in (key for key in "WTCUbPQ" if key in found):
        named |= {f"{key.lower()}_{k + 1}": found[key][..., k] for k in range(components)}
    if method == "opls":  # its orthogonal components have nothing of Y
        named = {key: value for key, value in named.items() if key not in ("c_1", "u_1", "b_1", "F_1")}
    return named


def traced(method, components=2):
    return nipals.trace(*tables(method), components, method=method)


def test_each_method_has_its_own_claims_and_oracle():
    assert set(METHODS) == set(CLAIMS) == set(oracle.METHODS)


@every_method
@pytest.mark.parametrize(
    ("shape", "options"),
    [((14, 5, 3), {}), ((7, 11, 3), {"scale": False}), ((12, 4, 6), {"scale": "x", "ddof": 0})],
)
def test_the_trace_and_fit_agree_with_fifty_digits(method, shape, options):
    X, Y = tables(method, 3, shape)
    expected = oracle.reference(X, Y, 3, method, **options)
    trace = nipals.trace(X, Y, 3, method=method, **options)
    singular_values = [step.singular_value for step in trace.steps]
    np.testing.assert_allclose(singular_values, expected.pop("singular_values"), 1e-12)
    for letter in "EF":
        for k, residual in enumerate(expected.pop(letter, [])):
            size = abs(trace[f"{letter}_0"]).max()  # the last residual may be 0
            ours = getattr(trace.steps[k - 1], letter) if k else trace[f"{letter}_0"]
            assert abs(ours - residual).max() < 1e-12 * size
    for model in (trace.model, nipals.fit(X, Y, 3, method=method, **options)):
        for name, value in expected.items():
            assert_close(getattr(model, name), value, 1e-11)
        assert model.verify().ok
    assert trace.verify().ok


def holds_in_the_trace(method):
    trace = traced(method)
    for name, value in exact(method).items():
        assert_close(trace[name], value)
    assert trace.verify().ok
    assert trace.to_dict()["checks"]["ok"]
    assert "w_2" in str(trace)


def holds_in_the_worked_arithmetic(method):
    trace = traced(method)
    text = trace.explain(decimals=12).translate(PYTHON)
    lines = re.findall(r"^    (\S+?)(?:\[.*\])? = (.*) = (\S+)$", text, re.MULTILINE)
    for _, working, result in re.findall(r"^    (\S.*?) = (.*) = (\S+)$", text, re.MULTILINE):
        assert eval(working, {"sqrt": math.sqrt}) == pytest.approx(float(result), abs=1e-8), working
    for name, value in exact(method).items():
        shown = [float(result) for symbol, _, result in lines if symbol == name]
        if name != "fitted":
            assert_close(shown, np.ravel(value, "F" if name.endswith("_0") else "C"), 1e-8)
    assert trace.explain("latex") != trace.explain("markdown")


def holds_in_the_live_book(method, folder, engine="ironcalc"):
    """The book is made from other data, and then edited."""
    path = nipals.write_workbook(
        nipals.trace(*tables(method, 2), 2, method=method), folder / "book.xlsx", "live"
    )
    edits = {
        name: table
        for name, table in zip(("data_X", "data_Y"), tables(method), strict=True)
        if table is not None
    }
    cells = recalculated(path, engine, edits)
    for name, value in exact(method).items():
        assert_close(cells[name].ravel(), np.ravel(value))
    assert cells.status.startswith("OK")


def holds_in_the_hand_checker(method):
    answers = {name: np.round(value, 4) for name, value in exact(method).items()}
    report = nipals.check(*tables(method), answers, method=method, n_components=2)
    assert report.counts == {"passed": len(answers)}
    for name in ("w_2", "t_2", "p_2", "E_2"):
        spoilt = answers[name].copy()
        spoilt.flat[0] += 0.05
        slip = nipals.check(
            *tables(method), answers | {name: spoilt}, method=method, n_components=2
        ).first_failure
        assert slip.name == name
        assert slip.arithmetic


def holds_in_a_worksheet(method, folder):
    book = openpyxl.load_workbook(nipals.write_worksheet(traced(method), folder / "sheet.xlsx"))
    for name, value in exact(method).items():
        ((sheet, cells),) = book.defined_names[name].destinations
        left, top, right, _ = range_boundaries(cells)
        for (i, j), number in np.ndenumerate(np.reshape(value, (-1, right - left + 1))):
            book[sheet].cell(top + i, left + j, round(number, 4))
    book.save(folder / "filled.xlsx")
    report = nipals.check_worksheet(folder / "filled.xlsx")
    assert (report.counts, report.settings.method) == ({"passed": len(exact(method))}, method)
    assert (
        nipals.check_worksheet(nipals.write_workbook(report, folder / "marked.xlsx")).counts == report.counts
    )


def holds_in_the_kit(method):
    X, Y = problem(1, 9, 4, 3)
    Y = None if method == "pca" else Y[:, :1] if method in ONE_RESPONSE else Y
    answer = {key: value for key, value in oracle.reference(X, Y, 2, method).items() if key not in "EFQb"}
    nipals.testing.assert_pls_close(answer, X, Y, 2, algorithm=method, scale=True, normalisation="abdi")
    with pytest.raises(AssertionError):
        nipals.testing.assert_pls_close(answer | {"T": answer["T"][:, ::-1]}, X, Y, 2, algorithm=method)


INTERFACES = {
    "trace": lambda method, folder: holds_in_the_trace(method),
    "explain": lambda method, folder: holds_in_the_worked_arithmetic(method),
    "workbook": holds_in_the_live_book,
    "hand": lambda method, folder: holds_in_the_hand_checker(method),
    "worksheet": holds_in_a_worksheet,
    "kit": lambda method, folder: holds_in_the_kit(method),
}


@every_method
@pytest.mark.parametrize("interface", INTERFACES)
def test_each_interface_is_right(interface, method, tmp_path):
    INTERFACES[interface](method, tmp_path)


@pytest.mark.parametrize("engine", ENGINES[1:])
@pytest.mark.parametrize("method", ["simpls", "canonical", "pca"])
def test_the_other_spreadsheet_programs_agree(method, engine, tmp_path):
    holds_in_the_live_book(method, tmp_path, engine)


BROKEN = {
    "w": unit((E * E).T @ u),
    "t": unit(E @ (w * w)),
    "c": unit(F.T @ (t * t)),
    "u": F @ (c * c),
    "b": t.T @ u * Number(1.1),
    "p": E.T @ t * Number(1.1),
    "E": E - Number(1.1) * t @ p.T,
    "F": F - Number(1.1) * b * t @ c.T,
}


@pytest.mark.parametrize("letter", BROKEN)
@pytest.mark.parametrize("interface", INTERFACES)
def test_one_broken_equation_breaks_every_interface(interface, letter, tmp_path, monkeypatch):
    monkeypatch.setitem(METHODS, "pls", METHODS["pls"].but(**{letter: BROKEN[letter]}))
    with pytest.raises(AssertionError):
        INTERFACES[interface]("pls", tmp_path)


@pytest.mark.parametrize("letter", BROKEN)
def test_the_checks_do_not_break_with_the_equation(letter, tmp_path, monkeypatch):
    monkeypatch.setitem(METHODS, "pls", METHODS["pls"].but(**{letter: BROKEN[letter]}))
    trace = traced("pls")
    assert not trace.verify().ok
    assert not recalculated(nipals.write_workbook(trace, tmp_path / "book.xlsx")).status.startswith("OK")


@pytest.mark.parametrize("method", METHODS)
def test_our_own_fit_passes_both_suites_of_the_kit(method):
    def fit(X, Y, n_components):
        return nipals.fit(X, None if method == "pca" else Y, n_components, method=method)

    report = nipals.conform(fit, algorithm=method)
    assert report.ok, report.first_failure


@every_method
def test_prediction_and_cross_validation_are_right_or_refused(method):
    X, Y = tables(method)
    model = traced(method).model
    if method not in REGRESSIONS:
        for asked in (
            lambda: model.predict(X),
            lambda: model.coef,
            lambda: model.fitted,
            lambda: model.vip,
            lambda: nipals.fit(X, Y, method=method),
            lambda: nipals.cross_validate(X, Y, method=method),
        ):
            with pytest.raises(nipals.InputError, match="predicts nothing"):
                asked()
        assert_close(model.transform(X), model.T)
        return
    cv = nipals.cross_validate(X, Y, 2, method=method, folds="loo")
    without_first = oracle.reference(X[1:], Y[1:], 2, method)
    assert_close(cv.predictions[2, 0], X[0] @ without_first["coef"] + without_first["intercept"])


@every_method
def test_the_commands(method, cli, tmp_path):
    data = ("--example", "cement" if method in ONE_RESPONSE else "linnerud", "--method", method, "-n", 2)
    book, sheet = tmp_path / "book.xlsx", tmp_path / "sheet.xlsx"
    first = cli("trace", *data, "--json", "-o", book, "--plot", tmp_path / "plot.png", "--convention", "wold")
    assert (first.status, first.json["method"]) == (0, method)
    assert cli("trace", book, "--json").json["W"] == first.json["W"]
    weights = " ".join(f"{row[1]:.4f}" for row in first.json["W"])
    outcomes = {
        "hand": cli("check", *data, "--answer", f"w_2={weights}"),
        "worksheet": cli("worksheet", *data, "-o", sheet),
        "kit": cli("vectors", "--algorithm", method, "--suite", "standard", "-o", tmp_path / "vectors"),
    }
    assert {interface: outcome.status for interface, outcome in outcomes.items()} == dict.fromkeys(
        outcomes, 0
    )
    outcome = cli("cv", *data)
    assert outcome.status == 0 if method in REGRESSIONS else "predicts nothing" in outcome.err


def test_the_pca_command_needs_no_responses(cli, tmp_path):
    X = problem(0, 8, 3)[0]
    np.savetxt(tmp_path / "x.csv", X, delimiter=",", header="a,b,c", comments="")
    found = cli("pca", tmp_path / "x.csv", "--json").json
    assert_close(found["eigenvalues"], np.linalg.eigvalsh(np.corrcoef(X.T))[::-1])


def test_at_most_three_files_compare_a_methods_name():
    def compares(node):
        sides = [node.left, *node.comparators] if isinstance(node, ast.Compare) else []
        return any(
            isinstance(part, ast.Constant) and part.value in tuple(METHODS)
            for side in sides
            for part in ast.walk(side)
        )

    sources = (ROOT / "nipals").rglob("*.py")
    files = [
        path.name for path in sources if any(map(compares, ast.walk(ast.parse(path.read_text("utf-8")))))
    ]
    assert len(files) <= 3, files
