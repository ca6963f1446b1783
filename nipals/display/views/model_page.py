"""All the charts of a model, in the order of a report. Some take refits, so printing does without them."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from nipals.analyses.assessment.assess import assess_fit
from nipals.analyses.assessment.calibration import LEAST_ROWS
from nipals.analyses.significance.jackknife import MOST_SINGLY, jackknife
from nipals.analyses.validation.folds import DEFAULT_FOLDS, folds_of
from nipals.core.loop import Unsettled
from nipals.core.model import Model
from nipals.core.trace import Trace
from nipals.display.document import NO_CHART, Chart, Document, illustrate
from nipals.display.views.assessment_charts import assessment_charts, influence_chart
from nipals.display.views.chart_parts import (
    MOST_RESPONSES,
    RESPONSES_ON_PAGE,
    Drawn,
    first_responses,
    sorted_out,
)
from nipals.display.views.jackknife import interval_chart
from nipals.display.views.model import describe_model
from nipals.display.views.trace import describe_trace

_MOST_WORK = 2e8  # cells of X times components, summed over the refits
# By the start of a key: whether it predicts, what the rows look like, and which variables matter.
_ORDER = (
    *("held_out", "responses", "fit"),
    *("scores", "pair", "circle", "influence"),
    *("intervals", "vip", "s_plot", "scree", "explained", "loadings"),
)
_DRAWN: WeakKeyDictionary[Model, Document] = WeakKeyDictionary()  # a workbook and a plot share the refits


def with_every_chart(model: Model, document: Document) -> Document:
    """The model's document, with the charts that need held-out rows, or a note on why it lacks them."""
    if model not in _DRAWN:
        _DRAWN[model] = _from_refits(model)
    more = _DRAWN[model]
    tables, charts = [*document.tables, *more.tables], sorted([*document.charts, *more.charts], key=_place)
    return replace(document, tables=tables, charts=charts, notes=[*document.notes, *more.notes])


def with_influence(model: Model, document: Document) -> Document:
    """With the one further chart that needs no held-out row."""
    tables, charts = sorted_out(influence_chart(assess_fit(model), model.data.groups))
    return replace(
        document, tables=[*document.tables, *tables], charts=sorted([*document.charts, *charts], key=_place)
    )


def _from_refits(model: Model) -> Document:
    """With blank cells a refit may fail where the model did not."""
    found, notes = assess_fit(model), []
    tables, charts = assessment_charts(found, model.data.groups)
    if model.method.predicts and (obstacle := found.calibration.obstacle):
        notes.append(f"{NO_CHART} held-out predictions, as {obstacle}.")
    try:
        more_tables, more_charts = sorted_out(_coefficients(model))
    except Unsettled as error:
        more_tables, more_charts = [], []
        notes.append(f"{NO_CHART} the coefficients' intervals, as a refit failed: {error}")
    return Document("", (), [*tables, *more_tables], [*charts, *more_charts], notes)


def _coefficients(model: Model) -> Drawn:
    """With the intervals of `jackknife`. If its own folds would be slow, ten serve."""
    n, p, m = model.data.shape
    if not model.method.predicts or not model.n_components or n < LEAST_ROWS:
        return
    is_slow = n > DEFAULT_FOLDS and min(n, MOST_SINGLY) * n * p * model.n_components > _MOST_WORK
    is_slow = is_slow and folds_of(model).kind != "given"  # groups stay whole in any case
    found = jackknife(model, folds=DEFAULT_FOLDS if is_slow else None)
    label = f"Standardised coefficient{f' ({len(found.partition)} folds)' if is_slow else ''}"
    for j in range(min(m, MOST_RESPONSES)):
        table, chart = interval_chart(found, j)
        yield table
        title = chart.title + first_responses(m)
        yield replace(chart, title=title, y_label=label, detail=m > RESPONSES_ON_PAGE)


def _place(chart: Chart) -> int:
    return next((i for i, start in enumerate(_ORDER) if chart.key.startswith(start)), len(_ORDER))


def _off_the_page(document: Document, *starts: str) -> Document:
    charts = [replace(c, detail=True) if c.key.startswith(starts) else c for c in document.charts]
    return replace(document, charts=charts)


@illustrate.register
def illustrate_model(model: Model) -> Document:
    """Held-out rows take the place of the fitted ones, which flatter a model."""
    document = with_every_chart(model, describe_model(model))
    has_held_out = any(chart.key.startswith("held_out") for chart in document.charts)
    return _off_the_page(document, "fit") if has_held_out else document


@illustrate.register
def illustrate_trace(trace: Trace) -> Document:
    return _off_the_page(with_every_chart(trace.model, describe_trace(trace)), "held_out", "intervals")
