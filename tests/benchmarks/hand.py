"""The hand checker on simulated sheets: false alarms, slips located and named, and the time of a check.

No other tool does this job, so there is no peer. Seeds below 10,000 were used to set the checker's constants.
"""

import statistics
import time

from tests.benchmarks.timing import duration, show
from tests.checks.hand import simulation

FIRST_SEED, SHEETS = 10_000, 2_000  # of each kind: honest, and with one slip


def _marked(slipped, sheets):
    for seed in range(FIRST_SEED, FIRST_SEED + sheets):
        case = simulation.case(seed, slipped)
        start = time.process_time()
        report = case.check()
        yield case, report, time.process_time() - start


def _row(title, results, test):
    groups = [
        results,
        *([result for result in results if result[0].partial == part] for part in (False, True)),
    ]
    counts = [(sum(bool(test(case, report)) for case, report, _ in group), len(group)) for group in groups]
    return [title, *(f"{hits / total:.2%} ({hits:,} of {total:,})" for hits, total in counts)]


def _is_lone_number(case, report):
    """A single number in another convention or scaling fails on purpose, and is told where it is right."""
    student = case.student
    is_default = (student.style, student.scale, student.ddof) == ("abdi", True, 1)
    return bool(report.right_in) and not is_default


def _is_false_alarm(case, report):
    return report.first_failure is not None and not _is_lone_number(case, report)


def run(sheets=SHEETS):
    honest, slipped = (list(_marked(kind, sheets)) for kind in (False, True))
    nameable = [result for result in slipped if result[0].student.slip != "miscalculated"]
    rows = [
        _row("Honest: false alarm", honest, _is_false_alarm),
        _row("Honest: lone number refused", honest, _is_lone_number),
        _row("Honest: something skipped", honest, lambda _, report: report.counts["skipped"]),
        _row("Slip: located", slipped, simulation.located),
        _row("Slip: sheet passed", slipped, lambda _, report: report.ok),
        _row("Slip: cause named", nameable, simulation.named),
    ]
    show("Checking simulated hand calculations", ["Outcome", "All sheets", "Complete", "Partial"], rows)
    rows = []
    for title, results in (("Honest", honest), ("With a slip", slipped)):
        times = [seconds for *_, seconds in results]
        cuts = statistics.quantiles(times, n=100)
        rows.append([title, *map(duration, (cuts[49], cuts[94], cuts[98], max(times)))])
    show("Processor time of one check", ["Sheets", "Median", "95%", "99%", "Longest"], rows)
    assert sum(_is_false_alarm(case, report) for case, report, _ in honest) <= 0.01 * sheets
    assert sum(simulation.located(case, report) for case, report, _ in slipped) >= 0.98 * sheets


if __name__ == "__main__":
    run()
