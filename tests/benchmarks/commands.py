"""Every analysis command from start to exit. Run: python -m tests.benchmarks commands"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import xlsxwriter

from tests.benchmarks.timing import show
from tests.benchmarks.validation import simulate

SHAPES = [(300, 1_000, 1), (5_000, 100, 4)]
FORMS = [("csv", False), ("xlsx", False), ("csv", True)]  # the file, and whether there is --plot


def write_files(folder, n, p, m):
    """X, the responses y1… and three classes."""
    X, Y = simulate(n, p, m)
    header = [*(f"x{j + 1}" for j in range(p)), *(f"y{j + 1}" for j in range(m)), "kind"]
    kinds = np.array(["low", "middle", "high"])[Y[:, 0].argsort().argsort() * 3 // n].tolist()
    rows = [header, *([*row, kind] for row, kind in zip(np.c_[X, Y].round(5).tolist(), kinds, strict=True))]
    (folder / "data.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    with xlsxwriter.Workbook(folder / "data.xlsx") as book:
        sheet = book.add_worksheet()
        for i, row in enumerate(rows):
            sheet.write_row(i, 0, row)


def jobs(p, m):
    """The arguments of each, with FILE for the data."""
    x = f"FILE --x x1:x{p}"
    both = f"{x} --y y1:y{m}"
    return {
        "fit": f"fit {both}",
        "fit --permutations 1000": f"fit {both} --permutations 1000",
        "fit --save": f"fit {both} --save model.json --force",
        "predict": "predict model.json FILE",
        "cv": f"cv {both}",
        "trace": f"trace {both}",
        "pca": f"pca {x}",
        "classify": f"classify {x} --y kind",
        "correlate": f"correlate {both}",
        "compare": f"compare {both}",
    }


def seconds(arguments, folder):
    """Processor time, which on one thread of an idle machine is the time that a person waits."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([sys.executable, "-m", "nipals", *arguments], cwd=folder, capture_output=True)
    assert done.returncode == 0, (arguments, done.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run(shapes=SHAPES):
    for n, p, m in shapes:
        with tempfile.TemporaryDirectory() as name:
            write_files(Path(name), n, p, m)
            rows = []
            for title, job in jobs(p, m).items():
                commands = [
                    job.replace("FILE", f"data.{suffix}") + " --plot plot.png --force" * is_plotted
                    for suffix, is_plotted in FORMS
                ]
                rows.append([f"`{title}`", *(f"{seconds(each.split(), name):.1f} s" for each in commands)])
        show(f"Commands on {n:,}×{p:,}×{m}", ["Command", "CSV", ".xlsx", "CSV, --plot"], rows)
