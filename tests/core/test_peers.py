"""SIMPLS, canonical mode, PCA and PCR against the programs that people use for them."""

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSCanonical
from sklearn.decomposition import PCA

import nipals
from tests.support import assert_close, needs_r, problem, run_r

X, Y = problem(0)


def in_r(name, matrix):
    return f"{name} <- matrix(c({','.join(map(repr, matrix.T.ravel().tolist()))}), {len(matrix)})\n"


@pytest.mark.parametrize("scale", [True, False])
def test_canonical_mode_is_scikit_learns(scale):
    peer = PLSCanonical(3, scale=scale, algorithm="svd").fit(X, Y)
    ours = nipals.trace(X, Y, 3, method="canonical", scale=scale).in_convention("sklearn")
    for field in ours.program.fields.values():
        assert_close(ours[field], getattr(peer, field))


def test_pca_is_scikit_learns():
    peer, trace = PCA(4).fit(X), nipals.pca(X, 4, scale=False)
    assert_close(trace.in_convention("sklearn")["components_.T"], peer.components_.T)
    assert_close(trace.in_convention("sklearn")["transform(X)"], peer.transform(X))
    assert_close(trace.model.eigenvalues, peer.explained_variance_)
    assert_close(trace.model.explained_x, peer.explained_variance_ratio_)


@needs_r
@pytest.mark.parametrize("method", ["simpls", "pcr"])
def test_against_r_pls(method):
    trace = nipals.trace(X, Y, 3, method=method, scale=False)
    ours = trace.in_convention("r-pls")
    shows = "".join(f"show(m${field}[, 1:3])\n" for field in ours.program.fields.values())
    *matrices, coef = run_r(
        f"{in_r('X', X)}{in_r('Y', Y)}m <- {ours.program.calls[False]}\n{shows}show(coef(m, 3)[, , 1])"
    )
    signs = np.sign((matrices[0] * ours["T"]).sum(axis=0))
    for letter, matrix in zip(ours.program.fields, matrices, strict=True):
        assert_close(ours[letter], matrix * signs)
    assert_close(trace.model.coef, coef)


@needs_r
def test_the_islr_recipe_by_rs_least_squares():
    """No package has the recipe, so R's lm follows the words of the book."""
    code = """E <- scale(X); Z <- NULL
    for (k in 1:3) {
      z <- E %*% apply(E, 2, function(e) coef(lm(y ~ e))[2]); Z <- cbind(Z, z); E <- resid(lm(E ~ z))
    }
    show(as.matrix(fitted(lm(y ~ Z))))"""
    (fitted,) = run_r(in_r("X", X) + in_r("y", Y[:, :1]) + code)
    assert_close(nipals.trace(X, Y[:, 0], 3, method="islr").model.fitted, fitted)


def test_simpls_is_pls_with_one_response_and_another_model_with_several():
    one, several = (
        [nipals.fit(X, y, 3, method=method).coef for method in ("pls", "simpls")] for y in (Y[:, 0], Y)
    )
    assert_close(*one)
    assert abs(several[0] - several[1]).max() > 1e-5


def test_canonical_mode_treats_its_tables_alike():
    ours, swapped = (nipals.trace(*pair, 3, method="canonical").model for pair in ((X, Y), (Y, X)))
    assert_close(abs(ours.W), abs(swapped.C))
    assert_close(ours.explained_y, swapped.explained_x)
