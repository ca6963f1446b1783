"""The folds together: held-out predictions, PRESS, standard errors and the choice of components."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from nipals.analyses.validation.scoring import SAME_ERROR
from nipals.base.arrays import TINY
from nipals.display.document import Document
from nipals.workbook import styles
from nipals.workbook.book import Block, Sheet
from nipals.workbook.formula import Expr, call, length
from nipals.workbook.standardised import Standardised
from nipals.workbook.tables import place_table
from nipals.workbook.validation.fold import Fold, Shared, name_response

_RULES = ("least error", "one standard error")


class Errors:
    """Places the sheets Errors and Predictions. `y` describes the responses of all rows."""

    def __init__(
        self,
        sheet: Sheet,
        rows: Sheet,
        document: Document,
        folds: Sequence[Fold],
        shared: Shared,
        y: Standardised,
    ) -> None:
        self.sheet, self.document, self.folds, self.shared, self.y = sheet, document, folds, shared, y
        self.n, self.responses = y.basis.count, range(y.raw.shape[1])
        self.names = document.table("cv_press").columns
        self.shares = (shared.membership.sizes / self.n).T
        self.predicted = [self._held_out(rows, j) for j in self.responses]
        # The 1 keeps a guard from measuring the whole sum by its first terms.
        self.press = self._measure("cv_press", 1 * _total(f.press for f in folds), "The sum over the folds.")
        self.rmsep = self._measure("cv_rmsep", call("SQRT", self.press / self.n), "√(PRESS ÷ n)")
        variance = y.sd_or_one**2 * y.basis.divisor / self.n
        legend = "TSS ÷ n, with TSS about the mean of all rows."
        self.variance = sheet.table(
            "Variance", variance, ["All rows"], self.names, name="variance_Y", legend=legend
        )
        self.q2 = self._q2()
        by_fold = [self._by_fold(j) for j in self.responses]
        self.rmsep_se = self._rmsep_se(by_fold)
        self.pooled, self.pooled_se = self._pooled(by_fold)
        self.best = self._first_within(call("MIN", self.pooled), "Least error", "best")
        limit = call("INDEX", self.pooled, self.best + 1) + call("INDEX", self.pooled_se, self.best + 1)
        self.limit = sheet.scalar(
            "Least pooled error plus its standard error",
            (1 * limit).called("mean + standard error, at best"),
            "error_limit",
        )
        self.one_sigma = self._first_within(self.limit, "Fewest components within that", "one_sigma")

    def headline(self, sheet: Sheet) -> Block:
        """The table of the error that is shown first, by the number of components."""
        table, counts = self.document.table("errors"), self.pooled.row_numbers() - 1
        columns: list[Expr] = [self.pooled, self.pooled_se, 1 - self.pooled]
        if len(self.responses) == 1:
            columns = [self.rmsep, self.rmsep_se, self.q2, self.press]
        is_best, is_within = (1 * counts.equals(choice) for choice in (self.best, self.one_sigma))
        words = call("IF", is_best > 0, _RULES[0], "") & call("IF", is_best * is_within > 0, ", ", "")
        words = words & call("IF", is_within > 0, _RULES[1], "")
        number = styles.number_format(columns[0].value)
        frame = self.shared.counts, table.columns
        block = sheet.table(
            table.title,
            [[*columns, words]],
            *frame,
            name="errors",
            corner=table.corner,
            legend=table.note,
            number=number,
        )
        sheet.restyle(len(sheet.patches) - 1, styles.Style(align="left", indent=1))
        return block

    def for_the_chart(self, sheet: Sheet, headline: Block) -> None:
        marks = [[k, call("INDEX", headline.col(0), k + 1)] for k in (self.best, self.one_sigma)]
        place_table(sheet, replace(self.document.table("choices"), rows=_RULES), marks)
        limit = self.limit if len(self.responses) > 1 else call("SQRT", self.limit * self.variance)
        line = [[self.pooled.row_numbers() - 1, self.pooled * 0 + limit]]
        place_table(sheet, self.document.table("threshold"), line)

    def checks(self) -> dict[str, Expr]:
        """Relative errors. The sums are taken over rows here, and over folds above."""
        Y, varies, gaps = self.y.raw, self.y.varies, []
        ones = self.y.basis.weights
        for j, predicted in enumerate(self.predicted):
            press = ((Y.col(j) - predicted) ** 2).T @ ones
            size = call("MAX", press, self.variance.col(j))
            gaps.append(length((press - self.press.col(j)) / size))
        total = ones.T @ self.y.values**2 * self.y.scale**2 + (1 - varies)
        pooled = self.press / total @ varies.T / call("MAX", call("SUM", varies), 1)
        return {
            "PRESS is that of the held-out predictions": call("MAX", *gaps),
            "The pooled error is the mean of PRESS ÷ TSS": length(pooled - self.pooled)
            / (1 + length(pooled)),
        }

    def _measure(self, key: str, content: Any, legend: str) -> Block:
        table = self.document.table(key)
        number = styles.number_format(table.values)
        frame = self.shared.counts, table.columns
        return self.sheet.table(
            table.title, content, *frame, name=key, corner=table.corner, legend=legend, number=number
        )

    def _held_out(self, sheet: Sheet, j: int) -> Block:
        table = self.document.table(f"held_out_{j + 1}")
        content = [[self.y.raw.col(j) * 1, _total(fold.predicted[j] for fold in self.folds)]]
        legend = "Each row as predicted without its fold, by 0, 1, 2, … components."
        block = place_table(sheet, replace(table, title="Held-out predictions"), content, legend=legend)
        assert block is not None
        name_response(block, j)
        return block.part(columns=slice(1, None))

    def _q2(self) -> Block:
        shares = (1 - self.press.col(j) / self.n / self.variance.col(j) for j in self.responses)
        varies = (self.y.varies.col(j) + 0 * self.press.col(j) for j in self.responses)  # for each cell
        columns = [call("IF", flag > 0, share, "") for flag, share in zip(varies, shares, strict=True)]
        return self._measure("cv_q2", [columns], "1 − PRESS ÷ TSS. A constant response has none.")

    def _by_fold(self, j: int) -> Block:
        membership, weight = self.shared.membership, self.y.varies.col(j) / self.variance.col(j)
        rows = [
            [fold.press.col(j).T / call("MAX", membership.sizes.line(i), 1) * weight]
            for i, fold in enumerate(self.folds)
        ]
        frame, legend = (membership.titles, self.shared.counts), "The fold's PRESS ÷ its rows ÷ the variance."
        block = self.sheet.table("Error by fold", rows, *frame, name=f"by_fold_{j + 1}", legend=legend)
        name_response(block, j)
        return block

    def _standard_error(self, by_fold: Block) -> Expr:
        variance = self.shares @ (by_fold - self.shares @ by_fold) ** 2
        return call("SQRT", variance / (len(self.folds) - 1)).T

    def _rmsep_se(self, by_fold: Sequence[Block]) -> Block:
        columns = [
            self._standard_error(errors) * self.variance.col(j) / (2 * self.rmsep.col(j) + TINY)
            for j, errors in enumerate(by_fold)
        ]
        legend = "√(Σ share · (fold's error − mean)² ÷ (folds − 1)) · variance ÷ (2 · RMSEP)"
        return self._measure("cv_rmsep_se", [columns], legend)

    def _pooled(self, by_fold: Sequence[Block]) -> tuple[Block, Block]:
        sheet, counts = self.sheet, self.shared.counts
        mean = _total(by_fold) / call("MAX", call("SUM", self.y.varies), 1)
        frame, legend = (self.shared.membership.titles, counts), "The mean over the responses that vary."
        each = sheet.table("Pooled error by fold", mean, *frame, name="pooled_by_fold", legend=legend)
        columns, legend = [(self.shares @ each).T, self._standard_error(each)], "Folds count by their rows."
        frame = counts, ["Mean", "Standard error"]
        both = sheet.table(
            "Pooled error", [columns], *frame, name="pooled", corner="Components", legend=legend
        )
        return both.col(0), both.col(1)

    def _first_within(self, limit: Expr, title: str, name: str) -> Block:
        is_within = 1 * (call("SQRT", self.pooled) <= call("SQRT", limit) + SAME_ERROR)
        first = (call("MATCH", 1, is_within, 0) - 1).called("a number of components")
        return self.sheet.scalar(title, first, name, styles.INTEGER)


def _total(blocks: Iterable[Expr]) -> Expr:
    first, *others = blocks
    return sum(others, first)
