"""How a `Model` is shown."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nipals.base.wording import runs
from nipals.core.data import Data
from nipals.core.model import Model
from nipals.core.settings import Settings
from nipals.display.document import (
    Chart,
    Column,
    Document,
    Series,
    Table,
    attributes,
    describe,
    numbered,
    record,
)

MOST_SERIES = 6
_MOST_RESPONSES = 4  # each has a chart of its own, since their units differ
_MOST_BARS = 40  # more predictors than this are drawn as a line, like a spectrum


def data_facts(data: Data, settings: Settings) -> list[tuple[str, str]]:
    return [
        ("Data", data.size_in_words),
        ("Predictors", runs(data.x_names)),
        ("Responses", runs(data.y_names)),
        ("Preprocessing", settings.preprocessing),
    ]


def matrix_labels(model: Model) -> dict[str, tuple[str, str, Sequence[str]]]:
    """For each matrix with a column per component: what it is, what its rows are, and their names."""
    xs, ys, rows = model.x_names, model.y_names, model.row_names
    return {
        "W": ("X weights", "Predictor", xs),
        "T": ("X scores", "Row", rows),
        "C": ("Y weights", "Response", ys),
        "U": ("Y scores", "Row", rows),
        "P": ("X loadings", "Predictor", xs),
        "R": ("Rotation", "Predictor", xs),
        "b": ("Slopes", "", ["b"]),
    }


def model_tables(model: Model) -> list[Table]:
    xs, ys, rows = model.x_names, model.y_names, model.row_names
    ks = numbered(model.n_components)
    shares = np.c_[
        model.explained_x, model.explained_x.cumsum(), model.explained_y, model.explained_y.cumsum()
    ]
    share_names = ("X", "X cumulative", "Y", "Y cumulative")
    coefficients = [
        Table("coef", "Coefficients, in the data's units", "Predictor", xs, ys, model.coef),
        Table("intercept", "Intercept", "", ["Intercept"], ys, model.intercept[None, :]),
        Table("standardized_coef", "Standardised coefficients", "Predictor", xs, ys, model.standardized_coef),
        Table("data_Y", "Observed", "Row", rows, ys, model.data.Y, detail=True),
        Table("fitted", "Fitted values", "Row", rows, ys, model.fitted, detail=True),
        Table("residuals", "Residuals", "Row", rows, ys, model.residuals, detail=True),
    ]
    if not ks:
        return coefficients
    by_row = np.c_[model.hotelling_t2, model.spe, model.leverage]
    by_variable = (
        ("x", "predictor", xs, model.explained_x_by_variable),
        ("y", "response", ys, model.explained_y_by_variable),
    )
    return [
        Table("explained", "Explained variance", "Component", ks, share_names, shares, style="percent"),
        *coefficients,
        *(
            Table(
                f"model_{key}",
                f"{title} {key}",
                corner,
                labels,
                ks,
                np.atleast_2d(getattr(model, key)),
                detail=True,
            )
            for key, (title, corner, labels) in matrix_labels(model).items()
        ),
        Table("vip", "Variable importance in projection", "Predictor", xs, ["VIP"], model.vip[:, None]),
        Table(
            "diagnostics",
            "Diagnostics",
            "Row",
            rows,
            ("Hotelling's T²", "SPE", "Leverage"),
            by_row,
            detail=True,
        ),
        *(
            Table(
                f"explained_{key}_by_variable",
                f"Explained variance of each {noun}",
                noun.title(),
                labels,
                ks,
                values,
                style="percent",
                detail=True,
            )
            for key, noun, labels, values in by_variable
        ),
    ]


def _fit_chart(j: int, name: str, which: str) -> Chart:
    """Only the legend names the response, since a title could not follow a live book's edits."""
    observed, fitted = Column("data_Y", j), Column("fitted", j)
    series = [Series(name, observed, fitted, "points"), Series("Perfect fit", fitted, fitted, "guide")]
    return Chart(f"fit_{j + 1}", f"Observed against fitted{which}", "Fitted", "Observed", series)


def model_charts(model: Model) -> list[Chart]:
    A, m = model.n_components, len(model.y_names)
    if A == 0:
        return []
    explained = [Series(name, Column("explained", j)) for name, j in (("X", 1), ("Y", 3))]
    second, second_label = (Column("model_T", 1), "t_2") if A > 1 else (Column("model_U"), "u_1")
    which = f" (first {_MOST_RESPONSES} of {m})" if m > _MOST_RESPONSES else ""
    fits = [_fit_chart(j, name, which) for j, name in enumerate(model.y_names[:_MOST_RESPONSES])]
    style: Any = "bars" if len(model.x_names) <= _MOST_BARS else "line"
    loadings = [Series(f"p_{k + 1}", Column("model_P", k), style=style) for k in range(min(A, 3))]
    importance = [Series("VIP", Column("vip"), style=style)]
    return [
        Chart("explained", "Explained variance", "Components", "Cumulative share", explained, percent=True),
        Chart("scores", "Scores", "t_1", second_label, [Series("Rows", second, Column("model_T"), "points")]),
        *fits,
        Chart("loadings", "X loadings", "Predictor", "Loading", loadings),
        Chart("vip", "Variable importance", "Predictor", "VIP", importance, never_negative=True),
    ]


@describe.register
def describe_model(model: Model) -> Document:
    facts = [*data_facts(model.data, model.settings), ("Components", str(model.n_components))]
    title = f"{model.settings.method_title} model"
    return Document(title, facts, model_tables(model), model_charts(model), model.notes)


@record.register
def model_record(model: Model) -> Mapping[str, Any]:
    return attributes(model.settings, "method scale ddof") | attributes(
        model,
        "x_names y_names row_names n_components stop_reason not_unique constant_columns notes "
        "coef intercept standardized_coef explained_x explained_y W T C U P R b fitted residuals "
        "vip hotelling_t2 spe leverage explained_x_by_variable explained_y_by_variable",
    )
