"""The fields of a JSON object, each checked for its type and shape as it is taken."""

import math
from typing import Any

import numpy as np

from nipals.base.arguments import refusal
from nipals.base.arrays import Array, Mask
from nipals.base.errors import InputError

_KINDS = {str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "an object"}


class Fields:
    def __init__(self, values: Any, place: str = "") -> None:
        if not isinstance(values, dict):
            raise refusal(values, place.rstrip("."), _KINDS[dict])
        self._values, self._place = values, place

    def __getitem__(self, name: str) -> Any:
        if name not in self._values:
            raise InputError(f"{self._place}{name} is missing")
        return self._values[name]

    def has(self, name: str) -> bool:
        """Whether a field that may be null has a value."""
        return self[name] is not None

    def get[T](self, name: str, kind: type[T]) -> T:
        value = self[name]
        if type(value) is not kind:
            raise self.refusal(name, _KINDS[kind])
        return value

    def part(self, name: str) -> Fields:
        return Fields(self[name], f"{self._place}{name}.")

    def parts(self, name: str) -> list[Fields]:
        return [Fields(item, f"{self._place}{name}[{k}].") for k, item in enumerate(self.get(name, list))]

    def texts(self, name: str, length: int | None = None) -> tuple[str, ...]:
        items = self.get(name, list)
        if not all(isinstance(item, str) for item in items) or length not in (None, len(items)):
            raise self.refusal(name, "a list of texts" if length is None else f"a list of {length} texts")
        return tuple(items)

    def flags(self, name: str, length: int) -> Mask:
        items = self.get(name, list)
        if len(items) != length or not all(isinstance(item, bool) for item in items):
            raise self.refusal(name, f"a list of {length} times true or false")
        return np.array(items, dtype=bool)

    def numbers(self, name: str, *shape: int, least: float = -math.inf, or_null: bool = False) -> Array:
        """Finite numbers from `least` up, in nested lists. With `or_null`, a null is NaN."""
        cells = np.array(self[name], dtype=object)
        if cells.size == 0 == math.prod(shape):
            return np.empty(shape)
        kinds = {float, int, type(None)} if or_null else {float, int}
        if cells.shape == shape and set(map(type, cells.ravel().tolist())) <= kinds:
            null = np.equal(cells, np.array(None))
            if (null | (abs(np.where(null, 0, cells)) <= np.finfo(float).max.item())).all():
                values = np.where(null, np.nan, cells).astype(float)
                if not (values < least).any():
                    return values
        wanted = f"{' × '.join(map(str, shape))} finite numbers" if shape else "a finite number"
        raise self.refusal(name, wanted if least == -math.inf else f"{wanted} of at least {least:g}")

    def number(self, name: str, least: float = -math.inf, or_null: bool = False) -> float:
        return float(self.numbers(name, least=least, or_null=or_null))

    def refusal(self, name: str, wanted: str) -> InputError:
        return refusal(self[name], self._place + name, wanted)
