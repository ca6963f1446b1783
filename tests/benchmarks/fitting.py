"""`fit`, the estimator and `trace` against their peers, and against the BLAS calls alone."""

import sys
import time
import warnings

import numpy as np
import pls4all.sklearn
import plskit
from ikpls.numpy import PLS as IKPLS
from sklearn.cross_decomposition import PLSRegression

import nipals
from tests.benchmarks.timing import duration, peak_memory, race, show

TUNED = [
    (60, 401, 1, 10),
    (500, 50, 5, 10),
    (1000, 1000, 10, 20),
    (20_000, 200, 1, 20),
    (100_000, 500, 10, 30),
    (200, 20_000, 3, 10),
]
FRESH = [(25, 8, 2, 3), (300, 1500, 1, 15), (5000, 80, 4, 8), (3000, 2500, 2, 12)]  # not used in tuning


def data(n, p, m):
    """Forty latent factors of falling strength, with noise, offsets and unequal units."""
    rng = np.random.default_rng(n + p)
    factors = rng.normal(size=(n, 40)) / np.arange(1, 41) ** 0.5
    X = factors @ rng.normal(size=(40, p)) + rng.normal(size=(n, p))
    X *= rng.uniform(0.5, 2, p)
    X += rng.normal(0, 10, p)
    return X, factors @ rng.normal(size=(40, m)) + rng.normal(size=(n, m)) + 5


def label(n, p, m, count):
    return f"{n:,}×{p:,}×{m}, {count}"


def peers(X, Y, count):
    """Each peer's fit, and its predictions. All centre and scale both tables and fit the NIPALS model."""

    def ikpls(algorithm):
        model = IKPLS(algorithm, ddof=1)
        model.fit(X, Y, count)
        return lambda: model.predict(X[:50], count)

    def estimator(model):
        model.fit(X, Y)
        return lambda: model.predict(X[:50])

    def rust():
        model = plskit.pls1_fit(X, Y[:, 0], count)
        return lambda: X[:50] @ model.beta + model.intercept

    n, p = X.shape
    found = {"ikpls 1": lambda: ikpls(1), "scikit-learn": lambda: estimator(PLSRegression(count))}
    if p <= 5000:  # its p×p matrix is hopeless beyond
        found["ikpls 2"] = lambda: ikpls(2)
    for solver in ("nipals", "svd", "kernel") if n <= 1000 else ("svd",):  # "kernel" forms an n×n matrix
        model = pls4all.sklearn.PLSRegression(count, solver=solver, scale_y=True)
        found[f"pls4all {solver}"] = lambda model=model: estimator(model)
    return found | ({"plskit": rust} if Y.shape[1] == 1 else {})


def floor(X, Y, count):
    """The products with X that no method avoids: X′Y, then X′X or two passes for each component."""
    r = np.ones(X.shape[1])
    ways = {"passes": lambda: (Y.T @ X, [X @ r @ X for _ in range(count)])}
    if X.shape[1] <= len(X):
        ways["gram"] = lambda: (Y.T @ X, X.T @ X)
    return min(race(ways).values())


def measure(n, p, m, count):
    X, Y = data(n, p, m)
    contenders, expected = peers(X, Y, count), nipals.fit(X, Y, count).predict(X[:50])
    once = {}
    for name, fit in contenders.items():
        start = time.perf_counter()
        predict = fit()
        once[name] = time.perf_counter() - start
        error = abs(np.reshape(predict(), expected.shape) - expected).max() / Y.std()
        assert error < (1e-8 if name.startswith(("ikpls", "plskit")) else 0.05), (name, error)  # some iterate
    quick = {
        name: fit for name, fit in contenders.items() if once[name] < 3
    }  # one run is measure enough beyond
    ours = {
        "fit": lambda: nipals.fit(X, Y, count),
        "estimator": lambda: nipals.sklearn.PLS(count).fit(X, Y),
        "trace": lambda: nipals.trace(X, Y, count),
    }
    times = once | race(quick | ours, rounds=2 if X.size > 1e7 else 4)
    best = min(contenders, key=times.get)
    return times, best, floor(X, Y, count), peak_memory(ours["trace"]) / X.nbytes


def run(groups=(("tuned", TUNED), ("fresh", FRESH))):
    warnings.simplefilter("ignore")
    for title, shapes in groups:
        fits, traces = [], []
        for shape in shapes:
            times, best, least, memory = measure(*shape)
            ours, theirs, sklearn = times["fit"], times[best], times["scikit-learn"]
            fits.append(
                [label(*shape), duration(ours), f"{best}, {duration(theirs)}", theirs / ours, duration(least)]
            )
            fits[-1].append(f"{sklearn / times['estimator']:.1f}")
            traces.append(
                [label(*shape), duration(times["trace"]), duration(sklearn), sklearn / times["trace"]]
            )
            traces[-1].append(f"{memory:.1f}")
        for name, rows, headers in (
            ("fit", fits, ["Fastest peer", "Ratio", "BLAS floor", "Estimator, ratio to scikit-learn"]),
            ("trace", traces, ["scikit-learn", "Ratio", "Peak memory ÷ X"]),
        ):
            shown = [[*row[:3], f"{row[3]:.2f}", *row[4:]] for row in rows]
            show(
                f"{name}, {title} shapes",
                ["n×p×m, components", name, *headers],
                shown,
                [row[3] for row in rows],
            )
            sys.stdout.flush()


if __name__ == "__main__":
    run()
