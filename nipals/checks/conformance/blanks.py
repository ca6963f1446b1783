"""The right answers where cells are missing: a few ways to fit, and several to score a new row."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from nipals.base.arrays import EPS, TINY, Array, Mask
from nipals.base.errors import InputError
from nipals.checks.conformance.cases import Case, with_means_for_blanks
from nipals.checks.conformance.deviations import Deviation, angle, worst_cell
from nipals.checks.conformance.dialects import Dialect
from nipals.checks.conformance.expected import MARGIN, Expected, Values, expect, scalings
from nipals.checks.conformance.keys import KEYS, MATRICES
from nipals.checks.conformance.replay import Parts
from nipals.core.algebra import regress
from nipals.core.data import pair
from nipals.core.extraction import extract_from
from nipals.core.loop import Unsettled
from nipals.core.method import Method
from nipals.core.methods import METHODS, PLS, SKIPPING
from nipals.core.quantities import F, N, t
from nipals.core.trimmed_scores import trimmed_score_regression

_MIXOMICS = SKIPPING[PLS.name].but(w=PLS.loop["w"], c=PLS.loop["c"], F=F - (t @ regress(F.T, N.T, t).T) * N)
_NUDGE = 1e-9  # of the data, to measure the conditioning: far above what the loop leaves unsettled


def require_skipping(method: Method) -> None:
    if method.name not in SKIPPING:
        names = ", ".join("nipals" if name == PLS.name else name for name in SKIPPING)
        raise InputError(f"missing cells are defined for the algorithms {names}, not for {method.name!r}")


@dataclass(frozen=True, eq=False)
class WithBlanks(Expected):
    """`E` and `F` have 0 in the blanks. `predict` follows the usual rule; `scores_by` has the others."""

    fitting: str = "present_cells"

    @cached_property
    def residuals(self) -> list[Array]:
        """E before each component, and after the last."""
        present, tables = ~np.isnan(self.case.X), [self.E]
        for t_k, p_k in zip(self.parts.T.T, self.parts.P.T, strict=True):
            tables.append(tables[-1] - np.outer(t_k, p_k) * present)
        return tables

    @cached_property
    def score_lengths(self) -> Array:
        """s, in working units. With blanks it is no longer p′w."""
        present = ~np.isnan(self.case.X)
        pairs = zip(self.residuals, self.parts.W.T, strict=False)
        return np.array([np.linalg.norm(E @ w / (present @ w**2 + TINY)) for E, w in pairs])

    @cached_property
    def sizes(self) -> dict[str, Array]:
        return super().sizes | {"s": self.score_lengths * self.x.unit}

    @cached_property
    def _rounding(self) -> dict[str, Any]:
        random, case = np.random.RandomState(0), self.case
        X, Y = (
            Z * (1 + _NUDGE * random.randn(*Z.shape) * ~table.constant)
            for Z, table in ((case.X, self.x), (case.Y, self.y))
        )
        nudged = replace(case, X=X, Y=Y, n_components=max(1, self.count))
        moved = self.aligned(expect_with_blanks(nudged, self.dialect, self.fitting).values)
        return {key: MARGIN * EPS * (1 + self.error(key, moved[key]) / _NUDGE) for key in KEYS}

    def linear(self, coef: Array) -> dict[str, Array]:
        """The fitted values come from the training scores, so they are not the training rows' predictions."""
        usual_scores = next(iter(self.scores_by.values()))
        from_scores = {"fitted": self.predicted(self.parts.T), "predict": self.predicted(usual_scores)}
        return super().linear(self.in_data_units(self.parts.R @ self.y_loadings)) | from_scores

    def rotation(self) -> Array:
        """With blanks, the forms of R that are equal on complete data differ."""
        W, P = self.parts.W, self.parts.P
        if self.fitting == "triangular":
            return np.asarray(W @ np.linalg.inv(np.diag(self.score_lengths) + np.triu(P.T @ W, 1)))
        if self.fitting == "mixomics":  # it takes the loadings anew, from E₀ with 0 in the blanks
            return np.asarray(W @ np.linalg.inv(self.parts.T.T @ self.E @ W))
        return self.parts.R

    @property
    def y_loadings(self) -> Array:
        """A×m, in working units."""
        return self.parts.T.T @ self.F if self.fitting == "mixomics" else (self.parts.b * self.parts.C).T

    def predicted(self, scores: Array) -> Array:
        return self.y.restore(scores @ self.y_loadings * self.y.unit)

    def at_dialect_length(self, scores: Array) -> Array:
        return np.asarray(scores * self.dialect.factors(self.sizes)["T"])

    def transformed(self) -> Array:
        return self.at_dialect_length(next(iter(self.scores_by.values())))

    @cached_property
    def scores_by(self) -> dict[str, Array]:
        """The scores of `X_new` by each rule, the usual one first."""
        Z = self.x.working(self.case.X_new)
        by_rotation = np.nan_to_num(Z) @ self.parts.R
        others = {"scp": _by_row(Z, self._one_at_a_time), "pmp": _by_row(Z, self._on_model_plane)}
        if not self.case.has_new_blanks:
            return {"rotation": by_rotation} | others
        trimmed = trimmed_score_regression(Z, self.parts.R.T, self.parts.P.T, self.residuals[-1])
        is_complete = ~np.isnan(Z).any(axis=1, keepdims=True)
        by_rule = {"tsr": trimmed} | others | {"mean_fill": by_rotation}
        return {rule: np.where(is_complete, by_rotation, scores) for rule, scores in by_rule.items()}

    def against(self, theirs: Values, tolerance: float) -> dict[str, dict[str, Deviation]]:
        """Their fitted values and predictions, each against what every rule gives."""
        scores = {"predict": self.scores_by} if "predict" in theirs else {}
        if "fitted" in theirs:  # from the training scores, or by predicting those rows
            as_new = replace(self, case=replace(self.case, new_rows=self.case.X))
            scores = {"fitted": {"": self.parts.T} | as_new.scores_by} | scores
        return {
            key: {
                rule: worst_cell(key, theirs[key], self.predicted(T), self.units[key], tolerance)
                for rule, T in by_rule.items()
            }
            for key, by_rule in scores.items()
        }

    def _one_at_a_time(self, z: Array, present: Mask) -> Array:
        scores = []
        for w, p, s in zip(self.parts.W[present].T, self.parts.P[present].T, self.score_lengths, strict=True):
            scores.append(z @ w / (s * w @ w + TINY))
            z = z - scores[-1] * p
        return np.array(scores)

    def _on_model_plane(self, z: Array, present: Mask) -> Array:
        return np.asarray(np.linalg.lstsq(self.parts.P[present], z)[0], dtype=float)


def _by_row(Z: Array, rule: Callable[[Array, Mask], Array]) -> Array:
    return np.array([rule(z[~np.isnan(z)], ~np.isnan(z)) for z in Z])


def expect_with_blanks(case: Case, dialect: Dialect, fitting: str = "present_cells") -> WithBlanks:
    """A library whose complete data go through SIMPLS is held to NIPALS here: only that skips cells."""
    if (dialect, fitting) not in (memo := case.memo):
        usual = SKIPPING.get(dialect.method.name, SKIPPING[PLS.name])
        method = _MIXOMICS if fitting == "mixomics" else usual
        data = pair(case.X, case.Y, "skip")
        x, y = scalings(data, dialect)
        found, _ = extract_from(data, x, y, method, case.n_components, keep_passes=False)
        E, F = x.filled(data.x), y.filled(data.y)
        nearly = Expected(case, dialect, x, y, E, F, Parts.of(found, np.ones(len(found.b))))
        gaps = nearly.replayed(method=METHODS[method.name]).parts.gaps  # blanks as 0 hardly change them
        model = WithBlanks(case, dialect, x, y, E, F, Parts.of(found, gaps), None, fitting)
        memo[dialect, fitting] = replace(model, parts=model.parts._replace(R=model.rotation()))
    expected: WithBlanks = memo[dialect, fitting]
    return expected


def nearest(case: Case, dialect: Dialect, theirs: Values) -> WithBlanks:
    """By the usual way of fitting, unless another is far nearer to their numbers."""
    best = expect_with_blanks(case, dialect)
    keys = [key for key in ("W", "T", "R", "coef", "predict") if key in theirs and theirs[key].size]
    if not (keys and case.has_blanks and best.count):
        return best

    def distance(expected: Expected) -> float:
        """Of directions alone, as lengths may be conventions."""
        last = (min(theirs[key].shape[1], expected.count) - 1 for key in keys)
        return max(
            angle(theirs[key][:, k], expected.values[key][:, k])
            if key in MATRICES
            else expected.error(key, theirs[key])
            for key, k in zip(keys, last, strict=True)
        )

    if len(keys) > 1 and "predict" in keys:  # it may follow any rule, so it decides only by itself
        keys.remove("predict")
    # Complete data may hide the divisor, but here columns differ in their number of cells.
    dialects = [dialect, replace(dialect, ddof=0)] if dialect.scale and dialect.ddof is None else [dialect]
    fittings = ["present_cells", "triangular"] + ["mixomics"] * dialect.method.follows_y
    for way in list(product(dialects, fittings))[1:]:
        with suppress(Unsettled):
            other = expect_with_blanks(case, *way)
            best = other if distance(other) < distance(best) / 100 else best
    return best


def other_treatments(expected: Expected) -> Iterator[tuple[str, Values]]:
    """The models that result from getting rid of the blanks."""
    case, dialect = expected.case, expected.dialect
    X, Y = map(with_means_for_blanks, (case.X, case.Y))
    yield "filled_blanks", expect(replace(case, X=X, Y=Y), dialect).values
    plain = Expected(case, dialect, expected.x, expected.y, expected.E, expected.F, expected.parts)
    yield "filled_blanks", plain.replayed().values
    whole = ~np.isnan(np.hstack([case.X, case.Y])).any(axis=1)
    if whole.sum() > case.n_components:
        yield "dropped_rows", expect(replace(case, X=case.X[whole], Y=case.Y[whole]), dialect).values
