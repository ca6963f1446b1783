"""The correlations of the latent variables, and the latent variables of new rows."""

import numpy as np
import pandas as pd
import pytest

import nipals
from tests.support import assert_close, problem

X, Y = problem(0, 25, 4, 3)


def correlated(X, Y, **options):
    return nipals.correlate(X, Y, permutations=0, bootstraps=0, **options)


@pytest.mark.parametrize("factor", [1, 1e-60, 1e60])
def test_latent_correlations_are_pearsons(factor):
    plain = correlated(X, Y, scale=False)
    expected = np.corrcoef(plain.x_latent.T, plain.y_latent.T).diagonal(3)
    assert_close(correlated(X * factor, Y, scale=False).latent_correlations, expected)


@pytest.mark.parametrize("scale", [True, False, "x"])
def test_the_analysed_rows_get_their_own_latent_variables(scale):
    result = correlated(X, Y, scale=scale)
    Lx, Ly = result.transform(X[:3], Y[:3])
    assert_close(Lx, result.x_latent[:3])
    assert_close(Ly, result.y_latent[:3])
    assert_close(result.transform(Y=Y), result.y_latent)


def test_new_rows_match_scikit_learn():
    peer = pytest.importorskip("sklearn.cross_decomposition").PLSSVD(3).fit(X[:20], Y[:20])
    result = correlated(X[:20], Y[:20])
    signs = np.sign((peer.x_weights_ * result.x_saliences).sum(axis=0))
    for ours, theirs in zip(result.transform(X[20:], Y[20:]), peer.transform(X[20:], Y[20:]), strict=True):
        assert_close(ours * 19**0.5, theirs * signs)


def test_columns_are_matched_by_name_and_wrong_ones_refused():
    frame = pd.DataFrame(X, columns=list("abcd"))
    result = correlated(frame, Y)
    assert_close(result.transform(frame[list("dcba")]), result.x_latent)
    for wrong in (None, Y, frame.rename(columns={"a": "e"}), np.full((1, 4), np.nan), "text"):
        with pytest.raises(nipals.InputError):
            result.transform(wrong)
