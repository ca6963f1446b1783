"""Phrases that messages share."""

import re
from collections.abc import Sequence
from itertools import groupby

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")


def count(number: int, noun: str) -> str:
    """'1 row', '1,200 rows'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(items: Sequence[object], most: int = 8) -> str:
    """'a, b, c', or 'a, b and 5 more' past `most` items."""
    shown = ", ".join(str(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def runs(names: Sequence[str], most: int = 12) -> str:
    """'x_001 to x_100, water, protein'. Past `most` parts the middle is counted, so the last stay in view."""
    parts = numbered_runs(names)
    texts = [part[0] if len(part) == 1 else f"{part[0]} to {part[-1]}" for part in parts]
    if len(parts) > most + 1:
        middle = slice(most // 2, -(most // 2))
        texts[middle] = [f"… {sum(map(len, parts[middle])):,} more …"]
    return ", ".join(texts)


def numbered_runs(names: Sequence[str]) -> list[list[str]]:
    """Five or more neighbours that differ only in a number are one part. Each other name is its own."""
    parts: list[list[str]] = []
    for _, alike in groupby(names, key=lambda name: _NUMBER.sub("#", name)):
        run = list(alike)
        parts += [run] if len(run) >= 5 else [[name] for name in run]
    return parts


def shortened(note: str, most: int = 12) -> str:
    """A note that ends in a long list of rows, as a terminal shows it."""
    items = note.removesuffix(".").split(", ")
    return f"{listing(items, most)}." if "Left out " in note and len(items) > 2 * most else note
