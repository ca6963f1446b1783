import numpy as np
import pandas as pd
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.utils.estimator_checks import parametrize_with_checks

import nipals
from nipals.sklearn import PCR, PLS
from tests.engines import Cells
from tests.support import assert_close, problem

X, Y = problem(0, 30, 4, 2)
FRAME = pd.DataFrame(X, columns=list("abcd"))


@pytest.mark.filterwarnings("ignore::nipals.NipalsWarning")
@parametrize_with_checks([PLS(), PCR()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("y", [Y, Y[:, 0]])
def test_attributes_are_scikit_learns(y):
    ours, peer = PLS(3).fit(X, y), PLSRegression(3, tol=1e-28, max_iter=5000).fit(X, y)
    for name in (
        "x_weights_",
        "x_loadings_",
        "x_scores_",
        "x_rotations_",
        "y_weights_",
        "y_scores_",
        "coef_",
    ):
        assert_close(getattr(ours, name), getattr(peer, name))
    assert_close(ours.transform(X + 1), peer.transform(X + 1))
    assert_close(ours.predict(X), peer.predict(X))
    assert_close((X @ ours.coef_.T + ours.intercept_).reshape(y.shape), ours.predict(X))


def test_a_searched_pipeline_leads_to_its_workbook(tmp_path):
    pipeline = make_pipeline(PolynomialFeatures(include_bias=False), PLS()).set_output(transform="pandas")
    best = GridSearchCV(pipeline, {"pls__n_components": [1, 3]}, cv=3).fit(FRAME, Y).best_estimator_
    model = best[-1].model_
    assert model.x_names[4:6] == ("a^2", "a b")
    assert best.transform(FRAME).columns[0] == "pls0"
    assert_close(Cells(nipals.write_workbook(model, tmp_path / "a.xlsx"))["fitted"], best.predict(FRAME))


def test_rows_that_disagree_are_refused():
    with pytest.raises(nipals.InputError, match="disagree"):
        PLS().fit(FRAME, pd.Series(Y[:, 0], np.arange(30)[::-1]))
