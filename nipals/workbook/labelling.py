"""Which labels of a book's tables are read from cells, and which of their rows are shown."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nipals.workbook.formula import Expr


@dataclass(eq=False, repr=False, kw_only=True)
class Labelling[Cells: Expr]:
    """A sequence of labels is known by its identity, not by its texts."""

    _followed: list[tuple[Sequence[str], Expr]] = field(default_factory=list)
    _shown: list[tuple[Sequence[str], Cells]] = field(default_factory=list)

    def show_only(self, names: Sequence[str], shown: Cells) -> None:
        """From now on, a table with these very labels looks empty wherever the named block `shown` has 0."""
        self._shown.insert(0, (names, shown))

    def shown(self, names: Sequence[str]) -> Cells | None:
        return next((shown for labels, shown in self._shown if labels is names), None)

    def follow(self, names: Sequence[str], cells: Expr) -> None:
        """From now on, labels that are this very sequence are read from the column `cells`."""
        self._followed.append((names, cells & ""))

    def labels(self, names: Sequence[str]) -> Any:
        """A column of labels: a formula if they are followed, or else the texts. A copy is never followed."""
        for followed, cells in self._followed:
            if names is followed:
                return cells
        return np.array(names, dtype=object)[:, None]
