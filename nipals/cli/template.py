"""`nipals template`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nipals.cli.console import note
from nipals.cli.output import add_force_argument
from nipals.workbook.audit.template import write_template

EXAMPLE = "nipals template -o calculator.xlsx --rows 200"
_SIZES = ("rows", "predictors", "responses", "n_components")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, metavar="FILE.xlsx", required=True, help="the workbook to write")
    add_force_argument(parser, parser)
    add("--rows", type=int, metavar="N", help="room for samples (default: 100)")
    add("--predictors", type=int, metavar="N", help="room for predictors (default: 20)")
    add("--responses", type=int, metavar="N", help="room for responses (default: 3)")
    add("-n", "--components", dest="n_components", type=int, metavar="N", help="at most (default: 5)")


def run(args: Namespace) -> int:
    sizes = {name: size for name in _SIZES if (size := getattr(args, name)) is not None}
    write_template(args.output, force=args.force, **sizes)
    note(f"Wrote {args.output}")
    return 0
