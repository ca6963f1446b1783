"""Simulated students typing into a self-checking worksheet, with IronCalc as their spreadsheet."""

import ironcalc
import numpy as np

import nipals
from tests.checks.hand import simulation
from tests.checks.hand.students import flat
from tests.engines import Cells, tampered


def typed(path, answers):
    """The book's cells once `answers` are in it."""
    model = ironcalc.load_from_xlsx(str(path), "en", "UTC")
    cells = Cells(path, lambda sheet, i, j: model.get_cell_value(cells.book.sheetnames.index(sheet), i, j))
    for name, values in answers.items():
        sheet, left, top, right, _ = cells.place(name)
        for place, value in enumerate(flat(np.asarray(values, dtype=object).tolist())):
            i, j = divmod(place, right - left + 1)
            if value is not None:
                model.set_user_input(cells.book.sheetnames.index(sheet), top + i, left + j, str(value))
    model.evaluate()
    return cells


def first_slip(status):
    return status.split()[6] if status.startswith("FAILED") else None


def both_verdicts(seed, slipped, folder):
    """A simulated sheet, then the first slip by the worksheet's formulas and by `nipals check`."""
    case = simulation.case(seed, slipped)
    student = case.student
    method = "islr" if student.style == "islr" else "pls"
    trace = nipals.trace(
        case.X, case.Y, student.components, method=method, scale=student.scale, ddof=student.ddof
    )
    path = nipals.write_worksheet(
        trace, folder / "blank.xlsx", convention=student.style, ask=list(case.answers), self_check=True
    )
    blocks = {name: np.array(cells, dtype=object, ndmin=1) for name, cells in case.answers.items()}
    edits = {
        name: cells.reshape(1 if name == "intercept" else len(cells), -1) for name, cells in blocks.items()
    }
    slip = nipals.check_worksheet(tampered(path, edits)).first_failure
    return case, first_slip(typed(path, case.answers).status), slip and slip.name
