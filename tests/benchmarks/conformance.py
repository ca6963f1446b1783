"""The conformance kit's own time, apart from that of the implementation under test."""

import subprocess
import sys

from tests.benchmarks.timing import duration, show

# The kit remembers right answers, so each measurement is the first run in a fresh process.
MEASURE = """
import sys, time
import nipals
from tests.checks.conformance.specimens import specimen

fit, spent = specimen(sys.argv[1]), []

def timed(X, Y, count):
    start = time.process_time()
    result = fit(X, Y, count)
    spent.append(time.process_time() - start)
    return result

start = time.process_time()
report = nipals.conform(timed)
assert report.ok == (not sys.argv[1])
print(time.process_time() - start - sum(spent), len(spent))
"""


def run():
    rows = []
    for fault in ("", "loose tolerance", "X not deflated", "pinv"):
        command = [sys.executable, "-c", MEASURE, fault]
        runs = [subprocess.check_output(command, text=True).split() for _ in range(3)]
        rows.append((fault or "none", runs[0][1], duration(min(float(seconds) for seconds, _ in runs))))
    show("Conformance kit, both suites", ["Fault in the implementation", "Fits", "The kit's own time"], rows)


if __name__ == "__main__":
    run()
