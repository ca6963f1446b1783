"""The options that define a model, checked once."""

from dataclasses import dataclass
from typing import Literal, get_args

from nipals.base.arguments import one_of
from nipals.base.errors import InputError

Method = Literal["pls", "pcr", "islr"]
Scale = bool | Literal["x"]

METHODS: tuple[Method, ...] = get_args(Method)
DEFAULT_COMPONENTS = 10


@dataclass(frozen=True)
class Settings:
    method: Method = "pls"
    scale: Scale = True
    ddof: int = 1

    def __post_init__(self) -> None:
        vars(self).update(
            method=one_of(self.method, "method", METHODS),
            scale=one_of(self.scale, "scale", (True, "x", False)),
            ddof=one_of(self.ddof, "ddof", (1, 0)),
        )

    def require_responses(self, count: int) -> None:
        if self.method == "islr" and count > 1:
            raise InputError(f"method 'islr' is a recipe for one response, but Y has {count} columns")

    @property
    def scale_x(self) -> bool:
        return self.scale is not False

    @property
    def scale_y(self) -> bool:
        return self.scale is True

    @property
    def method_title(self) -> str:
        return {"pls": "PLS", "pcr": "PCR", "islr": "PLS (ISLR recipe)"}[self.method]

    @property
    def preprocessing(self) -> str:
        """The centring and scaling, in words."""
        if not self.scale_x:
            return "X and Y centred, not scaled"
        tables = "X and Y centred and scaled" if self.scale_y else "X centred and scaled, Y centred only"
        return f"{tables} (divisor {'n−1' if self.ddof else 'n'})"
