"""What the user can say about a file, checked once."""

from collections.abc import Sequence
from dataclasses import dataclass

from nipals.base.arguments import one_of, optional_text
from nipals.base.errors import InputError
from nipals.core.settings import Scale

Columns = str | int | Sequence[str | int]

SCALES: dict[str, Scale] = {"both": True, "x": "x", "none": False}

_DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " "}
_CHOICES = {
    "decimal": ("point", "comma", None),
    "summary_rows": ("drop", "keep", None),
    "missing": ("refuse", "drop"),
}


@dataclass(frozen=True)
class Options:
    """None leaves a matter to the reader. `header` is a row number or "none"."""

    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: int | str | None = None
    summary_rows: str | None = None
    missing: str = "refuse"

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            one_of(getattr(self, name), name, choices)
        for name in ("encoding", "delimiter", "header"):
            optional_text(getattr(self, name), name, or_number=name == "header")
        if self.delimiter is not None:
            mark = _DELIMITERS.get(self.delimiter, self.delimiter)
            if len(mark) != 1 or mark in '"\r\n' or mark.isalnum():
                raise InputError(f"--delimiter takes comma, semicolon, tab, space or one mark, not {mark!r}")
            object.__setattr__(self, "delimiter", mark)
        if self.header not in (None, "none"):
            if not str(self.header).isdecimal():
                raise InputError(f"--header takes a row number or none, not {self.header!r}")
            object.__setattr__(self, "header", int(str(self.header)))
