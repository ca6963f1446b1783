"""A different exercise for each student, and its answer key."""

import warnings
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from nipals.base.arguments import whole_number
from nipals.base.arrays import Array, NamedArray
from nipals.base.errors import InputError, NipalsWarning
from nipals.base.files import make_folder
from nipals.base.progress import progress
from nipals.base.wording import count
from nipals.core.settings import Settings
from nipals.core.trace import Trace, trace
from nipals.workbook.overwriting import check_destination
from nipals.workbook.worksheet.self_check import require_textbook
from nipals.workbook.worksheet.writing import Request, key_book, worksheet_book
from nipals.workbook.xlsx import save

KEYS = "keys"  # the folder of the answer keys
MOST_STUDENTS, _MOST_ROWS, _MOST_COLUMNS = 1000, 30, 12
SETTLED_BY, _SETTLED = 4, 1e-3  # from this pass on, w is this near to its limit
_LEAST_SHARE = 0.05  # of X and of Y, for each component: less would be lost in rounding
_DRAWS = 5000


class Shape:
    """The size of an exercise and the names of its columns."""

    def __init__(self, rows: int, x_names: tuple[str, ...], y_names: tuple[str, ...]) -> None:
        if rows > _MOST_ROWS or len(x_names + y_names) > _MOST_COLUMNS:
            raise InputError(
                f"made-up exercises take the size of the data, which may be up to {_MOST_ROWS} rows and "
                f"{_MOST_COLUMNS} columns; give no data for the usual size"
            )
        self.rows, self.x_names, self.y_names = rows, x_names, y_names

    @classmethod
    def usual(cls, responses: int, components: int) -> Shape:
        x_names = tuple(f"x{j + 1}" for j in range(max(3, min(components, _MOST_COLUMNS) + 1)))
        return cls(len(x_names) + 2, x_names, tuple(f"y{j + 1}" for j in range(responses)))


def write_exercises(
    folder: Path, students: int, problems: Iterator[Trace], request: Request, force: bool
) -> list[Path]:
    """Write exercise-01.xlsx and so on, and their keys in a folder of their own."""
    if whole_number(students, "--students", 1) > MOST_STUDENTS:
        raise InputError(f"--students may be up to {MOST_STUDENTS:,}")
    traces = [next(problems) for _ in progress(range(students), "Making exercises")]
    worksheet_book(traces[0].model, request)  # whatever is refused is refused before a file is written
    labels = [f"{number + 1:02}.xlsx" for number in range(students)]
    pairs = [(folder / f"exercise-{label}", folder / KEYS / f"key-{label}") for label in labels]
    make_folder(folder)
    make_folder(folder / KEYS)
    for path in (path for pair in pairs for path in pair):
        check_destination(path, force=force)
    for i in progress(range(students), "Writing"):
        own = replace(request, exercise=i + 1)
        save(worksheet_book(traces[i].model, own), pairs[i][0], force=force)
        save(key_book(traces[i], own), pairs[i][1], force=force)
    return [exercise for exercise, _ in pairs]


def problems(shape: Shape, settings: Settings, components: int, seed: int) -> Iterator[Trace]:
    """Exercises that all differ. The same seed gives the same ones, in the same order."""
    require_textbook(settings, "--students")
    whole_number(components, "-n", 1)
    room = min(shape.rows - 1, len(shape.x_names))
    if components > room:
        raise InputError(f"exercises of this size have room for {count(room, 'component')}")
    rng, seen, failures = np.random.default_rng(whole_number(seed, "--seed")), set(), 0
    while failures < _DRAWS:
        failures += 1
        table, p = _table(rng, shape), len(shape.x_names)
        key = str(sorted(table.tolist()))
        if key in seen or not _is_varied(table, p, components):
            continue
        X, Y = NamedArray(table[:, :p], shape.x_names), NamedArray(table[:, p:], shape.y_names)
        result = _traced(X, Y if shape.y_names else None, components, settings)
        if result is not None and _is_easy(result):
            seen.add(key)
            failures = 0
            yield result
    raise InputError("found too few exercises of this size that settle quickly; ask for fewer components")


def _traced(X: NamedArray, Y: NamedArray | None, components: int, settings: Settings) -> Trace | None:
    """None if the extraction ends early or meets a tie."""
    with warnings.catch_warnings(action="error", category=NipalsWarning):
        try:
            return trace(X, Y, components, **asdict(settings))
        except NipalsWarning:
            return None


def _table(rng: np.random.Generator, shape: Shape) -> Array:
    """Related columns of the digits 1 to 9, with whole means."""
    n, width = shape.rows, len(shape.x_names + shape.y_names)
    strengths = 0.6 ** np.arange(width)
    mixed = (rng.normal(size=(n, width)) * strengths) @ rng.normal(size=(width, width))
    table = np.clip(np.round(rng.integers(4, 7, width) + 2 * (mixed - mixed.mean(0)) / mixed.std(0)), 1, 9)
    for column in table.T:
        while excess := column.sum() - n * round(column.mean()):
            step = -np.sign(excess)
            column[rng.choice(np.flatnonzero(column != (9 if step > 0 else 1)))] += step
    return np.asarray(table)


def _is_varied(table: Array, p: int, components: int) -> bool:
    centred = table - table.mean(axis=0)
    if not centred.any(axis=0).all() or len(np.unique(table, axis=0)) < len(table):
        return False
    twins = np.triu(abs(np.atleast_2d(np.corrcoef(centred.T))) > 0.999, 1).any()
    return not twins and np.linalg.matrix_rank(centred[:, :p]) >= components


def _is_easy(result: Trace) -> bool:
    """Every component matters, and its loop settles in a few passes."""
    model = result.model
    shares = [model.explained_x, *[model.explained_y] * model.method.follows_y]
    if min(np.min(share) for share in shares) < _LEAST_SHARE:
        return False
    reached = ((step.passes[:SETTLED_BY][-1].w, step.w) for step in result.steps)
    return all(min(abs(w - limit).max(), abs(w + limit).max()) < _SETTLED for w, limit in reached)
