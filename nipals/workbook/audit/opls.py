"""What an OPLS book has beyond any other: checks of the orthogonal components, PLS beside it, the S-plot."""

from collections.abc import Sequence

import numpy as np

from nipals.base.arrays import TINY
from nipals.core.algebra import Known
from nipals.core.methods import PLS, REGRESSION, SLOPES
from nipals.core.model import Model
from nipals.core.quantities import QUANTITIES
from nipals.display.document import Document, numbered
from nipals.display.views.model import corner_of
from nipals.workbook import styles
from nipals.workbook.audit.alternative import padded
from nipals.workbook.audit.compact import Deflated
from nipals.workbook.audit.component import Component, first_state, rounding_level
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.formula import Expr, call, length, only_if, row_sums, sum_of_squares
from nipals.workbook.standardised import Sides, Standardised
from nipals.workbook.tables import place_table

NO_SVD = "The SVD does not apply to an orthogonal component: it is no singular vector of E′F."
_INTRODUCTION = (
    "Plain PLS of the same E_0 and F_0, with as many components. It uses nothing of the OPLS components, and "
    "must give the same slopes, so that the two predict alike. E and F are what the earlier columns leave."
)


def component_errors(part: Component) -> dict[str, Expr]:
    """Of an orthogonal component."""
    E, F, w, t = part.before["E"], part.before["F"], part.vectors["w"], part.vectors["t"]
    first = (E.T @ F).unit()
    second = E.T @ (E @ first)
    misses = length((second - first * (first.T @ second)).unit() - w), length(F.T @ t) / length(F)
    return {"w is E′EE′F less its part along E′F, so F′t = 0": call("MAX", *misses)}


def pls_sheet(book: Book, model: Model, sides: Sides) -> Expr:
    """Place `pls_slopes`. Returns whether the data hold every component that PLS is asked for."""
    sheet, count = book.sheet("PLS", "PLS, for the cross-check"), model.n_components
    sheet.frozen = (2, 1)
    sheet.paragraph(_INTRODUCTION, styles.LEGEND, gap=1)
    labels, wanted = numbered(count), call("SUM", book.named("in_model"))
    used = [[1 * (wanted > k) for k in range(count)]]
    used_row = sheet.table("Components", used, ["Used"], labels, name="pls_used", number=styles.INTEGER)
    book.show_only(labels, used_row)
    tables = _Columns(sheet, model, labels)
    known = first = first_state(PLS, sides)
    exists = []
    for k in range(count):
        strength = length(PLS.driver.value(known))
        exists.append(only_if(used_row.col(k), 1 * strength.exceeds(rounding_level(PLS, known, sides)), 1))
        known = tables.add(known, first, used_row.col(k))
    found = sheet.table("Above rounding error", [exists], ["1 = yes"], labels, number=styles.INTEGER)
    known, index = tables.side_by_side(), used_row.column_numbers()
    known["padding"] = (1 - used_row) * index.T.equals(index) * call("MAX", length(known["P"]), TINY)
    R = only_if(used_row.col(0), padded(REGRESSION["R"]).value(known))
    known["R"] = sheet.table("R", R, model.x_names, labels, legend=f"R = {REGRESSION['R']}")
    slopes = SLOPES.value(known | {"B": known["B"].T})
    sheet.table("Slopes", slopes, model.x_names, model.y_names, name="pls_slopes", legend=str(SLOPES))
    return call("MIN", found).equals(1)


class _Columns:
    """A table for each vector of PLS, with a column for each component so far."""

    def __init__(self, sheet: Sheet, model: Model, labels: Sequence[str]) -> None:
        self.sheet, self.tops = sheet, {}
        self.columns: dict[str, list[Block]] = {letter: [] for letter in PLS.vectors}
        for letter in PLS.vectors:
            quantity, legend = QUANTITIES[letter], f"{letter} = {PLS.equations[letter]}"
            rows = [letter] if quantity.axes == "1" else quantity.labels(model)[0]
            self.tops[letter] = sheet.row + 3
            sheet.frame(sheet.row, 1, quantity.title, legend, corner_of(model, letter), rows, labels)

    def add(self, before: Known, first: Known, used: Block) -> Known:
        """One more component. Returns what it leaves."""
        known = {**before, PLS.fed: before[PLS.start]}
        for letter, columns in self.columns.items():
            formula = only_if(used, PLS.equations[letter].value(known))
            place = self.tops[letter], 2 + len(columns)
            known[letter] = self.sheet.put(*place, formula, styles.Style(styles.DECIMALS))
            columns.append(known[letter])
        T, P, C, b = (self._so_far(letter) for letter in "tpcb")
        return {"E": Deflated(first["E"], T, P, "E"), "F": first["F"] - T @ (b * C).T}

    def side_by_side(self) -> dict[str, Expr]:
        return {letter.upper(): self._so_far(letter) for letter in self.columns}

    def _so_far(self, letter: str) -> Block:
        return Block(self.sheet, self.tops[letter], 2, np.hstack([one.value for one in self.columns[letter]]))


def importance(loadings: Block, predictors: Block) -> Expr:
    """`core.orthogonal.importance`, from the loadings as columns."""
    squares = row_sums(loadings**2, loadings.line(0).T)
    return call("SQRT", predictors * squares / call("MAX", sum_of_squares(loadings), TINY))


def s_plot_tables(sheet: Sheet, document: Document, parts: Sequence[Component], x: Standardised) -> None:
    """The S-plot, and the VIP in the orthogonal components."""
    w, t, p = (parts[-1].vectors[letter] for letter in "wtp")
    covariance = p.T @ w * p / call("MAX", x.basis.count - 1, 1)
    correlation = p / (call("SQRT", row_sums((x.values**2).T, t)) + TINY)
    table, k = document.table("s_plot"), len(parts)
    legend = f"(p_{k}′w_{k}) p_{k} ÷ (n − 1), and p_{k} ÷ the length of the column of E_0. {table.note}"
    place_table(sheet, table, [[covariance, correlation]], legend=legend)
    if parts[:-1]:
        P = sheet.book.named("model_P").part(columns=slice(k - 1))
        legend = "√(p · Σ p_k² ÷ Σ ‖p_k‖²), summed over the orthogonal components"
        place_table(
            sheet,
            document.table("orthogonal_vip"),
            importance(P, sheet.book.named("columns_X")),
            legend=legend,
        )
