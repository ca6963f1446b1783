"""Statistics and missing cells: each known definition is named, and no other passes."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import nipals
from nipals.checks.conformance.blanks import expect_with_blanks
from nipals.checks.conformance.cases import Case, select
from nipals.checks.conformance.dialects import Dialect
from nipals.checks.conformance.expected import expect
from nipals.checks.conformance.subject import Subject
from nipals.checks.conformance.variants import VARIANTS
from nipals.core.methods import METHODS
from tests.checks.conformance.specimens import specimen
from tests.core import peer_cases
from tests.support import assert_close

PEERS = json.loads(Path(__file__).with_name("peer-values.json").read_text())  # on simulated data
CASES = {case.name: case for case in select(("standard", "missing"))}
skipping = partial(nipals.fit, missing="skip")


def z_scores(table):
    return (table - table.mean(axis=0)) / table.std(axis=0, ddof=1)


def press(X, Y, count, scale=True):
    """A×m."""
    errors = [
        [
            Y[i] - specimen(scale=scale)(np.delete(X, i, 0), np.delete(Y, i, 0), k)["predict"](X[i])
            for i in range(len(X))
        ]
        for k in range(1, count + 1)
    ]
    return np.square(errors).sum(axis=1)


def report_on(key, compute):
    def fit(X, Y, count):
        model = nipals.fit(X, Y, count)
        return {"coef": model.coef, key: compute(model, X, Y)}

    subject = Subject(fit, Dialect(), 1e-6, 10)
    return subject.report([CASES[name] for name in ("several_responses", "cement", "linnerud", "full_rank")])


@pytest.mark.parametrize(
    ("key", "name", "compute"),
    [
        ("vip", "weights", lambda m, *_: m.vip),
        ("explained_x", "cumulative_percent", lambda m, *_: 100 * m.explained_x.cumsum()),
        ("explained_y", "cumulative_fraction", lambda m, *_: m.explained_y.sum()),
        ("explained_y", "by_response_fraction", lambda m, *_: m.explained_y_by_variable.T),
        (
            "explained_y",
            "raw_cumulative_fraction",
            lambda m, X, Y: 1 - m.residuals.var(0).sum() / Y.var(0).sum(),
        ),
        ("hotelling_t2", "population", lambda m, *_: (m.T**2 / m.T.var(axis=0)).sum(axis=1)),
        ("spe", "root", lambda m, *_: np.sqrt(m.spe)),
        ("spe", "dmodx", lambda m, X, _: np.sqrt(m.spe * (len(X) - m.n_components - 1) / m.spe.sum())),
        ("press", "rescaled", lambda m, X, Y: press(X, Y, m.n_components).sum(axis=1)),
        (
            "press",
            "scaled_once_standardised",
            lambda m, X, Y: press(z_scores(X), z_scores(Y), m.n_components, False),
        ),
    ],
)
def test_a_variant_is_named(key, name, compute):
    report = report_on(key, compute)
    assert report.ok, report.first_failure
    assert list(report.variants[key]) == [name]
    assert f"[{name}]" in str(report)


@pytest.mark.parametrize(
    ("key", "compute"),
    [
        ("vip", lambda m, *_: m.vip**2),
        ("explained_x", lambda m, *_: m.explained_x / m.explained_x.sum()),
        ("explained_y", lambda m, *_: m.explained_y * np.nan),
        ("hotelling_t2", lambda m, *_: m.hotelling_t2[1:]),
        ("spe", lambda m, *_: m.spe * 1.01),
        ("spe", lambda m, X, _: m.spe ** (0.5 if len(X) == 13 else 1)),
        ("press", lambda m, *_: (m.residuals**2).sum(axis=0)),
    ],
)
def test_any_other_definition_fails(key, compute):
    assert {(f.check, f.cause) for f in report_on(key, compute).failures} == {(key, "wrong_statistic")}


def test_variants_against_values_from_elsewhere():
    wine = expect(CASES["wine"], Dialect())
    for name, totals in (("rescaled", [95.11, 254.86]), ("scaled_once", [89.48, 245.52])):
        assert VARIANTS["press"][name].compute(wine).layouts[0].sum(axis=1)[:2] == pytest.approx(
            totals, abs=0.005
        )
    table = np.array(PEERS["complete"]["train"])
    expected = expect(Case("", "", table[:, :6], table[:, 6:7], 2), Dialect())
    assert_close(
        VARIANTS["spe"]["dmodx_absolute"].compute(expected).layouts[0],
        np.ravel(PEERS["open_nipals 2.0.2"]["dmodx"]),
    )


@pytest.mark.parametrize(
    ("tool", "keys", "names"),
    [
        (
            "mixOmics 6.35.2",
            {"T": "scores", "P": "loadings", "predict": "predicted"},
            ["mixomics", "mean_fill"],
        ),
        *(
            (
                "process-improve 2.2.0",
                {"coef": "coef", "predict": f"predicted_{rule}"},
                ["present_cells", rule],
            )
            for rule in ("tsr", "scp", "pmp")
        ),
    ],
)
def test_the_treatments_of_blanks_against_peers(tool, keys, names):
    table, new = (np.array(PEERS["missing"][part], dtype=float) for part in ("train", "new"))
    case = Case("data", "", table[:, :6], table[:, 6:], 3, "missing_cells", suite="missing", new_rows=new)
    result = {key: np.array(PEERS[tool][name]) for key, name in {"W": "weights", **keys}.items()}
    subject = Subject(
        lambda *_: result | {"predict": lambda _: result["predict"]}, Dialect(), 1e-9, 10, only=case
    )
    subject.dialect = Dialect("nipals", True, 1, "mixomics")
    report = subject.report([case])
    assert report.ok, report.first_failure
    assert list(report.variants["missing"]) == names


@pytest.mark.parametrize(
    ("method", "options"), [("pls", {}), ("pls", {"responses": 1}), ("pcr", {}), ("pca", {})]
)
@pytest.mark.parametrize("scale", [True, "pareto"])
def test_our_own_fit_passes_the_missing_suite(method, options, scale):
    def fit(X, Y, count):
        return skipping(X, None if method == "pca" else Y, count, method=method, scale=scale)

    report = nipals.conform(fit, "missing", algorithm=method, **options)
    assert set(report.outcomes.values()) == {"right"}, report.first_failure
    assert list(report.variants["missing"]) == ["present_cells", "rotation", "tsr"]


@pytest.mark.parametrize(
    ("fit", "cause"),
    [
        (lambda X, Y, k: skipping(np.where(np.isnan(X), np.nanmean(X, axis=0), X), Y, k), "filled_blanks"),
        (lambda X, Y, k: {"coef": nipals.fit(X, Y, k, missing="drop").coef}, "dropped_rows"),
        (lambda X, Y, k: skipping(np.nan_to_num(X), Y, k), "missing_cells"),
        (nipals.fit, "refused"),
    ],
)
def test_other_treatments_of_blanks_fail(fit, cause):
    assert nipals.conform(fit, "missing").first_failure.cause == cause


@pytest.mark.parametrize(("source", "responses"), [("missing/pls1/ropls", 1), ("missing/pls2/ropls", 3)])
def test_the_triangular_rotation_gives_complete_rows_the_scores_of_ropls(source, responses):
    X, Y, _ = peer_cases.tables("missing")
    theirs, complete = peer_cases.expected(source), ~np.isnan(X).any(axis=1)
    case = Case("data", "", X, Y[:, :responses], 3, suite="missing", new_rows=X[complete])
    ours = expect_with_blanks(case, Dialect(normalisation="wold"), "triangular")
    assert_close(abs(ours.transformed()), abs(theirs["scores"][complete]))
    assert_close(
        X[complete] @ ours.values["coef"] + ours.values["intercept"],
        theirs["fitted"].reshape(len(X), -1)[complete],
    )


@pytest.mark.parametrize("key", ["coef", "predict"])
def test_a_divisor_that_only_blanks_show_is_a_dialect(key):
    def fit(X, Y, count):
        return {key: getattr(skipping(X, Y, count, ddof=0), key)}

    assert nipals.conform(fit, "missing").ok
    assert not nipals.conform(fit, "missing", ddof=1).ok


@pytest.mark.parametrize("scale", [True, "x", False, "pareto"])
@pytest.mark.parametrize("method", ["pls", "pca"])
def test_every_case_with_blanks_has_one_answer_from_any_start(method, scale):
    for case in (case.suited_to(METHODS[method]) for case in select("missing")):
        Y = None if method == "pca" else case.Y
        report = skipping(case.X, Y, case.n_components, method=method, scale=scale).verify()
        assert report.ok, (case.name, report.first_failure)
        assert not any("does not settle" in finding.message for finding in report.findings), case.name
