"""Rows of totals, means and the like, which must never be fitted as samples.

A row is left out unasked only when its label names a statistic and all its numbers are that statistic of
other rows. The user is asked about such a label alone, such numbers alone, the rows that stand among
summaries, and a second table of the same samples.
"""

import heapq
import math
import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from nipals.base.arrays import Array, Indices, Mask
from nipals.base.wording import listing
from nipals.reading.formats.grid import Table, where
from nipals.reading.formats.numerals import BLANK, NUMBER, TEXT
from nipals.reading.options import either

Statistic = Callable[[Array], Any]

_TOTAL = r"(sub-?)?totals?|totale|totaal|summe?|somme|suma|gesamt"
_MEAN = r"means?|mittelwert|moyenne"
_SD = r"std?[ ._]*dev\w*|standard deviation"
_SUM_OR_MEAN: list[Statistic] = [np.sum, np.mean]
_SPREAD: list[Statistic] = [np.std, lambda column: column.std(ddof=1)]
_STATISTICS: dict[str, list[Statistic]] = {  # what a row may hold, by a word of its label
    rf"{_TOTAL}|all": _SUM_OR_MEAN,
    rf"{_MEAN}|average|avg": [np.mean],
    rf"{_SD}|sd|s\.d|std": _SPREAD,
    "standard error|sem?": [lambda column: column.std(ddof=1) / len(column) ** 0.5],
    "var|variance": [np.var, lambda column: column.var(ddof=1)],
    "median": [np.median],
    "min|minimum": [np.min],
    "max|maximum": [np.max],
    "range": [np.ptp],
    "count|n": [len],
}
_OTHER_FIGURES = (
    r"%? ?(cv|rsd) ?\(?%?\)?|skew(ness)?|kurt(osis)?|iqr|slope|intercept|corr\w*|r²|lo[dq]|limits?"
)
_SURE_LABEL = re.compile(
    rf"((grand|overall|column) )?({_TOTAL}|{_MEAN}|{_SD}|standard error)[.: ]*(\(.*\))?", re.IGNORECASE
)
_POSSIBLE_LABEL = re.compile(  # Max and SD are also names
    rf"({'|'.join(_STATISTICS)}|{_OTHER_FIGURES})[.:]?|.*\b({_TOTAL}|{_MEAN}|{_SD}|average)\b.*",
    re.IGNORECASE,
)
_HINT = re.compile(r"\D$|[^\W\d]\W")  # quickly passes over labels such as s17
_TENS = 10.0 ** np.arange(7)
_COLUMNS = 8  # enough evidence, and a wide table costs no more than a narrow one
_FOOT = 8  # rows at the end that are tested whatever their label
_GROUP = 2000  # rows that a subtotal is followed back over
_DIGITS = 4  # that must agree before numbers alone raise a question
_DIGITS_IF_LAST = 1.3  # the last row of a table without labels is where a mean stands, however rounded


def without_summaries(table: Table, choice: str | None) -> Table:
    """`choice` is "drop" or "keep" for the rows in doubt; with "keep" every row is a sample."""
    if choice == "keep" or len(table.rows) < 3:
        return table
    labels, values = _summary_labels(table), _evidence(table)
    with np.errstate(all="ignore"):
        certain, doubtful = _summaries(table, values, labels)
        found = sorted({*certain, *doubtful})
        doubtful += _among_summaries(values, found) + _second_table(table) + _replicate_means(values)
    found, doubtful = sorted({*found, *doubtful}), sorted(set(doubtful) - set(certain))

    def named(rows: list[int]) -> str:
        return listing([table.row(i) + (f" ({labels[i]})" if labels.get(i) else "") for i in rows], 20)

    if len(found) == len(table.rows):
        raise table.grid.error("every row is labelled as a summary; give --summary-rows keep to use them")
    if doubtful and choice is None:
        advice = either(
            table.starting_later(doubtful[0]),
            "give --summary-rows drop to leave them out, or --summary-rows keep if every row is a sample",
        )
        raise table.grid.error(f"{named(doubtful)} may hold totals, means or other such figures; {advice}")
    note = f"Left out {named(found)}: a summary of other rows is no sample."
    return table.take(np.delete(np.arange(len(table.rows)), found), note) if found else table


def _summaries(table: Table, values: Array, labels: dict[int, str]) -> tuple[list[int], list[int]]:
    """The rows that are summaries for certain, and those that may be."""
    n = len(table.rows)
    certain: list[int] = []
    samples = np.ones(n, dtype=bool)
    samples[[i for i, label in labels.items() if _SURE_LABEL.fullmatch(label)]] = False
    doubtful = _largest_are_sums(values, samples)
    waiting, i = sorted({0, 1, *labels, *range(max(0, n - _FOOT), n), *_running_matches(values, 0)}), -1
    while waiting:
        if i == (i := heapq.heappop(waiting)):
            continue
        groups = _groups(i, samples, i in labels)
        if labels.get(i):
            is_certain = _is_as_labelled(table, i, labels[i], groups)
            in_doubt = not samples[i] or _stands_apart(table, i, labels)
        else:
            tests = (_digits(values, i, rows, kind) for rows in groups for kind in (_SUM_OR_MEAN, _SPREAD))
            digits = max(tests, default=-1)
            is_certain = i in labels and digits >= _DIGITS and _is_as_labelled(table, i, "total sd", groups)
            in_doubt = digits >= (0 if i in labels else _digits_needed(table, i))
        if is_certain or in_doubt:
            (certain if is_certain else doubtful).append(i)
            samples[i] = False
            for match in _running_matches(values, i + 1):
                heapq.heappush(waiting, match)
    return certain, doubtful


def _groups(i: int, samples: Mask, labelled: bool) -> list[Indices]:
    """What row i may summarise: the run of samples above it or below it, or all those on one side."""
    above, below = (
        np.arange(i - 1, max(i - _GROUP, 0) - 1, -1),
        np.arange(i + 1, min(i + _GROUP, len(samples))),
    )
    groups = []
    for rows in [above, below] if labelled else [above]:
        rows = rows[np.logical_or.accumulate(samples[rows])]  # past the summaries next to it
        groups.append(rows[np.logical_and.accumulate(samples[rows])])
    if i >= len(samples) - _FOOT and len(groups[0]) < samples[:i].sum():
        groups.append(np.flatnonzero(samples[:i]))
    if i < 2:
        groups.append(i + 1 + np.flatnonzero(samples[i + 1 :]))
    return [rows for rows in groups if len(rows) > (0 if labelled else 1)]


def _is_as_labelled(table: Table, i: int, label: str, groups: list[Indices]) -> bool:
    """Whether all the row's numbers are the statistic that its label names."""
    kinds = [
        kind for words, kind in _STATISTICS.items() if re.search(rf"\b({words})\b", label, re.IGNORECASE)
    ]
    values = table.values().T
    return any(_digits(values, i, rows, kind) >= 0 for rows in groups for kind in kinds)


def _stands_apart(table: Table, i: int, labels: dict[int, str]) -> bool:
    """Whether a row is the first, has only summaries below it, or follows an empty row near the end."""
    n = len(table.rows)
    after_gap = i >= max(1, n - _FOOT) and np.ptp(table.grid.numbers[table.rows[i - 1 : i + 1]]) > 1
    return bool(i == 0 or after_gap or all(labels.get(k) for k in range(i, n)))


def _digits_needed(table: Table, i: int) -> float:
    """One more for every tenfold of rows among which a sample could agree by accident."""
    n = len(table.rows)
    if i >= n - 2 and table.grid.kinds[table.rows[i], table.columns[0]] != TEXT:
        return _DIGITS_IF_LAST
    return _DIGITS + (0 if i < 2 or i >= n - _FOOT else math.log10(min(n, _GROUP) / 10))


def _digits(values: Array, i: int, group: Indices, statistics: list[Statistic]) -> float:
    """In how many digits row i agrees with statistics of the group, or -1 unless all its numbers do.

    Digits count from the column's spread down to the rounding. A sum beyond the column counts two more.
    """
    digits, fewest = [], 1 if statistics is _SUM_OR_MEAN else 2
    for j in where(~np.isnan(values[:, i])):
        value, column = values[j, i], values[j, group]
        column = column[~np.isnan(column)]
        rounding = _rounding(value)
        for statistic in statistics if len(column) >= fewest else ():
            allowed = rounding + (_rounding_of_sum(column) if statistic is np.sum else 0)
            if abs(statistic(column) - value) <= allowed:
                beyond = statistic is np.sum and len(column) > 2 and abs(value) > abs(column).max()
                digits.append(math.log10(max(1, column.std() / (2 * allowed))) + 2 * beyond)
                break
        else:
            return -1
    return float(sum(digits)) if digits else -1


def _rounding(values: Any) -> Any:
    """Half a unit of each number's last decimal."""
    cells = np.asarray(values)[..., None]
    is_rounded = np.rint(cells * _TENS) / _TENS == cells
    return np.where(is_rounded, 0.5 / _TENS, 1e-7).max(axis=-1) + 1e-9 * np.abs(values)


def _rounding_of_sum(column: Array) -> float:
    """How far a total may be off because its terms were rounded after it was taken: 2% at most."""
    return float(min(2 * _rounding(column[:50]).min() * len(column) ** 0.5, 0.02 * np.abs(column).sum()))


def _largest_are_sums(values: Array, samples: Mask) -> list[int]:
    """A row that is the sum of all the others in two columns or more, whatever the rest of it holds."""
    votes: Counter[int] = Counter()
    for column in np.nan_to_num(values * samples):
        i = int(np.abs(column).argmax())
        off = abs(column.sum() - 2 * column[i])
        votes[i] += bool(np.count_nonzero(column) > 4 and off <= _rounding_of_sum(np.delete(column, i)))
    return [i for i, columns in votes.items() if columns >= max(2, len(values) / 4)]


def _running_matches(values: Array, start: int) -> list[int]:
    """The first few rows that are near the sum or the mean of all those from `start` up to them."""
    rows = values[:, start : start + _GROUP]
    cells, sums = rows[:, 2:], np.nancumsum(rows, axis=1)[:, 1:-1]
    means, allowed = sums / (~np.isnan(rows)).cumsum(axis=1)[:, 1:-1], _rounding(cells)
    misses = (abs(sums - cells) > allowed + 0.02 * abs(sums)) & (abs(means - cells) > allowed)
    return [start + 2 + i for i in where(~misses.any(axis=0))[:20]]


def _among_summaries(values: Array, found: list[int]) -> list[int]:
    """A few rows below a summary at the foot of a table, with no subtotal of their own: other statistics."""
    n = values.shape[1]
    strays: list[int] = []
    for earlier, (above, below) in enumerate(pairwise([*found, n])):
        run = np.arange(above + 1, below)
        few = 0 < len(run) < above - earlier and above >= n - _FOOT
        if few and (below == n or _digits(values, below, run, _SUM_OR_MEAN) < 0):
            strays += run.tolist()
    return strays


def _second_table(table: Table) -> list[int]:
    """The rows from a gap on, where the labels above come once more: under the header again, or fewer."""
    grid, n = table.grid, len(table.rows)
    gaps = [i + 1 for i in where(np.diff(grid.numbers[table.rows]) > 1)[:20]]
    if not gaps or table.header is None:
        return []
    filled = table.kinds(slice(1, 50)).max(axis=1, initial=BLANK) >= NUMBER  # a title has no numbers
    labels, last = np.array(table.texts(0), dtype=object), table.columns[-1]
    for start, stop in pairwise([*gaps, n]):
        above, below = labels[:start][filled[:start]], labels[start:stop][filled[start:stop]]
        headed = grid.text(table.rows[start] - 1, last) == grid.text(table.header, last)
        if (
            1 < len(below) == len(set(below))
            and set(below) == set(above)
            and (headed or len(below) < gaps[0])
        ):
            return list(range(where(filled[:start])[-1] + 1, n))
    return []


def _replicate_means(values: Array) -> list[int]:
    """The last rows, if each is the mean of its own two or more rows above, in the same order."""
    columns, n = values.shape
    for replicates in (r for r in range(2, 21) if columns and n % (r + 1) == 0 and n > r + 1):
        start = n - n // (replicates + 1)
        groups, means = values[:, :start].reshape(columns, -1, replicates), values[:, start:]
        if (abs(groups[:, :50].mean(axis=2) - means[:, :50]) <= (half := _rounding(means[:, :50]))).all():
            digits = np.log10(np.maximum(1, np.ptp(groups[:, :50], axis=2) / (2 * half))).sum()
            return list(range(start, n)) if digits >= _DIGITS else []
    return []


def _summary_labels(table: Table) -> dict[int, str]:
    """The rows with a word such as Total in their first filled cell or their second column.

    A row without a label, where most have one, has the label "".
    """
    kinds = table.kinds()
    first = (kinds != BLANK).argmax(axis=1)
    labels: dict[int, str] = {}
    for j in np.union1d(first, [min(1, kinds.shape[1] - 1)]).tolist():
        rows = np.flatnonzero((kinds[:, j] == TEXT) & ((first == j) | (j == 1)))
        texts = table.take(rows).texts(j)
        uses = Counter(texts)
        are_levels = 2 * len(uses) <= len(texts)  # such as Good, Average, Poor
        words = {
            text
            for text in filter(_HINT.search, uses)
            if _SURE_LABEL.fullmatch(text)
            or (len(text) < 60 and _POSSIBLE_LABEL.fullmatch(text) and (uses[text] == 1 or not are_levels))
        }
        labels |= {int(i): text for i, text in zip(rows, texts, strict=True) if text in words}
    blank = kinds[:, 0] == BLANK
    if blank.any() and 2 * (kinds[:, 0] == TEXT).sum() > len(kinds):
        labels = dict.fromkeys(where(blank), "") | labels
    return labels


def _evidence(table: Table) -> Array:
    """A few columns of numbers, one in each row of the result. A first column may only count the rows."""
    head = table.take(slice(200))
    columns = np.flatnonzero(2 * (head.kinds() >= NUMBER).sum(axis=0) > len(head.rows))
    if len(columns) > 1 and (np.diff(head.values(columns[:1])[:3, 0]) == 1).all():
        columns = columns[1:]
    picked = np.unique(np.linspace(0, len(columns) - 1, min(len(columns), _COLUMNS)).astype(int))
    return np.ascontiguousarray(table.values(columns[picked]).T)
