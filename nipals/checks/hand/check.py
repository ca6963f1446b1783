"""Check a hand calculation, and find the first real slip."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from nipals.checks.hand.attempts import Attempt, recognise
from nipals.checks.hand.guesses import Pins, guesses
from nipals.checks.hand.messages import Addresses, explain, tie_in_words
from nipals.checks.hand.names import parse
from nipals.checks.hand.result import Mark, Marking
from nipals.checks.hand.sheet import read_sheet
from nipals.core.data import Data, Missing, pair_for
from nipals.core.method import Method
from nipals.core.settings import Scale, Settings

TITLE = "Check of a hand calculation"
_USUAL = Settings()


def check(
    X: Any,
    Y: Any,
    answers: Mapping[str, Any],
    decimals: int | None = None,
    *,
    n_components: int | None = None,
    scale: Scale | None = None,
    ddof: int | None = None,
    method: str | None = None,
    convention: str | None = None,
    missing: Missing = "refuse",
) -> Marking:
    """Mark `answers`, such as {"w_1": [-0.51, 0.20, None, 0.61], "b_1": 2.76}. None or NaN is a blank cell.

    Each quantity is recomputed from the person's own earlier numbers, and allowed what rounding can do to it.
    Whatever is left as None is recognised from the answers. `n_components` is the number behind coef,
    intercept and fitted; `convention` is one of `nipals.core.programs.NAMES`. Y is None for PCA.
    """
    pins = Pins(scale, ddof, method, convention)
    Settings(missing=missing).require_plain("the hand checker")
    return check_data(pair_for(pins.first_method, X, Y, missing), answers, decimals, n_components, pins)


def check_data(
    data: Data,
    answers: Mapping[str, Any],
    decimals: int | None,
    n_components: int | None,
    pins: Pins,
    first: Settings = _USUAL,
    addresses: Addresses | None = None,
) -> Marking:
    """`check` for data that are already paired. The settings `first` are tried before any others."""
    possible = guesses(data.shape[2], pins, first)
    sheet = read_sheet(data, possible[0].settings.definition, answers, decimals, n_components)
    with np.errstate(all="ignore"):  # a wild answer may overflow; what follows from it is then skipped
        attempt = recognise(sheet, possible)
        marks = _marks(attempt, _by_own_names(addresses or {}, attempt.right.method))
        count = attempt.right.count if sheet.results else None
    guess = attempt.right.guess
    return Marking(
        TITLE,
        findings=marks,
        notes=(*data.notes, *_notes(attempt)),
        data=data,
        convention=guess.convention.name,
        settings=guess.settings,
        precision=str(sheet.precision),
        n_components=count,
    )


def _by_own_names(addresses: Addresses, method: Method) -> Addresses:
    names = {key: str(parse(key, method)) for key in {key for key, _ in addresses}}
    return {(names[key], place): address for (key, place), address in addresses.items()}


def _marks(attempt: Attempt, addresses: Addresses) -> tuple[Mark, ...]:
    marks: list[Mark] = []
    for name, outcome in attempt.outcomes.items():
        marks.append(
            explain(name, outcome, [mark.name for mark in marks if mark.status == "failed"], addresses)
        )
    return tuple(marks)


def _notes(attempt: Attempt) -> list[str]:
    track = attempt.right
    if not attempt.outcomes:
        return ["No answers are filled in, so there is nothing to check."]
    guess = track.guess
    notes = [f"Convention: {guess.title}.", f"Scaling: {guess.settings.preprocessing}."]
    last = track.count if track.sheet.results else max(name.k for name in attempt.outcomes)
    if guess.settings.definition.caution and last > 1:
        notes.append(guess.settings.definition.caution)
    ties = sorted((k, ratio) for k, ratio in track.ties.items() if k <= last)
    notes += [f"The check cannot tell every error here: {tie_in_words(*tie)}" for tie in ties]
    if not ties and any(outcome.status == "skipped" for outcome in attempt.outcomes.values()):
        notes.append(
            "A skipped quantity is well off, but rounding alone could have done that; keep more digits."
        )
    return notes
