"""How cells look."""

from typing import Any, Literal, NamedTuple

import numpy as np


class Style(NamedTuple):
    number: str = "General"
    bold: bool = False
    italic: bool = False
    underlined: bool = False
    size: int = 11
    colour: str = "000000"
    fill: str | None = None
    align: Literal["left", "right", "center"] | None = None
    wrap: bool = False
    indent: int = 0
    top: bool = False
    boxed: bool = False
    literal: bool = False  # users' text: stays text even when the cell is edited and entered again
    editable: bool = False  # meant to be typed over, so no guard watches it

    def but(self, **changes: Any) -> Style:
        return self._replace(**changes)


NAVY, GREY = "1F3864", "595959"
GOOD, BAD, UNSURE = ("006100", "C6EFCE"), ("9C0006", "FFC7CE"), ("7F6000", "FFEB9C")  # text and fill

PLAIN = Style()
TEXT = Style(literal=True)
TITLE = Style(bold=True, size=15, colour=NAVY, literal=True)
SECTION = Style(bold=True, size=13, colour=NAVY, literal=True)
HEADING = Style(bold=True, colour=NAVY, literal=True)
LEGEND = Style(italic=True, colour=GREY, literal=True)
HEADER = Style(bold=True, fill="D9E1F2", align="right", literal=True)
RESPONSE_HEADER = HEADER.but(fill="FCE4D6")
CORNER = HEADER.but(align="left")
LABEL = Style(fill="F2F2F2", literal=True)
LINK = Style(bold=True, colour="0563C1", underlined=True, literal=True)
STATUS = Style(bold=True, align="left")
INPUT = Style(colour="0000FF", fill="FFF9E5", boxed=True, editable=True)
RESULT = Style(bold=True, fill="EAF1FB")
WARNING = Style(bold=True, colour=BAD[0], align="right")
FIXED = Style(colour=GREY, italic=True)  # computed outside the workbook; does not follow edits

DECIMALS, SCIENTIFIC, ERROR, PERCENT, INTEGER = "0.0000", "0.0000E+00", "0.0E+00", "0.00%", "0"


def number_format(values: Any, every_value: bool = False) -> str:
    """A format that suits the largest value or, with `every_value`, also the smallest that is not noise."""
    sizes = abs(values[np.isfinite(values)])
    peak = sizes.max(initial=0.0)
    if peak == 0:
        return DECIMALS
    least = sizes[sizes > 1e-12 * peak].min(initial=peak) if every_value else peak
    if peak >= 1e8 or least < 1e-4 or (least < 0.01 and peak >= 1e4):
        return SCIENTIFIC
    return "0.000000" if least < 0.01 else "0.00" if peak >= 1e5 else DECIMALS
