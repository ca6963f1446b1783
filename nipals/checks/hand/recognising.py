"""Which convention the person followed, and what each of their quantities is worth in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from nipals.checks.hand.dialects import Reading
from nipals.checks.hand.names import FINALS, Name
from nipals.checks.hand.replay import Track
from nipals.checks.hand.screening import nearest_first
from nipals.checks.hand.sheet import Sheet
from nipals.checks.hand.slips import Diagnosis, slip_of_the_pen, wrong_formula
from nipals.checks.report import Status

# What it costs a reading to need each of these. The cheapest story about a sheet is believed.
_NAMED, _REPEATED, _UNEXPLAINED, _EACH_CELL, _CARRIED = 6.0, 2.0, 7.0, 1.0, 0.2
_SUSPECT = 0.02  # a relative miss from which a quantity within its tolerance is still tried for slips
_DIAGNOSED = 3  # slips for which wrong formulas are tried; a sheet with more has no single story
_SURVEYED, _MARKED = 5, 2  # the readings that are followed to their first failure, and those marked in full


class Outcome(NamedTuple):
    status: Status
    track: Track  # the one whose verdict decided
    cause: str = ""


@dataclass(frozen=True, eq=False)
class Attempt:
    """A whole sheet marked in one reading."""

    right: Track
    outcomes: dict[Name, Outcome]
    cost: float


def recognise(sheet: Sheet, readings: Sequence[Reading]) -> Attempt:
    """The nearest reading in which all is right, or else the one that needs the fewest and plainest slips."""
    tracks = {reading: Track(sheet, reading, "right") for reading in readings}
    survival = {}
    for reading in nearest_first(sheet, readings)[:_SURVEYED]:
        survival[reading] = _survival(tracks[reading])
        if survival[reading] == len(sheet.answers):
            return mark(tracks[reading])
    longest = sorted(survival, key=lambda reading: -survival[reading])[:_MARKED]
    # A vector that was not normalised looks like another scaling until later steps give it away.
    preprocessing = longest[0].settings.preprocessing
    usual = next(reading for reading in readings if reading.settings.preprocessing == preprocessing)
    best = mark(tracks[longest[0]])
    for reading in dict.fromkeys([usual, readings[0], *longest]):
        preferred = readings.index(reading) < readings.index(best.right.reading)
        budget = best.cost + (0.5 if preferred else -0.5)
        if reading is not longest[0] and (attempt := mark(tracks[reading], budget)).cost < budget:
            best = attempt
    return best


def _survival(track: Track) -> float:
    """The quantities before the first failure, and a little for the right cells of that one."""
    total = 0.0
    for name in track.sheet.answers:
        verdict = track.verdict(name)
        if verdict.status == "failed":
            return total + 0.5 * float(1 - verdict.wrong.sum() / track.sheet.entries[name].given.sum())
        total += 1.0 if verdict.status == "passed" else 0.5
    return total


def mark(right: Track, budget: float = float("inf")) -> Attempt:
    """Mark every quantity, unless the cost passes `budget`."""
    sheet = right.sheet
    own = [Track(sheet, right.reading, "all")]
    outcomes: dict[Name, Outcome] = {}
    causes: list[str] = []
    cost = 0.0
    for name in sheet.answers:
        outcome = _unless_slip(right, own if causes else [], name)
        if outcome.status == "failed" and cost + (_REPEATED if causes else _NAMED) >= budget:
            return Attempt(right, outcomes, budget)
        outcome, diagnosis = _diagnosed(outcome, own[-1], name, len(causes) < _DIAGNOSED)
        if diagnosis:
            if name.letter in FINALS and (count := diagnosis.track.count) != right.count:
                pinned = replace(sheet, counts=range(count, count + 1))
                return mark(Track(pinned, right.reading, "right"), budget)
            own.append(diagnosis.track)
        outcomes[name] = outcome
        cost += _cost(outcome, name, diagnosis is not None and outcome.cause in causes)
        causes += [outcome.cause] if outcome.status == "failed" else []
    return Attempt(right, outcomes, cost)


def _unless_slip(right: Track, own: Sequence[Track], name: Name) -> Outcome:
    """After a slip, a quantity that is not right may still follow from the person's `own` numbers."""
    status = right.verdict(name).status
    if status == "passed" or not own:
        return Outcome(status, right)
    for track in reversed(own):
        if track.verdict(name).status != "failed":
            return Outcome("carried", track)
    if status == "skipped":
        return Outcome(status, right)
    return Outcome(status, min(own[-1], right, key=lambda track: int(track.verdict(name).wrong.sum())))


def _diagnosed(outcome: Outcome, own: Track, name: Name, replay: bool) -> tuple[Outcome, Diagnosis | None]:
    entry, verdict = own.sheet.entries[name], outcome.track.verdict(name)
    if outcome.status == "failed":
        cause = slip_of_the_pen(entry, verdict)
        found = wrong_formula(own, name) if replay and not (cause and entry.given.sum() > 2) else None
        return outcome._replace(cause=found.cause if found else cause), found
    # Rounding could explain this much, but a slip that fits many times better is no accident.
    far = verdict.miss > 4 * entry.unit
    if outcome.status == "carried" or outcome.track.ties or verdict.misfit < _SUSPECT or not far.any():
        return outcome, None
    found = None
    if replay and far.sum() > 1 and entry.given.sum() > 2:
        found = wrong_formula(own, name, strictly=True)
    cause = found.cause if found else ""
    if far.sum() == 1 and (verdict.miss > verdict.tolerance / 2)[far].all():
        cause = slip_of_the_pen(entry, replace(verdict, wrong=far, tolerance=0 * verdict.miss + entry.unit))
    if not cause:
        return outcome, None
    outcome.track.convict(name, far)
    return Outcome("failed", outcome.track, cause), found


def _cost(outcome: Outcome, name: Name, repeated: bool) -> float:
    if outcome.status in ("passed", "carried"):
        return _CARRIED * (outcome.status == "carried")
    if outcome.cause:
        return _REPEATED if repeated else _NAMED
    verdict, entry = outcome.track.verdict(name), outcome.track.sheet.entries[name]
    if outcome.status == "skipped":
        return _NAMED + _EACH_CELL / 2 * min(int((verdict.miss > 4 * entry.unit).sum()), 10)
    return _UNEXPLAINED + _EACH_CELL * min(int(verdict.wrong.sum()) - 1, 10)
