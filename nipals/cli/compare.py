"""`nipals compare`: PLS against OLS, subset selection, ridge, lasso and PCR."""

from argparse import ArgumentParser, Namespace

from nipals.analyses.rivals.comparison import compare
from nipals.cli.cv import add_fold_arguments, load_with_folds
from nipals.cli.inputs import add_data_arguments
from nipals.cli.output import add_output_arguments, emit

EXAMPLE = "nipals compare --example cement -o compare.xlsx"


def add_arguments(parser: ArgumentParser) -> None:
    add_data_arguments(parser, method=False, components=False)
    add_fold_arguments(parser)
    add_output_arguments(parser)


def run(args: Namespace) -> int:
    job, folds = load_with_folds(args)
    job.settings.require_plain("a comparison", "scale")
    emit(compare(job.X, job.Y, folds=folds, scale=job.settings.scale, seed=args.seed), args)
    return 0
