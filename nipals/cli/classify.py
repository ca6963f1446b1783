"""`nipals classify`: PLS discriminant analysis."""

from argparse import ArgumentParser, Namespace
from typing import Any

from nipals.analyses.classification.classify import classify
from nipals.analyses.classification.rule import RULES
from nipals.cli.cv import add_fold_arguments, add_permutations_argument, load_with_folds
from nipals.cli.inputs import add_data_arguments
from nipals.cli.output import add_output_arguments, emit

EXAMPLE = "nipals classify --example iris --permutations 1000 -o iris.xlsx"


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(classes=True)  # so --y is read as one column of classes
    add_data_arguments(parser, cv=True)
    add_fold_arguments(parser)
    parser.add_argument(
        "--rule",
        choices=RULES,
        default=RULES[0],
        help="the class with the nearest scores (mahalanobis, the default), or the largest prediction (max)",
    )
    add_permutations_argument(parser)
    add_output_arguments(parser)


def run(args: Namespace) -> int:
    job, folds = load_with_folds(args)
    wanted: Any = "cv" if args.components is None else args.components
    options = {"rule": args.rule, "folds": folds, "seed": args.seed, "permutations": args.permutations}
    emit(classify(job.X, job.Y, wanted, **options, **vars(job.settings)), args)
    return 0
