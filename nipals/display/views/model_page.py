"""All the charts of a model, in the order of a report. Some take refits, so printing does without them."""

from dataclasses import replace

from nipals.analyses.assessment.assess import assess
from nipals.core.model import Model
from nipals.core.trace import Trace
from nipals.display.document import Chart, Document, illustrate
from nipals.display.views.assessment_charts import assessment_charts
from nipals.display.views.model import describe_model
from nipals.display.views.trace import describe_trace

# By the start of a key: whether it predicts, what the rows look like, and which variables matter.
_ORDER = ("held_out", "responses", "fit", "scores", "pair", "circle", "influence", "coef", "vip", "s_plot")


def with_every_chart(model: Model, document: Document) -> Document:
    """The model's document, with the charts that need held-out rows."""
    tables, charts = assessment_charts(assess(model), model.data.groups)
    charts = sorted([*charts, *document.charts], key=_place)
    return Document(document.title, document.facts, [*document.tables, *tables], charts, document.notes)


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
    return _off_the_page(with_every_chart(trace.model, describe_trace(trace)), "held_out", "coef")
