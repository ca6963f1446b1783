"""How a `Trace` is shown."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import Any

import numpy as np

from nipals.base.arrays import EPS
from nipals.checks.report import Report
from nipals.core.quantities import QUANTITIES
from nipals.core.steps import Step
from nipals.core.trace import Trace
from nipals.display.document import Chart, Column, Document, Series, Table, attributes, describe, record
from nipals.display.views.model import MOST_SERIES, corner_of, describe_model, model_record
from nipals.display.views.report import findings_table, report_record


def step_tables(step: Step) -> list[Table]:
    """The component's vectors, in one table for each kind of row."""
    k, model = step.number, step.model
    slope = f"b_{k} = {step.b:.6g}, " if step.method.has_y else "orthogonal, " * model.method.has_y
    singular = "" if np.isnan(step.singular_value) else f"singular value {step.singular_value:.6g}, "
    title = f"Component {k}: {slope}{singular}{step.convergence}"
    tables: list[Table] = []
    for key, axis in (("predictors", "p"), ("responses", "m"), ("rows", "n")):
        letters = [letter for letter in step.method.vectors if QUANTITIES[letter].axes == axis]
        if letters:
            corner, (rows,) = corner_of(model, letters[0]), QUANTITIES[letters[0]].labels(model)
            names, values = (
                [f"{letter}_{k}" for letter in letters],
                np.column_stack([step[x] for x in letters]),
            )
            tables.append(Table(f"{key}_{k}", "" if tables else title, corner, rows, names, values))
    return tables


def proof_table(report: Report) -> Table:
    """For each check, the component that came nearest to failing it."""
    worst = {}
    for finding in sorted(
        report.findings, key=lambda f: (f.status == "failed", (f.error or 0) / (f.tolerance or 1))
    ):
        worst[finding.name.partition("_")[0], finding.check, finding.status == "skipped"] = finding
    kept = set(map(id, worst.values()))
    order = list(dict.fromkeys(finding.check for finding in report.findings))
    findings = sorted((f for f in report.findings if id(f) in kept), key=lambda f: order.index(f.check))
    title = "Cross-checks: the component nearest to its tolerance in each"
    return findings_table(Report(title, tuple(findings)))


def convergence(trace: Trace) -> tuple[list[Table], list[Chart]]:
    steps = [step for step in trace.steps if len(step.passes) > 1][:MOST_SERIES]
    if not steps:
        return [], []
    changes = (np.maximum(step.changes, EPS / 2) for step in steps)  # an exact 0 has no place on a log axis
    values = [(i + 1, *row) for i, row in enumerate(zip_longest(*changes))]
    names = [f"Component {step.number}" for step in steps]
    title = "Convergence of the inner loop"
    table = Table(
        "convergence", title, "", [""] * len(values), ["Pass", *names], values, style="error", detail=True
    )
    series = [
        Series(name, Column("convergence", j + 1), Column("convergence")) for j, name in enumerate(names)
    ]
    return [table], [Chart("convergence", title, "Pass", "Change in the pass", series, log_y=True)]


@describe.register
def describe_trace(trace: Trace) -> Document:
    model, report = describe_model(trace.model), trace.verify()
    loop_tables, loop_charts = convergence(trace)
    steps = [table for step in trace.steps for table in step_tables(step)]
    return Document(
        f"{trace.model.settings.method_title} by NIPALS, step by step",
        [*model.facts, ("Cross-checks", report.summary)],
        [*steps, *loop_tables, proof_table(report), *model.tables],
        [*loop_charts, *model.charts],
        model.notes,
    )


@record.register
def trace_record(trace: Trace) -> Mapping[str, Any]:
    names = "singular_value changes squared restarted unique convergence"
    steps = [
        {letter: step[letter] for letter in step.method.vectors}
        | attributes(step, names)
        | {"passes": len(step.passes)}
        for step in trace.steps
    ]
    return {**model_record(trace.model), "steps": steps, "checks": report_record(trace.verify())}
