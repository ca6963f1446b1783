"""The choices in which correct implementations differ."""

from dataclasses import dataclass
from typing import Any, Literal

from nipals.base.arguments import one_of
from nipals.base.errors import InputError
from nipals.checks.conventions import FAMILIES, Factors, Family

ALGORITHMS = ("nipals", "simpls")
SCALES: dict[str, bool | Literal["x", "y"]] = {"both": True, "x": "x", "y": "y", "none": False}
NORMALISATIONS = FAMILIES | {
    "dejong": Family(
        "de Jong (t = Ew of unit length, c = F′t)",
        lambda s, g, b: Factors(1 / s, 1, 1, b, b, b),
        "1/s 1 1 b b b",
    )
}
GROUPS = ("W", "TPR", "C", "U")  # the lengths in one group fix each other


@dataclass(frozen=True)
class Dialect:
    """None is a choice that is not pinned or, in a report, one that the output does not show.

    `normalisation` is one name, or four joined by "/": those of W, of T with P and R, of C and of U.
    """

    algorithm: str | None = None
    scale: bool | Literal["x", "y"] | None = None
    ddof: int | None = None
    normalisation: str | None = None

    def __post_init__(self) -> None:
        vars(self).update(
            algorithm=one_of(self.algorithm, "algorithm", (*ALGORITHMS, None)),
            scale=one_of(self.scale, "scale", (*SCALES.values(), None)),
            ddof=one_of(self.ddof, "ddof", (1, 0, None)),
        )
        if len(self.families) != len(GROUPS) or not set(self.families) <= set(NORMALISATIONS):
            raise InputError(
                f"normalisation must be one of {', '.join(NORMALISATIONS)}, or four of them joined by '/' "
                f"(for W, T, C and U), not {self.normalisation!r}"
            )

    def __str__(self) -> str:
        if self.algorithm is None and self.scale is None:
            return "not worked out"
        tables = {True: "X and Y scaled", "x": "X scaled, Y centred", "y": "X centred, Y scaled"}
        parts = [(self.algorithm or "nipals").upper(), tables.get(self.scale or False, "centred, not scaled")]
        if self.scale:
            parts.append({None: "divisor not shown", 0: "divisor n", 1: "divisor n−1"}[self.ddof])
        if self.normalisation in NORMALISATIONS:
            parts.append(f"lengths as in {NORMALISATIONS[self.normalisation].title}")
        elif self.normalisation:
            mix = (f"{group[0]} as in {name}" for group, name in zip(GROUPS, self.families, strict=True))
            parts.append(f"lengths of {', '.join(mix)}")
        return "; ".join(parts)

    @property
    def scale_x(self) -> bool:
        return self.scale in (None, True, "x")

    @property
    def scale_y(self) -> bool:
        return self.scale in (None, True, "y")

    @property
    def families(self) -> list[str]:
        """The normalisation of each of `GROUPS`."""
        names = ("abdi" if self.normalisation is None else str(self.normalisation)).split("/")
        return names * len(GROUPS) if len(names) == 1 else names

    def factors(self, s: Any, g: Any, b: Any) -> dict[str, Any]:
        """What multiplies the columns of each of our matrices, and our b."""
        w, t, c, u = (NORMALISATIONS[name].factors(s, g, b) for name in self.families)
        return {"W": w.w, "T": t.t, "P": t.p, "R": t.t, "C": c.c, "U": u.u, "b": u.u / t.t}
