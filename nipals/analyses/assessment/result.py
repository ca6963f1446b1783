"""`Assessment`: rows as a model predicts and judges them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nipals.analyses.assessment.accuracy import Accuracy, accuracy
from nipals.analyses.assessment.calibration import Calibration
from nipals.analyses.assessment.limits import SAME, interval_factor, spe_moments, t2_limit
from nipals.analyses.assessment.projection import Projection
from nipals.analyses.classification.labels import Label
from nipals.base.arrays import Array, Indices, Mask, read_only
from nipals.base.result import Result
from nipals.base.wording import count


@dataclass(frozen=True, eq=False, repr=False)
class Assessment(Result):
    """Predictions with intervals, and each row's distances with their limits. Tables have a row for each row.

    T² is the distance from the centre within the model's plane, and SPE the squared distance from that plane.
    """

    calibration: Calibration
    projection: Projection
    level: float
    row_names: tuple[str, ...]
    predicted: Array
    observed: Array  # NaN where it is not known
    held_out: Array | None  # for the training rows: each as predicted without its fold
    remarks: tuple[str, ...] = ()
    predicted_classes: tuple[Label, ...] | None = None  # of new rows, by a classifier
    observed_classes: tuple[Label | None, ...] | None = None

    def __repr__(self) -> str:
        rows = count(len(self.row_names), "new row" if self.is_new else "training row")
        return f"<Assessment: {rows}, {np.count_nonzero(self.unusual):,} unusual at level {self.level:g}>"

    @property
    def is_new(self) -> bool:
        return self.held_out is None

    @property
    def n_components(self) -> int:
        return len(self.calibration.P)

    @property
    def x_names(self) -> tuple[str, ...]:
        return self.calibration.x_names

    @property
    def y_names(self) -> tuple[str, ...]:
        return self.calibration.y_names

    @property
    def hotelling_t2(self) -> Array:
        return self.projection.hotelling_t2

    @property
    def leverage(self) -> Array:
        """1/n + Σₖ tₖ²."""
        n = self.calibration.rows
        return 1 / n + self.hotelling_t2 / (n - 1)

    @property
    def t2_limit(self) -> float:
        return t2_limit(self.calibration.rows, self.n_components, self.level, new=self.is_new)

    @cached_property
    def spe(self) -> Array:
        return read_only(self._from_working_units(self.projection.spe))

    @property
    def spe_limit(self) -> float:
        return float(self._from_working_units(np.array(self._spe_limit)))

    @cached_property
    def t2_contributions(self) -> Array:
        """rows × p: each variable's part of T². A part may be negative."""
        return read_only(self.projection.t2_contributions)

    @cached_property
    def spe_contributions(self) -> Array:
        """rows × p: each variable's part of SPE."""
        return read_only(self._from_working_units(self.projection.spe_contributions))

    @property
    def past_t2(self) -> Mask:
        return self.hotelling_t2 > SAME * self.t2_limit

    @property
    def past_spe(self) -> Mask:
        return self.projection.spe > SAME * self._spe_limit

    @cached_property
    def unusual(self) -> Mask:
        """For each row, whether it is past either limit."""
        return read_only(self.past_t2 | self.past_spe)

    @property
    def excess(self) -> Array:
        """rows × 2: T² and SPE, each as a multiple of its limit."""
        distances = np.c_[self.hotelling_t2, self.projection.spe]
        with np.errstate(all="ignore"):
            return np.asarray(np.where(distances > 0, distances / [self.t2_limit, self._spe_limit], 0.0))

    @property
    def worst_first(self) -> Indices:
        """The positions of the unusual rows, from the farthest past a limit."""
        rows = np.flatnonzero(self.unusual)
        return np.asarray(rows[np.argsort(-np.fmax.reduce(self.excess[rows], axis=1), kind="stable")])

    @cached_property
    def half_width(self) -> Array:
        """Of the prediction intervals: t(n − A − 1)·RMSECV·√(1 + leverage)."""
        t = interval_factor(self.calibration.rows, self.n_components, self.level)
        return read_only(t * self.rmsecv * np.sqrt(1 + self.leverage)[:, None])

    @property
    def lower(self) -> Array:
        return self.predicted - self.half_width

    @property
    def upper(self) -> Array:
        return self.predicted + self.half_width

    @cached_property
    def accuracy(self) -> Accuracy:
        return accuracy(self.observed, self.predicted)

    @property
    def rmse(self) -> Array:
        """RMSEP for new rows, and RMSEC for the training rows."""
        return self.accuracy.rmse

    @property
    def bias(self) -> Array:
        """The mean of predicted − observed."""
        return self.accuracy.bias

    @property
    def slope(self) -> Array:
        """Of the least-squares line of predicted on observed."""
        return self.accuracy.slope

    @property
    def r2(self) -> Array:
        return self.accuracy.r2

    @property
    def q2(self) -> Array:
        """The model's own, from cross-validation."""
        return self.calibration.q2

    @property
    def rmsecv(self) -> Array:
        return self.calibration.rmsecv

    @property
    def notes(self) -> tuple[str, ...]:
        notes = list(self.remarks)
        if obstacle := self.calibration.obstacle:
            notes.append(f"No interval is known, nor the SPE limit of new rows, as {obstacle}.")
        if self.is_new and (blanks := np.count_nonzero(np.isnan(self.projection.Z).any(axis=1))):
            notes.append(
                f"Cells are blank in {count(int(blanks), 'row')}. The intervals allow only for as many "
                "blanks as the training rows had."
            )
        return tuple(notes)

    @cached_property
    def _spe_limit(self) -> float:
        """Training rows lie closer to the plane than new ones, since it was fitted to them."""
        moments = self.calibration.spe if self.is_new else spe_moments(self.projection.spe)
        return moments.limit(self.level)

    def _from_working_units(self, squares: Array) -> Array:
        unit = self.calibration.rule.x_scaling.unit
        with np.errstate(over="ignore"):
            return squares * unit * unit
