"""How components in another tool's convention are shown."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from nipals.checks.conventions import FAMILIES
from nipals.checks.tools import Conversion
from nipals.display.document import Document, Table, describe, numbered, record
from nipals.display.views.model import matrix_labels


@describe.register
def _describe(conversion: Conversion) -> Document:
    model, tool = conversion.model, conversion.tool
    facts = [
        ("Scaling", f"{FAMILIES[tool.family].title}. Below, s = ‖Ew‖ and g = ‖p‖."),
        ("Preprocessing", model.settings.preprocessing),
    ]
    if tool.calls:
        same = (
            tool.calls.get(model.settings.scale)
            if model.settings.ddof == 1 or not model.settings.scale_x
            else None
        )
        facts.append(("Same call", same or f"none: preprocess this way first, then use {tool.calls[False]}"))
    signs = (
        "Signs follow its rule: the largest weight is positive."
        if tool.largest_weight_positive
        else "Its sign for each component may be the opposite one."
    )
    labels, ks = matrix_labels(model), numbered(model.n_components)
    tables = [
        Table(
            f"their_{letter}",
            f"{field} ({labels[letter][0]})",
            *labels[letter][1:],
            ks,
            np.atleast_2d(conversion[letter]),
        )
        for letter, field in tool.fields.items()
    ]
    return Document(f"In the convention of {tool.title}", facts, tables, notes=[signs])


@record.register
def _record(conversion: Conversion) -> Mapping[str, Any]:
    return {"tool": conversion.tool.title} | {
        field: conversion[field] for field in conversion.tool.fields.values()
    }
