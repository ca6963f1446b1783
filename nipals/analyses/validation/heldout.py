"""Held-out predictions for every number of components, from many folds at a time.

The tables are centred once. A fold's means, sums of squares and F′E are the whole table's less those of its
held-out rows, and its centring and scaling are applied to r instead of to X. A fold is refitted from its own
rows if that subtraction loses digits, or if the kernel cannot vouch for it.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from nipals.analyses.validation.folds import Folds
from nipals.base.arrays import Array, Indices, Mask, blocks
from nipals.base.matrix import Matrix
from nipals.base.progress import progress
from nipals.core.data import Data
from nipals.core.fast import kernel
from nipals.core.fast.fit import fit_data, leading_eigenpairs, wide_axes
from nipals.core.methods import PLS
from nipals.core.model import Model
from nipals.core.preprocessing import learn
from nipals.core.rules import constant_range, most_components, table_size
from nipals.core.scaling import Centred, Survey, centre, divisor, survey
from nipals.core.settings import Settings

_LEAST_LEFT = 1e-2  # of a column's sum of squares, for a subtraction to be trusted
_CACHE, _MEMORY = 2**20, 2**24  # the numbers in a batch: as many as stay in cache, and at most
_FULL_SPEED = 32  # the folds in a batch that bring a matrix product near its full speed


def held_out_predictions(
    data: Data, x: Survey, y: Centred, settings: Settings, folds: Folds, wanted: int
) -> Array:
    """n × (wanted + 1) × m: each row as predicted without its fold, by 0 to `wanted` components."""
    if settings.preprocess and not any(step.learns for step in settings.row_steps):  # the same in every fold
        data, settings = learn(data, settings)[1], replace(settings, preprocess=())
        x = survey(data.x, settings.x_power, settings.ddof)
    if settings.definition.earlier:  # its stages change no prediction, as `verify` shows
        settings = replace(settings, method=PLS.name)
    if not data.has_blanks:
        settings = replace(settings, missing="refuse")
    n, _, m = data.shape
    predictions = np.empty((n, (wanted + 1) * m))  # numpy moves flat rows much faster
    doubtful = list(range(len(folds)))
    if settings.equations(data.has_blanks).shortcut and not settings.preprocess and wanted and x.factor.any():
        whole, doubtful = _Whole(data, x, y, settings, folds, wanted), []
        for batch in progress(whole.batches(), "Cross-validating"):
            doubtful += batch[~_Batch(whole, batch).predict(predictions)].tolist()
    for fold in progress(doubtful, "Refitting folds"):
        training, held = folds.split(fold)
        model = fit_data(data.take(training), settings, wanted)
        predictions[held] = _by_each_count(model, data.x.take(held), wanted)
    return predictions.reshape(n, wanted + 1, m)


def _by_each_count(model: Model, rows: Matrix, wanted: int) -> Array:
    """The predictions of `rows` by 0 to `wanted` components, side by side."""
    Z = model.x_scaling.apply(model.preprocessor.apply(rows).values)
    if not model.is_nested:
        return np.hstack([model.first(k).rule.predicted(Z) for k in range(wanted + 1)])
    steps = (model.C * model.b).T * model.y_scaling.scale
    return np.asarray(
        np.c_[Z @ model.R, np.ones(len(Z))] @ _running_sums(steps, model.y_scaling.mean, wanted)
    )


def _running_sums(steps: Array, mean: Array, wanted: int) -> Array:
    """What takes scores, and a 1, to mean + Σₖ tₖ·stepₖ over 0 to `wanted` components, side by side."""
    found, m = steps.shape[-2:]
    included = np.arange(found + 1)[:, None] < np.arange((wanted + 1) * m) // m
    included[-1] = True
    return np.asarray(np.tile(np.concatenate([steps, mean[..., None, :]], axis=-2), wanted + 1) * included)


class _Whole:
    """What all folds share."""

    def __init__(
        self, data: Data, x: Survey, y: Centred, settings: Settings, folds: Folds, wanted: int
    ) -> None:
        self.x, self.y, self.settings, self.folds, self.wanted = x, y, settings, folds, wanted
        n, p, _ = self.shape = data.shape
        self.needs_axes = not settings.definition.follows_y  # the principal axes of each fold
        self.x_epsilon, self.y_epsilon = data.x.epsilon, data.y.epsilon
        self._table, self._origin = data.X, x.scaling.origin
        if x.delicate.any():
            self._table, self._origin = centre(data.x, settings.x_power, settings.ddof).values, np.zeros(p)
        self.y_sums = np.ones(n) @ y.values
        self.y_and_ones = np.hstack([y.values, np.ones((n, 1))])  # one pass over X gives F′E and the sums
        self.most = int(min(wanted, most_components(n, np.count_nonzero(x.factor))))
        # In multiplications per column: forming E′E and using it, against two passes over E for each product.
        # A pass serves a whole batch, but costs as much as for 16 folds however few there are.
        products = self.most * len(folds)
        by_gram, by_rows = p * (n / 2 + products), 2 * n * self.most * max(len(folds), 16)
        self.by_gram = p <= n if self.needs_axes else p <= 2 * n and by_gram < by_rows

    def gather(self, rows: Indices, real: Mask, out: Array | None = None) -> Array:
        """The deviations of some rows of X, with zeros in place of those that are not `real`."""
        H = self._table.take(rows, 0, out, mode="clip")  # the default mode would copy through a buffer
        H -= self._origin
        H[~real] = 0.0
        return H

    @cached_property
    def Z(self) -> Array:
        """The deviations of all rows."""
        return self._table - self._origin

    @cached_property
    def gram(self) -> Array:
        return np.asarray(self.Z.T @ self.Z)

    @cached_property
    def cross(self) -> Array:
        return np.asarray(self.y_and_ones.T @ self.Z)

    def batches(self) -> list[Indices]:
        n, p, m = self.shape
        of_fold = p * (3 * self.most + 2 * m + 8) + self.most * self.wanted * m + (0 if self.by_gram else n)
        if self.needs_axes:
            of_fold += 3 * p * min(n, p)
        of_row = p + m
        budget = min(max(_CACHE, _FULL_SPEED * of_fold), _MEMORY)
        if len(self.folds) * of_fold <= budget:  # one batch, unless its padding would outweigh the table
            budget += 2 * n * of_row
        return list(self.folds.batches(of_fold, of_row, budget))


class _Training:
    """One table's training rows in each fold of a batch: E₀ is (values − mean)·factor, in working units."""

    def __init__(
        self,
        table: Survey | Centred,
        epsilon: Array | float,
        n: int,
        power: float,
        count: Array,
        sums: Array,
        held: tuple[Array, Array],
    ) -> None:
        """`count` is of training rows, `sums` is over all rows, and `held` has held-out sums and squares."""
        self.mean = (sums - held[0]) / count
        self.shift = self.mean - sums / n  # from the whole table's mean
        about_zero = table.squares + sums**2 / n
        squares = about_zero - held[1] - count * self.mean**2
        varies = table.factor > 0
        # With less than this left, digits are lost, or the column may be constant in this fold.
        least = _LEAST_LEFT * about_zero + n * (constant_range(epsilon) * table.offset) ** 2
        lost = squares <= least
        self.sound = np.asarray(~(lost & varies).any(axis=1))
        squares[lost] = 1.0
        self.factor: Array = table.factor * divisor(np.sqrt(table.squares / squares), power)
        weights = self.factor**2
        self.error_weights = about_zero * weights
        self.squares = np.vecdot(squares, weights)
        self.size = np.sqrt(self.squares + count[:, 0] * np.vecdot((table.offset + self.shift) ** 2, weights))
        if table.scaling.uneven:
            self.size = table_size(np.sqrt((squares + count * (table.offset + self.shift) ** 2) * weights))


class _Batch:
    """Some folds, with their held-out rows H padded to one length by rows of zeros."""

    def __init__(self, whole: _Whole, batch: Indices) -> None:
        folds, settings = whole.folds, whole.settings
        position = np.arange(folds.sizes[batch].max())
        self.whole, self.is_every_fold = whole, len(batch) == len(folds)
        self.real = position < folds.sizes[batch, None]
        self.rows = folds.order[folds.starts[batch, None] + position * self.real]
        self.count = count = len(folds.index) - folds.sizes[batch, None].astype(float)
        p = len(whole.x.factor)
        self.has_grams = whole.by_gram and (2 * len(position) >= p or whole.needs_axes)
        F = whole.y_and_ones.take(self.rows, axis=0)
        F[~self.real] = 0.0
        self.held_cross, x_squares = np.empty((len(batch), F.shape[2], p)), np.empty((len(batch), p))
        self.grams = G = np.empty((len(batch), p, p) if self.has_grams else (0, p, p))
        for part, H in self._pieces():
            np.matmul(F[part].mT, H, out=self.held_cross[part])
            if self.has_grams:
                x_squares[part] = np.matmul(H.mT, H, out=G[part]).diagonal(0, 1, 2)
            else:
                x_squares[part] = np.einsum("fij,fij->fj", H, H)
        if self.has_grams:
            np.subtract(G.sum(axis=0) if self.is_every_fold else whole.gram, G, out=G)
        self.cross = self.held_cross.sum(axis=0) if self.is_every_fold else whole.cross
        self.x = _Training(
            whole.x,
            whole.x_epsilon,
            whole.shape[0],
            settings.x_power,
            count,
            self.cross[-1],
            (self.held_cross[:, -1], x_squares),
        )
        F = F[..., :-1]
        held = np.ones(len(position)) @ F, np.einsum("fij,fij->fj", F, F)
        self.y = _Training(
            whole.y, whole.y_epsilon, whole.shape[0], settings.y_power, count, whole.y_sums, held
        )

    def predict(self, predictions: Array) -> Mask:
        """Fill in the held-out rows of `predictions`, and say which folds can be trusted."""
        whole, x, y = self.whole, self.x, self.y
        sound: Mask = x.sound & y.sound
        if not sound.any():
            return sound
        solution = kernel.solve(self._problem(), whole.settings.definition, whole.wanted)
        scaling = whole.y.scaling
        to_data = whole.y.factor * scaling.scale * scaling.unit
        means = scaling.mean + y.shift * to_data
        R, Q = solution.R, solution.Q
        unused = np.arange(R.shape[1]) >= solution.found[:, None]
        R[unused], Q[unused] = 0.0, 0.0
        with np.errstate(all="ignore"):  # the numbers of a fold that is not trusted will be replaced
            R *= x.factor[:, None]
            T = np.ones((*self.rows.shape, R.shape[1] + 1))
            centres = np.matvec(R, x.mean)[:, None]
            for part, H in self._pieces():
                np.subtract(H @ R[part].mT, centres[part], out=T[part, :, :-1])
            Q *= np.divide(to_data, y.factor, out=np.zeros_like(means), where=y.factor > 0)[:, None]
            self._store(T, _running_sums(Q, means, whole.wanted), predictions)
        return np.asarray(sound & solution.trusted)

    @cached_property
    def H(self) -> Array:
        return self.whole.gather(self.rows, self.real)

    def _pieces(self) -> Iterator[tuple[slice, Array]]:
        """H, a few folds at a time. Large folds are gathered afresh, which beats holding a copy of X."""
        size = self.rows.shape[1] * len(self.whole.x.factor)
        if not self.has_grams or len(self.rows) * size <= _CACHE:
            yield slice(None), self.H
            return
        H = None
        for part in blocks(len(self.rows), size, _CACHE // 2):
            rows = self.rows[part]
            H = self.whole.gather(rows, self.real[part], None if H is None else H[: len(rows)])
            yield part, H

    def _store(self, T: Array, sums: Array, predictions: Array) -> None:
        length = max(1, _CACHE // 4 // (len(T) * predictions[0].size))
        for start in range(0, T.shape[1], length):
            part = np.s_[:, start : start + length]
            values, real = T[part] @ sums, self.real[part]
            if real.all():
                predictions[self.rows[part]] = values
            else:
                predictions[self.rows[part][real]] = values[real]

    def _problem(self) -> kernel.Problem:
        whole, x, y = self.whole, self.x, self.y
        S = (self.count * y.mean)[..., None] * x.mean[:, None]
        S += self.held_cross[:, :-1]
        np.subtract(self.cross[:-1], S, out=S)
        S *= y.factor[..., None]
        S *= x.factor[:, None]
        return kernel.Problem(
            S=S,
            gram_times=self._gram_times,
            principal_axes=self._principal_axes,
            error_weights=x.error_weights,
            x_squares=x.squares,
            y_squares=y.squares,
            x_size=x.size,
            y_size=y.size,
            most=most_components(self.count[:, 0], np.count_nonzero(whole.x.factor)),
        )

    def _gram_times(self, r: Array) -> Array:
        """Each fold's E₀′E₀r."""
        x = self.x
        r = r * x.factor
        mean_score = np.vecdot(r, x.mean)[:, None]
        if not self.whole.by_gram:  # wide tables: the scores of all rows, with the held-out ones set to zero
            t = r @ self.whole.Z.T
            t -= mean_score
            t[np.arange(len(t))[:, None], self.rows] = 0.0
            g = t @ self.whole.Z
        else:
            if self.has_grams:  # large folds: each one's own E′E
                g = np.matvec(self.grams, r)
            else:  # small folds: one E′E for all, less the held-out rows
                g = r @ self.whole.gram
                H = self.H
                t = np.matvec(H, r)
                g -= t * H[:, 0] if t.shape[1] == 1 else np.vecmat(t, H)  # vecmat is slow on one row
            g -= self.count * mean_score * x.mean
        g *= x.factor
        return np.asarray(g)

    def _principal_axes(self, count: int) -> tuple[Array, Array]:
        x = self.x
        if self.has_grams:
            G = self.grams - (self.count * x.mean)[..., None] * x.mean[:, None]
            return leading_eigenpairs(G * x.factor[..., None] * x.factor[:, None], count)
        E = self.whole.Z - x.mean[:, None]
        E *= x.factor[:, None]
        E[np.arange(len(E))[:, None], self.rows] = 0.0
        return wide_axes(E, count)
