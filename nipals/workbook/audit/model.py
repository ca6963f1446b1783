"""The model's sheets: its matrices and coefficients, predictions for new rows, and diagnostics."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nipals.base.arrays import TINY
from nipals.checks.identities import CLAIMS
from nipals.core.algebra import Symbol
from nipals.core.methods import REGRESSION, SLOPES
from nipals.core.model import Model
from nipals.core.quantities import matrix_name
from nipals.display.document import Document, numbered
from nipals.workbook import styles
from nipals.workbook.audit.component import Component
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.checks import orthonormality
from nipals.workbook.formula import Expr, call, length, row_sums, sum_of_squares
from nipals.workbook.standardised import Sides, Standardised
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
    sheet: Sheet, model: Model, document: Document, parts: Sequence[Component], sides: Sides
) -> None:
    put, known = Placer(sheet, document), {}
    sheet.frozen = (2, 1)
    if parts:
        sheet.heading("The components side by side")
        for letter in sorted(model.method.vectors, key=lambda letter: letter == "b"):
            key, columns = f"model_{matrix_name(letter)}", [part.vectors[letter] for part in parts]
            known[letter.upper()] = put(key, columns, f"Column k is {letter}_k.")
        known["R"] = put("model_R", REGRESSION["R"].value(known), f"R = {REGRESSION['R']}, so that T = E_0 R")
    if model.method.predicts:
        x, y = sides
        slopes = SLOPES.value(known | {"B": known["B"].T}) if parts else x.mean.T @ y.mean * 0
        _regression(put, slopes, x, y)


def _regression(put: Placer, slopes: Expr, x: Standardised, y: Standardised) -> None:
    sheet, like = put.sheet, put.document.table("coef")
    sheet.heading("The regression")
    legend = f"{SLOPES}, which takes E_0 to the fitted F_0"
    slopes = sheet.table(
        "Slopes", slopes, like.rows, like.columns, name="slopes", corner=like.corner, legend=legend
    )
    known = dict(slopes=slopes, mean_X=x.mean, mean_Y=y.mean, sd_X=x.scale, sd_Y=y.scale)
    coef = known["coef"] = put("coef", REGRESSION["coef"].replacing(SLOPES, Symbol("slopes")).value(known))
    put("intercept", REGRESSION["intercept"].value(known))
    put("standardized_coef", coef * x.sd.T / y.sd_or_one, "coef · sd_X′ ÷ sd_Y")
    legend = "E_0 slopes · scale_Y + mean_Y, which is data_X coef + intercept"
    put("residuals", y.raw - put("fitted", x.values @ slopes * y.scale + y.mean, legend))


def model_errors(book: Book, last: Component, sides: Sides) -> dict[str, Expr]:
    model, x = last.step.model, sides[0]
    claims = CLAIMS[model.settings.method]
    T, P, R = (book.blocks[f"model_{letter}"] for letter in "TPR")
    errors = {f"{a}′{a} = I": orthonormality(book.blocks[f"model_{a}"]) for a in claims.orthonormal.upper()}
    if "w" in claims.orthonormal:
        # Deflation leaves eps·‖E_0‖ along earlier weights, against a shortest score of 1 ÷ ‖R‖.
        errors["W′W = I"] /= 1 + 1e-5 * (length(x.values) * length(R))
    errors["T = E_0 R"] = length(x.values @ R - T)
    errors["E_0 = TP′ + E"] = length(x.values - T @ P.T - last.after["E"]) / length(x.values)
    if claims.proof.needs_basis:
        V = book.blocks["model_V"]
        errors["V′V = I"] = orthonormality(V)
        errors["P = VV′P"] = length(P - V @ (V.T @ P)) / length(x.values)
    if model.method.predicts:
        return errors | _regression_errors(book, last, *sides)
    if model.method.has_y:
        F0, U, Q = sides[1].values, book.blocks["model_U"], book.blocks["model_Q"]
        errors["F_0 = UQ′ + F"] = length(F0 - U @ Q.T - last.after["F"]) / length(F0)
    return errors


def _regression_errors(book: Book, last: Component, x: Standardised, y: Standardised) -> dict[str, Expr]:
    T, C, b = (book.blocks[f"model_{letter}"] for letter in "TCb")
    slopes, coef, intercept, fitted = (
        book.blocks[name] for name in ("slopes", "coef", "intercept", "fitted")
    )
    y_norm = call("MAX", length(y.values), TINY)
    # In the data's own units an offset costs digits: eps times the size, which is 1e-10 times this allowance.
    y_size = y_norm + 1e-4 * length(y.sizes + call("ABS", y.mean) / y.scale * y.varies)
    xy_size = y_size + 1e-4 * length((x.sizes + call("ABS", x.mean) / x.scale).T * slopes)
    return {
        "F_0 = T diag(b) C′ + F": length(y.values - T * b @ C.T - last.after["F"]) / y_norm,
        "The fitted values are T diag(b) C′": length((fitted - y.mean) / y.scale * y.varies - T * b @ C.T)
        / y_size,
        "data_X coef + intercept = fitted": length((x.raw @ coef + intercept - fitted) / y.scale * y.varies)
        / xy_size,
        "data_Y = fitted + residuals": length((y.raw - fitted - book.blocks["residuals"]) / y.scale) / y_size,
    }


def explained_table(sheet: Sheet, document: Document, parts: Sequence[Component], sides: Sides) -> None:
    model = parts[0].step.model
    deflations = CLAIMS[model.settings.method].deflations
    if not model.method.has_y:
        eigenvalues = [
            [(sum_of_squares(part.vectors["p"]) / sides[0].divisor).storing(value)]
            for part, value in zip(parts, model.eigenvalues, strict=True)
        ]
        place_table(sheet, document.table("eigenvalues"), eigenvalues, legend=f"‖p_k‖² ÷ {sides[0].divisor}.")
    table = document.table("explained")
    top, rows = sheet.row + 3, []
    for k, part in enumerate(parts):
        row = []
        for j, (deflation, side) in enumerate(zip(deflations, sides, strict=True)):
            taken, whole = sum_of_squares(deflation.loading.value(part.vectors)), sum_of_squares(side.values)
            so_far = Block(sheet, top, 2 + 2 * j, np.empty((k + 1, 1)))
            row += [taken / call("MAX", whole, TINY), call("SUM", so_far)]
        rows.append([cell.storing(value) for cell, value in zip(row, table.values[k], strict=True)])
    legend = "  ".join(f"{one.table}: ‖{one.loading}‖² ÷ ‖{one.residual}_0‖²." for one in deflations)
    place_table(sheet, table, rows, legend=legend)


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


def diagnostics_sheet(sheet: Sheet, document: Document, parts: Sequence[Component], sides: Sides) -> None:
    put, blocks, model = Placer(sheet, document), sheet.book.blocks, parts[0].step.model
    sheet.frozen = (2, 1)
    W, T = blocks["model_W"], blocks["model_T"]
    (n, _), (p, _) = T.shape, W.shape
    if model.method.predicts:
        b = blocks["model_b"]
        vip = call("SQRT", p * (W**2 @ (b**2).T) / call("MAX", sum_of_squares(b), TINY))
        put(
            "vip",
            vip,
            "√(p · Σ b_k² w_k² ÷ Σ b_k²), summed over the components; p is the number of predictors",
        )
    scores = row_sums(T**2, T.line(0).T)
    legend = "T² = (n − 1) Σ t_k².  SPE = the row's sum of squares in the last E.  Leverage = 1/n + Σ t_k²."
    spe = row_sums(parts[-1].after["E"] ** 2, sides[0].mean.T)
    put("diagnostics", [(n - 1) * scores, spe, scores + 1 / n], legend)
    for deflation, side in zip(CLAIMS[model.settings.method].deflations, sides, strict=True):
        squares = row_sums((side.values**2).T, T.col(0)) + TINY
        shares = [deflation.loading.value(part.vectors) ** 2 / squares for part in parts]
        legend = f"({deflation.loading})² ÷ the column's sum of squares in {deflation.residual}_0"
        put(f"explained_{deflation.table.lower()}_by_variable", shares, legend)
