"""The template's table, which takes one paste. A cell says how many of its last columns are responses."""

import numpy as np

from nipals.base.wording import count
from nipals.core.data import Data
from nipals.display.document import numbered
from nipals.workbook import styles
from nipals.workbook.book import Block, Book
from nipals.workbook.data_sheets import derived_part
from nipals.workbook.entries import Entries, Part
from nipals.workbook.formula import Case, Expr, call, is_filled

_WHERE = "Paste your table at A6, names included. In B3, choose how many of its last columns are responses."
_NO_NAMES = "DATA: row 6 of Data is for names, but the last is a number; paste a table without names at row 7"
_NO_LABELS = (
    "DATA: column A of Data is for row labels, but has numbers; paste a table without labels at B6, or make "
    "the labels text"
)


class Pasted(Entries):
    """The Data sheet has `data_table`, and the sheet "X and Y" parts it."""

    @classmethod
    def blank_like(cls, data: Data) -> Pasted:
        n, p, m = data.shape
        tables = np.full((n, p), np.nan), np.full((n, m), np.nan)
        return cls(*tables, [""] * n, [""] * p, [""] * m, use=np.ones(n))

    def parts(self, data: Data) -> list[Part]:
        return [Part("table", "", np.hstack([self.X, self.Y]), [*self.x_names, *self.y_names], [])]

    def derive(self, book: Book, data: Data) -> None:
        table, names = book.blocks["data_table"], book.blocks["names_table"]
        (_, p, m), sheet, place = data.shape, book.sheet("X and Y"), names.column_numbers()
        last_x, last = self._borders(table, names)
        x, x_names = table.part(columns=slice(p)), names.part(columns=slice(p))
        wanted = 1 * (x_names.column_numbers() <= last_x)
        part = Part("X", "Predictors X", x * wanted, self.x_names, data.x_names)
        X = derived_part(sheet, 2, part, call("IF", wanted > 0, x_names & "", ""), is_filled(x) * wanted)

        order = names.part(columns=slice(m)).column_numbers()
        picks = 1 * place.T.equals(last_x + order) * (last >= place.T)
        frame = numbered(p + m, "Column "), numbered(m, "Response ")
        picks = book.safeguards.table("Which column each response is", picks, *frame, name="picks", legend="")
        y_names = [[_name_at(names, last_x + (j + 1), last) for j in range(m)]]
        part = Part("Y", "Responses Y", (table * 1) @ picks, self.y_names, data.y_names)
        Y = derived_part(sheet, 2 + p, part, y_names, is_filled(table) @ picks)
        for block in (X, Y):  # a 0 that stands for an empty cell
            sheet.hidden.append((block.cells, f"INDEX(is_complete,ROW()-{block.row - 1})=0"))
            sheet.hidden.append(
                (block.cells, f"INDEX(present_{block.text[-1]},COLUMN()-{block.column - 1})=0")
            )

    def cases(self, book: Book) -> list[Case]:
        chosen, last_x = book.blocks["setting_responses"], book.blocks["last_predictor"]
        p, m = len(self.x_names), len(self.y_names)
        return [
            (
                call("COUNT", book.blocks["data_table"]) > 0,
                "EMPTY: on the sheet Data, paste your table at A6, names included",
            ),
            (
                call("MAX", *(1 * _number(chosen).equals(k + 1) for k in range(m))) > 0,
                f"SETTINGS: in B3 of Data, choose how many of the last columns are responses, from 1 to {m}",
            ),
            (last_x <= p, f"DATA: too large: there is room for {count(p, 'predictor')}, not " & last_x),
            (last_x > 0, "DATA: no column is left for the predictors; choose fewer responses in B3 of Data"),
            *self._is_in_place(book),
        ]

    def _is_in_place(self, book: Book) -> list[Case]:
        """A table pasted without names or labels would lose its first row or column to them."""
        names, labels = book.blocks["names_table"], book.blocks["names_rows"]
        last_name = call("INDEX", names.T, call("MAX", book.blocks["last_column"], 1))
        return [
            (call("COUNT", last_name).storing(0.0).equals(0), _NO_NAMES),
            (_are_labels(labels), _NO_LABELS),
        ]

    def _borders(self, table: Block, names: Block) -> tuple[Block, Block]:
        """The places of the last predictor and of the last column. The Data sheet shows each one's part."""
        sheet, appendix, place = table.sheet, table.sheet.book.safeguards, names.column_numbers()
        chosen = sheet.put(3, 2, np.full((1, 1), np.nan), styles.INPUT, "setting_responses")
        sheet.choices.append((chosen.cells, range(1, len(self.y_names) + 1)))
        sheet.put(3, 3, _WHERE, styles.LEGEND.but(indent=1, align="left"))
        present = 1 * ((table.row_numbers() > 0).T * 1 @ is_filled(table) + is_filled(names) > 0)
        last = appendix.scalar("Columns pasted", call("MAX", present * place), "last_column", styles.INTEGER)
        last_x = appendix.scalar(
            "The last predictor", last - _number(chosen), "last_predictor", styles.INTEGER
        )
        roles = call("IF", present > 0, call("IF", place <= last_x, "Predictor", "Response"), "")
        sheet.put(4, 1, "Row labels", styles.HEADING)
        sheet.put(4, 2, roles, styles.HEADING.but(align="right"))
        return last_x, last


def _are_labels(column: Block) -> Expr:
    """Not if they are all numbers, unless those merely count the rows."""
    found, low, high, total = (call(name, column).storing(0.0) for name in ("COUNT", "MIN", "MAX", "SUM"))
    is_a_run = call("AND", (high - low + 1).equals(found), (2 * total).equals(found * (low + high)))
    all_are_numbers = call("AND", found > 0, call("SUM", is_filled(column)).equals(found))
    return call("IF", all_are_numbers, is_a_run, found > -1)


def _number(cell: Block) -> Expr:
    """0 if the cell is empty or holds text."""
    return call("SUM", cell)


def _name_at(names: Block, place: Expr, last: Block) -> Expr:
    within = call("MAX", call("MIN", place, last), 1)
    return call("IF", place <= last, call("INDEX", (names & "").T, within), "")
