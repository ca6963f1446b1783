"""The inputs of the two suites. All but the published examples are simulated.

Each hard case is hard whichever tables an implementation scales. Random numbers come from numpy's frozen
legacy generator and are rounded, so the inputs are the same on every machine.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

import numpy as np

from nipals.base.arrays import Array
from nipals.base.errors import InputError
from nipals.base.result import Frozen
from nipals.core.method import Method

SUITES = ("standard", "hard")
Tables = tuple[Array, Array]


@dataclass(frozen=True, eq=False)
class Case(Frozen):
    """One call of an implementation. `trap` is the cause (see `causes`) that a hard case is built to show."""

    name: str
    about: str
    X: Array
    Y: Array
    n_components: int
    trap: str = ""
    degenerate: bool = False  # a clear refusal is as good as the right answer
    _memo: dict[Any, Any] = field(init=False, repr=False, default_factory=dict)

    @property
    def suite(self) -> str:
        return "hard" if self.trap else "standard"

    @property
    def memo(self) -> dict[Any, Any]:
        """What has been worked out about this case in each dialect. A user's large case keeps nothing."""
        return self._memo if self.X.size + self.Y.size < 2000 else {}

    def suited_to(self, method: Method) -> Case:
        """The same case with no more responses, or components, than the method can have."""
        responses = 1 if method.one_response else self.Y.shape[1]
        relates_tables = method.has_y and not method.predicts
        count = min(self.n_components, responses) if relates_tables else self.n_components
        if (responses, count) == (self.Y.shape[1], self.n_components):
            return self
        if (responses, count) not in self._memo:
            self._memo[responses, count] = replace(self, Y=self.Y[:, :responses], n_components=count)
        suited: Case = self._memo[responses, count]
        return suited

    @cached_property
    def X_new(self) -> Array:
        """The rows to predict: those of X, then three more, off its centre and outside its row space."""
        steps = 1 + (np.arange(3)[:, None] + np.arange(self.X.shape[1]) ** 2) % 5
        return np.vstack([self.X, self.X[0] + np.ptp(self.X, axis=0) * steps / 8])


def select(suites: str | Iterable[str]) -> tuple[Case, ...]:
    """The cases of the named suites, the plainest first."""
    names = [suites] if isinstance(suites, str) or not isinstance(suites, Iterable) else list(suites)
    if not names or any(name not in SUITES for name in names):
        raise InputError(f"suites must be 'standard', 'hard' or both, not {suites!r}")
    return tuple(case for case in _cases().values() if case.suite in names)


def probes() -> tuple[Case, Case]:
    """The ordinary cases from which a dialect is worked out."""
    return _cases()["one_component"], _cases()["several_responses"]


def one_response() -> Case:
    """An ordinary case that needs no inner loop."""
    return _cases()["one_response"]


@cache
def _cases() -> dict[str, Case]:
    return {case.name: case for case in (*_standard(), *_starts(), *_magnitudes(), *_degenerate())}


def _standard() -> list[Case]:
    X, Y = _simulated(5, 20, 8, 3)
    units = np.array([0.01, 0.1, 1, 10, 100, 1, 0.1, 10])
    return [
        Case("one_component", "one component of three responses", X, Y, 1),
        Case("several_responses", "three responses, four components deep", X, Y, 4),
        Case("one_response", "one response, five components deep", *_simulated(2, 20, 8, 1), 5),
        Case("tall", "many more rows than predictors", *_simulated(3, 120, 6, 2), 4),
        Case("wide", "more predictors than rows", *_simulated(4, 10, 30, 3), 5),
        Case("wide_one_response", "more predictors than rows, one response", *_simulated(6, 9, 25, 1), 4),
        Case("square", "as many predictors as rows", *_simulated(7, 8, 8, 2), 4),
        Case("square_coef", "as many responses as predictors", *_simulated(8, 16, 4, 4), 3),
        Case("many_responses", "more responses than predictors", *_simulated(9, 15, 4, 7), 3),
        Case("one_predictor", "a single predictor", *_simulated(10, 12, 1, 2), 1),
        Case("offsets", "means of hundreds of standard deviations", X + 1000, Y - 2000, 4),
        Case("unequal_units", "columns in units from 0.01 to 100", X * units, Y * [10, 0.1, 1], 4),
        Case("full_rank", "every component, which is least squares", *_simulated(11, 18, 6, 3), 6),
        Case("full_rank_wide", "every component of wide data: an exact fit", *_simulated(12, 7, 12, 2), 6),
        Case("wine", "five wines, from Abdi (2003)", *_published("wine", 3), 3),
        Case("linnerud", "Linnerud's 20 men, from Tenenhaus (1998)", *_published("linnerud", 3), 2),
        Case("cement", "13 cements, from Woods, Steinour and Starke (1932)", *_published("cement", 1), 3),
    ]


def _starts() -> list[Case]:
    """Responses made of the orthogonal columns of a 2³ design, so that the singular values are known."""
    a, b, c, d, e, f, g = _hadamard(8)[:, 1:].T
    X = np.column_stack([a, b, c]) + np.array([10, 20, 30])

    def case(name: str, about: str, trap: str, *responses: Array) -> Case:
        return Case(name, about, X, np.column_stack(responses) + 50, 1, trap, name == "exact_tie")

    lesser, leading = 3 * a + 4 * d, (4 * b + e, 4 * b + f)
    near = (1.01 * a + b + d / 2, a + 1.01 * b + e / 2, 0.99 * a - b + 0.54 * f, a - 0.99 * b + 0.54 * g)
    return [
        case("wrong_start", "the first and largest response lies on the second singular vector",
             "not_leading", lesser, *leading),
        case("wrong_start_last", "the same, with that response last", "not_leading", *leading, lesser),
        case("nearly_wrong_start", "the first response is within 1e-9 of the second singular vector",
             "not_leading", lesser + 2.0**-30 * b, *leading),
        case("start_uncorrelated", "the first response is uncorrelated with X", "bad_start",
             5 * d, 2 * a + b + e),
        case("near_tie", "the leading singular values are about 1% apart", "stopped_early", *near),
        case("exact_tie", "the leading singular values are equal: any mix of their vectors is right",
             "not_leading", 2 * a + d, 2 * b + e),
    ]  # fmt: skip


def _magnitudes() -> list[Case]:
    X, Y = _simulated(13, 12, 4, 3)
    random = np.random.RandomState(14)
    left, right = random.randint(-8, 9, (30, 8)), random.randint(-8, 9, (8, 8))
    graded = (left * 2.0 ** -np.array([0, 3, 7, 10, 14, 17, 21, 24])) @ right  # exact in binary
    return [
        Case("huge_units", "every value times 1e150", X * 1e150, Y * 1e150, 2, "magnitude"),
        Case("tiny_units", "every value times 1e-12", X * 1e-12, Y * 1e-12, 2, "magnitude"),
        Case("big_offset", "predictors plus 1e9", np.round(X * 8) / 8 + 1e9, Y[:, :1], 2, "cancellation"),
        Case("ill_conditioned", "condition number near 1e8, and all 8 components are real",
             graded, graded.sum(axis=1, keepdims=True), 8, "conditioning", True),
    ]  # fmt: skip


def _degenerate() -> list[Case]:
    X, Y = _simulated(15, 12, 4, 2)
    y = Y[:, :1]
    design = _hadamard(8)[:, 1:]
    factors = design[:, :3] + [10, 20, 30]
    ulps = np.where(np.arange(12) % 3, 0.3, 0.1 + 0.2)
    rows: list[tuple[str, str, Array, Array, int, str]] = [
        ("constant_x", "a predictor that is always 0.1", np.insert(X, 2, 0.1, 1), y, 2, "constant_column"),
        ("one_ulp_x", "a predictor that is 0.3 or 0.1 + 0.2", np.insert(X, 2, ulps, 1), y, 2,
         "constant_column"),
        ("constant_y", "one of three responses is constant", X, np.insert(Y, 1, 0.1, 1), 2,
         "constant_column"),
        ("constant_y_only", "the only response is constant", X, np.full((12, 1), 4.0), 2, "nothing_left"),
        ("zero_covariance", "X′y = 0", factors, 5 + 3 * design[:, 3:4], 1, "nothing_left"),
        ("y_exhausted", "one component fits y exactly; three are asked for", factors,
         factors @ [[0.3], [0.7], [0.0]], 3, "nothing_left"),
        ("duplicate_column", "two equal predictors; one component too many", np.c_[X, X[:, 0]], y, 5,
         "past_rank"),
        ("hidden_rank_loss", "a predictor is the sum of two others, up to the rounding of offsets of 1e6",
         np.c_[X, X[:, 0] + X[:, 1]] + 1e6, y, 5, "past_rank"),
        ("components_as_rows", "as many components as rows, though centring leaves one fewer",
         *_simulated(16, 6, 10, 1), 6, "past_rank"),
    ]  # fmt: skip
    return [Case(*row, degenerate=True) for row in rows]


def _simulated(seed: int, n: int, p: int, m: int) -> Tables:
    """Correlated predictors with means and unequal spreads, and noisy responses that depend on them."""
    random = np.random.RandomState(seed)
    X = random.randn(n, p) + random.randn(n, 2) @ random.randn(2, p)
    Y = X @ random.randn(p, m) / p**0.5 + 0.5 * random.randn(n, m)
    X, Y = (Z * random.uniform(0.5, 4, Z.shape[1]) + random.uniform(-9, 9, Z.shape[1]) for Z in (X, Y))
    return X.round(2) + 0.0, Y.round(2) + 0.0


def _hadamard(n: int) -> Array:
    """Orthogonal columns of ±1; all but the first have mean 0."""
    return np.array([[(-1.0) ** (i & j).bit_count() for j in range(n)] for i in range(n)])


def _published(name: str, responses: int) -> Tables:
    lines = (files("nipals") / "reading" / "examples" / f"{name}.csv").read_text("utf-8").splitlines()
    table = np.array([line.split(",")[1:] for line in lines[1:]], dtype=float)
    return table[:, :-responses], table[:, -responses:]
