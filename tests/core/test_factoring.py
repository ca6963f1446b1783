"""The quick factors keep the digits that LAPACK keeps, however ill-conditioned the table."""

import numpy as np
import pytest

from nipals.core.fast.factoring import shortened, thin_svd


def with_singular_values(rows, sigma):
    rng = np.random.default_rng(0)
    left, right = (np.linalg.qr(rng.normal(size=(size, len(sigma))))[0] for size in (rows, len(sigma)))
    return left * sigma @ right.T


@pytest.mark.parametrize("condition", [1e1, 1e2, 1e3, 1e5, 1e7, 1e9])
def test_the_small_singular_values_survive(condition):
    sigma = np.geomspace(1, 1 / condition, 8)
    A, tolerance = with_singular_values(60, sigma), 1e-11 + 1e-15 * condition
    assert shortened(A).shape == (8, 8)
    assert np.linalg.svd(shortened(A))[1] == pytest.approx(sigma, rel=tolerance, abs=0)
    for table in (A, A.T):
        left, found, right = thin_svd(table, 8)
        assert found == pytest.approx(sigma, rel=tolerance, abs=0)
        assert left * found @ right == pytest.approx(table, abs=1e-13)


@pytest.mark.parametrize("unit", [0.0, 1e-160, 1e160])
def test_shortening_takes_a_column_in_any_units(unit):
    A = with_singular_values(30, np.array([3.0, 2.0, 1.0]))
    R = shortened(A * [1, 1, unit]) / [1, 1, unit or 1]
    A[:, 2] *= unit > 0
    assert pytest.approx(A.T @ A, abs=1e-13) == R.T @ R
