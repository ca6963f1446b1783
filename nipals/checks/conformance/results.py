"""What `conform` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from nipals.checks.conformance.dialects import Dialect
from nipals.checks.report import Finding, Report
from nipals.core.arrays import Array


@dataclass(frozen=True)
class CaseFinding(Finding):
    """One check of one case. `name` is the quantity that first went wrong, or else the one that came nearest.

    `component` counts from 1. `cause` is a key of `causes.CAUSES`, and is empty unless the check failed.
    """

    case: str = ""
    suite: str = ""
    component: int | None = None
    cause: str = ""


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
    def causes(self) -> dict[str, tuple[str, ...]]:
        """Each likely cause, with the cases in which it shows."""
        cases: dict[str, dict[str, None]] = {}
        for finding in self.failures:
            cases.setdefault(finding.cause, {})[finding.case] = None
        return {cause: tuple(names) for cause, names in cases.items()}
