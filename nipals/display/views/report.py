"""How a `Report` is shown."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from nipals.checks.report import Report
from nipals.display.document import Document, Table, describe, record


def findings_table(report: Report, detail: bool = False) -> Table:
    rows = [(f.status, f.check, f.error, f.tolerance, f.remark) for f in report.findings]
    names = [finding.name for finding in report.findings]
    columns = ("Status", "Check", "Error", "Tolerance", "Remark")
    return Table(
        "findings", report.title, "Quantity", names, columns, rows, "", "error", detail, True, "Findings"
    )


@describe.register
def _describe(report: Report) -> Document:
    facts = [("Result", report.summary)]
    if failure := report.first_failure:
        facts.append(("First failure", f"{failure.name}: {failure.message}"))
    return Document(report.title, facts, [findings_table(report)], notes=report.notes)


@record.register
def report_record(report: Report) -> Mapping[str, Any]:
    return {
        "ok": report.ok,
        "first_failure": report.first_failure and asdict(report.first_failure),
        "findings": [asdict(finding) for finding in report.findings],
        "notes": report.notes,
    }
