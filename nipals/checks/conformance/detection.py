"""Working out a dialect from answers, also when they are partly wrong."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from nipals.checks.conformance import mistakes
from nipals.checks.conformance.answers import Answer
from nipals.checks.conformance.cases import Case
from nipals.checks.conformance.comparing import angle
from nipals.checks.conformance.dialects import ALGORITHMS, GROUPS, NORMALISATIONS, SCALES, Dialect
from nipals.checks.conformance.expected import MATRICES, PREDICTIONS, Expected, Values, expect
from nipals.checks.conformance.replay import Stage
from nipals.checks.conformance.trial import Trial
from nipals.core.arrays import TINY, norm
from nipals.core.equations import from_weights, unit, x_loadings

# A misfit is a sum of log₁₀(error), so that one exact quantity outweighs several that are merely near.
_EXACT = 1e-9
_CLEARLY = 0.5  # by how much a rarer choice must fit better

Evidence = Sequence[tuple[Case, Values]]


def candidates(pinned: Dialect) -> Iterator[Dialect]:
    """Every dialect that the pins allow, apart from its normalisation; the commonest first."""
    for algorithm, scale, ddof in product(ALGORITHMS, SCALES.values(), (1, 0)):
        wanted = ((pinned.algorithm, algorithm), (pinned.scale, scale), (pinned.ddof, ddof))
        if all(pin in (None, choice) for pin, choice in wanted):
            yield Dialect(algorithm, scale, ddof, pinned.normalisation)


def detect(evidence: Evidence, pinned: Dialect) -> Dialect:
    """The dialect that fits best."""
    evidence = [(case, values) for case, values in evidence if values]
    if not evidence:
        return pinned
    fits = dict(_fit(evidence, dialect) for dialect in candidates(pinned))

    def with_doubt(dialect: Dialect) -> float:
        rarities = (dialect.algorithm == "simpls", dialect.scale == "y", dialect.ddof == 0)
        return round(fits[dialect] + _CLEARLY * sum(rarities), 6)

    best = min(fits, key=with_doubt)
    twins = [
        fit for other, fit in fits.items() if (other.algorithm, other.scale) == (best.algorithm, best.scale)
    ]
    return replace(best, ddof=None) if len(twins) > 1 and max(twins) - min(twins) < _CLEARLY else best


def _fit(evidence: Evidence, dialect: Dialect) -> tuple[Dialect, float]:
    """The dialect with its best normalisation, and its misfit."""
    pairs = [(expect(case, dialect), values) for case, values in evidence]
    misfit = sum(_misfit(expected, values) for expected, values in pairs)
    misfit += _misfit_given_w(*pairs[0])
    expected, values = pairs[-1]
    if not expected.count or not any(key in values for key in MATRICES):
        return dialect, misfit
    names = [dialect.normalisation] if dialect.normalisation else list(NORMALISATIONS)
    lengths = {name: _length_misfits(expected, values, name) for name in names}
    least = [min(row[g] for row in lengths.values()) for g in range(len(GROUPS))]
    name = min(names, key=lambda name: round(sum(lengths[name]), 6))
    if sum(lengths[name]) > sum(least) + 4 * _CLEARLY:
        name = "/".join(next(n for n in names if lengths[n][g] == low) for g, low in enumerate(least))
    return replace(dialect, normalisation=name), misfit + sum(least)


def _misfit(expected: Expected, theirs: Values) -> float:
    """Of the directions of the first two components, and of the model by its right or any known formula."""
    errors = [
        angle(theirs[key][:, k], expected.values[key][:, k])
        for key in MATRICES
        if key in theirs
        for k in range(min(2, expected.count, theirs[key].shape[1]))
    ]
    keys = [key for key in ("coef", *PREDICTIONS) if key in theirs]
    if keys:
        variants = [expected.values, *(values for _, values in mistakes.formulas(expected))]
        for key in keys:
            wrong = min(expected.error(key, theirs[key], v[key]) for v in variants[1:] if key in v)
            errors.append(min(expected.error(key, theirs[key]), 10 * max(wrong, _EXACT)))
    return sum(map(_log, errors))


def _misfit_given_w(expected: Expected, theirs: Values) -> float:
    """What shows the scaling even if the first w is wrong: where that w lies, and what is made from it."""
    if not expected.count:
        return 0.0
    E, F = expected.E, expected.F
    stage = Stage(0, E, F, *np.linalg.svd(E.T @ F, full_matrices=False)[:2])
    w = Trial(expected.case, Answer(theirs), expected.dialect, _EXACT, None).their_weights(expected, stage)
    if w is None:
        return 0.0
    w, t, c, u = from_weights(E, F, unit(w))
    made = {"T": t, "C": c, "U": u, "P": x_loadings(E, t)}
    errors = [angle(theirs[key][:, 0], made[key]) for key in made if key in theirs and theirs[key].size]
    axes = [*stage.left.T, mistakes.principal_axis(stage)]
    errors += [min(angle(w, axis) for axis in axes), norm(w - stage.left @ (stage.left.T @ w))]
    return sum(map(_log, errors))


def _length_misfits(expected: Expected, theirs: Values, normalisation: str) -> list[float]:
    """For each group, of the length of the first component."""
    ours = replace(expected, dialect=replace(expected.dialect, normalisation=normalisation)).values

    def misfit(key: str) -> float:
        a, b = (float(column @ unit(column)) for column in (theirs[key][:, 0], ours[key][:, 0]))
        return _log(abs(a / (b + TINY) - 1))

    return [sum(misfit(key) for key in group if key in theirs and theirs[key].size) for group in GROUPS]


def _log(error: float) -> float:
    return math.log10(max(error, _EXACT)) if error < 1 else 0.0
