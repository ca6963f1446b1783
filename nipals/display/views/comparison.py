"""How a comparison of methods is shown."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from nipals.analyses.rivals.comparison import LEVEL, Comparison
from nipals.base.wording import count, listing
from nipals.display.document import Chart, Column, Document, Series, Table, attributes, describe, record
from nipals.display.views.model import MOST_SERIES
from nipals.display.views.validation import (
    POOLING,
    headline,
    held_out_tables,
    response_tables,
    validated_facts,
    validated_record,
)

_MOST_BARS = 24  # more predictors than this are drawn as lines


def _setting(method: str, value: float) -> str:
    if method in ("ridge", "lasso"):
        return f"λ = {value:.4g}"
    return "" if method == "ols" else count(int(value), "predictor" if method == "subset" else "component")


def _verdict(result: Comparison, k: int) -> str:
    if np.isnan(result.pooled[k]):
        return "not determined (p ≥ n)"
    if result.methods[k] == result.best:
        return "least error"
    return "cannot be told apart" if result.methods[k] in result.indistinguishable else "worse"


def _error_table(result: Comparison) -> Table:
    names, curve = headline(result)
    several = len(result.y_names) > 1
    rows = [
        [*numbers, _setting(result.methods[k], result.chosen[k]), _verdict(result, k)]
        for k, numbers in enumerate(np.c_[curve, 1 - result.pooled, result.p_values].tolist())
    ]
    columns = [*names, "Mean Q²" if several else "Q²", "p-value", "Setting", "Verdict"]
    note = (
        "Each method was tuned inside every training set; the setting shown was tuned on all rows. "
        f"A p-value under {LEVEL} says that a method's error exceeds the least, fold after fold."
    )
    note += f" {POOLING}" if several else ""
    return Table("errors", "Held-out error", "Method", result.titles, columns, rows, note)


def _coefficients(result: Comparison) -> tuple[list[Table], list[Chart]]:
    tables, charts, xs, titles = [], [], result.x_names, result.titles
    style: Any = "bars" if len(xs) <= _MOST_BARS else "line"
    for j, name in enumerate(result.y_names):
        key, title = f"standardized_coef_{j + 1}", f"{name}: standardised coefficients"
        values, standardized = np.c_[result.intercept[:, j], result.coef[:, :, j]].T, result.standardized_coef
        heading, hidden, rows = (
            f"{name}: coefficients, in the data's units",
            j >= MOST_SERIES,
            ["Intercept", *xs],
        )
        tables += [
            Table(
                f"coef_{j + 1}",
                heading,
                "Predictor",
                rows,
                titles,
                values,
                detail=hidden,
                sheet="Coefficients",
            ),
            Table(
                key,
                title,
                "Predictor",
                xs,
                titles,
                standardized[:, :, j].T,
                detail=True,
                sheet="Coefficients",
            ),
        ]
        if not hidden:
            known = np.flatnonzero(~np.isnan(result.intercept[:, j])).tolist()
            series = [Series(titles[k], Column(key, k), style=style) for k in known]
            charts.append(Chart(key, title, "Predictor", "Coefficient", series))
    return tables, charts


@describe.register
def describe_comparison(result: Comparison) -> Document:
    titles = result.titles
    title_of = dict(zip(result.methods, titles, strict=True))
    facts = [
        *validated_facts(result),
        ("Least error", title_of[result.best]),
        ("Not told apart from it", listing([title_of[name] for name in result.indistinguishable]) or "none"),
    ]
    errors, (coefficients, charts) = _error_table(result), _coefficients(result)
    folds, chosen = [str(name) for name in result.partition.names], result.chosen_by_fold[:, 1:]
    tables = [
        errors,
        *response_tables(result, "Method", titles),
        Table(
            "chosen_by_fold",
            "Setting tuned in each training set",
            "Fold",
            folds,
            titles[1:],
            chosen,
            detail=True,
        ),
        *coefficients,
        *held_out_tables(result, titles, "held-out predictions"),
    ]
    name = errors.columns[0]
    bars = Series(name, Column("errors"), style="bars", error=Column("errors", 1))
    chart = Chart("errors", "Held-out error ± standard error", "Method", name, [bars])
    return Document("Comparison of methods", facts, tables, [chart, *charts], result.notes)


@record.register
def comparison_record(result: Comparison) -> Mapping[str, Any]:
    own = "chosen chosen_by_fold p_values indistinguishable subset_is_exact coef intercept standardized_coef"
    return attributes(result, "methods titles") | validated_record(result) | attributes(result, own)
