"""What a method is, and what follows from its equations. The methods themselves are in `methods.py`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Literal

from nipals.base.errors import InputError
from nipals.core.algebra import Product, Term, Unit, Without
from nipals.core.quantities import QUANTITIES, E, F, u

Equations = Mapping[str, Term]  # by the letter that each one gives


@dataclass(frozen=True, eq=False)
class Method:
    """`shortcut` names the kernel of `nipals.core.fast` that gives the same model, if there is one."""

    name: str
    title: str
    loop: Equations
    close: Equations
    shortcut: Literal["covariance", "variance"] | None = None
    one_response: bool = False
    caution: str = ""  # what to know about it from the second component on
    earlier: Method | None = None  # other equations, for every component but the last

    def stage(self, number: int, count: int) -> Method:
        """The equations of one of `count` components."""
        return self.earlier if self.earlier and number < count else self

    def but(self, **changes: Any) -> Method:
        """The same method with other fields or equations. None drops an equation, and a new one closes."""
        own = {field.name: changes.pop(field.name) for field in fields(self) if field.name in changes}
        equations = {**self.equations, **changes}
        ordered = {letter: equations[letter] for letter in QUANTITIES if equations.get(letter) is not None}
        loop = {letter: equation for letter, equation in ordered.items() if letter in self.loop}
        close = {letter: equation for letter, equation in ordered.items() if letter not in self.loop}
        return replace(self, loop=loop, close=close, **own)

    @cached_property
    def equations(self) -> Equations:
        return {**self.loop, **self.close}

    @cached_property
    def vectors(self) -> tuple[str, ...]:
        """The letters of a component, b among them, without its residuals."""
        return tuple(letter for letter in self.equations if letter.islower())

    @cached_property
    def after_weights(self) -> tuple[str, ...]:
        """The letters of a pass that follow from w."""
        return tuple(self.loop)[1:]

    @cached_property
    def closing_vectors(self) -> tuple[str, ...]:
        return tuple(letter for letter in self.vectors if letter in self.close)

    @cached_property
    def residuals(self) -> tuple[str, ...]:
        return tuple(letter for letter in self.equations if letter.isupper())

    @cached_property
    def symbols(self) -> frozenset[str]:
        return frozenset().union(*(equation.symbols for equation in self.equations.values()))

    @cached_property
    def gathered(self) -> tuple[str, ...]:
        """The letters whose earlier values the equations need, side by side under the capital letter."""
        return tuple(letter for letter in self.vectors if letter.upper() in self.symbols)

    @cached_property
    def has_y(self) -> bool:
        return "F" in self.close

    @cached_property
    def predicts(self) -> bool:
        """Whether Y is deflated by the scores of X, which makes the method a regression."""
        return self.has_y and "t" in self.close["F"].symbols

    @cached_property
    def follows_y(self) -> bool:
        """Whether Y has a say in the weights."""
        return "u" in self.loop["w"].symbols

    @property
    def fed(self) -> str:
        """The letter that one pass hands to the next."""
        return "u" if self.follows_y else "t"

    @property
    def start(self) -> str:
        """The residual whose first column starts the loop."""
        return "F" if self.follows_y else "E"

    def require_responses(self, count: int) -> None:
        if self.has_y != (count > 0):
            need = "needs Y" if self.has_y else "takes no Y; use nipals.pca(X), or method 'pcr' to predict Y"
            raise InputError(f"method {self.name!r} {need}")
        if self.one_response and count > 1:
            raise InputError(f"method {self.name!r} is a recipe for one response, but Y has {count} columns")

    def require_prediction(self, what: str) -> None:
        if not self.predicts:
            does = "relates two tables" if self.has_y else "describes one table"
            raise InputError(
                f"{self.title} {does} and predicts nothing, so it has no {what}; use method 'pls' to predict"
            )

    def has_loop(self, responses: int) -> bool:
        """With one response u can only be F, so one pass is all."""
        return self.is_fed and (not self.follows_y or responses > 1)

    @cached_property
    def is_fed(self) -> bool:
        """Whether w depends on the pass before."""
        return self.fed in self.loop["w"].symbols

    @cached_property
    def skips_blanks(self) -> bool:
        return "M" in self.symbols

    @cached_property
    def partner(self) -> str | None:
        """The right singular vector of `driver`, of which w is the left one. None if w is no such vector."""
        w = self.loop["w"]
        if not (self.is_fed and isinstance(w, Unit) and isinstance(w.of, Product | Without)):
            return None
        return "c" if self.follows_y else "t"

    @cached_property
    def driver(self) -> Term:
        """S, such that each pass makes w = unit(S·partner): E′F for PLS. Extraction ends once it is 0."""
        w = self.loop["w"]
        if self.partner is None or not isinstance(w, Unit):
            return E.T @ F if self.follows_y else E.T
        if self.follows_y:  # u is Fc
            return w.of.replacing(u, F)
        assert isinstance(w.of, Product)
        return w.of.left

    @property
    def sign_letter(self) -> str:
        """The vector whose first entry is made positive."""
        return "c" if self.has_y else "w"

    def work_out(self, letters: Iterable[str], known: dict[str, Any]) -> None:
        """Evaluate these equations in turn, each on the results so far."""
        for letter in letters:
            known[letter] = self.equations[letter].value(known)
