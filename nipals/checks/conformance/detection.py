"""Working out a dialect from answers, also when they are partly wrong."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from nipals.base.arrays import norm
from nipals.checks.conformance import blanks, wrong_answers
from nipals.checks.conformance.answers import Answer
from nipals.checks.conformance.cases import Case
from nipals.checks.conformance.deviations import angle
from nipals.checks.conformance.dialects import GROUPS, SCALES, USUAL_ALGORITHMS, USUAL_CONVENTIONS, Dialect
from nipals.checks.conformance.expected import Expected, Values, expect
from nipals.checks.conformance.keys import MATRICES, PREDICTIONS
from nipals.checks.conformance.replay import leading, replay
from nipals.checks.conformance.submission import Submission, Terms
from nipals.core.algebra import normalised
from nipals.core.loop import Unsettled
from nipals.core.methods import PCR, SKIPPING

# A misfit is a sum of log₁₀(error), so that one exact quantity outweighs several that are merely near.
_EXACT = 1e-9
_CLEARLY = 0.5  # by how much a rarer choice must fit better

Evidence = Sequence[tuple[Case, Values]]


def candidates(pinned: Dialect) -> Iterator[Dialect]:
    """Every dialect that the pins allow, apart from its normalisation; the commonest first."""
    for algorithm, scale, ddof in product(
        [pinned.algorithm] if pinned.algorithm else USUAL_ALGORITHMS, SCALES.values(), (1, 0)
    ):
        wanted = ((pinned.scale, scale), (pinned.ddof, ddof))
        dialect = Dialect(algorithm, scale, ddof, pinned.normalisation)
        differs_in_y_alone = scale in ("x", "y", "pareto_both") and pinned.scale is None
        if all(pin in (None, choice) for pin, choice in wanted) and (
            dialect.method.has_y or not differs_in_y_alone
        ):
            yield dialect


def detect(evidence: Evidence, pinned: Dialect) -> Dialect:
    """The dialect that fits best."""
    evidence = [(case, values) for case, values in evidence if values]
    if not evidence:
        return pinned
    has_lengths = any(key in values for _, values in evidence for key in MATRICES)
    possible = [d for d in candidates(pinned) if d.ddof or pinned.ddof == 0 or (has_lengths and d.scale)]
    if evidence[0][0].has_blanks:
        fits = dict(_fits_with_blanks(*evidence[0], possible))
    else:
        fits = dict(_fit(evidence, dialect) for dialect in possible)
    if not fits:
        return pinned

    def with_doubt(dialect: Dialect) -> float:
        rare_scale = dialect.scale in ("y", "pareto", "pareto_both")
        rarities = (dialect.algorithm != USUAL_ALGORITHMS[0], rare_scale, dialect.ddof == 0)
        return round(fits[dialect] + _CLEARLY * sum(rarities), 6)

    best = min(fits, key=with_doubt)
    twins = [
        fit for other, fit in fits.items() if (other.algorithm, other.scale) == (best.algorithm, best.scale)
    ]
    return replace(best, ddof=pinned.ddof) if max(twins) - min(twins) < _CLEARLY else best


def _fit(evidence: Evidence, dialect: Dialect) -> tuple[Dialect, float]:
    """The dialect with its best normalisation, and its misfit."""
    pairs = [(expect(case, dialect), values) for case, values in evidence]
    misfit = sum(_misfit(expected, values) for expected, values in pairs)
    expected, values = pairs[0]
    if not expected.count:
        return dialect, misfit
    E, F = expected.E, expected.F
    stage = expected.first_stage(dialect.method)
    w = Submission(expected.case, Answer(values), Terms(dialect, _EXACT)).their_weights(expected, stage)
    if w is not None:  # even a wrong w shows the scaling, by where it lies and by what is made from it
        axes, w = [*stage.left.T, leading(expected.first_stage(PCR))], normalised(w)
        misfit += _log(min(angle(w, axis) for axis in axes)) + _log(norm(w - stage.left @ (w @ stage.left)))
    first = _first_vectors(values)
    if not first:
        return dialect, misfit
    chosen = leading(stage) if w is None else w
    made = replace(expected, parts=replay(dialect.method, E, F, expected.x, 1, lambda _: chosen))
    misfit += sum(_log(angle(first[key], getattr(made.parts, key)[:, 0])) for key in first)
    name, of_lengths = _normalisation(made, first)
    dialect = replace(dialect, normalisation=name)
    return dialect, misfit + of_lengths + _later_lengths(*pairs[-1], dialect)


def _fits_with_blanks(case: Case, theirs: Values, possible: list[Dialect]) -> Iterator[tuple[Dialect, float]]:
    """As `_fit`, for each dialect in which the loop settles. No mistake is allowed for."""
    for dialect in (dialect for dialect in possible if dialect.method.name in SKIPPING):
        try:
            expected = blanks.nearest(case, dialect, theirs)
        except Unsettled:
            continue
        errors = [expected.error("coef", theirs["coef"])] if "coef" in theirs else []
        errors += [min(d.error for d in by_rule.values()) for by_rule in expected.against(theirs, 0).values()]
        misfit = sum(map(_log, [*errors, *_angles(expected, theirs)]))
        first = _first_vectors(theirs) if expected.count else {}
        name, of_lengths = _normalisation(expected, first) if first else (dialect.normalisation, 0.0)
        yield replace(dialect, normalisation=name), misfit + of_lengths


def _first_vectors(theirs: Values) -> Values:
    return {key: theirs[key][:, 0] for key in MATRICES if key in theirs and theirs[key].size}


def _angles(expected: Expected, theirs: Values) -> list[float]:
    """Between their first two components and ours."""
    return [
        angle(theirs[key][:, k], expected.values[key][:, k])
        for key in MATRICES
        if key in theirs
        for k in range(min(2, expected.count, theirs[key].shape[1]))
    ]


def _later_lengths(expected: Expected, theirs: Values, dialect: Dialect) -> float:
    """With one response, the length of the second component may be all that tells SIMPLS from NIPALS."""
    ours = expected.in_dialect(dialect)
    keys = [key for key in MATRICES if key in theirs and min(theirs[key].shape[1], expected.count) > 1]
    errors = [abs(abs(theirs[key][:, 1]).max() / abs(ours[key][:, 1]).max() - 1) for key in keys]
    return sum(_log(error) for error in errors if error < 1e-4)


def _misfit(expected: Expected, theirs: Values) -> float:
    """Of the directions of the first two components, and of the model by its right or any known formula."""
    errors = _angles(expected, theirs)
    keys = [key for key in ("coef", *PREDICTIONS) if key in theirs]
    memo, name = expected.case.memo, (expected.dialect, "formulas")
    if keys and name not in memo:
        memo[name] = [values for _, values in wrong_answers.formulas(expected)]
    for key in keys:
        models = np.array([values[key] for values in memo[name] if key in values])
        wrong = (abs(models - theirs[key]) / expected.units[key]).max(axis=(1, 2)).min()
        errors.append(min(expected.error(key, theirs[key]), 10 * max(wrong, _EXACT)))
    return sum(map(_log, errors))


def _normalisation(made: Expected, first: Values) -> tuple[str, float]:
    """The normalisation that best gives the lengths of their first component, and its misfit."""
    pinned = made.dialect.normalisation
    names = [pinned] if pinned else list(USUAL_CONVENTIONS)
    plain = made.in_dialect(Dialect())
    ratios = {
        key: (v @ normalised(v)) / (plain[key][:, 0] @ normalised(plain[key][:, 0]))
        for key, v in first.items()
    }
    misfits = {}
    for name in names:
        factors = Dialect(normalisation=name).factors(
            {symbol: size[0] for symbol, size in made.sizes.items()}
        )
        each = {key: _log(abs(ratio / factors[key] - 1)) for key, ratio in ratios.items()}
        misfits[name] = [sum(each.get(key, 0.0) for key in group) for group in GROUPS]
    least = [min(column) for column in zip(*misfits.values(), strict=True)]
    best = min(names, key=lambda name: round(sum(misfits[name]), 6))
    if sum(misfits[best]) > sum(least) + 4 * _CLEARLY:
        best = "/".join(
            next(name for name in names if misfits[name][g] == low) for g, low in enumerate(least)
        )
    return best, sum(least)


def _log(error: float) -> float:
    return math.log10(max(error, _EXACT)) if error < 1 else 0.0
