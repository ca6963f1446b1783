"""Many shuffles of Y fitted at once, fold by fold.

X is the same in every shuffle, so each fold's E₀ is turned to its principal axes once. PLS does not notice
the turn, E₀′E₀ becomes diagonal, and there are fewer axes than rows however many predictors there are. The
shuffles are then a batch for the kernel of `fit`.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nipals.analyses.validation.folds import Folds
from nipals.base.arrays import Array, Indices, blocks, norm
from nipals.base.progress import progress
from nipals.core.data import Data
from nipals.core.fast import kernel
from nipals.core.fast.factoring import thin_svd
from nipals.core.preprocessing import learn
from nipals.core.rules import most_components, pcr_noise_level
from nipals.core.scaling import divisor, survey
from nipals.core.settings import Settings

_CHUNK = 2**18  # numbers in one of the kernel's arrays
_CONSTANT = 1e-12  # a variance of this share of the mean square is rounding error


class Turned(NamedTuple):
    """One fold's rows on the principal axes of its training rows, in working units."""

    number: int
    held: Indices
    weights: Array  # n: 1 for a training row, and 0 for a held-out one
    E: Array  # n × axes, with 0 in the held-out rows
    H: Array  # the held-out rows
    eigenvalues: Array


class Fits(NamedTuple):
    """One fold's model for each shuffle. A row e is predicted as mean + Σₖ (e·rₖ)·stepₖ."""

    R: Array  # shuffles × components × axes; 0 past a shuffle's last component
    steps: Array  # shuffles × components × m
    mean: Array  # shuffles × m
    held: Array  # shuffles × m × held-out rows: the values to predict


def can_batch(data: Data, settings: Settings) -> bool:
    return settings.equations(data.has_blanks).shortcut is not None


def turned_folds(data: Data, settings: Settings, folds: Folds) -> Iterator[Turned]:
    """Each fold is preprocessed and scaled from its own training rows."""
    for number in progress(range(len(folds)), "Cross-validating the shuffles"):
        training, held = folds.split(number)
        preprocessor, prepared = learn(data.take(training), settings)
        x = survey(prepared.x, settings.x_power, settings.ddof).scaling
        E, H = x.working(prepared.X), x.working(preprocessor.apply(data.x.take(held)).values)
        left, sigma, axes = thin_svd(E, max(1, most_components(len(E), np.count_nonzero(x.lengths))))
        kept = slice(max(1, int(np.count_nonzero(sigma > pcr_noise_level(x.size, norm(E), sum(E.shape))))))
        turned = np.zeros((len(folds.index), kept.stop))
        turned[training] = left[:, kept] * sigma[kept]
        yield Turned(number, held, 1.0 * (folds.index != number), turned, H @ axes[kept].T, sigma[kept] ** 2)


def fits(
    fold: Turned, Y: Array, settings: Settings, most: int, cost: int = 0
) -> Iterator[tuple[slice, Fits]]:
    """Fit Y, which is shuffles × m × n, in chunks. The caller needs `cost` numbers for each component."""
    count, m, n = Y.shape
    flat, rows = Y.reshape(-1, n), fold.weights.sum()
    mean = (flat @ fold.weights).reshape(count, m) / rows
    held = Y.take(fold.held, axis=2)
    about_zero = np.vecdot(Y, Y) - np.vecdot(held, held)
    squares = about_zero - rows * mean**2
    varies = squares > _CONSTANT * about_zero
    scale = divisor(np.sqrt(np.where(varies, squares, 1.0)), settings.y_power)
    S = (flat @ fold.E).reshape(count, m, -1) * (varies / scale)[..., None]
    y_squares = (squares * varies / scale**2).sum(axis=1)
    for part in blocks(count, (most + m) * max(len(fold.eigenvalues), most, cost), _CHUNK):
        R, Q = _solved(fold, S[part], y_squares[part], settings, most)
        yield part, Fits(R, Q * scale[part, None], mean[part], held[part])


def _solved(fold: Turned, S: Array, y_squares: Array, settings: Settings, most: int) -> tuple[Array, Array]:
    """R and Q. The kernel's doubts concern a full E₀′E₀, so the caller checks against refitting instead."""
    values, ones = fold.eigenvalues, np.ones(len(S))
    problem = kernel.Problem(
        S=S,
        gram_times=lambda r: r * values,
        principal_axes=lambda k: (np.append(values, 0.0)[: k + 1], np.eye(k, len(values))),
        error_weights=None,
        x_squares=values.sum() * ones,
        y_squares=y_squares,
        x_size=values.sum() ** 0.5 * ones,
        y_size=np.sqrt(y_squares),
        most=np.full(len(S), len(values)),
    )
    solution = kernel.solve(problem, settings.definition, most)
    unused = np.arange(solution.R.shape[1]) >= solution.found[:, None]
    solution.R[unused], solution.Q[unused] = 0.0, 0.0
    return solution.R, solution.Q


def times(R: Array, rows: Array) -> Array:
    """Shuffles × components × rows: the scores of `rows`, as one matrix product."""
    return np.asarray((R.reshape(-1, R.shape[2]) @ rows.T).reshape(*R.shape[:2], -1))


def up_to(curves: Array, length: int) -> Array:
    """Along the second axis, a fold that runs out of components repeats its last value."""
    return curves.take(range(length), axis=1, mode="clip")
