"""Blocks that the person means as a missing quantity, whatever their numbers fit.

A wrong quantity often has the value of something else: a w that was never normalised is the working E′u, and
an F that was not deflated is a copy of the last. Only a label, a defined name or a formula tells.
"""

import re
import unicodedata
from collections.abc import Iterator

import numpy as np

from nipals.base.errors import InputError
from nipals.checks.finder.cells import Block
from nipals.checks.finder.placement import DATA, Placement, Sought
from nipals.checks.finder.sources import Sources
from nipals.checks.hand.names import RESULTS, Name, spelled
from nipals.core.quantities import RESIDUALS

type Claim = tuple[Name, Block]

# Texts give these names to the values in standardised units too, which are no slip.
_STANDARDISED = {Name("coef"): {Name("std_coef")}, Name("fitted"): {Name("fitted"), Name("coef")}}


def first_claim(found: Placement) -> Claim | None:
    """The earliest missing quantity that a free block is meant as."""
    steps = [step for step in found.missing if step.name.letter != "r"]  # R2 is seldom a rotation
    repeated = [step for step in found.steps if found.is_only_repeated(step.name)]
    free = [*(other.block for other in found.others), *found.cells.rectangles(~found.explained)]
    free = [block for block in free if not found.taken[block].any()]
    sources = Sources(found)
    for step in steps:
        for block in _by_defined_name(found, step):
            return step.name, block
        for block in _in_shape(free, step.result.shape):
            owners = sources.owners(block)
            if _is_labelled(found, step.name, block, owners) or _is_made_for(sources, step, block, owners):
                return step.name, block
    for step in repeated:
        for block in _in_shape(free, step.result.shape):
            if _is_made_for(sources, step, block, sources.owners(block)):
                return step.name, block
    return None


def meaning(label: str) -> Name | None:
    """The quantity that a label such as "t2", "w₁ (weights)" or "coef =" spells."""
    try:
        return spelled(_stem(label))
    except InputError:
        return None


def spells(label: str, name: Name) -> bool:
    """Whether a label can mean this quantity. A letter alone can, in any component."""
    return meaning(label) == name or (_stem(label) == name.letter and name.turn is None)


def _stem(label: str) -> str:
    return re.split(r"=| \(", unicodedata.normalize("NFKC", label))[0].strip(" :")


def _in_shape(blocks: list[Block], shape: tuple[int, ...]) -> Iterator[Block]:
    return (one if one.shape == shape else one.T for one in blocks if shape in (one.shape, one.T.shape))


def _by_defined_name(found: Placement, step: Sought) -> Iterator[Block]:
    for text, reference in found.cells.names.items():
        if meaning(text) == step.name and not found.taken[ids := found.cells.within(reference)].any():
            windows = found.search.windows(step.result.shape)
            yield from (block for block in windows if np.array_equal(np.sort(block, axis=None), ids))


def _is_labelled(found: Placement, name: Name, block: Block, owners: set[Name]) -> bool:
    label = found.cells.label(block)
    if not spells(label, name) or any(owner.turn for owner in owners):  # w2 may be the second pass
        return False
    if owners & _STANDARDISED.get(name, set()):
        return False
    if meaning(label) is None:
        return owners == {name}
    return name.letter in RESULTS or name in owners or _numbers_as_we_do(found, name)


def _numbers_as_we_do(found: Placement, name: Name) -> bool:
    """Whether the person's other labels are numbered as our names are. To some, E1 is our E_0."""
    agreements = [
        meant.k == other.k
        for other, block in found.placed.items()
        if (other.letter in RESIDUALS) == (name.letter in RESIDUALS)
        and (meant := meaning(found.cells.label(block)))
        and meant.letter == other.letter
    ]
    return bool(agreements) and all(agreements)


def _is_made_for(sources: Sources, step: Sought, block: Block, owners: set[Name]) -> bool:
    """Its value belongs to an earlier component, but its formulas read the vectors of this one."""
    is_earlier = all(
        owner == DATA or (owner.k < step.name.k and owner.letter not in RESULTS) for owner in owners
    )
    return bool(owners) and is_earlier and block.size > 1 and sources.reads_its_component(step, block)
