"""The options that define a model, checked once."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from nipals.base.arguments import one_of
from nipals.base.stored import Stored
from nipals.core.method import Method
from nipals.core.methods import METHODS, PLS

Scale = bool | Literal["x"]

DEFAULT_COMPONENTS = 10


class Powers(NamedTuple):
    """Each column is centred, and divided by its standard deviation to this power."""

    x: float
    y: float
    words: str
    words_without_y: str


SCALES: dict[Scale, Powers] = {
    True: Powers(1, 1, "X and Y centred and scaled", "X centred and scaled"),
    "x": Powers(1, 0, "X centred and scaled, Y centred only", "X centred and scaled"),
    False: Powers(0, 0, "X and Y centred, not scaled", "X centred, not scaled"),
}


@dataclass(frozen=True)
class Settings(Stored):
    method: str = PLS.name
    scale: Scale = True
    ddof: int = 1

    def __post_init__(self) -> None:
        vars(self).update(
            method=one_of(self.method, "method", METHODS),
            scale=one_of(self.scale, "scale", SCALES),
            ddof=one_of(self.ddof, "ddof", (1, 0)),
        )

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
        """The centring and scaling, in words."""
        powers = SCALES[self.scale]
        words = powers.words if self.definition.has_y else powers.words_without_y
        return f"{words} (divisor {'n−1' if self.ddof else 'n'})" if powers.x else words
