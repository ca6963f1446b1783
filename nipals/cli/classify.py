"""`nipals classify`: PLS discriminant analysis."""

from argparse import ArgumentParser, Namespace
from typing import Any

from nipals.analyses.classification.classify import classify
from nipals.analyses.classification.rule import RULES
from nipals.analyses.validation.choice import CHOICES
from nipals.base.errors import InputError
from nipals.cli.cv import add_fold_arguments, add_permutations_argument, load_with_folds
from nipals.cli.inputs import Job, add_data_arguments
from nipals.cli.output import add_output_arguments
from nipals.cli.predictions import add_new_rows_arguments, emit_with_new_rows, load_new_rows, wants_csv

EXAMPLE = "nipals classify --example iris --permutations 1000 -o iris.xlsx"


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(classes=True)  # so --y is read as one column of classes
    add_data_arguments(parser, cv=True)
    add_fold_arguments(parser)
    parser.add_argument(
        "--rule",
        choices=RULES,
        help="the class with the nearest scores (mahalanobis, the default), or the largest prediction (max)",
    )
    add_permutations_argument(parser)
    add_output_arguments(parser, mode=True, csv=True)
    add_new_rows_arguments(parser)


def run(args: Namespace) -> int:
    if wants_csv(args) and args.predict is None:
        raise InputError("-o FILE.csv is for the classes of new rows; give --predict FILE, or -o FILE.xlsx")
    job, folds = load_with_folds(args)
    form = job.dataset.form
    form = form._replace(responses=(), classes=next(iter(form.responses), None))
    new = load_new_rows(args, job, form)
    rule = args.rule or job.dataset.rule or RULES[0]
    options = {"rule": rule, "folds": folds, "seed": args.seed, "permutations": args.permutations}
    found = classify(job.X, job.Y, _wanted(job, args), **options, **vars(job.settings))
    emit_with_new_rows(found, form, new, args)
    return 0


def _wanted(job: Job, args: Namespace) -> Any:
    """A workbook's count is taken only if it was given: one that was chosen would flatter the accuracy."""
    chosen_by = job.dataset.chosen_by
    if args.components is not None or chosen_by == "given":
        return job.n_components
    return chosen_by if chosen_by in CHOICES else "cv"
