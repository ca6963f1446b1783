"""Data and assertions that many tests share."""

import json
from pathlib import Path

import numpy as np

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
