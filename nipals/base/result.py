"""What every result has in common: it is frozen, and it prints as tables."""

from collections.abc import Mapping
from types import ModuleType
from typing import Any

import numpy as np

from nipals.base.stored import Stored


class Frozen(Stored):
    """Base of frozen dataclasses whose arrays are read-only too, also after unpickling."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.setflags(write=False)

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        vars(self).update(state)
        Frozen.__post_init__(self)


class Result(Frozen):
    """Base of public results. A subclass defines a short `__repr__` and is described in `nipals.display`."""

    def __str__(self) -> str:
        return str(_render().as_text(self))

    def _repr_html_(self) -> str:
        return str(_render().as_html(self))

    def to_dict(self) -> dict[str, Any]:
        """The result as plain lists, numbers and text: what `--json` prints."""
        return dict(_render().as_dict(self))

    def to_frames(self, library: str = "pandas") -> dict[str, Any]:
        """Each of the result's tables as a data frame of `library`, "pandas" or "polars"."""
        return dict(_render().as_frames(self, library))


def _render() -> ModuleType:
    import nipals.display.render

    return nipals.display.render
