"""The inputs of the suites. All but the published examples are simulated.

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
from nipals.core.data import Data
from nipals.core.method import Method

SUITES = ("standard", "hard")  # those that run unless others are named
EVERY_SUITE = (*SUITES, "missing")
OWN_DATA = "data"  # the name of a case that a user brings
Tables = tuple[Array, Array]

_ABOUT_THE_LOOP = ("start_uncorrelated", "exact_tie")  # with one response these are ordinary data
_NEED_DOUBLE = (
    "nearly_wrong_start", "huge_units", "tiny_units", "big_offset", "ill_conditioned", "hidden_rank_loss",
)  # fmt: skip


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
    suite: str = "standard"
    needs_double: bool = False  # single precision cannot hold what the case is about
    y: Array | None = None  # the response of its one-response form, if not the first one
    new_rows: Array | None = None  # to predict, in place of the usual ones
    after: Case | None = None  # what the same estimator is fitted to beforehand
    _memo: dict[Any, Any] = field(init=False, repr=False, default_factory=dict)

    @cached_property
    def has_blanks(self) -> bool:
        return bool(np.isnan(self.X).any() or np.isnan(self.Y).any())

    @property
    def has_new_blanks(self) -> bool:
        return self.new_rows is not None and bool(np.isnan(self.new_rows).any())

    @property
    def memo(self) -> dict[Any, Any]:
        """What has been worked out about this case in each dialect. A user's large case keeps nothing."""
        return self._memo if self.X.size + self.Y.size < 2000 else {}

    def suited_to(self, method: Method, responses: int | None = None) -> Case:
        """The same case with no more responses, or components, than the method or the library can have."""
        key = method.name, responses
        if key not in self._memo:
            self._memo[key] = self._suited(method, method.one_response or responses == 1)
        suited: Case = self._memo[key]
        return suited

    def _suited(self, method: Method, one_response: bool) -> Case:
        case = self
        if one_response and self.Y.shape[1] > 1:
            case = replace(case, Y=self.Y[:, :1] if self.y is None else self.y)
            case = replace(case, trap="", degenerate=False) if self.name in _ABOUT_THE_LOOP else case
        if method.has_y and not method.predicts and case.n_components > case.Y.shape[1]:
            case = replace(case, n_components=case.Y.shape[1])
        if not method.follows_y and self.name == "blanks_wide":  # a third would depend on the loop's start
            case = replace(case, n_components=2)
        if not method.follows_y and case.trap in ("bad_start", "nothing_left"):
            case = replace(case, trap="")
        return case

    @cached_property
    def X_new(self) -> Array:
        """The rows to predict: those of X, then three more, off its centre and outside its row space."""
        if self.new_rows is not None:
            return self.new_rows
        steps = 1 + (np.arange(3)[:, None] + np.arange(self.X.shape[1]) ** 2) % 5
        return np.vstack([self.X, self.X[0] + np.ptp(self.X, axis=0) * steps / 8])


def select(suites: str | Iterable[str]) -> tuple[Case, ...]:
    """The cases of the named suites, the plainest first."""
    names = [suites] if isinstance(suites, str) or not isinstance(suites, Iterable) else list(suites)
    if not names or any(not isinstance(name, str) or name not in EVERY_SUITE for name in names):
        raise InputError(f"suites must be 'standard', 'hard', 'missing' or several of them, not {suites!r}")
    return tuple(case for case in _cases().values() if case.suite in names)


def own_data(data: Data, n_components: int) -> Case:
    """A user's tables. The rows to predict have no blanks, as a library may take those in a fit alone."""
    for table in (data.x, data.y):
        if table.blanks is None:  # otherwise an infinity is refused when it is centred
            table.require_finite()
    Y = data.Y if data.Y.size else np.arange(len(data.X), dtype=float)[:, None]  # PCA does not read it
    case = Case(OWN_DATA, "your own data", data.X, Y, n_components)
    if not case.has_blanks:
        return case
    filled = replace(case, X=with_means_for_blanks(data.X))
    return replace(case, trap="missing_cells", suite="missing", new_rows=filled.X_new)


def with_means_for_blanks(table: Array) -> Array:
    present = ~np.isnan(table)
    return np.where(present, table, np.nansum(table, axis=0) / np.maximum(1, present.sum(axis=0)))


def probes() -> tuple[Case, Case, Case]:
    """The ordinary cases from which a dialect is worked out."""
    return _cases()["one_component"], _cases()["one_response"], _cases()["several_responses"]


@cache
def _cases() -> dict[str, Case]:
    suites = {
        "standard": _standard(),
        "hard": [*_starts(), *_magnitudes(), *_degenerate()],
        "missing": _blanks(),
    }
    return {
        case.name: replace(case, suite=suite, needs_double=case.name in _NEED_DOUBLE)
        for suite, cases in suites.items()
        for case in cases
    }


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
        Case("many_components", "twelve components of one response", *_spread_out(17, 30, 16, 1), 12),
        Case("wine", "five wines, from Abdi (2003)", *_published("wine", 3), 3),
        Case("linnerud", "Linnerud's 20 men, from Tenenhaus (1998)", *_published("linnerud", 3), 2),
        Case("cement", "13 cements, from Woods, Steinour and Starke (1932)", *_published("cement", 1), 3),
    ]


def _starts() -> list[Case]:
    """Responses made of the orthogonal columns of a 2³ design, so that the singular values are known."""
    a, b, c, d, e, f, g = _hadamard(8)[:, 1:].T
    X = np.column_stack([a, b, c]) + np.array([10, 20, 30])

    def case(name: str, about: str, *responses: Array, trap: str = "") -> Case:
        Y = np.column_stack(responses) + 50
        return Case(name, about, X, Y, 1, trap, name == "exact_tie", y=Y.sum(axis=1, keepdims=True))

    lesser, leading = 3 * a + 4 * d, (4 * b + e, 4 * b + f)
    near = (1.01 * a + b + d / 2, a + 1.01 * b + e / 2, 0.99 * a - b + 0.54 * f, a - 0.99 * b + 0.54 * g)
    return [
        case("wrong_start", "the first and largest response lies on the second singular vector",
             lesser, *leading),
        case("wrong_start_last", "the same, with that response last", *leading, lesser),
        case("nearly_wrong_start", "the first response is within 1e-9 of the second singular vector",
             lesser + 2.0**-30 * b, *leading),
        case("start_uncorrelated", "the first response is uncorrelated with X",
             5 * d, 2 * a + b + e, trap="bad_start"),
        case("near_tie", "the leading singular values are about 1% apart", *near),
        case("exact_tie", "the leading singular values are equal: any mix of their vectors is right",
             2 * a + d, 2 * b + e),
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
    alone = {"constant_y": np.full((12, 1), 0.1)}
    return [Case(*row, degenerate=True, y=alone.get(row[0])) for row in rows]


def _blanks() -> list[Case]:
    """With blanks the loop need not settle; on these it does, and on one answer from any start."""
    all_X, all_Y = _simulated(21, 28, 6, 3)
    X, Y, new = all_X[:24], all_Y[:24], all_X[24:]
    wide_X, wide_Y = _simulated(22, 14, 20, 1)
    blank_X, blank_Y, blank_new = _blanked(X, 11), _blanked(Y, 13), _blanked(new, 5)
    no_response = np.where(np.arange(24)[:, None] == 5, np.nan, Y)
    rows: list[tuple[str, str, Array, Array, Array, bool]] = [
        ("blanks_one_response", "blanks in X, with one response", blank_X, Y[:, :1], new, False),
        ("blanks_in_x", "blanks in X, with three responses", blank_X, Y, new, False),
        ("blanks_wide", "blanks in more predictors than rows", _blanked(wide_X[:11], 13), wide_Y[:11],
         wide_X[11:], False),
        ("blanks_in_both", "blanks in X and in Y", blank_X, blank_Y, new, True),
        ("row_without_response", "a row whose responses are all blank", blank_X, no_response, new, True),
        ("blanks_in_new_rows", "blanks in the rows to predict alone", X, Y, blank_new, True),
        ("blanks_throughout", "blanks in X and in the rows to predict", blank_X, Y, blank_new, True),
    ]  # fmt: skip
    return [
        Case(name, about, X, Y, 3, "missing_cells", may_refuse, new_rows=new_rows)
        for name, about, X, Y, new_rows, may_refuse in rows
    ]


def _blanked(table: Array, every: int) -> Array:
    """With one cell in `every` blank."""
    return np.where(np.arange(table.size).reshape(table.shape) % every == 2, np.nan, table)


def _spread_out(seed: int, n: int, p: int, m: int) -> Tables:
    """Each of X's principal axes has 0.8 times the spread of the last, so that late components matter."""
    random = np.random.RandomState(seed)
    scores = random.randint(-9, 10, (n, p))
    X = scores * 0.8 ** np.arange(p) @ _hadamard(p) + random.uniform(-9, 9, p)
    Y = scores @ random.randn(p, m) + random.randn(n, m)
    return X.round(2) + 0.0, Y.round(2) + 0.0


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
