"""`nipals conform`: test another PLS implementation."""

import os
import shlex
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from typing import Any

from nipals.base.errors import InputError
from nipals.checks.conformance.adapters.adapter import load
from nipals.checks.conformance.answers import brief
from nipals.checks.conformance.cases import EVERY_SUITE, SUITES
from nipals.checks.conformance.child_process import ADAPTERS, Command, adapter_file, adapter_source
from nipals.checks.conformance.conform import conform
from nipals.checks.conformance.dialects import ALGORITHMS, SCALES
from nipals.checks.conformance.scope import EPSILONS
from nipals.checks.conformance.subject import TIMEOUT
from nipals.cli.output import add_output_arguments, emit
from nipals.core.programs import NAMES

EXAMPLE = "nipals conform nipals:fit"


def add_arguments(parser: ArgumentParser) -> None:
    subject = parser.add_mutually_exclusive_group(required=True)
    subject.add_argument(
        "target",
        nargs="?",
        metavar="MODULE:NAME",
        help="a function fit(X, Y, n_components) or an estimator, in a module or in FILE.py",
    )
    subject.add_argument("--command", help='a program that speaks the protocol, such as "Rscript adapter.R"')
    subject.add_argument("--adapter", choices=ADAPTERS, help="print the adapter for a language")
    parser.add_argument(
        "--python", metavar="PATH", help="run MODULE:NAME in this Python, of another environment"
    )
    parser.add_argument(
        "--timeout", type=float, default=TIMEOUT, metavar="SECONDS", help="for one fit (default %(default)g)"
    )
    scope = add_suite_arguments(
        parser, "worked out unless pinned; a pin, but for --algorithm, makes conventions faults"
    )
    scope.add_argument("--ignore", action="append", metavar="NAME", help="a key, case or check of behaviour")
    scope.add_argument(
        "--accept", action="append", metavar="CAUSE", help="a known fault, such as stopped_early"
    )
    add_output_arguments(parser, plot=False)


def add_suite_arguments(parser: ArgumentParser, about_dialect: str) -> Any:
    """Returns the group of options for the scope."""
    parser.add_argument(
        "--suite", choices=EVERY_SUITE, action="append", help="may be repeated (default: standard and hard)"
    )
    parser.add_argument("--tolerance", type=float, help="relative (default 1e-6; in single precision 1e-4)")
    group = parser.add_argument_group("dialect", about_dialect)
    group.add_argument("--algorithm", choices=dict.fromkeys([*ALGORITHMS, *ALGORITHMS.values()]))
    group.add_argument("--scale", choices=SCALES, help="which tables are scaled")
    group.add_argument("--ddof", type=int, choices=(0, 1), help="the divisor is n − ddof")
    group.add_argument("--normalisation", metavar="NAME", help=f"one of {', '.join(NAMES)}")
    scope = parser.add_argument_group("scope", "what the library sets out to do")
    scope.add_argument("--responses", type=int, choices=(1,), help="give every case one response")
    scope.add_argument("--precision", choices=EPSILONS, default="double", help="of its arithmetic")
    return scope


def dialect_options(args: Namespace) -> dict[str, Any]:
    options = {name: getattr(args, name) for name in ("algorithm", "ddof", "normalisation")}
    return options | {"scale": SCALES.get(args.scale)}


def run(args: Namespace) -> int:
    if args.adapter:
        if args.output or args.json:
            raise InputError(f"--adapter only prints; save it with > {ADAPTERS[args.adapter]}")
        print(adapter_source(args.adapter), end="")
        return 0
    with redirect_stdout(sys.stderr):  # what the implementation prints is no part of the result
        report = conform(
            _implementation(args),
            args.suite or SUITES,
            args.tolerance,
            responses=args.responses,
            ignore=_names(args.ignore),
            accept=_names(args.accept),
            precision=args.precision,
            timeout=args.timeout,
            **dialect_options(args),
        )
    emit(report, args)
    return 0 if report.ok else 1


def _names(given: list[str] | None) -> list[str]:
    """An option may be repeated, or have several names joined by commas."""
    return [name.strip() for text in given or () for name in text.split(",")]


def _implementation(args: Namespace) -> Any:
    if args.target is None:
        if args.python:
            raise InputError("--python goes with MODULE:NAME, not with --command")
        return Command(args.command)
    module, _, name = args.target.rpartition(":")
    if not module or not name:
        raise InputError(
            f"expected MODULE:NAME, such as mypls:fit, not {args.target!r}; for a program use --command"
        )
    if module.endswith(".py") and not os.path.isfile(module):
        raise InputError(f"there is no file {module}")
    if args.python:
        return Command(shlex.join([args.python, str(adapter_file("python")), args.target]))
    try:
        return load(args.target)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {args.target}: {type(error).__name__}: {brief(str(error))}") from error
