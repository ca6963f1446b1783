"""A fit with 5% of X blank, against open_nipals. Both start from the raw tables."""

import time
import warnings

import numpy as np
from open_nipals.nipalsPCA import NipalsPCA
from open_nipals.nipalsPLS import NipalsPLS

import nipals
from tests.benchmarks.fitting import data, label
from tests.benchmarks.timing import duration, peak_memory, race, show

SHAPES = [  # with no response it is PCA
    (60, 401, 1, 10),
    (183, 130, 2, 4),
    (500, 50, 5, 10),
    (1000, 1000, 1, 10),
    (1000, 1000, 10, 5),
    (20_000, 200, 1, 10),
    (200, 20_000, 3, 3),
    (500, 200, 0, 3),
]


def z_scores(table):
    return (table - np.nanmean(table, axis=0)) / np.nanstd(table, axis=0, ddof=1)


def open_nipals(X, Y, count):
    """Its weights. Its loop stops at its default of 1e-6, and ours at 1e-13."""
    if Y is None:
        return NipalsPCA(count).fit(z_scores(X)).loadings
    return NipalsPLS(count).fit(z_scores(X), z_scores(Y)).weights_x


def measure(n, p, m, count, clock):
    X, Y = data(n, p, m)
    X[np.random.default_rng(0).random(X.shape) < 0.05] = np.nan
    Y, method = (Y, "pls") if m else (None, "pca")
    contenders = {
        "ours": lambda: nipals.fit(X, Y, count, method=method, missing="skip").W,
        "theirs": lambda: open_nipals(X, Y, count),
    }
    ours, theirs = (fit() for fit in contenders.values())
    assert abs(abs(ours) - abs(theirs)).max() < 1e-3
    return race(contenders, rounds=2, clock=clock), peak_memory(contenders["ours"]) / X.nbytes


def run(clock=time.perf_counter):
    warnings.simplefilter("ignore")
    rows, ratios = [], []
    for shape in SHAPES:
        times, memory = measure(*shape, clock)
        ratios.append(times["theirs"] / times["ours"])
        rows.append([label(*shape), *map(duration, times.values()), f"{ratios[-1]:.1f}", f"{memory:.1f}"])
    headers = ["n×p×m, components", "fit", "open_nipals", "Ratio", "Peak memory ÷ X"]
    show("fit with 5% of X missing", headers, rows, ratios)
