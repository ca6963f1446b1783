"""The adapters against the real programs, and the kit against scikit-learn's known faults."""

import ast
import os
import shutil
import sys
from contextlib import closing
from pathlib import Path

import pytest
from sklearn.cross_decomposition import PLSCanonical, PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import nipals
from nipals.checks.conformance.cases import SUITES, select
from nipals.checks.conformance.child_process import adapter_source
from nipals.checks.conformance.dialects import Dialect
from nipals.checks.conformance.subject import Subject
from nipals.testing import Command
from tests.checks.conformance.peers import adapter, outside_version

CASES = {case.name: case for case in select(SUITES)}
LIBRARY = """
import os
from specimens import specimen

print("loading")

def fit(X, Y, count):
    os.write(1, b'{"id": "noise"}')
    if count >= len(X):
        raise ValueError("too many components")
    return X @ X if count == 8 else specimen()(X, Y, count)
"""


def report(implementation, names):
    with closing(Subject(implementation, Dialect(), 1e-6, 60)) as subject:
        return subject.report([CASES[name] for name in names.split()])


@pytest.mark.parametrize(
    ("arguments", "dialect", "causes"),
    [
        (["kernelpls", "scale"], Dialect("nipals", "x", 1, "wold"), {}),
        (["oscorespls"], Dialect("nipals", False, None, "wold"), {"not_leading": ("wrong_start",)}),
        (["simpls"], Dialect("simpls", False, None, "dejong"), {}),
    ],
)
def test_the_r_adapter(arguments, dialect, causes):
    if not outside_version("r"):
        pytest.skip("needs R and its package pls")
    found = report(
        adapter("r", *arguments), "one_predictor square_coef cement wrong_start components_as_rows"
    )
    assert (found.dialect, found.causes) == (dialect, causes)
    assert found.outcomes["components_as_rows"] == "refused"
    assert list(found.variants["explained_x"]) == ["percent"]


def test_the_r_adapter_takes_plain_vectors(cli, tmp_path):
    if not outside_version("r"):
        pytest.skip("needs R and its package pls")
    script = cli("conform", "--adapter", "r").out
    flat = script.replace("beta[1, , drop = FALSE]", "beta[1, ]").replace("matrix(explvar(", "c(explvar(")
    assert flat != script
    (tmp_path / "flat.R").write_text(flat)
    assert report(Command(f"Rscript {tmp_path / 'flat.R'}"), "several_responses one_predictor").ok


def test_the_node_adapter():
    if not outside_version("node"):
        pytest.skip("needs Node, and ml-pls in the working folder or in NODE_PATH")
    found = report(adapter("node", "1e-10"), "several_responses cement")
    assert found.dialect == Dialect("nipals", True, 1, "geladi")
    assert [finding.status for finding in found.findings if finding.check == "components"] == ["passed"] * 2
    assert list(found.causes) == ["p_for_r"]


def test_errors_of_r_and_node_themselves_are_no_refusals():
    if not (outside_version("r") and outside_version("node")):
        pytest.skip("needs R's pls and ml-pls")
    assert report(adapter("r", "simpls"), "huge_units").causes == {"crash": ("huge_units",)}
    assert report(adapter("node"), "constant_y_only").causes == {"crash": ("constant_y_only",)}


def test_the_octave_adapter():
    if not outside_version("octave"):
        pytest.skip("needs Octave and its package statistics")
    found = report(adapter("octave"), "one_predictor square_coef wide cement tiny_units exact_tie")
    assert found.dialect == Dialect("simpls", False, None, "dejong")
    assert found.causes.keys() <= {"crash"}  # statistics 1.5 breaks down on a tie
    assert list(found.outcomes.values())[:5] == ["right"] * 5
    assert found.outcomes["exact_tie"] != "refused"


def test_the_octave_adapter_tells_a_refusal_from_an_error(tmp_path, monkeypatch):
    if not outside_version("octave"):
        pytest.skip("needs Octave and its package statistics")
    (tmp_path / "plsregress.m").write_text(
        "function varargout = plsregress(X, Y, k)\n disp('hello');\n"
        " if k == 5, error('plsregress: too many'); end\n X * X;\nend\n"
    )
    monkeypatch.chdir(tmp_path)
    assert report(adapter("octave"), "one_response tall").causes == {
        "refused": ("one_response",),
        "crash": ("tall",),
    }


@pytest.mark.parametrize("python", [sys.executable, *os.environ.get("OTHER_PYTHONS", "").split()])
def test_the_python_adapter(python, cli, tmp_path):
    """OTHER_PYTHONS may list more interpreters that have numpy."""
    shutil.copy(Path(__file__).with_name("specimens.py"), tmp_path)
    (tmp_path / "library.py").write_text(LIBRARY)
    outcome = cli(
        "conform", f"{tmp_path / 'library.py'}:fit", "--python", python, "--suite", "hard", "--json"
    )
    assert list(outcome.json["causes"]) == ["crash"]
    others = {case: result for case, result in outcome.json["outcomes"].items() if result != "right"}
    assert others == {"components_as_rows": "refused", "ill_conditioned": "wrong"}


def test_the_python_adapter_keeps_to_old_syntax():
    assert ast.parse(adapter_source("python"), feature_version=(3, 7))


def test_converged_scikit_learn_passes_unless_its_dialect_is_pinned():
    converged = PLSRegression(tol=1e-26, max_iter=10_000)
    found = nipals.conform(converged, "standard")
    assert found.ok
    assert str(found).splitlines()[1].split(maxsplit=1) == ["Model:", "Right on ordinary data (18 cases)."]
    assert list(nipals.conform(converged, "standard", scale=True).causes) == ["intercept_is_mean"]


def test_scikit_learn_at_its_default_tolerance_has_one_fault():
    assert list(nipals.conform(PLSRegression(), "standard").causes) == ["stopped_early"]
    assert nipals.conform(PLSRegression(), "standard", accept=["stopped_early"]).ok


@pytest.mark.parametrize(
    ("estimator", "algorithm"),
    [
        (PCA(), "pca"),
        (PCA(whiten=True), "pca"),
        (make_pipeline(StandardScaler(), PCA()), "pca"),
        (make_pipeline(StandardScaler(), PCA(), LinearRegression()), "pcr"),
        (PLSCanonical(tol=1e-26, max_iter=10_000), "canonical"),
    ],
)
def test_the_other_methods_of_scikit_learn_pass(estimator, algorithm):
    found = nipals.conform(estimator, "standard", algorithm=algorithm)
    assert set(found.outcomes.values()) == {"right"}, found.first_failure


@pytest.mark.parametrize(
    ("estimator", "algorithm"), [(PLSRegression(tol=1e-26), "canonical"), (PLSRegression(), "pcr")]
)
def test_another_method_does_not_pass_for_them(estimator, algorithm):
    assert not nipals.conform(estimator, "standard", algorithm=algorithm).ok


def test_scikit_learn():
    found = report(PLSRegression(), "several_responses cement wrong_start duplicate_column")
    assert found.dialect == Dialect("nipals", True, 1, "wold")
    assert "several_responses" in found.causes["stopped_early"]
    assert found.conventions == {"intercept_is_mean": ("intercept",)}
    assert "wrong_start" in found.causes["not_leading"]
    assert "duplicate_column" in found.causes["past_rank"]
