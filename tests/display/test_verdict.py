"""The verdict that leads a model."""

import numpy as np
import pandas as pd
import pytest

import nipals
from nipals.display.loading import charts_of, document_of
from tests.support import assert_close, problem

pytestmark = pytest.mark.filterwarnings("ignore::nipals.NipalsWarning")


def facts(model):
    return dict(document_of(model).facts)


def test_noise_is_called_no_better_than_the_mean_first():
    rng = np.random.default_rng(0)
    model = nipals.fit(rng.normal(size=(30, 200)), rng.normal(size=30), 3)
    assert model.explained_y.sum() > 0.98
    assert "no better than the mean" in str(model).splitlines()[1]
    assert "3, as given. Cross-validation prefers" in facts(model)["Components"]
    assert "may be chance" in facts(model)["Most important"]


def test_noise_is_seldom_called_better_even_after_choosing_the_count():
    rng = np.random.default_rng(1)
    models = (nipals.fit(rng.normal(size=(30, 40)), rng.normal(size=30)) for _ in range(60))
    assert sum(model.to_dict()["verdict"]["against_the_mean"] == ["better"] for model in models) <= 3


def test_each_response_is_judged_and_the_bad_news_leads():
    X, Y = problem(0, 60, 6, 2)
    Y[:, 1] = np.random.default_rng(2).normal(size=60)
    model = nipals.fit(X, Y, 4)
    assert facts(model)["Verdict"].startswith("The model does no better than the mean in predicting y2")
    assert "predicts y1" in facts(model)["Verdict"]
    cv, table = nipals.cross_validate(X, Y, 4), document_of(model).table("verdict")
    rmsec = np.sqrt((model.residuals**2).mean(axis=0))
    assert_close(table.values, np.c_[1 - rmsec**2 / Y.var(axis=0), cv.q2[4], rmsec, cv.rmsep[4]])


def test_rows_and_predictors_are_named_in_order():
    X, Y = problem(1, 60, 6, 1)
    X[17] += 8 * X.std(axis=0)
    Y[17] = nipals.fit(np.delete(X, 17, 0), np.delete(Y, 17, 0), 3).predict(X[17])
    Y[30] += 5 * Y.std()
    model = nipals.fit(pd.DataFrame(X, [f"s{i}" for i in range(60)], list("abcdef")), Y, 3)
    found = model.to_dict()["verdict"]
    assert found["unusual_rows"][0] == "s17"
    assert "s30" in found["far_off_rows"]
    assert found["important_predictors"] == ["abcdef"[j] for j in np.argsort(-model.vip) if model.vip[j] >= 1]


def test_the_charts_have_the_limits_and_every_response():
    model = nipals.fit(*problem(2, 30, 6, 5), 2)
    document, found = charts_of(model), nipals.assess(model)
    charts = {chart.key: chart for chart in document.charts}
    vertical, horizontal = charts["influence"].series[-2:]
    assert set(document.values(vertical.x)) == {found.t2_limit}
    assert set(document.values(horizontal.y)) == {found.spe_limit}
    assert [series.label for series in charts["held_out"].series[:-1]] == list(model.y_names)
    points = charts["held_out_5"].series[0]
    assert_close(
        document.values(points.y), nipals.cross_validate(model.data.X, model.data.Y, 2).predictions[2, :, 4]
    )
