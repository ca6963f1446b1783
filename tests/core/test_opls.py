"""OPLS against ropls, and against PLS."""

import numpy as np
import pytest

import nipals
from nipals.core.algebra import unit
from nipals.core.methods import METHODS, OPLS, ORTHOGONAL
from nipals.core.quantities import E, F
from tests.core.peer_cases import expected, tables
from tests.support import assert_close, problem


@pytest.mark.parametrize(("case", "scale"), [("standard", True), ("pareto", "pareto")])
def test_the_numbers_of_ropls(case, scale):
    X, Y, new = tables("complete")
    model, theirs = nipals.fit(X, Y[:, 0], 3, method="opls", scale=scale), expected(f"opls/{case}/ropls")
    assert_close(model.W[:, 2], theirs["weights"], 1e-10)
    assert_close(model.W[:, :2], theirs["o_weights"], 1e-10)
    assert_close(model.vip, theirs["vip"], 1e-10)
    assert_close(model.orthogonal_vip, theirs["o_vip"], 1e-10)
    assert_close(model.s_plot.T, [theirs["s_plot_cov"], theirs["s_plot_corr"]], 1e-10)
    assert_close(model.predict(new), theirs["predicted"], 1e-10)


@pytest.mark.parametrize("shape", [(30, 6, 1), (9, 25, 1)])
def test_it_predicts_as_pls_with_any_number_of_components(shape):
    X, y = problem(4, *shape)
    model = nipals.fit(X, y, 5, method="opls")
    for k in range(6):
        assert_close(model.predict(X + 1, k), nipals.fit(X, y, k).predict(X + 1), 1e-10)
    assert abs(model.T[:, :4].T @ y).max() < 1e-12 * np.linalg.norm(y)
    assert "predicts as PLS" in " ".join(finding.message for finding in model.verify().findings)


def test_verify_says_no_to_a_wrong_orthogonal_weight(monkeypatch):
    wrong = ORTHOGONAL.but(w=unit((E * E).T @ F))
    monkeypatch.setitem(METHODS, "opls", OPLS.but(earlier=wrong))
    report = nipals.trace(*problem(4, 12, 5, 1), 3, method="opls").verify()
    failed = " ".join(finding.message for finding in report.findings if finding.status == "failed")
    assert "orthogonal to E′y" in failed
    assert "predicts as PLS" in failed


def test_it_takes_one_response_and_only_it_has_an_s_plot():
    X, Y = problem(4, 12, 5, 2)
    with pytest.raises(nipals.InputError, match="one response"):
        nipals.fit(X, Y, 2, method="opls")
    with pytest.raises(nipals.InputError, match="no S-plot"):
        _ = nipals.fit(X, Y, 2).s_plot
