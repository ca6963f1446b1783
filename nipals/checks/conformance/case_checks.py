"""Every check of one case, and those of the model itself."""

import numpy as np

from nipals.checks.conformance import behaviour_checks, optional_checks, own_conventions
from nipals.checks.conformance.cases import Case
from nipals.checks.conformance.deviations import Deviation, agreement, identities, surplus
from nipals.checks.conformance.diagnosis import diagnose
from nipals.checks.conformance.findings import Findings, Ordinary, first_wrong, largest_error
from nipals.checks.conformance.keys import MATRICES, PREDICTIONS, STATISTICS
from nipals.checks.conformance.results import REFUSED
from nipals.checks.conformance.submission import Submission

VALUE_CHECKS = {
    "components": MATRICES,
    "coef": ("coef",),
    "intercept": ("intercept",),
    "predictions": PREDICTIONS,
}
_OF_THE_MODEL = ("runs", "finite", "inputs", *VALUE_CHECKS)
_CHECKS = {
    "standard": (
        *_OF_THE_MODEL,
        "identities",
        "agreement",
        "transform",
        *STATISTICS,
        *behaviour_checks.CHECKS,
    ),
    "hard": (*_OF_THE_MODEL, "identities", "agreement", "transform"),
    "missing": (*_OF_THE_MODEL, "transform"),
}


def checks_of(case: Case) -> tuple[str, ...]:
    return _CHECKS[case.suite]


@np.errstate(all="ignore")  # their numbers may be of any size
def examine(submission: Submission, ordinary: Ordinary, left_out: dict[str, str]) -> Findings:
    """One finding for each check. `left_out` has the checks not to make, each with the reason."""
    findings, answer = Findings(submission, ordinary), submission.answer
    _runs(findings)
    # Chance would mislead every other diagnosis, so `repeat` comes first.
    for check in sorted(checks_of(submission.case)[1:], key=lambda check: check != "repeat"):
        if answer.trouble:
            findings.skip(
                check, answer.detail if answer.trouble == "skipped" else "there is no answer to check"
            )
        elif check in left_out:
            findings.skip(check, left_out[check])
        else:
            _RUN[check](findings, check)
    findings.by_check = {check: findings.by_check[check] for check in checks_of(submission.case)}
    return findings


def _runs(findings: Findings) -> None:
    answer = findings.submission.answer
    if not answer.trouble:
        findings.add("runs", "passed", f"it returned {', '.join(answer.values)}")
    elif answer.trouble == "skipped":
        findings.skip("runs", answer.detail)
    elif answer.trouble != "refused" or not findings.submission.case.degenerate:
        findings.add("runs", "failed", answer.detail, cause=answer.trouble)
    elif findings.ordinary.refuses:
        findings.add("runs", "failed", f"{answer.detail}, and it refuses ordinary data too", cause="refused")
    else:
        findings.add("runs", "passed", f"{REFUSED}: {answer.detail}")


def _finite(findings: Findings, check: str) -> None:
    submission = findings.submission
    bad = {key: ~np.isfinite(value) for key, value in submission.answer.values.items()}
    columns = [(np.flatnonzero(bad[key].any(axis=0)), key) for key in MATRICES if key in bad]
    places = sorted(((int(k[0]) + 1, key) for k, key in columns if len(k)), key=lambda place: place[0])
    places += [(0, key) for key in bad if key not in MATRICES and bad[key].any()]
    if not places:
        findings.add(check, "passed", "every number is finite")
        return
    component, key = places[0]
    cause = findings.root_cause(check, np.inf) or submission.case.trap or "not_finite"
    name = Deviation(key, component, np.nan, 0.0, "").name
    findings.add(check, "failed", "it holds NaN or infinity", name, cause, component)


def _values(findings: Findings, check: str) -> None:
    submission, keys = findings.submission, VALUE_CHECKS[check]
    deviations = [deviation for deviation in submission.deviations if deviation.key in keys]
    rule = ""
    if check == "predictions" and submission.case.suite == "missing":
        rule, deviations = optional_checks.predictions_with_blanks(submission)
    if wrong := first_wrong(deviations):
        error = largest_error(deviations)
        earlier = findings.faults.explaining(error, "repeat", "components", "coef")
        findings.judge(
            check, deviations, *diagnose(submission, wrong, earlier, findings.ordinary.faults, check)
        )
        return
    findings.judge(check, deviations)
    followed = {key: name for key, name in submission.translation.conventions.items() if key in keys}
    if followed:
        names = tuple(dict.fromkeys(followed.values()))
        keys_by_name = {name: ", ".join(key for key in followed if followed[key] == name) for name in names}
        words = (f"{own_conventions.MEANINGS[name]} ({keys})" for name, keys in keys_by_name.items())
        findings.annotate(check, f"by convention, {'; '.join(words)}", conventions=tuple(followed.items()))
    if submission.case.suite == "missing":
        optional_checks.name_treatment(findings, check, rule)


def _identities(findings: Findings, check: str) -> None:
    submission = findings.submission
    expected, tolerances = submission.expected, submission.tolerances
    deviations = [
        *identities(expected, submission.theirs, tolerances),
        *surplus(expected, submission.answer.finite.get("T"), tolerances),
    ]
    cause = findings.root_cause(check, largest_error(deviations), "components", "finite")
    findings.judge(check, deviations, cause)


def _agreement(findings: Findings, check: str) -> None:
    submission = findings.submission
    deviations = list(agreement(submission.expected, submission.theirs, submission.tolerances))
    worst_first = sorted(
        ("coef", "intercept", "predictions"), key=lambda c: -(findings.by_check[c].error or 0)
    )
    findings.judge(check, deviations, findings.root_cause(check, 0.0, *worst_first))


_RUN = {
    "finite": _finite,
    **dict.fromkeys(VALUE_CHECKS, _values),
    "identities": _identities,
    "agreement": _agreement,
    "transform": optional_checks.transform,
    **dict.fromkeys(STATISTICS, optional_checks.statistic),
    "inputs": behaviour_checks.inputs,
    **behaviour_checks.CHECKS,
}
