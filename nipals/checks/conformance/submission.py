"""One case, one implementation's answer to it, and what that answer should have been."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nipals.base.arrays import EPS, Array
from nipals.checks.conformance import blanks, own_conventions
from nipals.checks.conformance.answers import Answer
from nipals.checks.conformance.cases import Case
from nipals.checks.conformance.deviations import Deviation, Tolerances, differences
from nipals.checks.conformance.dialects import Dialect
from nipals.checks.conformance.expected import Expected, Values, expect, within_tie
from nipals.checks.conformance.keys import MATRICES, PREDICTIONS
from nipals.checks.conformance.replay import Stage, leading

Ask = Callable[[Case], Answer]


class Terms(NamedTuple):
    """What an implementation is held to."""

    dialect: Dialect
    tolerance: float
    epsilon: float = EPS
    strict: bool = True  # its own conventions count as faults
    trusted: frozenset[str] = frozenset()  # the conventions that it has earned on ordinary data


@dataclass(frozen=True, eq=False)
class Submission:
    """`ask` calls the implementation again; it is None where there are only numbers."""

    case: Case
    answer: Answer
    terms: Terms
    ask: Ask | None = None

    @property
    def dialect(self) -> Dialect:
        return self.terms.dialect

    @cached_property
    def expected(self) -> Expected:
        """Ours, but where the definition leaves a choice, with the valid one nearest to theirs."""
        if self.case.suite == "missing":
            return blanks.nearest(self.case, self._with_plain_u() or self.dialect, self.answer.finite)
        ours = expect(self.case, self._with_plain_u() or self.dialect)
        if not ours.tied:
            return ours
        unknown = []

        def their_way(stage: Stage) -> Array:
            w = self.their_weights(ours, stage) if stage.k in ours.tied else leading(stage)
            if w is None:
                unknown.append(stage.k)
            return leading(stage) if w is None else within_tie(stage, w)

        followed = ours.replayed(their_way)
        return replace(followed, unsettled=min(unknown, default=None))

    @cached_property
    def aligned(self) -> Values:
        """Their finite quantities, with our signs. Components past ours are left out."""
        aligned = self.expected.aligned(self.answer.values)
        return {key: value for key, value in aligned.items() if np.isfinite(value).all()}

    @cached_property
    def tolerances(self) -> Tolerances:
        return self.expected.tolerances(self.terms.tolerance, self.terms.epsilon)

    @cached_property
    def earned(self) -> frozenset[str]:
        """The conventions that are no fault here, because the library's own predictions are right."""
        if self.terms.strict:
            return frozenset()
        predictions = [key for key in PREDICTIONS if key in self.answer.values]
        if predictions and all(map(self._is_right_as_given, predictions)):
            return own_conventions.ALL
        if not self.dialect.method.predicts or (not predictions and self._is_right_as_given("coef")):
            return own_conventions.OF_VECTORS | self.terms.trusted
        return self.terms.trusted

    def _is_right_as_given(self, key: str) -> bool:
        return key in self.aligned and self.expected.error(key, self.aligned[key]) <= self.tolerances[key]

    @cached_property
    def translation(self) -> own_conventions.Translation:
        return own_conventions.translate(self.expected, self.aligned, self.tolerances, self.earned)

    @property
    def theirs(self) -> Values:
        """`aligned`, and taken from their conventions to those of the dialect."""
        return self.translation.values

    @cached_property
    def deviations(self) -> list[Deviation]:
        return list(differences(self.expected, self.theirs, self.tolerances))

    def right(self, key: str) -> bool:
        """Whether this one quantity is there, and is right in every component."""
        return key in self.theirs and not any(d.failed for d in self.deviations if d.key == key)

    def again(self, case: Case) -> Submission:
        """The same implementation on other data."""
        return replace(self, case=case, answer=self.ask(case) if self.ask else Answer())

    def shallower(self, count: int) -> Submission:
        """The same data with only `count` components."""
        return self if count == self.case.n_components else self.again(replace(self.case, n_components=count))

    def _with_plain_u(self) -> Dialect | None:
        """With one response there is no loop, and in any dialect u may simply be the residual of y."""
        U = self.answer.finite.get("U")
        if self.dialect.conventions[3] == "abdi" or U is None or not U.size or self.case.Y.shape[1] > 1:
            return None
        plain = replace(self.dialect, normalisation="/".join([*self.dialect.conventions[:3], "abdi"]))
        ours = (blanks.expect_with_blanks if self.case.suite == "missing" else expect)(self.case, plain)
        return (
            plain
            if (ours.error("U", ours.aligned({"U": U})["U"])[:1] <= self.terms.tolerance).any()
            else None
        )

    def their_weights(self, ours: Expected, stage: Stage) -> Array | None:
        """Their w at this stage, up to its length, from whatever they report."""
        values, k = self.answer.finite, stage.k
        has = [key for key in MATRICES if key in values and values[key].shape[1] > k]
        if "W" in has:
            return values["W"][:, k]
        if "T" in has or "R" in has:
            t = values["T"][:, k] if "T" in has else ours.E @ values["R"][:, k]
        else:
            fitted = _fitted(ours, self.shallower(k + 1).answer.finite)
            if fitted is None:
                return None
            t = np.linalg.svd(fitted - (ours.F - stage.F), full_matrices=False)[0][:, 0]
        E = ours.E if self.dialect.method.gathered else stage.E  # there Ew is E₀w, which fixes w
        return np.asarray(np.linalg.lstsq(E, t, rcond=1e-10)[0], dtype=float)


def _fitted(ours: Expected, values: Values) -> Array | None:
    """Their fitted F, in working units."""
    if "coef" in values:
        values = ours.linear(values["coef"])
    fitted = values.get("fitted", values.get("predict"))
    working = None if fitted is None else ours.y.working(fitted[: len(ours.E)])
    return working if working is not None and np.isfinite(working).all() else None
