"""What is read from an OPLS model. Its last component is predictive, and those before are orthogonal."""

import numpy as np

from nipals.base.arrays import TINY, Array
from nipals.core.components import Components
from nipals.core.scaling import Scaling


def importance(loadings: Array) -> Array:
    """The VIP of some components, from their loadings as rows: √(p·Σₖ pⱼₖ² ÷ Σₖ‖pₖ‖²), as in ropls."""
    squares = (loadings**2).sum(axis=0)
    return np.asarray(np.sqrt(len(squares) * squares / (squares.sum() + TINY)))


def s_plot(parts: Components, x: Scaling, rows: int) -> Array:
    """Each column of E₀ against the predictive score Ew: their covariance, and their correlation."""
    if not len(parts.b):
        return np.zeros((len(x.lengths), 2))
    w, p = parts.W[-1], parts.P[-1]
    with np.errstate(over="ignore"):
        covariance = (p @ w) * p / (rows - 1) * x.unit * x.unit
    return np.column_stack([covariance, p / (x.lengths + TINY)])
