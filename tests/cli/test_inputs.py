"""The data options, through the commands that share them."""

import shutil
from argparse import ArgumentParser

import numpy as np
import openpyxl
import pytest

import nipals
from nipals.cli.inputs import add_data_arguments, load
from tests.support import ROOT, assert_close

FILES = ROOT / "tests/user-files"
CLEAN = FILES / "clean.csv"
OPTIONS = ("--y", "Hedonic,Meat,Dessert", "-n", 2, "--json")
NUMBERS = np.loadtxt(CLEAN, delimiter=",", skiprows=1, usecols=range(1, 8), encoding="utf-8")
MODEL = nipals.fit(NUMBERS[:, :4], NUMBERS[:, 4:], 2)
SAME = [*sorted(path.name for path in FILES.glob("same-*")), "ask-totals-row.csv", "ask-mean-and-sd-rows.csv"]


@pytest.mark.parametrize("name", ["clean.csv", *SAME])
def test_files_as_people_save_them(cli, name):
    outcome = cli("fit", FILES / name, *OPTIONS)
    assert_close(outcome.json["coef"], MODEL.coef)
    assert "Using 6 rows" in outcome.err
    assert "4 predictors: Price, Sugar, Alcohol, Acidity" in outcome.err
    assert "3 responses: Hedonic, Meat, Dessert" in outcome.err
    assert ("Left out line 8" in outcome.err) == name.startswith("ask")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("ask-missing.csv", ["line 5", "'Hedonic'", "--missing drop"]),
        ("ask-row-numbers.csv", ['--id "Wine"']),
        ("ask-typo.csv", ["line 4", "'Sugar'", "'5O'"]),
    ],
)
def test_one_message_for_a_file_in_doubt(cli, name, words):
    outcome = cli("fit", FILES / name, *OPTIONS)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert all(word in outcome.err for word in words)


def test_dropped_rows_are_recorded_everywhere(cli, tmp_path):
    note = "Left out 1 row with missing values: White D."
    path = tmp_path / "out.xlsx"
    outcome = cli("trace", FILES / "ask-missing.csv", *OPTIONS[:-1], "--missing", "drop", "-o", path)
    cells = [cell for sheet in openpyxl.load_workbook(path) for row in sheet.values for cell in row]
    assert note in outcome.err
    assert note in outcome.out
    assert any(note in str(cell) for cell in cells)


def test_our_workbook_brings_its_settings_and_options_win(cli, tmp_path):
    path, settings = tmp_path / "ours.xlsx", ("--method", "pcr", "--scale", "x")
    first = cli("trace", CLEAN, *OPTIONS, *settings, "-o", path).json
    assert_close(cli("fit", path, "--json").json["coef"], first["coef"])
    changed = cli("fit", path, "--json", "--method", "pls", "--scale", "both", "-n", 1).json
    assert_close(changed["coef"], nipals.fit(NUMBERS[:, :4], NUMBERS[:, 4:], 1).coef)


@pytest.mark.parametrize("victim", ["data", "new", "y"])
def test_no_input_is_overwritten(cli, tmp_path, victim):
    paths = {name: shutil.copy(CLEAN, tmp_path / f"{name}.csv") for name in ("data", "new", "y")}
    inputs = (paths["data"], "--y-file", paths["y"], "--predict", paths["new"])
    outcome = cli("fit", *inputs, *OPTIONS, "-o", paths[victim])
    assert (outcome.status, "is an input file" in outcome.err) == (2, True)
    assert paths[victim].read_bytes() == CLEAN.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"), [((), "give a FILE"), ((CLEAN, "--example", "wine"), "not both")]
)
def test_one_source_is_needed(cli, arguments, message):
    outcome = cli("fit", *arguments, "-n", 1)
    assert (outcome.status, message in outcome.err) == (2, True)


def parse(*arguments, **keywords):
    parser = ArgumentParser()
    add_data_arguments(parser, **keywords)
    return parser.parse_args([str(argument) for argument in arguments])


def test_an_examples_group_is_set_aside():
    X, Y = nipals.load_example("questionnaires")
    job = load(parse("--example", "questionnaires"))
    assert (job.X.tolist(), job.Y.tolist(), job.X.notes) == (X.tolist(), Y.tolist(), X.notes)
    assert len(job.labels) == len(X)
    job = load(parse("--example", "questionnaires"), labels=X.column_names[0])
    assert job.X.column_names == X.column_names[1:]


def test_many_files_and_no_count():
    args = parse(CLEAN, "b.xlsx", "--y", "Meat", files=True, components=False)
    assert (len(args.files), load(args).n_components) == (2, None)
    with pytest.raises(SystemExit):
        parse("-n", 2, components=False)


FAULTS = FILES / "faults"


def test_the_sheets_are_named(cli):
    path = FAULTS / "test-sheet.xlsx"
    new = ("--predict", path, "--predict-sheet", "Test")
    outcome = cli("fit", path, "--y", "Fat", "--sheet", "Train", *new, "-n", 1, "--json")
    assert f"6 rows of {path}, sheet 'Train'" in outcome.err
    assert f"2 rows of {path}, sheet 'Test'" in outcome.err
    assert len(outcome.json["predictions"]) == 2


def test_negative_codes_are_values_and_no_options(cli):
    codes = ("--missing-values", "-99,-999", "--missing", "drop")
    assert "Using 8 rows" in cli("fit", FAULTS / "missing-code.csv", "--y", "loyalty", *codes, "-n", 1).err


@pytest.fixture
def spectra(tmp_path):
    names = [f"x_{j:03}" for j in range(1, 101)] + ["water", "protein", "fat", "batch"]
    values = np.random.default_rng(0).random((80, 104))
    values[:, -1], values[:60, 0] = np.arange(80) % 4, np.nan
    np.savetxt(tmp_path / "meat.csv", values, "%.4g", ",", header=",".join(names), comments="")
    return tmp_path / "meat.csv", "--y", "fat", "--missing", "drop"


def test_predictors_are_described_as_runs_and_long_lists_are_shortened(cli, spectra):
    outcome = cli("fit", *spectra, "-n", 1)
    for shown in (outcome.err, " ".join(outcome.out.split())):
        assert "x_001 to x_100, water, protein, batch" in shown
        assert "line 13 and 48 more." in shown
    assert '--x "x_001:x_100"' in outcome.err
    assert "line 61." in cli("fit", *spectra, "-n", 1, "--json").out


@pytest.mark.parametrize("count", [(), ("-n", 1)])
@pytest.mark.parametrize("command", ["fit --folds", "cv --folds", "correlate --bootstraps 0 --group"])
def test_folds_and_groups_are_never_predictors(cli, spectra, command, count):
    name, *option = command.split()
    outcome = cli(name, *spectra, *option, "batch", "--x", "water,protein,batch", *count)
    assert (outcome.status, "2 predictors: water, protein\n" in outcome.err) == (0, True)


def test_a_star_that_the_shell_left_alone(cli, tmp_path):
    for name in ("ann.xlsx", "bo.xlsx", "~$bo.xlsx"):
        shutil.copy(ROOT / "tests/formats/1/wine-marked.xlsx", tmp_path / name)
    outcome = cli("check", tmp_path / "*.xlsx")
    assert (outcome.status, "ann.xlsx" in outcome.out, "bo.xlsx" in outcome.out) == (1, True, True)
    assert "~$" not in outcome.out
    assert "is an input" in cli("check", tmp_path / "*.xlsx", "-o", tmp_path / "bo.xlsx").err
