"""A model's components under the names and in the scaling of another tool."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nipals.base.arrays import Array, read_only
from nipals.base.errors import InputError
from nipals.base.result import Result
from nipals.checks.conventions import FAMILIES
from nipals.core.model import Model


class Tool(NamedTuple):
    title: str
    family: str
    fields: Mapping[str, str]  # our letter and their name
    calls: Mapping[object, str]  # for each of our `scale` settings, the call that does the same
    largest_weight_positive: bool = False


TOOLS = {
    "sklearn": Tool(
        "scikit-learn",
        "wold",
        {
            "W": "x_weights_",
            "T": "x_scores_",
            "P": "x_loadings_",
            "C": "y_loadings_",
            "U": "y_scores_",
            "R": "x_rotations_",
        },
        {True: "PLSRegression(scale=True)", False: "PLSRegression(scale=False)"},
        largest_weight_positive=True,
    ),
    "r-pls": Tool(
        "R's pls",
        "wold",
        {
            "W": "loading.weights",
            "T": "scores",
            "P": "loadings",
            "C": "Yloadings",
            "U": "Yscores",
            "R": "projection",
        },
        {True: "plsr(scale(Y) ~ X, scale = TRUE)", "x": "plsr(Y ~ X, scale = TRUE)", False: "plsr(Y ~ X)"},
    ),
    "mixomics": Tool(
        "mixOmics",
        "mixomics",
        {"W": "loadings$X", "T": "variates$X", "P": "mat.c", "C": "loadings$Y", "U": "variates$Y"},
        {True: "pls(X, Y)", False: "pls(X, Y, scale = FALSE)"},
    ),
    "geladi": Tool(
        "Geladi and Kowalski", "geladi", {"W": "w", "T": "t", "P": "p", "C": "q", "U": "u", "b": "b"}, {}
    ),
}
_ALIASES = {"scikit-learn": "sklearn", "r": "r-pls", "pls": "r-pls", "geladi-kowalski": "geladi"}


@dataclass(frozen=True, eq=False, repr=False)
class Conversion(Result):
    """Index it by the tool's own field name ("x_weights_") or by our letter ("W")."""

    model: Model
    tool: Tool
    matrices: Mapping[str, Array]  # by our letter

    def __repr__(self) -> str:
        return f"<Conversion: {self.tool.title}: {', '.join(self.tool.fields.values())}>"

    def __getitem__(self, name: str) -> Array:
        letters = {field: letter for letter, field in self.tool.fields.items()}
        return read_only(self.matrices[letters.get(name, name)])


def find_tool(name: str) -> Tool:
    key = str(name).lower().replace("_", "-").replace(" ", "-")
    if (key := _ALIASES.get(key, key)) not in TOOLS:
        raise InputError(f"there is no convention {name!r}; choose from {', '.join(TOOLS)}")
    return TOOLS[key]


def convert(model: Model, name: str) -> Conversion:
    tool = find_tool(name)
    if model.settings.method != "pls":
        raise InputError(
            f"conventions are those of PLS tools, and do not apply to {model.settings.method_title}"
        )
    return Conversion(model, tool, {letter: rescaled(model, tool, letter) for letter in tool.fields})


def rescaled(model: Model, tool: Tool, letter: str) -> Array:
    """One of the model's matrices, by our letter, as `tool` has it."""
    unit, parts = model.x_scaling.unit, model.components
    s, g = np.vecdot(parts.P, parts.W) * unit, np.linalg.norm(parts.P, axis=1) * unit
    with np.errstate(divide="ignore"):  # only in PCR can b be 0, and then u has no such scaling
        factors = FAMILIES[tool.family].factors(s, g, model.b)
    factor = np.nan_to_num(getattr(factors, "t" if letter == "R" else letter.lower()), posinf=0.0)
    if tool.largest_weight_positive:
        factor = factor * np.where(-model.W.min(axis=0) > model.W.max(axis=0), -1.0, 1.0)
    return np.asarray(getattr(model, letter) * factor)
