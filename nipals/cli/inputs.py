"""The data options that commands share, and the data set that they select."""

from argparse import ArgumentParser, Namespace
from dataclasses import dataclass
from typing import Any

from nipals.core.arrays import NamedArray
from nipals.core.settings import METHODS, Settings
from nipals.data.bundled import EXAMPLES, load_example

_SCALES: dict[str, Any] = {"both": True, "x": "x", "none": False}


@dataclass(frozen=True)
class Job:
    """What a command is to analyse, and with which settings."""

    X: NamedArray
    Y: NamedArray
    settings: Settings
    n_components: int | str | None  # None if neither -n nor an input workbook gives it
    labels: tuple[str, ...] | None = None  # the column that `load` was asked to set aside


def add_data_arguments(parser: ArgumentParser, method: bool = True, cv: bool = False) -> None:
    """`method` adds --method and --ddof; `cv` lets -n be "cv"."""
    parser.add_argument("--example", choices=EXAMPLES, required=True)
    parser.add_argument("-n", "--components", type=(lambda s: s if s == "cv" else int(s)) if cv else int)
    parser.add_argument("--scale", choices=_SCALES, default="both")
    parser.set_defaults(method="pls", ddof=1)
    if method:
        parser.add_argument("--method", choices=METHODS)
        parser.add_argument("--ddof", type=int, choices=(0, 1))


def load(args: Namespace, labels: str | None = None) -> Job:
    """Read the data. `labels` names a column of groups or folds, which is then no predictor."""
    X, Y = load_example(args.example)
    return Job(X, Y, Settings(args.method, _SCALES[args.scale], args.ddof), args.components)


def load_new_rows(args: Namespace, job: Job) -> NamedArray:
    """The rows of the file `args.predict`, with the predictors and the coding of `job`."""
    raise NotImplementedError
