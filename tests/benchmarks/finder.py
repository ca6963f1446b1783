"""How well work is found in simulated spreadsheets: `python -m tests.benchmarks.finder`."""

import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from nipals.checks.finder.search import Search
from nipals.checks.finder.tables import find_tables
from nipals.checks.hand.guesses import Pins
from nipals.reading.calculation import read_cells
from nipals.reading.formats.spreadsheet import Book
from tests.benchmarks.timing import duration, show
from tests.checks.finder import homework
from tests.checks.finder.marking import marked

FIRST_SEED, EACH = 100_000, 150


class Outcome(NamedTuple):
    slip: str
    quantities: int
    found: int
    ok: bool
    located: bool
    named: bool
    seconds: float
    tables: str  # whether X and Y were found: "right", "wrong" or "asked"


def outcome(make, seed):
    with tempfile.TemporaryDirectory() as folder:
        case = make(seed, Path(folder) / "mine.xlsx")
        start = time.process_time()
        report = marked(case)
        seconds = time.process_time() - start
        slip = [bool(case.slip) and test(case, report) for test in (homework.located, homework.named)]
        tables = "" if case.slip else _tables(case)
    return Outcome(
        case.slip, len(case.quantities), homework.found(case, report), report.ok, *slip, seconds, tables
    )


def _tables(case):
    cells = read_cells(Book(case.path))
    if (tables := find_tables(Search(cells), Pins())) is None:
        return "asked"
    wanted = (case.homework.X.tolist(), case.homework.Y.tolist())
    return "right" if tuple(cells.values[table].tolist() for table in tables) == wanted else "wrong"


def _rate(hits, total):
    return f"{hits / total:.1%} ({hits:,} of {total:,})"


def _share(flags):
    return _rate(sum(flags), len(flags))


def _found(group):
    return _rate(sum(one.found for one in group), sum(one.quantities for one in group))


def run(each=EACH):
    seeds = range(FIRST_SEED, FIRST_SEED + each)
    with ProcessPoolExecutor(2) as pool:
        runs = [pool.map(outcome, [make] * each, seeds) for make in (homework.honest, homework.slipped)]
        honest, slipped = map(list, runs)
    times = sorted(one.seconds for one in honest + slipped)
    tables = [one.tables for one in honest]
    rows = [
        ["Honest: quantities found", _found(honest)],
        ["Honest: false alarm", _share([not one.ok for one in honest])],
        [
            "Honest: X and Y found unaided",
            f"{_rate(tables.count('right'), each)}; {tables.count('wrong')} wrong",
        ],
        ["Slip: quantities found", _found(slipped)],
        ["Slip: located", _share([one.located for one in slipped])],
        ["Slip: sheet passed", _share([one.ok for one in slipped])],
        [
            "Slip: $, range or STDEVP named",
            _share([one.named for one in slipped if one.slip in homework.SLIPS[:3]]),
        ],
        ["Processor time: median, longest", f"{duration(statistics.median(times))}, {duration(times[-1])}"],
        ["Over 2 s", _share([seconds > 2 for seconds in times])],
    ]
    show("Finding the work in simulated spreadsheets", ["Outcome", "Rate"], rows)


if __name__ == "__main__":
    run()
