"""Every result prints, pickles, converts and plots."""

import json
import pickle

import matplotlib
import pandas as pd
import pytest

import nipals
from tests.support import problem

matplotlib.use("agg")
X, Y = problem(0, 40, 20, 2)
LABEL = "<script>$\\bad{$\x1b"
FRAME = pd.DataFrame(X, columns=[LABEL, *map(str, range(19))])
RESULTS = {
    "trace": lambda: nipals.trace(FRAME, Y, 2),
    "model": lambda: nipals.fit(FRAME, Y, 1),
    "cv": lambda: nipals.cross_validate(FRAME, Y, 3),
    "comparison": lambda: nipals.compare(FRAME.iloc[:, :4], Y[:, 0], folds=3),
    "correlation": lambda: nipals.correlate(FRAME, Y, permutations=20, bootstraps=20),
    "report": lambda: nipals.trace(FRAME, Y, 2).verify(),
    "conversion": lambda: nipals.trace(FRAME, Y, 2).in_convention("geladi"),
    "marking": lambda: nipals.check(FRAME, Y, {"b_1": 1.234}),
}


@pytest.mark.parametrize("name", RESULTS)
def test_text_html_json_frames_and_workbook(tmp_path, name):
    result = RESULTS[name]()
    assert len(repr(result)) < 130
    assert "\x1b" not in str(result)
    assert str(pickle.loads(pickle.dumps(result))) == str(result)
    html = result._repr_html_()
    assert "<table" in html
    assert "<script>" not in html
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert result.to_frames().keys() == result.to_frames("polars").keys() != set()
    assert "Summary" in pd.ExcelFile(nipals.write_workbook(result, tmp_path / "a.xlsx")).sheet_names


def test_large_tables_are_shortened():
    model = nipals.fit(*problem(0, 10, 2000, 1), 2)
    assert "(2,000 rows × 1 column" in str(model)
    assert len(model._repr_html_()) < 30_000


@pytest.mark.parametrize("name", ["trace", "cv", "comparison", "correlation"])
def test_plots_draw_with_hostile_labels(name):
    figure = nipals.plot(RESULTS[name]())
    figure.canvas.draw()
    assert all(axes.get_title() and axes.has_data() for axes in figure.axes)
    matplotlib.pyplot.close(figure)


def test_one_chart_shows_the_models_numbers():
    model = RESULTS["trace"]().model
    (axes,) = nipals.plot(model, "scores").axes
    assert (axes.lines[0].get_xydata() == model.T).all()
    with pytest.raises(nipals.InputError, match="or among"):
        nipals.plot(model, "pie")
