"""The data options that commands share, and the data set that they select."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nipals.base.arrays import NamedArray
from nipals.base.errors import InputError
from nipals.base.wording import count, listing
from nipals.cli.console import note
from nipals.core.settings import METHODS, Settings
from nipals.reading.dataset import Dataset, read_table
from nipals.reading.examples import EXAMPLES, example_path, load_example
from nipals.reading.options import SCALES

_FORM = ("encoding", "delimiter", "decimal", "summary_rows")  # these also describe the file of --predict
_CHOICE = ("y", "x", "id", "sheet", "y_file", "y_sheet", "header", "categories", "missing")


@dataclass(frozen=True)
class Job:
    """What a command is to analyse, and with which settings."""

    X: NamedArray
    Y: NamedArray
    settings: Settings
    n_components: int | str | None  # None if neither -n nor an input workbook gives it
    labels: tuple[str, ...] | None  # the column that `load` was asked to set aside
    dataset: Dataset


def add_data_arguments(
    parser: ArgumentParser,
    method: bool = True,
    cv: bool = False,
    *,
    files: bool = False,
    components: bool = True,
) -> None:
    """`method` adds --method and --ddof; `cv` lets -n be "cv"; `files` takes many paths, into `files`."""
    if files:
        parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="one or more files")
    else:
        parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a text table or an .xlsx")
    _add_choice(parser)
    _add_form(parser)
    parser.set_defaults(file=None, method=None, ddof=None, components=None)
    model = parser.add_argument_group("model")
    if components:
        model.add_argument(
            "-n",
            "--components",
            type=_count_or_cv if cv else int,
            metavar="N",
            help="number of components" + (", or cv to choose it by cross-validation" if cv else ""),
        )
    model.add_argument("--scale", choices=SCALES, help="which tables become z-scores (default: both)")
    if method:
        model.add_argument("--method", choices=METHODS, help="how components are chosen (default: pls)")
        model.add_argument("--ddof", type=int, choices=(0, 1), help="scale by n-1 (1, the default) or n (0)")


def _add_choice(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("data").add_argument
    add("--example", choices=EXAMPLES, help="a bundled data set, in place of FILE")
    add("--y", metavar="COLUMNS", help="responses: names, positions, first:last, or cells such as G4:I8")
    add("--x", metavar="COLUMNS", help="predictors (default: all other columns but the row labels)")
    add("--id", metavar="COLUMN", help="the column of row labels, or none")
    add("--categories", metavar="COLUMNS", help="columns to code as categories, whatever they hold")
    add("--missing", choices=("refuse", "drop"), help="rows with missing cells (default: refuse)")
    add("--sheet", metavar="NAME", help="the sheet of an .xlsx file")
    add("--y-file", type=Path, metavar="FILE", help="read the responses from a second file")
    add("--y-sheet", metavar="NAME", help="read the responses from this sheet")


def _add_form(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("form of the file (rarely needed)").add_argument
    add("--encoding", metavar="NAME", help="of a text file, such as cp1252 or utf-16 (default: UTF-8)")
    add("--delimiter", metavar="MARK", help="comma, semicolon, tab, space or any one character")
    add("--decimal", choices=("point", "comma"), help="the decimal mark")
    add("--header", metavar="ROW", help="the number of the row with the column names, or none")
    add("--summary-rows", choices=("drop", "keep"), help="rows that may be totals or means, or samples")


def _count_or_cv(text: str) -> int | str:
    try:
        return text if text == "cv" else int(text)
    except ValueError:
        raise ArgumentTypeError(f"give a whole number or cv, not {text!r}") from None


def load(args: Namespace, labels: str | None = None) -> Job:
    """Read the data. `labels` names a column of groups or folds, which is then no predictor."""
    path = _path(args)
    options = _given(args, *_FORM, *_CHOICE)
    if args.example:
        data = _read_example(args.example, labels, options)
    else:
        data = read_table(path, labels=labels, **options)
    source = f"{args.example or path}" + (f" and {args.y_file}" if args.y_file else "")
    _report(data.X, source + (f", labelled by {data.id}" if data.id else ""), data.Y)
    chosen = _given(args, "method", "ddof")
    if args.scale:
        chosen["scale"] = SCALES[args.scale]
    components = data.n_components if args.components is None else args.components
    return Job(data.X, data.Y, replace(data.settings, **chosen), components, data.labels, data)


def load_new_rows(args: Namespace, job: Job) -> NamedArray:
    """The rows of the file `args.predict`, with the predictors and the coding of `job`."""
    X = job.dataset.read_new_rows(args.predict, **_given(args, *_FORM, "missing"))
    _report(X, f"{args.predict}")
    return X


def _given(args: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def _path(args: Namespace) -> Path:
    path = args.file or next(iter(getattr(args, "files", ())), None)
    if args.example and args.file:
        raise InputError("give FILE or --example, not both")
    if args.example:
        return example_path(args.example)
    if path is None:
        raise InputError(f"give a FILE with --y COLUMNS, or --example {'|'.join(EXAMPLES)}")
    return Path(path)


def _read_example(name: str, labels: str | None, options: dict[str, Any]) -> Dataset:
    X, Y = load_example(name)
    if "y" not in options and "y_file" not in options:
        options = {"x": X.column_names, "y": Y.column_names} | options
    data = read_table(example_path(name), labels=labels or EXAMPLES[name].group, **options)
    data.X.notes = data.Y.notes = Y.notes + data.X.notes
    return data


def _report(X: NamedArray, source: str, Y: NamedArray | None = None) -> None:
    note(f"Using {count(len(X), 'row')} of {source}.")
    for table, noun in ((X, "predictor"), (Y, "response")):
        if table is not None:
            names = table.column_names or ()
            shown = listing(names, 24) + (f", up to {names[-1]}" if len(names) > 24 else "")
            note(f"  {count(len(names), noun)}: {shown}")
    for text in X.notes:
        note(f"  {text}")
