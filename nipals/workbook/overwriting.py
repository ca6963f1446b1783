"""Which files a new workbook may replace: only those that are still exactly as nipals wrote them.

Each book carries a seal, a digest of its parts, as the identifier in its properties. Whatever is typed,
formatted or noted in it changes a part, so one test serves every kind of book, and no cell is read.
"""

import hashlib
import os
import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from nipals.base.arguments import flag
from nipals.base.errors import InputError
from nipals.base.files import check_output

PROPERTIES = "docProps/core.xml"
UNSEALED = "nipals-seal"  # the identifier, until the other parts are written
_MOST_PROPERTY_BYTES = 2**16
_CREATOR = re.compile(rb">nipals \d[^<]*</dc:creator>")


def sealed(properties: bytes, archive: ZipFile) -> bytes:
    """The properties of an archive that already has all its other parts."""
    return properties.replace(f">{UNSEALED}<".encode(), _seal(archive))


def check_destination(path: Path, inputs: Iterable[Path] = (), force: bool = False) -> None:
    """Refuse to write a workbook where work could be lost. Even `force` does not replace an input."""
    flag(force, "force")
    check_output(path, inputs)
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"a workbook's name must end in .xlsx, not {path.name!r}")
    if not path.exists():
        return
    if os.path.exists(owner := path.with_name(f"~${path.name}")):  # Excel's sign that it has the file open
        raise InputError(
            f"{path} is open in Excel; close it and try again. If it is not, delete the hidden {owner.name}"
        )
    if not force and (reason := _reason_to_keep(path)):
        raise InputError(
            f"{path} {reason}. Choose another name, or replace it with --force (force=True in Python)"
        )


def _reason_to_keep(path: Path) -> str | None:
    foreign = "exists, and is not a workbook as nipals wrote it"
    if not path.is_file():
        return foreign
    if path.stat().st_size == 0:  # a name that was only reserved
        return None
    try:
        with ZipFile(path) as archive, archive.open(PROPERTIES) as part:
            properties = part.read(_MOST_PROPERTY_BYTES)
            if _seal(archive) in properties or _is_untouched_first_release(archive, properties):
                return None
    except BadZipFile, EOFError, KeyError, OSError, RuntimeError, ValueError, zlib.error:
        return foreign
    if _CREATOR.search(properties):
        return "was saved again after nipals wrote it, so it may hold answers or edits"
    return foreign


def _seal(archive: ZipFile) -> bytes:
    """The identifier as it stands between its tags. The checksums are in the archive's index."""
    parts = [(p.filename, p.file_size, p.CRC) for p in archive.infolist() if p.filename != PROPERTIES]
    return f">{UNSEALED}-{hashlib.sha256(repr(sorted(parts)).encode()).hexdigest()[:32]}<".encode()


def _is_untouched_first_release(archive: ZipFile, properties: bytes) -> bool:
    """Release 0.1.0 wrote no seal, but fixed dates, which a program replaces when it saves."""
    return (
        UNSEALED.encode() not in properties
        and b">nipals 0.1.0</dc:creator>" in properties
        and b">2000-01-01T00:00:00Z</dcterms:modified>" in properties
        and all(part.date_time[0] == 1980 for part in archive.infolist())
    )
