"""Writing a file so that a failure loses nothing."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from nipals.base.errors import InputError


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a path that cannot be written, or that is one of the input files under any name."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; give a file name")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is an input file; give the output another name")
    if path.is_file():
        with _writing(path):
            path.open("r+b").close()  # changes nothing, but fails if the file is locked


def make_folder(path: Path) -> None:
    """A folder for several outputs, with any that lead to it."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file; give the name of a folder")
    with _writing(path):
        path.mkdir(parents=True, exist_ok=True)


@contextmanager
def replacing(path: Path, inputs: Iterable[Path] = ()) -> Iterator[BinaryIO]:
    """A temporary file that takes the place of `path` only once it is complete."""
    check_output(path, inputs)
    target = path.resolve()
    temporary = target.with_name(f".nipals-{os.urandom(6).hex()}.tmp")
    try:
        with _writing(path):
            with temporary.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, temporary)
                yield file
            temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    """Windows reports a file that another program has open as a lack of permission."""
    try:
        yield
    except OSError as error:
        message = f"cannot write {path}: {error.strerror or error}"
        if isinstance(error, PermissionError) and os.path.exists(path):
            message += ". If it is open in Excel or another program, close it and try again"
        raise InputError(message) from error
