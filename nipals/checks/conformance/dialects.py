"""The choices in which correct implementations differ."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple

from nipals.base.arguments import one_of
from nipals.base.errors import InputError
from nipals.base.stored import Stored
from nipals.core.conventions import CONVENTIONS, SIZES
from nipals.core.method import Method
from nipals.core.methods import METHODS, PLS, SIMPLS
from nipals.core.programs import convention_name
from nipals.core.quantities import QUANTITIES

# PLS goes by the name of its algorithm here. Only the first two are told apart without being pinned.
ALGORITHMS = {"nipals": PLS.name, "simpls": SIMPLS.name} | {
    name: name for name in METHODS if name != PLS.name
}
USUAL_ALGORITHMS = tuple(ALGORITHMS)[:2]
type Scale = bool | Literal["x", "y", "pareto", "pareto_both"]


class Scaled(NamedTuple):
    """The powers of the standard deviation by which the columns of X and of Y are divided."""

    option: str  # on the command line
    x: float
    y: float
    words: str


SCALINGS: dict[Scale, Scaled] = {
    True: Scaled("both", 1, 1, "X and Y scaled"),
    "x": Scaled("x", 1, 0, "X scaled, Y centred"),
    "y": Scaled("y", 0, 1, "X centred, Y scaled"),
    False: Scaled("none", 0, 0, "centred, not scaled"),
    "pareto": Scaled("pareto", 0.5, 0, "X Pareto-scaled, Y centred"),
    "pareto_both": Scaled("pareto_both", 0.5, 0.5, "X and Y Pareto-scaled"),
}
SCALES = {scaled.option: scale for scale, scaled in SCALINGS.items()}
USUAL_CONVENTIONS = tuple(name for name, convention in CONVENTIONS.items() if not convention.recipe_of)
GROUPS = ("W", "TPR", "C", "U")  # the lengths in one group fix each other


@dataclass(frozen=True)
class Dialect(Stored):
    """None is a choice that is not pinned or, in a report, one that the output does not show.

    `normalisation` is one name, or four joined by "/": those of W, of T with P and R, of C and of U.
    """

    algorithm: str | None = None
    scale: Scale | None = None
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
        scaling = SCALINGS[self.scale or False].words
        if not self.method.has_y:
            scaling = {0: "X centred", 0.5: "X Pareto-scaled", 1: "X scaled"}[self.x_power]
        parts = [(self.algorithm or "nipals").upper(), scaling]
        if self.scale:
            parts.append({None: "divisor not shown", 0: "divisor n", 1: "divisor n−1"}[self.ddof])
        if self.normalisation in CONVENTIONS:
            parts.append(f"lengths as in {CONVENTIONS[self.normalisation].title}")
        elif self.normalisation:
            mix = (f"{group[0]} as in {name}" for group, name in zip(GROUPS, self.conventions, strict=True))
            parts.append(f"lengths of {', '.join(mix)}")
        return "; ".join(parts)

    @property
    def x_power(self) -> float:
        return SCALINGS[True if self.scale is None else self.scale].x

    @property
    def y_power(self) -> float:
        return SCALINGS[True if self.scale is None else self.scale].y

    @property
    def is_strict(self) -> bool:
        """Of pins: whether they say more than which method is meant."""
        return (self.scale, self.ddof, self.normalisation) != (None, None, None)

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


@cache
def free_signs(dialect: Dialect) -> dict[str, str]:
    """Which of a component's two signs, "x" and "y", multiply each matrix, and b.

    b = t′u has both. So where C is multiplied by b, as in Wold's lengths, it has the sign of T.
    """
    own = {key: QUANTITIES[key.lower()].sign_group for group in GROUPS for key in group} | {"b": "xy"}
    with_b_negated = dialect.factors(dict.fromkeys(SIZES, 1.0) | {"b": -1.0})
    return {
        key: "".join(side for side in "xy" if (side in own[key]) != (with_b_negated[key] < 0)) for key in own
    }
