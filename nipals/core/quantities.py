"""The letters of the calculation: what each one is, and its symbol for equations."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from nipals.core.algebra import Symbol


class Labelled(Protocol):
    @property
    def row_names(self) -> Sequence[str]: ...

    @property
    def x_names(self) -> Sequence[str]: ...

    @property
    def y_names(self) -> Sequence[str]: ...


class Quantity(NamedTuple):
    """`axes` names its dimensions: n rows, p predictors, m responses, or 1.

    A component has two free signs. Those of one `sign_group` flip together; b flips with either.
    """

    title: str
    axes: str
    sign_group: str = ""
    aliases: tuple[str, ...] = ()

    def labels(self, data: Labelled) -> tuple[Sequence[str], ...]:
        """The labels along each axis."""
        labels = {"n": data.row_names, "p": data.x_names, "m": data.y_names, "1": ("",)}
        return tuple(labels[axis] for axis in self.axes)

    @property
    def corner(self) -> str:
        """What its rows are."""
        return {"n": "Row", "p": "Predictor", "m": "Response", "1": ""}[self.axes[0]]


# In the order of the calculation. A vector's capital letter is its matrix, with a column for each component.
QUANTITIES = {
    "w": Quantity("X weights", "p", "x", ("phi", "φ")),
    "t": Quantity("X scores", "n", "x", ("z",)),
    "c": Quantity("Y weights", "m", "y"),
    "u": Quantity("Y scores", "n", "y"),
    "b": Quantity("Inner slope", "1", "", ("theta", "θ")),
    "p": Quantity("X loadings", "p", "x"),
    "q": Quantity("Y loadings", "m", "y"),
    "v": Quantity("New direction of the loadings", "p", "x"),
    "E": Quantity("What is left of X", "np"),
    "F": Quantity("What is left of Y", "nm"),
    "r": Quantity("Rotation", "p", "x"),
    "coef": Quantity("Coefficients, in the data's units", "pm"),
    "intercept": Quantity("Intercept", "m"),
    "fitted": Quantity("Fitted values", "nm"),
}
RESIDUALS = ("E", "F")
RESULTS = ("coef", "intercept", "fitted")


def matrix_name(letter: str) -> str:
    """What a vector's matrix is called. The slopes keep their small letter."""
    return letter if letter == "b" else letter.upper()


# One component. E and F are the residuals before it, f is the first column of F, and y is that of F₀.
w, t, c, u, b, p, q, v, E, F, f, y = map(Symbol, "wtcubpqvEFfy")
E0 = Symbol("E0", "E₀")
# Where cells are missing, E and F have 0 in them. M and N have 0 there too, and 1 in the other cells.
M, N = map(Symbol, "MN")
# The components side by side. Within a component, V has those before it.
W, T, C, P, R, V = map(Symbol, "WTCPRV")
diag_b = Symbol("B", "diag(b)")  # held as a column
# The data's own units. Means and standard deviations are rows.
X, coef, intercept = map(Symbol, ("X", "coef", "intercept"))
mean_X, mean_Y, sd_X, sd_Y = (Symbol(f"{a}_{b}", f"{a}({b})") for a in ("mean", "sd") for b in "XY")
# Either table, as it is scaled.
x, mean, sd = map(Symbol, ("x", "mean", "sd"))
root_sd = Symbol("root_sd", "√sd")
