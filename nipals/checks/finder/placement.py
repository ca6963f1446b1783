"""What has been found in a workbook so far: the quantities, the working, and the open steps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nipals.base.arrays import Array
from nipals.checks.finder import working
from nipals.checks.finder.cells import Block
from nipals.checks.finder.search import EXACT, Search
from nipals.checks.hand.names import RESULTS, Name
from nipals.core.algebra import Term

type Known = dict[str, Any]

DATA = Name("data")  # the owner of X and Y


def stage_of(name: Name) -> float:
    """0 for the scaling, the number of a component, and then the model."""
    return np.inf if name.letter == "r" or name.letter in RESULTS else name.k


@dataclass(frozen=True, eq=False)
class Sought:
    """One step of the calculation. Its `terms` give `symbol` from what was `known` before it."""

    name: Name
    symbol: str
    terms: Sequence[Term]
    known: Known
    values: list[Array]  # of the terms
    result: Array  # what the calculation went on with
    is_open: bool  # no block is worked out by its usual equation


class Explained(NamedTuple):
    """A block that is no quantity itself. It is working towards `owner`, or repeats it."""

    words: str
    owner: Name
    block: Block


class Slips(NamedTuple):
    """The blocks that are taken for a quantity whatever they hold.

    Those of the `miscopied` quantities were mistyped, and the work went on from the right numbers.
    """

    blocks: Mapping[Name, Block]
    miscopied: frozenset[Name] = frozenset()


class Placement:
    def __init__(self, search: Search, slips: Slips) -> None:
        self.search, self.cells, self.assumed = search, search.cells, slips.blocks
        self._miscopied = slips.miscopied
        self.placed: dict[Name, Block] = {}
        self.others: list[Explained] = []
        self.steps: list[Sought] = []
        self.explained = np.zeros(len(self.cells), dtype=bool)
        self.taken = np.zeros(len(self.cells), dtype=bool)  # by the data or by a quantity
        self._depths: dict[str, int] = {}  # of the latest block for each symbol
        self._perhaps: list[Explained] = []  # working that may fit by chance
        self._lone: dict[Name, list[Block]] = {}  # where else a rounded single number could be
        for block in self.assumed.values():
            self.taken[block] = True

    @property
    def named(self) -> int:
        """The quantities that follow their usual equation."""
        return sum(not step.is_open and bool(step.values) and step.name in self.placed for step in self.steps)

    @property
    def missing(self) -> list[Sought]:
        """The steps that have no block. v is no quantity to the checker, unless SIMPLS is asked for."""
        sought = (step for step in self.steps if step.terms and step.values and step.name.letter != "v")
        return [step for step in sought if step.name not in self.placed and step.name not in self.assumed]

    def is_only_repeated(self, name: Name) -> bool:
        """Whether u's block calculates nothing. With one response, the loop's start passes for it."""
        block = self.placed.get(name) if name.letter == "u" and name not in self.assumed else None
        return block is not None and bool(self.cells.moved[block].all())

    def _may_fit_by_chance(self, block: Block) -> bool:
        """A number or two, if they are rounded, or whole like the length of a unit vector."""
        if block.size > 2:
            return False
        values = self.cells.values[block]
        return bool(self.cells.units[block].all() or (abs(values - values.round()) < EXACT).all())

    def note(self, words: str, owner: Name, blocks: Sequence[Block]) -> None:
        for block in blocks:
            if owner != DATA and self._may_fit_by_chance(block):
                self._perhaps.append(Explained(words, owner, block))
            else:
                self.explained[block] = True
                self.others.append(Explained(words, owner, block))

    def accept_small_working(self) -> None:
        """Once no slip is left to find: a line of rounded numbers that each fit some working is working.

        It must be that of a stage, and of a pass, of which something else is written.
        """
        fitting = np.zeros(len(self.cells), dtype=bool)
        begun = {(0.0, None), *((stage_of(name), turn) for name in self.placed for turn in (name.turn, None))}
        perhaps = [other for other in self._perhaps if (stage_of(other.owner), other.owner.turn) in begun]
        for other in perhaps:
            fitting[other.block] = True
        for block in self.cells.rectangles(~self.explained):
            self.explained[block] = fitting[block].all() and min(block.shape) <= 2
        self.others += [other for other in perhaps if self.explained[other.block].all()]

    def note_working(self, owner: Name, values: working.Working, floor: float = 0.0) -> None:
        for words, value in values:
            self.note(words, owner, self.search.find(value, floor))

    def note_data(self, words: str, table: Array) -> None:
        blocks = self.search.find_columns(table, rounding=False)
        self.note(words, DATA, blocks[:1])
        self.note(f"a copy of {words}", DATA, blocks[1:])
        for block in blocks[:1]:
            self.taken[block] = True

    def take(
        self,
        name: Name,
        terms: Sequence[Term],
        known: Known,
        symbol: str = "",
        floor: float = 0.0,
        earlier: Block | None = None,
    ) -> bool:
        """Look for a quantity, and go on in `known` with the person's numbers, or else with ours.

        `earlier` is the block of another name that may serve for this one too.
        """
        symbol = symbol or name.letter
        values = [np.atleast_2d(term.value(known)) for term in terms]
        block, which = self.assumed.get(name), 0
        if block is None or block.shape != values[0].shape:
            block, which = self._first_free(name, terms, values, floor, earlier)
        for term in terms:
            self.note_working(name, self._working(term, known, block is not None and term is terms[which]))
        result = values[which] if block is None else self.place(name, block, values[which])
        if name in self._miscopied:
            result = values[0] * np.copysign(1.0, np.sign(values[0] * result).sum())
        is_open = block is None or which > 0 or self.is_only_repeated(name)
        self.steps.append(Sought(name, symbol, terms, dict(known), values, result, is_open))
        known[symbol] = result
        self._depths[symbol] = -1 if block is None else int(self.cells.depth[block].min())
        return block is not None

    def add(self, name: Name, value: Array) -> None:
        """Look among what is left for a quantity that nothing follows from."""
        for block in self.search.find(value):
            miss = abs(abs(self.cells.values[block]) - abs(value)).max()
            is_chance = block.size == 1 and miss > self.cells.units[block].item() + EXACT * abs(value).item()
            if is_chance or self.explained[block].any() or not self._is_free(name, block):
                continue
            if name in self.placed or (block.size == 1 and self.cells.units[block].any()):
                self.note(str(name), name, [block])
            else:
                self.placed[name], self.explained[block] = block, True

    def leave_open(self, name: Name, known: Known) -> None:
        """A step that may hold any numbers, as the start of a loop may."""
        value = known[name.letter]
        self.steps.append(Sought(name, name.letter, (), dict(known), [value], value, True))

    def leave_trail(self, name: Name, terms: Sequence[Term], known: Known) -> None:
        """Equations that are not looked for, but by which a slip in what they read can be followed."""
        self.steps.append(Sought(name, "", terms, dict(known), [], np.empty((0, 0)), False))

    def place(self, name: Name, block: Block, expected: Array) -> Array:
        """Returns the person's numbers, with ours for any errors or holes among them."""
        self.placed[name], self.explained[block] = block, True
        self.taken[block] |= name not in self._lone  # which a larger block may yet claim
        own = self.cells.values[block]
        if np.isnan(own).any():
            own = np.where(np.isnan(own), expected * np.copysign(1.0, np.nansum(own * expected)), own)
        copies = self.search.find(own, rounding=False) if own.size > 1 or own.item() % 1 else []
        if name.letter in "pEF":
            copies = self.plain(copies)
        self.note(f"a copy of {name}", name, copies)
        return own

    def plain(self, copies: Sequence[Block]) -> list[Block]:
        """Those without a calculation. One that gives the same again may be a failed deflation."""
        return [copy for copy in copies if (self.cells.moved[copy] | self.cells.typed[copy]).all()]

    def settle_lone_numbers(self) -> None:
        """A rounded number can turn up by chance inside a larger block, and is then no quantity."""
        covered = np.zeros(len(self.cells), dtype=bool)
        for block in (*self.placed.values(), *(other.block for other in self.others)):
            covered[block] |= block.size > 1
        for name, blocks in self._lone.items():
            del self.placed[name]
            if free := [block for block in blocks if not covered[block].any()]:
                self.placed[name] = free[0]
                covered[free[0]] = True
        self._lone = {}

    @staticmethod
    def _working(term: Term, known: Known, is_placed: bool) -> working.Working:
        whole = str(term) if is_placed else None
        return (pair for pair in working.of_equation(term, known) if pair[0] != whole)

    def _first_free(
        self, name: Name, terms: Sequence[Term], values: list[Array], floor: float, earlier: Block | None
    ) -> tuple[Block | None, int]:
        for which, value in enumerate(values):
            blocks = self.search.find_columns(value, floor)
            if earlier is not None and any(np.array_equal(block, earlier) for block in blocks):
                return earlier, which
            if free := [block for block in blocks if self._is_free(name, block)]:
                # The same numbers may stand earlier as something else: ‖F′t‖ is b, and a lone F is u.
                least = max(self._depths.get(symbol, -1) for symbol in terms[which].symbols)
                free.sort(key=lambda block: self.cells.depth[block].max() <= least)
                if value.size == 1 and self.cells.units[free[0]].any():
                    self._lone[name] = free
                return free[0], which
        return None, 0

    def _is_free(self, name: Name, block: Block) -> bool:
        cells = self.cells
        if self.taken[block].any() or (name.turn and cells.moved[block].all()):
            return False
        if block.size > 1:
            return True
        is_whole = cells.values[block].item() % 1 == 0
        if is_whole and cells.typed[block].all():  # a counter
            return False
        has_company = any(other.k == name.k and one.size > 1 for other, one in self.placed.items())
        return has_company or not (is_whole or cells.units[block].any())
