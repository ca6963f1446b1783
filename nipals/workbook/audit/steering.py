"""What a person steers from cells: the rows in use, the scaling, the divisor and the number of components."""

from collections.abc import Sequence
from typing import Any

from nipals.base.wording import listing
from nipals.core import settings
from nipals.core.emptiness import LEAST_IN_COLUMN, LEAST_SHARE
from nipals.core.model import Model
from nipals.display.document import numbered
from nipals.reading.options import SCALES
from nipals.reading.saved import UP_TO
from nipals.workbook import styles
from nipals.workbook.book import Block, Book, cell_range
from nipals.workbook.data_sheets import data_blocks
from nipals.workbook.formula import Case, Expr, as_number, call, holds_everywhere, is_filled
from nipals.workbook.row_steps import Prepared, step_sheets
from nipals.workbook.standardised import basis_of

# For each word of `setting_scale`, the powers of the standard deviation by which X and Y are divided.
POWERS = {word: settings.SCALES[scale][:2] for word, scale in SCALES.items()}
_WHOLE = styles.INTEGER


def choices(model: Model, is_template: bool) -> dict[str, Sequence[Any]]:
    """The drop-down list of each setting that the formulas follow."""
    most = model.n_components
    counts = [*[f"{UP_TO}{most}"] * is_template, *range(min(most, 1), most + 1)]
    return {"setting_scale": list(POWERS), "setting_ddof": (1, 0), "setting_components": counts}


class Steering:
    """Reads the table and the settings, on the appendix. Every block here holds 1 for yes and 0 for no.

    `basis` has the rows of the fit. A row is `tested` if it is complete but left out, and can be predicted
    if it `has_x`. `present` has, for each table, the columns that are not empty, and `widths` their count.
    If blanks are skipped, a row is `complete` if it is in the fit, or has all of X and any response.
    """

    def __init__(self, book: Book, model: Model) -> None:
        self.book, self.sheet, self.model = book, book.safeguards, model
        self.use, self.tables = book.blocks["data_use"], data_blocks(book)
        sides = list(zip("XY", self.tables, (model.x_names, model.y_names), strict=False))
        self.present = [self._present(*side) for side in sides]
        self.widths = [
            self.sheet.scalar(f"Columns of {symbol}", call("SUM", present), f"columns_{symbol}", _WHOLE)
            for symbol, present in zip("XY", self.present, strict=False)
        ]
        self.skips_blanks = model.settings.skips_blanks
        self.prepared: Prepared | None = None  # the steps of `preprocess`
        self.has_x, self.complete, self.half_filled, in_fit, self.tested = self._rows()
        powers = [self._power(symbol, side) for side, (symbol, *_) in enumerate(sides)]
        ddof = 1 * book.blocks["setting_ddof"].equals(1)
        self.basis = basis_of(self.sheet, in_fit, ddof, powers, self.skips_blanks)
        self.switches: list[Block] = []
        self.has_fitted = self.has_x
        if self.skips_blanks:
            either, frame = 1 * (self.has_x + in_fit > 0), (model.row_names, ["Value"])
            self.has_fitted = self.sheet.table(
                "Has fitted values", either, *frame, name="has_fitted", number=_WHOLE
            )

        # Labels for tables that also show rows that are left out.
        self.predicted_rows, self.complete_rows = list(model.row_names), list(model.row_names)
        for labels, shown in ((self.predicted_rows, self.has_fitted), (self.complete_rows, self.complete)):
            book.follow(labels, book.blocks["names_rows"])
            book.show_only(labels, shown)
        book.show_only(model.row_names, in_fit)
        for (*_, names), present in zip(sides, self.present, strict=True):
            book.show_only(names, present)

    def switch(self, exists: Expr) -> Block:
        """Whether the next component is in the model. `exists` is that the data hold it.

        The predictive component of OPLS stays the last, so a smaller number leaves out orthogonal ones.
        """
        k, wanted = len(self.switches) + 1, self.book.blocks["setting_components"]
        place = k % self.model.n_components + 1 if self.model.method.earlier else k
        used = 1 * (wanted + 1 > place) if not self.book.is_template else self._if_any(k, wanted, exists)
        cell = call("IFERROR", used, 0)
        self.switches.append(self.sheet.scalar(f"Component {k} is in the model", cell, f"used_{k}", _WHOLE))
        return self.switches[-1]

    def in_model(self) -> Block:
        """All the switches, as a row."""
        frame = ["Used"], numbered(len(self.switches))
        return self.sheet.table("Components", [self.switches], *frame, name="in_model", number=_WHOLE)

    def cases(self) -> list[Case]:
        """What must hold of the rows and the settings, each with the status to show if not."""
        use, (X, *_) = self.use, self.tables
        half_filled = call("MATCH", 1, self.half_filled, 0) + (X.row - 1)
        cases: list[Case] = [(call("COUNT", *self.tables) > 0, f"EMPTY: {self._where_to_paste()}")]
        for table, width, what in zip(self.tables, self.widths, ("predictors", "responses"), strict=False):
            place = cell_range(table.row - 1, table.column, (1, 1))
            cases.append(
                (width > 0, f"DATA: there are no {what}; paste them, with their names, at Data {place}")
            )
        lack = f"less than {LEAST_SHARE:.0%} of X" if self.skips_blanks else "an empty cell"
        is_flag = is_filled(use) * (1 * use.equals(1) + 1 * use.equals(0))
        cases += [
            (holds_everywhere(is_flag.equals(1)), "DATA: every cell of the column Use must be 1 or 0"),
            (
                call("MAX", self.half_filled).equals(0),
                "DATA: row " & half_filled & f" of Data has {lack}; fill it in, or set its Use to 0",
            ),
            (self.basis.count > 1, "DATA: at least 2 complete rows must be in use"),
            *(self._is_full_enough(symbol) for symbol in "XY"[: len(self.tables) * self.skips_blanks]),
            *(self.prepared.cases if self.prepared else ()),
        ]
        return cases + [
            self._is_chosen(*entry) for entry in choices(self.model, self.book.is_template).items()
        ]

    def _is_full_enough(self, symbol: str) -> Case:
        """`emptiness.require_full_enough`, for the columns of one table."""
        n, present = self.basis.count, self.book.named(f"present_{symbol}")
        least = call("MIN", n, call("MAX", LEAST_IN_COLUMN, LEAST_SHARE * n)) - 1e-9
        short = present * (least > self.book.named(f"count_{symbol}"))
        names = self.book.named(f"names_{symbol}")
        name = call("INDEX", names, call("MATCH", 1, short, 0)) if present.shape[1] > 1 else names
        words = f" is too empty; it needs {LEAST_SHARE:.0%} of its values, and at least {LEAST_IN_COLUMN}"
        return call("MAX", short).equals(0), "DATA: the column " & name & words

    def _if_any(self, k: int, wanted: Block, exists: Expr) -> Expr:
        """A template may also be told to take as many components as the data hold."""
        n = self.basis.count
        possible = exists * (n > k) * (self.widths[0] + 1 > k) * (self.switches[-1] if self.switches else 1)
        chosen = as_number(wanted)
        return call("IF", call("COUNT", chosen) > 0, (chosen + 1 > k) * (n > 1), possible)

    def _is_chosen(self, name: str, options: Sequence[Any]) -> Case:
        cell = self.book.blocks[name]
        tests = [1 * cell.equals(option) for option in options if isinstance(option, str)]
        if numbers := [option for option in options if not isinstance(option, str)]:
            number = as_number(cell)
            in_range = number.equals(call("INT", number)) * (number + 1 > 0) * (number <= max(numbers))
            tests.append(call("IF", call("COUNT", number) > 0, in_range, 0))
        return call("MAX", *tests) > 0, f"SETTINGS: {name} must be one of {listing(list(map(str, options)))}"

    def _where_to_paste(self) -> str:
        places = [cell_range(table.row - 1, table.column, (1, 1)) for table in self.tables]
        responses = f", and the responses at {places[1]}" if places[1:] else ""
        return f"on the sheet Data, paste the row labels and predictors at A6{responses}, names included"

    def _present(self, symbol: str, table: Block, names: Sequence[str]) -> Block:
        assert table.headings is not None
        numbers = (table.row_numbers() > 0).T * 1 @ is_filled(table)
        present = 1 * (numbers + is_filled(table.headings) > 0)
        title, legend = f"Columns of {symbol} that are not empty", "A column with a name or a number."
        name = f"present_{symbol}"
        return self.sheet.table(title, present, ["Present"], names, name=name, legend=legend, number=_WHOLE)

    def _rows(self) -> list[Block]:
        sheet, top = self.sheet, self.sheet.row + 3
        headings = [
            "Numbers in X",
            "Numbers in all",
            "In the fit",
            "Half filled",
            "Has all of X",
            "Complete",
            "Tested",
        ]
        sheet.frame(sheet.row, 1, "Rows", "", "Row", self.model.row_names, headings)
        columns = iter(range(2, 2 + len(headings)))

        def put(formula: Expr, name: str = "") -> Block:
            return sheet.put(top, next(columns), formula, styles.Style(_WHOLE), name)

        x, *y = (
            is_filled(table) @ present.T for table, present in zip(self.tables, self.present, strict=True)
        )
        in_x = put(x, "numbers_in_X")
        in_all, use = put(sum(y, in_x)), 1 * self.use.equals(1)
        is_whole = in_all.equals(call("SUM", *self.widths))
        is_enough = in_x > LEAST_SHARE * self.widths[0] - 1e-9 if self.skips_blanks else is_whole
        in_fit = put(use * is_enough * (in_x > 0), "in_fit")
        half_filled = put(use * (in_all > 0) * (1 - in_fit))
        whole_x = in_x.equals(self.widths[0]) * (1 * (in_x > 0))
        if self.model.settings.preprocess:
            labels = list(self.model.row_names)
            self.book.follow(labels, self.book.blocks["names_rows"])
            self.book.show_only(labels, in_x)
            self.prepared = step_sheets(self.model, labels, in_fit)
            whole_x = whole_x * self.prepared.usable
        has_x = put(whole_x, "has_X")
        is_complete = in_fit + (1 - use) * has_x * (in_all > in_x) if self.skips_blanks else has_x * is_whole
        complete = put(is_complete, "is_complete")
        return [has_x, complete, half_filled, in_fit, put((1 - use) * complete, "in_test")]

    def _power(self, symbol: str, side: int) -> Block:
        word = self.book.blocks["setting_scale"]
        first, *others = (
            power * word.equals(key) for key, powers in POWERS.items() if (power := powers[side])
        )
        return self.sheet.scalar(
            f"Power of sd that scales {symbol}", sum(others, first), f"power_{symbol}", "0.0"
        )
