"""How time and memory grow when the job is ten times as large."""

import tempfile
from pathlib import Path

import nipals
from tests.benchmarks.fitting import data
from tests.benchmarks.timing import duration, peak_memory, race, show


def run():
    with tempfile.TemporaryDirectory() as name:

        def book(X, Y):
            nipals.write_workbook(nipals.trace(X, Y, 5), Path(name) / "book.xlsx", "live")

        tall, wide = ((20_000, 200, 2), (200_000, 200, 2)), ((200, 20_000, 3), (200, 200_000, 3))
        jobs = [
            ("fit", lambda X, Y: nipals.fit(X, Y, 10), tall),
            ("fit", lambda X, Y: nipals.fit(X, Y, 10), wide),
            ("trace", lambda X, Y: nipals.trace(X, Y, 10), tall),
            ("trace", lambda X, Y: nipals.trace(X, Y, 10), wide),
            ("cross_validate", lambda X, Y: nipals.cross_validate(X, Y, 10), tall),
            ("correlate", nipals.correlate, ((100, 5000, 8), (100, 50_000, 8))),
            ("live workbook", book, ((60, 401, 1), (600, 401, 1))),
        ]
        rows = []
        for title, job, shapes in jobs:
            calls = {shape: (lambda tables=data(*shape), job=job: job(*tables)) for shape in shapes}  # noqa: B008
            (small, large), (less, more) = race(calls, rounds=2).values(), map(peak_memory, calls.values())
            sizes = " → ".join("×".join(f"{size:,}" for size in shape) for shape in shapes)
            rows.append([title, sizes, duration(large), f"{large / small:.1f}", f"{more / less:.1f}"])
    show("Ten times the size", ["Job", "n×p×m", "Time of the larger", "Time ratio", "Memory ratio"], rows)


if __name__ == "__main__":
    run()
