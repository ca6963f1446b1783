"""`correlate` against pyplsc: 1,000 permutations plus 1,000 bootstraps."""

import time

import pyplsc

import nipals
from tests.benchmarks.timing import duration, race, show
from tests.support import assert_close, problem

SHAPES = [(50, 12, 6), (120, 60, 15), (250, 30, 30), (800, 25, 8), (45, 900, 4), (70, 2_500, 6)]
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
        rounds=1,
        clock=time.process_time,
    )
    ours, theirs = results["ours"], results["theirs"]
    assert_close(ours.singular_values, theirs.singular_vals_)
    assert_close(abs(ours.x_saliences), abs(theirs.data_sals_), 1e-8)
    # The draws differ, so p agrees to sampling error. pyplsc's bootstrap rotates each resample's own SVD,
    # which gives other ratios; it finds no intervals for the saliences.
    assert abs(ours.p_values - theirs.pvals_).max() < 4 * (0.5 / RESAMPLES) ** 0.5
    return times["nipals"], times["pyplsc"]


def run():
    rows, ratios = [], []
    for shape in SHAPES:
        ours, theirs = measure(shape)
        ratios.append(theirs / ours)
        size = "×".join(f"{size:,}" for size in shape)
        rows.append([size, duration(ours), duration(theirs), f"{ratios[-1]:.1f}"])
    show("`correlate` with resampling", ("n×p×m", "nipals", "pyplsc", "Ratio"), rows, ratios)
