"""Which block is a quantity, although it does not have the right value.

The best evidence is that the person's next step follows from it. Next best is that much of it is right. For a
block that nothing follows from, there is only what its formulas read, and its label.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, repeat
from typing import NamedTuple

import numpy as np

from nipals.base.arrays import Array
from nipals.checks.finder import working
from nipals.checks.finder.cells import Block
from nipals.checks.finder.claims import spells
from nipals.checks.finder.placement import Known, Sought, stage_of
from nipals.checks.finder.search import EXACT, allowance
from nipals.checks.finder.sources import Sources
from nipals.checks.finder.walk import Walk
from nipals.checks.hand.names import MOMENTS, Name
from nipals.core.algebra import Term

_MOST_TRIED = 600  # blocks from which the next step is worked out, for one slip
_FOLLOWERS = 5  # the later steps that are tried
_ALIKE = 0.99  # the cosine from which rounded numbers are taken for a vector


@dataclass
class Gap:
    """A quantity that was not found, with its values and its uses in any likely convention."""

    step: Sought
    values: dict[bytes, Array] = field(default_factory=dict)
    followers: dict[tuple[object, ...], tuple[Term, Known]] = field(default_factory=dict)


class Suspect(NamedTuple):
    gap: Gap
    block: Block
    depth: int
    right: float  # the share of its cells that have the expected value
    cosine: float


def next_slip(walks: Sequence[Walk], refuted: Container[tuple[Name, bytes]]) -> tuple[Name, Block] | None:
    """The earliest block that stands for a missing quantity. The first of `walks` is the best."""
    best = walks[0]
    sources = Sources(best)
    suspects = [
        one
        for gap in _gaps(walks)
        for one in _suspects(best, gap)
        if (gap.step.name, one.block.tobytes()) not in refuted
    ]
    suspects.sort(
        key=lambda one: (stage_of(one.gap.step.name), one.depth, _turn(best, one), -one.right, -one.cosine)
    )
    likely = list(islice((one for one in suspects if sources.allow(one.gap.step, one.block)), _MOST_TRIED))
    for suspect in likely:
        if _resembles(best, suspect, sources) or _next_step(best, suspect) is not None:
            finished = _finished(best, suspect, likely).block
            is_refuted = (suspect.gap.step.name, finished.tobytes()) in refuted
            return suspect.gap.step.name, suspect.block if is_refuted else finished
    return _dead_end(best, likely, sources)


def _gaps(walks: Sequence[Walk]) -> Iterator[Gap]:
    gaps: dict[tuple[Name, tuple[int, ...]], Gap] = {}
    for walk in walks:
        for place, step in enumerate(walk.steps):
            if not step.is_open or step.name in walk.assumed or step.name.letter == "v":
                continue  # v is no quantity to the checker, unless SIMPLS is asked for
            gap = gaps.setdefault((step.name, step.result.shape), Gap(step))
            gap.values |= {value.tobytes(): value for value in step.values}
            for later in islice(_users(step, walk.steps[place + 1 :]), _FOLLOWERS):
                gap.followers |= _parts_that_read(step.symbol, later)
    yield from gaps.values()


def _users(step: Sought, later: Sequence[Sought]) -> Iterator[Sought]:
    for other in later:
        if other.known.get(step.symbol) is step.result and any(
            step.symbol in one.symbols for one in other.terms
        ):
            yield other


def _parts_that_read(symbol: str, step: Sought) -> dict[tuple[object, ...], tuple[Term, Known]]:
    """A vector's own length shows nothing, so a part must read something else too."""
    return {
        (text, *(np.asarray(step.known[name]).tobytes() for name in sorted(part.symbols - {symbol}))): (
            part,
            step.known,
        )
        for term in step.terms
        for text, part in working.parts(term)
        if symbol in part.symbols and len(part.symbols) > 1
    }


def _suspects(walk: Walk, gap: Gap) -> Iterator[Suspect]:
    cells, shape = walk.cells, gap.step.result.shape
    blocks = walk.search.windows(shape)
    ids = blocks.reshape(len(blocks), gap.step.result.size)
    keep = ~walk.explained[ids].all(axis=1) & ~walk.taken[ids].any(axis=1)
    blocks, ids = blocks[keep], ids[keep]
    found = np.nan_to_num(cells.values[ids])
    right, cosine = np.zeros(len(ids)), np.zeros(len(ids))
    for value in gap.values.values():
        wanted, size = value.ravel(), float(abs(value).max())
        tolerance = EXACT * size + allowance(size) * cells.units[ids].min(axis=1, keepdims=True)
        telling = abs(wanted) > tolerance  # a zero is right by accident too often
        for sign in (1, -1) if 1 in shape else (1,):
            same = (abs(found - sign * wanted) <= tolerance) & telling
            right = np.maximum(right, same.sum(axis=1) / np.maximum(telling.sum(axis=1), 2))
        cosine = np.fmax(cosine, abs(found @ wanted) / np.linalg.norm(found, axis=1) / np.linalg.norm(wanted))
    depths = np.where(cells.typed[ids], cells.depth[ids].max(axis=1, keepdims=True), cells.depth[ids]).min(
        axis=1
    )
    yield from map(Suspect, repeat(gap), blocks, depths.tolist(), right.tolist(), cosine.tolist())


def _turn(walk: Walk, suspect: Suspect) -> tuple[int, ...]:
    """The order of the calculation. Any u can pass for a start, so only whole numbers come early."""
    name = suspect.gap.step.name
    has_no_passes = not any(other.turn for other in walk.placed) and Name("t", name.k) in walk.placed
    if (name.turn == 0 and (walk.cells.values[suspect.block] % 1).any()) or (name.turn and has_no_passes):
        return Name("vip").position
    return Name("std_coef").position if name == Name("r") else name.position


def _resembles(walk: Walk, suspect: Suspect, sources: Sources) -> bool:
    size, is_rounded = suspect.block.size, walk.cells.units[suspect.block].all()
    if suspect.gap.step.name.turn == 0 or size == 1:
        return False
    if suspect.gap.step.name in walk.placed and not (walk.cells.values[suspect.block] % 1).any():
        return False  # whole numbers do not take the place of a block that fits
    if is_rounded:
        # Any positive numbers point much the same way, so a typed vector needs others of its component.
        has_company = any(other.k == suspect.gap.step.name.k > 0 for other in walk.placed)
        is_typed = walk.cells.typed[suspect.block].all() and (has_company or min(suspect.block.shape) > 1)
        is_fed = is_typed or sources.fit(suspect.gap.step, suspect.block)
        return bool(size > 2 and (suspect.right > 0.6 or (suspect.cosine > _ALIKE and is_fed)))
    return (suspect.right * size > 1.5 and suspect.right >= 0.5) or suspect.cosine > 1 - EXACT**1.5


def _next_step(walk: Walk, suspect: Suspect) -> Block | None:
    """An unexplained block that follows from this one."""
    cells, own = walk.cells, walk.cells.values[suspect.block]
    if not np.isfinite(own).all() or not own.any():
        return None
    for term, known in suspect.gap.followers.values():
        value = term.value(known | {suspect.gap.step.symbol: own})
        for block in walk.search.find(value):
            unit = cells.units[block].min()
            is_telling = abs(value).max() > 20 * unit and block.size > 2 if unit else np.ptp(abs(value)) > 0
            is_telling |= not unit and block.size == 1 and value.item() % 1 != 0
            is_later = cells.typed[block].all() or cells.depth[block].max() > suspect.depth
            is_apart = not np.isin(block, suspect.block).any()
            is_assumed = any(np.array_equal(block, other) for other in walk.assumed.values())
            if is_telling and is_later and is_apart and (is_assumed or not walk.explained[block].all()):
                return block
    return None


def _finished(walk: Walk, first: Suspect, suspects: Sequence[Suspect]) -> Suspect:
    """A sum before it is divided points the same way as the quantity, which is the last such block."""
    cells, follower = walk.cells, _next_step(walk, first)
    if follower is None or first.block.size == 1:
        return first
    own, chosen = cells.values[first.block].ravel(), first
    for other in suspects:
        if other.gap is first.gap and not cells.moved[other.block].all():
            values = cells.values[other.block].ravel()
            cosine = abs(own @ values) / np.linalg.norm(own) / np.linalg.norm(values)
            is_parallel = cosine > 1 - EXACT - (4 * cells.units[other.block].min()) ** 2
            is_later = (other.depth, other.block.min()) > (chosen.depth, chosen.block.min())
            is_before = other.depth < cells.depth[follower].max() or other.block.min() < follower.min()
            if is_parallel and is_later and is_before and _next_step(walk, other) is not None:
                chosen = other
    return chosen


def _dead_end(walk: Walk, suspects: Sequence[Suspect], sources: Sources) -> tuple[Name, Block] | None:
    """A block with one kind of formula that reads just what a missing quantity is made from."""
    fits = []
    for gap, block, _, right, cosine in suspects:
        name, is_whole = gap.step.name, walk.explained[block].mean() < 0.25
        if name.turn == 0 or (name.letter in MOMENTS and not right):
            continue
        labelled = is_whole and spells(walk.cells.label(block), name)
        alike, reads_all = sources.alike(block), sources.fit(gap.step, block)
        if labelled or (alike > 0.6 and (right or (reads_all and is_whole))):
            fits.append(((labelled, right, reads_all, alike, cosine), name, block))
    return max(fits, key=lambda fit: fit[0])[1:] if fits else None
