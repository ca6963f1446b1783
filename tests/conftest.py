import json
import os
from dataclasses import dataclass

import pytest

from nipals.cli.main import main


def pytest_configure():
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # for parallel workers, which already fill the cores


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run the command in this process: `cli("trace", "--example", "wine").out`."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:  # --help and --version
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run
