"""`nipals fit` and `nipals predict`, from a file to predictions next week."""

import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.cross_decomposition import PLSRegression

import nipals
from tests.support import ROOT, assert_close, problem

FIT = ("fit", "train.csv", "--y", "y", "-n", 2)


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    """30 rows in train.csv and 10 in new.csv, whose columns are in another order."""
    monkeypatch.chdir(tmp_path)
    X, Y = problem(0, 40, 5, 1)
    table = pd.DataFrame(X, pd.Index([f"s{i}" for i in range(1, 41)], name="Sample"), list("abcde"))
    table["site"], table["y"] = ["north", "south", "west", "south"] * 10, Y
    table[:30].to_csv("train.csv")
    table[30:].iloc[:, ::-1].to_csv("new.csv")
    return table


def by_sklearn(table, training):
    X = pd.get_dummies(table.drop(columns="y"), drop_first=True).astype(float)
    return PLSRegression(2).fit(X.loc[training], table["y"][training]).predict(X[30:])


def test_new_rows_are_tested_against_the_reference_values_that_they_have(cli, table):
    new = table[30:].astype({"y": object})
    new.iloc[[0, 1], -1] = ["pending", None]
    new.iloc[2, 0] += 50 * table["a"].std()
    new.to_csv("new.csv")
    found = cli(*FIT, "--predict", "new.csv", "--json").json["new_rows"]
    predicted = by_sklearn(pd.concat([table[:30], new.assign(y=0.0)]), table.index[:30])
    errors = (predicted - table["y"][30:])[2:]
    assert_close(np.ravel(found["predicted"]), predicted)
    assert_close([*found["rmse"], *found["bias"]], [np.sqrt(np.mean(errors**2)), errors.mean()])
    assert_close(found["slope"], np.polyfit(table["y"][32:], predicted[2:], 1)[:1])
    assert found["unusual"][2]
    text = cli(*FIT, "--predict", "new.csv").out
    assert all(words in text for words in ("RMSEP", "lower 95%", "s33 (", "'pending'"))
    assert "flatters" in cli(*FIT, "--predict", "train.csv").out
    assert "flatters" not in text


def test_a_code_among_the_reference_values_is_asked_about(cli, table):
    table[30:].assign(y=[-9999, *table["y"][31:]]).to_csv("new.csv")
    assert "--missing-values" in cli(*FIT, "--predict", "new.csv").err
    assert len(nipals.read_table("train.csv", "y").read_new_rows("new.csv")) == 10  # it reads X alone
    assert cli(*FIT, "--missing-values", -9999, "--save", "m.json").status == 0
    assert cli("predict", "m.json", "new.csv", "--json").json["observed"][0] == [None]


@pytest.mark.parametrize("options", [(), ("--missing", "skip"), ("--x", "a:e", "--preprocess", "msc")])
def test_predict_gives_what_fit_gave(cli, table, options):
    if "skip" in options:
        table[30:].assign(a=[None, *table["a"][31:]]).to_csv("new.csv")
    first = cli(*FIT, *options, "--save", "m.json", "--predict", "new.csv", "--level", 0.99, "--json")
    assert cli("predict", "m.json", "new.csv", "--level", 0.99, "--json").json == first.json["new_rows"]
    assert cli("predict", "m.json", "new.csv", "-o", "p.xlsx").status == 0
    assert "Predictions" in openpyxl.load_workbook("p.xlsx").sheetnames


def test_a_model_saved_in_python_keeps_its_coding(cli, table):
    loaded = nipals.load_model(
        nipals.save_model(nipals.fit(*nipals.read_table("train.csv", "y"), 2), "m.json")
    )
    expected = by_sklearn(table, table.index[:30])
    assert_close(loaded.predict(loaded.read_new_rows("new.csv"))[:, 0], expected)
    assert cli("predict", "m.json", "new.csv", "--rows", "s31:s33", "--json").json["row_names"][-1] == "s33"
    table[30:].assign(site="east").to_csv("new.csv")
    assert "knows only north, south, west" in cli("predict", "m.json", "new.csv").err


def test_the_csv_has_every_digit_and_no_formula(cli, table):
    labels = ["=1+1", "@a", "-2+3", " +x", "007", 'a,"b"', "é", "-4", "i", "j"]
    table[30:].set_axis(pd.Index(labels, name="Sample")).to_csv("new.csv")
    expected = cli(*FIT, "--predict", "new.csv", "-o", "p.csv", "--json").json["predictions"]
    with open("p.csv", encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)
    assert header == ["Row", "y", "y, lower 95%", "y, upper 95%", "y, observed", "T²", "SPE", "Unusual"]
    assert [row[0] for row in rows] == ["'=1+1", "'@a", "'-2+3", "'+x", *labels[4:]]
    assert [row[1:2] for row in rows] == expected


def test_outputs_replace_only_their_own_kind(cli, tmp_path):
    before = (tmp_path / "new.csv").read_bytes()
    for options in (("-o", "new.csv"), ("-o", "new.csv", "--predict", "new.csv", "--force")):
        assert cli(*FIT, *options).status == 2
    assert cli(*FIT, "--save", "new.csv", "--force").status == 2
    assert (tmp_path / "new.csv").read_bytes() == before
    assert [cli(*FIT, "-o", "p.csv", "--save", "m.json").status for _ in range(2)] == [0, 0]
    assert len(pd.read_csv("p.csv")) == 30


def test_excluded_rows_take_no_part_and_are_recorded(cli, table):
    spoiled = table[:30].astype({"a": object})
    spoiled.loc["s2", "a"], spoiled.loc["s6", "site"] = "broken", "moon"
    spoiled.to_csv("train.csv")
    found = cli(
        *FIT, "--exclude", "s2", "--exclude", "s5:s7", "--predict", "new.csv", "--json", "-o", "a.xlsx"
    )
    kept = table.index[:30].drop(["s2", "s5", "s6", "s7"])
    assert_close(np.ravel(found.json["predictions"]), by_sklearn(table, kept))
    record = "Left out 4 rows on request: s2, s5, s6, s7."
    assert record in found.json["notes"]
    assert record in nipals.read_table("a.xlsx").notes[0]
    for rows, message in (("3", "the rows are s1, s2"), ("s1:s30", "leaves no row"), ("", "names no row")):
        assert message in cli(*FIT, "--exclude", rows).err


def test_rows_without_labels_keep_their_numbers(cli, table):
    table.to_csv("train.csv", index=False)
    found = cli(
        *FIT, "--exclude", "2,31:40", "--predict", "train.csv", "--predict-rows", "31:40", "--json"
    ).json
    assert (found["row_names"][:2], found["predicted_rows"][0]) == (["1", "3"], "31")
    assert_close(np.ravel(found["predictions"]), by_sklearn(table, table.index[:30].drop("s2")))


@pytest.mark.parametrize("options", [(), ("--scale", "pareto")], ids=["audit", "values"])
def test_a_number_that_nobody_chose_is_not_inherited(cli, options):
    def inherited(*given):
        assert cli("trace", "train.csv", "--y", "y", *options, *given, "-o", "a.xlsx").status == 0
        assert cli("trace", "a.xlsx", "-o", "b.xlsx").status == 0
        found = cli("fit", "b.xlsx", "--json").json
        return found["n_components"], found["verdict"]["chosen_by"]

    assert inherited()[1] == "cv"
    assert inherited("-n", 4) == (4, "given")


def test_a_book_of_the_first_format_keeps_its_number_and_says_so(cli):
    books = ROOT / "tests/formats/1"
    found = cli("fit", books / "wine.xlsx", "--json")
    assert found.json["n_components"] == 3
    assert "give -n cv" in found.err
    assert cli("fit", books / "cement-pcr.xlsx", "--json").json["verdict"]["chosen_by"] == "given"


def test_the_verdict_uses_the_folds_that_were_given(cli):
    verdict = cli(*FIT, "--folds", "site", "--group", "site", "--json").json["verdict"]
    data = nipals.read_table("train.csv", "y", labels="site")
    assert_close(verdict["q2"], nipals.cross_validate(*data, 2, folds=data.labels).q2[2])
    assert cli(*FIT, "--group", "site", "--json").json["x_names"] == list("abcde")


def test_a_saved_classifier_reads_the_classes_of_new_rows(cli, table):
    table[30:].assign(site=["moon", None, *table["site"][32:]]).to_csv("new.csv")
    first = cli(
        "classify", "train.csv", "--y", "site", "--save", "m.json", "--predict", "new.csv", "--json"
    ).json
    found = cli("predict", "m.json", "new.csv", "--json", "-o", "p.csv").json
    assert found == first["new_rows"]
    assert found["observed_classes"] == ["moon", None, *table["site"][32:]]
    expected = nipals.classify(table[:30].drop(columns="site"), table["site"][:30]).predict(table[30:])
    assert pd.read_csv("p.csv")["Class"].tolist() == expected.tolist()
    right = np.count_nonzero(expected[2:] == table["site"][32:])
    assert f"{right} of 9 are right" in cli("predict", "m.json", "new.csv").out


def test_permutations(cli):
    assert cli(*FIT, "--permutations", 19, "--json").json["permutation_test"]["p_value"] == 1 / 20
