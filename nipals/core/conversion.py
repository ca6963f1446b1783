"""A model's components under the names and in the convention of another program."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from nipals.base.arrays import Array, read_only
from nipals.base.errors import InputError
from nipals.base.result import Result
from nipals.core.conventions import CONVENTIONS, sizes
from nipals.core.model import Model
from nipals.core.programs import Program, find_program
from nipals.core.steps import score_lengths

_WITH_BLANKS = ("abdi", "wold")


@dataclass(frozen=True, eq=False, repr=False)
class Conversion(Result):
    """Index it by the program's own field name ("x_weights_") or by our letter ("W")."""

    model: Model
    program: Program
    matrices: Mapping[str, Array]  # by our letter

    def __repr__(self) -> str:
        return f"<Conversion: {self.program.title}: {', '.join(self.program.fields.values())}>"

    def __getitem__(self, name: str) -> Array:
        letters = {field: letter for letter, field in self.program.fields.items()}
        return read_only(self.matrices[letters.get(name, name)])


def convert(model: Model, name: str) -> Conversion:
    method = model.settings.definition
    program = find_program(name, method)
    if model.method.skips_blanks and name not in _WITH_BLANKS:
        raise InputError(
            f"programs differ in how they skip blanks, so {name!r} is not offered; use 'abdi' or 'wold'"
        )
    CONVENTIONS[program.convention].require(method, len(model.y_names))
    return Conversion(model, program, {letter: rescaled(model, program, letter) for letter in program.fields})


def rescaled(model: Model, program: Program, letter: str) -> Array:
    """One of the model's matrices, by our letter, as `program` has it."""
    parts, x = model.components, model.x_scaling
    known = sizes(parts.W.T, parts.P.T, model.b, x.lengths**2, x.unit)
    if model.method.skips_blanks:
        known["s"] = score_lengths(model) * x.unit
    with np.errstate(divide="ignore"):  # only in PCR can b be 0, and then u has no such scaling
        factor = np.nan_to_num(
            CONVENTIONS[program.convention].factor(letter.lower()).value(known), posinf=0.0
        )
    if program.largest_weight_positive and letter != "b":
        factor = factor * np.where(-model.W.min(axis=0) > model.W.max(axis=0), -1.0, 1.0)
    return np.asarray(model.matrix(letter.lower()) * factor)
