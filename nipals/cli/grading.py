"""`nipals check` for a class: many files or folders in, and a grade table with marked copies out."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path

from nipals.base.errors import InputError
from nipals.base.files import make_folder
from nipals.base.progress import progress
from nipals.base.wording import count, listing
from nipals.checks.hand.result import Marking, Summary
from nipals.cli.console import note
from nipals.cli.output import check_outputs, emit
from nipals.reading.formats.source import SPREADSHEETS

GRADES, _MARKED, _KEYS = "grades.xlsx", "-marked.xlsx", "keys/key-*.xlsx"
MOST_FILES = 5000

type Marker = Callable[[Path], Marking]


def has_folders(args: Namespace) -> bool:
    return _writes_folder(args) or any(path.is_dir() for path in args.answers or args.files)


def _writes_folder(args: Namespace) -> bool:
    """-o is a folder if it is one already, or if a folder is marked and -o names no workbook."""
    if args.output is None or (args.output.suffix.lower() == ".xlsx" and not args.output.is_dir()):
        return False
    paths = args.answers or args.files
    is_class = len(paths) > 1 and not args.output.suffix
    return bool(args.output.is_dir() or is_class or any(path.is_dir() for path in paths))


def check_file_or_folder(args: Namespace) -> None:
    if not _writes_folder(args):
        check_outputs(args)


def grade(paths: list[Path], marker: Marker, args: Namespace) -> int:
    copies, notes = _files(paths, typed=bool(args.answers and not args.answer))
    marked = tuple((path, _or_reason(marker, path)) for path in progress(list(copies), "Marking"))
    summary = Summary(marked, notes)
    if _writes_folder(args):
        _write_folder(summary, {path: args.output / copy for path, copy in copies.items()}, args)
        args.output = None
    elif args.output:
        check_outputs(Namespace(**vars(args), submitted=list(copies)))
    emit(summary, args)
    return 2 if any(isinstance(marking, str) for _, marking in marked) else 0 if summary.ok else 1


def _files(paths: list[Path], typed: bool) -> tuple[dict[Path, Path], tuple[str, ...]]:
    """Each file to mark, with the name of its marked copy, and a note of what else the folders hold."""
    copies: dict[Path, Path] = {}
    others = []
    for given in paths:
        for path in _handed_in(given) if given.is_dir() else [given]:
            if path != given and (path.suffix.lower() in SPREADSHEETS) == typed:
                others.append(str(path))
            elif path not in copies:
                copies[path] = _copy_name(
                    Path(path.name) if path == given else path.relative_to(given), copies
                )
            if len(copies) + len(others) > MOST_FILES:
                raise InputError(f"there are more files than the limit of {MOST_FILES:,}")
    if not copies:
        raise InputError(f"there is nothing to mark in {listing([str(path) for path in paths])}")
    return copies, (f"Not marked: {listing(others, 50)}.",) * bool(others)


def _handed_in(folder: Path) -> Iterator[Path]:
    """All but hidden files, answer keys, and what an earlier marking wrote."""
    for place, folders, names in folder.walk():
        folders[:] = sorted(name for name in folders if name[0] != "." and not _is_output(place / name))
        ours = {GRADES, *(_marked(Path(name)).name for name in names)}
        for name in sorted(names):
            if name not in ours and not name.startswith((".", "~$")) and not (place / name).match(_KEYS):
                yield place / name


def _is_output(folder: Path) -> bool:
    books = (
        [path for path in folder.rglob("*.xlsx") if path.name != GRADES] if (folder / GRADES).exists() else []
    )
    return bool(books) and all(path.name.endswith(_MARKED) for path in books)


def _marked(path: Path) -> Path:
    return path.with_name(path.name.removesuffix(".xlsx") + _MARKED)


def _copy_name(path: Path, copies: dict[Path, Path]) -> Path:
    """Files of one name in different folders get copies of different names."""
    taken = {str(copy).casefold() for copy in copies.values()}
    name, number = _marked(path), 1
    while str(name).casefold() in taken:
        number += 1
        name = _marked(path.with_stem(f"{path.stem}-{number}"))
    return name


def _or_reason(marker: Marker, path: Path) -> Marking | str:
    """One unusable file does not hold up a class."""
    try:
        return marker(path)
    except InputError as error:
        return str(error)
    except OSError as error:
        return f"{path}: {error.strerror}"


def _write_folder(summary: Summary, copies: dict[Path, Path], args: Namespace) -> None:
    """Nothing is written unless everything may be."""
    from nipals.workbook.overwriting import check_destination
    from nipals.workbook.writing import write_workbook

    markings = {copies[path]: marking for path, marking in summary.files if isinstance(marking, Marking)}
    books = {args.output / GRADES: summary, **markings}
    for path in books:
        make_folder(path.parent)
        check_destination(path, copies, args.force)
    for path in progress(list(books), "Writing"):
        write_workbook(books[path], path, force=args.force)
    note(f"Wrote {args.output / GRADES}, and marked copies of {count(len(markings), 'file')}")
