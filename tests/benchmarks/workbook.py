"""A whole live workbook against XlsxWriter writing only its residual matrices, and the whole command."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import xlsxwriter

import nipals
from tests.benchmarks.fitting import data, label
from tests.benchmarks.timing import duration, race, show
from tests.engines import Cells

SHAPES = [(60, 401, 1, 10), (500, 50, 5, 6), (263, 19, 1, 10), (2000, 30, 2, 3)]


def bare_numbers(matrices, path):
    with xlsxwriter.Workbook(path) as book:
        for E, F in matrices:
            sheet = book.add_worksheet()
            for i, (e, f) in enumerate(zip(E.tolist(), F.tolist(), strict=True)):
                for j, value in enumerate(e + f):
                    sheet.write_number(i, j, value)


def measure(folder, n, p, m, count):
    trace = nipals.trace(*data(n, p, m), count)
    matrices = [(trace[f"E_{k}"], trace[f"F_{k}"]) for k in range(count + 1)]
    times = race(
        {
            "ours": lambda: nipals.write_workbook(trace, folder / "ours.xlsx", "live"),
            "theirs": lambda: bare_numbers(matrices, folder / "theirs.xlsx"),
        }
    )
    assert (Cells(folder / "ours.xlsx")[f"E_{count}"] == matrices[-1][0]).all()
    return times["ours"], times["theirs"]


def run():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        times = [measure(folder, *shape) for shape in SHAPES]
        rows = [
            [label(*s), duration(a), duration(b), f"{b / a:.2f}"]
            for s, (a, b) in zip(SHAPES, times, strict=True)
        ]
        headers = ["n×p×m, components", "Live workbook", "XlsxWriter", "Ratio"]
        show("Workbooks", headers, rows, [b / a for a, b in times])
        commands = [
            "trace --example wine -o wine.xlsx",
            "fit --example linnerud",
            "cv --example linnerud",
            "compare --example cement",
            "correlate --example questionnaires",
            "worksheet --example wine -o exercise.xlsx",
            "vectors -o vectors",
        ]

        # With bytecode cached, as it is after `pip install`.
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": name}

        def command(line):
            arguments = [sys.executable, "-m", "nipals", *line.split()]
            return lambda: subprocess.run(
                arguments, cwd=folder, env=environment, capture_output=True, check=True
            )

        times = race({line: command(line) for line in commands}, 0, 5)
        show(
            "Whole commands", ["Command", "Time"], [[f"`nipals {c}`", duration(t)] for c, t in times.items()]
        )


if __name__ == "__main__":
    run()
