"""`nipals conform`."""

import sys

import openpyxl
import pytest

from nipals.checks.conformance.child_process import adapter_source

MODULE = """
from tests.checks.conformance.specimens import specimen

print("importing")

def fit(X, Y, count):
    print("fitting")
    return specimen("pinv")(X, Y, count)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "chatty_pls.py").write_text(MODULE)
    (tmp_path / "broken_pls.py").write_text("def fit(:")
    yield tmp_path
    sys.modules.pop("chatty_pls", None)


def test_a_right_implementation_exits_0(cli):
    outcome = cli("conform", "nipals:fit", "--suite", "hard")
    assert outcome.status == 0
    assert "19 of 19 cases right" in outcome.out


@pytest.mark.parametrize("target", ["chatty_pls:fit", "./chatty_pls.py:fit"])
def test_a_fault_exits_1_and_prints_cannot_spoil_the_json(cli, target):
    outcome = cli("conform", target, "--suite", "hard", "--json")
    assert outcome.status == 1
    assert outcome.json["first_failure"]["cause"] == "pinv"


def test_a_scope_is_declared(cli):
    options = (
        "--responses 1 --ignore U,R --ignore huge_units --accept pinv --precision single --suite hard --json"
    )
    outcome = cli("conform", "chatty_pls:fit", *options.split())
    assert (outcome.status, list(outcome.json["accepted"])) == (0, ["pinv"])
    assert list(outcome.json["scope"].values()) == [1, ["U", "R", "huge_units"], ["pinv"], "single"]


def test_pins_and_the_workbook(cli, folder):
    outcome = cli("conform", "nipals:fit", "--suite", "hard", "--scale", "none", "--json", "-o", "out.xlsx")
    assert (outcome.status, outcome.json["dialect"]["scale"]) == (1, False)
    assert {"Findings", "exact_tie"} <= set(openpyxl.load_workbook(folder / "out.xlsx").sheetnames)


@pytest.mark.parametrize("language", ["r", "node", "octave", "matlab", "python"])
def test_an_adapter_is_printed(cli, language):
    assert cli("conform", "--adapter", language).out == adapter_source(language) != ""


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "required"),
        (("nipals:fit", "--command", "node"), "not allowed"),
        (("nipals",), "MODULE:NAME"),
        (("no_such_module:fit",), "No module"),
        (("absent.py:fit",), "no file"),
        (("broken_pls:fit",), "SyntaxError"),
        (("nipals:absent",), "no attribute"),
        (("nipals:__version__",), "not str"),
        (("--command", "no-such-program-anywhere"), "cannot run"),
        (("--command", ""), "cannot read"),
        (("nipals:fit", "--ignore", "nothing"), "ignore must"),
        (("nipals:fit", "--algorithm", "opls", "--suite", "missing"), "missing cells are defined for"),
        (("nipals:fit", "--tolerance", "-1"), "tolerance"),
        (("nipals:fit", "-o", "absent/out.xlsx"), "no folder"),
    ],
)
def test_bad_input_exits_2_with_one_line(cli, arguments, words):
    outcome = cli("conform", *arguments)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert words in outcome.err
