"""How time and memory grow when the job is ten times as large."""

import time
import warnings
from functools import partial

import numpy as np

import nipals
from tests.benchmarks.fitting import data
from tests.benchmarks.timing import duration, peak_memory, race, show

TALL, WIDE = ((2_000, 100), (20_000, 100)), ((100, 1_000), (100, 10_000))


def with_blanks(X, y):
    X = X.copy()
    X.ravel()[::23] = np.nan
    return nipals.fit(X, y, 5, missing="skip")


JOBS = {
    "fit": lambda X, y: nipals.fit(X, y, 10),
    "trace": lambda X, y: nipals.trace(X, y, 10),
    "fit, missing cells": with_blanks,
    "fit, SNV, MSC, Savitzky–Golay": lambda X, y: nipals.fit(
        X, y, 5, preprocess=["snv", "msc", "savgol:11,2,1"]
    ),
    "fit, OPLS": lambda X, y: nipals.fit(X, y, 5, method="opls"),
    "fit, SIMPLS": lambda X, y: nipals.fit(X, y, 5, method="simpls"),
    "cross_validate": lambda X, y: nipals.cross_validate(X, y, 10),
    "classify": lambda X, y: nipals.classify(X, y[:, 0] > 5, 5),
    "assess": lambda X, y: nipals.assess(nipals.fit(X, y, 5)).unusual,
    "jackknife": lambda X, y: nipals.jackknife(nipals.fit(X, y, 5)),
    "permutation_test": lambda X, y: nipals.permutation_test(X, y, 5),
    "correlate": nipals.correlate,
}


def growth(job, shapes):
    """The time of the larger, and the ratios of time and of peak memory."""
    calls = {shape: partial(job, *data(*shape, 1)) for shape in shapes}
    small, large = race(calls, 0.2, 1, time.process_time).values()
    less, more = map(peak_memory, calls.values())
    return [f"{duration(large)}, {more / 1e6:.0f} MB", f"{large / small:.0f}, {more / less:.0f}"]


def run():
    warnings.simplefilter("ignore")
    rows = [[title, *growth(job, TALL), *growth(job, WIDE)] for title, job in JOBS.items()]
    headers = ["Job", "20,000×100", "÷ 2,000×100", "100×10,000", "÷ 100×1,000"]
    show("Ten times the size: time, and peak memory", headers, rows)
