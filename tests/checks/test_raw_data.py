"""`verify` starts from the data: it says no to wrong centring, scaling and equations, on either route."""

import copy
from dataclasses import replace

import numpy as np
import pytest

import nipals
from nipals.core import scaling
from nipals.core.fast import small_matrix
from nipals.core.prediction import PredictionRule
from tests.support import HARD_CASES, ROUTES, hard_case, problem

pytestmark = pytest.mark.filterwarnings("ignore::nipals.NipalsWarning")
X, Y = problem(0)
NUDGE = 1e-7


def failed(report):
    return {finding.check for finding in report.findings if finding.status == "failed"}


def scaled(side, field, change):
    def corrupt(model):
        old = getattr(model, side)
        return replace(model, **{side: replace(old, **{field: change(getattr(old, field))})})

    return corrupt


def stored(name, change=lambda value: value + NUDGE):
    def corrupt(model):
        model = copy.copy(model)
        vars(model)[name] = change(getattr(model, name))
        return model

    return corrupt


CORRUPTIONS = [
    *(
        (check, scaled(f"{symbol.lower()}_scaling", field, change))
        for symbol, letter in ("XE", "YF")
        for check, field, change in [
            (f"means of {symbol}, from the data", "origin", lambda mean: mean + NUDGE),
            (f"scales of {symbol}, from the data", "scale", lambda sd: sd * (1 + NUDGE)),
            (f"{letter}₀ = ({symbol} − mean) ÷ scale", "remainder", lambda rest: rest + NUDGE),
            (
                f"the constant columns of {symbol}, and no others",
                "constant",
                lambda c: np.arange(len(c)) == 0,
            ),
        ]
    ),
    ("the means of X predict the means of Y", stored("intercept")),
    ("X·coef + intercept is the fit of the components", stored("coef")),
    ("predict(X) is that fit", stored("_rule", lambda rule: replace(rule, b=rule.b * (1 + 10 * NUDGE)))),
    ("T = E₀R", stored("_rule", lambda rule: replace(rule, R=rule.R + NUDGE))),
    ("the fitted values are that fit", stored("fitted")),
    ("the residuals are Y less that fit", stored("residuals")),
    ("standardised coefficients are coef·sd(x) ÷ sd(y)", stored("standardized_coef")),
]


@pytest.mark.parametrize(("check", "corrupt"), CORRUPTIONS)
def test_each_check_says_no(check, corrupt):
    trace = nipals.trace(X, Y, 3)
    assert check in failed(replace(trace, model=corrupt(trace.model)).verify())
    assert check in failed(corrupt(nipals.fit(X, Y, 3)).verify())


def test_a_fault_in_the_centring_itself_is_caught(monkeypatch):
    """Every later step is then consistent with the wrong means."""
    true = scaling.moments
    monkeypatch.setattr(scaling, "moments", lambda A, **options: true(A + 1, **options))
    for result in (nipals.trace(X, Y, 2), nipals.correlate(X, Y, permutations=0, bootstraps=0)):
        assert "means of X, from the data" in failed(result.verify())


def test_a_fault_in_the_intercept_itself_is_caught(monkeypatch):
    true = PredictionRule.equation
    monkeypatch.setattr(PredictionRule, "equation", lambda rule: (true(rule)[0], true(rule)[1] + 100))
    assert nipals.fit(X + 1e9, Y, 2).verify().first_failure.name == "intercept"


@pytest.mark.parametrize("letter", ["W", "P", "C", "b"])
def test_a_model_is_checked_itself_and_not_refitted(letter):
    model = nipals.fit(X, Y, 3)
    parts = replace(model.components, **{letter: getattr(model.components, letter) + NUDGE})
    assert not replace(model, components=parts).verify().ok


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("method", ["pls", "pcr"])
@pytest.mark.parametrize("name", HARD_CASES)
def test_the_models_of_the_hard_cases_verify(route, method, name):
    case = HARD_CASES[name]
    assert route(*hard_case(name), case["n_components"], scale=case["scale"], method=method).verify().ok


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("seed", range(30))
def test_right_models_verify_whatever_their_units(route, seed):
    rng = np.random.default_rng(seed)
    method = ("pls", "pls", "pcr", "islr")[seed % 4]
    X, Y = problem(seed, rng.choice([4, 30, 900]), rng.choice([1, 6, 40]), 1 if method == "islr" else 3)
    X = np.c_[
        X, X[:, 0] + rng.choice([0, 1e6, 1e10]), rng.choice([0, 0.1, 1e15]) + (X[:, 0] > 0) * (seed % 2)
    ]
    units = rng.choice([1e-100, 1, 1, 1e100])
    options = {"method": method, "scale": (True, "x", False)[seed % 3], "ddof": seed % 2}
    report = route(X * units, (Y + rng.choice([0, 1e9])) * units, rng.choice([0, 2, 9]), **options).verify()
    assert report.ok, report.first_failure


def test_stopping_too_soon_beside_a_noisy_column_fails():
    model = nipals.fit(np.c_[X, 1e11 + Y[:, 0]], Y, 6)
    assert "nothing is left to extract" in failed(replace(model, requested=7).verify())


def test_a_loop_that_hit_its_limit_has_not_settled(monkeypatch):
    monkeypatch.setattr(small_matrix, "PLAIN_PASSES", 2)
    monkeypatch.setattr(small_matrix._PowerIteration, "high_power", lambda loop: loop.M)
    trace = nipals.trace(X, Y, 1)
    assert not trace.steps[0].settled
    assert "settled" not in trace.steps[0].convergence
    assert "the inner loop settled" in failed(trace.verify())
