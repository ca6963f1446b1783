"""Whether a wrong w is the work of the inner loop. Code that has no loop must not be told to fix one."""

from dataclasses import replace

import numpy as np

from nipals.base.arrays import TINY, Array, norm
from nipals.checks.conformance.deviations import Deviation, angle
from nipals.checks.conformance.expected import TIED
from nipals.checks.conformance.replay import Stage, leading
from nipals.checks.conformance.submission import Submission
from nipals.core.algebra import normalised

_EXPLAINED = 0.01  # a cause must account for all but this share of the error
_MOST_PASSES = 2000
_NEARLY_THERE = 0.05


def loop_fault(submission: Submission, wrong: Deviation, component: int, stops_early: bool = False) -> str:
    """The cause, or "". `stops_early` says that other data have shown a loop that does."""
    method, case = submission.dialect.method, submission.case
    if not method.has_loop(case.Y.shape[1]) or not component:
        return ""
    seen = _their_stages(submission, component)
    if len(seen) < component:
        return ""
    stage, w = max(seen, key=lambda pair: angle(pair[1], leading(pair[0])))
    off = angle(w, leading(stage))
    axes = stage.left[:, stage.sigma > TIED * stage.sigma[0]]
    shares = w @ axes
    if norm(w - axes @ shares) > _EXPLAINED * off or off < 1e-4 * min(wrong.error, 1):
        return ""  # any pass gives a mix of the singular vectors
    if abs(shares[1:]).max(initial=0) > 1 - 1e-6:
        return "not_leading"
    if method.follows_y and submission.ask:
        without_loop = submission.again(replace(case, Y=case.Y[:, -1:]))
        if without_loop.answer.values and not without_loop.right(wrong.key):
            return ""
    passes = _passes_that_give(stage, shares, _EXPLAINED * off, method.follows_y)
    if passes == 1 and not stops_early:
        return "one_pass"
    has_faded = _later_shares_have_faded(stage.sigma, shares)
    return "stopped_early" if passes or (off < _NEARLY_THERE and (stops_early or has_faded)) else ""


def _their_stages(submission: Submission, count: int) -> list[tuple[Stage, Array]]:
    """Their first weights, each with the residuals that their own earlier ones leave."""
    seen = []

    def their_way(stage: Stage) -> Array | None:
        w = submission.their_weights(submission.expected, stage) if stage.k < count else None
        if w is not None:
            seen.append((stage, w := normalised(w)))
        return w

    submission.expected.replayed(their_way)
    return seen


def _passes_that_give(stage: Stage, shares: Array, within: float, follows_y: bool) -> int:
    """The fewest that lead from a column, or from the sum of the columns, to these shares; 0 if none do.

    Each pass multiplies w's share of a singular vector by σ².
    """
    table = stage.F if follows_y else stage.E
    starts = np.column_stack([table[:, :50], table.sum(axis=1)])
    after_one = starts.T @ stage.E @ stage.left[:, : len(shares)]
    ratios = (stage.sigma[: len(shares)] / stage.sigma[0]) ** 2
    found = []
    for start in after_one:
        iterates = start * ratios ** np.arange(_MOST_PASSES)[:, None]
        iterates /= np.linalg.norm(iterates, axis=1, keepdims=True) + TINY
        distances = np.linalg.norm(iterates * np.sign(iterates @ shares)[:, None] - shares, axis=1)
        found += (np.flatnonzero(distances < within)[:1] + 1).tolist()
    return min(found, default=0)


def _later_shares_have_faded(sigma: Array, shares: Array) -> bool:
    """From any start, a few passes leave nearly all of the error on the second singular vector."""
    return len(shares) > 2 and norm(shares[2:]) < abs(shares[1]) * (sigma[2] / sigma[1]) ** 3 / 2
