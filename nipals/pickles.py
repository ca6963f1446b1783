"""`load_pickle`: the migration for pickles of release 0.1.0, which named the modules of that release."""

import importlib
import os
import pickle
from collections.abc import Callable
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np

from nipals.base.arguments import file_path
from nipals.base.arrays import norm
from nipals.base.errors import InputError
from nipals.base.stored import Stored, class_named, fields_of
from nipals.core.components import Components
from nipals.core.model import Model
from nipals.core.stopping import why_stopped

_RENAMED = {"Tool": "Program", "Side": "CorrelatedTable"}
_WERE_TUPLES = ("Components", "Program")


def load_pickle(path: str | os.PathLike[str]) -> Any:
    """Open a pickle of any release. Like any pickle it can run code, so open only what you trust."""
    try:
        with file_path(path).open("rb") as file:
            return _Unpickler(file).load()
    except (OSError, EOFError, pickle.UnpicklingError) as error:
        raise InputError(f"cannot read {path} as a pickle: {error}") from error


class _Unpickler(pickle.Unpickler):
    """Makes today's objects in the place of 0.1.0's, and upgrades each once all are whole."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self.made: list[Any] = []

    def find_class(self, module: str, name: str) -> Any:
        if not module.startswith("nipals."):
            return super().find_class(module, name)
        name = _RENAMED.get(name, name)
        is_estimator = module == "nipals.sklearn"
        kind: Any = getattr(importlib.import_module(module), name) if is_estimator else class_named(name)

        def make(_: type, *arguments: Any) -> Any:
            self.made.append(kind(*arguments) if name in _WERE_TUPLES else kind.__new__(kind, *arguments))
            return self.made[-1]

        return type(name, (), {"__new__": make})

    def load(self) -> Any:
        result = super().load()
        for value in reversed(self.made):  # the parts before the whole
            _UPGRADES.get(type(value).__name__, lambda _: None)(value)
            if isinstance(value, Stored):  # what 0.1.0 had cached is worked out anew
                fields = fields_of(value)
                vars(value).clear()
                vars(value).update(fields)
        for value in self.made:
            if type(value).__module__ == "nipals.sklearn" and "model_" in vars(value):
                value._keep(value.model_)
        return result


def _record_stop(model: Model) -> None:
    parts: Components = model.components
    if model.n_components < model.requested:
        x, y = model.x_scaling, model.y_scaling
        e_norm, f_norm = (
            max(norm(table.lengths) ** 2 - norm(taken) ** 2, 0.0) ** 0.5
            for table, taken in ((x, parts.P), (y, parts.b))
        )
        vars(model)["components"] = replace(parts, stop=why_stopped(model.method, x, y, e_norm, f_norm))


def _standardise_coefficients(comparison: Any) -> None:
    """0.1.0 left them in the data's units, for a table that was not scaled."""
    sd_x, sd_y = comparison.data.X.std(axis=0), comparison.data.Y.std(axis=0)
    vars(comparison)["standardized_coef"] = comparison.coef * sd_x[:, None] / np.where(sd_y > 0, sd_y, np.inf)


_UPGRADES: dict[str, Callable[[Any], object]] = {
    "Model": _record_stop,
    "Comparison": _standardise_coefficients,
    "Conversion": lambda conversion: vars(conversion).update(program=vars(conversion)["tool"]),
}
