"""What the formulas of an unexplained block read, set against what a quantity is made from."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from nipals.checks.finder.cells import Block
from nipals.checks.finder.placement import Placement, Sought
from nipals.checks.hand.names import Name
from nipals.core.quantities import RESIDUALS

type Source = tuple[str, int]  # a letter and its component, in whichever pass

_READ_AS = {"B": "b", "R": "r", "f": "F", "y": "F", "x": "data", "X": "data", "given": "data"}


class Sources:
    def __init__(self, found: Placement) -> None:
        self.cells = found.cells
        self._written = {(name.letter, name.k) for name in found.placed} | {("data", 0)}
        self._placed = {name: one for name, one in found.placed.items() if not found.is_only_repeated(name)}
        self._owners: dict[int, set[Name]] = {}
        for name, block in (*found.placed.items(), *((other.owner, other.block) for other in found.others)):
            for cell in block.ravel().tolist():
                self._owners.setdefault(cell, set()).add(name)
        self._sources = {
            cell: frozenset((name.letter, name.k) for name in names) for cell, names in self._owners.items()
        }
        self._read: dict[bytes, frozenset[int]] = {}
        self._beyond: dict[int, Iterable[int]] = {}  # what each unexplained cell reads in the end
        for cell in sorted(np.flatnonzero(~found.explained).tolist(), key=self.cells.depth.item):
            self._beyond[cell] = self._read_by_cell(cell)

    def owners(self, block: Block) -> set[Name]:
        """The quantities that its cells are, repeat or work towards."""
        return set[Name]().union(*(self._owners.get(cell, ()) for cell in block.ravel().tolist()))

    def reads_its_component(self, step: Sought, block: Block) -> bool:
        """Whether it reads a vector of the step's own component that the step needs."""
        read = self._upstream(block)
        needed = (Name(letter, k) for letter, k in _ingredients(step) if k == step.name.k)
        return any(not read.isdisjoint(self._placed[one].flat) for one in needed if one in self._placed)

    def alike(self, block: Block) -> float:
        """The share of the cells that have its commonest formula."""
        formulas = self.cells.formulas
        outlines = Counter(formulas[cell].outline for cell in block.ravel().tolist() if cell in formulas)
        return max(outlines.values(), default=0) / block.size

    def allow(self, step: Sought, block: Block) -> bool:
        """Whether a block is typed, or is of one piece and reads something that the step needs."""
        if self.cells.typed[block].all() or step.name.turn == 0:
            return True
        if self.alike(block) < 0.5:
            return False
        name, read = step.name, self._upstream(block)
        if name in self._placed and read.isdisjoint(self._placed[name].ravel().tolist()):
            return False  # only a further step can take the place of a block that fits
        if name.turn and name != Name("w", name.k, 1):
            turns = (name.turn, name.turn - (name.letter == "w"))
            if not any(
                one.k == name.k and one.turn in turns for cell in read for one in self._owners.get(cell, ())
            ):
                return False
        needed = _ingredients(step) | {(name.letter, name.k)}
        is_unseen = not needed & self._written  # then it reads whatever those were made from
        return is_unseen or any(one & needed for one in self._reads(block))

    def fit(self, step: Sought, block: Block) -> bool:
        """Whether it reads all that the step needs, or its working, and nothing else."""
        own, needed, reads = (step.name.letter, step.name.k), _ingredients(step), self._reads(block)
        read = set[Source]().union(*reads)
        written = needed & self._written
        has_all = own in read or (len(written) > 1 and written <= read)
        if own[0] in RESIDUALS and own[1] and {(own[0], own[1] - 1), ("t", own[1])} <= read:
            return True  # a deflation, with whatever else
        if own[0] == "r" and own[1]:  # for which there are several recursions
            has_all = ("w", own[1]) in read and len(read & needed) > 1
        return has_all and all(one & (needed | {own}) for one in reads)

    def _reads(self, block: Block) -> set[frozenset[Source]]:
        """The owners of each explained cell that it reads."""
        return {self._sources[cell] for cell in self._upstream(block) if cell in self._sources}

    def _upstream(self, block: Block) -> frozenset[int]:
        """The explained cells that it reads, directly or through unexplained ones."""
        if (key := block.tobytes()) not in self._read:
            self._read[key] = frozenset[int]().union(*map(self._read_by_cell, block.ravel().tolist()))
        return self._read[key]

    def _read_by_cell(self, cell: int) -> frozenset[int]:
        beyond = (self._beyond.get(read, (read,)) for read in self.cells.reads[cell])
        return frozenset[int]().union(*beyond)


def _ingredients(step: Sought) -> set[Source]:
    """What the usual equation of a step reads."""
    name, found = step.name, set[Source]()
    if name.letter == "r" and name.k:
        return {
            ("w", name.k),
            *((letter, k) for letter in "pr" for k in range(1, name.k)),
            ("w", 1),
            ("p", name.k),
        }
    for symbol in step.terms[0].symbols if step.terms else ():
        found |= _sources(_READ_AS.get(symbol, symbol), name, step)
    return found


def _sources(letter: str, name: Name, step: Sought) -> set[Source]:
    if letter in ("E", "F"):
        return {(letter, name.k - 1)}
    if letter in ("mean", "sd"):
        return {(f"{letter}_{'X' if name.letter == 'E' else 'Y'}", 0)}
    if name.k == 0 and letter in tuple("WTCPbr"):
        return {(letter.lower(), k + 1) for k in range(step.known["W"].shape[1])} | {(letter, 0)}
    if letter == "std_coef":  # which is often not written
        return {(letter, 0)}.union(*(_sources(part, name, step) for part in "rCb"))
    return {(letter, name.k)}
