"""The teaching example in docs/."""

import runpy

import numpy as np
import pytest

from tests.support import ROOT


def test_bias_variance(tmp_path):
    example = runpy.run_path(str(ROOT / "docs/scripts/bias_variance.py"))
    dense, sparse = example["main"](tmp_path / "figure.png", draws=25).values()
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")
    for bias, variance, error in (*dense.values(), *sparse.values()):
        assert error == pytest.approx(bias + variance + example["NOISE"], rel=0.05)
        assert error.min() < 0.8 * min(error[0], error[-1])
    assert dense["Ridge"].test_error.min() < dense["Lasso"].test_error.min()
    assert sparse["Lasso"].test_error.min() < sparse["Ridge"].test_error.min()

    # PCR is linear in y, so its variance is known exactly.
    X, new, _ = example["design"](45, np.random.default_rng(0))
    mean, sd = X.mean(axis=0), X.std(axis=0)
    _, s, Vt = np.linalg.svd((X - mean) / sd, full_matrices=False)
    exact = 1 / 50 + np.cumsum((((new - mean) / sd @ Vt.T / s) ** 2).mean(axis=0))
    assert dense["PCR"].variance[20:40] == pytest.approx(exact[19:39] * 24 / 25, rel=0.2)
