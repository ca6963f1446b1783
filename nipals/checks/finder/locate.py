"""Find a whole calculation: walk it in each convention, and go on past each slip."""

from collections.abc import Sequence

import numpy as np

from nipals.base.arrays import Indices
from nipals.checks.finder.cells import Block
from nipals.checks.finder.claims import first_claim
from nipals.checks.finder.holes import filled, with_holes
from nipals.checks.finder.placement import Slips
from nipals.checks.finder.search import Search
from nipals.checks.finder.suspects import next_slip
from nipals.checks.finder.walk import ROTATIONS, Walk
from nipals.checks.hand.formulas import Worked
from nipals.checks.hand.guesses import Guess
from nipals.checks.hand.names import PRINTED, RESULTS, SHARES, Name
from nipals.checks.hand.sheet import read_sheet
from nipals.checks.hand.track import Track
from nipals.core.data import Data
from nipals.core.method import Method
from nipals.core.scaling import scalings
from nipals.core.settings import Settings

_BY_CHANCE = 4  # cells that one convention may explain and another not
_FAR_BEHIND = 3  # vectors by which a walk may trail after a component, and still catch up
NO_SLIPS = Slips({})
MOST_SLIPS = 30  # after which the rest is left unplaced


class Locator:
    """`guesses` are the conventions and scalings to try, the most usual first."""

    def __init__(
        self, search: Search, data: Data, guesses: Sequence[Guess], n_components: int | None
    ) -> None:
        self.search, self.data, self.guesses, self.n_components = search, data, guesses, n_components
        self.scalings = dict(zip("XY", scalings(data, Settings(guesses[0].settings.method)), strict=True))
        self.rank = min(int(np.linalg.matrix_rank(self.scalings["X"].apply(data.X))), len(data.X) - 1)

    def locate(self) -> Walk:
        """The walk that explains the most."""
        walks, slips = self._past_holes()
        refuted = set[tuple[Name, bytes]]()
        for _ in range(MOST_SLIPS):
            level = self._level(walks)
            if slip := next_slip(level, refuted):
                tried = self._assuming(*slip, walks, slips)
                if tried[0][0].score > walks[0].score:
                    walks, slips = tried
                else:
                    refuted.add((slip[0], slip[1].tobytes()))
            elif claim := first_claim(level[0]):  # which need not explain any more
                walks, slips = self._assuming(*claim, walks, slips)
            else:
                break
        best = self._level(walks)[0]
        best.accept_small_working()
        return best

    def _past_holes(self) -> tuple[list[Walk], Slips]:
        """The first walks, once the holes in any quantities are among the cells."""
        walks, slips = self.walks(self.guesses), NO_SLIPS
        holed: dict[Name, Indices] = {}
        while len(holed) < MOST_SLIPS and (found := with_holes(self._level(walks)[0])):
            name, holed[name] = found
            self.search = Search(filled(self.search.cells, holed[name]))
            slips = Slips({name: self.search.cells.at(keys) for name, keys in holed.items()})
            walks = self.walks(self.guesses, slips)
        return walks, slips

    def _assuming(
        self, name: Name, block: Block, walks: list[Walk], slips: Slips
    ) -> tuple[list[Walk], Slips]:
        """The walks again with one more slip. A typed one may be a mere miscopy."""
        readings = [slips._replace(blocks={**slips.blocks, name: block})]
        if self.search.cells.typed[block].all():
            readings.append(readings[0]._replace(miscopied=slips.miscopied | {name}))
        running = {walk.guess for walk in walks}
        guesses = [guess for guess in self.guesses if guess in running]
        tried = [(self.walks(guesses, reading), reading) for reading in readings]
        return max(tried, key=lambda pair: pair[0][0].score)

    def _level(self, walks: Sequence[Walk]) -> list[Walk]:
        """Those that explain the most, but for what rounded numbers do by chance. The plainest first."""
        cells, best = self.search.cells, walks[0]
        is_rounded = (cells.units[best.taken & ~cells.typed] > 0).any() or not cells.formulas
        level = [walk for walk in walks if walk.score >= best.score - _BY_CHANCE * is_rounded]
        level.sort(key=lambda walk: (-walk.named, self.guesses.index(walk.guess)))
        if not level[0].explained.all():
            self._add_printed(level[0])
        return level

    def walks(self, guesses: Sequence[Guess], slips: Slips = NO_SLIPS) -> list[Walk]:
        """Those that are in the running, the best first."""
        by_scaling = {guess.settings.preprocessing: guess for guess in guesses}
        starts = self._leading([self._standardised(guess, slips) for guess in by_scaling.values()])
        likely = {walk.guess.settings.preprocessing for walk in starts}
        walks = [
            self._standardised(guess, slips) for guess in guesses if guess.settings.preprocessing in likely
        ]
        going = {walk: walk.go_on(self.rank, self.n_components) for walk in walks}
        while going:  # side by side, so that those far behind are not followed to the end
            going = {walk: rest for walk, rest in going.items() if next(rest, None)}
            behind = going.keys() - self._leading(list(going), _FAR_BEHIND)
            walks = [walk for walk in walks if walk not in behind]
            going = {walk: rest for walk, rest in going.items() if walk not in behind}
        return self._leading(walks)

    def _standardised(self, guess: Guess, slips: Slips) -> Walk:
        walk = Walk(self.search, slips, self.data, self.scalings, guess)
        walk.standardise()
        return walk

    def _leading(self, walks: list[Walk], vectors: int = 2) -> list[Walk]:
        """A slip can put the right walk behind by a vector or two."""
        walks.sort(key=lambda walk: -walk.score)
        return [walk for walk in walks if walk.score >= walks[0].score - vectors * max(self.data.shape)]

    def _add_printed(self, walk: Walk) -> None:
        """Explained variance, eigenvalues and VIP, from which nothing follows, by the checker's formulas."""
        method, last = walk.guess.settings.definition, max((name.k for name in walk.placed), default=0)
        given = {
            str(name): np.nan_to_num(walk.cells.values[block])
            for name, block in quantities(walk, method).items()
        }
        track = Track(read_sheet(self.data, method, given, None, walk.count), walk.guess, "all")
        track.exact = True
        letters = [*SHARES, "eigenvalues", "sigma"] if method.follows_y else ["explained_x"]
        names = [Name(letter, k + 1) for k in range(last) for letter in letters]
        for name in names + [Name("vip")] * (method.predicts and (last > 0 or Name("coef") in walk.placed)):
            for formula in walk.guess.formulas(name):
                if not isinstance(formula, Worked):
                    value = track.estimate(name, formula)[0][:, None]
                    walk.add(name, value[: min(self.data.shape[1:])] if name.quantity.axes == "s" else value)


def quantities(walk: Walk, method: Method) -> dict[Name, Block]:
    """The blocks under the hand checker's names, in the order of the calculation."""
    letters = {*method.equations, *PRINTED, *RESULTS}
    blocks = {
        name: block for name, block in walk.placed.items() if name != ROTATIONS and name.letter in letters
    }
    if ROTATIONS in walk.placed:
        blocks |= {Name("r", k): column[:, None] for k, column in enumerate(walk.placed[ROTATIONS].T, 1)}
    return dict(sorted(blocks.items(), key=lambda pair: pair[0].position))
