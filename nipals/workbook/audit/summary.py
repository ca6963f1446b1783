"""The words of the summary sheet."""

from nipals.workbook import styles
from nipals.workbook.book import Sheet
from nipals.workbook.tables import place_facts

_SHEETS = {
    "Data": "Your table. In a live book, type over any blue number or sort the rows, and all follows.",
    "Standardised": "Means, scales, and the standardised tables E_0 and F_0.",
    "Component": "One sheet each: the passes of the inner loop, the converged step, and the deflation.",
    "Cross-checks": "w and c beside the eigenvectors and the SVD, and the checks behind the status line.",
    "Model": "W, T, C, U, P, R and b, the coefficients, the fitted values and the residuals.",
    "Predict": "Type new rows of X and read the prediction.",
    "Diagnostics": "VIP, Hotelling's T², squared prediction error, leverage, and variance by variable.",
    "Convention": "The same components as another tool prints them.",
    "Charts": "Explained variance, scores, observed against fitted, loadings, VIP and convergence.",
    "Verified": "Every check that nipals made of the original data, and the loop's convergence. Fixed.",
    "Squarings": "Working that takes the inner loop on from the passes shown to its limit.",
    "Rotations": "Working that gives the SVD by Jacobi rotations, without the inner loop.",
    "Guards": "Working that notices edited data, and any formula or fixed number that was typed over.",
}
_NOTATION = (
    ("E_0, F_0", "X and Y after centring and scaling. E_k and F_k are what is left after component k."),
    ("w_k, c_k", "Weights of the predictors and of the responses, of unit length."),
    ("t_k, u_k", "Scores of the rows: t = unit(Ew) and u = Fc."),
    ("b_k, p_k", "The slope b = t′u, and the loadings p = E′t."),
    ("′  ‖v‖  unit(v)", "The transpose, the length of v, and v ÷ ‖v‖."),
)
_LIVE = (
    "Every result is a formula: click a cell to read it. The formulas use the names below, which also work "
    "in the Name Box. The status starts with OK only while every check holds and no result is typed over. "
    "The size of the tables and the settings are fixed; to change them, give this file to nipals trace."
)
_VALUES = "This book holds values, not formulas: editing it changes no result."


def reading_guide(sheet: Sheet) -> None:
    sheet.heading("How to read this book")
    sheet.paragraph(_LIVE if sheet.book.live else _VALUES, styles.TEXT, gap=1)
    present = {other.title.partition(" ")[0] for other in sheet.book.sheets}
    place_facts(sheet, [(title, text) for title, text in _SHEETS.items() if title in present])
    sheet.heading("Notation")
    place_facts(sheet, _NOTATION)
