"""What kind of workbook to write, and the limits on its size."""

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from nipals.base.arguments import flag, one_of, whole_number
from nipals.base.arrays import Array
from nipals.base.errors import InputError, NipalsWarning
from nipals.core.programs import known_name

if TYPE_CHECKING:
    from nipals.analyses.assessment.result import Assessment
    from nipals.analyses.significance.permutation import Significance

Mode = Literal["auto", "live", "compact", "values"]

AUTO_LIVE_CELLS = 500_000  # about ten seconds to recalculate in LibreOffice
MOST_LIVE_CELLS = 5_000_000
MOST_CELLS = 20_000_000


@dataclass(frozen=True)
class Predicted:
    """New rows from a file."""

    X: Array  # as given, in the order of the model's columns
    found: Assessment
    file_name: str


@dataclass(frozen=True)
class Records:
    """What a command found besides its model."""

    new_rows: Predicted | None = None
    test: Significance | None = None


@dataclass(frozen=True)
class Options:
    mode: Mode = "auto"
    residuals: bool = True  # whether an audit book has E and F of every component
    convention: str | None = None  # another tool, whose numbers an audit book also shows
    spare_rows: int = 0  # empty rows for more samples
    records: Records = Records()

    def __post_init__(self) -> None:
        one_of(self.mode, "mode", ("auto", "live", "compact", "values"))
        flag(self.residuals, "residuals")
        vars(self)["spare_rows"] = whole_number(self.spare_rows, "spare_rows")
        if self.convention is not None:
            known_name(self.convention)

    @property
    def needs_formulas(self) -> bool:
        return self.mode in ("live", "compact")

    def is_live(self, cells: int, obstacle: str = "") -> bool:
        """Whether a book of `cells` formulas is to be live. `obstacle` is any other reason why not."""
        limit = MOST_LIVE_CELLS if self.needs_formulas else AUTO_LIVE_CELLS
        if cells > limit and not obstacle:
            obstacle = f"it would have about {cells:,} formula cells, and the limit is {limit:,}"
        if obstacle and self.needs_formulas:
            raise InputError(f"the workbook cannot be live: {obstacle}. Ask for mode 'values'")
        if obstacle and self.mode == "auto":
            warnings.warn(
                f"The workbook has values only, not formulas: {obstacle}.", NipalsWarning, stacklevel=2
            )
        return self.mode != "values" and not obstacle


def require_room(cells: int, advice: str = "use fewer rows or columns, or take the numbers as JSON") -> None:
    if cells > MOST_CELLS:
        raise InputError(
            f"the workbook would have about {cells:,} cells, and the limit is {MOST_CELLS:,}; {advice}"
        )
