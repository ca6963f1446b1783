"""Naming a slip: by replaying known wrong formulas, or by undoing a slip of the pen."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nipals.checks.hand import formulas as f
from nipals.checks.hand.formulas import Formula, Index, Product
from nipals.checks.hand.names import FINALS, Name
from nipals.checks.hand.replay import Track
from nipals.checks.hand.rounding import Verdict
from nipals.checks.hand.sheet import Entry
from nipals.checks.hand.weights import Settled, Unnormalised, Unsettled


class Slip(NamedTuple):
    cause: str
    formulas: Mapping[str, Formula]  # by letter; E0 and F0 are the first residuals


class Diagnosis(NamedTuple):
    cause: str
    track: Track  # the calculation with the slip in it


_KEPT_F = Slip("no deflation of F", {"F": f.Deflate("F", "")})
_DEFLATION = (
    Slip("no deflation", {"E": f.Deflate("E", ""), "F": f.Deflate("F", "")}),
    Slip("deflating with w instead of p", {"E": f.Deflate("E", "tw")}),
    Slip("t p′ added instead of subtracted", {"E": f.Deflate("E", "tp", 1)}),
    _KEPT_F,
    Slip("b left out of the deflation", {"F": f.Deflate("F", "tc")}),
    Slip("deflating with u instead of b t", {"F": f.Deflate("F", "uc")}),
)
_ROTATIONS = (  # these can be nearer to the right model than rounding is
    Slip("pinv(P′) coefficients, a different model below full rank", {"coef": f.Coefficients("pinv")}),
    Slip("T = XW assumed, so W used instead of W(P′W)⁻¹", {"coef": f.Coefficients("W")}),
)
_RESULTS = (
    *_ROTATIONS,
    Slip("b left out", {"coef": f.Coefficients(with_b=False), "fitted": f.Rebuild(with_b=False)}),
    Slip(
        "standardised units not undone",
        {"coef": f.Coefficients(restored=""), "fitted": f.Rebuild(True, False)},
    ),
    Slip(
        "coefficients per standard deviation of X, as R prints them", {"coef": f.Coefficients(restored="Y")}
    ),
    Slip("the mean of Y taken as the intercept, as scikit-learn prints it", {"intercept": f.Intercept(0)}),
    Slip("mean(X) coef added instead of subtracted", {"intercept": f.Intercept(1)}),
    Slip("the intercept left out", {"fitted": f.Predict(False)}),
)


def known_slips(track: Track) -> Iterator[Slip]:
    """The wrong formulas that can be told from the right ones in this reading."""
    settings, formulas = track.reading.settings, track.reading.dialect.formulas
    yield from _DEFLATION
    t = formulas["t"][0]
    assert isinstance(t, Product)
    yield Slip("t from the undeflated X" + ("" if t.over else " (T = XW)"), {"t": replace(t, left="E₀")})
    for letter in "wtcup":
        if isinstance(rule := formulas[letter][0], Product):
            yield from _divisors(letter, rule)
    if t.over:
        yield Slip("T = XW, which neither deflates nor normalises", {"t": Product("E₀", "w")})
    if isinstance(w := formulas["w"][0], Settled):
        yield Slip("w not normalised", {"w": Unnormalised(w, 0)})
        yield Slip("a missing square root in the length of w", {"w": Unnormalised(w, 2)})
    if (responses := track.sheet.data.shape[2]) > 1:
        for column in range(min(responses, 4)):
            yield Slip("stopping after one pass", {"w": Unsettled(1, column)})
        for passes in (2, 3):
            yield Slip(f"stopping after {passes} passes, before the loop settled", {"w": Unsettled(passes)})
        yield Slip("the second singular vector instead of the first", {"w": Settled(1)})
    yield from _RESULTS
    scaled = {"E0": ("X", settings.scale_x), "F0": ("Y", settings.scale_y)}
    if variances := {key: f.Standardise(table, 2) for key, (table, is_scaled) in scaled.items() if is_scaled}:
        yield Slip("a missing square root: divided by the variance", variances)
    yield Slip(
        "not centred", {key: f.Standardise(table, int(s), False) for key, (table, s) in scaled.items()}
    )


def _divisors(letter: str, rule: Product) -> Iterator[Slip]:
    if rule.over == "length":
        yield Slip(f"{letter} not normalised", {letter: replace(rule, over="")})
        yield Slip(
            f"a missing square root in the length of {letter}", {letter: replace(rule, over="length²")}
        )
    elif rule.over == "square":
        square = f"{rule.right}′{rule.right}"
        yield Slip(
            f"{rule.right} not normalised, and no division by {square}", {letter: replace(rule, over="")}
        )


def wrong_formula(own: Track, name: Name, strictly: bool = False) -> Diagnosis | None:
    """The known slip that reproduces a written quantity best, and far better than the right formula."""
    misfit = min(own.verdict(name).misfit, own.with_slip({}, name, name, exact=True).verdict(name).misfit)
    if strictly:
        misfit = min(
            misfit,
            Track(own.sheet, own.reading, "none")
            .branch(own.count if name.letter in FINALS else 1)
            .verdict(name)
            .misfit,
        )
    limit, best = misfit / (6 if strictly else 2), None
    unwritten = [step for step in own.values if step not in own.sheet.entries]
    unwritten += [step for step in map(Name, FINALS) if step not in own.sheet.entries]
    steps = sorted((s for s in [*unwritten, name] if s.position <= name.position), key=lambda s: s.position)
    for slip in known_slips(own):
        if slip is _KEPT_F and name.letter not in ("u", "F"):  # it changes nothing else
            continue
        if since := next((step for step in steps if step.slot in slip.formulas), None):
            verdict = own.with_slip(slip.formulas, name, since, exact=True).verdict(name)
            if verdict.misfit < limit:
                best, limit = (slip, since), verdict.misfit / 1.5
                if verdict.close:
                    break
    if best is None:
        return None
    track = own.with_slip(best[0].formulas, name, best[1], exact=False)
    return Diagnosis(best[0].cause, track) if track.verdict(name).status == "passed" else None


def exact_formula(own: Track, name: Name) -> Diagnosis | None:
    """The wrong formula for coef that gives a quantity to its last place, when the right one does not."""
    unrounded = Track(own.sheet, own.reading, "none").branch(own.count)
    if unrounded.verdict(name).close:
        return None
    coef = Name("coef")
    for slip in _ROTATIONS if name == coef or coef not in own.sheet.entries else ():
        if any(
            t.with_slip(slip.formulas, name, coef, exact=True).verdict(name).close for t in (own, unrounded)
        ):
            return Diagnosis(slip.cause, own.with_slip(slip.formulas, name, coef, exact=False))
    return None


def slip_of_the_pen(entry: Entry, verdict: Verdict) -> str:
    """The one kind of small slip that explains the wrong cells, or nothing."""
    causes = {_repair(entry, verdict, tuple(index)) for index in np.argwhere(verdict.wrong)[:8].tolist()}
    return causes.pop() if len(causes) == 1 else ""


def _repair(entry: Entry, verdict: Verdict, index: Index) -> str:
    found, expected = float(entry.values[index]), float(verdict.expected[index])
    unit = float(np.broadcast_to(entry.unit, entry.values.shape)[index])
    repairs = [(-found, "a lost sign")]
    repairs += [(found * 10.0**shift, "a shifted decimal point") for shift in (1, -1, 2, -2, 3, -3)]
    digits = f"{abs(found):.{min(max(round(-np.log10(unit)), 0), 12)}f}"
    places = [i for i, digit in enumerate(digits) if digit != "."]
    for i, j in pairwise(places):
        swapped = digits[:i] + digits[j] + digits[i + 1 : j] + digits[i] + digits[j + 1 :]
        repairs.append((float(np.copysign(float(swapped), found)), "swapped digits"))
    value, cause = min(repairs, key=lambda repair: abs(repair[0] - expected))
    if cause == "a shifted decimal point" and abs(value - expected) > abs(expected) / 5:
        return ""  # any number comes near a small one if it is shifted far enough
    allowed = verdict.tolerance[index] + unit * (abs(value / found) if found else 1.0)
    return cause if abs(value - expected) <= min(allowed, abs(found - expected) / 3) else ""
