"""An implementation under test: its answers, its dialect and its findings, each worked out once."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from nipals.base.arguments import positive_number
from nipals.base.progress import progress
from nipals.base.wording import listing
from nipals.checks.conformance import blanks, cases, python_call
from nipals.checks.conformance.answers import Answer, training_scores
from nipals.checks.conformance.case_checks import examine
from nipals.checks.conformance.cases import Case
from nipals.checks.conformance.child_process import Child, Command
from nipals.checks.conformance.detection import detect
from nipals.checks.conformance.dialects import Dialect
from nipals.checks.conformance.expected import Values
from nipals.checks.conformance.findings import Faults, Findings, Ordinary
from nipals.checks.conformance.keys import KEYS, keys_of
from nipals.checks.conformance.results import CaseFinding, Conformance, SideBySide
from nipals.checks.conformance.scope import Scope
from nipals.checks.conformance.submission import Submission, Terms

TOLERANCES = {"double": 1e-6, "single": 1e-4}
TIMEOUT = 10.0


def checked_tolerance(tolerance: Any, precision: str = "double") -> float:
    return TOLERANCES[precision] if tolerance is None else positive_number(tolerance, "tolerance", 0.01)


class Subject:
    """Nothing is run before it is needed.

    With `only`, the implementation can answer that one case, and its dialect is worked out from it.
    """

    def __init__(
        self,
        implementation: Any,
        pinned: Dialect,
        tolerance: float | None,
        timeout: float,
        scope: Scope | None = None,
        only: Case | None = None,
    ) -> None:
        self.implementation, self.pinned, self.scope, self.only = (
            implementation,
            pinned,
            scope or Scope(),
            only,
        )
        self.tolerance = checked_tolerance(tolerance, self.scope.precision)
        self.timeout = positive_number(timeout, "timeout", 86400)
        self.child = Child(implementation, self.timeout) if isinstance(implementation, Command) else None
        if self.child is None:
            python_call.require_callable(implementation)
        self.wanted = tuple(key for key in keys_of(pinned.method) if key not in self.scope.ignore)
        self._answers: dict[Case, Answer] = {}
        self._examined: dict[Case, Findings] = {}

    def close(self) -> None:
        if self.child:
            self.child.close()

    def ask(self, case: Case) -> Answer:
        algorithm = self.pinned.algorithm or "nipals"
        if self.child is None:
            return python_call.call(self.implementation, case, self.timeout, algorithm, self.wanted)
        return self.child(case, algorithm, self.wanted)

    def suited(self, case: Case) -> Case:
        """The form of a case that this implementation is given. A user's own data stay as they are."""
        method = self.pinned.method
        if case.suite == "missing":
            blanks.require_skipping(method)
        if case.name == cases.OWN_DATA:
            method.require_responses(case.Y.shape[1] * method.has_y)
            return case
        return case.suited_to(method, self.scope.responses)

    @cached_property
    def dialect(self) -> Dialect:
        with np.errstate(all="ignore"):
            return detect([(case, self._shown(case)) for case in self._evidence()], self.pinned)

    def findings(self, case: Case) -> dict[str, CaseFinding]:
        by_check = self._examine(self.suited(case)).by_check
        return {check: self._unless_accepted(finding) for check, finding in by_check.items()}

    def report(self, chosen: Sequence[Case]) -> Conformance:
        findings = tuple(f for case in progress(chosen, "Cases") for f in self.findings(case).values())
        submissions = [self._examine(self.suited(case)).submission for case in chosen]
        side_by_side = tuple(
            SideBySide(
                one.case.name, one.case.about, one.expected.aligned(one.answer.values), one.expected.values
            )
            for one in submissions
            if one.answer.values
        )
        title = f"Conformance of {python_call.name_of(self.implementation)}"
        return Conformance(title, findings, self._notes(submissions), self.dialect, side_by_side, self.scope)

    def _answer(self, case: Case) -> Answer:
        if case not in self._answers:
            why = self.scope.why_left_out(case)
            self._answers[case] = Answer(trouble="skipped", detail=why) if why else self.ask(case)
        return self._answers[case]

    def _shown(self, case: Case) -> Values:
        """Its finite values. Without T, the transform may be all that shows the divisor."""
        answer = self._answer(case)
        scores = training_scores(answer.optional, case)
        return (
            answer.finite
            if scores is None or not np.isfinite(scores).all()
            else {"T": scores, **answer.finite}
        )

    def _ordinary_cases(self) -> list[Case]:
        return [self.suited(case) for case in cases.select("standard")]

    def _evidence(self) -> list[Case]:
        """The cases that show the dialect: the probes or, if it answers none, the first that it does."""
        if self.only:
            return [self.only]
        probes = [self.suited(case) for case in cases.probes()]
        if any(self._answer(case).finite for case in probes):
            return probes
        answered = (case for case in self._ordinary_cases() if self._answer(case).finite)
        return list(islice(answered, 2))

    def _examine(self, case: Case) -> Findings:
        if case not in self._examined:
            controls = [self._examine(control) for control in self._controls(case)]
            answered = [control.submission for control in controls if control.submission.answer.values]
            trusted = frozenset[str]().union(*(submission.earned for submission in answered))
            terms = Terms(self.dialect, self.tolerance, self.scope.epsilon, self.pinned.is_strict, trusted)
            submission = Submission(case, self._answer(case), terms, None if self.only else self.ask)
            self._examined[case] = examine(submission, self._ordinary(case, controls), self._left_out)
        return self._examined[case]

    def _controls(self, case: Case) -> list[Case]:
        """The plainest cases of this one's kind, by which its faults are told from those of all data."""
        if self.only:
            return []
        _, without_loop, with_loop = map(self.suited, cases.probes())
        if case is without_loop:
            return []
        may_loop = self.pinned.method.has_loop(case.Y.shape[1]) and case is not with_loop
        return [without_loop, with_loop] if may_loop else [without_loop]

    def _ordinary(self, case: Case, controls: Sequence[Findings]) -> Ordinary:
        faults, variants = Faults(), {}
        for control in controls:
            faults.by_check.update(control.faults.by_check)
            variants.update(control.variants)
        needs_credit = case.degenerate and self._answer(case).trouble == "refused"
        refuses = needs_credit and any(
            self._answer(one).trouble == "refused" for one in self._ordinary_cases()
        )
        return Ordinary(faults, variants, refuses)

    @cached_property
    def _left_out(self) -> dict[str, str]:
        is_estimator = hasattr(self.implementation, "fit")
        cannot = {} if is_estimator else {"refit": "only an estimator in this process can be fitted twice"}
        return cannot | dict.fromkeys(self.scope.ignore, "this is ignored")

    def _unless_accepted(self, finding: CaseFinding) -> CaseFinding:
        if finding.cause not in self.scope.accept:
            return finding
        return replace(finding, status="skipped", remark=f"accepted: {finding.remark}")

    def _notes(self, submissions: Sequence[Submission]) -> tuple[str, ...]:
        """What was not checked."""
        answers = {one.case.name: one.answer for one in submissions if one.answer.values}
        given = {key for answer in answers.values() for key in (*answer.values, *answer.optional)}
        notes = []
        if given and (absent := [key for key in self.wanted if key not in given]):
            notes.append(f"Not returned, so not checked: {', '.join(absent)}.")
        for key in (key for key in KEYS if key in given):
            lacking = [name for name, answer in answers.items() if key not in answer.values]
            if lacking:
                notes.append(f"{key} was not returned, so not checked, in {listing(lacking)}.")
        if unknown := sorted({key for answer in answers.values() for key in answer.unknown}):
            notes.append(
                f"Returned under names that the kit does not know, so not checked: {listing(unknown)}."
            )
        if skipped := [one.case.name for one in submissions if one.answer.trouble == "skipped"]:
            notes.append(f"Skipped or out of scope, so not checked: {listing(skipped)}.")
        return tuple(notes)
