"""The JSON-lines protocol, with programs that misbehave."""

import os
import shlex
import sys
from contextlib import closing

import pytest

import nipals
from nipals.checks.conformance.cases import select
from nipals.checks.conformance.child_process import Child, Command
from nipals.checks.conformance.keys import EVERY_KEY

CASES = {case.name: case for case in select(("standard", "hard"))}
PROGRAM = """
import json, os, sys, time
for line in sys.stdin:
    request = json.loads(line)
    answer = {"id": request["id"], "intercept": [os.getpid()] * len(request["Y"][0])}
    if len(request["X"]) == 5:
        exec(sys.argv[1])
    print(json.dumps(answer), flush=True)
"""


class Asked(Child):
    def __call__(self, case):
        return super().__call__(case, "nipals", EVERY_KEY)


def child(on_wine, timeout=10, start=""):
    return closing(
        Asked(Command(shlex.join([sys.executable, "-S", "-c", start + PROGRAM, on_wine])), timeout)
    )


@pytest.mark.parametrize(
    ("misbehaviour", "trouble", "detail"),
    [
        ("1 / 0", "crash", "ZeroDivisionError"),
        ("os._exit(0)", "crash", "status 0"),
        ("print('Loading...')", "", ""),
        ("print('{1, 2}', end='')", "", ""),
        ("print(json.dumps({'level': 'info'}))", "", ""),
        ("os.write(1, b'\\xff\\xfe\\n')", "", ""),
        ("print(json.dumps(answer)[:-1] + ', \"W\": ' + '[' * 100000)", "garbage", "not a JSON object"),
        ("answer['id'] += 1", "garbage", "with id 2"),
        ("answer['W'] = {'a': 1}", "garbage", "W is not a table"),
        ("answer['W'] = [[1, 2]]", "shape", "(1, 2), not (4, 3)"),
        ("answer['refused'] = 'NaN in an index'", "refused", "NaN in an index"),
        ("answer['refused'] = ''", "crash", "no message"),
        ("answer['error'] = 'too few rows'", "crash", "too few rows"),
        ("answer['skip'] = 'not today'", "skipped", "not today"),
        ("sys.stderr.write('x' * 10**6); print()", "", ""),
    ],
)
def test_trouble_is_reported_and_the_next_case_still_runs(misbehaviour, trouble, detail):
    with child(misbehaviour) as ask:
        before, answer, after = (ask(CASES[name]) for name in ("tall", "wine", "cement"))
    assert (before.trouble, answer.trouble, after.trouble) == ("", trouble, "")
    assert detail in answer.detail


@pytest.mark.skipif(sys.platform == "win32", reason="signal 0 is POSIX")
def test_a_program_that_hangs_is_ended_and_replaced():
    with child("time.sleep(60)") as ask:
        first = int(ask(CASES["tall"]).values["intercept"][0])
        ask.timeout = 0.2
        assert ask(CASES["wine"]).trouble == "hang"
        ask.timeout = 10
        second = int(ask(CASES["tall"]).values["intercept"][0])
    for process in (first, second):
        with pytest.raises(ProcessLookupError):
            os.kill(process, 0)


def test_a_slow_start_is_no_hang_even_after_a_crash():
    with child("1 / 0", 0.3, "import time; time.sleep(0.6)") as ask:
        assert [ask(CASES[name]).trouble for name in ("tall", "wine", "tall")] == ["", "crash", ""]


def test_null_is_not_finite_and_warnings_are_kept():
    with child("answer |= {'intercept': [1, None, 3], 'warnings': ['slow']}") as ask:
        answer = ask(CASES["wine"])
    assert (list(answer.values), answer.finite, answer.warnings) == (["intercept"], {}, ("slow",))


def test_no_shell_reads_the_command(tmp_path):
    words = shlex.join([sys.executable, "-S", "-c", "import sys; print(sys.argv[1:])"])
    with closing(Asked(Command(f"{words} $HOME > {tmp_path / 'made'}"), 10)) as ask:
        assert "'$HOME', '>'" in ask(CASES["wine"]).detail
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("line", ["", "'unclosed", "no-such-program-anywhere", None])
def test_a_command_that_cannot_start_is_bad_input(line):
    with pytest.raises(nipals.InputError, match="cannot"):
        nipals.conform(Command(line))
