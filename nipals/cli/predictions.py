"""What `fit`, `classify` and `predict` share: new rows, their predictions as CSV, and saving a model."""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from nipals.analyses.assessment.assess import assess
from nipals.analyses.assessment.result import Assessment
from nipals.base.errors import InputError
from nipals.base.result import Result
from nipals.cli.console import note
from nipals.cli.inputs import FORM, PLACE, Job, given, report_reading
from nipals.cli.output import check_outputs, print_json, save_files
from nipals.display.csv_file import check_csv_destination, write_csv
from nipals.display.loading import record_of
from nipals.display.views.assessment import LAST_HEADINGS, predictions_table
from nipals.reading.new_rows import Form, NewRows, read_new_rows
from nipals.reading.options import Options

if TYPE_CHECKING:
    from nipals.analyses.significance.permutation import Significance


def add_new_rows_arguments(parser: ArgumentParser) -> None:
    """For the commands that make a model. Call it after `add_output_arguments`."""
    group = parser.add_argument_group("new rows")
    add = group.add_argument
    add("--predict", type=Path, metavar="NEW", help="a table of new rows to predict, flag and test")
    add("--predict-rows", action="append", metavar="ROWS", help="only these: labels or numbers, first:last")
    add("--predict-sheet", metavar="NAME", help="as --sheet, for that table")
    add("--predict-header", metavar="ROW", help="as --header, for that table")
    add("--predict-first-row", type=int, metavar="ROW", help="as --first-row, for that table")
    add_prediction_arguments(parser, group)
    add(
        "--save", type=Path, metavar="MODEL.json", help="save the model, without its rows, for nipals predict"
    )


def add_prediction_arguments(parser: ArgumentParser, group: Any) -> None:
    """It replaces the check of outputs that `add_output_arguments` sets, so it comes after that."""
    group.add_argument(
        "--level", type=float, default=0.95, help="of the new rows' limits and intervals (default 0.95)"
    )
    parser.set_defaults(save=None, check_outputs=_check_outputs)


def _check_outputs(args: Namespace) -> None:
    """Refuse now what could not be done after the work."""
    if not 0 < args.level <= 0.999999:
        raise InputError(f"--level must be between 0 and 1, such as 0.99, not {args.level:g}")
    details = [name for name in ("rows", *PLACE) if getattr(args, f"predict_{name}", None) is not None]
    if details and args.predict is None:
        raise InputError(f"--predict-{details[0].replace('_', '-')} needs --predict FILE")
    others = [value for name, value in vars(args).items() if name not in ("output", "plot", "save")]
    inputs = [value for value in others if isinstance(value, Path)]
    if args.save:
        from nipals.saving.file import check_model_destination

        check_model_destination(args.save, inputs, args.force)
    if wants_csv(args):
        check_csv_destination(args.output, LAST_HEADINGS, inputs, args.force)
    check_outputs(without_csv(args))


def wants_csv(args: Namespace) -> bool:
    return args.output is not None and args.output.suffix.lower() == ".csv"


def without_csv(args: Namespace) -> Namespace:
    """The arguments for the writers of workbooks and plots."""
    return Namespace(**vars(args) | {"output": None}) if wants_csv(args) else args


def load_new_rows(args: Namespace, job: Job, form: Form) -> NewRows | None:
    """The rows of the file `args.predict`, if there is one."""
    if args.predict is None:
        return None
    place = {name: getattr(args, f"predict_{name}") for name in PLACE}
    if place["header"] is None and args.header == "none":
        place["header"] = "none"
    usual: dict[str, Any] = {"missing": job.settings.missing}
    options = Options(**usual | given(args, *FORM) | place)
    only = given(args, "predict_rows").get("predict_rows")
    try:
        new = read_new_rows(form, args.predict, options, only)
    except InputError as error:
        message = re.sub(r"(?<!\S)--(sheet|header|first-row|rows)\b", r"--predict-\1", str(error))
        raise InputError(message) from None
    report_reading(new.X, new.source)
    _point_out_training_rows(new, job)
    return new


def _point_out_training_rows(new: NewRows, job: Job) -> None:
    if np.isnan(new.Y).all() and new.classes is None:
        return
    seen = {row.tobytes() for row in np.asarray(job.X)}
    if repeats := sum(row.tobytes() in seen for row in np.asarray(new.X)):
        caution = (
            f"In {repeats:,} of the {len(new.X):,} new rows the predictors are those of a training row, "
            "which flatters the test."
        )
        new.X.notes += (caution,)


def assess_new_rows(model: Any, new: NewRows, level: float) -> Assessment:
    return assess(model, new.X, new.Y if new.Y.size else new.classes, level=level)


def emit_with_new_rows(
    result: Result,
    form: Form,
    new: NewRows | None,
    args: Namespace,
    test: Significance | None = None,
    **workbook_options: Any,
) -> None:
    """`emit` for a model or a classifier, followed by any permutation `test`, and by the new rows."""
    found = None if new is None else assess_new_rows(result, new, args.level)
    if args.save:
        from nipals.saving.file import save_model
        from nipals.saving.model import without_rows

        save_model(without_rows(result, form), args.save, force=args.force)
        note(f"Wrote {args.save}")
    if wants_csv(args):
        save_csv(found or assess(result, level=args.level), args)
    elif args.output:
        workbook_options["records"] = _records(new, found, test, args)
    save_files(result, without_csv(args), **workbook_options)
    if not args.json:
        print(*filter(None, (result, test, found)), sep="\n\n")
        return
    fields = dict(record_of(result))
    if test:
        fields["permutation_test"] = record_of(test)
    if found:
        fields["predictions"] = found.predicted_classes or found.predicted
        fields |= {"predicted_rows": found.row_names, "new_rows": record_of(found)}
    print_json(fields)


def _records(
    new: NewRows | None, found: Assessment | None, test: Significance | None, args: Namespace
) -> Any:
    from nipals.workbook.options import Predicted, Records

    rows = Predicted(np.asarray(new.X), found, args.predict.name) if new and found else None
    return Records(rows, test)


def save_csv(found: Assessment, args: Namespace) -> None:
    write_csv(predictions_table(found), args.output)
    note(f"Wrote {args.output}")
