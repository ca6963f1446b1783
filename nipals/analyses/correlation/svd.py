"""The one SVD of PLS correlation: E′F = U·diag(σ)·V′, in working units (see `nipals.core.scaling`)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nipals.base.arrays import Array, Mask, norm
from nipals.base.matrix import Matrix, as_new_rows
from nipals.base.result import Frozen
from nipals.core.rules import NOISE, leading_sign, most_components, noise_level, tied
from nipals.core.scaling import Scaling


@dataclass(frozen=True, eq=False)
class CorrelatedTable(Frozen):
    """One of the two tables, with its part of the solution. The method treats both alike."""

    table: Matrix
    scaled: bool
    scaling: Scaling
    saliences: Array  # one column per dimension

    def working(self) -> Array:
        """The preprocessed table, E or F."""
        return self.scaling.working(self.table.values)

    def latent(self, new_rows: Any) -> Array:
        """The latent variables of other rows with the same columns."""
        table = self.table
        names = None if table.columns is None else table.column_names
        rows = as_new_rows(new_rows, names, len(self.saliences))
        return np.asarray(self.scaling.apply(rows.values) @ self.saliences / (len(table.values) - 1) ** 0.5)


@dataclass(frozen=True, eq=False)
class Spectrum(Frozen):
    """Every singular value of E′F that is more than rounding error, which is at most `noise`."""

    sigma: Array
    noise: float

    @property
    def tied(self) -> Mask:
        """Which dimensions share their singular value with a neighbour."""
        with_next = tied(self.sigma[:-1], self.sigma[1:], self.noise)
        return np.asarray(np.r_[with_next, False] | np.r_[False, with_next])[: len(self.sigma)]


def svd_of_product(E: Array, F: Array) -> tuple[Array, Array, Array]:
    """U, σ and V′ of E′F."""
    if min(E.shape[1], F.shape[1]) <= len(E):
        return np.linalg.svd(E.T @ F, full_matrices=False)
    basis, triangle = np.linalg.qr(F.T)  # E′F would be huge, but its rank is at most n
    U, sigma, Vt = np.linalg.svd(E.T @ triangle.T, full_matrices=False)
    return U, sigma, Vt @ basis.T


def _own_noise(E: Array, F: Array, U: Array, V: Array, x: Scaling, y: Scaling) -> Array:
    """Each dimension's rounding error, in which a column counts by its salience."""
    parts = x.sizes(len(E))[:, None] * U, y.sizes(len(F))[:, None] * V, E @ U, F @ V
    return np.asarray(noise_level(*(np.linalg.norm(part, axis=0) for part in parts)))


def decompose(E: Array, F: Array, x: Scaling, y: Scaling) -> tuple[Array, Spectrum, Array]:
    """U, σ and V, with the stop rule and the sign rule of NIPALS applied to each dimension."""
    n, p, m = len(E), E.shape[1], F.shape[1]
    U, sigma, Vt = svd_of_product(E, F)
    noise = float(noise_level(x.size, y.size, norm(x.lengths), norm(y.lengths)))
    varying = min(p - x.constant.sum(), m - y.constant.sum())
    rank = min(int((sigma > noise).sum()), int(most_components(n, varying)))
    if x.uneven or y.uneven:
        real = sigma[:rank] > _own_noise(E, F, U[:, :rank], Vt[:rank].T, x, y) + NOISE * sigma[0]
        if not real.all():
            rank = int(real.argmin())
            noise = float(sigma[rank])
    signs = leading_sign(Vt[:rank])
    U, V = U[:, :rank] * signs, Vt[:rank].T * signs
    U[x.constant], V[y.constant] = 0.0, 0.0
    return U, Spectrum(sigma[:rank], noise), V
