"""What `conform` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from nipals.base.arrays import Array
from nipals.base.stored import stored_tuple
from nipals.checks.conformance.dialects import Dialect
from nipals.checks.report import Finding, Report


@dataclass(frozen=True)
class CaseFinding(Finding):
    """One check of one case. `name` is the quantity that first went wrong, or else the one that came nearest.

    `component` counts from 1. `cause` is a key of `causes.CAUSES`, and is empty unless the check failed.
    """

    case: str = ""
    suite: str = ""
    component: int | None = None
    cause: str = ""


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
        """Each likely cause, with the cases in which it shows."""
        cases: dict[str, dict[str, None]] = {}
        for finding in self.failures:
            cases.setdefault(finding.cause, {})[finding.case] = None
        return {cause: tuple(names) for cause, names in cases.items()}
