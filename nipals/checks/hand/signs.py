"""Which of the two signs of a component the person took."""

from collections.abc import Iterator

import numpy as np

from nipals.base.arrays import TINY, Array
from nipals.checks.hand.names import Name
from nipals.checks.hand.place import Place
from nipals.checks.hand.precision import largest_size
from nipals.core.rules import leading_sign

_VOTERS = "wtpuc"  # in order of their say


def of_component(at: Place, w: Array) -> float:
    """What multiplies w to point the way of the first vector written. With none, our own sign rule."""
    total, weight = 0.0, 1.0
    for letter, vector in _vectors(at, w):
        total += weight * _vote(at, letter, vector)
        weight /= 50
        if abs(total) > 25 * weight:
            break
    return float(np.sign(total) or leading_sign(vector))


def _vectors(at: Place, w: Array) -> Iterator[tuple[str, Array]]:
    """The vectors that follow from w, with the one that our sign rule looks at last."""
    yield "w", w
    method, known = at.track.settings.equations(at.method.skips_blanks), at.exactly(w=w)
    method = method.stage(at.name.k, at.track.sheet.counts[0])
    method.work_out(method.vectors[1:], known)
    for letter in _VOTERS[1:]:
        if letter in known:
            yield letter, known[letter][:, 0]
    if method.sign_letter != _VOTERS[-1]:
        yield method.sign_letter, known[method.sign_letter][:, 0]


def of_y_side(at: Place, c: Array) -> float:
    """−1 if c and u point against t, as separate eigenvectors may. Most of c, u and b must then say so."""
    if not any(Name(letter, at.name.k) in at.track.sheet.entries for letter in "cu"):
        return 1.0
    votes = [_vote(at, "c", c), _vote(at, "u", at["F"][0] @ c)]
    against = sum(np.sign(vote) for vote in votes if abs(vote) > 0.5)
    return -1.0 if against < 0 and against + np.sign(_vote(at, "b", np.ones(1))) < 0 else 1.0


def of_rotation(at: Place, r: Array) -> float:
    """r points the way of its component, and has the say only if no other vector of that is written."""
    if any(Name(letter, at.name.k) in at.track.sheet.entries for letter in _VOTERS):
        return 1.0
    return float(np.sign(_vote(at, "r", r)) or 1.0)


def _vote(at: Place, letter: str, expected: Array) -> float:
    """Positive if the written signs agree. Cells count almost alike, so one lost sign cannot win the vote."""
    entry = at.track.sheet.entries.get(Name(letter, at.name.k))
    if entry is None:
        return 0.0
    share = abs(expected) / max(largest_size(expected), TINY)
    weights = np.minimum(np.minimum(abs(entry.values) / (2 * entry.unit), 20 * share), 1 + share / 5)
    return float(np.sign(entry.values) * np.sign(expected) @ weights)
