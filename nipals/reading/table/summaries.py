"""Rows of totals, means and the like, which must never be fitted as samples.

A row is left out when its label and its numbers both say that it is a summary. When only one of them does,
the user decides.
"""

import heapq
import re
from collections import Counter
from decimal import Decimal
from itertools import pairwise

import numpy as np

from nipals.base.arrays import Array, Mask
from nipals.base.errors import InputError
from nipals.base.wording import listing
from nipals.reading.formats.grid import Table, where
from nipals.reading.formats.numerals import BLANK, NUMBER, TEXT

_SURE = r"(sub-?)?totals?|totale|totaal|summe?|somme|suma|gesamt|means?|mittelwert|moyenne|std?[ ._]*dev\w*"
_ALSO_NAMES = (
    r"average|avg|median|sd|s\.d|std|sem?|var|variance|min|max|minimum|maximum|count|n|range|all"
    r"|%? ?(cv|rsd) ?\(?%?\)?|skew(ness)?|kurt(osis)?|iqr|slope|intercept|corr(el(ation)?)?|r²"
)
_SURE_LABEL = re.compile(
    rf"((grand|overall|column) )?({_SURE}|standard (deviation|error))[.: ]*(\(.*\))?", re.IGNORECASE
)
_POSSIBLE_LABEL = re.compile(rf"({_ALSO_NAMES})[.:]?|.*\b({_SURE}|average)\b.*", re.IGNORECASE)
_HINT = re.compile(r"\D$|[^\W\d]\W")  # quickly passes over labels such as s17
_COLUMNS = 8  # enough evidence, and a wide table costs no more than a narrow one
_TAIL = 8  # rows at the end that are tested whatever their label
_GROUP = 2000  # rows that a subtotal is followed back over
_MOST_TRIED = 20  # rows of a group that match its running sum or mean; more do so only where all are alike
_CHANCE = 1e-4
_CHANCE_IF_LAST = 0.05  # a last row without a label is where a mean stands, however coarsely rounded


def without_summaries(table: Table, choice: str | None) -> Table:
    """`choice` is "drop" or "keep" for the rows in doubt; with "keep" every row is a sample."""
    n = len(table.rows)
    if choice == "keep" or n < 3:
        return table
    labels, values = _summary_labels(table), _evidence(table)
    samples = np.ones(n, dtype=bool)
    samples[[i for i, label in labels.items() if _SURE_LABEL.fullmatch(label)]] = False
    found: list[int] = []
    waiting, i = sorted({*labels, *range(max(2, n - _TAIL), n), *_running_matches(values, 0)}), -1
    while waiting:
        if i == (i := heapq.heappop(waiting)):
            continue
        certain = _verdict(table, values, i, labels, found, samples)
        if certain is False and choice is None:
            raise _question(table, i, labels.get(i))
        samples[i] = certain is None
        if certain is not None:
            found.append(i)
            for match in _running_matches(values, i + 1):
                heapq.heappush(waiting, match)
    if not found:
        return table
    if strays := _among_summaries(values, found):
        if choice is None:
            raise _question(
                table, strays[0], table.text(strays[0], 0) if _has_label(table, strays[0]) else ""
            )
        samples[strays], found = False, sorted(found + strays)
    if not samples.any():
        raise table.grid.error("every row is labelled as a summary; give --summary-rows keep to use them")
    rows = [table.row(i) + (f" ({labels[i]})" if labels.get(i) else "") for i in found]
    return table.take(samples, f"Left out {listing(rows, 20)}: a summary of other rows is no sample.")


def _question(table: Table, i: int, label: str | None) -> InputError:
    what = f" ({label!r})" if label else ""
    return table.grid.error(
        f"{table.row(i)}{what} may be a total or a statistic of the other rows; give --summary-rows "
        "drop to leave such rows out, or --summary-rows keep if they are samples"
    )


def _has_label(table: Table, i: int) -> bool:
    return bool(table.grid.kinds[table.rows[i], table.columns[0]] == TEXT)


def _among_summaries(values: Array, found: list[int]) -> list[int]:
    """A few rows below a summary at the foot of a table, with no subtotal of their own: other statistics."""
    n = values.shape[1]
    strays: list[int] = []
    for earlier, (above, below) in enumerate(pairwise([*found, n])):
        run = range(above + 1, below)
        few = 0 < len(run) < above - earlier and above >= n - _TAIL
        if few and (below == n or not _agrees(values[:, below], values[:, run])):
            strays += run
    return strays


def _verdict(
    table: Table, values: Array, i: int, labels: dict[int, str], found: list[int], samples: Mask
) -> bool | None:
    """True for a summary, None for a sample, False for a row that may be either."""
    n, label, row = len(samples), labels.get(i), values[:, i]
    after_summary = bool(found) and found[-1] == i - 1
    start = next((k + 1 for k in reversed(found[-_TAIL:]) if samples[k + 1 : i].any()), max(0, i - _GROUP))
    spans = [slice(start, i)] + [slice(i + 1, n)] * (i < 2) + [slice(i)] * (start > 0 and i >= n - _TAIL)
    groups = [values[:, span][:, samples[span]] for span in spans]
    if label is not None and _SURE_LABEL.fullmatch(label):
        return any(_agrees(row, group) for group in groups)
    if label:
        agrees = any(_agrees(row, group) for group in groups)
        if agrees and (after_summary or any(_chance(row, group, True) <= _CHANCE for group in groups)):
            return True
        apart = i >= max(1, n - _TAIL) and np.ptp(table.grid.numbers[table.rows[i - 1 : i + 1]]) > 1
        return False if agrees or after_summary or apart or all(labels.get(k) for k in range(i, n)) else None
    chance = min(_chance(row, group, after_summary) for group in groups)
    nameless = not _has_label(table, i)
    if after_summary and nameless and i >= n - 2 and chance > _CHANCE:
        return False
    if label is None:  # the more rows there are to try, the likelier a match by luck
        tried = 1 if i >= n - _TAIL else (i - start) / 10
        last = nameless and (i == n - 1 or (i == n - 2 and _agrees(values[:, -1], groups[-1])))
        return False if chance * tried <= (_CHANCE_IF_LAST if last else _CHANCE) else None
    if chance <= _CHANCE:
        return True
    return False if any(_agrees(row, group, every=after_summary) for group in groups) else None


def _running_matches(values: Array, start: int) -> list[int]:
    """The rows that round to the sum or the mean of all those from `start` up to them."""
    rows = values[:, start : start + _GROUP]
    cells, filled = rows[:, 2:], ~np.isnan(rows)
    allowed = np.full(cells.shape, 1e-7)
    with np.errstate(all="ignore"):
        for decimals in range(6, -1, -1):
            allowed[cells.round(decimals) == cells] = 0.5 * 10.0**-decimals
        sums = np.nancumsum(rows, axis=1)[:, 1:-1]
        means = sums / filled.cumsum(axis=1)[:, 1:-1]
        misses = np.abs([sums - cells, means - cells]) > allowed + 1e-9 * abs(cells)
    return [start + 2 + i for i in where(~misses.any(axis=1).all(axis=0))[:_MOST_TRIED]]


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


def _statistics(column: Array, every: bool) -> list[float]:
    """The sum, the standard deviation and the mean; with `every`, the other usual ones too."""
    n, sd = len(column), float(column.std(ddof=1))
    usual = [float(column.sum()), sd, float(column.mean())]
    if not every:
        return usual
    plain = sd * ((n - 1) / n) ** 0.5
    order = [column.min(), column.max(), np.ptp(column), np.median(column)]
    return [*usual, plain, sd * sd, plain * plain, sd / n**0.5, n, *map(float, order)]


def _matches(row: Array, group: Array, every: bool) -> tuple[np.ndarray, Array]:
    """For each column that can tell: which statistics round to its cell, and how likely that is by luck."""
    hits, luck = [], []
    with np.errstate(all="ignore"):
        for value, column in zip(row.tolist(), group, strict=True):
            column = column[~np.isnan(column)]
            if value == value and len(column) > 1:
                last_digit = min(0, int(Decimal(repr(value)).normalize().as_tuple().exponent))
                allowed = 0.5 * 10.0**last_digit + 1e-9 * abs(value)
                statistics = _statistics(column, every)
                hits.append(np.abs(np.array(statistics) - value) <= allowed)
                outside = not column.min() <= value <= column.max()
                luck.append(min(1.0, 2 * allowed / (statistics[1] or allowed)) * (0.02 if outside else 1))
    return np.array(hits, dtype=bool), np.array(luck)


def _agrees(row: Array, group: Array, every: bool = True) -> bool:
    """Whether most cells are a statistic of their columns: any with `every`, or else the same usual one."""
    if group.shape[1] == 1:
        return bool(np.array_equal(row, group[:, 0], equal_nan=True))
    hits, _ = _matches(row, group, every)
    return bool(len(hits) and 2 * (hits.any(axis=1) if every else hits.T).sum(axis=-1).max() > len(hits))


def _chance(row: Array, group: Array, every: bool) -> float:
    """Roughly the probability that a sample would match one statistic in every column as this row does."""
    hits, luck = _matches(row, group, every)
    return float(luck.prod()) if len(hits) and hits.all(axis=0).any() else 1.0
