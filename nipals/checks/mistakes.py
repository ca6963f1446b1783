"""The known mistakes, each as the equations that it gets wrong.

The hand checker and the conformance kit replay them, to find which one gives the numbers at hand.
"""

from collections.abc import Iterator
from typing import NamedTuple

from nipals.core.algebra import Cellwise, Product, Ratio, Slopes, Symbol, Term, Unit, inverse
from nipals.core.method import Equations
from nipals.core.methods import DEVIATION, REGRESSION, SLOPES

from nipals.core.quantities import E0, E, F, c, p, sd, t, u, w, x  # isort: skip
from nipals.core.quantities import C, P, R, T, W, X, coef, diag_b, mean_X, mean_Y, sd_X, sd_Y  # isort: skip


class Mistake(NamedTuple):
    """`cause` is its key in the kit's reports. E0 and F0 stand for the equations of E₀ and F₀.

    The same wrong formula can give other numbers in another convention; `conventions` has those to try.
    """

    cause: str
    words: str
    equations: Equations
    conventions: tuple[str, ...] = ("abdi",)


SCALING = (
    Mistake(
        "wrong_scaling",
        "a missing square root: divided by the variance",
        dict.fromkeys(("E0", "F0"), DEVIATION / (sd * sd)),
    ),
    Mistake("not_centred", "not centred", dict.fromkeys(("E0", "F0"), x / sd)),
)

# Each of these is right in its own place, and a mistake where another scaling was asked for.
OTHER_SCALING = tuple(
    Mistake("wrong_scaling", words, dict.fromkeys(("E0", "F0"), equation))
    for words, equation in (
        ("not divided by the standard deviation", DEVIATION),
        ("divided by the standard deviation with divisor n−1", DEVIATION / Symbol("sd_sample")),
        ("divided by the standard deviation with divisor n", DEVIATION / Symbol("sd_population")),
    )
)

F_KEPT = Mistake("wrong_deflation", "no deflation of F", {"F": F})
DEFLATION = (
    Mistake("wrong_deflation", "no deflation", {"E": E, "F": F}),
    Mistake("wrong_deflation", "deflating with w instead of p", {"E": E - t @ w.T}),
    Mistake("wrong_deflation", "t p′ added instead of subtracted", {"E": E + t @ p.T}),
    F_KEPT,
    Mistake("wrong_deflation", "b left out of the deflation", {"F": F - t @ c.T}),
    Mistake("wrong_deflation", "deflating with u instead of b t", {"F": F - u @ c.T}),
)

# These can be nearer to the right model than rounding is.
NEAR_ROTATIONS = (
    Mistake("pinv", "pinv(P′) coefficients, a different model below full rank", {"R": P @ inverse(P.T @ P)}),
    Mistake("w_for_r", "T = XW assumed, so W used instead of W(P′W)⁻¹", {"R": W}, ("wold", "abdi")),
)
ROTATIONS = (
    *reversed(NEAR_ROTATIONS),
    Mistake(
        "transposed_inverse", "(W′P)⁻¹ used instead of (P′W)⁻¹", {"R": W @ inverse(W.T @ P)}, ("abdi", "wold")
    ),
    Mistake("p_for_r", "P used instead of W(P′W)⁻¹", {"R": P}, ("geladi", "wold")),
)

MODEL = (
    Mistake(
        "no_slope",
        "b left out",
        {"coef": R @ C.T * sd_Y / sd_X.T, "fitted": T @ C.T * sd_Y + mean_Y},
        ("abdi", "mixomics"),
    ),
    Mistake(
        "standardised",
        "standardised units not undone",
        {"coef": SLOPES, "fitted": T @ (diag_b * C.T)},
    ),
    Mistake(
        "standardised",
        "coefficients per standard deviation of X, as R prints them",
        {"coef": SLOPES * sd_Y},
    ),
    Mistake("standardised", "coefficients in standard deviations of Y", {"coef": SLOPES / sd_X.T}),
    Mistake(
        "intercept_is_mean",
        "the mean of Y taken as the intercept, as scikit-learn prints it",
        {"intercept": mean_Y},
    ),
    Mistake(
        "intercept_formula", "mean(X) coef added instead of subtracted", {"intercept": mean_Y + mean_X @ coef}
    ),
    Mistake("mean_not_restored", "the intercept left out", {"fitted": X @ coef}),
)


def with_coef(mistake: Mistake) -> Equations:
    """A mistake's equations, with that of the coefficients where it has a wrong rotation."""
    if "R" not in mistake.equations:
        return mistake.equations
    return {**mistake.equations, "coef": REGRESSION["coef"].replacing(R, mistake.equations["R"])}


def in_scores(scores: Term) -> Iterator[Mistake]:
    """Those in t, where `scores` is the right equation."""
    is_plain = isinstance(scores, Product)
    words = "t from the undeflated X" + (" (T = XW)" if is_plain else "")
    yield Mistake("wrong_deflation", words, {"t": scores.replacing(E, E0)})
    yield from in_divisor("t", scores)
    if not is_plain:
        yield Mistake("wrong_deflation", "T = XW, which neither deflates nor normalises", {"t": E0 @ w})


def in_divisor(letter: str, right: Term) -> Iterator[Mistake]:
    """Those that lose or spoil the divisor of the `right` equation of a vector."""
    slope = right.of if isinstance(right, Unit) else right
    if isinstance(slope, Ratio):
        vector = slope.left.parts["right"]
        wrong = right.replacing(slope, slope.left / (vector.T @ vector))
        yield Mistake("length", "the divisor sums over the missing cells too", {letter: wrong})
    match right:
        case Unit(top) if not isinstance(top, Slopes):
            yield Mistake("length", f"{letter} not normalised", {letter: top})
            words = f"a missing square root in the length of {letter}"
            yield Mistake("length", words, {letter: top / (top.T @ top)})
        case Cellwise(top, "÷", Product(_, vector) as square) if not isinstance(right, Ratio):
            yield Mistake("length", f"{vector} not normalised, and no division by {square}", {letter: top})
