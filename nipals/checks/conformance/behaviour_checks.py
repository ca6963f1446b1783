"""The checks that hold an implementation to itself, by calling it again."""

from dataclasses import replace

import numpy as np

from nipals.base.arrays import TINY, Array
from nipals.base.wording import count
from nipals.checks.conformance import invariance
from nipals.checks.conformance.answers import Answer, in_shape
from nipals.checks.conformance.cases import Case
from nipals.checks.conformance.deviations import Deviation, differences, worst_cell
from nipals.checks.conformance.diagnosis import is_coarse
from nipals.checks.conformance.expected import Values
from nipals.checks.conformance.findings import Findings, first_wrong, largest_error
from nipals.checks.conformance.inner_loop import loop_fault
from nipals.checks.conformance.submission import Submission

_CAUSES = {"repeat": "not_repeatable", "order": "order", "units": "units", "refit": "stale_fit"}
_MADE_FROM = ("repeat", "components", "coef", "predictions")


def inputs(findings: Findings, check: str) -> None:
    changed = findings.submission.answer.changed
    if changed is None or findings.submission.ask is None:
        findings.skip(check, "its inputs cannot be seen from here")
    elif changed:
        findings.add(check, "failed", f"it overwrote {' and '.join(changed)}", changed[0], "changes_inputs")
    else:
        findings.add(check, "passed", "the inputs are unchanged")


def _unchanged(findings: Findings, check: str) -> None:
    """The model must be the same after one of `invariance.CHANGES`."""
    first, expected = findings.submission, findings.submission.expected
    if first.ask is None or expected.tied:
        findings.skip(check, "it cannot be called again" if first.ask is None else "there is a tie")
        return
    case, undo = invariance.CHANGES[check](expected)
    second = first.again(case)
    answer = second.answer
    if answer.trouble == "skipped" or (check == "refit" and answer.trouble == "refused"):
        findings.skip(check, answer.detail)
        return
    if lost := [key for key in first.answer.finite if key not in answer.finite]:
        cause = findings.root_cause(check, np.inf, *_MADE_FROM) or _CAUSES[check]
        findings.add(check, "failed", answer.detail or "it is now missing or not finite", lost[0], cause)
        return
    again = invariance.comparable(expected, first.aligned, answer.finite, undo)
    sizes = {
        key: 1 + expected.error(key, value) for key, value in first.aligned.items()
    }  # theirs may be huge
    twice = {key: 2 * first.tolerances[key] * size for key, size in sizes.items()}
    deviations = list(differences(expected, again, twice, first.aligned))
    if not first_wrong(deviations):
        findings.judge(check, deviations)
        return
    made_from = ("repeat",) if check == "refit" else _MADE_FROM
    cause = findings.root_cause(check, largest_error(deviations), *made_from)
    if not cause and check in ("order", "units"):
        cause = _fault_of(second, "stopped_early" in findings.ordinary.faults.causes)
    findings.judge(check, deviations, cause or _CAUSES[check])


def _fault_of(second: Submission, stops_early: bool) -> str:
    """A fault that was just within the tolerance on the first data may show on the second."""
    if all(map(is_coarse, second.aligned.values())):
        return "precision"
    wrong = first_wrong(second.deviations)
    return loop_fault(second, wrong, second.expected.count, stops_early) if wrong else ""


def _one_row(findings: Findings, check: str) -> None:
    """A new row must give what it gave among many: alone, and in a table of the training table's shape."""
    submission, X_new = findings.submission, findings.submission.case.X_new
    among_many = _usable_for_new_rows(submission)
    if submission.ask is None or not among_many:
        findings.skip(check, "it cannot be given other rows")
        return
    deviations = []
    for number in (1, len(submission.case.X)):
        case = replace(submission.case, new_rows=X_new[-number:])
        answer = submission.ask(case)
        if answer.trouble == "skipped":
            continue
        for key, many in among_many.items():
            few = _table_like(many, answer, key, case)
            if isinstance(few, Answer):
                findings.add(
                    check, "failed", f"with {count(number, 'new row')}, {few.detail}", key, few.trouble
                )
                return
            deviations.append(_against_last_rows(submission, key, few, many))
    cause = findings.root_cause(check, largest_error(deviations), "repeat", "predictions", "transform")
    findings.judge(check, deviations, cause or "one_row")


def _table_like(many: Array, answer: Answer, key: str, case: Case) -> Array | Answer:
    """Their table for the new rows of `case`, or else what is wrong with it."""
    few = answer if answer.trouble else in_shape(_of_new_rows(answer).get(key, np.empty(0)), key, case)
    if not isinstance(few, Answer) and few.shape[1] != many.shape[1]:
        return Answer(trouble="shape", detail=f"{key} has another number of columns")
    return few


def _of_new_rows(answer: Answer) -> Values:
    both = {**answer.values, **answer.optional}
    return {key: both[key] for key in ("predict", "transform") if key in both}


def _usable_for_new_rows(submission: Submission) -> Values:
    """Any other has failed its own check."""
    tables = {
        key: in_shape(given, key, submission.case) for key, given in _of_new_rows(submission.answer).items()
    }
    shaped = {key: table for key, table in tables.items() if not isinstance(table, Answer)}
    return {key: table for key, table in shaped.items() if table.size and np.isfinite(table).all()}


def _against_last_rows(submission: Submission, key: str, few: Array, many: Array) -> Deviation:
    last = many[-len(few) :]
    if key == "transform":
        few = few * np.where((few * last).sum(axis=0) < 0, -1, 1)  # a second fit may choose other signs
        unit = abs(many).max(axis=0) + TINY
    else:
        how_far_off = abs(many - submission.expected.values[key]).max(axis=0)  # theirs may be huge
        unit = submission.expected.units[key] + how_far_off
    return worst_cell(key, few, last, unit, 2 * submission.tolerances["predict"])


CHECKS = dict.fromkeys(invariance.CHANGES, _unchanged) | {"one_row": _one_row}
