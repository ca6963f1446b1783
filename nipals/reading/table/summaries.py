"""Rows of totals, means and the like, which must never be fitted as samples.

A row is left out unasked only when its label names a statistic and all its numbers are that statistic of
other rows. Each of the other rules in `without_summaries` only raises a question.
"""

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise, takewhile
from typing import Any

import numpy as np

from nipals.base.arrays import Array, Indices, Mask
from nipals.base.errors import InputError
from nipals.base.wording import listing
from nipals.reading.formats.grid import Table, where
from nipals.reading.formats.numerals import BLANK, NUMBER, TEXT
from nipals.reading.options import Options, either, flag, items_of
from nipals.reading.table.labels import is_distinct_text

type Statistics = list[Callable[[Array], Any]]

_TOTAL = r"(sub-?)?totals?|totale|totaal|summe?|somme|suma|gesamt"
_MEAN = r"means?|mittelwert|moyenne"
_SD = r"std?[ ._]*dev\w*|standard deviation"
_SUM_OR_MEAN: Statistics = [np.sum, np.mean]
_SPREAD: Statistics = [np.std, lambda column: column.std(ddof=1)]
_STATISTICS: dict[str, Statistics] = {  # what a row may hold, by a word of its label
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
_FIGURES = r"%? ?(cv|rsd) ?\(?%?\)?|skew(ness)?|kurt(osis)?|iqr|slope|intercept|corr\w*|r²|lo[dq]|limits?"
_SURE_LABEL = re.compile(
    rf"((grand|overall|column) )?({_TOTAL}|{_MEAN}|{_SD}|standard error)[.: ]*(\(.*\))?", re.I
)
_POSSIBLE_LABEL = re.compile(  # Max and SD are also names
    rf"({'|'.join(_STATISTICS)}|{_FIGURES})[.:]?|.*\b({_TOTAL}|{_MEAN}|{_SD}|average)\b.*", re.I
)
_HINT = re.compile(r"\D$|[^\W\d]\W")  # quickly passes over labels such as s17
_TENS = 10.0 ** np.arange(7)
_COLUMNS = 8  # enough evidence, and a wide table costs no more than a narrow one
_FOOT = 8  # the last rows, where statistics of all the samples stand
_LONGEST_RUN = 2000  # rows that a subtotal is followed back over
_DIGITS = 4  # that must agree before numbers alone raise a question
_DIGITS_IF_LAST = 1.3  # the end of a table without labels is where a mean stands, however rounded
_DIGITS_IF_REPEATED = 2  # in all, where every one of several groups has its mean


def without_summaries(table: Table, options: Options) -> Table:
    if options.summary_rows == "keep" or len(table.rows) < 3:
        return table
    labels, values = _summary_labels(table), _evidence(table)
    is_named = table.kinds([0])[:, 0] == TEXT
    samples = np.ones(len(table.rows), dtype=bool)  # each rule takes rows out, so that the next sees fewer
    with np.errstate(all="ignore"):
        certain = _take_labelled(table, labels, samples)
        _take_grand_total(values, samples)
        _take_unlabelled(values, samples, is_named)
        _take_rest_of_foot(values, samples)
        _take_replicate_means(values, samples)
        _take_second_table(table, samples)
    if not samples.any():
        raise table.grid.error("every row is labelled as a summary; give --summary-rows keep to use them")
    excluded = items_of(options.exclude)  # such rows are left out later, with their own note
    found = [i for i in where(~samples) if not (is_named[i] and table.text(i, 0) in excluded)]
    names = {i: table.row(i) + (f" ({labels[i]})" if labels.get(i) else "") for i in found}
    if options.summary_rows is None and not certain.issuperset(found):
        raise _question(table, names, certain, options)
    note = f"Left out {listing(list(names.values()), 20)}: a summary of other rows is no sample."
    return table.take(np.delete(np.arange(len(samples)), found), note) if found else table


def _question(table: Table, names: dict[int, str], certain: set[int], options: Options) -> InputError:
    doubtful = [i for i in names if i not in certain]
    some = [i for i in names if i in certain] or doubtful[-1:]
    only_some = "--summary-rows keep " + flag("--exclude", *items_of(options.exclude), *map(table.row, some))
    rest = table.take(np.delete(np.arange(len(table.rows)), some))
    if options.id is None and is_distinct_text(rest, 0) and not is_distinct_text(table, 0):
        only_some += " " + flag("--id", table.names[0] or 1)  # a label that comes twice is not found unasked
    advice = either(
        table.starting_later(doubtful[0]),
        "give --summary-rows drop to leave them out, or --summary-rows keep if every row is a sample",
        len(names) > 1 and len(some) <= 20 and options.training and f"{only_some} to leave out only some",
    )
    rows = listing([names[i] for i in doubtful], 20)
    return table.grid.error(f"{rows} may hold totals, means or other such figures; {advice}")


def _take_labelled(table: Table, labels: dict[int, str], samples: Mask) -> set[int]:
    """Take the rows whose labels raise a doubt, and return those whose numbers then leave none."""
    n, values, certain = len(samples), table.values().T, set[int]()
    samples[[i for i, label in labels.items() if _SURE_LABEL.fullmatch(label)]] = False
    for i, label in sorted(labels.items()):
        named = [kind for words, kind in _STATISTICS.items() if re.search(rf"\b({words})\b", label, re.I)]
        kinds, groups = named if label else [_SUM_OR_MEAN, _SPREAD], _groups(i, samples, certain)
        digits = max((_digits(values, i, rows, kind) for kind in kinds for rows in groups), default=-1)
        if digits >= (0 if label else _DIGITS):
            certain.add(i)
        after_gap = i >= max(1, n - _FOOT) and np.ptp(table.grid.numbers[table.rows[i - 1 : i + 1]]) > 1
        stands_apart = i == 0 or after_gap or all(labels.get(k) for k in range(i, n))
        if digits >= 0 or (label and stands_apart):
            samples[i] = False
    return certain


def _groups(i: int, samples: Mask, certain: set[int]) -> list[Indices]:
    """What row i may summarise: the run of samples above it or below it, or at an end of the table, all."""
    n, groups = len(samples), []
    for side, at_end in (np.arange(i - 1, -1, -1), i >= n - _FOOT), (np.arange(i + 1, n), i < 2):
        near = side[:_LONGEST_RUN]
        near = near[np.logical_or.accumulate(samples[near])]  # past the summaries next to it
        groups.append(near[np.logical_and.accumulate(samples[near])])
        if at_end:  # with the rows in doubt too, since a sample may be called Total
            groups += [side[samples[side]], side[~np.isin(side, list(certain))]]
    return groups


def _take_grand_total(values: Array, samples: Mask) -> None:
    """A row that is the sum of all the others in two columns or more, whatever the rest of it holds."""
    votes: Counter[int] = Counter()
    for column in np.nan_to_num(values * samples):
        i = int(np.abs(column).argmax())
        others = np.delete(column, i)
        if np.count_nonzero(others) > 3 and abs(others.sum() - column[i]) <= _rounding_of_sum(others):
            votes[i] += 1
    samples[[i for i, columns in votes.items() if columns >= max(2, len(values) / 4)]] = False


def _take_unlabelled(values: Array, samples: Mask, is_named: Mask) -> None:
    """Rows whose numbers alone are statistics: of the run above them, or at an end of the table, of all."""
    n = len(samples)
    needed = np.full(n, _DIGITS + np.log10(min(n, _LONGEST_RUN) / 10))  # more rows, more accidents
    needed[:2] = needed[-_FOOT:] = _DIGITS
    needed[-2:][~is_named[-2:]] = _DIGITS_IF_LAST

    def is_summary(i: int, rows: Indices) -> bool:
        return len(rows) > 1 and any(
            _digits(values, i, rows, k) >= needed[i] for k in (_SUM_OR_MEAN, _SPREAD)
        )

    start = 0
    while start < n:
        run = start + np.flatnonzero(samples[start : start + _LONGEST_RUN])
        matches = ((int(run[k]), run[:k]) for k in _running_matches(values[:, run]))
        subtotal = next((i for i, above in matches if is_summary(i, above)), n)
        samples[subtotal : subtotal + 1] = False
        start = subtotal + 1
    for i in range(max(0, n - _FOOT), n):
        samples[i] &= not is_summary(i, np.flatnonzero(samples[:i]))
    for i in (1, 0):
        samples[i] &= not is_summary(i, i + 1 + np.flatnonzero(samples[i + 1 :]))


def _running_matches(values: Array) -> list[int]:
    """The first few rows that are near the sum or the mean of all those above them: worth a full test."""
    cells, sums = values[:, 2:], np.nancumsum(values, axis=1)[:, 1:-1]
    means, allowed = sums / (~np.isnan(values)).cumsum(axis=1)[:, 1:-1], _rounding(cells)
    misses = (abs(sums - cells) > allowed + 0.02 * abs(sums)) & (abs(means - cells) > allowed)
    return [2 + i for i in where(~misses.any(axis=0))[:20]]


def _take_rest_of_foot(values: Array, samples: Mask) -> None:
    """A few rows below a summary at the foot, with no subtotal of their own: targets and the like."""
    n = len(samples)
    for above, below in pairwise([*where(~samples), n]):
        run = np.arange(above + 1, below)
        is_foot = above >= n - _FOOT and len(run) < samples[:above].sum()
        if is_foot and (below == n or _digits(values, below, run, _SUM_OR_MEAN) < 0):
            samples[run] = False


def _take_replicate_means(values: Array, samples: Mask) -> None:
    """Groups of one size, each with its mean or sum: below the group, or all in order below the last."""
    n = len(samples)
    for size in (size for size in range(2, 21) if n % (size + 1) == 0 and n > size + 1):
        rows = np.arange(n)
        each_below = rows.reshape(-1, size + 1)
        all_below = np.column_stack([rows[: -len(each_below)].reshape(-1, size), rows[-len(each_below) :]])
        for groups in each_below, all_below:
            tests = (_digits(values, group[-1], group[:-1], _SUM_OR_MEAN) for group in groups[:50])
            digits = list(takewhile(lambda found: found >= 0, tests))
            if len(digits) == len(groups[:50]) and sum(digits) >= _DIGITS_IF_REPEATED:
                samples[groups[:, -1]] = False


def _take_second_table(table: Table, samples: Mask) -> None:
    """All rows from a gap on, if the labels above it come once more."""
    gaps = [i + 1 for i in where(np.diff(table.grid.numbers[table.rows]) > 1)[:20]]
    if not gaps or table.header is None:
        return
    has_numbers = np.flatnonzero(table.kinds(slice(1, 50)).max(axis=1, initial=BLANK) >= NUMBER)
    for start, stop in pairwise(np.searchsorted(has_numbers, [*gaps, len(samples)])):
        above, below = (table.take(rows).texts(0) for rows in (has_numbers[:start], has_numbers[start:stop]))
        if 1 < len(below) == len(set(below)) and set(below) == set(above):
            samples[has_numbers[start - 1] + 1 :] = False  # with any title
            return


def _digits(values: Array, i: int, group: Indices, statistics: Statistics) -> float:
    """In how many digits row i agrees with statistics of the group, or -1 unless all its numbers do.

    Digits count from the column's spread down to the rounding. A sum beyond the column counts two more.
    """
    digits, fewest = [], 1 if statistics is _SUM_OR_MEAN else 2
    for j in where(~np.isnan(values[:, i])):
        value, column = values[j, i], values[j, group]
        column = column[~np.isnan(column)]
        for statistic in statistics if len(column) >= fewest else ():
            allowed = _rounding(value) + (_rounding_of_sum(column) if statistic is np.sum else 0)
            if abs(statistic(column) - value) <= allowed:
                beyond = statistic is np.sum and len(column) > 2 and abs(value) > abs(column).max()
                digits.append(np.log10(max(1, column.std() / (2 * allowed))) + 2 * beyond)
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
