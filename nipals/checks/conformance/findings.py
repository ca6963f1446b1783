"""The findings of one case as they are made, and what ordinary data have shown before it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from nipals.base.wording import count
from nipals.checks.conformance.causes import CAUSES
from nipals.checks.conformance.deviations import Deviation
from nipals.checks.conformance.results import CaseFinding
from nipals.checks.conformance.submission import Submission
from nipals.checks.report import Status, measured

_SMALL, _GROWTH = 0.02, 300  # a fault explains any small error, and others up to this many times its own


@dataclass(frozen=True)
class Faults:
    """For each check that failed: its cause, and its largest error."""

    by_check: dict[str, tuple[str, float]] = field(default_factory=dict)

    def explaining(self, error: float, *checks: str) -> str:
        """The cause of the first of these checks that failed badly enough to account for `error`."""
        for cause, size in (self.by_check[check] for check in checks if check in self.by_check):
            if error <= max(_SMALL, _GROWTH * size) or size > _SMALL:
                return cause
        return ""

    @property
    def causes(self) -> set[str]:
        return {cause for cause, _ in self.by_check.values()}


@dataclass(frozen=True)
class Ordinary:
    """How the implementation does on the plainest data."""

    faults: Faults = field(default_factory=Faults)
    variants: Mapping[str, list[str]] = field(default_factory=dict)  # those that each statistic follows
    refuses: bool = False


class Findings:
    def __init__(self, submission: Submission, ordinary: Ordinary) -> None:
        self.submission, self.ordinary = submission, ordinary
        self.by_check: dict[str, CaseFinding] = {}
        self.faults = Faults()
        self.variants: dict[str, list[str]] = {}

    def root_cause(self, check: str, error: float, *made_from: str) -> str:
        """That of a quantity which this one is made from, or else this check's on ordinary data."""
        return self.faults.explaining(error, *made_from) or self.ordinary.faults.explaining(error, check)

    def skip(self, check: str, why: str) -> None:
        self.add(check, "skipped", why)

    def judge(self, check: str, deviations: Iterable[Deviation], cause: str = "", component: int = 0) -> None:
        """Report the first deviation that fails, or else the one that comes nearest to failing."""
        deviations = list(deviations)
        if wrong := first_wrong(deviations):
            depth = f"; first wrong with {count(component, 'component')}"
            text = wrong.detail + depth * bool(component and not wrong.component)
            cause = cause or self.submission.case.trap or "unknown"
            self.add(check, "failed", text, wrong.name, cause, component or wrong.component, wrong)
            self.faults.by_check[check] = cause, largest_error(deviations)
            return
        decided = [d for d in deviations if measured(d.name, check, d.error, d.tolerance).status == "passed"]
        if not decided:
            left_open = "a tie or rounding error leaves these values open"
            self.skip(check, left_open if deviations else "the answer has nothing that this check could use")
            return
        nearest = max(decided, key=lambda deviation: deviation.error / deviation.tolerance)
        undecided = len(deviations) - len(decided)
        text = f"{count(undecided, 'vector')} left open by a tie or rounding error" if undecided else ""
        self.add(check, "passed", text, nearest.name, "", nearest.component, nearest)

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
            self.faults.by_check[check] = cause, np.inf
        error, tolerance = (float(figures.error), float(figures.tolerance)) if figures else (None, None)
        said = "; ".join(filter(None, [figures and f"error {error:.1e}, tolerance {tolerance:.1e}", text]))
        message = f"{case.name}/{check}: " + (said if name in ("fit", check) else f"{name}: {said}")
        where = case.name, case.suite, component or None
        self.by_check[check] = CaseFinding(
            name, status, message, check, error, tolerance, text, *where, cause
        )

    def annotate(self, check: str, words: str, **fields: Any) -> None:
        """Add a convention or a variant to a check that passed."""
        finding = self.by_check[check]
        if finding.status == "passed":
            remark = "; ".join(filter(None, [finding.remark, words]))
            self.by_check[check] = replace(
                finding, message=f"{finding.message}; {words}", remark=remark, **fields
            )


def first_wrong(deviations: Iterable[Deviation]) -> Deviation | None:
    return next((deviation for deviation in deviations if deviation.failed), None)


def largest_error(deviations: Iterable[Deviation]) -> float:
    """Of those that fail."""
    return max((float(np.nan_to_num(d.error, nan=np.inf)) for d in deviations if d.failed), default=0.0)
