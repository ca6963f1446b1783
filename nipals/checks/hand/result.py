"""A marked hand calculation."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from nipals.base.result import Result
from nipals.base.stored import Stored
from nipals.checks.report import Finding, Report, Status
from nipals.core.data import Data
from nipals.core.settings import Settings


@dataclass(frozen=True)
class Cell(Stored):
    """One written number. `expected` follows from the person's own earlier numbers."""

    index: tuple[int, ...]
    label: str
    status: Status
    found: float
    expected: float
    tolerance: float
    explanation: str = ""


@dataclass(frozen=True)
class Mark(Finding):
    """One quantity. `check` is its equation; the figures are those of the cell that the message is about."""

    cell: str = ""
    index: tuple[int, ...] = ()
    found: float | None = None
    expected: float | None = None
    figures: str = ""  # the same in words, with the tolerance
    arithmetic: str = ""
    cause: str = ""
    address: str = ""  # where that cell is in the person's file
    cells: tuple[Cell, ...] = field(default=(), repr=False)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Marking(Report):
    """A `Report` that also says how the sheet was read."""

    findings: tuple[Mark, ...]
    data: Data
    convention: str
    settings: Settings
    precision: str
    n_components: int | None  # in coef, intercept and fitted; None if none of them is written
    blank: tuple[str, ...] = ()  # what a worksheet asked for and was left empty
    edited: bool = False  # whether a worksheet's data are no longer those that it was written with

    @property
    def first_failure(self) -> Mark | None:
        return next((mark for mark in self.findings if mark.status == "failed"), None)

    @property
    def counts(self) -> Counter[str]:
        return Counter(mark.status for mark in self.findings)


@dataclass(frozen=True, eq=False, repr=False)
class Summary(Result):
    """Many files, each with its marking or the reason why it could not be read."""

    files: tuple[tuple[Path, Marking | str], ...]

    def __repr__(self) -> str:
        return f"<Summary: {self.passed} of {len(self.files)} OK>"

    def __bool__(self) -> bool:
        return self.ok

    @property
    def ok(self) -> bool:
        return self.passed == len(self.files)

    @property
    def passed(self) -> int:
        return sum(isinstance(marking, Marking) and marking.ok for _, marking in self.files)
