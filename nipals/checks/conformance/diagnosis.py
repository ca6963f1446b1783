"""From a wrong number to its likely cause: by replaying known mistakes, and by asking simpler questions."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nipals.base.arrays import Array
from nipals.checks.conformance import blanks, cases, wrong_answers
from nipals.checks.conformance.detection import candidates
from nipals.checks.conformance.deviations import Deviation, angle
from nipals.checks.conformance.dialects import Dialect
from nipals.checks.conformance.expected import Values, expect
from nipals.checks.conformance.findings import Faults, first_wrong
from nipals.checks.conformance.inner_loop import loop_fault
from nipals.checks.conformance.keys import MATRICES
from nipals.checks.conformance.submission import Submission
from nipals.core.algebra import normalised

_SYMPTOMS = ("component_count", "last_component", "length", "signs", "too_few")  # other faults give these too
_OF_THE_LOOP = ("stopped_early", "not_leading")
_MAY_BE_HARMLESS = (*_OF_THE_LOOP, "one_pass", "precision")  # some data do not show these
_EXPLAINED = 0.01  # a cause must account for all but this share of the error
_SAME_DIRECTION = 1e-3  # the same for a mere length or sign, which a wrong direction also disturbs


def diagnose(
    submission: Submission, wrong: Deviation, earlier: str, ordinary: Faults, check: str
) -> tuple[str, int]:
    """The cause, and the component (from 1) at which it starts, or 0.

    `earlier` is the cause of a failure in a quantity that this one is made from, if there is one.
    """
    usual = ordinary.explaining(wrong.error, check)
    if wrong.key == "intercept":
        return _intercept(submission, wrong, earlier, usual), 0
    if submission.case.suite == "missing":
        treatment = _matching(submission, wrong, blanks.other_treatments(submission.expected))
        return treatment or earlier or usual or submission.case.trap, wrong.component
    if deeper := _behind_a_length(submission, wrong):
        return diagnose(submission, deeper, earlier, ordinary, check)[0], wrong.component
    surface = _surface(submission, wrong)
    if surface == "precision" and submission.case.suite == "hard" and usual != surface:
        surface = ""  # a designed case gives round numbers in any precision
    if cause := surface or _matching(submission, wrong, _formulas(submission, usual)):
        if cause in _SYMPTOMS:
            cause = earlier or usual or submission.case.trap or cause
        elif (earlier, cause) == ("y_not_centred", "mean_not_restored"):
            cause = earlier  # a mean that was never taken out is not added back either
        elif usual and usual not in (*_MAY_BE_HARMLESS, *_SYMPTOMS):
            cause = usual  # that fault is here too, so another matches only by chance
        return cause, wrong.component
    if earlier:
        return earlier, wrong.component
    component = wrong.component or _first_wrong_depth(submission, wrong.key)
    return _in_the_components(
        submission, wrong, component, usual, "stopped_early" in ordinary.causes
    ), component


def _in_the_components(
    submission: Submission, wrong: Deviation, component: int, usual: str, stops_early: bool
) -> str:
    """A hard case's own cause is for a failure that ordinary data do not share."""

    def in_the_loop() -> str:
        return loop_fault(submission, wrong, component or submission.expected.count, stops_early)

    if usual in _OF_THE_LOOP and (cause := in_the_loop()):
        return cause
    if usual == "stopped_early":  # a maintainer may accept that one, so it needs its own evidence
        usual = ""
    if submission.case.suite == "hard":
        return usual or in_the_loop() or submission.case.trap or "unknown"
    if usual and usual not in (*_SYMPTOMS, "unknown"):
        return usual
    return (
        _matching(submission, wrong, _other_dialects(submission))
        or _matching(submission, wrong, wrong_answers.recipes(submission.expected))
        or _off_centre(submission, wrong)
        or in_the_loop()
        or (usual != "unknown" and _deflation(submission, wrong, component))
        or usual
        or "unknown"
    )


def _behind_a_length(submission: Submission, wrong: Deviation) -> Deviation | None:
    """A wrong length may be made from another vector, whose direction is wrong."""
    if _surface(submission, wrong) != "length":
        return None
    vectors = (other for other in submission.deviations if other.component and other.failed)
    return first_wrong(other for other in vectors if _surface(submission, other) not in ("length", "signs"))


def is_coarse(values: Array) -> bool:
    """Whether these are single-precision numbers, or have at most six decimals."""
    return bool((values == values.astype(np.float32)).all() or (values == values.round(6)).all())


def _intercept(submission: Submission, wrong: Deviation, earlier: str, usual: str) -> str:
    expected = submission.expected
    mean = expected.y.mean
    is_the_mean = expected.error("intercept", submission.theirs["intercept"], mean) <= wrong.tolerance
    if is_the_mean and not earlier:  # a wrong model's intercept may be the mean by chance
        return "intercept_is_mean"
    return earlier or usual or _surface(submission, wrong) or submission.case.trap or "intercept_formula"


def _off_centre(submission: Submission, wrong: Deviation) -> str:
    """Scores of a centred X sum to zero, whatever their weights."""
    if wrong.key != "T":
        return ""
    k = wrong.component - 1
    shift = abs(submission.theirs["T"][:, k].mean()) / submission.expected.units["T"][k]
    return "not_centred" if shift > 0.5 * wrong.error else ""


def _surface(submission: Submission, wrong: Deviation) -> str:
    """Faults that show in the quantity itself."""
    theirs, ours = submission.theirs[wrong.key], submission.expected.values[wrong.key]
    if wrong.component:
        theirs, ours = theirs[:, wrong.component - 1], ours[:, wrong.component - 1]
        if not theirs.any():
            others = (submission.theirs[key] for key in MATRICES if key in submission.theirs)
            is_absent = submission.answer.values[wrong.key].shape[1] < wrong.component
            return "too_few" if is_absent or not any(M[:, wrong.component - 1].any() for M in others) else ""
    if wrong.error < 1e-2 and is_coarse(theirs) and not is_coarse(ours.round(12)):
        return "precision"
    if wrong.component and angle(theirs, ours) < _SAME_DIRECTION * min(wrong.error, 1):
        return "signs" if normalised(theirs) @ normalised(ours) < 0 else "length"
    return ""


def _matching(submission: Submission, wrong: Deviation, replays: wrong_answers.Mistakes) -> str:
    """The mistake that comes nearest to their numbers, if it comes far nearer than the right answer."""
    key, k, theirs = wrong.key, wrong.component - 1, submission.theirs[wrong.key]

    def distance(values: Values) -> float:
        if key not in MATRICES:
            return float(submission.expected.error(key, theirs, values[key]))
        return angle(theirs[:, k], values[key][:, k]) if values[key].shape[1] > k else np.inf

    best, cause = _EXPLAINED * min(distance(submission.expected.values), 1.0), ""
    for name, values in replays:
        if key in values and len(values[key]) == len(theirs) and (found := distance(values)) < best:
            best, cause = found / 10 - 1e-12, name  # a later mistake must fit clearly better
    return cause


def _formulas(submission: Submission, usual: str) -> wrong_answers.Mistakes:
    """The usual mistake first, since a shallow case cannot tell some of them apart."""
    return iter(sorted(wrong_answers.formulas(submission.expected), key=lambda mistake: mistake[0] != usual))


def _other_dialects(submission: Submission) -> Iterator[tuple[str, Values]]:
    for dialect in candidates(Dialect(ddof=1)):
        if (dialect.algorithm, dialect.scale) != (submission.dialect.algorithm, submission.dialect.scale):
            yield "other_dialect", expect(submission.case, dialect).values


def _first_wrong_depth(submission: Submission, key: str) -> int:
    """Where only the model is reported: the fewest components with which it is wrong."""
    if submission.ask is None or any(name in submission.theirs for name in "WTR"):
        return 0
    shallower = ((k, submission.shallower(k)) for k in range(1, submission.expected.count + 1))
    return next((k for k, fewer in shallower if fewer.answer.values and not fewer.right(key)), 0)


def _deflation(submission: Submission, wrong: Deviation, component: int) -> str:
    """The last resort, if the second component is wrong. Another fault would show in some first one too."""
    if component != 2:
        return ""
    if submission.ask is None:
        return "wrong_deflation"
    method, responses = submission.dialect.method, submission.case.Y.shape[1]
    ordinary = (case.suited_to(method, 1 if responses == 1 else None) for case in cases.select("standard"))
    firsts = (submission.again(replace(case, n_components=1)) for case in (submission.case, *ordinary))
    is_right = all(first.right(wrong.key) for first in firsts if first.answer.values)
    return "wrong_deflation" if is_right else ""
