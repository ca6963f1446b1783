"""`nipals fit`."""

from argparse import ArgumentParser, Namespace
from typing import Any

from nipals.analyses.assessment.calibration import LEAST_ROWS
from nipals.analyses.fitting import fit
from nipals.analyses.significance.permutation import permute_model
from nipals.analyses.validation.choice import CHOICES
from nipals.base.arguments import whole_number
from nipals.base.wording import count
from nipals.cli.console import note
from nipals.cli.cv import add_fold_arguments, add_permutations_argument, load_with_folds
from nipals.cli.inputs import Job, add_data_arguments, add_group_argument
from nipals.cli.output import add_output_arguments, add_residuals_argument
from nipals.cli.predictions import add_new_rows_arguments, emit_with_new_rows, load_new_rows

EXAMPLE = "nipals fit --example linnerud -n 2 --save model.json"


def add_arguments(parser: ArgumentParser) -> None:
    add_data_arguments(parser, cv=True)
    add_fold_arguments(parser)
    add_permutations_argument(parser)
    add_output_arguments(parser, mode=True, csv=True)
    add_new_rows_arguments(parser)
    add_residuals_argument(parser)
    add_group_argument(parser)


def run(args: Namespace) -> int:
    permutations = whole_number(args.permutations, "--permutations")
    job, folds = load_with_folds(args)
    if args.predict:
        job.settings.definition.require_prediction("predictions")
    new = load_new_rows(args, job, job.dataset.form)
    model = fit(job.X, job.Y, _wanted(job, args), folds=folds, seed=args.seed, **vars(job.settings))
    model = model.grouped_by(job.dataset.groups) if job.dataset.groups else model
    test = permute_model(model, permutations) if permutations else None
    emit_with_new_rows(model, job.dataset.form, new, args, test, residuals=not args.no_residuals)
    return 0


def _wanted(job: Job, args: Namespace) -> Any:
    """The number of components that someone chose, or else "cv"."""
    data = job.dataset
    if args.components is not None or data.n_components is None:
        return "cv" if args.components is None else args.components
    found = count(data.n_components, "component")
    if not job.settings.definition.predicts or len(job.X) < LEAST_ROWS or data.chosen_by == "given":
        return data.n_components
    if data.chosen_by in ("default", "template"):
        note(
            f"  The workbook has a default of {found}, so cross-validation chooses anew. "
            f"To keep that number, give -n {data.n_components}."
        )
        return "cv"
    rule = data.chosen_by if data.chosen_by in CHOICES else "cv"
    if args.permutations and data.chosen_by in CHOICES:
        note("  The components are chosen anew, since a fair test repeats that choice for each shuffle.")
        return rule
    note(f"  Taking the workbook's {found} as given. To choose anew by cross-validation, give -n {rule}.")
    return data.n_components
