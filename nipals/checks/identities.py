"""What each method claims. It is written out here by hand, so that no check uses the equations it checks."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from nipals.base.arrays import TINY, Array
from nipals.core.algebra import Known, Symbol, Term, length, unit
from nipals.core.quantities import b, c, p, q, t, u


class Proof(NamedTuple):
    """w and `partner` are the leading singular vectors of a matrix S, and eigenvectors of its two products.

    `matrix` makes S from E, F and an orthonormal basis of the earlier loadings, as arrays or as spreadsheet
    expressions. The basis is None if it has no column, or if `needs_basis` is false.
    """

    name: str
    products: tuple[str, str]
    partner: str
    matrix: Callable[[Any, Any, Any], Any]
    needs_basis: bool = False


class Deflation(NamedTuple):
    """A residual loses score × loading′, with a score of unit length. `owner` is the quantity at stake."""

    table: str
    residual: str
    score: Term
    loading: Term
    owner: str
    rebuilt: str  # the identity, of all components
    regressed: str  # the same, of one

    def regression_error(self, first: Any, known: Known) -> Any:
        """The scores are orthogonal, so the loading must be that of the `first` table too."""
        return length(_FIRST.T @ self.score - self.loading).value({**known, "first": first})


def unaccounted(before: Any, taken: Any, after: Any) -> Any:
    """Of three lengths, whose squares must add up."""
    return before**2 - taken**2 - after**2


_FIRST = Symbol("first")
X_BY_T = Deflation("X", "E", t, p, "p", "E₀ = TP′ + E", "p is E_0′t")
Y_BY_T = Deflation("Y", "F", t, b * c, "b", "F₀ = T·diag(b)·C′ + F", "bc is F_0′t")
Y_BY_U = Deflation(
    "Y", "F", unit(u), q * length(u), "q", "F₀ = UQ′ + F, with U′U diagonal", "q is F_0′u ÷ u′u"
)


class Claims(NamedTuple):
    proof: Proof
    deflations: tuple[Deflation, ...]
    orthonormal: str  # the letters whose vectors are orthonormal across the components
    by_slopes: bool = False  # w holds slopes, so the proof applies only while all columns are equally long


def _covariances(E: Any, F: Any, basis: Any) -> Any:
    S = E.T @ F
    return S if basis is None else S - basis @ (basis.T @ S)


COVARIANCE = Proof("E′F", ("(F′E)′(F′E)", "(E′F)′(E′F)"), "c", _covariances)
PROJECTED = Proof("(I − VV′)E′F", ("SS′", "S′S"), "c", _covariances, needs_basis=True)
VARIANCE = Proof("E", ("E′E", "EE′"), "t", lambda E, F, basis: E.T)

CLAIMS = {
    "pls": Claims(COVARIANCE, (X_BY_T, Y_BY_T), "wt"),
    "pcr": Claims(VARIANCE, (X_BY_T, Y_BY_T), "wt"),
    "pca": Claims(VARIANCE, (X_BY_T,), "wt"),
    "simpls": Claims(PROJECTED, (X_BY_T, Y_BY_T), "t"),
    "canonical": Claims(COVARIANCE, (X_BY_T, Y_BY_U), "wtc"),
    "opls": Claims(COVARIANCE, (X_BY_T, Y_BY_T), "wt"),  # the proof is of its predictive component
    "islr": Claims(COVARIANCE, (X_BY_T, Y_BY_T), "t", by_slopes=True),
}


def basis_of(loadings: list[Array]) -> tuple[Array | None, float]:
    """An orthonormal basis by LAPACK's QR, and the factor by which it magnifies the loadings' rounding."""
    if not loadings:
        return None, 1.0
    P = np.column_stack(loadings)
    basis, triangle = np.linalg.qr(P)
    magnified = np.linalg.norm(P, axis=0) / (abs(triangle.diagonal()) + TINY)
    return basis * np.copysign(1.0, triangle.diagonal()), float(magnified.max())
