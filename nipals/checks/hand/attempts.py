"""Which convention the person followed, and what each of their quantities is worth in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from nipals.checks.hand.evidence import is_lone, shows_working, usual_instead
from nipals.checks.hand.guesses import Guess
from nipals.checks.hand.names import RESULTS, Name
from nipals.checks.hand.sheet import AnswerSheet
from nipals.checks.hand.shortlist import nearest_first
from nipals.checks.hand.slips import Diagnosis, exact_formula, slip_of_the_pen, wrong_formula
from nipals.checks.hand.track import Track
from nipals.checks.report import Status
from nipals.core.conventions import ABDI, WOLD

# What it costs a guess to need each of these. The cheapest story about a sheet is believed.
_NAMED, _REPEATED, _UNEXPLAINED, _EACH_CELL, _CARRIED = 6.0, 2.0, 7.0, 1.0, 0.2
_SUSPECT = 0.02  # a relative miss from which a quantity within its tolerance is still tried for slips
_FEW = 6  # right quantities after which the convention is no longer in doubt
_DIAGNOSED = 3  # slips for which wrong formulas are tried; a sheet with more has no single story
_SURVEYED, _MARKED = 5, 2  # the guesses that are followed to their first failure, and those marked in full


class Outcome(NamedTuple):
    status: Status
    track: Track  # the one whose verdict decided
    cause: str = ""


@dataclass(frozen=True, eq=False)
class Attempt:
    """A whole sheet marked in one guess."""

    right: Track
    outcomes: dict[Name, Outcome]
    cost: float


def recognise(sheet: AnswerSheet, guesses: Sequence[Guess]) -> Attempt:
    """The guess that explains the sheet best. `guesses` are in order of preference."""
    if not sheet.answers or (len(sheet.answers) == 1 and is_lone(sheet, sheet.answers[0])):
        return mark(Track(sheet, guesses[0], "right"))
    best = _likeliest(sheet, guesses)
    usual = usual_instead(sheet, best.right.guess, guesses)
    return best if usual is best.right.guess else mark(Track(sheet, usual, "right"))


def _likeliest(sheet: AnswerSheet, guesses: Sequence[Guess]) -> Attempt:
    if any(name.letter in (*guesses[0].method.vectors, "r") for name in sheet.entries):
        return _best(sheet, guesses)
    # The conventions show only in their rounding. That of ESL's tiny θ and p, say, can hide a slip, so
    # the others are the last resort, for differences that are spread out and have no other explanation.
    usual = [guess for guess in guesses if guess.convention in (guesses[0].convention, ABDI, WOLD)]
    best = _best(sheet, usual or guesses)
    others = [guess for guess in guesses if usual and guess not in usual]
    if others and _is_spread_out(best):
        for guess in nearest_first(sheet, others, sheet.answers)[:_SURVEYED]:
            if _survival(track := Track(sheet, guess, "right")) == len(sheet.answers):
                return mark(track)
    return best


def _is_spread_out(attempt: Attempt) -> bool:
    for name, outcome in attempt.outcomes.items():
        if outcome.status == "failed":
            misses = np.sort(outcome.track.verdict(name).miss, axis=None)
            return not outcome.cause and len(misses) > 2 and bool(misses[-2] > misses[-1] / 3)
    return False


def _best(sheet: AnswerSheet, guesses: Sequence[Guess]) -> Attempt:
    """The nearest guess in which all is right, or else the one that needs the fewest and plainest slips."""
    tracks = {guess: Track(sheet, guess, "right") for guess in guesses}
    survival = _survey(sheet, tracks)
    longest = sorted(survival, key=lambda guess: -survival[guess])[:_MARKED]
    if survival[longest[0]] == len(sheet.answers):
        return mark(tracks[longest[0]])
    preprocessing = longest[0].settings.preprocessing
    usual = next(guess for guess in guesses if guess.settings.preprocessing == preprocessing)
    best = mark(tracks[longest[0]])
    for guess in dict.fromkeys([usual, guesses[0], *longest[1:]]):
        early = _survival(tracks[guess]) <= survival[longest[0]] - 1
        if guess is longest[0] or (early and guess is not usual):
            continue
        preferred = guesses.index(guess) < guesses.index(best.right.guess)
        budget = best.cost + (-_REPEATED if early else 0.5 if preferred else -0.5)
        attempt = mark(tracks[guess], budget)
        # A vector that was not normalised looks like another scaling until later steps give it away.
        if attempt.cost < budget and (not early or all(slip.cause for slip in _failures(attempt))):
            best = attempt
    return _neighbour(best, tracks)


def _survey(sheet: AnswerSheet, tracks: Mapping[Guess, Track]) -> dict[Guess, float]:
    """How far the likely guesses get: those near the whole sheet, then those near it up to the failure."""
    survival: dict[Guess, float] = {}
    names = sheet.answers
    for most in (_SURVEYED, _MARKED):
        for guess in nearest_first(sheet, list(tracks), names)[:most]:
            survival[guess] = _survival(tracks[guess])
            if survival[guess] == len(sheet.answers):
                return survival
        reached = int(max(survival.values())) + 1
        if reached >= min(len(names), _FEW):
            break
        names = names[:reached]
    return survival


def _failures(attempt: Attempt) -> list[Outcome]:
    return [outcome for outcome in attempt.outcomes.values() if outcome.status == "failed"]


def _neighbour(best: Attempt, tracks: Mapping[Guess, Track]) -> Attempt:
    """Where an early slip hid the convention, later failures may vanish with one thing read otherwise."""
    early = any(outcome.status == "failed" for outcome in list(best.outcomes.values())[:2])
    if not early or all(outcome.cause for outcome in _failures(best)[1:_DIAGNOSED]):
        return best
    chosen, cheapest = best.right.guess, best
    for guess, track in tracks.items():
        same_scaling = guess.settings.preprocessing == chosen.settings.preprocessing
        if same_scaling != (guess.method is chosen.method):
            budget = cheapest.cost - _NAMED
            cheapest = attempt if (attempt := mark(track, budget, diagnosed=0)).cost < budget else cheapest
    return best if cheapest is best else mark(cheapest.right)


def _survival(track: Track) -> float:
    """The quantities before the first failure, and a little for the right cells of that one."""
    total = 0.0
    for name in track.sheet.answers:
        verdict = track.verdict(name)
        if verdict.status == "failed":
            return total + 0.5 * float(1 - verdict.wrong.sum() / track.sheet.entries[name].given.sum())
        total += 1.0 if verdict.status == "passed" else 0.5
    return total


def mark(right: Track, budget: float = float("inf"), diagnosed: int = _DIAGNOSED) -> Attempt:
    """Mark every quantity, unless the cost passes `budget`."""
    sheet = right.sheet
    own = [Track(sheet, right.guess, "all")]
    outcomes: dict[Name, Outcome] = {}
    causes: list[str] = []
    cost = 0.0
    for name in sheet.answers:
        outcome = _unless_slip(right, own if causes else [], name)
        if outcome.status == "failed" and cost + (_REPEATED if causes else _NAMED) >= budget:
            return Attempt(right, outcomes, budget)
        outcome, diagnosis = _diagnosed(outcome, own[-1], name, len(causes) < diagnosed)
        if diagnosis:
            if name.letter in RESULTS and (count := diagnosis.track.count) != right.count:
                pinned = replace(sheet, counts=range(count, count + 1))
                return mark(Track(pinned, right.guess, "right"), budget)
            own.append(diagnosis.track)
        again = outcome.status == "skipped" and any(o.status == "skipped" for o in outcomes.values())
        cost += _REPEATED if again or (diagnosis and outcome.cause in causes) else _cost(outcome, name)
        outcomes[name] = outcome
        causes += [outcome.cause] if outcome.status == "failed" else []
    return Attempt(right, outcomes, cost)


def _unless_slip(right: Track, own: Sequence[Track], name: Name) -> Outcome:
    """After a slip, a quantity that is not right may still follow from the person's `own` numbers."""
    status = right.verdict(name).status
    if status == "passed" or not own:
        return Outcome(status, right)
    for track in reversed(own):
        if track.verdict(name).status != "failed":
            return Outcome("carried", track) if shows_working(right, track, name) else Outcome(status, right)
    if status == "skipped" or not shows_working(right, own[-1], name):
        return Outcome(status, right)
    return Outcome(status, min(own[-1], right, key=lambda track: int(track.verdict(name).wrong.sum())))


def _diagnosed(outcome: Outcome, own: Track, name: Name, replay: bool) -> tuple[Outcome, Diagnosis | None]:
    entry, verdict = own.sheet.entries[name], outcome.track.verdict(name)
    if outcome.status == "failed":
        cause = slip_of_the_pen(entry, verdict)
        found = wrong_formula(own, name) if replay and not (cause and entry.given.sum() > 2) else None
        return outcome._replace(cause=found.cause if found else cause), found
    # Rounding could explain this much, but a slip that fits many times better is no accident.
    far = verdict.miss > 6 * entry.unit
    if outcome.status == "carried" or outcome.track.ties:
        return outcome, None
    if replay and (exact := _reproduced(outcome, own, name)):
        return Outcome("failed", outcome.track, exact.cause), exact
    if not far.any():
        return outcome, None
    if verdict.misfit < (
        _SUSPECT if entry.given.sum() < 6 else _SUSPECT / 20
    ):  # many cells seldom fit by chance
        return outcome, None
    found = None
    if replay and far.sum() > 1 and entry.given.sum() > 2:
        found = wrong_formula(own, name, strictly=True)
    cause = found.cause if found else ""
    alone = (verdict.miss > verdict.miss.max() / 4).sum() == 1
    if alone and (verdict.miss > verdict.tolerance / 2)[far].all():
        cause = slip_of_the_pen(entry, replace(verdict, wrong=far, tolerance=0 * verdict.miss + entry.unit))
    if not cause:
        return outcome, None
    outcome.track.convict(name, far)
    return Outcome("failed", outcome.track, cause), found


def _reproduced(outcome: Outcome, own: Track, name: Name) -> Diagnosis | None:
    """A wrong formula for the model that gives every written digit, where the right one is out in several."""
    entry = own.sheet.entries[name]
    off = outcome.track.verdict(name).miss > 1.5 * entry.unit
    if name.letter not in RESULTS or entry.given.sum() < 6 or off.sum() < 2:
        return None
    if found := exact_formula(own, name):
        outcome.track.convict(name, off)
    return found


def _cost(outcome: Outcome, name: Name) -> float:
    if outcome.status in ("passed", "carried"):
        return _CARRIED * (outcome.status == "carried")
    if outcome.cause:
        return _NAMED
    verdict, entry = outcome.track.verdict(name), outcome.track.sheet.entries[name]
    if outcome.status == "skipped":
        return _NAMED + _EACH_CELL / 2 * min(int((verdict.miss > 4 * entry.unit).sum()), 10)
    return _UNEXPLAINED + _EACH_CELL * min(int(verdict.wrong.sum()) - 1, 10)
