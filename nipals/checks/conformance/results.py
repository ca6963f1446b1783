"""What `conform` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from nipals.base.arrays import Array
from nipals.base.stored import stored_tuple
from nipals.checks.conformance.dialects import Dialect
from nipals.checks.conformance.scope import Scope
from nipals.checks.report import Finding, Report

REFUSED = "it refused degenerate input"
_WHOLE_SCOPE = Scope()
OUTCOMES = ("right", "refused", "accepted", "wrong", "not checked")


@dataclass(frozen=True)
class CaseFinding(Finding):
    """One check of one case. `name` is the quantity that first went wrong, or else the one that came nearest.

    `component` counts from 1. `cause` is a key of `causes.CAUSES`, and is empty unless the check failed.
    A failure whose cause is accepted has the status "skipped".
    """

    case: str = ""
    suite: str = ""
    component: int | None = None
    cause: str = ""
    conventions: tuple[tuple[str, str], ...] = ()  # each key that follows one, with its name
    variants: tuple[tuple[str, str], ...] = ()  # the name and the meaning of each that fits


@stored_tuple
class SideBySide(NamedTuple):
    """Their numbers for one case, with our signs, and ours in their dialect."""

    case: str
    about: str
    theirs: Mapping[str, Array]
    ours: Mapping[str, Array]


@dataclass(frozen=True, eq=False, repr=False)
class Conformance(Report):
    """A `Report` on another implementation."""

    findings: tuple[CaseFinding, ...]
    dialect: Dialect = field(default_factory=Dialect)
    numbers: tuple[SideBySide, ...] = ()
    scope: Scope = _WHOLE_SCOPE

    @property
    def ok(self) -> bool:
        """Nothing failed, and some number was compared. To run, or to refuse, is not enough."""
        compared = (finding.status == "passed" and finding.error is not None for finding in self.findings)
        return self.first_failure is None and any(compared)

    @property
    def by_case(self) -> dict[str, list[CaseFinding]]:
        grouped: dict[str, list[CaseFinding]] = {}
        for finding in self.findings:
            grouped.setdefault(finding.case, []).append(finding)
        return grouped

    @property
    def outcomes(self) -> dict[str, str]:
        """One of `OUTCOMES` for each case."""
        return {case: _outcome(findings) for case, findings in self.by_case.items()}

    @property
    def conventions(self) -> dict[str, tuple[str, ...]]:
        """Each convention that is no fault, with the keys that follow it."""
        pairs = dict.fromkeys(pair for finding in self.findings for pair in finding.conventions)
        return {name: tuple(key for key, other in pairs if other == name) for _, name in pairs}

    @property
    def variants(self) -> dict[str, dict[str, str]]:
        """For each statistic, and for missing cells: the variants that it follows, with their meanings."""
        fitting: dict[str, list[dict[str, str]]] = {}
        for finding in (finding for finding in self.findings if finding.variants):
            topic = "missing" if finding.suite == "missing" else finding.check
            fitting.setdefault(topic, []).append(dict(finding.variants))
        found = {}
        for topic, by_case in fitting.items():
            every = {name: words for variants in by_case for name, words in variants.items()}
            throughout = [name for name in every if all(name in variants for variants in by_case)]
            is_one = throughout and topic != "missing"  # a single case cannot tell some of them apart
            found[topic] = {throughout[0]: every[throughout[0]]} if is_one else every
        return found

    @property
    def failures(self) -> tuple[CaseFinding, ...]:
        return tuple(finding for finding in self.findings if finding.status == "failed")

    @property
    def wrong_intercept_only(self) -> tuple[str, ...]:
        """The cases in which the intercept, and so its agreement with the predictions, is all that fails."""
        wrong = {finding.case: finding.cause for finding in self.failures if finding.check == "intercept"}
        others = {
            finding.case
            for finding in self.failures
            if finding.check not in ("intercept", "agreement") or finding.cause != wrong.get(finding.case)
        }
        return tuple(case for case in wrong if case not in others)

    @property
    def causes(self) -> dict[str, tuple[str, ...]]:
        """Each likely cause of a failure, with the cases in which it shows."""
        return _cases_by_cause(self.failures)

    @property
    def accepted(self) -> dict[str, tuple[str, ...]]:
        """The same for the causes in `accept`."""
        return _cases_by_cause([f for f in self.findings if f.cause and f.status != "failed"])


def _cases_by_cause(findings: Sequence[CaseFinding]) -> dict[str, tuple[str, ...]]:
    cases: dict[str, dict[str, None]] = {}
    for finding in findings:
        cases.setdefault(finding.cause, {})[finding.case] = None
    return {cause: tuple(names) for cause, names in cases.items()}


def _outcome(findings: Sequence[CaseFinding]) -> str:
    if any(finding.status == "failed" for finding in findings):
        return "wrong"
    if any(finding.cause for finding in findings):
        return "accepted"
    if findings[0].remark.startswith(REFUSED):
        return "refused"
    compared = any(finding.status == "passed" and finding.error is not None for finding in findings)
    return "right" if compared else "not checked"
