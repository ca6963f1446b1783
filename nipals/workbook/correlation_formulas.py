"""The formulas of a live PLS correlation book, from R to the checks behind its status line."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nipals.analyses.correlation.groups import Groups
from nipals.analyses.correlation.result import Correlation
from nipals.base.arrays import TINY
from nipals.base.wording import count
from nipals.core.methods import PLS
from nipals.core.rules import noise_level
from nipals.display.document import Document, numbered
from nipals.display.views.correlation import CLEARLY
from nipals.workbook import spectral, styles
from nipals.workbook.audit.component import rounding_level
from nipals.workbook.book import Block, Sheet
from nipals.workbook.checks import check_table, none_larger, orthonormality
from nipals.workbook.data_status import data_status, preprocessing_case
from nipals.workbook.formula import (
    Expr,
    call,
    first_of,
    holds_everywhere,
    is_ok,
    length,
    lift,
    sum_of_squares,
)
from nipals.workbook.standardised import Sides
from nipals.workbook.tables import place_table

_AGAIN = "give this file to nipals correlate"


class LiveCorrelation:
    """Places the document's tables on their sheets, with formulas for values. U and V are the saliences."""

    def __init__(
        self,
        result: Correlation,
        document: Document,
        sides: Sides,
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
        pairs = [(self.Lx.col(k), self.Ly.col(k)) for k in range(len(self.dimensions))]
        cosines = [[call("SUM", x.unit() * y.unit())] for x, y in pairs]
        self._place("latent_correlations", cosines, document.table("latent_correlations").note)
        self.group_cases = [self._groups(result.groups)] if result.groups else []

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

    def _groups(self, groups: Groups) -> tuple[Expr, str]:
        """The group means, from the Data sheet's groups. Returns the case that watches those."""
        sheet, labels = self.sheets["Latent"], self.checks.book.blocks["data_groups"]
        top, left = sheet.beside(self.Lx)
        legend, rows = "1 if the row is in the group, on the Data sheet.", self.result.row_names
        _, names = sheet.frame(top, left, "Groups", legend, "Row", rows, groups.names)
        inside = [1 * call("EXACT", labels, names.col(g)) for g in range(len(groups.names))]
        member = sheet.put(top + 3, left + 1, [inside], styles.Style(styles.INTEGER), "in_group")
        ones = (member.col(0) * 0 + 1).T
        sizes = ones @ member
        for side, latent in (("x", self.Lx), ("y", self.Ly)):
            legend = f"The mean of {side}_latent over the rows of each group."
            self._place(f"{side}_group_means", member.T @ latent / sizes.T, legend)
        if any(table.key == "x_by_group" for table in self.document.tables):
            self._by_group(member)
        given = self.checks.table(
            "Rows in each group",
            groups.sizes[None, :] * 1.0,
            ["At first"],
            groups.names,
            number=styles.INTEGER,
        )
        return holds_everywhere(
            sizes.equals(given)
        ), f"DATA: a group has changed its name or its size; {_AGAIN}"

    def _by_group(self, member: Block) -> None:
        """The latent variables group after group, since a series of a chart is an unbroken range."""
        table, n = self.document.table("x_by_group"), member.shape[0]
        sheet, rows = self.sheets[table.sheet], self.result.row_names
        before = n * (member @ (member.column_numbers().T - 1))
        legend, look = "The row's number, plus n for each earlier group.", styles.Style(styles.INTEGER)
        key = sheet.table(
            "Sort key", before + member.row_numbers(), rows, ["Key"], legend=legend, number=look.number
        )
        offsets = np.sort(before.value[:, 0]).tolist()
        places = [[call("SMALL", key, i + 1) - offset] for i, offset in enumerate(offsets)]
        order = sheet.table(
            "Rows, group after group",
            places,
            numbered(n),
            ["Row number"],
            number=look.number,
            at=sheet.beside(key),
        )
        for side, latent in (("x", self.Lx), ("y", self.Ly)):
            table = self.document.table(f"{side}_by_group")
            columns = [latent.col(k) for k in range(len(table.columns))]
            cells = [[call("INDEX", column, order.line(i)) for column in columns] for i in range(n)]
            sheet.table(table.title, cells, numbered(n), table.columns, name=table.key, corner="Place")

    def statuses(self, settings: Sequence[Block]) -> tuple[Block, Block]:
        """Place the checks, and the statuses of the data and of the checks. `settings` must not change."""
        sheet, K = self.checks, len(self.dimensions)
        data = data_status(sheet, self.sides, settings, "correlate", *self.group_cases)
        cases: list[tuple[Expr, Any]] = [(is_ok(data), data), preprocessing_case(sheet, self.sides)]
        level = rounding_level(PLS, {"E": self.E, "F": self.F}, self.sides) / self.divisor
        noise = self._figure("Rounding error in R", level, "noise")
        last = self.sigma.col(K - 1).called(f"σ_{K}")
        limit = self._figure("Tolerance", 1e-10 + 20 * noise / last, "tolerance")
        alone = [[1 * triple.alone for triple in self.triples]]
        legend = "1 if the singular value is clear of the next."
        unique = sheet.table("Unique", alone, [""], self.dimensions, legend=legend, number=styles.INTEGER)
        real = self.triples[-1].value.exceeds(call("MAX", noise, self._own_noise()))
        cases += [
            (real, f"EXHAUSTED: R now has fewer than {count(K, 'dimension')}; {_AGAIN}"),
            (
                call("MIN", unique) > 0,
                "TIE: two singular values are equal or nearly so; the saliences are not unique",
            ),
        ]
        rest = self.R - self.U * self.sigma @ self.V.T
        if self.result.rank == K < min(self.R.shape):
            ratio = self._figure("What is left of R", length(rest) / call("MAX", noise, TINY), "left_over")
            unedited = is_ok(sheet.book.blocks["status_fixed"])
            spent = call("IF", unedited, 1, ratio <= 10 * min(self.R.shape) ** 0.5)
            cases.append((spent, f"MORE: R now has more than {count(K, 'dimension')}; {_AGAIN}"))
        errors = self._errors() | {"They are the largest, in order": self._order_error(rest, limit)}
        cases.append(
            (
                check_table(sheet, "Live checks", errors, limit),
                "FAILED: a check does not hold; see Cross-checks",
            )
        )
        verdict = first_of(cases, f"OK: every check holds for {count(K, 'dimension')}")
        return data, sheet.verdict("All checks", verdict, "status_checks")

    def _own_noise(self) -> Expr:
        """The last dimension's rounding error, in which each column counts by its salience."""
        (x, y), last = self.sides, self.triples[-1]
        parts = x.sizes.T * last.left, y.sizes.T * last.right, self.E @ last.left, self.F @ last.right
        level: Expr = noise_level(*map(length, parts)) / self.divisor
        legend = "the same as noise, with each column times its salience"
        return self._figure("Rounding error in the last dimension", level.called(legend), "last_noise")

    def _figure(self, title: str, formula: Expr, name: str) -> Block:
        return self.checks.table(title, formula, [name], ["Value"], name=name, number=styles.ERROR)

    def _errors(self) -> dict[str, Expr]:
        R, U, V, sigma, dimensions = self.R, self.U, self.V, self.sigma, self.dimensions
        products = self.checks.table(
            "Lx′Ly", self.Lx.T @ self.Ly, dimensions, dimensions, name="latent_products"
        )
        size, (u, v) = length(R), (U.col(0), V.col(0))
        w = PLS.loop["w"].value({"E": self.E, "u": self.F @ v})
        c = PLS.loop["c"].value({"F": self.F, "t": self.E @ u})
        return {
            "U′U = I and V′V = I": call("MAX", orthonormality(U), orthonormality(V)),
            "RV = U·diag(σ)": length(R @ V - U * sigma) / size,
            "R′U = V·diag(σ)": length(R.T @ U - V * sigma) / size,
            "Lx′Ly = diag(σ)": length(products - products.identity() * sigma) / size,
            "A NIPALS pass returns w_1 = U₁": length(w - u),
            "A NIPALS pass returns c_1 = V₁": length(c - v),
        }

    def _order_error(self, rest: Expr, limit: Expr) -> Expr:
        """0 if the singular values fall, and `rest`, which is R without them, has no larger one."""
        K, small = len(self.dimensions), min(self.R.shape)
        values = [self.sigma.col(k) for k in range(K)]
        errors = [lift(0)]
        if K > 1:
            errors.append(
                (self.sigma.part(columns=slice(1, None)) - self.sigma.part(columns=slice(K - 1))) / values[0]
            )
        if small > K:
            rest = rest if rest.shape[1] == small else rest.T
            numbers, legend = numbered(small), "The smaller product matrix of R − U·diag(σ)·V′."
            M = self.checks.table(
                "What is left", rest.T @ rest, numbers, numbers, name="M_rest", legend=legend
            )
            errors.append(none_larger(self.checks, M, values[-1].called(f"σ_{K}"), limit))
        return call("MAX", *errors)
