"""The one exception and the one warning that the package raises on purpose."""

import operator
from typing import Any


class InputError(ValueError):
    """The data or the settings cannot be used. The message names the cause."""


class NipalsWarning(UserWarning):
    """The result is right, but it is not quite what was asked for."""


def whole_number(value: Any, name: str, least: int = 0) -> int:
    """A setting that must be a whole number of at least `least`."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}")
    return operator.index(value)
