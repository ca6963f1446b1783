"""Choosing a function by the type of a result, and importing its module only then, to keep start-up short."""

import importlib
from collections.abc import Callable, Mapping
from functools import singledispatch
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")
Function = TypeVar("Function", bound=Callable[..., Any])


class Dispatcher(Generic[Value]):
    """`functools.singledispatch`, with `homes`: the module that registers each class's function."""

    def __init__(self, default: Callable[..., Value], package: str, homes: Mapping[str, str]) -> None:
        self._choose, self._package, self._homes = singledispatch(default), package, homes

    def register(self, function: Function) -> Function:
        self._choose.register(function)
        return function

    def __call__(self, result: Any, *arguments: Any) -> Value:
        for kind in type(result).__mro__:
            if home := self._homes.get(kind.__name__):
                importlib.import_module(f"{self._package}.{home}")
                break
        return self._choose(result, *arguments)
