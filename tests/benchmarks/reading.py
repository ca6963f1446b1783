"""`read_table` against `numpy.loadtxt`, on simulated tables. Run: python -m tests.benchmarks.reading"""

import tempfile
from pathlib import Path

import numpy as np

from nipals import read_table
from tests.benchmarks.timing import duration, race, show

CASES = [(100_000, 200, False), (100_000, 200, True), (10_000, 200, False), (200, 10_000, False)]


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


def run():
    with tempfile.TemporaryDirectory() as folder:
        rows = [compare(Path(folder) / "table.csv", *case) for case in CASES]
    show("Reading a clean CSV file", ["Table", "read_table", "numpy.loadtxt", "Ours ÷ numpy's"], rows)


if __name__ == "__main__":
    run()
