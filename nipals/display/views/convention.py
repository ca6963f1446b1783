"""How components in another program's convention are shown."""

from collections.abc import Mapping
from typing import Any

from nipals.core.conventions import CONVENTIONS, SIZES
from nipals.core.conversion import Conversion
from nipals.display.document import Document, describe, record
from nipals.display.views.model import matrix_table


@describe.register
def _describe(conversion: Conversion) -> Document:
    model, program = conversion.model, conversion.program
    convention = CONVENTIONS[program.convention]
    used = {symbol for factor in convention.factors.values() for symbol in factor.symbols}
    sizes = [f"{symbol} = {words}" for symbol, words in SIZES.items() if symbol in used]
    facts = [
        ("Scaling", f"{convention.title}." + (f" Below, {' and '.join(sizes)}." if sizes else "")),
        ("Preprocessing", model.settings.preprocessing),
    ]
    if program.calls:
        same = (
            program.calls.get(model.settings.scale)
            if model.settings.ddof == 1 or not model.settings.x_power
            else None
        )
        facts.append(
            ("Same call", same or f"none: preprocess this way first, then use {program.calls[False]}")
        )
    signs = (
        "Signs follow its rule: the largest weight is positive."
        if program.largest_weight_positive
        else "Its sign for each component may be the opposite one."
    )
    tables = [
        matrix_table(model, letter.lower(), f"their_{letter}", f"({field})", conversion[letter])
        for letter, field in program.fields.items()
    ]
    return Document(f"In the convention of {program.title}", facts, tables, notes=[signs])


@record.register
def _record(conversion: Conversion) -> Mapping[str, Any]:
    return {"tool": conversion.program.title} | {
        field: conversion[field] for field in conversion.program.fields.values()
    }
