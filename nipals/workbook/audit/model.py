"""The model's sheets: its matrices and coefficients, predictions for new rows, and diagnostics."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nipals.base.arrays import TINY
from nipals.checks.identities import CLAIMS, Deflation
from nipals.core.algebra import Known, Symbol
from nipals.core.methods import FITTED_FROM_SCORES, REGRESSION, SLOPES
from nipals.core.model import Model
from nipals.core.quantities import matrix_name
from nipals.display.document import Document, numbered
from nipals.workbook import styles
from nipals.workbook.audit import blanks, opls
from nipals.workbook.audit.alternative import padded, pinv_alternative
from nipals.workbook.audit.compact import Deflated
from nipals.workbook.audit.component import Component
from nipals.workbook.audit.new_rows import squared_distances
from nipals.workbook.audit.steering import Steering
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.checks import orthonormality
from nipals.workbook.formula import Expr, call, is_filled, length, only_if, row_sums, sum_of_squares
from nipals.workbook.standardised import Sides, Standardised
from nipals.workbook.tables import place_table


class Placer:
    """Puts formulas in the place of a document's tables, whose numbers become the stored values."""

    def __init__(self, sheet: Sheet, document: Document) -> None:
        self.sheet, self.document = sheet, document

    def __call__(self, key: str, content: Any, legend: str | None = None, rows: Sequence[str] = ()) -> Block:
        """`content` is one expression, or a list of them, one for each column. `rows` are other labels."""
        table = self.document.table(key)
        table = replace(table, rows=rows or table.rows)
        if isinstance(content, Expr):
            content = content.storing(np.nan_to_num(table.values, posinf=np.inf, neginf=-np.inf))
        else:
            content = [[column.storing(table.values[:, j]) for j, column in enumerate(content)]]
        block = place_table(self.sheet, table, content, legend=legend)
        assert block is not None
        return block


def place_all(
    summary: Sheet,
    model: Model,
    document: Document,
    parts: Sequence[Component],
    sides: Sides,
    steering: Steering,
) -> None:
    """The sheets Model and Diagnostics, and the figures on the summary."""
    book = summary.book
    sheet, used = book.sheet("Model"), steering.in_model() if parts else None
    sheet.frozen = (2, 1)
    put, known, top = Placer(sheet, document), {}, sheet.row
    if model.method.predicts:  # the regression comes first, though it is made from what follows
        sheet.row += _regression_height(*sides[0].raw.shape)
    if used:
        _show_used(book, document, used)
        index = used.column_numbers()
        frame = [numbered(len(parts))] * 2
        unused = book.safeguards.table(
            "Unused components", (1 - used) * index.T.equals(index), *frame, name="unused"
        )
        known = _side_by_side(put, model, parts, unused)
        if model.settings.skips_blanks:
            _score_metric(book, unused, steering)
        explained_table(summary, document, parts, sides)
        diagnostics_sheet(book.sheet("Diagnostics"), document, parts, sides)
    if model.method.predicts:
        x, y = sides
        slopes = SLOPES.value(known | {"B": known["B"].T}) if parts else x.mean.T @ y.mean * 0
        end, sheet.row = sheet.row, top
        _regression(put, slopes, sides, steering, known)
        sheet.row = end
        _errors_table(summary, model, steering)
        if used and model.is_nested:
            pinv_alternative(sheet, model, sides, used, unused)


def _show_used(book: Book, document: Document, used: Block) -> None:
    for table in document.tables:
        if table.key.startswith("model_") or table.key.endswith("_by_variable"):
            book.show_only(table.columns, used)
        elif table.corner == "Component":
            book.show_only(table.rows, used)


def _side_by_side(put: Placer, model: Model, parts: Sequence[Component], unused: Block) -> dict[str, Expr]:
    known: dict[str, Expr] = {}
    put.sheet.heading("The components side by side")
    for letter in sorted(model.method.vectors, key=lambda letter: letter == "b"):
        key, columns = f"model_{matrix_name(letter)}", [part.vectors[letter] for part in parts]
        known[letter.upper()] = put(key, columns, f"Column k is {letter}_k.")
    size, labels = length(known["P"]), numbered(len(parts))
    legend = "Stands in P′W for the components that are not used, so that it has an inverse."
    padding = unused * call("IF", size.exceeds(), size, 1)
    known["padding"] = unused.sheet.table("Padding", padding, labels, labels, name="padding", legend=legend)
    R = REGRESSION["R"]
    known["R"] = put("model_R", padded(R).value(known), f"R = {R}, so that T = E_0 R")
    return known


def _score_metric(book: Book, unused: Block, steering: Steering) -> None:
    """What `squared_distances` needs where blanks leave the scores neither centred nor orthonormal."""
    T, basis, ks = book.named("model_T"), steering.basis, numbered(unused.shape[0])
    mean = book.safeguards.table(
        "Mean score", basis.weights.T @ T / basis.count, ["Mean"], ks, name="score_mean"
    )
    centred = (T - mean) * basis.weights
    metric = (centred.T @ centred + unused).inverse()
    book.safeguards.table("Inverse of the centred scores' products", metric, ks, ks, name="score_metric")


def _regression_height(n: int, p: int) -> int:
    """A heading and six tables."""
    return 1 + sum(rows + 4 for rows in (p, p, 1, p, n, n))


def _regression(put: Placer, slopes: Expr, sides: Sides, steering: Steering, matrices: Known) -> None:
    sheet, like, (x, y) = put.sheet, put.document.table("coef"), sides
    sheet.heading("The regression")
    legend = f"{SLOPES}, which takes E_0 to the fitted F_0"
    slopes = sheet.table(
        "Slopes", slopes, like.rows, like.columns, name="slopes", corner=like.corner, legend=legend
    )
    known = dict(slopes=slopes, mean_X=x.mean, mean_Y=y.mean, sd_X=x.scale, sd_Y=y.scale)
    coef = known["coef"] = put("coef", REGRESSION["coef"].replacing(SLOPES, Symbol("slopes")).value(known))
    put("intercept", REGRESSION["intercept"].value(known))
    put("standardized_coef", coef * x.sd.T / y.sd_or_one, "coef · sd_X′ ÷ sd_Y")
    legend = f"{x.raw.legend} coef + intercept, worked out from the z-scores. A row with Use 0 is predicted."
    fitted = (x.every_row @ slopes * y.scale + y.mean) * steering.has_x
    if y.mask:
        own = FITTED_FROM_SCORES.value({**matrices, **known, "B": matrices["B"].T}) if matrices else y.mean
        fitted = own * y.basis.weights + fitted * (1 - y.basis.weights)
        legend = (
            "T diag(b) C′ · scale_Y + mean_Y. A row with Use 0 is predicted, but not if it has blanks in X."
        )
    fitted = put("fitted", fitted, legend, steering.predicted_rows)
    residuals = (y.raw - fitted) * steering.complete
    legend = "data_Y − fitted" + ", or 0 for a blank" * bool(y.mask)
    put("residuals", residuals * is_filled(y.raw) if y.mask else residuals, legend, steering.complete_rows)


def _errors_table(sheet: Sheet, model: Model, steering: Steering) -> None:
    """The root mean squared error of the rows in the fit, and of those left out."""
    residuals, top = sheet.book.blocks["residuals"], sheet.row + 3
    legend = "Root mean squared residual. Set a row's Use to 0 on the Data sheet to test the model on it."
    sheet.frame(sheet.row, 1, "Error", legend, "", ["Rows in the fit", "Rows left out"], model.y_names)
    look = styles.Style(styles.number_format(residuals.value), align="right")
    for row, (name, rows) in enumerate(
        {"fit_rmse": steering.basis.weights, "test_rmse": steering.tested}.items(), top
    ):
        errors = []
        for j in range(residuals.shape[1]):
            n = call("SUM", rows * is_filled(steering.tables[1].col(j)) if steering.skips_blanks else rows)
            errors.append(only_if(n > 0, call("SQRT", sum_of_squares(residuals.col(j) * rows) / n), ""))
        sheet.put(row, 2, [errors], look, name)


def model_errors(book: Book, last: Component, sides: Sides) -> dict[str, Expr]:
    model, x = last.step.model, sides[0]
    if model.settings.skips_blanks:
        errors = blanks.model_errors(book.blocks, last, sides)
        return errors | _regression_errors(book, last, *sides) if model.method.predicts else errors
    claims = CLAIMS[model.settings.method]
    T, P, R = (book.blocks[f"model_{letter}"] for letter in "TPR")
    used = book.blocks["in_model"]
    errors = {
        f"{a}′{a} = I": orthonormality(book.blocks[f"model_{a}"], used) for a in claims.orthonormal.upper()
    }
    if "w" in claims.orthonormal:
        # Deflation leaves eps·‖E_0‖ along earlier weights, against a shortest score of 1 ÷ ‖R‖.
        errors["W′W = I"] /= 1 + 1e-5 * (length(x.values) * length(R))
    errors["T = E_0 R"] = length(x.values @ R - T)
    if not isinstance(last.after["E"], Deflated):  # which is that by definition
        errors["E_0 = TP′ + E"] = length(x.values - T @ P.T - last.after["E"]) / length(x.values)
    if claims.proof.needs_basis:
        V = book.blocks["model_V"]
        errors["V′V = I"] = orthonormality(V, used)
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
    rows, y_norm = x.basis.weights, call("MAX", length(y.values), TINY)
    # In the data's own units an offset costs digits: eps times the size, which is 1e-10 times this allowance.
    y_size = y_norm + 1e-4 * length(y.sizes + call("ABS", y.mean) / y.scale * y.varies)
    xy_size = y_size + 1e-4 * length((x.sizes + call("ABS", x.mean) / x.scale).T * slopes)
    taken, equation = T * b @ C.T, (x.raw * 1) @ coef + intercept
    errors = {
        "F_0 = T diag(b) C′ + F": length(y.values - (taken * y.mask if y.mask else taken) - last.after["F"])
        / y_norm,
        "The fitted values are T diag(b) C′": length(
            (fitted - y.mean) / y.scale * y.varies * rows - T * b @ C.T
        )
        / y_size,
        "data_Y = fitted + residuals": length(
            (y.raw - fitted - book.blocks["residuals"]) / y.scale * y.in_fit
        )
        / y_size,
    }
    if x.mask:  # the fitted values are not predictions, so the equation is held to the scores of new rows
        raw = x.raw * x.mask + x.mean * (1 - x.mask)
        gap = (raw @ coef + intercept - y.mean) / y.scale - x.values @ book.blocks["model_R"] * b @ C.T
        errors["coef and intercept predict E_0 R diag(b) C′"] = length(gap * y.varies * rows) / xy_size
    else:
        gap = (equation - fitted) / y.scale * y.varies * rows
        errors[f"{x.raw.legend} coef + intercept = fitted"] = length(gap) / xy_size
    if last.step.model.method.earlier:
        gap = slopes - book.blocks["pls_slopes"]
        errors["It predicts as PLS does"] = length(gap) / call("MAX", length(slopes), TINY)
    return errors


def _taken(part: Component, deflation: Deflation, side: Standardised) -> Expr:
    """The sum of squares that a component takes from each column of a table."""
    squares: Expr = deflation.loading.value(part.vectors) ** 2
    return squares * (side.mask.T @ part.vectors["t"] ** 2) if side.mask else squares


def _vip(model: Model, blocks: dict[str, Block]) -> tuple[Expr, str]:
    W, b, p = blocks["model_W"], blocks["model_b"], blocks["columns_X"]
    if model.method.earlier:
        legend = "√p · |loading| ÷ ‖loadings‖, of the predictive component; p is the number of predictors"
        return opls.importance(blocks["model_P"].col(model.n_components - 1), p), legend
    shares, words = (b**2).T, "b_k²"
    if model.settings.skips_blanks:
        shares, words = blocks["explained"].col(2), "share_k"
    vip = call("SQRT", p * (W**2 @ shares) / call("MAX", call("SUM", shares), TINY))
    return (
        vip,
        f"√(p · Σ {words} w_k² ÷ Σ {words}), summed over the components; p is the number of predictors",
    )


def explained_table(sheet: Sheet, document: Document, parts: Sequence[Component], sides: Sides) -> None:
    model = parts[0].step.model
    deflations = CLAIMS[model.settings.method].deflations
    if not model.method.has_y:
        eigenvalues = [
            [(sum_of_squares(part.vectors["p"]) / sides[0].basis.divisor).storing(value)]
            for part, value in zip(parts, model.eigenvalues, strict=True)
        ]
        place_table(sheet, document.table("eigenvalues"), eigenvalues, legend="‖p_k‖² ÷ divisor.")
    table = document.table("explained")
    top, rows, shares = sheet.row + 3, [], np.zeros((len(parts), len(sides)))
    for k, part in enumerate(parts):
        row = []
        for j, (deflation, side) in enumerate(zip(deflations, sides, strict=True)):
            taken, whole = call("SUM", _taken(part, deflation, side)), sum_of_squares(side.values)
            share = taken / call("MAX", whole, TINY)
            shares[k, j] = share.item
            row += [share, call("SUM", Block(sheet, top, 2 + 2 * j, shares[: k + 1, j : j + 1]))]
        rows.append([cell.storing(value) for cell, value in zip(row, table.values[k], strict=True)])
    legend = "  ".join(f"{one.table}: ‖{one.loading}‖² ÷ ‖{one.residual}_0‖²." for one in deflations)
    if model.settings.skips_blanks:
        legend = "The sum of squares that it takes from the cells that are present, over that of E_0 or F_0."
    place_table(sheet, table, rows, legend=legend)


def diagnostics_sheet(sheet: Sheet, document: Document, parts: Sequence[Component], sides: Sides) -> None:
    put, blocks, model = Placer(sheet, document), sheet.book.blocks, parts[0].step.model
    sheet.frozen = (2, 1)
    T, n = blocks["model_T"], sides[0].basis.count
    if model.method.predicts:
        put("vip", *_vip(model, blocks))
    if model.method.earlier:
        opls.s_plot_tables(sheet, document, parts, sides[0])
    scores = squared_distances(sheet.book, T) * sides[0].basis.weights
    legend = "T² = (n − 1) Σ t_k².  SPE = the row's sum of squares in the last E.  Leverage = 1/n + Σ t_k²."
    if model.settings.skips_blanks:
        legend += "  Here T is first centred and made orthonormal."
    spe = row_sums(parts[-1].after["E"] ** 2, sides[0].mean.T)
    put("diagnostics", [(n - 1) * scores, spe, scores + sides[0].basis.weights / n], legend)
    for deflation, side in zip(CLAIMS[model.settings.method].deflations, sides, strict=True):
        squares = row_sums((side.values**2).T, T.col(0)) + TINY
        shares = [_taken(part, deflation, side) / squares for part in parts]
        legend = f"({deflation.loading})² ÷ the column's sum of squares in {deflation.residual}_0"
        legend += ", times Σ t² over its present cells" * bool(side.mask)
        put(f"explained_{deflation.table.lower()}_by_variable", shares, legend)
