"""Every check of one case, as findings."""

from collections.abc import Iterable, Mapping

import numpy as np

from nipals.base.wording import count
from nipals.checks.conformance import invariance
from nipals.checks.conformance.cases import Case
from nipals.checks.conformance.causes import CAUSES
from nipals.checks.conformance.deviations import Deviation, agreement, differences, identities, surplus
from nipals.checks.conformance.diagnosis import diagnose, is_coarse
from nipals.checks.conformance.expected import MATRICES, PREDICTIONS
from nipals.checks.conformance.results import CaseFinding
from nipals.checks.conformance.submission import Submission
from nipals.checks.report import Status, measured

VALUE_CHECKS = {
    "components": MATRICES,
    "coef": ("coef",),
    "intercept": ("intercept",),
    "predictions": PREDICTIONS,
}
_EVERY_CASE = ("runs", "finite", "inputs", *VALUE_CHECKS, "identities", "agreement")
_VARIANCE = {"repeat": "not_repeatable", "order": "order", "units": "units"}


def checks_of(case: Case) -> tuple[str, ...]:
    return _EVERY_CASE if case.trap else (*_EVERY_CASE, *invariance.CHANGES)


def examine(submission: Submission, usual: Mapping[str, str]) -> dict[str, CaseFinding]:
    """One finding for each check. `usual` has the cause of each check's failure on ordinary data."""
    examiner = _Examiner(submission, usual)
    with np.errstate(all="ignore"):  # their numbers may be of any size
        examiner.run()
    return {check: examiner.findings[check] for check in checks_of(submission.case)}


class _Examiner:
    def __init__(self, submission: Submission, usual: Mapping[str, str]) -> None:
        self.submission, self.usual = submission, usual
        self.findings: dict[str, CaseFinding] = {}

    def run(self) -> None:
        submission = self.submission
        if not self.runs():
            for check in checks_of(submission.case)[1:]:
                self.add(check, "skipped", "there is no answer to check")
            return
        self.finite()
        self.inputs()
        if not submission.case.trap:
            self.unchanged("repeat")  # first, since chance would mislead every other diagnosis
        for check, keys in VALUE_CHECKS.items():
            self.values(check, [deviation for deviation in submission.deviations if deviation.key in keys])
        given = submission.expected, submission.theirs, submission.tolerances
        extra = surplus(submission.expected, submission.answer.finite.get("T"), submission.tolerances)
        self.judge("identities", [*identities(*given), *extra], self.cause("components", "finite"))
        worst = sorted(("coef", "intercept", "predictions"), key=lambda c: -(self.findings[c].error or 0))
        self.judge("agreement", agreement(*given), self.cause(*worst))
        if not submission.case.trap:
            self.unchanged("order")
            self.unchanged("units")

    def runs(self) -> bool:
        answer = self.submission.answer
        if not answer.trouble:
            self.add("runs", "passed", f"it returned {', '.join(answer.values)}")
        elif answer.trouble == "refused" and self.submission.case.degenerate:
            self.add("runs", "passed", f"it refused degenerate input: {answer.detail}")
        else:
            self.add("runs", "failed", answer.detail, cause=answer.trouble)
        return not answer.trouble

    def finite(self) -> None:
        bad = {key: ~np.isfinite(value) for key, value in self.submission.answer.values.items()}
        columns = [(np.flatnonzero(bad[key].any(axis=0)), key) for key in MATRICES if key in bad]
        places = sorted(((int(k[0]) + 1, key) for k, key in columns if len(k)), key=lambda place: place[0])
        places += [(0, key) for key in bad if key not in MATRICES and bad[key].any()]
        if not places:
            self.add("finite", "passed", "every number is finite")
            return
        first = Deviation(places[0][1], places[0][0], np.nan, 0.0, "")
        cause = self.usual.get("finite") or self.submission.case.trap or "not_finite"
        self.add("finite", "failed", "it holds NaN or infinity", first.name, cause, first.component)

    def inputs(self) -> None:
        changed = self.submission.answer.changed
        if changed is None or self.submission.ask is None:
            self.add("inputs", "skipped", "its inputs cannot be seen from here")
        elif changed:
            self.add(
                "inputs", "failed", f"it overwrote {' and '.join(changed)}", changed[0], "changes_inputs"
            )
        else:
            self.add("inputs", "passed", "the inputs are unchanged")

    def values(self, check: str, deviations: list[Deviation]) -> None:
        wrong = next((deviation for deviation in deviations if deviation.failed), None)
        if wrong is None:
            self.judge(check, deviations)
            return
        earlier = self.cause("repeat", "components", "coef")
        cause, component = diagnose(self.submission, wrong, earlier, self.usual.get(check, ""))
        self.judge(check, [wrong], cause, component)

    def unchanged(self, check: str) -> None:
        submission = self.submission
        if submission.ask is None or submission.expected.tied:
            self.add(
                check, "skipped", "it cannot be called again" if submission.ask is None else "there is a tie"
            )
            return
        case, undo = invariance.CHANGES[check](submission.expected)
        answer = submission.ask(case)
        cause = self.cause("repeat", "components", "coef", "predictions")
        cause = cause or (
            "precision" if all(map(is_coarse, submission.theirs.values())) else _VARIANCE[check]
        )
        lost = [key for key in submission.answer.finite if key not in answer.finite]
        if lost:
            self.add(check, "failed", answer.detail or "it is now missing or not finite", lost[0], cause)
            return
        second = invariance.comparable(submission.expected, submission.theirs, answer.finite, undo)
        sizes = {key: 1 + submission.expected.error(key, value) for key, value in submission.theirs.items()}
        twice = {
            key: 2 * submission.tolerances[key] * size for key, size in sizes.items()
        }  # theirs may be huge
        deviations = list(differences(submission.expected, second, twice, submission.theirs))
        self.judge(check, deviations, cause)

    def cause(self, *checks: str) -> str:
        """The cause of the first of these checks that has failed."""
        return next(filter(None, (self.findings[c].cause for c in checks if c in self.findings)), "")

    def judge(self, check: str, deviations: Iterable[Deviation], cause: str = "", component: int = 0) -> None:
        """Report the first deviation that fails, or else the one that comes nearest to failing."""
        judged = [(d, measured(d.name, check, d.error, d.tolerance)) for d in deviations]
        if not judged:
            self.add(check, "skipped", "the answer has nothing that this check could use")
            return
        decided = [pair for pair in judged if pair[1].status != "skipped"]
        if not decided:
            self.add(check, "skipped", "a tie or rounding error leaves these values open")
            return
        nearest = max(decided, key=lambda pair: pair[0].error / pair[0].tolerance)
        deviation, finding = next((pair for pair in decided if pair[0].failed), nearest)
        text = ""
        if deviation.failed:
            text = deviation.detail
            if component and not deviation.component:
                text += f"; first wrong with {count(component, 'component')}"
            cause = cause or self.submission.case.trap or "unknown"
        elif len(decided) < len(judged):
            text = f"{count(len(judged) - len(decided), 'vector')} left open by a tie or rounding error"
        cause = cause if deviation.failed else ""
        self.add(
            check, finding.status, text, deviation.name, cause, component or deviation.component, deviation
        )

    def add(
        self,
        check: str,
        status: Status,
        text: str,
        name: str = "fit",
        cause: str = "",
        component: int = 0,
        figures: Deviation | None = None,
    ) -> None:
        case, warnings = self.submission.case, self.submission.answer.warnings
        if cause:
            text += f". Likely cause: {CAUSES[cause]}" + (f". It warned: {warnings[0]}" if warnings else "")
        error, tolerance = (float(figures.error), float(figures.tolerance)) if figures else (None, None)
        said = "; ".join(filter(None, [figures and f"error {error:.1e}, tolerance {tolerance:.1e}", text]))
        message = f"{case.name}/{check}: " + (said if name in ("fit", check) else f"{name}: {said}")
        self.findings[check] = CaseFinding(
            name,
            status,
            message,
            check,
            error,
            tolerance,
            text,
            case.name,
            case.suite,
            component or None,
            cause,
        )
