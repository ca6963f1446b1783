"""The output options that commands share, and what they do with a result."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from nipals.base.result import Result
from nipals.cli.console import note
from nipals.display.loading import record_of
from nipals.display.render import plain


def add_output_arguments(
    parser: ArgumentParser, plot: bool = True, mode: bool = False, csv: bool = False
) -> None:
    group = parser.add_argument_group("output")
    group.add_argument("--json", action="store_true", help="print JSON instead of tables")
    group.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE.xlsx",
        help="write a workbook" + ", or the predictions as FILE.csv" * csv,
    )
    add_force_argument(parser, group)
    parser.set_defaults(mode="auto")
    if mode:
        group.add_argument(
            "--mode",
            choices=("auto", "live", "compact", "values"),
            help="formulas (live), formulas without deflated tables (compact) or numbers (values)",
        )
    if plot:
        group.add_argument("--plot", type=Path, metavar="FILE.png", help="save the charts (needs matplotlib)")


def add_force_argument(parser: ArgumentParser, group: Any) -> None:
    """For every command whose -o is a workbook. It also has the outputs checked before the command runs."""
    group.add_argument(
        "--force", action="store_true", help="let -o replace a workbook that was edited or is not from nipals"
    )
    parser.set_defaults(plot=None, check_outputs=check_outputs)


def check_outputs(args: Namespace) -> None:
    """Refuse now what could not be written after the work. Every other path that was given is an input."""
    others = [value for name, value in vars(args).items() if name not in ("output", "plot")]
    values = chain.from_iterable(value if isinstance(value, list) else [value] for value in others)
    inputs = [value for value in values if isinstance(value, Path)]
    if args.output:
        from nipals.workbook.overwriting import check_destination

        check_destination(args.output, inputs, args.force)
    if args.plot:
        from nipals.display.figure import check_image

        check_image(args.plot, inputs)


def add_residuals_argument(parser: ArgumentParser) -> None:
    """For the commands that write an audit book."""
    parser.add_argument(
        "--no-residuals", action="store_true", help="a smaller workbook of values, without E and F"
    )
    parser.add_argument("--spare-rows", type=int, metavar="N", help="room in the workbook for more samples")


def save_files(result: Result, args: Namespace, **workbook_options: Any) -> None:
    """Write the workbook and the plot that were asked for."""
    if args.output:
        from nipals.workbook.options import Options
        from nipals.workbook.writing import write_book

        if spare_rows := getattr(args, "spare_rows", None):
            workbook_options["spare_rows"] = spare_rows
        write_book(result, args.output, Options(args.mode, **workbook_options), args.force)
        note(f"Wrote {args.output}")
    if args.plot:
        from nipals.display.figure import save_plot

        save_plot(result, args.plot)
        note(f"Wrote {args.plot}")


def print_json(fields: Mapping[str, Any]) -> None:
    print(json.dumps(plain(fields), allow_nan=False))


def emit(result: Result, args: Namespace, **workbook_options: Any) -> None:
    """Write the files, then print. In that order, a closed pipe cannot cost a file."""
    save_files(result, args, **workbook_options)
    if args.json:
        print_json(record_of(result))
    else:
        print(result)
