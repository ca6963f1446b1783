"""Rows of totals, means and the like, which must never be fitted as samples.

A row is left out when its label and its numbers both say that it is a summary. When only one of them does,
the user decides.
"""

import re
from collections import Counter
from decimal import Decimal

import numpy as np

from nipals.core.arrays import Array
from nipals.core.wording import listing
from nipals.data.grid import Table
from nipals.data.numerals import BLANK, NUMBER, TEXT

_SURE = r"(sub-?)?totals?|totale|totaal|summe?|somme|suma|gesamt|means?|mittelwert|moyenne|std?[ ._]*dev\w*"
_ALSO_NAMES = r"average|avg|median|sd|s\.d|std|sem?|var|variance|min|max|minimum|maximum|count|n|range|all"
_SURE_LABEL = re.compile(
    rf"((grand|overall|column) )?({_SURE}|standard (deviation|error))[.: ]*(\(.*\))?", re.IGNORECASE
)
_POSSIBLE_LABEL = re.compile(rf"({_ALSO_NAMES})[.:]?|.*\b({_SURE}|average)\b.*", re.IGNORECASE)
_HINT = re.compile(r"\D$|[^\W\d]\W")  # quickly passes over labels such as s17
_COLUMNS = 8  # enough evidence, and a wide table costs no more than a narrow one
_TAIL = 8  # rows at the end that are tested whatever their label
_CHANCE = 1e-4


def without_summaries(table: Table, choice: str | None) -> Table:
    """`choice` is "drop" or "keep" for the rows in doubt; with "keep" every row is a sample."""
    n = len(table.rows)
    if choice == "keep" or n < 3:
        return table
    labels, values = _summary_labels(table), _evidence(table)
    found: list[int] = []
    samples = np.ones(n, dtype=bool)
    samples[[i for i, label in labels.items() if _SURE_LABEL.fullmatch(label)]] = False
    for i in sorted({*labels, *range(max(2, n - _TAIL), n)}):
        certain = _verdict(table, values, i, labels, found, samples)
        if certain is False and choice is None:
            what = f" ({labels[i]!r})" if i in labels else ""
            raise table.grid.error(
                f"{table.row(i)}{what} may be a total or a statistic of the other rows; give --summary-rows "
                "drop to leave such rows out, or --summary-rows keep if they are samples"
            )
        samples[i] = certain is None
        found += [] if certain is None else [i]
    if not found:
        return table
    if not samples.any():
        raise table.grid.error("every row is labelled as a summary; give --summary-rows keep to use them")
    rows = [table.row(i) + (f" ({labels[i]})" if i in labels else "") for i in found]
    return table.take(samples, f"Left out {listing(rows, 20)}: a summary of other rows is no sample.")


def _verdict(
    table: Table, values: Array, i: int, labels: dict[int, str], found: list[int], samples: np.ndarray
) -> bool | None:
    """True for a summary, None for a sample, False for a row that may be either."""
    n, label = len(samples), labels.get(i)
    after_summary = bool(found) and found[-1] == i - 1
    at_end = i >= n - _TAIL
    start = next((k + 1 for k in reversed(found[-_TAIL:]) if samples[k + 1 : i].any()), max(0, i - 2000))
    groups = [values[:, start:i][:, samples[start:i]]] if label and not (at_end and not found) else []
    if at_end or i < 2:
        groups.append(
            values[:, :i][:, samples[:i]] if at_end and i >= 2 else values[:, i + 1 :][:, samples[i + 1 :]]
        )
    if label is None:
        if _chance(values[:, i], groups[-1], after_summary) > _CHANCE:
            return False if after_summary and i >= n - 2 and not _has_label(table, i) else None
        return not _has_label(table, i) and _has_label(table, 0)
    agrees = any(_agrees(values[:, i], group) for group in groups)
    if _SURE_LABEL.fullmatch(label):
        return agrees
    if agrees and (after_summary or any(_chance(values[:, i], group, True) <= _CHANCE for group in groups)):
        return True
    return False if agrees or after_summary or all(k in labels for k in range(i, n)) else None


def _has_label(table: Table, i: int) -> bool:
    return bool(table.grid.kinds[table.rows[i], table.columns[0]] == TEXT)


def _summary_labels(table: Table) -> dict[int, str]:
    """The rows with a word such as Total in their first filled cell or their second column."""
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


def _agrees(row: Array, group: Array) -> bool:
    """Whether most cells are some statistic of their columns. A row of totals may hold a mean or two."""
    if group.shape[1] == 1:
        return bool(np.array_equal(row, group[:, 0], equal_nan=True))
    hits, _ = _matches(row, group, every=True)
    return bool(len(hits)) and 2 * hits.any(axis=1).sum() > len(hits)


def _chance(row: Array, group: Array, every: bool) -> float:
    """Roughly the probability that a sample would match one statistic in every column as this row does."""
    hits, luck = _matches(row, group, every)
    return float(luck.prod()) if len(hits) and hits.all(axis=0).any() else 1.0
