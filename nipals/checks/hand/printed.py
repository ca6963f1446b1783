"""What papers and programs print beside the steps: moments, E′F, rotations, explained variance and VIP."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from nipals.base.arrays import Array
from nipals.checks.hand.formulas import Formula, Index, Worked, Working, divide
from nipals.checks.hand.names import Name
from nipals.checks.hand.place import Place
from nipals.checks.hand.precision import finite
from nipals.core.algebra import Cellwise, unit
from nipals.core.method import Method
from nipals.core.methods import REGRESSION
from nipals.core.quantities import c


@dataclass(frozen=True)
class Computed:
    """A formula whose arithmetic is too long to spell out."""

    equation: str
    replays: Callable[[Place], Array]

    def __call__(self, at: Place) -> Array:
        return self.replays(at)

    def arithmetic(self, at: Place, index: Index) -> str:
        return ""


def printed_formulas(method: Method) -> Mapping[str, tuple[Formula, ...]]:
    """By letter, each form in which a quantity is printed."""
    cross = method.driver
    return {
        **{f"mean_{table}": (Computed("Σx ÷ n", partial(_mean, table)),) for table in "XY"},
        **{
            f"sd_{table}": (Computed("√(Σ(x − mean)² ÷ the divisor)", partial(_sd, table)),) for table in "XY"
        },
        "EF": (Worked(cross),),
        "eigenvalues": (Computed(f"the eigenvalues of SS′, where S = {cross}", partial(_spectrum, 2)),),
        "sigma": (Computed(f"the singular values of {cross}", partial(_spectrum, 1)),),
        "unit_q": (Worked(unit(c)),),
        "r": (Computed(f"its column of {REGRESSION['R']}", _rotation),),
        "explained_x": _shares("E", False),
        "explained_y": _shares("F", False),
        "explained_responses": _shares("F", True),
        "vip": (Computed("√(p Σ share × w² ÷ Σ share), with each w of unit length", _importance),),
    }


def _mean(table: str, at: Place) -> Array:
    return np.asarray(at.scaling(table).mean[None])


def _sd(table: str, at: Place) -> Array:
    scaling, n = at.scaling(table), at.track.sheet.present_counts[table]
    shift = at.track.value(Name(f"mean_{table}")) - scaling.mean
    squares = (n - 1) * (scaling.scale * ~scaling.constant) ** 2 + n * shift**2
    return np.sqrt(abs(at.rounded(at.rounded(squares, terms=len(at.data.X)) / (n - at.track.settings.ddof))))


def _cross_product(at: Place) -> Array:
    return finite(at.value(Name("EF", at.name.k)))


def _spectrum(power: int, at: Place) -> Array:
    values = np.linalg.svd(_cross_product(at), compute_uv=False) ** power
    return np.pad(values, ((0, 0), (0, at.name.shape(at.data)[0] - values.shape[1])))


def _leading_vector(at: Place) -> Array:
    vectors = np.linalg.svd(_cross_product(at), full_matrices=False)[0][:, :, 0]
    return np.asarray(vectors * np.copysign(1.0, vectors @ vectors[0])[:, None])


FROM_CROSS_PRODUCT = Computed("the leading left singular vector of your E′F", _leading_vector)


def _rotation(at: Place) -> Array:
    return np.asarray(Working(at).value(REGRESSION["R"])[:, :, -1])


def _taken(at: Place, residual: str, k: int) -> Array:
    """The sum of squares that component k takes from each column of E or F."""
    deflation = at.method.close[residual]
    assert isinstance(deflation, Cellwise)
    there = Place(at.track, Name(residual, k))
    there.used = at.used
    return np.asarray((Working(there).value(deflation.right) ** 2).sum(axis=1))


def _shares(residual: str, by_column: bool) -> tuple[Formula, ...]:
    def share(whole: int, cumulative: bool, at: Place) -> Array:
        components = range(1 if cumulative else at.name.k, at.name.k + 1)
        taken = np.asarray(sum(_taken(at, residual, k) for k in components))
        total = (at.value(Name(residual)) ** 2).sum(axis=1)
        if not by_column:
            taken, total = taken.sum(axis=1, keepdims=True), total.sum(axis=1, keepdims=True)
        return whole * divide(taken, total)

    return tuple(
        Computed(
            f"the {noun} of the sum of squares of {residual}₀ that {who}", partial(share, whole, cumulative)
        )
        for cumulative, who in ((False, "this component takes"), (True, "the components so far take"))
        for whole, noun in ((1, "fraction"), (100, "percentage"))
    )


def _importance(at: Place) -> Array:
    top, bottom = np.zeros((1, 1)), np.zeros((1, 1))
    for k in range(1, at.track.count + 1):
        squares, share = at.value(Name("w", k)) ** 2, _taken(at, "F", k).sum(axis=1, keepdims=True)
        top, bottom = top + share * divide(squares, squares.sum(axis=1, keepdims=True)), bottom + share
    return np.sqrt(top.shape[1] * divide(top, bottom))
