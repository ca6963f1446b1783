"""The test vectors, read as a stranger would read them, against the 50-digit computation."""

import csv
import json

import mpmath as mp
import numpy as np
import pytest

import nipals
from nipals.checks.conformance.cases import select
from nipals.checks.conformance.dialects import Dialect
from nipals.checks.conformance.keys import STATISTICS
from nipals.checks.conformance.vectors import vector
from nipals.core.methods import METHODS
from tests.checks.conformance.specimens import specimen
from tests.core import peer_cases
from tests.oracle import reference, reference_with_blanks
from tests.oracle_of_press import press

CASES = {case.name: case for case in select(("standard", "hard"))}


def assert_within(record, name, actual, variant=""):
    quantity = record["variants"][name][variant] if variant else record["expected"][name]
    value, tolerance = np.array(quantity["value"]), np.array(quantity["tolerance"])
    signs = (1, -1) if quantity["free_sign"] else (1,)
    assert np.shape(actual) == value.shape
    assert any((abs(sign * actual - value) <= tolerance).all() for sign in signs), name


@pytest.mark.parametrize(
    ("name", "scale", "method", "responses"),
    [(name, True, method, None) for name in CASES for method in METHODS]
    + [(name, True, "pls", 1) for name in CASES if CASES[name].Y.shape[1] > 1]
    + [
        (name, scale, "pls", None)
        for name in ("wine", "tiny_units", "ill_conditioned")
        for scale in ("x", False, "pareto")
    ],
)
def test_every_value_is_within_its_tolerance_of_50_digits(name, scale, method, responses):
    dialect = Dialect(method, scale, 1, "abdi")
    record = vector(CASES[name].suited_to(dialect.method, responses), dialect, 1e-12)
    X, Y, found = np.array(record["X"]), np.array(record["Y"]), record["components_found"]
    if name == "one_ulp_x":  # constant by our rule, though not in exact arithmetic
        X[:, 2] = 0.3
    if not found:
        assert abs((X - X.mean(axis=0)).T @ (Y - Y[0])).max() == 0
        if "coef" in record["expected"]:
            assert_within(record, "coef", np.zeros((X.shape[1], 1)))
            assert_within(record, "intercept", Y.mean(axis=0))
        return
    if record["not_unique"]:  # only what comes before the tie is given
        assert record["expected"].keys() <= {"E_0", "F_0", "singular_value_1"}
        found = 1
    if method == "pcr" and name in (
        "constant_y_only",
        "zero_covariance",
    ):  # there is no c, but there is a PCA
        method, record["expected"] = (
            "pca",
            {k: v for k, v in record["expected"].items() if k[0] in "wtprEs" and "_" in k},
        )
    exact = reference(X, Y, found, "pca" if record["not_unique"] and method == "pcr" else method, scale)
    values = by_name(exact, X, np.array(record["X_new"]))
    for key in record["expected"].keys() - set(STATISTICS) - ({"F_0"} - values.keys()):
        assert_within(record, key, values[key])
    assert record["not_unique"] or {"w_1", "t_1", "p_1", "transform_1"} <= record["expected"].keys()


def by_name(exact, X, X_new):
    """The oracle's results under the names of the vectors."""
    values = {key: exact[key] for key in ("coef", "intercept", "fitted") if key in exact}
    if values:
        values["predict"] = np.vstack(
            [exact["fitted"], exact["fitted"][0] + (X_new[len(X) :] - X[0]) @ exact["coef"]]
        )
    values |= {f"{letter}_{k}": table for letter in "EF" for k, table in enumerate(exact.get(letter, ()))}
    E = exact["E"][0]
    per_unit = np.ptp(E, axis=0) / np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0), np.inf)
    scores = np.vstack([exact["T"], exact["T"][0] + (X_new[len(X) :] - X[0]) * per_unit @ exact["R"]])
    columns = {letter.lower(): exact[letter] for letter in "WTCUPR" if letter in exact} | {
        "transform": scores
    }
    columns |= {"b": exact.get("b", []), "singular_value": exact.get("singular_values", [])}
    return values | {
        f"{key}_{k}": one for key in columns for k, one in enumerate(np.transpose(columns[key]), 1)
    }


@pytest.mark.parametrize("case", select("standard"), ids=lambda case: case.name)
def test_the_statistics_follow_from_the_50_digit_components(case):
    record = vector(case, Dialect(), 1e-12)
    exact = reference(case.X, case.Y, case.n_components)
    x_squares, y_squares = (np.array([(table**2).sum() for table in exact[letter]]) for letter in "EF")
    gains = -np.diff(y_squares)
    assert_within(record, "explained_x", -np.diff(x_squares) / x_squares[0])
    assert_within(record, "explained_y", gains / y_squares[0])
    assert_within(record, "vip", np.sqrt(case.X.shape[1] * exact["W"] ** 2 @ gains / gains.sum()))
    assert_within(record, "hotelling_t2", (exact["T"] ** 2 / exact["T"].var(axis=0, ddof=1)).sum(axis=1))
    assert_within(record, "spe", (exact["E"][-1] ** 2).sum(axis=1))
    assert {"scaled_once", "stepwise"} & record["variants"]["press"].keys()
    for refit in record["variants"]["press"].keys() & {"rescaled", "scaled_once", "stepwise"}:
        in_units = press(case.X, case.Y, case.n_components, refit)
        assert_within(record, "press", in_units, refit)
        assert_within(record, "press", in_units / case.Y.var(axis=0, ddof=1), f"{refit}_standardised")


@pytest.mark.parametrize(("case", "responses"), [("q2/pls1/ropls", 1), ("q2/pls2/ropls", 3)])
def test_the_stepwise_press_of_the_oracle_is_that_of_ropls(case, responses):
    X, Y, _ = peer_cases.tables("complete")
    Y = Y[:, :responses]
    before = [(F**2).sum() for F in reference(X, Y, 3)["F"][:-1]]
    standardised = press(X, Y, 3, "stepwise", folds=7) @ (1 / Y.var(axis=0, ddof=1))
    assert 1 - standardised / before == pytest.approx(peer_cases.expected(case)["q2"], abs=1e-9)


@pytest.mark.parametrize("method", ["pls", "pcr", "pca"])
@pytest.mark.parametrize("case", select("missing"), ids=lambda case: case.name)
def test_every_value_with_blanks_is_that_of_50_digits(case, method):
    case = case.suited_to(METHODS[method])
    record, count = vector(case, Dialect(method), 1e-9), case.n_components
    exact = reference_with_blanks(case.X, None if method == "pca" else case.Y, count, method, case.X_new)
    checked = set()

    def check(name, values, variant=""):
        assert_within(record, name, values, variant)
        checked.add((name, variant))

    for letter in exact.keys() & set("WTPRCUb"):
        for k in range(count):
            check(
                f"{letter.lower()}_{k + 1}",
                exact[letter][k] if letter == "b" else exact[letter].reshape(-1, count)[:, k],
            )
    for key in exact.keys() & {"coef", "intercept", "fitted"}:
        check(key, exact[key])
    for rule in ("", *record["variants"]["transform_1"]):
        by_rule = exact["new_rows"][{"": "tsr", "rotation": "mean_fill"}.get(rule, rule)]
        for k, scores in enumerate(by_rule["T"].T, 1):
            check(f"transform_{k}", scores, rule)
        if method != "pca":
            check("predict", by_rule["predict"], rule)
    variants = {(name, rule) for name, rules in record["variants"].items() for rule in rules}
    assert checked == {(name, "") for name in record["expected"]} | variants


def simpls(X, Y, count):
    """De Jong's (1993) steps at 50 digits, on centred data: the weights, the scores and the coefficients."""
    with mp.workdps(50):
        E, F = (mp.matrix(Z.tolist()) for Z in (X, Y))
        E, F = (Z - mp.ones(len(X), 1) * (mp.ones(1, len(X)) * Z / len(X)) for Z in (E, F))
        S, basis, R, T, coef = E.T * F, [], [], [], mp.zeros(E.cols, F.cols)
        for _ in range(count):
            r = S * mp.eigsy(S.T * S)[1][:, S.cols - 1]
            r /= mp.norm(E * r)
            t = E * r
            v = E.T * t
            for earlier in basis:
                v -= earlier * (earlier.T * v)
            basis.append(v / mp.norm(v))
            S -= basis[-1] * (basis[-1].T * S)
            coef += r * (t.T * F)
            R.append(list(r))
            T.append(list(t))
        return np.array(R, dtype=float), np.array(T, dtype=float), np.array(coef.tolist(), dtype=float)


@pytest.mark.parametrize("name", ["several_responses", "wide", "full_rank", "wine", "ill_conditioned"])
def test_simpls_vectors_match_de_jong_at_50_digits(name):
    case = CASES[name]
    record = vector(case, Dialect("simpls", False, 1, "dejong"), 1e-12)
    R, T, coef = simpls(case.X, case.Y, case.n_components)
    assert_within(record, "coef", coef)
    for k in range(case.n_components):
        for letter, rows in (("w", R), ("r", R), ("t", T)):
            assert_within(record, f"{letter}_{k + 1}", rows[k])


@pytest.mark.parametrize("normalisation", ["wold", "mixomics", "geladi", "dejong"])
def test_each_normalisation_matches_an_independent_implementation(normalisation):
    case = CASES["linnerud"]
    record = vector(case, Dialect("nipals", True, 0, normalisation), 1e-10)
    theirs = specimen(ddof=0, normalisation=normalisation)(case.X, case.Y, 2)
    for letter in "WTCUPR":
        assert_within(record, f"{letter.lower()}_2", theirs[letter][:, 1])
    t, u = theirs["T"][:, 1], theirs["U"][:, 1]
    assert_within(record, "b_2", t @ u / (t @ t))


def test_the_values_are_those_of_trace():
    case = CASES["several_responses"]
    record, trace = vector(case, Dialect(), 1e-6), nipals.trace(case.X, case.Y, 4)
    for name in ("w_4", "t_4", "c_4", "u_4", "b_4", "p_4"):
        np.testing.assert_array_equal(record["expected"][name]["value"], trace[name])


def test_the_command_writes_the_same_numbers_as_json_and_csv(cli, tmp_path):
    folder = tmp_path / "new" / "vectors"
    assert cli("vectors", "-o", folder, "--suite", "hard", "--scale", "none").status == 0
    index = json.loads((folder / "index.json").read_text())
    assert (index["version"], index["dialect"]["scale"]) == (2, False)
    assert "format version 2" in (folder / "README.md").read_text("utf-8")
    assert [case["name"] for case in index["cases"]] == [case.name for case in select("hard")]
    record = json.loads((folder / "huge_units.json").read_text())
    X = np.loadtxt(folder / "huge_units/X.csv", delimiter=",", skiprows=1)
    assert X.tolist() == record["X"] == CASES["huge_units"].X.tolist()
    rows = list(csv.DictReader((folder / "huge_units/expected.csv").read_text().splitlines()))
    assert len(rows) == sum(np.size(quantity["value"]) for quantity in record["expected"].values())
    for row in rows:
        for part in ("value", "tolerance"):
            table = np.array(record["expected"][row["quantity"]][part])
            table = table.reshape(len(np.atleast_1d(table)), -1)
            assert table[int(row["row"]) - 1, int(row["column"]) - 1] == float(row[part])
    assert cli("vectors", "-o", folder, "--suite", "hard").status == 0


def test_other_files_are_never_replaced(cli, tmp_path):
    (tmp_path / "index.json").write_text("{}")
    for target in (tmp_path, tmp_path / "index.json"):
        assert cli("vectors", "-o", target).status == 2
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("index.json", "{}")]
