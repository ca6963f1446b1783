"""NIPALS as the textbook has it: settle the inner loop, close the component, deflate, and start again."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from nipals.base.arrays import CACHE, TINY, Array, blocks, norm, read_only
from nipals.base.wording import count
from nipals.core import loop
from nipals.core.algebra import Cellwise, Known, normalised
from nipals.core.components import Components
from nipals.core.data import Data
from nipals.core.fast import small_matrix
from nipals.core.loop import Iteration
from nipals.core.method import Method
from nipals.core.quantities import QUANTITIES
from nipals.core.rules import NEGLIGIBLE, NOISE, REPEATED, UNEVEN, leading_sign
from nipals.core.scaling import Scaling
from nipals.core.stopping import Stop, most_possible, only_rounding, spent_length, stop_level, why_stopped


def extract_from(
    data: Data, x: Scaling, y: Scaling, method: Method, wanted: int, keep_passes: bool = True
) -> tuple[Components, list[Iteration]]:
    """`extract` from tables in their own units, which may have blanks."""
    E, F = x.filled(data.x), y.filled(data.y)
    if method.skips_blanks:
        return _extract_over_present({"E": E, "F": F, **presence(data)}, x, y, method, wanted, keep_passes)
    return extract(E, F, x, y, method, wanted)


def presence(data: Data) -> dict[str, Array]:
    """M and N."""
    return {
        letter: np.ones(table.values.shape) if table.blanks is None else (~table.blanks).astype(float)
        for letter, table in (("M", data.x), ("N", data.y))
    }


def extract(
    E: Array, F: Array, x: Scaling, y: Scaling, method: Method, wanted: int
) -> tuple[Components, list[Iteration]]:
    """Up to `wanted` components of E₀ and F₀, which are in working units and are deflated in place."""
    if method.earlier:
        return _extract_in_stages(E, F, x, y, method, wanted)
    rows = len(E)
    most = min(wanted, most_possible(method, rows, x, y))
    found = Collector(method, E, F, most)
    iterations: list[Iteration] = []
    e_norm = norm(x.lengths)
    while found.count < most:
        known = starting_point(method, E, F, x, found.so_far())
        S = method.driver.value(known)
        iteration = _inner_loop(method, known, S, stop_level(method, x, y, rows, e_norm, norm(F)))
        if iteration is None:
            break
        w = iteration.weights(S)
        if x.uneven and only_rounding(E, w[:, 0], found.undeflated(w[:, 0]), x):
            return found.components(iterations, "x_exhausted"), iterations
        component = close_component(method, known, w, NOISE * y.size)
        found.add(component)
        iterations.append(iteration)
        if found.count < wanted:
            deflate(method, component)
            e_norm = _length_left(E, e_norm, component["p"])
    stop = why_stopped(method, x, y, e_norm, norm(F)) if found.count < wanted else None
    return found.components(iterations, stop), iterations


def _extract_in_stages(
    E: Array, F: Array, x: Scaling, y: Scaling, method: Method, wanted: int
) -> tuple[Components, list[Iteration]]:
    """The last component must know that it is the last. There are as many as without the earlier stage."""
    plain, _ = extract(E.copy(), F.copy(), x, y, method.but(earlier=None), wanted)
    total, known = len(plain.b), {"E": E, "F": F}
    found, iterations = Collector(method, E, F, total), []
    for number in range(1, total + 1):
        stage = method.stage(number, total)
        iterations.append(loop.settle(stage, known))
        component = close_component(stage, known, iterations[-1].iterates.T)
        found.add(component)
        deflate(stage, component)
    return found.components(iterations, plain.stop), iterations


def _extract_over_present(
    known: Known, x: Scaling, y: Scaling, method: Method, wanted: int, keep_passes: bool
) -> tuple[Components, list[Iteration]]:
    """With missing cells no small matrix stands for the tables, so every pass is made on them."""
    E, F = known["E"], known["F"]
    most = min(wanted, most_possible(method, len(E), x, y))
    found, iterations = Collector(method, E, F, most), []
    while found.count < most:
        e_norm, f_norm = norm(E), norm(F)
        strengths = np.linalg.norm(method.driver.value(known), axis=0) if method.follows_y else _lengths(E)
        if norm(strengths) <= stop_level(method, x, y, len(E), e_norm, f_norm):
            break
        first = int((strengths > NEGLIGIBLE * strengths.max()).argmax())  # a constant column starts nothing
        rounding = NOISE * e_norm * (f_norm if method.follows_y else 1.0) / norm(strengths)
        start = known[method.start][:, [first]]
        iterations.append(loop.settle(method, known, start, max(loop.TOLERANCE, rounding), keep_passes))
        if not iterations[-1].settled:
            raise _unsettled(method, found.count + 1, float(iterations[-1].changes[-1]))
        component = close_component(method, known, iterations[-1].iterates[-1][:, None], NOISE * y.size)
        found.add(component)
        if found.count < wanted:
            deflate(method, component)
    stop = why_stopped(method, x, y, norm(E), norm(F)) if found.count < wanted else None
    if stop and found.count == most > 0:
        stop = "most_possible"
    parts = found.components(iterations, stop)
    if (kept := _independent(parts.W)) < found.count:
        parts = replace(parts.first(kept), stop="no_new_direction")
    return parts.with_full_rotation(), iterations[:kept]


def _independent(W: Array) -> int:
    """How many of the weights come before one that is a mixture of those before it, and so has no R."""
    repeats = np.flatnonzero(abs(np.linalg.qr(W.T, mode="r").diagonal()) < REPEATED)
    return int(repeats[0]) if len(repeats) else len(W)


def _lengths(E: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("ij,ij->j", E, E)))


def _unsettled(method: Method, number: int, change: float) -> loop.Unsettled:
    ways = [f"ask for {count(number - 1, 'component')}"] * (number > 1)
    ways += ["fit one response at a time, which needs no loop"] * method.follows_y
    return loop.Unsettled(
        f"the inner loop of component {number} does not settle: after {loop.MOST_PASSES:,} passes w still "
        f"moves by {change:.1g}. The cause is the missing cells, which differ from row to row; "
        + ", or ".join([*ways, "leave out the emptiest rows or columns"]),
        number,
    )


def starting_point(method: Method, E: Array, F: Array, x: Scaling, earlier: Mapping[str, Array]) -> Known:
    """What a component's equations start from. `earlier` has the vectors before it, as rows, by letter."""
    known: dict[str, Any] = {"E": E, "F": F}
    for letter, vectors in earlier.items():
        known[letter.upper()] = vectors.T if len(vectors) else None
    if "spent" in method.symbols:
        known["spent"] = spent_length(x, len(E))[:, None]
    return known


def _inner_loop(method: Method, known: Known, S: Array, noise: float) -> Iteration | None:
    """None if no component is left. Where w is a singular vector, the passes are made on the small matrix."""
    if method.partner is None:
        iteration = loop.settle(method, known) if norm(S) > noise else None
        return iteration if iteration and iteration.iterates[-1].any() else None
    if method.follows_y:  # u is the first column of F, so c is the first axis
        return small_matrix.iterate(S, _first_axis(S.shape[1]), noise)
    return small_matrix.iterate(S, normalised(known["E"][:, 0]), noise)


@cache
def _first_axis(size: int) -> Array:
    return read_only(np.eye(1, size)[0])


def close_component(method: Method, known: Known, w: Array, least_slope: float = 0.0) -> dict[str, Any]:
    """`known`, with all the vectors of the component that has these weights, under the sign rule."""
    vectors = loop.rest_of_pass(method, known, w)
    may_miss_y = method.has_y and not method.follows_y
    misses_y = may_miss_y and abs(np.vdot(vectors["t"], vectors["u"])) <= least_slope
    is_sign_free = method.is_fed  # or else w's own equation has fixed it
    if is_sign_free and leading_sign(vectors["w" if misses_y else method.sign_letter][:, 0]) < 0:
        vectors |= {letter: -vectors[letter] for letter in method.loop}
    if misses_y:  # t says nothing about Y, so c is only rounding error; take the first axis
        vectors["c"] = np.eye(len(vectors["c"]), 1)
        method.work_out("u", vectors)
    method.work_out(method.closing_vectors, vectors)
    if misses_y:
        vectors["b"] = np.zeros((1, 1))
    return vectors


def deflate(method: Method, component: Known) -> None:
    """Take one component out of E and F: in place, and a block of rows at a time, which stays in cache."""
    budget = CACHE // 4 if method.skips_blanks else CACHE  # M comes along, and a second temporary
    for letter in method.residuals:
        residual, equation = component[letter], method.close[letter]
        assert isinstance(equation, Cellwise), "a residual's equation takes something from the one before"
        taken = equation.right
        if residual.size <= budget:
            residual -= taken.value(component)
            continue
        scores = [name for name in taken.symbols if name in ("M", "N") or QUANTITIES[name].axes == "n"]
        for rows in blocks(len(residual), residual.shape[1], budget):
            residual[rows] -= taken.value({**component, **{name: component[name][rows] for name in scores}})
    if not method.skips_blanks:
        clear_spent_giants(component["E"], abs(component["p"][:, 0]))


def clear_spent_giants(E: Array, taken: Array) -> None:
    """Zero the rounding error that is all that remains of a huge column, or it would outweigh the others."""
    least = taken[taken.argmin()] or taken.min(where=taken > 0, initial=np.inf)
    giants = (taken > UNEVEN**2 * least).nonzero()[0]
    if len(giants):
        left = np.linalg.norm(E[:, giants], axis=0)
        E[:, giants[left <= NOISE * len(E) ** 0.5 * taken[giants]]] = 0.0


def _length_left(E: Array, length_before: float, p: Array) -> float:
    """‖E‖ after a deflation. Subtracting saves a pass over E, until it has lost too many digits."""
    squares = length_before**2 - float(np.vdot(p, p))
    return float(squares**0.5) if squares > 1e-8 else norm(E)


class Collector:
    """The components found so far: for each letter, one row per component."""

    def __init__(self, method: Method, E: Array, F: Array, most: int) -> None:
        sizes = {"n": len(E), "p": E.shape[1], "m": F.shape[1], "1": 1}
        letters = dict.fromkeys([*"wtcubpr", *method.vectors])
        self.rows = {letter: np.zeros((most, sizes[QUANTITIES[letter].axes])) for letter in letters}
        self.method, self.count = method, 0

    def so_far(self) -> dict[str, Array]:
        """Those that the method's equations refer to."""
        return {letter: self.rows[letter][: self.count] for letter in self.method.gathered}

    def undeflated(self, w: Array) -> Array:
        """The weights that make from E₀ what w makes from E."""
        P, R = self.rows["p"][: self.count], self.rows["r"][: self.count]
        return np.asarray(w - P.dot(w).dot(R))

    def add(self, component: Known) -> None:
        k = self.count
        for letter in self.method.vectors:
            if letter in component:  # an earlier stage may lack some, which stay 0
                self.rows[letter][k] = component[letter][:, 0]
        w, p = self.rows["w"][k], self.rows["p"][k]
        self.rows["r"][k] = self.undeflated(w) / (p.dot(w) + TINY)  # R = W(P′W)⁻¹, as P′W is triangular
        self.count += 1

    def components(self, iterations: list[Iteration], stop: Stop | None) -> Components:
        found = {letter.upper(): vectors[: self.count] for letter, vectors in self.rows.items()}
        W, P, C, R, b, T, U = (found.pop(letter) for letter in "WPCRBTU")
        is_tied = np.array([iteration.tied for iteration in iterations], dtype=bool)
        return Components(W, P, C, R, b[:, 0], is_tied, T, U, stop, found)
