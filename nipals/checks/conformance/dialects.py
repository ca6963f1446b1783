"""The choices in which correct implementations differ."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from nipals.base.arguments import one_of
from nipals.base.errors import InputError
from nipals.base.stored import Stored
from nipals.core.conventions import CONVENTIONS
from nipals.core.method import Method
from nipals.core.methods import METHODS, PLS, SIMPLS
from nipals.core.programs import convention_name

# PLS goes by the name of its algorithm here. Only the first two are told apart without being pinned.
ALGORITHMS = {"nipals": PLS.name, "simpls": SIMPLS.name} | {
    name: name for name in METHODS if name != PLS.name and not METHODS[name].earlier
}
USUAL_ALGORITHMS = tuple(ALGORITHMS)[:2]
SCALES: dict[str, bool | Literal["x", "y"]] = {"both": True, "x": "x", "y": "y", "none": False}
USUAL_CONVENTIONS = tuple(name for name, convention in CONVENTIONS.items() if not convention.recipe_of)
GROUPS = ("W", "TPR", "C", "U")  # the lengths in one group fix each other


@dataclass(frozen=True)
class Dialect(Stored):
    """None is a choice that is not pinned or, in a report, one that the output does not show.

    `normalisation` is one name, or four joined by "/": those of W, of T with P and R, of C and of U.
    """

    algorithm: str | None = None
    scale: bool | Literal["x", "y"] | None = None
    ddof: int | None = None
    normalisation: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.algorithm, str) and self.algorithm == PLS.name:
            vars(self)["algorithm"] = "nipals"
        vars(self).update(
            algorithm=one_of(self.algorithm, "algorithm", (*ALGORITHMS, None)),
            scale=one_of(self.scale, "scale", (*SCALES.values(), None)),
            ddof=one_of(self.ddof, "ddof", (1, 0, None)),
        )
        if self.normalisation is not None:
            vars(self)["normalisation"] = self._convention_names(self.normalisation)

    def _convention_names(self, given: object) -> str:
        names = str(given).split("/")
        try:
            if len(names) not in (1, len(GROUPS)):
                raise InputError("give one convention, or four joined by '/' (for W, T, C and U)")
            return "/".join(convention_name(name, self.method.name) for name in names)
        except InputError as error:
            raise InputError(f"normalisation must be a convention's name: {error}") from None

    @property
    def method(self) -> Method:
        return METHODS[ALGORITHMS[self.algorithm or "nipals"]]

    def __str__(self) -> str:
        if self.algorithm is None and self.scale is None:
            return "not worked out"
        tables = {True: "X and Y scaled", "x": "X scaled, Y centred", "y": "X centred, Y scaled"}
        parts = [(self.algorithm or "nipals").upper(), tables.get(self.scale or False, "centred, not scaled")]
        if self.scale:
            parts.append({None: "divisor not shown", 0: "divisor n", 1: "divisor n−1"}[self.ddof])
        if self.normalisation in CONVENTIONS:
            parts.append(f"lengths as in {CONVENTIONS[self.normalisation].title}")
        elif self.normalisation:
            mix = (f"{group[0]} as in {name}" for group, name in zip(GROUPS, self.conventions, strict=True))
            parts.append(f"lengths of {', '.join(mix)}")
        return "; ".join(parts)

    @property
    def scale_x(self) -> bool:
        return self.scale in (None, True, "x")

    @property
    def scale_y(self) -> bool:
        return self.scale in (None, True, "y")

    @property
    def conventions(self) -> list[str]:
        """The normalisation of each of `GROUPS`."""
        names = ("abdi" if self.normalisation is None else str(self.normalisation)).split("/")
        return names * len(GROUPS) if len(names) == 1 else names

    def factors(self, sizes: Mapping[str, Any]) -> dict[str, Any]:
        """What multiplies the columns of each of our matrices, and our b."""
        factors = {
            key: CONVENTIONS[name].factor(key.lower()).value(sizes)
            for group, name in zip(GROUPS, self.conventions, strict=True)
            for key in group
        }
        return factors | {"b": factors["U"] / factors["T"]}
