"""The quantiles and tail areas, against scipy."""

import numpy as np
import pytest
from scipy import stats

from nipals.analyses.distributions import beta_quantile, f_quantile, gamma_quantile, t_quantile, t_two_sided

LEVELS = [0.001, 0.3, 0.5, 0.95, 0.99, 0.999999]
SIZES = [0.5, 1, 2, 3.7, 12, 150, 1e4, 1e6]
CLOSE = 2e-8  # lgamma of a million is 1.3e7, so that its rounding error is 2e-9


@pytest.mark.parametrize("level", LEVELS)
def test_quantiles(level):
    for a in SIZES:
        assert gamma_quantile(level, a) == pytest.approx(stats.gamma.ppf(level, a), rel=1e-10, abs=0)
        assert t_quantile(level, a) == pytest.approx(stats.t.isf((1 - level) / 2, a), rel=CLOSE, abs=0)
        for b in SIZES[:6]:
            assert f_quantile(level, b, a) == pytest.approx(stats.f.ppf(level, b, a), rel=CLOSE, abs=0)
            assert beta_quantile(level, b, a) == pytest.approx(stats.beta.ppf(level, b, a), rel=CLOSE, abs=0)


@pytest.mark.parametrize("df", [1, 2, 9, 59, 1000])
def test_tail_areas_keep_their_digits(df):
    t = np.array([[0, 1e-3, -0.5, 1.96], [-4, 30, np.inf, np.nan]])
    np.testing.assert_allclose(t_two_sided(t, df), 2 * stats.t.sf(abs(t), df), rtol=1e-11)
