"""Every cross-check passes on a true trace, and fails on a corrupted one."""

from dataclasses import replace

import numpy as np
import pytest

import nipals
from tests.checks.test_raw_data import CORRUPTIONS as RAW_CORRUPTIONS
from tests.support import hard_case, problem

TRACE = nipals.trace(*problem(0), 3)


def failures(trace=TRACE, index=1, **changes):
    steps = list(trace.steps)
    steps[index] = replace(steps[index], **changes)
    report = replace(trace, steps=tuple(steps)).verify()
    assert not report.ok
    return {(finding.name, finding.check) for finding in report.findings if finding.status == "failed"}


CORRUPTIONS = {
    "w": ["top eigenvector of (F′E)′(F′E)", "leading singular vector of E′F", "W′W = I", "t = unit(Ew)"],
    "c": ["top eigenvector of (E′F)′(E′F)", "leading singular vector of E′F", "u = Fc"],
    "t": ["T′T = I", "t = unit(Ew)"],
    "u": ["u = Fc"],
    "p": ["E₀ = TP′ + E", "sums of squares of X add up", "the trace's E is what the components leave"],
    "b": [
        "the trace's F is what the components leave",
        "F₀ = T·diag(b)·C′ + F",
        "sums of squares of Y add up",
        "E₀·R·diag(b)·C′ = F₀ − F",
    ],
    "singular_value": ["largest singular value of E′F"],
}


@pytest.mark.parametrize("field", CORRUPTIONS)
def test_an_error_in_the_ninth_decimal_fails(field):
    value = getattr(TRACE.steps[1], field)
    nudge = 1e-9 * np.random.default_rng(0).uniform(1, 2, np.shape(value))
    assert set(CORRUPTIONS[field]) <= {check for _, check in failures(**{field: value + nudge})}


def test_a_lesser_singular_pair_is_not_the_largest():
    left, _, right = np.linalg.svd(TRACE["E_1"].T @ TRACE["F_1"])
    assert ("w_2", "its eigenvalue is the largest") in failures(w=left[:, 1], c=right[1])


def test_no_check_lacks_a_corruption():
    covered = {check for checks in CORRUPTIONS.values() for check in checks} | {
        "its eigenvalue is the largest"
    }
    covered |= {check for check, _ in RAW_CORRUPTIONS}
    assert {finding.check for finding in TRACE.verify().findings} == covered


def test_nan_fails():
    assert failures(b=np.nan) == {("component_2", "all values are finite")}


def test_stopping_too_soon_fails():
    report = replace(TRACE, model=replace(TRACE.model, requested=4)).verify()
    assert report.first_failure.check == "nothing is left to extract"


def test_a_tie_accepts_its_whole_space_and_nothing_else():
    with pytest.warns(nipals.NipalsWarning):
        trace = nipals.trace(*hard_case("exact_tie"), 1, scale=False)
    vector_check = ("w_1", "leading singular vector of E′F")
    assert vector_check not in failures(trace, 0, w=np.array([0.6, -0.8, 0.0]))
    assert vector_check in failures(trace, 0, w=np.array([0.6, 0.0, 0.8]))


def test_pcr_is_held_to_the_svd_of_e():
    trace = nipals.trace(*problem(0), 2, method="pcr")
    assert trace.verify().ok
    assert ("w_2", "top eigenvector of E′E") in failures(trace, w=TRACE["w_2"])


def test_the_svd_is_skipped_where_it_does_not_apply():
    trace = nipals.trace(*problem(0, m=1), 2, method="islr")
    assert trace.verify().ok
    assert [f.name for f in trace.verify().findings if f.status == "skipped"] == ["w_2"]
    assert ("w_2", "slopes of y on the columns of E") in failures(trace, w=TRACE["w_2"])


def test_wide_data_are_checked_without_a_large_eigenproblem():
    assert nipals.trace(*problem(0, 10, 5000, 2), 3).verify().ok


def test_a_report_that_checked_nothing_is_not_ok():
    assert not nipals.Report("", (nipals.Finding("w_1", "skipped", ""),)).ok
