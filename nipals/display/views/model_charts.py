"""The charts of a `Model`, and the tables that only they need. Others are in `views.model`, by key."""

from dataclasses import replace

import numpy as np

from nipals.analyses.assessment.limits import t2_limit
from nipals.base.arrays import TINY, Array
from nipals.core.model import Model
from nipals.display.document import Chart, Column, Series, Table, chart_table, largest_first
from nipals.display.variables import style_over
from nipals.display.views import chart_parts as parts
from nipals.display.views.chart_parts import MOST_RANKED, MOST_RESPONSES, RESPONSES_ON_PAGE, Drawn
from nipals.display.views.orthogonal import orthogonal_charts

LEVEL = 0.95  # of the ellipse
_NAMED_ALONG = 9  # ordered variables that are named in the correlation circle
_MOST_SIDE_BY_SIDE = 30  # variables whose loadings on several components share a chart of bars


def model_charts(model: Model) -> tuple[list[Table], list[Chart]]:
    if model.n_components == 0:
        return [], []
    drawn = [*_variance(model), *(_maps(model) if model.n_components > 1 else ()), *_first_scores(model)]
    if model.method.predicts:
        drawn += [*_fits(model), *_importance(model), *orthogonal_charts(model)]
    drawn += _loadings(model)
    return parts.sorted_out(drawn)


def mapped_components(model: Model) -> list[int]:
    """The positions of the two components on which rows and variables are mapped. OPLS has its predictive
    one across, and its first orthogonal one up."""
    return [model.n_components - 1, 0] if model.method.earlier else [0, 1]


def _variance(model: Model) -> Drawn:
    if not model.method.has_y:
        eigenvalues = [Series("Eigenvalue", Column("eigenvalues"), style="bars")]
        yield Chart("scree", "Scree", "Component", "Eigenvalue", eigenvalues, never_negative=True)
    tables = "XY" if model.method.has_y else "X"
    shares = [Series(name, Column("explained", 2 * j + 1)) for j, name in enumerate(tables)]
    labels = "Explained variance", "Components", "Cumulative share"
    yield Chart("explained", *labels, shares, percent=True, never_negative=True)


def _maps(model: Model) -> Drawn:
    """The rows by their scores, and the variables by their correlations with those."""
    ks, n = mapped_components(model), len(model.row_names)
    axes, T = [f"t_{k + 1}" for k in ks], model.T[:, ks]
    titles = Column("map_titles")
    yield parts.titles_table(titles.table, ["Title"], *([_with_shares(model, k)] for k in ks))

    yield (scores := parts.map_table("map_scores", "Scores", model.row_names, axes, T))
    series = [replace(parts.map_points("", scores), groups=model.data.groups)]
    if n > 3:  # the limit of T² = (n − 1)(t₁² + t₂²), for the rows that made the model
        radius = (t2_limit(n, 2, LEVEL, new=False) / (n - 1)) ** 0.5
        yield parts.circle_table("map_ellipse", f"The {LEVEL:.0%} ellipse of T²", radius)
        series.append(parts.path(f"T² at {LEVEL:.0%}", "map_ellipse"))
    yield Chart("scores", "Scores", axes[0], axes[1], series, axis_titles=titles)

    sides = [("X", model.x_names, model.x_scaling.working(model.prepared.X))]
    if model.method.has_y:
        sides.append(("Y", model.y_names, model.y_scaling.working(model.data.Y)))
    series = []
    for side, names, values in sides:
        key, title = f"map_{side}", f"Correlations of {side} with the scores"
        yield (table := parts.map_table(key, title, names, axes, _correlations(values, T)))
        series.append(parts.map_points(side if model.method.has_y else "", table))
        if style_over(names, values) == "line":  # the farthest would all be neighbours
            steps = np.linspace(0, len(names) - 1, _NAMED_ALONG).round().astype(int).tolist()
            series[-1] = replace(series[-1], named=steps, named_by=None)
    yield parts.circle_table("map_circle", "The circle of radius 1", 1.0)
    series.append(parts.path("", "map_circle"))
    x, y = (f"Correlation with {axis}" for axis in axes)
    yield Chart("circle", "Correlation circle", x, y, series, equal_axes=True, reach=1.2)


def role(model: Model, k: int) -> str:
    if not model.method.earlier:
        return ""
    return ", predictive" if k == model.n_components - 1 else ", orthogonal"


def _with_shares(model: Model, k: int) -> str:
    """In canonical mode the share of Y belongs to u, and not to t."""
    of_y = f", {parts.percent(model.explained_y[k])}% of Y" if model.method.predicts else ""
    return f"t_{k + 1}{role(model, k)}: {parts.percent(model.explained_x[k])}% of X{of_y}"


def _correlations(centred: Array, T: Array) -> Array:
    """Of each column with each score, over the rows in which it is not blank. A constant column has 0."""
    present = 1.0 * ~np.isnan(centred)
    values = np.nan_to_num(centred)
    values /= abs(values).max(axis=0) + TINY
    score_squares = present.T @ T**2 - (present.T @ T) ** 2 / present.sum(axis=0)[:, None]
    lengths = np.linalg.norm(values, axis=0)[:, None] * np.sqrt(score_squares.clip(0))
    return np.asarray(values.T @ T / (lengths + TINY))


def _first_scores(model: Model) -> Drawn:
    """With one component, what stands for the map. Canonical mode has its first pair in any case."""
    key, t = "scores" if model.n_components == 1 else "pair", Column("model_T")
    if model.method.has_y and (model.n_components == 1 or not model.method.predicts):
        named = parts.to_name(model.T[:, 0])
        rows = Series("", Column("model_U"), t, "points", named=named, groups=model.data.groups)
        yield Chart(key, "The first pair of scores", "t_1", "u_1", [rows])
    elif model.n_components == 1:
        yield Chart(key, "Scores", "Row", "t_1", [Series("t_1", t, style="bars", groups=model.data.groups)])


def _fits(model: Model) -> Drawn:
    names, m = model.y_names, len(model.y_names)
    if m > RESPONSES_ON_PAGE:
        r2 = model.explained_y_by_variable.sum(axis=1, keepdims=True)
        yield chart_table("fit_shares", "R² of each response", names, ["R²"], r2)
        bars = [Series("R²", Column("fit_shares"), style="bars")]
        yield Chart("responses", "Fit of every response", "Response", "R²", bars, never_negative=True)
    yield parts.diagonal_table("fit_diagonal", names, model.data.Y, model.fitted)
    titles = ([f"{kind} {name}" for name in names] for kind in ("Observed", "Fitted"))
    yield parts.titles_table("fit_titles", names, *titles)
    which = parts.first_responses(m)
    for j in range(min(m, MOST_RESPONSES)):
        rows = Series("", Column("fitted", j), Column("data_Y", j), groups=model.data.groups)
        columns = Column("fit_diagonal", j), Column("fit_titles", j)
        chart = parts.against_observed(f"fit_{j + 1}", f"Fitted against observed{which}", rows, *columns)
        yield replace(chart, y_label="Fitted", detail=m > RESPONSES_ON_PAGE)


def _importance(model: Model) -> Drawn:
    """VIP in order of rank, and along the spectrum if there is one."""
    names, top = model.x_names, largest_first(model.vip)[:MOST_RANKED]
    ranked = np.c_[model.vip[top], np.ones(len(top))]
    yield chart_table("vip_ranked", "VIP in order of rank", [names[j] for j in top], ("VIP", "One"), ranked)
    title = "Variable importance" + (f": the {len(top)} highest" if len(top) < len(names) else "")
    series = [Series("", Column("vip_ranked"), style="bars"), _line_at_one(Column("vip_ranked", 1))]
    yield Chart("vip", title, "Predictor", "VIP", series, never_negative=True)
    if style_over(names, model.data.X) == "line":
        yield chart_table("vip_one", "The line at 1", names, ["One"], np.ones((len(names), 1)))
        series = [Series("", Column("vip")), _line_at_one(Column("vip_one"))]
        yield Chart("vip_spectrum", "Variable importance", "Predictor", "VIP", series, never_negative=True)


def _line_at_one(ones: Column) -> Series:
    return Series("", ones, style="guide")


def _loadings(model: Model) -> Drawn:
    style = style_over(model.x_names, model.data.X)
    corner = "Predictor" if model.method.has_y else "Variable"
    last = model.n_components - 1
    ks = ([last, *range(last)] if model.method.earlier else list(range(last + 1)))[:3]
    series = [Series(f"p_{k + 1}{role(model, k)}", Column("model_P", k), style=style) for k in ks]
    if style == "line" or len(model.x_names) <= _MOST_SIDE_BY_SIDE:
        yield Chart("loadings", "X loadings", corner, "Loading", series)
        return
    for k, one in zip(ks, series, strict=True):
        key, title = "loadings" if k == ks[0] else f"loadings_{k + 1}", f"X loadings, component {k + 1}"
        yield Chart(key, title, corner, "Loading", [one], detail=k != ks[0])
