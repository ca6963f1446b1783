"""`compare`: PLS against its rivals on the same folds, each tuned without sight of the held-out rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nipals.analyses.rivals.ridge import Training, least_squares
from nipals.analyses.rivals.subsets import MOST_EXACT
from nipals.analyses.rivals.tuning import tune
from nipals.analyses.validation.folds import make_folds
from nipals.analyses.validation.scoring import Validated, score
from nipals.base.arrays import TINY, Array, read_only
from nipals.base.errors import InputError
from nipals.base.progress import progress
from nipals.base.wording import count
from nipals.core.data import Data, Missing, pair
from nipals.core.scaling import constant_note, standardized
from nipals.core.settings import Scale, Settings

METHODS = ("ols", "subset", "ridge", "lasso", "pcr", "pls")
LEVEL = 0.05
MOST_FOLDS = 1_000
MOST_RANK = 2_000  # of rows and predictors, the smaller


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Validated):
    """Arrays have one entry for each of `methods`. NaN stands for OLS where it is not determined."""

    chosen: Array  # the size, penalty or number of components, tuned on all rows
    chosen_by_fold: Array  # folds × methods: the same, tuned on each training set
    coef: Array  # methods × p × m, in the data's units
    intercept: Array
    standardized_coef: Array
    remarks: tuple[str, ...]

    methods = METHODS

    def __repr__(self) -> str:
        return f"<Comparison: {self.partition.in_words}, least error by {self.titles[self.errors.best]}>"

    @property
    def subset_is_exact(self) -> bool:
        return self.data.shape[1] <= MOST_EXACT

    @property
    def titles(self) -> tuple[str, ...]:
        subset = "Best subset" if self.subset_is_exact else "Forward selection"
        return ("OLS", subset, "Ridge", "Lasso", "PCR", "PLS")

    @property
    def best(self) -> str:
        """The method with the least pooled error."""
        return METHODS[self.errors.best]

    @cached_property
    def p_values(self) -> Array:
        """Two-sided, for each method's error being the best's, from their differences fold by fold.

        The differences are relative, or one disastrous fold would excuse a method by inflating their spread.
        Training sets overlap, so the variance is raised by 1 + K ÷ (K − 1) (Nadeau and Bengio 2003).
        """
        errors, K = self.errors, len(self.partition)
        each, least = errors.pooled_by_fold, errors.pooled_by_fold[:, [errors.best]]
        gaps = (each - least) / (each + least + TINY)
        behind = np.maximum(errors.shares @ gaps, 0.0)
        spread = errors.standard_error(gaps) * (1 + K / (K - 1)) ** 0.5
        tails = np.array([t_tails(*two, K - 1) for two in zip(behind, spread, strict=True)])
        return read_only(np.where(errors.within(errors.pooled[errors.best]), 1.0, tails))

    @property
    def indistinguishable(self) -> tuple[str, ...]:
        """The other methods that these data cannot tell from the best, at the 5% level."""
        return tuple(m for m, p in zip(METHODS, self.p_values, strict=True) if p >= LEVEL and m != self.best)

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.data.notes, *self.remarks)


def compare(
    X: Any, Y: Any, *, folds: Any = None, scale: Scale = True, seed: int = 0, missing: Missing = "refuse"
) -> Comparison:
    """Cross-validate OLS, subset selection, ridge, lasso, PCR and PLS on X (n×p) and Y (n×m, or n).

    `folds` and `seed` are those of `cross_validate`. Each method is tuned by an inner cross-validation of
    every training set, so its error includes the cost of tuning. The coefficients come from all rows.
    """
    settings = Settings(scale=scale, missing=missing)
    settings.require_plain("a comparison", "scale")
    data = pair(X, Y, missing)
    partition = make_folds(data, folds, seed, least_training_rows=3)
    n, p, m = data.shape
    if len(partition) > MOST_FOLDS:
        raise InputError(f"the limit is {MOST_FOLDS:,} folds in a comparison, not {len(partition):,}")
    if min(n, p) > MOST_RANK:
        raise InputError(f"a comparison needs at most {MOST_RANK:,} rows or predictors, not {n:,} and {p:,}")
    final = tune(data, settings, partition)
    predictions, chosen = np.empty((n, len(METHODS), m)), np.empty((len(partition), len(METHODS)))
    for fold in progress(range(len(partition)), "Comparing"):
        rows, held = partition.split(fold)
        training, coefficients, chosen[fold] = tune(data.take(rows), settings, partition.within(rows))
        predictions[held] = training.predict(data.X[held], coefficients).swapaxes(0, 1)
    x, y = final.training.x, final.training.y
    working = final.coefficients
    varying, fewest = int((~x.constant).sum()), partition.fewest_training_rows
    if varying >= fewest:
        predictions[:, 0] = np.nan
    if varying >= n:
        working[0] = np.nan
    coef = working * (y.unit / x.unit) * y.scale / x.scale[:, None]
    errors, remarks = score(predictions, data.Y, y, partition), _remarks(data, final.training, fewest)
    fitted = (final.settings, chosen, coef, y.mean - x.mean @ coef, standardized(working, x, y))
    return Comparison(data, settings, partition, predictions.swapaxes(0, 1), errors, *fitted, remarks)


def t_tails(mean: float, standard_error: float, freedom: int) -> float:
    """P(|t| ≥ |mean| ÷ standard_error). With t = √freedom·tan θ, the density of θ is cos θ to freedom − 1."""
    nodes, weights = np.polynomial.legendre.leggauss(100)

    def beyond(angle: float) -> float:
        half = (np.pi / 2 - angle) / 2
        return float(half * weights @ np.sin(half * (1 + nodes)) ** (freedom - 1))

    return beyond(np.arctan2(abs(mean), standard_error * freedom**0.5)) / beyond(0.0)


def _remarks(data: Data, training: Training, fewest: int) -> tuple[str, ...]:
    p, remarks = int((~training.x.constant).sum()), []
    if p >= fewest:
        remarks.append(
            f"OLS is not determined, and is not ranked: {count(p, 'predictor')} and an intercept need more "
            f"than {p:,} rows (p ≥ n), and a training set has {fewest:,}."
        )
    elif (rank := least_squares(training)[1]) < p:
        remarks.append(f"The predictors are collinear (rank {rank} of {p}), so OLS is the shortest solution.")
    if data.shape[1] > MOST_EXACT:
        remarks.append(
            f"With more than {MOST_EXACT} predictors, forward selection stands in for best subset."
        )
    return (*remarks, *constant_note(data, training.x, training.y))
