"""The row steps of a model, with what they learned from its training rows."""

from dataclasses import dataclass, replace

import numpy as np

from nipals.base.arrays import Array
from nipals.base.errors import InputError
from nipals.base.matrix import Matrix
from nipals.base.result import Frozen
from nipals.core.data import Data
from nipals.core.row_steps import RowStep, step_named
from nipals.core.settings import Settings


@dataclass(frozen=True, eq=False)
class Preprocessor(Frozen):
    """`references` has, for each step, the mean training row that it learned, or None."""

    steps: tuple[str, ...] = ()
    references: tuple[Array | None, ...] = ()

    def apply(self, table: Matrix) -> Matrix:
        for name, reference in zip(self.steps, self.references, strict=True):
            table = _after(step_named(name), table, reference)
        return table

    def first(self, count: int) -> Preprocessor:
        return Preprocessor(self.steps[:count], self.references[:count])

    def prepared(self, data: Data) -> Data:
        """`data`, with X as the components see it."""
        return replace(data, x=self.apply(data.x)) if self.steps else data


NO_STEPS = Preprocessor()


def learn(data: Data, settings: Settings) -> tuple[Preprocessor, Data]:
    """The steps as these rows teach them, and the data after them."""
    if not settings.preprocess:
        return NO_STEPS, data
    table, references = data.x, []
    table.require_usable()
    if table.levels:
        raise InputError(
            f"preprocess is for measurements, but {table.levels[0][0]!r} is a category; leave it out of X"
        )
    for step in settings.row_steps:
        references.append(_mean_row(table.values) if step.learns else None)
        table = _after(step, table, references[-1])
    return Preprocessor(settings.preprocess, tuple(references)), replace(data, x=table)


@np.errstate(invalid="ignore")  # a column may have no value among a fold's training rows
def _mean_row(X: Array) -> Array:
    return np.asarray(np.nansum(X, axis=0) / (~np.isnan(X)).sum(axis=0))


def _after(step: RowStep, table: Matrix, reference: Array | None) -> Matrix:
    return replace(table, values=step.apply(table, reference))
