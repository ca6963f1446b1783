"""A whole live workbook against XlsxWriter writing the same cells, or only its residuals; and commands."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import xlsxwriter
from python_calamine import CalamineWorkbook

import nipals
from nipals.workbook.audit.layout import lay_out
from nipals.workbook.options import Options
from tests.benchmarks.fitting import data, label
from tests.benchmarks.timing import duration, race, show
from tests.engines import Cells

SHAPES = [(60, 401, 1, 10), (500, 50, 5, 6), (263, 19, 1, 10), (2000, 30, 2, 3)]
CLOCKS = {"processor": time.process_time, "elapsed": time.perf_counter}


def bare_numbers(matrices, path):
    with xlsxwriter.Workbook(path) as book:
        for E, F in matrices:
            sheet = book.add_worksheet()
            for i, (e, f) in enumerate(zip(E.tolist(), F.tolist(), strict=True)):
                for j, value in enumerate(e + f):
                    sheet.write_number(i, j, value)


def cells_of(trace):
    """For each sheet of the live book, the row, column and value of each cell that holds something."""
    with np.errstate(all="ignore"):
        book = lay_out(trace, Options("live"))
    return {
        sheet.title: [
            (i, j, value)
            for patch in sheet.patches
            for i, line in enumerate(patch.values.tolist(), patch.row - 1)
            for j, value in enumerate(line, patch.column - 1)
            if value is not None and value != "" and value == value
        ]
        for sheet in book.sheets
    }


def same_cells(sheets, path):
    """Their values alone: XlsxWriter is spared the formulas, styles, names and charts."""
    with xlsxwriter.Workbook(path, {"nan_inf_to_errors": True}) as book:
        for title, cells in sheets.items():
            sheet = book.add_worksheet(title)
            for i, j, value in cells:
                (sheet.write_string if isinstance(value, str) else sheet.write_number)(i, j, value)


def filled(path):
    """How many cells of each sheet hold a number or a text."""
    book = CalamineWorkbook.from_path(path)
    sheets = {title: book.get_sheet_by_name(title).to_python() for title in book.sheet_names}
    return {title: sum(cell != "" for row in rows for cell in row) for title, rows in sheets.items()}


def measure(folder, n, p, m, count):
    """The number of cells, and the times by each clock."""
    trace = nipals.trace(*data(n, p, m), count)
    matrices, sheets = [(trace[f"E_{k}"], trace[f"F_{k}"]) for k in range(count + 1)], cells_of(trace)
    contenders = {
        "ours": lambda: nipals.write_workbook(trace, folder / "ours.xlsx", "live"),
        "same": lambda: same_cells(sheets, folder / "same.xlsx"),
        "residuals": lambda: bare_numbers(matrices, folder / "residuals.xlsx"),
    }
    times = {name: race(contenders, clock=clock) for name, clock in CLOCKS.items()}
    assert (Cells(folder / "ours.xlsx")[f"E_{count}"] == matrices[-1][0]).all()
    counts = filled(folder / "ours.xlsx")
    assert counts == filled(folder / "same.xlsx")
    return sum(counts.values()), times


def books(folder):
    results = {label(*shape): measure(folder, *shape) for shape in SHAPES}
    headers = ["n×p×m, components", "Cells", "Live workbook", "XlsxWriter", "Ratio", "Ratio, E and F alone"]
    for clock in CLOCKS:
        rows, ratios = [], []
        for shape, (cells, times) in results.items():
            ours, same, residuals = times[clock].values()
            ratios.append(same / ours)
            timed = [duration(ours), duration(same), f"{same / ours:.2f}", f"{residuals / ours:.2f}"]
            rows.append([shape, f"{cells:,}", *timed])
        show(f"Workbooks, {clock} time", headers, rows, ratios)


def run():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        books(folder)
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
