"""Pickles that name a class by its own name alone, so that moving its module breaks none of them."""

import dataclasses
import importlib
import pickle
from typing import Any

_CLASSES: dict[str, type] = {}


def register[Kind: type](kind: Kind) -> Kind:
    _CLASSES[kind.__name__] = kind
    return kind


def class_named(name: str) -> type:
    """A class registers itself on import, so the public names are imported until it has."""
    package = importlib.import_module("nipals")
    for public in package.__all__:
        if name in _CLASSES:
            break
        getattr(package, public)
    if name not in _CLASSES:
        raise pickle.UnpicklingError(f"this nipals has no {name}; the pickle may be from a newer one")
    return _CLASSES[name]


def _restore(name: str, *arguments: Any) -> Any:
    """What every pickle of ours calls, as `nipals._restore`."""
    kind: Any = class_named(name)
    return kind.__new__(kind, *arguments)


_restore.__module__ = "nipals"


def reduced(value: object, *arguments: Any) -> tuple[Any, ...]:
    """The start of what `__reduce_ex__` returns: how to make `value`'s class from `arguments`."""
    return _restore, (type(value).__name__, *arguments)


class Stored:
    """Base of every dataclass that a result holds. Only the fields are stored, and nothing cached."""

    def __init_subclass__(cls) -> None:
        if cls.__module__.startswith("nipals."):
            register(cls)

    def __reduce_ex__(self, protocol: Any) -> Any:
        if _CLASSES.get(type(self).__name__) is not type(self):  # a user's own subclass
            return super().__reduce_ex__(protocol)
        return *reduced(self), fields_of(self)


def stored_tuple[Kind: type](kind: Kind) -> Kind:
    """The same for a named tuple, which can have no base."""
    setattr(kind, "__reduce_ex__", lambda self, protocol: reduced(self, *self))  # noqa: B010
    return register(kind)


def fields_of(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
