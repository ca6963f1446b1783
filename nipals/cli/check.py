"""`nipals check`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

from nipals.base.arguments import whole_number
from nipals.base.errors import InputError
from nipals.checks.hand.check import check_data
from nipals.checks.hand.guesses import Pins
from nipals.checks.hand.result import Marking
from nipals.cli import grading
from nipals.cli.inputs import Job, Paths, add_data_arguments, load
from nipals.cli.output import add_output_arguments, emit
from nipals.cli.own_spreadsheet import is_own, mark_own
from nipals.core.data import pair_for
from nipals.core.programs import NAMES
from nipals.reading.answers import Answers, add_typed, read_ranges, read_typed
from nipals.reading.formats.references import area_of
from nipals.reading.formats.source import SPREADSHEETS
from nipals.reading.formats.spreadsheet import Book
from nipals.reading.options import SCALES
from nipals.workbook.worksheet.marking import check_worksheet

EXAMPLE = 'nipals check --example wine --answer "w_1=-0.51 0.20 0.57 0.61" --answer b_1=2.76'

Marker = Callable[[Path], Marking]

_WORKSHEETS_ALONE = (
    "give your own workbook, or filled-in worksheets alone, which hold their own data and components, "
    "or give the data with --answers FILE or --answer NAME=CELLS"
)


def add_arguments(parser: ArgumentParser) -> None:
    add_data_arguments(parser, files=True)
    add = parser.add_argument_group(
        "answers",
        "Without these, each FILE is your own workbook, a worksheet or a folder; -o may be a folder.\n"
        "--scale, --ddof, --method, --convention and -n insist on what is otherwise recognised.",
    ).add_argument
    add(
        "--answers",
        nargs="+",
        action=Paths,
        metavar="FILE",
        help="typed files with lines like 'w_1: -0.51 0.20 0.57 0.61', or workbooks for --answer",
    )
    add(
        "--answer",
        action="append",
        metavar="NAME=CELLS",
        help="a range of your workbook, such as w_1=Sheet1!C21:C24, or the numbers themselves; repeat it",
    )
    add("--decimals", type=int, metavar="N", help="the decimals kept (default: read from the answers)")
    add("--convention", metavar="NAME", help=", ".join(NAMES))
    add_output_arguments(parser, plot=False)
    parser.set_defaults(check_outputs=grading.check_file_or_folder)


def run(args: Namespace) -> int:
    pins = Pins(SCALES.get(args.scale), args.ddof, args.method, args.convention)
    pins.require_usable()  # a fault in the options is not one of each file
    if args.decimals is not None:
        whole_number(args.decimals, "--decimals", 1)
    paths, marker = (_answers if args.answers or args.answer else _worksheets)(args, pins)
    if len(paths) == 1 and not grading.has_folders(args):
        emit(marking := marker(paths[0]), args)
        return 0 if marking.ok else 1
    return grading.grade(paths, marker, args)


def _worksheets(args: Namespace, pins: Pins) -> tuple[list[Path], Marker]:
    if not args.files:
        raise InputError(_WORKSHEETS_ALONE)
    return args.files, partial(_mark_workbook, args, pins)


def _mark_workbook(args: Namespace, pins: Pins, path: Path) -> Marking:
    if is_own(path):
        return mark_own(args, pins, path)
    if args.example or args.x or args.y or args.components is not None:
        raise InputError(_WORKSHEETS_ALONE)
    if args.preprocess or args.missing:
        raise InputError("a worksheet records its own --preprocess and --missing; leave those out")
    return check_worksheet(path, decimals=args.decimals, **asdict(pins))


def _answers(args: Namespace, pins: Pins) -> tuple[list[Path], Marker]:
    if len(args.files) + bool(args.example) > 1:
        raise InputError("give one data FILE or --example; several people's answers go after --answers")
    return args.answers or args.files or [Path()], partial(_mark, args, pins, load(args))


def _mark(args: Namespace, pins: Pins, job: Job, path: Path) -> Marking:
    ranges, typed = _split(args.answer or [])
    if args.answers and not args.answer and is_own(path):
        return mark_own(args, pins, path, job)
    if args.answers and not ranges:
        if typed or path.suffix.lower() in SPREADSHEETS:
            raise InputError(
                f"{path}: --answers takes a typed file alone, or a workbook with --answer NAME=CELLS"
            )
        answers = read_typed(path)
    else:
        if ranges and path == Path():
            raise InputError("name the workbook that holds those cells, with --answers FILE.xlsx")
        answers = read_ranges(Book(path), ranges, args.sheet) if ranges else Answers()
        add_typed(answers, typed, "--answer")
    components = None if args.components is None else int(args.components)
    try:
        return check_data(
            pair_for(job.settings.definition, job.X, job.Y, job.settings.missing),
            answers.values,
            args.decimals,
            components,
            pins,
            job.settings,
            answers.addresses,
        )
    except InputError as error:
        raise InputError(f"{path}: {error}" if args.answers else str(error)) from None


def _split(answers: list[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """The ranges, each as a name and its cells, and the answers that are typed out."""
    ranges, typed = [], []
    for answer in answers:
        name, equals, rest = answer.partition("=")
        if not equals:
            raise InputError(f"--answer takes NAME=CELLS, such as w_1=Sheet1!C21:C24, not {answer!r}")
        if area_of(rest) or ("!" in rest and "#" not in rest):
            ranges.append((name, rest))
        else:
            typed.append(answer)
    return ranges, typed
