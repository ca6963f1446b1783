"""`fit` finds principal components by the kernel. They are those of the textbook route."""

import numpy as np
import pytest

import nipals

pytestmark = pytest.mark.filterwarnings("ignore::nipals.NipalsWarning")


@pytest.mark.parametrize("shape", [(30, 6), (8, 40), (5, 5), (12, 1)])
@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("wanted", [0, 3, 50])
def test_fit_gives_the_components_of_pca(shape, scale, wanted):
    X = np.random.default_rng(0).normal(size=shape)
    for table in (X, np.c_[np.ones(len(X)), X, X[:, 0]]):
        found = nipals.fit(table, None, wanted, method="pca", scale=scale)
        expected = nipals.pca(table, wanted, scale=scale).model
        assert found.stop_reason == expected.stop_reason
        for name in ("W", "T", "P", "R", "U", "C", "b", "explained_x"):
            np.testing.assert_allclose(getattr(found, name), getattr(expected, name), atol=1e-9, strict=True)
