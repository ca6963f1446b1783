"""The part of `nipals check` that takes a person's own workbook, with no --answer."""

from argparse import Namespace
from pathlib import Path

from nipals.base.errors import InputError
from nipals.checks.hand.guesses import Pins
from nipals.checks.hand.result import Marking
from nipals.cli.inputs import Job, load
from nipals.core.data import pair_for
from nipals.reading.formats.source import SPREADSHEETS
from nipals.reading.formats.spreadsheet import Book
from nipals.reading.saved_table import setting

_OF_THE_DATA = (
    "sheet",
    "y_sheet",
    "transpose",
    "header",
    "first_row",
    "id",
    "categories",
    "missing",
    "preprocess",
)


def is_own(path: Path) -> bool:
    """Whether a file is a workbook, but not one of our worksheets."""
    return path.suffix.lower() in SPREADSHEETS and setting(Book(path), "worksheet_format") is None


def mark_own(args: Namespace, pins: Pins, path: Path, job: Job | None = None) -> Marking:
    """The data are those of `job`, or those that the options name, or else are found in the workbook."""
    from nipals.workbook.own.marking import mark_spreadsheet

    if job is None and (args.example or args.x or args.y or args.y_file):
        job = load(Namespace(**vars(args) | {"files": [] if args.example else [path]}))
    if job is not None:
        data = pair_for(job.settings.definition, job.X, job.Y, job.settings.missing)
        return mark_spreadsheet(path, data, args.decimals, args.components, pins, job.settings)
    if given := [name for name in _OF_THE_DATA if getattr(args, name) is not None]:
        raise InputError(f"--{given[0].replace('_', '-')} describes the data, so give --x and --y with it")
    return mark_spreadsheet(path, None, args.decimals, args.components, pins)
