"""The steps of `preprocess=` as formulas, for the data and for new rows. `core.row_steps` defines them.

A blank is 0 after every step, and so is a whole row that a step cannot take. Such a row spoils no other.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nipals.base.arrays import EPS, TINY
from nipals.core.model import Model
from nipals.core.row_steps import Log10, Msc, RowStep, SavitzkyGolay, Snv
from nipals.core.rules import constant_range
from nipals.display.document import numbered
from nipals.workbook import styles
from nipals.workbook.book import Block, Sheet
from nipals.workbook.formula import Case, Expr, call, is_filled, length, row_sums

_FLAT = constant_range(EPS)
_MOST_PRINTED = 30  # columns


class Rows:
    """The rows that go through the steps. `cells` are as typed, and tell which are blank."""

    def __init__(self, cells: Block, labels: Sequence[str], columns: Sequence[str]) -> None:
        self.cells, self.labels, self.columns = cells, labels, columns
        self.present = is_filled(cells)

    def sums(self, table: Expr) -> Expr:
        return row_sums(table, self.cells.column_numbers().T)

    def figures(self, sheet: Sheet, legend: str, *headings: str) -> Callable[[Expr], Block]:
        """Place a table of figures for each row. What is returned fills its next column."""
        top, places = sheet.row + 3, iter(range(2, 3 + len(headings)))
        sheet.frame(sheet.row, 1, "Each row", legend, "Row", self.labels, [*headings, "Usable (1 = yes)"])

        def put(formula: Expr) -> Block:
            is_whole = (formula.value % 1 == 0).all()
            number = "General" if is_whole else styles.number_format(formula.value)
            return sheet.put(top, next(places), formula, styles.Style(number))

        return put


class Taken(NamedTuple):
    """A step's result, with 1 in `usable` for each row that it could take."""

    content: Any  # one expression, or a list of tiles
    legend: str
    usable: Block


def _or_one(divisor: Expr, where: Expr) -> Expr:
    return call("IF", where, divisor, 1)


def _log10(sheet: Sheet, rows: Rows, X: Expr, step: Log10, learned: None) -> Taken:
    positive = (X * 1).exceeds()
    put = rows.figures(sheet, "Every value must be above 0.")
    usable = put(1 * rows.sums(rows.present - positive).equals(0))
    return Taken(call("LOG10", _or_one(X * 1, positive)) * usable, "log₁₀(x)", usable)


def _snv(sheet: Sheet, rows: Rows, X: Expr, step: Snv, learned: None) -> Taken:
    put = rows.figures(sheet, "sd = √(Σ(x − mean)² ÷ (values − 1)). A row must vary.", "Values", "Mean", "sd")
    count = put(rows.sums(rows.present))
    mean = put(rows.sums(X * rows.present) / _or_one(count, count > 0))
    deviations = (X - mean) * rows.present
    sd = put(call("SQRT", rows.sums(deviations**2) / _or_one(count - 1, count > 1)))
    usable = put(1 * sd.exceeds(_FLAT * call("ABS", mean)))
    return Taken(deviations / _or_one(sd, usable > 0) * usable, "(x − mean) ÷ sd", usable)


def _msc(sheet: Sheet, rows: Rows, X: Expr, step: Msc, reference: Block) -> Taken:
    legend = "The least-squares line x ≈ α + β·r, where r is the mean row. β must not be 0."
    put = rows.figures(sheet, legend, "Values", "Mean of x", "Mean of r", "Squares of r", "β", "α")
    count = put(rows.sums(rows.present))
    mean = put(rows.sums(X * rows.present) / _or_one(count, count > 0))
    level = put(rows.present @ reference.T / _or_one(count, count > 0))
    pattern = (reference - level) * rows.present
    squares = put(rows.sums(pattern**2))
    slope = put(rows.sums((X - mean) * pattern) / _or_one(squares, squares.exceeds()))
    offset = put(mean - slope * level)
    has_slope = (slope**2 * squares).exceeds(_FLAT**2 * rows.sums(X**2))
    usable = put(1 * has_slope * squares.exceeds(count * (_FLAT * level) ** 2))
    corrected = (X - offset) * rows.present / _or_one(slope, usable > 0) * usable
    return Taken(corrected, "(x − α) ÷ β", usable)


def _savitzky_golay(sheet: Sheet, rows: Rows, X: Block, step: SavitzkyGolay, weights: Block) -> Taken:
    p, half = X.shape[1], step.window // 2
    legend = "A row must be whole. A derivative no larger than its rounding error is 0."
    put = rows.figures(sheet, legend, "Rounding error")
    gain = 4 * EPS * step.window * float(abs(step.weights).sum(axis=1).max())
    rounding = put(gain * call("SQRT", rows.sums(X**2)))
    usable = put(1 * rows.sums(rows.present).equals(p))
    columns = []
    for j in range(p):
        first = min(max(j - half, 0), p - step.window)
        value = (X.part(columns=slice(first, first + step.window)) * 1) @ weights.line(j - first).T
        columns.append(
            value * usable * call("ABS", value).exceeds(rounding) if step.derivative else value * usable
        )
    return Taken([columns], "The window around each column, times the middle row of weights.", usable)


def _mean_row(sheet: Sheet, rows: Rows, X: Expr, step: Msc, in_fit: Block, name: str) -> Block:
    count = in_fit.T @ rows.present
    mean = in_fit.T @ (X * 1) / _or_one(count, count > 0)
    legend = "Of the rows in the fit. Rows left out, and new ones, are corrected towards it."
    return sheet.table("The mean row r", mean, ["Mean"], rows.columns, name=name, legend=legend)


def _filter(sheet: Sheet, rows: Rows, X: Expr, step: SavitzkyGolay, in_fit: Block, name: str) -> Block:
    places = numbered(step.window)
    legend = "Constants. Row i takes a window to the result at its place i. The outer rows serve the edges."
    return sheet.table("Weights", step.weights, places, places, name=name, corner="Place", legend=legend)


def _log10_errors(rows: Rows, X: Expr, result: Block, step: Log10, learned: None) -> dict[str, Expr]:
    return {
        "10 to the logarithm is the value": rows.sums(call("ABS", 10**result / _or_one(X, X.exceeds()) - 1))
    }


def _snv_errors(rows: Rows, X: Expr, result: Block, step: Snv, learned: None) -> dict[str, Expr]:
    misses = call("ABS", rows.sums(result)) + call("ABS", rows.sums(result**2 - rows.present) + 1)
    return {"After SNV each row has mean 0 and sd 1": misses / X.shape[1]}


def _msc_errors(rows: Rows, X: Expr, result: Block, step: Msc, reference: Block) -> dict[str, Expr]:
    size = length(reference) + TINY
    rest = (result - reference) * rows.present / size
    misses = call("ABS", rows.sums(rest)) + call("ABS", rest @ (reference.T / size))
    return {"After MSC each row has α = 0 and β = 1": misses / (1 + call("SQRT", rows.sums(rest**2)))}


def _filter_errors(
    rows: Rows, X: Expr, result: Block, step: SavitzkyGolay, weights: Block
) -> dict[str, Expr]:
    half, order = step.window // 2, step.derivative
    x = (weights.row_numbers() - 1) / half + 1
    exact = math.perm(step.degree, order) / half**order * x ** (step.degree - order)
    error = length(weights @ x**step.degree - exact) / length(weights) / length(x**step.degree)
    return {"The filter is exact for a polynomial of its degree": error}


class Kind(NamedTuple):
    """`errors` are a column with one for each row, or one number. `learn` places what all rows share."""

    take: Callable[..., Taken]
    errors: Callable[..., dict[str, Expr]]
    refusal: str  # of a row that it cannot take
    learn: Callable[..., Block] | None = None


KINDS: dict[type[RowStep], Kind] = {
    Log10: Kind(_log10, _log10_errors, "has a value that is not above 0"),
    Snv: Kind(_snv, _snv_errors, "is constant"),
    Msc: Kind(_msc, _msc_errors, "has no slope on the mean row", _mean_row),
    SavitzkyGolay: Kind(_savitzky_golay, _filter_errors, "has an empty cell", _filter),
}


@dataclass(frozen=True)
class Prepared:
    """Rows after every step. `usable` has 1 for each that all the steps could take."""

    X: Block
    usable: Expr
    cases: Sequence[Case] = ()  # that no row of the fit was refused
    errors: dict[str, Expr] = field(default_factory=dict)  # of the checks, by name


def step_sheets(model: Model, labels: Sequence[str], in_fit: Block) -> Prepared:
    """A sheet for each step of the model, which has some. The last table is named `prepared_X`."""
    book, steps = in_fit.sheet.book, model.settings.row_steps
    X = book.named("data_X")
    rows, usables, cases = Rows(X, labels, model.x_names), [], []
    errors: dict[str, Expr] = {}
    for k, step in enumerate(steps, 1):
        sheet, kind = book.sheet(f"Step {k}", f"Step {k}: {step.in_words}"), KINDS[type(step)]
        sheet.frozen = (2, 1)
        learned = kind.learn and kind.learn(sheet, rows, X, step, in_fit, f"step_{k}_uses")
        taken = kind.take(sheet, rows, X, step, learned)
        if len(model.x_names) > _MOST_PRINTED:
            sheet.printed_rows = 0
        result = _place(sheet, rows, step, taken, "prepared_X" if k == len(steps) else f"step_{k}_X")
        for name, error in kind.errors(rows, X * 1, result, step, learned).items():
            errors[f"Step {k}: {name}" if name in errors else name] = call("MAX", error * taken.usable)
        refused = in_fit * (1 - taken.usable)
        row = call("MATCH", 1, refused, 0) + (rows.cells.row - 1)
        words = f" of Data {kind.refusal} at step {k}, {step.title}; mend it, or set its Use to 0"
        cases.append((call("MAX", refused).equals(0), "DATA: row " & row & words))
        usables.append(taken.usable)
        X = result
    return Prepared(X, math.prod(usables[1:], start=usables[0]), cases, errors)


def through_steps(sheet: Sheet, model: Model, rows: Rows, X: Block) -> Prepared:
    """Other rows, by what the `step_sheets` learned. X has their numbers."""
    usables: list[Expr] = []
    for k, step in enumerate(model.settings.row_steps, 1):
        kind = KINDS[type(step)]
        sheet.heading(f"Step {k}: {step.in_words}")
        taken = kind.take(sheet, rows, X, step, kind.learn and sheet.book.named(f"step_{k}_uses"))
        X = _place(sheet, rows, step, taken)
        usables.append(taken.usable)
    return Prepared(X, math.prod(usables[1:], start=usables[0]))


def _place(sheet: Sheet, rows: Rows, step: RowStep, taken: Taken, name: str = "") -> Block:
    title, frame = f"After {step.title}", (rows.labels, rows.columns)
    return sheet.table(title, taken.content, *frame, name=name, corner="Row", legend=taken.legend)
