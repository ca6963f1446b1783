"""What written numbers cannot show: a lone one shows no convention, and zeros show no working."""

from collections.abc import Sequence

from nipals.checks.hand.guesses import Guess
from nipals.checks.hand.names import Name
from nipals.checks.hand.sheet import AnswerSheet
from nipals.checks.hand.shortlist import nearest_first
from nipals.checks.hand.track import Track

_MOST_READINGS = 4


def is_lone(sheet: AnswerSheet, name: Name) -> bool:
    return int(sheet.entries[name].given.sum()) == 1


def usual_instead(sheet: AnswerSheet, guess: Guess, guesses: Sequence[Guess]) -> Guess:
    """`guess`, unless a lone number is all that tells it from the usual convention or scaling."""
    if not any(is_lone(sheet, name) for name in sheet.answers):
        return guess
    first = guesses[0]
    usual_lengths = (
        other for other in guesses if other.settings.preprocessing == guess.settings.preprocessing
    )
    usual_scaling = (other for other in guesses if other.method is guess.method)
    for usual in dict.fromkeys([first, next(usual_lengths), next(usual_scaling)]):
        if usual is not guess and _fails_in_a_lone_number(Track(sheet, usual, "right")):
            return usual
    return guess


def _fails_in_a_lone_number(track: Track) -> bool:
    found = False
    for name in track.sheet.answers:
        if track.verdict(name).status != "passed":
            if found or not is_lone(track.sheet, name):
                return False
            found = True
    return found


def right_in(sheet: AnswerSheet, guesses: Sequence[Guess]) -> list[Guess]:
    """The guesses in which the whole sheet is right, among the nearest."""
    nearest = nearest_first(sheet, guesses, sheet.answers)[:_MOST_READINGS]
    tracks = (Track(sheet, guess, "right") for guess in nearest)
    return [
        track.guess
        for track in tracks
        if all(track.verdict(name).status == "passed" for name in sheet.answers)
    ]


def shows_working(right: Track, own: Track, name: Name) -> bool:
    """Whether a quantity that follows from the person's numbers took any work. Zeros follow from zeros."""
    return not any(_is_filler(right, step) for step in (name, *own.ingredients(name)))


def _is_filler(right: Track, name: Name) -> bool:
    """Wrong, and either nothing but zeros or one number over and over."""
    entry = right.sheet.entries.get(name)
    if entry is None:
        return False
    written = entry.values[entry.given]
    is_flat = not written.any() or (len(written) > 2 and written.min() == written.max())
    return is_flat and name.turn != 0 and right.verdict(name).status != "passed"
