"""The options that define a model, checked once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from nipals.base.arguments import one_of
from nipals.base.errors import InputError
from nipals.base.stored import Stored
from nipals.core.method import Method
from nipals.core.methods import METHODS, PLS, SKIPPING
from nipals.core.row_steps import RowStep, step_named, step_names

Scale = bool | Literal["x", "pareto"]
Missing = Literal["refuse", "skip", "drop"]
Preprocess = str | Sequence[str] | None

DEFAULT_COMPONENTS = 10
MISSING: tuple[Missing, ...] = ("refuse", "skip", "drop")


class Powers(NamedTuple):
    """Each column is centred, and divided by its standard deviation to this power."""

    x: float
    y: float
    words: str
    words_without_y: str


SCALES: dict[Scale, Powers] = {
    True: Powers(1, 1, "X and Y centred and scaled", "X centred and scaled"),
    "x": Powers(1, 0, "X centred and scaled, Y centred only", "X centred and scaled"),
    "pareto": Powers(0.5, 0, "X centred and Pareto-scaled, Y centred only", "X centred and Pareto-scaled"),
    False: Powers(0, 0, "X and Y centred, not scaled", "X centred, not scaled"),
}


@dataclass(frozen=True, init=False)
class Settings(Stored):
    """The fields are the keywords of `fit`. Dropping rows is done to the data, so it is kept as "refuse"."""

    method: str = PLS.name
    scale: Scale = True
    ddof: int = 1
    preprocess: tuple[str, ...] = ()
    missing: Missing = "refuse"

    def __init__(
        self,
        method: str = PLS.name,
        scale: Scale = True,
        ddof: int = 1,
        preprocess: Preprocess = None,
        missing: Missing = "refuse",
    ) -> None:
        vars(self).update(
            method=one_of(method, "method", METHODS),
            scale=one_of(scale, "scale", SCALES),
            ddof=one_of(ddof, "ddof", (1, 0)),
            preprocess=() if preprocess is None else step_names(preprocess),
            missing="skip" if one_of(missing, "missing", MISSING) == "skip" else "refuse",
        )
        if self.missing == "skip" and self.method not in SKIPPING:
            raise InputError(
                f"{self.method_title} cannot skip missing cells; use one of {', '.join(SKIPPING)}, "
                "or drop the rows that have them"
            )

    def equations(self, has_blanks: bool) -> Method:
        """The method's equations for data with or without missing cells."""
        return SKIPPING[self.method] if has_blanks else self.definition

    @property
    def row_steps(self) -> tuple[RowStep, ...]:
        return tuple(map(step_named, self.preprocess))

    @property
    def skips_blanks(self) -> bool:
        return self.missing == "skip"

    @property
    def extras(self) -> dict[str, str]:
        """The options in use beyond complete tables that are centred or z-scores, each in words."""
        options = {
            "scale": (self.scale == "pareto", "Pareto scaling"),
            "preprocess": (bool(self.preprocess), f"preprocess ({', '.join(self.preprocess)})"),
            "missing": (self.skips_blanks, "the skipping of missing cells"),
        }
        return {name: words for name, (is_used, words) in options.items() if is_used}

    def require_plain(self, what: str, *allowed: str) -> None:
        """For an analysis that has none of the `extras` but those `allowed`."""
        for name, words in self.extras.items():
            if name not in allowed:
                raise InputError(f"{what} does not offer {words}")

    @property
    def definition(self) -> Method:
        """The method's equations."""
        return METHODS[self.method]

    @property
    def x_power(self) -> float:
        return SCALES[self.scale].x

    @property
    def y_power(self) -> float:
        return SCALES[self.scale].y

    @property
    def method_title(self) -> str:
        return self.definition.title

    @property
    def preprocessing(self) -> str:
        """The row steps, centring and scaling, in words."""
        powers = SCALES[self.scale]
        words = powers.words if self.definition.has_y else powers.words_without_y
        scaling = f"{words} (divisor {'n−1' if self.ddof else 'n'})" if powers.x else words
        return ", then ".join([*(step.in_words for step in self.row_steps), scaling])
