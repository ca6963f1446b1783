"""The entry point: choose a subcommand, run it, and turn what goes wrong into one line and an exit status.

A subcommand is the module of its name, with `EXAMPLE`, `add_arguments(parser)` and `run(args)`. Only the
chosen one is imported, which keeps start-up short.
"""

import argparse
import gc
import importlib
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from nipals.base.errors import InputError, NipalsWarning
from nipals.base.progress import reporting
from nipals.base.version import __version__
from nipals.cli import console

COMMANDS = {
    "trace": "run NIPALS step by step, cross-check it, and write a live workbook",
    "fit": "fit a model, say whether it predicts, and save it",
    "classify": "tell classes apart (PLS-DA), judged on held-out rows",
    "predict": "predict and flag new rows with a saved model",
    "cv": "cross-validate to choose the number of components",
    "compare": "compare PLS with OLS, subset selection, ridge, lasso and PCR",
    "pca": "principal component analysis of one table, step by step",
    "correlate": "PLS correlation, with permutation tests and bootstrap ratios",
    "template": "write a blank workbook that does PLS on any table pasted into it",
    "worksheet": "write an exercise workbook with the answers left blank",
    "check": "check a hand calculation and find the first slip",
    "conform": "test another PLS implementation",
    "vectors": "write test vectors as JSON and CSV",
}
UNUSABLE, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def program() -> NoReturn:
    """`main` as a whole process. Collecting garbage during imports and at exit would slow every run."""
    gc.set_threshold(1_000_000)
    status = main()
    gc.freeze()
    sys.exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 fine, 1 a check failed, 2 unusable input."""
    console.prepare_streams()
    try:
        try:
            return _run(list(sys.argv[1:] if argv is None else argv))
        finally:
            console.flush_results()
    except BrokenPipeError:
        return PIPE_CLOSED
    except KeyboardInterrupt:
        console.note("nipals: interrupted")
        return INTERRUPTED
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except MemoryError:
        message = "there is not enough memory for a problem of this size"
    except (InputError, ModuleNotFoundError) as error:
        message = str(error)
    console.note(f"nipals: error: {message}")
    return UNUSABLE


def _run(argv: list[str]) -> int:
    parser = _Parser(
        prog="nipals",
        description="Partial least squares that shows its work.",
        epilog="example:\n  nipals trace --example wine -o wine.xlsx",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"nipals {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        if argv[:1] == [name]:
            module = importlib.import_module(f"nipals.cli.{name}")
            module.add_arguments(command)
            command.epilog = f"example:\n  {module.EXAMPLE}"
            command.set_defaults(run=module.run)
    args = parser.parse_args(argv)
    if "check_outputs" in args:
        args.check_outputs(args)
    with warnings.catch_warnings(), reporting(console.progress_bar):
        warnings.simplefilter("always", NipalsWarning)
        warnings.showwarning = console.show_warning
        return int(args.run(args))
