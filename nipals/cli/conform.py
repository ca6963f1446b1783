"""`nipals conform`: test another PLS implementation."""

import importlib
import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from functools import reduce
from typing import Any

from nipals.base.errors import InputError
from nipals.checks.conformance.answers import brief
from nipals.checks.conformance.cases import SUITES
from nipals.checks.conformance.child_process import ADAPTERS, Command, adapter_source
from nipals.checks.conformance.conform import TIMEOUT, TOLERANCE, conform
from nipals.checks.conformance.dialects import ALGORITHMS, SCALES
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
    subject.add_argument("--adapter", choices=ADAPTERS, help="print the adapter for R's pls or Node's ml-pls")
    parser.add_argument(
        "--timeout", type=float, default=TIMEOUT, metavar="SECONDS", help="for one fit (default %(default)g)"
    )
    add_suite_arguments(parser, "what is not pinned here is worked out")
    add_output_arguments(parser, plot=False)


def add_suite_arguments(parser: ArgumentParser, about_dialect: str) -> None:
    parser.add_argument("--suite", choices=SUITES, action="append", help="only this suite (default: both)")
    parser.add_argument("--tolerance", type=float, default=TOLERANCE, help="relative (default %(default)g)")
    group = parser.add_argument_group("dialect", about_dialect)
    group.add_argument("--algorithm", choices=dict.fromkeys([*ALGORITHMS, *ALGORITHMS.values()]))
    group.add_argument("--scale", choices=SCALES, help="which tables are scaled")
    group.add_argument("--ddof", type=int, choices=(0, 1), help="the divisor is n − ddof")
    group.add_argument("--normalisation", metavar="NAME", help=f"one of {', '.join(NAMES)}")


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
        implementation = Command(args.command) if args.target is None else _load(args.target)
        suites = args.suite or SUITES
        report = conform(
            implementation, suites, args.tolerance, timeout=args.timeout, **dialect_options(args)
        )
    emit(report, args)
    return 0 if report.ok else 1


def _load(target: str) -> Any:
    module, _, name = target.rpartition(":")
    if not module or not name:
        raise InputError(
            f"expected MODULE:NAME, such as mypls:fit, not {target!r}; for a program use --command"
        )
    folder = ""
    if module.endswith(".py"):
        if not os.path.isfile(module):
            raise InputError(f"there is no file {module}")
        folder, module = os.path.split(module.removesuffix(".py"))
    sys.path.insert(0, os.path.abspath(folder))
    try:
        return reduce(getattr, name.split("."), importlib.import_module(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {target}: {type(error).__name__}: {brief(str(error))}") from error
