"""From new rows as they are typed to their scores and predictions, on the sheet "New rows"."""

from dataclasses import dataclass

from nipals.base.arrays import TINY
from nipals.core.emptiness import LEAST_SHARE
from nipals.core.model import Model
from nipals.display.document import numbered
from nipals.workbook import styles
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.formula import Expr, call, is_filled, length, only_if, row_sums
from nipals.workbook.row_steps import Rows, through_steps
from nipals.workbook.standardised import Sides, Standardised

TITLE = "New rows"
_RIDGE, _ROUNDS = 1e-6, 4
_TRIMMED = (
    "A row with blanks is scored by trimmed score regression: t = G(G′G + H′H)⁻¹s, with s = Rₒ′z, G = P′Rₒ "
    "and H = ERₒ, where Rₒ is R with 0 for the blanks. With few cells the products have no inverse. So a "
    "little is added to their diagonal, and each round takes more of its effect away."
)


@dataclass(frozen=True)
class Projected:
    """A line for each new row. One that is not scored holds 0, and `refusal` says why, unless it is empty."""

    prepared: Block  # after the steps of `preprocess`
    scaled: Block  # as E_0 is, with 0 in blanks
    scores: Block | None  # None if the book has no component
    predicted: Block | None  # None if the method predicts nothing
    is_scored: Block
    refusal: Block
    present: Expr | None  # 1 for each cell that is filled, if blanks are skipped


def project(new: Block, model: Model, sides: Sides) -> Projected:
    """Place the working for the typed rows `new`. The sheet Model must be there."""
    book, x, labels = new.sheet.book, sides[0], numbered(new.shape[0], "New ")
    sheet = book.sheet(TITLE, "From new rows to their scores")
    sheet.always_live, sheet.printed_rows, sheet.frozen = new.sheet.always_live, 0, (2, 1)
    rows, components = Rows(new, labels, model.x_names), numbered(model.n_components)

    def column(title: str, content: Expr | list[list[Expr]], name: str) -> Block:
        return sheet.table(title, content, labels, ["Value"], name=name, legend="", number="General")

    filled = column("Cells filled", rows.sums(rows.present), "new_filled")
    is_typed = column("Has enough numbers, in their places", _are_typed(new, filled, model), "new_is_typed")
    numbers = call("IFERROR", new * 1, 0) * is_typed
    X = sheet.table("Numbers", numbers, labels, model.x_names, name="new_numbers", legend="")
    usable: Expr = is_typed
    if model.settings.preprocess:
        prepared = through_steps(sheet, model, rows, X)
        X, usable = prepared.X, is_typed * prepared.usable
    usable = column("Can be scaled", usable, "new_is_usable")
    scaled = (X - x.mean) / x.scale * x.varies * rows.present * usable
    legend = "(x − mean_X) ÷ scale_X, with 0 in blanks"
    Z = sheet.table("Scaled", scaled, labels, model.x_names, name="new_scaled", legend=legend)
    scores, is_scored = None, usable
    if components:
        content: Expr | list[list[Expr]] = Z @ book.named("model_R")
        if model.settings.skips_blanks:
            content, solved = _with_blanks(sheet, new, Z, usable * (book.named("columns_X") > filled), x)
            is_scored = column(
                "Is scored", [[usable.line(i) * one] for i, one in enumerate(solved)], "new_is_scored"
            )
        scores = sheet.table("Scores", content, labels, components, name="new_scores", legend="")
    predicted = None
    if model.method.predicts:
        formula = _predictions(book, model, X, scores, sides[1]) * is_scored
        predicted = sheet.table("Predictions", formula, labels, model.y_names, name="new_predicted")
    why = call(
        "IF", is_typed > 0, call("IF", usable > 0, "not scored", "cannot be preprocessed"), "incomplete"
    )
    refusal = column("Why it is not scored", call("IF", filled * (1 - is_scored) > 0, why, ""), "new_refusal")
    present = rows.present if model.settings.skips_blanks else None
    return Projected(X, Z, scores, predicted, is_scored, refusal, present)


def squared_distances(book: Book, scores: Expr) -> Expr:
    """T² ÷ (n − 1) for each row of scores. Missing cells leave T neither centred nor orthonormal."""
    ones = book.named("in_model").T
    if "score_metric" not in book.blocks:
        return row_sums(scores**2, ones)
    centred = scores - book.named("score_mean")
    return row_sums(centred @ book.named("score_metric") * centred, ones)


def _are_typed(new: Block, filled: Block, model: Model) -> list[list[Expr]]:
    """Whether each row has only numbers, none under an empty column, and all that it needs."""
    present, width = (new.sheet.book.named(name) for name in ("present_X", "columns_X"))
    least = LEAST_SHARE * width - 1e-9 if model.settings.skips_blanks else width - 0.5
    tests = []
    for i in range(new.shape[0]):
        row, count = new.line(i), filled.line(i)
        in_place = call("SUM", is_filled(row) * present).equals(count)
        tests.append([1 * call("AND", count > 0, count > least, in_place, call("COUNT", row).equals(count))])
    return tests


def _predictions(book: Book, model: Model, X: Block, scores: Block | None, y: Standardised) -> Expr:
    if scores and model.settings.skips_blanks:
        return scores * book.named("model_b") @ book.named("model_C").T * y.scale + y.mean
    return X @ book.named("coef") + book.named("intercept")


def _with_blanks(
    sheet: Sheet, new: Block, Z: Block, is_gappy: Expr, x: Standardised
) -> tuple[list[list[Expr]], list[Expr]]:
    """Each row's scores, and whether it has them."""
    T, P, R = (sheet.book.named(f"model_{letter}") for letter in "TPR")
    frame, look = numbered(new.shape[0], "New "), styles.INTEGER
    gappy = sheet.table("Has blanks", 1 * is_gappy, frame, ["Value"], legend="", number=look)
    sheet.paragraph(_TRIMMED, styles.LEGEND, gap=1)
    E, ks = x.values - T @ P.T * x.in_fit, numbered(R.shape[1])
    scores, solved = [], []
    for i in range(new.shape[0]):
        trimmed, on = R * is_filled(new.line(i)).T, gappy.line(i)
        sheet.heading(frame[i])
        G = sheet.table("G", P.T @ trimmed, ks, ks, legend="")
        products = only_if(on, G.T @ G + (E @ trimmed).T @ (E @ trimmed))
        products = sheet.table("G′G + H′H", products, ks, ks, legend="", at=sheet.beside(G))
        s = sheet.table("s", (Z.line(i) @ R).T, ks, ["s"], legend="", at=sheet.beside(products))
        weights = _solution(sheet, products, s, on)
        is_solved = length(s - products @ weights) <= 1e-11 * length(s) + TINY
        solved.append(only_if(on, 1 * is_solved, 1))
        scores.append([call("IF", on, (G @ weights).T * is_solved, s.T)])
    return scores, solved


def _solution(sheet: Sheet, products: Block, s: Block, wanted: Block) -> Block:
    """A v with products·v = s."""
    ks = numbered(s.shape[0])
    shifted = products + call("MAX", _RIDGE * length(products), 1e-30) * products.identity()
    inverse = sheet.table("Inverse", only_if(wanted, shifted.inverse()), ks, ks, legend="")
    v = sheet.table("Round 1", inverse @ s, ks, ["v"], legend="", at=sheet.beside(inverse))
    for number in range(2, _ROUNDS + 1):
        better = v + inverse @ (s - products @ v)
        v = sheet.table(f"Round {number}", better, ks, ["v"], legend="", at=sheet.beside(v))
    return v
