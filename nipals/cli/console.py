"""The terminal: results go to stdout; notes and progress go to stderr."""

import codecs
import io
import os
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

from nipals.display.render import printable

_PLAIN = {
    "′": "'", "−": "-", "–": "-", "×": "x", "·": "*", "÷": "/", "‖": "|", "√": "sqrt", "≤": "<=", "≥": ">=",
    "≈": "~", "±": "+-", "→": "->", "²": "^2", "…": "...", "σ": "sigma", "λ": "lambda", "φ": "phi",
    "Σ": "sum",
}  # fmt: skip


def _spell_plainly(error: UnicodeError) -> tuple[str, int]:
    """What to print for characters that the console's encoding lacks."""
    assert isinstance(error, UnicodeEncodeError)
    text = "".join(_PLAIN.get(c, c) for c in error.object[error.start : error.end])
    return unicodedata.normalize("NFKC", text).encode("ascii", "backslashreplace").decode(), error.end


def prepare_streams() -> None:
    """A stream that is closed at the start is None, and `print` would send stderr's notes to stdout."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115, as it lasts for the whole run
    codecs.register_error("nipals.plain", _spell_plainly)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="nipals.plain")


def note(text: str) -> None:
    """A note that cannot be shown is dropped, and the work goes on."""
    try:
        print(printable(text), file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)


def flush_results() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        _discard(sys.stdout)
        raise


def _discard(stream: TextIO) -> None:
    """Send the rest of a broken stream nowhere, or Python's last flush would fail too."""
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    note(str(message))


def progress_bar(items: Sequence[Any], label: str) -> Iterable[Any]:
    """A bar that appears on a terminal once a job has taken a second."""
    if len(items) < 2 or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, label, delay=1.0, leave=False)
