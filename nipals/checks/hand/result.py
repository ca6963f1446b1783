"""A marked hand calculation."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from nipals.base.result import Result
from nipals.base.stored import Stored
from nipals.checks.report import Finding, Report, Status
from nipals.core.data import Data
from nipals.core.settings import Settings


@dataclass(frozen=True)
class Cell(Stored):
    """One written number. Where the cell holds `text` instead, the figures are NaN."""

    index: tuple[int, ...]
    label: str
    status: Status
    found: float
    expected: float
    tolerance: float
    explanation: str = ""
    text: str = ""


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
    basis: str = ""  # what `expected` comes from, where that is not the person's own numbers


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
    asked: int = 0  # the cells that a worksheet asks for
    recognised: str = ""  # how the work differs from the usual convention and scaling
    right_in: tuple[str, ...] = ()  # where else a lone number that failed would be right
    student: str = ""  # what a worksheet's name field holds
    exercise: str = ""  # the number of a worksheet that was made for one student

    @property
    def ok(self) -> bool:
        """Nothing failed, something was checked, and no cell of a worksheet is blank."""
        return super().ok and not self.blank_cells

    @property
    def score(self) -> int:
        """The cells that are right, or follow correctly from an earlier slip."""
        return sum(cell.status in ("passed", "carried") for mark in self.findings for cell in mark.cells)

    @property
    def blank_cells(self) -> int:
        return max(self.asked - sum(len(mark.cells) for mark in self.findings), 0)

    @property
    def verdict(self) -> str:
        if self.first_failure:
            return "FAILED"
        return "INCOMPLETE" if self.blank_cells else "OK" if self.ok else "NOTHING CHECKED"

    @property
    def summary(self) -> str:
        """The verdict, the counts and any other convention, in one line."""
        tally = ", ".join(f"{number} {status}" for status, number in self.counts.items())
        blank = f", {self.blank_cells} blank" if self.blank_cells else ""
        score = f"{self.score} of {self.asked} cells right{blank}" if self.asked else ""
        figures = "; ".join(filter(None, [score, tally]))
        headline = f"{self.verdict} ({figures})" if figures else self.verdict
        return f"{headline}, read as {self.recognised}" if self.recognised else headline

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
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Summary: {self.passed} of {len(self.files)} OK>"

    def __bool__(self) -> bool:
        return self.ok

    @property
    def ok(self) -> bool:
        return self.passed == len(self.files)

    @property
    def shared(self) -> dict[Path, list[Path]]:
        """The files that have another's data, with those others. One exercise for all is no sharing."""
        groups: dict[str, list[tuple[Path, Marking]]] = {}
        for path, marking in self.files:
            if isinstance(marking, Marking):
                rows = sorted((np.c_[marking.data.X, marking.data.Y] + 0.0).tolist())
                groups.setdefault(str(rows), []).append((path, marking))
        marked = sum(map(len, groups.values()))
        return {
            path: [other for other, _ in group if other != path]
            for group in groups.values()
            if len(group) > 1 and (2 * len(group) < marked or any(one.exercise for _, one in group))
            for path, _ in group
        }

    @property
    def passed(self) -> int:
        return sum(isinstance(marking, Marking) and marking.ok for _, marking in self.files)
