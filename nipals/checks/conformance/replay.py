"""Components by SVD, with a say in each w: a tie resolved another way, or another's own weights."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from nipals.base.arrays import TINY, Array, norm
from nipals.core.algebra import Known
from nipals.core.components import Components
from nipals.core.extraction import Collector, close_component, starting_point
from nipals.core.loop import settle
from nipals.core.method import Method
from nipals.core.scaling import Scaling


class Parts(NamedTuple):
    """One column per component, as in Abdi (2003) and in working units. A gap is (σ₁ − σ₂) ÷ σ₁."""

    W: Array
    T: Array
    C: Array
    U: Array
    P: Array
    R: Array
    b: Array
    gaps: Array
    others: Mapping[str, Array]

    @classmethod
    def of(cls, found: Components, gaps: Array) -> Parts:
        W, T, C, U, P, R = (found.rows_of(letter).T for letter in "wtcupr")
        return cls(W, T, C, U, P, R, found.b, gaps, {key: rows.T for key, rows in found.others.items()})

    def column(self, letter: str, k: int) -> Array:
        capital = letter.upper()
        if letter == "b":
            return self.b[k : k + 1, None]
        matrix: Array = self.others[capital] if capital in self.others else getattr(self, capital)
        return matrix[:, k : k + 1]


class Stage(NamedTuple):
    """What component `k` (from 0) starts from: the residuals, and the SVD that w comes from."""

    k: int
    E: Array
    F: Array
    left: Array
    sigma: Array


Choice = Callable[[Stage], Array | None]  # w, or None to stop


def leading(stage: Stage) -> Array:
    return stage.left[:, 0]


def replay(method: Method, E: Array, F: Array, x: Scaling, count: int, choose: Choice = leading) -> Parts:
    """Up to `count` components."""
    found, gaps = Collector(method, E, F, count), []
    for k in range(count):
        known = starting_point(method, E, F, x, found.so_far())
        stage = stage_of(method, known, k, count)
        w = choose(stage)
        if w is None:
            break
        equations = method.stage(k + 1, count)
        component = close_component(equations, known, w[:, None])
        found.add(component)
        gaps.append(1 - np.append(stage.sigma, 0.0)[1] / (stage.sigma[0] + TINY))
        equations.work_out(equations.residuals, component)
        E, F = component["E"], component["F"]
    return Parts.of(found.components([], None), np.array(gaps))


def stage_of(method: Method, known: Known, k: int, count: int) -> Stage:
    if method.earlier:  # each stage has a formula for w, and no choice
        w = settle(method.stage(k + 1, count), known).iterates[-1]
        return Stage(k, known["E"], known["F"], w[:, None], np.ones(1))
    S = method.driver.value(known)
    if method.partner is None:  # the one vector on offer is the loop's own
        return Stage(k, known["E"], known["F"], settle(method, known).weights(S), np.array([norm(S)]))
    left, sigma, _ = np.linalg.svd(S, full_matrices=False)
    return Stage(k, known["E"], known["F"], left, sigma)
