"""The checks that every public argument goes through. They accept numpy's scalars, and return Python's."""

import numbers
import operator
import os
import reprlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from nipals.base.errors import InputError


def refusal(value: Any, name: str, wanted: str) -> InputError:
    """The error for any argument: its name, what it must be, and in short what it was."""
    shape = getattr(value, "shape", ())
    found = f"an array of shape {shape}" if shape else reprlib.repr(value)
    return InputError(f"{name} must be {wanted}, not {found}")


def whole_number(value: Any, name: str, least: int = 0) -> int:
    """A count, an index or a seed. True and 2.0 are not whole numbers."""
    plain = _plain(value)
    if type(plain) is not int or plain < least:
        raise refusal(value, name, f"a whole number, {least} or more")
    return plain


def positive_number(value: Any, name: str, most: float) -> float:
    plain = _plain(value)
    if isinstance(plain, bool) or not isinstance(plain, numbers.Real) or not 0 < float(plain) <= most:
        raise refusal(value, name, f"a number above 0 and at most {most:g}")
    return float(plain)


def one_of[T](value: Any, name: str, options: Collection[T]) -> T:
    """One of `options`, and of its type: 1 is not True."""
    plain = _plain(value)
    for option in options:
        if isinstance(plain, type(option)) and plain == option:
            return option
    *others, last = map(repr, options)
    raise refusal(value, name, f"{', '.join(others)} or {last}" if others else last)


def flag(value: Any, name: str) -> bool:
    return one_of(value, name, (True, False))


def file_path(value: Any, name: str = "path") -> Path:
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(text, str) or not text or "\0" in text:
        raise refusal(value, name, "the name of a file")
    return Path(text)


def optional_text(value: Any, name: str, *, or_number: bool = False) -> None:
    """None or text, such as a column's name; with `or_number`, also a whole number in its place."""
    plain = _plain(value)
    if not (plain is None or isinstance(plain, str) or (or_number and type(plain) is int)):
        raise refusal(value, name, "text or a whole number" if or_number else "text")


def _plain(value: Any) -> Any:
    """A numpy scalar, or any other kind of integer, as Python's own."""
    if type(value) in (str, int, bool):
        return value
    if isinstance(value, np.generic | np.ndarray):
        return value.item() if value.ndim == 0 else value
    return operator.index(value) if isinstance(value, numbers.Integral) else value
