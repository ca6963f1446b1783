"""`nipals worksheet`."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from nipals.base.wording import count
from nipals.checks.hand.sheet import require_small
from nipals.cli.console import note
from nipals.cli.inputs import add_data_arguments, load
from nipals.cli.output import add_force_argument
from nipals.core.data import pair_for
from nipals.core.programs import NAMES, usual_method
from nipals.core.trace import trace
from nipals.workbook.worksheet.writing import write_worksheet

EXAMPLE = "nipals worksheet --example wine -n 2 -o exercise.xlsx"
_USUAL_COMPONENTS = 2


def add_arguments(parser: ArgumentParser) -> None:
    add_data_arguments(parser)
    group = parser.add_argument_group("worksheet (2 components unless -n is given)")
    add = group.add_argument
    add("-o", "--output", type=Path, required=True, metavar="FILE.xlsx", help="the worksheet to write")
    add_force_argument(parser, group)
    add("--passes", type=int, default=0, metavar="N", help="also ask for the first N passes of each loop")
    add("--convention", metavar="NAME", help=f"whose equations to show: {', '.join(NAMES)}")


def run(args: Namespace) -> int:
    job = load(args)
    require_small(pair_for(job.settings.definition, job.X, job.Y, job.settings.missing))
    settings = asdict(job.settings)
    if args.convention and not args.method:
        settings["method"] = usual_method(args.convention) or settings["method"]
    if job.n_components is None:
        wanted = min(_USUAL_COMPONENTS, len(trace(job.X, job.Y, **settings).steps))
    else:
        wanted = int(job.n_components)
    result = trace(job.X, job.Y, wanted, **settings)
    write_worksheet(result, args.output, passes=args.passes, convention=args.convention, force=args.force)
    note(f"Wrote {args.output}, with {count(len(result.steps), 'component')} to work out")
    return 0
