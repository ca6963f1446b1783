"""How a conformance report is shown."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from nipals.base.wording import listing
from nipals.checks.conformance.case_checks import VALUE_CHECKS
from nipals.checks.conformance.causes import CAUSES, NEXT_STEPS
from nipals.checks.conformance.own_conventions import MEANINGS
from nipals.checks.conformance.results import Conformance, SideBySide
from nipals.checks.conformance.verdict import model_verdict, tally
from nipals.display.document import Document, Table, describe, numbered, record
from nipals.display.views.report import report_record

_TITLES = {
    "W": ("Weights W", "x"), "T": ("Scores T", ""), "C": ("Y weights C", "y"), "U": ("Y scores U", ""),
    "P": ("Loadings P", "x"), "R": ("Rotation R", "x"), "coef": ("Coefficients", "x"),
    "intercept": ("Intercept", ""), "fitted": ("Fitted values", ""), "predict": ("Predictions", ""),
}  # fmt: skip


@describe.register
def _describe(report: Conformance) -> Document:
    facts = [("Model", model_verdict(report)), ("Result", f"{report.summary}; {tally(report)}")]
    facts.append(("Dialect", str(report.dialect)))
    if str(report.scope):
        facts.append(("Scope", str(report.scope)))
    if report.failures:
        facts.append(("Right in", _right_in(report)))
    facts += [*_no_faults(report), *_faults(report)]
    tables = [_cases(report), _findings(report)]
    tables += [table for numbers in report.numbers for table in _side_by_side(numbers)]
    return Document(report.title, facts, tables, notes=report.notes)


def _no_faults(report: Conformance) -> Iterator[tuple[str, str]]:
    for name, keys in report.conventions.items():
        yield "Convention", f"[{name}] {', '.join(keys)}: {MEANINGS[name]}. This is no fault."
    for topic, variants in report.variants.items():
        yield "Variant", f"{topic}: " + "; ".join(f"[{name}] {words}" for name, words in variants.items())
    for cause, names in report.accepted.items():
        yield "Accepted", f"[{cause}] in {listing(names, 6)}"


def _faults(report: Conformance) -> Iterator[tuple[str, str]]:
    for number, (cause, names) in enumerate(report.causes.items(), 1):
        first = next(finding for finding in report.failures if finding.cause == cause)
        yield f"Fault {number}", f"[{cause}] {first.message}"
        if len(names) > 1:
            yield "  also in", listing(names[1:], 6)
        yield "  try", NEXT_STEPS[cause]


def _right_in(report: Conformance) -> str:
    """How often each kind of value was right, so that one fault in every case does not hide the rest."""
    counts = Counter((finding.check, finding.status) for finding in report.findings)
    passed = {check: counts[check, "passed"] for check in VALUE_CHECKS}
    judged = {check: passed[check] + counts[check, "failed"] for check in VALUE_CHECKS}
    shares = (f"{check} {passed[check]} of {total}" for check, total in judged.items() if total)
    return ", ".join(shares) or "no value could be checked"


def _cases(report: Conformance) -> Table:
    by_case, outcomes, rows = report.by_case, report.outcomes, []
    for case, findings in by_case.items():
        failed = [finding for finding in findings if finding.cause]
        measured = [finding for finding in findings if finding.error is not None and finding.tolerance]
        nearest = max(measured, key=lambda f: (f.error or 0) / (f.tolerance or 1), default=findings[0])
        shown = failed[0] if failed else nearest
        causes = ", ".join(dict.fromkeys(finding.cause for finding in failed))
        rows.append((shown.suite, outcomes[case], shown.name, shown.error, shown.tolerance, causes))
    columns = ("Suite", "Status", "Quantity", "Error", "Tolerance", "Likely cause")
    note = (
        "The quantity is the first that went wrong or, in a case that is right, the nearest to its tolerance."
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
    causes = {
        cause: {"meaning": CAUSES[cause], "try": NEXT_STEPS[cause], "cases": names}
        for cause, names in report.causes.items()
    }
    return {
        "model": model_verdict(report),
        **report_record(report),
        "dialect": asdict(report.dialect),
        "scope": asdict(report.scope),
        "outcomes": report.outcomes,
        "conventions": report.conventions,
        "variants": report.variants,
        "causes": causes,
        "accepted": report.accepted,
    }
