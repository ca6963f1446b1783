"""Each fold's own model, for the analyses that need more of it than its predictions."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from nipals.analyses.validation.folds import Folds
from nipals.base.arrays import Indices
from nipals.base.progress import progress
from nipals.core.data import Data
from nipals.core.fast.fit import fit_data
from nipals.core.methods import PLS
from nipals.core.model import Model
from nipals.core.settings import Settings


class Refit(NamedTuple):
    training: Indices
    held: Indices
    model: Model  # of the training rows alone; it may have fewer components than were wanted


def as_predicting(settings: Settings, data: Data) -> Settings:
    """The plainest settings that predict these rows alike. The stages of OPLS change no prediction."""
    method = PLS.name if settings.definition.earlier else settings.method
    return replace(settings, method=method, missing=settings.missing if data.has_blanks else "refuse")


def refits(
    data: Data, settings: Settings, folds: Folds, wanted: int, label: str | None = "Refitting folds"
) -> Iterator[Refit]:
    """Fit without each fold in turn, learning everything afresh. `label` names the progress, if any."""
    numbers = range(len(folds))
    for fold in numbers if label is None else progress(numbers, label):
        training, held = folds.split(fold)
        yield Refit(training, held, fit_data(data.take(training), settings, wanted))
