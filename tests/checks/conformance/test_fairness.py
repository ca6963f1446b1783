"""Conventions apart from faults, a library's scope, and refusals."""

from collections import Counter

import numpy as np
import pytest

import nipals
from nipals.checks.conformance.verdict import model_verdict
from tests.checks.conformance.specimens import specimen

RIGHT = specimen()
CONVENTIONS = [
    ("intercept is the mean", "intercept_is_mean"),
    ("P not divided by t′t", "length"),
    ("other lengths when wide", "length"),
    ("Y not deflated", "undeflated_u"),
]


def changed(fit, **changes):
    """Each change makes one key anew, from the whole result."""

    def other(X, Y, count):
        result = fit(X, Y, count)
        return result | {key: change(result) for key, change in changes.items()}

    return other


@pytest.mark.parametrize(("habit", "name"), CONVENTIONS)
def test_a_convention_passes_with_a_note_and_fails_when_pinned(habit, name):
    report = nipals.conform(specimen(habit))
    assert report.ok, report.first_failure
    assert name in report.conventions
    assert f"[{name}]" in str(report)
    assert list(nipals.conform(specimen(habit), "standard", normalisation="wold").causes) == [name]


@pytest.mark.parametrize(("habit", "name"), CONVENTIONS)
def test_a_convention_is_a_fault_when_the_predictions_are_wrong(habit, name):
    fit = changed(specimen(habit), fitted=lambda result: result["fitted"] + 1)
    report = nipals.conform(fit, "standard")
    assert name in report.causes
    assert not report.conventions


def test_an_intercept_that_is_the_mean_is_a_fault_with_no_predictions_to_vouch_for_it():
    report = nipals.conform(specimen("intercept is the mean", keys=("coef", "intercept")), "standard")
    assert list(report.causes) == ["intercept_is_mean"]
    assert model_verdict(report).startswith("On ordinary data, wrong")


@pytest.mark.parametrize(("factor", "cause"), [(-3.0, "signs"), (0.0, "unknown")])
def test_a_length_must_be_positive(factor, cause):
    assert cause in nipals.conform(changed(RIGHT, P=lambda result: factor * result["P"]), "standard").causes


def test_the_headline_is_about_the_model():
    def verdict(fit):
        return model_verdict(nipals.conform(fit, "standard"))

    assert verdict(specimen("returns W as P")) == "Right on ordinary data (18 cases)."
    assert "predictions right, but coefficients wrong" in verdict(specimen("standardised coef"))
    assert "off by at most" in verdict(specimen("loose tolerance"))
    assert verdict(specimen("recentres new rows")) == "On ordinary data, wrong in 18 of 18 cases."


def pls1(X, Y, count):
    if Y.shape[1] > 1:
        raise ValueError("one response only")
    return RIGHT(X, Y, count)


def test_every_case_has_a_form_with_one_response():
    assert set(nipals.conform(pls1, responses=1).outcomes.values()) == {"right"}
    assert list(nipals.conform(pls1).causes) == ["refused"]


@pytest.mark.parametrize(
    ("fault", "ignore"),
    [("loses a row", "T"), ("centres in place", "inputs"), ("relative cut-off", "ill_conditioned")],
)
def test_what_is_ignored_is_left_out(fault, ignore):
    assert not nipals.conform(specimen(fault), "hard").ok
    assert nipals.conform(specimen(fault), "hard", ignore=ignore).ok


def test_an_accepted_fault_is_not_counted_as_right_and_hides_no_other():
    loose = specimen("loose tolerance")
    report = nipals.conform(loose, "standard", accept=["stopped_early"])
    assert report.ok
    assert {report.outcomes[case] for case in report.accepted["stopped_early"]} == {"accepted"}

    def also_wrong(X, Y, count):
        result = loose(X, Y, count)
        return result | {"coef": result["coef"] * (3 if Y.shape[1] > 1 else 1)}

    assert not nipals.conform(also_wrong, "standard", accept=["stopped_early"]).ok


def test_single_precision():
    def single(fault):
        def fit(X, Y, count):
            result = specimen(fault)(*(Z.astype(np.float32).astype(float) for Z in (X, Y)), count)
            return {key: value.astype(np.float32) for key, value in result.items() if key != "predict"}

        return fit

    assert "precision" in nipals.conform(single(""), "standard").causes
    report = nipals.conform(single(""), precision="single", ignore=["y_exhausted", "duplicate_column"])
    assert report.ok, report.first_failure
    assert report.outcomes["huge_units"] == "not checked"
    assert "mixed_divisors" in nipals.conform(single("mixed divisors"), "standard", precision="single").causes


def test_refusing_everything_earns_nothing():
    def fit(*_):
        raise ValueError("no licence")

    assert set(nipals.conform(fit, "hard").outcomes.values()) == {"wrong"}
    assert not nipals.conform(fit, "hard", accept=["refused"]).ok


def test_refusals_are_counted_apart():
    def fit(X, Y, count):
        if count > np.linalg.matrix_rank(X - X.mean(axis=0)):
            raise ValueError("too many components")
        return RIGHT(X, Y, count)

    report = nipals.conform(fit, "hard")
    assert report.ok
    assert Counter(report.outcomes.values()) == {"right": 17, "refused": 2}
    assert "17 of 19 cases right, 2 refused" in str(report)


def test_skipping_everything_is_no_pass():
    assert nipals.conform(lambda *_: pytest.skip("absent"), "hard").summary.startswith("NOTHING CHECKED")


class Estimator:
    def __init__(self, fault):
        self.fault, self.result = fault, None

    def fit(self, X, Y):
        if self.result is None or self.fault != "keeps the first fit":
            self.result, self.mean, self.sd = (
                RIGHT(X, Y, self.n_components),
                X.mean(axis=0),
                X.std(axis=0, ddof=1),
            )
            self.x_scores_ = self.result["T"]

    def predict(self, X):
        Y = self.result["predict"](X)
        if len(X) == 1:
            return {"one row transposed": Y.T, "one row reversed": Y[:, ::-1], "one row flat": Y[0]}.get(
                self.fault, Y
            )
        return Y

    def transform(self, X):
        Z = (X - self.mean) / self.sd
        T = Z @ self.result["W" if self.fault == "transforms by W" else "R"]
        return T * {"transform doubled": 2, "transform negated": -1}.get(self.fault, 1)


@pytest.mark.parametrize(
    ("fault", "failures"),
    [
        ("", set()),
        ("one row flat", set()),
        ("keeps the first fit", {("refit", "stale_fit")}),
        ("one row transposed", {("one_row", "transposed")}),
        ("one row reversed", {("one_row", "one_row")}),
        ("transforms by W", {("transform", "wrong_transform")}),
        ("transform doubled", {("transform", "wrong_transform")}),
        ("transform negated", {("transform", "wrong_transform")}),
    ],
)
def test_faults_beside_the_model_are_caught(fault, failures):
    assert {(f.check, f.cause) for f in nipals.conform(Estimator(fault), "standard").failures} == failures


@pytest.mark.parametrize("factor", [0.0, -1.0])
@pytest.mark.parametrize("suite", ["standard", "missing"])
def test_a_transform_is_held_to_the_weights_where_there_are_no_scores(factor, suite):
    def fit(X, Y, count):
        model = nipals.fit(X, Y, count, missing="skip")
        return {"W": model.W, "transform": lambda rows: factor * model.transform(rows)}

    assert {f.check for f in nipals.conform(fit, suite, ignore=["T"]).failures} == {"transform"}


def test_new_rows_are_not_taken_for_the_training_rows_by_their_number():
    def fit(X, Y, count):
        predict = RIGHT(X, Y, count)["predict"]
        return {"predict": lambda rows: predict(X if len(rows) == len(X) else rows)}

    assert list(nipals.conform(fit, "standard").causes) == ["one_row"]
