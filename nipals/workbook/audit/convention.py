"""The sheet that shows the components as a book or another program prints them."""

from collections.abc import Sequence

from nipals.core.conventions import CONVENTIONS, ONE
from nipals.core.conversion import Conversion, convert
from nipals.core.trace import Trace
from nipals.display.loading import document_of
from nipals.workbook.audit.component import Component
from nipals.workbook.audit.model import Placer
from nipals.workbook.audit.stages import is_orthogonal, stage_of
from nipals.workbook.book import Book
from nipals.workbook.formula import Expr, call, length, only_if
from nipals.workbook.tables import place_facts


def convention_sheet(book: Book, trace: Trace, parts: Sequence[Component], name: str) -> None:
    conversion = convert(trace.model, name)
    document = document_of(conversion)
    sheet = book.sheet("Convention", document.title)
    sheet.frozen = (2, 1)
    place_facts(sheet, document.facts, document.notes)
    put = Placer(sheet, document)
    convention = CONVENTIONS[conversion.program.convention]
    for letter, field in conversion.program.fields.items():
        factor, columns = convention.factor(letter.lower()), []
        for k, part in enumerate(parts):
            column = book.blocks[f"model_{letter}"].col(k) * factor.value(_sizes(part))
            if is_orthogonal(part.step) and letter in "CUb":  # which it lacks
                column = book.blocks[f"model_{letter}"].col(k)
            columns.append(only_if(part.used, column if letter == "b" else _signed(column, conversion, part)))
        times = "" if factor is ONE else f" times {factor}, column by column"
        book.show_only(document.table(f"their_{letter}").columns, book.blocks["in_model"])
        put(f"their_{letter}", columns, f"{field} = our {letter}{times}")


def _sizes(part: Component) -> dict[str, Expr | None]:
    """`conventions.sizes`, as formulas."""
    w, p, E = part.vectors["w"], part.vectors["p"], part.before["E"]
    s = (
        length(stage_of(part.step).loop["t"].parts["of"].value({**part.before, "w": w}))
        if part.before.get("M")
        else p.T @ w
    )
    return {"s": s, "g": length(p), "b": part.vectors.get("b"), "d": call("SUM", E**2 @ w**2)}


def _signed(column: Expr, conversion: Conversion, part: Component) -> Expr:
    if not conversion.program.largest_weight_positive:
        return column
    w = part.vectors["w"]
    return call("IF", 0 - call("MIN", w) > call("MAX", w), -1, 1) * column
