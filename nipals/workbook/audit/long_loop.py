"""The sheet "Passes". With blanks a pass is no product with one matrix, so it cannot be squared.

The book makes a fixed number of passes instead, twice: on from those on show, and from another start. It is
OK only if both runs have stopped moving, and have stopped in the same place.
"""

from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np

from nipals.base.arrays import Array, norm
from nipals.core import loop
from nipals.core.algebra import Known
from nipals.core.extraction import presence
from nipals.core.method import Method
from nipals.core.model import Model
from nipals.core.quantities import QUANTITIES
from nipals.core.steps import Step, working_state
from nipals.display.document import numbered
from nipals.display.views.model import corner_of
from nipals.workbook import styles
from nipals.workbook.audit.stages import book_method
from nipals.workbook.book import Block, Sheet
from nipals.workbook.formula import Expr, call, length
from nipals.workbook.spectral import Limit

LEAST_PASSES, MOST_PASSES = 100, 1000
SETTLED = 1e-12  # the most that the last pass may move w, besides rounding error
_ELSEWHERE = 1e-6  # the distance in w beyond which two runs have different answers
INTRODUCTION = (
    "With missing cells the inner loop has no shortcut, so here are its passes, a column for each. One run "
    "goes on from the passes on show, and another starts from a mixture of the columns. Both must stop "
    "moving, and in the same place. There are at least twice as many passes as the original data need, up to "
    f"{MOST_PASSES:,}."
)


@dataclass(frozen=True)
class Ending(Limit):
    """`alone` is that both runs agree. `moved` is the most that the last pass of either moved w."""

    moved: Expr
    passes: int


def passes_to_make(model: Model) -> tuple[int, ...] | None:
    """For each component. None if even the most passes would not give one answer for the original data."""
    method, counts = book_method(model), []
    for k in range(model.n_components):
        known = {**working_state(model, k), **presence(model.data)}
        table = known[method.start]
        starts = [table[:, :1], table @ _mixture(table.shape[1])]
        needed = [_needed(method, known, start, model.W[:, k : k + 1]) for start in starts if start.any()]
        if max(needed) > MOST_PASSES:
            return None
        counts.append(min(max(2 * max(needed), LEAST_PASSES), MOST_PASSES))
    return tuple(counts)


def cells_in_a_pass(model: Model, rows: int) -> int:
    """Of both runs."""
    _, p, m = model.data.shape
    return 2 * (p + rows + (m + rows) * model.method.follows_y)


def _mixture(size: int) -> Array:
    return np.asarray(np.sin(np.arange(1.0, size + 1) ** 2)[:, None])


def _needed(method: Method, known: Known, start: Array, answer: Array) -> int:
    """The passes until w settles on `answer`, or more than the most."""
    weights = (one["w"] for one in islice(loop.passes(method, known, start), MOST_PASSES))
    for number, (before, w) in enumerate(pairwise(weights), 2):
        if norm(w - before) <= SETTLED / 2:
            return number if min(norm(w - answer), norm(w + answer)) <= _ELSEWHERE / 2 else MOST_PASSES + 1
    return MOST_PASSES + 1


def continued(sheet: Sheet, step: Step, before: Known, count: int, w: Expr) -> Ending:
    """Make `count` passes on from the one that gave `w`, and as many from the other start."""
    method, k = book_method(step.model), step.number
    sheet.heading(f"Component {k}")
    table = before[method.start]
    frame = QUANTITIES[method.start].labels(step.model)[1], ["Weight"]
    title = f"A mixture of the columns of {table.legend}"
    mixture = sheet.table(title, _mixture(table.shape[1]), list(frame[0]), frame[1])
    other = method.loop["w"].value({**before, method.fed: table @ mixture})
    ours, moved = _run(sheet, step, before, count, w, "on from the passes on show")
    theirs, also_moved = _run(sheet, step, before, count, other, "from the mixture")
    missed = sheet.scalar(
        "The first run is 0, as its column is", 1 - 1 * (length(ours) > 0.5), f"missed_{k}", "0"
    )
    apart = (1 - missed) * call("MIN", length(ours - theirs), length(ours + theirs))
    apart = sheet.scalar("Distance between the runs", apart, f"apart_{k}", styles.ERROR)
    moved = sheet.scalar("The last move of w", call("MAX", moved, also_moved), f"moved_{k}", styles.ERROR)
    return Ending(ours + missed * theirs, missed, apart <= _ELSEWHERE, moved, count)


def _run(sheet: Sheet, step: Step, before: Known, count: int, w: Expr, title: str) -> tuple[Block, Expr]:
    """The last w, and how far its pass moved it."""
    model, method, tops = step.model, book_method(step.model), {}
    letters = list(method.loop)[: list(method.loop).index(method.fed) + 1]
    for letter in letters:
        tops[letter], (rows,) = sheet.row + 3, QUANTITIES[letter].labels(model)
        legend, corner = f"{letter} = {method.loop[letter]}", corner_of(model, letter)
        sheet.frame(sheet.row, 1, f"{letter}, {title}", legend, corner, rows, numbered(count))
    known, look = dict(before), styles.Style(styles.DECIMALS)
    weights: list[Block] = []
    for column in range(2, count + 2):
        for letter in letters:
            formula = method.loop[letter].value(known) if weights or letter != "w" else w
            known[letter] = sheet.put(tops[letter], column, call("IFERROR", formula, 0), look)
        weights.append(known["w"])
    return weights[-1], length(weights[-1] - weights[-2])
