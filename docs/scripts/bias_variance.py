"""Bias and variance on simulated data: `python docs/scripts/bias_variance.py [FIGURE.png]`.

There are 50 rows and 45 predictors, and y depends on all of them or on two. The predictors stay fixed while
the noise is drawn again and again; each method is fitted to every draw and judged on new rows.
"""

import sys
from typing import NamedTuple

import numpy as np

import nipals
from nipals.analyses.rivals.lasso import LASSO_GRID, lasso_paths
from nipals.analyses.rivals.ridge import RIDGE_GRID, Training, ridge_path
from nipals.core.data import pair
from nipals.core.settings import Settings

ROWS, PREDICTORS, NEW_ROWS = 50, 45, 400
SIGNAL, NOISE = 4.0, 1.0  # variances
TRUTHS = {"y depends on all 45": PREDICTORS, "y depends on two": 2}
AXES = {
    "PCR": ("Components", np.arange(PREDICTORS + 1)),
    "PLS": ("Components", np.arange(PREDICTORS + 1)),
    "Ridge": ("Penalty ÷ largest eigenvalue of E′E", RIDGE_GRID),
    "Lasso": ("Penalty ÷ the least that zeroes all", LASSO_GRID),
}


class Curves(NamedTuple):
    squared_bias: np.ndarray
    variance: np.ndarray
    test_error: np.ndarray


def predictions(X, y, new):
    """For each method, its predictions of the `new` rows at every setting."""
    found = {}
    for name in ("PCR", "PLS"):
        model = nipals.fit(X, y, PREDICTORS, method=name.lower())
        found[name] = [model.predict(new, k) for k in AXES[name][1]]
    training = Training.of(pair(X, y), Settings())
    for name, path in (("Ridge", ridge_path(training)), ("Lasso", lasso_paths([training])[0])):
        found[name] = training.predict(new, path.coefficients)[..., 0]
    return found


def design(relevant, rng):
    """The training rows, the new rows and the true coefficients."""
    beta = np.zeros(PREDICTORS)
    beta[:relevant] = rng.choice([-1, 1], relevant) * (SIGNAL / relevant) ** 0.5
    return rng.normal(size=(ROWS, PREDICTORS)), rng.normal(size=(NEW_ROWS, PREDICTORS)), beta


def simulate(relevant, draws=100, seed=0):
    """Each method's `Curves`. The test error is measured on noisy new rows, not added up from the others."""
    rng = np.random.default_rng(seed)
    X, new, beta = design(relevant, rng)
    runs = [predictions(X, X @ beta + rng.normal(0, NOISE**0.5, ROWS), new) for _ in range(draws)]
    observed = new @ beta + rng.normal(0, NOISE**0.5, (draws, 1, NEW_ROWS))
    curves = {}
    for name in AXES:
        predicted = np.array([run[name] for run in runs])  # draws × settings × new rows
        curves[name] = Curves(
            ((predicted.mean(axis=0) - new @ beta) ** 2).mean(axis=1),
            predicted.var(axis=0).mean(axis=1),
            ((predicted - observed) ** 2).mean(axis=(0, 2)),
        )
    return curves


def draw(results, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(13, 6.2), layout="constrained")
    grid = figure.subplots(2, 4, sharey=True)
    looks = (("Squared bias", "#0072B2"), ("Variance", "#009E73"), ("Test error", "#D55E00"))
    for row, (truth, curves) in zip(grid, results.items(), strict=True):
        row[0].set(ylabel="Mean squared error", ylim=(0, 9))
        for axes, (name, (label, settings)) in zip(row, AXES.items(), strict=True):
            for curve, (title, colour) in zip(curves[name], looks, strict=True):
                axes.plot(settings, curve, color=colour, label=title)
            error = curves[name].test_error
            axes.plot(settings[error.argmin()], error.min(), "kx", label="Least test error")
            axes.axhline(NOISE, color="grey", linestyle="--", label="Noise")
            axes.set(title=f"{name}: {truth}", xlabel=label)
            if label != "Components":  # flexibility grows to the right in every panel
                axes.set(xscale="log", xlim=(settings[0], 1e-5))
    figure.suptitle(f"Simulated data: {ROWS} rows, {PREDICTORS} predictors")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    figure.savefig(path, dpi=90)


def main(path="bias_variance.png", draws=100):
    results = {truth: simulate(relevant, draws) for truth, relevant in TRUTHS.items()}
    for truth, curves in results.items():
        least = ", ".join(f"{name} {curve.test_error.min():.2f}" for name, curve in curves.items())
        print(f"Least test error when {truth}: {least}")
    draw(results, path)
    return results


if __name__ == "__main__":
    main(*sys.argv[1:2])
