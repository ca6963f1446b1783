"""Which shuffles of Y's rows are fair to compare with the data, and the folds that go with them.

Shuffles that share their folds share nearly all the work, so they come in rounds.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from nipals.analyses.correlation.resampling import shuffles, stream
from nipals.analyses.validation.folds import Folds
from nipals.base.arrays import Array, Indices
from nipals.base.progress import progress

Scheme = Literal["rows", "groups", "within groups"]

_MOST_CELLS = 2**23  # of the shuffled copies of Y in one round
_SPARSE = 50  # a stratified round draws at most one in this many of the arrangements that it could


class Round(NamedTuple):
    folds: Folds
    orders: Indices  # shuffles × n: the row of Y that each row of X is given


def scheme_for(folds: Folds, Y: Array) -> Scheme:
    """Rows that the caller has grouped are alike, so a free shuffle would make chance look real."""
    if folds.kind != "given":
        return "rows"
    return "groups" if folds.hold_replicates(Y) else "within groups"


def rounds(folds: Folds, Y: Array, permutations: int) -> Iterator[Round]:
    """`permutations` + 1 orders, of which the very first is the data's own, with their own folds.

    Stratified folds must follow the labels. So each later round shuffles labels and folds together, and its
    members then differ by shuffles within the folds, which keep each fold's share of each class.
    """
    rng, n, scheme = stream(folds.seed, "permutations"), len(Y), scheme_for(folds, Y)
    is_stratified = folds.kind == "stratified"
    size = max(1, _MOST_CELLS // Y.size)
    if is_stratified:
        size = max(1, int(math.exp(min(math.log(size), _log_arrangements(folds, Y) - math.log(_SPARSE)))))
    parts = np.array_split(np.arange(permutations + 1), math.ceil((permutations + 1) / size))
    for part in progress(parts, "Permuting"):
        every = slice(0, len(part))
        if is_stratified or scheme == "within groups":
            orders = _within_folds(rng, len(part), folds)
        elif scheme == "groups":
            orders = _whole_groups(shuffles(rng, every, len(folds)), folds)
        else:
            orders = shuffles(rng, every, n)
        if part[0] == 0:
            orders[0] = np.arange(n)
        if is_stratified and part[0]:
            dealt = rng.permutation(n)
            yield Round(replace(folds, index=folds.index[dealt]), orders[:, dealt])
        else:
            yield Round(folds, orders)


def _whole_groups(givers: Indices, folds: Folds) -> Indices:
    """Each group takes the rows of its giver in turn, and begins again if that has fewer."""
    turn, giver = folds.order.argsort() - folds.starts[folds.index], givers[:, folds.index]
    return np.asarray(folds.order[folds.starts[giver] + turn % folds.sizes[giver]])


def _within_folds(rng: np.random.Generator, count: int, folds: Folds) -> Indices:
    orders = np.empty((count, len(folds.index)), dtype=np.intp)
    for rows in np.split(folds.order, folds.starts[1:]):
        orders[:, rows] = rows[shuffles(rng, slice(0, count), len(rows))]
    return orders


def _log_arrangements(folds: Folds, Y: Array) -> float:
    """The logarithm of the number of different ways to arrange the classes within the folds."""
    alike = np.unique(np.c_[folds.index, Y], axis=0, return_counts=True)[1]
    return sum(map(math.lgamma, folds.sizes + 1)) - sum(map(math.lgamma, alike + 1))
