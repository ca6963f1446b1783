"""`nipals trace` and `nipals fit`."""

import pytest

import nipals
from nipals.reading.examples import example_path
from tests.engines import Cells
from tests.oracle import reference
from tests.support import assert_close

WINE = (example_path("wine"), "--y", "Hedonic,Meat,Dessert")
X, Y = nipals.load_example("wine")


def test_trace_prints_proves_and_writes(cli, tmp_path):
    outcome = cli("trace", *WINE, "-n", 4, "-o", tmp_path / "audit.xlsx", "--plot", tmp_path / "audit.png")
    assert outcome.status == 0
    for text in ("-0.5137", "leading singular vector of E′F", "rank is 3", "95.83%"):
        assert text in outcome.out
    assert Cells(tmp_path / "audit.xlsx").status.startswith("OK")
    assert (tmp_path / "audit.png").read_bytes().startswith(b"\x89PNG")


def test_json(cli):
    record = cli("trace", *WINE, "-n", 2, "--scale", "x", "--json", "--convention", "r-pls").json
    expected = reference(X, Y, 2, scale="x")
    assert_close(record["coef"], expected["coef"])
    assert_close(record["steps"][1]["w"], expected["W"][:, 1])
    assert (record["y_names"], record["checks"]["ok"]) == (["Hedonic", "Meat", "Dessert"], True)
    assert "loading.weights" in record["convention"]


def test_a_workbook_is_input_and_brings_its_settings(cli, tmp_path):
    first = cli(
        "trace", *WINE, "-n", 2, "--method", "pcr", "--scale", "none", "--json", "-o", tmp_path / "a.xlsx"
    )
    assert cli("trace", tmp_path / "a.xlsx", "--json").json["coef"] == first.json["coef"]


def test_explain(cli):
    assert "w_1[Price] = −4.666 ÷ 9.083 = −0.5137" in cli("trace", *WINE, "--explain").out


@pytest.mark.parametrize("command", ["trace", "fit"])
def test_the_input_is_never_overwritten(cli, tmp_path, command):
    path = nipals.write_workbook(nipals.trace(X, Y), tmp_path / "a.xlsx")
    before = path.read_bytes()
    assert cli(command, path, "-o", path).status == 2
    assert path.read_bytes() == before


def test_fit_predicts_by_column_name(cli, tmp_path):
    (tmp_path / "new.csv").write_text("Wine,Acidity,Alcohol,Sugar,Price\nNew,7,13,7,7\n")
    record = cli("fit", *WINE, "-n", 2, "--predict", tmp_path / "new.csv", "--json").json
    assert_close(record["predictions"], reference(X, Y, 2)["fitted"][:1])
    assert "Predictions" in cli("fit", *WINE, "--predict", tmp_path / "new.csv").out


def test_how_a_books_size_was_chosen_is_not_said_of_another_model(cli, tmp_path):
    assert "Cross-validation" in cli("fit", *WINE, "-o", tmp_path / "a.xlsx").out
    assert any(
        "Cross-validation" in str(cell.value) for cell in Cells(tmp_path / "a.xlsx").book["Summary"]["A"]
    )
    assert " chose " not in cli("fit", tmp_path / "a.xlsx", "-n", 3).out
