import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.utils.estimator_checks import parametrize_with_checks

import nipals
from nipals.sklearn import PCR, PLS, PLSDA
from tests.engines import Cells
from tests.support import assert_close, problem

X, Y = problem(0, 30, 4, 2)
FRAME = pd.DataFrame(X, columns=list("abcd"))


@pytest.mark.filterwarnings("ignore::nipals.NipalsWarning")
@parametrize_with_checks([PLS(), PCR(), PLSDA()])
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


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("n_components", [1, 2, 3])
@pytest.mark.parametrize("y", [Y, Y[:, 0]])
def test_both_tables_transform_and_come_back_as_in_scikit_learn(y, n_components, scale):
    ours = PLS(n_components, scale=scale).fit(X, y)
    peer = PLSRegression(n_components, scale=scale, tol=1e-28, max_iter=5000).fit(X, y)
    scores = peer.transform(X + 1, y - 1)
    assert_close(ours.y_rotations_, peer.y_rotations_)
    ours = pickle.loads(pickle.dumps(ours))
    assert_close(np.hstack(ours.transform(X + 1, y - 1)), np.hstack(scores))
    assert_close(ours.inverse_transform(scores[0]), peer.inverse_transform(scores[0]))
    assert_close(np.hstack(ours.inverse_transform(*scores)), np.hstack(peer.inverse_transform(*scores)))


@pytest.mark.parametrize("kind", [PLS, PCR])
@pytest.mark.parametrize("scale", [True, "x", "pareto", False])
def test_every_component_gives_back_x(kind, scale):
    with_constant = np.column_stack([X, np.full(30, 0.1)])
    fitted = kind(4, scale=scale).fit(with_constant, Y)
    assert_close(fitted.inverse_transform(fitted.transform(with_constant)), with_constant)


def test_new_responses_and_scores_are_checked():
    responses = pd.DataFrame(Y, columns=["y", "z"])
    fitted = PLS().fit(X, responses)
    assert_close(fitted.transform(X, responses[["z", "y"]])[1], fitted.transform(X, Y)[1])
    for call, message in (
        (lambda: fitted.transform(X, responses[["z"]]), "Y lacks"),
        (lambda: fitted.transform(X, Y[:, 0]), "2 responses, but Y has 1"),
        (lambda: fitted.transform(X, np.ma.masked_equal(Y, Y[0, 0])), "missing value"),
        (lambda: fitted.inverse_transform(X), "2 components, but the scores of X have 4 columns"),
    ):
        with pytest.raises(nipals.InputError, match=message):
            call()


def test_how_they_still_differ_from_scikit_learn():
    ours, peer = PLS().fit(X, Y), PLSRegression().fit(X, Y)
    lacking = {name for name in vars(peer) if not name.startswith("_") and not hasattr(ours, name)}
    assert lacking == {"max_iter", "tol", "copy", "n_iter_", "mode", "algorithm", "deflation_mode"}
    assert_close(PLS().fit_transform(X, Y), ours.transform(X))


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
    with pytest.raises(nipals.InputError, match="disagree"):
        PLS().fit(FRAME, Y[:, 0]).score(FRAME, pd.Series(Y[:, 0])[::-1])


@pytest.mark.parametrize("names", [[900, 902, 904, 906], [900.5, 902.5, 904.5, 906.5]])
def test_wavelengths_are_matched_by_name(names):
    frame = pd.DataFrame(X, columns=names)
    fitted = PLS().fit(frame, Y)
    for estimator in (fitted, pickle.loads(pickle.dumps(fitted))):
        assert_close(estimator.predict(frame[names[::-1]]), fitted.predict(X))
        assert_close(estimator.transform(frame[names[::-1]]), fitted.transform(X))
        with pytest.raises(nipals.InputError, match="lacks"):
            estimator.predict(frame.set_axis([1, 2, 3, 4], axis=1))


def test_masked_values_are_missing():
    masked_x, masked_y = (np.ma.masked_equal(table, table[3, 1]) for table in (X, Y))
    fitted = PLS().fit(X, Y)
    for call in (
        lambda: PLS().fit(masked_x, Y),
        lambda: PLS().fit(X, masked_y),
        lambda: fitted.score(X, masked_y),
        lambda: fitted.predict(masked_x),
        lambda: fitted.transform(masked_x),
    ):
        with pytest.raises(nipals.InputError, match="missing value"):
            call()


@pytest.mark.parametrize("kind", [PLS, PCR])
@pytest.mark.parametrize("n_components", [2, 4, "cv"])
def test_a_pickle_holds_no_row(kind, n_components):
    def stored(copies):
        frame = pd.concat([FRAME.set_axis([f"patient {i}" for i in range(30)])] * copies)
        fitted = kind(n_components).fit(frame, np.tile(Y, (copies, 1)))
        assert len(fitted.x_scores_) == len(fitted.model_.fitted) == len(frame)
        return fitted, pickle.dumps(fitted)

    fitted, content = stored(1)
    assert b"patient" not in content
    for table in (X, Y, fitted.x_scores_, fitted.y_scores_, fitted.model_.T):
        assert not any(value.tobytes() in content for value in table.ravel())
    assert n_components == "cv" or len(stored(20)[1]) == len(content)
    loaded = pickle.loads(content)
    assert_close(loaded.predict(FRAME), fitted.predict(FRAME), 0)
    assert_close(loaded.x_loadings_, fitted.x_loadings_, 0)
    for name in ("model_", "x_scores_"):
        with pytest.raises(AttributeError, match="audit record"):
            getattr(loaded, name)
