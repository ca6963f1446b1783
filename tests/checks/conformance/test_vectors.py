"""The test vectors, read as a stranger would read them, against the 50-digit computation."""

import csv
import json

import mpmath as mp
import numpy as np
import pytest

import nipals
from nipals.checks.conformance.cases import select
from nipals.checks.conformance.dialects import Dialect
from nipals.checks.conformance.vectors import vector
from tests.checks.conformance.specimens import specimen
from tests.oracle import reference

CASES = {case.name: case for case in select(("standard", "hard"))}


def assert_within(record, name, actual):
    quantity = record["expected"][name]
    value, tolerance = np.array(quantity["value"]), np.array(quantity["tolerance"])
    signs = (1, -1) if quantity["free_sign"] else (1,)
    assert np.shape(actual) == value.shape
    assert any((abs(sign * actual - value) <= tolerance).all() for sign in signs), name


@pytest.mark.parametrize(
    ("name", "scale"),
    [(name, True) for name in CASES]
    + [(name, scale) for name in ("wine", "tiny_units", "ill_conditioned") for scale in ("x", False)],
)
def test_every_value_is_within_its_tolerance_of_50_digits(name, scale):
    record = vector(CASES[name], Dialect("nipals", scale, 1, "abdi"), 1e-12)
    X, Y, found = np.array(record["X"]), np.array(record["Y"]), record["components_found"]
    if name == "one_ulp_x":  # constant by our rule, though not in exact arithmetic
        X[:, 2] = 0.3
    if not found:
        assert_within(record, "coef", np.zeros((X.shape[1], 1)))
        assert_within(record, "intercept", Y.mean(axis=0))
        return
    exact = reference(X, Y, found, scale=scale)
    values = {key: exact[key] for key in ("coef", "intercept", "fitted")}
    values["predict"] = np.vstack(
        [exact["fitted"], exact["fitted"][0] + (np.array(record["X_new"])[len(X) :] - X[0]) @ exact["coef"]]
    )
    values |= {f"{letter}_{k}": table for letter in "EF" for k, table in enumerate(exact[letter])}
    for k in range(found):
        values |= {f"{letter.lower()}_{k + 1}": exact[letter][:, k] for letter in "WTCUPR"}
        values |= {f"b_{k + 1}": exact["b"][k], f"singular_value_{k + 1}": exact["singular_values"][k]}
    assert set(record["expected"]) == (
        {"E_0", "F_0", "singular_value_1"} if name == "exact_tie" else set(values)
    )
    for key in record["expected"]:
        assert_within(record, key, values[key])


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
    assert (index["version"], index["dialect"]["scale"]) == (1, False)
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
