"""How many components are tried, and how one number is chosen from their held-out errors."""

from collections.abc import Iterator
from typing import Any, Literal, get_args

import numpy as np

from nipals.analyses.validation.folds import Folds
from nipals.base.arguments import refusal, whole_number
from nipals.base.arrays import Array, Indices, blocks
from nipals.core.data import Data
from nipals.core.rules import most_components
from nipals.core.settings import Settings

Choice = Literal["cv", "1se"]  # the least error, or the fewest components within one standard error of it
Count = int | Choice
CHOICES: tuple[Choice, ...] = get_args(Choice)

FIRST_SEARCH = 20  # the components tried first, when no number is given
FIRST_BLIND_SEARCH = 100  # the same where they ignore Y, so that a late one may matter most
SIGN_FLIPS, SIGN_FLIP_LEVEL = 999, 0.01  # of van der Voet's test, as in R's pls
SAME_SCORE = 1e-10  # scores this close differ only by rounding


def count_or_choice(n_components: Any, least: int = 0) -> Count:
    """The argument `n_components`, checked."""
    if not isinstance(n_components, str):
        return whole_number(n_components, "n_components", least)
    if n_components not in CHOICES:
        raise refusal(n_components, "n_components", "a whole number, 'cv' or '1se'")
    return CHOICES[CHOICES.index(n_components)]


def possible_components(data: Data, folds: Folds) -> int:
    """The most components that any training set can have, and at least 1."""
    varying = np.count_nonzero(np.fmax.reduce(data.X) > np.fmin.reduce(data.X))
    return max(1, int(most_components(len(data.X) - folds.sizes.min(), varying)))


def ranges_to_try(settings: Settings, limit: int) -> Iterator[int]:
    """The most components of each search, doubling up to `limit`. Stop at one that `is_far_enough`."""
    tried = FIRST_SEARCH if settings.definition.follows_y else FIRST_BLIND_SEARCH
    while tried < limit:
        yield tried
        tried *= 2
    yield limit


def is_far_enough(best: Any, tried: int) -> Any:
    """Whether the best number lies before the last quarter of those tried."""
    return best <= 0.75 * tried


def first_within(errors: Array, standard_errors: Array, choice: str) -> Indices:
    """Along the last axis: the first with the least error, or for "1se" within a standard error of it."""
    limit = errors.min(axis=-1, keepdims=True) + SAME_SCORE
    if choice == "1se":
        best = (errors <= limit).argmax(axis=-1, keepdims=True)
        limit = limit + np.take_along_axis(standard_errors, best, axis=-1)
    return np.asarray((errors <= limit).argmax(axis=-1))


def sign_flip_p_values(excess: Array, seed: int, flips: int = SIGN_FLIPS) -> Array:
    """van der Voet's (1994) one-sided test that a candidate predicts no worse than the best.

    `excess` is candidates × rows: each squared error less the best candidate's.
    """
    rng, as_large = np.random.default_rng(seed), np.zeros(len(excess))
    for part in blocks(flips, excess.shape[1], 2**20):
        flipped = rng.random((part.stop - part.start, excess.shape[1])) < 0.5
        as_large += (flipped @ excess.T <= 0).sum(axis=0)  # Σ±d ≥ Σd, if the flipped d add up to at most 0
    return (as_large + 0.5) / (flips + 1)
