"""The coefficients that some texts print, with pinv(P′) in the place of R."""

from nipals.checks.mistakes import NEAR_ROTATIONS
from nipals.core.algebra import Inverse, Product, Symbol, Term
from nipals.core.methods import SLOPES
from nipals.core.model import Model
from nipals.display.document import numbered
from nipals.workbook import styles
from nipals.workbook.book import Block, Sheet
from nipals.workbook.formula import Expr, call, only_if, row_sums, sum_of_squares
from nipals.workbook.standardised import Sides

_PINV = next(mistake for mistake in NEAR_ROTATIONS if mistake.cause == "pinv").equations["R"]
_INTRODUCTION = (
    "Some texts, and the Real Statistics add-in, put pinv(P′) = P(P′P)⁻¹ where R stands above. That is a "
    "different model, which fits no better, unless the components exhaust X. Nothing else here uses it."
)


def padded(rotation: Term) -> Term:
    """A product with an inverse, which stays defined when unused components are 0 and `padding` fills in."""
    assert isinstance(rotation, Product)
    assert isinstance(rotation.right, Inverse)
    inverted = rotation.right.of
    return rotation.replacing(inverted, inverted + Symbol("padding"))


def pinv_alternative(sheet: Sheet, model: Model, sides: Sides, used: Block, unused: Block) -> None:
    """`unused` is the diagonal matrix with 1 for each component that is not `used`."""
    book, (x, y), count = sheet.book, sides, model.n_components
    T, P, C, b = (book.named(f"model_{letter}") for letter in "TPCb")
    lengths = call("SQRT", row_sums((P**2).T, P.col(0))).T
    lengths = call("IF", used.equals(1), lengths, 1).called("‖p_k‖, or 1 if unused")
    lengths = book.safeguards.table("Lengths of P", lengths, ["Length"], numbered(count), name="lengths_P")

    def slopes(k: int) -> Expr:
        """With the first k components. Columns of length 1 keep the inverse accurate."""
        size, first = lengths.part(columns=slice(k)), slice(k)
        known = {"P": P.part(columns=first) / size, "padding": unused.part(first, first)}
        known = {
            "R": padded(_PINV).value(known) / size,
            "C": C.part(columns=first),
            "B": b.part(columns=first).T,
        }
        result: Expr = SLOPES.value(known)
        return result

    sheet.heading("An alternative: the pinv(P′) model")
    sheet.paragraph(_INTRODUCTION, styles.LEGEND, gap=1)
    rows, labels = [], numbered(count)
    for k in range(1, count + 1):
        ours = SLOPES.value(
            {"R": T.part(columns=slice(k)), "C": C.part(columns=slice(k)), "B": b.part(columns=slice(k)).T}
        )
        squares = (sum_of_squares((y.values - fit) * y.scale) for fit in (ours, x.values @ slopes(k)))
        rows.append([only_if(used.col(k - 1), total) for total in squares])
    book.show_only(labels, used)
    title, legend = "Residual sums of squares", "Over all responses, in the data's units."
    headings = ["This book", "pinv(P′)"]
    sheet.table(title, rows, labels, headings, name="pinv_rss", corner="Components", legend=legend)
    coef, legend = slopes(count) * y.scale / x.scale.T, "pinv(P′) diag(b) C′ · scale_Y ÷ scale_X′"
    frame = model.x_names, model.y_names
    coef = sheet.table(
        "Coefficients by pinv(P′)", coef, *frame, name="pinv_coef", corner="Predictor", legend=legend
    )
    sheet.table("Its intercept", y.mean - x.mean @ coef, ["Intercept"], model.y_names, name="pinv_intercept")
