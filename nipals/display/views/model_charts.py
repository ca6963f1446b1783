"""The charts of a `Model`. They draw on the tables of `nipals.display.views.model`, by key."""

from typing import Any

from nipals.core.model import Model
from nipals.display.document import Chart, Column, Series

_MOST_RESPONSES = 4  # each has a chart of its own, since their units differ
_MOST_BARS = 40  # more predictors than this are drawn as a line, like a spectrum


def _fit_chart(j: int, name: str, which: str) -> Chart:
    """Only the legend names the response, since a title could not follow a live book's edits."""
    observed, fitted = Column("data_Y", j), Column("fitted", j)
    series = [Series(name, observed, fitted, "points"), Series("Perfect fit", fitted, fitted, "guide")]
    return Chart(f"fit_{j + 1}", f"Observed against fitted{which}", "Fitted", "Observed", series)


def model_charts(model: Model) -> list[Chart]:
    if model.n_components == 0:
        return []
    style: Any = "bars" if len(model.x_names) <= _MOST_BARS else "line"
    loadings = [
        Series(f"p_{k + 1}", Column("model_P", k), style=style) for k in range(min(model.n_components, 3))
    ]
    corner = "Predictor" if model.method.has_y else "Variable"
    loadings_chart = Chart("loadings", "X loadings", corner, "Loading", loadings)
    if not model.method.predicts:
        return [*_variance_charts(model), *_score_charts(model), loadings_chart]
    m = len(model.y_names)
    which = f" (first {_MOST_RESPONSES} of {m})" if m > _MOST_RESPONSES else ""
    fits = [_fit_chart(j, name, which) for j, name in enumerate(model.y_names[:_MOST_RESPONSES])]
    importance = [Series("VIP", Column("vip"), style=style)]
    vip_chart = Chart("vip", "Variable importance", "Predictor", "VIP", importance, never_negative=True)
    return [*_variance_charts(model), *_score_charts(model), *fits, loadings_chart, vip_chart]


def _variance_charts(model: Model) -> list[Chart]:
    tables = "XY" if model.method.has_y else "X"
    shares = [Series(name, Column("explained", 2 * j + 1)) for j, name in enumerate(tables)]
    explained = Chart(
        "explained", "Explained variance", "Components", "Cumulative share", shares, percent=True
    )
    if model.method.has_y:
        return [explained]
    eigenvalues = [Series("Eigenvalue", Column("eigenvalues"), style="bars")]
    return [Chart("scree", "Scree", "Component", "Eigenvalue", eigenvalues, never_negative=True), explained]


def _score_charts(model: Model) -> list[Chart]:
    def against_first(key: str, title: str, label: str, column: Column | None) -> Chart:
        if column is None:
            return Chart(key, title, "Row", "t_1", [Series("t_1", Column("model_T"), style="bars")])
        return Chart(key, title, "t_1", label, [Series("Rows", column, Column("model_T"), "points")])

    partner = Column("model_U") if model.method.has_y else None
    if model.n_components == 1:
        return [against_first("scores", "Scores", "u_1", partner)]
    scores = against_first("scores", "Scores", "t_2", Column("model_T", 1))
    if partner is None or model.method.predicts:
        return [scores]
    return [scores, against_first("pair", "The first pair of scores", "u_1", partner)]
