"""The sheet "Predict": rows for new X, their predictions and intervals, and whether they are unusual."""

from collections.abc import Sequence

import numpy as np

from nipals.analyses.assessment.assess import DEFAULT_LEVEL
from nipals.analyses.assessment.calibration import held_out
from nipals.core.model import Model
from nipals.display.document import numbered
from nipals.display.views.assessment import percent
from nipals.display.views.verdict import fewer_in_words
from nipals.workbook import styles
from nipals.workbook.audit.distances import place_contributions
from nipals.workbook.audit.new_limits import Judged, judge
from nipals.workbook.audit.new_rows import Projected, project
from nipals.workbook.audit.verdict import Findings, while_original
from nipals.workbook.book import Block, Sheet
from nipals.workbook.formula import Expr, call
from nipals.workbook.options import Predicted
from nipals.workbook.records import PREDICTIONS
from nipals.workbook.standardised import Sides

_FEWEST_ROWS, _SPARE_ROWS = 8, 2
_MOST_ROWS, _MOST_CELLS = 100, 20_000  # of a file's rows, of which the fixed sheet has all
_MOVED = "The predictors' names or order have changed: see that each value below stands under its name."
_UNTRUSTED = "An unusual row is unlike the rows of the fit, so do not trust its prediction."


def prediction_sheet(
    sheet: Sheet, model: Model, sides: Sides, same_names: Expr | None, findings: Findings | None
) -> Judged:
    """`same_names` is whether the predictors still have their first names and order."""
    sheet.always_live, sheet.frozen = True, (2, 1)
    if same_names:
        sheet.put(3, 1, call("IF", same_names, "", _MOVED), styles.STATUS.but(colour=styles.BAD[0]))
    if findings and not findings.of_classes and fewer_in_words(findings.model):
        _prefers_fewer(sheet, findings.model)
    given = findings.records.new_rows if findings else None
    labels, new = _inputs(sheet, model, given)
    if findings and findings.of_classes:
        sheet.row += len(labels) + 4  # room for the table of classes
    rows, level = project(new, model, sides), given.found.level if given else DEFAULT_LEVEL
    top, sheet.row = sheet.row, sheet.row + len(labels) + 4  # the results come before what they rest on
    judged = judge(sheet, rows, sides[0], held_out(findings.model).calibration if findings else None, level)
    _results(sheet, top, model, labels, rows, judged)
    return judged


def explain_new_row(model: Model, judged: Judged) -> None:
    """It has a line for each variable, so it comes last on the sheet."""
    new = judged.t2.sheet.book.blocks["new_X"]
    sheet = new.sheet
    assert new.labels is not None
    with sheet.book.prefixed("new_"):
        place_contributions(sheet, judged.points, judged.shares, new.labels, model.x_names, (sheet.row, 1))


def _prefers_fewer(sheet: Sheet, model: Model) -> None:
    words = f"{fewer_in_words(model)} This sheet predicts with {model.n_components}."
    words += " Choose fewer on the Summary, or give this file to nipals fit -n cv." * sheet.book.live
    line = while_original(sheet.book, [words], "The original advice on the number of components")
    sheet.put(sheet.row, 1, line, styles.STATUS.but(colour=styles.UNSURE[0], italic=True), "prefers_fewer")
    sheet.row += 2


def _inputs(sheet: Sheet, model: Model, given: Predicted | None) -> tuple[Sequence[str], Block]:
    """They start with the first rows of a file that was given, or else with one example."""
    p, legend = len(model.x_names), "Type a value for every predictor, in the data's units."
    if model.settings.skips_blanks:
        legend = "Type the values that you have, in the data's units, and leave the others blank."
    first, names = np.empty((0, p)), list[str]()
    if given:
        first = given.X[: max(1, min(_MOST_ROWS, _MOST_CELLS // p))]
        names = list(given.found.row_names[: len(first)])
        legend += f" The sheet {PREDICTIONS} has all {len(given.X):,} rows." * (len(first) < len(given.X))
    elif not sheet.book.is_template:
        first, legend = model.data.X[:1], f"{legend} The first row is an example."
    count = max(_FEWEST_ROWS, len(first) + _SPARE_ROWS)
    labels = [*names, *numbered(count, "New ")[len(names) :]]
    start = np.vstack([first, np.full((count - len(first), p), np.nan)])
    frame = labels, model.x_names
    return labels, sheet.table(
        "New rows", start, *frame, name="new_X", legend=legend, style=styles.INPUT, number="General"
    )


def _results(
    sheet: Sheet, top: int, model: Model, labels: Sequence[str], rows: Projected, judged: Judged
) -> None:
    """One table. The columns of the responses come last, since a template hides some."""
    book, scored, y = sheet.book, rows.is_scored > 0, rows.predicted
    assert y is not None
    sheet.frame(top, 1, "Predictions", _UNTRUSTED, "Row", labels, ["Unusual", "T²", "SPE"])
    sheet.put(top + 3, 2, call("IF", scored, judged.flags, ""), styles.WARNING, "new_unusual")
    for column, (name, distance) in enumerate({"new_t2": judged.t2, "new_spe": judged.spe}.items(), 3):
        look = styles.Style(styles.number_format(book.blocks.get(name[4:], distance).value))
        sheet.put(top + 3, column, call("IF", scored, distance, ""), look, name)

    responses = [y.col(j) for j in range(y.shape[1])]
    groups = [("predicted", "", [call("IF", scored, one, rows.refusal) for one in responses])]
    if judged.half_widths and judged.is_known:
        known = rows.is_scored * judged.is_known > 0
        for end, sign in (("lower", -1), ("upper", 1)):
            ends = zip(responses, judged.half_widths, strict=True)
            cells = [call("IF", known, one - half if sign < 0 else one + half, "") for one, half in ends]
            groups.append((f"predicted_{end}", f", {end} {percent(judged.level)}", cells))
    number = styles.DECIMALS if book.is_template else styles.number_format(model.fitted)
    for k, (name, suffix, cells) in enumerate(groups):
        left, look = 5 + k * len(cells), styles.PLAIN if k else styles.RESULT
        sheet.put(top + 2, left, book.blocks["names_Y"] & suffix, styles.HEADER)
        sheet.put(top + 3, left, [cells], look.but(number=number, align="right"), name)
        sheet.hide(top + 2, left, (len(labels) + 1, len(cells)), book.blocks["present_Y"], across=True)
        for column, response in enumerate(model.y_names, left):
            sheet.widen(column, len(response + suffix))
