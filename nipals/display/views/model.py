"""How a `Model` is shown."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from nipals.base.arrays import Array
from nipals.base.wording import runs
from nipals.core.data import Data
from nipals.core.model import Model
from nipals.core.quantities import QUANTITIES, matrix_name
from nipals.core.settings import Settings
from nipals.display.document import (
    Document,
    Table,
    attributes,
    numbered,
)
from nipals.display.views.model_charts import model_charts
from nipals.display.views.orthogonal import orthogonal_tables

MOST_SERIES = 6


def data_facts(data: Data, settings: Settings) -> list[tuple[str, str]]:
    columns = [("Predictors", runs(data.x_names)), ("Responses", runs(data.y_names))]
    if not data.y_names:
        columns = [("Variables", columns[0][1])]
    return [("Data", data.size_in_words), *columns, ("Preprocessing", settings.preprocessing)]


def matrix_table(
    model: Model, letter: str, key: str, name: str, values: Array, detail: bool = False
) -> Table:
    """One letter's vectors, with a column for each component. `name` is what the title calls them."""
    quantity = QUANTITIES[letter]
    rows = ["b"] if letter == "b" else quantity.labels(model)[0]
    columns = numbered(model.n_components)
    title = f"{quantity.title} {name}"
    return Table(key, title, corner_of(model, letter), rows, columns, np.atleast_2d(values), detail=detail)


def corner_of(model: Model, letter: str) -> str:
    """The heading of a quantity's row labels."""
    corner = QUANTITIES[letter].corner
    return "Variable" if corner == "Predictor" and not model.method.has_y else corner


def model_tables(model: Model) -> list[Table]:
    regression = _regression_tables(model) if model.method.predicts else []
    if model.n_components == 0:
        return regression
    letters = [
        *(letter for letter in model.method.vectors if letter != "b"),
        "r",
        *["b"] * model.method.has_y,
    ]
    matrices = [
        matrix_table(
            model,
            letter,
            f"model_{matrix_name(letter)}",
            matrix_name(letter),
            model.matrix(letter),
            detail=True,
        )
        for letter in letters
    ]
    return [
        *_explained_tables(model),
        *regression,
        *orthogonal_tables(model),
        *matrices,
        *_diagnostic_tables(model),
    ]


def _explained_tables(model: Model) -> list[Table]:
    ks = numbered(model.n_components)
    shares = (
        {"X": model.explained_x, "Y": model.explained_y} if model.method.has_y else {"X": model.explained_x}
    )
    names = [name for table in shares for name in (table, f"{table} cumulative")]
    values = np.column_stack([column for share in shares.values() for column in (share, share.cumsum())])
    tables = [Table("explained", "Explained variance", "Component", ks, names, values, style="percent")]
    if not model.method.has_y:
        eigenvalues = model.eigenvalues[:, None]
        tables.insert(0, Table("eigenvalues", "Eigenvalues", "Component", ks, ["Eigenvalue"], eigenvalues))
    return tables


def _regression_tables(model: Model) -> list[Table]:
    xs, ys, rows = model.x_names, model.y_names, model.row_names
    title = (
        "Coefficients, of the preprocessed rows" if model.settings.preprocess else QUANTITIES["coef"].title
    )
    return [
        Table("coef", title, "Predictor", xs, ys, model.coef),
        Table("intercept", "Intercept", "", ["Intercept"], ys, model.intercept[None, :]),
        Table("standardized_coef", "Standardised coefficients", "Predictor", xs, ys, model.standardized_coef),
        Table("data_Y", "Observed", "Row", rows, ys, model.data.Y, detail=True),
        Table("fitted", "Fitted values", "Row", rows, ys, model.fitted, detail=True),
        Table("residuals", "Residuals", "Row", rows, ys, model.residuals, detail=True),
    ]


def _diagnostic_tables(model: Model) -> list[Table]:
    ks, tables = numbered(model.n_components), []
    if model.method.predicts:
        title = "Variable importance in projection"
        tables.append(Table("vip", title, "Predictor", model.x_names, ["VIP"], model.vip[:, None]))
    by_row = np.c_[model.hotelling_t2, model.spe, model.leverage]
    columns = ("Hotelling's T²", "SPE", "Leverage")
    tables.append(Table("diagnostics", "Diagnostics", "Row", model.row_names, columns, by_row, detail=True))
    for side, corner, labels, values in (
        ("x", corner_of(model, "p"), model.x_names, model.explained_x_by_variable),
        ("y", "Response", model.y_names, model.explained_y_by_variable),
    ):
        key, title = f"explained_{side}_by_variable", f"Explained variance of each {corner.lower()}"
        if labels:
            tables.append(Table(key, title, corner, labels, ks, values, style="percent", detail=True))
    return tables


def describe_model(model: Model) -> Document:
    """All that needs no cross-validation. `views.verdict` puts the rest at its head."""
    facts = [*data_facts(model.data, model.settings), ("Components", str(model.n_components))]
    title = f"{model.settings.method_title} model"
    chart_tables, charts = model_charts(model)
    return Document(title, facts, [*model_tables(model), *chart_tables], charts, model.notes)


def model_record(model: Model) -> Mapping[str, Any]:
    method = model.method
    names = "x_names y_names row_names n_components stop_reason not_unique constant_columns notes"
    names += " explained_x R hotelling_t2 spe leverage explained_x_by_variable"
    names += " explained_y explained_y_by_variable" if method.has_y else " eigenvalues"
    if method.predicts:
        names += " coef intercept standardized_coef fitted residuals vip"
    if method.earlier:
        names += " orthogonal_vip s_plot"
    matrices = {matrix_name(letter): model.matrix(letter) for letter in method.vectors}
    return (
        attributes(model.settings, "method scale ddof preprocess missing")
        | attributes(model, names)
        | matrices
    )
