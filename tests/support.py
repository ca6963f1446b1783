"""Data and assertions that many tests share."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import nipals

ROOT = Path(__file__).parents[1]
HARD_CASES = json.loads((ROOT / "tests/hard-cases/cases.json").read_text())


def hard_case(name):
    table = np.loadtxt(ROOT / f"tests/hard-cases/{name}.csv", delimiter=",", skiprows=1)
    m = len(HARD_CASES[name]["y"])
    return table[:, :-m], table[:, -m:]


def problem(seed, n=20, p=6, m=3):
    """Correlated predictors with offsets and unequal units, and responses that depend on them."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p)) + rng.normal(size=(n, 3)) @ rng.normal(size=(3, p))
    Y = X @ rng.normal(size=(p, m)) / p**0.5 + 0.5 * rng.normal(size=(n, m))
    return X * rng.uniform(0.5, 4, p) + rng.normal(0, 10, p), Y * rng.uniform(0.5, 4, m) + rng.normal(
        0, 10, m
    )


def assert_close(actual, expected, tolerance=1e-10):
    """The largest difference is at most `tolerance` times the largest expected magnitude."""
    actual, expected = np.asarray(actual, dtype=float), np.asarray(expected, dtype=float)
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * np.abs(expected).max(initial=0))


def traced(*arguments, **options):
    return nipals.trace(*arguments, **options).model


ROUTES = [pytest.param(traced, id="trace"), pytest.param(nipals.fit, id="fit")]


def run_r(code):
    """Run R with the pls package. Each `show(matrix)` in `code` gives one array."""
    table = "write.table(format(unclass(m), digits=17), quote=F, row.names=F, col.names=F)"
    show = f'show <- function(m) {{ {table}; cat("=") }}'
    script = f"suppressMessages(library(pls)); {show}; {code}"
    done = subprocess.run(["Rscript", "-"], input=script, capture_output=True, text=True)
    if "there is no package called" in done.stderr:
        pytest.skip("R's pls package is not installed")
    assert done.returncode == 0, done.stderr
    return [np.loadtxt(part.splitlines(), ndmin=2) for part in done.stdout.split("=")[:-1]]


needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
