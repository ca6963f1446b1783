"""Which rows each fold holds out, as the column Fold on the Data sheet has it now."""

from collections.abc import Sequence

import numpy as np

from nipals.core.data import Data
from nipals.display.document import numbered
from nipals.workbook import styles
from nipals.workbook.book import Block, Sheet
from nipals.workbook.formula import Case, Expr, call, row_sums

_REBUILD = "or give this file to nipals cv"


class Membership:
    """`held` has a column for each fold, with 1 in its rows. `names` and `sizes` have a row for each."""

    def __init__(self, sheet: Sheet, data: Data, names: Sequence[str | int]) -> None:
        book, self.column = sheet.book, sheet.book.blocks["data_folds"]
        self.titles = numbered(len(names), "Fold ")
        legend = "The label in the column Fold for which each sheet stands."
        self.names = sheet.table(
            "Folds",
            np.array(names, dtype=object)[:, None],
            self.titles,
            ["Label"],
            name="fold_labels",
            corner="Sheet",
            legend=legend,
            style=styles.TEXT.but(align="right"),
        )
        self.held = sheet.table(
            "Rows held out",
            [[self.members(fold) for fold in range(len(names))]],
            data.row_names,
            self.titles,
            name="held",
            corner="Row",
            legend="1 where the row has the fold's label.",
            number=styles.INTEGER,
        )
        sheet.put(self.names.row - 1, 3, "Rows", styles.HEADER)
        sizes = row_sums(self.held.T, self.held.col(0))
        self.sizes = sheet.put(self.names.row, 3, sizes, styles.Style(styles.INTEGER), "fold_sizes")
        self.count = book.blocks["n_rows"]

    def members(self, fold: int) -> Expr:
        """Labels are compared as text, so a typed 1 is the label "1", and "a" is not "A"."""
        return 1 * call("EXACT", self.column & "", self.label(fold) & "")

    def label(self, fold: int) -> Block:
        return self.names.line(fold)

    def cases(self) -> list[Case]:
        """What must hold of the column, each with the status to show if not."""
        is_placed = 1 * row_sums(self.held, self.sizes).equals(1)
        row = call("MATCH", 0, is_placed, 0) + (self.column.row - 1)
        empty = call("INDEX", self.names, call("MATCH", 0, self.sizes, 0))
        return [
            (
                call("MIN", is_placed).equals(1),
                "FOLDS: row "
                & row
                & f" of Data has a new fold label, or none; use one of this book's, {_REBUILD}",
            ),
            (call("MIN", self.sizes) > 0, "FOLDS: fold " & empty & f" has no row; give it one, {_REBUILD}"),
            (
                self.count - call("MAX", self.sizes) > 1,
                "FOLDS: one fold holds out so many rows that fewer than 2 are left to fit",
            ),
        ]
