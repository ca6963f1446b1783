"""The sheet "Predict": rows for new X, and their predictions."""

import numpy as np

from nipals.core.model import Model
from nipals.display.document import numbered
from nipals.workbook import styles
from nipals.workbook.audit.new_rows import project
from nipals.workbook.book import Sheet
from nipals.workbook.formula import Expr, call
from nipals.workbook.standardised import Sides

_NEW_ROWS = 8
_MOVED = "The predictors' names or order have changed: see that each value below stands under its name."


def prediction_sheet(sheet: Sheet, model: Model, sides: Sides, same_names: Expr | None) -> None:
    """`same_names` is whether the predictors still have their first names and order."""
    book, (_, p, m) = sheet.book, model.data.shape
    sheet.always_live, sheet.frozen = True, (2, 1)
    if same_names:
        sheet.put(3, 1, call("IF", same_names, "", _MOVED), styles.STATUS.but(colour=styles.BAD[0]))
    labels, start = numbered(_NEW_ROWS, "New "), np.full((_NEW_ROWS, p), np.nan)
    legend = "Type a value for every predictor, in the data's units."
    if model.settings.skips_blanks:
        legend = "Type the values that you have, in the data's units, and leave the others blank."
    if not book.is_template:
        start[0], legend = model.data.X[0], f"{legend} The first row is an example."
    frame = labels, model.x_names
    new = sheet.table(
        "New rows", start, *frame, name="new_X", legend=legend, style=styles.INPUT, number="General"
    )
    found = project(new, model, sides)
    assert found.predicted is not None
    rows = [
        [
            call("IF", found.is_scored.line(i), found.predicted.line(i).col(j), found.refusal.line(i))
            for j in range(m)
        ]
        for i in range(_NEW_ROWS)
    ]
    number = styles.DECIMALS if book.is_template else styles.number_format(model.fitted)
    legend = (
        "new_X coef + intercept"
        if model.settings.preprocess == ()
        else "new_X after the row steps, times coef, plus intercept"
    )
    sheet.table("Predictions", rows, labels, model.y_names, name="predicted", legend=legend, number=number)
