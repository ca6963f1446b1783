"""What rounding does to the rows on their way through the steps of `preprocess`."""

from dataclasses import replace

import numpy as np

from nipals.base.arrays import Array
from nipals.base.matrix import Matrix
from nipals.checks.hand import rounding
from nipals.checks.hand.precision import Precision
from nipals.core.preprocessing import Preprocessor
from nipals.core.row_steps import Msc, Snv, step_named


def rounding_errors(raw: Matrix, preprocessor: Preprocessor, precision: Precision) -> Array:
    """How far each replay of the preprocessed X lies from the exact one. It is 0 in the blanks."""
    X = np.repeat(raw.values[None], rounding.REPLAYS, axis=0)
    for number, reference in enumerate(preprocessor.references):
        step, key = step_named(preprocessor.steps[number]), f"step {number}"
        rows = replace(raw, values=X.reshape(-1, X.shape[2]), rows=None)
        before, X = X, step.apply(rows, reference).reshape(X.shape)
        if isinstance(step, Snv | Msc):
            X = X + _from_offset_and_divisor(before[0], X[0], precision, key)
        X = rounding.worked(X, precision.working_unit(np.nan_to_num(X[0])), key)
    return np.asarray(np.nan_to_num(X - X[0]))


def _from_offset_and_divisor(before: Array, after: Array, precision: Precision, key: str) -> Array:
    """These steps make each row (x − offset) ÷ divisor, and both of those are rounded too."""
    divisor = np.nanstd(before, axis=1, keepdims=True) / np.nanstd(after, axis=1, keepdims=True)
    offset = np.nanmean(before - divisor * after, axis=1, keepdims=True)
    shift, stretch = (
        rounding.worked(values[None], precision.working_unit(values), f"{key} {name}") - values
        for name, values in (("offset", offset), ("divisor", divisor))
    )
    return np.asarray(-(shift + stretch * after) / divisor)
