"""The output options that commands share, and what they do with a result."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nipals.base.result import Result
from nipals.cli.console import note
from nipals.display.document import record
from nipals.display.render import plain


def add_output_arguments(parser: ArgumentParser, plot: bool = True, mode: bool = False) -> None:
    group = parser.add_argument_group("output")
    group.add_argument("--json", action="store_true", help="print JSON instead of tables")
    group.add_argument("-o", "--output", type=Path, metavar="FILE.xlsx", help="write a workbook")
    parser.set_defaults(plot=None, mode="auto")
    if mode:
        group.add_argument(
            "--mode",
            choices=("auto", "live", "values"),
            help="formulas (live) or numbers only (values); auto is live unless the problem is large",
        )
    if plot:
        group.add_argument("--plot", type=Path, metavar="FILE.png", help="save the charts (needs matplotlib)")


def add_residuals_argument(parser: ArgumentParser) -> None:
    """For the commands that write an audit book."""
    parser.add_argument(
        "--no-residuals", action="store_true", help="a smaller workbook of values, without E and F"
    )


def save_files(result: Result, args: Namespace, **workbook_options: Any) -> None:
    """Write the workbook and the plot that were asked for."""
    if args.output:
        from nipals.workbook.writing import write_workbook

        write_workbook(result, args.output, args.mode, **workbook_options)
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
        print_json(record(result))
    else:
        print(result)
