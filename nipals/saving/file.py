"""`save_model` and `load_model`: the file around the contents, with its version and its checksum."""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from nipals.base.arguments import file_path, flag
from nipals.base.errors import InputError
from nipals.base.files import check_output, replacing
from nipals.base.version import __version__
from nipals.saving.contents import contents_of, model_from
from nipals.saving.fields import Fields
from nipals.saving.model import SavedModel, without_rows

FORMAT, VERSION = "nipals model", 1
MOST_BYTES = 2**31
_MARK = re.compile(rb'"format"\s*:\s*"nipals model"')


def save_model(model: Any, path: str | os.PathLike[str], *, force: bool = False) -> Path:
    """Write a model, a trace's model or a classifier as JSON, without its training rows.

    The limits and the intervals need a cross-validation, which is run now if it has not been. A file at
    `path` is replaced only if it is a saved model, or with `force`.
    """
    path = file_path(path)
    inputs = getattr(getattr(getattr(model, "model", model), "data", None), "sources", ())
    check_model_destination(path, inputs, force)
    fields = {"format": FORMAT, "version": VERSION, "written_by": f"nipals {__version__}"}
    fields |= contents_of(without_rows(model))
    fields["sha256"] = checksum(fields)
    lines = [f" {json.dumps(name)}: {json.dumps(value, allow_nan=False)}" for name, value in fields.items()]
    text = "{\n" + ",\n".join(lines) + "\n}\n"
    if len(text) > MOST_BYTES:
        raise InputError(f"the model would take {len(text):,} bytes, and the limit is {MOST_BYTES:,}")
    with replacing(path, inputs) as file:
        file.write(text.encode("ascii"))
    return path


def check_model_destination(path: Path, inputs: Iterable[Path] = (), force: bool = False) -> None:
    flag(force, "force")
    check_output(path, inputs)
    if path.suffix.lower() != ".json":
        raise InputError(f"a saved model's name must end in .json, not {path.name!r}")
    if force or not path.exists() or (path.is_file() and path.stat().st_size == 0):
        return
    try:
        _fields(path)
    except InputError:
        raise InputError(
            f"{path} exists, and is not a model as nipals saved it. Choose another name, or replace it with "
            "--force (force=True in Python)"
        ) from None


def load_model(path: str | os.PathLike[str]) -> SavedModel:
    """Read what `save_model` wrote. The file is only data, so loading it runs no code."""
    path = file_path(path)
    fields = _fields(path)
    try:
        return model_from(Fields(fields))
    except InputError as error:
        raise InputError(f"{path} is damaged: {error}") from None


def checksum(fields: dict[str, Any]) -> str:
    """Of the values and not of the text, so that line ends and indentation may change."""
    others = {name: value for name, value in fields.items() if name != "sha256"}
    return hashlib.sha256(json.dumps(others, sort_keys=True).encode()).hexdigest()


def _fields(path: Path) -> dict[str, Any]:
    """The fields of a whole file, of a version that this release knows."""
    foreign = InputError(f"{path} is not a saved model; `nipals fit --save model.json` writes one")
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    if path.stat().st_size > MOST_BYTES:
        raise foreign
    content = path.read_bytes()
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError) as error:
        damaged = InputError(f"{path} is damaged or cut short: {error}")
        raise (damaged if _MARK.search(content) else foreign) from None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise foreign
    version = fields.get("version")
    if type(version) is not int or version < 1:
        raise InputError(f"{path} is damaged: it has no version number")
    if version > VERSION:
        raise InputError(
            f"{path} has format version {version}, from a newer nipals; upgrade nipals to read it"
        )
    if fields.get("sha256") != checksum(fields):
        raise InputError(f"{path} is damaged or was edited: its checksum is wrong. Save the model again")
    return fields
