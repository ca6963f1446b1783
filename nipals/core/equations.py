"""The equations of NIPALS (Abdi 2003), each written once.

They take numpy arrays, where a vector is 1-D, or spreadsheet expressions (`nipals.workbook.formula`), so the
trace, the workbook and the hand checker cannot drift apart. E and F are the residuals before the component.
"""

from typing import Any, NamedTuple

import numpy as np

from nipals.base.arrays import TINY, norm


def unit(v: Any) -> Any:
    """v ÷ ‖v‖. The zero vector stays zero."""
    if not isinstance(v, np.ndarray):
        return v.unit()
    length = norm(v)
    if not 1e-100 < length < 1e100:  # the sum of squares may have overflowed or underflowed
        v = v / max(abs(v).max(), TINY)
        length = max(norm(v), TINY)
    return v / length


def outer(a: Any, b: Any) -> Any:
    """a b′."""
    return a[:, None].dot(b[None, :]) if isinstance(a, np.ndarray) else a @ b.T


def x_weights(E: Any, u: Any) -> Any:
    """w = unit(E′u)."""
    return unit(E.T @ u)


def x_scores(E: Any, w: Any) -> Any:
    """t = unit(Ew)."""
    return unit(E @ w)


def y_weights(F: Any, t: Any) -> Any:
    """c = unit(F′t)."""
    return unit(F.T @ t)


def y_scores(F: Any, c: Any) -> Any:
    """u = Fc."""
    return F @ c


def slope(t: Any, u: Any) -> Any:
    """b = t′u."""
    return t.T @ u


def x_loadings(E: Any, t: Any) -> Any:
    """p = E′t."""
    return E.T @ t


def deflate_x(E: Any, t: Any, p: Any) -> Any:
    """E − t p′."""
    return E - outer(t, p)


def deflate_y(F: Any, b: Any, t: Any, c: Any) -> Any:
    """F − b t c′."""
    return F - b * outer(t, c)


class Vectors(NamedTuple):
    """The four vectors of one pass of the inner loop."""

    w: Any
    t: Any
    c: Any
    u: Any


def from_weights(E: Any, F: Any, w: Any) -> Vectors:
    """The rest of a pass, once w is known."""
    t = x_scores(E, w)
    c = y_weights(F, t)
    return Vectors(w, t, c, y_scores(F, c))
