"""A calculation replayed in one guess, from the person's numbers, with whatever they left out filled in."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

import numpy as np

from nipals.base.arrays import Array, Mask
from nipals.checks.hand import rounding, signs
from nipals.checks.hand.formulas import Formula
from nipals.checks.hand.guesses import Guess
from nipals.checks.hand.names import RESULTS, Name
from nipals.checks.hand.place import Moments, Place
from nipals.checks.hand.precision import largest_size
from nipals.checks.hand.printed import FROM_CROSS_PRODUCT
from nipals.checks.hand.rounding import Verdict
from nipals.checks.hand.sheet import AnswerSheet
from nipals.checks.hand.weights import LastWritten
from nipals.core.algebra import Number, Unit
from nipals.core.quantities import RESIDUALS

# Which written numbers a track goes on from: none, those that are right, or all of them.
Trust = Literal["none", "right", "all"]
_USUAL_COUNT = 3  # components that a hand calculation seldom passes


class Track:
    """Quantities are worked out when first needed.

    `slip` replaces the formulas of some letters, in `slipped` and wherever nothing is written.
    """

    def __init__(self, sheet: AnswerSheet, guess: Guess, trust: Trust) -> None:
        self.sheet, self.guess, self.trust = sheet, guess, trust
        self.settings, self.method = guess.settings, guess.method
        self.slip: Mapping[str, Formula] = {}
        self.slipped: Name | None = None
        self.exact = trust == "none"  # nothing is rounded, so there is one replay only
        self.signed = True  # components take the person's signs
        self.values: dict[Name, Array] = {}
        self._results: dict[Name, Array] = {}  # coef, intercept and fitted, which depend on the count
        self.verdicts: dict[Name, tuple[Verdict, Formula]] = {}
        self._used: dict[tuple[Name, int], set[Name]] = {}  # what each formula of a quantity has read
        self.moments: dict[str, Moments] = {}
        self.ties: dict[int, float] = {}  # σ₂/σ₁ of the components whose direction these digits leave open
        self.undecided: dict[Name, Array] = {}  # the singular vector, where a written w stands in for it
        self._count = sheet.counts[0] if len(sheet.counts) == 1 else None
        self._unrounded: Track | None = None

    def with_slip(self, slip: Mapping[str, Formula], name: Name, since: Name, exact: bool) -> Track:
        """The same calculation with wrong formulas, which change nothing before `since`."""
        track, start = Track(self.sheet, self.guess, self.trust), since.position
        track.slip, track.exact = {**self.slip, **slip}, exact
        track.slipped = name if name.slot in slip else None
        rows = slice(1 if exact else None)
        track.values = {step: value[rows] for step, value in self.values.items() if step.position < start}
        track._count = None if slip or name.letter not in RESULTS else self.count
        track.moments = {key: (a[rows], b[rows], c[rows]) for key, (a, b, c) in self.moments.items()}
        return track

    def convict(self, name: Name, cells: Mask) -> None:
        """Hold some cells of a quantity to their last place, once a slip is known to be in them."""
        verdict, formula = self.verdicts[name]
        tolerance = np.where(cells, self.sheet.entries[name].unit, verdict.tolerance)
        self.verdicts[name] = replace(verdict, status="failed", wrong=cells, tolerance=tolerance), formula
        self.values = {step: value for step, value in self.values.items() if step.position < name.position}
        self._results, self.moments = {}, {}
        self.verdicts = {step: kept for step, kept in self.verdicts.items() if step.position <= name.position}

    def formulas(self, name: Name) -> tuple[Formula, ...]:
        if self.slip and (key := name.slot) in self.slip:
            is_open = name == self.slipped or name not in self.sheet.entries
            if is_open and (name.turn is None or key != "w"):
                return (self.slip[key],)
        is_settled_w = name.letter == "w" and name.turn is None
        if is_settled_w and self.guess.has_singular_w:
            return (*self.guess.formulas(name), *self._other_weights(name.k))
        return self.guess.formulas(name)

    def _other_weights(self, k: int) -> list[Formula]:
        """The ways to w that the person's earlier steps open."""
        ways: list[Formula] = [FROM_CROSS_PRODUCT] * (Name("EF", k) in self.sheet.entries)
        if not self.slip and (turn := self.sheet.last_passes.get(k)):
            ways.append(LastWritten(turn, after_slip=self.trust == "all"))
        return ways

    def ingredients(self, name: Name) -> list[Name]:
        """The quantities from which a written one was recomputed."""
        self.verdict(name)
        return sorted(self._used[name, id(self.verdicts[name][1])], key=lambda step: step.position)

    def estimate(self, name: Name, formula: Formula | None = None) -> Array:
        """The replays of a quantity, from those before it."""
        at = Place(self, name)
        replays = (formula or self.formulas(name)[0])(at)
        if formula:
            self._used[name, id(formula)] = set(at.used)
        if name.turn is not None or not self.signed or (self.exact and name.k not in self.sheet.components):
            return replays
        if name.letter == "w":
            return replays * signs.of_component(at, replays[0])
        if name.letter == "r":
            return replays * signs.of_rotation(at, replays[0])
        if name.letter == "c" and isinstance(self.method.loop["c"], Unit):
            return replays * signs.of_y_side(at, replays[0])
        return replays

    def value(self, name: Name) -> Array:
        """The replays of a quantity as later steps use it."""
        known = self._results if name.letter in RESULTS else self.values
        if (replays := known.get(name)) is None:
            for turn in range(1, name.turn or 0):  # in order, or a long loop would recurse too deeply
                self.value(Name(self.method.fed, name.k, turn))
            replays = known[name] = self._start(name) if name.turn == 0 else self._value(name)
        return replays

    def verdict(self, name: Name) -> Verdict:
        """How a written quantity compares, by the first of its formulas that it follows."""
        if name.letter in RESULTS and name == self.sheet.results[0]:
            self._settle_count()
        if name not in self.verdicts:
            tried = []
            for formula in self.formulas(name):
                tried.append((self._judge(name, formula), formula))
                if tried[-1][0].status == "passed":
                    break
            self.verdicts[name] = min(tried, key=lambda pair: pair[0].distance) if tried[1:] else tried[0]
        return self.verdicts[name][0]

    @property
    def count(self) -> int:
        """The number of components in coef, intercept and fitted: as given, or else the one that fits."""
        self._settle_count()
        assert self._count is not None
        return self._count

    def _settle_count(self) -> None:
        """Take the count that fits, with the verdicts that were reached in trying it."""
        if self._count is None:
            best = self._nearest_branch() if self.slip else self._first_branch_that_passes()
            self._count, self.verdicts = best._count, best.verdicts | self.verdicts
            self._used = best._used | self._used

    def _first_branch_that_passes(self) -> Track:
        fits, results = [], self.sheet.results
        for number in self.sheet.counts:
            branch = self.branch(number)
            passed = next(
                (i for i, name in enumerate(results) if branch.verdict(name).status != "passed"), len(results)
            )
            fits.append((-passed, branch.verdict(results[0]).misfit, number, branch))
            if passed == len(results):
                break
        best, worked = min(fits), self.sheet.worked
        return best[3] if not worked or (best[0] < fits[0][0] and best[1] < fits[0][1] / 2) else fits[0][3]

    def _nearest_branch(self) -> Track:
        """A slip is tried with few counts. It is slow to try more, and one of them might fit by chance."""
        first, name = self.sheet.counts[0], self.sheet.results[0]
        branches = [self.branch(number) for number in self.sheet.counts if number <= max(first, _USUAL_COUNT)]
        if len(branches) == 1:
            return branches[0]
        return min(branches, key=lambda branch: branch.verdict(name).misfit * (1 + (branch.count > first)))

    def branch(self, count: int) -> Track:
        """This track with `count` components behind its results. The components themselves are shared."""
        branch = object.__new__(Track)
        vars(branch).update(vars(self))
        branch._results, branch._count, branch._unrounded = {}, count, None
        branch.verdicts, branch._used = dict(self.verdicts), dict(self._used)
        return branch

    def _value(self, name: Name) -> Array:
        entry = None if self.trust == "none" else self.sheet.entries.get(name)
        if entry is None:
            replays = self.estimate(name)
            return (
                replays if self.exact or self._is_one(name) else Place(self, name).rounded(replays, "result")
            )
        kept = entry.given if self.trust == "all" else entry.given & ~self.verdict(name).wrong
        own = entry.values[None] if self.exact or self._is_one(name) else rounding.written(entry, str(name))
        if kept.all():
            return own
        formula = self.verdicts[name][1] if name in self.verdicts else None
        return np.where(kept, own, Place(self, name).rounded(self.estimate(name, formula), "result"))

    def _is_one(self, name: Name) -> bool:
        """Whether a quantity is ±1 by construction, so that rounding cannot touch it."""
        if name.letter == "c":
            return self.sheet.data.shape[2] == 1 and isinstance(self.method.loop["c"], Unit)
        return name.letter == "b" and isinstance(self.method.close["b"], Number)

    def _judge(self, name: Name, formula: Formula) -> Verdict:
        entry, size = self.sheet.entries[name], None
        replays = self.estimate(name, formula)
        if name.letter in RESIDUALS and name.k:  # which may be nothing but rounding
            size = largest_size(self.value(Name(name.letter))[0])
        elif name.letter == "intercept":
            size = max(largest_size(self.sheet.y.scale), largest_size(replays[0]))
        elif name.letter == "fitted":  # whose mean says nothing
            size = self.sheet.y_range
        verdict = rounding.judge(entry, replays, size)
        if name in self.undecided and verdict.status == "passed":
            nearest = rounding.judge(entry, self.undecided[name][None])
            if nearest.misfit > rounding.MATERIAL / 2 or self.ties[name.k] > 1 - 1e-9:
                return replace(verdict, status="skipped", expected=nearest.expected, miss=nearest.miss)
        doubtful = verdict.status == "skipped" or (
            verdict.status == "failed" and (verdict.miss < 3 * verdict.tolerance).all()
        )
        if doubtful and self.trust == "right":  # the exact answer is right, whatever rounding does to ours
            self._unrounded = self._unrounded or Track(self.sheet, self.guess, "none")
            if name.letter in RESULTS:
                self._unrounded._count = self.count
            if (exact := self._unrounded.verdict(name)).close:
                return exact
        return verdict

    def _start(self, name: Name) -> Array:
        """The u that a loop starts from: as written, or the column of F that fits the first written pass."""
        if entry := self.sheet.entries.get(name):
            given = entry.values[None] if self.exact else rounding.written(entry, str(name))
            return np.where(entry.given, given, self.value(Name(self.method.start, name.k - 1))[:, :, 0])
        table = self.value(Name(self.method.start, name.k - 1))
        self.value(Name("E", name.k - 1))
        first = next(other for other in self.sheet.answers if other.k == name.k and other.turn)
        fits = []
        for sign, j in ((sign, j) for sign in (1, -1) for j in range(table.shape[2])):
            branch = self.branch(1)
            branch.values = dict(self.values)
            branch.values[name], branch.trust = sign * table[:, :, j], "all"
            verdict = branch.verdict(first)
            if verdict.close:
                return branch.values[name]
            fits.append((int(verdict.wrong.sum()), verdict.misfit, -sign, j))
        _, _, sign, j = min(fits)
        return -sign * table[:, :, j]
