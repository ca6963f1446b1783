"""The terminal: results go to stdout; notes and progress go to stderr."""

import codecs
import io
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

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
    codecs.register_error("nipals.plain", _spell_plainly)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="nipals.plain")


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    note(str(message))


def progress_bar(items: Sequence[Any], label: str) -> Iterable[Any]:
    """A bar that appears on a terminal once a job has taken a second."""
    if len(items) < 2 or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, label, delay=1.0, leave=False)
