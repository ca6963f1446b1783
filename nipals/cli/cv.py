"""`nipals cv`: cross-validate to choose the number of components."""

from argparse import ArgumentParser, Namespace
from itertools import count
from typing import Any

from nipals.analyses.validation.cross_validation import cross_validate
from nipals.base.errors import InputError
from nipals.base.wording import listing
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
    is_count = args.folds is not None and args.folds.removeprefix("-").isdecimal()
    column = None if is_count or args.folds == "loo" else args.folds
    job = load(args, labels=column, group=getattr(args, "group", None))
    if args.folds is None:
        return job, _folds_of_book(job)
    return job, int(args.folds) if is_count else job.labels or args.folds


def _folds_of_book(job: Job) -> tuple[str, ...] | None:
    if not (folds := job.dataset.folds):
        return None
    if lacking := [row for row, fold in zip(job.X.row_names or count(1), folds, strict=False) if not fold]:
        raise InputError(
            f"the workbook's column Fold is empty for {listing([str(row) for row in lacking])}; "
            "fill it in, or give --folds 10 for new folds"
        )
    note("  The folds are those of the workbook's column Fold. For new ones, give --folds.")
    return folds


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
