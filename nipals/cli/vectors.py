"""`nipals vectors`: write the conformance suites as JSON and CSV."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nipals.base.wording import count
from nipals.checks.conformance.cases import SUITES, select
from nipals.checks.conformance.dialects import Dialect
from nipals.checks.conformance.scope import Scope
from nipals.checks.conformance.subject import checked_tolerance
from nipals.checks.conformance.vectors import write_vectors
from nipals.cli.conform import add_suite_arguments, dialect_options
from nipals.cli.console import note

EXAMPLE = "nipals vectors -o vectors --normalisation wold"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, metavar="DIR", required=True, help="new, empty, or from an earlier run"
    )
    add_suite_arguments(parser, "by default nipals, both, 1 and abdi")
    parser.set_defaults(algorithm="nipals", scale="both", ddof=1, normalisation="abdi")


def run(args: Namespace) -> int:
    dialect, scope = (
        Dialect(**dialect_options(args)),
        Scope.declared(args.responses, precision=args.precision),
    )
    cases = [case for case in select(args.suite or SUITES) if not scope.why_left_out(case)]
    write_vectors(args.output, cases, dialect, checked_tolerance(args.tolerance, scope.precision), scope)
    note(f"Wrote {count(len(cases), 'case')} to {args.output} ({dialect})")
    return 0
