"""`correlate` against pyplsc: 1,000 permutations plus 1,000 bootstraps, and memory on a very wide table."""

import numpy as np
import pyplsc

import nipals
from tests.benchmarks.timing import duration, peak_memory, race, show
from tests.support import assert_close, problem

SHAPES = [(36, 9, 5), (150, 44, 24), (100, 5_000, 8)]
OTHER_SHAPES = [(60, 10, 8), (2_000, 30, 10), (40, 800, 3)]
RESAMPLES = 1_000


def peer(X, Y):
    model = pyplsc.PLSC(random_state=0).fit(X, Y)
    model.permute(RESAMPLES, print_prog=False)
    model.bootstrap(RESAMPLES, print_prog=False)
    return model


def measure(shape):
    X, Y = problem(0, *shape)
    results = {}
    times = race(
        {
            "nipals": lambda: results.update(ours=nipals.correlate(X, Y)),
            "pyplsc": lambda: results.update(theirs=peer(X, Y)),
        },
        rounds=2,
    )
    ours, theirs = results["ours"], results["theirs"]
    assert_close(ours.singular_values, theirs.singular_vals_)
    assert_close(abs(ours.x_saliences), abs(theirs.data_sals_), 1e-8)
    # The draws differ, so p agrees to sampling error. pyplsc's bootstrap rotates each resample's own SVD,
    # which gives other ratios; it finds no intervals for the saliences.
    assert abs(ours.p_values - theirs.pvals_).max() < 4 * (0.5 / RESAMPLES) ** 0.5
    return times["nipals"], times["pyplsc"]


def run():
    for title, shapes in (
        ("`correlate` with resampling", SHAPES),
        ("The same, on other shapes", OTHER_SHAPES),
    ):
        times = [measure(shape) for shape in shapes]
        rows = [
            (
                "×".join(f"{size:,}" for size in shape),
                duration(ours),
                duration(theirs),
                f"{theirs / ours:.1f}×",
            )
            for shape, (ours, theirs) in zip(shapes, times, strict=True)
        ]
        show(title, ("n×p×m", "nipals", "pyplsc", "Ratio"), rows, [theirs / ours for ours, theirs in times])
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(100, 200_000)), rng.normal(size=(100, 8))
    peak = X.nbytes + peak_memory(lambda: nipals.correlate(X, Y).verify())
    show(
        "Memory of `correlate`",
        ("n×p×m", "Peak, with the input"),
        [("100×200,000×8", f"{peak / 1e9:.2f} GB")],
    )
