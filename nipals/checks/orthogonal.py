"""What `verify` adds for OPLS."""

from dataclasses import replace

import numpy as np

from nipals.base.arrays import TINY, Array, norm
from nipals.checks.report import Finding, measured
from nipals.core.fast.fit import fit_data
from nipals.core.fast.kernel import AMPLIFICATION
from nipals.core.methods import PLS
from nipals.core.model import Model
from nipals.core.steps import Step


def weights(step: Step, E: Array, F: Array, drift: float) -> Finding:
    """An orthogonal w is the second vector of an orthonormal basis, by LAPACK's QR, of E′y and E′EE′y."""
    expected, gain = second_direction(E, F)
    check = "the part of E′EE′y that is orthogonal to E′y"
    return measured(f"w_{step.number}", check, norm(step.w - expected), drift * gain)


def second_direction(E: Array, F: Array) -> tuple[Array, float]:
    """That vector, and the factor by which it magnifies the rounding error of E and F."""
    first = E.T @ F[:, 0]
    size = norm(first) + TINY
    basis, triangle = np.linalg.qr(np.column_stack([first / size, E.T @ (E @ first / size)]))
    gain = norm(E) ** 2 / (abs(triangle[1, 1]) + TINY) * norm(E) * norm(F) / size
    return basis[:, 1] * np.sign(triangle[1, 1]), gain


def predicts_as_pls(model: Model, drift: float) -> Finding:
    """PLS comes by its own kernel. The coefficients are compared, so this holds for any new row too."""
    pls = fit_data(model.data, replace(model.settings, method=PLS.name), model.n_components)
    ours, theirs = model.standardized_coef, pls.standardized_coef
    conditioning = 1 + norm(pls.components.R * model.x_scaling.lengths)
    tolerance = drift * conditioning + AMPLIFICATION * 1e-15
    check = "it predicts as PLS does with as many components"
    return measured("coef", check, norm(ours - theirs) / (norm(theirs) + TINY), tolerance)
