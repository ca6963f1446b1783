"""The checks of what is made from a model. Where libraries define it in several ways, each names the way."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from nipals.base.arrays import TINY, Array
from nipals.checks.conformance.answers import Answer, in_shape
from nipals.checks.conformance.blanks import WithBlanks
from nipals.checks.conformance.deviations import Deviation, directions, worst_cell
from nipals.checks.conformance.expected import Expected, expect
from nipals.checks.conformance.findings import Findings
from nipals.checks.conformance.keys import MATRICES
from nipals.checks.conformance.submission import Submission
from nipals.checks.conformance.variants import Variant, variants_of

TREATMENTS = {
    "present_cells": "every sum and divisor runs over the cells that are present",
    "triangular": "sums run over the cells that are present, and R takes only the upper triangle of P′W",
    "mixomics": "sums run over the cells that are present, but w and c have no divisors",
    "rotation": "a complete new row is multiplied by R",
    "tsr": "new rows are scored by trimmed score regression",
    "scp": "new rows are scored one component at a time",
    "pmp": "new rows are projected on the model plane",
    "mean_fill": "blanks in new rows are given the mean",
}
_OF_THE_MODEL = ("repeat", "finite", "components", "coef", "predictions")
_RECOGNISABLE = 0.01  # a variant this near is the one that was meant, even if it fails


def transform(findings: Findings, check: str) -> None:
    """New rows must get scores of the same signs and lengths as the library's own components."""
    submission, expected = findings.submission, findings.submission.expected
    if check not in submission.answer.optional or not expected.count:
        findings.skip(check, "the answer has nothing that this check could use")
        return
    given = in_shape(submission.answer.optional[check], check, submission.case)
    if isinstance(given, Answer):
        findings.add(check, "failed", given.detail, check, given.trouble)
        return
    theirs = np.zeros((len(given), expected.count))
    theirs[:, : given.shape[1]] = given[:, : expected.count]
    by_rule = {"": expected.transformed()}
    if isinstance(expected, WithBlanks):
        by_rule = {rule: expected.at_dialect_length(scores) for rule, scores in expected.scores_by.items()}
    tolerance = float(np.max(submission.tolerances["T"] + submission.tolerances["R"]))
    deviations = {}
    for rule, scores in by_rule.items():
        ours = scores * _their_factors(submission, theirs, scores)
        deviations[rule] = worst_cell(check, theirs, ours, abs(ours).max(axis=0) + TINY, tolerance)
    rule = _first_right(deviations)
    cause = findings.root_cause(check, deviations[rule].error, *_OF_THE_MODEL)
    findings.judge(check, [deviations[rule]], cause or submission.case.trap or "wrong_transform")
    if rule:
        name_treatment(findings, check, rule)


def _their_factors(submission: Submission, theirs: Array, ours: Array) -> Array:
    """What takes each of our score vectors to their sign and length. No length is 0."""
    values, count = submission.answer.values, ours.shape[1]
    shown = [key for key in "TRWP" if key in values and values[key].shape[1] >= count]

    def against_ours(key: str) -> Array:
        return _ratios(values[key][:, :count], submission.expected.values[key])

    factors = _ratios(theirs, ours)
    if shown:  # T and R show the length too
        factors = against_ours(shown[0]) if shown[0] in "TR" else np.copysign(factors, against_ours(shown[0]))
    return np.where(factors == 0, 1.0, factors)


def _ratios(theirs: Array, ours: Array) -> Array:
    along = directions(ours)
    return np.asarray((theirs * along).sum(axis=0) / (ours * along).sum(axis=0))


def predictions_with_blanks(submission: Submission) -> tuple[str, list[Deviation]]:
    """The rule by which new rows come nearest to theirs, and the deviations under it."""
    expected, theirs = submission.expected, submission.theirs
    assert isinstance(expected, WithBlanks)
    compared = expected.against(theirs, submission.tolerances["predict"])
    rules = {key: _first_right(by_rule) for key, by_rule in compared.items()}
    return rules.get("predict", ""), [compared[key][rule] for key, rule in rules.items()]


def name_treatment(findings: Findings, check: str, rule: str) -> None:
    """Say how the blanks were treated: in the fit and, if there is a `rule`, in the new rows."""
    expected = findings.submission.expected
    assert isinstance(expected, WithBlanks)
    names = [expected.fitting] * expected.case.has_blanks + [rule] * bool(rule)
    if names:
        words = "; ".join(TREATMENTS[name] for name in names)
        findings.annotate(check, words, variants=tuple((name, TREATMENTS[name]) for name in names))


def statistic(findings: Findings, key: str) -> None:
    """It must be one of the known variants, and the same one as on the plainest data."""
    submission, expected = findings.submission, findings.submission.expected
    if key not in submission.answer.optional or not expected.count or expected.tied:
        findings.skip(
            key, "there is a tie" if expected.tied else "the answer has nothing that this check could use"
        )
        return
    variants = variants_of(key, expected)
    variants = {name: variants[name] for name in findings.ordinary.variants.get(key, variants)}
    compared = {name: list(_compared(submission, key, variant)) for name, variant in variants.items()}
    deviations = {name: min(found, key=lambda d: d.error) for name, found in compared.items() if found}
    if not deviations:
        findings.skip(key, "these data leave it undefined")
        return
    name = _first_right(deviations)
    best = deviations[name]
    near = max(best.tolerance, min(2 * best.error, _RECOGNISABLE))
    if followed := [other for other, deviation in deviations.items() if deviation.error <= near]:
        findings.variants[key] = followed
    if best.failed and np.isfinite(best.error):
        best = best._replace(detail=f"{best.detail}, by the nearest definition ({variants[name].words})")
    cause = findings.root_cause(key, best.error, *_OF_THE_MODEL)
    folds_stop_early = key == "press" and "stopped_early" in findings.ordinary.faults.causes
    if not cause and folds_stop_early and best.error < _RECOGNISABLE:
        cause = "stopped_early"
    findings.judge(key, [best], cause or "wrong_statistic")
    findings.annotate(
        key, variants[name].words, variants=tuple((one, variants[one].words) for one in followed)
    )


def _compared(submission: Submission, key: str, variant: Variant) -> Iterator[Deviation]:
    """Against each layout that has their shape. Nothing, if the variant is undefined on these data."""
    theirs = np.squeeze(submission.answer.optional[key])
    tolerance = max(np.max(submission.tolerances[matrix]) for matrix in MATRICES)
    for expected in _with_either_divisor(submission):
        if (ours := variant.compute(expected)) is None:
            continue
        allowed = float(tolerance * ours.looseness)
        for layout, unit in zip(map(np.squeeze, ours.layouts), ours.units, strict=True):
            if layout.shape == theirs.shape:
                yield worst_cell(key, theirs, layout, np.squeeze(unit) + TINY, allowed)
        yield Deviation(key, 0, np.inf, allowed, f"it has shape {theirs.shape}, not {ours.layouts[0].shape}")


def _with_either_divisor(submission: Submission) -> Iterator[Expected]:
    """A statistic may be all that shows whether the library divides by n or by n − 1."""
    yield submission.expected
    if submission.dialect.scale and submission.dialect.ddof is None:
        yield expect(submission.case, replace(submission.dialect, ddof=0))


def _first_right(deviations: Mapping[str, Deviation]) -> str:
    """The first name whose deviation passes, or else the nearest."""
    return min(deviations, key=lambda name: deviations[name].error if deviations[name].failed else -1.0)
