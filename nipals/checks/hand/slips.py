"""Naming a slip: by replaying known wrong formulas, or by undoing a slip of the pen."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nipals.checks import mistakes
from nipals.checks.hand.formulas import Formula, Index, Worked
from nipals.checks.hand.guesses import Guess, of_the_model
from nipals.checks.hand.missing_cells import SettledOverPresent
from nipals.checks.hand.names import RESULTS, Name
from nipals.checks.hand.rounding import Verdict
from nipals.checks.hand.sheet import Entry
from nipals.checks.hand.track import Track
from nipals.checks.hand.weights import LastPass, Settled, Unsettled
from nipals.checks.mistakes import Mistake
from nipals.core.method import Method
from nipals.core.methods import SLOPES
from nipals.core.quantities import R

_GROUPS = {
    "deflation": mistakes.DEFLATION,
    "rotation": mistakes.NEAR_ROTATIONS,
    "model and scaling": (*mistakes.MODEL, *mistakes.SCALING),
    "other scaling": mistakes.OTHER_SCALING,
}


class Slip(NamedTuple):
    cause: str
    formulas: Mapping[str, Formula]  # by `Name.slot`


class Diagnosis(NamedTuple):
    cause: str
    track: Track  # the calculation with the slip in it


def _slip(mistake: Mistake, method: Method) -> Slip:
    equations = dict(mistakes.with_coef(mistake))
    if "R" in equations:
        equations["std_coef"] = SLOPES.replacing(R, equations["R"])
    return Slip(mistake.words, {key: Worked(of_the_model(term, method)) for key, term in equations.items()})


@cache
def _slips(group: str, method: Method) -> tuple[Slip, ...]:
    return tuple(_slip(mistake, method) for mistake in _GROUPS[group])


@cache
def known_slips(guess: Guess) -> tuple[Slip, ...]:
    """The wrong formulas that can be told from the right ones under this guess."""
    return tuple(_known_slips(guess))


def _known_slips(guess: Guess) -> Iterator[Slip]:
    method = guess.method
    yield from _slips("deflation", method)
    yield from (_slip(mistake, method) for mistake in mistakes.in_scores(method.loop["t"]))
    for letter in method.vectors:
        formula = guess.by_letter[letter][0]
        if isinstance(formula, Worked) and letter not in ("t", "b"):
            yield from (_slip(mistake, method) for mistake in mistakes.in_divisor(letter, formula.term))
    if method.has_loop(guess.responses):
        yield from _in_loop(guess)
    yield from _slips("rotation", method)
    yield from _slips("model and scaling", method)


def _in_loop(guess: Guess) -> Iterator[Slip]:
    right = guess.by_letter["w"][0]
    if isinstance(right, Settled | SettledOverPresent):
        for mistake in mistakes.in_divisor("w", guess.method.loop["w"]):
            yield Slip(mistake.words, {"w": LastPass(right, mistake.equations["w"])})
    for column in range(min(guess.responses, 4) if guess.method.follows_y else 4):
        yield Slip("stopping after one pass", {"w": Unsettled(1, column)})
    for passes in (2, 3):
        yield Slip(f"stopping after {passes} passes, before the loop settled", {"w": Unsettled(passes)})
    if not guess.method.skips_blanks:
        yield Slip("the second singular vector instead of the first", {"w": Settled(place=1)})


def wrong_formula(own: Track, name: Name, strictly: bool = False) -> Diagnosis | None:
    """The known slip that reproduces a written quantity best, and far better than the right formula."""
    misfit = min(own.verdict(name).misfit, own.with_slip({}, name, name, exact=True).verdict(name).misfit)
    if strictly:
        misfit = min(
            misfit,
            Track(own.sheet, own.guess, "none")
            .branch(own.count if name.letter in RESULTS else 1)
            .verdict(name)
            .misfit,
        )
    limit, best = misfit / (6 if strictly else 2), None
    unwritten = [step for step in own.values if step not in own.sheet.entries]
    unwritten += [step for step in map(Name, RESULTS) if step not in own.sheet.entries]
    steps = sorted((s for s in [*unwritten, name] if s.position <= name.position), key=lambda s: s.position)
    first_steps = {step.slot: step for step in reversed(steps)}
    other_scalings = _slips("other scaling", own.method) if name.slot in ("E0", "F0") else ()
    for slip in (*known_slips(own.guess), *other_scalings):
        if slip.cause == mistakes.F_KEPT.words and own.method.predicts and name.letter not in ("u", "F"):
            # in a regression it changes nothing else
            continue
        if touched := [first_steps[slot] for slot in slip.formulas if slot in first_steps]:
            since = min(touched, key=lambda step: step.position)
            verdict = own.with_slip(slip.formulas, name, since, exact=True).verdict(name)
            if verdict.misfit < limit:
                best, limit = (slip, since), verdict.misfit / 1.5
                if verdict.close:
                    break
    if best is None:
        return None
    track = own.with_slip(best[0].formulas, name, best[1], exact=False)
    return Diagnosis(best[0].cause, track) if track.verdict(name).status == "passed" else None


def exact_formula(own: Track, name: Name) -> Diagnosis | None:
    """The wrong formula for coef that gives a quantity to its last place, when the right one does not."""
    unrounded = Track(own.sheet, own.guess, "none").branch(own.count)
    if unrounded.verdict(name).close:
        return None
    coef = name if name.letter == "std_coef" else Name("coef")
    for slip in _slips("rotation", own.method) if name == coef or coef not in own.sheet.entries else ():
        if any(
            t.with_slip(slip.formulas, name, coef, exact=True).verdict(name).close for t in (own, unrounded)
        ):
            return Diagnosis(slip.cause, own.with_slip(slip.formulas, name, coef, exact=False))
    return None


def slip_of_the_pen(entry: Entry, verdict: Verdict) -> str:
    """The one kind of small slip that explains the wrong cells, or nothing."""
    causes = {_repair(entry, verdict, tuple(index)) for index in np.argwhere(verdict.wrong)[:8].tolist()}
    return causes.pop() if len(causes) == 1 else ""


def _repair(entry: Entry, verdict: Verdict, index: Index) -> str:
    found, expected = float(entry.values[index]), float(verdict.expected[index])
    unit = float(np.broadcast_to(entry.unit, entry.values.shape)[index])
    asked = entry.precision.asked
    if asked and any(found == round(expected, places) != 0 for places in range(1, asked)):
        return f"rounded to fewer than the {asked} decimals that were asked for"
    repairs = [(-found, "a lost sign")]
    repairs += [(found * 10.0**shift, "a shifted decimal point") for shift in (1, -1, 2, -2, 3, -3)]
    digits = f"{abs(found):.{min(max(round(-np.log10(unit)), 0), 12)}f}"
    places = [i for i, digit in enumerate(digits) if digit != "."]
    for i, j in pairwise(places):
        swapped = digits[:i] + digits[j] + digits[i + 1 : j] + digits[i] + digits[j + 1 :]
        repairs.append((float(np.copysign(float(swapped), found)), "swapped digits"))
    value, cause = min(repairs, key=lambda repair: abs(repair[0] - expected))
    if cause == "a shifted decimal point" and abs(value - expected) > abs(expected) / 5:
        return ""  # any number comes near a small one if it is shifted far enough
    allowed = verdict.tolerance[index] + unit * (abs(value / found) if found else 1.0)
    return cause if abs(value - expected) <= min(allowed, abs(found - expected) / 3) else ""
