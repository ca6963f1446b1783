"""What a library sets out to do, as its maintainers declare it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from nipals.base.arguments import one_of, refusal, whole_number
from nipals.base.stored import Stored
from nipals.checks.conformance.cases import EVERY_SUITE, Case, select
from nipals.checks.conformance.causes import CAUSES
from nipals.checks.conformance.keys import EVERY_KEY

EPSILONS = {"double": float(np.finfo(np.float64).eps), "single": float(np.finfo(np.float32).eps)}
BEHAVIOURS = ("inputs", "repeat", "order", "units", "refit", "one_row")


@dataclass(frozen=True)
class Scope(Stored):
    """`ignore` has keys, cases or checks of behaviour to leave out. `accept` has causes to put up with."""

    responses: int | None = None
    ignore: tuple[str, ...] = ()
    accept: tuple[str, ...] = ()
    precision: str = "double"

    @classmethod
    def declared(
        cls, responses: Any = None, ignore: Any = (), accept: Any = (), precision: Any = "double"
    ) -> Scope:
        """From a user's arguments."""
        if responses is not None and whole_number(responses, "responses", 1) != 1:
            raise refusal(responses, "responses", "1, or None for any number")
        ignorable = [*EVERY_KEY, *BEHAVIOURS, *(case.name for case in select(EVERY_SUITE))]
        return cls(
            None if responses is None else 1,
            _names(ignore, "ignore", ignorable, "keys such as 'U', cases, or checks of behaviour"),
            _names(accept, "accept", CAUSES.keys() - {"unknown"}, "causes such as 'stopped_early'"),
            one_of(precision, "precision", EPSILONS),
        )

    def __str__(self) -> str:
        parts = {
            "one response": self.responses,
            "single precision": self.precision == "single",
            f"ignoring {', '.join(self.ignore)}": self.ignore,
            f"accepting {', '.join(self.accept)}": self.accept,
        }
        return "; ".join(words for words, is_declared in parts.items() if is_declared)

    @property
    def epsilon(self) -> float:
        return EPSILONS[self.precision]

    def why_left_out(self, case: Case) -> str:
        """Empty if the case is in scope."""
        if case.name in self.ignore:
            return "this case is ignored"
        if case.needs_double and self.precision == "single":
            return "this case needs double precision"
        return ""


def _names(given: Any, argument: str, known: Collection[str], wanted: str) -> tuple[str, ...]:
    names = list(given) if isinstance(given, list | tuple | set | frozenset) else [given]
    for name in names:
        if not isinstance(name, str) or name not in known:
            raise refusal(name, argument, wanted)
    return tuple(dict.fromkeys(names))
