import openpyxl
import pandas as pd
import pytest

import nipals
from nipals.reading.examples import example_path

IRIS = pd.read_csv(example_path("iris"))


def saved(frame, tmp_path):
    frame.to_csv(tmp_path / "a.csv", index=False)
    return tmp_path / "a.csv"


def test_options_reach_the_result(cli):
    options = "-n", 2, "--rule", "max", "--folds", 5, "--seed", 2, "--scale", "x", "--permutations", 19
    record = cli("classify", "--example", "iris", *options, "--json").json
    found = nipals.classify(*nipals.load_example("iris"), 2, rule="max", folds=5, seed=2, scale="x")
    assert record["held_out"] == found.held_out.tolist()
    assert record["permutation_test"]["p_value"] == 1 / 20


def test_numbers_as_classes_and_a_column_of_folds(cli, tmp_path):
    numbers = IRIS.Species.map({"setosa": 10, "versicolor": 2, "virginica": 1})
    path = saved(IRIS.assign(Species=numbers, Day=IRIS.index % 3), tmp_path)
    record = cli("classify", path, "--y", "Species", "--folds", "Day", "-n", 3, "--json").json
    found = nipals.classify(IRIS.iloc[:, 1:5], numbers, 3, folds=IRIS.index % 3)
    assert record["classes"] == ["1", "2", "10"]
    assert record["confusion"] == found.confusion.tolist()


def test_two_classes_with_workbook_and_plot(cli, tmp_path):
    path, book, plot = saved(IRIS[50:], tmp_path), tmp_path / "a.xlsx", tmp_path / "a.png"
    out = cli("classify", path, "--y", "Species", "-o", book, "--plot", plot).out
    assert out.index("Verdict") < out.index("AUC") < out.index("Held-out confusion matrix")
    assert plot.stat().st_size > 10_000
    workbook = openpyxl.load_workbook(book)
    ((sheet, cells),) = workbook.defined_names["confusion"].destinations
    expected = nipals.classify(IRIS.iloc[50:, 1:5], IRIS.Species[50:]).confusion
    assert [[cell.value for cell in row] for row in workbook[sheet][cells]] == expected.tolist()


@pytest.mark.parametrize(
    ("label", "y", "message"),
    [
        ("Setosa", "Species", "where others have 'setosa'"),
        ("rose", "Species", "the class 'rose' has only one row ('F1')"),
        (None, "Species", "missing"),
        ("setosa", "Petal width,Species", "one column of classes"),
    ],
)
def test_messages(cli, tmp_path, label, y, message):
    outcome = cli("classify", saved(IRIS.assign(Species=[label, *IRIS.Species[1:]]), tmp_path), "--y", y)
    assert outcome.status == 2
    assert message in outcome.err


def test_the_readers_advice_works(cli):
    assert "`nipals classify`" in cli("fit", "--example", "iris").err
    with pytest.raises(nipals.InputError, match=r"`nipals.classify`, with classes=True"):
        nipals.read_table(example_path("iris"), "Species")
    found = nipals.classify(*nipals.read_table(example_path("iris"), "Species", classes=True), 2)
    assert found.labels.tolist() == IRIS.Species.tolist()


def test_an_unseen_label_among_new_rows_is_named(cli, tmp_path):
    new = saved(IRIS[:2].assign(Species=["setosa", "rose"]), tmp_path)
    out = cli("classify", "--example", "iris", "-n", 2, "--predict", new).out
    assert "1 of 2 are right. No training row has the label 'rose'" in out
