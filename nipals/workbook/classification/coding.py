"""The sheet "Coding": from the column Class on the Data sheet to the 0/1 columns that the model fits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from nipals.core.data import Data
from nipals.display.document import numbered
from nipals.reading.saved_table import CLASS
from nipals.workbook import styles
from nipals.workbook.book import Block, Book
from nipals.workbook.data_sheets import derived_part
from nipals.workbook.entries import Entries, Part
from nipals.workbook.formula import Case, Expr, call, is_filled, row_sums

_STRANGE = " of Data has a new class, or none; use one of this book's, or give the file to nipals classify"
_LEGEND = "1 where the row's Class is the column's. Two classes need only the second's column in Y."


@dataclass(frozen=True)
class Classes(Entries):
    """The Data sheet has X and each row's class. `data_Y` follows from that."""

    classes: Sequence[str] = ()
    group_heading: ClassVar[str] = CLASS

    def parts(self, data: Data) -> list[Part]:
        return super().parts(data)[:1]

    def derive(self, book: Book, data: Data) -> None:
        sheet, count, m = book.sheet("Coding", "Coding of the classes"), len(self.classes), len(self.y_names)
        sheet.put(3, 1, _LEGEND, styles.LEGEND)
        labels, left = book.blocks["data_groups"], m + 3
        texts = np.array(self.classes, dtype=object)[:, None]
        frame, at = (numbered(count), [CLASS]), (labels.row - 3, left)
        names = sheet.table(
            "Classes", texts, *frame, name="class_labels", style=styles.TEXT.but(align="right"), at=at
        )
        sheet.widen(names.column, max(map(len, self.classes)))
        book.follow(self.classes, names)
        coded = [is_of_class(labels, names, k) for k in range(count)]
        axes = data.row_names, self.classes
        coding = book.safeguards.table("Every class", [coded], *axes, name="coding", legend="", number="0")
        part = Part("Y", "Responses Y", [coded[-m:]], self.y_names, data.y_names)
        is_known = row_sums(coding, names.row_numbers()) + 0 * coding.part(columns=slice(m))
        derived_part(sheet, 2, part, (names.part(slice(count - m, None)) & "").T, is_known)

    def cases(self, book: Book) -> list[Case]:
        X, use, coding, names = (
            book.blocks[name] for name in ("data_X", "data_use", "coding", "class_labels")
        )
        is_used = 1 * use.equals(1) * (row_sums(is_filled(X), X.column_numbers().T) > 0)
        has_one = 1 * row_sums(coding, names.row_numbers()).equals(1)
        is_strange = 1 * (is_used + is_filled(book.blocks["data_groups"]) > 0) * (1 - has_one)
        row = call("MATCH", 1, is_strange, 0) + (X.row - 1)
        is_rare = 1 * (coding.T @ is_used <= 1)
        rare = call("INDEX", names, call("MATCH", 1, is_rare, 0))
        return [
            (
                call("MAX", is_strange).equals(0),
                "CLASSES: row " & row & _STRANGE,
            ),
            (call("MAX", is_rare).equals(0), "CLASSES: fewer than 2 rows in use are of the class " & rare),
        ]


def is_of_class(labels: Block, names: Block, k: int) -> Expr:
    """Labels are compared as text, so a typed 1 is the class "1", and "a" is not "A"."""
    return 1 * call("EXACT", labels & "", names.line(k) & "")
