"""`permutation_test` against looping ikpls."""

import time
from functools import partial

import numpy as np

import nipals
from tests.benchmarks.timing import duration, race, show
from tests.benchmarks.validation import ikpls_press, simulate

SHUFFLES, COMPONENTS, FOLDS = 1000, 10, 7

# n, p, m, and whether Y is turned into that many classes
SHAPES = [
    (30, 200, 1, False),
    (60, 401, 1, False),
    (100, 2_000, 1, False),
    (200, 1_000, 3, False),
    (200, 20_000, 1, False),
    (500, 50, 1, False),
    (500, 50, 5, False),
    (5_000, 100, 1, False),
    (80, 1_000, 2, True),
    (150, 500, 3, True),
]


def measure(n, p, m, as_classes):
    X, Y = simulate(n, p, m)
    target, rng = Y, np.random.default_rng(0)
    if as_classes:
        codes = Y[:, 0].argsort().argsort() * m // n
        target, Y = codes.astype(str), 1.0 * (codes[:, None] == np.arange(m == 2, m))
    ours = partial(nipals.permutation_test, X, target, COMPONENTS, permutations=SHUFFLES, folds=FOLDS)
    test = ours()
    labels, algorithms = test.partition.labels, [1] if p > 5 * n else [1, 2]
    if not as_classes:
        press = ikpls_press(X, Y, COMPONENTS, labels, algorithms[0])[-1]
        np.testing.assert_allclose(test.score, 1 - (press / Y.var(axis=0) / n).mean(), rtol=1e-6)

    def one_shuffle(algorithm):
        """Each costs the same, so a few are timed."""
        ikpls_press(X, rng.permutation(Y), COMPONENTS, labels, algorithm)

    times = race({"ours": ours} | {a: partial(one_shuffle, a) for a in algorithms}, 0.3, 2, time.process_time)
    return times.pop("ours"), SHUFFLES * min(times.values())


def run(shapes=SHAPES):
    rows, ratios = [], []
    for n, p, m, as_classes in shapes:
        ours, theirs = measure(n, p, m, as_classes)
        ratios.append(theirs / ours)
        job = f"{n:,}×{p:,}" + (f", {m} classes" if as_classes else f"×{m}")
        rows.append([job, duration(ours), duration(theirs), f"{ratios[-1]:.0f}×"])
    show("Permutation test", ["n×p×m", "nipals", "ikpls", "Ratio"], rows, ratios)
