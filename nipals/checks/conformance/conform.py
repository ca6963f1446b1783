"""`conform`: run an implementation through the suites."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import cached_property
from typing import Any, Literal

import numpy as np

from nipals.base.arguments import positive_number
from nipals.base.progress import progress
from nipals.base.wording import listing
from nipals.checks.conformance import cases, python_call
from nipals.checks.conformance.answers import Answer
from nipals.checks.conformance.case_checks import examine
from nipals.checks.conformance.cases import SUITES, Case
from nipals.checks.conformance.child_process import Child, Command
from nipals.checks.conformance.detection import detect
from nipals.checks.conformance.dialects import Dialect
from nipals.checks.conformance.expected import keys_of
from nipals.checks.conformance.results import CaseFinding, Conformance, SideBySide
from nipals.checks.conformance.submission import Submission

TOLERANCE = 1e-6
TIMEOUT = 10.0


def conform(
    implementation: Any,
    suites: str | Iterable[str] = SUITES,
    tolerance: float = TOLERANCE,
    *,
    algorithm: str | None = None,
    scale: bool | Literal["x", "y"] | None = None,
    ddof: int | None = None,
    normalisation: str | None = None,
    timeout: float = TIMEOUT,
) -> Conformance:
    """Test a function `fit(X, Y, n_components)`, an estimator or a `Command`, and name its faults.

    `algorithm`, `scale`, `ddof` and `normalisation` pin its dialect; what is not pinned is worked out.
    `timeout` is the limit on one fit, in seconds.
    """
    chosen = cases.select(suites)
    pinned = Dialect(algorithm, scale, ddof, normalisation)
    with closing(Subject(implementation, pinned, tolerance, timeout)) as subject:
        return subject.report(chosen)


def checked_tolerance(tolerance: Any) -> float:
    return positive_number(tolerance, "tolerance", 0.01)


class Subject:
    """An implementation under test. Nothing is run before it is needed, and no case twice.

    With `only`, the implementation can answer that one case, and its dialect is worked out from it.
    """

    def __init__(
        self, implementation: Any, pinned: Dialect, tolerance: float, timeout: float, only: Case | None = None
    ) -> None:
        self.implementation, self.pinned, self.only = implementation, pinned, only
        self.tolerance, self.timeout = (
            checked_tolerance(tolerance),
            positive_number(timeout, "timeout", 86400),
        )
        self.child = Child(implementation, self.timeout) if isinstance(implementation, Command) else None
        if self.child is None:
            python_call.require_callable(implementation)
        self.probes = [self._suited(case) for case in ([only] if only else cases.probes())]
        self._answers: dict[Case, Answer] = {}
        self._examined: dict[Case, tuple[Submission, dict[str, CaseFinding]]] = {}

    def close(self) -> None:
        if self.child:
            self.child.close()

    def ask(self, case: Case) -> Answer:
        if self.child is None:
            return python_call.call(self.implementation, case, self.timeout, self.pinned.method)
        return self.child(case).within(keys_of(self.pinned.method))

    def _suited(self, case: Case) -> Case:
        if self.only:
            self.pinned.method.require_responses(case.Y.shape[1] * self.pinned.method.has_y)
            return case
        return case.suited_to(self.pinned.method)

    @cached_property
    def dialect(self) -> Dialect:
        evidence = [(case, self._answer(case).finite) for case in self.probes]
        if not self.only and not all(values for _, values in evidence):  # it may take one response only
            case = self._suited(cases.one_response())
            evidence.append((case, self._answer(case).finite))
        with np.errstate(all="ignore"):
            return detect(evidence, self.pinned)

    def findings(self, case: Case) -> dict[str, CaseFinding]:
        case = self._suited(case)
        if case not in self._examined:
            control = cases.one_response().suited_to(self.pinned.method)
            ordinary = {} if self.only or case is control else self.findings(control)
            usual = {check: finding.cause for check, finding in ordinary.items()}
            submission = Submission(
                case, self._answer(case), self.dialect, self.tolerance, None if self.only else self.ask
            )
            self._examined[case] = submission, examine(submission, usual)
        return self._examined[case][1]

    def report(self, chosen: Sequence[Case]) -> Conformance:
        findings = tuple(f for case in progress(chosen, "Cases") for f in self.findings(case).values())
        submissions = [self._examined[self._suited(case)][0] for case in chosen]
        side_by_side = tuple(
            SideBySide(t.case.name, t.case.about, t.expected.aligned(t.answer.values), t.expected.values)
            for t in submissions
            if t.answer.values
        )
        title = f"Conformance of {python_call.name_of(self.implementation)}"
        return Conformance(
            title, findings, _notes(submissions, keys_of(self.dialect.method)), self.dialect, side_by_side
        )

    def _answer(self, case: Case) -> Answer:
        if case not in self._answers:
            self._answers[case] = self.ask(case)
        return self._answers[case]


def _notes(submissions: Sequence[Submission], keys: Sequence[str]) -> tuple[str, ...]:
    given = {key for submission in submissions for key in submission.answer.values}
    notes = []
    if given and (absent := [key for key in keys if key not in given]):
        notes.append(f"Not returned, so not checked: {', '.join(absent)}.")
    for key in (key for key in keys if key in given):
        if lacking := [t.case.name for t in submissions if t.answer.values and key not in t.answer.values]:
            notes.append(f"{key} was not returned, so not checked, in {listing(lacking)}.")
    if ignored := sorted({key for submission in submissions for key in submission.answer.ignored}):
        notes.append(f"Returned under names that the kit does not know, so not checked: {listing(ignored)}.")
    return tuple(notes)
