"""Which quantities a worksheet asks for."""

import re
from collections.abc import Sequence

from nipals.base.errors import InputError
from nipals.base.wording import count
from nipals.checks.hand.names import Name, in_order, parse, whole_letter
from nipals.core.method import Method


def asked_names(method: Method, components: int, passes: int, ask: str | Sequence[str] | None) -> list[Name]:
    """Every step, or those in `ask`. A letter alone, such as w or E, stands for all its components."""
    every = in_order(method, components, passes)
    if ask is None:
        return every
    texts = [ask] if isinstance(ask, str) else ask
    if not isinstance(texts, Sequence) or not all(isinstance(text, str) for text in texts):
        raise InputError(f"ask must name quantities, such as 'w, t_1, coef', not {type(ask).__name__}")
    names = set()
    for word in (word for text in texts for word in re.split(r"[,\s]+", text) if word):
        names.update(_named(word, method, components, every))
    if not names:
        raise InputError("ask must name at least one quantity, such as 'w, t_1, coef'")
    for name in names:
        if name.k > components or (name.turn is not None and name not in every):
            raise InputError(
                f"there is no {name} on a worksheet of {count(components, 'component')} and {passes} passes"
            )
    return sorted(names, key=lambda name: name.position)


def _named(word: str, method: Method, components: int, every: list[Name]) -> list[Name]:
    letter = word.upper() if word.upper() in method.residuals else whole_letter(word)
    if letter is None:
        return [parse(word, method)]
    settled = [parse(f"{letter}_{k + 1}", method) for k in range(components)]
    return settled + [name for name in every if name.letter == settled[0].letter]
