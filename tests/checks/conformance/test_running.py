"""`conform`: its ways in, its options and its report."""

import pickle
import signal
import time
import warnings

import numpy as np
import openpyxl
import pytest

import nipals
from nipals.checks.conformance.cases import Case, select
from nipals.checks.conformance.dialects import Dialect
from nipals.checks.conformance.expected import expect
from nipals.checks.conformance.subject import Subject
from tests.checks.conformance.specimens import specimen
from tests.support import HARD_CASES, assert_close, hard_case, problem

CASES = {case.name: case for case in select(("standard", "hard"))}
RIGHT = specimen()


def findings(implementation, case, timeout=10, **pins):
    return Subject(implementation, Dialect(**pins), 1e-6, timeout).findings(CASES[case])


def except_on(name, behave):
    """A correct implementation, but for one case."""

    def fit(X, Y, count):
        special = np.array_equal(X, CASES[name].X) and np.array_equal(Y, CASES[name].Y)
        return (behave if special else RIGHT)(X, Y, count)

    return fit


def raising(error):
    def fit(*_):
        raise error

    return fit


@pytest.fixture(scope="module")
def report():
    subject = Subject(specimen("W for R"), Dialect(), 1e-6, 10)
    return subject.report([CASES[name] for name in ("one_component", "several_responses", "wine")])


def test_a_failure_says_where_how_much_and_why(report):
    failure = report.first_failure
    assert not report
    assert (failure.case, failure.check, failure.name) == ("several_responses", "coef", "coef")
    assert failure.error > 0.01 > failure.tolerance
    assert list(report.causes) == ["w_for_r"]
    assert "W used for R" in " ".join(str(report).split())
    assert report.to_dict()["dialect"] == {
        "algorithm": "nipals",
        "scale": True,
        "ddof": 1,
        "normalisation": "wold",
    }
    assert pickle.loads(pickle.dumps(report)).findings == report.findings


def test_the_workbook_has_their_numbers_beside_ours(report, tmp_path):
    nipals.write_workbook(report, tmp_path / "report.xlsx")
    book = openpyxl.load_workbook(tmp_path / "report.xlsx")
    ((sheet, cells),) = book.defined_names["wine_coef"].destinations
    table = np.array([[cell.value for cell in row] for row in book[sheet][cells]])
    case = CASES["wine"]
    assert_close(table[:, 0::2], specimen("W for R")(case.X, case.Y, 3)["coef"])
    assert_close(table[:, 1::2], nipals.trace(case.X, case.Y, 3).model.coef)


@pytest.mark.parametrize(
    ("pin", "cause"),
    [
        ({"algorithm": "simpls"}, "other_dialect"),
        ({"scale": "x"}, "other_dialect"),
        ({"scale": False}, "other_dialect"),
        ({"ddof": 0}, "length"),
        ({"normalisation": "abdi"}, "length"),
    ],
)
def test_a_pinned_dialect_is_held_to(pin, cause):
    assert findings(RIGHT, "several_responses", **pin)["components"].cause == cause


@pytest.mark.parametrize("lengths", ["abdi", "mixomics", "wold", "dejong"])
def test_signs_are_free_but_a_c_that_includes_b_has_that_of_t(lengths):
    random = np.random.default_rng(0)

    def flipping(X, Y, count, together):
        result = specimen(normalisation=lengths)(X, Y, count)
        x, y = random.choice([-1, 1], (2, result["W"].shape[1]))
        return result | {key: result[key] * (y if key in "CU" and not together else x) for key in "WTPRCU"}

    assert nipals.conform(lambda *given: flipping(*given, True), "standard").ok
    causes = nipals.conform(lambda *given: flipping(*given, False), "standard").causes
    assert ("signs" in causes) == bool(causes) == (lengths in ("wold", "dejong"))


def test_a_plain_u_keeps_its_sign_when_the_rest_is_negated():
    def fit(X, Y, count):
        result = RIGHT(X, Y, count)
        plain = specimen(normalisation="abdi")(X, Y, count)
        return {key: -result[key] for key in "WTPC"} | {"U": plain["U"] * plain["C"], "coef": result["coef"]}

    assert nipals.conform(fit, "standard", responses=1).ok


@pytest.mark.parametrize(
    ("error", "case", "cause"),
    [
        (ValueError("X has rank 4"), "duplicate_column", ""),
        (np.linalg.LinAlgError("X is rank deficient"), "duplicate_column", ""),
        (ValueError("X has rank 4"), "wrong_start", "refused"),
        (ValueError("too wide"), "wide", "refused"),
        (ValueError(), "duplicate_column", "crash"),
        (ValueError("the index of the last component is past the rank"), "duplicate_column", ""),
        (IndexError("pop from empty list"), "duplicate_column", "crash"),
        (SystemExit(3), "duplicate_column", "crash"),
    ],
)
def test_only_a_clear_refusal_of_degenerate_input_passes(error, case, cause):
    found = findings(except_on(case, raising(error)), case)
    assert (found["runs"].status, found["runs"].cause) == ("failed" if cause else "passed", cause)
    assert found["coef"].status == "skipped"


@pytest.mark.parametrize("accident", [lambda X, *_: np.linalg.inv(0 * X.T @ X), lambda X, *_: X @ X])
def test_an_error_from_numpy_is_no_refusal(accident):
    fit = except_on("duplicate_column", accident)
    assert findings(fit, "duplicate_column")["runs"].cause == "crash"


def test_a_warning_does_not_excuse_nonsense_but_is_quoted():
    def warning(X, Y, count):
        warnings.warn("rank is low", stacklevel=1)
        return {"coef": np.full((5, 1), 1e15)}

    failure = findings(except_on("duplicate_column", warning), "duplicate_column")["coef"]
    assert failure.cause == "past_rank"
    assert "rank is low" in failure.message


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs alarms")
def test_a_function_that_hangs_is_interrupted():
    before = signal.getsignal(signal.SIGALRM)
    assert findings(except_on("wide", lambda *_: time.sleep(60)), "wide", 0.5)["runs"].cause == "hang"
    assert signal.getsignal(signal.SIGALRM) is before


@pytest.mark.parametrize(
    "answer",
    [None, {}, 3, np.ones((8, 3)), {"Q": [[1]]}, {"coef": "text"}, {"coef": [[1], [1, 2]]}, {"W": 1j}],
    ids=repr,
)
def test_an_answer_with_nothing_to_check_fails(answer):
    report = nipals.conform(lambda *_: answer, "hard")
    assert not report.ok
    assert list(report.causes) == ["garbage"]
    assert "not worked out" in str(report)


@pytest.mark.parametrize("value", [0.0, 1.0, np.nan, np.inf, 1e308, 5e-324])
def test_absurd_numbers_fail_without_an_error(value):
    def absurd(X, Y, count):
        right = RIGHT(X, Y, count)
        return {key: np.full_like(right[key], value) for key in right if key != "predict"}

    subject = Subject(absurd, Dialect(), 1e-6, 10)
    report = subject.report([CASES[name] for name in ("wine", "exact_tie", "huge_units", "constant_y_only")])
    assert {"wine", "exact_tie", "huge_units"} <= {finding.case for finding in report.failures}
    assert "FAILED" in str(report)


def test_a_direction_outside_the_tied_space_fails():
    def mixing(weights):
        def fit(X, Y, count):
            t = (X - X.mean(axis=0)) @ weights
            return {"coef": np.outer(weights, t @ Y / (t @ t))}

        return except_on("exact_tie", fit)

    assert findings(mixing([0.6, -0.8, 0]), "exact_tie")["coef"].status == "passed"
    assert findings(mixing([0.6, -0.8, 0.01]), "exact_tie")["coef"].status == "failed"


@pytest.mark.parametrize("check", ["order", "units"])
def test_dependence_on_order_or_units_is_caught(check):
    case = CASES["wine"]

    def dependent(X, Y, count):
        result = RIGHT(X, Y, count)
        changed = X.shape == case.X.shape and not np.array_equal(X, case.X)
        same_numbers = changed and sorted(X.flat) == sorted(case.X.flat)
        return (
            result | {"coef": result["coef"] * 1.001}
            if changed and same_numbers == (check == "order")
            else result
        )

    assert {f.check: f.cause for f in findings(dependent, "wine").values() if f.cause} == {check: check}


def test_predictions_that_disagree_with_the_coefficients_are_caught():
    found = findings(specimen("intercept with a plus"), "wine")
    assert (found["predictions"].status, found["agreement"].status) == ("passed", "failed")


@pytest.mark.parametrize(
    ("fault", "name"), [("X not deflated", "t_2"), ("returns W as R", "r_2"), ("returns W as P", "p_1")]
)
def test_each_identity_can_fail(fault, name):
    keys = ("T", name[0].upper())
    found = findings(specimen(fault, keys=keys), "several_responses")["identities"]
    assert (found.status, found.name) == ("failed", name)


def test_an_estimator_is_copied_and_its_coefficients_are_transposed():
    class Estimator:
        def __init__(self, n_components=2):
            self.n_components = n_components

        def fit(self, X, Y):
            result = RIGHT(X, Y, self.n_components)
            self.coef_, self.intercept_, self.x_scores_ = result["coef"].T, result["intercept"], result["T"]

    given = Estimator()
    for implementation in (given, Estimator):
        found = findings(implementation, "square_coef")
        assert [found[check].status for check in ("components", "coef", "intercept")] == ["passed"] * 3
    assert vars(given) == {"n_components": 2}


def test_a_pipeline_gets_its_number_of_components():
    pipeline = pytest.importorskip("sklearn.pipeline")
    from sklearn.cross_decomposition import PLSRegression

    assert (
        findings(pipeline.make_pipeline(PLSRegression(1, tol=1e-26)), "tall")["predictions"].status
        == "passed"
    )


def test_one_response_implementations_still_get_their_dialect():
    def pls1(X, Y, count):
        if Y.shape[1] > 1:
            raise ValueError("one response only")
        return specimen(scale=False)(X, Y, count)

    assert not any(finding.cause for finding in findings(pls1, "cement").values())


def test_tolerances_follow_the_gap_and_the_conditioning():
    def allowed(name, tolerance):
        return expect(CASES[name], Dialect(scale=False)).tolerances(tolerance)["coef"]

    assert allowed("one_response", 1e-6) == pytest.approx(1e-6, rel=1e-5)
    assert allowed("near_tie", 1e-6) == pytest.approx(1e-5, rel=0.02)  # a gap of 1%
    assert allowed("one_response", 1e-15) < 1e-12 < 1e-9 < allowed("ill_conditioned", 1e-15) < 1e-4


@pytest.mark.filterwarnings("ignore::nipals.NipalsWarning")
@pytest.mark.parametrize("name", HARD_CASES)
def test_the_kit_agrees_with_the_stored_hard_cases(name):
    stored = HARD_CASES[name]
    case = Case(name, "", *hard_case(name), stored["n_components"])
    expected = expect(case, Dialect(scale=stored["scale"]))
    assert expected.count == stored["components_found"]
    if stored["coef"] is None:
        assert expected.tied
    else:
        assert expected.error("coef", np.array(stored["coef"])) <= expected.tolerances(1e-12)["coef"]


@pytest.mark.parametrize("seed", range(12))
def test_correct_implementations_pass_on_random_data(seed):
    random = np.random.default_rng(seed)
    n, p, m = random.integers((4, 1, 1), (25, 12, 5))
    algorithm, scale = ("nipals", "simpls")[seed % 2], (True, "x", False)[seed % 3]
    fit = specimen("", algorithm, scale, normalisation="dejong")
    nipals.testing.assert_pls_close(fit, *problem(seed, n, p, m), min(n - 1, p, 5), tolerance=1e-9)


@pytest.mark.parametrize(
    "options",
    [
        {"implementation": "Rscript adapter.R"},
        {"suites": ()},
        {"suites": "easy"},
        {"suites": None},
        {"tolerance": 0},
        {"tolerance": np.nan},
        {"tolerance": 1},
        {"timeout": "soon"},
        {"algorithm": "kernel"},
        {"scale": "z"},
        {"ddof": 2},
        {"responses": 2},
        {"ignore": ["u"]},
        {"accept": ["unknown"]},
        {"precision": "half"},
        {"normalisation": "wold/abdi"},
    ],
    ids=str,
)
def test_bad_options_are_refused(options):
    with pytest.raises(nipals.InputError, match=next(iter(options))):
        nipals.conform(**{"implementation": RIGHT} | options)


def test_a_slow_import_is_no_hang(tmp_path, monkeypatch):
    (tmp_path / "slow_to_load.py").write_text("import time; time.sleep(0.7)")
    monkeypatch.syspath_prepend(tmp_path)
    fit = except_on("wide", lambda *arguments: __import__("slow_to_load") and RIGHT(*arguments))
    assert findings(fit, "wide", 0.4)["runs"].status == "passed"
