"""The steps of `preprocess` as worked arithmetic, for `explanation.py`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nipals.base.arrays import Array
from nipals.checks.arithmetic import Arithmetic
from nipals.core.model import Model
from nipals.core.row_steps import Log10, Msc, SavitzkyGolay, Snv
from nipals.display.markup import Equation, Item, Sum


class RowStepLines:
    """The lines of one step, which takes x to the next x."""

    def __init__(self, model: Model, number: int, arithmetic: Arithmetic) -> None:
        self.model, self.arithmetic, self.signed = model, arithmetic, arithmetic.signed
        self.step: Any = model.settings.row_steps[number - 1]
        self.reference: Any = model.preprocessor.references[number - 1]
        self.before, self.after = (
            model.preprocessor.first(k).apply(model.data.x).values for k in (number - 1, number)
        )

    def all(self) -> Iterator[Item]:
        ways = {Log10: self.log10, Snv: self.snv, Msc: self.msc, SavitzkyGolay: self.savitzky_golay}
        return ways[type(self.step)]()

    def log10(self) -> Iterator[Item]:
        yield Equation("new x = log10(x)")
        for i, columns in self.rows():
            for j in columns:
                yield self.cell(i, j, f"log10({self.arithmetic.number(self.before[i, j])})")

    def snv(self) -> Iterator[Item]:
        yield Equation("new x = (x − mean) ÷ sd, both of the row")
        for i, columns in self.rows():
            row = self.before[i, columns]
            mean, sd = row.mean(), row.std(ddof=1)
            squares = " + ".join(f"{self.signed(value)}²" for value in row - mean)
            yield self.of_row("mean", i, self.mean(row), mean)
            yield self.of_row("sd", i, f"√(({squares}) ÷ {len(row) - 1})", sd)
            yield from self.shifted(i, columns, mean, sd)

    def msc(self) -> Iterator[Item]:
        yield Equation("new x = (x − α) ÷ β, where α + β × reference is the line through the row")
        for column, values, mean in zip(self.model.x_names, self.before.T, self.reference, strict=True):
            yield Sum("reference", column, self.mean(values[~np.isnan(values)]), self.arithmetic.number(mean))
        for i, columns in self.rows():
            row, reference, products = (
                self.before[i, columns],
                self.reference[columns],
                self.arithmetic.products,
            )
            pattern = reference - reference.mean()
            slope = pattern @ row / (pattern @ pattern)
            offset = row.mean() - slope * reference.mean()
            yield self.of_row("β", i, f"({products(pattern, row)}) ÷ ({products(pattern, pattern)})", slope)
            yield self.of_row(
                "α", i, f"{self.mean(row)} − {self.signed(slope)} × {self.mean(reference)}", offset
            )
            yield from self.shifted(i, columns, offset, slope)

    def savitzky_golay(self) -> Iterator[Item]:
        yield Equation("new x = the weights times the x of the window")
        window, weights = self.step.window, self.step.weights
        for i, columns in self.rows():
            for j in columns:
                left = min(max(j - window // 2, 0), len(columns) - window)
                values = self.before[i, left : left + window]
                yield self.cell(i, j, self.arithmetic.products(weights[j - left], values))

    def rows(self) -> Iterator[tuple[int, list[int]]]:
        """Each row, with the columns in which it has a value."""
        return ((i, np.flatnonzero(~np.isnan(row)).tolist()) for i, row in enumerate(self.before))

    def mean(self, values: Array) -> str:
        return f"({' + '.join(map(self.signed, values))}) ÷ {len(values)}"

    def shifted(self, i: int, columns: list[int], offset: float, divisor: float) -> Iterator[Item]:
        for j in columns:
            value = self.arithmetic.number(self.before[i, j])
            yield self.cell(i, j, f"({value} − {self.signed(offset)}) ÷ {self.signed(divisor)}")

    def of_row(self, symbol: str, i: int, working: str, value: float) -> Sum:
        return Sum(symbol, self.model.row_names[i], working, self.arithmetic.number(value))

    def cell(self, i: int, j: int, working: str) -> Sum:
        place = f"{self.model.row_names[i]}, {self.model.x_names[j]}"
        return Sum("x", place, working, self.arithmetic.number(self.after[i, j]))
