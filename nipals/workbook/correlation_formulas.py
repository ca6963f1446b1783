"""The formulas of a live PLS correlation book, from R to the checks behind its status line."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nipals.analyses.correlation.groups import Groups
from nipals.analyses.correlation.result import Correlation
from nipals.base.arrays import TINY
from nipals.base.wording import count
from nipals.core import equations
from nipals.display.document import Document
from nipals.display.views.correlation import CLEARLY
from nipals.display.views.correlation_charts import group_order
from nipals.workbook import data_sheets, spectral, styles
from nipals.workbook.audit.component import rounding_level
from nipals.workbook.audit.proof import check_table
from nipals.workbook.book import Block, Sheet
from nipals.workbook.data_sheets import Standardised
from nipals.workbook.formula import Expr, call, first_of, is_ok, length, sum_of_squares
from nipals.workbook.tables import place_table

_AGAIN = "give this file to nipals correlate"


class Solution:
    """Places the document's tables on their sheets, with formulas for values. U and V are the saliences."""

    def __init__(
        self,
        result: Correlation,
        document: Document,
        sides: tuple[Standardised, Standardised],
        sheets: Mapping[str, Sheet],
    ) -> None:
        self.result, self.document, self.sides, self.sheets = result, document, sides, sheets
        self.checks, self.dimensions = sheets["Cross-checks"], document.table("dimensions").rows
        self.E, self.F = sides[0].values, sides[1].values
        self.divisor = result.data.shape[0] - 1
        self.R = self._place("cross_R", self.E.T @ self.F / self.divisor)
        self._svd()
        self._dimensions()
        self.Lx, self.Ly = self._side("x", self.E, self.U), self._side("y", self.F, self.V)
        if result.groups:
            self._groups(result.groups)

    def _place(self, key: str, content: Any, legend: str | None = None) -> Block:
        table = self.document.table(key)
        block = place_table(self.sheets[table.sheet], table, content, legend=legend)
        assert block is not None
        return block

    def _svd(self) -> None:
        workings, sheet = self.sheets["Squarings"], self.sheets["Saliences"]
        spectral.squarings_sheet_intro(workings)
        self.triples = triples = [spectral.leading_triple(workings, self.R, "Dimension 1")]
        rest = self.R
        for k in range(1, len(self.dimensions)):
            last, names = triples[-1], (self.result.x_names, self.result.y_names)
            less = rest - last.value * (last.left @ last.right.T)
            rest = workings.table(f"What is left of R after dimension {k}", less, *names)
            triples.append(spectral.leading_triple(workings, rest, f"Dimension {k + 1}"))
        legend = "cross_R = x_saliences · diag(σ) · y_saliences′. The working is on the sheet Squarings."
        values = [[triple.value for triple in triples]]
        self.sigma = sheet.table(
            "Singular values", values, ["σ"], self.dimensions, name="sigma", legend=legend
        )
        self.U = self._place("x_saliences", [[t.left for t in triples]], "The left singular vectors of R.")
        self.V = self._place("y_saliences", [[t.right for t in triples]], "The right singular vectors of R.")

    def _dimensions(self) -> None:
        sheet, rank = self.sheets["Summary"], self.result.rank
        inertia = sheet.table("Inertia", sum_of_squares(self.R), ["‖R‖²"], ["Value"], name="inertia")
        legend = f"The mean eigenvalue: inertia ÷ {rank}, the rank of the original R."
        at = sheet.beside(inertia)
        kaiser = sheet.table(
            "Kaiser line", inertia / rank, ["λ"], ["Value"], name="kaiser", legend=legend, at=at
        )
        eigenvalues, columns = self.sigma.T**2, range(len(self.dimensions))
        so_far = [sum_of_squares(self.sigma.part(columns=slice(k + 1))) for k in columns]
        cells = [
            [value, value**2, 100 * value**2 / inertia, 100 * total / inertia]
            for value, total in zip(map(self.sigma.col, columns), so_far, strict=True)
        ]
        table = self.document.table("dimensions")
        top = sheet.row + 3
        sheet.frame(sheet.row, 1, table.title, "", "", table.rows, table.columns[:5])
        number = styles.number_format(np.r_[self.sigma.value[0], eigenvalues.value[:, 0]])
        sheet.put(top, 2, [row[:2] for row in cells], styles.Style(number), "dimensions")
        sheet.put(top, 4, [row[2:] for row in cells], styles.Style("0.00"))
        above = [[call("IF", row[1].exceeds(CLEARLY * kaiser), "yes", "no")] for row in cells]
        sheet.put(top, 6, above, styles.Style(align="right"))
        line = [[self.sigma.col(k) ** 2 / inertia, kaiser / inertia] for k in columns]
        self._place("scree", line, "Each eigenvalue, and the Kaiser line, over the inertia.")

    def _side(self, side: str, table: Expr, saliences: Block) -> Block:
        """A table's contributions with their threshold, and its latent variables, which are returned."""
        self._place(f"{side}_contributions", saliences**2)
        title, name = f"Threshold for {side.upper()}", f"{side}_threshold"
        legend = "1 ÷ the number of variables. A contribution above it is important."
        threshold = 1 / call("COUNT", saliences.col(0))
        self.sheets["Contributions"].table(title, threshold, ["Average"], ["Value"], name=name, legend=legend)
        return self._place(f"{side}_latent", table @ saliences / call("SQRT", self.divisor))

    def _groups(self, groups: Groups) -> None:
        sheet = self.sheets["Latent"]
        numbers = groups.membership[:, None] + 1.0
        member = sheet.table(
            "Groups",
            numbers,
            [groups.names[g] for g in groups.membership],
            ["Number"],
            name="group_of_row",
            corner="Group",
            legend="Fixed: the group of each row.",
            style=styles.FIXED,
            number=styles.INTEGER,
            at=sheet.beside(self.Lx),
        )
        inside = [1 * member.equals(g + 1) for g in range(len(groups.names))]
        keys = {table.key for table in self.document.tables}
        for side, latent in (("x", self.Lx), ("y", self.Ly)):
            means = [[chosen.T @ latent / call("SUM", chosen)] for chosen in inside]
            self._place(
                f"{side}_group_means", means, f"The mean of {side}_latent over the rows of each group."
            )
            if (key := f"{side}_by_group") in keys:
                shown = latent.part(columns=slice(len(self.document.table(key).columns)))
                self._place(key, [[shown.line(i)] for i in group_order(groups).tolist()])

    def workings(self, title: str, formula: Expr, name: str) -> Block:
        """A status that other statuses read. It is an array formula, which a merged cell may not hold."""
        sheet = self.checks
        sheet.put(sheet.row, 1, title, styles.LABEL)
        block = sheet.put(sheet.row, 2, formula, styles.STATUS, name)
        sheet.row += 2
        return block

    def status(self, settings: Sequence[Block]) -> Expr:
        """Place the checks, and return the status line. `settings` are the cells that record the settings."""
        K, last = len(self.dimensions), self.triples[-1].value
        untouched = call("AND", *(cell.equals(cell.item) for cell in settings[:3]))
        cases = data_sheets.data_conditions(*self.sides)
        cases.append((untouched, f"SETTINGS: a setting was edited, which formulas cannot follow; {_AGAIN}"))
        data = self.workings("The data", first_of(cases, "OK: every cell is a number"), "status_data")
        level = rounding_level(self.E, self.F, self.sides, False) / self.divisor
        noise = self._figure("Rounding error in R", level, "noise")
        limit = self._figure("Tolerance", 1e-10 + 20 * noise / last, "tolerance")
        alone = [[1 * triple.alone for triple in self.triples]]
        legend = "1 if the singular value is clear of the next."
        alone_row = self.checks.table(
            "Unique", alone, [""], self.dimensions, legend=legend, number=styles.INTEGER
        )
        cases = [
            (last.exceeds(noise), f"EXHAUSTED: R now has fewer than {count(K, 'dimension')}; {_AGAIN}"),
            (
                call("MIN", alone_row) > 0,
                "TIE: two singular values are equal or nearly so; the saliences are not unique",
            ),
        ]
        errors = self._errors()
        if self.result.rank == K:
            left = length(self.R - self.U * self.sigma @ self.V.T)
            errors["The SVD multiplies back to R"] = left / length(self.R)
            if min(self.R.shape) > K:
                ratio = self._figure("What is left of R", left / call("MAX", noise, TINY), "left_over")
                more = f"MORE: R now has more than {count(K, 'dimension')}; {_AGAIN}"
                cases.append((ratio <= 10 * min(self.R.shape) ** 0.5, more))
        holds = check_table(self.checks, "Live checks", errors, limit)
        cases.append((holds, "FAILED: a check does not hold; see Cross-checks"))
        return first_of([(is_ok(data), data), *cases], f"OK: every check holds for {count(K, 'dimension')}")

    def _figure(self, title: str, formula: Expr, name: str) -> Block:
        return self.checks.table(title, formula, [name], ["Value"], name=name, number=styles.ERROR)

    def _errors(self) -> dict[str, Expr]:
        R, U, V, sigma, dimensions = self.R, self.U, self.V, self.sigma, self.dimensions
        products = self.checks.table(
            "Lx′Ly", self.Lx.T @ self.Ly, dimensions, dimensions, name="latent_products"
        )
        index = products.row_numbers()
        identity, size = 1 * index.equals(index.T), length(R)
        w = equations.x_weights(self.E, equations.y_scores(self.F, V.col(0)))
        c = equations.y_weights(self.F, equations.x_scores(self.E, U.col(0)))
        return {
            "U′U = I": length(U.T @ U - identity),
            "V′V = I": length(V.T @ V - identity),
            "RV = U·diag(σ)": length(R @ V - U * sigma) / size,
            "R′U = V·diag(σ)": length(R.T @ U - V * sigma) / size,
            "Lx′Ly = diag(σ)": length(products - identity * sigma) / size,
            "A NIPALS pass returns w_1 = U₁": length(w - U.col(0)),
            "A NIPALS pass returns c_1 = V₁": length(c - V.col(0)),
        }
