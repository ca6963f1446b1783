"""Each rival's size, penalty or number of components, chosen by cross-validation within one training set."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nipals.analyses.rivals.lasso import BATCH, lasso_paths
from nipals.analyses.rivals.ridge import Path, Training, least_squares, pcr_path, ridge_path
from nipals.analyses.rivals.subsets import subset_path
from nipals.analyses.validation.choice import is_far_enough, ranges_to_try
from nipals.analyses.validation.cross_validation import validate_data
from nipals.analyses.validation.folds import Folds
from nipals.analyses.validation.scoring import Errors
from nipals.base.arrays import Array, blocks
from nipals.base.progress import progress
from nipals.core.data import Data
from nipals.core.fast.factoring import shortened
from nipals.core.fast.fit import fit_data
from nipals.core.fast.kernel import AMPLIFICATION
from nipals.core.settings import Settings

type _Pick = tuple[Array, float]  # the coefficients, and the setting that gave them


class Tuned(NamedTuple):
    """One training set, and the models chosen on it: OLS, subset, ridge, lasso, PCR and PLS."""

    training: Training
    coefficients: Array  # methods × p × m, in working units
    settings: Array


def tune(data: Data, settings: Settings, folds: Folds) -> Tuned:
    """Choose each method's setting by cross-validation over `folds`, and fit it to all of `data`."""
    training = Training.of(data, settings)
    y, paths = training.y, next(_paths([training]))
    spread = y.lengths * y.unit * y.scale / training.rows**0.5
    by_fold: list[list[Array]] = [[] for _ in paths]
    of_pcr: list[Array] = []
    for batch in progress(list(blocks(len(folds), training.E.size * len(spread), BATCH)), "Tuning"):
        splits = [folds.split(fold) for fold in range(len(folds))[batch]]
        inners = [Training.of(data.take(rows), settings) for rows, _ in splits]
        for (_, held), inner, own_paths in zip(splits, inners, _paths(inners), strict=True):
            test = _Test(inner, data.X[held], data.Y[held], spread)
            for path, whole, found in zip(own_paths, paths, by_fold, strict=True):
                found.append(test.errors(path, len(whole.settings)))
            if (components := pcr_path(inner)) is not None:  # it shares the SVD of ridge
                of_pcr.append(test.errors(components, training.most + 1))

    shares, picks = folds.sizes / training.rows, [(least_squares(training)[0], np.nan)]
    for (coefficients, values), found in zip(paths, by_fold, strict=True):
        best = Errors(np.array(found), shares, spread).best
        picks.append((coefficients[best], values[best]))
    known = Errors(np.array(of_pcr), shares, spread) if len(of_pcr) == len(folds) else None
    picks.append(_pcr(data, Settings("pcr", settings.scale), folds, training, known))
    picks.append(_fitted(data, settings, validate_data(data, settings, folds, None).best))
    return Tuned(training, *map(np.array, zip(*picks, strict=True)))


def _paths(trainings: list[Training]) -> Iterator[tuple[Path, Path, Path]]:
    return zip(map(subset_path, trainings), map(ridge_path, trainings), lasso_paths(trainings), strict=True)


class _Test:
    """Held-out rows, shortened as a training set is. Y is in units of its `spread`."""

    @np.errstate(over="ignore")
    def __init__(self, training: Training, X: Array, Y: Array, spread: Array) -> None:
        y, spread = training.y, np.where(spread > 0, spread, np.inf)
        both = shortened(np.hstack([training.x.working(X), (Y - y.origin - y.remainder) / spread]))
        self.E, self.F = np.hsplit(both, [X.shape[1]])
        self.rows, self.unit = len(X), y.scale * y.unit / spread

    @np.errstate(over="ignore")
    def errors(self, path: Path, candidates: int) -> Array:
        """Mean squares, candidates × m. A fold of lower rank repeats its last candidate."""
        residuals = np.tensordot(path.coefficients, self.E, (1, 1))
        residuals *= self.unit[:, None]
        residuals -= self.F.T
        return np.asarray(np.vecdot(residuals, residuals) / self.rows).take(range(candidates), 0, mode="clip")


def _pcr(data: Data, settings: Settings, folds: Folds, training: Training, known: Errors | None) -> _Pick:
    """What `fit` would choose. Its own routes decide wherever the SVDs of ridge leave doubt."""
    best = validate_data(data, settings, folds, None).best if known is None else _searched(known, settings)
    path, squares = pcr_path(training), np.append(training.svd.sigma, 0.0) ** 2
    if path and 0 < best < len(path.settings):
        gap = squares[best - 1] - squares[best]
        if squares[0] < AMPLIFICATION * gap:
            return path.coefficients[best], best
    return _fitted(data, settings, best)


def _fitted(data: Data, settings: Settings, wanted: int) -> _Pick:
    model = fit_data(data, settings, wanted)
    parts = model.components
    return parts.R.T * parts.b @ parts.C, model.n_components


def _searched(errors: Errors, settings: Settings) -> int:
    """The best number of components within the range at which `cross_validate` would stop looking."""
    for tried in ranges_to_try(settings, errors.by_fold.shape[1] - 1):
        best = replace(errors, by_fold=errors.by_fold[:, : tried + 1]).best
        if is_far_enough(best, tried):
            break
    return best
