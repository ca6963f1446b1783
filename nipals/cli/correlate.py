"""`nipals correlate`."""

from argparse import ArgumentParser, Namespace

from nipals.analyses.correlation.correlate import correlate
from nipals.cli.inputs import add_data_arguments, load
from nipals.cli.output import add_output_arguments, emit

EXAMPLE = "nipals correlate --example questionnaires --scale none --group Group -o questionnaires.xlsx"


def add_arguments(parser: ArgumentParser) -> None:
    add_data_arguments(parser, method=False)
    group = parser.add_argument_group("groups and resampling")
    group.add_argument(
        "--group", metavar="COLUMN", help="colour the rows by this column, and give group means"
    )
    for name in ("permutations", "bootstraps"):
        group.add_argument(
            f"--{name}", type=int, default=1000, metavar="N", help="0 for none (default: 1000)"
        )
    group.add_argument("--seed", type=int, default=0, help="of the resampling (default: 0)")
    add_output_arguments(parser, mode=True)


def run(args: Namespace) -> int:
    job = load(args, labels=args.group)
    job.settings.require_plain("PLS correlation")
    result = correlate(
        job.X,
        job.Y,
        scale=job.settings.scale,
        permutations=args.permutations,
        bootstraps=args.bootstraps,
        seed=args.seed,
        n_components=args.components,
        groups=job.labels if args.group else None,
    )
    emit(result, args)
    return 0 if result.verify().ok else 1
