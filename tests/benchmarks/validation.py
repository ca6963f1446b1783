"""`cross_validate` against ikpls's fast cross-validation."""

import contextlib
import io
import time
from functools import partial

import numpy as np

import nipals
from tests.benchmarks.timing import duration, race, show

SHAPES = [  # n, p, m, components and folds
    (40, 15, 2, 5, 5),
    (90, 600, 1, 8, 10),
    (400, 30, 3, 6, 10),
    (700, 400, 6, 12, 10),
    (5_000, 80, 4, 8, 10),
    (40_000, 120, 1, 15, 10),
    (120, 8_000, 2, 10, 10),
    (90, 600, 1, 8, "loo"),
    (400, 30, 3, 6, "loo"),
    (3_000, 80, 1, 8, "loo"),
]


def simulate(n, p, m):
    """Forty factors of falling strength under the noise, so that every component has something to find."""
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(n, 40))
    X = rng.normal(size=(n, p)) + factors * np.geomspace(2, 0.1, 40) @ rng.normal(size=(40, p))
    return X, factors @ rng.normal(size=(40, m)) + rng.normal(size=(n, m))


def ikpls_press(X, Y, components, labels, algorithm):
    from ikpls.fast_cross_validation.numpy import PLS

    def squares(observed, predicted):
        return ((predicted - observed) ** 2).sum(axis=1)

    with contextlib.redirect_stdout(io.StringIO()):
        by_fold = PLS(algorithm, ddof=1).cross_validate(X, Y, components, labels, squares, None, 1, 0)
    return sum(by_fold.values())


def measure(n, p, m, components, folds):
    X, Y = simulate(n, p, m)
    ours = partial(nipals.cross_validate, X, Y, components, folds=folds)
    cv, algorithms = ours(), [1] if p > 5 * n else [2] if n > 20 * p else [1, 2]  # those with a chance
    peers = {a: partial(ikpls_press, X, Y, components, cv.folds, a) for a in algorithms}
    for peer in peers.values():
        np.testing.assert_allclose(cv.press[1:], peer(), rtol=1e-6)
    times = race({"ours": lambda: ours().press} | peers, 0.3, clock=time.process_time)
    return times.pop("ours"), min(times.values())


def run(shapes=SHAPES):
    rows, ratios = [], []
    for n, p, m, components, folds in shapes:
        ours, theirs = measure(n, p, m, components, folds)
        ratios.append(theirs / ours)
        job = [f"{n:,}×{p:,}×{m}, {components}", folds]
        rows.append([*job, duration(ours), duration(theirs), f"{ratios[-1]:.1f}"])
    show("Cross-validation", ["n×p×m, components", "Folds", "nipals", "ikpls", "Ratio"], rows, ratios)
