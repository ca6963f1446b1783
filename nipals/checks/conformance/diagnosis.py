"""From a wrong number to its likely cause: by replaying known mistakes, and by asking simpler questions."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nipals.base.arrays import Array, norm
from nipals.checks.conformance import wrong_answers
from nipals.checks.conformance.detection import candidates
from nipals.checks.conformance.deviations import Deviation, angle
from nipals.checks.conformance.dialects import Dialect
from nipals.checks.conformance.expected import MATRICES, TIED, Values, expect
from nipals.checks.conformance.replay import Stage, leading
from nipals.checks.conformance.submission import Submission
from nipals.core.algebra import normalised

_SYMPTOMS = ("component_count", "last_component", "length", "signs", "too_few")  # other faults give these too
_EXPLAINED = 0.01  # a cause must account for all but this share of the error
_SAME_DIRECTION = 1e-3  # the same for a mere length or sign, which a wrong direction also disturbs


def diagnose(submission: Submission, wrong: Deviation, earlier: str, usual: str) -> tuple[str, int]:
    """The cause, and the component (from 1) at which it starts, or 0.

    `earlier` is the cause of a failure in a quantity that this one is made from; `usual` is the cause of
    this check's failure on ordinary data. Either may be empty.
    """
    if wrong.key == "intercept":
        return _intercept(submission, wrong, earlier), 0
    if _surface(submission, wrong) == "length":  # a length may be made from another vector that is wrong
        failed = (other for other in submission.deviations if other.failed and other.component)
        deeper = next(
            (other for other in failed if _surface(submission, other) not in ("length", "signs")), None
        )
        if deeper:
            return diagnose(submission, deeper, earlier, usual)[0], wrong.component
    if cause := _surface(submission, wrong) or _matching(submission, wrong, _formulas(submission, usual)):
        if cause in _SYMPTOMS and (earlier or submission.case.trap or (usual and cause == "length")):
            cause = earlier or usual or submission.case.trap
        return cause, wrong.component
    if earlier:
        return earlier, wrong.component
    component = wrong.component or _first_wrong_depth(submission, wrong.key)
    if trap := submission.case.trap:
        return _iteration(submission, wrong, component) or usual or trap, component
    cause = (
        _matching(submission, wrong, _other_dialects(submission))
        or _matching(submission, wrong, wrong_answers.recipes(submission.expected))
        or _off_centre(submission, wrong)
        or _iteration(submission, wrong, component)
        or _deflation(submission, wrong, component)
    )
    return cause or "unknown", component


def is_coarse(values: Array) -> bool:
    """Whether these are single-precision numbers, or have at most six decimals."""
    return bool((values == values.astype(np.float32)).all() or (values == values.round(6)).all())


def _intercept(submission: Submission, wrong: Deviation, earlier: str) -> str:
    mean = submission.expected.y.mean
    if (
        earlier
        and submission.expected.error("intercept", submission.theirs["intercept"], mean) > wrong.tolerance
    ):
        return earlier  # a wrong model's intercept may come near the mean by chance
    replay = iter([("intercept_is_mean", {"intercept": mean})])
    return (
        _matching(submission, wrong, replay) or earlier or _surface(submission, wrong) or "intercept_formula"
    )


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
            return "too_few"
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
        if key in values and (found := distance(values)) < best:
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
    return next(
        (k for k in range(1, submission.expected.count + 1) if not submission.shallower(k).right(key)), 0
    )


def _iteration(submission: Submission, wrong: Deviation, component: int) -> str:
    """Whether the inner loop is at fault. Then each w is a mix of the singular vectors of their own E′F."""
    if submission.case.Y.shape[1] == 1 or not component:
        return ""
    seen: list[tuple[Stage, Array]] = []

    def their_way(stage: Stage) -> Array | None:
        w = submission.their_weights(submission.expected, stage) if stage.k < component else None
        if w is not None:
            seen.append((stage, w := normalised(w)))
        return w

    submission.expected.replayed(their_way)
    if len(seen) < component:
        return ""
    stage, w = seen[-1]
    shares = stage.left[:, stage.sigma > TIED * stage.sigma[0]].T @ w
    outside = norm(w - stage.left[:, : len(shares)] @ shares)
    off = max(angle(w, leading(stage)) for stage, w in seen)
    if outside > _EXPLAINED * off or off < 1e-4 * min(wrong.error, 1):
        return ""
    if abs(shares[1:]).max(initial=0) > 1 - 1e-6:
        return "not_leading"
    if submission.ask and not submission.again(replace(submission.case, Y=submission.case.Y[:, -1:])).right(
        wrong.key
    ):
        return ""  # with one response there is no loop
    return "stopped_early"


def _deflation(submission: Submission, wrong: Deviation, component: int) -> str:
    """The last resort for a later component, once those before it are right."""
    if component < 2 or (submission.ask and not submission.shallower(1).right(wrong.key)):
        return ""
    return "wrong_deflation"
