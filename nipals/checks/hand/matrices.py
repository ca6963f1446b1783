"""Whole matrices, such as W, taken apart into the quantities of each component."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from nipals.base.errors import InputError
from nipals.base.wording import count
from nipals.checks.hand.names import MOST_COMPONENTS, Name, parse, spelled, whole_letter
from nipals.checks.hand.sheet import as_cells
from nipals.core.data import Data
from nipals.core.method import Method

Addresses = Mapping[tuple[str, int], str]  # by quantity and place, counting row by row
Part = tuple[Name, Any, list[int] | None]  # with the places that its cells had in a whole matrix


def by_component(
    answers: Any, addresses: Addresses, data: Data, method: Method
) -> tuple[dict[str, Any], Addresses]:
    """The same answers and addresses, under the names that `method` gives to single quantities."""
    if not hasattr(answers, "items"):
        raise InputError(f"answers must be a dict such as {{'w_1': [...]}}, not {type(answers).__name__}")
    parts = [(key, *part) for key, value in answers.items() for part in _parts(key, value, data)]
    spellings = {name for _, name, _, _ in parts}
    places_by_key: dict[str, list[int]] = {}
    for key, place in addresses:
        places_by_key.setdefault(key, []).append(place)
    values: dict[str, Any] = {}
    moved: dict[tuple[str, int], str] = {}
    for key, name, value, places in parts:
        if name.letter == "q" and "q" not in method.equations and name._replace(letter="c") in spellings:
            name = name._replace(letter="unit_q")  # beside c, it is no other name for c
        own = str(parse(name, method))
        if own in values:
            raise InputError(f"{own} is given twice")
        values[own] = value
        pairs = enumerate(places) if places else ((place, place) for place in places_by_key.get(key, ()))
        moved |= {(own, new): addresses[key, old] for new, old in pairs if (key, old) in addresses}
    return values, moved


def _parts(key: Any, value: Any, data: Data) -> Iterator[Part]:
    letter = whole_letter(key)
    if letter is None:
        yield spelled(key), value, None
        return
    if value is None:
        return
    cells = np.atleast_2d(as_cells(key, value))
    if letter == "explained_y" and min(cells.shape) > 1:
        letter = "explained_responses"
    (length,) = Name(letter, 1).shape(data)
    places = np.arange(cells.size).reshape(cells.shape)
    if cells.ndim > 2 or length not in cells.shape:
        raise InputError(
            f"{key} needs {count(length, 'row')} and a column for each component, "
            f"not {' × '.join(map(str, cells.shape))}"
        )
    if len(cells) != length:
        cells, places = cells.T, places.T
    if cells.shape[1] > MOST_COMPONENTS:
        raise InputError(f"{key} has {cells.shape[1]} components, and the limit is {MOST_COMPONENTS}")
    for k in range(cells.shape[1]):
        yield Name(letter, k + 1), cells[:, k], places[:, k].tolist()
