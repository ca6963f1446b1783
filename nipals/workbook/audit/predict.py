"""The sheet "Predict": rows for new X, and their predictions."""

import numpy as np

from nipals.core.model import Model
from nipals.display.document import numbered
from nipals.workbook import styles
from nipals.workbook.book import Block, Sheet
from nipals.workbook.formula import Expr, call, holds_everywhere, is_filled

_NEW_ROWS = 8
_MOVED = "The predictors' names or order have changed: see that each value below stands under its name."


def prediction_sheet(sheet: Sheet, model: Model, same_names: Expr | None) -> None:
    """`same_names` is whether the predictors still have their first names and order."""
    book, (_, p, m) = sheet.book, model.data.shape
    sheet.always_live, sheet.frozen = True, (2, 1)
    if same_names:
        sheet.put(3, 1, call("IF", same_names, "", _MOVED), styles.STATUS.but(colour=styles.BAD[0]))
    labels, start = numbered(_NEW_ROWS, "New "), np.full((_NEW_ROWS, p), np.nan)
    legend = "Type a value for every predictor, in the data's units."
    if not book.is_template:
        start[0], legend = model.data.X[0], f"{legend} The first row is an example."
    frame = labels, model.x_names
    new = sheet.table(
        "New rows", start, *frame, name="new_X", legend=legend, style=styles.INPUT, number="General"
    )
    rows = [[_prediction(new.line(i), j) for j in range(m)] for i in range(_NEW_ROWS)]
    number = styles.DECIMALS if book.is_template else styles.number_format(model.fitted)
    legend = "new_X coef + intercept"
    sheet.table("Predictions", rows, labels, model.y_names, name="predicted", legend=legend, number=number)


def _prediction(row: Block, j: int) -> Expr:
    """Of one response, if the row has a number under every predictor and nothing else."""
    blocks = row.sheet.book.blocks
    filled = call("COUNTA", row)
    in_place = holds_everywhere(is_filled(row).equals(blocks["present_X"]))
    is_whole = call("AND", in_place, filled.equals(call("COUNT", row)))
    value = (row * 1) @ blocks["coef"].col(j) + blocks["intercept"].col(j)
    return call("IF", filled.equals(0), "", call("IF", is_whole, value, "incomplete"))
