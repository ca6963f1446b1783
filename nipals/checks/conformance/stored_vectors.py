"""Reading test vectors of any format version, and holding numbers to them."""

import json
import re
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from nipals.base.arguments import refusal
from nipals.base.errors import InputError
from nipals.checks.conformance.dialects import Dialect, free_signs
from nipals.checks.conformance.keys import MATRICES, STATISTICS

FORMAT, VERSION = "nipals-test-vectors", 2
_KEYS = {key.lower(): key for key in (*MATRICES, "b")} | {"transform": "T"}  # of a component's quantities

type Entry = Mapping[str, Any]  # a value, a tolerance of the same shape, and its free signs


def signs_of(name: str, dialect: Dialect) -> list[str]:
    """The free signs that multiply a quantity: such as x_1 for w_1 and t_1."""
    letter, _, number = name.rpartition("_")
    return [f"{side}_{number}" for side in (free_signs(dialect)[_KEYS[letter]] if letter in _KEYS else "")]


def read_vector(path: Path) -> dict[str, list[Entry]]:
    """For each quantity of a case: its usual value, and then any variants. Version 1 has none."""
    try:
        record = json.loads(path.read_bytes())
        if record["format"] != FORMAT or record["version"] not in range(1, VERSION + 1):
            raise ValueError(f"this nipals reads {FORMAT} up to version {VERSION}")
        entries = {name: [entry] for name, entry in record["expected"].items()}
        for name, variants in record.get("variants", {}).items():
            entries.setdefault(name, []).extend(variants.values())
        dialect = Dialect(**record["dialect"])
        for name, each in entries.items():  # version 1 does not list them
            each[0]["signs"] = signs_of(name, dialect)
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        reason = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"cannot read {path} as the test vector of one case: {reason}") from None
    return entries


def mismatches(actual: Any, entries: Mapping[str, list[Entry]]) -> list[str]:
    """What is wrong, in words. A quantity that the case leaves open is passed over."""
    if not isinstance(actual, Mapping):
        raise refusal(actual, "actual", "a mapping of quantities, such as {'w_1': ..., 'coef': ...}")
    if unknown := [name for name in actual if name not in entries and not _is_quantity(name)]:
        raise InputError(f"test vectors have no quantity {unknown[0]!r}; names are like 'w_1' and 'coef'")
    by_component: dict[str, list[str]] = {}
    for name in (name for name in actual if name in entries):
        by_component.setdefault(name.rpartition("_")[2] if entries[name][0]["signs"] else "", []).append(name)
    if not by_component:
        return ["nothing could be compared: this case leaves the quantities given open"]
    wrong = []
    for number, names in by_component.items():
        choices = ({f"x_{number}": x, f"y_{number}": y} for x, y in product((1, -1), repeat=2))
        failing = (
            [name for name in names if not _fits(name, actual[name], entries[name], signs)]
            for signs in choices
        )
        under = ", with the signs that suit the rest of its component" if number else ""
        wrong += [f"{name} is not within its tolerance{under}" for name in min(failing, key=len)]
    return wrong


def _is_quantity(name: object) -> bool:
    numbered = f"(?:{'|'.join(_KEYS)}|E|F|singular_value)_[0-9]+"
    return name in ("coef", "intercept", "fitted", "predict", *STATISTICS) or bool(
        re.fullmatch(numbered, str(name))
    )


def _fits(name: str, given: Any, entries: list[Entry], signs: Mapping[str, int]) -> bool:
    try:
        values = np.squeeze(np.asarray(given, dtype=float))
    except TypeError, ValueError:
        raise refusal(given, name, "a number or an array of numbers") from None
    values = values * np.prod([signs[sign] for sign in entries[0]["signs"]])
    pairs = ((np.squeeze(entry["value"]), np.squeeze(entry["tolerance"])) for entry in entries)
    return any(
        values.shape == ours.shape and (abs(values - ours) <= allowed).all() for ours, allowed in pairs
    )
