"""Check a hand calculation, and find the first real slip."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from nipals.checks.hand.dialects import Pins, readings
from nipals.checks.hand.explaining import Addresses, explain, tie_in_words
from nipals.checks.hand.recognising import Attempt, recognise
from nipals.checks.hand.result import Mark, Marking
from nipals.checks.hand.sheet import read_sheet
from nipals.core.data import Data, Missing, pair
from nipals.core.settings import Method, Scale, Settings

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
    method: Method | None = None,
    convention: str | None = None,
    missing: Missing = "refuse",
) -> Marking:
    """Mark `answers`, such as {"w_1": [-0.51, 0.20, None, 0.61], "b_1": 2.76}. None or NaN is a blank cell.

    Each quantity is recomputed from the person's own earlier numbers, and allowed what rounding can do to it.
    Whatever is left as None is recognised from the answers. `n_components` is the number behind coef,
    intercept and fitted; `convention` is "abdi", "wold", "mixomics", "geladi", "esl" or "islr".
    """
    pins = Pins(scale, ddof, method, convention)
    return check_data(pair(X, Y, missing), answers, decimals, n_components, pins)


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
    sheet = read_sheet(data, answers, decimals, n_components)
    with np.errstate(all="ignore"):  # a wild answer may overflow; what follows from it is then skipped
        attempt = recognise(sheet, readings(sheet, pins, first))
        marks = _marks(attempt, addresses or {})
        count = attempt.right.count if sheet.finals else None
    reading = attempt.right.reading
    return Marking(
        TITLE,
        findings=marks,
        notes=(*data.notes, *_notes(attempt)),
        data=data,
        convention=reading.dialect.key,
        settings=reading.settings,
        precision=str(sheet.precision),
        n_components=count,
    )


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
    reading = track.reading
    notes = [f"Convention: {reading.dialect.title}.", f"Scaling: {reading.settings.preprocessing}."]
    last = track.count if track.sheet.finals else max(name.k for name in attempt.outcomes)
    if reading.settings.method == "islr" and last > 1:
        notes.append(
            "The ISLR recipe equals NIPALS for the first component only; later ones are another model."
        )
    ties = sorted((k, ratio) for k, ratio in track.ties.items() if k <= last)
    notes += [f"The check cannot tell every error here: {tie_in_words(*tie)}" for tie in ties]
    if not ties and any(outcome.status == "skipped" for outcome in attempt.outcomes.values()):
        notes.append(
            "A skipped quantity is well off, but rounding alone could have done that; keep more digits."
        )
    return notes
