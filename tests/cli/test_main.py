"""What holds for every command."""

import json
import os
import shlex
import subprocess
import sys

import pytest

import nipals
from nipals.cli import trace
from nipals.cli.main import COMMANDS
from nipals.reading.examples import example_path
from tests.support import ROOT

COMMAND = [sys.executable, "-m", "nipals", "trace", "--example", "wine"]


@pytest.mark.parametrize("name", COMMANDS)
def test_help_ends_with_an_example_that_runs(cli, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if name == "predict":
        assert cli("fit", "--example", "cement", "--save", "model.json").status == 0
        example_path("cement").copy("new.csv")
    program, *arguments = shlex.split(cli(name, "--help").out.splitlines()[-1])
    assert (program, arguments[0]) == ("nipals", name)
    assert cli(*arguments).status == 0


def test_version(cli):
    assert cli("--version").out == f"nipals {nipals.__version__}\n"


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "frobnicate",
        "trace",
        "trace missing.csv --y a",
        "trace --example wine -n x",
        "trace --example wine -n -1",
        "trace --example wine --method islr",
        "trace --example wine --convention sas",
        "trace --example wine -o nowhere/a.xlsx",
        "trace --example wine -o a.csv",
        "fit --example wine --plot a.doc",
        "fit --example wine -o a.xlsx --plot p.pgf",
        "fit --example wine --predict missing.csv",
    ],
)
def test_bad_input_is_one_line_and_status_two(cli, arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = cli(*arguments.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.splitlines()[-1].startswith("nipals: error: ")
    assert not list(tmp_path.iterdir())


def test_ctrl_c(cli, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(trace, "run", interrupt)
    outcome = cli("trace", "--example", "wine")
    assert (outcome.status, outcome.err) == (130, "nipals: interrupted\n")


def test_a_missing_extra_gives_its_install_command(cli, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    assert "pip install matplotlib" in cli("fit", "--example", "wine", "--plot", tmp_path / "a.png").err


def test_a_closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(COMMAND, stdout=writer, stderr=subprocess.PIPE, text=True, cwd=ROOT)
    os.close(writer)
    assert done.returncode == 141
    assert "Error" not in done.stderr


def run_with(redirection, *arguments):
    command = f"{shlex.join([*COMMAND, *map(str, arguments)])} {redirection}"
    return subprocess.run(command, shell=True, capture_output=True, text=True, cwd=ROOT)


@pytest.mark.parametrize("redirection", ["2>&-", "2</dev/null"])
def test_notes_that_cannot_be_shown_leave_the_json_whole(redirection):
    done = run_with(redirection, "--json")
    assert (done.returncode, json.loads(done.stdout)["checks"]["ok"]) == (0, True)


@pytest.mark.parametrize(("redirection", "status"), [(">&-", 0), (">&- 2>&-", 0), ("1</dev/null", 2)])
def test_results_that_cannot_be_shown_cost_no_file(tmp_path, redirection, status):
    done = run_with(redirection, "-o", tmp_path / "a.xlsx")
    assert done.returncode == status
    assert "Error" not in done.stderr
    assert nipals.read_table(tmp_path / "a.xlsx").X.shape == (5, 4)


def test_a_console_without_unicode():
    done = subprocess.run(
        COMMAND, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp437"}, cwd=ROOT
    )
    assert done.returncode == 0
    assert b"E0 = TP' + E" in done.stdout


def test_importing_loads_nothing_heavy():
    code = "import sys, numpy; old = set(sys.modules); import nipals; print(*set(sys.modules) - old)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=ROOT).stdout
    assert {name.partition(".")[0] for name in loaded.split()} - sys.stdlib_module_names - {"numpy"} == {
        "nipals"
    }
