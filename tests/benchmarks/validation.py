"""`cross_validate` against ikpls's fast cross-validation. Run: python -m tests.benchmarks.validation"""

import contextlib
import io
import time
from functools import partial

import numpy as np

import nipals
from tests.benchmarks.timing import duration, peak_memory, race, show

# n, p, m, components, folds. ikpls would need hours for leave-one-out on 100,000 rows.
SHAPES = [
    (60, 401, 1, 10, 10),
    (500, 50, 5, 10, 10),
    (1_000, 1_000, 10, 20, 10),
    (20_000, 200, 1, 20, 10),
    (100_000, 500, 10, 30, 10),
    (200, 20_000, 3, 10, 10),
    (60, 401, 1, 10, "loo"),
    (500, 50, 5, 10, "loo"),
    (1_000, 1_000, 10, 20, "loo"),
    (20_000, 200, 1, 20, "loo"),
    (200, 20_000, 3, 10, "loo"),
]


def simulate(n, p, m):
    """Forty factors of falling strength under the noise, so that every component has something to find."""
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(n, 40))
    X = rng.normal(size=(n, p)) + factors * np.geomspace(2, 0.1, 40) @ rng.normal(size=(40, p))
    return X, factors @ rng.normal(size=(40, m)) + rng.normal(size=(n, m))


def ikpls_press(X, Y, components, labels, algorithm, jobs):
    from ikpls.fast_cross_validation.numpy import PLS

    def squares(observed, predicted):
        return ((predicted - observed) ** 2).sum(axis=1)

    with contextlib.redirect_stdout(io.StringIO()):
        by_fold = PLS(algorithm, ddof=1).cross_validate(X, Y, components, labels, squares, None, jobs, 0)
    return sum(by_fold.values())


def rivals(X, Y, components, labels):
    """Each algorithm that has a chance on this shape, in one process and in one per core."""
    n, p = X.shape
    algorithms = [1] if p > 20 * n else [2] if n > 20 * p else [1, 2]
    return {
        f"algorithm {a}, {name}": partial(ikpls_press, X, Y, components, labels, a, jobs)
        for a in algorithms
        for name, jobs in (("one process", 1), ("all cores", -1))
    }


def measure(n, p, m, components, folds):
    X, Y = simulate(n, p, m)
    ours = partial(nipals.cross_validate, X, Y, components, folds=folds)
    cv, times = ours(), {}
    peers = rivals(X, Y, components, cv.folds)
    for name, peer in peers.items():
        start = time.perf_counter()
        press = peer()
        times[name] = time.perf_counter() - start
        np.testing.assert_allclose(cv.press[1:], press, rtol=1e-6)
    slow = min(times.values()) > 3  # then the run above is measure enough
    close = {name: peer for name, peer in peers.items() if not slow and times[name] < 3 + min(times.values())}
    times |= race({"ours": lambda: ours().press} | close, rounds=2 if slow else 3)
    return times.pop("ours"), *min((seconds, name) for name, seconds in times.items())


def run(shapes=SHAPES):
    rows, ratios = [], []
    for n, p, m, components, folds in shapes:
        ours, theirs, name = measure(n, p, m, components, folds)
        ratios.append(theirs / ours)
        job = [f"{n:,}×{p:,}×{m}, {components}", folds]
        rows.append([*job, duration(ours), duration(theirs), name, f"{ratios[-1]:.1f}×"])
    headers = ["n×p×m, components", "Folds", "nipals", "ikpls", "Its fastest setting", "Ratio"]
    show("Cross-validation", headers, rows, ratios)
    peak = peak_memory(partial(nipals.cross_validate, *simulate(20_000, 200, 1), 20, folds="loo"))
    print(f"\nLeave-one-out on 20,000×200 holds at most {peak / 1e6:.0f} MB.")
    assert peak < 1e9


if __name__ == "__main__":
    run()
