"""The right answer to a case in one dialect, how errors in it are measured, and how large they may be."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from nipals.base.arrays import EPS, TINY, Array, norm, read_only
from nipals.checks.conformance.cases import Case
from nipals.checks.conformance.dialects import Dialect, free_signs
from nipals.checks.conformance.keys import KEYS, MATRICES, PREDICTIONS
from nipals.checks.conformance.replay import Choice, Parts, Stage, leading, replay, stage_of
from nipals.core.algebra import normalised
from nipals.core.conventions import sizes
from nipals.core.data import Data, pair
from nipals.core.extraction import extract, starting_point
from nipals.core.method import Method
from nipals.core.scaling import Scaling, survey

TIED = 1e-9  # singular values this close, relatively, leave the choice of w open
WIDE_GAP = 0.1  # a loop that stops at a change of δ is off by about δ ÷ gap; narrower gaps widen tolerances
_JITTERS, MARGIN = 3, 100  # replays with rounding-sized noise, and the multiple of their effect allowed

Values = Mapping[str, Array]


@dataclass(frozen=True, eq=False)
class Expected:
    """`E`, `F` and `parts` are in working units; `values` are as the dialect would print them."""

    case: Case
    dialect: Dialect
    x: Scaling
    y: Scaling
    E: Array
    F: Array
    parts: Parts
    unsettled: int | None = None  # the first tied component (from 0) whose direction is not known

    @property
    def count(self) -> int:
        return len(self.parts.b)

    @property
    def tied(self) -> list[int]:
        return [k for k, gap in enumerate(self.parts.gaps) if gap < TIED]

    @cached_property
    def sizes(self) -> dict[str, Array]:
        """Those from which every convention's factors are made."""
        return sizes(self.parts.W, self.parts.P, self.parts.b * self.y.unit, self.x.lengths**2, self.x.unit)

    @cached_property
    def values(self) -> Values:
        parts = self.parts
        model = self.linear(self.in_data_units(parts.R * parts.b @ parts.C.T))
        return {key: read_only(value) for key, value in (self.in_dialect(self.dialect) | model).items()}

    @np.errstate(divide="ignore", invalid="ignore")  # where b is 0, some conventions have no length for u
    def in_dialect(self, dialect: Dialect) -> dict[str, Array]:
        """The matrices and b, in the normalisation of `dialect`."""
        factors = dialect.factors(self.sizes)
        units = {"P": self.x.unit, "R": 1 / self.x.unit, "U": self.y.unit, "b": self.y.unit}
        return {
            key: np.nan_to_num(
                getattr(self.parts, key) * units.get(key, 1.0) * factors[key], posinf=0.0, neginf=0.0
            )
            for key in factors
        }

    def in_data_units(self, slopes: Array) -> Array:
        """The coefficients that go with `slopes`, which take E to F."""
        return slopes * (self.y.unit / self.x.unit) * self.y.scale / self.x.scale[:, None]

    def transformed(self) -> Array:
        """The scores of `X_new`."""
        return np.asarray(self.x.apply(self.case.X_new) @ self.values["R"])

    def undeflated_u(self) -> Array:
        """F₀C, which some libraries give as U."""
        return np.asarray(self.F @ self.parts.C)

    @cached_property
    def _centred_rows(self) -> Array:
        return self.x.apply(self.case.X_new) * self.x.scale

    def linear(self, coef: Array) -> dict[str, Array]:
        """Everything that follows from coefficients in the data's units."""
        predict = self._centred_rows @ coef + self.y.mean
        intercept = self.y.mean - self.x.mean @ coef
        return {"coef": coef, "intercept": intercept, "fitted": predict[: len(self.E)], "predict": predict}

    def replayed(
        self,
        choose: Choice = leading,
        tables: tuple[Array, Array] | None = None,
        method: Method | None = None,
    ) -> Expected:
        """The same case with another choice of each w, other tables for E and F, or another method."""
        E, F = tables or (self.E, self.F)
        return replace(self, parts=replay(method or self.dialect.method, E, F, self.x, self.count, choose))

    def first_stage(self, method: Method) -> Stage:
        nothing_yet = dict.fromkeys(method.gathered, self.E[:0])
        return stage_of(method, starting_point(method, self.E, self.F, self.x, nothing_yet), 0, self.count)

    @cached_property
    def units(self) -> Values:
        """What an error in each entry is divided by.

        A vector is measured against its largest entry. Coefficients are measured as standardised ones, so
        that small units hide nothing, and predictions against each response's standard deviation.
        """
        units = {key: abs(self.values[key]).max(axis=0) + TINY for key in MATRICES}
        sx, sy = _spread(self.x, len(self.E)), _spread(self.y, len(self.E))
        largest = abs(self.values["coef"] * sx[:, None] / sy).max() or 1.0
        units["coef"] = largest * sy / sx[:, None]
        units["intercept"] = sy + abs(self.x.mean) @ units["coef"]
        return units | dict.fromkeys(PREDICTIONS, sy)

    def error(self, key: str, actual: Array, target: Array | None = None) -> Any:
        """The largest relative error: one for each component of a matrix, otherwise one in all."""
        errors = abs(actual - (self.values[key] if target is None else target)) / self.units[key]
        return errors.max(axis=0) if key in MATRICES else errors.max()

    def tolerances(self, tolerance: float, epsilon: float = EPS) -> dict[str, Any]:
        """`tolerance`, widened for narrow gaps, plus what rounding the data can do. Shaped as `error` is."""
        gaps = np.where(self.parts.gaps < TIED, 1.0, self.parts.gaps)
        asked = tolerance * np.maximum.accumulate(np.maximum(1.0, WIDE_GAP / gaps))
        if self.unsettled is not None:
            asked[self.unsettled :] = np.inf
        whole = asked.max(initial=tolerance)
        rounding = {key: effect * (epsilon / EPS) for key, effect in self._rounding.items()}
        return {key: (asked if key in MATRICES else whole) + rounding[key] for key in KEYS}

    @cached_property
    def _rounding(self) -> dict[str, Any]:
        """The conditioning, measured: how far each quantity moves when the data move in their last bit."""
        random = np.random.RandomState(0)
        effects: dict[str, Any] = dict.fromkeys(KEYS, EPS)
        effects |= dict.fromkeys(PREDICTIONS, EPS * (1 + abs(self.y.mean) / self.units["fitted"]).max())
        effects["intercept"] = effects["fitted"]

        def same_way(stage: Stage) -> Array:
            return within_tie(stage, self.parts.W[:, stage.k], 1e-3 if stage.k in self.tied else 0.0)

        for _ in range(_JITTERS):
            tables = _jittered(self.E, self.x, random), _jittered(self.F, self.y, random)
            moved = self.aligned(self.replayed(same_way, tables).values)
            effects = {key: np.maximum(effects[key], self.error(key, moved[key])) for key in KEYS}
        return {key: MARGIN * effect for key, effect in effects.items()}

    def aligned(self, theirs: Values) -> dict[str, Array]:
        """Their values with our signs and our number of components (missing ones are zero)."""
        result, sides = dict(theirs), free_signs(self.dialect)
        if "C" in theirs and self.F.shape[1] > 1:  # u is along Fc, whatever their lengths
            sides = sides | {"U": sides["C"]}
        for side in "xy":
            signs = None
            for key in (key for key in MATRICES if key in theirs and sides[key] == side):
                matrix = np.zeros_like(self.values[key])
                matrix[:, : theirs[key].shape[1]] = theirs[key][:, : self.count]
                if signs is None:
                    with np.errstate(all="ignore"):  # their numbers may be of any size
                        signs = np.where(
                            (matrix * (self.values[key] / self.units[key])).sum(axis=0) < 0, -1, 1
                        )
                result[key] = matrix * signs
        return result


def expect(case: Case, dialect: Dialect) -> Expected:
    """The right answer to `case` in `dialect`."""
    memo, bare = case.memo, replace(dialect, normalisation=None)
    if bare not in memo:
        memo[bare] = _solve(case, bare)
    expected: Expected = memo.setdefault(dialect, replace(memo[bare], dialect=dialect))
    return expected


def _solve(case: Case, dialect: Dialect) -> Expected:
    """By the textbook route, exactly as in `nipals.trace`."""
    data = pair(case.X, case.Y)
    x, y = scalings(data, dialect)
    E, F = x.working(data.X), y.working(data.Y)

    found, loops = extract(E.copy(), F.copy(), x, y, dialect.method, case.n_components)
    parts = Parts.of(found, np.array([0.0 if loop.tied else loop.gap for loop in loops]))
    expected = Expected(case, dialect, x, y, E, F, parts)
    return replace(expected, unsettled=min(expected.tied, default=None))


def scalings(data: Data, dialect: Dialect) -> tuple[Scaling, Scaling]:
    ddof = 1 if dialect.ddof is None else dialect.ddof
    return survey(data.x, dialect.x_power, ddof).scaling, survey(data.y, dialect.y_power, ddof).scaling


def within_tie(stage: Stage, w: Array, closeness: float = TIED) -> Array:
    """The leading singular vector nearest to w. If w is far from all of them, any one."""
    space = stage.left[:, stage.sigma >= stage.sigma[0] * (1 - closeness)]
    inside = space @ (space.T @ normalised(w))
    return np.asarray(normalised(inside)) if norm(inside) > 0.1 else leading(stage)


def _spread(table: Scaling, rows: int) -> Array:
    """Each column's standard deviation. A constant column has its own size, or 1."""
    spread = table.lengths * table.unit * table.scale / (rows - 1) ** 0.5
    return np.where(table.constant, np.where(table.mean == 0, 1.0, abs(table.mean)), spread)


def _jittered(Z: Array, table: Scaling, random: np.random.RandomState) -> Array:
    size = abs(table.mean) / table.scale / table.unit + abs(Z).max(axis=0)
    noise = EPS * np.where(table.constant, 0.0, size) * random.randn(*Z.shape)
    return np.asarray(Z + (noise - noise.mean(axis=0)))
