"""What every check returns."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from nipals.base.result import Result
from nipals.base.stored import Stored

# "carried" is a value that follows correctly from an earlier slip. "skipped" could not be checked.
Status = Literal["passed", "failed", "carried", "skipped"]


@dataclass(frozen=True)
class Finding(Stored):
    """One check of one quantity. `name` is the quantity, such as "t_1"; `check` is what it was held to."""

    name: str
    status: Status
    message: str
    check: str = ""
    error: float | None = None
    tolerance: float | None = None
    remark: str = ""  # what the message says beyond the check and its figures


def measured(name: str, check: str, error: float, tolerance: float, note: str = "") -> Finding:
    """A finding from a relative error and its tolerance. A NaN fails; a tolerance near 1 decides nothing."""
    figures = f"error {error:.1e}, tolerance {tolerance:.1e}"
    status: Status = "passed" if error <= tolerance else "failed"
    if status == "passed" and tolerance > 0.1:
        status, note = "skipped", "rounding error is too large here to tell"
    message = f"{check}: {figures}" + (f" ({note})" if note else "")
    return Finding(name, status, message, check, float(error), float(tolerance), note)


@dataclass(frozen=True, eq=False, repr=False)
class Report(Result):
    """Findings in the order in which they were checked."""

    title: str
    findings: tuple[Finding, ...]
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Report: {self.summary}>"

    def __bool__(self) -> bool:
        """`ok`, so that `assert report` can fail."""
        return self.ok

    @property
    def ok(self) -> bool:
        """Nothing failed, and something was checked."""
        return self.first_failure is None and any(finding.status == "passed" for finding in self.findings)

    @property
    def first_failure(self) -> Finding | None:
        return next((finding for finding in self.findings if finding.status == "failed"), None)

    @property
    def summary(self) -> str:
        """The verdict and the counts, in one line."""
        counts = Counter(finding.status for finding in self.findings)
        tally = ", ".join(f"{number} {status}" for status, number in counts.items())
        verdict = "OK" if self.ok else "FAILED" if self.first_failure else "NOTHING CHECKED"
        return f"{verdict} ({tally})" if tally else verdict
