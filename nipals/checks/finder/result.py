"""A person's own spreadsheet, marked, with the map of what was found in it."""

from dataclasses import dataclass
from pathlib import Path

from nipals.base.stored import Stored
from nipals.base.wording import count
from nipals.checks.hand.result import Marking

type Spot = tuple[str, str]  # a sheet and a cell of it


@dataclass(frozen=True)
class Region(Stored):
    """Some cells of the file: what they are, and the person's own label. `spots` runs row by row."""

    name: str
    address: str
    label: str
    spots: tuple[Spot, ...]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SpreadsheetMarking(Marking):
    """`unexplained` blocks may be part of the calculation. Those `aside` cannot be, and are not checked."""

    path: Path
    digest: str  # of the file as it was read
    tables: tuple[Region, ...]  # X and Y
    places: tuple[Region, ...]  # one for each quantity
    working: tuple[Region, ...]
    unexplained: tuple[Region, ...]
    aside: tuple[Region, ...]
    origin: Region | None = None  # the formula in which the first slip was made, named for what is wrong

    @property
    def ok(self) -> bool:
        """Nothing failed, something was checked, and no block in the chain is unexplained."""
        return super().ok and not self.unexplained

    @property
    def verdict(self) -> str:
        return (
            "UNEXPLAINED"
            if self.unexplained and self.findings and not self.first_failure
            else super().verdict
        )

    @property
    def summary(self) -> str:
        left = {"unexplained": self.unexplained, "aside, not checked": self.aside}
        tallies = [f"{count(len(blocks), 'block')} {words}" for words, blocks in left.items() if blocks]
        return "; ".join([super().summary, *tallies])
