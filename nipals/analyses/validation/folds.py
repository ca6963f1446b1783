"""Which rows are held out together."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from nipals.base.arguments import refusal, whole_number
from nipals.base.arrays import Array, Indices, read_only
from nipals.base.errors import InputError
from nipals.base.result import Frozen
from nipals.base.wording import count
from nipals.core.data import Data
from nipals.core.model import Model

DEFAULT_FOLDS = 10
_REPEATABILITY = 0.05  # the most that replicates differ on average, as a share of the range of Y


@dataclass(frozen=True, eq=False)
class Folds(Frozen):
    """`index` gives each row's fold, from 0, and `names` each fold's label."""

    index: Indices
    names: NDArray[Any]
    kind: Literal["shuffled", "stratified", "loo", "given"]
    seed: int

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def sizes(self) -> Indices:
        return read_only(np.bincount(self.index))

    @cached_property
    def order(self) -> Indices:
        """The rows, fold after fold."""
        narrow = self.index.astype(np.min_scalar_type(len(self)))  # numpy sorts short integers in linear time
        return read_only(np.argsort(narrow, kind="stable"))

    @cached_property
    def starts(self) -> Indices:
        """Where each fold begins in `order`."""
        return read_only(self.sizes.cumsum() - self.sizes)

    @property
    def labels(self) -> NDArray[Any]:
        return read_only(self.names[self.index])

    @property
    def fewest_training_rows(self) -> int:
        return len(self.index) - int(self.sizes.max())

    @property
    def in_words(self) -> str:
        if self.kind == "loo":
            return "leave-one-out"
        folds = "stratified folds" if self.kind == "stratified" else "folds"
        return f"{len(self):,} {folds}, " + ("as given" if self.kind == "given" else f"seed {self.seed}")

    def hold_replicates(self, Y: Array) -> bool:
        """Whether the folds are the caller's groups, and each has about one value of Y throughout."""
        if self.kind != "given":
            return False
        Y, sizes = Y[self.order], self.sizes[:, None]
        highest, lowest = (np.asarray(end.reduceat(Y, self.starts)) for end in (np.fmax, np.fmin))
        spread = np.fmax.reduce(highest) - np.fmin.reduce(lowest)
        within = np.nansum((highest - lowest) * (sizes - 1), axis=0) / max(len(Y) - len(self), 1)
        return bool((within <= _REPEATABILITY * spread).all())

    def split(self, fold: int) -> tuple[Indices, Indices]:
        """The training rows and the held-out rows."""
        held = self.index == fold
        return np.flatnonzero(~held), np.flatnonzero(held)

    def batches(self, cost_of_fold: int, cost_of_row: int, budget: int) -> Iterator[Indices]:
        """The folds, largest first, in batches that cost about `budget` when padded to their largest."""
        waiting = np.argsort(-self.sizes, kind="stable")
        while len(waiting):
            step = max(1, budget // (cost_of_fold + cost_of_row * int(self.sizes[waiting[0]])))
            yield waiting[:step]
            waiting = waiting[step:]

    def within(self, rows: Indices, strata: Indices | None = None) -> Folds:
        """Up to ten folds of a training set, for tuning. The caller's groups stay whole, if two are left."""
        groups, member = np.unique(self.index[rows], return_inverse=True)
        if self.kind != "given" or len(groups) < 2:
            return _shuffled(len(rows), min(DEFAULT_FOLDS, len(rows)), self.seed, strata)
        dealt = _shuffled(len(groups), min(DEFAULT_FOLDS, len(groups)), self.seed)
        return Folds(dealt.index[member], dealt.names, self.kind, self.seed)


def folds_of(model: Model) -> Folds:
    """The folds that the model was fitted with, or else the default ones."""
    return model.partition if isinstance(model.partition, Folds) else make_folds(model.data, None, 0)


def make_folds(
    data: Data, folds: Any, seed: int, least_training_rows: int = 2, strata: Indices | None = None
) -> Folds:
    """From a count, "loo" or one label per row. None is ten folds, or leave-one-out for under ten rows.

    A count of folds shares out each of the `strata`, such as classes, as evenly as it can.
    """
    n, seed = len(data.X), whole_number(seed, "seed")
    if folds is None:
        folds = DEFAULT_FOLDS if n >= DEFAULT_FOLDS else "loo"
    if isinstance(folds, str):
        if folds != "loo":
            raise refusal(folds, "folds", "a count, 'loo' or one label for each row")
        made = Folds(np.arange(n), np.arange(1, n + 1), "loo", seed)
    elif hasattr(folds, "__len__"):
        made = _given(data.per_row(folds, "folds"), seed)
    elif whole_number(folds, "folds", least=2) > n:
        raise InputError(
            f"{folds:,} folds need at least as many rows, but there are {n:,}; use fewer, or 'loo'"
        )
    else:
        made = _shuffled(n, int(folds), seed, strata)
    if made.fewest_training_rows < least_training_rows:
        raise InputError(
            f"fold {str(made.names[made.sizes.argmax()])!r} leaves only "
            f"{count(made.fewest_training_rows, 'training row')} of {n:,}, "
            f"and cross-validation needs at least {least_training_rows}"
        )
    return made


def _shuffled(n: int, folds: int, seed: int, strata: Indices | None = None) -> Folds:
    """The rows are shuffled, sorted by any strata, and dealt out in turn."""
    turns = np.random.default_rng(seed).permutation(n)
    if strata is not None:
        turns = np.lexsort((turns, strata)).argsort()
    return Folds(turns % folds, np.arange(1, folds + 1), "shuffled" if strata is None else "stratified", seed)


def _given(labels: list[Any], seed: int) -> Folds:
    numbers: dict[Any, int] = {}
    try:
        index = np.array([numbers.setdefault(label, len(numbers)) for label in labels])
    except TypeError:
        raise InputError("each label in folds must be one number or one piece of text") from None
    names = np.fromiter(numbers, dtype=object)
    if not all(isinstance(name, int | float | np.number) for name in names):
        plain = (name if isinstance(name, int | float) else str(name) for name in names)  # dates become text
        return Folds(index, np.fromiter(plain, dtype=object), "given", seed)
    return Folds(index, np.array(names.tolist()), "given", seed)
