"""The words of the summary sheet."""

from nipals.core.method import Method
from nipals.core.quantities import QUANTITIES
from nipals.workbook import styles
from nipals.workbook.book import Sheet
from nipals.workbook.tables import place_facts

_SHEETS = {
    "Data": "Your table. In a live book, type over any blue number or sort the rows, and all follows.",
    "Standardised": "Means, scales, and the standardised tables E_0 and F_0.",
    "Component": "One sheet each: the passes of the inner loop, the converged step, and the deflation.",
    "Cross-checks": "Each component beside the eigenvectors and the SVD, and the checks behind the status.",
    "Model": "The components side by side and, in a regression, the coefficients and the fit.",
    "Predict": "Type new rows of X and read the prediction.",
    "Diagnostics": "What each row and each variable contributes, and what is left of them.",
    "Convention": "The same components as another tool prints them.",
    "Charts": "The results as pictures, and the convergence of the loop.",
    "Chart data": "What only the charts need: ellipse, circle, ranks and groups.",
    "Verified": "Every check that nipals made of the original data, and the loop's convergence. Fixed.",
    "Squarings": "Working that takes the inner loop on from the passes shown to its limit.",
    "Rotations": "Working that gives the SVD by Jacobi rotations, without the inner loop.",
    "Guards": "Working that notices edited data, and any formula or fixed number that was typed over.",
}
_SIGNS = ("′  ‖v‖  unit(v)", "The transpose, the length of v, and v ÷ ‖v‖.")
_LIVE = (
    "Every result is a formula: click a cell to read it. The formulas use the names below, which also work "
    "in the Name Box. The status starts with OK only while every check holds and no result is typed over. "
    "The size of the tables and the settings are fixed; to change them, give this file to nipals trace."
)
_VALUES = "This book holds values, not formulas: editing it changes no result."


def reading_guide(sheet: Sheet, method: Method) -> None:
    sheet.heading("How to read this book")
    sheet.paragraph(_LIVE if sheet.book.live else _VALUES, styles.TEXT, gap=1)
    present = {other.title.rstrip(" 0123456789") for other in sheet.book.sheets}
    place_facts(sheet, [(title, text) for title, text in _SHEETS.items() if title in present])
    sheet.heading("Notation")
    first = ", ".join(f"{letter}_0" for letter in method.residuals)
    equations = [
        (f"{letter}_k", f"{QUANTITIES[letter].title}: {term}") for letter, term in method.equations.items()
    ]
    place_facts(sheet, [(first, "The data after centring and scaling."), *equations, _SIGNS])
