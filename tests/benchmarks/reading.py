"""`read_table` against numpy and pandas, on simulated tables. Run: python -m tests.benchmarks.reading"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from nipals import read_table
from tests.benchmarks.timing import duration, race, show

CASES = [(100_000, 200, False), (100_000, 200, True), (10_000, 200, False), (200, 10_000, False)]
SHEETS = [(300, 1_000), (5_000, 100), (100, 10)]


def write(path, n, p, labelled):
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        print(*["Sample"][:labelled], *(f"x{j}" for j in range(1, p)), "y", sep=",", file=file)
        numbers = ",".join(["%.6g"] * p)
        for i in range(n):
            print(f"s{i}," * labelled + numbers % tuple(rng.normal(size=p).tolist()), file=file)


def compare(path, n, p, labelled):
    write(path, n, p, labelled)
    columns = range(1, p + 1) if labelled else None
    contenders = {
        "ours": lambda: read_table(path, "y"),
        "numpy": lambda: np.loadtxt(path, delimiter=",", skiprows=1, usecols=columns),
    }
    np.testing.assert_array_equal(np.hstack([*contenders["ours"]()]), contenders["numpy"]())
    times = race(contenders)
    name = f"{n:,} × {p:,}" + ", with row labels" * labelled
    return name, duration(times["ours"]), duration(times["numpy"]), f"{times['ours'] / times['numpy']:.2f}"


def compare_sheet(path, n, p):
    write(path.with_suffix(".csv"), n, p, labelled=True)
    pd.read_csv(path.with_suffix(".csv")).to_excel(path, index=False, engine="openpyxl")
    contenders = {
        "ours": lambda: read_table(path, "y"),
        "pandas": lambda: pd.read_excel(path, index_col=0, engine="openpyxl"),
    }
    np.testing.assert_array_equal(np.hstack([*contenders["ours"]()]), contenders["pandas"]())
    times = race(contenders)
    ours, theirs = times["ours"], times["pandas"]
    return f"{n:,} × {p:,}", duration(ours), duration(theirs), f"{theirs / ours:.1f}"


def run():
    with tempfile.TemporaryDirectory() as folder:
        rows = [compare(Path(folder) / "table.csv", *case) for case in CASES]
        sheets = [compare_sheet(Path(folder) / "table.xlsx", *case) for case in SHEETS]
    show("Reading an .xlsx file", ["Table", "read_table", "pandas.read_excel", "Times as fast"], sheets)
    show("Reading a clean CSV file", ["Table", "read_table", "numpy.loadtxt", "Ours ÷ numpy's"], rows)


if __name__ == "__main__":
    run()
