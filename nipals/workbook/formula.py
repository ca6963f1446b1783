"""Spreadsheet expressions that carry their formula, their value and a readable legend together.

An `Expr` supports the operators that `nipals.core.algebra` uses, so a stored value cannot drift from its
formula. Values are 2-D (a vector is a column), and are computed only if something asks for them.
"""

import operator
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from nipals.analyses.distributions import beta_quantile, f_quantile, gamma_quantile, t_quantile

Shape = tuple[int, ...]
SCALAR = (1, 1)
_COMPARISON, _JOIN, _SUM, _PRODUCT, _POWER, _ATOM = range(6)
# A 0 for each cell of the block. If its result turned into one number, LibreOffice would leave all but the
# first cell stale; and Gnumeric and IronCalc do not stretch {0}.
_ZEROS = "0*ROW()*COLUMN()"
_FIELDS = operator.attrgetter("text", "legend", "shape")
_HELD, _VALUE = operator.attrgetter("held"), operator.attrgetter("value")


class Expr:
    """`text` is the formula without "=". The result of an operator knows its `operands`."""

    __array_ufunc__ = None  # numpy scalars then defer to the reflected operators below
    filled: Expr | None = None  # of formulas that stand for typed cells: 1 where those are not empty
    as_block: str | None = None  # the text for a block that has this as its whole formula, if it differs
    _unstored: Expr | None = None

    def __init__(
        self,
        text: str,
        legend: str,
        shape: Shape,
        compute: Callable[[], Any],
        rank: int = _ATOM,
        operands: tuple[Expr, ...] = (),
    ) -> None:
        self.text, self.legend, self.shape, self.rank = text, legend, shape, rank
        self.operands = operands
        self._compute = compute
        self._value: Any = None

    @property
    def value(self) -> Any:
        """A NaN or an infinity stands for an error value in the sheet."""
        if self._value is None:
            self._value = np.asarray(self._compute()).reshape(self.shape)
        return self._value

    @property
    def worked_out(self) -> Expr:
        """Without any value from `storing`."""
        return self._unstored or self

    @property
    def held(self) -> Any:
        """The value, with NaN for any empty cell."""
        return self.value

    @property
    def first_term(self) -> Expr | None:
        """Of a sum or a difference."""
        return self.operands[0] if self.rank == _SUM and self.operands else None

    @property
    def item(self) -> Any:
        return self.value.item()

    def storing(self, value: Any) -> Expr:
        """The same formula with a value that was computed elsewhere, unless the sheet has more rows."""
        if np.size(value) != self.shape[0] * self.shape[1]:
            return self
        stored = Expr(self.text, self.legend, self.shape, lambda: value, self.rank, self.operands)
        stored._unstored, stored.as_block = self.worked_out, self.as_block
        return stored

    def called(self, legend: str) -> Expr:
        """The same formula, with another legend."""
        renamed = Expr(self.text, legend, self.shape, lambda: self.value, self.rank, self.operands)
        renamed.as_block = self.as_block
        return renamed

    @property
    def T(self) -> Expr:
        return self if self.shape == SCALAR else _Transposed(self)

    def __matmul__(self, other: Expr) -> Expr:
        if self.shape[1] != other.shape[0]:
            raise ValueError(f"cannot multiply {self.legend} {self.shape} by {other.legend} {other.shape}")
        if SCALAR in (self.shape, other.shape):
            return self * other
        shape, (left, right) = (
            (self.shape[0], other.shape[1]),
            (self._legend(_PRODUCT), other._legend(_PRODUCT)),
        )
        text = f"MMULT({self.text},{other.text})"
        return Expr(text, f"{left} {right}", shape, lambda: self.value @ other.value, operands=(self, other))

    def __add__(self, other: Any) -> Expr:
        return _binary(self, "+", other)

    def __radd__(self, other: Any) -> Expr:
        return _binary(other, "+", self)

    def __sub__(self, other: Any) -> Expr:
        return _binary(self, "-", other)

    def __rsub__(self, other: Any) -> Expr:
        return _binary(other, "-", self)

    def __mul__(self, other: Any) -> Expr:
        return _binary(self, "*", other)

    def __rmul__(self, other: Any) -> Expr:
        return _binary(other, "*", self)

    def __truediv__(self, other: Any) -> Expr:
        return _binary(self, "/", other)

    def __rtruediv__(self, other: Any) -> Expr:
        return _binary(other, "/", self)

    def __pow__(self, other: Any) -> Expr:
        return _binary(self, "^", other)

    def __rpow__(self, other: Any) -> Expr:
        return _binary(other, "^", self)

    def __gt__(self, other: Any) -> Expr:
        return _binary(self, ">", other)

    def __le__(self, other: Any) -> Expr:
        return _binary(self, "<=", other)

    def __and__(self, other: Any) -> Expr:
        """Texts joined."""
        return _binary(self, "&", other)

    def __rand__(self, other: Any) -> Expr:
        return _binary(other, "&", self)

    def unit(self) -> Expr:
        return (self / length(self)).called(f"unit({self.legend})")

    def length(self) -> Expr:
        return call("SQRT", call("SUMSQ", self)).called(f"‖{self.legend}‖")

    def inverse(self) -> Expr:
        size = length(self)  # IronCalc takes any matrix of tiny numbers to be singular
        return (call("MINVERSE", self / size) / size).called(f"({self.legend})⁻¹")

    def over(self, divisor: Expr, where: Expr) -> Expr:
        """The quotient where a condition holds, and 0 elsewhere."""
        return self * where / call("IF", where, divisor, 1)

    def equals(self, other: Any) -> Expr:
        return _binary(self, "=", other)

    def exceeds(self, other: Any = None) -> Expr:
        """`> other`, or `> 0`, for numbers of any size. IronCalc takes all tiny numbers as equal."""
        return call("SIGN", self if other is None else self - other).equals(1)

    def _text(self, rank: int) -> str:
        return self.text if self.rank >= rank else f"({self.text})"

    def _legend(self, rank: int) -> str:
        return self.legend if self.rank >= rank or " " not in self.legend else f"({self.legend})"


class _Transposed(Expr):
    def __init__(self, inner: Expr) -> None:
        legend = f"({inner.legend})′" if " " in inner.legend else f"{inner.legend}′"
        super().__init__(f"TRANSPOSE({inner.text})", legend, inner.shape[::-1], lambda: inner.value.T)
        self.inner = inner

    @property
    def T(self) -> Expr:
        return self.inner


def lift(value: Any) -> Expr:
    """A number or a text as an expression."""
    return value if isinstance(value, Expr) else _constant(value)


@lru_cache(256)
def _constant(value: Any) -> Expr:
    if isinstance(value, str):
        return Expr(
            '"' + value.replace('"', '""') + '"', value, SCALAR, lambda: np.array(value, dtype=object)
        )
    text = repr(float(value)).removesuffix(".0").upper()
    return Expr(text, f"{value:g}", SCALAR, lambda: float(value), rank=_ATOM if value >= 0 else _COMPARISON)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"


_OPERATORS: dict[str, tuple[Callable[[Any, Any], Any], str, int]] = {
    "+": (operator.add, "+", _SUM),
    "-": (operator.sub, "−", _SUM),
    "*": (operator.mul, "·", _PRODUCT),
    "/": (operator.truediv, "÷", _PRODUCT),
    "^": (operator.pow, "^", _POWER),
    "&": (np.frompyfunc(lambda a, b: _as_text(a) + _as_text(b), 2, 1), "&", _JOIN),
    ">": (operator.gt, ">", _COMPARISON),
    "<=": (operator.le, "≤", _COMPARISON),
    "=": (operator.eq, "=", _COMPARISON),
}


def _binary(left: Any, symbol: str, right: Any) -> Expr:
    a, b = lift(left), lift(right)
    function, sign, rank = _OPERATORS[symbol]
    shape = (max(a.shape[0], b.shape[0]), max(a.shape[1], b.shape[1]))
    text = f"{a._text(rank)}{symbol}{b._text(rank + 1)}"
    legend = f"{a._legend(rank)} {sign} {b._legend(rank + 1)}".replace(" ^ 2", "²")
    return Expr(text, legend, shape, lambda: function(a.value, b.value), rank, (a, b))


def _all(*values: Any) -> Any:
    return np.concatenate([value.ravel() for value in values]) if len(values) > 1 else values[0]


def _is_error(value: Any) -> Any:
    return ~np.isfinite(value) if value.dtype.kind == "f" else np.zeros(value.shape, dtype=bool)


def _quantile(function: Callable[..., float]) -> Callable[..., float]:
    """Of single cells. It is an error unless all are positive."""

    def of_cells(*cells: Any) -> float:
        numbers = [cell.item() for cell in cells]
        return function(*numbers) if all(0 < number < np.inf for number in numbers) else np.nan

    return of_cells


# Only functions of Excel 2016 that LibreOffice, Gnumeric and IronCalc were seen to share. INDEX and MATCH
# fail there on a single cell, IF does not stretch a row over a matrix, and DEVSQ loses digits to an offset.
_TO_ONE_NUMBER: dict[str, Callable[..., Any]] = {
    "AND": lambda *v: _all(*v).all(),
    "AVERAGE": np.mean,
    "BETAINV": _quantile(beta_quantile),
    "COLUMNS": lambda v: float(v.shape[1]),
    "COUNT": lambda *v: float(np.isfinite(_all(*v)).sum()),
    "COUNTA": lambda *v: float(np.isfinite(_all(*v)).sum()),
    "FINV": _quantile(lambda beyond, df1, df2: f_quantile(1 - beyond, df1, df2)),
    "GAMMAINV": _quantile(lambda level, shape, scale: scale * gamma_quantile(level, shape)),
    "INDEX": lambda v, i: v.ravel()[int(i.item()) - 1],
    "MATCH": lambda wanted, v, _: float((v == wanted).argmax() + 1),
    "MAX": lambda *v: _all(*v).max(),
    "MDETERM": np.linalg.det,
    "MIN": lambda *v: _all(*v).min(),
    "ROWS": lambda v: float(len(v)),
    "SMALL": lambda v, i: np.partition(v.ravel(), int(i.item()) - 1)[int(i.item()) - 1],
    "SUM": lambda *v: _all(*v).sum(),
    "SUMSQ": lambda v: (v**2).sum(),
    "TINV": _quantile(lambda beyond, df: t_quantile(1 - beyond, df)),
}
_CELL_BY_CELL: dict[str, Callable[..., Any]] = {
    "ABS": np.abs,
    "ATAN": lambda v: np.where(np.isfinite(v), np.arctan(v), np.nan),
    "COS": np.cos,
    "EXACT": operator.eq,
    "IF": np.where,
    "IFERROR": lambda v, other: np.where(_is_error(v), other, v),
    "INT": np.floor,
    "LEFT": lambda v, count: np.array(v.item()[: int(count.item())], dtype=object),
    "LOG10": np.log10,
    "MINVERSE": np.linalg.inv,
    "SIGN": np.sign,
    "SIN": np.sin,
    "SQRT": np.sqrt,
}
_SEE_EMPTY_CELLS = ("COUNT", "COUNTA")


def call(name: str, *arguments: Any) -> Expr:
    """A spreadsheet function of expressions, numbers and texts."""
    parts = list(map(lift, arguments))
    reduces = name in _TO_ONE_NUMBER
    function = _TO_ONE_NUMBER[name] if reduces else _CELL_BY_CELL[name]
    texts, legends, shapes = zip(*map(_FIELDS, parts), strict=True)
    shape = SCALAR if reduces else max(shapes)
    text, legend = f"{name}({','.join(texts)})", f"{name.lower()}({', '.join(legends)})"
    read = _HELD if name in _SEE_EMPTY_CELLS else _VALUE
    return Expr(text, legend, shape, lambda: function(*map(read, parts)))


def sum_of_squares(x: Expr) -> Expr:
    return call("SUMSQ", x).called(f"‖{x.legend}‖²")


def length(x: Expr) -> Expr:
    return x.length()


def only_if(condition: Expr | None, x: Expr, otherwise: Any = 0) -> Expr:
    """x while one cell's condition holds, or always if there is none. Otherwise no error in x shows."""
    if condition is None:
        return x
    chosen = call("IF", condition, x, otherwise).called(x.legend)
    if x.shape != SCALAR and otherwise == 0:
        chosen.as_block = f"IF({condition.text},{x.as_block or x.text},{_ZEROS})"
    return chosen


def is_filled(cells: Expr) -> Expr:
    """1 for each cell that is not empty, and 0 for the others. IronCalc's ISNUMBER takes one cell only."""

    def filled() -> Any:
        return np.isfinite(cells.held) if cells.held.dtype.kind == "f" else cells.held != ""

    test = Expr(f'{cells.text}<>""', f"{cells.legend} is filled", cells.shape, filled, _COMPARISON)
    return cells.filled or 1 * test


def as_number(cell: Expr) -> Expr:
    """A cell that may hold text, for arithmetic. The value of text is then an error."""
    return cell.storing(np.nan if isinstance(cell.item, str) else float(cell.item))


def row_sums(x: Expr, ones: Expr) -> Expr:
    """The sum of each row. `ones` is any column of numbers with one entry for each column of x."""
    return (x @ (ones * 0 + 1)).called(f"row sums of {x.legend}")


def holds_everywhere(condition: Expr) -> Expr:
    """Whether a condition holds in every cell."""
    return call("MIN", 1 * condition).equals(1)


type Case = tuple[Expr, Any]  # what must hold, and the result if it does not


def first_of(cases: Sequence[Case], otherwise: Any) -> Expr:
    """The result of the first case whose condition fails or is an error, or else `otherwise`."""
    result = lift(otherwise)
    for condition, outcome in reversed(cases):
        result = call("IF", call("IFERROR", condition, 0), result, outcome)
    return result


def is_ok(status: Expr) -> Expr:
    return call("LEFT", status, 2).equals("OK")
