"""Phrases that messages share."""

from collections.abc import Sequence


def count(number: int, noun: str) -> str:
    """'1 row', '1,200 rows'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(items: Sequence[object], most: int = 8) -> str:
    """'a, b, c', or 'a, b and 5 more' past `most` items."""
    shown = ", ".join(str(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
