"""The data options that commands share, and the data set that they select."""

import glob
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nipals.base.arrays import NamedArray
from nipals.base.errors import InputError
from nipals.base.wording import count, numbered_runs, runs, shortened
from nipals.cli.console import note
from nipals.core.methods import METHODS, SKIPPING
from nipals.core.settings import Settings
from nipals.reading.dataset import Dataset, read_dataset
from nipals.reading.examples import EXAMPLES, example_path, example_responses, load_example
from nipals.reading.options import MISSING_RULES, SCALES, Options, flag

# These also describe the file of --predict.
FORM = ("encoding", "delimiter", "decimal", "summary_rows", "transpose", "missing", "missing_values")
# For that file these have their own options, such as --predict-sheet.
PLACE = ("sheet", "header", "first_row")
_CHOICE = ("y", "x", "id", "y_file", "y_sheet", "categories", "exclude")


@dataclass(frozen=True)
class Job:
    """What a command is to analyse, and with which settings."""

    X: NamedArray
    Y: NamedArray
    settings: Settings
    n_components: int | str | None  # None if neither -n nor the maker of an input workbook chose it
    labels: tuple[str, ...] | None  # the column that `load` was asked to set aside
    dataset: Dataset


class Paths(Action):
    """Collects files, and expands *.xlsx where the shell has not, as on Windows."""

    def __call__(self, parser: ArgumentParser, args: Namespace, values: Any, option: Any = None) -> None:
        paths = list(getattr(args, self.dest) or ())
        for name in values:
            found = [] if Path(name).exists() else sorted(map(Path, glob.glob(name)))
            unlocked = [path for path in found if not path.name.startswith("~$")]  # Excel's lock files
            paths += unlocked or [Path(name)]
        setattr(args, self.dest, paths)


def add_data_arguments(
    parser: ArgumentParser,
    method: bool | str = True,
    cv: bool = False,
    *,
    files: bool = False,
    components: bool = True,
) -> None:
    """`method` adds --method and --ddof, or is the command's one method.

    `cv` lets -n be "cv", and `files` takes many paths, into `files`.
    """
    if files:
        parser.add_argument(
            "files", nargs="*", action=Paths, default=[], metavar="FILE", help="one or more files"
        )
    else:
        parser.add_argument(
            "file", nargs="?", type=Path, metavar="FILE", help="a text table or a spreadsheet"
        )
    _add_choice(parser)
    add_form_arguments(parser)
    parser.set_defaults(
        file=None,
        method=method if isinstance(method, str) else None,
        ddof=None,
        components=None,
        offers_methods=bool(method),
    )
    model = parser.add_argument_group("model")
    if components:
        model.add_argument(
            "-n",
            "--components",
            type=_count_or_cv if cv else int,
            metavar="N",
            help="number of components" + (", or cv or 1se to choose it by cross-validation" if cv else ""),
        )
    model.add_argument(
        "--scale", choices=SCALES, help="which tables become z-scores, or pareto (default: both)"
    )
    model.add_argument(
        "--preprocess",
        action="append",
        metavar="STEP",
        help="of each row of X, in order: log10, snv, msc, savgol:WINDOW,DEGREE,DERIVATIVE, or none",
    )
    if method is True:
        model.add_argument("--method", choices=METHODS, help="how components are chosen (default: pls)")
    if method:
        model.add_argument("--ddof", type=int, choices=(0, 1), help="scale by n-1 (1, the default) or n (0)")


def _add_choice(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("data")
    add = group.add_argument
    add("--example", choices=EXAMPLES, help="a bundled data set, in place of FILE")
    add("--y", metavar="COLUMNS", help="responses: names, positions, first:last, G:I or G4:I8")
    add("--x", metavar="COLUMNS", help="predictors (default: all other columns but the row labels)")
    add("--id", metavar="COLUMN", help="the column of row labels, or none")
    add("--categories", metavar="COLUMNS", help="columns to code as categories, whatever they hold")
    add("--exclude", action="append", metavar="ROWS", help="rows to leave out: labels or numbers, first:last")
    add_file_arguments(group)
    add("--y-file", type=Path, metavar="FILE", help="read the responses from a second file")
    add("--y-sheet", metavar="NAME", help="read the responses from this sheet")


def add_file_arguments(group: Any) -> None:
    """Those that a file of new rows has too."""
    add = group.add_argument
    add("--missing", choices=MISSING_RULES, help="skip missing cells, or drop their rows (default: refuse)")
    add("--missing-values", action="append", metavar="MARKS", help='such as -99 or "<LOD,n.d.", or none')
    add("--sheet", metavar="NAME", help="the sheet of a spreadsheet")


def add_form_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("form of the file (rarely needed)").add_argument
    add("--encoding", metavar="NAME", help="of a text file, such as cp1252 or utf-16 (default: UTF-8)")
    add("--delimiter", metavar="MARK", help="comma, semicolon, tab, space or any one character")
    add("--decimal", choices=("point", "comma"), help="the decimal mark")
    add("--header", metavar="ROW", help="the number of the row with the column names, none, or short")
    add("--first-row", type=int, metavar="ROW", help="the number of the row where the samples begin")
    add("--transpose", action="store_true", default=None, help="the samples are in columns")
    add("--summary-rows", choices=("drop", "keep"), help="rows that may be totals or means, or samples")


def add_group_argument(parser: Any) -> None:
    parser.add_argument("--group", metavar="COLUMN", help="colour the rows in the charts by this column")


def _count_or_cv(text: str) -> int | str:
    try:
        return text if text in ("cv", "1se") else int(text)
    except ValueError:
        raise ArgumentTypeError(f"give a whole number, cv or 1se, not {text!r}") from None


def load(
    args: Namespace, labels: str | None = None, *, group: str | None = None, responses: bool = True
) -> Job:
    """Read the data. `labels` and `group` name columns of groups or folds, which are then no predictors.

    Without `responses`, Y has no columns but those of --y, which are then only kept out of X.
    """
    path = _path(args)
    responses = responses and (args.method is None or METHODS[args.method].has_y)
    options = Options(**given(args, *FORM, *PLACE, *_CHOICE), labels=labels, group=group, responses=responses)
    options = replace(options, classes=getattr(args, "classes", False), can_skip=_can_skip(args))
    data = _read_example(args.example, options) if args.example else read_dataset(path, options)
    source = " and ".join([args.example, *data.places[1:]] if args.example else data.places)
    report_reading(
        data.X, source + (f", labelled by {data.id}" if data.id else ""), None if options.classes else data.Y
    )
    if options.x is None:
        _point_out_other_columns(data.X.column_names or ())
    chosen = given(args, "method", "ddof", "missing")
    if args.scale:
        chosen["scale"] = SCALES[args.scale]
    if args.preprocess:
        chosen["preprocess"] = [step for step in args.preprocess if step != "none"]
    if (
        args.y and responses and not data.settings.definition.has_y
    ):  # a book of principal components, now with a response
        data = replace(data, settings=replace(data.settings, method=Settings().method), n_components=None)
    inherited = None if data.chosen_by == "default" else data.n_components
    components = inherited if args.components is None else args.components
    settings = replace(data.settings, **chosen)
    Y = data.Y if settings.definition.has_y else NamedArray(data.Y[:, :0], ())
    return Job(data.X, Y, settings, components, data.labels, data)


def _can_skip(args: Namespace) -> bool:
    return bool(args.offers_methods and (args.method or "pls") in SKIPPING)


def given(args: Namespace, *names: str) -> dict[str, Any]:
    """The options that were given. One that was repeated is joined by commas."""
    values = {name: value for name in names if (value := getattr(args, name)) is not None}
    return {name: ", ".join(value) if isinstance(value, list) else value for name, value in values.items()}


def _path(args: Namespace) -> Path:
    path = args.file or next(iter(getattr(args, "files", ())), None)
    if args.example and args.file:
        raise InputError("give FILE or --example, not both")
    if args.example:
        return example_path(args.example)
    if path is None:
        raise InputError(f"give a FILE with --y COLUMNS, or --example {'|'.join(EXAMPLES)}")
    return Path(path)


def _read_example(name: str, options: Options) -> Dataset:
    X, _ = load_example(name)
    if options.y is None and options.y_file is None:
        responses = [column for column in example_responses(name) if column not in options.aside]
        options = replace(options, x=options.x or X.column_names, y=responses or None)
    data = read_dataset(example_path(name), replace(options, labels=options.labels or EXAMPLES[name].group))
    data.X.notes = data.Y.notes = X.notes + data.X.notes
    return data


def report_reading(X: NamedArray, source: str, Y: NamedArray | None = None) -> None:
    note(f"Using {count(len(X), 'row')} of {source}.")
    for table, noun in ((X, "predictor"), (Y, "response")):
        if table is not None and (names := table.column_names):
            note(f"  {count(len(names), noun)}: {runs(names, 24)}")
    for text in X.notes:
        note(f"  {shortened(text)}")


def _point_out_other_columns(names: tuple[str, ...]) -> None:
    """A few columns beside a spectrum are often further responses."""
    spectrum = max(numbered_runs(names), key=len)
    if 0 < 4 * (len(names) - len(spectrum)) < len(spectrum) and len(spectrum) >= 20:
        alone = flag("--x", f"{spectrum[0]}:{spectrum[-1]}")
        note(f"  To predict from the run of columns alone, give {alone}.")
