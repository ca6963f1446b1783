"""How a `Jackknife` is shown."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from nipals.analyses.significance.jackknife import Jackknife
from nipals.base.wording import count
from nipals.display.document import (
    Chart,
    Column,
    Document,
    Series,
    Table,
    attributes,
    chart_table,
    describe,
    largest_first,
    record,
)
from nipals.display.variables import ordered
from nipals.display.views.model import data_facts

_MOST_BARS = 30
_CAUTION = (
    "Each interval stands alone, so with many predictors some leave out 0 by chance. They show how stable a "
    "coefficient is, not what causes the response."
)


def _table(found: Jackknife, j: int) -> Table:
    names = "Coefficient", "Standard error", "Lower", "Upper", "p-value"
    columns = found.coef, found.standard_error, found.lower, found.upper, found.p_values
    values, title = np.column_stack([column[:, j] for column in columns]), found.y_names[j]
    return Table(f"jackknife_{j + 1}", f"{title}: coefficients", "Predictor", found.x_names, names, values)


def interval_chart(found: Jackknife, j: int) -> tuple[Table, Chart]:
    """One response's standardised coefficients: a band along a spectrum, or else the largest as bars."""
    x, y, names = found.model.x_scaling, found.model.y_scaling, found.x_names
    x_spread, y_spread = x.lengths * x.unit * x.scale, y.lengths[j] * y.unit * y.scale[j]
    coef, half = found.model.standardized_coef[:, j], found.half_width[:, j] * x_spread / (y_spread or np.inf)
    key, title = f"intervals_{j + 1}", f"{found.y_names[j]}: coefficients, {found.level * 100:g}% intervals"
    if ordered(names, found.data.X):
        rows = list(range(len(names)))
        band = [Series("", Column(key, k), muted=True) for k in (2, 3)]
        series = [*band, Series("", Column(key))]
    else:
        rows = largest_first(coef)[:_MOST_BARS]
        series = [Series("", Column(key), style="bars", error=Column(key, 1))]
    title += f", the {len(rows)} largest" if len(rows) < len(names) else ""
    columns, values = (
        ("Coefficient", "Half-width", "Lower", "Upper"),
        np.c_[coef, half, coef - half, coef + half],
    )
    table = chart_table(
        key, f"Standardised coefficients of response {j + 1}", [names[i] for i in rows], columns, values[rows]
    )
    return table, Chart(key, title, "Predictor", "Standardised coefficient", series)


@describe.register
def describe_jackknife(found: Jackknife) -> Document:
    model, responses = found.model, range(len(found.y_names))
    clear = f"{np.count_nonzero(found.significant):,} of {count(found.coef.size, 'interval')} leave out 0"
    facts = [
        ("Coefficients", f"{clear}, at the {found.level * 100:g}% level"),
        *data_facts(found.data, model.settings),
        ("Components", str(model.n_components)),
        ("Folds", f"{found.partition.in_words}; t has {found.df:,} degrees of freedom"),
    ]
    for_charts, charts = zip(*(interval_chart(found, j) for j in responses), strict=True)
    tables = [*(_table(found, j) for j in responses), *for_charts]
    return Document(
        f"{model.settings.method_title} jackknife", facts, tables, charts, [*found.notes, _CAUTION]
    )


@record.register
def jackknife_record(found: Jackknife) -> Mapping[str, Any]:
    names = "x_names y_names level df coef standard_error lower upper t_values p_values significant notes"
    return attributes(found, names)
