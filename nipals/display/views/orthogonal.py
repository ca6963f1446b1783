"""What an OPLS model shows beyond any other: the S-plot, and the orthogonal VIP."""

import numpy as np

from nipals.core.model import Model
from nipals.display.document import Chart, Column, Series, Table

_NAMED = 3  # at each end
_A_LINE = "With z-scores the S-plot is a straight line. Pareto scaling, or none, gives it its shape."


def orthogonal_tables(model: Model) -> list[Table]:
    if not model.method.earlier or not model.n_components:
        return []
    title, note = (
        "S-plot: each predictor against the predictive score",
        _A_LINE * (model.settings.x_power == 1),
    )
    tables = [
        Table("s_plot", title, "Predictor", model.x_names, ["Covariance", "Correlation"], model.s_plot, note)
    ]
    if model.n_components > 1:
        title, values = "Variable importance in the orthogonal components", model.orthogonal_vip[:, None]
        tables.append(
            Table("orthogonal_vip", title, "Predictor", model.x_names, ["VIP"], values, detail=True)
        )
    return tables


def orthogonal_charts(model: Model) -> list[Chart]:
    """The predictors at the two ends of the S bear their names."""
    if not model.method.earlier or not model.n_components:
        return []
    order = np.argsort(model.s_plot[:, 0]).tolist()
    ends = list(dict.fromkeys(order[:_NAMED] + order[-_NAMED:]))
    points = Series("Predictors", Column("s_plot", 1), Column("s_plot", 0), "points", named=ends)
    return [Chart("s_plot", "S-plot", "Covariance with the predictive score", "Correlation", [points])]
