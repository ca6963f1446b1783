"""`nipals predict`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nipals.cli.inputs import FORM, PLACE, add_file_arguments, add_form_arguments, given, report_reading
from nipals.cli.output import add_output_arguments, emit
from nipals.cli.predictions import add_prediction_arguments, assess_new_rows, save_csv, wants_csv, without_csv
from nipals.saving.file import load_model

EXAMPLE = "nipals predict model.json new.csv -o predictions.csv"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="from fit --save or classify --save")
    parser.add_argument("file", type=Path, metavar="FILE", help="a text table or a spreadsheet of new rows")
    group = parser.add_argument_group("new rows")
    group.add_argument("--rows", action="append", help="only these: labels or numbers, first:last")
    add_file_arguments(group)
    add_form_arguments(parser)
    add_output_arguments(parser, csv=True)
    add_prediction_arguments(parser, group)


def run(args: Namespace) -> int:
    model = load_model(args.model)
    new = model.read(args.file, given(args, *FORM, *PLACE), given(args, "rows").get("rows"))
    report_reading(new.X, new.source)
    found = assess_new_rows(model, new, args.level)
    if wants_csv(args):
        save_csv(found, args)
    emit(found, without_csv(args))
    return 0
