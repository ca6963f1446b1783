"""The first thing that a report says: whether the model is right, whatever else is wrong."""

import math
from collections import Counter
from collections.abc import Sequence

from nipals.base.wording import count
from nipals.checks.conformance.results import OUTCOMES, CaseFinding, Conformance

_DATA = {"standard": "ordinary data", "hard": "hard data", "missing": "data with missing cells"}
_NEAR = 0.02  # errors up to here are given by their size


def model_verdict(report: Conformance) -> str:
    """One sentence for each suite."""
    return " ".join(_of_suite(suite, cases) for suite, cases in _by_suite(report).items())


def tally(report: Conformance, suite: str | None = None) -> str:
    """Such as "15 of 19 cases right, 3 refused, 1 wrong". Here every check counts."""
    cases = report.by_case
    counts = Counter(
        outcome for name, outcome in report.outcomes.items() if suite in (None, cases[name][0].suite)
    )
    others = (f"{counts[outcome]} {outcome}" for outcome in OUTCOMES[1:] if counts[outcome])
    return ", ".join([f"{counts['right']} of {count(counts.total(), 'case')} right", *others])


def model_findings(findings: Sequence[CaseFinding]) -> list[CaseFinding]:
    """The predictions and coefficients are the model. Without either, the components are."""
    judged = {f.check: f for f in findings if f.status == "passed" or f.cause}
    checks: list[str] = [check for check in ("coef", "predictions") if check in judged]
    checks = checks or ["components"]
    if "predictions" not in judged and "intercept" in judged and judged["intercept"].cause:
        checks.append("intercept")
    broken = [judged[check] for check in ("runs", "finite") if check in judged and judged[check].cause]
    return broken or [judged[check] for check in checks if check in judged]


def _by_suite(report: Conformance) -> dict[str, list[list[CaseFinding]]]:
    suites: dict[str, list[list[CaseFinding]]] = {}
    for findings in report.by_case.values():
        suites.setdefault(findings[0].suite, []).append(findings)
    return suites


def _of_suite(suite: str, cases: Sequence[Sequence[CaseFinding]]) -> str:
    judged = list(filter(None, map(model_findings, cases)))
    if not judged:
        return f"Not checked on {_DATA[suite]}."
    total = count(len(judged), "case")
    if not (words := _how_wrong(judged)):
        return f"Right on {_DATA[suite]} ({total})."
    of_predictions = [[finding for finding in findings if finding.check != "coef"] for findings in judged]
    if all(of_predictions) and "wrong" in words and "wrong" not in _how_wrong(of_predictions):
        of_coef = _how_wrong([[f for f in findings if f.check == "coef"] for findings in judged])
        words = f"predictions {_how_wrong(of_predictions) or 'right'}, but coefficients {of_coef}"
    return f"On {_DATA[suite]}, {words} of {total}."


def _how_wrong(cases: Sequence[Sequence[CaseFinding]]) -> str:
    """Empty if nothing is."""
    faults = [faulty for findings in cases if (faulty := [f for f in findings if f.cause])]
    errors = [max(map(_size, findings)) for findings in faults if findings[0].check != "runs"]
    near = [error for error in errors if error <= _NEAR]
    kinds = {
        "wrong": len(errors) - len(near),
        f"off by at most {max(near, default=0):.1e}": len(near),
        "no answer": len(faults) - len(errors),
    }
    return ", ".join(f"{kind} in {number}" for kind, number in kinds.items() if number)


def _size(finding: CaseFinding) -> float:
    """A component's error is that of the first one that is wrong, so it bounds nothing."""
    return math.inf if finding.error is None or finding.check == "components" else finding.error
