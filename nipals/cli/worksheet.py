"""`nipals worksheet`."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from nipals.base.errors import InputError
from nipals.base.wording import count
from nipals.checks.hand.sheet import require_small
from nipals.cli.console import note
from nipals.cli.inputs import add_data_arguments, load
from nipals.cli.output import add_force_argument, check_outputs
from nipals.core.conventions import CONVENTIONS
from nipals.core.data import pair_for
from nipals.core.programs import NAMES, convention_name, usual_method
from nipals.core.settings import Settings
from nipals.core.trace import trace
from nipals.reading.options import SCALES
from nipals.workbook.worksheet import exercises
from nipals.workbook.worksheet.writing import Request, write_worksheet

EXAMPLE = "nipals worksheet --example wine -n 2 -o exercise.xlsx"
_USUAL_COMPONENTS = 2


def add_arguments(parser: ArgumentParser) -> None:
    add_data_arguments(parser)
    group = parser.add_argument_group("worksheet (2 components unless -n is given)")
    add = group.add_argument
    add("-o", "--output", type=Path, required=True, metavar="FILE.xlsx", help="a folder, with --students")
    add_force_argument(parser, group)
    parser.set_defaults(check_outputs=_check_outputs)
    add("--passes", type=int, default=0, metavar="N", help="also ask for the first N passes of each loop")
    add("--convention", metavar="NAME", help=f"whose equations to show: {', '.join(NAMES)}")
    add("--ask", action="append", metavar="NAMES", help="the quantities to ask for, such as w,t_1,coef")
    add("--self-check", action="store_true", help="add formulas that mark each cell as it is typed")
    add(
        "--students",
        type=int,
        metavar="N",
        help="make up N different exercises, with answer keys; any data give only their size and names",
    )
    add("--seed", type=int, metavar="N", help="another set of exercises for --students (default: 0)")


def _check_outputs(args: Namespace) -> None:
    if args.students is None:
        check_outputs(args)
    elif args.output.suffix.lower() == ".xlsx":
        raise InputError(f"with --students, -o names a folder, such as {args.output.with_suffix('')}")


def run(args: Namespace) -> int:
    if args.students is not None:
        return _for_each_student(args)
    if args.seed is not None:
        raise InputError("--seed chooses the made-up exercises of --students, so give that too")
    job = load(args)
    require_small(pair_for(job.settings.definition, job.X, job.Y, job.settings.missing))
    settings = asdict(_with_convention(job.settings, args))
    if job.n_components is None:
        wanted = min(_USUAL_COMPONENTS, len(trace(job.X, job.Y, **settings).steps))
    else:
        wanted = int(job.n_components)
    result = trace(job.X, job.Y, wanted, **settings)
    write_worksheet(result, args.output, **_choices(args), force=args.force)
    note(f"Wrote {args.output}, with {count(len(result.steps), 'component')} to work out")
    return 0


def _choices(args: Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ("passes", "convention", "ask", "self_check")}


def _with_convention(settings: Settings, args: Namespace) -> Settings:
    implied = usual_method(args.convention) if args.convention and not args.method else None
    return replace(settings, method=implied) if implied else settings


def _for_each_student(args: Namespace) -> int:
    components = _USUAL_COMPONENTS if args.components is None else args.components
    if args.file or args.example:
        job = load(args)
        settings = _with_convention(job.settings, args)
        data = pair_for(settings.definition, job.X, job.Y, settings.missing)
        shape = exercises.Shape(len(data.X), tuple(data.x_names), tuple(data.y_names))
        note("  Each student gets made-up numbers in a table of this size.")
    else:
        given = {"method": args.method, "scale": SCALES.get(args.scale), "ddof": args.ddof}
        chosen = {name: value for name, value in given.items() if value is not None}
        settings = _with_convention(Settings(**chosen, preprocess=args.preprocess), args)
        shape = exercises.Shape.usual(_usual_responses(settings, args.convention), components)
    problems = exercises.problems(shape, settings, components, args.seed or 0)
    paths = exercises.write_exercises(
        args.output, args.students, problems, Request(**_choices(args)), args.force
    )
    note(f"Wrote {count(len(paths), 'exercise')} in {args.output}")
    note(f"The answer keys are in {args.output / exercises.KEYS}; do not hand those out")
    return 0


def _usual_responses(settings: Settings, convention: str | None) -> int:
    method = settings.definition
    is_recipe = convention and CONVENTIONS[convention_name(convention, method.name)].recipe_of
    return 0 if not method.has_y else 1 if method.one_response or is_recipe else 2
