"""The sheet "Rule": each class's centre, the distances from them, and the class that each rule gives."""

from collections.abc import Sequence
from dataclasses import dataclass

from nipals.analyses.classification.rule import LEAST_SCATTER, RuleName
from nipals.display.document import numbered
from nipals.workbook import styles
from nipals.workbook.book import Block, Sheet
from nipals.workbook.classification.coding import is_of_class
from nipals.workbook.formula import Expr, call, length, lift, row_sums

_TITLES: dict[RuleName, str] = {"mahalanobis": "Mahalanobis", "max": "Largest prediction"}


@dataclass(frozen=True)
class Rows:
    """Rows to classify. Those that are not `scored` hold 0, and show their `refusal` in place of a class."""

    prefix: str  # of their blocks' names
    labels: Sequence[str]
    scores: Block
    predicted: Block  # of the columns of Y
    scored: Block
    refusal: Block | None = None


@dataclass(frozen=True)
class Decided:
    """For each rule, the rows × classes table that it reads, and the classes that it gives."""

    rows: Rows
    tables: dict[RuleName, Block]
    classes: dict[RuleName, Block]


class Rule:
    """Places what is learned from the rows of the fit. `name` is the rule that the classifier uses."""

    def __init__(self, sheet: Sheet, name: RuleName, classes: Sequence[str], in_fit: Block) -> None:
        blocks = sheet.book.blocks
        self.name, self.classes, self.names = name, classes, blocks["class_labels"]
        self.T, self.members, self.used = blocks["model_T"], blocks["coding"] * in_fit, blocks["in_model"]
        ks = self.ks = numbered(self.T.shape[1])
        sheet.book.show_only(ks, self.used)
        sizes = self.members.T @ in_fit
        self.sizes = sheet.table(
            "Rows in the fit",
            sizes,
            classes,
            ["Rows"],
            name="class_sizes",
            corner="Class",
            legend="",
            number="0",
        )
        centres, legend = self.members.T @ self.T / self.sizes, "The mean of model_T over the class's rows."
        self.centres = sheet.table(
            "Centres g", centres, classes, ks, name="class_centres", corner="Class", legend=legend
        )
        deviations = self.T - self.members @ self.centres
        legend = "Σ (t − g)(t − g)′, with each row's own class."
        self.scatter = sheet.table(
            "Scatter within classes", deviations.T @ deviations, ks, ks, name="scatter", legend=legend
        )
        index = self.used.column_numbers()
        padding = (LEAST_SCATTER + (1 - self.used)) * index.T.equals(index)
        freedom = call("MAX", call("SUM", self.sizes) - len(classes), 1)
        legend = f"(scatter + {LEAST_SCATTER:g}·I) ÷ (rows − classes), which always has an inverse"
        self.covariance = sheet.table(
            "Pooled covariance S",
            (self.scatter + padding) / freedom,
            ks,
            ks,
            name="covariance",
            legend=legend,
        )
        self.inverse = sheet.table(
            "Its inverse", self.covariance.inverse(), ks, ks, name="precision", legend="S⁻¹"
        )

    def decide(self, sheet: Sheet, top: int, rows: Rows, at: tuple[int, int] | None = None) -> Decided:
        """The classes from row `top`, by the classifier's own rule first. The working goes last, or `at`."""
        order = sorted(_TITLES, key=lambda name: name != self.name)
        legend = "This classifier's rule is the first. Of classes that tie, the first is given."
        sheet.frame(top, 1, "Classes given", legend, "Row", rows.labels, [_TITLES[name] for name in order])
        distances = self._distances(sheet, rows, at)
        tables: dict[RuleName, Block] = {
            "mahalanobis": distances,
            "max": self._indicators(sheet, rows, at and sheet.beside(distances)),
        }
        for table in tables.values():
            sheet.hide(table.row, table.column, table.shape, rows.scored)
        classes = {}
        for column, name in enumerate(order, 2):
            cells = [[self._class(rows, tables[name], name, i)] for i in range(rows.scores.shape[0])]
            look = (styles.RESULT if name == self.name else styles.PLAIN).but(align="right")
            classes[name] = sheet.put(top + 3, column, cells, look, f"{rows.prefix}class_{name}")
            sheet.widen(column, max(map(len, self.classes)))
        return Decided(rows, tables, classes)

    def errors(self, decided: Sequence[Decided]) -> dict[str, Expr]:
        """Relative errors of identities that the formulas above do not use."""
        sums, S = self.members.T @ self.T, self.covariance
        within = self.T.T @ self.T - sums.T @ (sums / self.sizes)
        allowance = 1 + 1e-4 * length(S) * length(self.inverse)  # rounding grows with the condition
        return {
            "Scores less their centre add up to 0": length(sums - self.sizes * self.centres),
            "Scatter within is the total less that between": length(self.scatter - within),
            "S times its inverse is I": length(S @ self.inverse - S.identity()) / allowance,
            "The distances agree when multiplied out": call("MAX", *map(self._distance_error, decided)),
            **{
                f"{title}: no class is ahead of the one given": call(
                    "MAX", *(self._misses(one, name) for one in decided)
                )
                for name, title in _TITLES.items()
            },
        }

    def _distances(self, sheet: Sheet, rows: Rows, at: tuple[int, int] | None) -> Block:
        gaps = [rows.scores - self.centres.line(k) for k in range(len(self.classes))]
        columns = [row_sums(gap @ self.inverse * gap, self.used.T) * rows.scored for gap in gaps]
        frame, legend = (rows.labels, self.classes), "(t − g)′S⁻¹(t − g). The least decides."
        return sheet.table(
            "Squared distances", [columns], *frame, name=f"{rows.prefix}distances", legend=legend, at=at
        )

    def _indicators(self, sheet: Sheet, rows: Rows, at: tuple[int, int] | None) -> Block:
        Y = rows.predicted
        columns = [rows.scored - Y, Y * 1] if Y.shape[1] == 1 else [Y * 1]
        frame, legend = (rows.labels, self.classes), "The largest decides. They are not probabilities."
        return sheet.table(
            "Predicted 0/1 columns", [columns], *frame, name=f"{rows.prefix}indicators", legend=legend, at=at
        )

    def _class(self, rows: Rows, table: Block, name: RuleName, i: int) -> Expr:
        line = table.line(i)
        first = call("MATCH", call("MAX" if name == "max" else "MIN", line), line, 0)
        refusal = rows.refusal.line(i) & "" if rows.refusal else lift("")
        return call("IF", rows.scored.line(i) > 0, call("INDEX", self.names, first) & "", refusal)

    def _distance_error(self, decided: Decided) -> Expr:
        T, G, M, ones = decided.rows.scores, self.centres, self.inverse, self.used.T
        again = row_sums(T @ M * T, ones) - T @ (M + M.T) @ G.T + row_sums(G @ M * G, ones).T
        size = length(M) * (1 + length(T) ** 2)
        return length(decided.tables["mahalanobis"] - again * decided.rows.scored) / size

    def _misses(self, decided: Decided, name: RuleName) -> Expr:
        """How far any class is ahead of the one that a row was given, or 1 if it was given none."""
        table, given, scored = decided.tables[name], decided.classes[name], decided.rows.scored
        chosen = [is_of_class(given, self.names, k) * scored for k in range(len(self.classes))]
        own = sum((mask * table.col(k) for k, mask in enumerate(chosen) if k), chosen[0] * table.col(0))
        ahead = (table - own) if name == "max" else (own - table)
        unnamed = call("SUM", scored) - call("SUM", *chosen)
        return call("MAX", ahead / call("MAX", call("ABS", table), 1), call("ABS", unnamed))
