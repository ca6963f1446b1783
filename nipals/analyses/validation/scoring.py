"""The errors of held-out predictions, their standard errors, and the choice among candidates."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nipals.analyses.validation.folds import Folds
from nipals.base.arrays import TINY, Array, Indices, Mask, blocks, read_only
from nipals.base.result import Frozen
from nipals.core.data import Analysis, Data
from nipals.core.scaling import Scaling
from nipals.core.settings import Settings

SAME_ERROR = 1e-10  # root mean squares this close, in standard deviations of Y, differ only by rounding
_CACHE = 2**16


@dataclass(frozen=True, eq=False)
class Errors(Frozen):
    """Mean squared errors, each as a share of its response's variance, so that no unit can overflow them."""

    by_fold: Array  # folds × candidates × m
    shares: Array  # of the rows, in each fold
    spread: Array  # each response's standard deviation (divisor n), and 0 if it is constant

    @cached_property
    def relative(self) -> Array:
        """PRESS ÷ TSS, for each candidate and response."""
        return read_only(np.einsum("f,fkj->kj", self.shares, self.by_fold))

    @cached_property
    def pooled_by_fold(self) -> Array:
        """The mean over the responses that vary."""
        return read_only(self.by_fold.sum(axis=-1) / max(1, int(np.count_nonzero(self.spread))))

    @cached_property
    def pooled(self) -> Array:
        return read_only(self.shares @ self.pooled_by_fold)

    @cached_property
    def pooled_se(self) -> Array:
        return read_only(self.standard_error(self.pooled_by_fold))

    @property
    def best(self) -> int:
        """The first candidate with the least pooled error."""
        return int(self.within(np.nanmin(self.pooled)).argmax())

    @property
    def one_sigma(self) -> int:
        """The first candidate within one standard error of the best."""
        return int(self.within(self.pooled[self.best] + self.pooled_se[self.best]).argmax())

    def standard_error(self, by_fold: Array) -> Array:
        """Of the mean over K folds, weighted by their sizes: √(Σ share·(value − mean)² ÷ (K − 1))."""
        flat = by_fold.reshape(len(by_fold), -1)
        with np.errstate(over="ignore", invalid="ignore"):
            variance = self.shares @ (flat - self.shares @ flat) ** 2
        return np.asarray(np.sqrt(variance / (len(flat) - 1))).reshape(by_fold.shape[1:])

    def within(self, limit: float) -> Mask:
        """The candidates whose pooled error is at most `limit`, but for rounding."""
        return np.asarray(np.sqrt(self.pooled) <= limit**0.5 + SAME_ERROR)


@dataclass(frozen=True, eq=False, repr=False)
class Validated(Analysis):
    """Candidate models judged on the same folds. Tables are candidates × responses."""

    data: Data
    settings: Settings
    partition: Folds
    predictions: Array  # candidates × n × m: each row as predicted without its fold
    errors: Errors

    @property
    def folds(self) -> NDArray[Any]:
        """Each row's fold: the caller's label, or a number from 1."""
        return self.partition.labels

    @cached_property
    def press(self) -> Array:
        """The sum of squared held-out errors, in the data's units."""
        with np.errstate(over="ignore"):
            return read_only((~np.isnan(self.data.Y)).sum(axis=0) * self.rmsep**2)

    @cached_property
    def rmsep(self) -> Array:
        """√(PRESS ÷ n)."""
        return read_only(np.sqrt(self.errors.relative) * self.errors.spread)

    @cached_property
    def rmsep_se(self) -> Array:
        """By the delta method: the standard error of the mean square, over twice its root."""
        errors = self.errors
        root = np.sqrt(errors.relative)
        return read_only(errors.standard_error(errors.by_fold) / (2 * root + TINY) * errors.spread)

    @cached_property
    def q2(self) -> Array:
        """1 − PRESS ÷ TSS, with TSS about the mean of all rows. NaN for a constant response."""
        return read_only(np.where(self.errors.spread > 0, 1 - self.errors.relative, np.nan))

    @property
    def pooled(self) -> Array:
        """PRESS ÷ TSS, averaged over the responses that vary, so that their units do not decide."""
        return self.errors.pooled

    @property
    def pooled_se(self) -> Array:
        return self.errors.pooled_se


def score(predictions: Array, Y: Array, y: Scaling, folds: Folds) -> Errors:
    """The errors of `predictions`, which are rows × candidates × m. `y` describes the whole of Y."""
    n, candidates, m = predictions.shape
    blanks = np.isnan(Y)
    counts = n - np.count_nonzero(blanks, axis=0)
    spread = y.lengths * y.unit * y.scale / counts**0.5
    weight = np.divide((n / counts) ** 0.5, spread, out=np.zeros(m), where=spread > 0)  # for means over n
    sums = np.zeros((len(folds), candidates, m))
    with np.errstate(over="ignore"):
        for block in blocks(n, candidates * m, _CACHE):
            rows = folds.order[block]
            squares = predictions.take(rows, axis=0)
            squares -= Y[rows, None]
            squares *= weight
            if counts.min() < n:
                np.copyto(squares, 0.0, where=blanks[rows, None])
            _add_by_fold(sums, np.square(squares, out=squares), folds.index[rows])
    sums /= folds.sizes[:, None, None]
    return Errors(sums, folds.sizes / n, spread)


def _add_by_fold(sums: Array, squares: Array, fold: Indices) -> None:
    """Add each row of `squares` to its fold's sum. The rows come fold after fold."""
    present = sums[fold[0] : fold[-1] + 1]
    if len(present) == len(squares):
        present += squares
    elif len(present) == 1:
        present += squares.sum(axis=0)
    else:
        present += np.add.reduceat(squares, np.searchsorted(fold, np.arange(fold[0], fold[-1] + 1)))
