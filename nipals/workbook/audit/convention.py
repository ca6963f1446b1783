"""The sheet that shows the components as another tool prints them."""

from collections.abc import Sequence

from nipals.checks.conventions import FAMILIES
from nipals.checks.tools import Conversion, convert
from nipals.core.tracing import Trace
from nipals.display.loading import document_of
from nipals.workbook.audit.component import Component
from nipals.workbook.audit.model import Placer
from nipals.workbook.book import Book
from nipals.workbook.formula import Expr, call, length
from nipals.workbook.tables import place_facts


def convention_sheet(book: Book, trace: Trace, parts: Sequence[Component], name: str) -> None:
    conversion = convert(trace.model, name)
    document = document_of(conversion)
    sheet = book.sheet("Convention", document.title)
    place_facts(sheet, document.facts, document.notes)
    put = Placer(sheet, document)
    family = FAMILIES[conversion.tool.family]
    factors = [family.factors(part.p.T @ part.vectors.w, length(part.p), part.b) for part in parts]
    signs = [_sign(conversion, part) for part in parts]
    for letter, field in conversion.tool.fields.items():
        ours, vector = book.blocks[f"model_{letter}"], "t" if letter == "R" else letter.lower()
        columns = [ours.col(k) * getattr(factors[k], vector) for k in range(len(parts))]
        columns = [c if letter == "b" or s is None else s * c for c, s in zip(columns, signs, strict=True)]
        put(
            f"their_{letter}", columns, f"{field} = {letter} times {family.legends[vector]}, column by column"
        )
    sheet.frozen = (2, 1)


def _sign(conversion: Conversion, part: Component) -> Expr | None:
    if not conversion.tool.largest_weight_positive:
        return None
    w = part.vectors.w
    return call("IF", 0 - call("MIN", w) > call("MAX", w), -1, 1)
