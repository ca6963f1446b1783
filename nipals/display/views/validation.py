"""How cross-validation is shown."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nipals.analyses.validation.cross_validation import CrossValidation
from nipals.analyses.validation.scoring import Validated
from nipals.base.wording import count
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
from nipals.display.views.model import MOST_SERIES, data_facts

_MOST_PATHS = 8  # one for each colour
_FOR_CHARTS = "Chart data"
POOLING = "The pooled error is PRESS ÷ TSS averaged over the responses, so their units do not decide."


def validated_facts(result: Validated) -> list[tuple[str, str]]:
    *facts, (label, preprocessing) = data_facts(result.data, result.settings)
    return [*facts, (label, f"{preprocessing}, afresh in each fold"), ("Folds", result.partition.in_words)]


def headline(result: Validated) -> tuple[list[str], Any]:
    """The error that is shown first and its standard error: RMSEP for one response, else the pooled error."""
    if len(result.y_names) == 1:
        return ["RMSEP", "Standard error"], np.c_[result.rmsep, result.rmsep_se]
    return ["Pooled error", "Standard error"], np.c_[result.pooled, result.pooled_se]


def response_tables(result: Validated, corner: str, rows: Sequence[str]) -> list[Table]:
    """Each measure by candidate and response. Text shows RMSEP and Q² if there are several responses."""
    ys = result.y_names
    measures = (
        ("rmsep", "RMSEP, in the data's units", len(ys) == 1),
        ("rmsep_se", "Standard error of RMSEP", True),
        ("q2", "Q²", len(ys) == 1),
        ("press", "PRESS", True),
    )
    return [
        Table(f"cv_{name}", title, corner, rows, ys, getattr(result, name), detail=detail)
        for name, title, detail in measures
    ]


def held_out_tables(result: Validated, candidates: Sequence[str], title: str) -> list[Table]:
    rows, folds = result.row_names, [[label] for label in result.folds.tolist()]
    tables = [
        Table("folds", "Folds", "Row", rows, ["Fold"], folds, style="integer", detail=True, sheet="Folds")
    ]
    for j, name in enumerate(result.y_names):
        values = np.c_[result.data.Y[:, j], result.predictions[:, :, j].T]
        key, heading, columns = f"held_out_{j + 1}", f"{name}: {title}", ["Observed", *candidates]
        tables.append(Table(key, heading, "Row", rows, columns, values, detail=True, sheet="Predictions"))
    return tables


def validated_record(result: Validated) -> dict[str, Any]:
    return (
        attributes(result.settings, "scale ddof")
        | attributes(result.partition, "seed")
        | attributes(result, "x_names y_names row_names notes best press rmsep rmsep_se q2 pooled pooled_se")
        | attributes(result, "folds predictions")
    )


def _error_tables(cv: CrossValidation, ks: Sequence[str]) -> list[Table]:
    names, curve = headline(cv)
    several = len(cv.y_names) > 1
    more, values = (["Mean Q²"], 1 - cv.pooled) if several else (["Q²", "PRESS"], np.c_[cv.q2, cv.press])
    choices = {"least error": cv.best, "one standard error": cv.one_sigma, "van der Voet": cv.van_der_voet}
    rows = [
        [*row, ", ".join(name for name, chosen in choices.items() if chosen == k)]
        for k, row in enumerate(np.c_[curve, values].tolist())
    ]
    limit = cv.pooled[cv.best] + cv.pooled_se[cv.best]
    limit = limit if several else limit**0.5 * cv.errors.spread[0]
    counts = np.arange(len(ks), dtype=float)
    marks = np.array([[k, curve[k, 0]] for k in choices.values()])
    columns, note = [*names, *more, "Choice"], POOLING if several else ""
    labels, line = ["Components", names[0]], np.c_[counts, np.full(len(ks), limit)]
    return [
        Table("errors", "Held-out error", "Components", ks, columns, rows, note, whole=len(ks) <= 41),
        *response_tables(cv, "Components", ks),
        Table("choices", "Choices", "Rule", list(choices), labels, marks, detail=True, sheet=_FOR_CHARTS),
        Table(
            "threshold",
            "Least error plus one standard error",
            "",
            ks,
            labels,
            line,
            detail=True,
            sheet=_FOR_CHARTS,
        ),
    ]


def _error_chart(name: str) -> Chart:
    counts = Column("threshold")
    series = [
        Series(f"{name} ± standard error", Column("errors"), counts, error=Column("errors", 1)),
        Series("Least error", Column("choices", 1, 0, 1), Column("choices", 0, 0, 1), "marks"),
        Series("One-standard-error choice", Column("choices", 1, 1, 2), Column("choices", 0, 1, 2), "marks"),
        Series("Least + one standard error", Column("threshold", 1), counts, "guide"),
    ]
    return Chart("errors", "Cross-validated error", "Components", name, series)


def _paths(cv: CrossValidation, ks: Sequence[str]) -> tuple[list[Table], list[Chart]]:
    tables, charts = [], []
    for j, name in enumerate(cv.y_names):
        key, title, path = f"path_{j + 1}", f"{name}: standardised coefficients", cv.coefficient_path[:, :, j]
        tables.append(
            Table(key, title, "Predictor", cv.x_names, ks, path.T, detail=True, sheet="Coefficients")
        )
        if j < MOST_SERIES:
            largest = np.sort(np.argsort(-abs(path).max(axis=0), kind="stable")[:_MOST_PATHS])
            names, key = [cv.x_names[i] for i in largest], f"largest_{j + 1}"
            title += f", the {_MOST_PATHS} largest" if len(cv.x_names) > _MOST_PATHS else ""
            tables.append(
                Table(key, title, "Components", ks, names, path[:, largest], detail=True, sheet=_FOR_CHARTS)
            )
            series = [Series(label, Column(key, i)) for i, label in enumerate(names)]
            charts.append(Chart(f"path_{j + 1}", title, "Components", "Coefficient", series))
    return tables, charts


@describe.register
def describe_validation(cv: CrossValidation) -> Document:
    ks = numbered(cv.n_components + 1, start=0)
    facts = [
        *validated_facts(cv),
        ("Least error", count(cv.best, "component")),
        ("One standard error", count(cv.one_sigma, "component")),
        ("van der Voet", f"{count(cv.van_der_voet, 'component')}, the fewest not significantly worse (1%)"),
    ]
    errors, (paths, charts) = _error_tables(cv, ks), _paths(cv, ks)
    tables = [*errors, *paths, *held_out_tables(cv, ks, "held-out predictions, by number of components")]
    title = f"{cv.settings.method_title} cross-validation"
    return Document(title, facts, tables, [_error_chart(errors[0].columns[0]), *charts], cv.notes)


@record.register
def validation_record(cv: CrossValidation) -> Mapping[str, Any]:
    own = attributes(cv, "n_components one_sigma van_der_voet van_der_voet_p_values coefficient_path")
    return attributes(cv.settings, "method") | validated_record(cv) | own
