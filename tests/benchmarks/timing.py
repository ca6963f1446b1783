"""Timing side by side, for the benchmarks in this folder."""

import statistics
import time
import tracemalloc

from tabulate import tabulate


def race(contenders, seconds=0.4, rounds=3, clock=time.perf_counter):
    """The best time of each function in a dict. They take turns, so that none gets the quieter moments."""
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(rounds):
        for name, function in contenders.items():
            deadline = clock() + seconds / rounds
            while True:
                start = clock()
                function()
                end = clock()
                best[name] = min(best[name], end - start)
                if end > deadline:
                    break
    return best


def peak_memory(function):
    """The most bytes that Python and numpy held at once during the call, beyond what they held before."""
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def show(title, headers, rows, ratios=()):
    """Print a Markdown table, and the geometric mean and the least of `ratios`."""
    print(f"\n### {title}\n\n{tabulate(rows, headers, 'github', disable_numparse=True)}")
    if ratios:
        print(f"\nGeometric mean {statistics.geometric_mean(ratios):.2f}×, least {min(ratios):.2f}×.")
