"""`fit` and `trace` against their peers, and against the BLAS calls alone."""

import time
import warnings

import numpy as np
import pls4all.sklearn
import plskit
from ikpls.numpy import PLS as IKPLS
from sklearn.cross_decomposition import PLSRegression

import nipals
from tests.benchmarks.timing import duration, peak_memory, race, show

SHAPES = [  # n, p, m and components
    (25, 8, 2, 3),
    (90, 600, 1, 8),
    (300, 1500, 1, 15),
    (400, 30, 3, 6),
    (700, 400, 6, 12),
    (5000, 80, 4, 8),
    (40_000, 120, 1, 15),
    (3000, 2500, 2, 12),
    (120, 12_000, 2, 10),
]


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
    return min(race(ways, 0.1, clock=time.process_time).values())


def measure(n, p, m, count):
    X, Y = data(n, p, m)
    contenders, expected = peers(X, Y, count), nipals.fit(X, Y, count).predict(X[:50])
    once = {}
    for name, fit in contenders.items():
        start = time.process_time()
        predict = fit()
        once[name] = time.process_time() - start
        error = abs(np.reshape(predict(), expected.shape) - expected).max() / Y.std()
        assert error < (1e-8 if name.startswith(("ikpls", "plskit")) else 0.05), (name, error)  # some iterate
    limit = 3 * min(once.values()) + 0.01  # beyond this a peer is not the fastest
    quick = {name: fit for name, fit in contenders.items() if once[name] < limit or name == "scikit-learn"}
    ours = {
        "fit": lambda: nipals.fit(X, Y, count),
        "trace": lambda: nipals.trace(X, Y, count),
    }
    times = once | race(quick | ours, 0.25, 2 if X.size > 1e6 else 6, time.process_time)
    best = min(contenders, key=times.get)
    return times, best, floor(X, Y, count), peak_memory(ours["trace"]) / X.nbytes


def run(shapes=SHAPES):
    warnings.simplefilter("ignore")
    fits, traces = [], []
    for shape in shapes:
        times, best, least, memory = measure(*shape)
        fit, trace, theirs, sklearn = (times[name] for name in ("fit", "trace", best, "scikit-learn"))
        fits.append(
            [label(*shape), duration(fit), f"{best}, {duration(theirs)}", theirs / fit, duration(least)]
        )
        traces.append([label(*shape), duration(trace), duration(sklearn), sklearn / trace, f"{memory:.1f}"])
    for name, rows, headers in (
        ("fit", fits, ["Fastest peer", "Ratio", "BLAS floor"]),
        ("trace", traces, ["scikit-learn", "Ratio", "Peak memory ÷ X"]),
    ):
        shown = [[*row[:3], f"{row[3]:.2f}", *row[4:]] for row in rows]
        show(name, ["n×p×m, components", name, *headers], shown, [row[3] for row in rows])
