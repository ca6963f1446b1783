"""How a conformance report is shown."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from nipals.base.wording import count, listing
from nipals.checks.conformance.case_checks import VALUE_CHECKS
from nipals.checks.conformance.causes import CAUSES
from nipals.checks.conformance.results import CaseFinding, Conformance, SideBySide
from nipals.display.document import Document, Table, describe, numbered, record
from nipals.display.views.report import report_record

_TITLES = {
    "W": ("Weights W", "x"), "T": ("Scores T", ""), "C": ("Y weights C", "y"), "U": ("Y scores U", ""),
    "P": ("Loadings P", "x"), "R": ("Rotation R", "x"), "coef": ("Coefficients", "x"),
    "intercept": ("Intercept", ""), "fitted": ("Fitted values", ""), "predict": ("Predictions", ""),
}  # fmt: skip


@describe.register
def _describe(report: Conformance) -> Document:
    by_case: dict[str, list[CaseFinding]] = {}
    for finding in report.findings:
        by_case.setdefault(finding.case, []).append(finding)
    failing = len({finding.case for finding in report.failures})
    verdict = f"{len(by_case) - failing} of {count(len(by_case), 'case')} right"
    if nearly := report.wrong_intercept_only:
        verdict += f", and {len(nearly)} more but for the intercept"
    facts = [("Result", f"{report.summary}; {verdict}"), ("Dialect", str(report.dialect))]
    if failing:
        facts.append(("Right in", _right_in(report)))
    for number, (cause, names) in enumerate(report.causes.items(), 1):
        first = next(finding for finding in report.failures if finding.cause == cause)
        facts.append((f"Fault {number}", f"[{cause}] {first.message}"))
        if len(names) > 1:
            facts.append(("  also in", listing(names[1:], 6)))
    tables = [_cases(by_case), _findings(report)]
    tables += [table for numbers in report.numbers for table in _side_by_side(numbers)]
    return Document(report.title, facts, tables, notes=report.notes)


def _right_in(report: Conformance) -> str:
    """How often each kind of value was right, so that one fault in every case does not hide the rest."""
    tally = Counter((finding.check, finding.status) for finding in report.findings)
    passed = {check: tally[check, "passed"] for check in VALUE_CHECKS}
    judged = {check: passed[check] + tally[check, "failed"] for check in VALUE_CHECKS}
    shares = (f"{check} {passed[check]} of {total}" for check, total in judged.items() if total)
    return ", ".join(shares) or "no value could be checked"


def _cases(by_case: Mapping[str, list[CaseFinding]]) -> Table:
    rows = []
    for findings in by_case.values():
        failed = [finding for finding in findings if finding.status == "failed"]
        measured = [finding for finding in findings if finding.error is not None and finding.tolerance]
        nearest = max(measured, key=lambda f: (f.error or 0) / (f.tolerance or 1), default=findings[0])
        shown = failed[0] if failed else nearest
        refused = all(finding.status == "skipped" for finding in findings[1:])
        result = "failed" if failed else "refused" if refused else "passed"
        causes = ", ".join(dict.fromkeys(finding.cause for finding in failed))
        rows.append((shown.suite, result, shown.name, shown.error, shown.tolerance, causes))
    columns = ("Suite", "Status", "Quantity", "Error", "Tolerance", "Likely cause")
    note = (
        "The quantity is the first that went wrong or, in a case that passed, the nearest to its tolerance."
    )
    return Table("cases", "Cases", "Case", list(by_case), columns, rows, note, "error", whole=True)


def _findings(report: Conformance) -> Table:
    rows = [(f.check, f.status, f.name, f.error, f.tolerance, f.remark) for f in report.findings]
    columns = ("Check", "Status", "Quantity", "Error", "Tolerance", "Remark")
    cases = [finding.case for finding in report.findings]
    return Table("findings", "Every check", "Case", cases, columns, rows, "", "error", True, True, "Findings")


def _side_by_side(numbers: SideBySide) -> Iterator[Table]:
    """A sheet for the case: for each quantity, their columns beside ours, and then the differences."""
    note = f"Case: {numbers.about}. Theirs are shown with our signs; NaN and infinity are blank."
    table = partial(Table, corner="Row", detail=True, sheet=numbers.case)
    for key, given in numbers.theirs.items():
        theirs, ours = np.atleast_2d(np.where(np.isfinite(given), given, np.nan), numbers.ours[key])
        if not ours.size:
            continue
        (title, prefix), name = _TITLES[key], f"{numbers.case}_{key}"
        rows = numbered(len(ours), prefix)
        names = numbered(ours.shape[1], f"{key.lower()}_" if len(key) == 1 else "y")
        columns = [f"{column} {whose}" for column in names for whose in ("theirs", "ours")]
        both = np.stack([theirs, ours], axis=2).reshape(len(ours), -1)
        yield table(name, title, rows=rows, columns=columns, values=both, note=note)
        heading, errors = f"{title}: theirs − ours", theirs - ours
        yield table(f"{name}_error", heading, rows=rows, columns=names, values=errors, style="error")
        note = ""


@record.register
def _record(report: Conformance) -> Mapping[str, Any]:
    causes = {cause: {"meaning": CAUSES[cause], "cases": names} for cause, names in report.causes.items()}
    return {**report_record(report), "dialect": asdict(report.dialect), "causes": causes}
