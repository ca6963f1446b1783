"""The kit in a user's own pytest run."""

import importlib.metadata
import os
import subprocess
import sys

import numpy as np
import pytest

import nipals
from nipals.testing import assert_pls_close, parametrize_with_checks
from tests.checks.conformance.specimens import specimen
from tests.core import peer_cases
from tests.support import ROOT, problem

USER_TEST = """
import nipals.testing
from tests.checks.conformance.specimens import specimen

fit = specimen("intercept is the mean")
reasons = {"*/agreement": "it follows", "big_offset/intercept": "it is the mean", "near_tie/coef": "stale"}

@nipals.testing.parametrize_with_checks([fit], suites="hard", scale=True, expected_failures=reasons)
def test_pls(implementation, check):
    check(implementation)
"""
X, Y = problem(1)


def test_a_real_run_passes_fails_skips_and_expects(tmp_path):
    (tmp_path / "test_user.py").write_text(USER_TEST)
    command = [sys.executable, "-m", "pytest", "-v", "--tb=line", "-k", "big_offset or near_tie or y_only"]
    environment = os.environ | {
        "PYTHONPATH": str(ROOT),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "COLUMNS": "200",
    }
    out = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
    for line in (
        "[fit-big_offset/coef] PASSED",
        "[fit-big_offset/intercept] XFAIL (it is the mean)",
        "[fit-near_tie/agreement] XFAIL",
        "[fit-near_tie/intercept] FAILED",
        "[fit-near_tie/coef] FAILED",  # it was declared to fail, and does not
        "[fit-constant_y_only/components] SKIPPED",
        "the intercept is the mean of Y",
    ):
        assert line in out


def test_a_skip_in_an_adapter_skips_that_case_alone():
    def fit(X, Y, count):
        if Y.shape[1] > 1:
            pytest.skip("one response only")
        return specimen(scale=False)(X, Y, count)

    checks = {
        str(one.values[1]): one.values[1] for one in parametrize_with_checks([fit], ignore=["U"]).args[1]
    }
    assert checks["cement/coef"].subject.findings(checks["cement/coef"].case)["coef"].status == "passed"
    with pytest.raises(pytest.skip.Exception, match="one response only"):
        checks["wine/coef"](fit)


def test_an_unknown_option_is_refused():
    with pytest.raises(nipals.InputError, match="no option 'response'"):
        parametrize_with_checks([nipals.fit], response=1)


def test_collecting_runs_nothing_and_no_plugin_is_installed():
    calls = []
    mark = parametrize_with_checks([calls.append])
    assert len({parameter.id for parameter in mark.args[1]}) == len(mark.args[1]) > 300
    assert calls == []
    points = importlib.metadata.distribution("nipals-workbook").entry_points
    assert {point.group for point in points} == {"console_scripts"}


@pytest.mark.parametrize("reasons", [{"no_such_case/coef": "why"}, {"wine/coef": ""}, ["wine/coef"]])
def test_an_expected_failure_needs_a_real_check_and_a_reason(reasons):
    with pytest.raises(nipals.InputError, match="expected"):
        parametrize_with_checks([nipals.fit], expected_failures=lambda _: reasons)


@pytest.mark.parametrize("y", [Y, Y[:, 0]])
@pytest.mark.parametrize("options", [{}, {"algorithm": "simpls", "scale": False}, {"scale": "x", "ddof": 0}])
def test_results_on_the_users_data_are_judged(options, y):
    tables = X, y.reshape(len(X), -1)
    assert_pls_close(specimen(**options)(*tables, 3), X, y, 3)
    with pytest.raises(AssertionError, match="pinv coefficients"):
        assert_pls_close(specimen("pinv", **options)(*tables, 3), X, y, 3)


@pytest.mark.parametrize("keys", [("R",), ("P", "C")])
def test_simpls_is_recognised_by_its_lengths_alone(keys):
    assert_pls_close(specimen(algorithm="simpls", keys=keys)(X, Y[:, :1], 3), X, Y[:, 0], 3)


def test_models_estimators_and_functions_are_accepted():
    decomposition = pytest.importorskip("sklearn.cross_decomposition")
    assert_pls_close(nipals.fit(X, Y[:, 0], 2), X, Y[:, 0], 2)
    assert_pls_close(nipals.trace, X, Y, 2)
    with pytest.raises(AssertionError, match="stopped iterating early"):
        assert_pls_close(decomposition.PLSRegression(3).fit(X, Y), X, Y, 3)


def test_a_result_for_other_settings_or_data_fails():
    model = nipals.fit(X, Y, 2)
    for arguments, pins in (((X, Y, 3), {}), ((X, Y[::-1], 2), {}), ((X, Y, 2), {"scale": False})):
        with pytest.raises(AssertionError):
            assert_pls_close({"coef": model.coef}, *arguments, **pins)


def test_nothing_compared_is_no_pass():
    with pytest.raises(AssertionError, match="none of W"):
        assert_pls_close({}, X, Y, 2)
    with pytest.raises(AssertionError, match="nothing could be compared"):
        assert_pls_close({"W": np.ones((6, 1))}, X, np.ones(len(X)), 1)


def test_bad_data_is_bad_input():
    with pytest.raises(nipals.InputError, match="missing"):
        assert_pls_close(nipals.fit, X * np.nan, Y, 2)


@pytest.mark.parametrize(("case", "responses"), [("missing/pls1/ropls", 1), ("missing/pls2/ropls", 3)])
def test_another_programs_result_with_blanks_is_judged(case, responses):
    (X, Y, _), theirs = peer_cases.tables("missing"), peer_cases.expected(case)
    names = {"W": "weights", "T": "scores", "P": "loadings", "C": "y_loadings", "fitted": "fitted"}
    result = {key: theirs[name] for key, name in names.items()}
    assert_pls_close(result, X, Y[:, :responses], 3, missing="skip")
    with pytest.raises(AssertionError, match="p_1"):
        assert_pls_close(result | {"P": result["W"]}, X, Y[:, :responses], 3, missing="skip")


@pytest.mark.parametrize("method", ["pls", "pcr", "pca"])
@pytest.mark.parametrize("options", [{}, {"scale": "pareto", "ddof": 0}, {"scale": False}])
def test_blanks_must_be_skipped_not_filled(method, options):
    X, Y, _ = peer_cases.tables("missing")
    Y = None if method == "pca" else Y
    filled = np.where(np.isnan(X), np.nanmean(X, axis=0), X)
    right, wrong = (nipals.fit(Z, Y, 2, method=method, missing="skip", **options) for Z in (X, filled))
    assert_pls_close(right, X, Y, 2, missing="skip", algorithm=method)
    with pytest.raises(AssertionError):
        assert_pls_close(wrong, X, Y, 2, missing="skip", algorithm=method)


def test_blanks_with_a_function_or_a_method_that_has_none():
    X, Y, _ = peer_cases.tables("missing")
    assert_pls_close(lambda *given: nipals.fit(*given, missing="skip"), X, Y, 2, missing="skip")
    with pytest.raises(nipals.InputError, match="missing cells are defined for"):
        assert_pls_close(nipals.fit, X, Y, 2, missing="skip", algorithm="simpls")
    with pytest.raises(nipals.InputError, match="infinite"):
        assert_pls_close({"coef": X[:6, :3]}, np.where(X[0, 0] == X, np.inf, X), Y, 2, missing="skip")
