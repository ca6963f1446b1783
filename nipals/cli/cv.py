"""`nipals cv`: cross-validate to choose the number of components."""

from argparse import ArgumentParser, Namespace
from typing import Any

from nipals.analyses.validation.cross_validation import cross_validate
from nipals.base.errors import InputError
from nipals.cli.console import note
from nipals.cli.inputs import Job, add_data_arguments, load
from nipals.cli.output import add_output_arguments, emit

EXAMPLE = "nipals cv --example linnerud --folds loo -o cv.xlsx"


def add_fold_arguments(parser: ArgumentParser) -> None:
    """--folds and --seed, for every command that cross-validates."""
    group = parser.add_argument_group("cross-validation")
    group.add_argument(
        "--folds",
        metavar="K|loo|COLUMN",
        help="a number of folds, loo for leave-one-out, or a column of fold or group labels "
        "(default 10, or loo for under 10 rows)",
    )
    group.add_argument("--seed", type=int, default=0, help="for shuffling rows into folds (default 0)")


def add_permutations_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--permutations", type=int, default=0, metavar="N", help="test against N shuffles of Y, such as 1000"
    )


def load_with_folds(args: Namespace) -> tuple[Job, Any]:
    """The data, and the `folds` argument that --folds stands for."""
    group = getattr(args, "group", None)
    if args.folds in (None, "loo"):
        job = load(args, labels=group)
        if args.folds is None and job.dataset.folds:
            note("  The folds are those of the workbook's column Fold. For new ones, give --folds.")
        return job, args.folds or job.dataset.folds
    if args.folds.removeprefix("-").isdecimal():
        return load(args, labels=group), int(args.folds)
    if group not in (None, args.folds):
        raise InputError("--group and --folds cannot name different columns; leave out --group")
    job = load(args, labels=args.folds)
    return job, job.labels


def add_arguments(parser: ArgumentParser) -> None:
    add_data_arguments(parser)
    add_fold_arguments(parser)
    add_output_arguments(parser, mode=True)


def run(args: Namespace) -> int:
    job, folds = load_with_folds(args)
    # An input workbook's own count is the size of its model, not the range to search.
    cv = cross_validate(job.X, job.Y, args.components, folds=folds, seed=args.seed, **vars(job.settings))
    emit(cv, args)
    return 0
