"""The adapters against the real programs, and the kit against scikit-learn's known faults."""

from contextlib import closing

import pytest

from nipals.checks.conformance.cases import SUITES, select
from nipals.checks.conformance.conform import Subject
from nipals.checks.conformance.dialects import Dialect
from tests.checks.conformance.peers import adapter, outside_version

CASES = {case.name: case for case in select(SUITES)}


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
    assert "Invalid number of components" in found.findings[-9].message


def test_the_node_adapter():
    if not outside_version("node"):
        pytest.skip("needs Node, and ml-pls in the working folder or in NODE_PATH")
    found = report(adapter("node", "1e-10"), "several_responses cement")
    assert found.dialect == Dialect("nipals", True, 1, "geladi")
    assert [finding.status for finding in found.findings if finding.check == "components"] == ["passed"] * 2
    assert list(found.causes) == ["p_for_r"]


def test_scikit_learn():
    decomposition = pytest.importorskip("sklearn.cross_decomposition")
    found = report(decomposition.PLSRegression(), "several_responses wrong_start duplicate_column")
    assert found.dialect == Dialect("nipals", True, 1, "wold")
    assert "several_responses" in found.causes["stopped_early"]
    assert next(f.cause for f in found.findings if f.check == "agreement") == "intercept_is_mean"
    assert "wrong_start" in found.causes["not_leading"]
    assert "duplicate_column" in found.causes["past_rank"]
