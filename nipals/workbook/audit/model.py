"""The model's sheets: its matrices and coefficients, predictions for new rows, and diagnostics."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nipals.base.arrays import TINY
from nipals.core.model import Model
from nipals.display.document import Document, numbered
from nipals.workbook import styles
from nipals.workbook.audit.component import Component
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.checks import orthonormality
from nipals.workbook.formula import Expr, call, length, row_sums, sum_of_squares
from nipals.workbook.standardised import Standardised
from nipals.workbook.tables import place_table

_NEW_ROWS = 8


class Placer:
    """Puts formulas in the place of a document's tables, whose numbers become the stored values."""

    def __init__(self, sheet: Sheet, document: Document) -> None:
        self.sheet, self.document = sheet, document

    def __call__(self, key: str, content: Any, legend: str | None = None) -> Block:
        """`content` is one expression, or a list of them, one for each column."""
        table = self.document.table(key)
        if isinstance(content, Expr):
            content = content.storing(table.values)
        else:
            content = [[column.storing(table.values[:, j]) for j, column in enumerate(content)]]
        block = place_table(self.sheet, table, content, legend=legend)
        assert block is not None
        return block


def model_sheet(
    sheet: Sheet, document: Document, parts: Sequence[Component], x: Standardised, y: Standardised
) -> None:
    put = Placer(sheet, document)
    sheet.frozen = (2, 1)
    if parts:
        sheet.heading("The components side by side")
        W, _, C, _ = (
            put(
                f"model_{letter.upper()}",
                [getattr(part.vectors, letter) for part in parts],
                f"Column k is {letter}_k.",
            )
            for letter in "wtcu"
        )
        P = put("model_P", [part.p for part in parts], "Column k is p_k.")
        b = put("model_b", [part.b for part in parts], "Column k is b_k.")
        size = length(P)  # IronCalc takes any matrix of tiny numbers to be singular
        R = put("model_R", W @ call("MINVERSE", P.T @ W / size) / size, "R = W (P′W)⁻¹, so that T = E_0 R")
        slopes = R * b @ C.T
    else:
        slopes = x.mean.T @ y.mean * 0
    sheet.heading("The regression")
    like, legend = document.table("coef"), "R diag(b) C′, which takes E_0 to the fitted F_0"
    slopes = sheet.table(
        "Slopes", slopes, like.rows, like.columns, name="slopes", corner=like.corner, legend=legend
    )
    coef = put("coef", slopes * y.scale / x.scale.T)
    put("intercept", y.mean - x.mean @ coef)
    put("standardized_coef", coef * x.sd.T / y.sd_or_one, "coef · sd_X′ ÷ sd_Y")
    fitted = put(
        "fitted",
        x.values @ slopes * y.scale + y.mean,
        "E_0 slopes · scale_Y + mean_Y, which is data_X coef + intercept",
    )
    put("residuals", y.raw - fitted)


def model_errors(
    book: Book, last: Component, x: Standardised, y: Standardised, has_svd: bool
) -> dict[str, Expr]:
    """`has_svd` is whether the weights are singular vectors, and so orthogonal."""
    W, T, P, C, R, b = (book.blocks[f"model_{letter}"] for letter in "WTPCRb")
    slopes, coef, intercept, fitted = (
        book.blocks[name] for name in ("slopes", "coef", "intercept", "fitted")
    )
    y_norm = call("MAX", length(y.values), TINY)
    # In the data's own units an offset costs digits: eps times the size, which is 1e-10 times this allowance.
    y_size = y_norm + 1e-4 * length(y.sizes + call("ABS", y.mean) / y.scale * y.varies)
    xy_size = y_size + 1e-4 * length((x.sizes + call("ABS", x.mean) / x.scale).T * slopes)
    # Deflation leaves eps·‖E_0‖ along earlier weights, which counts against the shortest score, 1 ÷ ‖R‖.
    condition = length(x.values) * length(R)
    errors = {"W′W = I": orthonormality(W) / (1 + 1e-5 * condition)} if has_svd else {}
    return errors | {
        "T′T = I": orthonormality(T),
        "T = E_0 R": length(x.values @ R - T),
        "E_0 = TP′ + E": length(x.values - T @ P.T - last.next_E) / length(x.values),
        "F_0 = T diag(b) C′ + F": length(y.values - T * b @ C.T - last.next_F) / y_norm,
        "The fitted values are T diag(b) C′": length((fitted - y.mean) / y.scale * y.varies - T * b @ C.T)
        / y_size,
        "data_X coef + intercept = fitted": length((x.raw @ coef + intercept - fitted) / y.scale * y.varies)
        / xy_size,
        "data_Y = fitted + residuals": length((y.raw - fitted - book.blocks["residuals"]) / y.scale) / y_size,
    }


def explained_table(
    sheet: Sheet, document: Document, parts: Sequence[Component], x: Standardised, y: Standardised
) -> None:
    table = document.table("explained")
    top, rows = sheet.row + 3, []
    for k, part in enumerate(parts):
        row = []
        for j, (taken, whole) in enumerate(((part.p, x.values), (part.b, y.values))):
            so_far = Block(sheet, top, 2 + 2 * j, np.empty((k + 1, 1)))
            row += [sum_of_squares(taken) / call("MAX", sum_of_squares(whole), TINY), call("SUM", so_far)]
        rows.append([cell.storing(value) for cell, value in zip(row, table.values[k], strict=True)])
    place_table(sheet, table, rows, legend="X: ‖p_k‖² ÷ ‖E_0‖².  Y: b_k² ÷ ‖F_0‖².")


def prediction_sheet(sheet: Sheet, model: Model, same_names: Expr) -> None:
    """Rows for new X, the first filled in with the first row of the data.

    `same_names` is whether the predictors still have their first names and order.
    """
    moved = "The predictors' names or order have changed: see that each value below stands under its name."
    sheet.put(3, 1, call("IF", same_names, "", moved), styles.STATUS.but(colour=styles.BAD[0]))
    blocks, (_, p, m) = sheet.book.blocks, model.data.shape
    labels, start = numbered(_NEW_ROWS, "New "), np.full((_NEW_ROWS, p), np.nan)
    start[0] = model.data.X[0]
    legend = "Type a value for every predictor, in the data's units. The first row is an example."
    new = sheet.table(
        "New rows",
        start,
        labels,
        model.x_names,
        name="new_X",
        legend=legend,
        style=styles.INPUT,
        number="General",
    )
    rows = []
    for i in range(_NEW_ROWS):
        given = call("COUNT", new.line(i))
        otherwise = call("IF", call("COUNTA", new.line(i)).equals(0), "", "incomplete")
        rows.append(
            [
                call(
                    "IF",
                    given.equals(p),
                    new.line(i) @ blocks["coef"].col(j) + blocks["intercept"].col(j),
                    otherwise,
                )
                for j in range(m)
            ]
        )
    number = styles.number_format(model.fitted)
    sheet.table(
        "Predictions",
        rows,
        labels,
        model.y_names,
        name="predicted",
        legend="new_X coef + intercept",
        number=number,
    )
    sheet.frozen = (2, 1)


def diagnostics_sheet(
    sheet: Sheet, document: Document, last: Component, x: Standardised, y: Standardised
) -> None:
    put = Placer(sheet, document)
    W, T, C, P, b = (sheet.book.blocks[f"model_{letter}"] for letter in "WTCPb")
    (n, _), (p, _) = T.shape, W.shape
    vip = call("SQRT", p * (W**2 @ (b**2).T) / call("MAX", sum_of_squares(b), TINY))
    put("vip", vip, "√(p · Σ b_k² w_k² ÷ Σ b_k²), summed over the components; p is the number of predictors")
    scores = row_sums(T**2, b.T)
    legend = "T² = (n − 1) Σ t_k².  SPE = the row's sum of squares in the last E.  Leverage = 1/n + Σ t_k²."
    put("diagnostics", [(n - 1) * scores, row_sums(last.next_E**2, x.mean.T), scores + 1 / n], legend)
    for key, taken, side, legend in (
        ("x", P, x, "p_k² ÷ the column's sum of squares in E_0"),
        ("y", C * b, y, "(b_k c_k)² ÷ the column's sum of squares in F_0"),
    ):
        put(
            f"explained_{key}_by_variable", taken**2 / (row_sums((side.values**2).T, T.col(0)) + TINY), legend
        )
    sheet.frozen = (2, 1)
