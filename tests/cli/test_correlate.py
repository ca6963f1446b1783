import shlex

import openpyxl
import pytest

import nipals
from nipals.cli.correlate import EXAMPLE
from nipals.reading.examples import example_path
from tests.support import assert_close

QUICK = ("--permutations", 99, "--bootstraps", 50)


def test_the_example_prints_its_tables_and_writes_a_workbook(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = cli(*shlex.split(EXAMPLE)[1:])
    assert outcome.status == 0
    for text in ("simulated", "1,000 permutations, seed 0", "Kaiser", "Stable", "Dimension 2: group means"):
        assert text in outcome.out
    assert openpyxl.load_workbook("questionnaires.xlsx").defined_names["x_saliences"]


def test_json_from_a_file_is_what_the_function_gives(cli):
    columns = ("--y", "Teamwork:Mornings", "--group", "Group", "--seed", 3, "-n", 2)
    record = cli("correlate", example_path("questionnaires"), *columns, *QUICK, "--json").json
    groups = ["Sales"] * 20 + ["Finance"] * 20 + ["Research"] * 20
    X, Y = nipals.load_example("questionnaires")
    result = nipals.correlate(X, Y, permutations=99, bootstraps=50, seed=3, n_components=2, groups=groups)
    names = (
        "singular_values p_values omnibus_p_value x_saliences y_latent x_contributions y_bootstrap_ratios R"
    )
    for name in names.split():
        assert_close(record[name], getattr(result, name))
    assert_close(record["x_intervals"]["low"], result.x_intervals.low)
    assert_close(record["groups"]["y_intervals"]["high"], result.groups.y_intervals.high)
    assert (record["seed"], record["x_names"], record["checks"]["ok"]) == (3, list(X.column_names), True)
    assert record["groups"]["names"] == ["Sales", "Finance", "Research"]


def test_resampling_can_be_switched_off(cli):
    arguments = ("correlate", "--example", "questionnaires", "--permutations", 0, "--bootstraps", 0)
    record, text = cli(*arguments, "--json").json, cli(*arguments).out
    assert [record[name] for name in ("p_values", "x_bootstrap_ratios", "x_intervals", "groups")] == [
        None
    ] * 4
    assert "Salience" in text
    assert "Omnibus" not in text
    assert "Bootstrap" not in text


def test_the_charts_can_be_saved(cli, tmp_path):
    pytest.importorskip("matplotlib")
    path = tmp_path / "charts.svg"
    arguments = ("--example", "questionnaires", "--group", "Group", "-n", 1, "--plot", path)
    assert cli("correlate", *arguments, *QUICK).status == 0
    for text in ("Kaiser line", "Significant", "Finance", "Bootstrap ratios of Y, dimension 1"):
        assert text in path.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(("--group", "Team"), "Team"), (("--bootstraps", 1), "2 or more"), (("--seed", -1), "seed must be")],
)
def test_unusable_options_get_one_line_and_status_2(cli, arguments, message):
    outcome = cli("correlate", "--example", "questionnaires", *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err.splitlines()[-1]
