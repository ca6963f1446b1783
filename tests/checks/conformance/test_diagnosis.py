"""The kit against deliberately faulty implementations, and against correct ones in every dialect."""

import itertools
from functools import partial

import numpy as np
import pytest

import nipals
from nipals.checks.conformance.cases import SUITES, select
from nipals.checks.conformance.causes import CAUSES, NEXT_STEPS
from nipals.checks.conformance.dialects import USUAL_CONVENTIONS, Dialect
from nipals.checks.conformance.subject import Subject
from tests.checks.conformance.specimens import MODEL_ONLY, SCALED, specimen

CASES = {case.name: case for case in select(SUITES)}

# The fault, then the cause, case and quantity of the first failure.
FAULTS = [
    ("three passes", "stopped_early", "one_component", "w_1"),
    ("one pass", "one_pass", "one_component", "w_1"),
    ("loose tolerance", "stopped_early", "one_component", "w_1"),
    ("second singular vector", "not_leading", "one_component", "w_1"),
    ("first column start", "not_leading", "wrong_start", "w_1"),
    ("random start, few passes", "not_repeatable", "one_component", "w_1"),
    ("principal axis", "principal_components", "one_component", "w_1"),
    ("slopes as weights", "slope_weights", "one_response", "w_2"),
    ("X not deflated", "wrong_deflation", "several_responses", "t_2"),
    ("at most ten components", "too_few", "many_components", "w_11"),
    ("deflates with w", "wrong_deflation", "several_responses", "t_2"),
    ("deflates without t′t", "wrong_deflation", "several_responses", "t_2"),
    ("deflates Y with u", "wrong_deflation", "several_responses", "w_2"),
    ("one SVD for all components", "wrong_deflation", "several_responses", "w_2"),
    ("X not centred", "not_centred", "one_component", "t_1"),
    ("Y not centred", "y_not_centred", "one_component", "u_1"),
    ("divides by the variance", "wrong_scaling", "one_component", "w_1"),
    ("divides by the range", "wrong_scaling", "one_component", "w_1"),
    ("W for R", "w_for_r", "several_responses", "coef"),
    ("returns W as R", "w_for_r", "several_responses", "r_2"),
    ("returns R as W", "r_for_w", "several_responses", "w_2"),
    ("returns W as P", "w_for_p", "one_component", "p_1"),
    ("P for R", "p_for_r", "one_component", "coef"),
    ("pinv", "pinv", "one_component", "coef"),
    ("no inner slope", "no_slope", "one_component", "coef"),
    ("last component only", "last_component", "several_responses", "coef"),
    ("one component short", "too_few", "several_responses", "w_4"),
    ("mixed divisors", "mixed_divisors", "one_component", "coef"),
    ("standardised coef", "standardised", "one_component", "coef"),
    ("coef per sd of X", "standardised", "one_component", "coef"),
    ("coef transposed", "transposed", "one_component", "fit"),
    ("square coef transposed", "transposed", "square_coef", "coef"),
    ("loses a row", "shape", "one_component", "fit"),
    ("intercept with a plus", "intercept_formula", "one_component", "intercept"),
    ("forgets the mean", "mean_not_restored", "one_component", "fitted"),
    ("recentres new rows", "recentred", "one_component", "predict"),
    ("flips W alone", "signs", "one_component", "t_1"),
    ("rounds to four decimals", "precision", "one_component", "coef"),
    ("NaN in the last score", "not_finite", "one_component", "t_1"),
    ("centres in place", "changes_inputs", "one_component", "X"),
    ("simpls when wide", "other_dialect", "wide", "w_2"),
    ("small deviations count as zero", "magnitude", "tiny_units", "w_1"),
    ("one-pass variance", "cancellation", "big_offset", "coef"),
    ("relative cut-off", "conditioning", "ill_conditioned", "w_6"),
    ("scales constant columns", "constant_column", "one_ulp_x", "w_1"),
    ("never stops", "nothing_left", "constant_y_only", "c_1"),
    ("inverts W′P", "transposed_inverse", "several_responses", "coef"),
    ("X centred on its median", "not_centred", "one_component", "t_1"),
]


def first_failure(implementation, suite=SUITES):
    subject = Subject(implementation, Dialect(), 1e-6, 10)
    findings = (finding for case in select(suite) for finding in subject.findings(case).values())
    return next((finding for finding in findings if finding.status == "failed"), None)


@pytest.mark.parametrize(("fault", "cause", "case", "name"), FAULTS, ids=[row[0] for row in FAULTS])
def test_a_fault_is_caught_located_and_named(fault, cause, case, name):
    failure = first_failure(specimen(fault), CASES[case].suite)
    assert (failure.cause, failure.case, failure.name) == (cause, case, name)
    assert CAUSES[cause] in failure.message


@pytest.mark.parametrize("keys", [MODEL_ONLY, ("predict",)])
@pytest.mark.parametrize(
    ("fault", "cause", "component"),
    [
        ("loose tolerance", "stopped_early", 1),
        ("three passes", "stopped_early", 1),
        ("first column start", "not_leading", 1),
        ("second singular vector", "not_leading", 1),
        ("deflates with w", "wrong_deflation", 2),
        ("X not deflated", "wrong_deflation", 2),
        ("deflates Y with u", "wrong_deflation", 2),
        ("principal axis", "principal_components", 1),
        ("X not centred", "not_centred", 1),
        ("W for R", "w_for_r", None),
        ("pinv", "pinv", None),
        ("one component short", "component_count", None),
        ("one component too many", "component_count", None),
        ("ignores the count", "least_squares", 1),
        ("at most ten components", "component_count", None),
    ],
)
def test_the_model_alone_is_enough_for_a_diagnosis(fault, cause, component, keys):
    failure = first_failure(specimen(fault, keys=keys), "hard" if "start" in fault else "standard")
    assert (failure.cause, failure.component) == (cause, component)


@pytest.mark.parametrize("dialect", [{"scale": False, "normalisation": "abdi"}, {"scale": "x", "ddof": 0}])
@pytest.mark.parametrize(("fault", "cause"), [FAULTS[i][:2] for i in (2, 3, 8, 12, 18, 23, 33)])
def test_diagnoses_hold_in_other_dialects(fault, cause, dialect):
    assert first_failure(specimen(fault, **dialect)).cause == cause


@pytest.mark.parametrize("keys", [None, ("predict",)])
@pytest.mark.parametrize(
    "fault",
    [
        *("X not deflated", "deflates with w", "pinv", "one pass", "principal axis", "divides by the range"),
        *("Y not centred", "X not centred"),
    ],
)
def test_one_root_cause_is_reported_once(fault, keys):
    assert len(nipals.conform(specimen(fault, keys=keys)).causes) == 1


@pytest.mark.parametrize("keys", [None, ("coef",)])
@pytest.mark.parametrize("fault", ["small weights set to zero", "late weights disturbed"])
def test_a_wrong_formula_for_w_is_not_blamed_on_deflation(fault, keys):
    assert list(nipals.conform(specimen(fault, keys=keys), "standard").causes) == ["unknown"]


@pytest.mark.parametrize("keys", [None, ("coef",)])
def test_code_without_a_loop_is_not_told_that_it_stopped_early(keys):
    assert list(nipals.conform(specimen("responses weighted", keys=keys)).causes) == ["unknown"]


def test_a_hard_case_lends_its_cause_only_to_a_fault_that_ordinary_data_lack():
    def fit(X, Y, count):
        return {"coef": specimen()(X, Y, count)["coef"] * (1.3 if Y.shape[1] > 1 else 1)}

    assert list(nipals.conform(fit, "hard").causes) == ["unknown"]


@pytest.mark.parametrize("scale", [True, False])
def test_one_pls1_for_each_response_is_known(scale):
    def fit(X, Y, count):
        return {"coef": np.hstack([specimen(scale=scale)(X, y[:, None], count)["coef"] for y in Y.T])}

    report = nipals.conform(fit)
    assert list(report.causes) == ["separate_responses"]
    assert "pass `responses=1`" in " ".join(str(report).split())
    assert nipals.conform(fit, responses=1).ok


def test_every_cause_has_a_next_step():
    assert NEXT_STEPS.keys() == CAUSES.keys()


def test_scores_made_of_rounding_error_are_caught_without_a_model():
    subject = Subject(specimen("never stops", normalisation="abdi", keys=("T",)), Dialect(), 1e-6, 10)
    failure = subject.findings(CASES["duplicate_column"])["identities"]
    assert (failure.name, failure.cause) == ("t_5", "past_rank")


def test_a_wrong_model_is_not_taken_for_an_intercept_that_is_the_mean():
    assert "intercept_is_mean" not in nipals.conform(specimen("divides by the range"), "standard").causes


def test_an_intercept_that_fails_every_case_does_not_hide_what_is_right():
    def fit(X, Y, count):
        return specimen("simpls when wide")(X, Y, count) | {"intercept": Y.mean(axis=0)}

    report = nipals.conform(fit, "standard", normalisation="wold")
    text = " ".join(str(report).split())
    wrong = {finding.case for finding in nipals.conform(specimen("simpls when wide"), "standard").failures}
    assert wrong
    assert not wrong & set(report.wrong_intercept_only)
    assert len(report.wrong_intercept_only) == 18 - len(wrong)
    assert f"components {18 - len(wrong)} of 18" in text
    assert "intercept 0 of 18" in text


def test_a_quantity_that_is_returned_in_some_cases_only_is_noted():
    def fit(X, Y, count):
        return specimen(keys=("W",) if X.shape[1] == 1 else ("W", "coef"))(X, Y, count)

    assert "coef was not returned, so not checked, in one_predictor." in nipals.conform(fit, "standard").notes


def test_going_past_the_rank_is_named():
    causes = nipals.conform(specimen("never stops"), "hard").causes
    assert "hidden_rank_loss" in causes["past_rank"]


@pytest.mark.parametrize(
    ("algorithm", "scale", "ddof", "normalisation"),
    list(itertools.product(("nipals", "simpls"), SCALED, (1, 0), USUAL_CONVENTIONS))[::5],
)
def test_every_dialect_is_recognised(algorithm, scale, ddof, normalisation):
    subject = Subject(specimen("", algorithm, scale, ddof, normalisation), Dialect(), 1e-6, 10)
    assert subject.dialect == Dialect(algorithm, scale, ddof if scale else None, normalisation)


@pytest.mark.parametrize(
    "dialect",
    [
        ("nipals", True, 1, "wold"),
        ("nipals", "x", 0, "mixomics"),
        ("nipals", "y", 1, "geladi"),
        ("nipals", False, 1, "abdi/abdi/dejong/abdi"),
        ("simpls", False, 1, "dejong"),
        ("simpls", True, 0, "abdi"),
    ],
)
def test_a_correct_implementation_passes(dialect):
    report = nipals.conform(specimen("", *dialect))
    assert report.ok, report.first_failure.message
    assert report.dialect.normalisation == dialect[3]


@pytest.mark.parametrize("keys", [("coef",), ("fitted",), ("T",), ("W",), ("R",)])
@pytest.mark.parametrize("algorithm", ["nipals", "simpls"])
def test_one_quantity_is_enough(keys, algorithm):
    subject = Subject(specimen("", algorithm, "x", keys=keys), Dialect(), 1e-6, 10)
    report = subject.report([CASES[name] for name in ("several_responses", "exact_tie", "y_exhausted")])
    assert report.ok, report.first_failure.message
    assert (report.dialect.algorithm, report.dialect.scale) == (algorithm, "x")
    tie = [f for f in report.findings if f.case == "exact_tie" and f.error is not None]
    assert tie


@pytest.mark.parametrize("route", [nipals.trace, nipals.fit])
@pytest.mark.parametrize(
    ("scale", "ddof"), [(True, 1), (True, 0), ("x", 1), ("x", 0), (False, 1), ("pareto", 1)]
)
def test_our_own_routes_pass(route, scale, ddof):
    report = nipals.conform(partial(route, scale=scale, ddof=ddof), tolerance=1e-10)
    assert report.ok, report.first_failure.message
    assert report.dialect == Dialect("nipals", scale, ddof if scale else None, "abdi")
