"""What the user can say about a file, and how messages name it: as an option, or in Python as a keyword."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from numbers import Real
from pathlib import Path

from nipals.base.arguments import file_path, one_of, optional_text, refusal, whole_number
from nipals.base.errors import InputError
from nipals.core.settings import Scale

Columns = str | int | Sequence[str | int]
Marks = str | float | Sequence[str | float]

SCALES: dict[str, Scale] = {"both": True, "x": "x", "pareto": "pareto", "none": False}
MISSING_RULES = ("refuse", "skip", "drop")

_DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " "}
_CHOICES = {
    "decimal": ("point", "comma", None),
    "summary_rows": ("drop", "keep", None),
    "missing": MISSING_RULES,
    "transpose": (False, True),
    "classes": (False, True),
}


@dataclass(frozen=True)
class Options:
    """The keywords of `read_table`. None leaves a matter to the reader."""

    y: Columns | None = None
    x: Columns | None = None
    id: str | int | None = None
    labels: str | None = None
    group: str | None = None  # a second such column, for commands that take both folds and colours
    categories: Columns | None = None
    exclude: Columns | None = None
    missing: str = "refuse"
    missing_values: Marks | None = None
    sheet: str | int | None = None
    y_file: str | Path | None = None
    y_sheet: str | int | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: int | str | None = None
    first_row: int | None = None
    transpose: bool = False
    summary_rows: str | None = None
    classes: bool = False  # the response is one column of any number of classes
    responses: bool = True  # False reads X alone; Y then has no columns
    training: bool = True  # False for new rows, to which --exclude does not apply
    can_skip: bool = True  # False where --missing skip would be refused, and so is no advice

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            one_of(getattr(self, name), name, choices)
        for name in ("labels", "group", "encoding", "delimiter", "id", "sheet", "y_sheet", "header"):
            optional_text(getattr(self, name), name, or_number=name in ("id", "sheet", "y_sheet", "header"))
        if not isinstance(self.missing_values, str | Real | Iterable | None):
            raise refusal(self.missing_values, "missing_values", "a text, a number or a list of them")
        if self.y_file is not None:
            file_path(self.y_file, "y_file")
        if self.delimiter is not None:
            mark = _DELIMITERS.get(self.delimiter, self.delimiter)
            if len(mark) != 1 or mark in '"\r\n' or mark.isalnum():
                raise InputError(f"--delimiter takes comma, semicolon, tab, space or one mark, not {mark!r}")
            object.__setattr__(self, "delimiter", mark)
        if self.header not in (None, "none", "short"):
            if not str(self.header).isdecimal():
                raise InputError(f"--header takes a row number, none or short, not {self.header!r}")
            object.__setattr__(self, "header", int(str(self.header)))
        if self.first_row is not None:
            whole_number(self.first_row, "--first-row", 1)

    @property
    def aside(self) -> list[str]:
        """The names of the columns of groups or folds, which are no variables."""
        return [name for name in dict.fromkeys((self.labels, self.group)) if name is not None]


def items_of(spec: Columns | Marks | None) -> list[str]:
    """The items of a list, or of a text that joins them by commas."""
    if spec is None or isinstance(spec, str):
        return [item.strip() for item in (spec or "").split(",") if item.strip()]
    return [str(item) for item in spec] if hasattr(spec, "__iter__") else [str(spec)]


def whole_items(spec: Columns | None, is_name: Callable[[str], bool]) -> list[str]:
    """`items_of`, where a name such as 'Price, net' stays whole."""
    if not isinstance(spec, str):
        return items_of(spec)
    parts, items = spec.split(","), []
    while parts:
        length = next((k for k in (4, 3, 2) if is_name(",".join(parts[:k]).strip())), 1)
        items.append(",".join(parts[:length]).strip())
        del parts[:length]
    return [item for item in items if item]


def flag(option: str, *values: object) -> str:
    """An option with its value, ready to paste. Every shell knows double quotes, but expands $ in them."""
    text = ", ".join(map(str, values))
    return f"{option} {shlex.quote(text)}" if set(text) & set('"$`\\!') else f'{option} "{text}"'


def either(*ways: object) -> str:
    """'give this, or give that', of the ways that are not empty."""
    return ", or ".join(str(way) for way in ways if way)


_FLAG = re.compile(
    rf"(?<!\S)--(?P<name>{'|'.join(field.name.replace('_', '-') for field in fields(Options))})(?![\w-])"
    r"""(?: (?P<value>(?:"[^"]*"|'[^']*')+|\d+\b)| (?P<word>none|short|drop|keep|skip|point|comma)\b)?"""
    r"(?P<more>(?= --))?"
)


@contextmanager
def keywords_in_messages() -> Iterator[None]:
    """For callers in Python: `--first-row 5` becomes `first_row=5`."""

    def keyword(match: re.Match[str]) -> str:
        name, word = match["name"].replace("-", "_"), match["word"]
        value = "True" if name == "transpose" else f'"{word}"' if word else match["value"] or ""
        return f"{name}={value}{'' if match['more'] is None else ','}"

    try:
        yield
    except InputError as error:
        error.args = (
            _FLAG.sub(keyword, str(error)).replace(
                "`nipals classify`", "`nipals.classify`, with classes=True here"
            ),
        )
        raise
