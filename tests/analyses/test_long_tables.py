"""The rounding of long sums must not pass for rank in any method."""

import numpy as np
import pytest

import nipals
from tests.support import assert_close


@pytest.mark.parametrize(
    "pattern", [np.outer([1.1, -1.1], [0.3, 0.7, 0.9]), np.eye(3)], ids=["multiples", "every indicator"]
)
@pytest.mark.parametrize("rows", [3000, 120_000])
def test_collinear_columns_of_repeated_values(pattern, rows):
    X = np.tile(pattern, (rows // len(pattern), 1))
    y = X[:, 0] + np.random.default_rng(0).normal(size=rows)
    coef = nipals.compare(X, y, folds=3).coef  # OLS first
    shortest = np.linalg.lstsq((X - X.mean(axis=0)) / X.std(axis=0), y - y.mean(), rcond=1e-8)[0]
    assert_close(coef[0, :, 0], shortest / X.std(axis=0), 1e-9)
    assert abs(coef).max() < 10
