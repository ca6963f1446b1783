"""The words of the summary sheet."""

from nipals.base.wording import count
from nipals.core.method import Method
from nipals.core.model import Model
from nipals.core.quantities import QUANTITIES
from nipals.core.settings import Settings
from nipals.display.document import CHART_DATA, Document
from nipals.reading.options import SCALES
from nipals.workbook import styles
from nipals.workbook.audit.steering import POWERS, Steering
from nipals.workbook.book import Block, Book, Sheet
from nipals.workbook.data_sheets import origin_facts
from nipals.workbook.entries import Entries
from nipals.workbook.formula import Expr, call, first_of
from nipals.workbook.records import PERMUTATIONS, PREDICTIONS
from nipals.workbook.tables import place_facts

# In reading order: results, then workings, then the appendix.
_SHEETS = {
    "Data": "Your table. In a live book, type over any blue number or sort the rows, and all follows.",
    "Charts": "The results as pictures.",
    "Held out": "How each class and each row fared without its fold, for the original data. Fixed.",
    "Coding": "From each row's class to the 0/1 columns that the model fits.",
    "Rule": "Each class's centre, the distances from them, and the class that each rule gives.",
    PREDICTIONS: "The new rows that nipals was given: predictions, intervals, flags and errors. Fixed.",
    PERMUTATIONS: "How often shuffled responses are predicted as well. Fixed.",
    "Model": "The components side by side and, in a regression, the coefficients and the fit.",
    "Predict": "Type new rows of X and read the prediction, its interval and any flag.",
    "Unusual rows": "T² and SPE of the rows in the fit, their limits, and each variable's part.",
    "Diagnostics": "What each row and each variable contributes, and what is left of them.",
    "Convention": "The same components as another tool prints them.",
    "Categories": "The levels of each category.",
    "X and Y": "The pasted table, parted into predictors and responses.",
    "Step": "A step of the preprocessing, row by row. The last gives prepared_X, to which coef applies.",
    "Standardised": "Where the calculation starts: means, standard deviations and z-scores.",
    "Component": "The passes of the inner loop, the converged step, and the deflation.",
    "Cross-checks": "Each component beside the eigenvectors and the SVD, and the checks behind the status.",
    "PLS": "Plain PLS with as many components, which must predict as OPLS does.",
    "Verified": "Every check that nipals made of the original data, and the loop's convergence. Fixed.",
    "Deflations": "Not printed. What each component takes from E and F.",
    "New rows": "Not printed. Takes the rows typed on Predict to their scores and predictions.",
    "Passes": "Not printed. The further passes of the inner loop, from two starts.",
    "Squarings": "Not printed. Takes the inner loop on from the passes shown to its limit.",
    "Rotations": "Not printed. Gives the SVD by Jacobi rotations, without the inner loop.",
    CHART_DATA: "Not printed. What only the charts need: ellipse, circle, ranks and groups.",
    "Safeguards": "Not printed. Allows for rounding, and notices edits and anything that was typed over.",
}
_MOST_LISTED = 8
_WIDE = 30  # columns, beyond which the data would print on many pages ahead of the results
_SIGNS = ("′  ‖v‖  unit(v)", "The transpose, the length of v, and v ÷ ‖v‖.")
_LIVE = (
    "Every result is a formula: click a cell to read it. The formulas use the names below, which also work "
    "in the Name Box. The status starts with OK only while every check holds and no result is typed over."
)
_VALUES = "This book holds values, not formulas: editing the data changes no result."


def how_to_edit(book: Book, entries: Entries) -> str:
    """The line above the data."""
    if book.is_template:
        return "Responses:"
    return "Type over any number or name, or sort the rows. Set Use to 0 to leave a row out." * book.live


def first_steps(sheet: Sheet, entries: Entries) -> None:
    """What to do with a template."""
    if not sheet.book.is_template:
        return
    (n, p), m = entries.X.shape, len(entries.y_names)
    sheet.row -= 1
    sheet.heading("What to do")
    for place, text in (
        (
            "A6",
            "Paste your table: names on top, and row labels, predictors and responses from left to right.",
        ),
        ("B3", "Choose how many of its last columns are responses."),
    ):
        sheet.link(sheet.row, 1, f"Data, cell {place}", f"Data!{place}")
        sheet.put(sheet.row, 2, text, styles.TEXT)
        sheet.row += 1
    sheet.paragraph(
        f"There is room for {n:,} rows of {count(p, 'predictor')} and {count(m, 'response')}. If it has "
        "no row labels, paste it at B6. Paste values only; do not cut, insert or delete cells. Row 2 turns "
        "green when all is well. Set a row's Use to 0 to leave it out of the fit and test the model on it. "
        "Only the data and the main results are printed; to print more, clear a sheet's print area.",
        gap=1,
    )


def facts(sheet: Sheet, model: Model, document: Document, steering: Steering) -> None:
    """The size, names and scaling as they are now, and then where the data came from."""
    blocks, (x, *y) = sheet.book.blocks, steering.widths
    size = (
        _counted(call("SUM", steering.basis.weights), "row")
        & ", "
        & _counted(x, "predictor" if y else "variable")
    )
    lines: list[tuple[str, str | Expr]] = [
        ("In the fit", size & ", " & _counted(y[0], "response") if y else size)
    ]
    for title, symbol in zip(("Predictors", "Responses") if y else ("Variables",), "XY", strict=False):
        lines.append((title, _listed(blocks[f"names_{symbol}"], blocks[f"present_{symbol}"])))
    cases = [
        (1 - blocks["setting_scale"].equals(word) * (1 * blocks["setting_ddof"].equals(ddof)), words)
        for word in POWERS
        for ddof in (1, 0)
        for words in [Settings(model.settings.method, SCALES[word], ddof).preprocessing]
    ]
    if steps := model.settings.row_steps:
        lines.append(("Row steps", ", then ".join(step.in_words for step in steps)))
    place_facts(sheet, [*lines, ("Preprocessing", first_of(cases, ""))])
    if sheet.book.is_template:
        return
    sheet.row -= 1
    origin_facts(sheet, model.data)
    if document.notes:
        sheet.row -= 1
        place_facts(sheet, [], ["Notes on the data as first given:", *document.notes])


def _counted(number: Expr, noun: str) -> Expr:
    return number & call("IF", number.equals(1), f" {noun}", f" {noun}s")


def _listed(names: Block, present: Block) -> Expr:
    text = names.col(0) & ""
    for j in range(1, min(names.shape[1], _MOST_LISTED)):
        text = text & call("IF", present.col(j), ", " & names.col(j), "")
    if names.shape[1] <= _MOST_LISTED:
        return text
    more = call("SUM", present.part(columns=slice(_MOST_LISTED, None)))
    return text & call("IF", more > 0, " and " & more & " more", "")


def put_in_order(book: Book, model: Model) -> None:
    order = ["Summary", *_SHEETS]
    if len(model.x_names) > _WIDE:
        order.remove("Data")
        order.insert(order.index("Categories"), "Data")
    book.sheets.sort(key=lambda sheet: order.index(_kind(sheet)))
    for sheet in book.sheets:
        if sheet.title == CHART_DATA or (sheet.title == "Predict" and len(model.x_names) > _WIDE):
            sheet.printed_rows = 0


def _kind(sheet: Sheet) -> str:
    return sheet.title.rstrip(" 0123456789")


def reading_guide(sheet: Sheet, method: Method) -> None:
    sheet.heading("How to read this book")
    sheet.paragraph(_LIVE if sheet.book.live else _VALUES, styles.TEXT, gap=1)
    for other in sheet.book.sheets[1:]:
        sheet.link(sheet.row, 1, other.title, f"{other.prefix}A1")
        sheet.put(sheet.row, 2, _SHEETS[_kind(other)], styles.TEXT)
        sheet.row += 1
    sheet.row += 1
    sheet.heading("Notation")
    first = ", ".join(f"{letter}_0" for letter in method.residuals)
    equations = [
        (f"{letter}_k", f"{QUANTITIES[letter].title}: {term}") for letter, term in method.equations.items()
    ]
    if method.skips_blanks:
        equations.append(("M, N", "mask_X and mask_Y: 1 for a cell of the fit, and 0 for a blank."))
    if method.earlier:
        equations.append(("Orthogonal w_k", f"{method.earlier.loop['w']}. Its sheet defines a and h."))
    place_facts(sheet, [(first, "The data after centring and scaling."), *equations, _SIGNS])
