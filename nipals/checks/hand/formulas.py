"""The formulas of a hand calculation. Each one computes its replays, and spells out one cell's arithmetic.

They are those of `nipals.core.equations`, opened up: a person rounds the sums and lengths inside them too.
Their options give the other conventions, and the known slips.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol

import numpy as np

from nipals.base.arrays import Array

if TYPE_CHECKING:
    from nipals.checks.hand.replay import Place

Index = tuple[int, ...]
_MOST_TERMS = 12


class Formula(Protocol):
    @property
    def equation(self) -> str: ...

    def __call__(self, at: "Place") -> Array: ...

    def arithmetic(self, at: "Place", index: Index) -> str: ...


def divide(top: Array, bottom: Array) -> Array:
    """A quotient that is 0 where there is nothing to divide by, as in a constant column."""
    return top / (bottom if bottom.all() else np.where(bottom == 0, np.inf, bottom))


def squares(vectors: Array) -> Array:
    return np.asarray(np.vecdot(vectors, vectors)[:, None])


def term(at: "Place", value: float) -> str:
    """A number inside an expression."""
    text = at.number(value)
    return f"({text})" if text.startswith("-") else text


def products(at: "Place", left: Array, right: Array) -> str:
    """'a×b + c×d + …'."""
    terms = [f"{term(at, a)}×{term(at, b)}" for a, b in zip(left, right, strict=True)]
    return " + ".join(terms if len(terms) <= _MOST_TERMS else [*terms[:3], "…", terms[-1]])


@dataclass(frozen=True)
class Standardise:
    """E₀ or F₀."""

    table: str
    power: int = 1  # of the standard deviation
    centred: bool = True

    @property
    def equation(self) -> str:
        return f"({self.table} − mean) ÷ sd" if self.power else f"{self.table} − mean"

    def __call__(self, at: "Place") -> Array:
        deviations, mean, sd = at.moments(self.table)
        return divide(deviations + (0.0 if self.centred else mean[:, None]), sd[:, None] ** self.power)

    def arithmetic(self, at: "Place", index: Index) -> str:
        deviations, mean, sd = at.moments(self.table)
        j = index[1]
        difference = f"{at.number(deviations[0][index] + mean[0, j])} − {term(at, mean[0, j])}"
        return f"({difference}) ÷ {at.number(sd[0, j])}" if self.power else difference


@dataclass(frozen=True)
class Product:
    """A matrix or a row times a vector, divided by what `over` says.

    "length" is the product's own length, and "length²" its square. "square" is v′v of the vector, and "left"
    that of the row. "columns" is each column's sum of squares, which gives slopes. "both" and "slopes" are
    "square" and "columns" followed by normalising.
    """

    left: str
    right: str
    over: Literal["", "length", "length²", "square", "both", "left", "columns", "slopes"] = ""

    @property
    def equation(self) -> str:
        top = f"{self.left}{self.right}"
        return {
            "": top,
            "length": f"{top} ÷ ‖{top}‖",
            "length²": f"{top} ÷ ‖{top}‖²",
            "square": f"{top} ÷ {self.right}′{self.right}",
            "both": f"{top} ÷ {self.right}′{self.right}, scaled to length 1",
            "left": f"{top} ÷ {self.left}{self.left[0]}",
            "columns": f"e′{self.right} ÷ e′e for each column e of E",
            "slopes": f"e′{self.right} ÷ e′e for each column e of E, scaled to length 1",
        }[self.over]

    def __call__(self, at: "Place") -> Array:
        return self.of(at, at[self.right])

    def of(self, at: "Place", vector: Array) -> Array:
        top, divisors = self._parts(at, vector)
        for divisor in divisors:
            top = divide(top, divisor)
        return top

    def arithmetic(self, at: "Place", index: Index) -> str:
        vector = at[self.right]
        top, divisors = self._parts(at, vector)
        text = products(at, self._matrix(at)[0][index], vector[0])
        for divisor in divisors:
            text = f"({text}) ÷ {at.number(np.broadcast_to(divisor[0], top.shape[1:])[index])}"
        return text

    def _matrix(self, at: "Place") -> Array:
        left = at[self.left.rstrip("′")]
        if left.ndim == 2:
            return left[:, None]
        return left.swapaxes(1, 2) if self.left.endswith("′") else left

    def _parts(self, at: "Place", vector: Array) -> tuple[Array, list[Array]]:
        matrix = self._matrix(at)
        top = at.rounded((matrix @ vector[..., None])[..., 0], terms=vector.shape[1])
        if not self.over:
            return top, []
        if self.over in ("length", "length²"):
            return top, [at.rounded(squares(top) ** (0.5 if self.over == "length" else 1))]
        if self.over in ("square", "both"):
            divisor = at.rounded(squares(vector), terms=vector.shape[1])
        else:
            rows = np.vecdot(matrix, matrix)
            alive = rows[0] > 1e-24 * rows[0].max()  # a spent column has no slope
            divisor = at.rounded(rows, terms=vector.shape[1]) * alive
        if self.over in ("both", "slopes"):
            return top, [divisor, at.rounded(squares(at.rounded(divide(top, divisor))) ** 0.5)]
        return top, [divisor]


@dataclass(frozen=True)
class Deflate:
    """A residual less the product of `factors`, the last two of which are a column and a row."""

    table: str
    factors: str
    sign: int = -1

    @property
    def equation(self) -> str:
        return f"{self.table} − {' '.join(self.factors)}′"

    def __call__(self, at: "Place") -> Array:
        if not self.factors:
            return at[self.table]
        column = at[self.factors[-2]]
        if len(self.factors) == 3:
            column = at.rounded(at[self.factors[0]] * column)
        return at[self.table] + self.sign * at.rounded(column[:, :, None] * at[self.factors[-1]][:, None])

    def arithmetic(self, at: "Place", index: Index) -> str:
        cells = zip(self.factors, (0, *index)[-len(self.factors) :], strict=True)
        return f"{at.number(at[self.table][0][index])} − {'×'.join(term(at, at[f][0, i]) for f, i in cells)}"


@dataclass(frozen=True)
class One:
    """Wold's inner slope."""

    equation: str = "the inner slope, which c has absorbed"

    def __call__(self, at: "Place") -> Array:
        return np.ones((1, 1))

    def arithmetic(self, at: "Place", index: Index) -> str:
        return ""


@dataclass(frozen=True)
class Same:
    """Another quantity, unchanged."""

    equation: str

    def __call__(self, at: "Place") -> Array:
        return at[self.equation]

    def arithmetic(self, at: "Place", index: Index) -> str:
        return ""


@dataclass(frozen=True)
class Coefficients:
    rotation: Literal["R", "W", "pinv"] = "R"
    with_b: bool = True
    restored: str = "XY"  # the tables whose units are put back
    equation: str = "R diag(b) C′ × sd(Y) ÷ sd(X), with R = W(P′W)⁻¹"

    def __call__(self, at: "Place") -> Array:
        R, slopes = self._parts(at)
        coef = at.rounded(R @ slopes)
        coef = coef * at.moments("Y")[2][:, None] if "Y" in self.restored else coef
        return divide(coef, at.moments("X")[2][:, :, None]) if "X" in self.restored else coef

    def arithmetic(self, at: "Place", index: Index) -> str:
        (i, j), R = index, self._parts(at)[0]
        parts = zip(R[0, i], at.columns("b")[0, 0], at.columns("c")[0, j], strict=True)
        total = " + ".join("×".join(term(at, value) for value in part) for part in parts)
        return f"({total}) × {at.number(at.moments('Y')[2][0, j])} ÷ {at.number(at.moments('X')[2][0, i])}"

    def _parts(self, at: "Place") -> tuple[Array, Array]:
        C = at.columns("c")
        slopes = at.rounded(C * at.columns("b") if self.with_b else C).swapaxes(1, 2)
        if self.rotation == "W":
            return at.columns("w"), slopes
        P = at.columns("p")
        W = P if self.rotation == "pinv" else at.columns("w")
        inverse = _inverse(at.rounded(P.swapaxes(1, 2) @ W))
        return at.rounded(W @ at.rounded(inverse)), slopes


def _inverse(matrices: Array) -> Array:
    try:
        return np.asarray(np.linalg.inv(matrices))
    except np.linalg.LinAlgError:  # a slip can make two components the same
        return np.asarray(np.linalg.pinv(np.nan_to_num(matrices, posinf=0.0, neginf=0.0)))


@dataclass(frozen=True)
class Intercept:
    sign: int = -1
    equation: str = "mean(Y) − mean(X) coef"

    def __call__(self, at: "Place") -> Array:
        shift = (at.moments("X")[1][:, None] @ at["coef"])[:, 0]
        return np.asarray(at.moments("Y")[1] + self.sign * at.rounded(shift))

    def arithmetic(self, at: "Place", index: Index) -> str:
        shift = products(at, at.moments("X")[1][0], at["coef"][0, :, index[0]])
        return f"{at.number(at.moments('Y')[1][0][index])} − ({shift})"


@dataclass(frozen=True)
class Predict:
    with_intercept: bool = True
    equation: str = "X coef + intercept"

    def __call__(self, at: "Place") -> Array:
        slopes = at.rounded(at.data.X @ at["coef"])
        return slopes + at["intercept"][:, None] if self.with_intercept else slopes

    def arithmetic(self, at: "Place", index: Index) -> str:
        i, j = index
        return f"{products(at, at.data.X[i], at['coef'][0, :, j])} + {term(at, at['intercept'][0, j])}"


@dataclass(frozen=True)
class Rebuild:
    """The fitted values from the scores, without coefficients."""

    with_b: bool = True
    restored: bool = True
    equation: str = "T diag(b) C′ × sd(Y) + mean(Y)"

    def __call__(self, at: "Place") -> Array:
        T = at.rounded(at.columns("t") * at.columns("b")) if self.with_b else at.columns("t")
        F = at.rounded(T @ at.columns("c").swapaxes(1, 2))
        _, mean, sd = at.moments("Y")
        return F * sd[:, None] + mean[:, None] if self.restored else F

    def arithmetic(self, at: "Place", index: Index) -> str:
        (i, j), (_, mean, sd) = index, at.moments("Y")
        parts = zip(at.columns("t")[0, i], at.columns("b")[0, 0], at.columns("c")[0, j], strict=True)
        total = " + ".join("×".join(term(at, value) for value in part) for part in parts)
        return f"({total}) × {at.number(sd[0, j])} + {term(at, mean[0, j])}"
