"""`nipals trace`."""

from argparse import ArgumentParser, Namespace

from nipals.base.arguments import whole_number
from nipals.base.errors import InputError
from nipals.cli.inputs import add_data_arguments, add_group_argument, load
from nipals.cli.output import add_output_arguments, add_residuals_argument, print_json, save_files
from nipals.core.programs import NAMES
from nipals.core.trace import trace
from nipals.display.loading import record_of

EXAMPLE = "nipals trace --example wine -o wine.xlsx"


def add_arguments(parser: ArgumentParser, method: str | None = None) -> None:
    add_data_arguments(parser, method or True)
    add_output_arguments(parser, mode=True)
    group = parser.add_argument_group("what to show")
    add_group_argument(group)
    group.add_argument("--convention", metavar="NAME", help=f"also show the numbers of {', '.join(NAMES)}")
    group.add_argument(
        "--explain",
        nargs="?",
        const="text",
        choices=("text", "markdown", "latex"),
        help="print the worked arithmetic of a small problem instead of tables",
    )
    add_residuals_argument(parser)


def run(args: Namespace) -> int:
    if args.explain and (args.json or args.convention):
        raise InputError("--explain prints only the worked arithmetic; leave out --json and --convention")
    job = load(args, group=args.group)
    wanted = None if job.n_components is None else whole_number(job.n_components, "-n")
    result = trace(job.X, job.Y, wanted, **vars(job.settings))
    result = result.grouped_by(job.dataset.groups) if job.dataset.groups else result
    conversion = result.in_convention(args.convention) if args.convention else None
    explanation = result.explain(args.explain) if args.explain else None
    save_files(result, args, residuals=not args.no_residuals, convention=args.convention)
    if args.json:
        print_json(dict(record_of(result)) | ({"convention": record_of(conversion)} if conversion else {}))
    else:
        print(explanation or result)
        if conversion:
            print(f"\n{conversion}")
    return 0 if result.verify().ok else 1
