"""The rules that choose a number of components, and the note on duplicate rows."""

import numpy as np
import pytest

import nipals
from nipals.analyses.validation.choice import sign_flip_p_values
from nipals.analyses.validation.folds import folds_of
from tests.analyses.cases import PEERS, table
from tests.support import assert_close, problem


def test_van_der_voet_is_that_of_r():
    rows, _ = table("complete")
    cv = nipals.cross_validate(rows.filter(like="x"), rows.y1, 5, folds="loo", scale="x")
    assert_close(cv.press[:, 0], PEERS["van-der-voet/pls"]["press"])
    assert (cv.van_der_voet, cv.best) == (PEERS["van-der-voet/pls"]["selected"][0], 2)
    exact = PEERS["van-der-voet-sampled/pls"]["p"]
    assert cv.van_der_voet_p_values == pytest.approx(exact, abs=0.02)  # three standard errors of 999 flips
    squares = (cv.predictions[:3, :, 0] - rows.y1.to_numpy()) ** 2
    assert sign_flip_p_values(squares[:2] - squares[2], 0, 200_000) == pytest.approx(exact, abs=0.002)


def test_van_der_voet_keeps_components_that_clearly_help():
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(80, 3)) * [9, 3, 1]
    X = factors @ rng.normal(size=(3, 12)) + 0.01 * rng.normal(size=(80, 12))
    cv = nipals.cross_validate(X, factors @ [1, 3, 9] + rng.normal(size=80), scale=False)
    assert cv.van_der_voet == 3


def test_one_standard_error():
    X, y = nipals.load_example("cement")
    model, cv = nipals.fit(X, y, "1se"), nipals.cross_validate(X, y)
    assert model.n_components == cv.one_sigma < cv.best
    assert model.chosen_by == "1se"
    assert "within one standard error" in model.remarks[0]


@pytest.mark.parametrize("count", [2, "cv"])
def test_a_model_keeps_its_folds(count):
    groups = np.arange(20) // 4
    assert folds_of(nipals.fit(*problem(0), count, folds=groups)).labels.tolist() == groups.tolist()


def test_duplicates_are_noted_only_in_different_folds():
    X, Y = problem(0, 12)
    assert "duplicate" not in str(nipals.cross_validate(X, Y, folds="loo").notes)
    rows = [*range(12), 2]
    for result in (
        nipals.cross_validate(X[rows], Y[rows], folds="loo"),
        nipals.fit(X[rows], Y[rows], folds="loo"),
    ):
        assert "2 rows have a duplicate in another fold (3 = 13)" in str(result.notes)
    assert "duplicate" not in str(nipals.cross_validate(X[rows], Y[rows], folds=rows).notes)
