"""`in_convention` against the real programs."""

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression

import nipals
from tests.support import assert_close, needs_r, problem, run_r

X, Y = problem(0)


@pytest.mark.parametrize("scale", [True, False])
def test_scikit_learn_signs_included(scale):
    peer = PLSRegression(3, scale=scale, tol=1e-28, max_iter=5000).fit(X, Y)
    ours = nipals.trace(X, Y, 3, scale=scale).in_convention("sklearn")
    for field in ours.program.fields.values():
        assert_close(ours[field], getattr(peer, field))


@needs_r
def test_r_pls():
    settings = ("x", True, False)
    conversions = [nipals.trace(X, Y, 3, scale=scale).in_convention("r-pls") for scale in settings]
    code = "".join(
        f"{n} <- matrix(c({','.join(map(repr, M.T.ravel().tolist()))}), {len(M)})\n"
        for n, M in (("X", X), ("Y", Y))
    )
    for scale, ours in zip(settings, conversions, strict=True):
        code += f"m <- {ours.program.calls[scale]}\n" + "".join(
            f"show(m${f}[, 1:3])\n" for f in ours.program.fields.values()
        )
    theirs = iter(run_r(code))
    for ours in conversions:
        matrices = {letter: next(theirs) for letter in ours.program.fields}
        signs = np.sign((matrices["W"] * ours["W"]).sum(axis=0))
        for letter, matrix in matrices.items():
            assert_close(ours[letter], matrix * signs)


def test_geladi_and_mixomics_by_their_defining_equations():
    trace = nipals.trace(X, Y, 3)
    geladi, mixomics = trace.in_convention("geladi"), trace.in_convention("mixOmics")
    for theirs, unit_length in ((geladi, "PC"), (mixomics, "WC")):
        assert_close(theirs["T"][:, 1], trace["E_1"] @ theirs["W"][:, 1])
        assert_close(theirs["T"] @ theirs["P"].T, trace["E_0"] - trace["E_3"])
        assert_close([np.linalg.norm(theirs[letter], axis=0) for letter in unit_length], np.ones((2, 3)))
    assert_close(geladi["T"] * geladi["b"] @ geladi["C"].T, trace["F_0"] - trace["F_3"])


def test_unknown_names_and_other_methods_are_refused():
    with pytest.raises(nipals.InputError, match="choose from"):
        nipals.trace(X, Y).in_convention("sas")
    with pytest.raises(nipals.InputError, match="do not apply to PCR"):
        nipals.trace(X, Y, method="pcr").in_convention("sklearn")
