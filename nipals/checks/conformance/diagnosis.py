"""From a wrong number to its likely cause: by replaying known mistakes, and by asking simpler questions."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nipals.base.arrays import Array, norm
from nipals.checks.conformance import mistakes
from nipals.checks.conformance.comparing import Deviation, angle
from nipals.checks.conformance.detection import candidates
from nipals.checks.conformance.dialects import Dialect
from nipals.checks.conformance.expected import MATRICES, TIED, Values, expect
from nipals.checks.conformance.replay import Stage, leading
from nipals.checks.conformance.trial import Trial
from nipals.core.equations import unit

_SYMPTOMS = ("component_count", "last_component", "length", "signs", "too_few")  # other faults give these too
_EXPLAINED = 0.01  # a cause must account for all but this share of the error
_SAME_DIRECTION = 1e-3  # the same for a mere length or sign, which a wrong direction also disturbs


def diagnose(trial: Trial, wrong: Deviation, earlier: str, usual: str) -> tuple[str, int]:
    """The cause, and the component (from 1) at which it starts, or 0.

    `earlier` is the cause of a failure in a quantity that this one is made from; `usual` is the cause of
    this check's failure on ordinary data. Either may be empty.
    """
    if wrong.key == "intercept":
        return _intercept(trial, wrong, earlier), 0
    if _surface(trial, wrong) == "length":  # a length may be made from another vector that is wrong
        failed = (other for other in trial.deviations if other.failed and other.component)
        deeper = next((other for other in failed if _surface(trial, other) not in ("length", "signs")), None)
        if deeper:
            return diagnose(trial, deeper, earlier, usual)[0], wrong.component
    if cause := _surface(trial, wrong) or _matching(trial, wrong, _formulas(trial, usual)):
        if cause in _SYMPTOMS and (earlier or trial.case.trap or (usual and cause == "length")):
            cause = earlier or usual or trial.case.trap
        return cause, wrong.component
    if earlier:
        return earlier, wrong.component
    component = wrong.component or _first_wrong_depth(trial, wrong.key)
    if trap := trial.case.trap:
        return _iteration(trial, wrong, component) or usual or trap, component
    cause = (
        _matching(trial, wrong, _other_dialects(trial))
        or _matching(trial, wrong, mistakes.recipes(trial.expected))
        or _off_centre(trial, wrong)
        or _iteration(trial, wrong, component)
        or _deflation(trial, wrong, component)
    )
    return cause or "unknown", component


def is_coarse(values: Array) -> bool:
    """Whether these are single-precision numbers, or have at most six decimals."""
    return bool((values == values.astype(np.float32)).all() or (values == values.round(6)).all())


def _intercept(trial: Trial, wrong: Deviation, earlier: str) -> str:
    mean = trial.expected.y.mean
    if earlier and trial.expected.error("intercept", trial.theirs["intercept"], mean) > wrong.tolerance:
        return earlier  # a wrong model's intercept may come near the mean by chance
    replay = iter([("intercept_is_mean", {"intercept": mean})])
    return _matching(trial, wrong, replay) or earlier or _surface(trial, wrong) or "intercept_formula"


def _off_centre(trial: Trial, wrong: Deviation) -> str:
    """Scores of a centred X sum to zero, whatever their weights."""
    if wrong.key != "T":
        return ""
    k = wrong.component - 1
    shift = abs(trial.theirs["T"][:, k].mean()) / trial.expected.units["T"][k]
    return "not_centred" if shift > 0.5 * wrong.error else ""


def _surface(trial: Trial, wrong: Deviation) -> str:
    """Faults that show in the quantity itself."""
    theirs, ours = trial.theirs[wrong.key], trial.expected.values[wrong.key]
    if wrong.component:
        theirs, ours = theirs[:, wrong.component - 1], ours[:, wrong.component - 1]
        if not theirs.any():
            return "too_few"
    if wrong.error < 1e-2 and is_coarse(theirs) and not is_coarse(ours.round(12)):
        return "precision"
    if wrong.component and angle(theirs, ours) < _SAME_DIRECTION * min(wrong.error, 1):
        return "signs" if unit(theirs) @ unit(ours) < 0 else "length"
    return ""


def _matching(trial: Trial, wrong: Deviation, replays: mistakes.Mistakes) -> str:
    """The mistake that comes nearest to their numbers, if it comes far nearer than the right answer."""
    key, k, theirs = wrong.key, wrong.component - 1, trial.theirs[wrong.key]

    def distance(values: Values) -> float:
        if key not in MATRICES:
            return float(trial.expected.error(key, theirs, values[key]))
        return angle(theirs[:, k], values[key][:, k]) if values[key].shape[1] > k else np.inf

    best, cause = _EXPLAINED * min(distance(trial.expected.values), 1.0), ""
    for name, values in replays:
        if key in values and (found := distance(values)) < best:
            best, cause = found / 10 - 1e-12, name  # a later mistake must fit clearly better
    return cause


def _formulas(trial: Trial, usual: str) -> mistakes.Mistakes:
    """The usual mistake first, since a shallow case cannot tell some of them apart."""
    return iter(sorted(mistakes.formulas(trial.expected), key=lambda mistake: mistake[0] != usual))


def _other_dialects(trial: Trial) -> Iterator[tuple[str, Values]]:
    for dialect in candidates(Dialect(ddof=1)):
        if (dialect.algorithm, dialect.scale) != (trial.dialect.algorithm, trial.dialect.scale):
            yield "other_dialect", expect(trial.case, dialect).values


def _first_wrong_depth(trial: Trial, key: str) -> int:
    """Where only the model is reported: the fewest components with which it is wrong."""
    if trial.ask is None or any(name in trial.theirs for name in "WTR"):
        return 0
    return next((k for k in range(1, trial.expected.count + 1) if not trial.shallower(k).right(key)), 0)


def _iteration(trial: Trial, wrong: Deviation, component: int) -> str:
    """Whether the inner loop is at fault. Then each w is a mix of the singular vectors of their own E′F."""
    if trial.case.Y.shape[1] == 1 or not component:
        return ""
    seen: list[tuple[Stage, Array]] = []

    def their_way(stage: Stage) -> Array | None:
        w = trial.their_weights(trial.expected, stage) if stage.k < component else None
        if w is not None:
            seen.append((stage, w := unit(w)))
        return w

    trial.expected.replayed(their_way)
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
    if trial.ask and not trial.again(replace(trial.case, Y=trial.case.Y[:, -1:])).right(wrong.key):
        return ""  # with one response there is no loop
    return "stopped_early"


def _deflation(trial: Trial, wrong: Deviation, component: int) -> str:
    """The last resort for a later component, once those before it are right."""
    if component < 2 or (trial.ask and not trial.shallower(1).right(wrong.key)):
        return ""
    return "wrong_deflation"
