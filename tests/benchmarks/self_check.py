"""How often a self-checking worksheet and `nipals check` give one verdict, on simulated sheets."""

import tempfile
from pathlib import Path

from tests.benchmarks.timing import show
from tests.workbook.worksheet.typing_in import both_verdicts

FIRST_SEED, SHEETS = 10_000, 100  # of each kind. Seeds below 10,000 were used to set the constants


def run(sheets=SHEETS):
    rows = []
    for title, slipped in (("Honest", False), ("With a slip", True)):
        with tempfile.TemporaryDirectory() as folder:
            seeds = range(FIRST_SEED, FIRST_SEED + sheets)
            results = [both_verdicts(seed, slipped, Path(folder)) for seed in seeds]
        verdicts = [(case.first or None, sheet, check) for case, sheet, check in results]
        counts = (
            sum(sheet == check for _, sheet, check in verdicts),
            sum(sheet == true for true, sheet, _ in verdicts),
            sum(check == true for true, _, check in verdicts),
        )
        rows.append([title, *(f"{count} of {sheets}" for count in counts)])
    columns = ["Sheets", "The two agree", "The worksheet is right", "nipals check is right"]
    show("The first slip, or none", columns, rows)


if __name__ == "__main__":
    run()
