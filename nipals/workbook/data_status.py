"""Whether the data are fit for formulas, and whether they were centred and scaled rightly."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nipals.base.arrays import TINY
from nipals.core.scaling import Scaling
from nipals.workbook.book import Block, Sheet
from nipals.workbook.checks import check_table
from nipals.workbook.data_sheets import table_conditions
from nipals.workbook.formula import Case, call, first_of, lift
from nipals.workbook.standardised import Sides

_MOST_UNEQUAL = 1e10  # beyond this, deflating one unscaled column leaves error that swamps another
_SETTINGS = "SETTINGS: formulas cannot follow that setting; give this file to nipals {}"
_UNITS = "UNITS: the data are too large, small or unequal for a spreadsheet's arithmetic; change their units"
_MOVED = "FAILED: the centring or scaling is wrong, as after moving columns by cutting, or with a huge offset"


def within_range(scaling: Scaling, values: Any, scaled: bool) -> bool:
    """Whether a spreadsheet can work in these units without overflow, underflow or swamping."""
    spread = (np.fmax.reduce(values) - np.fmin.reduce(values))[~scaling.constant]
    lengths = scaling.lengths[~scaling.constant]
    alike = (lengths * _MOST_UNEQUAL >= lengths.max(initial=0)).all()
    return bool(
        np.nanmax(abs(values), initial=0) <= _limit(scaled) and (spread > 1 / _limit(scaled)).all() and alike
    )


def data_status(sheet: Sheet, sides: Sides, settings: Sequence[Block], command: str, *more: Case) -> Block:
    """Place `status_data`. `settings` are cells that must not change; `more` are further cases."""
    in_range = []
    for side in sides:
        scaled = side.power.equals(1)
        limit = call("IF", scaled, _limit(True), _limit(False))
        least = call(
            "IF", scaled, call("MIN", side.scale), call("MAX", side.sd, 1 - call("MAX", side.varies))
        )
        spread = side.sd / side.scale
        shares = spread / (call("MAX", spread) + TINY) + side.varies.equals(0)
        alike = call("IF", scaled, 1, call("MIN", shares) * _MOST_UNEQUAL) > 0.99
        in_range += [call("MAX", call("ABS", side.raw * 1)) <= limit, least * limit > 1e-5, alike]
    cases = [
        *table_conditions(sheet.book),
        *more,
        (call("AND", *in_range), _UNITS),
        (call("AND", *(cell.equals(cell.item) for cell in settings)), _SETTINGS.format(command)),
    ]
    return sheet.verdict("The data", first_of(cases, "OK: every cell is a number"), "status_data")


def preprocessing_case(sheet: Sheet, sides: Sides) -> Case:
    """Place the checks of the centring and scaling, and return their case for `first_of`."""
    means, sds = [], []
    for side in sides:
        ones = (side.basis.weights * 0 + 1).T
        z = side.values * side.scale / side.sd_or_one
        means.append(call("ABS", ones @ z / side.count))
        misstated = call("ABS", side.scale / side.sd_or_one**side.power - 1)
        sds.append(call("ABS", ones @ z**2 / side.divisor - side.varies) + misstated)
    errors = {
        "E_0 and F_0 have mean 0": call("MAX", *means),
        "E_0 and F_0 have the stated scale": call("MAX", *sds),
    }
    return check_table(sheet, "Checks of the preprocessing", errors, lift(1e-10)), _MOVED


def _limit(scaled: bool) -> float:
    """Scaled data are squared, and unscaled data reach the fourth power in F′E·E′F."""
    return 1e140 if scaled else 1e60
