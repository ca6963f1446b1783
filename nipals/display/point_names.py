"""Where the names of points go, so that they do not cover each other. Lengths are in printer's points."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nipals.base.arrays import Array

NAME_SIZE = 8
GAP = 5  # between a point and its name
SIDES = {"r": (1, 0), "l": (-1, 0), "t": (0, 1), "b": (0, -1)}
_LETTER = 0.6 * NAME_SIZE
_MOST_COVERED = 3  # points under a name
_ALWAYS_NAMED = 12  # in a chart of so few names, a crowded one is better than none


class Name(NamedTuple):
    text: str
    x: float
    y: float


def sides_for(names: Sequence[Name], points: Array, size: tuple[float, float]) -> Iterator[str | None]:
    """The side of its point on which each name goes, or None if earlier names left it no room.

    `points` has the x and y of every point, of which a name covers as few as it can.
    """
    taken = np.empty((0, 4))
    for name in names:
        boxes = {side: _box(name, side) for side in SIDES}
        costs = {
            side: (_overlap(box, taken), _is_outside(box, size), _covered(box, points))
            for side, box in boxes.items()
        }
        side = min(costs, key=costs.__getitem__)
        overlap, _, covered = costs[side]
        if (overlap or covered > _MOST_COVERED) and len(names) > _ALWAYS_NAMED:
            yield None
        else:
            taken = np.vstack([taken, boxes[side]])
            yield side


def _box(name: Name, side: str) -> Array:
    """Left, bottom, right and top."""
    half = np.array([_LETTER * len(name.text), NAME_SIZE + 1]) / 2
    centre = np.array([name.x, name.y]) + np.array(SIDES[side]) * (half + GAP)
    return np.concatenate([centre - half, centre + half])


def _overlap(box: Array, others: Array) -> float:
    lengths = np.minimum(box[2:], others[:, 2:]) - np.maximum(box[:2], others[:, :2])
    return float(lengths.clip(0).prod(axis=1).sum())


def _is_outside(box: Array, size: tuple[float, float]) -> bool:
    return bool((box[:2] < 0).any() or (box[2:] > np.array(size)).any())


def _covered(box: Array, points: Array) -> int:
    return int(((points > box[:2] - 2) & (points < box[2:] + 2)).all(axis=1).sum())
