"""Check a hand calculation, and find the first real slip."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from nipals.base.arguments import whole_number
from nipals.base.errors import InputError
from nipals.checks.hand.attempts import Attempt, recognise
from nipals.checks.hand.evidence import is_lone, right_in
from nipals.checks.hand.formulas import Worked
from nipals.checks.hand.guesses import Guess, Pins, guesses, plausible
from nipals.checks.hand.matrices import Addresses, by_component
from nipals.checks.hand.messages import explain, tie_in_words, with_unreadable
from nipals.checks.hand.names import Name
from nipals.checks.hand.result import Mark, Marking
from nipals.checks.hand.sheet import read_sheet
from nipals.core.data import Data, Missing, pair_for
from nipals.core.fast.fit import fit_data
from nipals.core.settings import Preprocess, Scale, Settings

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
    preprocess: Preprocess = None,
) -> Marking:
    """Mark `answers`, such as {"w_1": [-0.51, 0.20, None, 0.61], "b_1": 2.76}. None or NaN is a blank cell.

    Each quantity is recomputed from the person's own earlier numbers, and allowed what rounding can do to it.
    Whatever is left as None is recognised from the answers. `n_components` is the number behind coef,
    intercept and fitted; `convention` is one of `nipals.core.programs.NAMES`. Y is None for PCA.
    Pareto scaling, OPLS, `missing` and `preprocess` have to be asked for.
    """
    pins = Pins(scale, ddof, method, convention)
    first = Settings(preprocess=preprocess, missing=missing)
    return check_data(
        pair_for(pins.first_method, X, Y, missing), answers, decimals, n_components, pins, first
    )


def check_data(
    data: Data,
    answers: Mapping[str, Any],
    decimals: int | None,
    n_components: int | None,
    pins: Pins,
    first: Settings = _USUAL,
    addresses: Addresses | None = None,
    *,
    shown: str = "",
    least_decimals: int = 0,
) -> Marking:
    """`check` for data that are already paired. The settings `first` are tried before any others.

    So is the convention that an exercise has `shown`. `least_decimals` is what it asked for.
    """
    if first.skips_blanks != data.has_blanks:
        first = replace(first, missing="skip" if data.has_blanks else "refuse")
    total = 0 if n_components is None else whole_number(n_components, "n_components", 1)
    possible = guesses(data.shape[2], pins, first, total)
    possible.sort(key=lambda guess: guess.convention.name != shown)
    method = possible[0].definition
    answers, addresses = by_component(answers, addresses or {}, data, method)
    sheet = read_sheet(data, method, answers, decimals, n_components, least_decimals, first.preprocess)
    if method.earlier and not max([1, *sheet.components]) <= total:
        raise InputError(
            f"{method.title} needs the number of components (n_components, or -n), counting all that are "
            "written down, since the last is the predictive one"
        )
    possible = plausible(possible, sheet.entries)
    with np.errstate(all="ignore"):  # a wild answer may overflow; what follows from it is then skipped
        attempt = recognise(sheet, possible)
        marks = _marks(attempt, addresses)
        elsewhere = _right_elsewhere(attempt, possible)
        count = attempt.right.count if sheet.results or method.earlier else None
    guess = attempt.right.guess
    if method.skips_blanks:  # where the loop has no answer, nobody's is wrong
        settled = [name.k for name in sheet.answers if name.turn is None]
        fit_data(data, guess.settings, max([count or 0, *settled]))
    return Marking(
        TITLE,
        findings=marks,
        notes=(*data.notes, *_notes(attempt)),
        data=data,
        convention=guess.convention.name,
        settings=guess.settings,
        precision=str(sheet.precision),
        n_components=count,
        recognised=_recognised(attempt, possible[0]),
        right_in=elsewhere,
    )


def _marks(attempt: Attempt, addresses: Addresses) -> tuple[Mark, ...]:
    sheet = attempt.right.sheet
    marks: dict[Name, Mark] = {}
    for name, outcome in attempt.outcomes.items():
        slips = [mark.name for mark in marks.values() if mark.status == "failed"]
        marks[name] = explain(name, outcome, slips, addresses)
    for name, texts in sheet.unreadable.items():
        marks[name] = with_unreadable(marks.get(name), name, texts, sheet.data, addresses)
    return tuple(marks[name] for name in sorted(marks, key=lambda name: name.position))


def _recognised(attempt: Attempt, usual: Guess) -> str:
    used = (o.track.verdicts[name][1] for name, o in attempt.outcomes.items() if o.status != "failed")
    variants = dict.fromkeys(formula.variant for formula in used if isinstance(formula, Worked))
    return "; ".join(filter(None, [attempt.right.guess.difference_from(usual), *variants]))


def _right_elsewhere(attempt: Attempt, possible: Sequence[Guess]) -> tuple[str, ...]:
    """Where a lone number is the only failure: the other readings, each with the options that choose it."""
    sheet = attempt.right.sheet
    failed = [name for name, outcome in attempt.outcomes.items() if outcome.status == "failed"]
    if len(failed) != 1 or not is_lone(sheet, failed[0]):
        return ()
    return tuple(
        f"{guess.difference_from(possible[0])} ({_options(guess, possible[0])})"
        for guess in right_in(sheet, possible)
        if guess is not attempt.right.guess
    )


def _options(guess: Guess, usual: Guess) -> str:
    def of(one: Guess) -> dict[str, Any]:
        scale = {True: "both", False: "none"}.get(one.settings.scale, one.settings.scale)  # type: ignore[arg-type]
        return {"convention": one.convention.name, **asdict(one.settings), "scale": scale}

    return " ".join(f"--{key} {value}" for key, value in of(guess).items() if value != of(usual).get(key))


def _notes(attempt: Attempt) -> list[str]:
    track = attempt.right
    if not attempt.outcomes:
        return [] if track.sheet.unreadable else ["No answers are filled in, so there is nothing to check."]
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
