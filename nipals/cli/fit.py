"""`nipals fit`."""

from argparse import ArgumentParser, Namespace
from typing import Any

from nipals.analyses.fitting import fit
from nipals.cli.cv import add_fold_arguments, load_with_folds
from nipals.cli.inputs import add_data_arguments, add_group_argument, add_new_rows_arguments, load_new_rows
from nipals.cli.output import add_output_arguments, add_residuals_argument, print_json, save_files
from nipals.display.document import Table, numbered
from nipals.display.loading import record_of
from nipals.display.render import table_text

EXAMPLE = "nipals fit --example linnerud -n 2"


def add_arguments(parser: ArgumentParser) -> None:
    add_data_arguments(parser, cv=True)
    add_fold_arguments(parser)
    add_new_rows_arguments(parser)
    add_output_arguments(parser, mode=True)
    add_residuals_argument(parser)
    add_group_argument(parser)


def run(args: Namespace) -> int:
    job, folds = load_with_folds(args)
    new = load_new_rows(args, job) if args.predict else None
    wanted: Any = "cv" if job.n_components is None else job.n_components
    if isinstance(wanted, int) and folds is job.labels:
        folds = None  # with the count given, a column of folds is only kept out of X
    model = fit(job.X, job.Y, wanted, folds=folds, seed=args.seed, **vars(job.settings))
    model = model.grouped_by(job.labels) if args.group else model
    table = None
    if new is not None:
        rows, values = new.row_names or numbered(len(new)), model.predict(new).reshape(len(new), -1)
        table = Table("predictions", "Predictions", "Row", rows, model.y_names, values, whole=True)
    save_files(model, args, residuals=not args.no_residuals)
    if args.json:
        print_json(
            dict(record_of(model))
            | ({"predictions": table.values, "predicted_rows": table.rows} if table else {})
        )
    else:
        print(model)
        if table:
            print(f"\n{table_text(table)}")
    return 0
