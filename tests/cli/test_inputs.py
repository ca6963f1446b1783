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
        ("ask-row-numbers.csv", ["--id 'Wine'"]),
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
