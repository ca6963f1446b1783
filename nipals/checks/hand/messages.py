"""A marked quantity put into words, with the person's own numbers in the arithmetic."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from nipals.base.wording import listing
from nipals.checks.hand.attempts import Outcome
from nipals.checks.hand.formulas import Index, Worked
from nipals.checks.hand.matrices import Addresses
from nipals.checks.hand.names import Name
from nipals.checks.hand.place import Place
from nipals.checks.hand.precision import Precision
from nipals.checks.hand.result import Cell, Mark
from nipals.core.data import Data

_WORKED_CELLS = 50  # wrong cells of one quantity whose arithmetic is spelled out


def explain(name: Name, outcome: Outcome, slips: Sequence[str], addresses: Addresses) -> Mark:
    """`slips` names those before this quantity."""
    track, status = outcome.track, outcome.status
    entry, (verdict, formula) = track.sheet.entries[name], track.verdicts[name]
    at = Place(track, name)
    cells = _cells(at, outcome, slips)
    cell = max(cells, key=lambda cell: abs(cell.found - cell.expected))
    if status == "failed":  # the first cell that is clearly out
        wrong = [cell for cell in cells if cell.status == "failed"]
        cell = next(
            (cell for cell in wrong if abs(cell.found - cell.expected) > 2 * cell.tolerance), wrong[0]
        )
    address = addresses.get((str(name), int(np.ravel_multi_index(cell.index, entry.values.shape))), "")
    figures = _figures(entry.precision, cell.found, cell.expected, cell.tolerance)
    message, remark = cell.explanation, outcome.cause
    basis = _basis(name, outcome, slips) if slips or status != "passed" else ""
    if status == "failed":
        message = f"{cell.label}{f' ({address})' if address else ''} {message}"
        message += f" In all, {len(wrong)} of its {len(cells)} cells are out." if len(wrong) > 1 else ""
        message += f" Expected {basis}." if basis else ""
    elif status == "passed":
        remark = (
            "" if track.sheet.is_filled_in(name) else f"{len(cells)} of {entry.given.size} cells filled in"
        )
        if (verdict.miss > 3 * entry.unit).any():
            remark = f"within rounding: {cell.label} is {figures}"
        message = f"Right ({remark})." if remark else "Right."
    else:
        remark = f"follows from {listing(slips, 3)}" if status == "carried" else "these digits cannot tell"
    return Mark(
        str(name),
        status,
        message,
        formula.equation,
        float(verdict.miss[cell.index]),
        cell.tolerance,
        remark,
        cell=cell.label,
        index=cell.index,
        found=cell.found,
        expected=cell.expected,
        figures=figures,
        arithmetic=_arithmetic(at, outcome, cell.index) if status == "failed" else "",
        cause=outcome.cause,
        address=address,
        cells=tuple(cells),
        basis=basis,
    )


def _basis(name: Name, outcome: Outcome, slips: Sequence[str]) -> str:
    """Which numbers behind the expected value are not the person's own."""
    track, entries = outcome.track, outcome.track.sheet.entries
    steps = [step for step in track.ingredients(name) if step.turn != 0]
    corrected = [
        str(step)
        for step in steps
        if track.trust == "right" and step in entries and track.verdict(step).status == "failed"
    ]
    filled_in = [str(step) for step in steps if not track.sheet.is_filled_in(step)]
    parts = []
    if corrected:
        parts.append(f"the corrected {listing(corrected, 4)}, not from your own numbers")
    if filled_in:
        pronoun = "it" if len(filled_in) == 1 else "them"
        source = ", without your slip" if slips and track.trust == "right" else ""
        parts.append(f"{listing(filled_in, 4)} as the check filled {pronoun} in{source}")
    return "from " + ", and from ".join(parts) if parts else ""


def with_unreadable(
    mark: Mark | None, name: Name, texts: Mapping[Index, str], data: Data, addresses: Addresses
) -> Mark:
    """A quantity's mark, with a failure in each cell that holds text."""
    bad = [
        Cell(
            index,
            name.cell(data, index),
            "failed",
            np.nan,
            np.nan,
            np.nan,
            f"holds {text[:40]!r}, not a number.",
            text,
        )
        for index, text in texts.items()
    ]
    cells = tuple(sorted([*(mark.cells if mark else ()), *bad], key=lambda cell: cell.index))
    if mark and mark.status == "failed":
        return replace(mark, cells=cells)
    first = bad[0]
    address = addresses.get((str(name), int(np.ravel_multi_index(first.index, name.shape(data)))), "")
    return Mark(
        str(name),
        "failed",
        f"{first.label}{f' ({address})' if address else ''} {first.explanation}",
        mark.check if mark else "",
        remark="not a number",
        cell=first.label,
        index=first.index,
        figures=repr(first.text[:40]),
        cause="not a number",
        address=address,
        cells=cells,
    )


def _figures(precision: Precision, found: float, expected: float, tolerance: float) -> str:
    return f"{found:.10g}, expected {precision.text(expected)} ± {tolerance:.2g}"


def _cells(at: Place, outcome: Outcome, slips: Sequence[str]) -> list[Cell]:
    name, track = at.name, outcome.track
    entry, verdict = track.sheet.entries[name], track.verdict(name)
    shared = {"carried": f"Carried forward: it follows correctly from {listing(slips, 3)}.", "passed": ""}
    shared["skipped"] = _cannot_tell(name, outcome) if outcome.status == "skipped" else ""
    columns = (
        a[entry.given].tolist() for a in (entry.values, verdict.expected, verdict.tolerance, verdict.wrong)
    )
    cells, spelled = [], 0
    places = np.argwhere(entry.given).tolist()
    labels = name.cells(track.sheet.data, places)
    for place, label, found, expected, tolerance, wrong in zip(places, labels, *columns, strict=True):
        index, status = tuple(place), outcome.status
        if status == "failed" and not wrong:
            status = "carried" if track.trust == "all" else "passed"
        if status == "failed":
            spelled += 1
            words = f"is {_figures(entry.precision, found, expected, tolerance)}."
            words += f" {_arithmetic(at, outcome, index)}." if spelled <= _WORKED_CELLS else ""
            words += f" Likely cause: {outcome.cause}." if outcome.cause else ""
        else:
            words = shared[status]
        cells.append(Cell(index, label, status, found, expected, tolerance, words))
    return cells


def _arithmetic(at: Place, outcome: Outcome, index: Index) -> str:
    name = at.name
    verdict, formula = outcome.track.verdicts[name]
    result, working = verdict.expected[index], formula.arithmetic(at, index)
    if isinstance(formula, Worked) and formula(at)[0][index] * result < 0:  # the person took the other sign
        working = f"−({working})"
    return " = ".join(filter(None, [name.letter, formula.equation, working, at.precision.text(result)]))


def _cannot_tell(name: Name, outcome: Outcome) -> str:
    track = outcome.track
    precision = track.sheet.entries[name].precision
    ties = [k for k in track.ties if k <= name.k or not name.k]
    if not ties:
        return f"At {precision} the check cannot tell: rounding alone could cause this difference."
    return f"At {precision} the check cannot tell: {tie_in_words(ties[0], track.ties[ties[0]])}"


def tie_in_words(k: int, ratio: float) -> str:
    if ratio > 1 - 1e-9:
        return f"the leading singular values of component {k} are tied, so its direction is not unique."
    return (
        f"the leading singular values of component {k} are too nearly tied (σ₂/σ₁ = {ratio:.3f}) "
        "for these digits to fix its direction."
    )
